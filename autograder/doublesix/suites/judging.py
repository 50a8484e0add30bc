"""From a probe's report to a score, and from a score to the cell outputs that nbgrader reads."""

import math
import traceback
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from doublesix import suites
from doublesix.checking.verdicts import Case, Doubt, Mistake, Verdict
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
        if self.doubt or cause.error in self.message:
            return self
        return replace(self, message=f"{cause.text}\n{self.message}")


@dataclass
class NotebookJudge:
    """Judges one notebook's checks in order, remembering their evidence for the later ones."""

    checks: Path | None
    earlier: dict[str, Any] = field(default_factory=dict)
    doubts: dict[str, str] = field(default_factory=dict)

    def rule(
        self, check: str, points: float, rules: dict[str, Any] | None, report: str, cause: Cause | None = None
    ) -> Ruling:
        ruling = self._ruling(check, points, rules, report).given(cause, points)
        if ruling.doubt:
            self.doubts[check.partition(".")[2]] = ruling.doubt
        return ruling

    def _ruling(self, check: str, points: float, rules: dict[str, Any] | None, report: str) -> Ruling:
        try:
            found = evidence.decode(report)
            if "fault" in found:
                return Ruling(None, FAULT, fault=str(found["fault"]))
            verdict = self._verdict(check, rules, found)
            # Rounded down, so that a mistake never rounds up to full marks.
            score = math.floor(verdict.share * points * 100 + 1e-6) / 100 if verdict.share < 1 - 1e-9 else points
            if verdict.doubt:
                return Ruling.waiting(float(score), verdict.doubt)
            return Ruling(float(score), verdict.message, tuple(verdict.mistakes), tuple(verdict.flags))
        except Exception:
            return Ruling(None, FAULT, fault=traceback.format_exc())

    def _verdict(self, check: str, rules: dict[str, Any] | None, found: dict[str, Any]) -> Verdict:
        suite, name = suites.locate(check, self.checks)
        self.earlier.pop(name, None)
        if "mistake" in found:
            return Mistake(*map(str, found["mistake"])).verdict()
        if "doubt" in found:
            return Doubt(str(found["doubt"])).verdict()
        case = Case(found["evidence"], suite.rules(rules), dict(self.earlier), dict(self.doubts))
        self.earlier[name] = case.evidence
        try:
            with np.errstate(all="ignore"):  # students' numbers include NaN and infinity
                return getattr(suite.module("judges"), name)(case)
        except (Mistake, Doubt) as raised:
            return raised.verdict()
