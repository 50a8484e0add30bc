"""Partial credit: each property that fails costs its share of the part."""

from collections.abc import Callable, Iterable

from doublesix.checking import Mistake, Verdict


class Deduction(Mistake):
    def __init__(self, cost: float, message: str, name: str) -> None:
        super().__init__(message, name)
        self.cost = cost

    def excused(self) -> "Deduction":
        return Deduction(0, f"{self.message} (This has cost points already, and costs no more here.)", self.name)


def complaints(judge: Callable[[], Iterable[Deduction]]) -> list[str]:
    try:
        return [deduction.message for deduction in judge()]
    except Mistake as mistake:
        return [mistake.message]


def verdict(deductions: Iterable[Deduction], praise: str) -> Verdict:
    found = list(deductions)
    if not found:
        return Verdict(1.0, praise)
    return Verdict.of(max(0.0, round(1 - sum(deduction.cost for deduction in found), 9)), found)
