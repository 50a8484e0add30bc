"""One submission from its files to its marks: repair, run, judge. No gradebook is involved."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from nbformat import NotebookNode, from_dict
from nbgrader.preprocessors import IgnorePattern
from nbgrader.utils import is_locked

from doublesix.errors import Problem
from doublesix.files import copy_files
from doublesix.grading.assignment import Assignment
from doublesix.grading.cell_scores import plain_ruling, read_checks
from doublesix.grading.results import CheckResult, Result
from doublesix.notebooks.cells import cell_id, check_line, check_lines, is_test, points
from doublesix.repair import repair
from doublesix.running.jobs import Job, Outcome, RunnerFault
from doublesix.running.runner import Runner
from doublesix.statements.saved_run import NEVER_RUN, SavedRun
from doublesix.suites import evidence
from doublesix.suites.judging import CheckFailed, NotebookJudge, Ruling


@dataclass
class Marked:
    result: Result
    notebooks: dict[str, NotebookNode] = field(default_factory=dict)
    """Executed and judged, as `nbgrader autograde` would leave them."""


def mark(
    runner: Runner,
    assignment: Assignment,
    student: str,
    files: Sequence[Path],
    scratch: Path,
    others: Sequence[Assignment] = (),
) -> Marked:
    """Grade a submission's files in the empty folder `scratch`. What cannot be graded comes back as a `problem`."""
    marked = Marked(Result(student, assignment.name, assignment.max_score))
    result = marked.result
    try:
        repaired = repair(
            files, assignment.templates, {other.name: other.templates for other in others if other is not assignment}
        )
        result.repairs = list(repaired.notes)
        for home in dict.fromkeys(source.parent for source in repaired.sources.values()):
            own = [path for path in files if path.is_relative_to(home) and path.suffix.lower() != ".ipynb"]
            copy_files({str(path.relative_to(home)): path for path in own}, scratch)
        lay_out(assignment, repaired.notebooks, scratch)
        for name, template in assignment.templates.items():
            if name in repaired.notebooks:
                notebook, saved_run = repaired.notebooks[name], repaired.saved_runs[name]
                marked.notebooks[name], checks = run(runner, assignment, name, notebook, scratch, saved_run)
                result.checks += checks
            else:
                result.checks += [_absent(name, cell) for cell in template.graded.cells if points(cell)]
    except Problem as problem:
        return Marked(Result(student, assignment.name, assignment.max_score, problem=str(problem)))
    except Exception as fault:  # ours or the machine's, and no reason to stop the rest of the class
        detail = str(fault).rstrip(".") if isinstance(fault, RunnerFault | OSError) else repr(fault)
        cause = f"The grader could not run it ({detail}). It has no new mark; put that right and grade it again."
        return Marked(Result(student, assignment.name, assignment.max_score, problem=cause))
    return marked


def lay_out(assignment: Assignment, notebooks: Mapping[str, NotebookNode], scratch: Path) -> None:
    """The instructor's files, and the notebooks as a student has them: one may `%run` another, but read no secret."""
    copy_files(assignment.data, scratch)
    for name, notebook in notebooks.items():
        public = {cell_id(cell): cell.source for cell in assignment.templates[name].released.cells if is_locked(cell)}
        cells = [{**cell, "source": public.get(cell_id(cell), cell.source)} for cell in notebook.cells]
        (scratch / f"{name}.ipynb").write_text(json.dumps({**notebook, "cells": cells}), encoding="utf-8")


def run(
    runner: Runner,
    assignment: Assignment,
    name: str,
    notebook: NotebookNode,
    scratch: Path,
    saved_run: SavedRun = NEVER_RUN,
) -> tuple[NotebookNode, list[CheckResult]]:
    """Execute a whole, well-formed notebook and judge it. The same code always gets the same seed.

    A test that is tagged `check-last` stands beside its answer, but runs below everything, which that answer may need.
    """
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code" and not is_locked(cell)]
    seed = int.from_bytes(hashlib.sha256(ascii(code).encode()).digest()[:4])
    last = [is_test(cell) and "check-last" in cell.metadata.get("tags", []) for cell in notebook.cells]
    order = sorted(range(len(last)), key=last.__getitem__)
    in_order = NotebookNode(notebook, cells=[notebook.cells[index] for index in order])
    outcome = execute(runner, assignment, Job(in_order, scratch, seed, saved_run))
    faults = {} if outcome.judged_in_kernel else _judge(outcome, NotebookJudge(assignment.checks))
    outcome.notebook.cells = [cell for _, cell in sorted(zip(order, outcome.notebook.cells, strict=True))]
    checks = read_checks(name, outcome.notebook, assignment.checks, ours=not outcome.judged_in_kernel)
    for check in checks:
        check.fault = faults.get(check.id, "")
    return outcome.notebook, checks


def execute(runner: Runner, assignment: Assignment, job: Job) -> Outcome:
    """As nbgrader does, pass over the cells tagged `skip-execution`, and drop what `c.IgnorePattern` matches."""
    cells = job.notebook.cells
    skipped = [index for index, cell in enumerate(cells) if "skip-execution" in cell.metadata.get("tags", [])]
    runnable = from_dict(job.notebook)
    for index in skipped:
        runnable.cells[index].source = ""
    declared = {}
    for line in check_lines(runnable):
        with suppress(Exception):  # a broken suite is reported where it is judged
            declared[line.name] = evidence.declared(line.name, line.rules, assignment.checks)
    outcome = runner.run(replace(job, notebook=runnable, declared=declared))
    for index in skipped:
        outcome.notebook.cells[index].source = cells[index].source
    if assignment.ignored_stderr:
        IgnorePattern(pattern=assignment.ignored_stderr).preprocess(outcome.notebook, {})
    return outcome


def _judge(outcome: Outcome, judge: NotebookJudge) -> dict[str, str]:
    """Give each check's cell the outputs that `doublesix.check` gives it under nbgrader, and return the faults."""
    faults = {}
    for index, cell in enumerate(outcome.notebook.cells):
        cause = outcome.causes.get(index)
        if (line := check_line(cell)) is None:
            if cause and (ruling := plain_ruling(cell)) != (explained := ruling.given(cause, points(cell))):
                cell.outputs.insert(0, from_dict({"output_type": "display_data", **explained.display()}))
            continue
        errors = [output for output in cell.outputs if output.output_type == "error"]
        if index in outcome.stopped:
            ruling = Ruling(0.0, outcome.stopped[index], ("have code that had to be stopped",))
            ruling = ruling.given(cause, points(cell))
        elif errors:
            cell.outputs = errors
            continue
        elif index in outcome.reports:
            ruling = judge.rule(line.name, points(cell), line.rules, outcome.reports[index], cause)
        else:
            ruling = Ruling(0.0, "Your notebook kept this test from running.", ("keep a test from running",))
        faults[cell_id(cell)] = ruling.fault
        outputs = [{"output_type": "display_data", **ruling.display()}]
        if isinstance(signal := ruling.signal(points(cell)), CheckFailed):
            words = str(signal)
            outputs.append({"output_type": "error", "ename": "CheckFailed", "evalue": words, "traceback": [words]})
        elif signal:
            result = {"data": {"text/plain": repr(signal)}, "execution_count": cell.execution_count}
            outputs.append({"output_type": "execute_result", "metadata": {}, **result})
        cell.outputs = [from_dict(output) for output in outputs]
    return faults


def _absent(notebook: str, cell: NotebookNode) -> CheckResult:
    return CheckResult.absent(notebook, cell_id(cell), points(cell), "failed" if is_test(cell) else "manual")
