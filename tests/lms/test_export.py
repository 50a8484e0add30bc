import codecs
import csv
import io
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.lms_course import mark, take, tiny_course, tree  # noqa: F401
from support.small import cli

from doublesix.course import saved_results
from doublesix.errors import Refusal
from doublesix.lms.export import export
from doublesix.lms.export.feedback_zip import pack_feedback
from doublesix.lms.sheet import Sheet

# Each sheet has {} where a mark belongs: Jane's 7.5 out of 10, then José's 10.
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Cards (11),Dice (12),Dice Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,10.00,20.00,(read only)
"Doe, Jane",1001,007,jdoe,A,3.00,{},=1+1
"Núñez, José",1002,008,jnunez,A,,{},
"Roe, Kim",1003,009,kroe,A,,,
"""
MOODLE = """Identifier,"Full name","Email address",Status,Grade,"Maximum Grade","Grade can be changed",\
"Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 41","Jane Doe",jdoe@example.edu,Submitted,{},20.00,Yes,"Friday, 10 October 2025",-,"two
""lines\"""
"Participant 42","José Núñez",jnunez@example.edu,Submitted,{},20.00,Yes,-,-,
"Participant 43","Kim Roe",kroe@example.edu,"No submission",,20.00,Yes,-,-,
"""
BLACKBOARD = """\
"Last Name","First Name","Username","Total [Total Pts: up to 20 Score] |1","Dice [Total Pts: 20 Score] |2"
"Doe","Jane","jdoe","0","{}"
"Núñez","José","jnunez","0","{}"
"Roe","Kim","kroe","",""
"""
BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,Dice Points Grade <Numeric MaxPoints:20>,End-of-Line Indicator
#72,#jdoe,Doe,Jane,{},#
#71,#jnunez,Núñez,José,{},#
#73,#kroe,Roe,Kim,,#
"""
SYSTEMS = {
    "canvas": (CANVAS, "doejane_1001_50001_dice.ipynb", "núñezjosé_LATE_1002_50002_dice.ipynb"),
    "moodle": (MOODLE, "Jane Doe_41_assignsubmission_file/a.ipynb", "José Núñez_42_assignsubmission_file_a.ipynb"),
    "blackboard": (BLACKBOARD, *(f"Dice_{u}_attempt_2025-10-10-10-00-00_a.ipynb" for u in ("jdoe", "jnunez"))),
    "brightspace": (
        BRIGHTSPACE,
        *(f"{n}-9 - {who} - Oct 1, 2025 900 AM/a.ipynb" for n, who in [(71, "Jane Doe"), (72, "José Núñez")]),
    ),
}


def collect_and_mark(course, *files):
    students = {row.file: row.student for row in take(course, dict.fromkeys(files, "work")).rows}
    for file, automatic in zip(files, [5.5, 8, 1], strict=False):
        mark(course, students[file], automatic)
    return [students[file] for file in files]


def fill(course, sheet, **options):
    path = course.root / "sheet.csv"
    path.write_bytes(sheet.replace("{}", "").encode() if isinstance(sheet, str) else sheet)
    return export(course, "dice", path, **options)


def outcomes(exported):
    return {row.student.split(" (line")[0]: row.outcome for row in exported.rows}


@pytest.mark.parametrize("source", SYSTEMS)
def test_a_download_comes_back_in_its_sheet_with_every_other_byte_kept(tiny, source):
    sheet, *files = SYSTEMS[source]
    collect_and_mark(tiny, *files)
    forms = [(b"", "utf-8", "\n"), (codecs.BOM_UTF8, "utf-8", "\r\n"), (codecs.BOM_UTF16_LE, "utf-16-le", "\r\n")]
    for bom, encoding, end in [*forms, (b"", "cp1252", "\r")]:
        before, after = (bom + sheet.format(*m).replace("\n", end).encode(encoding) for m in [("", ""), (15, 20)])
        exported = fill(tiny, before)
        assert exported.ok and exported.path.read_bytes() == after
        assert (tiny.root / "sheet.csv").read_bytes() == before
        assert list(outcomes(exported).values()) == ["left alone: no submission"]
    assert len(list(tiny.root.glob("sheet-filled*.csv"))) == 4


@pytest.mark.parametrize("system", SYSTEMS)
def test_students_who_were_not_collected_are_found_by_username_or_name(tiny, system):
    mark(tiny, "JDoe", 5.5)
    mark(tiny, "s2", first_name="Jose", last_name="Nunez")
    mark(tiny, "stranger")
    exported = fill(tiny, SYSTEMS[system][0])
    assert exported.data.decode() == SYSTEMS[system][0].format(15, 20)
    assert not exported.ok and "not in the sheet" in outcomes(exported)["stranger"]


def test_a_sheet_that_went_through_a_spreadsheet(tiny):
    collect_and_mark(tiny, *SYSTEMS["canvas"][1:])
    sheet = "sep=;\n\nStudent ;ID;Section;Dice (12);Score\n;;;15,00;(read only)\nDoe, Jane;1001.0;A{}\n"
    assert fill(tiny, sheet).data.decode() == sheet.format(";11,25")


def test_a_german_worksheet_gets_decimal_commas_and_no_mark_above_its_maximum(tiny):
    sheet = (
        "ID,Vollständiger Name,Matrikel,Status,Bewertung,Bestwertung,Bewertung kann geändert werden,Abgabe,Geändert\n"
        'Teilnehmer/in41,Jane Doe,7,Abgegeben,{},"15,00",Ja,-,-\n'
        'Teilnehmer/in42,José Núñez,8,Abgegeben,{},"15,00",Ja,-,-\n'
        'Teilnehmer/in43,Kim Roe,9,Abgegeben,"3,00","15,00",Nein,-,-\n'
    )
    _, jose, _ = collect_and_mark(tiny, *SYSTEMS["moodle"][1:], "Kim Roe_43_assignsubmission_file/a.ipynb")
    mark(tiny, jose, 8, 5)
    assert fill(tiny, sheet).data.decode() == sheet.format('"11,25"', 15)


def test_excused_students_are_left_alone_even_with_unmarked_answers(tiny):
    jane, _ = collect_and_mark(tiny, *SYSTEMS["canvas"][1:])
    mark(tiny, jane, written=None)
    exported = fill(tiny, CANVAS.format("EX", "3.00"))
    assert exported.data.decode() == CANVAS.format("EX", 20)
    assert outcomes(exported)["Núñez, José"] == "20 replaces 3.00"


def test_unmarked_answers_stop_the_export_unless_allowed(tiny):
    mark(tiny, "jdoe", written=None)
    with pytest.raises(Refusal, match="--allow-unmarked"):
        fill(tiny, CANVAS)
    assert not list(tiny.root.glob("*filled*"))
    assert fill(tiny, CANVAS, allow_unmarked=True).data.decode() == CANVAS.format(16, "")


@pytest.mark.parametrize("trouble", ["problem", "error", "resubmitted"])
def test_no_zero_or_stale_mark_is_ever_exported(tiny, trouble):
    jane, _ = collect_and_mark(tiny, *SYSTEMS["canvas"][1:])
    if trouble == "problem":
        saved_results.save(tiny, replace(saved_results.load(tiny, "dice", jane), problem="It is a PDF."))
    elif trouble == "error":
        mark(tiny, jane, automatic=None)
    else:
        take(tiny, {"doejane_1001_50009_dice.ipynb": "better"})
    exported = fill(tiny, CANVAS, allow_unmarked=True)
    assert exported.data.decode() == CANVAS.format("", 20) and not exported.ok
    plain = export(tiny, "dice", allow_unmarked=True)
    assert [row["total"] for row in csv.DictReader(io.StringIO(plain.data.decode()))] == ["", "10"] and not plain.ok


def test_a_newer_attempt_that_waits_behind_changes_by_hand_is_pointed_out(tiny):
    [jane] = collect_and_mark(tiny, SYSTEMS["canvas"][1])
    (tiny.path("submitted", "dice", jane) / "timestamp.txt").write_text("2025-10-10", encoding="utf-8")
    take(tiny, {"doejane_1001_50009_dice.ipynb": "better"})
    assert "newer attempt" in outcomes(export(tiny, "dice"))[jane]


def test_an_ambiguous_column_needs_the_option(tiny):
    mark(tiny, "jdoe", 5.5)
    sheet = CANVAS.replace("Cards (11),Dice (12)", "HW 1: Dice (11),HW 1: Dice again (12)")
    with pytest.raises(Refusal, match=r"several columns.*--column.*HW 1: Dice \(11\)"):
        fill(tiny, sheet)
    for column in ("12", "again", "HW 1: Dice again (12)"):
        assert fill(tiny, sheet, column=column).data.decode() == sheet.format(15, "")


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ("name,mark\nJane,\n", "is not a sheet"),
        ("PK\x03\x04", "workbook"),
        (CANVAS.replace("20.00", "0.00"), "give the assignment its points"),
        (CANVAS.replace('"Doe, Jane"', "Doe, Jane"), "line 4"),
        (BLACKBOARD.replace(": 20 Score", ": 1,000 Score"), "two ways"),
        (BLACKBOARD.replace(": 20 Score", ": 20 Letter"), "primary display"),
        (MOODLE.replace("20.00", "Pass"), "scale"),
    ],
    ids=range(7),
)
def test_a_sheet_that_cannot_take_marks_is_refused(tiny, sheet, cause):
    mark(tiny, "jdoe")
    with pytest.raises(Refusal, match=cause):
        fill(tiny, sheet)


def test_namesakes_are_never_guessed_at_and_the_teams_file_settles_them(tiny):
    sheet = BRIGHTSPACE.replace("Núñez,José", "Doe,Jane")
    [jane] = collect_and_mark(tiny, SYSTEMS["brightspace"][1])
    exported = fill(tiny, sheet)
    assert not exported.given and "could be" in outcomes(exported)[jane] and not exported.ok
    (tiny.root / "teams").mkdir()
    (tiny.root / "teams" / "dice.csv").write_text(f"{jane},jnunez\n", encoding="utf-8")
    assert fill(tiny, sheet).data.decode() == sheet.format("", 15)


def test_someone_who_left_does_not_pass_for_a_namesake(tiny):
    collect_and_mark(tiny, "doejane_2002_50001_dice.ipynb")
    assert not fill(tiny, CANVAS).given


def test_a_moodle_team_is_found_by_its_group_though_its_number_is_a_participants(tiny):
    sheet = MOODLE.replace("Status,", "Status,Group,").replace("Submitted,", "Submitted,Team 1,")
    sheet = sheet.replace('"No submission",', '"No submission",Team 2,')
    collect_and_mark(tiny, "Team 1_43_assignsubmission_file/dice.ipynb")
    assert fill(tiny, sheet).data.decode() == sheet.format(15, 15)


def test_blind_marking_in_moodle(tiny):
    sheet = "Identifier,Status,Grade,Maximum Grade\nParticipant 41,Submitted,,10\nParticipant 42,Submitted,{},10\n"
    collect_and_mark(tiny, "Participant_42_assignsubmission_file/dice.ipynb")
    assert fill(tiny, sheet).data.decode() == sheet.format(7.5)


def test_anonymous_canvas_work_is_matched_once_the_named_download_is_collected(tiny):
    collect_and_mark(tiny, "anon_aB3xY_50001_dice.ipynb")
    assert not fill(tiny, CANVAS).ok
    take(tiny, {"doejane_1001_50001_dice.ipynb": "work"})
    exported = fill(tiny, CANVAS)
    assert exported.ok and exported.data.decode() == CANVAS.format(15, "")


def test_a_canvas_team_is_pointed_out_and_every_listed_member_gets_the_mark(tiny):
    collect_and_mark(tiny, "redteam_1001_50001_dice.ipynb")
    assert "teams/dice.csv" in outcomes(fill(tiny, CANVAS))["Doe, Jane"]
    (tiny.root / "teams").mkdir()
    (tiny.root / "teams" / "dice.csv").write_text("team;members\nRed Team;José Núñez\n", encoding="utf-8")
    assert fill(tiny, CANVAS).data.decode() == CANVAS.format(15, 15)


def test_a_joint_file_gives_each_member_the_mark(tiny):
    collect_and_mark(tiny, "jdoe+jnunez.ipynb")
    assert fill(tiny, BLACKBOARD).data.decode() == BLACKBOARD.format(15, 15)
    assert len(export(tiny, "dice").given) == 2


def test_the_plain_csv_is_by_part_and_holds_no_formula(tiny):
    mark(tiny, "jdoe", 5.5, 1, first_name='=HYPERLINK("x")', last_name="Doe, Jr.", email=" @SUM(1)")
    exported = export(tiny, "dice")
    assert exported.path is None and list(csv.reader(io.StringIO(exported.data.decode()))) == [
        ["student", "last_name", "first_name", "email", "sum", "why", "late_penalty", "total", "max_score", "note"],
        ["jdoe", "Doe, Jr.", '\'=HYPERLINK("x")', "' @SUM(1)", "5.5", "1", "0", "6.5", "10", ""],
    ]


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.lists(st.text('a,;"\n\r é', max_size=5), min_size=2, max_size=2), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_filling_changes_one_cell_as_the_csv_module_sees_it(rows, separator, quoting):
    rows, text = [["id", *row] for row in rows], io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows(rows)
    sheet = Sheet(Path(), text.getvalue(), "utf-8", b"")
    filled = sheet.filled(separator, {sheet.lines(separator)[-1].number: {1: "7,5"}})
    rows[-1][1] = "7,5"
    assert list(csv.reader(io.StringIO(filled.decode(), newline=""), delimiter=separator)) == rows


@pytest.mark.parametrize(
    ("system", "name"),
    [
        ("canvas", "feedback_1001_50001_dice-feedback.html"),
        ("moodle", "Jane Doe_41_assignsubmission_file/dice-feedback.html"),
    ],
)
def test_feedback_is_packed_under_the_names_that_the_system_takes_back(tiny, system, name):
    jane, jose = collect_and_mark(tiny, *SYSTEMS[system][1:])
    mark(tiny, "by-mail")
    for student in (jane, "by-mail"):
        tiny.path("feedback", "dice", student).mkdir(parents=True)
        (tiny.path("feedback", "dice", student) / "dice.html").write_text(student, encoding="utf-8")
    packed = pack_feedback(tiny, "dice", system)
    with zipfile.ZipFile(packed.path) as pack:
        assert {entry: pack.read(entry).decode() for entry in pack.namelist()} == {name: jane}
    assert packed.skipped.keys() == {jose, "by-mail"}


def test_one_students_feedback_and_zip_leave_the_others_and_the_classs_alone(tiny, capsys):
    jane, jose = collect_and_mark(tiny, *SYSTEMS["canvas"][1:])
    assert cli(tiny.root, "feedback", "--zip", "canvas") == 0
    pages, whole = tree(tiny.root / "feedback"), (tiny.root / "dice-canvas-feedback.zip").read_bytes()
    mark(tiny, jane, 1), mark(tiny, jose, 2), mark(tiny, jose, assignment="cards")
    assert cli(tiny.root, "feedback", "--student", jane, "--zip", "canvas") == 0
    after = tree(tiny.root / "feedback")
    assert after.keys() == pages.keys() and [page for page in pages if pages[page] != after[page]] == [
        f"{jane}/dice/dice.html"
    ]
    assert (tiny.root / "dice-canvas-feedback.zip").read_bytes() == whole
    with zipfile.ZipFile(tiny.root / f"dice-{jane}-canvas-feedback.zip") as pack:
        assert [pack.read(name).decode() for name in pack.namelist()] == [after[f"{jane}/dice/dice.html"]]
    assert cli(tiny.root, "feedback", "--student", "../x") == 1 and "no submission from" in capsys.readouterr().err


def list_teams(course, text):
    (course.root / "teams").mkdir(exist_ok=True)
    (course.root / "teams" / "dice.csv").write_text(text, encoding="utf-8")


@pytest.mark.parametrize("team", ["team1", "janesgroup", "doeandco"])
def test_a_canvas_team_is_noticed_whatever_its_name_shares_with_the_member(tiny, team):
    sheet = CANVAS.replace("Doe, Jane", "Doe, Jane A.")
    collect_and_mark(tiny, f"{team}_1001_50001_dice.ipynb")
    assert not fill(tiny, sheet).ok
    list_teams(tiny, f"{team}-1001,jdoe,jnunez\n")
    exported = fill(tiny, sheet)
    assert exported.ok and exported.data.decode() == sheet.format(15, 15)


def test_a_teams_line_that_matches_nobody_is_reported_and_the_others_count(tiny):
    collect_and_mark(tiny, "redteam_1001_50001_dice.ipynb")
    list_teams(tiny, "Team;Members\n# Green team;Ott, Max\nRed team;Doe, Jane;Núñez, José\nBleu team;Roe, Kim\n")
    for exported in (fill(tiny, CANVAS), export(tiny, "dice")):
        [stray] = [row.outcome for row in exported.rows if not row.ok]
        assert "teams/dice.csv, line 4: 'Bleu team' matches no submission" in stray and len(exported.given) == 2


def test_canvas_n_a_is_no_excuse_and_a_mark_that_it_keeps_out_is_reported(tiny):
    collect_and_mark(tiny, SYSTEMS["canvas"][1])
    exported = fill(tiny, CANVAS.format("N/A", "N/A"))
    [kept_out] = [row for row in exported.rows if not row.ok]
    assert kept_out.student.startswith("Doe, Jane") and "not assigned" in kept_out.outcome
    assert exported.data.decode() == CANVAS.format("N/A", "N/A")


@pytest.mark.parametrize(
    "name",
    [
        "101-900 - {} - Ana Roe- 10 October, 2025 1022 AM - dice.ipynb",
        "101-900 - Roe Ana {}- Oct 10, 2025 1022 AM/dice.ipynb",
    ],
)
def test_brightspaces_student_number_tells_namesakes_apart_and_costs_no_time(tiny, name):
    sheet = BRIGHTSPACE.replace("#72", "#N0123456").replace("Doe,Jane", "Roe,Ana")
    [ana] = collect_and_mark(tiny, name.format("N0123456"))
    assert (tiny.path("submitted", "dice", ana) / "timestamp.txt").read_bytes().startswith(b"2025-10-10 14:22:00")
    assert fill(tiny, sheet.replace("Núñez,José", "Roe,Ana")).data.decode().count(",15,") == 1
    assert fill(tiny, sheet).data.decode() == sheet.format(15, "")
    assert not fill(tiny, sheet.replace("N0123456", "N0999999")).given


def test_an_initial_does_not_make_a_moodle_team_a_participant(tiny):
    collect_and_mark(tiny, "Team A_41_assignsubmission_file/dice.ipynb")
    assert not fill(tiny, MOODLE.replace("Jane Doe", "Jane A Doe")).given
