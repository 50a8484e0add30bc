"""nbgrader's formgrader, in a browser, on a class that `doublesix grade` graded."""

import csv
import json
import os
import secrets
import subprocess
import sys
import sysconfig
import time

import pytest
from support import harness
from support.small import cli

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
