"""From a probe's report to a score, and from a score to the cell outputs that nbgrader reads."""

import math
import traceback
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from doublesix import suites
from doublesix.checking.chance import BUDGET, allowing
from doublesix.checking.observations import Observation, Seen, remember
from doublesix.checking.student import UNANSWERED
from doublesix.checking.tuning import tuned
from doublesix.checking.verdicts import Case, Doubt, Finding, Mistake, Verdict, tried
from doublesix.errors import Refusal
from doublesix.statements.failures import Cause
from doublesix.suites import evidence

FAULT = "The grader failed on this part. That is not your doing: it has no mark yet, and your instructor is told."
DOUBT = "The grader cannot tell whether this part is right, so a person will look at it."


class CheckFailed(AssertionError):
    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback through the grader's code."""
        return [str(self)]


@dataclass(frozen=True)
class Ruling:
    """A verdict in points. `score` is None when the check itself failed, and `fault` then holds the traceback.

    With a `doubt` the part waits for a person, and `score` is what is certain.
    """

    score: float | None
    message: str
    mistakes: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    fault: str = ""
    doubt: str = ""

    @classmethod
    def waiting(cls, certain: float, doubt: str, *findings: str) -> "Ruling":
        return cls(certain, f"{DOUBT}\n{doubt}", flags=(doubt, *findings), doubt=doubt)

    def display(self) -> dict[str, Any]:
        """A display_data output. Its metadata lets feedback and reports read a notebook that either grader ran."""
        facts = {key: value for key, value in asdict(self).items() if key != "fault"}
        return {"data": {"text/plain": self.message}, "metadata": {"doublesix": facts}}

    def signal(self, points: float) -> CheckFailed | float | None:
        """How a test cell tells nbgrader its score: by an exception for no points, and by a bare number for some."""
        if not self.score and points:
            return CheckFailed("Not marked yet" if self.doubt or self.score is None else f"0 of {points:g} points")
        return self.score if self.score and self.score < points else None

    def given(self, cause: Cause | None, points: float) -> "Ruling":
        """Where points were lost and the test needs a line that failed: that line comes first, or a person decides."""
        if cause is None or self.score is None or self.score >= points:
            return self
        if cause.doubt:
            found = f"As it ran here, it earns {self.score:g} of {points:g}. {self.doubt or self.message}"
            return Ruling.waiting(self.score, cause.text, found)
        if self.doubt:
            return self
        message = self.message if cause.error in self.message else f"{cause.text}\n{self.message}"
        # Whatever else the judge named may only follow from the failure, so that is the one mistake.
        named = self.mistakes if UNANSWERED in self.mistakes else (f"raise {cause.error.partition(':')[0]}",)
        return replace(self, message=message, mistakes=named)


@dataclass
class NotebookJudge:
    """Judges one notebook's checks in order, remembering their evidence for the later ones."""

    checks: Path | None
    earlier: dict[str, Any] = field(default_factory=dict)
    doubts: dict[str, str] = field(default_factory=dict)
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    memo: dict[str, Any] = field(default_factory=dict)
    seen: dict[str, Any] = field(default_factory=dict)

    def rule(
        self, check: str, points: float, rules: dict[str, Any] | None, report: str, cause: Cause | None = None
    ) -> Ruling:
        ruling = self._ruling(check, points, rules, report).given(cause, points)
        if ruling.doubt:
            self.doubts[check.partition(".")[2]] = ruling.doubt
        return ruling

    def _ruling(self, check: str, points: float, rules: dict[str, Any] | None, report: str) -> Ruling:
        try:
            found, (suite, name) = evidence.decode(report), suites.locate(check, self.checks)
            if "fault" in found:
                evidence.declared(check, rules, self.checks)  # the cause may lie here, where the probe cannot see
                return Ruling(None, FAULT, fault=str(found["fault"]))
            self.verdicts.pop(name, None)
            verdict = self.verdicts[name] = self._verdict(suite, name, rules, found)
            # Rounded down, so that a mistake never rounds up to full marks.
            score = math.floor(verdict.share * points * 100 + 1e-6) / 100 if verdict.share < 1 - 1e-9 else points
            if verdict.doubt:
                return Ruling.waiting(float(score), verdict.doubt)
            return Ruling(float(score), verdict.message, tuple(verdict.mistakes), tuple(verdict.flags))
        except Exception as error:
            return Ruling(None, FAULT, fault=str(error) if isinstance(error, Refusal) else traceback.format_exc())

    def _verdict(self, suite: suites.Suite, name: str, rules: dict[str, Any] | None, found: dict[str, Any]) -> Verdict:
        self.earlier.pop(name, None)
        if "mistake" in found:
            return Mistake(str(found["mistake"][0]), str(found["mistake"][1])).verdict()
        if "doubt" in found:
            return Doubt(str(found["doubt"])).verdict()
        judges, checks = suite.module("judges"), suite.checks()
        earlier = _stand_ins(suite, [other for other in checks if other not in self.earlier], rules) | self.earlier
        observed = [Seen(**one) for one in found.get("observed", ())]
        for one in observed:
            remember(self.seen, one)
        self.earlier[name] = _as_evidence(observed) or found["evidence"]
        before = dict(self.doubts), dict(self.verdicts), self.memo, dict(self.seen)
        case = Case(self.earlier[name], suite.rules(rules), earlier, *before)
        # Students' numbers include NaN and infinity.
        with np.errstate(all="ignore"), tuned(judges, suite.tuning(rules)), allowing(BUDGET / len(checks or [name])):
            verdict = tried(_said, getattr(judges, name), case)
        if not verdict.share:
            for one in filter(_is_constant, observed):
                self.seen.pop(one.name, None)  # a placeholder, from which nothing follows
        if case.awaited and not verdict.right:
            return replace(verdict, doubt=verdict.doubt or case.awaited[0])
        return verdict


def _is_constant(seen: Seen) -> bool:
    values = seen.found
    return isinstance(values, np.ndarray) and values.size > 1 and bool((values == values.flat[0]).all())


def _said(judge: Callable[[Case], Finding], case: Case) -> Finding:
    if (finding := judge(case)) is None:
        raise TypeError("The judge returned nothing. Return a verdict, or yield what is wrong.")
    return finding


def _as_evidence(observed: Iterable[Seen]) -> Seen | list[Seen]:
    several = list(observed)
    return several[0] if len(several) == 1 else several


def _stand_ins(suite: suites.Suite, checks: list[str], rules: dict[str, Any] | None) -> dict[str, Any]:
    """What a later judge finds of checks that were stopped, or have not run."""
    declared = {name: suite.observations(name, rules) for name in checks}
    return {name: _as_evidence(map(_unseen, asked)) for name, asked in declared.items() if asked}


def _unseen(observation: Observation) -> Seen:
    text = f"This part needs `{observation.name}`, which could not be checked."
    return Seen(observation.name, mistake=(text, f"leave {observation.name} unusable"))
