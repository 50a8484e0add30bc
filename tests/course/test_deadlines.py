from datetime import datetime, timedelta

import pytest
from nbformat.v4 import new_notebook
from nbgrader.preprocessors import AssignLatePenalties
from support.lms_course import CONFIG, mark, take, tiny_course  # noqa: F401

from doublesix.course.deadlines import PercentPerDay, apply_penalties, set_deadline
from doublesix.course.folder import Course
from doublesix.course.gradebook import read_marks
from doublesix.errors import Refusal
from doublesix.lms.export import export

POLICY = 'c.AssignLatePenalties.plugin_class = "doublesix.course.deadlines.PercentPerDay"\n'


def configured(course, settings):
    (course.root / "nbgrader_config.py").write_text(CONFIG + settings, encoding="utf-8")
    return Course(course.root)


@pytest.fixture
def late(tiny):
    """Ana handed in at 10:00 on 12 October, New York time. Bo's time is unknown."""
    course = configured(tiny, POLICY)
    take(course, {"Dice_ana_attempt_2025-10-12-10-00-00_dice.ipynb": "work"})
    mark(course, "ana")
    mark(course, "bo")
    return course


def penalties(course):
    return {student: marks.late_penalty for student, marks in read_marks(course, "dice").items()}


def test_moving_the_deadline_corrects_the_penalty(late):
    steps = [("2025-10-10", 2), ("2025-10-12 09:59", 1), ("2025-10-12 10:00", 0), ("2025-10-12 10:00 UTC", 1)]
    for when, penalty in [*steps, ("+4h", 0), ("2025-01-01", 10), ("none", 0)]:
        set_deadline(late, "dice", when)
        assert penalties(late) == {"ana": penalty, "bo": 0}, when


def test_an_extension_is_nbgraders_own_and_goes_with_the_due_date(late):
    set_deadline(late, "dice", "2025-10-10")
    assert set_deadline(late, "dice", "2025-10-11", "ana").late == {"ana": (timedelta(hours=10, seconds=1), 1)}
    with late.gradebook() as book:
        assert book.find_assignment("dice").duedate == datetime(2025, 10, 11, 3, 59, 59)
        assert book.find_submission("dice", "ana").extension == timedelta(days=1)
    set_deadline(late, "dice", "none")
    with late.gradebook() as book:
        assert book.find_submission("dice", "ana").total_seconds_late == 0


def test_an_extension_before_grading_records_no_submission_and_applies_later(tiny):
    course = configured(tiny, POLICY)
    take(course, {"Dice_ana_attempt_2025-10-12-10-00-00_dice.ipynb": "work"})
    set_deadline(course, "dice", "2025-10-10")
    assert set_deadline(course, "dice", "+1d", "ana").extensions["ana"].day == 11
    assert penalties(course) == {}
    mark(course, "ana")
    apply_penalties(course, "dice")
    assert penalties(course) == {"ana": 1}
    set_deadline(course, "dice", "none", "ana")
    assert penalties(course) == {"ana": 2}


def test_the_penalty_follows_a_markers_change_into_the_export(late):
    set_deadline(late, "dice", "2025-10-10")
    mark(late, "ana", written=0)
    assert b"8,0,1.6,6.4,10" in export(late, "dice").data


@pytest.mark.parametrize(
    "settings", [POLICY + "c.PercentPerDay.percent = 15", "c.LateSubmissionPlugin.penalty_method = 'zero'"]
)
def test_stock_nbgrader_gives_the_same_penalty(late, settings):
    set_deadline(configured(late, settings), "dice", "2025-10-10")
    ours = penalties(late)
    apply_penalties(configured(late, ""), "dice")
    assert ours["ana"] > penalties(late)["ana"] == 0
    about = {"notebook": "dice", "assignment": "dice", "student": "ana", "db_url": late.dirs.db_url}
    AssignLatePenalties(config=configured(late, settings).config).preprocess(new_notebook(), {"nbgrader": about})
    assert penalties(late) == ours


@pytest.mark.parametrize(("returns", "penalty"), [("99", 10), ("-1", 0), ("1 / 0", None)])
def test_an_instructors_policy_is_clamped_and_its_failure_changes_nothing(late, returns, penalty):
    set_deadline(late, "dice", "2025-10-10")
    policy = (
        "from nbgrader.plugins import BasePlugin\n"
        f"class Own(BasePlugin):\n    def late_submission_penalty(self, *_): return {returns}\n"
        "c.AssignLatePenalties.plugin_class = Own\n"
    )
    if penalty is None:
        with pytest.raises(Refusal, match="ZeroDivisionError"):
            apply_penalties(configured(late, policy), "dice")
    else:
        apply_penalties(configured(late, policy), "dice")
    assert penalties(late)["ana"] == (2 if penalty is None else penalty)


def test_the_grace_period_is_free():
    policy = PercentPerDay(grace_minutes=15)
    assert [policy.late_submission_penalty("ana", 30, s) for s in (900, 901, 87300, 87301)] == [0, 3, 3, 6]


@pytest.mark.parametrize(
    ("when", "student", "cause"),
    [
        ("01/02/2026", None, "year first"),
        ("2026-02-30", None, "year first"),
        ("2026-01-02 17:00 CST", None, "time zone"),
        ("2025-11-02 01:30", None, "clocks change"),
        ("2026-01-02", "ana", "no due date"),
        ("2026-01-02", "nobody", "no student"),
    ],
)
def test_a_deadline_in_doubt_is_refused(late, when, student, cause):
    with pytest.raises(Refusal, match=cause):
        set_deadline(late, "dice", when, student)
