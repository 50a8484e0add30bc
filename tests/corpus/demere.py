"""Made-up answers to de Méré's bet. Most are one edit away from SIMULATE or ANALYZE, which are quick to run."""

from corpus import Wrong

SIMULATE = """
def simulate(rolls_file="rolls.csv", rounds_file="rounds.csv"):
    n = 10_000
    a, b = np.random.randint(1, 7, (2, n, 24))
    both = (a == 6) & (b == 6)
    number, roll = np.indices(a.shape) + 1
    columns = {"Round": number, "Roll": roll, "Die-1": a, "Die-2": b, "Doubles": a == b, "Double sixes": both}
    rolls = pd.DataFrame({name: column.ravel().astype(int) for name, column in columns.items()})
    count = both.sum(axis=1)
    won = count > 0
    rounds = pd.DataFrame({"Round": number[:, 0], "Double sixes": won, "Winner": np.where(won, "Gambler", "House")})
    rounds["Number of Double Sixes Rolled"] = count
    rolls.to_csv(rolls_file, index=False)
    rounds.to_csv(rounds_file, index=False)
"""

ANALYZE = """
def analyze(rolls_file="rolls.csv", rounds_file="rounds.csv", report_file="report.txt"):
    rolls, rounds = pd.read_csv(rolls_file), pd.read_csv(rounds_file)
    share = (rounds["Winner"] == "Gambler").mean()
    report = f"The gambler won {share:.2%}.\\nThe mean die is {rolls['Die-1'].mean():.3f}."
    print(report)
    with open(report_file, "w") as file:
        file.write(report)
    return share
"""

LOOPS = """
def simulate(rolls_file="rolls.csv", rounds_file="rounds.csv"):
    with open(rolls_file, "w", newline="") as f, open(rounds_file, "w", newline="") as g:
        rolls, rounds = csv.writer(f), csv.writer(g)
        rolls.writerow(["Round", "Roll", "Die-1", "Die-2", "Doubles", "Double sixes"])
        rounds.writerow(["Round", "Double sixes", "Winner", "Number of Double Sixes Rolled"])
        for number in range(1, 10001):
            count = 0
            for roll in range(1, 25):
                a, b = random.randint(1, 6), random.randint(1, 6)
                count += a + b == 12
                rolls.writerow([number, roll, a, b, int(a == b), int(a + b == 12)])
            rounds.writerow([number, count > 0, "Gambler" if count else "House", count])
"""


def edit(source, *changes):
    """Replace the first text with the second, the third with the fourth, and so on."""
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in source, old
        source = source.replace(old, new)
    return source


def simulate(*changes):
    return {"simulate": edit(SIMULATE, *changes)}


def analyze(*changes):
    return {"analyze": edit(ANALYZE, *changes)}


CORRECT = {
    "plain loops and the csv module": {
        "simulate": LOOPS,
        "analyze": """
def analyze(rolls_file="rolls.csv", rounds_file="rounds.csv", report_file="report.txt"):
    with open(rounds_file) as file:
        wins = sum(row["Double sixes"] == "True" for row in csv.DictReader(file))
    with open(rolls_file) as file:
        sixes = sum(line.split(",")[2] == "6" for line in file)
    with open(report_file, "w") as file:
        for line in [f"Wins: {wins}", f"Sixes on the first die: {sixes}"]:
            print(line)
            file.write(line + "\\n\\n")
    print("Report saved to", report_file)
    return wins / 10000
""",
    },
    "an index, extra columns and another order": simulate(
        "rolls.to_csv(rolls_file, index=False)", "rolls.assign(Sum=(a + b).ravel()).iloc[:, ::-1].to_csv(rolls_file)"
    )
    | analyze('(rounds["Winner"] == "Gambler")', '(rolls.groupby("Round")["Sum"].max() == 12)'),
    "semicolons, quotes and a BOM": simulate("index=False", 'index=False, sep=";", quoting=1, encoding="utf-8-sig"')
    | analyze("_file), ", '_file, sep=";"), ', "(rounds_file)", '(rounds_file, sep=";")'),
    "headers and winners in lower case": simulate("Die-", "die_", "Winner", "winner", "Gambler", "gambler")
    | analyze("Die-", "die_", "Winner", "winner", "Gambler", "gambler"),
    "tabs in UTF-16, with the reference analysis": simulate("index=False", 'index=False, sep="\\t", encoding="utf-16"'),
    "one seed, a Generator and other names for the arguments": simulate(
        "np.random.randint", "np.random.default_rng(7).integers", "rolls_file", "first", "rounds_file", "second"
    )
    | {"main": 'def main():\n    simulate(first="a.csv", second="b.csv")\n    analyze("a.csv", "b.csv")\nmain()'},
    "a rounded share, a date, a plot and a report in words": analyze(
        "return share",
        "rolls['Die-1'][:100].plot.hist()\n    plt.show()\n    return round(share, 3)",
        "The gambler won {share:.2%}.",
        "{pd.Timestamp.now()} The bet is {'good' if share > 0.5 else 'bad'}.",
    ),
    "a report printed through a logger": analyze(
        "print(report)",
        "log.warning(report)",
        "def analyze",
        "import logging, sys\nlog = logging.getLogger('report')\nlog.addHandler(logging.StreamHandler(sys.stdout))\n"
        "def analyze",
    ),
    "a folder, a helper file, a remark, and no newline after the last row": {
        "simulate": "import os\nos.makedirs('work/plots', exist_ok=True)\nos.chdir('work')\n"
        + edit(SIMULATE, "rounds.to_csv(rounds_file, index=False)", "save(rounds_file, rounds.to_csv(index=False))")
        + "def save(name, text):\n    with open(name, 'w') as file: file.write(text.strip())\nsave('title', 'Wins')",
        "analyze": edit(
            ANALYZE,
            '(rounds["Winner"] == "Gambler").mean()',
            "np.mean([row.split(',')[2] == 'Gambler' for row in open(rounds_file).read().split('\\n')[1:]])",
            "    print(report)",
            "    print('One moment...')\n    save('plots/title', open('title').read())\n    print(report)",
        ),
    },
    "main under a guard, with file names": {
        "main": """
def main():
    names = ["rolls.csv", "rounds.csv"]
    simulate(*names)
    print(pd.read_csv(names[1]).head())
    print(f"{analyze(*names, report_file='report.txt'):.1%}", open("report.txt").read())

if __name__ == "__main__":
    main()
"""
    },
    "main uses what simulate returns, under a magic": {
        "simulate": SIMULATE + "    return rolls, rounds\n",
        "main": "%%time\ndef main():\n    rolls, rounds = simulate()\n    print(rounds.shape)\n    analyze()\nmain()",
    },
}

_FIXED = ("pd.read_csv(rolls_file), pd.read_csv(rounds_file)", 'pd.read_csv("rolls.csv"), pd.read_csv("rounds.csv")')

MISTAKES = {
    "stops at the first double six": Wrong(
        {"simulate": edit(LOOPS, "int(a + b == 12)])", "int(a + b == 12)])\n                if count: break")},
        {"simulate"},
        "stop at their first double six",
    ),
    "never rolls a six": Wrong(simulate("(1, 7,", "(1, 6,"), {"simulate"}, "no 6 .* upper end"),
    "one roll for both dice": Wrong(simulate("    both =", "    b = a\n    both ="), {"simulate"}, "equal in every"),
    "the same dice in every round": Wrong(
        simulate("(2, n, 24))", "(2, 1, 24)).repeat(n, axis=1)"), {"simulate"}, "same 24 rolls over and over"
    ),
    "counts from 0, with doubles that leave out sixes": Wrong(
        simulate("a.shape) + 1", "a.shape)", "a == b,", "(a == b) & ~both,"),
        {"simulate"},
        ("row 1 .*count from 1", "dice are 6 and 6, but `Doubles` is 0"),
    ),
    "the winner is swapped": Wrong(simulate('"Gambler", "House"', '"House", "Gambler"'), {"simulate"}, "way round"),
    "rounds from other dice": Wrong(
        simulate("both.sum(axis=1)", "np.random.binomial(24, 1 / 36, n)"), {"simulate"}, "same dice"
    ),
    "simulate ignores its arguments": Wrong(
        simulate("csv(rolls_file", 'csv("rolls.csv"'), {"simulate"}, "still wrote rolls.csv"
    ),
    "simulate raises": Wrong(simulate("n = 10_000", "n = rounds_wanted"), {"simulate"}, "NameError.*n = rounds_wanted"),
    "simulate only touches files from elsewhere": Wrong(
        {
            "simulate": SIMULATE
            + "simulate()\ndef simulate(rolls_file='rolls.csv', rounds_file='rounds.csv'):\n"
            + "    open(rolls_file, 'a').close(), open(rounds_file, 'a').close()"
        },
        {"simulate"},
        "rolls.csv is empty",
    ),
    "analyze reads fixed names": Wrong(analyze(*_FIXED), {"analyze"}, "still opened rolls.csv and rounds.csv"),
    "analyze reads globals": Wrong(
        simulate("    n =", "    global rolls, rounds\n    n =")
        | analyze("rolls, rounds = pd.read_csv(rolls_file), pd.read_csv(rounds_file)", "pass"),
        {"analyze"},
        "Neither that nor the report",
    ),
    "simulate keeps its rounds for the next call": Wrong(
        simulate("\ndef ", "seen = []\ndef ", "rounds.to_csv", "seen.append(rounds)\n    pd.concat(seen).to_csv"),
        {"simulate"},
        "called again.*grew",
    ),
    "a report that changes only by its date": Wrong(
        analyze("{share:.2%}", "49%", "{rolls['Die-1'].mean():.3f}", "3.5 on {pd.Timestamp.now()}"),
        {"analyze"},
        "same for very different data",
    ),
    "saves part of the report and returns a percentage": Wrong(
        analyze("write(report)", "write(report.splitlines()[0])", "return share", "return 100 * share"),
        {"analyze"},
        ("screen has 'The mean die", "not a percentage"),
    ),
    "analyze raises": Wrong(analyze('rounds["Winner"]', 'rounds["Won"]'), {"analyze"}, "KeyError"),
    "main does nothing": Wrong({"main": "def main():\n    pass\nmain()"}, {"main"}, "did not call `simulate`"),
    "main analyzes first": Wrong({"main": "def main():\n    analyze()\n    simulate()\nmain()"}, {"main"}, "before"),
    "main is never called": Wrong(
        {"main": "def main():\n    simulate()\n    analyze()\nif __name__ == 'main':\n    main()"},
        {"main"},
        "never called",
    ),
}
