"""A small course of plain nbgrader notebooks, for tests of the machinery rather than the assignments."""

import contextlib
import json
from types import SimpleNamespace

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from doublesix.cli import main
from doublesix.course.gradebook import read_marks
from doublesix.notebooks.cells import cell_id

KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
KINDS = {
    "Read-only": {"locked": True},
    "Autograded answer": {"solution": True},
    "Autograder tests": {"grade": True, "locked": True},
    "Manually graded answer": {"grade": True, "solution": True},
}


def cell(key, kind, source, points=None, markdown=False):
    facts = {"grade_id": key, "grade": False, "solution": False, "locked": False, "task": False, "schema_version": 3}
    facts |= KINDS[kind] | ({} if points is None else {"points": points})
    return (new_markdown_cell if markdown else new_code_cell)(source, id=key, metadata={"nbgrader": facts})


def write_master(root, name, cells):
    (root / "source" / name).mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells, metadata=KERNEL), root / "source" / name / f"{name}.ipynb")


def write_course(root):
    """The assignment `sums`: 2 points by a plain assert, 4 by a check of the course's own, and 3 by hand."""
    root.mkdir(exist_ok=True)
    (root / "nbgrader_config.py").write_text("c = get_config()\n")
    hidden = "### BEGIN HIDDEN TESTS\n{}\n### END HIDDEN TESTS"
    answer = (
        "def double(x):\n    ### BEGIN SOLUTION\n    return sum([x, x]) + 0 * x + 0 * x + 0 * x\n    ### END SOLUTION"
    )
    check = '__import__("doublesix").check("sums.double", points=4)  # generated arguments'
    cells = [
        cell("title", "Read-only", "# Sums (9 points)", markdown=True),
        cell("double", "Autograded answer", answer),
        cell("plain_test", "Autograder tests", hidden.format("assert double(2) == 4  # a secret"), 2),
        cell("double_test", "Autograder tests", hidden.format(check), 4),
        cell("why", "Manually graded answer", "Because it is there twice.", 3, markdown=True),
    ]
    write_master(root, "sums", cells)
    (root / "checks/sums").mkdir(parents=True)
    (root / "checks/sums/probes.py").write_text("def double(s):\n    return [s.call('double', x) for x in range(4)]\n")
    (root / "checks/sums/judges.py").write_text(
        "from doublesix.checking import Verdict\n"
        "def double(case):\n"
        "    right = sum(y == 2 * x for x, y in enumerate(case.evidence))\n"
        "    return Verdict(right / 4, f'{right} of 4 are right.', ('square it',) if case.evidence[3] == 9 else ())\n"
    )


def edit(path, **sources):
    notebook = nbformat.read(path, 4)
    for one in notebook.cells:
        one.source = sources.get(cell_id(one), one.source)
    nbformat.write(notebook, path)


def hand_in(course, student, formula="2 * x", **sources):
    path = course.path("submitted", "sums", student) / "sums.ipynb"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes((course.root / "release/sums/sums.ipynb").read_bytes())
    edit(path, **{"double": f"def double(x):\n    return {formula}", "why": "It is."} | sources)
    return path


def cli(folder, *arguments):
    with contextlib.chdir(folder):
        return main([str(argument) for argument in arguments])


def marks_of(course, assignment):
    """By student, in a form that can be compared: the gradebook's scores, what is unmarked, the penalty and total."""
    with course.gradebook() as book:
        return {
            student: SimpleNamespace(
                scores={key: mark.score for key, mark in marks.cells.items()},
                unmarked={key for key, mark in marks.cells.items() if mark.unmarked},
                late_penalty=marks.late_penalty,
                total=sum(mark.score for mark in marks.cells.values()) - marks.late_penalty,
            )
            for student, marks in read_marks(book, assignment).items()
        }


def book_of(course):
    """Everything that the gradebook says about submissions, in a form that can be compared."""
    with course.gradebook() as book:
        rows = [
            row.to_dict() | {"id": None}
            for student in book.students
            for submission in student.submissions
            for notebook in submission.notebooks
            for row in [*notebook.grades, *notebook.comments]
        ]
    return sorted(json.dumps(row, sort_keys=True) for row in rows)
