"""Made-up answers to miniopoly."""

from corpus import Wrong

TURN = """
def miniopoly_turn(state, cash):
    a, b = random.randint(1, 6), random.randint(1, 6)
    roll = a + b
    if state == 30:
        if a != b:
            return 30, max(0, cash - 10)
        state = 10
    elif a == b:
        cash += 10 * a
    state += roll
    if state >= 40:
        state -= 40
        cash += 200
    if state in (2, 7, 17, 22, 33, 36):
        cash += random.choice([50, 100, -100, -125, -150])
    elif state not in (0, 10, 20, 30):
        cash -= state
    return state, max(0, cash)
"""
DICE = "random.randint(1, 6), random.randint(1, 6)"
DECK = "[50, 100, -100, -125, -150]"
CARD = f"random.choice({DECK})"
FIRST_LINE = "    a, b = "

GAMES = """
def miniopoly_game(turns=30):
    state, cash = 0, 200
    for _ in range(turns):
        state, cash = miniopoly_turn(state, cash)
        if cash <= 0: break
    return cash

final_cash = [miniopoly_game() for _ in range(5000)]
"""
BREAK = "        if cash <= 0: break\n"
PLAYED = "[miniopoly_game() for _ in range(5000)]"
LABEL = "\nplt.xlabel('Final cash')"


def edit(source, *changes):
    for old, new in changes:
        assert old in source, old
        source = source.replace(old, new)
    return source


def turn(*changes, before=""):
    return {"turn": before + edit(TURN, *changes)}


def games(*changes):
    return {"games": edit(GAMES, *changes)}


def first(line):
    """A change that puts `line` at the top of the turn."""
    return FIRST_LINE, f"    {line}\n{FIRST_LINE}"


def draw_rules(rng):
    """Variants near enough to the usual game that bankruptcy is neither rare nor certain."""
    gains = [25 * rng.randint(2, 4) for _ in range(2)]
    losses = [-25 * rng.randint(4, 6) for _ in range(rng.randint(3, 4))]
    return {
        "cards": gains + losses,
        "jail_fine": rng.choice([0, 5, 20, 50]),
        "doubles_bonus": rng.choice([0, 5, 10, 15]),
        "start_cash": rng.choice([150, 200, 250]),
        "turns": rng.choice([20, 25, 40]),
    }


CORRECT = {
    "numpy choice with p, density": turn(
        (DICE, "np.random.choice(range(1, 7)), np.random.choice(6) + 1"),
        (CARD, f"np.random.choice({DECK}, p=[0.2] * 5)"),
    )
    | {"histogram": "plt.hist(final_cash, 25, density=True, histtype='step')" + LABEL},
    "randint with size, array results, bar": turn((DICE, "np.random.randint(1, 7, size=2)"))
    | games((PLAYED, f"np.array({PLAYED}, float)"))
    | {"histogram": "n, e = np.histogram(final_cash, 20)\nplt.bar(e[:-1], n / n.sum(), 60, align='edge')" + LABEL},
    "generator as a default argument, stairs": turn(
        ("(state, cash):", "(state, cash, rng=np.random.default_rng(7)):"),
        (DICE, "rng.integers(1, 6, endpoint=True), rng.integers(1, 7)"),
        (CARD, f"rng.choice({DECK})"),
    )
    | {"histogram": "plt.stairs(*np.histogram(final_cash, 30))" + LABEL},
    "from-imports, seeded once, pandas": turn(
        (DICE, "choices(range(1, 7), k=2)"),
        (CARD, f"choices({DECK}, weights=[1] * 5)[0]"),
        before="from random import choices, seed\nseed(3)",
    )
    | games((PLAYED, f"__import__('pandas').Series({PLAYED})"))
    | {
        "histogram": "final_cash.plot.hist(bins=30).set_xlabel('$')",
        "bankruptcy": "p_bankrupt = final_cash.eq(0).mean()",
    },
    "a dice class, sideways histogram": turn(
        (DICE, "die.roll(), die.roll()"),
        before="class Die:\n    def __init__(self): self.rng = random.Random()\n"
        "    def roll(self): return self.rng.randrange(6) + 1\ndie = Die()",
    )
    | {"histogram": "plt.hist(final_cash, orientation='horizontal')\nplt.ylabel('cash')\nplt.close()"},
    "scaled uniforms, rounded estimate": turn((DICE, "int(random.random() * 6) + 1, int(random.uniform(1, 7))"))
    | {"bankruptcy": "p_bankrupt = round(final_cash.count(0) / len(final_cash), 2)"},
    "unused dice and a card on every turn, new games": turn(
        first(f"spare, card = random.randint(1, 6) + random.randint(1, 6), {DECK}[random.randrange(5)]"), (CARD, "card")
    )
    | {"bankruptcy": "p_bankrupt = sum(miniopoly_game() == 0 for _ in range(5000)) / 5000"},
    "a deck shuffled in place, weights": turn(
        (f"cash += {CARD}", "random.shuffle(deck); cash += deck[0]"), before=f"deck = {DECK}"
    )
    | {"histogram": "plt.hist(final_cash, weights=np.full(5000, 1 / 5000), rwidth=0.8)" + LABEL},
    "a buffer that refills": turn(
        (DICE, "roll_die(), roll_die()"),
        before="buffer = []\ndef roll_die():\n"
        "    if not buffer: buffer.extend(np.random.randint(1, 7, 1000).tolist())\n    return buffer.pop()",
    ),
    "a turn that idles at 0, a loop with no break": turn(first("if cash <= 0: return state, 0")) | games((BREAK, "")),
    "renamed arguments, keywords, a list returned": {
        "turn": edit(TURN, ("return state, max(0, cash)", "return [state, max(0.0, cash)]"), ("state", "square"))
    }
    | games(("miniopoly_turn(state, cash)", "miniopoly_turn(cash=cash, square=state)"), ("turns", "n")),
    "the turn as a default argument": games(
        ("turns=30", "turns=30, play=miniopoly_turn"), ("= miniopoly_turn(", "= play(")
    ),
    "bankruptcy signalled by the square": turn(
        ("return 30, max(0, cash - 10)", "return (30, cash - 10) if cash > 10 else (None, 0)"),
        ("return state, max(0, cash)", "return (state, cash) if cash > 0 else (None, 0)"),
    )
    | games(("if cash <= 0", "if state is None")),
    "a game that records its own result": games(
        ("    return cash", "    final_cash.append(cash)\n    return cash"),
        (f"final_cash = {PLAYED}", "final_cash = []\nfor _ in range(5000): miniopoly_game()"),
    ),
    "a recursive game that prints and warns": {
        "games": """
import warnings
def miniopoly_game(turns=30, state=0, cash=200):
    if turns and cash:
        return miniopoly_game(turns - 1, *miniopoly_turn(state, cash))
    print("over")
    warnings.warn("over")
    return cash
final_cash = tuple(miniopoly_game() for _ in range(5000))
"""
    },
    "a seed for each game": games(
        (f"final_cash = {PLAYED}", "final_cash = []\nfor i in range(5000):\n    random.seed(i)\n"),
        ("seed(i)\n", "seed(i)\n    final_cash.append(miniopoly_game())"),
    ),
}

NO_SIX = (DICE, "random.randrange(1, 6), random.randrange(1, 6)")
ALWAYS_TRUE = ("state not in (0, 10, 20, 30)", "state != 0 or state != 10 or state != 20 or state != 30")
NEGATIVE = ("max(0, cash", "(cash")
ONLY_LANDING = ("cash += 200", "cash += 200 * (state == 0)")
NO_CARD_ON_36 = ("33, 36", "33")
EVERYTHING = {"turn", "games", "histogram", "bankruptcy"}


def bad_turn(hint, *changes):
    return Wrong(turn(*changes), {"turn"}, hint)


def bad_games(hint, *changes):
    return Wrong(games(*changes), {"games"}, hint)


MISTAKES = {
    "or that is always true": bad_turn(("squares 10 and 20, but a free", "rent on square 30"), ALWAYS_TRUE),
    "negative cash": bad_turn("negative cash", NEGATIVE),
    "wraps after 40": bad_turn("square 40", ("state >= 40", "state > 40")),
    "salary only on landing": bad_turn("only for landing", ONLY_LANDING),
    "leaves out a card square": bad_turn("no card on square 36", NO_CARD_ON_36),
    "nothing happens after jail": bad_turn("After leaving jail", ("state = 10", "return 10 + roll, cash")),
    "randint(1, 6)": bad_turn("never show a 6", (DICE, "np.random.randint(1, 6), np.random.randint(1, 6)")),
    "a flat sum": bad_turn("equally likely", ("a + b", "random.randint(2, 12)")),
    "jail in a local flag": bad_turn("State 30 means that", first("jailed = False"), ("if state == 30", "if jailed")),
    "no bonus on the way to jail": bad_turn("way to jail", ("elif a == b", "elif a == b and state + roll != 30")),
    "one roll from one square": bad_turn(
        r"square 13 with \$1,000.*square 24 with \$975.*leaves \$976",
        ("state += roll", "cash -= (state, a, b) == (13, 5, 6)\n    state += roll"),
    ),
    "bankrupt with a dollar left": bad_turn("bankrupt", ("state, max(0, cash)", "state, cash * (cash > 1)")),
    "a crash in jail": Wrong(turn(("state = 10", "state = visiting")), EVERYTHING, "NameError.*state = visiting"),
    "a seed in the turn": bad_turn("seeds its random generator", first("random.seed(1)")),
    "two at once": bad_turn(("never show a 6", "only for landing"), NO_SIX, ONLY_LANDING),
    "four at once": bad_turn(
        ("a free square", "negative cash", "square 36", "only for landing"),
        *(ALWAYS_TRUE, NEGATIVE, NO_CARD_ON_36, ONLY_LANDING),
    ),
    "29 turns": bad_games("plays 29", ("range(turns)", "range(1, turns)")),
    "recovery": bad_games("recover", (BREAK, "")),
    "plays on at exactly 0, with a turn that pays no bonus": Wrong(
        turn(NEGATIVE, ("10 * a", "0"), ("7, 17", "7")) | games(("cash <= 0: break", "cash < 0: return 0")),
        {"turn", "games"},
        "recover",
    ),
    "one wrong helper in the turn, the game and the estimate": Wrong(
        turn(
            ("state, max(0, cash)", "state, 0 if broke(cash) else cash"),
            ("max(0, cash - 10)", "(cash - 10) * (not broke(cash - 10))"),
            before="def broke(cash): return cash < 5",
        )
        | games(("cash <= 0: break", "broke(cash): return 0"))
        | {"bankruptcy": "p_bankrupt = sum(map(broke, final_cash)) / 5000"},
        {"turn"},
        "can end bankrupt",
    ),
    "too few new games": Wrong(
        {"bankruptcy": "%%time\np_bankrupt = np.mean([miniopoly_game() == 0 for _ in range(2000)])"},
        {"bankruptcy"},
        "2,000 games",
    ),
    "the square is not passed on": bad_games("next began", ("state, cash = mini", "_, cash = mini")),
    "the wrong start": bad_games(r"starts on square 0 with \$1,500", ("0, 200", "0, 1500")),
    "too few games": bad_games("1,000 results", ("5000", "1000")),
    "bankrupt games dropped": bad_games("no zeros", (PLAYED, "[c for _ in range(8000) if (c := miniopoly_game())]")),
    "games copied": bad_games("repeats", ("range(5000)]", "range(1000)] * 5")),
    "a seed in the game": bad_games("seeds", ("    state, cash = 0", "    random.seed(4)\n    state, cash = 0")),
    "no label": Wrong({"histogram": "plt.hist(final_cash)"}, {"histogram"}, "no label"),
    "survivors only, chance of surviving": Wrong(
        {
            "histogram": "plt.hist([c for c in final_cash if c])" + LABEL,
            "bankruptcy": "p_bankrupt = np.mean(np.array(final_cash) > 0)",
        },
        {"histogram", "bankruptcy"},
        ("leaves out", "surviving"),
    ),
    "a line plot, a percentage": Wrong(
        {"histogram": "plt.plot(final_cash)" + LABEL, "bankruptcy": "p_bankrupt = final_cash.count(0) / 50"},
        {"histogram", "bankruptcy"},
        ("not a frequency histogram", "percentage"),
    ),
    "constant work": Wrong(
        {
            "turn": "def miniopoly_turn(state, cash): return state, cash",
            "games": "def miniopoly_game(turns=30): return 0\nfinal_cash = [0] * 5000",
            "bankruptcy": "p_bankrupt = 0.265",
        },
        EVERYTHING,
        ("does not move", "never calls", "no working simulation"),
    ),
}
