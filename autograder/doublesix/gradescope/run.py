"""What run_autograder starts: it grades the submission and prints results.json. Its log goes to standard error."""

import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import nbformat

from doublesix import suites
from doublesix.course.submissions import files_in
from doublesix.files import copy_files, scratch_folder
from doublesix.gradescope.results import to_gradescope
from doublesix.grading.assignment import Assignment
from doublesix.grading.submission import mark
from doublesix.notebooks.cells import check_lines
from doublesix.notebooks.templates import Template
from doublesix.running.jobs import Limits
from doublesix.running.runner import Runner

SETTINGS = "assignment.json"
NOBODY = 65534


def grade(root: Path) -> dict[str, Any]:
    """Everything secret is read first, so that grading can go on as a user who may not read it."""
    source = root / "source"
    settings = json.loads((source / SETTINGS).read_bytes())
    others = [Assignment(name, _templates(notebooks)) for name, notebooks in settings["others"].items()]
    with scratch_folder() as desk:
        files = _copy(root / "submission", desk / "submission")
        data = _copy(source / "data", desk / "data")
        assignment = Assignment(
            settings["assignment"], _templates(settings["notebooks"]), data, root / "doublesix" / "checks"
        )
        _load_judges(assignment)
        if _can_give_up_root():
            _give_up_root(desk)
            print("The notebook runs as an unprivileged user, who cannot read source/ or write results/.")
        else:
            print("The notebook runs as the same user as the grader.")
        hidden = [source, root / "results", root / "submission_metadata.json", desk]
        with Runner(Limits(**settings["limits"]), hidden, assignment.checks) as runner, scratch_folder() as scratch:
            if runner.unprotected:
                print(f"Not protected here, within that user's rights: {'; '.join(runner.unprotected)}.")
            result = mark(runner, assignment, "student", list(files.values()), scratch, others).result
    if result.problem:
        result.problem = _for_student(result.problem.replace(f"{desk / 'submission'}{os.sep}", ""))
    for check in result.checks:
        if check.fault:
            print(f"The check {check.id} failed:\n{check.fault}")
    return to_gradescope(result, settings["visibility"])


def _templates(notebooks: dict[str, Any]) -> dict[str, Template]:
    return {name: Template(name, *nbformat.from_dict(forms)) for name, forms in notebooks.items()}


def _copy(folder: Path, target: Path) -> dict[str, Path]:
    files = {str(path.relative_to(folder)): path for path in files_in(folder, ["__pycache__"])}
    copy_files(files, target)
    return {name: target / name for name in files}


def _load_judges(assignment: Assignment) -> None:
    """setup.sh has made their files private."""
    for line in (line for template in assignment.templates.values() for line in check_lines(template.graded)):
        with contextlib.suppress(Exception):  # a broken suite is reported where it is judged
            suites.locate(line.name, assignment.checks)[0].module("judges")


def _can_give_up_root() -> bool:
    """Not where Python or its libraries lie in a private folder, such as root's home."""
    if os.geteuid() != 0:
        return False
    trial = [sys.executable, "-I", "-c", "import doublesix.errors, psutil"]
    try:
        return subprocess.run(trial, user=NOBODY, group=NOBODY, extra_groups=[], capture_output=True).returncode == 0
    except OSError:
        return False


def _give_up_root(desk: Path) -> None:
    """For good. The system then also bars that user's other processes from this one's memory and open files."""
    for path in [desk, *desk.rglob("*")]:
        os.chown(path, NOBODY, NOBODY)
    os.environ["HOME"] = str(desk)
    os.chdir("/")
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)


def _for_student(problem: str) -> str:
    """On Gradescope it is the student who can put a submission right."""
    problem = problem.replace("Ask for the notebook again", "Upload the notebook again")
    return problem.replace("Ask which one counts, and take the rest out of the submission", "Upload just one of them")


if __name__ == "__main__":
    with contextlib.redirect_stdout(sys.stderr):
        results = grade(Path(sys.argv[1]).resolve())
    print(json.dumps(results, indent=1, allow_nan=False))
