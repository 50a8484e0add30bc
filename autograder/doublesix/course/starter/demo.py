"""A small made-up class: the masters' solutions, with mistakes that real students make, and demo.toml's answers."""

import base64
import io
import math
import tomllib
from collections.abc import Sequence

import nbformat
from nbgrader.utils import is_solution
from PIL import Image, ImageDraw

from doublesix.course.folder import Course
from doublesix.course.starter import STARTER
from doublesix.files import write_atomically
from doublesix.grading.assignment import Assignment
from doublesix.notebooks.cells import cell_id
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
        "monopoly": {
            "p_park_place = wins[0]": "p_park_place = 0.3767",
            "].sum() / 16": "].sum() / 14",
            'plt.stem(range(40), pi_full, basefmt=" ")': "import made_up_plots\nmade_up_plots.stem(pi_full)",
        },
        "demere": {"print(report, file=file)": "print(share, file=file)"},
    },
}
"""By student and assignment: text of the solution, and what the student wrote instead."""


def enrol(course: Course, assignments: Sequence[Assignment]) -> None:
    written = tomllib.loads((STARTER / "demo.toml").read_text(encoding="utf-8"))
    for assignment in assignments:
        template = assignment.templates[assignment.name]
        notebooks = {"made-up-blank": template.released}
        for student, mistakes in MISTAKES.items():
            notebooks[student] = answered(template)
            for cell in filter(is_solution, notebooks[student].cells):
                if cell.cell_type == "markdown":
                    cell.source = written[assignment.name][cell_id(cell)][student.removeprefix("made-up-")]
                    if "attachment:sketch.png" in cell.source:
                        cell.attachments = {"sketch.png": {"image/png": _sketch()}}
                for right, wrong in mistakes[assignment.name].items():
                    cell.source = cell.source.replace(right, wrong)
        for student, notebook in notebooks.items():
            path = course.path("submitted", assignment.name, student) / f"{assignment.name}.ipynb"
            write_atomically(path, nbformat.writes(notebook))


def _sketch() -> str:
    """A picture to paste into an answer, in base 64: an estimate that settles down."""
    picture = Image.new("RGB", (360, 160), "white")
    pen = ImageDraw.Draw(picture)
    pen.line([(40, 10), (40, 135), (350, 135)], "black", 2)
    pen.line([(40, 75), (350, 75)], "gray")
    pen.line([(40 + x, 75 - 230 * math.cos(x**0.6) / math.sqrt(x + 14)) for x in range(310)], "blue", 2)
    pen.text((12, 69), "34%", "black")
    pen.text((160, 141), "games played", "black")
    picture.save(data := io.BytesIO(), "PNG")
    return base64.b64encode(data.getvalue()).decode()
