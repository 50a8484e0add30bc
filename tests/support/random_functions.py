"""Random functions, built as source from the ways to import, store and draw, each with its true law."""

import operator
import random
from collections import Counter
from dataclasses import dataclass
from itertools import permutations, product

PREAMBLE = """
import bisect, collections, copy, dataclasses, functools, math, os, random, secrets, types
import numpy as np, pandas as pd, scipy.stats
"""


def even(values):
    values = list(values)
    return {value: count / len(values) for value, count in Counter(values).items()}


THREE, LOADED = even(range(3)), {0: 0.5, 1: 0.3, 2: 0.2}
SUM_OF_TWO = even(a + b for a, b in product(range(3), repeat=2))
SUM_OF_DISTINCT = even(a + b for a, b in permutations(range(3), 2))

# A draw is a method, an expression in which `@` stands for it, its law, and whether that must be found exactly.
OF_A_UNIFORM = [
    ("int(@() < 0.3)", {0: 0.7, 1: 0.3}, True),
    ("int(1 - @() >= 0.75)", {0: 0.75, 1: 0.25}, True),
    ("int(@() * 3)", THREE, True),
    ("int(3 * @() - 1.5)", {-1: 1 / 6, 0: 2 / 3, 1: 1 / 6}, True),
    ("math.ceil(@() * 2.5)", {1: 0.4, 2: 0.4, 3: 0.2}, True),
    ("round(2 * @())", {0: 0.25, 1: 0.5, 2: 0.25}, True),
    ("int(@() // 0.4)", {0: 0.4, 1: 0.4, 2: 0.2}, True),
    ("0 if (u := @()) < 0.5 else 1 if u < 0.8 else 2", LOADED, True),
    ("0 if @() < 0.5 else 1 if @() < 0.8 else 2", {0: 0.5, 1: 0.4, 2: 0.1}, True),
    ("int((u := @()) * 2) + int(u * 3)", {0: 1 / 3, 1: 1 / 6, 2: 1 / 6, 3: 1 / 3}, True),
    ("((u := @()) < 0.5) + (copy.deepcopy(u) < 0.5)", {0: 0.5, 2: 0.5}, True),
    ("bisect.bisect([0.5, 0.8], @())", LOADED, True),
    ("int(np.searchsorted(np.cumsum([0.5, 0.3]), @()))", LOADED, False),
    ("int((@() < np.cumsum([0.5, 0.3, 0.2])).argmax())", LOADED, False),
    ("int(@() < @())", even([0, 1]), False),
    ("int(@() + @() < 0.5)", {0: 7 / 8, 1: 1 / 8}, False),
    ("int(@() ** 2 < 0.25)", even([0, 1]), False),
    ("int(round(@(), 1) < 0.25)", {0: 0.75, 1: 0.25}, False),
    ("int(@() * 6 % 3)", THREE, False),
    ("int(-math.log(1 - @()) > math.log(4))", {0: 0.75, 1: 0.25}, False),
]
ANY = [("random", *draw) for draw in OF_A_UNIFORM] + [
    ("uniform", "int(@(1, 4)) - 1", THREE, True),
    ("choice", "@(range(3))", THREE, True),
    ("choice", "int(@(['0', '0', '1']))", even([0, 0, 1]), True),
    ("shuffle", "@(cards := [0, 1, 2]) or cards[0] + cards[2]", SUM_OF_DISTINCT, True),
    ("shuffle", "@(cards := [0, 1, 2]) or cards.pop()", THREE, True),
    ("shuffle", "@(DECK) or DECK[0]", THREE, True),
]
PYTHON = ANY + [
    ("randint", "@(0, 2)", THREE, True),
    ("randrange", "@(0, 6, 2) // 2", THREE, True),
    ("getrandbits", "@(2)", even(range(4)), True),
    ("choices", "sum(@(range(3), k=2))", SUM_OF_TWO, True),
    ("choices", "@(range(3), [5, 3, 2])[0]", LOADED, True),
    ("choices", "@(range(3), cum_weights=np.array([5, 8, 10]))[0]", LOADED, True),
    ("sample", "sum(@(range(3), 2))", SUM_OF_DISTINCT, True),
    ("sample", "@(range(3), 1, counts=[5, 3, 2])[0]", LOADED, True),
    ("randint", "next(n for n in iter(lambda: @(0, 3), None) if n < 3)", THREE, False),
    ("gauss", "int(@(0, 1) > 0)", even([0, 1]), False),
    ("normalvariate", "int(@(0, 1) > 0)", even([0, 1]), False),
    ("triangular", "int(@(0, 1, 1) < 0.5)", {0: 0.75, 1: 0.25}, False),
]
NUMPY = ANY + [
    ("choice", "@(3, p=[0.5, 0.3, 0.2])", LOADED, True),
    ("choice", "@(4, 1, p=np.array([0.5, 0.3, 0.2, 0]))[0]", LOADED, True),
    ("choice", "@(3, 2).sum()", SUM_OF_TWO, True),
    ("choice", "@([0, 1, 2], size=2, replace=False).sum()", SUM_OF_DISTINCT, True),
    ("choice", "@(3, 2, False, [0.5, 0.25, 0.25])[1]", THREE, True),
    ("permutation", "@(3)[1]", THREE, True),
    ("shuffle", "@(rows := np.arange(6).reshape(3, 2)) or rows[0, 0] // 2", THREE, True),
    ("random", "int((@(2) < 0.5).sum())", even([0, 1, 1, 2]), True),
    ("random", "int(((u := @(2))[0] < 0.5) + (u[1] < 0.5))", even([0, 1, 1, 1]), True),
    ("uniform", "@(0, 3, (1, 2)).astype(int).sum()", SUM_OF_TWO, True),
    ("random", "int(np.floor(@(2) * 3).sum())", SUM_OF_TWO, False),
    ("random", "int(np.round(@(1) * 2)[0])", {0: 0.25, 1: 0.5, 2: 0.25}, False),
    ("random", "int(@(3).argmax())", THREE, False),
    ("binomial", "int(@(2, 0.5))", even([0, 1, 1, 2]), False),
    ("multinomial", "@(1, [0.5, 0.3, 0.2]).argmax()", LOADED, False),
]


def _whole_numbers(method):
    return [
        (method, "@(3)", THREE, True),
        (method, "@(low=1, high=4) - 1", THREE, True),
        (method, "@(0, 3, size=(2, 1)).sum()", SUM_OF_TWO, True),
        (method, "@(0, 3, 100)[57]", THREE, False),
        (method, "@([0, 0], [3, 3]).sum()", SUM_OF_TWO, False),
    ]


LEGACY = NUMPY + _whole_numbers("randint") + [("rand", "int(@(1, 1)[0, 0] * 3)", THREE, True)]
MODERN = NUMPY + _whole_numbers("integers") + [("integers", "@(0, 2, endpoint=True)", THREE, True)]

# A source is a line to run first, an expression for the generator, and its draws. `#` makes names unique.
SOURCES = [
    ("", "random", PYTHON),
    ("import random as rd#", "rd#", PYTHON),
    ("", "random.Random(#)", PYTHON),
    ("from random import Random", "Random(#)", PYTHON),
    ("", "np.random", LEGACY),
    ("from numpy import random as npr#", "npr#", LEGACY),
    ("", "np.random.RandomState(#)", LEGACY),
    ("", "np.random.default_rng(#)", MODERN),
    ("from numpy.random import Generator, MT19937", "Generator(MT19937(#))", MODERN),
]
MADE_IN_EACH_CALL = [
    ("", "random.Random()", PYTHON),
    ("", "random.SystemRandom()", PYTHON),
    ("", "__import__('random')", PYTHON),
    ("from numpy.random import default_rng", "default_rng()", MODERN),
]
LIBRARIES = [
    ("scipy.stats.randint.rvs(0, 3)", THREE),
    ("scipy.stats.bernoulli.rvs(0.01)", {0: 0.99, 1: 0.01}),
    ("LOADED.rvs()", LOADED),
    ("scipy.stats.randint.rvs(0, 3, random_state=RNG)", THREE),
    ("SERIES.sample().iloc[0]", THREE),
    ("SERIES.sample(2, random_state=RNG).sum()", SUM_OF_DISTINCT),
    ("SERIES.sample(weights=[5, 3, 2]).item()", LOADED),
    ("secrets.randbelow(3)", THREE),
    ("int(os.urandom(1)[0] < 8)", {0: 31 / 32, 1: 1 / 32}),
]
FOR_LIBRARIES = """
RNG, SERIES = np.random.default_rng(0), pd.Series(range(3))
LOADED = scipy.stats.rv_discrete(values=(range(3), [0.5, 0.3, 0.2]))
"""

# A store is the lines that put `$` away, the expression that gets it back, and whether the search must find it there.
STORES = [
    ("kept# = $", "kept#", True),
    ("first# = $\nalias# = first#", "alias#", True),
    ("def make#(kept): return lambda: kept\nget# = make#($)", "get#()", True),
    ("def get#(kept=$): return kept", "get#()", True),
    ("def get#(*, kept=$): return kept", "get#()", True),
    ("def get#(): return get#.kept\nget#.kept = $", "get#()", True),
    ("class Base#: kept = [$]\nclass Box#(Base#): pass", "Box#().kept[0]", True),
    ("class Box#:\n    def __init__(self): self.kept = $\nbox# = Box#()", "box#.kept", True),
    ("class Box#: __slots__ = ('kept',)\nbox# = Box#()\nbox#.kept = $", "box#.kept", True),
    ("@dataclasses.dataclass(frozen=True, slots=True)\nclass Box#: kept: object\nbox# = Box#($)", "box#.kept", True),
    ("get# = functools.partial(lambda kept: kept, $)", "get#()", True),
    ("box# = {'a': [(1, $)]}", "box#['a'][0][1]", True),
    ("box# = types.SimpleNamespace(kept=$)", "box#.kept", True),
    ("box# = []\ndef get#():\n    if not box#: box#.append($)\n    return box#[0]", "get#()", True),
    ("box# = collections.namedtuple('Box', 'kept')($)", "box#.kept", False),
    ("box# = collections.deque([$])", "box#[0]", False),
    ("get# = functools.cache(lambda: $)", "get#()", False),
    ("def stream#(kept):\n    while True: yield kept\nbox# = stream#($)", "next(box#)", False),
]
JOINS = [
    ("{} + {}", operator.add),
    ("10 * {} + {}", lambda a, b: 10 * a + b),
    ("max({}, {})", max),
    ("int({} == {})", lambda a, b: int(a == b)),
    ("({} or {})", lambda a, b: a or b),
    ("({}, {})[0]", lambda a, b: a),
]


@dataclass
class Made:
    source: str
    truth: dict
    followable: bool

    def function(self):
        names = {"__name__": "__main__"}
        exec(self.source, names)
        return names["function"]


def _way(rng, number):
    """The lines to run first, and a draw's expression, law and followability."""
    kind = rng.random()
    if kind < 0.1:
        return FOR_LIBRARIES, *rng.choice(LIBRARIES), False
    first, generator, draws = rng.choice(MADE_IN_EACH_CALL if kind < 0.2 else SOURCES)
    method, draw, truth, followable = rng.choice(draws)
    put, get, found = rng.choice(STORES)
    if kind < 0.2:
        put, get, found = "", f"{generator}.{method}", True
    elif kind < 0.4:
        module = "random" if draws is PYTHON else "numpy.random"
        method = method.replace("integers", "randint")
        if "endpoint" not in draw:
            put, get, found = f"from {module} import {method} as {method}#", f"{method}#", True
        else:
            put, get, found = f"draw# = functools.partial({generator}.integers)", "draw#", True
    elif kind < 0.7:
        put = put.replace("$", f"{generator}.{method}")
    else:
        put, get = put.replace("$", generator), f"{get}.{method}"
    lines, draw = (text.replace("#", str(number)) for text in (f"{first}\n{put}", draw.replace("@", get)))
    return lines, draw, truth, followable and found


def made(seed):
    """A function that joins the results of up to three helpers, which may share a way to draw."""
    rng, lines = random.Random(seed), [PREAMBLE, "DECK = [0, 1, 2]"]
    body, truth, followable = "", {}, True
    for number in range(rng.randint(1, 3)):
        if not number or rng.random() < 0.6:
            first, draw, law, exact = _way(rng, 10 * seed + number)
            lines.append(first)
        lines.append(f"def helper{number}(): return int({draw})")
        followable &= exact
        if number:
            text, join = rng.choice(JOINS)
            body, pairs, truth = text.format(f"({body})", f"helper{number}()"), truth.items(), Counter()
            for (a, p), (b, q) in product(pairs, law.items()):
                truth[join(a, b)] += p * q
        else:
            body, truth = "helper0()", law
    return Made("\n".join([*lines, f"def function(): return {body}"]), dict(truth), followable)
