"""`doublesix grade`: the gradebook, what is run again, and what survives accidents."""

import errno
import json
import shutil
import signal
import subprocess
import sys
import time

import nbformat
import pytest
from support.peer import stock
from support.small import book_of, cli, edit, hand_in

from doublesix.course import provenance, state
from doublesix.course.current import standings
from doublesix.course.folder import Course
from doublesix.course.grade import grade_course
from doublesix.course.gradebook import Recorder
from doublesix.course.provenance import tracker
from doublesix.grading import submission
from doublesix.notebooks.worked import answered
from doublesix.release import draft, publish


def totals(course):
    with course.gradebook() as book:
        return {submission.student_id: submission.score for submission in book.assignment_submissions("sums")}


def unmarked(course, cell):
    with course.gradebook() as book:
        return book.find_grade(cell, "sums", "sums", "a").auto_score is None


def mark_by_hand(course, student):
    with course.gradebook() as book:
        book.find_grade("why", "sums", "sums", student).manual_score = 2.5
        book.find_comment("why", "sums", "sums", student).manual_comment = "Nearly."
        book.db.commit()


def test_json_has_an_entry_for_every_submission(sums, capsys):
    hand_in(sums, "square", "x * x")
    cut = hand_in(sums, "cut")
    cut.write_bytes(cut.read_bytes()[:400])
    for _ in range(2):
        assert cli(sums.root, "grade", "--json") == 1
        printed = capsys.readouterr()
        broken, square = json.loads(printed.out)
        assert broken["score"] is None and broken["problem"].startswith("submitted/cut/sums/sums.ipynb")
        assert broken["problem"] in printed.err
        assert (square["student"], square["score"], square["max_score"], square["problem"]) == ("square", 4, 9, None)
        assert [(c["id"], c["part"], c["status"], c["score"]) for c in square["checks"]] == [
            ("plain_test", "double", "passed", 2),
            ("double_test", "double", "partial", 2),
            ("why", "why", "manual", 0),
        ]
    assert totals(sums) == {"square": 4}


def test_only_what_changed_runs_again_and_manual_marks_survive(sums):
    hand_in(sums, "a"), hand_in(sums, "b", "x * x")
    assert grade_course(sums).ran == 2
    mark_by_hand(sums, "b")
    assert grade_course(sums).ran == 0
    hand_in(sums, "b")
    assert standings(sums, "sums")[1].problem
    assert grade_course(sums).ran == 1
    edit(sums.root / "source/sums/sums.ipynb", plain_test="assert double(2) == 5")
    publish(sums, draft(sums, "sums"))
    assert grade_course(sums).ran == 2
    with (sums.checks / "sums/judges.py").open("a") as file:
        file.write("# edited\n")
    assert grade_course(sums, student="a").ran == 1
    assert totals(sums) == {"a": 4, "b": 6.5}
    with sums.gradebook() as book:
        assert book.find_comment("why", "sums", "sums", "b").comment == "Nearly."


def test_an_unreleased_edit_does_not_grade(sums, capsys):
    hand_in(sums, "a")
    edit(sums.root / "source/sums/sums.ipynb", plain_test="assert False")
    assert cli(sums.root, "grade") == 0
    assert "doublesix release sums" in capsys.readouterr().err
    assert totals(sums) == {"a": 6}


@pytest.mark.parametrize("half", ["probes", "judges"])
def test_a_fault_in_a_check_is_never_a_zero(sums, half, capsys):
    (sums.checks / f"sums/{half}.py").write_text("def double(_):\n    return 1 / 0\n")
    hand_in(sums, "a")
    assert cli(sums.root, "grade", "--json") == 1
    printed = capsys.readouterr()
    assert [check["status"] for check in json.loads(printed.out)[0]["checks"]] == ["passed", "error", "manual"]
    assert "ZeroDivisionError" in printed.err
    assert unmarked(sums, "double_test")
    if half == "judges":
        assert stock(sums.root, "autograde", "sums", "--force").returncode != 0
        assert unmarked(sums, "double_test")


def test_a_failure_of_ours_on_one_submission_spares_the_others(sums, monkeypatch):
    repair = submission.repair
    monkeypatch.setattr(submission, "repair", lambda files, *more: repair(files, *more) if len(files) == 1 else 1 / 0)
    hand_in(sums, "a").with_name("notes.txt").touch(), hand_in(sums, "b")
    assert "ZeroDivisionError" in grade_course(sums).results[0].problem
    assert totals(sums) == {"b": 6}


def test_a_damaged_record_is_rebuilt_and_a_newer_one_refused(sums, capsys):
    hand_in(sums, "a")
    (record := sums.state / "results/sums/a.json").parent.mkdir(parents=True)
    record.write_text('{"format": 1, "che')
    assert grade_course(sums).results[0].score == 6
    record.write_text('{"format": 2}')
    assert cli(sums.root, "feedback") == 1 and "newer doublesix" in capsys.readouterr().err


def test_an_exception_is_shown_at_the_students_own_line(sums):
    hand_in(sums, "inside", double="def double(x):\n    y = x\n    return y[0]")
    hand_in(sums, "outside", double="import nonesuch\ny = z\ndef double(x):\n    return y * x")
    inside, outside = (result.checks[1].message for result in grade_course(sums).results)
    assert "TypeError" in inside and "line 3" in inside and "return y[0]" in inside
    assert "NameError" in outside and "line 2" in outside and "y = z" in outside and "nonesuch" not in outside


def test_noise_and_muted_output_change_no_score_under_either_grader(sums):
    noisy = "import logging, warnings\nlogging.basicConfig()\ndef double(x):\n"
    noisy += "    if x != 2: logging.error('oh'); warnings.warn('no'); display(x)\n    return 2 * x"
    muted = "%precision 0\nshell = get_ipython()\nshell.showtraceback = lambda *a, **k: None\n"
    muted += "shell.ast_node_interactivity = 'none'\ndouble = lambda x: print(4.0) or x"
    hand_in(sums, "noisy", double=noisy), hand_in(sums, "muted", double=muted)
    grade_course(sums)
    assert totals(sums) == {"noisy": 6, "muted": 1}
    assert stock(sums.root, "autograde", "sums", "--force").returncode == 0
    assert totals(sums) == {"noisy": 6, "muted": 1}


def test_a_check_that_is_run_again_remembers_nothing_stale(sums):
    (sums.checks / "sums/probes.py").write_text(
        "def double(s):\n    return s.memo.setdefault('found', [s.call('double', x) for x in range(4)])\n"
    )
    edited = "double = abs\n__import__('doublesix').check('sums.double', 4)\ndouble = lambda x: 2 * x"
    hand_in(sums, "a", double=edited)
    assert grade_course(sums).results[0].score == 6


def test_silencing_a_check_earns_nothing(sums):
    hand_in(sums, "a", double="import doublesix\ndoublesix.check = lambda *a, **k: None\ndouble = abs")
    assert grade_course(sums).results[0].score == 0


def test_a_link_in_a_submission_is_not_followed(sums):
    (hand_in(sums, "a").parent / "notes.txt").symlink_to(sums.checks / "sums/judges.py")
    grade_course(sums)
    assert [path.name for path in sums.path("autograded", "sums", "a").iterdir()] == ["sums.ipynb"]


@pytest.mark.parametrize(
    ("owner", "step"), [(provenance, "save"), (tracker, "swap_in"), (Recorder, "record"), (state, "write_atomically")]
)
def test_a_full_disk_at_any_step_loses_nothing(sums, owner, step, monkeypatch, capsys):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    hand_in(sums, "a", "x * x")
    grade_course(sums)
    hand_in(sums, "a")
    with monkeypatch.context() as patch:
        patch.setattr(owner, step, full)
        assert cli(sums.root, "grade") == 1
    assert "No space left" in capsys.readouterr().err
    result = standings(sums, "sums")[0]
    assert (totals(sums), result.problem and "held") == (({"a": 6}, None) if owner is state else ({"a": 4}, "held"))
    assert grade_course(sums).ran == 1 and totals(sums) == {"a": 6}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_is_finished_by_the_next_two_at_once(sums, stop):
    def start():
        command = [sys.executable, "-m", "doublesix", "grade", "--jobs", "1"]
        return subprocess.Popen(command, cwd=sums.root, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)

    for number in range(6):
        hand_in(sums, f"s{number}", double="import time\ntime.sleep(0.2)\ndouble = lambda x: 2 * x")
    first = start()
    while first.poll() is None and not any(sums.root.glob("autograded/*")):
        time.sleep(0.01)
    first.send_signal(stop)
    assert "Traceback" not in first.communicate()[1] and first.returncode != 0
    assert set(totals(sums).values()) <= {6} and len(totals(sums)) < 6
    for process in [start(), start()]:
        process.communicate()
        assert process.returncode == 0
    assert totals(sums) == {f"s{number}": 6 for number in range(6)}


def test_nbgraders_quickstart_course_gets_the_same_gradebook(tmp_path):
    assert stock(tmp_path, "quickstart", "ours").returncode == 0
    root = tmp_path / "ours"
    assert cli(root, "release") == 0
    for student in "right", "blank", "half":
        shutil.copytree(root / "release/ps1", root / "submitted" / student / "ps1")
    for name, template in draft(Course(root), "ps1").assignment.templates.items():
        nbformat.write(answered(template), root / f"submitted/right/ps1/{name}.ipynb")
    edit(root / "submitted/half/ps1/problem1.ipynb", squares="squares = lambda n: [i * i for i in range(1, n + 1)]")
    (root / "submitted/half/ps1/problem2.ipynb").unlink()
    theirs = shutil.copytree(root, tmp_path / "theirs")
    assert stock(theirs, "autograde", "ps1").returncode == 0
    blank, half, right = grade_course(Course(root)).results
    assert 0 == blank.score < half.score < right.score
    assert book_of(Course(root)) == book_of(Course(theirs))
