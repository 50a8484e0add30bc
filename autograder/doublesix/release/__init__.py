"""Building release/ and solutions/ from the masters. Nothing is written until everything is proved."""

from collections.abc import Iterator, Sequence

from doublesix.course.folder import Course
from doublesix.course.marking.rubric_changes import consequences
from doublesix.errors import Refusal, log
from doublesix.files import scratch_folder
from doublesix.grading.assignment import Assignment
from doublesix.grading.pool import Pool
from doublesix.grading.submission import execute, lay_out, run
from doublesix.release import proof
from doublesix.release.drafting import Draft, draft
from doublesix.release.proof import Complaint, Weight
from doublesix.release.publishing import publish
from doublesix.release.rules_file import read_rules
from doublesix.running.jobs import Job, RunnerFault
from doublesix.running.runner import Runner


def release(
    course: Course, assignments: Sequence[str] = (), change_rules: bool = False, accept: bool = False
) -> list[Assignment]:
    """`accept` passes the warnings. Whatever was passed or could not be proved is logged."""
    with course.lock():
        complaints: dict[str, list[Complaint]] = {name: [] for name in course.assignments(assignments)}
        if not complaints:
            raise Refusal("There is nothing to release: put a master at source/<assignment>/<name>.ipynb.")
        read_rules(course)  # refused once, not for each assignment
        drafts = []
        for name in complaints:
            try:
                drafts.append(draft(course, name, change_rules))
            except Refusal as refusal:
                complaints[name] += [Complaint(Weight.ERROR, line) for line in str(refusal).splitlines()]
        complaints |= prove(course, drafts) if drafts else {}
        for one in drafts:
            changes = consequences(course, one.assignment.name, one.rubrics)
            complaints[one.assignment.name] += [Complaint(Weight.WARNING, text) for text in changes]
        _settle(complaints, accept)
        for proved in drafts:
            publish(course, proved)
    return [proved.assignment for proved in drafts]


def prove(course: Course, drafts: Sequence[Draft]) -> dict[str, list[Complaint]]:
    def trial(task: tuple[Draft, str]) -> list[Complaint]:
        try:
            return list(_trial(pool.runner, *task))
        except RunnerFault as fault:
            return [Complaint(Weight.ERROR, f"the masters could not be run: {fault}")]

    tasks = [(one, form) for form in ("solved", "blank", "worked") for one in drafts]
    with Pool(course.runner()) as pool:
        found = {
            (one.assignment.name, form): said
            for (one, form), said in pool.each(trial, tasks, "Running the solved, blank and worked notebooks")
        }
    complaints = {
        one.assignment.name: [*proof.by_reading(one.assignment), *proof.rubrics_add_up(one)] for one in drafts
    }
    for one, form in tasks:
        complaints[one.assignment.name] += found[one.assignment.name, form]
    return complaints


def _trial(runner: Runner, one: Draft, form: str) -> Iterator[Complaint]:
    assignment = one.assignment
    notebooks = {name: each.graded for name, each in assignment.templates.items()}
    if form != "blank":
        solved = {name: each.solved or each.graded for name, each in assignment.templates.items()}
        notebooks = solved if form == "solved" else dict(one.solutions)
    with scratch_folder() as scratch:
        lay_out(assignment, notebooks, scratch)
        for name, notebook in notebooks.items():
            if form == "worked":
                one.solutions[name] = execute(runner, assignment, Job(notebook, scratch, seed=1654)).notebook
                yield from proof.runs_cleanly(assignment, name, one.solutions[name])
            else:
                executed, checks = run(runner, assignment, name, notebook, scratch)
                if form == "solved":
                    yield from proof.solution_earns_all(assignment, executed, checks)
                else:
                    yield from proof.blank_earns_none(assignment, checks)


def _settle(complaints: dict[str, list[Complaint]], accept: bool) -> None:
    lines = []
    for name, found in complaints.items():
        lines += [f"In {name}:"] * bool(found)
        for weight in Weight:
            lines += [f"- {weight.value}: {one.text}" for one in dict.fromkeys(found) if one.weight is weight]
    weights = {one.weight for found in complaints.values() for one in found}
    if Weight.ERROR in weights:
        raise Refusal("\n".join([*lines, "Nothing was released. Mend the errors, and release again."]))
    if Weight.WARNING in weights and not accept:
        raise Refusal("\n".join([*lines, "Nothing was released. If these are as you mean them, add --accept."]))
    if lines:
        log.warning("%s", "\n".join(lines))
