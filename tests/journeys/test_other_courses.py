"""Made-up courses with the habits of real ones, each released and graded by both tools."""

import json
import shutil
import stat
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from support.peer import stock
from support.small import KERNEL, book_of, cell, cli, edit, marks_of

from doublesix.course.folder import Course
from doublesix.errors import Refusal
from doublesix.release import draft

HIDDEN = "### BEGIN HIDDEN TESTS\n{}\n### END HIDDEN TESTS"


def question(key="x", answer="x = 1", test="assert x == 1"):
    return [cell(key, "Autograded answer", answer), cell(f"{key}_test", "Autograder tests", test, 1)]


def write(root, settings="", files=None, **masters):
    root.mkdir()
    for name, text in {"nbgrader_config.py": settings, **(files or {})}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    course = Course(root)
    course.path("source", "ps").mkdir(parents=True, exist_ok=True)
    for name, cells in masters.items():
        nbformat.write(new_notebook(cells=cells, metadata=KERNEL), course.path("source", "ps") / f"{name}.ipynb")
    return course


def both(course, students, *flags):
    """`students` has each one's answers, by cell id or file name. Returns the totals, which both tools must give."""
    theirs = Course(shutil.copytree(course.root, course.root.with_name("theirs")))
    assert stock(theirs.root, "generate_assignment", "ps").returncode == 0
    assert cli(course.root, "release", *flags) == 0
    assert released(course) == released(theirs)
    for one in course, theirs:
        for student, answers in students.items():
            folder = shutil.copytree(one.path("release", "ps"), one.path("submitted", "ps", student))
            for path in folder.iterdir():
                if path.suffix == ".ipynb":
                    edit(path, **answers)
                elif path.name in answers:
                    path.write_text(answers[path.name], encoding="utf-8")
    assert stock(theirs.root, "autograde", "ps").returncode == 0
    assert cli(course.root, "grade", "--json") == 0
    assert book_of(course) == book_of(theirs)
    return {student: marks.total for student, marks in marks_of(course, "ps").items()}


def released(course):
    return {
        path.name: [one.source for one in nbformat.read(path, 4).cells] if path.suffix == ".ipynb" else path.read_text()
        for path in course.path("release", "ps").iterdir()
    }


def test_a_course_with_its_own_layout_settings_and_steps(tmp_path, capsys):
    settings = """
import own_steps
print("Reading the settings")
c.Exchange.course_id = "old"
c.NbGrader.db_url = "sqlite:///marks.db"
c.CourseDirectory.directory_structure = "{nbgrader_step}/s-{student_id}/{assignment_id}"
c.GenerateAssignment.preprocessors = own_steps.STEPS
c.IgnorePattern.enabled = True
c.IgnorePattern.pattern = "DeprecationWarning"
"""
    steps = """
from nbconvert.preprocessors import Preprocessor
from nbgrader.converters import GenerateAssignment
class DropNotes(Preprocessor):
    def preprocess(self, nb, resources):
        print("Dropping the notes")
        nb.cells = [cell for cell in nb.cells if "Note to self" not in cell.source]
        return nb, resources
STEPS = [*GenerateAssignment().preprocessors, DropNotes(enabled=True)]
"""
    warns = "import warnings\ndef f():\n    warnings.warn('old', {})\n    return 1"
    skipped = new_code_cell("f = None", metadata={"tags": ["skip-execution"]})
    answer, test = question("f", warns.format("DeprecationWarning"), "assert f() == 1")
    prompts = map(new_markdown_cell, ["# Week 2 (1 point)", "Note to self", "# Warm-up"])
    course = write(tmp_path / "ours", settings, {"own_steps.py": steps}, a=[*prompts, answer, skipped, test])
    students = {"old": {"f": answer.source}, "other": {"f": warns.format("UserWarning")}, "blank": {}}
    assert both(course, students) == {"old": 1, "other": 0, "blank": 0}
    assert (course.root / "marks.db").is_file() and not (course.root / "gradebook.db").exists()
    capsys.readouterr()
    assert cli(course.root, "grade", "--json") == 0
    assert len(json.loads(capsys.readouterr().out)) == 3


@pytest.mark.skipif(sys.platform != "linux", reason="the modes are POSIX's")
def test_a_shared_course_can_be_written_by_its_group(tmp_path):
    settings = "c.CourseDirectory.groupshared = True\nc.Autograde.permissions = 660"
    both(write(tmp_path / "ours", settings, a=question()), {"ana": {}})

    def mode(path):
        return stat.S_IMODE((tmp_path / path).stat().st_mode)

    for path in "release", "release/ps", "release/ps/a.ipynb", "autograded", "autograded/ana/ps/a.ipynb":
        assert mode(f"ours/{path}") == mode(f"theirs/{path}") and mode(f"ours/{path}") & stat.S_IWGRP, path
    assert mode("ours/.doublesix") & mode("ours/autograded/ana") & 0o2770 == 0o2770


def test_one_notebook_runs_another_and_finds_no_hidden_test_in_it(tmp_path):
    first = question(test=HIDDEN.format("assert x == 1  # a secret"))
    second = [cell("run", "Read-only", "%run a.ipynb"), *question("y", "y = x + 1", "assert y == 2")]
    course = write(tmp_path / "ours", a=first, b=second)
    assert both(course, {"right": {"x": "x = 1", "y": "y = x + 1"}}) == {"right": 2}
    edit(course.path("submitted", "ps", "right") / "b.ipynb", y="y = 2 + open('a.ipynb').read().count('a secret')")
    assert cli(course.root, "grade") == 0 and marks_of(course, "ps")["right"].total == 2


@pytest.mark.parametrize("given", ["raise NotImplementedError", "return 1"])
def test_the_answer_goes_in_a_file(tmp_path, given, capsys):
    settings, code = "c.Autograde.exclude_overwriting = {'ps': ['work.py']}", "def f():\n    {}\n"
    test = cell("test", "Autograder tests", "from work import f\nassert f() == 1", 1)
    course = write(tmp_path / "ours", settings, {"source/ps/work.py": code.format(given)}, a=[test])
    students = {name: {"work.py": code.format(f"return {value}")} for name, value in [("right", 1), ("wrong", 2)]}
    assert both(course, students) == {"right": 1, "wrong": 0}
    assert "not proved: with work.py just as students get it" in capsys.readouterr().err
    assert cli(course.root, "check", "--json", course.path("submitted", "ps", "right") / "a.ipynb") == 0
    assert json.loads(capsys.readouterr().out)[0]["score"] == 1


def test_what_may_be_meant_is_released_once_accepted(tmp_path, capsys):
    line = "print('Hello, world, and all who sail in her')"
    cells = [new_markdown_cell(f"Type `{line}`"), cell("hello", "Autograded answer", line)]
    cells += [*question(answer="# YOUR CODE HERE"), cell("free", "Autograder tests", "import os", 1)]
    cells += [new_code_cell("1 / 0"), new_code_cell("[][0]", metadata={"tags": ["raises-exception"]})]
    cells += [new_markdown_cell("Run `z = 1` in a cell of your own."), cell("own", "Autograder tests", "assert z", 1)]
    course = write(tmp_path / "ours", a=cells)
    assert cli(course.root, "release") == 1 and not course.path("release", "ps").exists()
    said = capsys.readouterr().err
    assert said.count("- warning") == 5 and "- error" not in said and "--accept" in said
    assert all(
        words in said for words in ["answer to hello", "none for x", "`z`", "1 of 1 in free", "ZeroDivisionError"]
    )
    assert both(course, {"right": {"x": "x = 1"}}, "--accept") == {"right": 2}


def test_a_step_that_takes_a_test_away_is_refused_rather_than_left_ungraded(tmp_path):
    settings = """
from nbgrader.converters import GenerateAssignment
def drop(nb, resources):
    return nb.update(cells=nb.cells[:1]) or nb, resources
c.GenerateAssignment.preprocessors = [*GenerateAssignment().preprocessors, drop]
"""
    with pytest.raises(Refusal, match="takes x_test out of a.ipynb"):
        draft(write(tmp_path / "ours", settings, a=question()), "ps")
