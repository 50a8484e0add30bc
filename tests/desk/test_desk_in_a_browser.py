"""The desk in Chromium. The marker has no mouse."""

import contextlib
import getpass
import json
import os
import shutil
import signal
import subprocess
import sys
import time

import pytest
from support import marking, quiz
from support.marking import MORE, TEST, WHY, points
from support.small import cli

from doublesix.course.current import standings
from doublesix.course.folder import Course
from doublesix.course.marking import Marking

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=60_000)

SLOW_SAVES = """() => {
    const save = store.save;
    store.save = (changes) => new Promise((later) => setTimeout(later, 500)).then(() => save(changes));
}"""
HUB = """
from jupyter_server.auth import IdentityProvider, User

class Hub(IdentityProvider):
    async def get_user_token(self, handler):
        return User("grace") if await super().get_user_token(handler) else None

c.ServerApp.identity_provider_class = Hub
c.ServerApp.base_url = "/user/grace/"
c.ServerApp.jpserver_extensions = dict.fromkeys({others}, False) | {{"doublesix.desk.server": True}}
c.DoubleSixDesk.root = {root!r}
"""


@contextlib.contextmanager
def started(home, folder, *command, **variables):
    own = {name: str(home / name) for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR")}
    options = {"cwd": folder, "env": os.environ | own | variables, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-m", *command], **options) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def served(chromium, graded_class, tmp_path_factory):
    home = tmp_path_factory.mktemp("served")
    course = Course(shutil.copytree(graded_class.root, home / "class"))
    (home / "JUPYTER_CONFIG_DIR").mkdir()
    (home / "JUPYTER_CONFIG_DIR/jupyter_server_config.py").write_text("c.ServerApp.allow_remote_access = True")
    with started(home, course.root, "doublesix", "mark", "--port=0", "--no-browser") as server:
        yield course, server.stdout.readline().split()[-1]
        if os.name == "posix":
            server.send_signal(signal.SIGINT)
            assert server.wait(60) == 0


class Marker:
    def __init__(self, page, address, course=None):
        self.page, self.address, self.course, self.errors = page, address, course, []
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.goto(address)
        self.ready()

    def ready(self):
        expect(self.page.locator("#cells h3").first).to_be_visible()

    def press(self, keys):
        for key in keys.split():
            self.ready()
            self.page.keyboard.press(key)

    def type(self, text):
        self.page.keyboard.type(text)

    def sees(self, where, words):
        expect(self.page.locator(where)).to_contain_text(words)

    def pick(self, key, words):
        self.press(key)
        self.type(words)
        self.press("Enter")

    def open(self, queue, student=None):
        self.pick("q", queue)
        self.sees("#queues [aria-current=true]", queue)
        if student:
            self.press("i")
            self.sees("#place", "st-")
            self.pick("l", student)
            self.press("i")
        self.ready()

    def saved(self, key=WHY):
        expect(self.page.locator("#status")).to_have_text("Saved")
        return points(self.course, key)

    def reload(self):
        self.page.reload()
        self.ready()

    def state(self, student, key=WHY):
        self.saved()
        return Marking(self.course, "quiz").states(key)[student, key]


@pytest.fixture
def marker(page, served, graded_class):
    course, address = served
    marking.reset(course, graded_class)
    page.on("dialog", lambda dialog: dialog.accept())
    yield (one := Marker(page, address, course))
    assert not one.errors and not page.refused


def test_one_key_marks_a_right_answer_and_no_page_is_loaded(marker):
    marker.page.evaluate("window.same = true")
    marker.press("f f f f f f")
    marker.sees("#hint", "All done in why")
    assert marker.saved() == dict.fromkeys(["ana", "ben", "cat", "dan", "eve", "fay", "gus"], 3)
    marker.sees("#queues [aria-current=true]", "7 / 7")
    assert len(marker.state("st-ana").items) == 2 and marker.state("st-ana").who == getpass.getuser()
    assert quiz.in_formgrader(marker.course, "st-ana", "why") == (3, False)
    assert "st-" not in marker.page.inner_text("body") and "token" not in marker.page.url

    marker.open("more", "gus")  # which has no rubric
    marker.type("12")
    marker.sees("#hint", "from 0 to 2")
    assert marker.saved(MORE) == {}
    marker.press("Backspace")
    marker.type(",5")
    marker.press("Enter x")
    assert sorted({*marker.saved(MORE).values()}) == [0, 1.5] and marker.page.evaluate("window.same")


def test_typed_points_lead_on_to_other_keys_and_a_slip_or_an_undo_takes_back_just_one_thing(marker):
    marker.open("more", "gus")
    marker.press("r")
    marker.sees("#hint", "Nobody has written one")
    marker.press("a")
    marker.sees("#hint", "Nobody else has")
    marker.press("2 Escape")
    marker.type("12")
    marker.sees("#hint", "from 0 to 2")
    assert marker.saved(MORE) == {"gus": 2}
    marker.press("Escape 1 c")
    marker.type("Half.")
    marker.press("Enter")
    assert (marker.saved(MORE), marker.state("st-gus", MORE).comment) == ({"gus": 1}, "Half.")
    marker.press("Shift+F Shift+F u")
    marker.sees("#hint", "Undone")
    assert marker.saved(MORE) == {"gus": 1}
    place = marker.page.inner_text("#place")
    marker.press("0 n")
    assert marker.saved(MORE) == {"gus": 0} and marker.page.inner_text("#place") != place


@pytest.mark.parametrize("first", ["comment", "points"])
def test_one_markers_comment_and_anothers_points_both_outlive_a_conflict(marker, first):
    marker.open("why", "dan")
    quiz.mark(marker.course, "st-dan", "why", *([2] if first == "points" else [None, None, "k"]))
    marker.press("c k Enter" if first == "points" else "1")
    marker.sees("#notices", "Yours: 2 of 3, “k”")
    marker.press("t")
    assert (marker.saved(), marker.state("st-dan").comment) == ({"dan": 2}, "k")


def test_items_comments_groups_and_undo(marker):
    marker.open("why", "ana")
    marker.sees("#notices", "One mark for 2 students")
    marker.press("1 2 2 c")
    marker.type("Name it, if 1 < 2.")
    marker.press("Enter")
    expect(marker.page.get_by_role("checkbox", name="counts the ways")).to_be_checked()
    assert marker.saved() == {"ana": 2, "ben": 2}
    marker.press("g s 2")
    assert marker.saved() == {"ana": 2, "ben": 3}

    marker.open("why", "dan")
    marker.page.evaluate(SLOW_SAVES)  # so that the next keys come while a save is on its way
    marker.pick("r", "name")
    marker.press("1 e")
    marker.type("1.5")
    marker.press("Enter")
    expect(marker.page.locator("#score")).to_have_value("1.5")
    assert marker.saved() == {"ana": 1.5, "ben": 2.5, "dan": 1.5}
    assert {marker.state(who).comment for who in ("st-ben", "st-dan")} == {"Name it, if 1 < 2."}
    marker.sees("#note", "add up to 2.5, not 3")
    marker.press("h")
    marker.sees("dialog", "goes from 2 to 1.5")
    marker.press("Escape u")
    expect(marker.page.locator("#score")).to_have_value("2")
    marker.press("u u u u")
    assert marker.saved() == {"ana": 2, "ben": 2} and not marker.state("st-ben").comment
    marker.press("u u u")
    assert marker.saved() == {} and marker.state("st-ana").items is None
    marker.press("Shift+Digit1")
    assert marker.saved() == {"ana": 1}
    marker.press("ArrowLeft w")
    assert marker.saved() == {}


def test_what_needs_a_person_is_settled_and_an_override_needs_a_reason(marker):
    course = marker.course
    marker.open("why", "dan")
    marker.press("2")
    assert marker.saved() == {"dan": 1}
    marking.hand_in(course, "st-dan", "6  # one short", "Seven is likeliest.")
    marking.grade(course, student="st-dan")
    marker.sees("#cells", "Seven is likeliest.")
    marker.open("Stale")
    marker.sees("#notices del", "Dice are fair")
    marker.press("k")
    assert not marker.state("st-dan").stale
    marker.press("u")
    assert marker.state("st-dan").stale, "undo is exact"
    marker.press("k")
    marker.open("Doubts")
    marker.press("f")
    marker.open("Typed in")
    marker.press("k")
    marker.open("Grader's errors")
    marker.sees("#cells", "ZeroDivisionError")
    marker.press("3 Enter")
    assert marker.saved(TEST) == {"fay": 4, "eve": 4, "gus": 3}
    assert not any(one.needs_instructor or any(c.flags for c in one.checks) for one in standings(course, "quiz"))

    marker.open("total_test", "cat")
    marker.press("a 2 Enter")
    marker.sees("#status", "2 changes not saved")
    assert "cat" not in points(course, TEST)
    marker.type("The prompt misled.")
    marker.press("Enter")
    assert marker.saved(TEST) == {"fay": 4, "eve": 4, "gus": 3, "cat": 2, "dan": 2}
    assert marker.state("st-dan", TEST).why == "The prompt misled."


def test_a_failed_save_is_shown_and_outlives_the_tab(marker):
    marker.open("why", "dan")
    marker.page.context.route("**/marks*", lambda route: route.abort())
    marker.press("1 c")
    marker.type("Half a sente")
    marker.sees("#trouble", "Not saved. The server does not answer")
    marker.reload()
    marker.sees("#status", "1 change not saved")
    assert points(marker.course, WHY) == {}
    marker.page.context.unroute("**/marks*")
    assert marker.saved() == {"dan": 2} and marker.state("st-dan").comment == "Half a sente"


def test_two_markers_see_each_other_and_never_overwrite(marker, chromium):
    with chromium.new_context() as context, marker.course.lock():  # as during a `grade`
        other = Marker(context.new_page(), marker.address, marker.course)
        for one in marker, other:
            one.open("why", "dan")
        other.press("1")
        marker.sees("#notices", "changed while you were looking")
        marker.press("x")
        marker.sees("#trouble", "1 change not saved")
        assert other.saved() == {"dan": 2}
        marker.press("o")
        marker.sees("#notices", "In the gradebook: 2 of 3")
        marker.press("t")
        assert marker.saved() == {"dan": 0}
        other.press("u")
        other.sees("#notices", "In the gradebook: 0 of 3")
        other.press("k f")
        assert other.saved() == {"dan": 3}
    marker.sees("#notices", "In the gradebook: 3 of 3")
    marker.press("n x x x x x")
    assert sorted(marker.saved().values()) == [0] * 6 + [3]


def test_nothing_of_a_students_runs_and_the_server_has_only_the_desk(marker, chromium):
    page, base = marker.page, marker.address.partition("/doublesix")[0]
    marker.open("why", "eve")
    expect(page.locator(".answer math")).to_be_visible()
    assert page.locator("#score").count() == 1
    page.evaluate(
        """document.body.insertAdjacentHTML("beforeend", '<img id="past" src="/x" onerror="window.ran = 1">')"""
    )
    expect(page.locator("#past")).to_have_js_property("complete", True)
    assert page.evaluate("window.ran") is None, "the policy stops even what got past the sanitiser"
    for box in (page.locator(where).first.bounding_box() for where in (".answer", "#items", "#moves")):
        assert box["y"] + box["height"] <= page.viewport_size["height"]

    assert base.startswith("http://127.0.0.1:")
    for path in "api/kernels", "api/contents", "api/terminals", "files/gradebook.db":
        assert page.request.get(f"{base}/{path}").status == 404
    assert page.request.get(f"{base}/doublesix/quiz/names").ok
    assert page.request.get(f"{base}/doublesix/quiz/names", headers={"Host": "elsewhere.invalid"}).status == 403
    assert page.request.post(f"{base}/doublesix/quiz/marks", data={"who": "", "changes": []}).status == 403, "no XSRF"
    assert "choose from: quiz" in page.request.get(f"{base}/doublesix/nothing").text()
    with chromium.new_context() as stranger:
        assert stranger.request.get(f"{base}/doublesix/quiz/names").status == 403
        assert "/login" in stranger.request.get(f"{base}/doublesix/quiz").url


def test_a_pack_is_marked_closed_opened_again_and_merged(marker, tmp_path):
    course, context = marker.course, marker.page.context
    assert cli(course.root, "mark", "quiz", "--pack", tmp_path / "pack.html", "--part", "why") == 0
    away, asked = Marker(context.new_page(), (tmp_path / "pack.html").as_uri()), []
    away.page.on("request", lambda request: asked.append(request.url))
    away.type("Zoë")
    away.press("Enter 1 c")
    away.type("Très 好")
    away.press("Enter n f f")
    away.sees("#status", "in no file yet")
    away.page.close()
    again = Marker(context.new_page(), away.address)
    again.press("f f f")
    again.sees("#hint", "Everything is marked")
    with again.page.expect_download() as download:
        again.press("d")
    again.sees("#status", "7 marks in your latest file: send it back")
    assert not asked and not away.errors + again.errors and again.page.evaluate("window.ran") is None

    quiz.mark(course, "st-gus", "why", 0.5)
    assert cli(course.root, "mark", "quiz", "--merge", download.value.path()) == 1
    assert len(points(course, WHY)) == 7 and points(course, WHY)["gus"] == 0.5
    marker.reload()
    marker.open("Conflicts from packs")
    marker.sees("#notices", "Zoë gave")
    marker.press("t")
    assert marker.saved()["gus"] >= 2
    assert {state.comment for state in Marking(course, "quiz").states(WHY).values()} == {"", "Très 好"}
    marker.press("u")
    assert marker.saved()["gus"] == 0.5
    marker.sees("#notices", "Zoë gave")
    marker.press("k")
    assert marker.saved()["gus"] == 0.5 and marker.state("st-dan").who == "Zoë"
    assert cli(course.root, "mark", "quiz", "--merge", download.value.path()) == 0


def test_it_runs_in_a_hubs_server_under_that_users_name(page, group, tmp_path):
    others = ["jupyterlab", "jupyter_lsp", "notebook", "notebook_shim", "jupyter_server_terminals"]
    others += [
        f"nbgrader.server_extensions.{name}"
        for name in ("formgrader", "assignment_list", "course_list", "validate_assignment")
    ]
    (tmp_path / "hub.py").write_text(HUB.format(root=str(group.root), others=others))
    command = "jupyter_server", "--config=hub.py", "--ip=127.0.0.1", "--port=0", "--allow-root"
    with started(tmp_path, tmp_path, *command, JUPYTER_TOKEN="made-up") as server:
        while not list(tmp_path.glob("JUPYTER_RUNTIME_DIR/jpserver-*-open.html")):
            assert server.poll() is None, "the Jupyter server did not start"
            time.sleep(0.1)
        port = json.loads(next(tmp_path.glob("JUPYTER_RUNTIME_DIR/jpserver-*.json")).read_bytes())["port"]
        page.goto(f"http://127.0.0.1:{port}/user/grace/doublesix?token=made-up")
        page.keyboard.press("Tab")
        with page.expect_navigation():
            page.keyboard.press("Enter")
        grace = Marker(page, page.url, group)
        grace.open("why", "dan")
        grace.press("f")
        assert grace.state("st-dan").who == "grace"
