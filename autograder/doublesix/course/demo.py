"""A small made-up class: the masters' solutions, with mistakes that real students make."""

from collections.abc import Sequence

import nbformat
from nbgrader.utils import is_solution

from doublesix.course.folder import Course
from doublesix.files import write_atomically
from doublesix.grading.assignment import Assignment
from doublesix.notebooks.worked import answered

NO_SIX = {"random.randint(1, 6), random.randint(1, 6)": "np.random.randint(1, 6), np.random.randint(1, 6)"}

MISTAKES: dict[str, dict[str, dict[str, str]]] = {
    "made-up-correct": {"miniopoly": {}, "monopoly": {}, "demere": {}},
    "made-up-hasty": {
        "miniopoly": NO_SIX | {'plt.xlabel("Final cash (dollars)")\n': ""},
        "monopoly": {"(7, 15, 12), (22, 25, 28), (36, 5, 12)": "(7, 5, 12), (22, 15, 28), (36, 35, 12)"},
        "demere": {'"Gambler", "House"': '"House", "Gambler"'},
    },
    "made-up-muddled": {
        "miniopoly": NO_SIX | {"state not in (0, 10, 20, 30)": "state != 10 or state != 20 or state != 30"},
        "monopoly": {"p_park_place = wins[0]": "p_park_place = 0.3767", "].sum() / 16": "].sum() / 14"},
        "demere": {"print(report, file=file)": "print(share, file=file)"},
    },
}
"""By student and assignment: text of the solution, and what the student wrote instead."""


def enrol(course: Course, assignments: Sequence[Assignment]) -> None:
    for assignment in assignments:
        template = assignment.templates[assignment.name]
        notebooks = {"made-up-blank": template.released}
        for student, mistakes in MISTAKES.items():
            notebooks[student] = answered(template)
            for cell in filter(is_solution, notebooks[student].cells):
                if cell.cell_type == "markdown":
                    cell.source = "A made-up answer, for you to mark in nbgrader's formgrader."
                for right, wrong in mistakes[assignment.name].items():
                    cell.source = cell.source.replace(right, wrong)
        for student, notebook in notebooks.items():
            path = course.path("submitted", assignment.name, student) / f"{assignment.name}.ipynb"
            write_atomically(path, nbformat.writes(notebook))
