"""Judging a built-in suite's evidence with a course's own costs and tolerances."""

import re
import tomllib

import pytest

from doublesix.suites import evidence
from doublesix.suites.judging import NotebookJudge
from support.harness import ROOT


def documented(suite):
    """The tables of defaults in the suite's page on marking."""
    page = (ROOT / "docs" / "marking" / f"{suite}.md").read_text(encoding="utf-8")
    return tomllib.loads(re.search(r"```toml\n(.*?)```", page, re.S)[1])[suite]


def assert_documented(suite, judges):
    for title, table in documented(suite).items():
        assert table == pytest.approx(getattr(judges, title.upper())._defaults, abs=1e-4)


def scores(suite, found, **tables):
    """Of each check in `found`, {check: evidence}, out of 100. A fault of the grader's fails the test."""
    judge = NotebookJudge(None)
    reports = {check: evidence.encode({"evidence": one}) for check, one in found.items()}
    rulings = [judge.rule(f"{suite}.{check}", 100, tables, report) for check, report in reports.items()]
    assert [ruling.fault for ruling in rulings if ruling.fault] == []
    return [ruling.score for ruling in rulings]
