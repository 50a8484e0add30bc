"""Whether a mark by hand is still for the answer, the maximum and the result that its marker saw.

The formgrader does not say when a mark was given. But saving one lowers `needs_manual_grade`, and `nbgrader autograde`
raises it again, which puts the two in order. We raise it on a stale mark, and the formgrader then offers "Resolve".
"""

import difflib
import hashlib
import json
import re
from collections.abc import Mapping, Sequence

from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_locked, is_solution

from doublesix.course.gradebook import CellMark, Key, Marks, is_blank, key_of
from doublesix.course.provenance import Basis, Provenance, Stale
from doublesix.grading.results import CheckResult
from doublesix.notebooks.cells import cell_id
from doublesix.repair.answers import FOR_MARKER

_SHOWN_LINES = 20


def bases(notebooks: Mapping[str, NotebookNode], checks: Sequence[CheckResult], modules: str) -> dict[Key, Basis]:
    """What these autograded notebooks put before a marker.

    A task has no cell of its own, so its answer may be in any, or in the student's `modules`, given as a digest.
    """
    found = {}
    for check in (check for check in checks if check.notebook in notebooks):
        cells = [cell for cell in notebooks[check.notebook].cells if not is_locked(cell) or is_solution(cell)]
        own = [cell for cell in cells if cell_id(cell) == check.part and cell.source != FOR_MARKER]
        answer = "\n".join(map(_text, own or [cell for cell in cells if not is_grade(cell)]))
        answer += f"\n[Python files {modules[:8]}]" * bool(modules and not own)
        automatic = None if check.status == "manual" or check.unmarked else check.score
        found[key_of(check.notebook, check.id)] = Basis(answer, check.max_score, automatic)
    return found


def _text(cell: NotebookNode) -> str:
    """Line ends and blank lines are no change to an answer. A picture stands in it as its digest."""

    def picture(data: str) -> str:
        return f"[picture {hashlib.sha256(data.encode(errors='replace')).hexdigest()[:8]}]"

    lines = re.sub(r"data:image/[^\s)\"']+", lambda found: picture(found[0]), cell.source).splitlines()
    lines += [picture(json.dumps(bundle, sort_keys=True)) for bundle in cell.get("attachments", {}).values()]
    return "" if is_blank(cell) else "\n".join(filter(None, map(str.rstrip, lines)))


def follow(known: Provenance, marks: Marks, fresh: Mapping[Key, Basis] | None, by_nbgrader: bool) -> dict[str, bool]:
    """Bring `known` up to date, where `fresh` has replaced what the marker saw. Returns the flags to set, by grade."""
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
        if (old or key in known.stale) and mark.flagged != (key in known.stale):
            flags[mark.id] = not mark.flagged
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
        return f"{gave} in a notebook that is not handed in now.", ""
    changes = {
        "the answer has changed": now.answer != then.answer,
        f"the maximum is {now.maximum:g}": now.maximum != then.maximum,
        f"the automatic score went from {_shown(then)} to {_shown(now)}": now.automatic != then.automatic,
    }
    since = " and ".join(words for words in changes if changes[words])
    lines = [*difflib.unified_diff(then.answer.splitlines(), now.answer.splitlines(), n=0, lineterm="")][2:]
    lines = [f"{line[0]} {line[1:500]}" for line in lines if not line.startswith("@@")]
    lines[_SHOWN_LINES:] = [f"and {len(lines) - _SHOWN_LINES} more lines"] * (len(lines) > _SHOWN_LINES)
    return f"{gave}, and since then {since}.", "\n".join(lines)


def _shown(basis: Basis) -> str:
    return "none" if basis.automatic is None else f"{basis.automatic:g}"
