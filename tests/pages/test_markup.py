"""A student's Markdown and outputs as HTML."""

import base64

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_output
from support import hostile

from doublesix.notebooks import pictures
from doublesix.pages import markup

PNG = hostile.png()
ADDRESS = f"data:image/png;base64,{PNG}"


def soup(text, *more):
    return BeautifulSoup(markup.prose(text, *more), "html.parser")


def shown(*outputs):
    return BeautifulSoup(markup.cell(new_code_cell("x", outputs=list(outputs))), "html.parser")


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("$a_1 * b_2$ and $c_3 * d$", ["a1*b2", "c3*d"]),
        ("$ x $, $1/6 $ and $\\approx$0.5", ["x", "1/6", "≈"]),
        ("$$a\n- b\n\n+ c$$", ["a−b+c"]),
        (r"\(a\) \\(b\\) \[c^2\] \\[d\\] \[e\]", ["a", "b", "c2", "d"]),
        ("\\[\nE[X] = 7\n\\]", ["E[X]=7"]),
        ("\\begin{align}a &= b \\\\ &< c\\end{align}", ["a=b<c"]),
        (r"$$\begin{aligned}a &= 1\end{aligned}$$ \begin{equation}b\label{x}\end{equation}", ["a=1", "b"]),
        ("| p | q |\n|--|--|\n| $P(A|B)$ | 1 |", ["P(A|B)"]),
        ("<center>$a<b$</center>", ["a<b"]),
        (r"$\$5 + 3\%$ $\text{<b> \& \$}$", ["$5+3%", "<b>\xa0&\xa0$"]),
        ("$p = 26% + e$", ["p=26%+e"]),
        ("It costs $100, so $x = 1$.", ["x=1"]),
    ],
)
def test_formulas_are_found_and_set(text, formulas):
    page = soup(text)
    assert [formula.get_text() for formula in page.select(".formula:has(math)")] == formulas
    assert not page.select("em, li, b, code")


@pytest.mark.parametrize(
    "text",
    [
        "$100 and $50",
        "from $5-$10, or $1,000 (not $2,000)",
        "100$ and 50$",
        "$5\n\nand x$",
        "x<y and y>z, a<b and c>d, the <standard error>",
        "zqslot0z",
        r"$\frac{1$",
        r"$\unheardof x$",
        r"$\def\a{\a\a}\a$",
        "$" + "{" * 900 + "x" + "}" * 900 + "$",
        "$" + "x+" * 9000 + "x$",
    ],
    ids=lambda text: text[:30],
)
def test_what_is_no_formula_or_cannot_be_set_reads_as_it_was_written(text):
    page = soup(text)
    assert not page.math and page.get_text().split() == text.split()


def test_dollars_in_code_and_escaped_dollars_are_dollars():
    page = soup("`$a` and `b$` \\$c\\$\n\n```\n$d$\n```\n\n    $e_1$ \\$")
    assert not page.math and page.get_text().split() == ["$a", "and", "b$", "$c$", "$d$", "$e_1$", "\\$"]


def test_a_long_formula_can_break_across_lines_and_cannot_reach_out_of_its_place():
    assert len(soup("$p = 1 - (35/36)^{24} = 1 - 0.5085961 = 0.4914039$").select("math")) == 3
    html = markup.prose(r"$a\hspace{-90em}b\rule{900em}{900em}\color{white}{c}\raise{90em}{d}$")
    assert "<math" in html and "90" not in html and "white" not in html


@pytest.mark.parametrize(
    "text",
    [
        "![](attachment:Screen Shot.png)",
        "![](attachment:Screen%20Shot.png)",
        '<img src="attachment:Screen Shot.png" width=300>',
        f"![]({ADDRESS})",
        f"![][1]\n\n[1]: {ADDRESS}",
        f"<img src='{ADDRESS}'>",
        "![](./figures/my%20plot.png)",
    ],
    ids=lambda text: text[:30],
)
def test_pictures_are_put_in_the_page(text, tmp_path):
    (tmp_path / "figures").mkdir()
    (tmp_path / "figures/my plot.png").write_bytes(base64.b64decode(PNG))
    assert soup(text, {"Screen Shot.png": {"image/png": PNG}}, tmp_path).img["src"] == ADDRESS


@pytest.mark.parametrize(
    ("source", "note"),
    [
        ("attachment:gone.png", "gone.png is not in the notebook"),
        ("https://example.org/a.png", "is on the web"),
        ("gone.png", "gone.png was not handed in"),
        ("../other.png", "was not handed in"),
        ("link.png", "was not handed in"),
        ("a%00.png", "cannot be read"),
        ("notes.txt", "cannot be shown"),
        ("huge.png", "is over 10 MB"),
    ],
)
def test_a_picture_that_cannot_be_shown_leaves_a_note(source, note, tmp_path):
    (folder := tmp_path / "own").mkdir()
    for path in tmp_path / "other.png", folder / "notes.txt":
        path.write_text("x")
    (folder / "link.png").symlink_to(tmp_path / "other.png")
    with (folder / "huge.png").open("wb") as file:
        file.truncate(11_000_000)
    page = soup(f"![]({source})", {}, folder)
    assert not page.img and note in page.select_one(".left-out").get_text()


def test_one_picture_shown_many_times_cannot_swell_the_page(monkeypatch):
    monkeypatch.setattr(pictures, "LARGEST_MB", 0.001)
    for text in "![](attachment:a)" * 50, "![][a]" * 50 + f"\n\n[a]: {ADDRESS}":
        page = soup(text, {"a": {"image/png": PNG}})
        assert 0 < len(page.select("img")) < 15 and "is left out" in page.get_text()


def test_outputs_show_their_richest_form_that_needs_no_script():
    page = shown(
        new_output("display_data", {"text/html": pd.DataFrame({"p": [0.5]})._repr_html_(), "text/plain": "frame"}),
        new_output("display_data", {"text/html": "<div></div><script>draw()</script>", "text/plain": "a chart"}),
        new_output("display_data", {"text/markdown": "**bold** $x$", "text/plain": "object"}),
        new_output("display_data", {"text/latex": r"$\displaystyle \frac{1}{6}$", "text/plain": "1/6"}),
        new_output("display_data", {"image/svg+xml": hostile.SVG}),
        new_output("stream", text="\x1b[31m<red>"),
        new_output("error", ename="ValueError", evalue="<no>", traceback=[]),
    )
    assert page.td.text == "0.5" and page.strong.text == "bold" and page.mfrac.text == "16"
    assert page.img["src"].startswith("data:image/svg+xml;base64,")
    assert [pre.text for pre in page.select("pre.output")] == ["a chart", "<red>", "ValueError: <no>"]


def test_nothing_is_left_that_runs_loads_or_imitates_the_page():
    ours = {"prose", "output", "raised", "formula", "left-out"}
    pages = [*map(soup, [*hostile.MARKDOWN, "# Total"]), *shown(*hostile.outputs()).select(".output")]
    for tag in (tag for page in pages for tag in page.find_all()):
        assert tag.name not in ("script", "style", "svg", "iframe", "form", "input", "link", "base", "textarea", "h1")
        assert tag.attrs.keys() <= {"class", "src", "alt", "title", "open", "displaystyle"}, tag
        assert {*tag.get("class", [])} <= ours and tag.get("src", "data:image/").startswith("data:image/")
    for html in map(markup.prose, hostile.MARKDOWN):
        assert html.count("<div") == html.count("</div>")


@pytest.mark.parametrize(
    "text",
    [
        "<div>" * 100,
        "<div>" * 9000,
        "<p><b>" * 2000,
        "\\begin{a}" * 5000,
        "[" * 5000,
        "word " * 20_000,
        f"a{' ' * 9000}b",
    ],
    ids=lambda text: text[:10],
)
def test_what_is_too_long_or_too_deep_is_plain_text(text):
    page = soup(text)
    assert page.pre.text == text and "too long or too deeply nested" in page.span.text
