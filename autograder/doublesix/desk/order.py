"""An order in which similar answers follow each other."""

import re
from functools import lru_cache

import numpy as np
from scipy import sparse


@lru_cache(maxsize=64)
def by_likeness(texts: tuple[str, ...]) -> list[int]:
    """Their indices. It starts from the most typical, and goes on to whichever left is most like the last."""
    columns: dict[str, int] = {}
    words = [{columns.setdefault(word, len(columns)) for word in re.findall(r"\w+", text.lower())} for text in texts]
    if not columns:
        return list(range(len(texts)))
    rows, used = np.array([(row, column) for row, own in enumerate(words) for column in own]).T
    weights = np.log(1 + len(texts) / np.bincount(used))[used]  # a rare word says more
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    vectors = sparse.csr_array((weights, (rows, used)), shape=(len(texts), len(columns)))
    likeness = (vectors @ vectors.T).toarray()
    order = [int(likeness.sum(axis=1).argmax())]
    while len(order) < len(texts):
        likeness[:, order[-1]] = -1
        order.append(int(likeness[order[-1]].argmax()))
    return order
