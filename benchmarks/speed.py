"""Time `doublesix grade` beside `nbgrader autograde` and the floor, on a class of made-up submissions. Linux only.

python benchmarks/speed.py                      # 30 notebooks side by side, then 300 through doublesix alone
python benchmarks/speed.py --size 9 --large 0   # a quick look
"""

import argparse
import contextlib
import importlib
import json
import multiprocessing
import os
import shutil
import sqlite3
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
from nbformat.v4 import new_code_cell

from doublesix.running import launch
from doublesix.running.jobs import Limits
from doublesix.running.supervisor import processes

ASSIGNMENTS = ["miniopoly", "monopoly", "demere"]
SCRIPTS = Path(sys.executable).parent
CORES = len(os.sched_getaffinity(0))

STOPWATCH = """
def _stopwatch(shell=get_ipython(), clock=__import__("time").process_time):
    spent, depth, run_code, trigger = [], [], shell.run_code, shell.events.trigger

    @__import__("contextlib").contextmanager
    def timing():
        depth.append(clock())
        try:
            yield
        finally:
            began = depth.pop()
            spent.append(0 if depth else clock() - began)

    async def timed(*args, **kwargs):
        with timing():
            return await run_code(*args, **kwargs)

    shell.run_code, shell.events.trigger = timed, timing()(trigger)  # events draw the figures that were left open
    return spent

_spent = _stopwatch()
"""
"""Each notebook's first cell. The machine's speed drifts, so its own time must come from the run that is measured."""


@dataclass
class Timing:
    wall: float
    cpu: float
    """Of the command and all its descendants."""
    peak_mb: float
    """Of the command's own process."""
    printed: str


def timed(command: list, folder: Path, env: dict[str, str] | None = None) -> Timing:
    env = env or os.environ | {"PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"}
    before, peak = os.times(), 0
    with tempfile.TemporaryFile("w+", encoding="utf-8") as log:
        process = psutil.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
        wall = os.times().elapsed - before.elapsed
        with contextlib.suppress(ChildProcessError):
            while True:
                os.wait()
        log.seek(0)
        printed = log.read()
    if process.returncode:
        sys.exit(f"{command} failed:\n{printed[-3000:]}")
    return Timing(wall, sum(os.times()[2:4]) - sum(before[2:4]), peak / 2**20, printed)


def build(released: Path, root: Path, size: int, styles: int) -> Path:
    """A course with `size` submissions. Each assignment's go round `styles` evenly spaced styles of its corpus."""
    sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
    from support import harness

    from doublesix.course.folder import Course

    course = Course(shutil.copytree(released, root))
    for number in range(size):
        turn, which = divmod(number, len(ASSIGNMENTS))
        name = ASSIGNMENTS[which]
        corpus = list(importlib.import_module(f"corpus.{name}").CORRECT.values())
        answers = corpus[turn % styles * len(corpus) // styles]
        notebook = harness.notebook(name, answers)
        notebook.cells = [new_code_cell(STOPWATCH), *notebook.cells, new_code_cell("print(sum(_spent))")]
        harness.submit(course, f"made-up-{number:03}", name, notebook)
    return root


def scores(root: Path) -> dict[tuple[str, str, str], float]:
    query = """
        SELECT work.student_id, work.assignment_id, grade.cell_id, grade.auto_score FROM grade
        JOIN submitted_notebook AS notebook ON notebook.id = grade.notebook_id
        JOIN submitted_assignment AS work ON work.id = notebook.assignment_id"""
    with contextlib.closing(sqlite3.connect(root / "gradebook.db")) as book:
        return {row[:3]: row[3] for row in book.execute(query)}


def own_seconds(path: Path) -> float:
    """CPU time in a graded notebook's own code, its figures and its probes."""
    return float("".join(json.loads(path.read_text(encoding="utf-8"))["cells"][-1]["outputs"][0]["text"]))


def run_bare(path: Path) -> None:
    from IPython import get_ipython
    from matplotlib_inline.backend_inline import flush_figures

    from doublesix.running.kernel import seeds
    from doublesix.suites import hook

    shell = get_ipython()
    hook.state.send = lambda report: None
    seeds.plant(0)
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"][1:-1]
    sources = [shell.transform_cell("".join(cell["source"])) for cell in cells if cell["cell_type"] == "code"]
    with (
        tempfile.TemporaryDirectory() as scratch,
        contextlib.chdir(scratch),
        open(os.devnull, "w", encoding="utf-8") as sys.stdout,
        contextlib.redirect_stderr(sys.stdout),
        shell.builtin_trap,
    ):
        for number, source in enumerate(sources):
            shell.history_manager.input_hist_parsed.append(source)
            with contextlib.suppress(Exception):
                exec(compile(source, shell.compile.cache(source, number), "exec"), shell.user_ns)
            flush_figures()
    sys.stdout = sys.__stdout__


def floor(root: Path) -> None:
    """Run the graded notebooks on all cores in forks of one warm process: no limits, outputs, judges or gradebook."""
    import gc

    from doublesix.running.kernel import Kernel

    script = sys.modules["__main__"]
    Kernel(launch.Setup(Limits(sandbox=False), [], None, 0, "")).rehearse()
    sys.modules["__main__"] = script  # IPython replaced it, and the pool looks there for its function.
    gc.freeze()
    with multiprocessing.get_context("fork").Pool(CORES, maxtasksperchild=1) as pool:
        pool.map(run_bare, sorted(root.glob("autograded/*/*/*.ipynb")), chunksize=1)


def measure(root: Path) -> tuple[Timing, Timing, list[float]]:
    ours = timed([SCRIPTS / "doublesix", "grade"], root)
    bare = timed([sys.executable, Path(__file__).resolve(), "--floor", root], root, launch.environment(Limits()))
    return ours, bare, [own_seconds(path) for path in root.glob("autograded/*/*/*.ipynb")]


def row(name: str, size: int, timing: Timing) -> None:
    cells = [f"{timing.wall:.1f}", f"{timing.wall / size:.2f}", f"{timing.cpu:.1f}", f"{timing.peak_mb:.0f}"]
    print(f"| {name} | {size} | {' | '.join(cells)} |", flush=True)


def compare(work: Path, size: int, large: int) -> None:
    processes.adopt_orphans()  # So that every descendant's CPU time is counted.
    timed([sys.executable, "-m", "compileall", "-q", launch.PACKAGE], work)
    timed([SCRIPTS / "doublesix", "init", "released"], work)
    released, styles = work / "released", max(size // len(ASSIGNMENTS), 1)
    timed([SCRIPTS / "doublesix", "release"], released)
    root = build(released, work / "ours", size, styles)
    theirs = shutil.copytree(root, work / "stock")

    print(f"{CORES} cores\n\n| run | notebooks | seconds | a notebook | CPU seconds | main process, MB |")
    print("|---|--:|--:|--:|--:|--:|")
    runs = [timed([SCRIPTS / "nbgrader", "autograde", name], theirs) for name in ASSIGNMENTS]
    stock = Timing(sum(r.wall for r in runs), sum(r.cpu for r in runs), max(r.peak_mb for r in runs), "")
    row("nbgrader autograde", size, stock)
    ours, bare, own = measure(root)
    row("doublesix grade", size, ours)
    row("floor", size, bare)
    written = {path: path.stat().st_mtime_ns for path in root.glob("autograded/*/*/*.ipynb")}
    row("doublesix grade, nothing changed", size, timed([SCRIPTS / "doublesix", "grade"], root))
    again = sum(path.stat().st_mtime_ns != when for path, when in written.items())
    mine, stocks = scores(root), scores(theirs)
    findings = [
        f"{stock.wall / ours.wall:.1f} times as fast as nbgrader; the floor is {stock.wall / bare.wall:.1f} times.",
        f"{sum(mine.get(key) == score for key, score in stocks.items())} of {len(stocks)} scores are equal.",
        f"The second grade ran {again} notebooks.",
        f"A notebook's own code and probes: {min(own):.2f} to {max(own):.2f} CPU seconds, mean {sum(own) / size:.2f}.",
    ]
    if large > size:
        many, all_bare, all_own = measure(build(released, work / "large", large, styles))
        row("doublesix grade", large, many)
        row("floor", large, all_bare)
        further = (many.cpu - sum(all_own) - ours.cpu + sum(own)) / (large - size)
        findings += [
            f"Overhead of each further notebook: {further * 1000:.0f} ms of CPU time, "
            f"or {further / CORES * 1000:.0f} ms on the clock with {CORES} cores.",
            f"Start-up: {ours.cpu - sum(own) - size * further:.1f} CPU seconds.",
        ]
    print("", *findings, sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--size", type=int, default=30, help="notebooks in the side-by-side run")
    parser.add_argument("--large", type=int, default=300, help="notebooks in the run of doublesix alone; 0 skips it")
    parser.add_argument("--floor", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.floor:
        floor(options.floor)
    else:
        with tempfile.TemporaryDirectory() as work:
            compare(Path(work), options.size, options.large)


if __name__ == "__main__":
    main()
