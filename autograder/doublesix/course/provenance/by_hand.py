"""Whether a mark by hand is still for the answer, the maximum and the result that its marker saw.

The formgrader does not say when a mark was given. But saving one lowers `needs_manual_grade`, and `nbgrader autograde`
raises it again, which puts the two in order. We raise it on a stale mark, and the formgrader then offers "Resolve".
The desk needs no such order: it brings the provenance up to date in the transaction that saves a mark.
"""

import difflib
import hashlib
import json
import re
from collections.abc import Container, Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote

from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_locked, is_solution

from doublesix.course import submissions
from doublesix.course.gradebook import CellMark, Key, Marks, is_blank, key_of
from doublesix.course.provenance import Basis, Provenance, Stale
from doublesix.grading.results import CheckResult
from doublesix.notebooks.cells import cell_id

_SHOWN_LINES = 20
_UNTAGGED_STAND_IN = "*No answer was found here. It may be in another cell of this notebook.*"
"""All that tells a stand-in from an answer in the notebooks of stored courses. It can never be reworded."""


def bases(
    notebooks: Mapping[str, NotebookNode], checks: Sequence[CheckResult], folder: Path, given: Container[str]
) -> dict[Key, Basis]:
    """What these autograded notebooks put before a marker. Of the files in their `folder`, some were `given`.

    A task has no cell of its own, so its answer may be in any, or in the student's modules.
    """
    python = [path for path in sorted(folder.glob("*.py")) if path.name not in given]
    modules = submissions.digest(python, folder) if python else ""
    names = [path.relative_to(folder).as_posix() for path in submissions.files_in(folder, ["*.ipynb"])]
    found = {}
    for check in (check for check in checks if check.notebook in notebooks):
        cells = [cell for cell in notebooks[check.notebook].cells if not is_locked(cell) or is_solution(cell)]
        own = [cell for cell in cells if cell_id(cell) == check.part and not stands_in(cell)]
        work = own or [cell for cell in cells if not is_grade(cell)]
        prose = unquote("\n".join(cell.source for cell in work if cell.cell_type == "markdown"))
        linked = [folder / name for name in names if name not in given and _links_to(prose, name)]
        files = submissions.digest(linked, folder) if linked else ""
        answer = "\n".join(map(_text, work))
        answer += f"\n[Python files {modules[:8]}]" * bool(modules and not own)
        automatic = None if check.status == "manual" or check.unmarked else check.score
        found[key_of(check.notebook, check.id)] = Basis(answer, check.max_score, automatic, files)
    return found


def stands_in(cell: NotebookNode) -> bool:
    """Repair put it where a written answer is missing."""
    return cell.metadata.get("doublesix") == {"stand_in": True} or cell.source == _UNTAGGED_STAND_IN


def _links_to(prose: str, name: str) -> bool:
    """As `](name)`, `[label]: name` or an HTML attribute."""
    return name in prose and bool(re.search(rf"""(\][(:]|=)[\s<"']*(\./)?{re.escape(name)}(?![\w./-])""", prose))


def _text(cell: NotebookNode) -> str:
    """Line ends and blank lines are no change to an answer. A picture stands in it as its digest."""

    def picture(data: str) -> str:
        return f"[picture {hashlib.sha256(data.encode(errors='replace')).hexdigest()[:8]}]"

    lines = re.sub(r"data:image/[^\s)\"']+", lambda found: picture(found[0]), cell.source).splitlines()
    lines += [picture(json.dumps(bundle, sort_keys=True)) for bundle in cell.get("attachments", {}).values()]
    return "" if is_blank(cell) else "\n".join(filter(None, map(str.rstrip, lines)))


def restate(known: Provenance, fresh: Mapping[Key, Basis], tasks: Container[Key]) -> None:
    """The same files have been graded again, so what differs in a task's work or a linked file is not the student's.

    A release may have made their answer to a question into a loose cell, or the run may have drawn a picture afresh.
    """
    for key in known.shown.keys() & fresh.keys():
        old = known.shown[key]
        answer, files = fresh[key].answer if key in tasks else old.answer, fresh[key].files
        known.shown[key] = old._replace(answer=answer, files=files)
        if (stale := known.stale.get(key)) and (stale.given_for.answer, stale.given_for.files) == (
            old.answer,
            old.files,
        ):
            known.stale[key] = stale._replace(given_for=stale.given_for._replace(answer=answer, files=files))


def follow(known: Provenance, marks: Marks, fresh: Mapping[Key, Basis] | None, by_nbgrader: bool) -> dict[str, bool]:
    """Bring `known` and `marks` up to date, where `fresh` has replaced what the marker saw.

    Returns the flags to set in the gradebook, by grade.
    """
    flags, before = {}, known.shown
    seen = before if fresh is None else fresh
    known.shown = {key: seen[key]._replace(maximum=mark.maximum) for key, mark in marks.cells.items() if key in seen}
    for key, mark in marks.cells.items():
        old, absent = known.stale.pop(key, None), Basis("", mark.maximum)
        if not mark.by_hand:
            continue
        # nbgrader itself lowers the flag on extra credit alone, and on all of a notebook that was not handed in.
        saved = not mark.flagged and mark.manual is not None and key in seen
        if saved and by_nbgrader:
            given_for = seen[key]
        else:
            given_for = old.given_for if old and not _marked_again(old, mark, saved) else before.get(key, absent)
        if given_for != known.shown.get(key, absent):
            known.stale[key] = Stale(given_for, mark.manual, mark.extra_credit)
        else:
            known.comments.pop(key, None)  # its marker has seen the comment beside this answer
        if (old or key in known.stale) and mark.flagged != (key in known.stale):
            flags[mark.id] = not mark.flagged
            marks.cells[key] = mark._replace(flagged=not mark.flagged)
    return flags


def _marked_again(old: Stale, mark: CellMark, saved: bool) -> bool:
    changed = (mark.manual, mark.extra_credit) != (old.score, old.extra_credit)
    return (saved or changed) and (mark.manual or 0) <= mark.maximum


def what_changed(stale: Stale, now: Basis | None) -> tuple[str, str]:
    """A sentence for the marker, and the lines of the answer that differ."""
    then = stale.given_for
    given = [f"{stale.score:g} of {then.maximum:g}"] if stale.score is not None else []
    given += [f"{stale.extra_credit:g} of extra credit"] if stale.extra_credit else []
    gave = f"A marker gave {' and '.join(given)}"
    if now is None:
        return f"{gave} in a notebook that is not handed in now. Change or clear the mark.", ""
    changes = {
        "the answer has changed": now.answer != then.answer,
        "a file that the answer links to has changed": now.files != then.files and now.answer == then.answer,
        f"the maximum is {now.maximum:g}": now.maximum != then.maximum,
        f"the automatic score went from {_shown(then)} to {_shown(now)}": now.automatic != then.automatic,
    }
    since = " and ".join(words for words in changes if changes[words])
    lines = [*difflib.unified_diff(then.answer.splitlines(), now.answer.splitlines(), n=0, lineterm="")][2:]
    lines = [f"{line[0]} {line[1:500]}" for line in lines if not line.startswith("@@")]
    lines[_SHOWN_LINES:] = [f"and {len(lines) - _SHOWN_LINES} more lines"] * (len(lines) > _SHOWN_LINES)
    return f"{gave}, and since then {since}.{_if_it_cannot_stand(stale, now)}", "\n".join(lines)


def _if_it_cannot_stand(stale: Stale, now: Basis) -> str:
    if stale.score is None:
        return " To settle this, give the cell a mark by hand as well, or change the extra credit."
    if stale.score > now.maximum:
        return f" To settle this, change the mark to {now.maximum:g} or less."
    return ""


def _shown(basis: Basis) -> str:
    return "none" if basis.automatic is None else f"{basis.automatic:g}"
