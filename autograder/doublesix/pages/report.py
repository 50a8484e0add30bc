"""The instructor's page on a class: what needs a person, how the marks fell, who made which mistake, and every mark."""

import os
import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from doublesix.checking.student import UNANSWERED
from doublesix.course.folder import Course
from doublesix.files import write_atomically
from doublesix.grading.results import CheckResult, Result
from doublesix.pages.feedback import page_path, write_feedback
from doublesix.pages.html import render, script_policy
from doublesix.similar import CAVEAT, Survey

BINS = 10
SCRIPT = """
for (const link of document.querySelectorAll("a[target]")) {
  link.search = new URL(document.baseURI).search;
  link.target = "";
}"""
"""Jupyter Server gives out a file only for a referrer, which its sandbox withholds, or for the `_xsrf` in the query
that JupyterLab opened the report with. Where JupyterLab runs no script, a link's `target` makes it say so."""


@dataclass
class Group:
    """Students who have one thing in common, each with the link to their feedback, and what one of them was told."""

    kind: str
    """problem, error, doubt, stale, unmarked, flag, repair, mistake or counterexample."""
    title: str
    where: str = ""
    example: str = ""
    students: dict[str, str] = field(default_factory=dict)
    parts: dict[str, set[str]] = field(default_factory=dict)
    """Of a named mistake, which is one group wherever it shows: who made it in each part."""


@dataclass
class StudentRow:
    result: Result
    pages: dict[str, str]
    """The link for each notebook."""

    def earned(self, by_hand: bool) -> float | None:
        """None where no such part has a mark."""
        checks = [check for check in self.result.checks if (check.status == "manual") == by_hand and not check.unmarked]
        return sum(check.score for check in checks) if checks else None


@dataclass
class Summary:
    name: str
    max_score: float
    rows: list[StudentRow]
    parts: dict[str, list[CheckResult]]
    groups: list[Group]

    @property
    def scores(self) -> list[float]:
        return [row.result.score for row in self.rows if not row.result.problem]

    def of(self, kind: str) -> list[Group]:
        return [group for group in self.groups if group.kind == kind]

    def people(self, kind: str) -> int:
        return len({student for group in self.of(kind) for student in group.students})

    @property
    def median(self) -> float:
        return statistics.median(self.scores)

    @property
    def bins(self) -> list[int]:
        tenths = [min(BINS - 1, int(BINS * score / (self.max_score or 1) + 1e-9)) for score in self.scores]
        return [tenths.count(tenth) for tenth in range(BINS)]


def write_report(
    course: Course, classes: Mapping[str, Sequence[Result]], path: Path, similar: Mapping[str, Survey] = {}
) -> None:
    """The feedback pages that it links to are written afresh."""
    for name, results in classes.items():
        write_feedback(course, name, results)
    summaries = [_summarise(course, name, results, path.resolve().parent) for name, results in classes.items()]
    values = {"similar": similar, "caveat": CAVEAT, "script": SCRIPT, "policy": script_policy(SCRIPT)}
    write_atomically(path, render("report.html", summaries=summaries, **values))


def _summarise(course: Course, name: str, results: Sequence[Result], base: Path) -> Summary:
    groups: dict[tuple[str, ...], Group] = {}
    parts, rows = defaultdict(list), []
    several = len({check.notebook for result in results for check in result.checks}) > 1
    for result in results:
        pages = {notebook: page_path(course, result, notebook) for notebook in {c.notebook for c in result.checks}}
        links = {notebook: quote(Path(os.path.relpath(page, base)).as_posix()) for notebook, page in pages.items()}
        rows.append(StudentRow(result, {} if result.problem else dict(sorted(links.items()))))
        found = [(Group("problem", result.problem), "")] if result.problem else []
        found += [(Group("repair", note), min(links.values(), default="")) for note in result.repairs]
        for doubt, checks in result.doubts.items():
            findings = "\n".join(f"{check.id}: {flag.splitlines()[0]}" for check in checks for flag in check.findings)
            where = ", ".join(dict.fromkeys(check.part for check in checks))
            found.append((Group("doubt", doubt, where, findings), links[checks[0].notebook]))
        for check in result.checks:
            prefix = f"{check.notebook}: " if several else ""
            parts[prefix + check.id.removesuffix("_test")].append(check)
            found += [(group, links[check.notebook]) for group in _groups(check, prefix + check.part)]
        for one, link in found:
            key = one.kind, one.title, one.where * (one.kind != "mistake"), one.example * (one.kind == "stale")
            group = groups.setdefault(key, one)
            group.students.setdefault(result.student, link)
            group.parts.setdefault(one.where, set()).add(result.student)
            group.example = min(group.example, one.example, key=len)  # the least mixed with other mistakes
    max_score = max((result.max_score for result in results), default=0)
    return Summary(name, max_score, rows, parts, sorted(groups.values(), key=lambda group: -len(group.students)))


def _groups(check: CheckResult, where: str) -> list[Group]:
    """Those that one check puts its student in."""
    if check.doubt:
        return [Group("stale", check.doubt, where, "\n".join(check.findings))] * check.stale
    groups = [Group("flag", flag, where) for flag in check.flags]
    if check.status == "error":
        groups.append(Group("error", f"{check.id} failed, so it has no mark.", where, check.fault))
    elif check.unmarked:
        groups.append(Group("unmarked", "waiting for a marker.", where))
    elif check.status in ("failed", "partial") and UNANSWERED in check.mistakes:
        groups.append(Group("mistake", "leave a part unanswered", where))
    elif check.status in ("failed", "partial"):
        named = [Group("mistake", mistake, where, check.message) for mistake in check.mistakes]
        groups += named or [Group("counterexample", check.message, where)]
    return groups
