"""`export` with several assignments."""

import csv
import io

import pytest
from support.lms_course import mark, tiny_course  # noqa: F401
from support.small import cli

SHEET = (
    "Student,ID,SIS Login ID,{} (11),{} (12)\r\n  Points Possible,,,20,5\r\nAna Roe,1,ana,{},{}\r\nBo Lin,2,bo,{},\r\n"
)


@pytest.fixture
def term(tiny):
    mark(tiny, "ana", first_name="Ana", last_name="Roe"), mark(tiny, "ana", 4, assignment="cards")
    mark(tiny, "bo", 6, 1, email="bo@example.edu")
    return tiny


def exported(course, capsys, *arguments, status=0):
    capsys.readouterr()
    assert cli(course.root, "export", *arguments) == status
    return {row.pop("student"): row for row in csv.DictReader(io.StringIO(capsys.readouterr().out))}


def marks(rows):
    return {student: (row["dice"], row["cards"], row["total"]) for student, row in rows.items()}


def team(course, line):
    mark(course, "red", 8, 1, assignment="cards")
    (course.root / "teams").mkdir()
    (course.root / "teams/cards.csv").write_text(line, encoding="utf-8")


def test_a_column_for_each_assignment_and_a_total(term, capsys):
    rows = exported(term, capsys)
    assert marks(rows) == {"ana": ("10", "6", "16"), "bo": ("7", "", "7")}
    assert (rows["ana"]["last_name"], rows["bo"]["max_score"]) == ("Roe", "20")
    assert (rows["ana"]["note"], rows["bo"]["note"]) == ("", "cards: No submission.")
    assert list(exported(term, capsys, "dice", "cards")["ana"])[3:6] == ["dice", "cards", "total"]


def test_a_mark_that_is_held_back_holds_the_total(term, capsys):
    (term.path("submitted", "cards", "ana") / "new.ipynb").touch()
    assert marks(exported(term, capsys, status=1)) == {"ana": ("10", "", ""), "bo": ("7", "", "7")}


def test_unmarked_answers_stop_it_unless_allowed(term, capsys):
    mark(term, "bo", 6, None, assignment="cards")
    assert exported(term, capsys, status=1) == {}
    assert marks(exported(term, capsys, "--allow-unmarked"))["bo"] == ("7", "6", "13")


def test_a_teams_mark_joins_each_members_row(term, capsys):
    team(term, "red,BO@example.edu,Cy New")
    assert marks(exported(term, capsys)) == {"Cy New": ("", "9", "9"), "ana": ("10", "6", "16"), "bo": ("7", "9", "16")}


def test_two_marks_for_one_person_are_neither_added_nor_chosen_from(term, capsys):
    team(term, 'red,"Roe, Ana",bo')
    assert marks(exported(term, capsys, status=1)) == {"ana": ("10", "", ""), "bo": ("7", "9", "16")}


@pytest.mark.parametrize("titles", [("Dice", "Cards"), ("HW 1", "HW 2")])
def test_one_sheet_gets_all_its_columns(term, titles, capsys):
    (term.root / "sheet.csv").write_bytes(SHEET.format(*titles, "", "", "").encode("utf-16"))
    columns = ["--column", titles[0], "--column", titles[1]] * (titles[0] == "HW 1")
    assert cli(term.root, "export", "dice", "cards", "--into", "sheet.csv", *columns) == 0
    assert (term.root / "sheet-filled.csv").read_bytes() == SHEET.format(*titles, 20, 3, 14).encode("utf-16")
    assert capsys.readouterr().out.endswith("Wrote sheet-filled.csv\n")


@pytest.mark.parametrize(("columns", "words"), [(["HW 1"], "once for each"), (["HW 1", "HW 1"], "the same column")])
def test_one_column_never_takes_two_assignments(term, columns, words, capsys):
    (term.root / "sheet.csv").write_text(SHEET.format("HW 1", "HW 2", "", "", ""), encoding="utf-8")
    assert cli(term.root, "export", "--into", "sheet.csv", *(f"--column={title}" for title in columns)) == 1
    assert words in capsys.readouterr().err and not (term.root / "sheet-filled.csv").exists()
