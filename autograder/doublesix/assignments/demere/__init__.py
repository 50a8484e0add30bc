"""De Méré's bet: two data files, an analysis of them, and the `main` that runs both."""
