"""A made-up class with something in each of the desk's queues, graded with no kernel."""

import contextlib
import shutil
import sqlite3

import nbformat
from nbformat.v4 import new_notebook

from doublesix.course import saved_results
from doublesix.course.folder import Course
from doublesix.course.grade import grade_course
from doublesix.course.marking import Marking
from doublesix.grading.pool import Pool
from doublesix.release import draft, publish
from doublesix.suites.judging import Ruling
from support import quiz
from support.small import KERNEL, cell, edit, write_master

WHY, MORE, TEST = "quiz/why", "quiz/more", "quiz/total_test"
SCHEME = "### BEGIN MARK SCHEME\n- 2 points: counts the ways\n- 1 point: names the likeliest\n### END MARK SCHEME"
HOSTILE = (
    '<script>window.ran = 1</script><img src="x" onerror="window.ran = 1"> ![far](http://example.invalid/a.png) '
    '[link](javascript:window.ran=1) </script><!-- --><div id="score">Tricks, and $x^2$.</div>'
)
ANSWERS = {
    "st-ana": ("7", "Seven has six ways."),
    "st-ben": ("3 + 4", "Seven has six ways."),
    "st-cat": ("6  # one short", "Seven has six ways."),
    "st-dan": ("6  # one short", "Dice are fair, so all totals are alike."),
    "st-eve": ("7  # typed", HOSTILE),
    "st-fay": ("7  # doubt", "It has the most pairs."),
    "st-gus": ("7  # fault", "No idea."),
}
RULINGS = {
    "one short": Ruling(0, "It is one short.", ("count one short",)),
    "typed": Ruling(4, "Correct.", flags=("`total` is typed in.",)),
    "doubt": Ruling.waiting(0, "It needs a library."),
    "fault": Ruling(None, "The check failed."),
}


def cells(scheme=SCHEME):
    return [
        cell("first", "Read-only", "## The total\n\nFind it.", markdown=True),
        *quiz.cells()[:3],
        cell("why", "Manually graded answer", f"Six ways of 36.\n\n{scheme}", 3, markdown=True),
        cell("second", "Read-only", "## Anything more?", markdown=True),
        cell("more", "Manually graded answer", "And so on.", 2, markdown=True),
    ]


def release(course, scheme=SCHEME):
    write_master(course.root, "quiz", cells(scheme))
    publish(course, draft(course, "quiz"))


def hand_in(course, student, total, why):
    path = course.path("submitted", "quiz", student) / "quiz.ipynb"
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells(""), metadata=KERNEL), path)
    edit(path, total=f"total = {total}", why=why, more="Nothing more.")


class _Runner(quiz._Runner):
    """A comment in the answer names the ruling that a check would have shown."""

    def run(self, job):
        outcome = super().run(job)
        answer, test = outcome.notebook.cells[1:3]
        if ruling := RULINGS.get(answer.source.partition("# ")[2]):
            test.outputs.insert(0, nbformat.from_dict({"output_type": "display_data", **ruling.display()}))
        return outcome


def grade(course, **options):
    return grade_course(course, pool=Pool(_Runner(), 1), **options)


def start(root):
    write_master(root, "quiz", cells())
    (root / "nbgrader_config.py").write_text("c = get_config()\n")
    release(course := Course(root))
    for student, answers in ANSWERS.items():
        hand_in(course, student, *answers)
    grade(course)
    result = saved_results.load(course, "quiz", "st-gus")
    result.checks[0].fault = "Traceback (most recent call last):\nZeroDivisionError: in our judge"
    saved_results.save(course, result)
    return course


def reset(course, original):
    """In place, as a server may have the gradebook open."""
    for name in "source", "release", "submitted", "autograded", ".doublesix":
        shutil.rmtree(course.root / name)
        shutil.copytree(original.root / name, course.root / name)
    books = [contextlib.closing(sqlite3.connect(one.gradebook_file)) for one in (original, course)]
    with books[0] as old, books[1] as new:
        old.backup(new)


def points(course, key):
    """The marks by hand, without the students' prefix."""
    states = Marking(course, "quiz").states(key)
    return {student[3:]: state.points for (student, _), state in states.items() if state.points is not None}
