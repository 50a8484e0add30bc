"""Made-up answers to the Monopoly assignment. An entry may vary several cells, to keep the run short."""

from corpus import Wrong
from doublesix.assignments.monopoly import judges
from doublesix.assignments.monopoly.rules import DESTINATIONS, TARGETS, Rules

PARTS = {"dice": "dice", "jail": "jail", "chance": "chance", "chest": "full"}


def draw_rules(rng):
    while True:
        target, squares = rng.choice(TARGETS), rng.sample(DESTINATIONS, 4)
        try:
            judges.vet(Rules(target, tuple(squares)))
        except ValueError:
            continue
        return {"target": target, "chance_squares": squares}


def edited(source, *changes):
    for old, new in changes:
        assert old in source, old
        source = source.replace(old, new)
    return source


# One function plays out every rule, and is run again for each part. State 40 is "sent to jail", for part (e).
ENGINE = """
def land(square, rules, jail):
    if square == 30 and rules >= 1:
        return [(jail, 1)]
    if square in (7, 22, 36) and rules >= 2:
        railroad = {7: 15, 22: 25, 36: 5}[square]
        utility = {7: 12, 22: 28, 36: 12}[square]
        moves = [(to, 1 / 16) for to in [0, 24, 11, 5, 39, railroad, railroad, utility, jail]]
        back = [(to, p / 16) for to, p in land(square - 3, rules, jail)]
        return moves + back + [(square, 6 / 16)]
    if square in (2, 17, 33) and rules >= 3:
        return [(0, 1 / 16), (jail, 1 / 16), (square, 14 / 16)]
    return [(square, 1)]

def build(rules, jail=10, size=40):
    P = np.zeros((size, size))
    for i in range(40):
        for a in range(1, 7):
            for b in range(1, 7):
                for j, p in land((i + a + b) % 40, rules, jail):
                    P[i, j] += p / 36
    return P

def steady(P):
    w, v = np.linalg.eig(P.T)
    v = v[:, np.argmin(abs(w - 1))]
    return (v / v.sum()).real
"""
RACE = """
Q = build(3, jail=40, size=41)[:40, :40]
goal = Q[:, 37].copy()
Q[:, 37] = 0
p_park_place = np.linalg.solve(np.eye(40) - Q, goal)[0]
"""
RENT = """
def best(level):
    table = {group: sum(pi_full[s] * rent[level] for s, rent in RENTS[group].items()) for group in RENTS}
    return max(table.items(), key=lambda item: item[1])
best_group, best_income = best(0)
best_group_hotels, best_income_hotels = best(1)
"""


TITLE = "\nplt.title('Dice and more: #')"
UNSHOWN = "plt.stem(np.ravel(pi_#))" + TITLE + "\nplt.close()"  # rendering is most of a notebook's time


def rebuilt(*changes, then="", last=None):
    """Every answer by ENGINE. `then` runs after each part, with # standing for the part's name."""
    cells = {
        part: f"P_# = build({stage})\npi_# = steady(P_#)\n{then}".replace("#", name)
        for stage, (part, name) in enumerate(PARTS.items())
    }
    cells["dice"] = edited(ENGINE, *changes) + cells["dice"] + "\nperiod = 1"
    questions = {"park_place": RACE, "income": RENT, "chest_jail": "p_jail_by_chest = sum(pi_full[[2, 17, 33]]) / 14"}
    return cells | plotted(UNSHOWN) | questions | (last or {})


def converted(then):
    """Every matrix and distribution in another container."""
    return rebuilt(then=then, last={"income": "pi_full = steady(build(3))" + RENT})


def plotted(source):
    return {f"{part}_plot": source.replace("#", name) for part, name in PARTS.items()}


def alone(part, *changes, then=""):
    """One part by ENGINE, among the master's own solutions."""
    return plotted(UNSHOWN) | {part: edited(ENGINE, *changes) + rebuilt(then=then)[part].removeprefix(ENGINE)}


def copied(part, before, edits):
    """One part as an edited copy of the matrix before it."""
    name = PARTS[part]
    return plotted(UNSHOWN) | {part: f"{ENGINE}\nP = np.array({before})\n{edits}\nP_{name}, pi_{name} = P, steady(P)"}


CORRECT = {
    "one function for every part": rebuilt(),
    "lists, and plots closed": converted("P_#, pi_# = P_#.tolist(), list(pi_#)")
    | plotted("fig, ax = plt.subplots()\nax.stem(pi_#)\nax.set_title('Dice #', loc='left')\nplt.close(fig)"),
    "np.matrix and columns": converted("P_#, pi_# = np.matrix(P_#), np.matrix(pi_#).T"),
    "fractions": converted(
        "from fractions import Fraction\npi_# = [Fraction(p) for p in pi_#]\n"
        "P_# = [[Fraction(p).limit_denominator(10**5) for p in row] for row in P_#]"
    ),
    "pandas with names": converted("P_#, pi_# = pd.DataFrame(P_#, SQUARES, SQUARES), pd.Series(pi_#, SQUARES)")
    | plotted("ax = pi_#.reset_index(drop=True).plot(style='o', title='dice #')\nax.vlines(range(40), 0, pi_#)"),
    "pandas sorted by value": converted("P_#, pi_# = pd.DataFrame(P_#).iloc[::-1], pd.Series(pi_#).sort_values()")
    | plotted("plt.stem(pi_#.index, pi_#.values * 100)\nplt.suptitle('Dice #')"),
    "sparse and complex": converted("import scipy.sparse\nP_#, pi_# = scipy.sparse.csr_array(P_#), pi_# + 0j"),
    "sympy, and a sparse dictionary": converted("import scipy.sparse\nP_# = scipy.sparse.dok_array(P_#)")
    | {
        "chest": "import sympy\nP_full = sympy.Matrix((build(3) * 9216).round().astype(int)) / 9216\n"
        "pi_full = sympy.Matrix(steady(build(3)))",
        "chest_plot": "plt.stem([float(p) for p in pi_full])" + TITLE,
        "chest_jail": "p_jail_by_chest = (sympy.Matrix(pi_full)[2] + pi_full[17] + pi_full[33]) / sympy.Integer(14)",
    },
    "dictionaries": converted("P_#, pi_# = dict(enumerate(P_#)), dict(reversed(list(enumerate(pi_#))))")
    | plotted("for square, p in pi_#.items():\n    plt.plot([square, square], [0, p], 'b-o')" + TITLE),
    "single precision and rounding": converted("P_#, pi_# = P_#.astype('float32'), pi_#.round(4)")
    | {"chest_jail": "p_jail_by_chest = round(steady(build(3))[[2, 17, 33]].sum() / 14, 6)"},
    "a different row 30 in each part": alone("jail", then="P_#[30] = np.eye(40)[10]")
    | alone("chance", then="P_#[30] = P_#[10]")
    | alone("chest"),
    "a jump from 30, carried on": alone("jail", then="P_#[30] = np.eye(40)[10]\nprint(P_#)"),
    "a backend that never closes a figure": plotted("plt.switch_backend('agg')\nplt.stem(pi_#)" + TITLE)
    | {"dice_plot": "plt.switch_backend('agg')\nplt.stem(pi_dice)\nplt.title('Rolling only')\nplt.show()"},
    "saved and cleared, or beside other plots": plotted("plt.stem(pi_#)" + TITLE + "\nplt.savefig('#.png')\nplt.clf()")
    | {"chest_plot": "_, (a, b) = plt.subplots(2)\na.stem(pi_chance)\nb.stem(pi_full)\nb.set_title('Full')"},
    "four figures, and colours in any case": {
        "park_place": ENGINE + RACE + "p_park_place = np.array([round(p_park_place, 4)])",
        "income": RENT + "best_group, best_group_hotels = 'Dark_Blue ', best_group_hotels.upper()\n"
        "best_income, best_income_hotels = round(best_income, 3), round(best_income_hotels)",
    },
}

BEHIND = ("{7: 15, 22: 25, 36: 5}", "{7: 5, 22: 15, 36: 35}")
NO_BOARDWALK = ("5, 39, railroad", "5, square, railroad")
BY_COLUMNS = {
    "park_place": edited(RACE, ("[:40, :40]", "[:40, :40].T")),
    "chest_jail": "p_jail_by_chest = (P_chance @ pi_full)[[2, 17, 33]].sum() / 16",
}
NOTHING = {"park_place": "p_park_place = 0.5", "chest_jail": "p_jail_by_chest = pi_full[[2, 17, 33]].sum() / 14"}
LATER = {"jail", "jail_plot", "chance", "chance_plot", "chest", "chest_plot", "park_place", "income", "chest_jail"}

MISTAKES = {
    # Layout
    "columns sum to 1": Wrong(
        rebuilt(("P[i, j] +=", "P[j, i] +="), ("eig(P.T)", "eig(P)"), last=BY_COLUMNS), {"dice"}, "transposed"
    ),
    "only the dice transposed": Wrong(alone("dice", ("P[i, j] +=", "P[j, i] +=")), {"dice"}, "transposed"),
    "a 41st state for jail": Wrong(
        rebuilt(("jail=10, size=40", "jail=40, size=41"), ("    return P\n", "    P[40] = P[10]\n    return P\n"))
        | plotted("plt.stem(pi_#)" + TITLE),
        {"dice"},
        "41 states",
    ),
    "counting from 1": Wrong(
        rebuilt(then="P_#, pi_# = np.roll(P_#, (1, 1), (0, 1)), np.roll(pi_#, 1)"), {"jail"}, "counting from 1"
    ),
    # Dice
    "no sixes and a wrong wrap": Wrong(
        rebuilt(("range(1, 7)", "range(1, 6)"), ("p / 36", "p / 25"), ("% 40", "% 39")),
        {"dice"},
        ("never show a 6", "pass GO end one square off"),
    ),
    "even totals": Wrong(
        alone("dice", then="P_# = (P_# > 0) / 11"), {"dice"}, "Every total from 2 to 12 is equally likely"
    ),
    "integer counts": Wrong(
        alone("dice", then="P_# = (P_# * 36).round().astype(int)")
        | {"jail": ENGINE + "P_jail = build(1)\npi_jail = steady(P_jail)", "park_place": RACE},
        {"dice"},
        "integer counts",
    ),
    "an integer matrix": Wrong(rebuilt() | alone("chance", then="P_# = P_#.astype(int)"), {"chance"}, "integers"),
    "the least return time as period": Wrong({"dice": alone("dice")["dice"] + "\nperiod = 4"}, {"dice"}, "divisor"),
    # Jail
    "an empty row 30": Wrong(alone("jail", then="P_#[30] = 0"), {"jail"}, "Row 30 is empty"),
    "an absorbing row 30": Wrong(alone("jail", then="P_#[30] = np.eye(40)[30]"), {"jail"}, "absorbing"),
    "a made-up row 30, carried on": Wrong(alone("jail", then="P_#[30] = 1 / 40"), {"jail"}, "none of the three"),
    "only the jail transposed": Wrong(alone("jail", then="P_# = P_#.T"), {"jail"}, "transposed"),
    "jail a turn late": Wrong(copied("jail", "P_dice", "P[30] = np.eye(40)[10]"), {"jail"}, "still end on square 30"),
    "square 30 as the jail": Wrong(
        rebuilt(("jail=10", "jail=30"), ("land((i + a", "land(((10 if i == 30 and rules else i) + a")),
        {"jail"},
        "still end on square 30",
    ),
    "visits overwritten": Wrong(copied("jail", "P_dice", "P[:, 10] = P[:, 30]\nP[:, 30] = 0"), {"jail"}, "only visit"),
    # Cards
    "the railroad behind, multiplied on": Wrong(alone("chance", BEHIND), {"chance"}, "railroad behind"),
    "the railroad behind and a missing card, rebuilt": Wrong(
        rebuilt(BEHIND, NO_BOARDWALK), {"chance"}, ("railroad behind", "Boardwalk .39. is missing")
    ),
    "a card lost from the rows, then a copy edited": Wrong(
        alone("chance", ("railroad, railroad", "railroad"))
        | copied(
            "chest", "P_chance", "for s in (2, 17, 33):\n    P[:, [0, 10]] += P[:, [s]] / 16\n    P[:, s] *= 7 / 8"
        ),
        {"chance"},
        ("does not sum to 1", "one card for the next railroad"),
    ),
    "forward three": Wrong(rebuilt(("square - 3", "square + 3")), {"chance"}, "moves forward"),
    "the jail card leads to 30": Wrong(alone("chance", ("utility, jail]", "utility, 30]")), {"chance"}, "square 30"),
    "another term's cards": Wrong(rebuilt(("24, 11", "21, 11")), {"chance"}, "Kentucky.*Illinois"),
    "a slip with no name": Wrong(rebuilt(("22: 28", "22: 29")), {"chance"}, "from square 10 to square 28.*too low"),
    "no card after going back three": Wrong(rebuilt(("square - 3, rules", "square - 3, 0")), {"chest"}, "back three"),
    "a chest square left out": Wrong(alone("chest", ("(2, 17, 33)", "(2, 17)")), {"chest"}, "No card is drawn on.*33"),
    "a mistake in each deck": Wrong(
        rebuilt(BEHIND, ("[(0, 1 / 16), (jail", "[(square, 1 / 16), (jail"))
        | {"chest_jail": BY_COLUMNS["chest_jail"].replace("P_chance @ pi_full", "pi_full @ P_chance")},
        {"chance", "chest"},
        ("railroad behind", "leads to GO"),
    ),
    "Chance unchanged": Wrong(
        {"chance": "P_chance, pi_chance = P_jail, pi_jail"}, {"chance"}, "same moves as `P_jail`"
    ),
    # Distributions
    "an eigenvector squared": Wrong(alone("chest", then="pi_# = pi_# ** 2 / (pi_# @ pi_#)"), {"chest"}, "square of"),
    "a complex eigenvector": Wrong(alone("jail", then="pi_# = np.linalg.eig(P_#.T)[1][0]"), {"jail"}, "imaginary"),
    "the right eigenvector, and no normalising": Wrong(
        alone("jail", ("eig(P.T)", "eig(P)")) | alone("chest", then="pi_# /= np.linalg.norm(pi_#)"),
        {"jail", "chest"},
        ("transpose", "right proportions"),
    ),
    # Plots
    "four faulty plots": Wrong(
        {
            "dice_plot": "plt.stem(pi_dice)\nplt.title('Part a')",
            "jail_plot": "plt.bar(range(1, 41), pi_jail)",
            "chance_plot": "plt.stem(pi_jail)\nplt.title('Chance')",
            "chest_plot": "print(pi_full)",
        },
        {"dice_plot", "jail_plot", "chance_plot", "chest_plot"},
        ("word 'dice'", "not a stem plot", "no title", "from 1 to 40", "an earlier part", "No plot was drawn"),
    ),
    # Questions
    "visits count, rents doubled, and a share of jailings": Wrong(
        {
            "park_place": ENGINE + edited(RACE, ("Q[:, 37] = 0", "Q[:, [10, 37]] = 0")),
            "income": RENT + "best_income *= 2",
            "chest_jail": "p_jail_by_chest = pi_full[[2, 17, 33]].sum() / 14 / (pi_full @ (P_full - P_dice)[:, 10])",
        },
        {"park_place", "income", "chest_jail"},
        ("only a visit", "doubles the rents", "probability per turn"),
    ),
    "near misses": Wrong(
        {
            "park_place": "p_park_place = 0.377",
            "income": RENT + "best_group, best_income = 'green', 2.086",
            "chest_jail": "p_jail_by_chest = (pi_full @ P_dice)[[2, 17, 33]].sum() / 16",
        },
        {"park_place", "income", "chest_jail"},
        ("rounded too far", "another group earns more", "going back three"),
    ),
    "a wrong deck, and then a new mistake": Wrong(
        rebuilt(BEHIND, last={"chest_jail": "p_jail_by_chest = pi_full[[2, 17, 33]].sum() / 16"}),
        {"chance", "chest_jail"},
        ("railroad behind", "did not end there"),
    ),
    "bars from one helper, and again by hand": Wrong(
        {
            "dice_plot": "def draw(pi):\n    plt.bar(range(40), pi)\n    plt.title('Dice and more')\ndraw(pi_dice)",
            "jail_plot": "draw(pi_jail)",
            "chest_plot": "plt.bar(range(40), pi_full)\nplt.title('Full')",
        },
        {"dice_plot", "chest_plot"},
        "not a stem plot",
    ),
    # Degenerate work
    "the dice in every part": Wrong(rebuilt(("P = np.zeros", "rules = 0\n    P = np.zeros")), LATER, "same moves"),
    "uniform matrices": Wrong(
        rebuilt(("    return P\n", "    return np.ones((size, size)) / size\n"), last=NOTHING),
        LATER | {"dice"},
        "does not describe moves",
    ),
}
