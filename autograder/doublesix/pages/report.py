"""The instructor's page on a class: what needs a person, how the marks fell, and who made which mistake."""

import os
import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from doublesix.course.folder import Course
from doublesix.course.results import CheckResult, Result
from doublesix.files import write_atomically
from doublesix.pages.feedback import page_path, write_feedback
from doublesix.pages.html import render

BINS = 10


@dataclass
class Group:
    """Students who have one thing in common, each with the link to their feedback, and what one of them was told."""

    title: str
    where: str
    example: str
    students: dict[str, str] = field(default_factory=dict)


@dataclass
class Summary:
    name: str
    max_score: float
    scores: list[float]
    parts: dict[str, list[CheckResult]]
    groups: dict[str, list[Group]]
    """By kind: problem, error, unmarked, flag, repair, mistake, counterexample."""

    @property
    def median(self) -> float:
        return statistics.median(self.scores)

    @property
    def bins(self) -> list[int]:
        tenths = [min(BINS - 1, int(BINS * score / (self.max_score or 1) + 1e-9)) for score in self.scores]
        return [tenths.count(tenth) for tenth in range(BINS)]


def write_report(course: Course, classes: Mapping[str, Sequence[Result]], path: Path) -> None:
    """Feedback pages that do not exist yet are written too, so that every link leads somewhere."""
    for name, results in classes.items():
        unwritten = [r for r in results if r.checks and not page_path(course, r, r.checks[0].notebook).exists()]
        write_feedback(course, name, unwritten)
    summaries = [_summarise(course, name, results, path.resolve().parent) for name, results in classes.items()]
    write_atomically(path, render("report.html", summaries=summaries))


def _summarise(course: Course, name: str, results: Sequence[Result], base: Path) -> Summary:
    found: dict[str, dict[tuple[str, str], Group]] = defaultdict(dict)
    parts = defaultdict(list)
    several = len({check.notebook for result in results for check in result.checks}) > 1
    for result in results:
        notebooks = dict.fromkeys(check.notebook for check in result.checks)
        links = {n: quote(Path(os.path.relpath(page_path(course, result, n), base)).as_posix()) for n in notebooks}
        facts = [("problem", result.problem, "", "", "")] if result.problem else []
        facts += [("repair", note, "", "", next(iter(links.values()), "")) for note in result.repairs]
        for check in result.checks:
            prefix = f"{check.notebook}: " if several else ""
            parts[prefix + check.id.removesuffix("_test")].append(check)
            facts += [(*fact, prefix + check.part, example, links[check.notebook]) for *fact, example in _facts(check)]
        for kind, title, where, example, link in facts:
            found[kind].setdefault((title, where), Group(title, where, example)).students[result.student] = link
    groups = {kind: sorted(found[kind].values(), key=lambda group: -len(group.students)) for kind in found}
    scores = [result.score for result in results if not result.problem]
    return Summary(name, max((r.max_score for r in results), default=0), scores, parts, defaultdict(list, groups))


def _facts(check: CheckResult) -> list[tuple[str, str, str]]:
    """(kind, title, example) for each group that a check puts its student in."""
    facts = [("flag", flag, "") for flag in check.flags]
    if check.status == "error":
        facts.append(("error", f"The check {check.id} failed, so it has no mark.", check.fault))
    elif check.unmarked:
        facts.append(("unmarked", "Waiting for a marker.", ""))
    elif check.status in ("failed", "partial"):
        named = [("mistake", mistake, check.message) for mistake in check.mistakes]
        facts += named or [("counterexample", check.message, "")]
    return facts
