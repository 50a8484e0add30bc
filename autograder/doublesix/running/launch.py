"""Starting the runner's processes, with none of the instructor's secrets and none of a student's files in reach."""

import ctypes
import json
import os
import subprocess
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from doublesix.running.jobs import Limits

PACKAGE = Path(__file__).resolve().parent.parent

_KEPT = (
    "PATH HOME TZ TMPDIR LD_LIBRARY_PATH DYLD_LIBRARY_PATH PYTHONHOME PYTHONUSERBASE "
    "MPLCONFIGDIR XDG_CACHE_HOME SYSTEMROOT WINDIR COMSPEC PATHEXT USERPROFILE APPDATA LOCALAPPDATA TEMP TMP"
)
_THREADS = "OMP_NUM_THREADS OPENBLAS_NUM_THREADS MKL_NUM_THREADS VECLIB_MAXIMUM_THREADS NUMEXPR_NUM_THREADS"
_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3

Program = Literal["fork_server", "supervisor", "kernel", "foreign"]
"""The modules of this folder that run as processes of their own."""


@dataclass(frozen=True)
class Setup:
    """What every process of one runner is told on its command line."""

    limits: Limits
    hidden: list[Path]
    checks: Path | None
    grader: int

    @classmethod
    def read(cls) -> "Setup":
        told = json.loads(sys.argv[1])
        checks = Path(told["checks"]) if told["checks"] else None
        return cls(Limits(**told["limits"]), list(map(Path, told["hidden"])), checks, told["grader"])


def environment(limits: Limits) -> dict[str, str]:
    kept = {name: os.environ[name] for name in (*_KEPT.split(), *limits.environment) if name in os.environ}
    imports = [path for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if os.path.isabs(path)]
    return {
        **dict.fromkeys(_THREADS.split(), "1"),
        **kept,
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), kept.get("PATH", os.defpath)]),
        "PYTHONPATH": os.pathsep.join(imports),
        "LC_ALL": "C.UTF-8",
        "PYTHONUTF8": "1",
        "PYTHONHASHSEED": "0",
        "NBGRADER_EXECUTION": "autograde",
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # Huge pages save most of the time that fresh memory costs.
        "JOBLIB_MULTIPROCESSING": "0",
    }


def keep_freed_memory() -> None:
    """glibc would hand every large array back to the system, and fault the next one in page by page."""
    if sys.platform == "linux" and hasattr(library := ctypes.CDLL(None), "mallopt"):
        for setting, size in (_TRIM_THRESHOLD, 2**26), (_MMAP_THRESHOLD, 2**24):
            library.mallopt(setting, size)


def start(
    program: Program,
    setup: Setup,
    stdin: int,
    stdout: int,
    stderr: int | None = None,
    env: dict[str, str] | None = None,
) -> subprocess.Popen[bytes]:
    """Run `main` of a program, in a session of its own so that Ctrl-C reaches only the grader."""
    code = f"import sys; sys.path.append({str(PACKAGE.parent)!r}); from {__package__}.{program} import main; main()"
    return subprocess.Popen(
        [sys.executable, "-P", "-c", code, json.dumps(asdict(setup), default=str)],
        stdin=stdin,
        stdout=stdout,
        stderr=stderr,
        env=env,
        cwd=PACKAGE,
        start_new_session=True,
    )
