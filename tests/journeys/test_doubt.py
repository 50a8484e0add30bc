"""Where the grader cannot tell, the part waits for a person: under each grader, and wherever marks are shown."""

import json
import shutil

import nbformat
import pytest
from corpus.miniopoly import CARD, GAMES, edit, turn
from support.harness import as_run, grade, lost, notebook, submit, waiting
from support.peer import stock
from support.small import cli, hand_in, marks_of

from doublesix.course.current import standings
from doublesix.course.grade import grade_course
from doublesix.gradescope.results import to_gradescope

ON_A_LAPTOP = "FACTOR = int(open('C:/Users/me/factor.txt').read())\ndef double(x):\n    return x and FACTOR * x"


def saved(path, error=None):
    nb = as_run(nbformat.read(path, 4))
    nb.cells[1].outputs = [nbformat.v4.new_output("error", traceback=[], **error)] if error else []
    nbformat.write(nb, path)


def graded(course, capsys, status):
    assert cli(course.root, "grade", "--json") == status
    printed = capsys.readouterr()
    return {entry["student"]: entry["checks"] for entry in json.loads(printed.out)}, printed.err


def test_a_doubt_is_listed_and_held_back_until_a_person_marks_it(sums, capsys):
    saved(hand_in(sums, "a", double=ON_A_LAPTOP, why=""))
    checks, told = graded(sums, capsys, 1)
    for check in checks["a"][:2]:
        assert (check["status"], check["unmarked"], check["score"], check["fault"]) == ("error", True, 0, "")
        assert "factor.txt" in check["flags"][0] and "a person" in check["message"] and not check["mistakes"]
    assert "a, sums: plain_test, double_test" in told and told.count("FileNotFoundError") == 1
    assert cli(sums.root, "grade") == 1 and "NEEDS A LOOK at double" in capsys.readouterr().out
    assert cli(sums.root, "report") == 1
    report = (sums.root / "report.html").read_text(encoding="utf-8")
    assert "The grader cannot tell" in report and "factor.txt" in report and "Typed in" not in report
    capsys.readouterr()
    assert cli(sums.root, "export", "sums", "--allow-unmarked") == 1
    assert "a,,,,,,,,9,A person must look at" in capsys.readouterr().out.replace('"', "")

    with sums.gradebook() as book:
        for cell, score in ("plain_test", 2), ("double_test", 3), ("why", 0):
            book.find_grade(cell, "sums", "sums", "a").manual_score = score
        book.db.commit()
    checks, _ = graded(sums, capsys, 0)
    assert [(c["status"], c["flags"]) for c in checks["a"][:2]] == [("passed", []), ("partial", [])]
    assert cli(sums.root, "export", "sums") == 0 and "a,,,,5,0,0,5,9," in capsys.readouterr().out


def test_what_failed_for_the_student_too_or_was_never_run_is_a_mistake(sums, capsys):
    hand_in(sums, "unrun", double=ON_A_LAPTOP)
    saved(hand_in(sums, "failed", double=ON_A_LAPTOP), {"ename": "FileNotFoundError", "evalue": "gone"})
    misspelt = {"ename": "ModuleNotFoundError", "evalue": "No module named 'opertor'"}
    saved(hand_in(sums, "misspelt", double="import opertor\ndouble = lambda x: x and opertor.add(x, x)"), misspelt)
    checks, _ = graded(sums, capsys, 0)
    for student, cause in ("unrun", "factor.txt"), ("failed", "factor.txt"), ("misspelt", "import opertor"):
        assert all(c["status"] == "failed" and cause in c["message"] for c in checks[student][:2])


def test_installing_the_missing_library_settles_it(sums, capsys, tmp_path, monkeypatch):
    hand_in(sums, "a", double="import twice\ndouble = lambda x: twice.of(x)")
    assert "`twice`" in graded(sums, capsys, 1)[1]
    (tmp_path / "library").mkdir()
    (tmp_path / "library/twice.py").write_text("def of(x):\n    return 2 * x\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "library"), prepend=":")
    assert [check["score"] for check in graded(sums, capsys, 0)[0]["a"]] == [2, 4, 0]


def test_a_judge_may_doubt_and_what_is_certain_counts_on_gradescope_and_under_nbgrader(sums):
    (sums.checks / "sums/judges.py").write_text(
        "from doublesix.checking import Verdict\ndef double(case):\n    return Verdict(0.25, doubt='It is smudged.')\n"
    )
    hand_in(sums, "a")
    page = to_gradescope(grade_course(sums).results[0], "hidden")
    assert page["score"] == 3 and page["extra_data"]["needs_instructor"]
    assert page["tests"][1]["name"] == "double (double_test) (needs a look)"
    assert "NEEDS A LOOK. It is smudged." in page["tests"][1]["output"]
    assert "sums/double_test" in marks_of(sums, "sums")["a"].unmarked
    assert stock(sums.root, "autograde", "sums", "--force").returncode == 0
    assert marks_of(sums, "sums")["a"].total == 3
    assert [*standings(sums, "sums")[0].doubts] == ["It is smudged."]


def test_stock_nbgrader_carries_on_too_and_says_what_needs_a_look(course):
    answers = turn(before="from google.colab import files\n%matplotlib qt\nprint 'hello'\n")
    answers["bankruptcy"] = "p_bankrupt = final_cash.count(0) / GAMES_IN_A_DELETED_CELL"
    submit(course, "a", "miniopoly", as_run(notebook("miniopoly", answers)))
    done = stock(course.root, "autograde", "miniopoly")
    assert done.returncode == 0 and "miniopoly.bankruptcy needs a look" in done.stderr
    assert marks_of(course, "miniopoly")["a"].total == 24
    assert waiting(standings(course, "miniopoly")[0]) == {"bankruptcy"}


def test_the_parts_that_need_a_doubt_wait_with_it():
    result = grade("miniopoly", turn((CARD, f"np.asscalar(np.array({CARD}))")), ran=True)
    assert waiting(result) == {"turn", "games", "histogram", "bankruptcy"}
    assert len(result.doubts) == 1


def test_a_mistake_beside_a_doubt_is_still_named():
    answers = turn(("cash += 200", "cash += 100"), before="import os, nonesuch\nos.chdir('C:/Users/me')\n")
    answers["games"] = edit(GAMES, ("final_cash =", "print(miniopoly_game(deleted))\nfinal_cash ="))
    answers["histogram"] = "plt.hist(final_cash, bins=deleted)\nplt.xlabel('Cash')"
    result = grade("miniopoly", answers, ran=True)
    assert waiting(result) == {"histogram"}
    assert [check.part for check in result.checks if check.mistakes] == ["turn"]
    assert "nonesuch" not in result.checks[0].message


@pytest.mark.parametrize(
    ("plot", "waits"),
    [
        ("plt.rc('nonesuch', size=1)\nplt.hist(final_cash)\nplt.savefig('C:/me/plot.png')", False),
        ("plt.hist(final_cash)\nplt.xlabel(deleted)", True),
        ("import nonesuch\nnonesuch.histogram(final_cash)", True),
        ("import nonesuch", False),
    ],
)
def test_a_plot_waits_only_for_a_line_that_would_have_drawn(plot, waits):
    result = grade("miniopoly", {"histogram": plot}, ran=True)
    assert (waiting if waits else lost)(result) == {"histogram"}


def test_bars_left_by_a_call_that_failed_earn_nothing():
    result = grade("miniopoly", {"histogram": "plt.hist(final_cash, normed=True)\nplt.xlabel('Cash')"})
    assert lost(result) == {"histogram"} and "normed" in result.checks[2].message


@pytest.mark.parametrize(("ran", "status"), [(True, "error"), (False, "failed")])
def test_a_file_that_could_be_written_only_on_the_students_machine_waits_for_a_person(sums, ran, status):
    shutil.rmtree(sums.checks / "sums")
    (sums.checks / "sums.py").write_text(
        "from doublesix.checking import column, observes, right_array\n"
        "double = observes(column('x', 'x.csv'))(lambda case: right_array(case.evidence, [1, 2]))\n"
    )
    older = "import pandas\npandas.Series([1, 2], name='x').to_csv('x.csv', line_terminator='')"
    path = hand_in(sums, "a", double=older)
    if ran:
        saved(path)
    assert grade_course(sums).results[0].checks[1].status == status
