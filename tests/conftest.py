# ruff: noqa: E402
import gc
import os
import pickle
import shutil
import signal
import subprocess
import sys
from multiprocessing.process import BaseProcess

import pytest

# As the command does, and for the same reasons: see `cli._run`. Both must come before the libraries are imported.
sys.modules.setdefault("rfc3987_syntax", None)
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.disable()  # until the tests are collected

import jsonschema
import sqlalchemy
from hypothesis import settings
from support import small, warm_start
from support.browser import chromium, page  # noqa: F401

from doublesix import release
from doublesix.course import starter
from doublesix.course.folder import Course
from doublesix.running import launch
from doublesix.similar import phrases


def pytest_addoption(parser):
    parser.addoption("--whole-corpus", action="store_true", help="compare every made-up answer with stock nbgrader")
    parser.addoption("--quick", action="store_true", help="start no process, and try a tenth of the random examples")


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "kernel: --quick skips it at once, as it has much to do before its first process"
    )


def pytest_collection_finish():
    """Or every full collection of garbage would walk through all the libraries."""
    gc.freeze()
    gc.set_threshold(100_000)
    gc.enable()
    launch.keep_freed_memory()


def pytest_collection_modifyitems(config, items):
    """The longest files go first, so that no worker is left with one at the end."""
    items.sort(key=lambda item: item.path.stem not in ("test_grade", "test_install"))
    if config.option.quick:
        for item in items:
            seed = item.callspec.params.get("seed") if hasattr(item, "callspec") else None
            if item.get_closest_marker("kernel"):
                item.add_marker(pytest.mark.skip("it starts a process"))
            elif isinstance(seed, int) and seed % 10:
                item.add_marker(pytest.mark.skip("one seed in ten is tried"))
        for test in {item.function for item in items}:
            if usual := getattr(test, "_hypothesis_internal_use_settings", None):
                test._hypothesis_internal_use_settings = settings(usual, max_examples=1 + usual.max_examples // 10)


@pytest.fixture(scope="session", autouse=True)
def _schemas_trusted():
    """nbgrader has its own schema checked again for each cell, which takes ten times as long as checking the cell."""

    def validate(instance, schema):
        jsonschema.validators.validator_for(schema)(schema).validate(instance)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jsonschema, "validate", validate)
        yield


@pytest.fixture(scope="session", autouse=True)
def _closed_engines():
    """Each test's gradebook has an engine of its own. They share their compiled SQL, and wait for no disk."""
    create, dialects, compiled, closed = sqlalchemy.create_engine, {}, {}, set()

    def create_engine(url, **options):
        engine = create(url, execution_options={"compiled_cache": compiled}, **options)
        engine.dialect = dialects.setdefault(engine.name, engine.dialect)  # which is part of the cache's key
        engine.dispose = lambda: closed.add(engine)
        sqlalchemy.event.listen(engine, "connect", lambda connection, _: connection.execute("PRAGMA synchronous=OFF"))
        return engine

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sqlalchemy, "create_engine", create_engine)
        yield closed


@pytest.fixture(autouse=True)
def _connected_once(_closed_engines):
    """A gradebook stays connected until the test ends, as SQLite reads the schema again for each connection."""
    yield
    while _closed_engines:
        sqlalchemy.Engine.dispose(_closed_engines.pop())


@pytest.fixture(scope="session", autouse=True)
def _code_cut_once():
    """Every search for similar work reads the same solutions, and most of the same answers."""
    cut, known = phrases.code, {}

    def code(title, text, lexer):
        if (key := (title, text, lexer.name)) not in known:
            known[key] = pickle.dumps(cut(title, text, lexer))
        return pickle.loads(known[key])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(phrases, "code", code)
        yield


@pytest.fixture(scope="session", autouse=True)
def _libraries_imported_once():
    """The runner's own tests start each fork server for real, as does every command that a test runs as a process."""
    cold = launch.start
    with warm_start.Parent() as parent, pytest.MonkeyPatch.context() as patch:

        def start(program, setup, stdin, stdout, stderr, env):
            own = os.environ.get("PYTEST_CURRENT_TEST", "").startswith("tests/running/")
            if program == "fork_server" and env == parent.environment and not own:
                return parent.fork(setup, stdin, stderr)
            return cold(program, setup, stdin, stdout, stderr, env)

        patch.setattr(launch, "start", start)
        yield


@pytest.fixture(scope="session", autouse=True)
def _however_started(pytestconfig):
    """A shell starts a background job with SIGINT ignored, and the processes that tests start would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.MonkeyPatch.context() as patch:
        for owner, start in [(subprocess.Popen, "_execute_child"), (BaseProcess, "start")] * pytestconfig.option.quick:
            patch.setattr(owner, start, lambda *_, **__: pytest.skip("it starts a process"))
        yield


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """The starter course, released without its proof. Tests get copies of it, through `course`."""
    root = tmp_path_factory.mktemp("released")
    starter.init(root)
    course = Course(root)
    for name in course.assignments():
        release.publish(course, release.draft(course, name))
    return root


@pytest.fixture
def course(released, tmp_path):
    return Course(shutil.copytree(released, tmp_path / "course"))


@pytest.fixture(scope="session")
def released_sums(tmp_path_factory):
    root = tmp_path_factory.mktemp("sums")
    small.write_course(root)
    release.publish(Course(root), release.draft(Course(root), "sums"))
    return root


@pytest.fixture
def sums(released_sums, tmp_path):
    """The small course of support/small.py, released."""
    return Course(shutil.copytree(released_sums, tmp_path / "sums"))
