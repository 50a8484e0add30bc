"""A tiny course, made-up downloads for it, and marks given without running a notebook."""

import io
import shutil
import zipfile

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from doublesix import release
from doublesix.course import saved_results, submissions
from doublesix.course.folder import Course
from doublesix.course.provenance.tracker import Tracker
from doublesix.grading.results import CheckResult, Result
from doublesix.grading.submission import Marked
from doublesix.lms.collect import collect
from doublesix.notebooks.templates import read_notebooks

CONFIG = 'c = get_config()\nc.NbGraderAPI.timezone = "America/New_York"\n'
_built = []


def _master():
    def cell(new, name, source, **flags):
        flags = {"grade": False, "solution": False, "locked": False, "task": False} | flags
        return new(source, id=name, metadata={"nbgrader": {"grade_id": name, "schema_version": 3} | flags})

    cells = [
        cell(new_code_cell, "sum", "### BEGIN SOLUTION\ntotal = 7\n### END SOLUTION", solution=True),
        cell(new_code_cell, "sum_test", "assert total == 7", grade=True, locked=True, points=8),
        cell(new_markdown_cell, "why", "Six ways.", grade=True, solution=True, points=2),
    ]
    return new_notebook(cells=cells, metadata={"kernelspec": {"name": "python3", "display_name": "Python 3"}})


@pytest.fixture(name="tiny")
def tiny_course(tmp_path, tmp_path_factory):
    """Two released assignments, `dice` and `cards`, each with 8 automatic points and 2 by hand."""
    if not _built:
        root = tmp_path_factory.mktemp("tiny")
        (root / "nbgrader_config.py").write_text(CONFIG, encoding="utf-8")
        for name in ("dice", "cards"):
            (root / "source" / name).mkdir(parents=True)
            nbformat.write(_master(), root / "source" / name / f"{name}.ipynb")
            release.publish(Course(root), release.draft(Course(root), name))
        _built.append(root)
    return Course(shutil.copytree(_built[0], tmp_path / "course"))


def zipped(files, date=(2025, 10, 11, 0, 0, 0)):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            info = name if isinstance(name, zipfile.ZipInfo) else zipfile.ZipInfo(name, date)
            archive.writestr(info, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def take(course, files, assignment="dice", **options):
    """Collect a zip, given as bytes or as {name: content}."""
    path = course.root.parent / "download.zip"
    path.write_bytes(files if isinstance(files, bytes) else zipped(files))
    return collect(course, assignment, path, **options)


def tree(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes().decode(errors="replace") for path in files}


def submitted(course, assignment="dice"):
    return {student: tree(course.path("submitted", assignment, student)) for student in course.students(assignment)}


def mark(course, student, automatic=8, written=2, assignment="dice", **details):
    """Record what grading and a marker would. None leaves a cell unmarked."""
    course.path("submitted", assignment, student).mkdir(parents=True, exist_ok=True)
    checks = [CheckResult("sum_test", "sum", "passed", automatic or 0, 8, "", assignment, unmarked=automatic is None)]
    checks += [CheckResult("why", "why", "manual", 0, 2, "", assignment, unmarked=True)]
    result = Result(
        student, assignment, 10, checks, submitted=submissions.submitted_digest(course, assignment, student)
    )
    folder = shutil.copytree(course.path("release", assignment), course.state / "staging" / "new")
    result.stamp = submissions.digest([folder / f"{assignment}.ipynb"], folder)
    with course.gradebook() as book:
        Tracker(course, book, assignment).record(Marked(result, read_notebooks(folder)), folder)
        book.update_or_create_student(student, **details)
        grade = book.find_grade("why", assignment, assignment, student)
        grade.manual_score, grade.needs_manual_grade = written, written is None
        book.db.commit()
    saved_results.save(course, result)
