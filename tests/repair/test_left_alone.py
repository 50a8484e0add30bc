"""Differences from the master that are no accident, and so are not repaired."""

import copy
import tarfile

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from support import quiz
from support.harness import ROOT, built
from support.small import KERNEL

from doublesix.notebooks import templates
from doublesix.notebooks.cells import cell_id
from doublesix.repair import repair


def test_tests_stay_below_the_answers_that_they_were_released_below(tmp_path):
    with tarfile.open(ROOT / "tests/frozen/format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    path = tmp_path / "submitted/made-up-right/demere/demere.ipynb"
    repaired = repair([path], built("demere").templates)
    assert [*map(cell_id, repaired.notebooks["demere"].cells)] == [*map(cell_id, nbformat.read(path, 4).cells)]
    assert repaired.notes == []


def test_a_markdown_cell_that_students_are_to_turn_into_code_stays_code(tmp_path):
    master = new_notebook(cells=[new_markdown_cell("total = sum([3, 4])"), *quiz.cells()], metadata=KERNEL)
    template = templates.build("quiz", master, tmp_path, tmp_path)
    handed_in = copy.deepcopy(template.released)
    handed_in.cells[0] = new_code_cell(master.cells[0].source, id=master.cells[0].id)
    nbformat.write(handed_in, tmp_path / "quiz.ipynb")
    assert repair([tmp_path / "quiz.ipynb"], {"quiz": template}).notebooks["quiz"].cells[0].cell_type == "code"
