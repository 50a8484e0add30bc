"""What `p_bankrupt` rests on, found by working it out again from games whose results we deal."""

import ast
import builtins
import copy
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from doublesix.checking import Student
from doublesix.checking.law import Budget
from doublesix.checking.student import as_number
from doublesix.statements.effects import mentioned
from doublesix.statements.tracing import leading_to
from ..rules import GAMES
from .game_loop import Endless, Replies, like

MOST_GAMES = 200_000
MOST_RUNS, MOST_SECONDS = 30, 10
"""A share of 5,000 games can be written with a smaller denominator in all of 30 runs about once in a billion."""
_GIVEN = {"final_cash", "miniopoly_game", "miniopoly_turn"}


@dataclass
class _Dealer:
    """Stands in for the game, and for the turn: a game of the student's own gets its result on its first turn."""

    results: list[float]
    alive: Any
    ruined: Any
    games: int = 0
    lengths: set[float | None] = field(default_factory=set)
    survivors: int = 0
    later_turns: int = 0

    def game(self, *args: Any, **named: Any) -> float:
        self.lengths.update(args[:1] or [named.get("turns")])
        return self._deal()

    def turn(self, state: Any, cash: Any, *_: Any, **__: Any) -> Any:
        if cash <= 0:
            return self.ruined
        if state != 0:
            self.later_turns += 1
            if self.later_turns > 100 * MOST_GAMES:
                raise Endless
            return state, cash
        self.survivors += (cash := self._deal()) > 0
        return like(self.alive, 1, cash) if cash > 0 else self.ruined

    def _deal(self) -> float:
        self.games += 1
        if self.games > MOST_GAMES:
            raise Endless
        return self.results[self.games % len(self.results)]


class _Raw(ast.NodeTransformer):
    """Takes all rounding and seeding out of the statements that are run again."""

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        called = ast.unparse(node.func).rpartition(".")[2]
        if called in ("seed", "default_rng", "Random", "RandomState"):
            node.args, node.keywords = [], []
        elif called in ("round", "around"):
            if node.keywords:
                node.keywords[0].value = ast.Constant(15)
            elif len(node.args) == 2 or node.args and isinstance(node.args[0], ast.Constant):
                node.args[-1] = ast.Constant(15)
        return node

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        return ast.Constant(re.sub(r"\.\d(?=[fg])", ".15", node.value)) if isinstance(node.value, str) else node


def basis(student: Student, cash: Any) -> dict[str, Any]:
    """As much as can be seen of these, or nothing where the student's code cannot be run again.

    `again` is the estimate, unrounded, and `games` the number of new games behind it, of these `lengths`. `poor` is
    what it becomes if each survivor is as poor as the poorest, and `pooled` whether it follows `final_cash`.
    """
    modules = {name for name, value in student.names.items() if isinstance(value, ModuleType)}
    given = _GIVEN | modules | vars(builtins).keys() - student.names.keys()
    try:
        steps = _Raw().visit(copy.deepcopy(ast.Module(leading_to(student.cells, "p_bankrupt", given), [])))
        return _basis(student, compile(ast.fix_missing_locations(steps), "<again>", "exec"), cash)
    except (Exception, SystemExit, Endless):  # our stand-ins are as likely a cause as the student's code
        return {}


def _basis(student: Student, code: CodeType, cash: Any) -> dict[str, Any]:
    budget, held = Budget(MOST_SECONDS), student.names.get("final_cash")
    replies = Replies(student.names.get("miniopoly_turn")) if "miniopoly_turn" in mentioned(code) else None
    alive, ruined = (replies.usual, replies.ruin) if replies else (None, None)

    def run(kept: Any = cash, dealt: Any = cash) -> tuple[float, _Dealer]:
        dealer = _Dealer(dealt.astype(int).tolist(), alive, ruined)
        stand_ins = {"miniopoly_game": dealer.game, "miniopoly_turn": dealer.turn, "final_cash": _refilled(held, kept)}
        with student.replacing(**stand_ins, p_bankrupt=None):
            if budget.used() < 1:
                exec(code, student.names)
            if (estimate := as_number(student.names["p_bankrupt"])) is None:
                raise Endless
        return estimate, dealer

    if not _GIVEN & mentioned(code):  # a simulation of its own, whose estimates are fractions of its number of games
        estimates = [run()[0], run()[0]]
        while (games := math.lcm(*map(_denominator, estimates))) < GAMES and len(estimates) < MOST_RUNS:
            estimates.append(run()[0])
        return {"again": estimates[0], "games": games, "lengths": []} if len(set(estimates)) > 1 else {}
    again, dealer = run()
    if run()[0] != again:  # something else is random too, or the statements that we found are not all
        return {}
    lengths = [*dealer.lengths, *([1 + dealer.later_turns / dealer.survivors] if dealer.survivors else [])]
    poor, other = cash.clip(max=cash[cash >= 1].min(initial=1e6)), np.where(np.arange(cash.size) % 2, cash, 0)
    found = {"again": again, "games": dealer.games, "lengths": [as_number(length) for length in lengths]}
    return found | {"poor": run(poor, poor)[0], "pooled": run(other)[0] != again}


def _denominator(share: float) -> int:
    fraction = Fraction(share).limit_denominator(GAMES)
    return fraction.denominator if abs(fraction - share) < 1e-12 else GAMES


def _refilled(results: Any, cash: Any) -> Any:
    """The student's kind of container, with these results in it."""
    if isinstance(results, Mapping):
        return dict(zip(results, cash.tolist(), strict=True))
    if hasattr(results, "shape"):
        return results * 0 + cash.astype(np.asarray(results).dtype).reshape(results.shape)
    return (tuple if isinstance(results, tuple) else list)(cash.astype(int).tolist())
