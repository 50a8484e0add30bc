"""`doublesix override`, and what a mark by hand settles."""

import shutil

import pytest
from support import quiz
from support.small import cli

from doublesix.course import saved_results
from doublesix.course.current import standings
from doublesix.course.folder import Course
from doublesix.course.marking import Marking

MISTAKES = {"ana": [], "bo": ["add one"], "cy": ["add one"], "di": ["add one", "guess"], "ed": ["guess"]}


def found(course, student, **facts):
    """As if a check of the course's own had said so."""
    result = saved_results.load(course, "quiz", student)
    vars(result.checks[0]).update(facts)
    saved_results.save(course, result)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = quiz.start(tmp_path_factory.mktemp("quiz"))
    for student in MISTAKES:
        quiz.hand_in(course, student, 8 if MISTAKES[student] else 7)
    quiz.grade(course)
    for student in MISTAKES:
        found(course, student, mistakes=MISTAKES[student])
    return course.root


@pytest.fixture
def course(graded, tmp_path):
    return Course(shutil.copytree(graded, tmp_path / "course"))


def override(course, student, points, *more):
    return cli(course.root, "override", "quiz", student, "total_test", points, "--why", "We agreed.", *more)


def scores(course):
    return [result.checks[0].score for result in standings(course, "quiz")]


def test_an_override_says_why_and_no_longer_says_correct_until_it_is_withdrawn(course, capsys):
    before = standings(course, "quiz")[0].checks[0]
    assert override(course, "ana", 0) == 0 and "4 of 4, automatic   0 of 4, by hand" in capsys.readouterr().out
    check = standings(course, "quiz")[0].checks[0]
    assert (check.score, check.status, check.automatic, check.why) == (0, "failed", 4, "We agreed.")
    assert check.message == "A marker changed this mark. The check gave 4." and before.message == "Correct."
    assert cli(course.root, "override", "quiz", "ana", "quiz/total_test", "none") == 0
    assert standings(course, "quiz")[0].checks[0] == before
    assert [(one.points, bool(one.who)) for one in Marking(course, "quiz").history()] == [(0, True), (None, True)]


@pytest.mark.parametrize(
    "facts",
    [
        {"flags": ["typed in"]},
        {"status": "error", "unmarked": True, "doubt": "No library.", "flags": ["No library."]},
        {"status": "error", "unmarked": True, "fault": "Traceback", "message": "It has no mark yet."},
    ],
)
def test_a_mark_settles_a_flag_a_doubt_or_a_fault(course, facts):
    found(course, "ana", **facts)
    assert override(course, "ana", 4) == 0
    ana = standings(course, "quiz")[0]
    check = ana.checks[0]
    assert not (ana.needs_instructor or check.flags or check.automatic) and "no mark" not in check.message
    assert (check.score, check.settled) == (4, facts.get("flags", []))
    override(course, "ana", "none")
    assert standings(course, "quiz")[0].checks[0].flags == facts.get("flags", [])


@pytest.mark.parametrize(("name", "after"), [([], [4, 2, 2, 0, 0]), (["add one"], [4, 2, 2, 2, 0])])
def test_everyone_with_the_same_mistake(course, name, after, capsys):
    assert override(course, "bo", 3, "--same-mistake", *name) == override(course, "bo", 2, "--same-mistake", *name) == 0
    assert scores(course) == after and " cy " in " ".join(capsys.readouterr().out.split())
    assert override(course, "bo", "none", "--same-mistake", *name) == 0 and scores(course) == [4, 0, 0, 0, 0]


def test_somebody_elses_mark_by_hand_is_left_and_named(course, capsys):
    quiz.mark(course, "cy", "total_test", 1)
    assert override(course, "bo", 2, "--same-mistake", "add one") == 1 and scores(course) == [4, 2, 1, 2, 0]
    assert "cy: total_test was left as it is" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("call", "told"),
    [
        ("zed total_test 1 --why x", "no submission from 'zed'"),
        ("new total_test 1 --why x", "Run `doublesix grade`"),
        ("bo totl 1 --why x", "choose from: total_test, why"),
        ("bo total_test 4.5 --why x", "from 0 to 4"),
        ("bo total_test -1 --why x", "from 0 to 4"),
        ("bo total_test nan --why x", "not a number of points"),
        ("bo total_test 2,5 --why x", "write it as 2 or 2.5"),
        ("bo total_test 2", "add --why"),
        ("ana total_test 2 --why x --same-mistake", "no named mistake"),
        ("bo total_test 2 --why x --same-mistake guess", 'choose from: "add one"'),
    ],
)
def test_a_bad_call_is_refused_and_changes_nothing(course, call, told, capsys):
    quiz.hand_in(course, "new")
    assert cli(course.root, "override", "quiz", *call.split()) == 1 and told in capsys.readouterr().err
    assert not Marking(course, "quiz").history()


def test_a_check_can_be_named_as_the_report_shows_it(course):
    assert cli(course.root, "override", "quiz", "ana", "total", "1", "--why", "We agreed.") == 0
    assert standings(course, "quiz")[0].checks[0].score == 1
