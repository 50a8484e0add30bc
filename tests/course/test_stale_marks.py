"""What a marker and a student see of a stale mark, and what changes to cells and students do to marks."""

import csv
import io
import json
import shutil
import sys

import nbformat
import pytest
from support import quiz
from support.small import cell, cli, write_master

from doublesix.course import provenance
from doublesix.course.current import standings
from doublesix.course.folder import Course
from doublesix.course.gradebook import read_marks
from doublesix.lms.export import export
from doublesix.release import draft, publish


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    course = quiz.start(tmp_path_factory.mktemp("quiz"))
    for student in "ana", "bo":
        quiz.hand_in(course, student, why=f"So says {student}.\nTruly.")
    quiz.grade(course)
    for student in "ana", "bo":
        quiz.mark(course, student, "why", 2.5, comment="Well put.")
    return course.root


@pytest.fixture
def course(marked, tmp_path):
    return Course(shutil.copytree(marked, tmp_path / "course"))


def totals(course):
    rows = csv.DictReader(io.StringIO(export(course, "quiz", allow_unmarked=True).data.decode()))
    return {row["student"]: row["total"] for row in rows}


def page(course, student="ana"):
    return (course.path("feedback", "quiz", student) / "quiz.html").read_text(encoding="utf-8")


def release(course, cells):
    write_master(course.root, "quiz", cells)
    publish(course, draft(course, "quiz"))


def test_a_stale_mark_is_kept_shown_beside_the_change_and_held_back_until_it_is_resolved(course, capsys):
    assert cli(course.root, "feedback") == 0 and "2.5 / 3" in page(course)
    quiz.hand_in(course, "ana", why="So says <b>nobody</b>.\nTruly.")
    check = quiz.grade(course).results[0].to_json()["checks"][1]
    assert (check["status"], check["unmarked"], check["stale"], check["score"]) == ("error", True, True, 0)
    assert quiz.in_formgrader(course, "ana", "why") == (2.5, True)
    capsys.readouterr()
    assert cli(course.root, "report") == 1
    told = "A marker gave 2.5 of 3, and since then the answer has changed."
    assert f"{told}\n    - So says ana.\n    + So says <b>nobody</b>.\n" in capsys.readouterr().err
    report = (course.root / "report.html").read_text(encoding="utf-8")
    assert told in report and "- So says ana.\n+ So says &lt;b&gt;nobody" in report
    assert "2.5" not in page(course).partition("</style>")[2] and "Well put." not in page(course)
    assert totals(course) == {"ana": "", "bo": "6.5"}
    quiz.mark(course, "ana", "why", 2.5)
    assert cli(course.root, "feedback") == 0 and "2.5 / 3" in page(course) and totals(course)["ana"] == "6.5"


def test_a_page_with_old_marks_is_taken_back(course):
    assert cli(course.root, "feedback") == 0
    old = page(course)
    quiz.hand_in(course, "ana").write_text("")
    assert cli(course.root, "feedback") == 1
    assert not list(course.path("feedback", "quiz", "ana").glob("*.html")) and page(course, "bo")
    assert (course.state / "previous/feedback/quiz/ana/quiz.html").read_text(encoding="utf-8") == old


def pages(course):
    return sorted(f"{path.parts[-3]}/{path.stem}" for path in course.root.glob("feedback/*/quiz/*.html"))


def test_a_release_takes_back_pages_only_if_it_changes_the_marks(course):
    cli(course.root, "feedback")
    quiz.release(course, prompt="Why, pray?")
    quiz.grade(course, force=True)
    assert pages(course) == ["ana/quiz", "bo/quiz"]
    quiz.release(course, points=8)
    assert pages(course) == [] and len(list(course.state.glob("previous/feedback/quiz/*/quiz.html"))) == 2


@pytest.mark.parametrize("ours", [True, False])
@pytest.mark.parametrize("change", [{"why": "Other."}, {"total": 8, "why": "So says ana.\nTruly."}])
def test_grading_takes_back_the_page_of_changed_work(course, change, ours):
    cli(course.root, "feedback")
    for path in [] if ours else course.root.glob("feedback/*/quiz/quiz.html"):
        path.write_text("From stock nbgrader")
    quiz.hand_in(course, "ana", **change)
    quiz.grade(course, student="ana")
    assert pages(course) == ["bo/quiz"]
    quiz.grade(course)
    assert pages(course) == ["bo/quiz"]


def test_a_page_is_out_of_date_once_a_marker_changes_a_mark(course, capsys):
    cli(course.root, "feedback")
    quiz.mark(course, "ana", "why", 1)
    assert cli(course.root, "grade") == 0 and "run: doublesix feedback quiz" in capsys.readouterr().err
    assert pages(course) == ["bo/quiz"]
    quiz.mark(course, "bo", "why", 1.5)
    assert cli(course.root, "report") == 0 and "1.5 / 3" in page(course, "bo")


@pytest.mark.parametrize("command", ["grade", "feedback", "report"])
def test_pages_of_students_and_notebooks_that_have_gone_are_taken_back(course, command):
    cli(course.root, "feedback")
    (course.path("feedback", "quiz", "ana") / "earlier.html").write_text("9 / 9")
    shutil.rmtree(course.root / "submitted/bo")
    assert cli(course.root, command) == 0 and pages(course) == ["ana/quiz"]


def task(name):
    made = cell(name, "Read-only", "Is it tidy?", markdown=True)
    made.metadata.nbgrader.update(task=True, points=3)
    return made


@pytest.mark.parametrize(("instead", "total"), [([], "5"), (["why"], "7.5")])
def test_taking_out_a_written_question_reopens_no_task(course, instead, total):
    release(course, [*quiz.cells(), task("style")])
    quiz.grade(course)
    quiz.mark(course, "ana", "style", 1), quiz.mark(course, "bo", "style", 1)
    release(course, [*quiz.cells()[:3], *map(task, instead), task("style")])
    quiz.hand_in(course, "bo", "3 + 4", "So says bo.\nTruly.")
    quiz.grade(course)
    assert totals(course) == {"ana": total, "bo": ""}


def mark_a_picture(course, link):
    picture = quiz.hand_in(course, "ana", why=link).with_name("my proof.png")
    picture.write_text("one")
    quiz.grade(course)
    quiz.mark(course, "ana", "why", 3)
    assert totals(course)["ana"] == "7"
    return picture


@pytest.mark.parametrize("link", ["![p](my%20proof.png)", '<img src="./my proof.png">', "[p]\n\n[p]: <my proof.png>"])
def test_a_mark_is_for_the_files_that_the_answer_links_to(course, link):
    picture = mark_a_picture(course, link)
    picture.with_name("proof.png").write_text("not linked")
    assert not quiz.grade(course).results[0].stale
    picture.write_text("two")
    assert "a file that the answer links to has changed" in quiz.grade(course).results[0].checks[1].doubt
    picture.write_text("one")
    assert quiz.grade(course).results[0].score == 7


def test_a_mark_that_was_noted_without_its_linked_files_stands(course):
    picture = mark_a_picture(course, "![p](my%20proof.png)")
    with course.gradebook() as book:
        for submission, known in provenance.load(book, [read_marks(book, "quiz")["ana"].submission]).items():
            known.shown = {key: basis[:3] for key, basis in known.shown.items()}
            provenance.save(book, submission, known)
        book.db.commit()
    quiz.release(course, more=True)
    assert not quiz.grade(course, force=True).results[0].stale
    picture.write_text("two")
    assert quiz.grade(course).results[0].stale


def test_marks_follow_a_renamed_notebook_there_and_back(course):
    master = course.path("source", "quiz") / "quiz.ipynb"
    cli(course.root, "feedback")
    quiz.hand_in(course, "bo", why="Other.")
    for name in "exam", "quiz":
        master = master.rename(master.with_stem(name))
        publish(course, draft(course, "quiz"))
        quiz.grade(course)
        assert totals(course) == {"ana": "6.5", "bo": ""}
        assert cli(course.root, "feedback") == 1 and pages(course) == [f"ana/{name}", f"bo/{name}"]
    assert "Well put." in page(course) and quiz.in_formgrader(course, "ana", "why") == (2.5, False)


def test_grading_points_to_a_comment_whose_answer_has_changed(course, monkeypatch):
    told = []
    monkeypatch.setattr("doublesix.errors.log.warning", lambda text, *values: told.append(text % values))
    with course.gradebook() as book:
        for student in "ana", "bo":
            book.find_comment("total", "quiz", "quiz", student).manual_comment = "Add them up."
        book.db.commit()
    quiz.hand_in(course, "ana", "3 + 4", "So says ana.\nTruly.")
    quiz.grade(course, force=True)
    assert [line.partition(" has changed")[0] for line in told] == ["ana, quiz: the answer in total"]


def test_a_mended_prompt_runs_nothing_and_unmarks_nothing(course):
    quiz.release(course, prompt="Why, pray?")
    assert quiz.grade(course).ran == 0
    assert quiz.grade(course, force=True).ran == 2
    assert quiz.in_formgrader(course, "ana", "why") == (2.5, False) and totals(course)["ana"] == "6.5"


def test_an_upgrade_runs_everything_again_and_holds_nothing_back(course, monkeypatch):
    monkeypatch.setattr("doublesix.course.grade._NO_PART_IN_A_MARK", ("checking",))
    assert totals(course) == {"ana": "6.5", "bo": "6.5"}
    assert quiz.grade(course).ran == 2 and totals(course) == {"ana": "6.5", "bo": "6.5"}


@pytest.mark.parametrize("changed", ["source/quiz/data.csv", "submitted/ana/quiz/helper.py"])
def test_files_beside_the_notebook_count_too(course, changed):
    (course.root / changed).write_text("1")
    assert totals(course)["ana"] == ""
    quiz.grade(course)
    assert totals(course)["ana"] == "6.5"


def test_a_mark_above_the_new_maximum_cannot_be_resolved(course):
    quiz.release(course, why=2)
    assert "the maximum is 2" in standings(course, "quiz")[0].checks[1].doubt
    assert "change the mark to 2 or less" in standings(course, "quiz")[0].checks[1].doubt
    quiz.mark(course, "ana", "why", 2.5), quiz.mark(course, "bo", "why", 2)
    assert totals(course) == {"ana": "", "bo": "6"}


def test_an_override_says_so_and_belongs_to_its_result(course):
    quiz.mark(course, "ana", "total_test", 1)
    assert standings(course, "quiz")[0].checks[0].message.startswith("A marker changed this mark. The check gave 4")
    quiz.release(course, target=8)
    ana, bo = quiz.grade(course).results
    assert "the automatic score went from 4 to 0" in ana.checks[0].doubt and bo.score == 2.5


def test_extra_credit_is_a_mark_by_hand(course):
    quiz.mark(course, "ana", "total_test", None, extra=1)
    assert totals(course)["ana"] == "7.5"
    quiz.hand_in(course, "ana", 8, "So says ana.\nTruly.")
    for _ in range(2):
        quiz.nbgrader_autograde(course, "ana")
        assert "1 of extra credit" in standings(course, "quiz")[0].checks[0].doubt
    assert "give the cell a mark by hand" in standings(course, "quiz")[0].checks[0].doubt
    quiz.mark(course, "ana", "total_test", 0, extra=1)
    assert totals(course)["ana"] == "3.5"


def test_a_task_is_marked_for_all_the_work_but_other_written_answers(course):
    task = cell("style", "Read-only", "Is it tidy?", markdown=True)
    task.metadata.nbgrader.update(task=True, points=1)
    release(course, [*quiz.cells(), task])
    quiz.grade(course)
    quiz.mark(course, "ana", "style", 1), quiz.mark(course, "bo", "style", 1)
    quiz.hand_in(course, "ana", "3 + 4", "So says ana.\r\n\r\nTruly. "), quiz.hand_in(course, "bo", why="Other.")
    assert [[check.id for check in result.stale] for result in quiz.grade(course).results] == [["style"], ["why"]]


def test_cells_can_be_split_removed_and_brought_back(course):
    answer, test, prompt, why = quiz.cells()
    halves = [quiz.cells(points=2)[1], cell("odd_test", "Autograder tests", "assert total % 2", 2)]
    release(course, [answer, *halves, prompt, why])
    assert totals(course) == {"ana": "", "bo": ""}
    quiz.grade(course)
    assert totals(course)["ana"] == "6.5" and quiz.in_formgrader(course, "ana", "why") == (2.5, False)
    release(course, [answer, test])
    quiz.hand_in(course, "bo", why="Other.")
    quiz.grade(course)
    assert totals(course) == {"ana": "4", "bo": "4"}
    quiz.release(course)
    quiz.grade(course)
    assert totals(course) == {"ana": "6.5", "bo": ""} and quiz.in_formgrader(course, "bo", "why") == (2.5, True)
    assert cli(course.root, "feedback") == 1 and "Well put." in page(course)


def test_a_question_that_a_student_never_had_is_left_to_a_marker(course):
    quiz.release(course, more=True)
    assert quiz.grade(course).results[0].unmarked == 1


def test_a_notebook_can_be_added_and_removed(course):
    master = course.path("source", "quiz") / "quiz.ipynb"
    shutil.copy(master, second := master.with_name("second.ipynb"))
    quiz.release(course)
    assert [(result.score, result.max_score) for result in quiz.grade(course).results] == [(6.5, 14)] * 2
    shutil.rmtree(course.state)
    assert [len(result.checks) for result in standings(course, "quiz")] == [4, 4]
    second.unlink()
    quiz.release(course)
    assert [(result.score, result.max_score) for result in quiz.grade(course).results] == [(6.5, 7)] * 2


@pytest.mark.parametrize("steps", [["submitted"], ["submitted", "autograded"]])
@pytest.mark.parametrize("graded_by_nbgrader", [False, True])
def test_marks_follow_a_renamed_student(course, steps, graded_by_nbgrader):
    with course.gradebook() as book:
        book.update_or_create_student("ana", email="ana@example.edu")
    for step in steps:
        (course.root / step / "ana").rename(course.root / step / "anna")
    if graded_by_nbgrader:
        quiz.nbgrader_autograde(course, "anna")
    assert totals(course) == {"anna": "6.5", "bo": "6.5"}
    with course.gradebook() as book:
        assert {one.id: one.email for one in book.students} == {"anna": "ana@example.edu", "bo": None}


def test_a_removed_student_is_left_out_and_loses_nothing(course, tmp_path, capsys):
    shutil.move(course.root / "submitted/ana", tmp_path)
    assert cli(course.root, "export", "quiz") == 0
    printed = capsys.readouterr()
    assert "ana" not in printed.out and "have gone: ana" in printed.err
    shutil.move(tmp_path / "ana", course.root / "submitted")
    assert totals(course) == {"ana": "6.5", "bo": "6.5"}
    shutil.rmtree(course.root / "submitted/ana")
    with course.gradebook() as book:
        book.remove_student("ana")
    assert cli(course.root, "report") == 0 and "ana" not in capsys.readouterr().err


def test_a_course_whose_submissions_are_put_away_still_exports(course):
    shutil.rmtree(course.root / "submitted")
    assert totals(course) == {"ana": "6.5", "bo": "6.5"}


def _link(path, target):
    shutil.rmtree(path, ignore_errors=True)
    path.symlink_to(target)


def _without_cells(path):
    nbformat.write(nbformat.v4.new_notebook(), path)


ACCIDENTS = {
    "autograded copy cut short": lambda root: (root / "autograded/ana/quiz/quiz.ipynb").write_text('{"cells": ['),
    "autograded copy a list": lambda root: (root / "autograded/ana/quiz/quiz.ipynb").write_text("[]"),
    "autograded copy emptied": lambda root: _without_cells(root / "autograded/ana/quiz/quiz.ipynb"),
    "autograded copy a folder": lambda root: (root / "autograded/ana/quiz/old.ipynb").mkdir(),
    "no date": lambda root: (root / "submitted/ana/quiz/timestamp.txt").write_text("soon"),
    "linked assignment": lambda root: _link(root / "submitted/ana/quiz", root / "source/quiz"),
    "linked student": lambda root: _link(root / "submitted/ana", root / "source"),
}


@pytest.mark.parametrize("accident", ACCIDENTS)
def test_one_student_never_stops_a_class(course, accident):
    ACCIDENTS[accident](course.root)
    assert totals(course) == {"ana": "", "bo": "6.5"}
    assert cli(course.root, "feedback") == cli(course.root, "report") == 1 and "2.5 / 3" in page(course, "bo")
    ana, bo = quiz.grade(course).results
    assert bo.score == 6.5 and (ana.score == 6.5 if "autograded" in accident else ana.problem.startswith("submitted"))
    assert "Six ways" not in str([path.read_bytes() for path in course.root.glob("[af]*/ana/quiz/*.*")])


def test_a_record_or_page_that_cannot_be_used_stops_nobody_else(course, capsys):
    (record := course.state / "results/quiz/ana.json").unlink(), record.mkdir()
    assert totals(course) == {"ana": "6.5", "bo": "6.5"}
    (course.root / "feedback").mkdir(), (course.root / "feedback/ana").touch()
    assert cli(course.root, "feedback") == 1 and "feedback/ana" in capsys.readouterr().err and page(course, "bo")


@pytest.mark.parametrize(("name", "target"), [("quiz.ipynb", "quiz/quiz.ipynb"), ("a.ipynb", "gone"), ("work", "quiz")])
def test_a_link_in_place_of_the_notebook_is_named(course, name, target):
    path = quiz.hand_in(course, "cy")
    path.unlink()
    path.with_name(name).symlink_to(course.root / "source" / target)
    *others, linked = quiz.grade(course).results
    assert linked.problem.startswith(f"submitted/cy/quiz/{name} is a link") and not any(one.problem for one in others)


def test_a_linked_receipt_is_not_copied(course):
    for name in "submission_secret.txt", "timestamp.txt":
        (course.path("submitted", "quiz", "ana") / name).symlink_to(course.root / "source/quiz/quiz.ipynb")
    quiz.grade(course, force=True)
    cli(course.root, "feedback")
    assert not list(course.root.glob("[af]*/ana/quiz/*.txt"))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems cannot have such names")
@pytest.mark.parametrize("name", ["ren\udce9e", "evil\x1b[2J\x07\x9b\nname"])
def test_an_odd_name_stops_nothing_and_reaches_no_terminal(course, name, capsys):
    quiz.hand_in(course, name).with_name("not\udce9s\x1b.ipynb").write_text("{")
    results = {result.student: result for result in quiz.grade(course).results}
    assert results["bo"].score == 6.5 and (
        "UTF-8" in results[name].problem if "\udce9" in name else results[name].score
    )
    json.dumps([result.to_json() for result in results.values()])
    for command in ["feedback"], ["report"], ["export", "quiz", "--allow-unmarked"], ["deadline", "quiz"]:
        cli(course.root, *command)
        printed = "".join(capsys.readouterr())
        assert printed.replace("\r\n", "").replace("\n", "").isprintable() and "\nname" not in printed
