import csv
import io
import shutil

import pytest
from support.lms_course import CONFIG, mark, submitted, take, tiny_course, zipped  # noqa: F401
from support.small import cli

from doublesix.course.deadlines import handed_in_at, read_deadlines, set_deadline
from doublesix.course.folder import Course
from doublesix.errors import Problem, Refusal
from doublesix.lms.export import export

ON_TIME = {"doe_1001_50001_dice.ipynb": "on time"}
LATE = {"doe_LATE_1001_50008_dice.ipynb": "late", "roe_LATE_1002_50009_dice.ipynb": "only late"}
JANE, SAM = "Jane Doe_41_assignsubmission_file/dice.ipynb", "Sam Lee_42_assignsubmission_file/dice.ipynb"
WORKSHEET = """Identifier,"Full name",Group,Grade,"Maximum Grade","Last modified (submission)","Last modified (grade)"
"Participant 41","Jane Doe",Red,,20.00,"{}",-
"Participant 42","Sam Lee",Blue,,20.00,"Friday, 10 October 2025, 12:05 AM",-
"Participant 43","Kim Roe",Green,,20.00,-,-
"""


@pytest.fixture
def course(tiny):
    policy = 'c.AssignLatePenalties.plugin_class = "doublesix.course.deadlines.PercentPerDay"\n'
    (tiny.root / "nbgrader_config.py").write_text(CONFIG + policy, encoding="utf-8")
    set_deadline(tiny, "dice", "2025-10-10")
    return Course(tiny.root)


def totals(course):
    for student in course.students("dice"):
        mark(course, student)
    rows = csv.DictReader(io.StringIO(export(course, "dice").data.decode()))
    return [float(row["total"]) for row in rows]


def counting(course):
    return [files["dice.ipynb"] for files in submitted(course).values()]


def worksheet(course, when="Sunday, 12 October 2025, 1:05 PM"):
    path = course.root / "worksheet.csv"
    path.write_text(WORKSHEET.format(when), encoding="utf-8-sig")
    return path


def test_a_stated_penalty_is_remembered_and_goes_with_the_flag(course, capsys):
    (course.root / "late.zip").write_bytes(zipped(LATE | {"ott_1003_50003_dice.ipynb": "punctual"}))
    assert cli(course.root, "collect", "dice", "late.zip", "--late-penalty", "25%") == 0
    assert "costs 25%: doe-1001, roe-1002" in capsys.readouterr().out
    assert totals(course) == [7.5, 10, 7.5]
    assert read_deadlines(course, "dice").late["doe-1001"] == (None, 2.5)
    take(course, {name.replace("doe_LATE", "doe"): work for name, work in LATE.items()})
    assert totals(course) == [10, 10, 7.5]
    take(course, {"roe_LATE_1002_50009_dice.ipynb": "only late"}, late_penalty=0)
    assert totals(course) == [10, 10, 10]


def test_a_stated_penalty_and_an_early_extension_outlast_our_own_folder(course):
    take(course, LATE, late_penalty=20)
    set_deadline(course, "dice", "+1d", "doe-1001")
    shutil.rmtree(course.state)
    assert totals(course) == [10, 8]
    shutil.rmtree(course.state)
    assert read_deadlines(course, "dice").late == {"roe-1002": (None, 2)}


def test_an_extension_lifts_the_flag_and_a_known_time_takes_its_place(course):
    take(course, LATE, late_penalty=50)
    set_deadline(course, "dice", "+1d", "doe-1001")
    assert totals(course) == [10, 5]
    set_deadline(course, "dice", "none", "doe-1001")
    (course.path("submitted", "dice", "roe-1002") / "timestamp.txt").write_text("2025-10-11 09:00 UTC", "utf-8")
    assert totals(course) == [5, 9]


@pytest.mark.parametrize("downloads", [(ON_TIME, LATE, LATE), (LATE, ON_TIME, LATE), (LATE, ON_TIME)])
def test_the_attempt_that_was_on_time_counts_in_any_order_until_an_extension(course, downloads):
    take(course, downloads[0], keep_on_time=True, late_penalty=50)
    for download in downloads[1:]:
        assert take(course, download).ok
    assert counting(course) == ["on time", "only late"] and totals(course) == [10, 5]
    exported = export(course, "dice")
    assert exported.ok and (course.root / exported.rows[0].outcome.split()[-1] / "dice.ipynb").read_bytes() == b"late"
    set_deadline(course, "dice", "+1d", "doe-1001")
    assert not export(course, "dice").ok
    take(course, LATE)
    assert counting(course) == ["late", "only late"] and totals(course) == [10, 5] and export(course, "dice").ok


def test_keeping_late_attempts_out_can_begin_afterwards_and_end(course):
    take(course, ON_TIME)
    take(course, LATE)
    assert "collect it again" in take(course, LATE, keep_on_time=True).notes[-1]
    take(course, ON_TIME, keep_on_time=True)
    assert counting(course)[0] == "on time"
    take(course, LATE, keep_on_time=False)
    assert counting(course)[0] == "late"


def test_an_option_that_a_download_cannot_honour_is_refused(course):
    with pytest.raises(Refusal, match="flags nothing as late"):
        take(course, {JANE: "a"}, late_penalty=10)
    with pytest.raises(Refusal, match="no times for a download from Canvas"):
        take(course, LATE, worksheet=worksheet(course))
    for when in ("Sonntag, 12. Oktober 2025, 13:05", "12/10/25, 13:05"):
        with pytest.raises(Refusal, match="worksheet.csv, line 2.*English"):
            take(course, {JANE: "a"}, worksheet=worksheet(course, when))
    assert not submitted(course)


def test_moodles_times_can_come_later_without_a_new_grading_and_stay(course):
    download = {JANE: "a", SAM: "b"}
    assert "--worksheet" in take(course, download).notes[0]
    assert totals(course) == [10, 10]
    assert take(course, download, worksheet=worksheet(course)).ok
    assert course.students("dice", "autograded") == ["jane-doe", "sam-lee"]
    assert [str(handed_in_at(course, "dice", who)) for who in ("jane-doe", "sam-lee")] == [
        "2025-10-12 17:05:00",
        "2025-10-10 04:05:00",
    ]
    assert take(course, download).ok and totals(course) == [8, 10]


def test_a_new_moodle_attempt_never_passes_for_punctual_for_want_of_a_time(course):
    take(course, {JANE: "a", SAM: "b"}, worksheet=worksheet(course))
    for sheet in (None, worksheet(course, "-")):
        collected = take(course, {JANE: "again", SAM: "b"}, worksheet=sheet)
        assert [row.student for row in collected.rows if not row.ok] == ["jane-doe"]
    assert take(course, {JANE: "again"}, worksheet=worksheet(course, "Monday, 13 October 2025, 9:00 AM")).ok
    assert take(course, {JANE: "a"}, worksheet=worksheet(course)).ok
    assert counting(course) == ["again", "b"] and totals(course) == [7, 10]


def test_a_timestamp_that_was_changed_or_deleted_by_hand_stays_so(course):
    take(course, {JANE: "a", SAM: "b"}, worksheet=worksheet(course))
    (course.path("submitted", "dice", "jane-doe") / "timestamp.txt").unlink()
    (course.path("submitted", "dice", "sam-lee") / "timestamp.txt").write_text("2025-10-11 09:00 UTC", "utf-8")
    assert take(course, {JANE: "a", SAM: "b"}, worksheet=worksheet(course)).ok
    assert totals(course) == [10, 9]


def test_a_moodle_team_has_its_members_time_and_not_that_of_a_participant_with_its_number(course):
    take(course, {"Red_42_assignsubmission_file/dice.ipynb": "a"}, worksheet=worksheet(course))
    assert handed_in_at(course, "dice", "red").day == 12


def test_a_plain_folders_timestamp_that_cannot_be_read_is_not_put_aside(course):
    take(course, {"ana/dice.ipynb": "a", "ana/timestamp.txt": "the 12th, sorry", "bo/dice.ipynb": "b"})
    with pytest.raises(Problem, match="timestamp.txt"):
        handed_in_at(course, "dice", "ana")


@pytest.mark.parametrize(
    ("name", "when", "utc"),
    [
        (JANE, "Sunday, 1 November 2026, 1:30 AM", ["2026-11-01 05:30", "2026-11-01 06:30"]),
        (JANE, "Sunday, 8 March 2026, 2:30 AM", ["2026-03-08 06:30", "2026-03-08 07:30"]),
        ("Dice_jane-doe_attempt_2026-11-01-01-30-00_dice.ipynb", "", ["2026-11-01 05:30", "2026-11-01 06:30"]),
        ("41-7 - Jane Doe - Nov 1, 2026 130 AM - dice.ipynb", "", ["2026-11-01 05:30", "2026-11-01 06:30"]),
    ],
)
def test_a_time_at_which_the_clocks_change_holds_back_its_student_until_a_person_chooses(course, name, when, utc):
    download, sheet = ({name: "a", SAM: "b"}, worksheet(course, when)) if when else ({name: "a"}, None)
    for _ in range(2):
        [row] = [row for row in take(course, download, worksheet=sheet).rows if not row.ok]
        assert row.file == name and "the clocks change" in row.outcome
    with pytest.raises(Problem, match="has two times"):
        handed_in_at(course, "dice", row.student)
    path = course.root / row.outcome.split()[-1]
    both = path.read_text("utf-8").split(" or ")
    assert [text[:16] for text in both] == utc
    path.write_text(both[1], "utf-8")
    assert take(course, download, worksheet=sheet).ok
    assert str(handed_in_at(course, "dice", row.student))[:16] == utc[1]
