"""What a judge is given and what it answers."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

Judge = TypeVar("Judge", bound=Callable[..., Any])


@dataclass(frozen=True)
class Verdict:
    """A judge's answer.

    `share` is the part of the points earned, from 0 to 1, and `message` is for the student. The class report groups
    students by `mistakes`, short phrases that complete "31 students …" such as "never roll a six", or by the message
    where there are none. `flags` are sentences for the instructor about something that a person should look at.
    With a `doubt`, the reason why the judge cannot tell, the part waits for a person and `share` is what is certain.
    """

    share: float = 1.0
    message: str = "Correct."
    mistakes: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    doubt: str = ""

    def __post_init__(self) -> None:
        if not 0 <= self.share <= 1 + 1e-9:
            raise ValueError(f"a verdict's share must be from 0 to 1, not {self.share}")

    @classmethod
    def of(cls, share: float, mistakes: Collection["Mistake"], between: str = "\n") -> "Verdict":
        names = dict.fromkeys(mistake.name for mistake in mistakes if mistake.name)
        return cls(share, between.join(mistake.message for mistake in mistakes) or cls.message, tuple(names))

    @property
    def right(self) -> bool:
        return self.share >= 1 - 1e-9 and not self.doubt


class Mistake(Exception):
    """Something of the student's that is wrong. `name` completes "31 students …", and `cost` is a share of the part.

    `kind` is a judge's own word for it, by which it knows the same mistake where it has another name or message.
    """

    cost, kind = 1.0, ""

    def __init__(self, message: str, name: str = "", cost: float = 1.0, kind: str = "") -> None:
        super().__init__(message)
        self.message, self.name, self.cost, self.kind = message, name, cost, kind

    def verdict(self, share: float | None = None) -> Verdict:
        share = max(0.0, 1 - self.cost) if share is None else share
        return Verdict(share, self.message, (self.name,) if self.name else ())


class Doubt(Exception):
    """Raised by a probe or a judge that cannot tell: the part waits for a person. The student reads the reason too."""

    def verdict(self, share: float = 0.0) -> Verdict:
        return Verdict(share, "", doubt=str(self) or "The check gave no reason.")


Finding = Verdict | Mistake | Doubt | Iterable["Finding"] | None
"""What a judge returns or yields. None is nothing wrong, and several findings are added up."""


def total(finding: Finding, praise: str = Verdict.message) -> Verdict:
    """The verdict that loses what all the findings lose, and says what each says, or else the `praise`."""
    if isinstance(finding, Verdict):
        return finding
    if isinstance(finding, Mistake | Doubt):
        return finding.verdict()
    if finding is None:
        return Verdict(1, praise)
    if isinstance(finding, str) or not isinstance(finding, Iterable):
        raise TypeError(f"a judge must give a Verdict, a Mistake or a Doubt, not {finding!r}")
    verdicts = [total(one) for one in _to_the_end(finding)]
    lines = dict.fromkeys(one.message for one in verdicts if one.message not in ("", Verdict.message))
    return Verdict(
        max(0.0, round(1 - sum(1 - one.share for one in verdicts), 12)),
        "\n".join(lines) or praise,
        tuple(dict.fromkeys(name for one in verdicts for name in one.mistakes)),
        tuple(dict.fromkeys(flag for one in verdicts for flag in one.flags)),
        " ".join(dict.fromkeys(one.doubt for one in verdicts if one.doubt)),
    )


def _to_the_end(findings: Iterable[Finding]) -> Iterator[Finding]:
    """What a generator returns is a finding too. Dropping it would give points by accident."""
    yield (yield from findings)  # type: ignore[func-returns-value]


def costing(cost: float, finding: Finding) -> Verdict:
    """A finding about a piece that is worth only this share of the part."""
    verdict = total(finding)
    return replace(verdict, share=max(0.0, 1 - cost * (1 - verdict.share)))


def tried(judge: Callable[..., Finding], *args: Any) -> Verdict:
    """The verdict of `judge(*args)`, even if it raises a `Mistake` or a `Doubt`."""
    try:
        return total(judge(*args))
    except (Mistake, Doubt) as raised:
        return raised.verdict()


@dataclass(frozen=True)
class Case:
    """One check's evidence, the rules, and by name what the notebook's earlier checks saw and said.

    A check whose probe raised `Mistake`, or never ran, is missing from `earlier`. `doubts` has the reason for each
    earlier check that waits for a person.
    """

    evidence: Any
    rules: Any = None
    earlier: Mapping[str, Any] = field(default_factory=dict)
    doubts: Mapping[str, str] = field(default_factory=dict)
    verdicts: Mapping[str, Verdict] = field(default_factory=dict)
    memo: dict[str, Any] = field(default_factory=dict)
    """Shared by one notebook's judges, so that none works out again what an earlier one found."""
    seen: Mapping[str, Any] = field(default_factory=dict)
    """By the student's name for it, the latest value that this check or an earlier one observed, or its `Doubt`."""
    awaited: list[str] = field(default_factory=list)
    """The doubts that `own` has met. If the part loses points, it waits for a person too."""

    def passed(self, check: str) -> bool:
        return check in self.verdicts and self.verdicts[check].right

    def named(self, mistake: Mistake) -> bool:
        return any(mistake.name in verdict.mistakes for verdict in self.verdicts.values())

    def once(self, mistake: Mistake) -> Mistake:
        """The mistake, at no cost if an earlier check has named it."""
        if not self.named(mistake):
            return mistake
        text = f"{mistake.message} (This has cost points already, and costs no more here.)"
        return Mistake(text, mistake.name, 0, mistake.kind)

    def own(self, formula: Callable[..., Any], *names: str) -> Any:
        """What `formula` makes of the student's own values, or None if they lack one or it makes no sense there."""
        values = [self.seen[name] for name in names if name in self.seen]
        if doubts := [str(value) for value in values if isinstance(value, Doubt)]:
            self.awaited.extend(doubts)
        elif len(values) == len(names):
            with suppress(Exception):
                return formula(*values)
        return None


def about(part: str) -> Callable[[Judge], Judge]:
    """Name the answer cell that a judge is about, where that is not the last one above its test cell."""

    def mark(judge: Judge) -> Judge:
        judge.part = part  # type: ignore[attr-defined]
        return judge

    return mark
