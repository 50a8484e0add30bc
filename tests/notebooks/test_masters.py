"""How the three assignments read: as masters, as students get them, and as worked notebooks."""

import re

import nbformat
import pytest
from nbgrader.utils import is_solution
from support.harness import ASSIGNMENTS, ROOT

from doublesix import suites
from doublesix.notebooks.cells import cell_id, check_line, headings, is_test

each = pytest.mark.parametrize("name", ASSIGNMENTS)


def cells(folder, name):
    return nbformat.read(ROOT / folder / name / f"{name}.ipynb", 4).cells


def tools(name):
    (cell,) = [cell for cell in cells("release", name) if "def _quick_tests" in cell.source]
    return cell


@each
def test_a_hidden_test_is_a_few_plain_lines(name):
    for cell in filter(is_test, cells("source", name)):
        (hidden,) = re.findall(r"(?s)BEGIN HIDDEN TESTS\n(.*)\n### END HIDDEN TESTS", cell.source)
        plain = r"import doublesix as _doublesix\n\n(def _tests\(\):\n    )?_doublesix\.(check|watch)\(.*"
        assert re.fullmatch(plain, hidden) and not re.search("lambda|__import__", hidden), cell_id(cell)


@each
def test_each_test_follows_its_answer_and_the_parts_are_in_order(name):
    master, answer = cells("source", name), None
    for cell in master:
        if is_solution(cell):
            answer = cell_id(cell)
        elif line := check_line(cell):
            suite, function = suites.locate(line.name, None)
            assert getattr(getattr(suite.module("judges"), function), "part", None) in (answer, None)
    titles = [title for cell in master for level, title in headings(cell) if level == 2]
    letters = "".join(re.findall(r"\b([a-g])[).]", " ".join(titles).lower()))
    assert len(letters) >= 3 and "abcdefg".startswith(letters)


@each
def test_the_tools_are_folded_in_jupyter_and_colab(name):
    cell = tools(name)
    assert cell.metadata.jupyter.source_hidden
    assert cell.metadata.cellView == "form" and cell.source.startswith("# @title Run this cell")


def test_the_assignments_report_a_failed_quick_test_by_the_same_code():
    assert len({re.search(r"(?s)class _Failed.*?tests pass[^\n]*", tools(name).source)[0] for name in ASSIGNMENTS}) == 1


@each
def test_a_worked_notebook_has_no_instructions_rubrics_or_tests(name):
    text = "\n".join(cell.source for cell in cells("solutions", name))
    assert not re.findall(r"(?i)rubric|hand in|NotImplementedError|quick.test|grader", text)
    assert not re.findall(r"(?m)BEGIN |END |@title|^# (?:Define|Draw|Compute) ", text)


@each
def test_every_extra_section_is_called_going_further(name):
    extras = nbformat.read(ROOT / "extras" / f"{name}.ipynb", 4).cells
    titles = [title for cell in extras for _, title in headings(cell)]
    assert titles and all(title.startswith("Going further: ") for title in titles)
