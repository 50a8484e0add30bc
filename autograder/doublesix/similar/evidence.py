"""Two pieces of work side by side, with what they have in common marked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from doublesix.similar.phrases import Passage, Span

_PHRASES, _TRAITS = 5, 10
"""So many of either in common are worth showing."""

Marked = list[tuple[str, bool]]
"""A text in pieces, and whether each is marked."""


@dataclass
class Exhibit:
    title: str
    sides: list[Marked]


@dataclass
class Match:
    """Two students, a student and the solutions, or a student alone."""

    names: list[str]
    reasons: dict[str, str] = field(default_factory=dict)
    """A sentence for each kind: code, written, overall, choices, mistake, output, solution or rules."""
    exhibits: list[Exhibit] = field(default_factory=list)


def marked(text: str, spans: Iterable[Span] = ()) -> Marked:
    inside = {at for start, end in spans for at in range(start, end)}
    runs = groupby(range(len(text)), inside.__contains__)
    return [("".join(text[at] for at in run), mark) for mark, run in runs]


def side_by_side(left: Sequence[Passage], right: Sequence[Passage]) -> list[Exhibit]:
    """Each passage beside the one that it is most like."""
    exhibits = []
    for one in left if right else ():
        other = max(right, key=lambda p: (len(one.phrases.keys() & p.phrases.keys()), len(one.traits & p.traits)))
        shared = one.phrases.keys() & other.phrases.keys()
        if len(shared) >= _PHRASES or len(one.traits & other.traits) >= _TRAITS:
            sides = [marked(p.text, (span for phrase in shared for span in p.phrases[phrase])) for p in (one, other)]
            exhibits.append(Exhibit(one.title, sides))
    return exhibits
