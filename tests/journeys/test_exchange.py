"""The JupyterHub route: nbgrader's own exchange commands around `doublesix grade` and `doublesix feedback`."""

import sys
from datetime import UTC, datetime, timedelta

import nbformat
import pytest
from support import harness
from support.peer import stock
from support.small import cli, marks_of

from doublesix.course.deadlines import set_deadline
from doublesix.course.folder import Course

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="nbgrader's exchange does not run on Windows")


def nbgrader(folder, *arguments):
    done = stock(folder, *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_from_release_to_returned_feedback(course, tmp_path):
    exchange, home = tmp_path / "exchange", tmp_path / "home"
    exchange.mkdir()
    home.mkdir()
    settings = f"c.Exchange.root = {str(exchange)!r}\nc.Exchange.cache = {str(tmp_path / 'cache')!r}\n"
    settings += "c.Exchange.timezone = 'Australia/Sydney'\n"
    with (course.root / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write(f"\n{settings}")
    (home / "nbgrader_config.py").write_text(f"{settings}c.CourseDirectory.course_id = 'probability'", encoding="utf-8")

    nbgrader(course.root, "release_assignment", "miniopoly")
    nbgrader(home, "fetch_assignment", "miniopoly")
    path = home / "miniopoly" / "miniopoly.ipynb"
    assert nbformat.read(path, 4).cells == harness.notebook("miniopoly", blank=True).cells

    # A wrong estimate that the visible tests cannot see, a deleted test and a renamed file.
    notebook = harness.notebook("miniopoly", {"bankruptcy": "p_bankrupt = 0.4"})
    nbformat.write(notebook, path)
    assert "Success! Your notebook passes all the tests." in nbgrader(home, "validate", "miniopoly/miniopoly.ipynb")
    notebook.cells = [cell for cell in notebook.cells if cell.id != "turn_test"]
    nbformat.write(notebook, path)
    path.rename(path.with_stem("my answers"))
    nbgrader(home, "submit", "miniopoly")

    nbgrader(course.root, "collect", "miniopoly")
    assert cli(course.root, "grade") == 0
    (marks,) = marks_of(course, "miniopoly").values()
    assert marks.scores["miniopoly/turn_test"] > marks.scores["miniopoly/bankruptcy_test"] == 0

    course, now = Course(course.root), datetime.now(UTC)
    (timestamp,) = course.root.glob("submitted/*/miniopoly/timestamp.txt")
    assert timestamp.read_text(encoding="utf-8").endswith(("AEDT", "AEST"))
    ((late, _),) = set_deadline(course, "miniopoly", str(now - timedelta(hours=2))).late.values()
    assert timedelta(hours=1) < late <= timedelta(hours=2)
    assert set_deadline(course, "miniopoly", str(now + timedelta(hours=2))).late == {}

    assert cli(course.root, "feedback") == 0
    nbgrader(course.root, "release_feedback", "miniopoly")
    nbgrader(home, "fetch_feedback", "miniopoly")
    (returned,) = home.glob("miniopoly/feedback/*/my answers.html")
    (written,) = course.root.glob("feedback/*/miniopoly/miniopoly.html")
    assert returned.read_bytes() == written.read_bytes()
    assert "deleted were put back" in returned.read_text(encoding="utf-8")
