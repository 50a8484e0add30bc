"""Judging `analyze`: the share that it returns, a report that follows the data, and the same text saved."""

from collections.abc import Iterator
from typing import Any

from doublesix.checking import Mistake
from ..probes import texts
from ..probes.analysis import Trial
from ..rules import FILES
from .deductions import Deduction

PROPERTY = 1 / 3
MINOR = PROPERTY / 2

_TEXTS = "printed", "saved"
_REMEMBERS = "keep results from one call of analyze to the next"


def deductions(found: dict[str, Any]) -> Iterator[Deduction]:
    first, low = found["high"], found.get("low", found["high"])
    share = _share(first) or _share(low)
    if not _share(first) and low["share"] == first["share"] and low["printed"] == first["printed"] and share:
        message = f"Called again after its files had changed, `analyze` gave the old report. {_seen(low)}"
        share = Deduction(PROPERTY, message, _REMEMBERS)
    follows = found["evident"] or any(texts.follows(first[text], low[text], found["again"][text]) for text in _TEXTS)
    remembers = _remembers(found)
    left = {} if remembers else {name: run for name, run in found["altered"].items() if _differs(run, found)}
    if first["overwrites"] and share:
        message = "`analyze` writes over the data files that it was given. It should only read them; `main` simulates."
        raise Mistake(message, "simulate again inside analyze")
    miscounted = first["share"] in (0, 1) and not first["unopened"]
    if not follows and share and first["share"] == low["share"] and not miscounted:
        message = f"{_seen(first)} Neither that nor the report changes with the files. Work both out from them."
        raise Mistake(message, "analyze without reading the files given")
    if first["fixed"]:
        names = " and ".join(FILES[at].name for at in first["fixed"])
        message = f"Given other files, `analyze` still opened {names}. Use the names in its arguments."
        yield Deduction(PROPERTY * len(first["fixed"]), message, "read fixed file names in analyze")
    elif found["unread"] and not left:
        names = " or ".join(f"`{FILES[at].parameter}`" for at in found["unread"])
        message = f"`analyze` never reads {names}. It should read both files."
        yield Deduction(MINOR, message, "read only one of the two files")
    if left:
        names = " and ".join(f"`{name}`" for name in left)
        message = f"`analyze` depends on {names}, which other code left behind. Work from the two files alone."
        yield Deduction(PROPERTY, message, "analyze variables left by other code")
    if remembers:
        yield remembers
    # A share that comes from a variable is the mistake that was just named.
    others = [*left.values(), *([found["again"]] if remembers else [])]
    if share and (first["share"] is None or all(run and run["share"] == first["share"] for run in others)):
        yield share
    if not follows and not left and not remembers and (first["printed"].strip() or first["saved"].strip()):
        message = "Your report is the same for very different data. Compute its figures from the files that are given."
        yield Deduction(PROPERTY, message, "write a report that ignores the data")
    yield from _saving(found, compare=not remembers)
    if not found["defaults"] and not first["fixed"]:
        message = "`analyze()` with no arguments should use the usual files. Keep the defaults of the first line given."
        yield Deduction(MINOR, message, "change the default file names")


def _remembers(found: dict[str, Any]) -> Deduction | None:
    """A call that changes a variable of the notebook's, after which the same data gives other results."""
    if not found.get("remembers"):
        return None
    one, two = (
        [run["returned"], *texts.steady(run["printed"] + run["saved"]).split()]
        for run in (found["high"], found["again"])
    )
    if one == two:
        return None
    names = " and ".join(f"`{name}`" for name in found["remembers"] if name) or "a default argument"
    message = f"Called twice on the same data, `analyze` gives different results, and each call changes {names}."
    return Deduction(PROPERTY, f"{message} Start each call afresh.", _REMEMBERS)


def _differs(run: Trial | None, found: dict[str, Any]) -> bool:
    """Whether a run on the same data as the first failed, or gave other results."""
    first, again = found["high"], found["again"]
    if run is None or run["returned"] != first["returned"] == again["returned"]:
        return True
    return any(texts.follows(first[text], run[text], again[text]) for text in _TEXTS)


def _seen(run: Trial) -> str:
    won = f"{run['wins']:,} of {run['rounds']:,} rounds"
    return f"Given files in which the gambler won {won}, `analyze` returned {run['returned']}."


def _share(run: Trial) -> Deduction | None:
    value, truth = run["share"], run["wins"] / run["rounds"]
    seen = _seen(run)
    if value is None:
        message = f"{seen} It should return that share, as one number."
        return Deduction(PROPERTY, message, "return no share from analyze")
    if _rounds_to(truth, value, 3):
        return None
    if _rounds_to(100 * truth, value, 1):
        return Deduction(MINOR, f"{seen} Return a share from 0 to 1, not a percentage.", "return a percentage")
    if _rounds_to(truth, value, 2):
        return Deduction(MINOR, f"{seen} Keep at least three decimal places.", "round the share too far")
    if _rounds_to(1 - truth, value, 3):
        return Deduction(PROPERTY, f"{seen} That is the house's share.", "return the house's share")
    if abs(value - truth) < 3 / run["rounds"]:
        return Deduction(MINOR, f"{seen} That is close, but it should be {truth:.6g}.", "miscount the rounds by one")
    if value == 1:
        return Deduction(PROPERTY, f"{seen} That makes every round a win.", "count every round as a win")
    message = f"{seen} It should be the share of those rounds that were won."
    return Deduction(PROPERTY, message, "return the wrong share")


def _rounds_to(truth: float, value: float, fewest: int) -> bool:
    """Whether the value is the truth, to single precision or rounded to `fewest` or more decimal places."""
    return abs(value - truth) < 1e-6 or any(
        abs(value - round(value, places)) < 1e-7 and abs(value - truth) <= 0.5001 * 10**-places
        for places in range(fewest, 7)
    )


def _saving(found: dict[str, Any], compare: bool) -> Iterator[Deduction]:
    run = found["high"]
    printed, saved = run["printed"].strip(), run["saved"].strip()
    if not printed and not saved:
        yield Deduction(2 * PROPERTY, "`analyze` neither prints a report nor saves one.", "write no report")
    elif not saved:
        yield Deduction(PROPERTY, "`analyze` saved no report in `report_file`, or an empty one.", "save no report")
    elif not printed:
        yield Deduction(PROPERTY, "`analyze` printed nothing. Use `print` to show the report.", "print no report")
    elif compare and (difference := _difference(found)):
        message = f"The saved report is not the printed one. {difference} Build the text once, then print and save it."
        yield Deduction(PROPERTY, message, "save another report than they print")
    if saved and run["misplaced"] and not run["fixed"]:
        message = "Given another name for the report, `analyze` still wrote report.txt. Use `report_file`."
        yield Deduction(MINOR, message, "ignore the file names given")
    elif saved and run["kept_old"]:
        yield Deduction(MINOR, "`analyze` adds to an old report. It should replace it.", "append to the old file")


def _difference(found: dict[str, Any]) -> str:
    """A printed line need not be saved if it is a remark: one that does not follow the data."""
    unsaved = {}
    for name in (name for name in ("high", "again", "fair", "low") if name in found):
        unsaved[name], unprinted = texts.unmatched(found[name]["printed"], found[name]["saved"])
        if unprinted:
            return f"The file has {unprinted[:80]!r}, which is not printed at that point."
    for other in [unsaved[name] for name in ("fair", "low") if name in unsaved and "again" in unsaved]:
        words = set(texts.follows(*map("\n".join, (unsaved["high"], other, unsaved["again"]))))
        for line in unsaved["high"] + other:
            if words.intersection(line.split()) and (line in unsaved["high"]) != (line in other):
                return f"The screen has {line[:80]!r}, which changes with the data and is not in the file."
    return ""
