"""Stock judges. Each takes what an observation has `Seen`, and gives a verdict whatever the student's name held."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec

from doublesix.checking.observations import Seen
from doublesix.checking.verdicts import Finding, Mistake, Verdict, tried

Arguments = ParamSpec("Arguments")


class StockVerdict(Verdict):
    def __bool__(self) -> bool:
        """`a and b` would drop a verdict, and give its points by accident."""
        raise TypeError("a verdict is neither true nor false: yield each one, or ask for its `.right`")


def stock_judge(judge: Callable[Concatenate[Seen, Arguments], Finding]) -> Callable[..., Verdict]:
    """Of a function's calls, the one that earns least decides. A number that was typed in is flagged."""

    @wraps(judge)
    def judging(seen: Seen, *args: Any, **options: Any) -> Verdict:
        if not isinstance(seen, Seen):
            raise TypeError(f"`{judge.__name__}` takes what was observed, such as `case.evidence`, not {seen!r:.60}")
        each = [partial(judge, one, *args, **options) for one in seen] if seen.usable else [lambda: seen.value]
        verdicts = [StockVerdict(**vars(tried(one))) for one in each]
        worst = min(verdicts, key=lambda one: (one.share, bool(one.doubt), one.message == Verdict.message))
        return replace(worst, flags=(f"`{seen.name}` was typed in, not computed.",) * seen.typed + worst.flags)

    return judging


def at(seen: Seen, expected: Any) -> Any:
    """What is expected of a function may be given as a function of the same arguments."""
    return expected(*seen.args) if callable(expected) and not hasattr(expected, "cdf") else expected


def carried(seen: Seen, own: Any) -> Any:
    """As `at`, for what is made of the student's own values: None where they make no sense."""
    with suppress(Exception):
        return at(seen, own)
    return None


def is_distribution(value: Any) -> bool:
    """Whether it is one frozen scipy distribution, with valid parameters, or `rv_discrete(values=...)`."""
    with suppress(AttributeError, TypeError, ValueError):
        return (not callable(value) or hasattr(value, "xk")) and math.isfinite(value.ppf(0.5))
    return False


def named(opening: str, mistake: Mistake) -> Mistake:
    return Mistake(f"{opening} {mistake.message}", mistake.name, mistake.cost, mistake.kind)
