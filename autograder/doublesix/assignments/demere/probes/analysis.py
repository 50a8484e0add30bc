"""Running the student's `analyze` on other data, as few times as will show what it does."""

import io
import os
import re
import tempfile
import zlib
from collections.abc import Iterable
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

import numpy as np

from doublesix import files
from doublesix.checking import Doubt, Mistake, Student
from doublesix.checking.student import as_number, describe
from ..rules import NAMES, REPORT
from . import calls, file_log, loaded, state, texts, written
from .loaded import ALL_BUT_FAIR, FAIR, HIGH, LOW
from .texts import LONGEST

OLD_REPORT = "An old report, which the new one should replace.\n"
_GIVEN = [f"other_{name}" for name in NAMES]

Trial = dict[str, Any]


def observe(student: Student) -> dict[str, Any]:
    """One run on dice loaded high, and only those others that it leaves a need for."""
    function, own = student.function("analyze"), list(written.by_simulate(student).values())
    reach = state.Reach(student, function)
    with calls.restoring(student), tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as place:
        runs = _Runs(student, place)
        first = runs.first_run(own, reach.strings)
        found: dict[str, Any] = {"high": first, "evident": _near(first) and _quotes(first, first, (3, 4, 5, 6))}
        if reach.may_remember():
            before, found["again"] = reach.snapshot(), runs.run(HIGH)
            found["remembers"] = sorted({name for name, _ in reach.snapshot() - before})
        if not found["evident"] or "again" in found:
            found["low"] = low = runs.run(LOW)
            pairs = (first, low), (low, first)
            found["evident"] |= all(_quotes(a, a, (2, 3, 4)) and not _quotes(a, b, (2, 3, 4)) for a, b in pairs)
        unsaved, unprinted = texts.unmatched(first["printed"], first["saved"])
        # Naming the report's file, with no figure, is too common a remark to spend a run on.
        unsaved = [line for line in unsaved if _GIVEN[2] not in line or re.search(r"\d", line)]
        unsaved = unsaved if first["saved"] and not unprinted else []
        if unsaved:  # a verdict on the dice may be the same for any loaded ones, and a maximum for high and fair ones
            found["fair"] = runs.run(FAIR)
            if "low" not in found and re.search(r"\d", "".join(unsaved)):
                found["low"] = runs.run(LOW)
        others = [texts.steady(found[name]["printed"]) for name in ("fair", "low") if name in found]
        moved = any(line not in other for line in unsaved for other in others)
        left = sorted(reach.used & (student.memo.get("demere.left", set()) | reach.records()))
        if "again" not in found and (not found["evident"] or left or moved):
            found["again"] = runs.run(HIGH)
        found["altered"] = {name: runs.attempt(**{name: state.altered(student.names.get(name))}) for name in left[:5]}
        gone = {at: runs.attempt(at) for at in first["unopened"] if not first["fixed"]}
    # Some libraries open files unseen, so a file counts as unread only if nothing changes when it is gone.
    found["unread"] = [at for at, run in gone.items() if run and run["returned"] == first["returned"]]
    theirs = getattr(student.names.get("simulate"), "__defaults__", None)
    as_simulate = theirs is not None and calls.has_defaults(function, [*map(str, theirs[:2]), REPORT])
    return found | {"defaults": as_simulate or calls.has_defaults(function, NAMES)}


class _Runs:
    writer: loaded.Writer

    def __init__(self, student: Student, place: str) -> None:
        self.student, self.place = student, place
        """The files have the same names in every run, as they do when `main` is run again."""
        self.seed = zlib.crc32("".join(student.cells).encode(errors="replace"))
        """The same notebook always gets the same data, and an edited one other data."""
        self.fixed: dict[int, str] = {}
        """The inputs that `analyze` looks for under their usual names, and where. It finds the same data there."""

    def first_run(self, own: list[written.Written], spelled: list[str]) -> Trial:
        """In the first layout that gives the share, even roughly, or else the first that gives no exception."""
        tried: list[tuple[loaded.Writer, Trial]] = []
        failures, tables = list[Mistake](), (own[0].table, own[1].table)
        for self.writer in loaded.writers(*tables, spelled):
            try:
                run = self.run(HIGH)
            except Mistake as mistake:
                if isinstance(mistake.__context__, NotImplementedError):
                    raise
                if not failures and not tried and (even := self.attempt(None, ALL_BUT_FAIR)) and _near(even):
                    raise Mistake(f"On files made with loaded dice, {mistake.message}", mistake.name) from None
                failures.append(mistake)
                continue
            if _near(run) or (not tried and not failures and _roughly(run)):
                return run
            tried.append((self.writer, run))
        if any(isinstance(file.failure, Doubt) for file in own) and all(run["share"] is not None for _, run in tried):
            raise Doubt("`analyze` may need the layout of your own files, which a person has to read first.")
        if cut := loaded.shortened(*tables):
            self.writer = cut
            whole = self.attempt(None, FAIR)
            if whole and _near(whole) and not (tried and all(run["share"] == whole["share"] for _, run in tried)):
                raise Doubt(
                    "`analyze` is right on your own files, but not on others made from their rows. It may rely on a "
                    "column of your own, which the grader cannot work out for other dice."
                )
        if not tried:
            raise Mistake(f"On other files with the columns asked for, {failures[0].message}", failures[0].name)
        self.writer, run = tried[0]
        return run

    def attempt(self, without: int | None = None, load: float = HIGH, /, **stand_ins: Any) -> Trial | None:
        """A run with a file missing or with some variables swapped; None if it fails."""
        with self.student.replacing(**stand_ins), suppress(Mistake):
            return self.run(load, without)
        return None

    def run(self, load: float, without: int | None = None, usual: bool = False) -> Trial:
        """With `usual` the data also lies under its usual names, for a library that looks before it opens."""
        with calls.elsewhere(self.student, "analyze") as folder:
            known, place = dict(self.fixed), self.place
            files.remove_tree(Path(place))
            os.mkdir(place)
            given = [Path(place, name) for name in _GIVEN]
            wins, rounds = self.writer(given, load, np.random.default_rng(self.seed))
            for at, path in (dict(enumerate(NAMES[:2])) if usual else known).items():
                if folder in (folder / path).resolve().parents:
                    files.write_atomically(folder / path, given[at].read_bytes())
            if without is not None:
                given[without].unlink()
            given[2].write_text(OLD_REPORT, encoding="utf-8")
            screen, failure, value = _Screen(), None, None
            with file_log.following() as steps, redirect_stdout(screen), state.same_luck(self.student, self.seed):
                try:
                    value = calls.call(self.student, "analyze", given)
                except Mistake as mistake:
                    failure = mistake
            read = {step.path.name: step.path for step in steps if step.how in ("read", "change")}
            replaced = {step.path.name: step.path for step in steps if step.how == "replace"}
            for at in (0, 1):
                if NAMES[at] in read and _GIVEN[at] not in read:
                    self.fixed.setdefault(at, os.path.relpath(read[NAMES[at]], folder))
            saved, other = _text(given[2]), _text((read | replaced).get(REPORT, folder / REPORT))
        if self.fixed != known:
            return self.run(load, without)
        if failure and isinstance(failure.__context__, FileNotFoundError) and without is None and not (usual or known):
            return self.run(load, usual=True)
        if failure:
            raise failure
        misplaced = saved in ("", OLD_REPORT) and bool(other)
        printed, saved = (_anywhere(text, place, folder) for text in (screen.text(), other if misplaced else saved))
        with self.student.blame("analyze(...)"):
            share = as_number(value)
            returned = describe(value) if share is None else f"{share:.6g}"
        return {
            "wins": wins,
            "rounds": rounds,
            "share": share,
            "returned": returned,
            "printed": printed,
            "saved": saved.removeprefix(OLD_REPORT),
            "kept_old": saved.startswith(OLD_REPORT),
            "misplaced": misplaced,
            "fixed": sorted(self.fixed),
            "unopened": [at for at in (0, 1) if _GIVEN[at] not in read],
            "overwrites": any(_GIVEN[at] in replaced or (at in known and NAMES[at] in replaced) for at in (0, 1)),
        }


def _anywhere(text: str, place: str, folder: Path) -> str:
    """Without the folders' names, which are new in each run."""
    return text.replace(place, ".").replace(str(folder), ".")


class _Screen(io.TextIOWrapper):
    """Standard output as a real text file, which a student's code may reconfigure or close."""

    def __init__(self) -> None:
        self.kept = io.BytesIO()
        super().__init__(self.kept, encoding="utf-8", errors="replace", newline="", write_through=True)

    def close(self) -> None:
        pass

    def text(self) -> str:
        return self.kept.getvalue()[: 4 * LONGEST].decode(errors="replace")[:LONGEST]


def _text(path: Path) -> str:
    with suppress(OSError, UnicodeError), path.open("rb") as file:
        return files.decode(file.read(4 * LONGEST))[0].replace("\r\n", "\n")[:LONGEST]
    return ""


def _near(run: Trial) -> bool:
    return run["share"] is not None and abs(run["share"] - run["wins"] / run["rounds"]) < 6e-4


def _roughly(run: Trial) -> bool:
    """Whether it is the share, but for coarse rounding or as a percentage."""
    share, truth = run["share"], run["wins"] / run["rounds"]
    return share is not None and any(abs(value - truth) < 0.006 for value in (share, share / 100))


def _quotes(run: Trial, other: Trial, places: Iterable[int]) -> bool:
    """Whether the other run's report has this one's number or share of wins, which it could not have guessed."""
    share = run["wins"] / run["rounds"]
    figures = [str(run["wins"]), f"{run['wins']:,}"]
    figures += [figure for n in places for figure in (f"{share:.{n}f}", f"{share:.{n - 2}%}")]
    return any(re.search(rf"(?<![\d.,]){re.escape(figure)}(?!\d)", other["printed"]) for figure in figures)
