"""Are these dice fair, independent and never repeated? Every count tested is exactly binomial for such dice."""

from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from doublesix.checking import Mistake, chance
from ..rules import DIE_1, DIE_2, ROLLS

ALPHA = chance.share_out(faces=24, pairs=24, succession=24, wins=24, repeats=3, evenness=1)

LAGS = (1, 2, ROLLS)
"""A roll is compared with the next, the next but one, and the same roll of the next round."""

Dice = NDArray[np.intp]
"""Shape (2, rolls), with faces 0 to 5."""

_FIRST, _SECOND = np.divmod(np.arange(36), 6)


def mistake(dice: Dice, whole_rounds: bool) -> Mistake | None:
    """The first test that the dice fail. Later ones would mostly fail for the same reason."""
    return (
        repeats(dice, ALPHA.repeats)
        or faces(dice, ALPHA.faces)
        or pairs(dice, ALPHA.pairs)
        or succession(dice, ALPHA.succession)
        or (wins((dice.sum(axis=0) == 10).reshape(-1, ROLLS).sum(axis=1), ALPHA.wins) if whole_rounds else None)
        or evenness(dice, ALPHA.evenness)
    )


def repeats(dice: Dice, alpha: float) -> Mistake | None:
    """Two runs of k faces are equal with probability 6**-k, even if they overlap; k is as short as `alpha` allows."""
    n = dice.shape[1]
    k = next((k for k in range(1, 25) if 2 * n * n <= alpha * 6**k), None)
    if k is None or n <= k or (dice[0] == dice[1]).all():
        return None
    runs, length = dice.astype(np.int64), 1
    for bit in f"{k:b}"[1:]:  # each run as a number in base 6, by doubling its length
        runs, length = runs[:, :-length] * 6**length + runs[:, length:], 2 * length
        if bit == "1":
            runs, length = runs[:, :-1] * 6 + dice[:, length:], length + 1
    ordered = np.sort(runs, axis=None)
    twice = ordered[1:][ordered[1:] == ordered[:-1]]
    if twice.size <= 100 and (not twice.size or faces(dice, alpha)):
        return None
    if any(np.unique(die).size < 3 for die in dice):
        return None  # `faces` says it better
    flat = runs.T.ravel()
    earlier, later = np.flatnonzero(flat == flat[np.isin(flat, twice).argmax()])[:2]
    return Mistake(
        f"The dice repeat themselves: {k} values of {(DIE_1, DIE_2)[later % 2]} from row {later // 2 + 1:,} on are the "
        f"same as those of {(DIE_1, DIE_2)[earlier % 2]} from row {earlier // 2 + 1:,} on. Every round needs new "
        "dice. If you set a seed, set it once, outside the loops.",
        "repeat the same dice",
    )


def faces(dice: Dice, alpha: float) -> Mistake | None:
    n = dice.shape[1]
    counts = np.array([np.bincount(die, minlength=6) for die in dice])
    counts = np.vstack([counts, counts.sum(axis=0)])
    if (odd := chance.outlier(counts, [[n], [n], [2 * n]], 1 / 6, alpha)) is None:
        return None
    die, face = divmod(odd if counts.all() else int(counts.argmin()), 6)
    who = (f"{DIE_1} shows", f"{DIE_2} shows", "Your dice show")[die]
    if not counts[die, face]:
        hint = " Check whether your range includes its upper end." if face == 5 and counts[die, :5].all() else ""
        name = "never roll a six" if face == 5 else "never roll one of the faces"
        return Mistake(f"{who} no {face + 1} in {n:,} rolls.{hint}", name)
    return Mistake(
        f"{who} a {face + 1} in {counts[die, face] / counts[die].sum():.2%} of throws, too far from one in six to be "
        "luck. Every face should be equally likely, and the dice written down as they fell.",
        "roll unfair dice",
    )


def pairs(dice: Dice, alpha: float) -> Mistake | None:
    n = dice.shape[1]
    counts = np.bincount(6 * dice[0] + dice[1], minlength=36)
    if counts[::7].sum() == n > 20:
        return Mistake("The two dice are equal in every roll. Roll each die separately.", "use one roll for both dice")
    gaps = np.bincount((_SECOND - _FIRST) % 6, counts)
    if chance.outlier([*counts, *gaps], n, [1 / 36] * 36 + [1 / 6] * 6, alpha) is None:
        return None
    odd = int(np.abs(counts - n / 36).argmax())
    return Mistake(
        f"The two dice are not independent: {DIE_1} = {odd // 6 + 1} with {DIE_2} = {odd % 6 + 1} comes up "
        f"{counts[odd]:,} times, where about {n / 36:,.0f} are expected. Neither die may depend on the other.",
        "roll dice that depend on each other",
    )


def succession(dice: Dice, alpha: float) -> Mistake | None:
    rolls = 6 * dice[0] + dice[1]
    for lag in LAGS:
        if len(rolls) > 2 * lag and _related(rolls, lag, alpha / len(LAGS)):
            other = {1: "the roll before it", 2: "the roll two before it"}.get(lag, "the same roll of the round before")
            return Mistake(
                f"A roll depends on {other}, far more than luck allows. Every roll needs two new dice: do not sort "
                "them, reuse them, or draw them without replacement.",
                "let a roll depend on an earlier one",
            )
    return None


def _related(rolls: NDArray[np.intp], lag: int, alpha: float) -> bool:
    """Alternate blocks of `lag` pairs share no roll. Differences modulo 6 are independent even where pairs do."""
    half = np.tile(np.repeat([0, 1296], lag), len(rolls) // (2 * lag) + 1)[: len(rolls) - lag]
    cells = np.bincount(half + 36 * rolls[:-lag] + rolls[lag:], minlength=2592).reshape(2, 1296)
    extremes = np.stack([cells.min(axis=1), cells.max(axis=1)], axis=1)  # the other cells cannot be less likely
    if chance.tail(extremes, cells.sum(axis=1, keepdims=True), 1 / 1296).min() <= alpha / 2 / cells.size:
        return True
    both = cells.sum(axis=0)
    steps = [(after - before[:, None]).ravel() % 6 for before in (_FIRST, _SECOND) for after in (_FIRST, _SECOND)]
    counts = [count for step in steps for count in np.bincount(step, both)] + [both[::37].sum()]
    return chance.outlier(counts, both.sum(), [1 / 6] * 24 + [1 / 36], alpha / 2) is not None


def double_sixes(count: int, rolls: int = ROLLS) -> float:
    """The probability of exactly this many double sixes in a round."""
    return comb(rolls, count) * (1 / 36) ** count * (35 / 36) ** (rolls - count)


def wins(sixes: NDArray[Any], alpha: float) -> Mistake | None:
    """From each round's number of double sixes."""
    counts = np.bincount(np.minimum(sixes, 4), minlength=5)
    law = [double_sixes(count) for count in range(4)]
    if (odd := chance.outlier(counts, len(sixes), [*law, 1 - sum(law)], alpha)) is None:
        return None
    return Mistake(
        f"{counts[odd]:,} of your {len(sixes):,} rounds have {'4 or more' if odd == 4 else odd} double sixes, which "
        f"{ROLLS} fair, independent rolls would all but never give. Let the dice decide each round.",
        "get a wrong spread of double sixes",
    )


def evenness(dice: Dice, alpha: float) -> Mistake | None:
    """Faces dealt from a shuffled deck come out exactly level, which real dice all but never do."""
    for throws in (*dice, dice.ravel()):
        # At most 20 sets of counts differ by 1 or less, and Stirling's formula bounds the chance of each.
        unlikely = alpha * (2 * np.pi * max(len(throws) - 6, 0)) ** 2.5 > 3 * 20 * 6**3
        if unlikely and np.ptp(np.bincount(throws, minlength=6)) <= 1:
            return Mistake(
                "Every face comes up exactly equally often, which real dice do not do. Roll each die at random, "
                "rather than shuffling a list of faces.",
                "shuffle a list in place of rolling",
            )
    return None
