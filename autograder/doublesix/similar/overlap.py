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


class Bar(NamedTuple):
    whole: float
    """The share of one student's work that must be in the other's."""
    answer: float
    """Or the share of one answer."""
    phrases: int
    """And what that must weigh. A phrase that only two have weighs 1."""


CODE, PROSE = Bar(0.47, 0.75, 50), Bar(0.5, 0.5, 20)


@dataclass
class Overlap:
    """Symmetric matrices, with a row for each piece of work."""

    strength: Any
    share: Any
    """Of the whole work, from 0 to 1."""


def measure(works: Sequence[Sequence[Passage]], together: Any, bar: Bar) -> Overlap:
    """`together` says which works are one team's. They count as one, and so do all the plain copies of one source."""
    size, columns = len(works), dict[str, int]()
    owners = np.array([number for number, work in enumerate(works) for _ in work], int)
    answers = _matrix([passage.phrases for work in works for passage in work], columns)
    wholes = _merged(answers, owners, size)

    counts = (wholes @ wholes.T).toarray()
    long = np.isin(np.arange(size), owners[answers.sum(axis=1) >= _LONG])
    copies = long[:, None] & long & (counts >= _SAME * counts.diagonal())
    sources, labels = connected_components(together | copies, directed=False)
    holders = _merged(wholes, labels, sources).sum(axis=0)
    crowd = sources + _UNSEEN
    weights = np.log(crowd / np.maximum(holders, 2)) / np.log(crowd / 2)

    caution = 3 / (10 + sources)  # a small class cannot show what is usual, so its shares must be higher
    reach, shares = np.zeros((size, size)), np.zeros((size, size))
    for rows, whose, least in (answers, owners, bar.answer), (wholes, np.arange(size), bar.whole):
        shared = (rows @ sparse.diags(weights) @ wholes.T).toarray()
        shares = shared / np.maximum(rows @ weights, 1e-9)[:, None]
        np.maximum.at(reach, whose, np.minimum(shares / min(least + caution, _SAME), shared / bar.phrases))
    reach = np.maximum(reach, reach.T)
    return Overlap(np.select([reach >= 1, reach >= _NEARLY], [ENOUGH, SUPPORTS]), np.maximum(shares, shares.T))


def _matrix(rows: Sequence[Collection[str]], columns: dict[str, int]) -> Any:
    indices = [columns.setdefault(phrase, len(columns)) for row in rows for phrase in row]
    starts = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((np.ones(len(indices)), indices, starts), shape=(len(rows), len(columns)))


def _merged(rows: Any, labels: Any, count: int) -> Any:
    """For each label, the phrases that any of its rows has."""
    members = sparse.csr_array((np.ones(len(labels)), (labels, np.arange(len(labels)))), shape=(count, len(labels)))
    return (members @ rows).sign()
