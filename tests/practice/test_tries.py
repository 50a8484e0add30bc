"""What a draft costs, from an LMS and on Gradescope, with no kernel."""

import json
import subprocess
import sys
import zipfile

import pytest
from support import quiz
from support.lms_course import tree, zipped
from support.small import book_of, cli

from doublesix import practice
from doublesix.course.released import released_assignment
from doublesix.files import scratch_folder, write_atomically
from doublesix.gradescope.results import to_gradescope
from doublesix.grading.submission import mark
from doublesix.practice import gradescope


@pytest.fixture
def course(tmp_path, monkeypatch):
    monkeypatch.setattr(practice, "runner_for", lambda *_: quiz._Runner())
    return quiz.start(tmp_path / "course")


def draft(course, total, why="It is."):
    path = quiz.hand_in(course, "draft", total, why)
    data = path.read_bytes()
    path.unlink()
    return data


def send(course, files, *options, status=0):
    """The pages in the zip that goes back."""
    (download := course.root.parent / "drafts.zip").write_bytes(zipped(files))
    assert cli(course.root, "practice", "quiz", download, *options) == status
    (output,) = course.root.glob("quiz-*-hints.zip")
    with zipfile.ZipFile(output) as pack:
        return {name: pack.read(name).decode() for name in pack.namelist()}


def canvas(course, data, name="quiz.ipynb", *options, status=0):
    return send(course, {f"doejane_101_5001_{name}": data}, *options, status=status)[
        "feedback_101_5001_quiz-hints.html"
    ]


def test_only_new_code_costs_a_try(course):
    first = canvas(course, draft(course, 5))
    assert "Tries left: 2 of 3" in first and "quiz.ipynb: not right yet" in first
    again = canvas(course, draft(course, "5\n", why="YOUR ANSWER HERE"), "renamed.ipynb")
    assert "Tries left: 2 of 3" in again and "quiz.ipynb: not right yet" in again
    assert "still to do:</b> quiz.ipynb" in again
    cut = canvas(course, draft(course, 6)[:300])
    assert "Tries left: 2 of 3" in cut and "<p>quiz.ipynb " in cut and "cannot read" in cut
    assert "Tries left: 1 of 3" in canvas(course, draft(course, 6))
    assert "Tries left: 0 of 3" in canvas(course, draft(course, 8))
    past = canvas(course, draft(course, 7))
    assert "no tries left" in past and "quiz.ipynb:" not in past
    assert "quiz.ipynb: not right yet" in canvas(course, draft(course, 5))
    assert "quiz.ipynb: right so far" in canvas(course, draft(course, 7), "quiz.ipynb", "--tries", 4)


def test_a_changed_module_is_new_code_and_a_changed_output_is_not(course):
    def left(**files):
        files = {f"ada/{name.replace('_', '.')}": data for name, data in files.items()}
        return send(course, files | {"ada/quiz.ipynb": draft(course, 7)})["ada/quiz-hints.html"]

    assert "2 of 3" in left(mine_py="x = 1", out_csv="1")
    assert "2 of 3" in left(mine_py="x = 1", out_csv="2", plot_png="")
    assert "1 of 3" in left(mine_py="x = 2")


def test_after_a_release_the_same_draft_gets_new_hints_for_nothing(course):
    assert "not right yet" in canvas(course, draft(course, 8), "quiz.ipynb", "--tries", 1)
    quiz.release(course, target=8)
    page = canvas(course, draft(course, 8), "quiz.ipynb", "--tries", 1)
    assert "quiz.ipynb: right so far" in page and "0 of 1" in page


def test_a_fault_costs_nothing_and_only_the_instructor_reads_it(course, monkeypatch, capsys):
    with monkeypatch.context() as patch:
        patch.setattr(quiz._Runner, "run", lambda *_: {}["the answer"])
        page = canvas(course, draft(course, 7), status=1)
    assert "3 of 3" in page and "the answer" not in page and "the answer" in capsys.readouterr().err
    assert "2 of 3" in canvas(course, draft(course, 7))


def test_nothing_but_the_tries_is_recorded(course):
    quiz.hand_in(course, "ada", 7)
    quiz.grade(course)
    files = {"ada.ipynb": draft(course, 5), "bo.ipynb": draft(course, 7)}
    before, book = tree(course.root), book_of(course)
    assert sorted(send(course, files)) == ["ada/quiz-hints.html", "bo/quiz-hints.html"]
    changed = {name for name, _ in tree(course.root).items() ^ before.items()}
    assert {name for name in changed if not name.startswith(".doublesix/practice/")} == {"quiz-plain-hints.zip"}
    assert book_of(course) == book


@pytest.mark.parametrize(
    ("name", "page"),
    [
        ("Jane Doe_31_assignsubmission_file/{}.ipynb", "Jane Doe_31_assignsubmission_file/quiz-hints.html"),
        ("Drafts_jdoe_attempt_2025-10-11-09-30-00_{}.ipynb", "jdoe/quiz-hints.html"),
    ],
)
def test_other_systems_know_a_student_whatever_the_file_is_called(course, name, page):
    send(course, {name.format("quiz"): draft(course, 5)})
    assert "1 of 3" in send(course, {name.format("other"): draft(course, 6)})[page]


def test_the_latest_attempt_is_the_draft(course):
    files = {"doejane_101_5001_quiz.ipynb": draft(course, 5), "doejane_101_5002_quiz-1.ipynb": draft(course, 7)}
    assert "quiz.ipynb: right so far" in send(course, files)["feedback_101_5002_quiz-hints.html"]


def test_gradescope_counts_by_the_earlier_results(course, monkeypatch):
    assignment, earlier = released_assignment(course, "quiz"), [{"results": None}, {"results": {"score": 0}}]

    def upload(total):
        files, runner = [quiz.hand_in(course, "ada", total)], quiz._Runner()
        hints = gradescope.UploadHints(2, {"previous_submissions": earlier})
        with scratch_folder() as scratch:
            result = mark(runner, assignment, "student", files, scratch).result
        hints.add(page := to_gradescope(result, "after_published"), result, runner, assignment, files, [])
        earlier.append({"results": json.loads(json.dumps(page))})
        (shown,) = [test for test in page["tests"] if test["visibility"] == "visible"]
        assert "score" not in shown and page["score"] == 4 * (total == 7)
        return shown["output"]

    assert "1 of 2" in upload(5)
    assert "1 of 2" in (again := upload(5)) and "not right yet" in again
    with monkeypatch.context() as patch:
        patch.setattr(gradescope, "SLOW_SECONDS", -1)
        assert "could not give hints" in upload(7)
    assert "0 of 2" in upload(6)
    assert "no tries left" in (past := upload(7)) and "quiz.ipynb:" not in past


def test_options_that_contradict_each_other_are_refused(course, capsys):
    assert cli(course.root, "gradescope", "quiz", "--hints", 2, "--visibility", "visible") == 1
    assert cli(course.root, "practice", "quiz", course.root, "--watch") == 1
    assert capsys.readouterr().err.count("--") >= 2 and not [*course.root.glob("*.zip")]


@pytest.mark.kernel
def test_the_zip_shows_hints_at_once_and_keeps_the_marks_hidden(course):
    assert cli(course.root, "gradescope", "quiz", "--hints", 1) == 0
    with scratch_folder() as root, zipfile.ZipFile(course.root / "quiz-gradescope.zip") as bundle:
        root.chmod(0o755)
        bundle.extractall(root / "source")
        write_atomically(root / "submission/quiz.ipynb", draft(course, 5))
        done = subprocess.run([sys.executable, "-m", "doublesix.cli.autograder", root], capture_output=True, check=True)
    hints, total = json.loads(done.stdout)["tests"]
    assert (hints["visibility"], total["visibility"]) == ("visible", "after_published")
    assert "quiz.ipynb: not right yet" in hints["output"] and "0 of 1" in hints["output"]
