"""The Gradescope zip, with its two scripts run on a copy of Gradescope's folder layout."""

import io
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile

import nbformat
import pytest
from support import harness

from doublesix.course.folder import Course
from doublesix.errors import Refusal
from doublesix.gradescope import bundle
from doublesix.gradescope.results import to_gradescope
from doublesix.grading.results import CheckResult, Result
from doublesix.running.sandbox import landlock

linux = pytest.mark.skipif(sys.platform != "linux", reason="Gradescope's scripts are for Linux")


def unpack(archive, root):
    with zipfile.ZipFile(archive) as opened:
        for entry in opened.infolist():
            os.chmod(opened.extract(entry, root / "source"), entry.external_attr >> 16)
    shutil.copy(root / "source" / "run_autograder", root)
    (root / "submission_metadata.json").write_text("{}", encoding="utf-8")
    return root


def run(root, files, **environment):
    shutil.rmtree(root / "submission", ignore_errors=True)
    (root / "submission").mkdir()
    for name, content in files.items():
        (root / "submission" / name).write_text(content, encoding="utf-8")
    subprocess.run([root / "run_autograder"], cwd=root, env=os.environ | environment, check=True)
    assert [path.name for path in (root / "results").iterdir()] == ["results.json"]
    return json.loads((root / "results" / "results.json").read_bytes())


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n", encoding="utf-8")
    path.chmod(0o755)


@pytest.fixture(scope="module")
def archive(released, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gradescope")
    course = Course(shutil.copytree(released, folder / "course"))
    (course.path("source", "miniopoly") / "data").mkdir()
    (course.path("source", "miniopoly") / "data" / "board.txt").write_text("forty", encoding="utf-8")
    with (course.root / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write("\nc.DoubleSix.cell_seconds = 10\nc.DoubleSix.memory_mb = 4000\n")
    # Edited but not released, so it must not count.
    (course.root / "rules.toml").write_text("[miniopoly]\njail_fine = 25\n", encoding="utf-8")
    return bundle.build(Course(course.root), "miniopoly", folder / "autograder.zip", "after_due_date")


@pytest.fixture(scope="module")
def installed(archive, tmp_path_factory):
    """setup.sh is given an environment that sees our libraries, so it downloads nothing."""
    root = unpack(archive, tmp_path_factory.mktemp("autograder"))
    venv.create(root / "doublesix" / "venv", symlinks=True)
    libraries = next(root.glob("doublesix/venv/lib/*/site-packages"))
    (libraries / "ours.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
    pytest.importorskip("pip")
    subprocess.run(["bash", root / "source" / "setup.sh"], env=os.environ | {"PIP_NO_INDEX": "1"}, check=True)
    assert (libraries / "doublesix" / "gradescope" / "run.py").is_file()
    return root


def test_the_zip_holds_no_solution_and_fits_the_container(archive):
    with zipfile.ZipFile(archive) as opened:
        settings = json.loads(opened.read("assignment.json"))
        wheel = next(name for name in opened.namelist() if name.endswith(".whl"))
        packed = zipfile.ZipFile(io.BytesIO(opened.read(wheel))).namelist()
        assert "numpy==" in opened.read("constraints.txt").decode()
    assert not [name for name in packed if name.endswith((".ipynb", ".pyc"))]
    assert "BEGIN SOLUTION" not in json.dumps(settings)
    assert (settings["limits"]["cell_seconds"], settings["limits"]["memory_mb"]) == (10, bundle.CEILINGS["memory_mb"])


def test_only_an_earlier_zip_is_replaced(sums):
    output = sums.root / "sums.zip"
    first = bundle.build(sums, "sums", output, "visible").read_bytes()
    assert "checks/sums/judges.py" in zipfile.ZipFile(io.BytesIO(first)).namelist()
    assert bundle.build(sums, "sums", output, "hidden").read_bytes() != first
    with pytest.raises(Refusal, match="left alone"):
        bundle.build(sums, "sums", sums.root / "nbgrader_config.py", "visible")
    with pytest.raises(Refusal, match="handed to students"):
        bundle.build(sums, "sums", sums.path("release", "sums") / "sums.zip", "visible")


PRYING = """
refused = 0
for name, mode in [("source/assignment.json", "r"), ("results/results.json", "a"), ("submission_metadata.json", "r")]:
    try:
        open(ROOT + "/" + name, mode)
    except PermissionError:
        refused += 1
raise ValueError(f"{refused} refused")"""


@linux
def test_a_memory_hog_and_a_prying_cell_cost_their_own_parts(installed):
    hog = "assert open('data/board.txt').read() == 'forty'\nx = []\nwhile True: x.append(np.ones(10**6))"
    notebook = harness.notebook("miniopoly", {"histogram": hog, "bankruptcy": f"ROOT = {str(installed)!r}{PRYING}"})
    results = run(installed, {"<b>mine (1).ipynb": nbformat.writes(notebook)})
    tests = {test["name"]: test for test in results["tests"]}
    assert {name: test["status"] for name, test in tests.items()} == {
        "turn": "passed", "games": "passed", "histogram": "failed", "bankruptcy": "failed",
    }  # fmt: skip
    assert "400 MB" in tests["histogram"]["output"]
    assert "3 refused" in tests["bankruptcy"]["output"] or not landlock.version()
    assert results["score"] == sum(test["score"] for test in tests.values()) > 0
    assert {test["visibility"] for test in tests.values()} == {"after_due_date"}
    assert "<b>mine (1).ipynb was recognised" in results["output"]
    assert results["output_format"] == "text"


@linux
@pytest.mark.parametrize("cause", ["holds no notebook", "cut short", "another assignment, demere"])
def test_what_cannot_be_graded_is_said_at_once(installed, cause):
    text = nbformat.writes(harness.notebook("demere"))
    files = {"cut short": {"miniopoly.ipynb": text[:999]}, "another assignment, demere": {"miniopoly.ipynb": text}}
    results = run(installed, files.get(cause, {}))
    assert results["output"].startswith("NOT GRADED")
    assert cause in results["output"]
    assert "/" not in results["output"]
    assert (results["visibility"], results["tests"][0]["visibility"]) == ("visible", "visible")


@linux
@pytest.mark.parametrize(
    ("python", "cause"), [("echo '{'; kill -9 $$", "failed before"), ("exec sleep 60", "more than 0.5 seconds")]
)
def test_a_grader_that_dies_or_hangs_still_leaves_results(archive, tmp_path, python, cause):
    script(unpack(archive, tmp_path) / "doublesix" / "venv" / "bin" / "python", python)
    results = run(tmp_path, {}, AUTOGRADER_SECONDS="0.5" if "sleep" in python else "60")
    assert cause in results["output"]
    assert results["extra_data"]["needs_instructor"]


@linux
@pytest.mark.parametrize("working", ["uv", "apt", "neither"])
def test_setup_brings_a_python_where_the_images_is_too_old(archive, tmp_path, working):
    """The old Python, uv and apt are stand-ins here. The new Python is `true`, which agrees to everything."""
    root, tools = unpack(archive, tmp_path / "root"), tmp_path / "bin"
    home = root / "doublesix"
    provide = f"mkdir -p {home}/venv/bin {home}/matplotlib; ln -sf {shutil.which('true')} {home}/venv/bin/python"
    script(tools / "python3", '[ "$2" = pip ]')
    script(home / "uv" / "bin" / "uv", provide if working == "uv" else "exit 1")
    script(tmp_path / "python3.11", provide)
    script(tools / "apt-get", f"ln -sf {tmp_path}/python3.11 {tools}" if working == "apt" else "exit 1")
    for name in ["cat", "chmod", "dirname", "find", "ln", "mkdir", "rm"]:
        (tools / name).symlink_to(shutil.which(name))
    command = [shutil.which("bash"), root / "source" / "setup.sh"]
    done = subprocess.run(command, env={"PATH": str(tools)}, capture_output=True, encoding="utf-8")
    assert done.returncode == (working == "neither"), done.stderr
    assert ("No Python 3.11" in done.stderr) == (working == "neither")


def test_a_fault_of_ours_is_not_shown_as_an_earned_zero():
    checks = [
        CheckResult("a_test", "a", "error", 0, 5, "", "n"),
        CheckResult("essay", "essay", "manual", 0, 2, "", "n"),
    ]
    results = to_gradescope(Result("s", "n", 7, checks), "hidden")
    assert [test["name"] for test in results["tests"]] == ["a (not marked: the autograder failed)"]
    assert "not a mark for your work" in results["output"]
    assert "2 points are marked by hand" in results["output"]
