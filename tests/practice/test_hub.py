"""Practice through a real exchange, with nbgrader's own commands for everything else."""

import os
import pwd
import signal
import subprocess
import sys

import pytest
from support.lms_course import tree
from support.peer import stock
from support.small import cli, edit

from doublesix.course.folder import Course

pytestmark = [pytest.mark.skipif(sys.platform != "linux", reason="a hub runs on Linux"), pytest.mark.kernel]


class Desk:
    """A student's home on the hub, beside the course."""

    def __init__(self, course, folder):
        self.root, self.home, self.exchange = course.root, folder / "home", folder / "exchange"
        settings = f"c.Exchange.root = {str(self.exchange)!r}\nc.Exchange.cache = {str(folder / 'cache')!r}\n"
        self.exchange.mkdir()
        for place in self.home, self.root:
            place.mkdir(exist_ok=True)
            (place / "nbgrader_config.py").write_text(f"{settings}c.CourseDirectory.course_id = 'maths'\n")
        assert cli(self.root, "practice", "sums") == 1  # nothing has been released to the exchange yet
        self.nbgrader("release_assignment", folder=self.root)
        self.nbgrader("fetch_assignment")

    def nbgrader(self, command, *more, folder=None):
        done = stock(folder or self.home, command, "sums", *more)
        assert done.returncode == 0, done.stderr
        return done.stderr

    def submit(self, formula, student="ada"):
        edit(self.home / "sums/sums.ipynb", double=f"def double(x):\n    return {formula}")
        self.nbgrader("submit", f"--student={student}")
        return max(self.exchange.glob(f"maths/inbound/{student}+*"))

    def fetch(self):
        self.nbgrader("fetch_feedback", "--CourseDirectory.student_id=ada")
        return [path.read_text("utf-8") for path in sorted(self.home.glob("sums/feedback/*/sums.html"))]

    def pages(self):
        return [path.read_text("utf-8") for path in self.exchange.glob("maths/feedback/*")]


@pytest.fixture
def desk(sums, tmp_path):
    return Desk(sums, tmp_path)


def test_from_a_draft_to_hints_and_then_to_real_feedback(desk, capsys):
    desk.submit("x")
    desk.submit("x * x")
    inbound = tree(desk.exchange / "maths/inbound")
    assert cli(desk.root, "practice", "sums") == 0
    assert "Answered 1 draft." in capsys.readouterr().out
    assert desk.nbgrader("list", "--cached").count("feedback ready to be fetched") == 1
    (page,) = desk.fetch()
    assert "Sums (test 2 of 2): partly right" in page and "2 of 3" in page
    assert {path.stat().st_mode & 0o777 for path in desk.exchange.glob("maths/feedback/*")} == {0o644}
    assert tree(desk.exchange / "maths/inbound") == inbound and not (desk.root / "submitted").exists()

    desk.nbgrader("collect", folder=desk.root)
    assert cli(desk.root, "grade") == cli(desk.root, "feedback") == 0
    desk.nbgrader("release_feedback", folder=desk.root)
    assert cli(desk.root, "practice", "sums") == 0
    assert desk.fetch() == [(desk.root / "feedback/ada/sums/sums.html").read_text("utf-8")]


def test_what_is_odd_in_the_exchange_is_not_followed_and_stops_nobody(desk, capsys):
    linked, large = desk.submit("2 * x", "linked"), desk.submit("2 * x", "large")
    (linked / "sums.ipynb").unlink()
    (linked / "sums.ipynb").symlink_to(desk.root / "solutions/sums/sums.ipynb")
    os.mkfifo(linked / "pipe")
    with (large / "data.bin").open("wb") as sparse:
        sparse.truncate(300 * 2**20)
    (linked.parent / "folder+sums+never").symlink_to(desk.submit("2 * x"))
    (linked.parent / "halfway+sums+never").mkdir()
    assert cli(desk.root, "practice", "sums") == 0
    out, err = capsys.readouterr()
    assert "ada: hints (1 of 3" in out and "folder+sums+never gets no hints" in err
    assert "linked: unreadable (0 of 3" in out and "large: unreadable (0 of 3" in out and "200 MB" in out
    assert len(desk.pages()) == 3


def test_another_name_brings_no_more_tries(desk, monkeypatch, capsys):
    desk.submit("x", "someone-else")
    desk.submit("x", me := pwd.getpwuid(os.getuid()).pw_name)
    monkeypatch.setattr("doublesix.practice.hub._INSTRUCTOR", -1)
    assert cli(desk.root, "practice", "sums") == 0
    assert len(desk.pages()) == 1 and f"it belongs to {me}" in capsys.readouterr().err


def test_there_are_no_hints_after_a_students_deadline(desk):
    with Course(desk.root).gradebook() as book:
        book.add_student("ada")
    assert cli(desk.root, "deadline", "sums", "2020-01-01") == 0
    assert cli(desk.root, "deadline", "sums", "2999-01-01", "--student", "ada") == 0
    desk.submit("x", "bo")
    desk.submit("x")
    assert cli(desk.root, "practice", "sums") == 0
    (page,) = desk.pages()
    assert "ada · practice" in page


def test_watching_outlasts_a_bad_draft_and_a_release_and_ends_on_ctrl_c(desk):
    command = [sys.executable, "-m", "doublesix", "practice", "sums", "--watch"]
    with subprocess.Popen(command, cwd=desk.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as watch:
        try:
            desk.submit("__import__('os')._exit(1)", "bo")
            assert watch.stdout.readline().startswith("bo: hints")
            desk.submit("x * x")
            assert watch.stdout.readline().startswith("ada: hints (1 of 3")
            judges = "from doublesix.checking import Verdict\nHINTS = True\ndouble = lambda case: Verdict(0, 'Anew.')"
            (desk.root / "checks/sums/judges.py").write_text(judges)
            with Course(desk.root).lock():  # it would wait for ever if the watcher held it
                desk.submit("x * x")
            assert watch.stdout.readline().startswith("ada: hints (1 of 3")
            assert "Anew." in desk.fetch()[-1]
            watch.send_signal(signal.SIGINT)
            assert watch.wait() == 0 and "Traceback" not in watch.stderr.read()
        finally:
            watch.kill()
