"""The class report: every student's marks, the pages that it links to, printing, and its links in JupyterLab."""

import io
import json
import os
import re
import secrets
import subprocess
import sys
import time
import zlib

import pytest
from corpus.miniopoly import turn
from PIL import Image
from support import harness, quiz
from support.small import cli


@pytest.fixture
def marked(tmp_path):
    course = quiz.start(tmp_path / "my course")
    quiz.hand_in(course, "a #1"), quiz.hand_in(course, "bo", total=8), quiz.hand_in(course, "cut").write_text("{")
    quiz.grade(course)
    quiz.mark(course, "a #1", "why", 2.5, comment="Well put.")
    assert cli(course.root, "report") == 1
    return course


@pytest.fixture
def lab(page, marked, tmp_path):
    """The address of a JupyterLab on loopback, in the folder above the course, which `page` is logged in to."""
    own = {name: str(tmp_path / name) for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR")}
    command = [sys.executable, "-m", "jupyterlab", "--ip=127.0.0.1", "--port=0", "--allow-root", "--no-browser"]
    command += [
        "--core-mode",
        "--expose-app-in-browser",
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
    ]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    token = secrets.token_hex()
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | own | {"JUPYTER_TOKEN": token}) as server:
        try:
            while not list(tmp_path.glob("JUPYTER_RUNTIME_DIR/jpserver-*-open.html")):
                assert server.poll() is None, "JupyterLab did not start"
                time.sleep(0.1)
            (record,) = tmp_path.glob("JUPYTER_RUNTIME_DIR/jpserver-*.json")
            page.context.set_default_timeout(60_000)
            port = json.loads(record.read_bytes())["port"]
            page.goto(f"http://127.0.0.1:{port}/lab/tree/my course/report.html?token={token}")
            yield page
        finally:
            server.kill()


def test_it_lists_everyone_and_its_links_lead_to_the_latest_comment(marked, page):
    quiz.mark(marked, "a #1", "why", 2.5, comment="On second thoughts.")
    cli(marked.root, "report")
    page.goto((marked.root / "report.html").as_uri())
    rows = [[cell.strip() for cell in row.split("\t")] for row in page.locator(".roll tbody tr").all_inner_texts()]
    assert rows[:2] == [["a #1", "4", "2.5", "", "6.5", ""], ["bo", "0", "", "", "0", "3 to mark"]]
    assert rows[2][0] == "cut" and "ends in the middle" in rows[2][1]
    assert "doublesix mark" in page.inner_text("body")
    page.locator(".roll").get_by_text("a #1").click()
    assert "On second thoughts." in page.inner_text("body") and "Well put." not in page.content()


def test_it_keeps_its_bars_in_print_and_follows_dark_mode(marked, page):
    page.emulate_media(color_scheme="dark")
    page.goto((marked.root / "report.html").as_uri())
    assert max(Image.open(io.BytesIO(page.screenshot())).convert("RGB").getpixel((1, 1))) < 50
    pdf = page.pdf(print_background=False)
    drawn = b"".join(zlib.decompress(found) for found in re.findall(rb"(?s)\d>> stream\n(x.*?)\nendstream", pdf))
    assert b".2902 .498 .8118 rg" in drawn and b".0902 .4549 .2353 rg" in drawn, "the chart's blue, and a bar's green"


def test_its_links_work_in_jupyterlab(lab):
    viewer = lab.frame_locator(".jp-HTMLViewer iframe")
    assert "press Trust HTML" in viewer.locator("noscript p").inner_text()
    lab.get_by_role("button", name="Trust HTML").click()
    viewer.locator(".roll a[target='']", has_text="a #1").click()
    assert viewer.locator(".total, h1:has-text('403')").first.inner_text() == "6.5 / 7"

    lab.locator(".jp-DirListing-item", has_text="report.html").click(button="right")
    with lab.context.expect_page() as opened:
        lab.get_by_role("menuitem", name="Open in New Browser Tab").click()
    tab = opened.value
    tab.locator(".roll a[target='']", has_text="a #1").click()
    assert tab.locator(".total, h1:has-text('403')").first.inner_text() == "6.5 / 7"


def test_one_failing_line_is_one_mistake_however_many_parts_need_it(course, page):
    slips = {"a": ("cash += 200", "cash += 200 200"), "b": ("cash += 200", "cash += nonesuch * 200")}
    for student, slip in slips.items():
        harness.submit(course, student, "miniopoly", harness.notebook("miniopoly", turn(slip)))
    assert cli(course.root, "grade") == cli(course.root, "report") == 0
    page.goto((course.root / "report.html").as_uri())
    assert page.locator("h3:has-text('Mistakes') ~ details:not(.similar) > summary").all_inner_texts() == [
        f"Students who raise {error}: 1 turn, games, histogram, bankruptcy" for error in ("SyntaxError", "NameError")
    ]
