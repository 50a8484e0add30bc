import shutil

import pytest

from doublesix.course import release, starter
from doublesix.course.folder import Course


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
