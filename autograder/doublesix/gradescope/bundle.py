"""Building the zip that an instructor uploads to Gradescope."""

import contextlib
import io
import json
import sys
import zipfile
from dataclasses import asdict, replace
from importlib import metadata
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement

from doublesix.course import submissions
from doublesix.course.folder import Course
from doublesix.course.released import released_assignment
from doublesix.errors import Refusal
from doublesix.files import write_atomically
from doublesix.gradescope.run import SETTINGS
from doublesix.notebooks import templates
from doublesix.notebooks.cells import is_test, points
from doublesix.running.jobs import Limits
from doublesix.running.launch import PACKAGE
from doublesix.running.runner import other_language

CEILINGS = {"cell_seconds": 40, "runaway_seconds": 50, "memory_mb": 400, "processes": 16}
"""For 768 MB, and for 10 minutes on half a processor: twenty endless cells then take 205 of its 300 seconds."""
_HOLD_SOLUTIONS = ("doublesix/starter/", *(f"doublesix/course/starter/{name}" for name in ("demo", "new")))


def build(course: Course, name: str, output: Path, visibility: str, hints: int = 0) -> Path:
    """Write the autograder for an assignment as it was released. `visibility` is when students see their marks."""
    _require_free(output, course)
    assignment = released_assignment(course, name)
    for template in assignment.templates.values():
        if language := other_language(template.graded):
            raise Refusal(
                f"{template.name}.ipynb is in {language}, and the zip runs only Python: use `doublesix grade`."
            )
    if not any(is_test(cell) and points(cell) for each in assignment.templates.values() for cell in each.graded.cells):
        raise Refusal(f"{name} has no automatic points, so it needs no autograder: mark it by hand in Gradescope.")
    settings = {
        "assignment": name,
        "visibility": visibility,
        "hints": hints,
        "limits": asdict(_fitted(course.limits)),
        "notebooks": {title: [each.graded, each.released] for title, each in assignment.templates.items()},
        "ignored_stderr": assignment.ignored_stderr,
        "others": _others(course, name),
    }
    files = {file: _script(file) for file in ("setup.sh", "run_autograder")}
    files[SETTINGS] = json.dumps(settings, indent=1).encode()
    files["python-version"] = f"{sys.version_info.major}.{sys.version_info.minor}\n".encode()
    files |= _requirements()
    if (extra := course.root / "gradescope-requirements.txt").is_file():
        files[extra.name] = extra.read_bytes()
    files |= {f"data/{file}": path.read_bytes() for file, path in assignment.data.items()}
    files |= _folder("checks", course.checks)
    package = _folder("doublesix", PACKAGE)
    files |= {file: data for file, data in package.items() if not file.startswith(_HOLD_SOLUTIONS)}
    write_atomically(output, _zipped(files))
    return output


def _require_free(output: Path, course: Course) -> None:
    """Only an earlier autograder zip is ever replaced."""
    if any(output.resolve().is_relative_to(course.path(step, "x").parent) for step in ("source", "release")):
        raise Refusal(f"{output} would be handed to students, and the zip holds the answers: choose another --output.")
    with contextlib.suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(output) as archive:
        if SETTINGS in archive.namelist():
            return
    if output.exists():
        raise Refusal(f"{output} exists and is not an autograder zip, so it is left alone: choose another --output.")


def _fitted(limits: Limits) -> Limits:
    lower: dict[str, Any] = {name: min(most, getattr(limits, name)) for name, most in CEILINGS.items()}
    return replace(limits, **lower, readable=(), fork=True, sandbox=True)


def _others(course: Course, assignment: str) -> dict[str, dict[str, Any]]:
    """The other assignments as students have them, to tell someone who uploads the wrong one which it is."""
    found = {}
    for name in course.assignments():
        if name != assignment:
            with contextlib.suppress(Refusal):
                released = templates.read_notebooks(course.path("release", name))
                found[name] = {title: [notebook, notebook] for title, notebook in released.items()}
    return found


def _script(name: str) -> bytes:
    """A checkout on Windows may have given it line ends that bash cannot read."""
    return Path(__file__).with_name(name).read_bytes().replace(b"\r\n", b"\n")


def _requirements() -> dict[str, bytes]:
    """The libraries that we need, and their versions here, so that marks there come from the same code."""
    needs = [need for need in map(Requirement, metadata.requires("doublesix") or []) if not need.marker]
    pins = []
    for need in needs:
        with contextlib.suppress(metadata.PackageNotFoundError):
            pins.append(f"{need.name}=={metadata.version(need.name)}")
    return {"requirements.txt": "\n".join(map(str, needs)).encode(), "constraints.txt": "\n".join(pins).encode()}


def _folder(name: str, folder: Path) -> dict[str, bytes]:
    paths = submissions.files_in(folder, ["__pycache__", ".ipynb_checkpoints"])
    return {f"{name}/{path.relative_to(folder).as_posix()}": path.read_bytes() for path in paths}


def _zipped(files: dict[str, bytes]) -> bytes:
    """The same files always give the same bytes. One that starts with `#!` is executable."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, or the mode is ignored in a zip made on Windows
            entry.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
