"""A submission's files, and digests that tell when they have changed."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from nbgrader.utils import find_all_files

from doublesix.course.folder import Course

RECEIPTS = ("timestamp.txt", "submission_secret.txt")
"""What nbgrader's exchange keeps beside a submission, and needs again to return its feedback."""


def files_in(folder: Path, ignore: Sequence[str] = ()) -> list[Path]:
    """Regular files only: a link could point at the masters."""
    paths = map(Path, find_all_files(str(folder), list(ignore)))
    return sorted(path for path in paths if path.is_file() and not path.is_symlink())


def handed_in(course: Course, assignment: str, student: str) -> list[Path]:
    folder = course.path("submitted", assignment, student)
    return [path for path in files_in(folder, course.dirs.ignore) if path.name not in RECEIPTS]


def data_files(course: Course, assignment: str) -> dict[str, Path]:
    """What lies beside the masters, by relative path. As in nbgrader, links are followed here."""
    source = course.path("source", assignment)
    paths = sorted(map(Path, find_all_files(str(source), [*course.dirs.ignore, "*.ipynb"])))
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
    folder = course.path("autograded", assignment, student)
    return digest(sorted(folder.glob("*.ipynb")), folder)
