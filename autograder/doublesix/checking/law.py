"""The law of a random function: exact where its draws can be followed, and sampled where they cannot.

The function is called once for each way in which its draws can fall, so the order of the draws does not matter and
unused ones do no harm. Real calls then confirm the result.
"""

import math
import random
import time
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from doublesix.checking.draws import steering
from doublesix.checking.lazy import settled
from doublesix.checking.tape import MOST_BRANCHES, tape

Path = tuple[int, ...]
Arguments = tuple[Any, ...]

EAGER_BRANCHES = 400
"""With more than this, draws are put off until they are used. That is a little less like a real call."""

TOLERANCE = 1e-4
"""Exact chances this close are equal, so that 0.16667 may stand for a sixth."""


class Law(NamedTuple):
    """Outcomes and their chances. `calls` is 0 if they are exact, and else the sample's size. It is valid evidence."""

    outcomes: list[Any]
    chances: list[float]
    calls: int = 0


def law(function: Callable[..., Hashable], *args: Any, seconds: float = 2, calls: int = 20_000) -> Law:
    """The law of `function(*args)`, whose results must be hashable. An exception in it is raised again here.

    Following the draws may take `seconds` of CPU time. Failing that, so may a sample of up to `calls` calls.
    """
    subject = Subject(function)
    subject.call(args)  # whatever it sets up on its first call must be real
    try:
        with steering(function):
            tree = subject.tree(args, Budget(seconds))
        subject.confirm({args: tree}, calls=200)
        chances, size = tree.chances, 0
    except Unfollowable:
        size = 1
    if size or subject.seeded:
        counts = subject.sample([args], calls, seconds)[args]
        size = counts.total()
        chances = {outcome: count / size for outcome, count in counts.items()}
    for outcome in chances:
        if isinstance(outcome, Raised):
            raise outcome.error
    return Law(list(chances), list(chances.values()), size)


def difference(found: Sequence[Any], expected: Mapping[Any, float], alpha: float) -> tuple[Any, float, float] | None:
    """For a judge: an outcome, its chance in the `Law` found and its expected chance, or None if the laws agree.

    A sample of the expected law is rejected with probability at most `alpha`.
    """
    from doublesix.checking.chance import outlier  # here, so that probes do not load scipy

    outcomes, chances, calls = found
    seen = dict(zip(map(_hashable, outcomes), chances, strict=True))
    rows = [(outcome, seen.get(outcome, 0.0), chance) for outcome, chance in expected.items()]
    for outcome, chance in seen.items():
        if not expected.get(outcome):
            return outcome, chance, 0.0
    if calls:
        worst = outlier([round(row[1] * calls) for row in rows], calls, [row[2] for row in rows], alpha)
        return None if worst is None else rows[worst]
    return next((row for row in rows if abs(row[1] - row[2]) > TOLERANCE), None)


def _hashable(outcome: Any) -> Any:
    return tuple(map(_hashable, outcome)) if isinstance(outcome, list) else outcome


class Unfollowable(Exception):
    """The draws cannot be followed. That is no fault in the function."""


@dataclass(frozen=True)
class Raised:
    """The outcome of a call that ended in an exception."""

    kind: type
    error: BaseException = field(compare=False)


class Budget:
    """Seconds of CPU time, so that a busy machine changes nothing. The clock stops only a function that sleeps."""

    def __init__(self, seconds: float) -> None:
        self.seconds, self.cpu, self.clock = seconds, time.process_time(), time.monotonic()

    def used(self) -> float:
        return max(time.process_time() - self.cpu, (time.monotonic() - self.clock) / 4) / self.seconds


@dataclass
class Tree:
    """For each outcome of one call: its exact chance, and the choices that lead to it."""

    chances: dict[Any, float] = field(default_factory=dict)
    paths: dict[Any, list[Path]] = field(default_factory=dict)
    lazy: bool = False


@dataclass
class Subject:
    """A random function, with `read` to make its results hashable. `tree` and `replay` work inside `steering`."""

    function: Callable[..., Any]
    read: Callable[[Any], Hashable] = lambda result: result
    seeded: bool = False
    """Whether calls seem to seed a generator, so that real calls may not take the branches found."""

    def call(self, args: Arguments) -> Any:
        try:
            result = self.function(*args)
            return self.read(settled(result) if tape.lazy else result)
        except (Exception, SystemExit) as error:
            return Raised(type(error), error)

    def replay(self, args: Arguments, path: Sequence[int], lazy: bool = False) -> Any:
        tape.script, tape.sizes, tape.chance = path, [], 1.0
        tape.on, tape.lazy, tape.seeded = True, lazy, False
        try:
            outcome = self.call(args)
            if not tape.on:
                raise Unfollowable
        finally:
            tape.on = tape.lazy = False
            self.seeded |= tape.seeded
            while tape.shuffled:  # or a deck that is kept between calls would start each branch in another order
                deck, order = tape.shuffled.pop()
                deck[:] = order
        return outcome

    def tree(self, args: Arguments, budget: Budget) -> Tree:
        self.replay(args, ())
        tree, count = Tree(lazy=math.prod(tape.sizes) > EAGER_BRANCHES), 0
        path: list[int] = []
        sizes: list[int] = []
        while True:
            outcome = self.replay(args, path, tree.lazy)
            if tape.sizes[: len(path)] != sizes[: len(path)]:
                raise Unfollowable  # the same choices led to other draws, so something else is random too
            sizes = tape.sizes
            if count % 16 == 0 and (math.prod(sizes) > MOST_BRANCHES or budget.used() > 1):
                raise Unfollowable
            count += 1
            path += [0] * (len(sizes) - len(path))
            tree.chances[outcome] = tree.chances.get(outcome, 0.0) + tape.chance
            tree.paths.setdefault(outcome, []).append(tuple(path))
            while path and path[-1] + 1 == sizes[len(path) - 1]:
                path.pop()
            if not path:
                break
            path[-1] += 1
        if any(self.replay(args, paths[0], tree.lazy) != outcome for outcome, paths in tree.paths.items()):
            raise Unfollowable
        return tree

    def confirm(self, trees: Mapping[Arguments, Tree], calls: int) -> None:
        """Real calls must give only the outcomes found, and each kind of exception found: it might be our doing."""
        likeliest: dict[Raised, tuple[float, Arguments]] = {}
        echoes = 0.0
        for args, tree in trees.items():
            seen = [self.call(args) for _ in range(calls)]
            if not tree.chances.keys() >= set(seen):
                raise Unfollowable
            by_luck = sum(chance**2 for chance in tree.chances.values())
            echoes += sum((one == other) - by_luck for one, other in zip(seen[::2], seen[1::2], strict=False))
            for outcome, chance in tree.chances.items():
                if isinstance(outcome, Raised) and chance > likeliest.get(outcome, (0,))[0]:
                    likeliest[outcome] = chance, args
        self.seeded |= echoes > math.sqrt(2 * calls * len(trees))  # calls repeat each other more than luck explains
        for outcome, (chance, args) in likeliest.items():
            if all(self.call(args) != outcome for _ in range(min(5000, int(20 / chance)))):
                raise Unfollowable

    def sample(self, starts: Sequence[Arguments], calls: int, seconds: float) -> dict[Arguments, Counter[Any]]:
        """Up to `calls` real calls from each start. A trial run fixes the number, so the outcomes cannot sway it."""
        budget, tried = Budget(seconds), 0
        while tried < 200 and (not tried or budget.used() < 0.1):
            self.call(starts[tried % len(starts)])
            tried += 1
        counts: dict[Arguments, Counter[Any]] = {args: Counter() for args in starts}
        order, shuffle = list(starts), random.Random(0).shuffle
        for turn in range(max(1, min(calls, int(tried / max(budget.used(), 1e-6) / len(starts))))):
            if turn % 8 == 0:
                shuffle(order)  # so that no start keeps in step with a buffer or a deck
            for args in order:
                counts[args][self.call(args)] += 1
            if budget.used() > 2:
                break
        return counts
