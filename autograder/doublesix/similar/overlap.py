"""How much each two pieces of work have in common, with every phrase weighed by how rare it is in the class."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from doublesix.similar.phrases import Passage

SUPPORTS, ENOUGH = 1, 2
"""A sign's strength. Two that support each other are enough."""
_NEARLY = 0.7
"""The part of a bar that a supporting sign reaches."""
_UNSEEN = 5
"""Imagined students who share nothing, so that a phrase has some weight even in a class of two."""
_LONG, _SAME = 80, 0.9
"""Work with an answer of so many phrases, and this share of all its phrases in another's, is one source."""
_PLAIN = 0.8
"""An answer with less of its own than this part of the class's mean cannot be wholly like another."""
_FULL = 16
"""Questions that weigh less than this together count for less, since a few answers are often alike by chance."""
_NEXT = 2
"""How many of a student's next closest matches show what is usual for work like theirs."""
_LEAD, _CLASS = 0.225, 160
"""The lead that is enough in a class of so many or more. In a smaller one, the next closest is far off by chance."""


class Bar(NamedTuple):
    whole: float
    """The share of one student's work that must be in the other's."""
    answer: float
    """Or the share of one answer."""
    phrases: int
    """And what that must weigh. A phrase that only two have weighs 1."""


CODE, PROSE = Bar(0.7, 0.75, 60), Bar(0.5, 0.5, 20)


@dataclass
class Overlap:
    """Symmetric matrices, with a row for each piece of work."""

    strength: Any
    share: Any
    """Of the whole work, from 0 to 1."""
    alike: Any
    """In their traits, from 0 to 1."""
    same: Any
    """Whether two are one team's, or plain copies of one source."""


def measure(works: Sequence[Sequence[Passage]], together: Any, bar: Bar) -> Overlap:
    """`together` says which works are one team's. They count as one, and so do all the plain copies of one source."""
    size, columns = len(works), dict[str, int]()
    owners = np.array([number for number, work in enumerate(works) for _ in work], int)
    answers = held([passage.phrases for work in works for passage in work], columns)
    wholes = _merged(answers, owners, size)

    counts = (wholes @ wholes.T).toarray()
    long = np.isin(np.arange(size), owners[answers.sum(axis=1) >= _LONG])
    copies = long[:, None] & long & (counts >= _SAME * counts.diagonal())
    sources, labels = connected_components(together | copies, directed=False)
    weights = _rarity(wholes, labels)

    caution = 3 / (10 + sources)  # a small class cannot show what is usual, so its shares must be higher
    reach, shares = np.zeros((size, size)), np.zeros((size, size))
    for rows, whose, least in (answers, owners, bar.answer), (wholes, np.arange(size), bar.whole):
        shared = (rows @ sparse.diags(weights) @ wholes.T).toarray()
        shares = shared / np.maximum(rows @ weights, 1e-9)[:, None]
        np.maximum.at(reach, whose, np.minimum(shares / min(least + caution, _SAME), shared / bar.phrases))
    reach = np.maximum(reach, reach.T)
    strength = np.select([reach >= 1, reach >= _NEARLY], [ENOUGH, SUPPORTS])
    return Overlap(strength, np.maximum(shares, shares.T), _alike(works, labels), together | copies)


def standing_out(code: Overlap, prose: Overlap, strings: Overlap) -> Any:
    """The strength of the leads in code and prose together. A written answer that is all new does not clear the code.

    Half that lead in the strings is enough alone, as chance gives far less of one.
    """
    found = code.strength + prose.strength >= ENOUGH
    for _ in range(2):  # a copy that is found no longer hides the next of the same source
        sources = connected_components(code.same | found, directed=False)[0]
        bar = _LEAD * np.cbrt(_CLASS / min(sources, _CLASS))
        lead = _lead(code.alike, code.same | found) + np.maximum(_lead(prose.alike, prose.same | found), 0)
        found |= (lead >= bar) | (_lead(strings.alike, code.same | found) >= bar / 2)
    return np.select([found, lead >= bar / 2], [ENOUGH, SUPPORTS])


def _lead(alike: Any, same: Any) -> Any:
    """How much more alike two are than they are like their next closest."""
    labels = connected_components(same, directed=False)[1]
    one_each = np.unique(labels, return_index=True)[1]
    others = np.where(labels[:, None] == labels, 0, alike)[:, one_each]
    closest = np.sort(others)[:, -1 - _NEXT : -1].sum(axis=1) / _NEXT
    return alike - (closest + closest[:, None]) / 2


def _alike(works: Sequence[Sequence[Passage]], labels: Any) -> Any:
    """The share of their traits that two have in common, answer by answer.

    A question weighs only the root of its answers' size, since one unusual idea makes many traits at once.
    """
    total, weights = np.zeros((len(works), len(works))), []
    for title in dict.fromkeys(passage.title for work in works for passage in work if passage.traits):
        answers = [[passage.traits for passage in work if passage.title == title] for work in works]
        traits = held([set[str]().union(*answer) for answer in answers], {})
        shared = (traits @ sparse.diags(np.sqrt(_rarity(traits, labels))) @ traits.T).toarray()
        sizes = shared.diagonal()
        weights.append(np.sqrt(sizes.mean()))
        total += weights[-1] * shared / np.maximum(np.sqrt(np.outer(sizes, sizes)), _PLAIN * sizes.mean())
    return total / max(sum(weights), _FULL)


def _rarity(rows: Any, labels: Any) -> Any:
    """Each column's weight: 1 if only two sources have it, and nearly 0 if all do."""
    sources = labels.max() + 1
    holders, crowd = _merged(rows, labels, sources).sum(axis=0), sources + _UNSEEN
    return np.log(crowd / np.maximum(holders, 2)) / np.log(crowd / 2)


def held(rows: Sequence[Collection[str]], columns: dict[str, int]) -> Any:
    """A row of ones and zeros for each of `rows`. What they hold is numbered in `columns`."""
    indices = [columns.setdefault(phrase, len(columns)) for row in rows for phrase in row]
    starts = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((np.ones(len(indices)), indices, starts), shape=(len(rows), len(columns)))


def _merged(rows: Any, labels: Any, count: int) -> Any:
    """For each label, the phrases that any of its rows has."""
    members = sparse.csr_array((np.ones(len(labels)), (labels, np.arange(len(labels)))), shape=(count, len(labels)))
    return (members @ rows).sign()
