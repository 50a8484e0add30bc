"""The student's own models, and what each should be if the ones before it are taken as given."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np

from doublesix.checking import Case, Mistake, Seen, matrices
from doublesix.checking.matrices import ENTRY, Floats
from ..rules import DISTRIBUTIONS, GO_TO_JAIL, JAIL, MATRICES, Rules
from . import exact
from .hints import hint
from .layouts import LAYOUTS, Layout

ROWS = np.arange(40) != GO_TO_JAIL
"""Row 30 is the student's choice, and is judged apart."""


def answers(evidence: Mapping[str, Any]) -> dict[str, Seen]:
    return {one["name"]: Seen(**one) for one in evidence["answers"]}


def same(one: Floats, other: Floats) -> bool:
    return bool((abs(one - other) <= ENTRY).all())


def flat(pi: Floats) -> bool:
    return bool(np.ptp(pi) <= 1e-3 * abs(pi).max())


@dataclass(frozen=True)
class Model:
    """One of the student's matrices, beside the nearest that would be right."""

    stage: int
    raw: Floats
    layout: Layout
    before: Floats
    """What it was built on: the true matrix of the stage before, or what follows from one of the student's."""
    expected: Floats

    @property
    def matrix(self) -> Floats:
        return self.layout.read(self.raw)

    @property
    def errors(self) -> Floats:
        """How far each entry is off, a row 30 that is the student's choice aside."""
        gaps = (self.matrix - self.expected) * (ROWS[:, None] if self.stage else 1)
        return np.where(abs(gaps) > ENTRY, gaps, 0)

    @property
    def readings(self) -> list[Floats]:
        """Later code may keep to this layout, or take the array at face value."""
        return [self.matrix, self.raw[:40, :40]] if self.layout.habits else [self.matrix]


@dataclass
class Work:
    """Everything usable in the parts that were checked so far."""

    rules: Rules
    evidence: dict[int, Mapping[str, Any]] = field(default_factory=dict)
    seen: dict[str, Seen] = field(default_factory=dict)
    models: dict[int, Model] = field(default_factory=dict)
    distributions: dict[int, Floats] = field(default_factory=dict)
    mistakes: dict[str, list[Mistake]] = field(default_factory=dict)
    """What was found wrong with each matrix, π and plot, whether or not it cost points there."""
    changed: Mapping[str, Floats] = field(default_factory=dict)
    """What some arrays hold now that later code has changed them."""

    @classmethod
    def of(cls, case: Case) -> "Work":
        """The one that a notebook's checks share."""
        return case.memo.setdefault(f"monopoly {case.rules}", cls(case.rules))

    def add(self, stage: int, evidence: Mapping[str, Any]) -> "Work":
        self.evidence[stage] = evidence
        self.seen |= answers(evidence)
        for known in self.models, self.distributions:  # a check may be run again
            known.pop(stage, None)
        with suppress(Mistake):
            self.models[stage] = self._fit(stage, self.usable_matrix(stage))
        seen = self.seen[DISTRIBUTIONS[stage]]
        if seen.usable and (pi := seen.value.real.ravel()).size in (40, 41) and np.isfinite(pi).all() and pi.any():
            self.distributions[stage] = pi
        return self

    def usable_matrix(self, stage: int) -> Floats:
        """Raises `Mistake` for anything that is not a real attempt at the board."""
        raw = self.seen[name := MATRICES[stage]].value
        if raw.shape not in ((40, 40), (41, 41)):
            raise hint("shape", name=name, shape=raw.shape)
        if np.isnan(raw[GO_TO_JAIL]).all():  # an empty row, divided by its sum
            raw = np.where(np.arange(len(raw))[:, None] == GO_TO_JAIL, 0, raw)
        matrices.require_numbers(raw, name)
        if not raw.any():
            raise hint("integers" if self.evidence[stage]["integers"] else "zeros", name=name)
        support = abs(raw) > ENTRY
        if not 3 <= np.median(support.sum(axis=1)) <= 35 or len(set(map(bytes, support))) < 20 or abs(raw).max() > 1e6:
            raise hint("placeholder", name=name)
        return raw

    def kinds(self, name: str) -> set[str]:
        return {mistake.kind for mistake in self.mistakes.get(name, [])}

    def method(self, stage: int) -> list[str]:
        """How π was found. Empty if it does not come from this part's matrix."""
        usable = stage in self.evidence and self.seen[DISTRIBUTIONS[stage]].usable
        return self.evidence[stage]["method"] if usable else []

    def repeats(self, model: Model) -> str:
        """The earlier matrix that this one is over again, if any."""
        rows = ROWS if model.stage > 1 else slice(None)
        older = [(one.stage, one.matrix) for one in reversed(self.before(model.stage))]
        older += [(stage, exact.chain(stage, self.rules)) for stage in range(model.stage)]
        found = (MATRICES[stage] for stage, old in older if same(model.matrix[rows], old[rows]))
        return next(found, "") if model.errors.any() else ""

    def before(self, stage: int) -> list[Model]:
        return [self.models[old] for old in range(stage) if old in self.models]

    def earnest(self, stage: int) -> Model | None:
        """The model, unless it is missing or is the dice matrix over again: nothing follows from that."""
        model = self.models.get(stage)
        dice = [exact.chain(0, self.rules), *(first.matrix for first in self.before(1))]
        return None if model is None or (stage and any(same(model.matrix, one) for one in dice)) else model

    def own_distributions(self, stage: int) -> list[Floats]:
        """What the student may take π to be: their vector, the same rescaled, and what their matrix gives."""
        found, model, pi = [], self.earnest(stage), self.distributions.get(stage)
        if pi is not None and not (stage and np.ptp(pi) == 0 and not self.method(stage)):  # not a constant
            near = not flat(pi) and abs(pi[:40] - exact.distribution(stage, self.rules)).sum() < 0.15
            found += [pi, *([pi / pi.sum()] if abs(pi.sum()) > 1e-9 * abs(pi).max() else [])] if model or near else []
        if model:
            found += [self.changed[name].ravel() for name in self.changed if name == DISTRIBUTIONS[stage]]
            found.append(matrices.invariant(model.layout.upright(self.changed.get(MATRICES[stage], model.raw))))
        return [pi for pi in found if pi.size in (40, 41)]

    def carried(self, stage: int) -> Iterator[Floats]:
        """This stage's matrix as the student has it, and then as it follows from their earlier ones."""
        if model := self.earnest(stage):
            yield from model.readings
            yield from (model.layout.read(self.changed[name]) for name in self.changed if name == MATRICES[stage])
        yield from self.consequences(stage)

    def consequences(self, stage: int) -> list[Floats]:
        """This stage's matrix as it follows from each of the student's earlier ones."""
        return [expected for _, expected in self._expectations(stage)][1:]

    def _fit(self, stage: int, raw: Floats) -> Model:
        options = self._expectations(stage)
        true = next(options)
        if raw.shape == (40, 40) and same(raw[ROWS], true[1][ROWS]):
            return Model(stage, raw, LAYOUTS[0], *true)
        pairs = [true, *options]
        rows = ROWS if stage else slice(None)
        expected = np.array([pair[1][rows] for pair in pairs])
        fits = []
        for layout in (layout for layout in LAYOUTS if layout.size == len(raw)):
            # Rounded and weighted, so that the plainer reading wins unless another fits much better.
            gaps = abs(expected - layout.read(raw)[rows]).sum(axis=(1, 2)).round(3)
            weight = 1 + ("shifted" in layout.habits) + layout.transposed / 4
            fits.append((gaps.min() * weight, layout, pairs[gaps.argmin()]))
        _, layout, pair = min(fits, key=lambda fit: fit[0])
        return Model(stage, raw, layout, *pair)

    def _expectations(self, stage: int) -> Iterator[tuple[Floats, Floats]]:
        """Pairs of a matrix to build on and what this stage makes of it, the true pair first."""
        yield exact.chain(stage - 1, self.rules) if stage else np.eye(40), exact.chain(stage, self.rules)
        for jail in self.jails(stage):
            for model in reversed(self.before(stage)):
                deck = exact.deck(stage, self.rules, jail)
                step = deck.step()
                for before in model.readings:
                    for between in range(model.stage + 1, stage):
                        before = before @ exact.deck(between, self.rules, jail).step()
                    after = before @ step
                    yield before, after
                    if not same(sums := after.sum(axis=1, keepdims=True), np.ones(1)):
                        yield before, after / np.where(sums > ENTRY, sums, 1)
                # Code that starts again from the rules may draw no card where only its earlier mistake put the player.
                excess = model.matrix - model.expected
                touched = [square for square in deck.squares if abs(excess[ROWS, square]).max() > ENTRY]
                for count in range(1, len(touched) + 1) if model.stage == stage - 1 else ():
                    for spared in map(list, combinations(touched, count)):
                        yield model.matrix, model.matrix @ step - excess[:, spared] @ (step - np.eye(40))[spared]

    def jails(self, stage: int) -> list[int]:
        """Where the student's earlier models put a jailed player, since their cards will do the same."""
        jails = [JAIL]
        for model in self.before(stage):
            if model.stage and model.matrix[ROWS, GO_TO_JAIL].max() > ENTRY:
                jails.append(GO_TO_JAIL)
            if model.stage == 1 and (gain := (model.matrix - model.before)[ROWS].sum(axis=0)).max() > 0.5:
                jails.append(int(gain.argmax()))
        return list(dict.fromkeys(jails))
