"""What the notebooks say that depends on the rules."""

from functools import partial
from textwrap import fill

from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from doublesix.checking.text import Picture
from .judges import exact
from .rules import CHANCE, CHEST, GO_TO_JAIL, JAIL, NAMES, RENTS, Rules, called

_COLOURS = {
    "brown": "#955436", "light blue": "#aae0fa", "pink": "#d93a96", "orange": "#f7941d",
    "red": "#ed1b24", "yellow": "#fef200", "green": "#1fb25a", "dark blue": "#0072bb",
}  # fmt: skip
_SHADES = dict.fromkeys(CHANCE, "#ffe3c2") | dict.fromkeys(CHEST, "#d9ecfa") | dict.fromkeys((JAIL, GO_TO_JAIL), "#ddd")


def fields(rules: Rules) -> dict[str, str | Picture]:
    jail, chance, full = (exact.distribution(stage, rules) for stage in (1, 2, 3))
    dice, chain = exact.chain(0, rules), exact.chain(3, rules)
    sent = float(full @ (chain - dice)[:, JAIL])
    runner_up = max((square for square in range(40) if square != JAIL), key=lambda square: full[square])
    found: dict[str, str | Picture] = {
        "board": Picture("The Monopoly board, with its squares numbered from 0 to 39", partial(_board, rules)),
        "target": called(rules.target),
        "target_name": "`p_park_place`" + " (the name is the same for any target)" * (rules.target != Rules().target),
        "target_code": f"target = {rules.target}",
        "chance_cards": "; ".join(map(called, rules.chance_squares)),
        "chance_code": f"named = {list(rules.chance_squares)}",
        "jail_in_b": f"{jail[JAIL]:.4f}",
        "jail_in_c": f"{chance[JAIL]:.4f}",
        "jail_in_d": f"{full[JAIL]:.4f}",
        "go_in_c": f"{chance[0]:.4f}",
        "go_in_d": f"{full[0]:.4f}",
        "runner_up": called(runner_up),
        "park_place": f"{exact.park_place(rules):.4g}",
        "park_place_with_visits": f"{exact.reach(chain, 0 * full, rules.target):.4g}",
        "chest_jail": f"{exact.chest_jail(rules):.4g}",
        "chest_jail_turns": f"{1 / exact.chest_jail(rules):.0f}",
        "chest_jail_share": f"{exact.chest_jail(rules) / sent:.1%}",
    }
    for key, hotels in (("base_ranking", False), ("hotel_ranking", True)):
        (first, best), (second, next_best), *_ = exact.incomes(full, hotels).items()
        found[key] = f"{first} earns most, {best:#.4g} dollars a turn, ahead of {second} with {next_best:#.4g}"
    return found


def _board(rules: Rules) -> Figure:
    figure = Figure(figsize=(9, 9), dpi=90)
    ax = figure.add_axes((0, 0, 1, 1), xlim=(-0.05, 11.05), ylim=(-0.05, 11.05))
    ax.set_axis_off()
    groups = {square: group for group in RENTS for square in RENTS[group]}
    for square, name in enumerate(NAMES):
        side, along = divmod(square, 10)
        x, y = [(10 - along, 0), (0, along), (along, 10), (10, 10 - along)][side]
        ax.add_patch(Rectangle((x, y), 1, 1, facecolor=_SHADES.get(square, "white"), edgecolor="#333"))
        if square in groups:
            ax.add_patch(Rectangle((x, y + 0.84), 1, 0.16, facecolor=_COLOURS[groups[square]], edgecolor="#333"))
        ax.text(x + 0.5, y + 0.64, str(square), ha="center", va="center", size=12, weight="bold")
        ax.text(x + 0.5, y + 0.26, fill(name, 12, break_long_words=False), ha="center", va="center", size=7.2)
    arrow = {"arrowstyle": "->", "linewidth": 2}
    ax.annotate("play goes this way", (5.6, 1.4), (9.8, 1.4), ha="right", va="center", size=12, arrowprops=arrow)
    cards = "\n".join(map(called, (0, *rules.chance_squares)))
    ax.text(5.5, 7.2, "Chance cards advance to", ha="center", size=14, weight="bold")
    ax.text(5.5, 6.9, cards, ha="center", va="top", size=13, linespacing=1.5)
    ax.text(5.5, 4.0, "The target of part (e)", ha="center", size=14, weight="bold")
    ax.text(5.5, 3.7, called(rules.target), ha="center", va="top", size=13)
    return figure
