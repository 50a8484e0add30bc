"""What grading found for one submission."""

from dataclasses import asdict, dataclass, field
from typing import Any


@dataclass
class RubricLine:
    text: str
    points: float
    earned: bool


@dataclass
class CheckResult:
    id: str
    part: str
    status: str
    """passed, partial, failed, manual, or error (the grader's fault, or its doubt)."""
    score: float
    max_score: float
    message: str
    notebook: str
    mistakes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    fault: str = ""
    """The traceback of an `error`, for the instructor."""
    unmarked: bool = False
    doubt: str = ""
    """Why the grader could not tell. The status is then `error` until a person has given a mark."""
    certain: float = 0.0
    """The points that are not in that doubt."""
    stale: bool = False
    """Whether the doubt is about a mark by hand that was given before the part changed."""
    rubric: list[RubricLine] = field(default_factory=list)
    """Empty unless the mark was given by a rubric's items."""
    comment: str = ""
    why: str = ""
    """A marker's reason for a mark on a test."""
    automatic: float | None = None
    """The score that a person overrode."""
    settled: list[str] = field(default_factory=list)
    """The `flags` that a mark by hand has dealt with."""

    @classmethod
    def absent(cls, notebook: str, cell: str, points: float, status: str = "failed") -> "CheckResult":
        return cls(cell, cell, status, 0.0, points, f"{notebook}.ipynb was not handed in.", notebook)

    @property
    def findings(self) -> list[str]:
        """What a person needs to know beside the doubt."""
        return [flag for flag in self.flags if flag != self.doubt]


def status(score: float, max_score: float) -> str:
    return "passed" if score >= max_score else "partial" if score > 0 else "failed"


@dataclass
class Result:
    student: str
    assignment: str
    max_score: float
    checks: list[CheckResult] = field(default_factory=list)
    problem: str | None = None
    repairs: list[str] = field(default_factory=list)
    late_penalty: float = 0.0
    fingerprint: str = ""
    """Of the tests, the limits and our own code. When it changes the submission is run again."""
    submitted: str = ""
    """Of the files that were handed in."""
    stamp: str = ""
    """Of the autograded notebooks, to notice that `nbgrader autograde` has replaced them."""

    @property
    def score(self) -> float:
        return round(max(0.0, sum(check.score for check in self.checks) - self.late_penalty), 6)

    @property
    def unmarked(self) -> float:
        """The points that wait for a person."""
        return sum(check.max_score for check in self.checks if check.unmarked)

    @property
    def needs_instructor(self) -> bool:
        return bool(self.problem) or any(check.status == "error" for check in self.checks)

    @property
    def doubts(self) -> dict[str, list[CheckResult]]:
        """The checks that the grader cannot decide, by reason."""
        reasons = [check.doubt for check in self.checks if check.doubt and not check.stale]
        return {reason: [check for check in self.checks if check.doubt == reason] for reason in reasons}

    @property
    def stale(self) -> list[CheckResult]:
        return [check for check in self.checks if check.stale]

    @property
    def faults(self) -> list[CheckResult]:
        return [check for check in self.checks if check.status == "error" and not check.doubt]

    @property
    def hindrance(self) -> str:
        """Why the mark may not go out, if it may not."""
        if faults := ", ".join(check.id for check in self.faults):
            return f"The grader failed in {faults}. Grade again, or give that a mark in `doublesix mark`."
        if stale := ", ".join(check.id for check in self.stale):
            return f"The mark on {stale} is stale. `doublesix mark` shows why; mark it again there."
        if doubts := ", ".join(check.id for check in self.checks if check.doubt):
            return f"A person must look at {doubts}. `doublesix mark` shows why; mark it there."
        return self.problem or ""

    def to_json(self) -> dict[str, Any]:
        public = {key: value for key, value in asdict(self).items() if key not in ("fingerprint", "submitted", "stamp")}
        score = None if self.problem else self.score
        return {"student": self.student, "assignment": self.assignment, "score": score} | public
