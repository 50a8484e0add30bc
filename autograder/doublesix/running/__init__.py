"""Running notebooks: a warm process, limits and a sandbox."""
