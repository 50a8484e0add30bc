"""Reading the checks' results off an executed notebook, whichever grader ran it."""

import re
from pathlib import Path

from nbconvert.filters import strip_ansi
from nbformat import NotebookNode
from nbgrader.utils import determine_grade, is_grade, is_solution, is_task

from doublesix import suites
from doublesix.checking.student import UNANSWERED
from doublesix.grading.results import CheckResult, status
from doublesix.notebooks.cells import cell_id, check_line, is_test, points
from doublesix.running.jobs import STOPPED
from doublesix.suites.judging import Ruling

NO_RESPONSE = "No response."


def read_checks(name: str, notebook: NotebookNode, checks: Path | None, ours: bool = False) -> list[CheckResult]:
    """`ours` says that our runner has just run it, and so has traced the cause behind every test."""
    found, part = [], ""
    answers = {cell_id(cell): cell for cell in notebook.cells if is_solution(cell) and cell.cell_type == "code"}
    for cell in notebook.cells:
        key, worth = cell_id(cell), points(cell)
        part = key if key in answers else part
        if is_test(cell):
            if worth:  # a cell worth nothing only sets things up
                about = _about(cell, checks) or part or key
                check = CheckResult(key, about, "", 0.0, worth, "", name)
                found.append(_automatic(check, cell, answers.get(about), ours))
        elif is_grade(cell) or is_task(cell):
            blank = is_grade(cell) and determine_grade(cell)[0] == 0
            message = NO_RESPONSE if blank else "Marked by hand."
            found.append(CheckResult(key, key, "manual", 0.0, worth, message, name, unmarked=not blank))
    return found


def _about(cell: NotebookNode, checks: Path | None) -> str | None:
    try:
        line = check_line(cell)
        suite, name = suites.locate(line.name if line else "", checks)
        return getattr(suite.module("judges"), name).part
    except Exception:  # a broken suite is reported where it is judged
        return None


def plain_ruling(cell: NotebookNode) -> Ruling:
    """What a test cell's outputs say by nbgrader's rules alone."""
    try:
        score = float(determine_grade(cell)[0])
    except ValueError:
        return Ruling(None, "This test gave more than its cell's points, so it has no mark yet.")
    if error := _error(cell):
        return Ruling(score, "A test failed." if error.ename == "AssertionError" and not error.evalue else _say(error))
    words = {"passed": "Correct.", "partial": "Some of the tests pass."}
    otherwise = "The tests gave no points, or wrote a warning to standard error."
    return Ruling(score, words.get(status(score, points(cell)), otherwise))


def _automatic(check: CheckResult, cell: NotebookNode, answer: NotebookNode | None, ours: bool) -> CheckResult:
    plain = plain_ruling(cell)
    told = [output.get("metadata", {}).get("doublesix") for output in cell.outputs] if ours or check_line(cell) else []
    ruling = next((Ruling(**facts) for facts in reversed(told) if facts), plain)
    check.message, check.mistakes, check.flags = ruling.message, [*ruling.mistakes], [*ruling.flags]
    if ruling.score is None or plain.score is None or ruling.doubt:
        check.status, check.unmarked, check.doubt = "error", True, ruling.doubt
        check.certain = (plain.score or 0.0) if ruling.doubt else 0.0
        return check
    check.score, check.status = plain.score, status(plain.score, check.max_score)
    if check.status != "passed" and answer and (error := _error(answer)):
        if error.ename == STOPPED:
            check.message = "\n".join(dict.fromkeys(f"{error_text(error)}\n{check.message}".splitlines()))
        elif error.ename == "NotImplementedError" and not error.evalue:
            if not check.score:
                check.message = "Not answered yet: this cell stops at a `raise NotImplementedError()`."
                check.mistakes = [UNANSWERED]
        elif ruling is plain and not ours:
            check.message = f"Your cell stopped with {error_text(error)}\n{check.message}"
    return check


def _error(cell: NotebookNode) -> NotebookNode | None:
    """The last, which is the one that ended the cell if any did."""
    return next((output for output in reversed(cell.outputs) if output.output_type == "error"), None)


def _say(error: NotebookNode) -> str:
    return f"{error.ename}: {error.evalue[:500]}".removesuffix(": ").removeprefix(f"{STOPPED}: ")


def error_text(error: NotebookNode) -> str:
    """With the traceback's innermost line that lies in a cell, as our runner or IPython writes it."""
    trace = strip_ansi("\n".join(error.traceback))
    places = re.findall(r"Cell In\[\d+\], line (\d+).*\n(?:(?:.*\n){0,12}?-+> *\1 |    (?! *\d+ ))(.*)", trace)
    return _say(error) + ("\nat line {}:\n    {}".format(*map(str.strip, places[-1])) if places else "")
