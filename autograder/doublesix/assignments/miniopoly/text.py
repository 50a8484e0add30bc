"""The parts of the master and the extras that follow from the rules."""

import math
from functools import partial

from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from doublesix.checking.text import Picture
from .judges import exact
from .rules import CARD_SQUARES, FREE_SQUARES, GAMES, JAIL, SALARY, SQUARES, VISITING, Rules


def fields(rules: Rules) -> dict[str, str | Picture]:
    bonus = rules.doubles_bonus
    doubles = (
        f"collect {bonus} times the number on one die (two sixes: {6 * bonus}), on top of everything else, "
        "even when the roll ends on square 30"
    )
    law = exact.final_cash(rules)
    error = math.sqrt(law[0] * (1 - law[0]) / GAMES)
    return {
        "standard_error": f"{error:.3f}",
        "margin": f"{1.96 * error:.3f}",
        "most_cash": f"top = {math.ceil((law.size + 600) / 1000) * 1000}  # more cash than any game is likely to see",
        "board": Picture("The Miniopoly board: 40 squares, numbered clockwise from GO", partial(board, rules)),
        "cards": _cards(rules),
        "card_count": str(len(rules.cards)),
        "jail_fine": str(rules.jail_fine),
        "doubles": doubles if bonus else "nothing special: there is no bonus",
        "start_cash": str(rules.start_cash),
        "turns": str(rules.turns),
        "example": f"{100 + SALARY + 2 * bonus - 1}",
        "example_bonus": f"collect a bonus of {2 * bonus}" if bonus else "get no bonus",
        # These numbers stand in the answers, not in a given cell, so that last term's answer keeps last term's rules.
        "turn_rules": f"cards, jail_fine, doubles_bonus = {list(rules.cards)}, {rules.jail_fine}, {bonus}",
        "game_start": f"state, cash = 0, {rules.start_cash}",
        "constants": "\n".join(
            [
                f"CARDS = {list(rules.cards)}",
                f"JAIL_FINE = {rules.jail_fine}",
                f"DOUBLES_BONUS = {bonus}  # times the number on one die",
                f"START_CASH = {rules.start_cash}",
                f"TURNS = {rules.turns}",
            ]
        ),
        "game_signature": f"def miniopoly_game(turns={rules.turns}):",
        "jail_test": f"fine = {rules.jail_fine}",
    }


def _cards(rules: Rules) -> str:
    return ", ".join(f"{card:+}".replace("-", "\N{MINUS SIGN}") for card in rules.cards)


def board(rules: Rules) -> Figure:
    figure = Figure(figsize=(6.6, 6.6), dpi=90)
    ax = figure.add_axes((0, 0, 1, 1), xlim=(-0.05, 11.05), ylim=(-0.05, 11.05), aspect="equal")
    ax.set_axis_off()
    kinds = dict.fromkeys(CARD_SQUARES, ("card", "#ffe08a")) | dict.fromkeys(FREE_SQUARES, ("free", "#cfe8f7"))
    kinds |= {0: ("GO", "#b9e4b4"), VISITING: ("visiting", "#cfe8f7"), JAIL: ("to jail", "#f5b5ae")}
    for square in range(SQUARES):
        side, along = divmod(square, 10)
        x, y = [(10 - along, 0), (0, along), (along, 10), (10, 10 - along)][side]
        label, colour = kinds.get(square, (f"pay {square}", "white"))
        ax.add_patch(Rectangle((x, y), 1, 1, facecolor=colour, edgecolor="#444444"))
        ax.text(x + 0.5, y + 0.62, str(square), ha="center", va="center", size=12, weight="bold")
        ax.text(x + 0.5, y + 0.25, label, ha="center", va="center", size=9)
    cards = _cards(rules).split(", ")
    per_line = math.ceil(len(cards) / math.ceil(len(cards) / 6))
    lines = [
        f"Passing or landing on GO: collect {SALARY}",
        "Cards: " + ",\n".join(", ".join(cards[at : at + per_line]) for at in range(0, len(cards), per_line)),
        f"Doubles: collect {rules.doubles_bonus} \N{MULTIPLICATION SIGN} one die" if rules.doubles_bonus else "",
        f"In jail: roll doubles, or pay {rules.jail_fine} and stay",
    ]
    ax.text(5.5, 7.6, "MINIOPOLY", ha="center", size=26, weight="bold")
    ax.text(5.5, 6.8, "\n".join(filter(None, lines)), ha="center", va="top", size=12, linespacing=1.9)
    ax.annotate("", (7, 1.45), (9.7, 1.45), arrowprops={"arrowstyle": "-|>", "linewidth": 2, "color": "#444444"})
    return figure
