"""The demo from a wheel, outside the checkout and with nothing on PATH, and stock nbgrader on the same class."""

import ast
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from support.harness import ASSIGNMENTS, ROOT
from support.peer import stock
from support.small import marks_of

from doublesix.course.current import standings
from doublesix.course.folder import Course


def test_the_demo_runs_from_a_wheel_and_stock_nbgrader_agrees(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    [wheel] = tmp_path.glob("*.whl")
    assert {name.split("/")[0].split("-")[0] for name in zipfile.ZipFile(wheel).namelist()} == {"doublesix"}
    venv.create(env := tmp_path / "env", symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", env / "bin/python", "install", "-q", "--no-deps", "--no-index"]
    subprocess.run([*pip, "--no-compile", wheel], check=True)
    # The new environment borrows our dependencies, so that the test needs no network.
    (next(env.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    bare = os.environ | {"PATH": str(tmp_path / "nothing"), "PYTHONPATH": ""}
    demo = subprocess.run([env / "bin/doublesix", "demo"], cwd=tmp_path, env=bare, capture_output=True, text=True)
    assert demo.returncode == 0, demo.stderr
    _, to_open, to_type = demo.stdout.split("\n\n")
    named = [Path(line.split()[-1]) for line in to_open.splitlines()[1:]]
    assert all((tmp_path / path).exists() for path in named) and named[-1].name == "report.html"
    typed = " && ".join(to_type.splitlines()[1:])
    assert typed.endswith(" mark")
    again = subprocess.run(
        typed.removesuffix("mark") + "--help", shell=True, cwd=tmp_path, env=bare, capture_output=True
    )
    assert again.returncode == 0, again.stderr

    ours = Course(tmp_path / "doublesix-demo")
    for name in ASSIGNMENTS:
        blank, correct, hasty, muddled = standings(ours, name)
        assert blank.score == 0 and correct.score + correct.unmarked == correct.max_score
        assert 0 < hasty.score < correct.score and 0 < muddled.score < correct.score
        assert [check.id for check in muddled.checks if check.doubt] == ["chest_plot_test"] * (name == "monopoly")

    # Somebody's existing course: only the masters and the submissions are copied, and there is no setting of ours.
    # test_corpus_under_nbgrader.py compares the marks for correct work, and for other mistakes.
    students = "made-up-blank", "made-up-hasty"
    for folder in "source", *(f"submitted/{student}" for student in students):
        shutil.copytree(ours.root / folder, tmp_path / "theirs" / folder)
    theirs = Course(tmp_path / "theirs")
    for command in "generate_assignment", "autograde":
        done = stock(theirs.root, command, "*")
        assert done.returncode == 0, done.stderr
    for name in ASSIGNMENTS:
        assert marks_of(theirs, name) == {student: marks_of(ours, name)[student] for student in students}
    assert [c.mistakes for r in standings(theirs, "miniopoly") for c in r.checks] == [
        c.mistakes for r in standings(ours, "miniopoly") if r.student in students for c in r.checks
    ]
    for course in ours, theirs:
        assert (
            stock(course.root, "generate_feedback", "miniopoly", "--student=made-up-hasty", "--force").returncode == 0
        )
        page = (course.path("feedback", "miniopoly", "made-up-hasty") / "miniopoly.html").read_text(encoding="utf-8")
        assert "never show a 6" in page
    assert stock(ours.root, "export").returncode == 0
    assert len((ours.root / "grades.csv").read_text().splitlines()) == 1 + 3 * 4


def test_every_library_that_the_source_imports_is_declared():
    imported = set()
    for path in (ROOT / "autograder").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported.update(alias.name.split(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.split(".")[0])
    owners = metadata.packages_distributions()
    needed = {canonicalize_name(owners[name][0]) for name in imported - {"doublesix", *sys.stdlib_module_names}}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert needed - {Requirement(need).name for need in project["dependencies"]} == set()
