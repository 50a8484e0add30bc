"""The free choices that outlast a rewriting: which numbers, library functions and options, and which mistakes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np

from doublesix.similar.evidence import Exhibit, marked
from doublesix.similar.overlap import ENOUGH, SUPPORTS, held
from doublesix.similar.work import OwnWork

_KEPT = 0.5
"""The chance that a rewritten copy keeps a choice of its source's."""
_NUMBER = 2
"""A number weighs more than a name, which comes and goes with the shape of the code."""
_BAR, _PER_PAIR = 6.5, 0.65
"""Standard deviations above the usual pair. In a large class it grows with the logarithm of the number of pairs."""
_SHORT = 1
"""How many fewer a supporting sign may have."""
_SPREAD = 2.5
"""The least standard deviation, so that a coincidence or two is not enough where all answers are much the same."""
_UNCOMMON = 0.25
"""A choice is marked if at most this share of the class made it."""


class Choices:
    """An answer counts by how near the top each student is among the other's matches, so no one idea carries a pair."""

    def __init__(self, works: Sequence[OwnWork]) -> None:
        self.works, size = works, len(works)
        self.makers = Counter(
            (p.title, choice) for work in works for p in work.code + work.prose for choice in p.choices
        )
        answers = defaultdict[str | None, list[set[str]]](lambda: [set() for _ in works])
        for number, work in enumerate(works):
            for title, made in _made(work):
                answers[title][number] |= made
        total = np.clip(_odds([work.mistakes for work in works])[0], -np.log(size), np.log(size))
        for answer in answers.values():
            odds, any_in_common = _odds(answer)
            np.fill_diagonal(odds, -np.inf)
            surprise = np.log(size / _ranks(-odds.round(9))) * any_in_common
            total += (surprise + surprise.T) / 2
        pairs = total[np.triu_indices(size, 1)] if size > 1 else total
        over = (total - pairs.mean()) / max(pairs.std(), _SPREAD) - max(_BAR, _PER_PAIR * np.log(pairs.size))
        self.strength = np.select([over >= 0, over >= -_SHORT], [ENOUGH, SUPPORTS])

    def evidence(self, first: int, second: int) -> tuple[list[str], list[Exhibit]]:
        """The uncommon choices that both made, the rarest first, and their answers with those marked."""
        found, exhibits, left, right = dict[str, int](), [], self.works[first], self.works[second]
        for ones, others in (left.code, right.code), (left.prose, right.prose):
            for one, other in ((one, other) for one in ones for other in others if one.title == other.title):
                makers = {choice: self.makers[one.title, choice] for choice in one.choices if choice in other.choices}
                if not makers:
                    continue
                rare = {choice: count for choice, count in makers.items() if count <= _UNCOMMON * len(self.works)}
                sides = [marked(p.text, (span for choice in rare for span in p.choices[choice])) for p in (one, other)]
                exhibits.append(Exhibit(one.title, sides))
                found |= rare
        options = [choice.partition("=") for choice in found]
        parts = {part for name, sign, value in options if value for part in (name + sign, value)}  # of `bins=40`
        return sorted((choice for choice in found if choice not in parts), key=found.__getitem__), exhibits


def _made(work: OwnWork) -> Iterator[tuple[str | None, set[str]]]:
    """A habit counts only where it first shows. The written answers are one, as a slip can change all their numbers."""
    habits = set[str]()
    for passage in work.code:
        if passage.phrases:  # or it is the released stub
            yield passage.title, passage.choices.keys() - habits
            habits |= {choice for choice in passage.choices if not choice[0].isdigit()}
    yield None, {choice for passage in work.prose if passage.phrases for choice in passage.choices}


def _odds(made: Sequence[Collection[str]]) -> tuple[Any, Any]:
    """For each two, the log odds that one's choices came from the other's, and whether they have any in common."""
    columns = dict[str, int]()
    rows = held(made, columns)
    usual = np.maximum(rows.sum(axis=0) - 1, 1) / (len(made) + 1)
    both, neither = (np.log(_KEPT / share + 1 - _KEPT) for share in (usual, 1 - usual))
    one, weights = np.log(1 - _KEPT), np.array([_NUMBER if choice[0].isdigit() else 1 for choice in columns])
    alone = rows @ (weights * (one - neither))
    common = (rows.multiply(weights * (both - 2 * one + neither)) @ rows.T).toarray()
    return common + alone + alone[:, None], common > 0


def _ranks(rows: Any) -> Any:
    """Within each row, with ties averaged. `scipy.stats` has this too, but takes half a second to import."""
    both = zip(rows, np.sort(rows), strict=True)
    return np.array([(order.searchsorted(row) + order.searchsorted(row, "right") + 1) / 2 for row, order in both])
