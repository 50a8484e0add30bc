"""Telling by their content which of a submission's files are which notebook."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.utils import is_solution

from doublesix.errors import Problem
from doublesix.notebooks.templates import Template
from doublesix.repair.cells import PLACEHOLDER, gist, listing, slots_of
from doublesix.repair.reading import HandedIn, NoNotebook, UnknownFile, UnreadableFile, read
from doublesix.repair.rebuilding import rebuild
from doublesix.statements.saved_run import SavedRun

Templates = Mapping[str, Template]
"""One assignment's, by the name of the notebook."""

_LIKELY = 0.5
_CERTAIN = 1.9
_ASK_AGAIN = "The notebook must be handed in again, as the .ipynb file that Jupyter saves."


@dataclass
class Repaired:
    notebooks: dict[str, NotebookNode] = field(default_factory=dict)
    """By name, ready to run. One that was not handed in is absent."""
    sources: dict[str, Path] = field(default_factory=dict)
    saved_runs: dict[str, SavedRun] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """What was repaired, in sentences for both the student and the instructor."""


def identify(path: Path, assignments: Mapping[str, Templates]) -> str:
    """The assignment that a loose file belongs to."""
    try:
        handed = read(path)
    except UnreadableFile as error:
        raise Problem(f"{path} {error}. Use the .ipynb file that Jupyter saves.") from error
    scores = _by_assignment(handed, assignments)
    best = [name for name, score in scores.items() if score == max(scores.values()) and score >= _LIKELY]
    if not best:
        raise Problem(f"{path} is not a notebook of {listing(assignments)}. Check that it is the right file.")
    if len(best) > 1:
        raise Problem(f"{path} fits {' and '.join(best)} equally. Grade it in a course, under its assignment.")
    return best[0]


def repair(files: Sequence[Path], templates: Templates, others: Mapping[str, Templates] = {}) -> Repaired:
    """Rebuild one submission's notebooks from all of its files. `others` are the course's other assignments."""
    files = sorted(path for path in files if not path.name.startswith("._") and path.name != "timestamp.txt")
    shown = _short_names(files)
    checkpoints = [path for path in files if ".ipynb_checkpoints" in path.parts]
    handed_in, rejected = _sort_out([path for path in files if path not in checkpoints], templates, others)
    if not handed_in and not any(_meant(path, error) for path, error in rejected.items()):
        handed_in = _sort_out(checkpoints, templates, others)[0]
    if not handed_in and not rejected:
        raise Problem(f"The submission holds no notebook. {_ASK_AGAIN}")

    result, worked = Repaired(), set()
    for name in filter(handed_in.__contains__, templates):
        handed, notebook, notes = _pick(handed_in[name], templates[name], shown)
        result.notebooks[name], result.sources[name], result.saved_runs[name] = notebook, handed.path, handed.saved_run
        if handed.path.name != f"{name}.ipynb":
            notes.insert(0, f"{shown[handed.path]} was recognised by its content as {name}.ipynb.")
        result.notes += [f"{name}.ipynb: {note}" if len(templates) > 1 else note for note in notes]
        if not rejected or _work(notebook, templates[name]):
            worked.add(name)

    for path, error in sorted(rejected.items(), key=lambda entry: _rank(*entry)):
        meant = _meant(path, error)
        own = path.name.split(".")[0]
        broken = not isinstance(error, NoNotebook)
        if (
            not handed_in
            or (meant and not worked)
            or (broken and len(worked) < len(templates))
            or (own in templates and own not in handed_in)
            or (own in templates and broken and path.suffix == ".ipynb" and not _begins(result.sources[own], path))
        ):
            raise Problem(f"{path} {error}. {_ASK_AGAIN}")
        if meant:
            result.notes.append(f"{shown[path]} was left out, as it {error}.")
    result.notes += [f"{name}.ipynb was not handed in." for name in templates if name not in handed_in]
    return result


def _sort_out(
    files: list[Path], templates: Templates, others: Mapping[str, Templates]
) -> tuple[dict[str, list[HandedIn]], dict[Path, UnreadableFile]]:
    handed_in: dict[str, list[HandedIn]] = {}
    rejected: dict[Path, UnreadableFile] = {}
    for path in files:
        try:
            handed = read(path)
            handed_in.setdefault(_recognise(handed, templates, others), []).append(handed)
        except UnreadableFile as error:
            rejected[path] = error
    return handed_in, rejected


def _recognise(handed: HandedIn, templates: Templates, others: Mapping[str, Templates]) -> str:
    score, name = max((_affinity(handed, template), name) for name, template in templates.items())
    if score < _CERTAIN:
        rival, other = max(((score, name) for name, score in _by_assignment(handed, others).items()), default=(0, ""))
        if rival > score and rival >= _LIKELY:
            raise NoNotebook(f"is the notebook of another assignment, {other}")
    if score < _LIKELY:
        raise NoNotebook("is a notebook, but has next to none of this assignment's cells or answers")
    return name


def _by_assignment(handed: HandedIn, assignments: Mapping[str, Templates]) -> dict[str, float]:
    return {
        name: max((_affinity(handed, template) for template in templates.values()), default=0.0)
        for name, templates in assignments.items()
    }


def _affinity(handed: HandedIn, template: Template) -> float:
    """Up to 1 each for the cell names, lines and defined names in common. The file's name only breaks a tie."""
    slots = slots_of(template)
    score = 0.1 * (handed.path.stem == template.name)
    score += _shared({cell.name for cell in handed.cells} - {""}, {slot.name for slot in slots} - {""}, 3)
    score += _shared(_lines(cell.source for cell in handed.cells), _lines(slot.text for slot in slots), 20)
    wanted = {name for slot in slots for name in slot.wanted}
    words = set(re.findall(r"\w+", "\n".join(cell.source for cell in handed.cells if cell.kind == "code")))
    return score + (len(wanted & words) / len(wanted) if wanted else 0.0)


def _shared(found: set[str], given: set[str], least: int) -> float:
    """The share of the smaller set, so that a notebook with most of its cells deleted is still known."""
    return len(found & given) / (min(len(given), max(len(found), least)) or 1)


def _lines(texts: Iterable[str]) -> set[str]:
    lines = map(str.strip, "\n".join(texts).split("\n"))
    return {line for line in lines if len(line) > 10 and not line.startswith("import ") and not PLACEHOLDER.match(line)}


def _pick(
    handed_in: list[HandedIn], template: Template, shown: dict[Path, str]
) -> tuple[HandedIn, NotebookNode, list[str]]:
    """Of several copies, the one that has all the work of the others."""
    if len(handed_in) == 1:
        return handed_in[0], *rebuild(handed_in[0], template)
    handed_in.sort(key=lambda handed: (handed.path.name != f"{template.name}.ipynb", len(handed.path.parts)))
    rebuilt = [rebuild(handed, template) for handed in handed_in]
    work = [_work(notebook, template) for notebook, _ in rebuilt]
    for handed, (notebook, notes), own in zip(handed_in, rebuilt, work, strict=True):
        if all(other <= own for other in work):
            rest = listing(shown[other.path] for other in handed_in if other is not handed)
            return handed, notebook, [f"{shown[handed.path]} was graded, as it has all the work in {rest}.", *notes]
    raise Problem(
        f"There are different versions of {template.name}.ipynb: {listing(str(handed.path) for handed in handed_in)}. "
        "The submission must hold only the one that counts."
    )


def _work(notebook: NotebookNode, template: Template) -> set[tuple[str, str]]:
    """The student's answers by cell id, and their other code."""
    given = {gist(cell.source) for cell in template.released.cells} | {""}
    return {
        (cell.id if is_solution(cell) else "", cell.source.strip())
        for cell in notebook.cells
        if (is_solution(cell) or cell.cell_type == "code") and gist(cell.source) not in given
    }


def _meant(path: Path, error: UnreadableFile) -> bool:
    """Whether the student may have taken this file for their notebook."""
    return path.suffix.lower() == ".ipynb" or not isinstance(error, NoNotebook)


def _rank(path: Path, error: UnreadableFile) -> tuple[bool, ...]:
    """A PDF or a script explains a missing notebook better than a data file does."""
    return not _meant(path, error), isinstance(error, UnknownFile), path.name.startswith(".")


def _begins(whole: Path, part: Path) -> bool:
    try:
        return part.stat().st_size <= whole.stat().st_size and whole.read_bytes().startswith(part.read_bytes())
    except OSError:
        return False


def _short_names(files: list[Path]) -> dict[Path, str]:
    root = os.path.commonpath([path.absolute().parent for path in files]) if files else ""
    return {path: path.absolute().relative_to(root).as_posix() for path in files}
