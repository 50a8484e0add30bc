"""What the desk shows, as plain data."""

import json
import random
import shutil

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell, new_notebook
from support import marking, quiz
from support.marking import MORE, TEST, WHY
from support.small import KERNEL, cell

from doublesix.course.folder import Course
from doublesix.desk import Desk
from doublesix.desk.order import by_likeness
from doublesix.desk.outline import outline
from doublesix.errors import Refusal
from doublesix.notebooks.cells import cell_id, is_test
from doublesix.pages import markup
from doublesix.release import draft, publish


def entries(desk, queue):
    names, reply = desk.names(), desk.queue(queue)
    return {names[one["submission"]][3:]: one | reply["marks"][one["id"]] for one in reply["entries"]}


def groups(desk, key):
    found = entries(desk, key)
    return {
        frozenset(who for who in found if found[who]["group"] == one["group"]) for one in found.values() if one["group"]
    }


@pytest.mark.parametrize(
    ("key", "about", "whole"),
    [
        ("miniopoly/trust", "bankruptcy bankruptcy_test", False),
        ("monopoly/jail_written", "jail jail_test jail_plot jail_plot_test", False),
        ("monopoly/income_written", "income income_test", False),
        ("demere/report", "main main_test analyze analyze_test", True),
        ("demere/comments", "simulate rolls_test rounds_test analyze analyze_test main main_test", True),
    ],
)
def test_a_question_is_about_the_code_of_its_section_and_what_its_prompt_names(released, key, about, whole):
    part = outline(Course(released), key.partition("/")[0])[key]
    cells = [part.master[at] for at in part.about if part.master[at].cell_type == "code"]
    own = [
        cell_id(one) for one in cells if one.metadata.nbgrader.solution or is_test(one) and one.metadata.nbgrader.points
    ]
    assert (own, part.whole) == (about.split(), whole)
    assert part.prompt and "MARK SCHEME" not in json.dumps(part.shown({}))


def test_each_thing_that_needs_a_person_is_in_its_queue_with_its_evidence(group):
    quiz.mark(group, "st-dan", "why", 1)
    marking.hand_in(group, "st-dan", "6  # one short", "Seven is likeliest.")
    marking.grade(group, student="st-dan")
    desk = Desk(group, "quiz")
    found = {name: entries(desk, name) for name in ("doubts", "stale", "flags", "faults")}
    assert [[*queue] for queue in found.values()] == [["fay"], ["dan"], ["eve"], ["gus"]]
    assert "- Dice are fair" in found["stale"]["dan"]["stale"]["lines"]
    for name, who, evidence in (
        ("doubts", "fay", "a library"),
        ("flags", "eve", "typed in"),
        ("faults", "gus", "ZeroDiv"),
    ):
        assert evidence in json.dumps(desk.work(found[name][who]["submission"], TEST)["findings"])
    assert "st-" not in json.dumps([desk.shown_parts(), *map(desk.queue, [WHY, TEST, *found])])


def test_the_same_answer_is_one_group_only_where_what_it_is_about_agrees(group):
    desk = Desk(group, "quiz")
    assert groups(desk, WHY) == {frozenset({"ana", "ben"}), frozenset({"cat"})}, "cat's check found a mistake"
    assert max(groups(desk, MORE), key=len) == {"cat", "dan"}, "it is about all the code, which only they share"


def test_an_answer_that_goes_on_in_an_added_cell_is_shown_whole_and_marked_alone(group):
    path = group.path("autograded", "quiz", "st-ben") / "quiz.ipynb"
    notebook = nbformat.read(path, 4)
    notebook.cells.insert(5, new_markdown_cell("## My own heading\nOr rather five."))
    nbformat.write(notebook, path)
    desk = Desk(group, "quiz")
    assert max(map(len, groups(desk, WHY))) == 1
    assert "Or rather five." in desk.work(entries(desk, WHY)["ben"]["submission"], WHY)["answer"][1]


def test_similar_answers_follow_each_other():
    rng = random.Random(1)
    topics = [[f"{topic}w{n}" for n in range(12)] for topic in "abcde"]
    texts = [" ".join(["the", "dice", *rng.sample(topics[n % 5], 8)]) for n in range(1000)]
    order = by_likeness(tuple(texts))
    assert sorted(order) == list(range(1000))
    assert sum(one % 5 != other % 5 for one, other in zip(order, order[1:], strict=False)) == 4
    assert (by_likeness(()), by_likeness(("", "?")), sorted(by_likeness(("", "a")))) == ([], [0, 1], [0, 1])


def test_a_change_that_is_sent_twice_is_no_conflict_and_a_bad_one_holds_up_no_other(group):
    desk = Desk(group, "quiz")
    found = entries(desk, WHY)
    changes = [found["ana"] | {"points": 2}, found["dan"] | {"points": 9}, found["eve"] | {"submission": "gone"}]
    for _ in range(2):
        assert [bool(reply["conflict"]) for reply in desk.give(changes, "Mo")] == [False, True, True]
    assert desk.give([found["ana"] | {"points": 1}], "Jo")[0]["mark"]["points"] == 2
    assert [(one["who"], one["points"]) for one in desk.history(found["ana"]["submission"], WHY)] == [("Mo", 2)]


def test_a_removed_an_ungraded_and_a_damaged_submission_stop_nobody_else(group):
    shutil.rmtree(group.path("submitted", "quiz", "st-gus"))
    marking.hand_in(group, "st-new", "7", "Late.")
    (group.path("autograded", "quiz", "st-ana") / "quiz.ipynb").write_text("{")
    desk = Desk(group, "quiz")
    found = entries(desk, WHY)
    assert sorted(found) == ["ana", "ben", "cat", "dan", "eve", "fay"]
    assert "not graded, and so not here: 1" in desk.queue(WHY)["notes"][0]
    with pytest.raises(Refusal, match="damaged"):
        desk.work(found["ana"]["submission"], WHY)


def test_any_nbgrader_assignment_can_be_marked(tmp_path):
    """Two notebooks, a code cell and a task marked by hand, a prompt with no id, and graded by stock nbgrader."""
    task = cell("tidy", "Read-only", "Keep your code tidy.", 2, markdown=True)
    task.metadata.nbgrader.task = True
    code = cell("loop", "Manually graded answer", "### BEGIN SOLUTION\nn = 36\n### END SOLUTION", 1)
    course = quiz.start(tmp_path)
    second = new_notebook(cells=[new_markdown_cell("Write a loop."), code, task], metadata=KERNEL)
    nbformat.write(second, course.path("source", "quiz") / "extra.ipynb")
    publish(course, draft(course, "quiz"))
    for student in "st-ana", "st-ben":
        quiz.hand_in(course, student)
    code.source = "mine = 35"
    nbformat.write(
        new_notebook(cells=[second.cells[0], code, task], metadata=KERNEL),
        course.path("submitted", "quiz", "st-ana") / "extra.ipynb",
    )
    quiz.nbgrader_autograde(course, "*")

    desk = Desk(course, "quiz")
    parts, reply = desk.shown_parts(), desk.queue("extra/loop")
    assert [(one["title"], one["done"]) for one in reply["queues"] if one["kind"] == "question"] == [
        ("extra: loop", 1), ("extra: tidy", 1), ("quiz: why", 0),
    ]  # fmt: skip
    assert "Write a loop." in parts["extra/loop"]["prompt"] and "36" in parts["extra/loop"]["model"]
    assert reply["rubrics"]["extra/loop"]["items"] == []
    ana, ben = (entries(desk, "extra/loop")[who] for who in ("ana", "ben"))
    assert "mine" in desk.work(ana["submission"], "extra/loop")["answer"][0]
    assert "mine" in desk.work(ana["submission"], "extra/tidy")["about"][0]
    assert "not handed in" in desk.work(ben["submission"], "extra/loop")["findings"][0]["message"]
    assert desk.work(ana["submission"], WHY)["findings"][0]["score"] == 4
    assert not desk.give([ana | {"points": 0.5}], "Mo")[0]["conflict"]
    assert marking.points(course, "extra/loop") == {"ana": 0.5}


def test_an_answer_is_shown_as_written_and_not_as_it_was_rewritten_for_the_formgrader(group):
    desk, written = Desk(group, "quiz"), "Since $a<b$ <script>x</script> ![](attachment:gone.png)"
    marking.hand_in(group, "st-dan", "7", f"Well.\n\n{written}")
    marking.grade(group, student="st-dan")
    assert desk.work(entries(desk, WHY)["dan"]["submission"], WHY)["answer"] == [markup.prose(f"Well.\n\n{written}")]
