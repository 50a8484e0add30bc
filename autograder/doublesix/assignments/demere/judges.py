"""The verdicts of the de Méré checks."""

from doublesix.assignments.demere import judge_rolls, judge_rounds, reports
from doublesix.assignments.demere.faults import Fault, verdict
from doublesix.checking import Case, Mistake, Verdict, about


@about("simulate")
def rolls(case: Case) -> Verdict:
    return verdict(
        judge_rolls.faults(case.evidence), "Correct: every row is in order, and the dice are fair and independent."
    )


@about("simulate")
def rounds(case: Case) -> Verdict:
    dice = case.evidence["rolls"] or case.earlier.get("rolls", {}).get("columns")
    return verdict(judge_rounds.faults(case.evidence, dice), "Correct: every round follows from your rolls.")


@about("analyze")
def analyze(case: Case) -> Verdict:
    praise = "Correct: on other data the share and the report follow, and the saved report is the printed one."
    return verdict(reports.faults(case.evidence), praise)


@about("main")
def main(case: Case) -> Verdict:
    made, failure = case.evidence["calls"], case.evidence["failure"]
    names = [name for name, _ in made]
    if failure and not {"simulate", "analyze"} <= set(names):
        raise Mistake(*failure)
    for name in ("simulate", "analyze"):
        if name not in names:
            raise Mistake(f"`main()` never calls `{name}`. It should simulate, then analyze.", f"never call {name}")
    faults = [Fault(0.4, *failure)] if failure else []
    at = names.index("analyze")
    if "simulate" not in names[:at]:
        message = "`main()` calls `analyze` before `simulate`, so it reads old files or none."
        faults = [Fault(0.6, message, "analyze before simulating")]
    elif ["simulate", made[at][1]] not in made[:at]:
        wrote, reads = (" and ".join(made[index][1]) for index in (at - 1, at))
        faults = [Fault(0.6, f"`main()` simulates into {wrote}, but analyzes {reads}.", "analyze other files")]
    elif ["simulate", made[at][1]] == made[-1] and not failure:
        message = "`main()` simulates again after `analyze`, so the report no longer describes the files."
        faults.append(Fault(0.4, message, "simulate again after analyzing"))
    if not case.evidence["started"]:
        message = "`main` is defined but never called. End the cell with `main()`, not indented."
        faults.append(Fault(0.4, message, "never call main"))
    return verdict(faults, "Correct: `main` simulates, then analyzes.")
