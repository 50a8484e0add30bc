"""Running the student's `analyze` on other data, as few times as will show what it does."""

import io
import re
import tempfile
import zlib
from collections.abc import Iterable
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

import numpy as np

from doublesix import files
from doublesix.assignments.demere import calls, loaded, trail, written
from doublesix.assignments.demere.schema import NAMES, REPORT
from doublesix.checking import Mistake, Student
from doublesix.checking.student import UNANSWERED, as_number, describe

LONGEST = 1_000_000
"""Characters of a report that are looked at, from its start."""

OLD_REPORT = "An old report, which the new one should replace.\n"
_GIVEN = [f"other_{name}" for name in NAMES]

Run = dict[str, Any]


def observe(student: Student) -> dict[str, Any]:
    """Up to three runs: on dice loaded high, then if need be loaded low, and high again to tell data from noise."""
    function = student.function("analyze")
    own = [found.table for found in written.by_simulate(student).values()]
    spelled = calls.strings(student, calls.code_of(function))
    with calls.elsewhere(student) as folder:
        # The same notebook always gets the same data, and an edited one other data.
        bench = _Bench(student, folder, zlib.crc32("".join(student.cells).encode(errors="replace")))
        writer, first = bench.first_run(loaded.writers(own[0], own[1], spelled))
        runs = [first]
        evident = _near(first) and _quotes(first, first["printed"], (3, 4, 5, 6))
        if not evident:
            runs.append(second := bench.run(writer, loaded.LOW))
            evident = all(
                _quotes(one, one["printed"], (2, 3, 4)) and not _quotes(one, other["printed"], (2, 3, 4))
                for one, other in ((first, second), (second, first))
            )
        if not evident:
            runs.append(bench.run(writer, loaded.HIGH))
        unread = [] if first["fixed"] else [at for at in first["unopened"] if bench.runs_without(writer, at, first)]
    return {"runs": runs, "evident": evident, "unread": unread, "defaults": calls.has_defaults(function, NAMES)}


class _Bench:
    def __init__(self, student: Student, folder: Path, seed: int) -> None:
        self.student, self.folder, self.seed = student, folder, seed
        self.fixed: set[int] = set()
        """The inputs that `analyze` looks for under their usual names. It finds the same data there."""

    def first_run(self, writers: Iterable[loaded.Writer]) -> tuple[loaded.Writer, Run]:
        """The first layout that gives the right share, or else the first that gives no exception."""
        tried, failures = [], []
        for writer in writers:
            try:
                tried.append((writer, self.run(writer, loaded.HIGH)))
            except Mistake as mistake:
                if mistake.name == UNANSWERED:
                    raise
                failures.append(mistake)
                continue
            if _near(tried[-1][1]):
                return tried[-1]
        if not tried:
            raise Mistake(f"On other files with the same columns as yours, {failures[0].message}", failures[0].name)
        return tried[0]

    def runs_without(self, writer: loaded.Writer, at: int, first: Run) -> bool:
        """Some libraries open files unseen, so a file counts as unread only if nothing changes when it is gone."""
        with suppress(Mistake):
            return self.run(writer, loaded.HIGH, without=at)["returned"] == first["returned"]
        return False

    def run(self, writer: loaded.Writer, load: float, without: int | None = None) -> Run:
        known, place = set(self.fixed), tempfile.mkdtemp(dir=self.folder)  # new names, in case `analyze` caches
        given = [Path(place, name) for name in _GIVEN]
        wins, rounds = writer(given, load, np.random.default_rng(self.seed))
        for at in known:
            (self.folder / NAMES[at]).write_bytes(given[at].read_bytes())
        if without is not None:
            given[without].unlink()
        (self.folder / REPORT).unlink(missing_ok=True)
        given[2].write_text(OLD_REPORT, encoding="utf-8")
        screen, failure, value = _Screen(), None, None
        with trail.following() as steps, redirect_stdout(screen):
            try:
                value = calls.call(self.student, "analyze", given)
            except Mistake as mistake:
                failure = mistake
        read = {step.path.name for step in steps if step.how in ("read", "change")}
        replaced = {step.path.name for step in steps if step.how == "replace"}
        self.fixed |= {at for at in (0, 1) if NAMES[at] in read and _GIVEN[at] not in read}
        if self.fixed != known:
            return self.run(writer, load, without)
        if failure:
            raise failure
        saved = _text(given[2])
        misplaced = saved in (None, OLD_REPORT) and (self.folder / REPORT).is_file()
        with self.student.blame("analyze(...)"):
            share = as_number(value)
            returned = describe(value) if share is None else f"{share:.6g}"
        return {
            "wins": wins,
            "rounds": rounds,
            "share": share,
            "returned": returned,
            "printed": screen.text(),
            "saved": _text(self.folder / REPORT) if misplaced else saved,
            "misplaced": misplaced,
            "fixed": sorted(self.fixed),
            "unopened": [at for at in (0, 1) if _GIVEN[at] not in read],
            "overwrites": any(_GIVEN[at] in replaced or (at in known and NAMES[at] in replaced) for at in (0, 1)),
        }


class _Screen(io.TextIOWrapper):
    """Standard output as a real text file, which a student's code may reconfigure or close."""

    def __init__(self) -> None:
        self.kept = io.BytesIO()
        super().__init__(self.kept, encoding="utf-8", errors="replace", newline="", write_through=True)

    def close(self) -> None:
        pass

    def text(self) -> str:
        return self.kept.getvalue()[: 4 * LONGEST].decode(errors="replace")[:LONGEST]


def _text(path: Path) -> str | None:
    with suppress(OSError, UnicodeError), path.open("rb") as file:
        return files.decode(file.read(4 * LONGEST))[0].replace("\r\n", "\n")[:LONGEST]
    return None


def _near(run: Run) -> bool:
    return run["share"] is not None and abs(run["share"] - run["wins"] / run["rounds"]) < 6e-4


def _quotes(run: Run, report: str, places: Iterable[int]) -> bool:
    """Whether a report holds the number or the share of wins in that run's data, which it could not have guessed."""
    share = run["wins"] / run["rounds"]
    figures = [str(run["wins"]), f"{run['wins']:,}"]
    figures += [figure for n in places for figure in (f"{share:.{n}f}", f"{share:.{n - 2}%}")]
    return any(re.search(rf"(?<![\d.,]){re.escape(figure)}(?!\d)", report) for figure in figures)
