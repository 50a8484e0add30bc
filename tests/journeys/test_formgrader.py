"""nbgrader's formgrader, in a browser, on a class that `doublesix grade` graded."""

import csv
import json
import os
import secrets
import subprocess
import sys
import sysconfig
import time

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_raw_cell
from support import harness, hostile, quiz
from support.small import cli

from doublesix.notebooks.formgrader import harmless

COMMENT = "Good use of the <standard error>."


@pytest.fixture
def formgrader(page, course, tmp_path):
    """The address of a Jupyter server on loopback, in the course's folder, which `page` is logged in to."""
    own = {name: str(tmp_path / name) for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR")}
    path, token = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"], secrets.token_hex()
    command = [sys.executable, "-m", "jupyter_server", "--ip=127.0.0.1", "--port=0", "--allow-root"]
    environment = os.environ | own | {"PATH": path, "JUPYTER_TOKEN": token}
    with subprocess.Popen(command, cwd=course.root, env=environment) as server:
        try:
            for _ in range(1200):
                assert server.poll() is None, "the Jupyter server did not start"
                if list(tmp_path.glob("JUPYTER_RUNTIME_DIR/jpserver-*-open.html")):
                    break
                time.sleep(0.1)
            (record,) = tmp_path.glob("JUPYTER_RUNTIME_DIR/jpserver-*.json")
            address = f"http://127.0.0.1:{json.loads(record.read_bytes())['port']}/formgrader"
            page.set_default_timeout(120_000)
            page.goto(f"{address}?token={token}")
            yield address
        finally:
            server.kill()


def enter(page, selector, text):
    with page.expect_response(lambda response: response.request.method == "PUT") as saved:
        page.fill(selector, text)
        page.locator(selector).blur()
    assert saved.value.ok


def test_a_mark_made_in_the_formgrader_reaches_the_export_and_the_feedback(page, course, formgrader):
    harness.submit(course, "s1", "miniopoly", harness.notebook("miniopoly"))
    harness.submit(course, "s2", "miniopoly", harness.notebook("miniopoly", blank=True))
    assert cli(course.root, "grade") == 0
    assert cli(course.root, "export", "miniopoly", "--output", "marks.csv") == 1, "s1's answer is still unmarked"

    page.goto(f"{formgrader}/gradebook/miniopoly/miniopoly")
    page.locator("tbody tr", has_text="s1").get_by_text("Submission #").click()
    page.wait_for_load_state("networkidle")
    assert page.locator(".output_png img, .jp-RenderedImage img").first.evaluate("image => image.naturalWidth") > 100
    assert float(page.get_attribute("input#turn_test", "placeholder")) > 0
    enter(page, "input#trust", "1.5")
    enter(page, "textarea#trust-comment", COMMENT)

    assert cli(course.root, "grade", "--force") == 0
    page.reload(wait_until="networkidle")
    assert page.input_value("input#trust") == "1.5"
    assert page.input_value("textarea#trust-comment") == COMMENT

    assert cli(course.root, "export", "miniopoly", "--output", "marks.csv") == 0
    with (course.root / "marks.csv").open(encoding="utf-8-sig", newline="") as sheet:
        assert [float(row["trust"]) for row in csv.DictReader(sheet)] == [1.5, 0]

    assert cli(course.root, "feedback") == 0
    page.goto((course.path("feedback", "miniopoly", "s1") / "miniopoly.html").as_uri())
    assert COMMENT in page.inner_text("body")
    assert "1.5" in page.locator("tr", has_text="trust").inner_text()

    nothing_of_a_students_runs(page, course, formgrader)


def nothing_of_a_students_runs(page, course, formgrader):
    """Part of the test above, as a server is slow to start. The same cells are first shown as they were written."""
    master = quiz.release(course).root / "source/quiz/quiz.ipynb"
    notebook = nbformat.read(path := quiz.hand_in(course, "eve"), 4)
    notebook.cells[:0] = [kind(text) for text in hostile.MARKDOWN for kind in (new_markdown_cell, new_raw_cell)]
    nbformat.write(notebook, path)
    quiz.grade(course, wanted=["quiz"])
    with course.gradebook() as book:
        address = f"{formgrader}/submissions/{book.find_submission_notebook('quiz', 'quiz', 'eve').id}/"
    graded = nbformat.read(copy := course.path("autograded", "quiz", "eve") / "quiz.ipynb", 4)

    def show(*cells):
        nbformat.write(nbformat.from_dict(graded | {"cells": list(cells)}), copy)
        return page.goto(address, wait_until="networkidle").status

    assert show(new_markdown_cell(hostile.HTML[0])) == 200 and page.evaluate("window.ran")
    assert show(new_markdown_cell("![](attachment:gone.png)")) == 500

    asked = []
    page.on("request", lambda request: asked.append(request.url))
    ran = nbformat.from_dict(graded | {"cells": [new_code_cell(outputs=hostile.outputs()), graded.cells[-1]]})
    assert show(harmless(ran, nbformat.read(master, 4)).cells[0], *graded.cells) == 200
    assert not page.evaluate("window.ran") and not [url for url in asked if "elsewhere" in url]
    active = "script, style, link, base, iframe, svg, form, [onerror], [onload], [ontoggle], [style*=fixed], .box"
    assert not page.locator("#notebook").locator(active).count()
    assert not page.locator("#notebook a[href]:not(.anchor-link)").count()
    assert page.locator("#why").count() == 1
    enter(page, "#notebook-container input#why", "2")
    assert quiz.in_formgrader(course, "eve", "why") == (2, False)
