"""Putting the attempt that counts into submitted/, and keeping every other."""

import shutil
from itertools import chain, count
from pathlib import Path

from doublesix.course.folder import Course
from doublesix.course.ledger import Entry
from doublesix.lms.collect.attempts import Attempt
from doublesix.lms.folders import digest, in_place

Placed = tuple[str, bool]
"""What happened, and whether that is fine."""


def place(
    course: Course, assignment: str, student: str, attempts: list[Attempt], entry: Entry, replace: bool, on_time: bool
) -> list[Placed]:
    """An outcome for each attempt. Updates the entry. With `on_time`, a flagged attempt gives way to any other."""
    store = _store(course, assignment, student)
    clocks = {attempt.order[0] for attempt in attempts}
    if len(attempts) > 1 and "" in clocks:
        advice = "not placed: its date cannot be read, so copy the attempt that counts to submitted/ from"
        return [(f"{advice} {_keep(course, store, attempt)}", False) for attempt in attempts]
    # A PDF or a note that was sent afterwards does not take the notebook's place.
    latest = max(attempts, key=lambda attempt: (attempt.has_notebook, attempt.order[1]))
    outcomes = []
    for attempt in attempts:
        if attempt is latest:
            outcomes.append(_place_latest(course, assignment, student, attempt, entry, replace, on_time))
        else:
            kind = "an earlier attempt" if attempt.order[1] < latest.order[1] else "an attempt with no notebook"
            outcomes.append((f"{kind}, kept in {_keep(course, store, attempt)}", True))
    return outcomes


def _store(course: Course, assignment: str, student: str) -> Path:
    return course.state / "attempts" / assignment / student


def _place_latest(
    course: Course, assignment: str, student: str, attempt: Attempt, entry: Entry, replace: bool, on_time: bool
) -> Placed:
    folder, store = course.path("submitted", assignment, student), _store(course, assignment, student)
    present = in_place(course, assignment, student, entry.time)
    new, (clock, order) = digest(attempt.contents), attempt.order
    old, outcome, late = digest(present), "placed", attempt.newest.late
    comparable = clock and clock == entry.clock and order != entry.order
    newer = new != entry.digest and (order > entry.order if comparable else new not in entry.seen)
    restored = on_time and entry.late and not late and not newer
    if old == new:
        outcome = "already there"
    elif present and not replace and new == entry.digest:
        entry.late = late
        return "already collected; the changes made by hand stay", True
    elif present and not replace and not newer and not restored:
        entry.seen = sorted({*entry.seen, new})
        return f"older than the attempt that counts, kept in {_keep(course, store, attempt)}", True
    elif present and not replace and on_time and late and entry.digest and not entry.late:
        entry.kept_out = _keep(course, store, attempt)
        return f"kept out, in {entry.kept_out}, so the attempt that was on time counts", True
    elif present and not replace and old != entry.digest:
        entry.waiting, entry.kept_out = _keep(course, store, attempt), ""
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
        entry.time = ""
        entry.kept_out = course.show(store / old) if restored and present else ""
    if new != entry.digest or clock != entry.clock or order > entry.order:
        entry.clock, entry.order = clock, order
    entry.waiting = entry.waiting if new == entry.digest else ""
    entry.digest, entry.seen = new, sorted({*entry.seen, new})
    entry.late, entry.reply_to = late, attempt.newest.reply_to or entry.reply_to
    return outcome, True


def _draft(folder: Path, contents: dict[str, bytes]) -> Path:
    """A hidden folder beside the real one, to be renamed once it is whole."""
    draft = folder.with_name(f".{folder.name}.collecting")
    if draft.is_symlink():
        draft.unlink()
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
