"""Printing: results to standard output, notes to standard error. Nobody's text is taken for markup or control codes."""

import json
import logging
import re
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from doublesix.grading.results import Result

_COLOURS = {"passed": "green", "partial": "yellow", "failed": "red", "manual": "blue", "error": "magenta"}


def _plain(line: str) -> str:
    """What would move the cursor, or turn the line round, shows as a question mark."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]", "?", line)


class PlainLog(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return "\n".join(map(_plain, record.getMessage().split("\n")))


def say(line: str) -> None:
    print(_plain(line))


def note(line: str, details: str = "") -> None:
    for one in [line, *textwrap.indent(details.expandtabs(), "    ").splitlines()]:
        print(_plain(one), file=sys.stderr)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def as_json(entries: list[dict[str, Any]]) -> None:
    print(json.dumps(entries, indent=1))


def table(titles: Sequence[str], rows: Sequence[Sequence[str | float]]) -> None:
    if not rows:
        return
    numeric = [any(not isinstance(row[n], str) for row in rows) for n in range(len(titles))]
    columns = [
        Column(t, justify="right" if n else "left", overflow="fold") for t, n in zip(titles, numeric, strict=True)
    ]
    grid = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        grid.add_row(*(Text(_plain(cell) if isinstance(cell, str) else f"{round(cell, 2):g}") for cell in row))
    console = Console(width=None if sys.stdout.isatty() else 1000)
    for line in console.render_lines(grid, pad=False):
        print("".join(segment.text for segment in line).rstrip())


def marks(results: Sequence[Result]) -> None:
    rows: list[list[str | float]] = []
    for result in results:
        lost = [check.part for check in result.checks if check.status in ("failed", "partial")]
        in_doubt = [check.part for checks in result.doubts.values() for check in checks]
        notes = {
            "PROBLEM": result.problem,
            "ERROR in a check": result.faults,
            "NEEDS A LOOK at " + _listed(in_doubt): in_doubt,
            "STALE mark on " + _listed(check.id for check in result.stale): result.stale,
            "lost points in " + _listed(lost): lost,
            f"late: -{result.late_penalty:g}": result.late_penalty,
            "repaired": result.repairs,
            "typed in": any(check.flags and not check.doubt for check in result.checks),
        }
        score: str | float = "-" if result.problem else result.score
        said = "; ".join(words for words, applies in notes.items() if applies)
        rows.append([result.assignment, result.student, score, result.max_score, result.unmarked, said])
    table(["assignment", "student", "score", "out of", "to mark", "notes"], rows)


def _listed(parts: Iterable[str]) -> str:
    parts = dict.fromkeys(parts)
    return ", ".join(parts) if len(parts) <= 3 else f"{len(parts)} parts"


def feedback(title: str, result: Result) -> None:
    console = Console(soft_wrap=True)
    pending = f", and {result.unmarked:g} to be marked by hand" if result.unmarked else ""
    console.print(
        Text(_plain(f"{title} ({result.assignment}): {result.score:g} of {result.max_score:g}{pending}"), "bold")
    )
    for repair in result.repairs:
        say(f"  repaired  {repair}")
    width = max((len(check.id) for check in result.checks), default=0)
    for check in result.checks:
        score = "-" if check.unmarked else f"{check.score:g}"
        line = f"{check.id:{width}}  {score:>5} / {check.max_score:g}"
        console.print(
            Text.assemble((f"  {'in doubt' if check.doubt else check.status:10}", _COLOURS[check.status]), line)
        )
        told = check.status not in ("passed", "manual") and not check.doubt
        for text in [check.message] * told + check.flags:
            for paragraph in text.splitlines():
                for line in textwrap.wrap(paragraph, 98):
                    say(" " * 12 + line)


def troubles(results: Sequence[Result], named: bool = True) -> bool:
    """Tell the instructor what needs them, and return whether nothing does. One fault's traceback is shown once."""
    shown = set()
    for result in results:
        who = f"{result.student}, {result.assignment}: " if named else ""
        if result.problem:
            note(who + result.problem)
        for doubt, checks in result.doubts.items():
            waiting = ", ".join(check.id for check in checks)
            note(f"{who}{waiting}: no mark until a person has looked.", doubt)
        for check in result.stale:
            note(f"{who}the mark on {check.id} is held back. {check.doubt}", "\n".join(check.findings))
        for check in result.faults:
            trace = "" if check.fault in shown else check.fault
            note(
                f"{who}{check.id} has no mark, because its check failed. Mend the check, or use `doublesix mark`.",
                trace,
            )
            shown.add(check.fault)
    if any(result.stale for result in results):
        note("A stale mark is kept. To change it or let it stand, run: doublesix mark")
    if named and any(result.doubts for result in results):
        note("To settle a part that needs a look, run: doublesix mark")
    return not any(result.needs_instructor for result in results)
