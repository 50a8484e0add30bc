"""Following a function from many starts on one allowance, and on to the further starts that its branches suggest."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from doublesix.checking._steering.effort import Allowance
from doublesix.checking._steering.random_function import Arguments, Path, Subject, Tree, scattered

SOME_BRANCHES = 250
"""From each start, for `further`. Unused draws then hide a given roll of two dice once in a thousand."""


class Branch(NamedTuple):
    """One way in which a call's draws can fall. `replay(start)` is the outcome of the same draws from another start."""

    outcome: Any
    replay: Callable[[Arguments], Any]


Further = Callable[[Arguments, list[Branch]], Iterable[Arguments]]


@dataclass
class Following:
    """Its methods work only inside `subject.steer`."""

    subject: Subject
    starts: Sequence[Arguments]
    seconds: float
    branches: int
    repeats: int
    further: Further | None
    despite_seeds: bool

    def trees(self) -> dict[Arguments, Tree]:
        self.subject.replay(self.starts[0], ())
        patience = 3 if self.subject.seeded and self.despite_seeds else 1  # a sample of it would show little
        allowance, trees = self.subject.allow(patience * self.seconds, patience * self.branches), {}
        for done, start in enumerate(self.starts):  # giving up early if it will not finish
            trees[start] = self._tree(start, allowance, (done + 5) / (len(self.starts) + 4))
        more = self._further(lambda start: trees[start].branches)
        allowance = self.subject.allow(self.seconds, self.branches)
        for done, start in enumerate(more):
            if done < 2 or allowance.used() < 0.5:
                trees[start] = self._tree(start, allowance)
        return trees

    def glimpsed(self) -> list[Arguments]:
        """The further starts, where the trees are too wide to follow."""
        return self._further(lambda start: self.subject.glimpse(start, SOME_BRANCHES))

    def _tree(self, start: Arguments, allowance: Allowance, share: float = 1) -> Tree:
        tree = self.subject.tree(start, allowance, share)
        self._repeat(start, tree.branches, max(self.repeats, len(tree.branches) // len(self.starts)))
        return tree

    def _repeat(self, start: Arguments, branches: dict[Path, Any], calls: int) -> None:
        self.subject.repeat(start, branches, self.subject.allow(self.seconds / (len(self.starts) + 3), calls))

    def _further(self, branches_of: Callable[[Arguments], dict[Path, Any]]) -> list[Arguments]:
        allowance, more = self.subject.allow(2 * self.seconds, self.branches), list[Arguments]()
        for start in self.starts:
            if self.further is None or allowance.used() >= 1:
                break
            branches = branches_of(start)
            examples = {outcome: path for path, outcome in branches.items()}.values()
            paths = dict.fromkeys([*examples, *scattered(branches, SOME_BRANCHES)])
            some = [Branch(branches[path], partial(self.subject.replay, path=path)) for path in paths]
            if named := list(self.further(start, some)):
                self._repeat(start, branches, len(paths))  # or it was not the start that changed the outcome
                more += named
        return [start for start in dict.fromkeys(more) if start not in self.starts]
