"""Decisions: what they save, what they settle, and what keeps them from overwriting each other."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import quiz
from support.small import write_master

from doublesix.course.current import standings
from doublesix.course.folder import Course
from doublesix.course.gradebook import read_comments
from doublesix.course.marking import Conflict, Decision, Marking, State
from doublesix.course.marking.rubric_changes import consequences
from doublesix.course.provenance import tracker
from doublesix.errors import Refusal
from doublesix.release import draft, proof, publish, release

WHY, TEST = "quiz/why", "quiz/total_test"
SCHEME = "- 1 point: counts the ways\n- 2 points: compares them with the other totals\n\nBe kind."


def drafted(course, scheme=SCHEME, **changes):
    cells = quiz.cells(**changes)
    cells[3].source += f"\n### BEGIN MARK SCHEME\n{scheme}\n### END MARK SCHEME"
    write_master(course.root, "quiz", cells)
    return draft(course, "quiz")


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = quiz.start(tmp_path_factory.mktemp("quiz"))
    publish(course, drafted(course))
    for student in "ana", "bo":
        quiz.hand_in(course, student, why=f"So says {student}.")
    quiz.grade(course)
    return course.root


@pytest.fixture
def course(graded, tmp_path):
    return Course(shutil.copytree(graded, tmp_path / "course"))


@pytest.fixture
def marking(course):
    return Marking(course, "quiz")


def give(marking, student, points, key=WHY, seen=None, **more):
    seen = seen or marking.states()[student, key]
    return marking.give([(Decision(student, key, points, who="ta", **more), seen.version, seen.answer)])[0]


def tick(marking, student, *numbers, **more):
    items = marking.rubrics()[WHY].items
    return give(marking, student, 0, items=[items[number].id for number in numbers], **more)


def undo(marking, student, earlier, key=WHY):
    more = {name: getattr(earlier, name) for name in ("items", "comment", "why", "stale")}
    return give(marking, student, earlier.points, key, **more)


def checks(course, key=WHY):
    return {r.student: c for r in standings(course, "quiz") for c in r.checks if f"quiz/{c.id}" == key}


def earned(course, student="ana"):
    check = checks(course)[student]
    return check.score, [line.earned for line in check.rubric]


def test_a_decision_is_in_the_gradebook_the_history_and_the_results(course, marking):
    state = tick(marking, "ana", 1, comment="Count them.")
    assert state == marking.states(WHY)["ana", WHY] and (state.points, state.who) == (2, "ta")
    assert quiz.in_formgrader(course, "ana", "why") == (2, False)
    with course.gradebook() as book:
        assert book.find_comment("why", "quiz", "quiz", "ana").comment == "Count them."
    (only,) = marking.history()
    assert (only.student, only.points, only.who) == ("ana", 2, "ta") and only.when.endswith("+00:00")
    told = standings(course, "quiz")[0].to_json()["checks"][1]
    assert told["comment"] == "Count them."
    assert told["rubric"][0] == {"text": "counts the ways", "points": 1, "earned": False}
    give(marking, "ana", None)
    assert quiz.in_formgrader(course, "ana", "why") == (None, True) and len(marking.history("ana", WHY)) == 2


def test_the_formgrader_wins_and_its_mark_is_a_plain_score(course, marking):
    seen = tick(marking, "ana", 1)
    quiz.mark(course, "ana", "why", 2.5)
    now = give(marking, "ana", 1, seen=seen).state
    assert (now.points, now.items, now.who) == (2.5, None, "") and earned(course) == (2.5, [])
    quiz.mark(course, "ana", "why", 2.5, comment="Mine.")
    assert give(marking, "ana", 1, seen=now).state.comment == "Mine."


@pytest.mark.parametrize("points", [-1, 3.5, float("nan"), float("inf")])
def test_points_out_of_range_save_nothing_of_their_batch(marking, points):
    seen = marking.states(WHY)
    batch = [
        (Decision(*at, mark), seen[at].version, seen[at].answer) for at, mark in zip(seen, [1, points], strict=True)
    ]
    with pytest.raises(Refusal, match="from 0 to 3"):
        marking.give(batch)
    assert marking.states(WHY) == seen and not marking.history()


@pytest.mark.parametrize("grader", [quiz.grade, lambda course: quiz.nbgrader_autograde(course, "ana")])
def test_a_mark_for_an_answer_that_has_changed_is_a_conflict(course, marking, grader):
    seen = marking.states()["ana", WHY]
    quiz.hand_in(course, "ana", why="Other.")
    grader(course)
    conflict = give(marking, "ana", 3, seen=seen)
    assert isinstance(conflict, Conflict) and checks(course)["ana"].unmarked
    assert give(marking, "ana", 1, seen=conflict.state).points == checks(course)["ana"].score == 1


def test_the_same_points_settle_a_stale_mark_and_undo_holds_it_back_again(course, marking):
    tick(marking, "ana", 0, 1, comment="Good.")
    quiz.hand_in(course, "ana", why="Other.")
    quiz.grade(course)
    stale, before = marking.states()["ana", WHY], checks(course)["ana"]
    assert stale.stale and before.stale and not before.comment and not before.rubric
    settled = tick(marking, "ana", 0, 1)
    assert earned(course) == (3, [True, True]) and quiz.in_formgrader(course, "ana", "why") == (3, False)
    give(marking, "ana", None)
    undo(marking, "ana", settled), undo(marking, "ana", stale)
    assert checks(course)["ana"] == before and quiz.in_formgrader(course, "ana", "why") == (3, True)


def test_undo_puts_back_even_a_stale_mark_above_its_maximum(course, marking):
    give(marking, "ana", 3)
    quiz.nbgrader_release(course, why=2)
    stale = marking.states()["ana", WHY]
    assert not give(marking, "ana", 2).stale
    assert undo(marking, "ana", stale).points == 3 and checks(course)["ana"].stale


def test_the_first_command_after_stock_nbgrader_changes_a_maximum_holds_the_mark_back(course, marking):
    give(marking, "ana", 2)
    quiz.nbgrader_release(course, why=2)
    assert checks(course)["ana"].stale


def test_of_markers_who_saw_the_same_mark_exactly_one_saves(course, marking):
    seen, line = marking.states()["ana", WHY], threading.Barrier(6)

    def race(points):
        line.wait()
        return give(marking, "ana", points, seen=seen)

    with ThreadPoolExecutor(6) as markers:
        (won,) = [one for one in markers.map(race, [0, 0.5, 1, 1.5, 2, 3]) if isinstance(one, State)]
    assert [one.points for one in marking.history()] == [won.points] == [checks(course)["ana"].score]


@pytest.mark.parametrize("changed", [False, True])
@pytest.mark.parametrize("moment", ["before", "between", "swapping"])
def test_a_decision_during_a_grade_is_neither_lost_nor_taken_for_the_new_answer(
    course, marking, monkeypatch, moment, changed
):
    """A desk looks at the class and saves a mark: before the result is recorded, halfway, or as the files move."""
    give(marking, "ana", 1)
    quiz.hand_in(course, "ana", "3 + 4", "Other." if changed else "So says ana.")
    seen, real, calls, saved = marking.states()["ana", WHY], (tracker.Tracker._hold, tracker.swap_in), [], []
    desk = threading.Thread(target=lambda: saved.append(give(Marking(course, "quiz"), "ana", 2, seen=seen)))

    def hold(self, student):
        if threading.current_thread() is not desk:
            calls.append(student)
            if (moment, len(calls)) in [("before", 1), ("between", 2)]:
                desk.start(), desk.join()
        return real[0](self, student)

    def swap_in(*folders):
        if moment == "swapping":
            desk.start(), desk.join(0.2)
        real[1](*folders)

    monkeypatch.setattr(tracker.Tracker, "_hold", hold)
    monkeypatch.setattr(tracker, "swap_in", swap_in)
    quiz.grade(course, student="ana")
    desk.join()
    refused = changed and moment == "swapping"
    assert isinstance(saved[0], Conflict) == refused
    assert quiz.in_formgrader(course, "ana", "why") == (1 if refused else 2, changed)
    assert checks(course)["ana"].stale == changed


def test_a_stale_mark_that_is_settled_during_a_grade_stays_settled(course, marking):
    give(marking, "ana", 1)
    quiz.hand_in(course, "ana", why="Other.")
    quiz.grade(course)
    record = tracker.Tracker.record
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tracker.Tracker, "record", lambda *all: (give(marking, "ana", 1), record(*all)))
        assert not quiz.grade(course, student="ana", force=True).results[0].stale


def test_an_items_points_change_for_everyone_who_has_it_up_to_the_maximum(course, marking):
    tick(marking, "ana", 0, 1, comment="Good."), tick(marking, "bo", 0)
    first, master = marking.rubrics()[WHY].items[0].id, (course.root / "source/quiz/quiz.ipynb").read_bytes()
    assert marking.set_points(WHY, first, 1.5, "prof") == ["bo"]
    assert (earned(course), earned(course, "bo")) == ((3, [True, True]), (1.5, [True, False]))
    assert marking.set_points(WHY, first, 0.5, "prof") == ["ana", "bo"]
    assert [(one.student, one.points) for one in marking.history() if one.who == "prof"] == [
        ("", None), ("bo", 1.5), ("", None), ("ana", 2.5), ("bo", 0.5),
    ]  # fmt: skip
    assert (course.root / "source/quiz/quiz.ipynb").read_bytes() == master
    publish(course, drafted(course))
    assert earned(course)[0] == 2.5 and checks(course)["ana"].comment == "Good." and quiz.grade(course).ran == 0
    for item, points in (first, 4), ("gone", 1):
        with pytest.raises(Refusal):
            marking.set_points(WHY, item, points, "prof")


def test_an_items_new_points_settle_no_stale_mark(course, marking):
    tick(marking, "ana", 0)
    quiz.hand_in(course, "ana", why="Other.")
    quiz.grade(course)
    marking.set_points(WHY, marking.rubrics()[WHY].items[0].id, 0.5, "prof")
    assert checks(course)["ana"].stale and quiz.in_formgrader(course, "ana", "why") == (0.5, True)


@pytest.mark.parametrize(
    ("scheme", "told", "after"),
    [
        ("- 2 points: compares them with the other totals\n- 1 point: counts the ways", "", (1, [False, True])),
        (SCHEME.replace("counts the", "counts all the"), 'becomes "counts all the ways"', (1, [True, False])),
        (SCHEME.replace("1 point", "1.5 points").replace("2 p", "1.5 p"), "from 1 to 1.5", (1.5, [True, False])),
        (SCHEME.replace("counts the ways", "is brief"), '"counts the ways" is taken out', (1, [])),
        (SCHEME.replace("1 point", "0.5 points: is brief\n- 0.5 points"), '"is brief" is added', (1, [])),
    ],
)
def test_a_release_says_what_a_changed_rubric_does_to_marks_and_runs_nothing(course, marking, scheme, told, after):
    tick(marking, "ana", 0)
    proved = drafted(course, scheme)
    said = " ".join(consequences(course, "quiz", proved.rubrics))
    assert told in said and bool(said) == bool(told)
    assert Marking(course, "quiz").rubrics()[WHY].items[0][1:] == ("counts the ways", 1)
    publish(course, proved)
    assert quiz.grade(course).ran == 0 and earned(course) == after
    assert told in marking.history()[-1].note


def test_a_rubric_that_would_change_marks_is_released_only_when_accepted(course, marking, monkeypatch):
    monkeypatch.setattr("doublesix.release.prove", lambda course, drafts: {})
    tick(marking, "ana", 0)
    drafted(course, "- 2 points: counts the ways\n- 1 point: compares them with the other totals")
    with pytest.raises(Refusal, match="goes from 1 to 2"):
        release(course)
    assert earned(course)[0] == 1
    release(course, accept=True)
    assert earned(course)[0] == 2


def test_a_marker_who_has_not_seen_a_new_item_gets_a_conflict(course, marking):
    seen, items = marking.states()["ana", WHY], [item.id for item in marking.rubrics()[WHY].items]
    publish(course, drafted(course, f"- 1 point: is brief\n{SCHEME}"))
    assert isinstance(give(marking, "ana", 3, seen=seen, items=items), Conflict)


@pytest.mark.parametrize(("scheme", "told"), [(SCHEME, 0), ("1 for this, 2 for that.", 0), ("- 2 points: all", 1)])
def test_a_release_warns_of_items_that_do_not_add_up(course, scheme, told):
    said = [one.text for one in proof.rubrics_add_up(drafted(course, scheme))]
    assert len(said) == told and all("worth 3, but its rubric's items add up to 2" in text for text in said)


def test_a_rubric_that_we_never_released_comes_from_the_master_and_prose_is_a_plain_score(course):
    with course.gradebook() as book:
        book.db.connection().exec_driver_sql("DROP TABLE doublesix_rubrics")
        book.db.commit()
    drafted(course, "1 for this, 2 for that.")
    marking = Marking(course, "quiz")
    assert marking.rubrics() == {WHY: ([], "1 for this, 2 for that.")}
    assert give(marking, "ana", 2.5, items=[]).items is None and earned(course) == (2.5, [])


def test_decisions_follow_a_renamed_student_and_notebook_and_a_cell_that_comes_back(course, marking):
    tick(marking, "ana", 1)
    (course.root / "submitted/ana").rename(course.root / "submitted/anna")
    assert earned(course, "anna") == (2, [False, True])
    write_master(course.root, "quiz", quiz.cells()[:3])
    publish(course, draft(course, "quiz"))
    assert not marking.rubrics()
    publish(course, drafted(course))
    master = course.root / "source/quiz/quiz.ipynb"
    master.rename(master.with_stem("exam"))
    publish(course, draft(course, "quiz"))
    check = quiz.grade(course).results[0].checks[1]
    assert (check.notebook, check.score, [line.earned for line in check.rubric]) == ("exam", 2, [False, True])
    assert [(one.student, one.key) for one in marking.history()] == [("anna", "exam/why")]


@pytest.mark.parametrize("key", [WHY, TEST])
def test_a_comment_with_no_mark_is_held_back_while_its_answer_is_another(course, marking, key):
    give(marking, "ana", None, key, comment="Say more.")
    for work, comment in ({"total": "3 + 4", "why": "Other."}, ""), ({"why": "So says ana."}, "Say more."):
        quiz.hand_in(course, "ana", **work)
        quiz.grade(course)
        assert checks(course, key)["ana"].comment == comment and marking.states()["ana", key].comment == "Say more."


def test_an_old_comment_from_the_formgrader_goes_out_only_once_it_is_edited(course):
    def sent(comment=None):
        with course.gradebook() as book:
            if comment:
                book.find_comment("total", "quiz", "quiz", "ana").manual_comment = comment
                book.db.commit()
            return read_comments(book, "quiz").get(("ana", "quiz"))

    assert sent("Add them.") == {"total": "Add them."}
    quiz.hand_in(course, "ana", "3 + 4")
    quiz.grade(course)
    assert sent() is None and sent("Better.") == {"total": "Better."}


def test_a_mark_on_a_missing_answer_does_not_hang_on_the_words_that_stand_in_for_it(course, marking, monkeypatch):
    quiz.release(course, more=True)
    quiz.grade(course)
    give(marking, "ana", 1, "quiz/more")
    monkeypatch.setattr("doublesix.repair.answers.FOR_MARKER", "*Pas de réponse ici.*")
    assert not quiz.grade(course, force=True).results[0].stale
    quiz.hand_in(course, "ana", "3 + 4", "So says ana.")
    assert [check.id for check in quiz.grade(course).results[0].stale] == ["more"]
