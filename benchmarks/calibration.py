"""Calibrate every statistical test in the marking: its false alarms, and the smallest error that it reliably finds.

python benchmarks/calibration.py [SUITE ...] [--only WORDS] [--runs 2000]

A rate of one in a million cannot be seen, so each test runs on correct data at LEVEL. Exits with 1 if one rejects
significantly more often than that. Errors are sought at the level that marks real work. monopoly has no such tests,
and `stock` stands for the judges of doublesix.checking.
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from doublesix.assignments.demere.judges import dice
from doublesix.assignments.demere.rules import ROLLS, ROUNDS
from doublesix.assignments.miniopoly.judges import comparison, exact, samples
from doublesix.assignments.miniopoly.judges.costs import ALPHA
from doublesix.assignments.miniopoly.judges.variants import Variant
from doublesix.assignments.miniopoly.probes import turn_law
from doublesix.assignments.miniopoly.probes.game_loop import OWN_GAMES
from doublesix.assignments.miniopoly.rules import GAMES, SQUARES, Rules
from doublesix.checking import Seen, chance, covers, same_distribution
from doublesix.checking.comparisons.estimates import mean_range, quantile_range
from doublesix.checking.comparisons.intervals import _unlike

LEVEL = 0.05
TRIALS, MISSES = 100, 1
"""An error is reliably found if it is missed at most this often in this many trials."""

Rng = np.random.Generator


class Test(NamedTuple):
    name: str
    alpha: float
    rejects: Callable[[Rng, float, float], Any]
    """Draws data with an error of this size (0 for none), and tests it at this level."""
    error: str = ""
    """Says what an error of size {} is. Empty where the mistake has no size."""


def demere() -> Iterator[Test]:
    size = ROUNDS * ROLLS

    def rolled(rng: Rng, error: float, spoil: Callable[[Any, Any], Any] | None = None) -> Any:
        faces = rng.integers(6, size=(2, size))
        if error and spoil:
            spoil(faces, rng.choice(size, rng.binomial(size, error), replace=False))
        return faces

    def sixes(faces: Any, at: Any) -> None:
        faces[0, at] = 5

    def copies(faces: Any, at: Any) -> None:
        faces[1, at] = faces[0, at]

    def sticks(faces: Any, at: Any) -> None:
        faces[0, at] = faces[0, at - 1]

    def wins(rng: Rng, error: float, alpha: float) -> Any:
        return dice.wins(rng.binomial(ROLLS, 1 / 36, ROUNDS) * (rng.random(ROUNDS) >= error), alpha)

    def on(test: Any, spoil: Any = None) -> Callable[[Rng, float, float], Any]:
        return lambda rng, error, alpha: test(rolled(rng, error, spoil), alpha)

    yield Test("faces", dice.ALPHA.faces, on(dice.faces, sixes), "one die is set to 6 in {} of rolls")
    yield Test("pairs", dice.ALPHA.pairs, on(dice.pairs, copies), "one die copies the other in {} of rolls")
    yield Test("succession", dice.ALPHA.succession, on(dice.succession, sticks), "one die is kept in {} of rolls")
    yield Test("double sixes per round", dice.ALPHA.wins, wins, "{} of wins are lost")
    yield Test("repeats", dice.ALPHA.repeats, on(dice.repeats))
    yield Test("evenness", dice.ALPHA.evenness, on(dice.evenness))


def miniopoly() -> Iterator[Test]:
    rules = Rules()
    law = exact.final_cash(rules) / exact.final_cash(rules).sum()
    estimate_range = cache(chance.estimate_range)

    def played(rng: Rng, error: float, games: int = GAMES) -> Any:
        return rng.choice(law.size, games, p=law) * (rng.random(games) >= error) * 1.0

    def repeats(rng: Rng, error: float, alpha: float) -> bool:
        return samples.repeats(np.resize(played(rng, 0, max(1, round(GAMES * (1 - error)))), GAMES), law, alpha)

    def estimate(rng: Rng, error: float, alpha: float) -> bool:
        least, most = estimate_range(law[0], GAMES, alpha)
        return not least <= rng.binomial(GAMES, min(1, law[0] + error)) / GAMES <= most

    def own_estimate(rng: Rng, error: float, alpha: float) -> bool:
        share = rng.binomial(GAMES, min(1, law[0] + error)) / GAMES
        least, most = samples.next_share(rng.binomial(GAMES, law[0]), GAMES, GAMES, alpha)
        return not least <= share <= most

    def succession(rng: Rng, error: float, alpha: float) -> bool:
        steps = rng.integers(6, size=(2, turn_law.RUN_CALLS)).sum(axis=0)
        steps = np.where(rng.random(steps.size) < error, np.roll(steps, 1), steps)
        return not samples.independent(steps, [(6 - abs(total - 5)) / 36 for total in range(11)], alpha)

    def fits(rng: Rng, error: float, alpha: float) -> bool:
        return not samples.fits_law(played(rng, error), law, alpha)

    def alike(rng: Rng, error: float, alpha: float) -> bool:
        return not chance.alike(played(rng, error), played(rng, 0, OWN_GAMES), alpha)

    zeroed = "{} of games are recorded as 0"
    yield Test("sampled turn", ALPHA.frequencies, sampled_turn(rules), "{} of turns are a roll of 7")
    yield Test("sampled turn, succession", ALPHA.succession / 2, succession, "{} of rolls repeat the last")
    yield Test("final_cash, exact law", ALPHA.final_cash, fits, zeroed)
    yield Test(f"final_cash, {OWN_GAMES} own games", ALPHA.final_cash, alike, zeroed)
    yield Test("final_cash, repeats", ALPHA.repeats, repeats, "{} of games are copies")
    yield Test("p_bankrupt, exact value", ALPHA.estimate, estimate, "too high by {} of games")
    yield Test("p_bankrupt, own games", ALPHA.estimate, own_estimate, "too high by {} of games")


def sampled_turn(rules: Rules) -> Callable[[Rng, float, float], Any]:
    """The turn's test where its draws cannot be followed, from every square with plenty of cash."""
    cash, right = turn_law.plenty(rules), Variant.right(rules)
    moves = np.array([(start, cash, *move) for start in range(SQUARES) for move in exact.moves(rules, start)])
    moves[:, 3] += cash
    outcomes, index = np.unique(moves[:, :4], axis=0, return_inverse=True)
    chances = np.bincount(index.ravel(), moves[:, 4])
    sevens = 6 * chances * ((outcomes[:, 2] - outcomes[:, 0]) % SQUARES == 7)
    starts = [outcomes[:, 0] == start for start in range(SQUARES)]

    def rejects(rng: Rng, error: float, alpha: float) -> bool:
        law = (1 - error) * chances + error * sevens + 1e-15
        counts = np.concatenate([rng.multinomial(turn_law.RICH_CALLS, law[at] / law[at].sum()) for at in starts])
        rows = comparison.compare(comparison.Observed(np.column_stack([outcomes, counts]), exact=False), right)
        return bool(rows.impossible.any() or comparison.miscounted(rows, alpha).any())

    return rejects


def stock() -> Iterator[Test]:
    """At the level of a check's first test, in a suite of five checks."""
    level, wait, count = chance.BUDGET / 10, stats.expon(), stats.poisson(3)

    def rejected(alpha: float, judge: Any, *args: Any) -> bool:
        with np.errstate(all="ignore"), chance.allowing(2 * alpha):  # of which its first test gets half
            return not judge(*args).right

    def sampler(law: Any, draw: Callable[[Rng, float], Any]) -> Callable[[Rng, float, float], Any]:
        def rejects(rng: Rng, error: float, alpha: float) -> bool:
            rows = draw(rng, error).reshape(-1, 100).astype(float)
            return rejected(alpha, same_distribution, Seen("f(100)", rows), law, 100)

        return rejects

    def sticky(rng: Rng, error: float) -> Any:
        draws = rng.standard_exponential(5000, dtype=np.float32)
        return np.where(rng.random(draws.size) < error, np.roll(draws, 1), draws)

    def estimate(bounds: Any, draw: Callable[[Rng], float]) -> Callable[[Rng, float, float], Any]:
        bounds = cache(bounds)
        return lambda rng, error, alpha: not bounds(alpha)[0] <= draw(rng) * (1 + error) <= bounds(alpha)[1]

    def interval(level: float, sign: int, calls: int = 1000) -> Callable[[Rng, float, float], Any]:
        def rejects(rng: Rng, error: float, alpha: float) -> bool:
            data = rng.normal(size=(1000, 20))
            half = stats.t.ppf((1 + level) / 2, 19) * stats.sem(data, axis=1) * (1 + sign * error)
            ends = data.mean(axis=1, keepdims=True) + np.outer(half, [-1, 1])
            return rejected(alpha, covers, Seen("f", {"samples": data, "ends": ends[:calls]}), 0, (0.9, 0.96))

        return rejects

    def width(rng: Rng, error: float, alpha: float) -> bool:
        """The worst correct case: half of the intervals are below the least width allowed."""
        with chance.allowing(2 * alpha):
            return bool(_unlike("f", 0.9 * (1 - error) * rng.lognormal(0, 0.04, 200), (0.9, 1.2)))

    larger, high = "the scale is {} too large", "too high by {}"
    for name, rejects, error in [
        (
            "same_distribution, 20,000 exponential draws",
            sampler(wait, lambda rng, e: rng.exponential(1 + e, 20_000)),
            larger,
        ),
        (
            "same_distribution, 1,000 normal draws to 2 places",
            sampler(stats.norm(), lambda rng, e: rng.normal(0, 1 + e, 1000).round(2)),
            larger,
        ),
        (
            "same_distribution, 5,000 Poisson(3) draws",
            sampler(count, lambda rng, e: rng.poisson(3 + 3 * e, 5000)),
            high,
        ),
        ("same_distribution, 5,000 float32 draws", sampler(wait, sticky), "{} of draws repeat the last"),
        (
            "sample_mean, exponential",
            estimate(lambda alpha: mean_range(wait, 10_000, alpha), lambda rng: rng.gamma(10_000) / 10_000),
            high,
        ),
        (
            "sample_mean, lognormal",
            estimate(
                lambda alpha: mean_range(stats.lognorm(1), 10_000, alpha), lambda rng: rng.lognormal(size=10_000).mean()
            ),
            high,
        ),
        (
            "sample_quantile, 0.9 of an exponential",
            estimate(
                lambda alpha: quantile_range(wait, 0.9, 10_000, alpha),
                lambda rng: np.quantile(rng.exponential(size=10_000), 0.9),
            ),
            high,
        ),
        ("covers, a 90% interval", interval(0.9, -1), "{} too narrow"),
        ("covers, a 96% interval", interval(0.96, 1), "{} too wide"),
        ("covers, a slow 90% interval, 50 calls", interval(0.9, -1, 50), "{} too narrow"),
        ("covers, widths beside `like`", width, "{} below the least width"),
    ]:
        yield Test(name, level, rejects, error)


def smallest_error(test: Test, rng: Rng) -> float:
    """By bisection on a log scale, from 0.1% to 100%, to within 3% of its value."""
    missed, found = 0.001, 1.0
    while found > 1.03 * missed:
        error, misses = (missed * found) ** 0.5, 0
        for _ in range(TRIALS):
            if (misses := misses + (not test.rejects(rng, error, test.alpha))) > MISSES:
                break
        missed, found = (error, found) if misses > MISSES else (missed, error)
    return found


def main() -> int:
    suites = {"miniopoly": miniopoly, "demere": demere, "stock": stock}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suites", nargs="*", default=list(suites), metavar="SUITE")
    parser.add_argument("--only", default="", metavar="WORDS", help="just the tests with these words in their names")
    parser.add_argument("--runs", type=int, default=2000, help="correct runs for each test (default: 2000)")
    options = parser.parse_args()
    if set(options.suites) - set(suites) or options.runs < 1:
        parser.error(f"give at least one run, and suites from: {', '.join(suites)}")
    print(f"| suite | test | real level | rejected at {LEVEL:.0%} | found in {TRIALS - MISSES} of {TRIALS} runs |")
    print("|---|---|---|---|---|")
    sound = True
    for name in options.suites:
        for seed, test in enumerate(suites[name]()):
            if options.only not in test.name:
                continue
            rng = np.random.default_rng(seed)
            alarms = sum(bool(test.rejects(rng, 0, LEVEL)) for _ in range(options.runs))
            fine = stats.binomtest(alarms, options.runs, LEVEL, alternative="greater").pvalue > 0.001
            sound &= fine
            found = test.error and test.error.format(f"{smallest_error(test, rng):.1%}")
            rate = f"{alarms / options.runs:.1%}{'' if fine else ' TOO OFTEN'}"
            print(f"| {name} | {test.name} | {test.alpha:.2g} | {rate} | {found} |", flush=True)
    return 0 if sound else 1


if __name__ == "__main__":
    sys.exit(main())
