"""docs/tutorial.md, followed as it is written, and the assignment in docs/example."""

import json
import re
import runpy
import shutil
import subprocess
import sys

import nbformat
import pytest
from support import small
from support.harness import ROOT
from support.peer import stock
from support.small import marks_of

from doublesix.course.folder import Course

TEXT = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
EXAMPLE_TESTS = runpy.run_path(str(ROOT / "docs/example/tests/test_waiting.py"))
BLOCK = r":\n\n```(\w+)\n(.*?)\n```"


def add_to(root, name):
    with (root / name).open("a", encoding="utf-8") as file:
        file.write(f"\n{re.search(f'Add to `{name}`{BLOCK}', TEXT, re.S)[2]}\n")


@pytest.mark.kernel
def test_the_tutorial_adds_an_assignment_that_both_graders_mark_alike(tmp_path, capsys, monkeypatch):
    start, _, end = [block.splitlines() for block in re.findall(r"```sh\n(.*?)\n```", TEXT, re.S)]
    monkeypatch.chdir(tmp_path)
    assert small.cli(tmp_path, "init", ".") == small.cli(tmp_path, *start[0].split()[1:]) == 0
    subprocess.run([sys.executable, "-m", *start[1].split()], check=True)  # a process keeps the checks that it has read
    assert (tmp_path / "checks/birthday.py").read_text(encoding="utf-8") in TEXT

    master = nbformat.read(tmp_path / "source/birthday/birthday.ipynb", 4).cells
    master[0].source = master[0].source.replace("12 points", "16 points")
    for key, kind, n, form, text in re.findall(r"Cell `(\w+)`, \*([\w -]+)\*(?:, (\d+) points)?" + BLOCK, TEXT, re.S):
        master.append(small.cell(key, kind, text, int(n) if n else None, form == "markdown"))
    small.write_master(tmp_path, "birthday", master)
    add_to(tmp_path, "checks/birthday.py")
    add_to(tmp_path, "tests/test_birthday.py")
    assert "4 passed" in subprocess.run([sys.executable, "-m", "pytest"], capture_output=True, text=True).stdout

    add_to(tmp_path, "rules.toml")
    for command in end:
        assert small.cli(tmp_path, *command.split()[1:]) == 0
    assert "14 of 16" in capsys.readouterr().out

    path = tmp_path / "submitted/made-up/birthday/birthday.ipynb"
    path.parent.mkdir(parents=True)
    path.write_bytes((tmp_path / "release/birthday/birthday.ipynb").read_bytes())
    one_day_too_many = "def shared(n, days):\n    return len({random.randint(0, days) for _ in range(n)}) < n"
    small.edit(path, shared=one_day_too_many, estimate="estimate = 0.706", pairs="pairs = people * 29")
    assert small.cli(tmp_path, "grade", "--json") == 0
    shared, estimate, _, pairs = json.loads(capsys.readouterr().out)[0]["checks"]
    assert shared["message"].startswith("`shared(2, 3)` returns True with probability 0.25.")
    assert (shared["score"], estimate["score"], pairs["score"]) == (0, 4, 1)
    assert (estimate["flags"], pairs["mistakes"][0]) == (
        ["`estimate` was typed in, not computed."],
        "count each pair twice",
    )

    ours = marks_of(Course(tmp_path), "birthday")
    assert stock(tmp_path, "autograde", "birthday", "--force").returncode == 0
    assert marks_of(Course(tmp_path), "birthday") == ours


@pytest.mark.parametrize("name", [name for name in EXAMPLE_TESTS if name.startswith("test_")])
def test_the_example_passes_its_own_tests(name, monkeypatch):
    monkeypatch.chdir(ROOT / "docs/example")
    EXAMPLE_TESTS[name]()


def test_the_example_releases_as_it_is(tmp_path):
    assert small.cli(shutil.copytree(ROOT / "docs/example", tmp_path / "course"), "release") == 0
