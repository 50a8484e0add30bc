"""The rewritings that leave code's shapes as they were, and the changes that do not."""

import ast

import pytest

from doublesix.repair import code
from doublesix.similar.shapes import shapes


@pytest.mark.parametrize(
    "one, other",
    [
        ("cash += 10 * die", "money = money + face * 10"),
        ("f(x >= 40 and y < z)", "f(z > y and x > 39)"),
        ("f(a + b + 10)", "f(10 + a + b)"),
        ("if a == b:\n  f(1)\nelse:\n  g(2)", "if a != b:\n  g(2)\nelse:\n  f(1)"),
        ("x += a + b", "x = a + x + b"),
        ("a, b = 0, 200", "a = 0\nb = 200"),
        ("f(x in [1, 2])", "import os\n'Why.'\nf(x in (1, 2))\nprint('x is', x)"),
    ],
)
def test_the_same_thing_written_another_way(one, other):
    assert shapes(one) == shapes(other) != set()


@pytest.mark.parametrize("one, other", [("f(a - 1)", "f(1 - a)"), ("f(x > 40)", "f(x >= 40)"), ("max(a)", "min(a)")])
def test_another_thing(one, other):
    assert shapes(one) != shapes(other)


@pytest.mark.parametrize(
    "one, turned",
    [("a == 1 and b < 2", "a != 1 or b >= 2"), ("a in b", "not a in b"), ("not jailed", "a == 30")],
)
def test_a_statement_is_known_by_its_condition_however_that_is_turned_round(one, turned):
    def guarded(source):
        return {shape for shape in shapes(f"jailed = a == 30\n{source}") if shape.startswith("Break() under")}

    assert guarded(f"if {one}: break") == guarded(f"if {turned}: pass\nelse: break") != guarded(f"if {turned}: break")


def test_naming_a_constant_loses_nothing():
    assert shapes("if x == 30:\n  x -= 10") <= shapes("JAIL = 30\nFINE = 10\nif x == JAIL:\n  x -= FINE")


@pytest.mark.parametrize("source", ["def f(:", "x = " + "1 - " * 900 + "1", "x = 0x" + "f" * 9000], ids=len)
def test_code_that_cannot_be_read_has_none(source):
    assert shapes(source) == set()


def test_the_tree_that_others_read_is_left_alone():
    shapes(source := "import os\nx = x + 1")
    assert ast.unparse(code.parse(source)) == source
