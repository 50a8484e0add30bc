"""Count the actions and time for an answer at the desk and in the formgrader, in one Chromium, on made-up classes.

python benchmarks/desk.py [--sizes 180 1000] [--answers 6]
"""

import argparse
import contextlib
import copy
import json
import os
import random
import secrets
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import nbformat
from playwright.sync_api import Browser, Page, sync_playwright

from doublesix import release
from doublesix.course import saved_results, starter, submissions
from doublesix.course.folder import Course
from doublesix.course.grade import grade_course
from doublesix.course.marking import Marking
from doublesix.course.provenance.tracker import Tracker
from doublesix.course.released import released_assignment
from doublesix.course.starter import demo
from doublesix.grading.submission import Marked
from doublesix.notebooks.cells import cell_id
from doublesix.notebooks.templates import read_notebook

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from support.browser import FLAGS, NAMES  # noqa: E402

NAME, QUESTION = "monopoly", "dice_written"
READING = 1000
"""Milliseconds that each answer is on show before it is marked."""

CLOCK = f"""
const now = () => performance.timeOrigin + performance.now();
for (const kind of ["keydown", "mousedown"]) {{
  addEventListener(kind, (event) => (sessionStorage.acted = performance.timeOrigin + event.timeStamp), true);
}}
let last;
(function frame() {{
  const formgrader = document.querySelector("input#{QUESTION}") && window.submission_id;
  const shown = formgrader || document.querySelector("#cells")?.dataset.shows;
  const start = sessionStorage.acted ?? performance.timeOrigin;
  if (shown && shown !== last) setTimeout(() => console.info("shown", now() - start));
  last = shown;
  requestAnimationFrame(frame);
}})();
"""
"""From the last key or click to the end of the first frame that has another student's answer."""

OFFLINE = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
MATHJAX = "window.MathJax = {Hub: {Startup: {signal: {Interest: (then) => setTimeout(() => then('End'))}}}}"
"""The formgrader's keys wait for MathJax, which it fetches from the network. This stand-in is ready at once."""


class Cost(NamedTuple):
    actions: float
    wait: float
    """Milliseconds."""


class Hand:
    """It counts each key that goes down, each click, and each scroll however long."""

    def __init__(self, page: Page) -> None:
        self.page, self.actions = page, 0

    def keys(self, *chords: str) -> None:
        for chord in chords:
            self.actions += len(chord.split("+"))
            self.page.keyboard.press(chord)

    def click(self, selector: str) -> None:
        target = self.page.locator(selector)
        hidden = not 0 <= target.bounding_box()["y"] <= self.page.viewport_size["height"]
        self.actions += 1 + hidden
        target.click()

    def until_shown(self, act) -> float:
        with self.page.expect_console_message(lambda message: message.text.startswith("shown ")) as shown:
            act()
        return float(shown.value.text.split()[1])

    def mark(self, answers: int, act, ready: str = "") -> Cost:
        self.actions, waits = 0, []
        for _ in range(answers):
            if ready:
                self.page.wait_for_function(ready)
            self.page.wait_for_timeout(READING)
            waits.append(self.until_shown(act))
        return Cost(self.actions / answers, statistics.median(waits))


def graded_course(root: Path) -> Course:
    starter.init(root)
    course = Course(root)
    release.publish(course, release.draft(course, NAME))
    demo.enrol(course, [released_assignment(course, NAME)])
    shutil.rmtree(course.path("submitted", NAME, "made-up-blank"))
    grade_course(course, [NAME])
    return course


def grow(course: Course, size: int) -> None:
    """Copy graded submissions, each with some words of its answer left out, so that no two are marked together."""
    students = course.students(NAME)
    models = [student for student in students if not student[-1].isdigit()]
    graded = {who: read_notebook(course.path("autograded", NAME, who) / f"{NAME}.ipynb") for who in models}
    with course.gradebook() as book:
        tracker = Tracker(course, book, NAME)
        for number in range(len(students), size):
            model, student, rng = models[number % len(models)], f"made-up-{number:04}", random.Random(number)
            notebook, folder = copy.deepcopy(graded[model]), course.state / "staging" / student
            answer = next(cell for cell in notebook.cells if cell_id(cell) == QUESTION)
            answer.source = " ".join([*(word for word in answer.source.split() if rng.random() < 0.9), f"({number})"])
            for place in folder, course.path("submitted", NAME, student):
                place.mkdir(parents=True)
                (place / f"{NAME}.ipynb").write_text(nbformat.v4.writes(notebook), encoding="utf-8")
            result = replace(saved_results.load(course, NAME, model), student=student)
            result.submitted = result.stamp = submissions.submitted_digest(course, NAME, student)
            tracker.record(Marked(result, {NAME: notebook}), folder)
            saved_results.save(course, result)


@contextlib.contextmanager
def server(course: Course, home: Path, *command: str) -> Iterator[str]:
    """Its address, with a place for a path."""
    own = {name: str(home / name) for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR")}
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | own | {"PATH": path, "JUPYTER_TOKEN": secrets.token_hex()}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-m", *command], cwd=course.root, env=environment, **quiet) as process:
        try:
            while not (home / f"JUPYTER_RUNTIME_DIR/jpserver-{process.pid}-open.html").exists():
                if process.poll() is not None:
                    sys.exit(f"{' '.join(command)} did not start.")
                time.sleep(0.1)
            facts = json.loads((home / f"JUPYTER_RUNTIME_DIR/jpserver-{process.pid}.json").read_bytes())
            yield f"http://127.0.0.1:{facts['port']}/{{}}?token={facts['token']}"
        finally:
            process.kill()


@contextlib.contextmanager
def marker(browser: Browser) -> Iterator[Hand]:
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        context.add_init_script(CLOCK)
        context.set_default_timeout(300_000)
        yield Hand(context.new_page())


def marked(course: Course) -> list[float]:
    states = Marking(course, NAME).states(f"{NAME}/{QUESTION}").values()
    return [state.points for state in states if state.points is not None]


def at_the_desk(browser: Browser, course: Course, home: Path, answers: int) -> tuple[float, dict[str, Cost]]:
    with server(course, home, "doublesix", "mark", "--port=0", "--no-browser") as address, marker(browser) as hand:
        opening = hand.until_shown(lambda: hand.page.goto(address.format(f"doublesix/{NAME}")))
        costs = {
            "desk, right": hand.mark(answers, lambda: hand.keys("f")),
            "desk, one item missed": hand.mark(answers, lambda: hand.keys("Shift+Digit3")),
        }
        hand.page.get_by_text("Saved", exact=True).wait_for()
    return opening, costs


def in_the_formgrader(browser: Browser, course: Course, home: Path, answers: int) -> tuple[float, dict[str, Cost]]:
    with course.gradebook() as book:
        first = min(notebook.id for notebook in book.notebook_submissions(NAME, NAME))
    command = "jupyter_server", "--ip=127.0.0.1", "--port=0", "--allow-root"
    with server(course, home, *command) as address, marker(browser) as hand:
        page, box = hand.page, f"input#{QUESTION}"
        page.add_init_script(MATHJAX)
        page.goto(address.format("formgrader"))  # which logs in
        opening = hand.until_shown(lambda: page.goto(address.format(f"formgrader/submissions/{first}/")))

        def by_mouse() -> None:
            with page.expect_response(lambda response: response.request.method == "PUT"):
                hand.click(f".nbgrader_cell:has({box}) .full-credit")
            hand.click("li.next a")

        costs = {"formgrader by mouse, right": hand.mark(answers, by_mouse, "!!window.formgrader?.grades?.loaded")}
        page.wait_for_function("window.formgrader?.grades?.loaded && MathJax.loaded")
        page.click(box)
        ready = f"!!window.formgrader?.grades?.loaded && document.activeElement.id === '{QUESTION}'"
        costs["formgrader by keys, any mark"] = hand.mark(answers, lambda: hand.keys("1", "Control+."), ready)
    return opening, costs


def compare(browser: Browser, course: Course, home: Path, size: int, answers: int) -> bool:
    grow(course, size)
    openings, costs = {}, {}
    for tool, run, given in ("formgrader", in_the_formgrader, (3, 1)), ("desk", at_the_desk, (3, 2)):
        with course.gradebook() as book:
            for grade in book.find_grade_cell(QUESTION, NAME, NAME).grades:
                grade.manual_score = None
            book.db.commit()
        openings[tool], own = run(browser, course, home, answers)
        if sorted(marked(course)) != sorted(given * answers):
            sys.exit(f"The {tool}'s marks did not all reach the gradebook.")
        costs |= own
    print(
        f"\n{size} students. First answer on show: "
        + ", ".join(f"{tool} {ms / 1000:.1f} s" for tool, ms in openings.items())
    )
    print("\n| way | actions | next answer (ms) |\n|---|--:|--:|")
    for way, cost in costs.items():
        print(f"| {way} | {cost.actions:g} | {cost.wait:.0f} |")
    theirs = [cost for way, cost in costs.items() if way.startswith("formgrader")]
    share = costs["desk, right"].actions / min(cost.actions for cost in theirs)
    sooner = min(cost.wait for cost in theirs) / max(costs[way].wait for way in costs if way.startswith("desk"))
    print(
        f"\nA right answer takes {share:.2f} of the actions, and the next comes {sooner:.0f} times as soon.", flush=True
    )
    return share <= 1 / 3 and sooner >= 10


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[180, 1000], help="students (default: 180 1000)")
    parser.add_argument("--answers", type=int, default=6, help="marked in each way (default: 6)")
    options = parser.parse_args()
    if not 0 < 2 * options.answers < min(options.sizes):
        parser.error("a class needs more than twice as many students as --answers")
    if not (program := next(filter(None, map(shutil.which, NAMES)), None)):
        parser.error("Chromium is not on PATH")
    with tempfile.TemporaryDirectory() as work:
        course = graded_course(Path(work) / "course")
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=program, args=FLAGS + OFFLINE)
            met = [compare(browser, course, Path(work), size, options.answers) for size in sorted(options.sizes)]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
