"""Partial credit: each property that fails costs its share of the part."""

from collections.abc import Iterable
from typing import NamedTuple

from doublesix.checking import Verdict


class Deduction(NamedTuple):
    cost: float
    message: str
    name: str

    def excused(self) -> "Deduction":
        return self._replace(cost=0, message=f"{self.message} (This has cost points already, and costs no more here.)")


def verdict(deductions: Iterable[Deduction], praise: str) -> Verdict:
    found = list(deductions)
    if not found:
        return Verdict(1.0, praise)
    share = max(0.0, round(1 - sum(deduction.cost for deduction in found), 9))
    return Verdict(
        share, "\n".join(deduction.message for deduction in found), tuple(dict.fromkeys(f.name for f in found))
    )
