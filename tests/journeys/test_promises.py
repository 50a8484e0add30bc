"""What users hold from each released format keeps working.

tests/frozen/format-N.tar.xz is a course with made-up students that the release of that format wrote, and
format-N.json is what that release printed for it and offered. Neither is ever written again.
"""

import argparse
import inspect
import json
import pkgutil
import shutil
import tarfile
from pathlib import Path

import pytest
from support.small import book_of, cli

from doublesix.cli import parser
from doublesix.course.folder import Course

FROZEN = Path(__file__).parents[1] / "frozen"


@pytest.fixture(scope="module", params=sorted(path.stem for path in FROZEN.glob("*.json")))
def held(request):
    return json.loads((FROZEN / f"{request.param}.json").read_bytes()) | {"name": request.param}


@pytest.fixture
def old(held, tmp_path):
    with tarfile.open(FROZEN / f"{held['name']}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return Course(tmp_path)


def printed(capsys, course, *arguments):
    capsys.readouterr()
    assert cli(course.root, *arguments) == 0
    return capsys.readouterr().out.replace("\r\n", "\n")


def kept(then, now):
    """Whether all that was there still is. Keys may have been added, and sentences reworded."""
    if isinstance(then, dict):
        return all(key in now and (key == "message" or kept(value, now[key])) for key, value in then.items())
    if isinstance(then, list):
        return len(then) == len(now) and all(map(kept, then, now))
    return then == now


def test_commands_and_flags_are_still_there(held):
    commands = next(action for action in parser()._actions if isinstance(action, argparse._SubParsersAction)).choices
    for name, words in held["commands"].items():
        actions = commands[name]._actions
        offered = {word for one in actions for word in (*(one.option_strings or [one.metavar]), *(one.choices or []))}
        assert offered >= set(words), name


def test_the_api_takes_the_same_arguments_and_needs_no_more(held):
    for name, then in held["api"].items():
        now = list(inspect.signature(pkgutil.resolve_name(name)).parameters.values())
        assert [parameter.name for parameter in now[: len(then)]] == then, name
        assert all(parameter.default is not parameter.empty for parameter in now[len(then) :]), name


def test_a_stored_course_opens_whole(held, old, capsys):
    for command in "export", "deadline":
        for assignment, then in held[command].items():
            assert printed(capsys, old, command, assignment) == then
    printed(capsys, old, "report")
    page = old.path("feedback", "miniopoly", "made-up-late") / "miniopoly.html"
    assert "Say how slowly the error shrinks." in page.read_text(encoding="utf-8")


def test_its_submissions_get_the_same_marks_from_its_own_hidden_lines_and_suite(held, old, capsys):
    now = json.loads(printed(capsys, old, "grade", "--force", "--json"))
    assert len(now) == len(held["grade"])
    for before, after in zip(held["grade"], now, strict=True):
        assert kept(before, after), after


@pytest.mark.kernel
def test_its_masters_can_be_released_again_with_every_mark_kept(old, capsys):
    marks = book_of(old)
    shutil.rmtree(old.root / "extras")  # they take longest to run, and hold no test
    printed(capsys, old, "release")
    assert book_of(old) == marks
