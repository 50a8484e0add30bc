"""Time `doublesix grade` beside `nbgrader autograde`, one command for each class of made-up submissions. Linux only.

python benchmarks/speed.py [--size 16]
"""

import argparse
import contextlib
import importlib
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from doublesix.course.folder import Course
from doublesix.running.launch import PACKAGE
from doublesix.running.supervisor.processes import adopt_orphans

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from support.harness import ASSIGNMENTS, notebook, submit  # noqa: E402


class Timing(NamedTuple):
    wall: float
    cpu: float
    """Of the command and all its descendants."""


def timed(folder: Path, *command: str) -> Timing:
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    before = os.times()
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    wall = os.times().elapsed - before.elapsed
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr[-3000:]}")
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    return Timing(wall, sum(os.times()[2:4]) - sum(before[2:4]))


def total(timings: list[Timing]) -> Timing:
    return Timing(*map(sum, zip(*timings, strict=True)))


def enrol(course: Course, size: int) -> None:
    """Each class is spread evenly over its assignment's correct styles."""
    for name in ASSIGNMENTS:
        styles = list(importlib.import_module(f"corpus.{name}").CORRECT.values())
        for number in range(size):
            submit(course, f"made-up-{number:03}", name, notebook(name, styles[number * len(styles) // size]))


def scores(root: Path) -> set[tuple[str, str, str, float]]:
    query = """
        SELECT work.student_id, work.assignment_id, grade.cell_id, grade.auto_score FROM grade
        JOIN submitted_notebook AS notebook ON notebook.id = grade.notebook_id
        JOIN submitted_assignment AS work ON work.id = notebook.assignment_id"""
    with contextlib.closing(sqlite3.connect(root / "gradebook.db")) as book:
        return set(book.execute(query))


def row(job: str, ours: Timing, stock: Timing | None = None) -> None:
    beside = f"{stock.wall:.1f} ({stock.cpu:.1f}) | {stock.wall / ours.wall:.1f}" if stock else " | "
    print(f"| {job} | {ours.wall:.1f} ({ours.cpu:.1f}) | {beside} |", flush=True)


def compare(work: Path, size: int) -> bool:
    """Print the table, and return whether both graders gave the same scores."""
    ours, stock = work / "ours", work / "stock"
    timed(work, sys.executable, "-m", "compileall", "-q", str(PACKAGE))
    timed(work, "doublesix", "init", ours.name)
    timed(ours, "doublesix", "release")
    enrol(Course(ours), size)
    shutil.copytree(ours, stock)

    def both(*arguments: str) -> tuple[Timing, Timing]:
        return timed(ours, "doublesix", "grade", *arguments), timed(stock, "nbgrader", "autograde", *arguments)

    print(f"Seconds on {len(os.sched_getaffinity(0))} cores, with CPU seconds in brackets.\n")
    print("| job | doublesix | nbgrader | times as fast |\n|---|--:|--:|--:|")
    classes = []
    for name in ASSIGNMENTS:
        classes.append(both(name))
        row(f"{name}, a class of {size}", *classes[-1])
    row("**all three**", *map(total, zip(*classes, strict=True)))
    name = ASSIGNMENTS[0]
    for root in ours, stock:
        submit(Course(root), "alone", name, notebook(name))
    row("one notebook", *both(name, "--student", "alone"))
    row("`grade`, with nothing changed", timed(ours, "doublesix", "grade", name))
    row("`export`", timed(ours, "doublesix", "export", name, "--allow-unmarked"))
    mine, theirs = scores(ours), scores(stock)
    print(f"\n{len(mine & theirs)} of {len(theirs)} scores are equal.")
    return mine == theirs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--size", type=int, default=16, help="notebooks in each class (default: 16)")
    if (size := parser.parse_args().size) < 1:
        parser.error("a class needs at least one notebook")
    adopt_orphans()  # So that every descendant's CPU time is counted.
    with tempfile.TemporaryDirectory() as work:
        return int(not compare(Path(work), size))


if __name__ == "__main__":
    sys.exit(main())
