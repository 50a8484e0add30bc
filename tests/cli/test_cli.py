import json
import shutil

import nbformat
import pytest
from support.harness import notebook
from support.small import cli, hand_in

from doublesix.cli import commands, parser

COMMANDS = parser()._subparsers._group_actions[0].choices


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_has_help_and_reaches_its_command(name):
    actions = COMMANDS[name]._actions
    assert all(action.help for action in actions)
    assert {action.dest for action in actions} - {"help"} == getattr(commands, name).__annotations__.keys() - {"return"}


@pytest.mark.parametrize("arguments", [[], ["grade", "--jobs", "0"], ["collect"], ["regrade"]])
def test_a_wrong_call_exits_with_2(tmp_path, arguments):
    with pytest.raises(SystemExit, match="2"):
        cli(tmp_path, *arguments)


@pytest.mark.parametrize(
    ("folder", "arguments", "words"),
    [
        ("source", ["grade"], "is not a course"),
        ("source", ["release"], "doublesix init"),
        (".", ["grade", "summs"], "no assignment 'summs'; choose from: sums"),
        (".", ["export", "../sums"], "no assignment"),
        (".", ["grade", "--student", "nobody"], "no submission from 'nobody'"),
        (".", ["feedback"], "no submissions yet"),
        (".", ["init", "."], "nothing is ever overwritten"),
        (".", ["demo", "nbgrader_config.py"], "is a file"),
    ],
)
def test_a_slip_gets_one_sentence(sums, folder, arguments, words, capsys):
    assert cli(sums.root / folder, *arguments) == 1
    [sentence] = capsys.readouterr().err.splitlines()
    assert words in sentence


@pytest.mark.parametrize(
    ("file", "text", "words"),
    [
        ("gradebook.db", "not a database" * 99, "The gradebook cannot be used"),
        ("nbgrader_config.py", "c.DoubleSix.memory = 1", "c.DoubleSix.memory is unknown"),
        ("nbgrader_config.py", "c.DoubleSix.memory_mb = 'lots'", "cannot be 'lots'"),
        ("nbgrader_config.py", "c.Oops(", "cannot be read"),
        ("release/sums/sums.ipynb", "{", "not a readable notebook"),
    ],
)
def test_a_damaged_course_gets_one_sentence(sums, file, text, words, capsys):
    hand_in(sums, "a")
    (sums.root / file).write_text(text)
    assert cli(sums.root, "grade") == 1
    [sentence] = capsys.readouterr().err.splitlines()
    assert words in sentence


def test_check_needs_no_course_and_records_nothing(tmp_path, capsys):
    nbformat.write(notebook("monopoly", {"chest_jail": "p_jail_by_chest = 0.5"}), tmp_path / "Untitled (1).ipynb")
    (tmp_path / "essay.ipynb").write_text("%PDF-1.7")
    before = sorted(tmp_path.iterdir())
    assert cli(tmp_path, "check", "Untitled (1).ipynb", "essay.ipynb", "absent.ipynb", "--json") == 1
    good, essay, absent = json.loads(capsys.readouterr().out)
    assert good["assignment"] == "monopoly"
    assert [check["part"] for check in good["checks"] if check["status"] == "failed"] == ["chest_jail"]
    assert "PDF" in essay["problem"] and "does not exist" in absent["problem"]
    assert sorted(tmp_path.iterdir()) == before


def test_a_course_that_is_moved_keeps_its_results(sums, tmp_path, capsys):
    hand_in(sums, "[bold]a\x1b[2J")
    assert cli(sums.root, "grade") == 0
    assert "[bold]a?[2J" in capsys.readouterr().out
    assert cli(shutil.move(sums.root, tmp_path / "moved (é)"), "grade") == 0
    assert "0 graded now, 1 unchanged" in capsys.readouterr().err
