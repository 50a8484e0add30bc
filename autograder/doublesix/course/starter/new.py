"""Starting an assignment of the instructor's own, from the small one in new.toml."""

import re
import tomllib
from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from doublesix import suites
from doublesix.course.folder import Course
from doublesix.errors import Refusal
from doublesix.files import write_atomically

_KINDS = {
    "read-only": {"locked": True},
    "answer": {"solution": True},
    "tests": {"grade": True, "locked": True},
    "written answer": {"grade": True, "solution": True},
}
_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def new_assignment(course: Course, name: str) -> list[Path]:
    """Writes the master, its checks and their tests, and returns where."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,59}", name):
        raise Refusal(
            f"{name!r} cannot name an assignment: use up to 60 letters, digits, - and _, as in waiting-times."
        )
    text = Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
    starter, source = tomllib.loads(text.replace("NAME", name)), course.path("source", name)
    master = new_notebook(cells=[_cell(**cell) for cell in starter["cells"]], metadata={"kernelspec": _KERNEL})
    files = {
        source / f"{name}.ipynb": nbformat.writes(master) + "\n",
        course.checks / f"{name}.py": starter["checks"],
        course.root / "tests" / f"test_{name}.py": starter["tests"],
    }
    for path in [source, course.checks / name, *files]:
        # Some file systems ignore letter case, and a course may move to one.
        if taken := next((one for one in path.parent.glob("*") if one.name.lower() == path.name.lower()), None):
            raise Refusal(f"{course.show(taken)} already exists, and nothing is ever overwritten; choose another name.")
    if suites.find(name, None):
        raise Refusal(f"{name} is a built-in assignment, whose checks these would replace; choose another name.")
    for path, content in files.items():
        write_atomically(path, content)
    return list(files)


def _cell(id: str, kind: str, code: str = "", markdown: str = "", **points: Any) -> nbformat.NotebookNode:
    facts = {"grade_id": id, "grade": False, "solution": False, "locked": False, "task": False, "schema_version": 3}
    new = new_code_cell if code else new_markdown_cell
    return new((code or markdown).rstrip(), id=id, metadata={"nbgrader": facts | _KINDS[kind] | points})
