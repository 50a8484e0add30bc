"""De Méré's bet: two data files, an analysis of them, and the `main` that runs both."""

import sys

from .probes import file_log

# The masters and gradebooks of format 1 call `trail.start`.
sys.modules[f"{__name__}.trail"] = file_log
