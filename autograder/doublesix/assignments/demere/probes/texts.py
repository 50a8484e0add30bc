"""Comparing the texts of reports."""

import re
from collections import Counter

LONGEST = 1_000_000
"""Characters of a report that are looked at, from its start."""

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_CLOCK = re.compile(
    r"\d\d?:\d\d:\d\d(\.\d+)?|(?<![\d.])[\d.]{1,24} ?(m?s|secs?|(milli)?seconds?)\b"
    r"|(?:(?<=elapsed)|(?<=took)|(?<=time)|(?<=taken))[ :=(s)]{1,12}\d+\.\d+",
    re.I,
)


def steady(text: str) -> str:
    """Without colours, times of day and durations, which may agree in two runs by chance."""
    return _CLOCK.sub("…", _COLOUR.sub("", text))


def follows(one: str, other: str, again: str) -> list[str]:
    """The words that change from one report to another, and stay the same when the first is made again."""
    first, second, third = (Counter(steady(text).split()) for text in (one, other, again))
    return list((first & third) - second or (second - first if first == third else ()))


def unmatched(printed: str, saved: str) -> tuple[list[str], str]:
    """The printed lines that are not saved, and the first saved line that is not printed in its turn.

    Spacing and ruled lines do not count.
    """
    on_screen, on_disk = (
        [line.strip() for line in steady(text).splitlines() if re.search(r"[^\W_]", line)] for text in (printed, saved)
    )
    if _squeezed(steady(printed)) == _squeezed(steady(saved)):
        return [], ""
    kept, at, extra = _squeezed("".join(on_disk)), 0, []
    for line in on_screen:
        if kept.startswith(_squeezed(line), at):
            at += len(_squeezed(line))
        else:
            extra.append(line)
    if len(printed) > 0.9 * LONGEST and at > 0.2 * LONGEST:  # both were cut short, at different places
        return [], ""
    for line in on_disk:
        if (at := at - len(_squeezed(line))) < 0:
            return extra, line
    return [line for line in extra[:1000] if line not in on_disk], ""


def _squeezed(text: str) -> str:
    return "".join(text.split())
