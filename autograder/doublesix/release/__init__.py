"""Building release/ and solutions/ from the masters. Nothing is written until everything is proved."""

from collections.abc import Sequence

from doublesix.course.folder import Course
from doublesix.errors import Refusal
from doublesix.files import copy_files, scratch_folder
from doublesix.grading.assignment import Assignment
from doublesix.grading.pool import Pool
from doublesix.grading.submission import run
from doublesix.release import proof
from doublesix.release.drafting import Draft, draft
from doublesix.release.publishing import publish
from doublesix.running.jobs import Job, RunnerFault


def release(
    course: Course, assignments: Sequence[str] = (), change_rules: bool = False, accept: bool = False
) -> list[Assignment]:
    with course.lock():
        drafts = [draft(course, name, change_rules) for name in course.assignments(assignments)]
        if not drafts:
            raise Refusal("There is nothing to release: put a master at source/<assignment>/<name>.ipynb.")
        prove(course, drafts)
        for proved in drafts:
            publish(course, proved)
    return [proved.assignment for proved in drafts]


def prove(course: Course, drafts: Sequence[Draft]) -> None:
    for assignment in (one.assignment for one in drafts):
        for template in assignment.templates.values():
            _require(assignment, [*proof.points_add_up(template.graded), *proof.nothing_leaks(template, assignment)])

    def trial(task: tuple[Draft, str]) -> list[str]:
        one, form = task
        complaints: list[str] = []
        with scratch_folder() as scratch:
            copy_files(one.assignment.data, scratch)
            for name, template in one.assignment.templates.items():
                if form == "worked":
                    executed = pool.runner.run(Job(one.solutions[name], scratch, seed=1654)).notebook
                    one.solutions[name] = executed
                    complaints += proof.runs_cleanly(executed)
                else:
                    notebook = template.solved if form == "solved" and template.solved else template.graded
                    checks = run(pool.runner, one.assignment, name, notebook, scratch)[1]
                    complaints += (proof.solution_earns_all if form == "solved" else proof.blank_earns_none)(checks)
        return complaints

    tasks = [(one, form) for form in ("solved", "blank", "worked") for one in drafts]
    try:
        with Pool(course.runner()) as pool:
            found = {(one.assignment.name, form): said for (one, form), said in pool.each(trial, tasks, "Proving runs")}
    except RunnerFault as fault:
        raise Refusal(f"The masters could not be run ({fault}), so nothing was released.") from fault
    for one, form in tasks:
        _require(one.assignment, found[one.assignment.name, form])


def _require(assignment: Assignment, complaints: list[str]) -> None:
    if complaints:
        raise Refusal(
            f"Nothing was released, because in {assignment.name}:\n" + "\n".join(f"- {c}" for c in complaints)
        )
