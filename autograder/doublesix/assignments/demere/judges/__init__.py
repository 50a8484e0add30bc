"""The verdicts of the de Méré checks."""

from typing import Any

from doublesix.checking import Case, Doubt, Mistake, Verdict, about
from ..rules import ROLLS_FILE, ROUNDS_FILE
from . import reports, rolls_file, rounds_file
from .contents import Contents
from .deductions import Deduction, complaints, verdict

HINTS = True


@about("simulate")
def rolls(case: Case) -> Verdict:
    contents = Contents(ROLLS_FILE, case.evidence)
    found = [*rolls_file.deductions(contents), *_habits_of_rolls(contents)]
    return verdict(found, "Correct: every row is in order, and the dice are fair and independent.")


def _habits_of_rolls(contents: Contents) -> list[Deduction]:
    return [*contents.habits(), *contents.second_call(lambda one: rolls_file.deductions(one, luck=False))]


@about("simulate")
def rounds(case: Case) -> Verdict:
    contents, dice, again, charged = Contents(ROUNDS_FILE, case.evidence), case.evidence["rolls"], None, set()
    if "rolls" in case.earlier:
        earlier = Contents(ROLLS_FILE, case.earlier["rolls"])
        dice, again = earlier.columns, earlier.again.get("columns")
        charged = {deduction.name for deduction in _habits_of_rolls(earlier)}
    habits = [
        *contents.habits(),
        *contents.second_call(lambda one: rounds_file.deductions(one, dice if one is contents else again, luck=False)),
    ]
    try:
        found = list(rounds_file.deductions(contents, dice))
    except Mistake:
        if "rolls" in case.doubts and not dice and contents.size == contents.file.rows:
            raise Doubt("The rounds must follow from rolls.csv, which a person has to read first.") from None
        raise
    found += [habit.excused() if habit.name in charged else habit for habit in habits]
    return verdict(found, "Correct: every round follows from your rolls.")


@about("analyze")
def analyze(case: Case) -> Verdict:
    praise = "Correct: on other data the share and the report follow, and the saved report is the printed one."
    return verdict(reports.deductions(case.evidence), praise)


@about("main")
def main(case: Case) -> Verdict:
    first, second = case.evidence["runs"]
    found = _flow(**first)
    if not found and (later := complaints(lambda: _flow(**second))):
        message = f"`main` goes wrong when it is called again, where its old files lie. {later[0]}"
        found.append(Deduction(0.4, message, "go wrong where old files lie"))
    if not case.evidence["started"]:
        message = "`main` is defined but never called. End the cell with `main()`, not indented."
        found.append(Deduction(0.4, message, "never call main"))
    return verdict(found, "Correct: `main` simulates, then analyzes.")


def _flow(made: list[list[Any]], failure: list[str] | None) -> list[Deduction]:
    """What is wrong with one call of `main`, from the calls that it made."""
    names = [name for name, _ in made]
    for name in ("simulate", "analyze"):
        if name not in names:
            message = f"`main()` did not call `{name}`. It should always simulate, then analyze."
            raise Mistake(*failure or (message, f"never call {name}"))
    at = names.index("analyze")
    if "simulate" not in names[:at]:
        message = "`main()` calls `analyze` before `simulate`, so it reads old files or none."
        return [Deduction(0.6, message, "analyze before simulating")]
    if ["simulate", made[at][1]] not in made[:at]:
        wrote, reads = (" and ".join(made[index][1]) for index in (at - 1, at))
        return [Deduction(0.6, f"`main()` simulates into {wrote}, but analyzes {reads}.", "analyze other files")]
    if ["simulate", made[at][1]] == made[-1] and not failure:
        message = "`main()` simulates again after `analyze`, so the report no longer describes the files."
        return [Deduction(0.4, message, "simulate again after analyzing")]
    return [Deduction(0.4, *failure)] if failure else []
