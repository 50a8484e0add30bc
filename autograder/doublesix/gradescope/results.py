"""A submission's result in the form of Gradescope's results.json."""

from typing import Any

from doublesix.grading.results import CheckResult, Result

_NOT_A_MARK = "The 0 shown is not a mark for your work."
_ONLY_CERTAIN = "Only the points that are certain are counted here. Put it right, or tell your instructor."
_HIDES_THE_TOTAL = {"name": "Total", "output": "The parts' marks are not shown.", "visibility": "after_published"}
"""Gradescope shows the total unless a test is waiting to be shown, and one that is `hidden` never is."""


def to_gradescope(result: Result, visibility: str) -> dict[str, Any]:
    """Repairs and problems show at once. Doubts and faults wait with the marks, as a right answer may have neither."""
    if result.problem:
        test = {"name": "Not graded", "status": "failed", "output": result.problem, "visibility": "visible"}
        return _page(0, f"NOT GRADED. {result.problem}\n{_NOT_A_MARK}", [test], True)  # it wants a score even so
    checks = [check for check in result.checks if check.status != "manual"]
    several = len({check.notebook for check in result.checks}) > 1
    lines = ["Your notebook was received and graded."]
    if result.repairs:
        lines += ["", "A repaired copy was graded; your file is unchanged.", *(f"- {note}" for note in result.repairs)]
    if by_hand := sum(check.max_score for check in result.checks if check.status == "manual"):
        lines += ["", f"Another {by_hand:g} points are marked by hand, and are not counted here."]
    tests = [
        _test(check, checks, several) | {"number": str(number), "visibility": visibility}
        for number, check in enumerate(checks, 1)
    ]
    if visibility == "hidden":
        tests.append(_HIDES_THE_TOTAL)
    return _page(round(sum(map(_certain, checks)), 6), "\n".join(lines), tests, result.needs_instructor)


def _page(score: float, output: str, tests: list[dict[str, Any]], needs_instructor: bool) -> dict[str, Any]:
    return {
        "score": score,
        "output": output,
        "output_format": "text",  # the default would read a student's file name as HTML
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "extra_data": {"needs_instructor": needs_instructor},
        "tests": tests,
    }


def _certain(check: CheckResult) -> float:
    return check.certain if check.doubt else check.score


def _test(check: CheckResult, checks: list[CheckResult], several: bool) -> dict[str, Any]:
    shared = sum((other.notebook, other.part) == (check.notebook, check.part) for other in checks) > 1
    name = (f"{check.notebook}: " if several else "") + check.part + (f" ({check.id})" if shared else "")
    output = check.message
    if check.doubt:
        name, output = f"{name} (needs a look)", f"NEEDS A LOOK. {check.doubt}\n{_ONLY_CERTAIN}"
    elif check.status == "error":
        name += " (not marked: the autograder failed)"
        output = f"The autograder failed here. {_NOT_A_MARK} Please tell your instructor."
    return {
        "name": name,
        "score": _certain(check),
        "max_score": check.max_score,
        "status": "passed" if check.status == "passed" else "failed",
        "output": output,
        "output_format": "text",
    }
