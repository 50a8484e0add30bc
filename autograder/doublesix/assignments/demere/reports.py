"""Judging `analyze`: the share that it returns, a report that follows the data, and the same text saved."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from doublesix.assignments.demere.analysis import LONGEST, OLD_REPORT, Run
from doublesix.assignments.demere.faults import Fault
from doublesix.assignments.demere.schema import FILES
from doublesix.checking import Mistake

PROPERTY = 1 / 3
SLIP = PROPERTY / 2

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_DURATION = re.compile(
    r"(?<![\d.])[\d.]{1,24} ?(m?s|secs?|(milli)?seconds?)\b|(elapsed|took|run ?time|time taken)\D{0,20}[\d.:]+", re.I
)
_REMARK = re.compile(r"\.txt|\.csv|\b(sav|writ|wrote|reading|loading|analy[sz]ing|done|finish|complete)", re.I)


def faults(found: dict[str, Any]) -> Iterator[Fault]:
    runs = found["runs"]
    first = runs[0]
    share, follows = next(filter(None, map(_share, runs)), None), found["evident"] or _follows(runs)
    if not follows and len({run["share"] for run in runs[:2]}) == 1 or first["overwrites"] and share:
        raise _unmoved(first)
    if first["fixed"]:
        names = " and ".join(FILES[at].name for at in first["fixed"])
        message = f"Given other files, `analyze` still opened {names}. Use the names in its arguments."
        yield Fault(PROPERTY * len(first["fixed"]), message, "read fixed file names in analyze")
    elif found["unread"] and follows:
        message = (
            f"`analyze` never reads `{FILES[found['unread'][0]].parameter}`. The report should draw on both files."
        )
        yield Fault(SLIP, message, "read only one of the two files")
    if share:
        yield share
    if not follows and (first["printed"].strip() or _saved(first).strip()):
        message = "Your report is the same for very different data. Compute its figures from the files that are given."
        yield Fault(PROPERTY, message, "write a report that ignores the data")
    yield from _saving(first)
    if not found["defaults"] and not first["fixed"]:
        message = "`analyze()` with no arguments should use the usual files. Keep the defaults of the first line given."
        yield Fault(SLIP, message, "change the default file names")


def _unmoved(run: Run) -> Mistake:
    if run["overwrites"]:
        message = "`analyze` writes over the data files that it was given. It should only read them; `main` simulates."
        return Mistake(message, "simulate again inside analyze")
    return Mistake(
        f"Given files in which the gambler won {run['wins']:,} of {run['rounds']:,} rounds, `analyze` returned "
        f"{run['returned']}, and neither that nor the report changes with the files. Read `rolls_file` and "
        "`rounds_file` inside `analyze`, rather than using variables left by other cells or numbers typed in.",
        "analyze without reading the files given",
    )


def _share(run: Run) -> Fault | None:
    value, truth = run["share"], run["wins"] / run["rounds"]
    seen = f"Given files in which the gambler won {run['wins']:,} of {run['rounds']:,} rounds, `analyze` returned "
    seen += f"{run['returned']}."
    if value is None:
        return Fault(PROPERTY, f"{seen} It should return that share, as one number.", "return no share from analyze")
    if _rounds_to(truth, value, 3):
        return None
    if _rounds_to(100 * truth, value, 1):
        return Fault(SLIP, f"{seen} Return a share from 0 to 1, not a percentage.", "return a percentage")
    if _rounds_to(truth, value, 2):
        return Fault(SLIP, f"{seen} Keep at least three decimal places.", "round the share too far")
    if _rounds_to(1 - truth, value, 3):
        return Fault(PROPERTY, f"{seen} That is the house's share.", "return the house's share")
    if abs(value - truth) < 3 / run["rounds"]:
        return Fault(SLIP, f"{seen} Is a row skipped, or the header counted as a round?", "miscount the rounds by one")
    if value == 1:
        message = f'{seen} If you test text from a file, note that the strings "False" and "0" count as true.'
        return Fault(PROPERTY, message, "count every round as a win")
    return Fault(PROPERTY, f"{seen} It should be the share of those rounds that were won.", "return the wrong share")


def _rounds_to(truth: float, value: float, fewest: int) -> bool:
    """Whether the value is the truth, to single precision or rounded to `fewest` or more decimal places."""
    return abs(value - truth) < 1e-6 or any(
        abs(value - round(value, places)) < 1e-7 and abs(value - truth) <= 0.5001 * 10**-places
        for places in range(fewest, 7)
    )


def _follows(runs: list[Run]) -> bool:
    """Whether the report differs with the data, in words that stay the same when the data does."""
    for text in (lambda run: run["printed"], _saved):
        high, low, again = (Counter(_DURATION.sub("", text(run)).split()) for run in runs)
        if (high != low) if high == again else ((high & again) - low):
            return True
    return False


def _saved(run: Run) -> str:
    return (run["saved"] or "").removeprefix(OLD_REPORT)


def _saving(run: Run) -> Iterator[Fault]:
    printed, saved = _COLOUR.sub("", run["printed"]), _COLOUR.sub("", _saved(run))
    if not printed.strip() and not saved.strip():
        yield Fault(2 * PROPERTY, "`analyze` neither prints a report nor saves one.", "write no report")
    elif not saved.strip():
        yield Fault(PROPERTY, "`analyze` saved no report in `report_file`, or an empty one.", "save no report")
    elif not printed.strip():
        yield Fault(PROPERTY, "`analyze` printed nothing. Use `print` to show the report.", "print no report")
    elif difference := _difference(printed, saved):
        message = f"The saved report is not the printed one. {difference} Build the text once, then print and save it."
        yield Fault(PROPERTY, message, "save another report than they print")
    elif run["misplaced"]:
        message = "Given another name for the report, `analyze` still wrote report.txt. Use `report_file`."
        yield Fault(SLIP, message, "ignore the file names given")
    elif run["saved"].startswith(OLD_REPORT):
        yield Fault(SLIP, "`analyze` adds to an old report. It should replace it.", "append to the old file")


def _difference(printed: str, saved: str) -> str:
    """Where the texts part, spacing and ruled lines aside. A remark such as "Saved." may be printed too."""
    on_screen, on_disk = (
        [line for line in text.splitlines() if re.search(r"[^\W_]", line)] for text in (printed, saved)
    )
    kept = _squeezed("".join(on_disk))
    remarks = [line for line in set(on_screen) if _REMARK.search(line) or _DURATION.search(line)]
    extra = {line for line in remarks[:100] if _squeezed(line) not in kept}
    on_screen = [line for line in on_screen if line not in extra]
    shown = _squeezed("".join(on_screen))
    same = len(os.path.commonprefix([shown, kept]))
    cut_short = len(printed) > 0.9 * LONGEST and same > min(len(shown), len(kept)) - 200
    if kept == shown or _squeezed(printed) == _squeezed(saved) or cut_short:
        return ""
    return f"Where the screen has {_line_at(on_screen, same)}, the file has {_line_at(on_disk, same)}."


def _line_at(lines: list[str], at: int) -> str:
    for line in lines:
        if (at := at - len(_squeezed(line))) < 0:
            return repr(line.strip()[:80])
    return "nothing more"


def _squeezed(text: str) -> str:
    return "".join(text.split())
