"""`watch` with the name of a suite."""

import pytest

import doublesix
from doublesix.assignments.demere.probes import file_log
from doublesix.checking import figures
from doublesix.errors import Refusal
from doublesix.suites import hook


@pytest.fixture(autouse=True)
def notebook_folder(tmp_path, monkeypatch):
    (tmp_path / "nbgrader_config.py").touch()
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setattr(hook, "state", hook.HookState())
    monkeypatch.setattr(figures, "record", lambda: None)


def test_it_calls_the_watch_of_a_courses_own_probes(tmp_path, capsys):
    (tmp_path / "checks/own").mkdir(parents=True)
    (tmp_path / "checks/own/probes.py").write_text("def watch():\n    print('watching')\n")
    doublesix.watch("own")
    assert capsys.readouterr().out == "watching\n"


def test_de_mere_starts_to_note_files(monkeypatch):
    monkeypatch.setattr(file_log, "notebook", [])
    monkeypatch.setattr(file_log, "_listening", [])
    doublesix.watch("demere")
    open("rolls.csv", "w").close()
    assert (file_log.notebook[-1].path.name, file_log.notebook[-1].how) == ("rolls.csv", "replace")


def test_a_suite_needs_no_watch_but_must_exist():
    doublesix.watch("monopoly")
    with pytest.raises(Refusal, match="checks/lost.py"):
        doublesix.watch("lost")
