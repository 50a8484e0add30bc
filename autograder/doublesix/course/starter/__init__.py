"""The course that ships with the package, and making a new course from it."""

from pathlib import Path

from doublesix.errors import Refusal
from doublesix.files import write_atomically

_PACKAGE = Path(__file__).parents[2]
STARTER = _PACKAGE / "starter" if (_PACKAGE / "starter").is_dir() else _PACKAGE.parent.parent
"""A wheel carries the course inside the package; a checkout is the course itself."""
ASSIGNMENTS = ("miniopoly", "monopoly", "demere")

_PRIVATE = "submitted/ autograded/ feedback/ teams/ .doublesix/ gradebook.db report.html *.zip *.csv"


def init(folder: Path) -> None:
    names = ["nbgrader_config.py", "rules.toml"]
    names += [path for name in ASSIGNMENTS for path in (f"source/{name}/{name}.ipynb", f"extras/{name}.ipynb")]
    write(folder, {name: (STARTER / name).read_bytes() for name in names})


def write(folder: Path, files: dict[str, bytes]) -> None:
    """Write a course into `folder`, which may hold other things but none of the course's files."""
    if folder.exists() and not folder.is_dir():
        raise Refusal(f"{folder} is a file; name a new folder for the course.")
    private = "# Students' work and marks.\n" + "".join(f"/{name}\n" for name in _PRIVATE.split())
    files = {".gitignore": private.encode()} | files
    if taken := [name for name in files if (folder / name).exists() and name != ".gitignore"]:
        raise Refusal(f"{folder / taken[0]} already exists, and nothing is ever overwritten; name a new folder.")
    for name, data in files.items():
        if not (folder / name).exists():
            write_atomically(folder / name, data)
