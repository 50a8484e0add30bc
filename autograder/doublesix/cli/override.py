"""`doublesix override`."""

import getpass
import re
from pathlib import Path

from doublesix.cli.terminal import note, table
from doublesix.course.folder import Course
from doublesix.course.marking import Conflict, Decision, Marking, State
from doublesix.course.marking.overrides import override
from doublesix.errors import Refusal


def set_by_hand(assignment: str, student: str, check: str, points: str, why: str, same_mistake: str | None) -> bool:
    mark, why = _number(points), why.strip()
    if mark is not None and not why:
        raise Refusal('A mark by hand needs a reason, which the student is shown: add --why "…".')
    decision = Decision(student, check, mark, why=why, who=getpass.getuser())
    changes = override(Marking(Course(Path()), assignment), decision, same_mistake)
    saved = {who: (before, after) for who, (before, after) in changes.items() if isinstance(after, State)}
    table(["student", "was", "now"], [[who, *map(_shown, saved[who])] for who in saved])
    for who, (_, after) in changes.items():
        if isinstance(after, Conflict):
            note(f"{who}: {check} was left as it is. {after.reason}")
    if saved:
        note(f"To bring the students' pages up to date, run: doublesix feedback {assignment}")
    elif not changes:
        note(f"There is no mark by hand on {check} to withdraw.")
    return len(saved) == len(changes)


def _number(text: str) -> float | None:
    if text.lower() == "none":
        return None
    if not re.fullmatch(r"-?[0-9]*\.?[0-9]+", text):
        raise Refusal(f"{text!r} is not a number of points: write it as 2 or 2.5, or `none` to withdraw a mark.")
    return float(text)


def _shown(state: State) -> str:
    if state.points is not None:
        return f"{state.points:g} of {state.maximum:g}, by hand" + ", stale" * state.stale
    return "no mark" if state.automatic is None else f"{state.automatic:g} of {state.maximum:g}, automatic"
