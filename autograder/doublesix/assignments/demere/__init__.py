"""De Méré's bet: two data files, an analysis of them, and the `main` that runs both."""

import sys

from doublesix.assignments.demere import probes
from doublesix.assignments.demere.probes import file_log

vars(probes)["watch"] = file_log.start

# The masters and gradebooks of format 1 call `trail.start`.
sys.modules[f"{__name__}.trail"] = file_log
