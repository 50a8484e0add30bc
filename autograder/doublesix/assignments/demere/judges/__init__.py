"""The checks of de Méré's bet. Each starts at full marks, and loses what its mistakes cost."""

from doublesix.checking import Case, Doubt, Finding, Mistake, Verdict, about, total, tried
from ..rules import ROLLS_FILE, ROUNDS_FILE
from . import flow, reports, rolls_file, rounds_file
from .contents import Contents
from .costs import COSTS as COSTS
from .costs import TOLERANCES as TOLERANCES

HINTS = True


@about("simulate")
def rolls(case: Case) -> Verdict:
    file = Contents(ROLLS_FILE, case.evidence)
    again = file.second_call(lambda one: rolls_file.mistakes(one, luck=False))
    found: list[Finding] = [tried(rolls_file.mistakes, file), *file.habits(), *again]
    return total(found, "Correct: every row is in order, and the dice are fair and independent.")


@about("simulate")
def rounds(case: Case) -> Verdict:
    """Against the student's own rolls. A habit of `simulate` that cost points there costs none here."""
    file, dice, new_dice = Contents(ROUNDS_FILE, case.evidence), case.evidence["rolls"], None
    if "rolls" in case.earlier:
        earlier = Contents(ROLLS_FILE, case.earlier["rolls"])
        dice, new_dice = earlier.columns, earlier.again.get("columns")
    try:
        rows = total(rounds_file.mistakes(file, dice))
    except Mistake:
        if "rolls" in case.doubts and not dice and file.size == ROUNDS_FILE.rows:
            raise Doubt("The rounds must follow from rolls.csv, which a person has to read first.") from None
        raise
    again = file.second_call(lambda one: rounds_file.mistakes(one, dice if one is file else new_dice, luck=False))
    return total([rows, *map(case.once, [*file.habits(), *again])], "Correct: every round follows from your rolls.")


@about("analyze")
def analyze(case: Case) -> Verdict:
    praise = "Correct: on other data the share and the report follow, and the saved report is the printed one."
    return total(reports.mistakes(case.evidence), praise)


@about("main")
def main(case: Case) -> Verdict:
    return total(flow.mistakes(**case.evidence), "Correct: `main` simulates, then analyzes.")


def vet(rules: None) -> None:
    if TOLERANCES.decimal_places < 2:
        raise ValueError(
            "`tolerances.decimal_places` must be 2 or more, or the house's share could pass for the right one"
        )
