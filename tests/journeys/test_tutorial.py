"""docs/tutorial.md, followed as it is written."""

import json
import re

from support import small
from support.harness import ROOT
from support.peer import stock
from support.small import marks_of

from doublesix.course.folder import Course

TEXT = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
BLOCK = r":\n\n```(\w+)\n(.*?)\n```"


def test_the_tutorial_adds_an_assignment_that_both_graders_mark_alike(tmp_path, capsys):
    assert small.cli(tmp_path, "init", ".") == 0
    cells = re.findall(r"Cell `(\w+)`, \*([\w -]+)\*(?:, (\d+) points)?" + BLOCK, TEXT, re.S)
    cells = [
        small.cell(key, kind, text, int(n) if n else None, form == "markdown") for key, kind, n, form, text in cells
    ]
    small.write_master(tmp_path, "birthday", cells)
    for name, _, text in re.findall(r"(?:File|Add to) `([\w/.]+)`" + BLOCK, TEXT, re.S):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        with (tmp_path / name).open("a", encoding="utf-8") as file:
            file.write(f"\n{text}\n")
    for command in re.search(r"```sh\n(.*?)\n```", TEXT, re.S)[1].splitlines():
        assert small.cli(tmp_path, *command.split()[1:]) == 0
    assert "10 of 10" in capsys.readouterr().out
    released = (tmp_path / "release/birthday/birthday.ipynb").read_text(encoding="utf-8")
    assert "PEOPLE = 30" in released and "23" not in json.dumps([c["source"] for c in json.loads(released)["cells"]])

    path = tmp_path / "submitted/made-up/birthday/birthday.ipynb"
    path.parent.mkdir(parents=True)
    path.write_text(released, encoding="utf-8")
    one_day_too_many = "def shared(n, days):\n    return len({random.randint(0, days) for _ in range(n)}) < n"
    small.edit(path, shared=one_day_too_many, estimate="estimate = 0.706")
    assert small.cli(tmp_path, "grade", "--json") == 0
    shared, estimate = json.loads(capsys.readouterr().out)[0]["checks"]
    assert shared["message"] == "shared(2, 3) is True with probability 0.250, not 0.333."
    assert (shared["score"], estimate["score"], estimate["flags"]) == (0, 4, ["`estimate` was typed in."])

    ours = marks_of(Course(tmp_path), "birthday")
    assert stock(tmp_path, "autograde", "birthday", "--force").returncode == 0
    assert marks_of(Course(tmp_path), "birthday") == ours
