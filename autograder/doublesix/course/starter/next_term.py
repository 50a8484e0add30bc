"""Starting a course from last term's: the instructor's own files, and nothing of the students'."""

import json
import sys
from pathlib import Path

from doublesix.course import starter, submissions
from doublesix.course.folder import Course
from doublesix.errors import Refusal
from doublesix.notebooks.cells import check_lines
from doublesix.notebooks.templates import read_notebooks

EARLIER_RULES = "earlier-rules.toml"
_FILES = "nbgrader_config.py nbgrader_config.json rules.toml autotests.yml gradescope-requirements.txt .gitignore"
_HEADER = "# The rules of earlier terms. `doublesix similar` looks for answers to them.\n"


def init_from(folder: Path, old: Course) -> list[str]:
    """Returns a sentence for each setting that still ties the new course to the old one."""
    tops = [old.root / name for name in ("extras", "checks", "tests", old.dirs.source_directory)]
    tops += [old.path("source", name) for name in old.assignments()]
    paths = [path for top in tops for path in submissions.files_in(top, old.dirs.ignore, linked=True)]
    paths += [path for name in _FILES.split() if (path := old.root / name).is_file()] + _imported_by_settings(old)
    if outside := next((path for path in paths if not path.is_relative_to(old.root) or ".." in path.parts), None):
        raise Refusal(f"{outside} lies outside the course, so it has no place in the new one; copy the course by hand.")
    files = {path.relative_to(old.root).as_posix(): path.read_bytes() for path in paths}
    starter.write(folder, files | {EARLIER_RULES: _earlier_rules(old).encode()})
    new = Course(folder)
    ties = {
        "c.CourseDirectory.root names the old course, so every command would work on that": new.root == old.root,
        "c.CourseDirectory.db_url names the old gradebook": new.root != old.root and new.dirs.db_url == old.dirs.db_url,
        "c.CourseDirectory.course_id is the old one, so the exchange would bring last term's work": (
            "root" in new.config.Exchange and new.dirs.course_id == old.dirs.course_id
        ),
        "c.CourseDirectory.student_id_exclude names last term's students": new.dirs.student_id_exclude,
    }
    return [tie for tie, holds in ties.items() if holds]


def _imported_by_settings(course: Course) -> list[Path]:
    """The modules beside nbgrader_config.py that it needs, also those that it only names, such as a late policy."""
    text = "".join(path.read_text(errors="replace") for path in course.root.glob("nbgrader_config.*"))
    modules = sorted(course.root.glob("*.py"))
    return [path for path in modules if path.stem in sys.modules or f"{path.stem}." in text]


def _earlier_rules(course: Course) -> str:
    """With the rules that were last released added: those are in the masters, whatever rules.toml says by now."""
    masters = [one for name in course.assignments() for one in read_notebooks(course.path("source", name)).values()]
    tables = {line.suite: line.rules for master in masters for line in check_lines(master) if line.rules}
    path, lines = course.root / EARLIER_RULES, ["[[term]]"]
    for suite, rules in tables.items():
        plain = {key: value for key, value in rules.items() if not isinstance(value, dict | None)}  # the same in TOML
        lines += [f"[term.{suite}]", *(f"{key} = {json.dumps(value)}" for key, value in plain.items())]
    return "\n".join([path.read_text("utf-8-sig") if path.is_file() else _HEADER, *lines, ""])
