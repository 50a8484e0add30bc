"""Grading the submission in Gradescope's folders."""

import contextlib
import json
import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import nbformat

from doublesix.course.submissions import files_in
from doublesix.files import copy_files, scratch_folder
from doublesix.gradescope.results import to_gradescope
from doublesix.grading.assignment import Assignment
from doublesix.grading.submission import mark
from doublesix.notebooks.templates import Template
from doublesix.running.jobs import Limits
from doublesix.running.runner import Runner

SETTINGS = "assignment.json"
NOBODY = 65534


def grade(root: Path, add_hints: Callable[..., None] | None = None) -> dict[str, Any]:
    """source/ is read first, so that grading can go on as a user who may not read it."""
    source, checks = root / "source", root / "doublesix" / "checks"
    settings = json.loads((source / SETTINGS).read_bytes())
    others = [Assignment(name, _templates(notebooks)) for name, notebooks in settings["others"].items()]
    with scratch_folder() as desk:
        handed_in = _copy(root / "submission", desk / "submission")
        data = _copy(source / "data", desk / "data")
        templates, ignored = _templates(settings["notebooks"]), settings["ignored_stderr"]
        assignment = Assignment(settings["assignment"], templates, data, checks, ignored_stderr=ignored)
        hidden = [source, root / "results", root / "submission_metadata.json", desk]
        runner = _start_runner(Limits(**settings["limits"]), hidden, checks, desk)
        if runner.unprotected:
            print(f"Not protected here, within that user's rights: {'; '.join(runner.unprotected)}.")
        # From inside the submission, a problem names a file as the student does.
        with runner, scratch_folder() as scratch, contextlib.chdir(desk / "submission"):
            result = mark(runner, assignment, "student", list(map(Path, handed_in)), scratch, others).result
            page = to_gradescope(result, settings["visibility"])
            if add_hints:
                add_hints(page, result, runner, assignment, list(map(Path, handed_in)), others)
    for check in result.checks:
        if check.fault:
            print(f"The check {check.id} failed:\n{check.fault}")
    return page


def _templates(notebooks: dict[str, Any]) -> dict[str, Template]:
    return {name: Template(name, *nbformat.from_dict(forms)) for name, forms in notebooks.items()}


def _copy(folder: Path, target: Path) -> dict[str, Path]:
    files = {str(path.relative_to(folder)): path for path in files_in(folder, ["__pycache__"])}
    target.mkdir()
    copy_files(files, target)
    return {name: target / name for name in files}


def _start_runner(limits: Limits, hidden: list[Path], checks: Path, desk: Path) -> Runner:
    """Root becomes nobody for good, which also bars that user's other processes from this one's memory and files.

    The secrets are open to root's group. It is put aside while the fork server starts, which cannot take it back.
    """
    if not _can_give_up_root():
        print("The notebook runs as the same user as the grader.")
        return Runner(limits, hidden, checks)
    for path in [desk, *desk.rglob("*")]:
        os.chown(path, NOBODY, NOBODY)
    os.environ["HOME"] = str(desk)
    os.chdir("/")
    group = os.getgid()
    os.setgroups([])
    os.setresgid(NOBODY, NOBODY, group)
    os.setuid(NOBODY)
    runner = Runner(replace(limits, fork=True), hidden, checks)
    os.setegid(group)
    print("The notebook runs as an unprivileged user, who cannot read source/ or the judges, or write results/.")
    return runner


def _can_give_up_root() -> bool:
    """Not where Python or its libraries lie in a private folder, such as root's home."""
    if sys.platform != "linux" or os.geteuid() != 0:
        return False
    trial = [sys.executable, "-I", "-c", "import doublesix.errors, psutil"]
    try:
        return subprocess.run(trial, user=NOBODY, group=NOBODY, extra_groups=[], capture_output=True).returncode == 0
    except OSError:
        return False
