import os
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from nbformat.v4 import new_notebook
from nbgrader.exchange.abc import Exchange
from nbgrader.preprocessors import AssignLatePenalties
from support.lms_course import CONFIG, mark, take, tiny_course  # noqa: F401
from support.small import marks_of

from doublesix.course.deadlines import PercentPerDay, apply_penalties, handed_in_at, read_deadlines, set_deadline
from doublesix.course.folder import Course
from doublesix.errors import Problem, Refusal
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
    return {student: marks.late_penalty for student, marks in marks_of(course, "dice").items()}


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
        ("1/2/26 17:00", None, "year first"),
        ("31 October", None, "year first"),
        ("2026-10", None, "year first"),
        ("2026-07-02 17:00 EST", None, "time zone"),
        ("2026-01-02 17:00 Europe/Pariss", None, "time zone"),
        ("2026-03-08 02:30", None, "clocks change"),
        ("2025-11-02 01:30", None, "clocks change"),
        ("2026-01-02", "ana", "no due date"),
        ("2026-01-02", "nobody", "no student"),
    ],
)
def test_a_deadline_in_doubt_is_refused(late, when, student, cause):
    with pytest.raises(Refusal, match=cause):
        set_deadline(late, "dice", when, student)


def in_zone(course, zone, more=""):
    return configured(course, f"del c.NbGraderAPI['timezone']\nc.Exchange.timezone = {zone!r}\n{POLICY}{more}")


def stamp(course, text, student="ana"):
    path = course.path("submitted", "dice", student) / "timestamp.txt"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def test_every_way_to_write_a_deadline(tiny):
    for when, utc in {
        "2026-10-31": "2026-11-01 03:59:59",
        "2026-10-31 23:59": "2026-11-01 03:59:59",
        "2026-10-31 23:59:00": "2026-11-01 03:59:00",
        "2026-10-31 11 p.m.": "2026-11-01 03:00:00",
        "2026-10-31 -05:00": "2026-11-01 04:59:59",
        "2026-10-31 UTC": "2026-10-31 23:59:59",
        "2026-01-02T9:00Z": "2026-01-02 09:00:00",
        "2 Jan 2026, 5:00 PM EST": "2026-01-02 22:00:00",
        "2025-11-02 01:30 EDT": "2025-11-02 05:30:00",
        "2025-11-02 01:30 EST": "2025-11-02 06:30:00",
        "2026-01-02 17:00 CET": "2026-01-02 16:00:00",
        "31/10/2026 17:00 America/Argentina/Buenos_Aires": "2026-10-31 20:00:00",
    }.items():
        assert set_deadline(tiny, "dice", when).due.astimezone(UTC) == datetime.fromisoformat(f"{utc}Z"), when


def test_every_way_to_write_a_timestamp(tiny):
    course = in_zone(tiny, "CET")
    for text in [
        "2026-07-01 15:00:00.000000 UTC\n",
        "2026-07-01 17:00:00.000000 CEST",
        "2026-07-01 17:00:00 +0200",
        "2026-07-01 17:00:00 +02:00",
        "2026-07-01T17:00:00+02:00",
        "2026-07-01 19:00:00.000000 +04",
        "2026-07-01 12:00 -03",
        "2026-07-01 17:00 UTC+2",
        "2026-07-01 13:00 Etc/GMT+2",
        "2026-07-01 3:00 PM UTC",
        "July 1, 2026 5pm cest",
        "Wed Jul  1 17:00:00 CEST 2026",
        "2026-07-02 01:00:00 Australia/Sydney",
        "2026-07-02 00:00:00 Japan",
        "2026-07-01 15:00 GMT\r\n".encode("utf-16"),
    ]:
        stamp(course, text)
        assert handed_in_at(course, "dice", "ana") == datetime(2026, 7, 1, 15), text


@pytest.mark.parametrize(
    "zone",
    ["Australia/Sydney", "CET", "Asia/Dubai", "Asia/Kathmandu", "Pacific/Guam", "Asia/Shanghai", "Europe/Dublin"],
)
def test_what_the_exchange_writes_is_read_in_every_season(tiny, zone, monkeypatch):
    class Clock(datetime):
        @classmethod
        def now(cls, zone=None):
            return moment.replace(tzinfo=UTC).astimezone(zone)

    monkeypatch.setattr("nbgrader.exchange.abc.exchange.datetime", SimpleNamespace(datetime=Clock))
    course = in_zone(tiny, zone)
    repeated = [datetime(2026, 4, 4, 15, 30), datetime(2026, 4, 4, 16, 30), datetime(2026, 10, 25, 0, 30)]
    for moment in [datetime(2026, 1, 9, 3), datetime(2026, 7, 9, 3), *repeated, datetime(2026, 10, 25, 1, 30)]:
        exchange = Exchange(config=course.config)
        exchange.set_timestamp()
        stamp(course, exchange.timestamp)
        assert handed_in_at(course, "dice", "ana") == moment, exchange.timestamp


def test_a_time_without_a_zone_is_read_only_where_nothing_speaks_against_it(tiny):
    stamp(tiny, "2026-07-01 5:00 PM")
    assert handed_in_at(in_zone(tiny, "UTC"), "dice", "ana").hour == 17
    bare = in_zone(tiny, "CET", "c.Exchange.timestamp_format = '%Y-%m-%d %I:%M %p'")
    assert handed_in_at(bare, "dice", "ana").hour == 15
    with pytest.raises(Problem, match="more than one time zone"):
        handed_in_at(in_zone(tiny, "CET"), "dice", "ana")


def test_a_timestamp_in_doubt_is_a_problem_of_that_student_alone(late):
    set_deadline(late, "dice", "2025-10-10")
    for text, cause in {
        "": "year first",
        "yesterday": "year first",
        b"\xff\xfe\x00": "",
        "01/02/2026 17:00 UTC": "year first",
        "2026-01-02 UTC": "no time of day",
        "2026-01-02 17:00:00 AEDT": "c.Exchange.timezone",
        "2026-07-02 17:00:00 CET": "on that day",
        "2026-01-02 17:00:00 +99": "",
        "2025-11-02 01:30:00 America/New_York": "clocks change",
    }.items():
        stamp(late, text, "bo")
        with pytest.raises(Problem, match=f"submitted/bo/dice/timestamp.txt.*{cause}.*delete it"):
            handed_in_at(late, "dice", "bo")
    found = read_deadlines(late, "dice")
    assert len(found.problems) == 1 and found.late["ana"][1] == 2


@pytest.mark.skipif(os.name == "nt", reason="links need special rights on Windows")
@pytest.mark.parametrize("linked", ["bo", "bo/dice", "bo/dice/timestamp.txt"])
def test_a_timestamp_is_never_read_through_a_link(tiny, linked):
    stamp(tiny, "2026-01-02 17:00:00 UTC")
    link = tiny.root / "submitted" / linked
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(tiny.root / "submitted" / linked.replace("bo", "ana"))
    with pytest.raises(Problem, match="link"):
        handed_in_at(tiny, "dice", "bo")


def test_the_gradebooks_time_follows_the_file_and_goes_with_it(tiny):
    course = in_zone(tiny, "Australia/Sydney")
    path = stamp(course, "2026-10-31 15:00:00.000000 AEDT")
    mark(course, "ana")
    with course.gradebook() as book:  # as stock autograde reads it
        book.update_or_create_submission("dice", "ana", timestamp="2026-10-31 15:00:00")
    assert set_deadline(course, "dice", "2026-10-31 17:00").late == {}
    assert set_deadline(course, "dice", "2026-10-31 14:00").late == {"ana": (timedelta(hours=1), 1)}
    path.unlink()
    assert read_deadlines(course, "dice").late == {} and penalties(course) == {"ana": 0}


@pytest.mark.parametrize("zone", ["UTC+3", "Sydney"])
def test_a_setting_that_is_no_zone_is_named(tiny, zone):
    with pytest.raises(Refusal, match="c.Exchange.timezone"):
        set_deadline(in_zone(tiny, zone), "dice", "2026-10-31")
