"""What a judge is given and what it answers."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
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


class Mistake(Exception):
    """Raised by a probe or a judge: the part earns nothing. `name` completes "31 students …"."""

    def __init__(self, message: str, name: str = "") -> None:
        super().__init__(message)
        self.message, self.name = message, name

    def verdict(self, share: float = 0.0) -> Verdict:
        return Verdict(share, self.message, (self.name,) if self.name else ())


class Doubt(Exception):
    """Raised by a probe or a judge that cannot tell: the part waits for a person. The student reads the reason too."""

    def verdict(self, share: float = 0.0) -> Verdict:
        return Verdict(share, "", doubt=str(self))


@dataclass(frozen=True)
class Case:
    """One check's evidence, the rules, and the evidence of the notebook's earlier checks by name.

    A check whose probe raised `Mistake`, or never ran, is missing from `earlier`. `doubts` has the reason for each
    earlier check that waits for a person.
    """

    evidence: Any
    rules: Any = None
    earlier: Mapping[str, Any] = field(default_factory=dict)
    doubts: Mapping[str, str] = field(default_factory=dict)


def about(part: str) -> Callable[[Judge], Judge]:
    """Name the answer cell that a judge is about, where that is not the last one above its test cell."""

    def mark(judge: Judge) -> Judge:
        judge.part = part  # type: ignore[attr-defined]
        return judge

    return mark
