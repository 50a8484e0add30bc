"""Partial credit: each property that fails costs its share of the part."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from doublesix.checking import Mistake, Verdict


class Deduction(NamedTuple):
    cost: float
    message: str
    name: str

    def excused(self) -> "Deduction":
        return self._replace(cost=0, message=f"{self.message} (This has cost points already, and costs no more here.)")


def complaints(judge: Callable[[], Iterable[Deduction]]) -> list[str]:
    try:
        return [deduction.message for deduction in judge()]
    except Mistake as mistake:
        return [mistake.message]


def verdict(deductions: Iterable[Deduction], praise: str) -> Verdict:
    found = list(deductions)
    if not found:
        return Verdict(1.0, praise)
    costs, messages, names = zip(*found, strict=True)
    return Verdict(max(0.0, round(1 - sum(costs), 9)), "\n".join(messages), tuple(dict.fromkeys(names)))
