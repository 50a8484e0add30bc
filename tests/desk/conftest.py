import shutil

import pytest
from support import marking

from doublesix.course.folder import Course


@pytest.fixture(scope="session")
def graded_class(tmp_path_factory):
    return marking.start(tmp_path_factory.mktemp("class"))


@pytest.fixture
def group(graded_class, tmp_path):
    """A copy of the class of support/marking.py."""
    return Course(shutil.copytree(graded_class.root, tmp_path / "class"))
