"""What a feedback page says and how it is laid out, and what stock nbgrader's page gives away."""

import logging
import shutil

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_markdown_cell, new_output
from nbgrader.converters import GenerateFeedback
from nbgrader.coursedir import CourseDirectory
from support import hostile, quiz
from support.small import cell, edit, write_master

from doublesix.course import starter
from doublesix.course.current import standings
from doublesix.course.folder import Course
from doublesix.course.marking import Decision, Marking
from doublesix.course.provenance import old_pages
from doublesix.pages.feedback import write_feedback
from doublesix.release import draft, publish

SCHEME = "=== BEGIN MARK SCHEME ===\n{}\n=== END MARK SCHEME ==="
WIDE = "|" + " column |" * 14 + "\n|" + "--|" * 14 + "\n|" + " 0.123456 |" * 14
ANSWER = f"# Mine\n\n$p = {' + '.join(['0.123456'] * 30)}$ {'w' * 200}\n\n{WIDE}\n\n![](attachment:a.png)"


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("quiz")
    task = cell("task", "Read-only", "## Style\n\nBe tidy.\n\n" + SCHEME.format("A secret scheme."), 1, markdown=True)
    task.metadata.nbgrader.task = True
    rubric = SCHEME.format("- 2 points: counts $6$ ways\n- 1 point: compares with eight")
    cells = [
        new_markdown_cell("## The total (4 points)\n\nAdd them up.", id="open"),
        cell("total", "Autograded answer", "### BEGIN SOLUTION\ntotal = 7\n### END SOLUTION"),
        cell("total_test", "Autograder tests", "### BEGIN HIDDEN TESTS\nassert total == 7\n### END HIDDEN TESTS", 4),
        cell("prompt", "Read-only", "## The reason\n\nWhy is $7$ likeliest?", markdown=True),
        cell("why", "Manually graded answer", f"A model answer.\n\n{rubric}", 3, markdown=True),
        task,
    ]
    write_master(root, "quiz", cells)
    (root / "nbgrader_config.py").write_bytes((starter.STARTER / "nbgrader_config.py").read_bytes())
    publish(course := Course(root), draft(course, "quiz"))
    notebook = nbformat.read(course.path("release", "quiz") / "quiz.ipynb", 4)
    notebook.cells[0].source += "\n\n## Edited"
    notebook.cells[4].attachments = {"a.png": {"image/png": hostile.png(2000)}}
    notebook.cells.insert(4, new_markdown_cell("## Added"))
    (path := course.path("submitted", "quiz", "ana") / "quiz.ipynb").parent.mkdir(parents=True)
    nbformat.write(notebook, path)
    edit(path, total="total = 8", why=ANSWER)
    quiz.grade(course)
    return root


@pytest.fixture
def course(graded, tmp_path):
    return Course(shutil.copytree(graded, tmp_path / "course"))


def give(course, name, points, items=None, **said):
    marking, key = Marking(course, "quiz"), f"quiz/{name}"
    state = marking.states(key)["ana", key]
    ids = items and [marking.rubrics()[key].items[item].id for item in items]
    marking.give([(Decision("ana", key, points, ids, who="marker", **said), state.version, state.answer)])


def written(course):
    write_feedback(course, "quiz", standings(course, "quiz"))
    return course.path("feedback", "quiz", "ana") / "quiz.html"


def add_outputs(monkeypatch, name, *outputs):
    """To a cell, whenever either grader runs it."""
    execute = quiz._execute

    def with_outputs(notebook):
        next(one for one in execute(notebook).cells if one.id == name).outputs[:0] = outputs
        return notebook

    monkeypatch.setattr(quiz, "_execute", with_outputs)


def test_a_page_shows_the_questions_the_rubric_and_why_a_mark_was_changed(course):
    give(course, "why", 2, [0], comment="Compare $P(8)$.")
    give(course, "total_test", 3, why="Only a slip of the pen.")
    page = BeautifulSoup(written(course).read_bytes(), "html.parser")

    def texts(selector):
        return [" ".join(found.get_text().split()) for found in page.select(selector)]

    assert texts("h2") == ["The total", "The reason", "Style"]
    assert texts(".asked") == ["Add them up.", "Why is 7 likeliest?", "Be tidy."]
    assert texts(".work h4") == ["Edited", "Added", "Mine"]
    assert texts(".rubric") == ["✓ Earned counts 6 ways 2 / 2 ✗ Missed compares with eight 0 / 1"]
    assert texts(".remark .prose") == ["Only a slip of the pen.", "Compare P(8)."] and texts(".remark math") == ["P(8)"]
    assert "3 / 4 A marker changed this mark. The check gave 0" in texts(".box.partial")[0]
    assert not any(secret in str(page) for secret in ["secret scheme", "model answer", "total == 7"])


def test_a_markers_words_reach_the_student_as_typed(course):
    typed = "2*3*4 in __init__, <b>, a<b & C:\\*.csv\n\n> 0.5 is wrong\n\n# 1\n\n- 2\n\n7. Then\n---"
    give(course, "why", 2, comment=typed)
    give(course, "total_test", 3, why="See `a*b` and https://example.org/a_b_c")
    reason, comment = BeautifulSoup(written(course).read_bytes(), "html.parser").select(".remark .prose")
    assert comment.get_text().split() == typed.split()
    assert (reason.code.string, reason.a["href"]) == ("a*b", "https://example.org/a_b_c")


@pytest.mark.parametrize(
    "change",
    [
        lambda course: give(course, "why", 2, [0], comment="Reworded."),
        lambda course: give(course, "why", 2),
        lambda course: give(course, "total_test", 3, why="Another reason."),
        lambda course: quiz.mark(course, "ana", "total_test", 3) or comment_on_the_code(course),
    ],
    ids=["comment", "items", "reason", "comment on code"],
)
def test_a_page_is_withdrawn_when_what_was_said_changes_and_the_points_do_not(course, change):
    give(course, "why", 2, [0])
    give(course, "total_test", 3, why="A slip.")
    written(course)
    assert old_pages.withdraw(course, "quiz", before := standings(course, "quiz")) == []
    change(course)
    assert (now := standings(course, "quiz"))[0].score == before[0].score
    assert old_pages.withdraw(course, "quiz", now) == ["ana"]


def comment_on_the_code(course):
    with course.gradebook() as book:
        book.find_comment("total", "quiz", "quiz", "ana").manual_comment = "Neat."
        book.db.commit()


def test_a_page_fits_a_phone_follows_dark_mode_prints_whole_and_runs_nothing(course, page, monkeypatch):
    add_outputs(monkeypatch, "total", new_output("stream", text="a line\n" * 200), *hostile.outputs())
    quiz.grade(course, force=True)
    give(course, "why", 2, [0], comment=ANSWER)
    path = written(course)
    path.write_bytes(path.read_bytes().replace(b"Content-Security-Policy", b"none"))  # the markup alone must hold
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.set_viewport_size({"width": 390, "height": 800})
    page.emulate_media(color_scheme="dark")
    page.goto(path.as_uri())
    assert not page.evaluate("window.ran") and asked == [path.as_uri()]
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    def light(selector, colour):
        value = page.eval_on_selector(selector, f"element => getComputedStyle(element).{colour}")
        return int(value.removeprefix("rgb(").split(",")[0]) > 128

    assert not light("body", "backgroundColor") and light(".code .mi", "color") and light("img", "backgroundColor")
    assert page.get_by_text("Add them up.").first.is_hidden()

    page.set_viewport_size({"width": 700, "height": 800})
    page.emulate_media(media="print")
    assert light("body", "backgroundColor") and page.get_by_text("Add them up.").first.is_visible()
    cut = "all => all.filter(e => e.scrollWidth > e.clientWidth + 4 || e.scrollHeight > e.clientHeight + 4).length"
    assert page.eval_on_selector_all("body, pre, .prose", cut) == 0


@pytest.mark.parametrize("grader", ["doublesix", "nbgrader"])
def test_stock_feedback_shows_no_secret_with_the_starters_settings(course, grader, caplog, monkeypatch):
    error = new_output("error", ename="AssertionError", evalue="", traceback=["assert total == 7"])
    add_outputs(monkeypatch, "total_test", error)
    quiz.nbgrader_autograde(course, "ana") if grader == "nbgrader" else quiz.grade(course, force=True)

    def stock(config):
        dirs, log = CourseDirectory(config=course.config, assignment_id="quiz"), logging.Logger("nbgrader", 40)
        GenerateFeedback(coursedir=dirs, config=config, log=log, force=True).start()
        return BeautifulSoup((course.path("feedback", "quiz", "ana") / "quiz.html").read_bytes(), "html.parser").text

    secrets, config = ["total == 7", "secret scheme"], Course(course.root).config
    text = stock(config.copy())
    assert (
        not any(secret in text for secret in [*secrets, "model answer", "compares with"]) and "A test failed." in text
    )
    assert "does not follow" not in caplog.text
    del config["GenerateFeedback"]
    assert all(secret in stock(config) for secret in secrets)
