"""The course that ships with the package, and making a new course from it."""

import shutil
from pathlib import Path

from doublesix.errors import Refusal

_PACKAGE = Path(__file__).parent.parent
STARTER = _PACKAGE / "starter" if (_PACKAGE / "starter").is_dir() else _PACKAGE.parent.parent
"""A wheel carries the course inside the package; a checkout is the course itself."""
ASSIGNMENTS = ("miniopoly", "monopoly", "demere")

_PRIVATE = "submitted/ autograded/ feedback/ teams/ .doublesix/ gradebook.db report.html *.zip *.csv"


def init(folder: Path) -> list[str]:
    """Write a course into `folder`, which may hold other things but none of the course's files. Returns their names."""
    names = ["nbgrader_config.py", "rules.toml"]
    names += [path for name in ASSIGNMENTS for path in (f"source/{name}/{name}.ipynb", f"extras/{name}.ipynb")]
    if folder.exists() and not folder.is_dir():
        raise Refusal(f"{folder} is a file; name a new folder for the course.")
    if taken := [name for name in names if (folder / name).exists()]:
        raise Refusal(f"{folder / taken[0]} already exists, and nothing is ever overwritten; name a new folder.")
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(STARTER / name, folder / name)
    if not (folder / ".gitignore").exists():
        lines = "".join(f"/{name}\n" for name in _PRIVATE.split())
        (folder / ".gitignore").write_text(f"# Students' work and marks.\n{lines}", encoding="utf-8")
    return names
