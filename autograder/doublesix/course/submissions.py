"""A submission's files, and digests that tell when they have changed."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from fnmatch import fnmatch
from pathlib import Path

from doublesix.course.folder import Course
from doublesix.errors import Problem

RECEIPTS = ("timestamp.txt", "submission_secret.txt")
"""What nbgrader's exchange keeps beside a submission, and needs again to return its feedback."""
_IS_A_LINK = "is a link, and those are never followed. Put the student's own files there."


def students(course: Course, assignment: str, step: str = "submitted") -> list[str]:
    excluded = course.dirs.student_id_exclude.split(",")
    return [student for student in course.students(assignment, step) if student not in excluded]


def present(course: Course, assignment: str) -> list[str]:
    """The class: those in submitted/, or in autograded/ once that has been put away at the end of term."""
    return students(course, assignment, "submitted" if root(course, assignment).exists() else "autograded")


def root(course: Course, assignment: str) -> Path:
    """The folder that holds every student's."""
    return Path(os.path.commonpath([course.path("submitted", assignment, student) for student in "ab"]))


def folder(course: Course, assignment: str, student: str) -> Path:
    """A student's folder, once it is safe to read. No link under submitted/ is followed: it could lead to a master."""
    path, top = course.path("submitted", assignment, student), root(course, assignment)
    if link := next((one for one in (*path.parents[::-1], path) if top in one.parents and one.is_symlink()), None):
        raise Problem(f"{link} {_IS_A_LINK}")
    if student.encode(errors="replace").decode() != student:
        raise Problem(f"The name of {path} is not in UTF-8, so it cannot be a student's id. Rename the folder.")
    return path


def files_in(top: Path, ignore: Sequence[str] = (), linked: bool = False) -> list[Path]:
    """Regular files, and links to them only if asked. `ignore` has patterns for the names of files and folders.

    nbgrader's `find_all_files` ignores nothing under a path that has a `[` in it.
    """
    found = []
    for path in top.iterdir() if top.is_dir() else ():
        if not any(fnmatch(path.name, pattern) for pattern in ignore):
            if path.is_file():
                found += [path] * (linked or not path.is_symlink())
            elif not path.is_symlink():
                found += files_in(path, ignore, linked)
    return sorted(found)


def handed_in(course: Course, assignment: str, student: str) -> list[Path]:
    """Links are left out. One that may stand for a notebook which is missing is a Problem."""
    top = folder(course, assignment, student)
    files = files_in(top, [*course.dirs.ignore, *RECEIPTS])
    masters = list(course.path("source", assignment).glob("[!.]*.ipynb"))
    if sum(path.suffix == ".ipynb" for path in files) < len(masters):
        for path in sorted(top.rglob("*.ipynb" if files else "*")):
            if path.is_symlink():
                raise Problem(f"{path} {_IS_A_LINK}")
    return files


def receipts(course: Course, assignment: str, student: str) -> dict[str, Path]:
    paths = [folder(course, assignment, student) / name for name in RECEIPTS]
    return {path.name: path for path in paths if path.is_file() and not path.is_symlink()}


def problem(course: Course, error: Problem | OSError) -> str:
    """Why one submission cannot be used, with paths as the instructor would type them."""
    if isinstance(error, OSError):
        error = Problem(
            f"{error.filename or 'A file'} cannot be used ({error.strerror}). Put that right, and try again."
        )
    return str(error).replace(f"{course.root}{os.sep}", "")


def data_files(course: Course, assignment: str) -> dict[str, Path]:
    """What lies beside the masters, by relative path. As in nbgrader, a link to a file counts here."""
    source = course.path("source", assignment)
    paths = files_in(source, [*course.dirs.ignore, "*.ipynb"], linked=True)
    return {path.relative_to(source).as_posix(): path for path in paths}


def digest(paths: Iterable[Path], base: Path) -> str:
    total = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            total.update(bytes(path.relative_to(base)) + hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()


def submitted_digest(course: Course, assignment: str, student: str) -> str:
    return digest(handed_in(course, assignment, student), course.path("submitted", assignment, student))


def autograded_digest(course: Course, assignment: str, student: str) -> str:
    graded = course.path("autograded", assignment, student)
    return digest(sorted(graded.glob("*.ipynb")), graded)
