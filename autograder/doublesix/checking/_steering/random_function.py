"""A random function under study: calling it for real, and steering it down the branches of its draws."""

import math
import pickle
import random
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import numpy as np

from doublesix.checking._steering.draws import steering
from doublesix.checking._steering.effort import Allowance, cost
from doublesix.checking._steering.search import restored
from doublesix.checking._steering.tape import MOST_BRANCHES, MOST_DRAWS, tape

Path = tuple[int, ...]
Arguments = tuple[Any, ...]
T = TypeVar("T")

FALSE_ALARM = 1e-5
"""The chance that real calls disown a true law. That only chooses sampling, so it spends no error budget."""


class Unfollowable(Exception):
    """The draws cannot be followed. That is no mistake in the function."""


@dataclass(frozen=True)
class Raised:
    """The outcome of a call that ended in an exception. All of one kind are equal."""

    kind: type
    error: BaseException = field(compare=False)
    start: Arguments = field(compare=False)


@dataclass
class Tree:
    """The branches of one call, each with its outcome, and the exact chance of each outcome."""

    branches: dict[Path, Any] = field(default_factory=dict)
    chances: dict[Any, float] = field(default_factory=dict)


@dataclass
class Subject:
    """A random function, with `read` to make its results hashable."""

    function: Callable[..., Any]
    read: Callable[[Any], Hashable]
    seeded: bool = False
    """Whether calls seed a generator, so that real calls may not take the branches found."""
    crashes: dict[Raised, Raised] = field(default_factory=dict)
    """The first real call to raise each kind of exception. What a steered call raises might be our doing."""
    made: int = 0
    seconds_each: float = 1e-5

    def call(self, args: Arguments) -> Any:
        self.made += 1
        try:
            return self.read(self.function(*args))
        except (Exception, SystemExit) as error:
            crash = Raised(type(error), error, args)
            if not tape.ready:
                self.crashes.setdefault(crash, crash)
            return crash

    def weigh(self, starts: Sequence[Arguments]) -> None:
        """Settle what a call is deemed to cost, from at least five trials."""
        for args in starts:
            self.call(args)  # whatever it sets up on first use must be real, and is not counted
        some = list(starts[::4])
        trials = some * math.ceil(5 / len(some))
        self.seconds_each = statistics.median(cost(partial(self.call, args)) for args in trials)

    def allow(self, seconds: float, most: int) -> Allowance:
        return Allowance(max(1, min(most, int(seconds / self.seconds_each))), lambda: self.made, seconds)

    def sample(self, starts: Sequence[Arguments], calls: int, seconds: float) -> dict[Arguments, Counter[Any]]:
        """Up to `calls` real calls from each start. The number is fixed first, so the outcomes cannot sway it."""
        counts: dict[Arguments, Counter[Any]] = {args: Counter() for args in starts}
        allowance, order, shuffle = self.allow(seconds, calls * len(starts)), list(starts), random.Random(0).shuffle
        for turn in range(calls if starts else 0):
            if turn % 8 == 0:
                shuffle(order)  # so that no start keeps in step with a buffer or a deck
            for args in order:
                counts[args][self.call(args)] += 1
            if allowance.used() >= 1:
                break
        return counts

    def steer(self, explore: Callable[[], T]) -> T | None:
        """What `explore` finds with `replay`, `tree` and `glimpse`, or None if anything at all goes wrong.

        Whatever steered calls store, such as a buffer of draws, is taken back so that real calls do not meet it.
        """
        with suppress(Exception), restored(self.function):
            before = _shared_generators()
            with steering(self.function):
                found = explore()
            if _shared_generators() == before:  # or a library has drawn from them behind the stand-ins
                return found
        return None

    def exact(
        self, explore: Callable[[], dict[Arguments, Tree]], calls: int, seconds: float
    ) -> dict[Arguments, dict[Any, float]] | None:
        """The laws in the trees that `explore` finds, if up to `calls` real calls from each start bear them out."""
        with suppress(Exception):
            if trees := self.steer(explore):
                laws = {args: tree.chances for args, tree in trees.items()}
                counts = self.sample(list(laws), calls, seconds)
                possible = all(seen.keys() <= laws[args].keys() for args, seen in counts.items())
                if possible and (self.seeded or _as_often(laws, counts)) and self._really_raises(laws, seconds):
                    return laws
        return None

    def _really_raises(self, laws: Mapping[Arguments, Mapping[Any, float]], seconds: float) -> bool:
        for crash in dict.fromkeys(outcome for law in laws.values() for outcome in law if isinstance(outcome, Raised)):
            likeliest = max((law.get(crash, 0), at) for at, law in enumerate(laws.values()))[1]
            args, allowance = list(laws)[likeliest], self.allow(seconds, 20_000)
            while crash not in self.crashes:
                if allowance.used() >= 1:
                    return False
                self.call(args)
        return True

    def replay(self, args: Arguments, path: Sequence[int]) -> Any:
        """The outcome when the draws fall as `path` says. It works only inside `steering`."""
        tape.script, tape.sizes, tape.chance = path, [], 1.0
        tape.on, tape.seeded = tape.ready, False
        try:
            outcome = self.call(args)
            hash(outcome)  # a uniform that is part of it switches the tape off
            if not tape.on:
                raise Unfollowable
        finally:
            tape.on = False
            self.seeded |= tape.seeded
            while tape.shuffled:  # or a deck that is kept between calls would start each branch in another order
                deck, order = tape.shuffled.pop()
                if len(deck) == len(order):  # cards that were not put back stay out
                    deck[:] = order
        return outcome

    def tree(self, args: Arguments, allowance: Allowance, share: float = 1) -> Tree:
        """Every branch, unless that would bring the allowance used above `share`."""
        tree, path, sizes = Tree(), list[int](), list[int]()
        while True:
            outcome = self.replay(args, path)
            if tape.sizes[: len(path)] != sizes[: len(path)]:
                raise Unfollowable  # the same choices led to other draws, so something else is random too
            sizes = tape.sizes
            if len(tree.branches) % 16 == 0 and (math.prod(sizes) > MOST_BRANCHES or allowance.used() > share):
                raise Unfollowable
            path += [0] * (len(sizes) - len(path))
            tree.branches[tuple(path)] = outcome
            tree.chances[outcome] = tree.chances.get(outcome, 0.0) + tape.chance
            while path and path[-1] + 1 == sizes[len(path) - 1]:
                path.pop()
            if not path:
                return tree
            path[-1] += 1

    def glimpse(self, args: Arguments, count: int) -> dict[Path, Any]:
        """Some branches of a tree that is too wide to follow, each with its outcome. They are the same every time."""
        scripts = (np.random.PCG64(0).random_raw((count, MOST_DRAWS)) >> 32).tolist()
        return {tuple(script): self.replay(args, script) for script in scripts}

    def repeat(self, args: Arguments, branches: Mapping[Path, Any], allowance: Allowance) -> None:
        """Branches must end as they did before, or the function has a memory or a generator that we do not know of."""
        paths = scattered(branches, allowance.calls)
        for turn in range(allowance.calls):
            path = paths[turn % len(paths)]
            if self.replay(args, path) != branches[path]:
                raise Unfollowable
            if turn % 16 == 15 and allowance.used() >= 1:
                return


def scattered(branches: Mapping[Path, Any], most: int) -> list[Path]:
    """Up to `most` of the paths, from all over the tree."""
    return list(branches) if len(branches) <= most else random.Random(0).sample(list(branches), most)


def _shared_generators() -> bytes:
    return pickle.dumps((random.getstate(), np.random.get_state(legacy=False)))


def _as_often(laws: Mapping[Arguments, Mapping[Any, float]], counts: Mapping[Arguments, Counter[Any]]) -> bool:
    """Whether outcomes came as often as their chances say: each alone, and pooled by place in their law and by chance.

    This is Chernoff's bound, which also holds for a sum of unlike coin flips, and for which a probe needs no scipy.
    """
    calls = sum(seen.total() for seen in counts.values())
    pools: dict[Any, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for start, (args, law) in enumerate(laws.items()):
        for place, (outcome, chance) in enumerate(law.items()):
            for pool in ("alone", start, place), ("place", place), ("chance", round(chance, 9)):
                pools[pool][0] += counts[args][outcome] / calls
                pools[pool][1] += chance / len(laws)
    seen, expected = np.clip(np.array(list(pools.values())).T, 1e-12, 1 - 1e-12)
    surprise = seen * np.log(seen / expected) + (1 - seen) * np.log((1 - seen) / (1 - expected))
    return bool(calls * surprise.max() < math.log(2 * len(pools) / FALSE_ALARM))
