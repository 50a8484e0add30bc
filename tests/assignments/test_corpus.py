"""Every made-up answer in tests/corpus, through the real runner."""

import importlib
import re

import pytest
from support.harness import ASSIGNMENTS, grade, lost


def entries(kind):
    corpora = {name: getattr(importlib.import_module(f"corpus.{name}"), kind) for name in ASSIGNMENTS}
    return [pytest.param(name, entry, id=f"{name}-{key}") for name in corpora for key, entry in corpora[name].items()]


def complaints(result):
    return "\n".join(check.message for check in result.checks if check.status in ("failed", "partial"))


@pytest.mark.parametrize(("assignment", "answers"), entries("CORRECT"))
def test_a_correct_style_earns_full_marks(assignment, answers):
    result = grade(assignment, answers)
    assert lost(result) == set(), complaints(result)


@pytest.mark.parametrize(("assignment", "wrong"), entries("MISTAKES"))
def test_a_mistake_costs_its_own_part_and_gets_its_hint(assignment, wrong):
    result = grade(assignment, wrong.answers)
    assert lost(result) == set(wrong.loses), complaints(result)
    for hint in [wrong.hint] if isinstance(wrong.hint, str) else wrong.hint:
        assert re.search(hint, complaints(result), re.I | re.S), complaints(result)
    assert not (wrong.never and re.search(wrong.never, complaints(result), re.I | re.S)), complaints(result)
