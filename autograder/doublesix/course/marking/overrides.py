"""One mark by hand for a student, or for everyone who made the same mistake in that check."""

from dataclasses import replace
from typing import NamedTuple

from doublesix.course.current import standings
from doublesix.course.gradebook import Key, key_of
from doublesix.course.marking import Conflict, Decision, Marking, State
from doublesix.errors import Refusal
from doublesix.grading.results import CheckResult


class Change(NamedTuple):
    before: State
    after: State | Conflict


def override(marking: Marking, decision: Decision, same_mistake: str | None = None) -> dict[str, Change]:
    """By student. The decision's `key` may be a cell's id alone. Each student's comment stays, unless it has one.

    `same_mistake` adds everyone who has that named mistake; if it is "", those with just the same ones as this student.
    Somebody else's mark by hand is left, as a Conflict, unless it and its reason are the same as this student's.
    """
    states = marking.states()
    results = {result.student: result for result in standings(marking.course, marking.assignment)}
    if (own := results.get(decision.student)) is None:
        raise Refusal(
            f"There is no submission from {decision.student!r} for {marking.assignment}; "
            "the students' ids are the folders in submitted/."
        )
    if own.problem or not any(student == own.student for student, _ in states):
        raise Refusal(f"{own.student} has no marks to change. {own.problem or 'Run the command again.'}")
    check = _find(own.checks, decision.key)
    key, students = _key(check), [own.student]
    if same_mistake is not None:
        others = {who: c for who in results for c in results[who].checks if _key(c) == key and (who, key) in states}
        students = _alike(check, others, same_mistake)
    first, changes, given = states[own.student, key], {}, {}
    for student in students:
        seen = states[student, key]
        if seen.points is not None and (seen.points, seen.why) != (first.points, first.why):
            changes[student] = Change(seen, Conflict(f"It has its own mark by hand, of {seen.points:g}.", seen))
        elif seen.points is not None or decision.points is not None:
            one = replace(decision, student=student, key=key, comment=decision.comment or seen.comment)
            given[student] = one, seen.version, seen.answer
    for student, after in zip(given, marking.give(given.values()), strict=True):
        changes[student] = Change(states[student, key], after)
    return dict(sorted(changes.items()))


def _key(check: CheckResult) -> Key:
    return key_of(check.notebook, check.id)


def _find(checks: list[CheckResult], name: str) -> CheckResult:
    """The pages leave `_test` off a check's id."""
    found = [check for check in checks if name in (check.id, _key(check))]
    found = found or [check for check in checks if f"{name}_test" in (check.id, _key(check))]
    if len(found) > 1:
        raise Refusal(f"Several notebooks have a check {name!r}; choose from: {', '.join(map(_key, found))}.")
    if not found:
        ids = dict.fromkeys(check.id for check in checks)
        raise Refusal(f"There is no check {name!r}; choose from: {', '.join(ids)}.")
    return found[0]


def _alike(check: CheckResult, others: dict[str, CheckResult], name: str) -> list[str]:
    if not check.mistakes:
        raise Refusal(f"This student has no named mistake in {check.id}; name one who has, or change this mark alone.")
    if not name:
        return [student for student, other in others.items() if {*other.mistakes} == {*check.mistakes}]
    if name not in check.mistakes:
        names = ", ".join(f'"{mistake}"' for mistake in check.mistakes)
        raise Refusal(f'This student has no mistake "{name}" in {check.id}; choose from: {names}.')
    return [student for student, other in others.items() if name in other.mistakes]
