"""The results that each answer cell is graded on, read straight from the prompts with none of doublesix's code.

A mutant's results are compared with the reference solution's, from the same seed.
"""

import contextlib
import csv
import io
import multiprocessing
import os
import random
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from multiprocessing.connection import Connection
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

Names = dict[str, Any]

SECONDS = 30
FIGURES = {
    "miniopoly": {"histogram"},
    "monopoly": {"dice_plot", "jail_plot", "chance_plot", "chest_plot"},
    "demere": set(),
}


def turn(names: Names) -> Any:
    """The law of a turn from every square, by trying every sequence of draws."""
    laws = []
    for start in [(square, cash) for square in range(40) for cash in (1, 10, 11, 30, 100, 1000)]:
        law, pending = Counter[Any](), [((), Fraction(1))]
        while pending:
            picks, chance = pending.pop()
            left = list(picks)

            def choice(options: Any, left: list[int] = left) -> Any:
                if not left:
                    raise StopIteration(len(options))
                return options[left.pop(0)]

            names["random"] = SimpleNamespace(choice=choice, randint=lambda low, high: choice(range(low, high + 1)))
            try:
                square, cash = names["miniopoly_turn"](*start)
                law[square if cash else None, cash] += chance
            except StopIteration as more:
                pending += [((*picks, pick), chance / more.value) for pick in range(more.value)]
        laws.append(dict(law))
    return laws


def games(names: Names) -> Any:
    """The first 5,000 games, and the calls that a game makes when its turns go as scripted."""
    found = [names["final_cash"][:5000]]
    for script in ([*range(300, 400)], [50, 1, 20, *range(300, 400)], [50, 0, *range(300, 400)]):
        calls: list[Any] = []
        ends = iter(enumerate(script))
        names["miniopoly_turn"] = lambda *start, calls=calls, ends=ends: calls.append(start) or next(ends)
        found.append([names["miniopoly_game"](), calls])
    return found


def histogram(names: Names) -> Any:
    axes = plt.gca()
    return [len(axes.patches) >= 5, sum(bar.get_height() for bar in axes.patches), bool(axes.get_xlabel())]


def stems(names: Names) -> Any:
    axes = plt.gca()
    return [np.array(axes.containers[0].markerline.get_data(), dtype=float), bool(axes.get_title())]


def values(*wanted: str) -> Callable[[Names], Any]:
    return lambda names: [names[name] if isinstance(names[name], str) else np.array(names[name]) for name in wanted]


def simulate(names: Names) -> Any:
    """The required columns of both files, with True for 1, and whether the default names are the prompt's."""
    names["simulate"]("a.csv", "b.csv")
    rolls = pd.read_csv("a.csv")[["Round", "Roll", "Die-1", "Die-2", "Doubles", "Double sixes"]].astype(float)
    rounds = pd.read_csv("b.csv")[["Round", "Double sixes", "Winner", "Number of Double Sixes Rolled"]]
    return [rolls.to_numpy(), rounds.to_numpy().tolist(), names["simulate"].__defaults__]


def analyze(names: Names) -> Any:
    """On two sets of files: the share, whether the saved text is the printed one, and whether the reports differ."""
    found, reports = [names["analyze"].__defaults__], set()
    for weight in (1, 2):
        dice = np.random.choice(range(1, 7), (500, 24, 2), p=np.array([1, 1, 1, 1, 1, weight]) / (5 + weight)).tolist()
        with open("a.csv", "w", encoding="utf-8") as one, open("b.csv", "w", encoding="utf-8") as other:
            print("Round,Roll,Die-1,Die-2,Doubles,Double sixes", file=one)
            print("Round,Double sixes,Winner,Number of Double Sixes Rolled", file=other)
            for number, rolls in enumerate(dice, 1):
                rows = ([number, roll, a, b, int(a == b), int(a + b == 12)] for roll, (a, b) in enumerate(rolls, 1))
                csv.writer(one).writerows(rows)
                sixes = rolls.count([6, 6])
                csv.writer(other).writerow([number, sixes > 0, "Gambler" if sixes else "House", sixes])
        with contextlib.redirect_stdout(io.StringIO()) as screen:
            share = names["analyze"]("a.csv", "b.csv", "c.txt")
        reports.add(screen.getvalue())
        found += [np.array(share), screen.getvalue().split() == Path("c.txt").read_text(encoding="utf-8").split()]
    return [*found, len(reports)]


def main(names: Names) -> Any:
    """Which files the cell leaves, and the calls that `main` makes."""
    left, calls = sorted(os.listdir()), []
    names.update(simulate=lambda: calls.append("simulate"), analyze=lambda: calls.append("analyze"))
    names["main"]()
    return [left, calls]


RESULTS = {
    "turn": turn,
    "games": games,
    "histogram": histogram,
    "bankruptcy": values("p_bankrupt"),
    "dice": values("P_dice", "pi_dice", "period"),
    "jail": values("P_jail", "pi_jail"),
    "chance": values("P_chance", "pi_chance"),
    "chest": values("P_full", "pi_full"),
    "park_place": values("p_park_place"),
    "income": values("best_group", "best_income", "best_group_hotels", "best_income_hotels"),
    "chest_jail": values("p_jail_by_chest"),
    "simulate": simulate,
    "analyze": analyze,
    "main": main,
} | dict.fromkeys(FIGURES["monopoly"], stems)


def results(sources: dict[str, str], last: str) -> Any:
    """The results of the cell `last`, in a process of its own; None if they cannot be had."""
    ours, theirs = multiprocessing.Pipe()
    with tempfile.TemporaryDirectory() as folder:
        child = multiprocessing.get_context("fork").Process(target=_run, args=(sources, last, folder, theirs))
        child.start()
        theirs.close()
        try:
            return ours.recv() if ours.poll(SECONDS) else None
        except EOFError:
            return None
        finally:
            child.kill()
            child.join()


def _run(sources: dict[str, str], last: str, folder: str, pipe: Connection) -> None:
    os.chdir(folder)
    warnings.simplefilter("ignore")
    plt.switch_backend("agg")
    random.seed(0)
    np.random.seed(0)
    names: Names = {}
    with contextlib.redirect_stdout(io.StringIO()), contextlib.suppress(Exception):
        for name, source in sources.items():
            if name == last or not any(name in figures for figures in FIGURES.values()):
                with contextlib.suppress(Exception):  # as in a notebook, what a cell defined before it failed remains
                    exec(source, names)
            if name == last:
                pipe.send(RESULTS[last](names))
                return


def same(one: Any, other: Any) -> bool:
    """Equal, but for floating-point error."""
    if isinstance(one, np.ndarray):
        numeric = isinstance(other, np.ndarray) and other.dtype.kind in "biufc"
        return numeric and one.shape == other.shape and np.allclose(one, other, rtol=1e-9, atol=1e-12)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same, one, other))
    return not isinstance(other, np.ndarray) and bool(one == other)
