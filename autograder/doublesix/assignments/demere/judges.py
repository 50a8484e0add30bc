"""The verdicts of the de Méré checks."""

from typing import Any

from doublesix.assignments.demere import judge_rolls, judge_rounds, reports
from doublesix.assignments.demere.faults import Fault, verdict
from doublesix.assignments.demere.schema import ROLLS_FILE, ROUNDS_FILE
from doublesix.assignments.demere.sheets import Sheet
from doublesix.checking import Case, Doubt, Mistake, Verdict, about


@about("simulate")
def rolls(case: Case) -> Verdict:
    sheet = Sheet(ROLLS_FILE, case.evidence)
    found = list(judge_rolls.faults(sheet))
    found += [*sheet.habits(), *_second_rolls(sheet)]
    return verdict(found, "Correct: every row is in order, and the dice are fair and independent.")


def _second_rolls(sheet: Sheet) -> list[Fault]:
    return list(sheet.second_call(lambda one: judge_rolls.faults(one, luck=False)))


@about("simulate")
def rounds(case: Case) -> Verdict:
    sheet, dice, again, charged = Sheet(ROUNDS_FILE, case.evidence), case.evidence["rolls"], None, set()
    if "rolls" in case.earlier:
        earlier = Sheet(ROLLS_FILE, case.earlier["rolls"])
        dice, again = earlier.columns, earlier.again.get("columns")
        charged = {fault.name for fault in [*earlier.habits(), *_second_rolls(earlier)]}
    slips = [
        *sheet.habits(),
        *sheet.second_call(lambda one: judge_rounds.faults(one, dice if one is sheet else again, luck=False)),
    ]
    try:
        found = list(judge_rounds.faults(sheet, dice))
    except Mistake:
        if "rolls" in case.doubts and not dice and sheet.size == sheet.file.rows:
            raise Doubt("The rounds must follow from rolls.csv, which a person has to read first.") from None
        raise
    found += [slip.excused() if slip.name in charged else slip for slip in slips]
    return verdict(found, "Correct: every round follows from your rolls.")


@about("analyze")
def analyze(case: Case) -> Verdict:
    praise = "Correct: on other data the share and the report follow, and the saved report is the printed one."
    return verdict(reports.faults(case.evidence), praise)


@about("main")
def main(case: Case) -> Verdict:
    first, second = case.evidence["runs"]
    found = _flow(**first)
    if not found:
        try:
            later = [fault.message for fault in _flow(**second)]
        except Mistake as mistake:
            later = [mistake.message]
        if later:
            message = f"`main` goes wrong when it is called again, where its old files lie. {later[0]}"
            found.append(Fault(0.4, message, "go wrong where old files lie"))
    if not case.evidence["started"]:
        message = "`main` is defined but never called. End the cell with `main()`, not indented."
        found.append(Fault(0.4, message, "never call main"))
    return verdict(found, "Correct: `main` simulates, then analyzes.")


def _flow(made: list[list[Any]], failure: list[str] | None) -> list[Fault]:
    """What is wrong with one call of `main`, from the calls that it made."""
    names = [name for name, _ in made]
    for name in ("simulate", "analyze"):
        if name not in names:
            message = f"`main()` did not call `{name}`. It should always simulate, then analyze."
            raise Mistake(*failure or (message, f"never call {name}"))
    at = names.index("analyze")
    if "simulate" not in names[:at]:
        message = "`main()` calls `analyze` before `simulate`, so it reads old files or none."
        return [Fault(0.6, message, "analyze before simulating")]
    if ["simulate", made[at][1]] not in made[:at]:
        wrote, reads = (" and ".join(made[index][1]) for index in (at - 1, at))
        return [Fault(0.6, f"`main()` simulates into {wrote}, but analyzes {reads}.", "analyze other files")]
    if ["simulate", made[at][1]] == made[-1] and not failure:
        message = "`main()` simulates again after `analyze`, so the report no longer describes the files."
        return [Fault(0.4, message, "simulate again after analyzing")]
    return [Fault(0.4, *failure)] if failure else []
