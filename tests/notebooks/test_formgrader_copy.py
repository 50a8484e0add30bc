"""What goes to autograded/: harmless in the formgrader, and still the student's own words to everything of ours."""

import nbformat
import pytest
from nbconvert.filters import markdown2html_mistune
from nbformat.v4 import new_markdown_cell, new_notebook, new_raw_cell
from support import hostile, quiz

from doublesix.course.current import standings
from doublesix.files import remove_tree
from doublesix.notebooks import formgrader
from doublesix.notebooks.templates import read_notebook

PICTURE = {"image/png": hostile.png()}
ATTACHED = {"a.png": PICTURE, "two words.png": PICTURE, "empty.png": {}}
RISKY = f"Seven, as $1 < 2$. <script>{hostile.RUN}</script> ![](attachment:gone.png)"


def written(text, kind=new_markdown_cell):
    return formgrader.harmless(new_notebook(cells=[kind(text, attachments=ATTACHED)]), new_notebook())


@pytest.mark.parametrize(
    "text",
    [
        'a < b & b > c, x<3, R&D, "so" it\'s &amp; &nbsp;',
        "$a<b>c$ and $$\\sum_{i<j} x_i * y_j$$\n\\begin{align}a &< b\\\\c &> d\\end{align}",
        "`<script>` and `\\href`\n\n```html\n<img onerror=x>\n```\n\n    <style>",
        "# Title\n\n- [x] done\n- *a*  \n  **b** ~~c~~\n\n3. three\n\n> quoted\n\n---",
        "| a | b |\n|--:|:-:|\n| 1 | 2 |",
        'x<sub>1</sub><br><br/><b>y</b> [a](https://example.org/?a=1&b=2 "t") <https://example.org> [f](data.csv)',
        f"![a](attachment:a.png) ![b](figures/my%20plot.png) ![c](data:image/png;base64,{hostile.png()})",
    ],
)
def test_harmless_markdown_stays_byte_for_byte(text):
    (cell,) = written(text).cells
    assert cell.source == text and not cell.metadata


@pytest.mark.parametrize(
    "text", [*hostile.MARKDOWN[:-1], "<div>" * 9000, "\\begin{a}" * 9000, "![](attachment:empty.png)"]
)
def test_whatever_is_rewritten_comes_back_as_the_student_wrote_it(text):
    notebook = nbformat.reads(nbformat.writes(written(text)), 4)
    assert formgrader.restore(notebook).cells[0].source == text


def test_a_rewritten_answer_keeps_its_words_formulas_and_pictures():
    text = f"**Seven**\n\n{RISKY}\n\n![](attachment:two%20words.png) <img src='attachment:a.png'>\n\n    a\n\n    b"
    text += f"\n\n![](data:image/png;base64,{hostile.png()})"
    shown = markdown2html_mistune(written(text).cells[0].source).replace("&#10;", "\n")
    assert all(part in shown for part in ["<strong>Seven</strong>", "$1 &lt; 2$", "gone.png is not in", "a\n\nb"])
    assert shown.count(f'<img src="data:image/png;base64,{hostile.png()}"') == 3 and "<script" not in shown


@pytest.mark.parametrize("text", [text for text in hostile.MARKDOWN if "href{" in text])
def test_mathjax_is_given_no_link_to_make(text):
    for kind in new_markdown_cell, new_raw_cell:
        source = written(text, kind).cells[0].source
        assert source.startswith("<pre>") or "\\backslash href" in source


def test_the_instructors_own_html_is_left_alone():
    master = new_notebook(cells=[new_markdown_cell('<div class="alert">Mind!</div>')])
    assert formgrader.harmless(master, master) == master


def test_a_student_cannot_plant_another_answer_in_the_metadata():
    notebook = written(RISKY)
    notebook.cells[0].source = "What the formgrader shows."
    assert formgrader.restore(notebook).cells[0].source == "What the formgrader shows."


@pytest.mark.parametrize("first", ["an earlier version", "nbgrader"])
def test_no_mark_goes_stale_when_its_answer_is_first_made_harmless(tmp_path, monkeypatch, first):
    course = quiz.start(tmp_path)
    handed_in = (path := quiz.hand_in(course, "ana", why=RISKY)).read_bytes()
    copy = course.path("autograded", "quiz", "ana") / "quiz.ipynb"
    with monkeypatch.context() as patch:
        patch.setattr(formgrader, "harmless", lambda notebook, _: notebook)
        quiz.nbgrader_autograde(course, "ana") if first == "nbgrader" else quiz.grade(course)
    quiz.mark(course, "ana", "why", 2)
    assert nbformat.read(copy, 4).cells[-1].source == RISKY

    def state():
        (result,) = standings(course, "quiz")
        return result.problem, result.score, [check.id for check in result.stale]

    assert state() == (None, 6, [])
    quiz.grade(course, force=first != "nbgrader")
    assert "<script" not in nbformat.read(copy, 4).cells[-1].source and state() == (None, 6, [])
    assert read_notebook(copy).cells[-1].source == RISKY and path.read_bytes() == handed_in

    remove_tree(course.state)
    copy.write_bytes(copy.read_bytes() + b"\n")  # so that all is worked out again from autograded/
    assert state() == (None, 6, [])

    quiz.hand_in(course, "ana", why=RISKY.replace("Seven", "Eight"))
    quiz.grade(course)
    assert state()[2] == ["why"]
