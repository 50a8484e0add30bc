"""Putting the attempt that counts into submitted/, and keeping every other."""

import shutil
import unicodedata
from itertools import chain, count
from pathlib import Path

from doublesix.course.folder import Course
from doublesix.lms.archive import is_litter
from doublesix.lms.collect.attempts import Attempt, digest
from doublesix.lms.ledger import Entry

Placed = tuple[str, bool]
"""What happened, and whether that is fine."""


def place(
    course: Course, assignment: str, student: str, attempts: list[Attempt], entry: Entry, replace: bool
) -> list[Placed]:
    """An outcome for each attempt. Updates the entry."""
    store = course.state / "attempts" / assignment / student
    clocks = {attempt.order[0] for attempt in attempts}
    if len(attempts) > 1 and "" in clocks:
        advice = "not placed: its date cannot be read, so copy the attempt that counts to submitted/ from"
        return [(f"{advice} {_keep(course, store, attempt)}", False) for attempt in attempts]
    # A PDF or a note that was sent afterwards does not take the notebook's place.
    latest = max(attempts, key=lambda attempt: (attempt.has_notebook, attempt.order[1]))
    outcomes = []
    for attempt in attempts:
        if attempt is latest:
            outcomes.append(_place_latest(course, assignment, student, store, attempt, entry, replace))
        else:
            kind = "an earlier attempt" if attempt.order[1] < latest.order[1] else "an attempt with no notebook"
            outcomes.append((f"{kind}, kept in {_keep(course, store, attempt)}", True))
    return outcomes


def _place_latest(
    course: Course, assignment: str, student: str, store: Path, attempt: Attempt, entry: Entry, replace: bool
) -> Placed:
    folder = course.path("submitted", assignment, student)
    present, new, (clock, order) = _read(folder), digest(attempt.contents), attempt.order
    old, outcome = digest(present), "placed"
    comparable = clock and clock == entry.clock and order != entry.order
    newer = new != entry.digest and (order > entry.order if comparable else new not in entry.seen)
    if old == new:
        outcome = "already there"
    elif present and not replace and new == entry.digest:
        return "already collected; the changes made by hand stay", True
    elif present and not replace and not newer:
        entry.seen = sorted({*entry.seen, new})
        return f"older than the attempt that counts, kept in {_keep(course, store, attempt)}", True
    elif present and not replace and old != entry.digest:
        entry.waiting = _keep(course, store, attempt)
        return (
            f"not placed: {course.show(folder)} was filled or changed by other means; this attempt is in "
            f"{entry.waiting}, and --replace makes it count"
        ), False
    else:
        draft = _draft(folder, attempt.contents)
        # What was made from the old attempt goes first, so that nothing takes it for the new one's.
        for step in ("autograded", "feedback", "submitted"):
            if (path := course.path(step, assignment, student)).exists():
                kept = _move(path, store / (old if step == "submitted" else f"{old}-{step}"))
                outcome = f"placed; the attempt before is kept in {course.show(kept)}"
        draft.rename(folder)
    if new != entry.digest or clock != entry.clock or order > entry.order:
        entry.clock, entry.order = clock, order
    entry.waiting = entry.waiting if new == entry.digest else ""
    entry.digest, entry.seen = new, sorted({*entry.seen, new})
    entry.late, entry.reply_to = attempt.newest.late, attempt.newest.reply_to or entry.reply_to
    return outcome, True


def _read(folder: Path) -> dict[str, bytes]:
    files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    return {
        unicodedata.normalize("NFC", name): path.read_bytes() for name, path in files.items() if not is_litter(name)
    }


def _draft(folder: Path, contents: dict[str, bytes]) -> Path:
    """A hidden folder beside the real one, to be renamed once it is whole."""
    draft = folder.with_name(f".{folder.name}.collecting")
    shutil.rmtree(draft, ignore_errors=True)
    for path, data in contents.items():
        (draft / path).parent.mkdir(parents=True, exist_ok=True)
        (draft / path).write_bytes(data)
    return draft


def _keep(course: Course, store: Path, attempt: Attempt) -> str:
    folder = store / digest(attempt.contents)
    if not folder.exists():
        _draft(folder, attempt.contents).rename(folder)
    return course.show(folder)


def _move(folder: Path, target: Path) -> Path:
    options = chain([target], (target.with_name(f"{target.name}-{n}") for n in count(2)))
    target = next(option for option in options if not option.exists())
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(folder, target)
    return target
