"""Made-up submissions, and grading them without a course."""

import atexit
import copy
import functools
import json
import tempfile
from pathlib import Path

import nbformat

from doublesix import suites
from doublesix.grading.assignment import Assignment
from doublesix.grading.submission import mark
from doublesix.notebooks import generated, templates, worked
from doublesix.notebooks.cells import cell_id
from doublesix.running.jobs import Limits
from doublesix.running.runner import Runner

ROOT = Path(__file__).parents[2]
ASSIGNMENTS = ["miniopoly", "monopoly", "demere"]


@functools.cache
def runner(limits=None):
    started = Runner(limits or Limits())
    atexit.register(started.close)
    return started


@functools.cache
def _built(assignment, rules):
    source = ROOT / "source" / assignment
    suite = suites.find(assignment, None)
    master = generated.refresh(templates.read_notebooks(source)[assignment], {suite: suite.rules(json.loads(rules))})
    return Assignment(assignment, {assignment: templates.build(assignment, master, source, ROOT)})


def built(assignment, rules=None):
    return _built(assignment, json.dumps(rules))


def notebook(assignment, answers=None, rules=None, blank=False):
    """The released notebook with `answers`, {cell id: source}, and the master's solutions (or the stubs) elsewhere."""
    template = built(assignment, rules).templates[assignment]
    filled, answers = copy.deepcopy(template.released) if blank else worked.answered(template), answers or {}
    assert answers.keys() <= set(map(cell_id, filled.cells))
    for cell in filled.cells:
        cell.source = answers.get(cell_id(cell), cell.source)
    return filled


def as_run(nb):
    """With the execution counts of a clean run on the student's machine."""
    for count, cell in enumerate((cell for cell in nb.cells if cell.cell_type == "code"), 1):
        cell.execution_count = count
    return nb


def grade(assignment, answers=None, rules=None, blank=False, limits=None, ran=False):
    started = runner(limits)  # first, so that it warms up meanwhile, and --quick skips at once
    with tempfile.TemporaryDirectory() as handed_in, tempfile.TemporaryDirectory() as scratch:
        path = Path(handed_in, f"{assignment}.ipynb")
        filled = notebook(assignment, answers, rules, blank)
        nbformat.write(as_run(filled) if ran else filled, path)
        return mark(started, built(assignment, rules), "made-up", [path], Path(scratch)).result


def lost(result):
    """The parts that lost automatic points. A problem, a fault of the grader's or a doubt fails the test."""
    assert not waiting(result), [check.doubt for check in result.checks if check.doubt]
    return {check.part for check in result.checks if check.status in ("failed", "partial")}


def waiting(result):
    """The parts that are in doubt. A problem or a fault of the grader's fails the test."""
    faults = [check.fault or check.message for check in result.checks if check.status == "error" and not check.doubt]
    assert not result.problem and not faults, result.problem or faults
    return {check.part for check in result.checks if check.doubt}


def submit(course, student, assignment, nb):
    path = course.path("submitted", assignment, student) / f"{assignment}.ipynb"
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(nb, path)
    return path
