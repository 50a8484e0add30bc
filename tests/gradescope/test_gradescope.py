"""The Gradescope zip, with its two scripts run on a copy of Gradescope's folder layout."""

import io
import json
import os
import shutil
import stat
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from contextlib import nullcontext
from importlib import metadata
from pathlib import Path

import matplotlib
import nbformat
import pytest
from support import harness, small

from doublesix import release, suites
from doublesix.course.folder import Course
from doublesix.course.starter import demo
from doublesix.course.starter.new import new_assignment
from doublesix.errors import Refusal
from doublesix.gradescope import bundle
from doublesix.gradescope.results import to_gradescope
from doublesix.gradescope.run import NOBODY
from doublesix.grading.results import CheckResult, Result
from doublesix.running.sandbox import landlock

linux = pytest.mark.skipif(sys.platform != "linux", reason="Gradescope's scripts are for Linux")
LIBRARIES = sysconfig.get_path("purelib")
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

FLAT_SUITE = {
    "probes.py": "from .inputs import XS\ndef double(s):\n    return [s.call('double', x) for x in XS]",
    "inputs.py": "from pathlib import Path\nXS = list(Path(__file__).with_name('inputs.bin').read_bytes())",
    "inputs.bin": "ABCD",
    "judges.py": "from doublesix.checking import Verdict\n"
    "def double(case):\n    from .key import YS\n    return Verdict(float(case.evidence == YS), '')",
    "key.py": "from pathlib import Path\nYS = list(map(int, Path(__file__).with_name('key.txt').read_text().split()))",
    "key.txt": "130 132 134 136",
}
"""An instructor's checks. The probes load a module and a file when imported, and the judges theirs when called."""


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
    subprocess.run([root / "run_autograder"], cwd=root, env=ENVIRONMENT | environment, check=True)
    assert [path.name for path in (root / "results").iterdir()] == ["results.json"]
    return json.loads((root / "results" / "results.json").read_bytes())


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n", encoding="utf-8")
    path.chmod(0o755)


def set_up(root, python, pins_install=True):
    """Run setup.sh with stand-ins for pip and uv, which lend our libraries. Returns what uv was asked."""
    tools, log, home = root / "tools", root / "uv.log", root / "doublesix"
    script(tools / "python3", "")
    script(
        home / "uv" / "bin" / "uv",
        f"""echo "$*" >>{log}
        case "$*" in
        venv*) {python} -m venv --without-pip {home}/venv && cd {home}/venv/lib/*/site-packages &&
            echo {LIBRARIES} >ours.pth ;;
        *--constraint*) {str(pins_install).lower()} ;;
        esac""",
    )
    shutil.copytree(matplotlib.get_cachedir(), home / "matplotlib")
    path = f"{tools}{os.pathsep}{os.defpath}"
    subprocess.run(["bash", root / "source" / "setup.sh"], env=ENVIRONMENT | {"PATH": path}, check=True)
    return log.read_text(encoding="utf-8").replace(f"{root}/", "").splitlines()


@pytest.fixture(scope="module")
def archives(released, tmp_path_factory):
    """The zips of one course that has both the starter's assignments and `sums`."""
    folder = tmp_path_factory.mktemp("gradescope")
    root = shutil.copytree(released, folder / "course")
    small.write_course(root)
    for name, text in FLAT_SUITE.items():
        (root / "checks" / "sums" / name).write_text(text, encoding="utf-8")
    new_assignment(Course(root), "birthday")
    for name in "sums", "birthday":
        release.publish(Course(root), release.draft(Course(root), name))
    (root / "source" / "miniopoly" / "data").mkdir()
    (root / "source" / "miniopoly" / "data" / "board.txt").write_text("forty", encoding="utf-8")
    (root / "gradescope-requirements.txt").write_text("made-up-library\n", encoding="utf-8")
    with (root / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write("\nc.DoubleSix.cell_seconds = 10\nc.DoubleSix.memory_mb = 4000\n")
    # Edited but not released, so it must not count.
    (root / "rules.toml").write_text("[miniopoly]\njail_fine = 25\n", encoding="utf-8")
    names = "miniopoly", "sums", "birthday"
    return {name: bundle.build(Course(root), name, folder / f"{name}.zip", "after_due_date") for name in names}


@pytest.fixture(scope="module")
def nobodys_python():
    """Ours, or else the system's of the same version, if we can become nobody and that user can run it."""
    trial = ["-I", "-c", f"import sys, venv; sys.path.append({LIBRARIES!r}); import numpy"]
    for python in sys.executable, f"/usr/bin/python3.{sys.version_info.minor}":
        try:
            subprocess.run([python, *trial], user=NOBODY, group=NOBODY, extra_groups=[], check=True)
        except (OSError, subprocess.CalledProcessError):
            continue
        return python


@pytest.fixture(scope="module")
def image(archives, nobodys_python):
    """The folder after setup.sh. It is not one of pytest's, which no other user may enter."""
    with tempfile.TemporaryDirectory() as folder:
        root = unpack(archives["miniopoly"], Path(folder))
        root.chmod(0o755)
        set_up(root, nobodys_python or sys.executable)
        yield root


@pytest.fixture
def installed(archives, image):
    """Makes the image that of an assignment. A course's zips differ only in their settings and data."""

    def install(assignment, **limits):
        settings = json.loads(zipfile.Path(archives[assignment], "assignment.json").read_bytes())
        settings["limits"] |= limits
        (image / "source" / "assignment.json").write_text(json.dumps(settings), encoding="utf-8")
        return image

    return install


def checks_by_secrecy(root):
    """The public and the secret files of the installed checks. Bytecode counts as secret outside a public folder."""
    [built_in] = root.glob("doublesix/venv/lib/*/site-packages/doublesix/assignments")
    public, secret = set(), set()
    for folder in [*(built_in / name for name in harness.ASSIGNMENTS), root / "doublesix" / "checks" / "sums"]:
        for path in filter(Path.is_file, folder.rglob("*")):
            top = path.relative_to(folder).parts[0]
            name = (path.name if top == "__pycache__" else top).split(".")[0]
            (public if name in (*suites.PUBLIC, "__init__", "inputs") else secret).add(path)
    assert {built_in / "monopoly/judges/__init__.py", built_in / "monopoly/text.py"} < secret
    return public, secret | {root / "doublesix" / "checks" / "birthday.py"}


def test_the_zip_holds_no_solution_and_fits_the_container(archives):
    with zipfile.ZipFile(archives["miniopoly"]) as opened:
        files = {name: opened.read(name).decode() for name in opened.namelist()}
    settings = json.loads(files["assignment.json"])
    assert "doublesix/gradescope/run.py" in files
    assert not [name for name in files if name.endswith((".ipynb", ".pyc"))]
    assert not [name for name, text in files.items() if any(line in text for line in demo.NO_SIX)]
    assert "BEGIN SOLUTION" not in files["assignment.json"]
    assert f"numpy=={metadata.version('numpy')}" in files["constraints.txt"].split()
    assert "nbgrader" in files["requirements.txt"] and "pytest" not in files["requirements.txt"]
    assert files["gradescope-requirements.txt"] == "made-up-library\n"
    assert (settings["limits"]["cell_seconds"], settings["limits"]["memory_mb"]) == (10, bundle.CEILINGS["memory_mb"])


def test_the_starter_course_of_an_installed_package_stays_behind(sums, tmp_path, monkeypatch):
    for name in "__init__.py", "starter/source/demere/demere.ipynb":
        script(tmp_path / "package" / name, "")
    monkeypatch.setattr(bundle, "PACKAGE", tmp_path / "package")
    with zipfile.ZipFile(bundle.build(sums, "sums", tmp_path / "sums.zip", "hidden")) as opened:
        assert [name for name in opened.namelist() if name.startswith("doublesix")] == ["doublesix/__init__.py"]


@pytest.mark.parametrize(
    ("kernel", "refused"), [({"name": "course", "language": "Python"}, False), ({"name": "ir"}, True)]
)
def test_the_zip_takes_for_python_what_the_runner_does(sums, kernel, refused, monkeypatch):
    assignment = bundle.released_assignment(sums, "sums")
    assignment.templates["sums"].graded.metadata.kernelspec = {"display_name": "Ours"} | kernel
    monkeypatch.setattr(bundle, "released_assignment", lambda *_: assignment)
    with pytest.raises(Refusal, match="is in ir") if refused else nullcontext():
        assert bundle.build(sums, "sums", sums.root / "sums.zip", "hidden").exists()


def test_only_an_earlier_zip_is_replaced(sums):
    output = sums.root / "sums.zip"
    first = bundle.build(sums, "sums", output, "visible").read_bytes()
    assert "checks/sums/judges.py" in zipfile.ZipFile(io.BytesIO(first)).namelist()
    assert bundle.build(sums, "sums", output, "hidden").read_bytes() != first
    with pytest.raises(Refusal, match="left alone"):
        bundle.build(sums, "sums", sums.root / "nbgrader_config.py", "visible")
    with pytest.raises(Refusal, match="handed to students"):
        bundle.build(sums, "sums", sums.path("release", "sums") / "sums.zip", "visible")


@linux
def test_only_what_is_public_is_left_open_to_other_users(image):
    public, secret = checks_by_secrecy(image)
    assert {path for path in public | secret if path.stat().st_mode & stat.S_IRWXO} == public


PRYING = """
def opens(path, mode):
    try:
        return bool(open(path, mode))
    except PermissionError:
        return False

def double(x):
    if x == 2:  # only the plain test asks for this, and it shows the error
        opened = [path for path, mode in {attempts} if opens(path, mode)]
        raise ValueError(f"{{len(opened)}} opened, {{len(set(opened) - set({public}))}} of them secret")
    return 2 * x"""


@linux
@pytest.mark.parametrize("protection", ["nobody", "Landlock"])
def test_a_prying_notebook_reads_no_secret_and_an_instructors_checks_work(installed, nobodys_python, protection):
    if not {"nobody": nobodys_python, "Landlock": landlock.version()}[protection]:
        pytest.skip(f"this machine cannot run a notebook under {protection}")
    root = installed("sums", landlock=0) if protection == "nobody" else installed("sums")
    public, secret = checks_by_secrecy(root)
    secret |= {root / "source" / "assignment.json", root / "submission_metadata.json"}
    secret |= set(root.glob("source/**/judges*"))
    attempts = [(str(path), "rb") for path in [*public, *secret]] + [(f"{root}/results/results.json", "a")]
    notebook = json.loads((root / "source" / "assignment.json").read_bytes())["notebooks"]["sums"][1]
    answer = next(cell for cell in notebook["cells"] if cell["id"] == "double")
    answer["source"] = PRYING.format(attempts=attempts, public=list(map(str, public)))
    prying, check = run(root, {"sums.ipynb": json.dumps(notebook)})["tests"]
    assert f"ValueError: {len(public) if protection == 'nobody' else 0} opened, 0 of them secret" in prying["output"]
    assert check["score"] == 4


@linux
def test_checks_in_one_file_work_although_the_notebook_cannot_read_it(installed):
    root = installed("birthday")
    notebook = json.loads((root / "source" / "assignment.json").read_bytes())["notebooks"]["birthday"][1]
    answers = {
        "shared": "def shared(n, days):\n    return len(set(random.choices(range(days), k=n))) < n",
        "estimate": "estimate = sum(shared(people, 365) for _ in range(5000)) / 50",
    }
    for cell in notebook["cells"]:
        cell["source"] = answers.get(cell["id"], cell["source"])
    assert [test["score"] for test in run(root, {"birthday.ipynb": json.dumps(notebook)})["tests"]] == [6, 2]


@linux
def test_a_memory_hog_costs_its_own_part(installed):
    hog = "assert open('data/board.txt').read() == 'forty'\nx = []\nwhile True: x.append(np.ones(10**6))"
    notebook = harness.notebook("miniopoly", {"histogram": hog})
    results = run(installed("miniopoly"), {"<b>mine (1).ipynb": nbformat.writes(notebook)})
    tests = {test["name"]: test for test in results["tests"]}
    assert {name: test["status"] for name, test in tests.items()} == {
        "turn": "passed", "games": "passed", "histogram": "failed", "bankruptcy": "passed",
    }  # fmt: skip
    assert "400 MB" in tests["histogram"]["output"]
    assert results["score"] == sum(test["score"] for test in tests.values()) > 0
    assert {test["visibility"] for test in tests.values()} == {"after_due_date"}
    assert "<b>mine (1).ipynb was recognised" in results["output"]
    assert results["output_format"] == "text"


@linux
@pytest.mark.parametrize("cause", ["holds no notebook", "cut short", "another assignment, demere"])
def test_what_cannot_be_graded_is_said_at_once(installed, cause):
    text = nbformat.writes(harness.notebook("demere"))
    files = {"cut short": {"miniopoly.ipynb": text[:999]}, "another assignment, demere": {"miniopoly.ipynb": text}}
    results = run(installed("miniopoly"), files.get(cause, {}))
    assert results["output"].startswith("NOT GRADED")
    assert cause in results["output"]
    assert "/" not in results["output"]
    assert (results["visibility"], results["tests"][0]["visibility"]) == ("visible", "visible")


@linux
@pytest.mark.parametrize(
    ("python", "cause"), [("echo '{'; kill -9 $$", "failed before"), ("exec sleep 60", "more than 0.5 seconds")]
)
def test_a_grader_that_dies_or_hangs_still_leaves_results(archives, tmp_path, python, cause):
    script(unpack(archives["sums"], tmp_path) / "doublesix" / "venv" / "bin" / "python", python)
    results = run(tmp_path, {}, AUTOGRADER_SECONDS="0.5" if "sleep" in python else "60")
    assert cause in results["output"]
    assert results["extra_data"]["needs_instructor"]


@linux
def test_setup_asks_for_our_python_and_our_versions_and_then_for_any_that_install(archives, tmp_path):
    """The environment's Python is a stand-in too, which agrees to everything."""
    root = unpack(archives["sums"], tmp_path)
    script(root / "doublesix" / "venv" / "bin" / "python", f"echo {tmp_path}/tools")
    (root / "doublesix" / "venv" / "lib" / "python" / "site-packages").mkdir(parents=True)
    wanted = "--requirement source/requirements.txt --requirement source/gradescope-requirements.txt"
    assert set_up(root, "true", pins_install=False) == [
        f"venv --clear --python 3.{sys.version_info.minor} doublesix/venv",
        f"pip install --python doublesix/venv/bin/python {wanted} --constraint source/constraints.txt",
        f"pip install --python doublesix/venv/bin/python {wanted}",
    ]


def test_a_fault_of_ours_is_not_shown_as_an_earned_zero():
    checks = [
        CheckResult("a_test", "a", "error", 0, 5, "", "n"),
        CheckResult("essay", "essay", "manual", 0, 2, "", "n"),
    ]
    results = to_gradescope(Result("s", "n", 7, checks), "visible")
    assert [test["name"] for test in results["tests"]] == ["a (not marked: the autograder failed)"]
    assert "not a mark for your work" in results["tests"][0]["output"]
    assert "2 points are marked by hand" in results["output"]


@pytest.mark.parametrize("visibility", ["after_due_date", "after_published", "hidden"])
def test_what_shows_at_once_is_the_same_for_right_and_wrong_work(visibility):
    checks = [
        CheckResult("a_test", "a", "passed", 5, 5, "Correct.", "n"),
        CheckResult("a_test", "a", "failed", 0, 5, "No.", "n"),
        CheckResult("a_test", "a", "error", 0, 5, "", "n", doubt="It is smudged.", certain=1),
        CheckResult("a_test", "a", "error", 0, 5, "", "n", fault="Traceback"),
    ]
    pages = [to_gradescope(Result("s", "n", 5, [check]), visibility) for check in checks]
    assert len({page["output"] for page in pages}) == 1
    for page in pages:
        shown = {test["visibility"] for test in page["tests"]}
        assert "visible" not in shown and shown != {"hidden"}  # with only hidden tests, Gradescope shows the total
    assert [page["extra_data"]["needs_instructor"] for page in pages] == [False, False, True, True]
    assert pages[2]["tests"][0]["name"] == "a (needs a look)"
