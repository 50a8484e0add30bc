"""Judging `analyze`: the share that it returns, a report that follows the data, and the same text saved."""

from collections.abc import Iterator
from typing import Any

from doublesix.checking import Finding, Mistake, Verdict, total
from doublesix.checking.comparisons.numbers import Answer, explain
from ..probes import texts
from ..probes.analysis import Trial
from ..rules import FILES
from .costs import COSTS, TOLERANCES

EXACT = 9
"""Decimal places."""

_TEXTS = "printed", "saved"
_REMEMBERS = "keep results from one call of analyze to the next"


def mistakes(found: dict[str, Any]) -> Iterator[Finding]:
    first, low = found["high"], found.get("low", found["high"])
    share: Finding = _share(first)
    if not share and (share := _share(low)) and low["share"] == first["share"] and low["printed"] == first["printed"]:
        message = f"Called again after its files had changed, `analyze` gave the old report. {_seen(low)}"
        share = Mistake(message, _REMEMBERS, COSTS.share)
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
        yield Mistake(message, "read fixed file names in analyze", COSTS.other_input * len(first["fixed"]))
    elif found["unread"] and not left:
        names = " or ".join(f"`{FILES[at].parameter}`" for at in found["unread"])
        message = f"`analyze` never reads {names}. It should read both files."
        yield Mistake(message, "read only one of the two files", COSTS.small_mistake)
    if left:
        names = " and ".join(f"`{name}`" for name in left)
        message = f"`analyze` depends on {names}, which other code left behind. Work from the two files alone."
        yield Mistake(message, "analyze variables left by other code", COSTS.other_input)
    if remembers:
        yield remembers
    # A share that comes from a variable is the mistake that was just named.
    others = [*left.values(), *([found["again"]] if remembers else [])]
    if share and (first["share"] is None or all(run and run["share"] == first["share"] for run in others)):
        yield share
    if not follows and not left and not remembers and (first["printed"].strip() or first["saved"].strip()):
        message = "Your report is the same for very different data. Compute its figures from the files that are given."
        yield Mistake(message, "write a report that ignores the data", COSTS.report)
    yield from _saving(found, compare=not remembers)
    if not found["defaults"] and not first["fixed"]:
        message = "`analyze()` with no arguments should use the usual files. Keep the defaults of the first line given."
        yield Mistake(message, "change the default file names", COSTS.small_mistake)


def _remembers(found: dict[str, Any]) -> Mistake | None:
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
    return Mistake(f"{message} Start each call afresh.", _REMEMBERS, COSTS.other_input)


def _differs(run: Trial | None, found: dict[str, Any]) -> bool:
    """Whether a run on the same data as the first failed, or gave other results."""
    first, again = found["high"], found["again"]
    if run is None or run["returned"] != first["returned"] == again["returned"]:
        return True
    return any(texts.follows(first[text], run[text], again[text]) for text in _TEXTS)


def _seen(run: Trial) -> str:
    won = f"{run['wins']:,} of {run['rounds']:,} rounds"
    return f"Given files in which the gambler won {won}, `analyze` returned {run['returned']}."


def _share(run: Trial) -> Verdict | None:
    value, truth, places = run["share"], run["wins"] / run["rounds"], TOLERANCES.decimal_places
    if value is None:
        message = f"{_seen(run)} It should return that share, as one number."
        return Mistake(message, "return no share from analyze", COSTS.share).verdict()
    small, near = COSTS.small_mistake, 2.99 / run["rounds"]
    percentage = Mistake("Return a share from 0 to 1, not a percentage.", "return a percentage", small)
    rounded = Mistake(f"Keep at least {places} decimal places.", "round the share too far", small)
    house = Mistake("That is the house's share.", "return the house's share")
    miscounted = Mistake(f"That is close, but it should be {truth:.6g}.", "miscount the rounds by one", small)
    always = Mistake("That makes every round a win.", "count every round as a win")
    unknown = Mistake("It should be the share of those rounds that were won.", "return the wrong share")
    wrong = [
        Answer(1 - truth, (house,), places=places),
        Answer(truth - near, (miscounted,), places=EXACT, high=truth + near),
        Answer(1, (always,), places=EXACT),
    ]
    answer = explain(value, [Answer(truth, places=places, fewest=2)], wrong, percentage, rounded)
    if not (found := answer.mistakes if answer else (unknown,)):
        return None
    return Verdict.of(max(1 - COSTS.share, total(found).share), [Mistake(_seen(run)), *found], " ")


def _saving(found: dict[str, Any], compare: bool) -> Iterator[Mistake]:
    run = found["high"]
    printed, saved = run["printed"].strip(), run["saved"].strip()
    if not printed and not saved:
        yield Mistake("`analyze` neither prints a report nor saves one.", "write no report", 2 * COSTS.report)
    elif not saved:
        yield Mistake("`analyze` saved no report in `report_file`, or an empty one.", "save no report", COSTS.report)
    elif not printed:
        yield Mistake("`analyze` printed nothing. Use `print` to show the report.", "print no report", COSTS.report)
    elif compare and (difference := _difference(found)):
        message = f"The saved report is not the printed one. {difference} Build the text once, then print and save it."
        yield Mistake(message, "save another report than they print", COSTS.report)
    if saved and run["misplaced"] and not run["fixed"]:
        message = "Given another name for the report, `analyze` still wrote report.txt. Use `report_file`."
        yield Mistake(message, "ignore the file names given", COSTS.small_mistake)
    elif saved and run["kept_old"]:
        yield Mistake(
            "`analyze` adds to an old report. It should replace it.", "append to the old file", COSTS.small_mistake
        )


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
