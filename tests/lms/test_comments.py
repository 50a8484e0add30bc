"""`export --comments`: in the plain CSV, and in a system's own column for feedback."""

import csv
import io

import pytest
from support import quiz
from support.small import cli

from doublesix.course.marking import Decision, Marking

TYPED = '=1+1, "é" <b>π</b>;\nsecond line'
AS_TEXT = f"total: Mind the sum.\ntotal: Marked 3 of 4 by hand: A slip.\nwhy: {TYPED}"
AS_HTML = (
    "<p>total: Mind the sum.<br>total: Marked 3 of 4 by hand: A slip.<br>"
    "why: =1+1, &quot;&#233;&quot; &lt;b&gt;&#960;&lt;/b&gt;;<br>second line</p>"
)
MOODLE = """Identifier,Full name,Email address,Grade,Maximum Grade,Grade can be changed,Feedback comments
Participant 1,Ana,ana@example.edu,{},7.00,Yes{}
Participant 2,Bo,bo@example.edu,{},7.00,Yes,{}
"""
BLACKBOARD = """\
Last Name;First Name;Username;Quiz [Total Pts: 7 Score] |2;Grading Notes;Notes Format;\
Feedback to Learner;Feedback Format
Ana;;ana;{};"mine; private";SMART_TEXT;{};{}
Bo;;bo;{};;;Bien joué;SMART_TEXT
"""


@pytest.fixture
def marked(tmp_path):
    course = quiz.start(tmp_path)
    quiz.hand_in(course, "ana", total=8), quiz.hand_in(course, "bo")
    quiz.grade(course)
    quiz.mark(course, "ana", "why", 2, comment=TYPED), quiz.mark(course, "bo", "why", 3)
    with course.gradebook() as book:
        book.find_comment("total", "quiz", "quiz", "ana").manual_comment = "Mind the sum."
        book.db.commit()
    marking = Marking(course, "quiz")
    state = marking.states()["ana", "quiz/total_test"]
    marking.give([(Decision("ana", "quiz/total_test", 3, why="A slip.", who="me"), state.version, state.answer)])
    return course


def exported(course, *words, status=0):
    assert cli(course.root, "export", *words, "--output", "out.csv") == status
    return (course.root / "out.csv").read_bytes()


def rows(data):
    return list(csv.reader(io.StringIO(data.decode(), newline="")))


@pytest.mark.parametrize(("which", "title"), [(["quiz"], "comments"), ([], "quiz_comments")])
def test_the_plain_csv_gains_a_last_column_and_a_stale_comment_stays_behind(marked, which, title):
    usual = rows(exported(marked, *which))
    added = [title, AS_TEXT, ""]
    assert rows(exported(marked, *which, "--comments")) == [
        [*row, cell] for row, cell in zip(usual, added, strict=True)
    ]
    quiz.hand_in(marked, "ana", total=8, why="Something else.")
    quiz.grade(marked)
    assert [row[-1] for row in rows(exported(marked, *which, "--comments", status=1))] == [title, "", ""]


def test_a_comment_on_code_that_has_since_changed_stays_behind(marked):
    with marked.gradebook() as book:
        book.find_comment("total", "quiz", "quiz", "bo").manual_comment = "Typed in?"
        book.db.commit()
    assert rows(exported(marked, "quiz", "--comments"))[2][-1] == "total: Typed in?"
    quiz.hand_in(marked, "bo", total="3 + 4")
    quiz.grade(marked)
    assert rows(exported(marked, "quiz", "--comments"))[2][-1] == ""


def test_moodle_gets_html_and_its_own_text_is_never_replaced(marked, capsys):
    def fill(before, status=0):
        (marked.root / "sheet.csv").write_text(MOODLE.format("", before, "", "Mine."), encoding="utf-8")
        return exported(marked, "quiz", "--into", "sheet.csv", "--comments", status=status).decode()

    assert fill("") == fill(f',"{AS_HTML}"') == MOODLE.format(5, f',"{AS_HTML}"', 7, "Mine.")
    assert fill(",See me.", status=1) == MOODLE.format(5, ",See me.", 7, "Mine.")
    assert "Ana (line 2): comments left out" in capsys.readouterr().out


def test_blackboard_is_told_that_it_is_html_and_keeps_its_notes_and_encoding(marked):
    (marked.root / "sheet.csv").write_bytes(BLACKBOARD.format("", "", "SMART_TEXT", "").encode("cp1252"))
    after = BLACKBOARD.format(5, f'"{AS_HTML}"', "HTML", 7).encode("cp1252")
    assert exported(marked, "quiz", "--into", "sheet.csv", "--comments") == after


@pytest.mark.parametrize(
    ("sheet", "advice"),
    [
        ("Student,ID,Quiz (1)\nAna,1,\n", "feedback --zip canvas"),
        ("Username,Quiz Points Grade\nana,\n", "doublesix feedback"),
        ("Last Name,First Name,Username,Quiz [Total Pts: 7 Score] |2\nAna,,ana,\n", "Include Comments"),
        (MOODLE.replace("Feedback comments", "Outcomes").replace("{}", ""), "switch on"),
    ],
)
def test_a_sheet_with_no_place_for_them_is_refused(marked, capsys, sheet, advice):
    (marked.root / "sheet.csv").write_text(sheet, encoding="utf-8")
    assert cli(marked.root, "export", "quiz", "--into", "sheet.csv", "--comments") == 1
    assert advice in capsys.readouterr().err and not list(marked.root.glob("sheet-*"))
