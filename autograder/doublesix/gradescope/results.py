"""A submission's result in the form of Gradescope's results.json."""

from typing import Any

from doublesix.grading.results import CheckResult, Result

_NOT_A_MARK = "The 0 shown is not a mark for your work."
_ONLY_CERTAIN = (
    "Only the points that are certain are counted there. Put it right and upload again, or tell your instructor."
)


def to_gradescope(result: Result, visibility: str) -> dict[str, Any]:
    """Marks and hints show when the instructor chose. Repairs, problems and doubts show at once."""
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
    if faulty := [check.part for check in result.faults]:
        lines += ["", f"The autograder failed on: {', '.join(faulty)}. {_NOT_A_MARK} Please tell your instructor."]
    for doubt, waiting in result.doubts.items():
        parts = ", ".join(dict.fromkeys(check.part for check in waiting))
        lines += ["", f"NEEDS A LOOK: {parts}. {doubt}", _ONLY_CERTAIN]
    tests = [
        _test(check, checks, several) | {"number": str(number), "visibility": visibility}
        for number, check in enumerate(checks, 1)
    ]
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
    if check.status == "error":
        name += " (needs a look)" if check.doubt else " (not marked: the autograder failed)"
    return {
        "name": name,
        "score": _certain(check),
        "max_score": check.max_score,
        "status": "passed" if check.status == "passed" else "failed",
        "output": check.message,
        "output_format": "text",
    }
