"""A course's settings: read as stock nbgrader reads them, and either honoured or named."""

import subprocess
import sys

import pytest

from doublesix.course.folder import Course
from doublesix.errors import Refusal
from doublesix.running.jobs import Limits


def configured(root, text):
    root.mkdir(exist_ok=True)
    (root / "nbgrader_config.py").write_text(text, encoding="utf-8")
    return Course(root)


def test_limits_are_set_as_any_other_option(tmp_path):
    text = "c.DoubleSix.memory_mb = 4e3\nc.DoubleSix.fork = False\nc.DoubleSix.readable.append('/data')"
    assert configured(tmp_path, text).limits == Limits(memory_mb=4000, fork=False, readable=["/data"])
    assert configured(tmp_path, "").limits == Limits()


@pytest.mark.parametrize("setting", ["files = 0", "cell_seconds = True", "sandbox = 'no'", "environment = [1]"])
def test_a_senseless_limit_is_refused_by_name(tmp_path, setting):
    with pytest.raises(Refusal, match=f"c.DoubleSix.{setting.split()[0]} cannot be"):
        configured(tmp_path, f"c.DoubleSix.{setting}").runner()


def test_the_runner_starts_before_nbgrader_is_imported(tmp_path):
    configured(tmp_path, "c.Exchange.course_id = 'old'\nc.DoubleSix.fork = False")
    code = "import sys; from doublesix.cli.commands import *; Course(Path()).runner(); print('nbgrader' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True).stdout.strip() == b"False"
