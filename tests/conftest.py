import shutil
import signal
import subprocess
from multiprocessing.process import BaseProcess

import pytest
from support import small
from support.browser import chromium, page  # noqa: F401

from doublesix import release
from doublesix.course import starter
from doublesix.course.folder import Course


def pytest_addoption(parser):
    parser.addoption("--whole-corpus", action="store_true", help="compare every made-up answer with stock nbgrader")
    parser.addoption("--quick", action="store_true", help="skip each test that would start a kernel or other process")


def pytest_collection_modifyitems(items):
    """The longest files go first, so that no worker is left with one at the end."""
    items.sort(key=lambda item: item.path.stem not in ("test_grade", "test_install"))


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
