"""Every made-up answer in tests/corpus, through the real runner."""

import importlib

import pytest
from support.harness import ASSIGNMENTS, ROOT

from doublesix.testing import assert_right, assert_wrong


def entries(kind):
    corpora = {name: getattr(importlib.import_module(f"corpus.{name}"), kind) for name in ASSIGNMENTS}
    return [pytest.param(name, entry, id=f"{name}-{key}") for name in corpora for key, entry in corpora[name].items()]


@pytest.mark.parametrize(("assignment", "answers"), entries("CORRECT"))
def test_a_correct_style_earns_full_marks(assignment, answers):
    assert_right(assignment, answers, ROOT)


@pytest.mark.parametrize(("assignment", "wrong"), entries("MISTAKES"))
def test_a_mistake_costs_its_own_part_and_gets_its_hint(assignment, wrong):
    assert_wrong(assignment, course=ROOT, **vars(wrong))
