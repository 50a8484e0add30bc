"""A course's settings: read as stock nbgrader reads them, and either honoured or named."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from nbgrader.apps import AutogradeApp

from doublesix.course.folder import Course
from doublesix.errors import Refusal, log
from doublesix.running.jobs import Limits


@pytest.fixture(autouse=True)
def _logged_once(monkeypatch):
    """Whichever handlers an earlier test's command has left behind."""
    monkeypatch.setattr(log, "handlers", [])
    monkeypatch.setattr(log, "propagate", True)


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


@pytest.fixture
def home(tmp_path, monkeypatch):
    """The folder of a user's own Jupyter settings."""
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "home"))
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


PY, JSON = "course/nbgrader_config.py", "course/nbgrader_config.json"


@pytest.mark.parametrize(
    "files",
    [
        {JSON: json.dumps({"CourseDirectory": {"course_id": "a", "db_url": "sqlite:///marks.db"}})},
        {PY: "c.CourseDirectory.course_id = 'b'", JSON: '{"CourseDirectory": {"course_id": "a"}}'},
        {PY: "c.NbGrader.db_url = 'sqlite:///old.db'\nc.Exchange.course_id = 'a'"},
        {PY: "c.BasicConfig.course_id = 'a'\nc.NbGraderConfig.submitted_directory = 'in'"},
        {PY: "import beside\nprint('hello')\nc.Exchange.course_id = beside.ID", "course/beside.py": "ID = 'a'"},
        {PY: "c.CourseDirectory.course_id = open('id.txt').read()", "course/id.txt": "a"},
        {PY: "", "home/jupyter_config.py": "c.CourseDirectory.course_id = 'a'"},
        {PY: "c.CourseDirectory.course_id = 'a'", "home/nbgrader_config.py": "c.Exchange.course_id = 'b'"},
        {PY: "c.CourseDirectory.root = 'term'", "course/term/nbgrader_config.py": "c.CourseDirectory.course_id = 'a'"},
        {PY: "c.NbGrader.course_directory = 'term'", "course/term/nbgrader_config.py": "c.NbGrader.course_id = 'a'"},
    ],
)
def test_both_tools_find_the_same_course(home, files, monkeypatch, capsys):
    for name, text in files.items():
        (home.parent / name).parent.mkdir(parents=True, exist_ok=True)
        (home.parent / name).write_text(text, encoding="utf-8")
    ours = Course(home.parent / "course")
    assert ours.dirs.course_id == "a" and not capsys.readouterr().out
    monkeypatch.chdir(home.parent / "course")
    (theirs := AutogradeApp()).initialize([])
    assert theirs.coursedir.course_id == "a"
    assert ours.path("submitted", "x", "y") == Path(
        theirs.coursedir.format_path(theirs.coursedir.submitted_directory, "y", "x")
    )
    with ours.gradebook():
        assert (ours.root / theirs.coursedir.db_url.removeprefix("sqlite:///")).is_file()


def test_the_old_names_of_each_command_are_honoured(tmp_path):
    config = configured(tmp_path, "c.AutogradeApp.permissions = 640\nc.AssignApp.permissions = 600").config
    assert (config.Autograde.permissions, config.GenerateAssignment.permissions) == (640, 600)


def test_what_cannot_be_honoured_is_named_once(tmp_path, caplog):
    named = {
        "Autograde.autograde_preprocessors": "['nbgrader.preprocessors.Execute']",
        "Autograde.create_student": "False",
        "BaseConverter.post_convert_hook": "print",
        "CourseDirectory.notebook_id": "'one*'",
        "Execute.timeout": "None",
        "ExecutePreprocessor.kernel_name": "'other'",
        "ExportApp.plugin_class": "'mine.Export'",
        "GenerateAssignment.no_database": "True",
        "LimitOutput.max_lines": "5",
    }
    harmless = "c.Autograde.force = True\nc.CourseDirectory.student_id = '*'\nc.Exchange.root = '/srv'\n"
    harmless += "c.ClearSolutions.text_stub = '?'\nc.Execute.startup_timeout = 9\nc.Application.log_level = 30\n"
    course = configured(tmp_path, harmless + "\n".join(f"c.{key} = {value}" for key, value in named.items()))
    course.assignments(), course.assignments()
    [warning] = caplog.messages
    assert re.findall(r"[:,] c\.(\w+\.\w+)", warning) == list(named)


def test_the_starters_settings_are_all_honoured(course, caplog):
    assert course.config and course.limits == Limits() and not caplog.messages


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("c.ExecutePreprocessor.timeout = 300", 300),
        ("c.NotebookClient.timeout = 800\nc.Execute.timeout = 100", 100),
        ("c.Execute.timeout = 300\nc.DoubleSix.cell_seconds = 20", 20),
        ("c.Execute.timeout = 5", 60),
    ],
)
def test_a_cell_gets_at_least_the_time_that_nbgrader_gives_it(tmp_path, text, seconds):
    limits = configured(tmp_path, text).limits
    assert limits.cell_seconds == seconds and limits.runaway_seconds >= 2 * seconds


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("c.CourseDirectory.groupshared = 'yes'", "groupshared"),
        ("c.CourseDirectory.root = 'nowhere'", "nowhere"),
        ("c.CourseDirectory.directory_structure = '{nbgrader_step}/{name}'", "directory_structure"),
        ("c.Autograde.permissions = 0o775", "permissions"),
        ("raise SystemExit('no key')", "no key"),
    ],
)
def test_a_senseless_setting_is_refused_by_name(tmp_path, text, named):
    with pytest.raises(Refusal, match=named):
        configured(tmp_path, text).assignments()


@pytest.mark.parametrize(
    "structure",
    [
        "{nbgrader_step}/s-{student_id}/{assignment_id}",
        "{assignment_id}/{nbgrader_step}/{student_id}",
        "{nbgrader_step}/{student_id}+{assignment_id}",
        "{nbgrader_step}/{student_id}/[{assignment_id}]/{student_id}",
    ],
)
def test_students_and_assignments_are_found_in_any_layout(tmp_path, structure):
    course = configured(tmp_path / "[a]*", f"c.CourseDirectory.directory_structure = {structure!r}")
    for step, name, student in ("source", "one", "."), ("submitted", "one", "a*"), ("submitted", "two", "b"):
        folder = Path(course.dirs.format_path(step, student, name))
        os.makedirs(os.path.normpath(folder))
        (folder / "x.ipynb").touch()
    assert (course.assignments(), course.students("one"), course.students("two")) == (["one"], ["a*"], ["b"])


@pytest.mark.parametrize("name", ["why?", "my%20course", "a#b c&d"])
@pytest.mark.parametrize("text", ["", "import os\nc.NbGrader.db_url = f'sqlite:///{os.getcwd()}/gradebook.db'"])
def test_the_gradebook_is_in_the_course_whatever_its_path(tmp_path, name, text):
    course = configured(tmp_path / name, text)
    assert not course.is_released("one") and not (course.root / "gradebook.db").exists()
    with course.gradebook() as book:
        book.add_assignment("one"), book.add_notebook("x", "one")
    assert course.is_released("one") and list(tmp_path.iterdir()) == [course.root]
    assert (course.root / "gradebook.db").is_file()
