"""The probes that call the student's functions, run in this process. The corpus takes the way through the runner."""

import os
import re
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from corpus.demere import ANALYZE, CORRECT, SIMULATE, edit
from support.harness import grade, lost, notebook

from doublesix.assignments.demere import judges, probes
from doublesix.assignments.demere.probes import file_log
from doublesix.checking import Case, Student, tried
from doublesix.suites import evidence

COUNTED = edit(SIMULATE, "    n =", "    note(0)\n    n =")
SMALL = edit(SIMULATE, "10_000", "500")
MAIN = "def main():\n    simulate()\n    analyze()\nmain()"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs cells as a notebook would, and returns the student."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(file_log, "notebook", [])
    monkeypatch.setattr(file_log, "_listening", [])

    def cells(*sources):
        names = {"__name__": "__main__", "np": np, "pd": pd, "os": os, "time": time, "runs": []}
        names["note"] = names["runs"].append
        np.random.seed(0)
        file_log.start()
        for source in sources:
            try:
                exec(source, names)
            except Exception as error:
                print(error)
        return Student(names, None, sources, {"folder": Path.cwd()})

    return cells


def verdicts(student, *checks):
    earlier, doubts, found = {}, {}, {}

    def check(name):
        seen = evidence.decode(evidence.encode(getattr(probes, name)(student)))
        case, earlier[name] = Case(seen, None, dict(earlier), dict(doubts), dict(found)), seen
        return getattr(judges, name)(case)

    for name in checks:
        found[name] = tried(check, name)
        doubts |= {name: found[name].doubt} if found[name].doubt else {}
    return list(found.values())


def verdict(student, check):
    return verdicts(student, check)[0]


def test_the_usual_notebook_simulates_once_and_keeps_its_files(run, tmp_path):
    student = run(COUNTED, edit(ANALYZE, "    share =", "    note(1)\n    share ="), MAIN)
    before, names = {path: path.read_bytes() for path in tmp_path.iterdir()}, dict(student.names)
    assert [verdict(student, check).share for check in ("rolls", "rounds", "analyze", "main")] == [1, 1, 1, 1]
    assert student.names["runs"] == [0, 1, 1]
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    assert student.names == names


def test_the_master_starts_the_file_log_so_that_simulate_runs_once():
    once = edit(SIMULATE, "def sim", "allow = [1].pop\ndef sim", "    n =", "    allow()\n    n =")
    assert lost(grade("demere", {"simulate": once})) == set()


@pytest.fixture(scope="module")
def handed_in(tmp_path_factory):
    folder, names = tmp_path_factory.mktemp("handed_in"), {"np": np, "pd": pd}
    exec(SIMULATE, names)
    names["simulate"](folder / "rolls.csv", folder / "rounds.csv")
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    "body",
    [
        "pass",
        "os.utime(name)",
        "open(name, 'a').close()",
        "Path(name).write_bytes(Path(name).read_bytes())",
        "shutil.copy(os.path.basename(name) + '.old', name)",
        "open(name, 'w').close(), os.replace(os.path.basename(name) + '.old', name)",
    ],
)
def test_files_that_were_handed_in_never_count(run, tmp_path, handed_in, body):
    for name, data in handed_in.items():
        for path in (tmp_path / name, tmp_path / f"{name}.old"):
            path.write_bytes(data)
            os.utime(path, (2**32, 2**32))
    source = f"def simulate(a='rolls.csv', b='rounds.csv'):\n    for name in a, b:\n        {body}"
    student = run("import shutil; from pathlib import Path", source, "simulate()")
    assert (verdict(student, "rolls").share, verdict(student, "rounds").share) == (0, 0)


def test_the_rounds_are_checked_against_the_rolls_even_if_the_check_of_those_was_deleted(run):
    student = run(edit(SMALL, "both.sum(axis=1)", "both.sum(axis=1)[::-1]"))
    assert "miscount the double sixes" in verdict(student, "rounds").mistakes


def test_files_that_another_cell_spoilt_do_not_cost_simulate(run):
    student = run(SIMULATE, "simulate()", "with open('rolls.csv', 'r+') as file: file.write('spoilt')")
    assert verdict(student, "rolls").share == 1


@pytest.mark.parametrize(
    ("changes", "mistake"),
    [
        (("index=False", "index=False, mode='a'"), "append to the old file"),
        (("    n =", "    if os.path.exists(rolls_file): return\n    n ="), "keep the old file"),
        (("index=False", "index=False, mode='x'"), "fail on a second call"),
        (("index=False", "index=False, header=False"), "write no header"),
        (("csv(rolls_file", "csv(os.path.basename(rolls_file)"), "ignore the file names given"),
        (("Die-", "Dice"), "misname a column"),
        (('="rolls.csv"', '="roll.csv"'), "change the default file names"),
        (("csv(rolls_file", "csv(NAME", "def sim", "NAME = 'rolls.csv'\ndef sim"), "ignore the file names given"),
    ],
)
def test_habits_of_simulate_are_named(run, changes, mistake):
    assert mistake in verdict(run(edit(SMALL, *changes), "simulate()"), "rolls").mistakes


@pytest.mark.parametrize(
    ("simulation", "analysis"),
    [
        ((), (".mean()\n", ".sum() / 500\n")),
        (('"Gambler", "House"', '"House", "Gambler"'), ()),
        (('"Winner"', '"Result"'), ('"Winner"', '"Result"')),
        (("index=False", "index=False, header=False"), ()),
        (
            ("(1, 7,", "(1, 6,", "index=False", "sep=';'"),
            ("_file), ", "_file, sep=';'), ", "ds_file)", "ds_file, sep=';')"),
        ),
        (("n = 500", "1 / 0"), ("Die-1", "die1", "Winner", "WINNER")),
    ],
)
def test_a_mistake_in_simulate_costs_nothing_in_analyze(run, simulation, analysis):
    found = verdict(run(edit(SMALL, *simulation), edit(ANALYZE, *analysis)), "analyze")
    assert found.share == 1, found.message


def test_an_unwritten_analyze_is_not_tried_on_other_layouts(run):
    student = run(SMALL, "def analyze():\n    note(0)\n    raise NotImplementedError")
    assert verdict(student, "analyze").message.startswith("`analyze()` reached `raise NotImplementedError()`")
    assert student.names["runs"] == [0]


CONSTANT = ("{share:.2%}", "49%", "{rolls['Die-1'].mean():.3f}")
KEPT = ("def ana", "kept = []\ndef ana")


@pytest.mark.parametrize(
    ("changes", "sixths", "hint"),
    [
        (("print(report)", "print('=' * 40, report, 'Done in 0.1 s.', sep='\\n')"), 6, "Correct"),
        (('"w")', '"w", encoding="utf-16")', "The mean", "χ² and the mean"), 6, "Correct"),
        (("{share:.2%}", "{share:.0%}", "return share", "return np.array([share], 'f')"), 6, "Correct"),
        ((*CONSTANT, "{report_file}"), 4, "same for very different data"),
        ((*CONSTANT, "{np.random.rand()} after {time.process_time():.2f} s"), 4, "same for very different data"),
        (
            (
                "print(report)",
                "print('Crunching', len(rolls), 'rolls', os.urandom(4)); print(report)",
            ),
            6,
            "Cor",
        ),
        (("return", "print('Done, saved: at most', rounds.iloc[:, 3].max())\n    return"), 4, "screen has 'Done"),
        (("return", "print('Fair' if abs(share - 0.49) < 0.1 else 'Loaded')\n    return"), 4, "screen has 'Loaded"),
        (("write(report)", "write('Title\\n' + report)"), 4, "file has 'Title'"),
        ((*KEPT, "    print(", "    kept.append(report); report = '\\n'.join(kept)\n    print("), 4, "changes `kept`"),
        (
            (
                *KEPT,
                "    print(",
                "    kept.append(share); report += str(np.random.default_rng().random())\n    print(",
            ),
            6,
            "Correct",
        ),
        ((*KEPT, "return share", "kept.append(share); return sum(kept)"), 4, "changes `kept`"),
        (("return share", "return 1 - (35 / 36) ** 24"), 4, "returned 0.491404"),
        (("return share", "return share, report"), 4, "as one number"),
        (("return share", "return 1 - share"), 4, "house's share"),
        ((".mean()\n", ".sum() / 501\n"), 5, "That is close"),
        (('(rounds["Winner"] == "Gambler")', 'rounds["Double sixes"].map(str).map(bool)'), 4, "every round a win"),
        (("read_csv(rolls_file)", "read_csv('rolls.csv')"), 4, "still opened rolls.csv"),
        (("pd.read_csv(rolls_file)", "pd.DataFrame({'Die-1': [1]})"), 5, "never reads `rolls_file`"),
        (("open(report_file", "open('report.txt'"), 5, "still wrote report.txt"),
        (('"w"', '"a"'), 5, "adds to an old report"),
        (("file.write(report)", "pass"), 4, "saved no report"),
        (
            ("def ana", "import functools\nload = functools.cache(pd.read_csv)\ndef ana", "pd.read_csv(r", "load(r"),
            4,
            "old report",
        ),
        (
            ("    rolls, rounds =", "    os.stat('rolls.csv')\n    rolls, rounds =", "(rolls_file)", "('rolls.csv')"),
            4,
            "still",
        ),
        (("print(report)", "pass"), 4, "printed nothing"),
        (("    rolls, rounds =", "    simulate(rolls_file, rounds_file)\n    rolls, rounds ="), 0, "writes over"),
        ((*CONSTANT, "3.5", "return share", "return 0.49"), 0, "Neither that nor the report"),
    ],
)
def test_analyze_earns_by_property(run, changes, sixths, hint):
    found = verdict(run(SMALL, edit(ANALYZE, *changes)), "analyze")
    assert found.share == pytest.approx(sixths / 6), found.message
    assert hint in found.message


@pytest.mark.parametrize(
    ("source", "share", "hint"),
    [
        ("def main(steps=(simulate, analyze)):\n    for step in steps: step()\nmain()", 1, "Correct"),
        ("def main():\n    analyze(*simulate('a', './b') or ('./a', 'b'))\ndef go(): main()\ngo()", 1, "Correct"),
        ("def main():\n    simulate(); analyze()\ndef go(): main()", 0.6, "never called"),
        ("def main():\n    simulate(); analyze(); prnt(1)\nmain()", 0.6, "NameError"),
        ("def main():\n    simulate(); analyze()\n    main()", 0.2, "call itself(.|\n)*not indented"),
        ("def main():\n    simulate(); analyze(); simulate()\nmain()", 0.6, "simulates again"),
        ("def main():\n    simulate('a', 'b'); analyze()\nmain()", 0.4, "simulates into a and b"),
        ("def main():\n    os.path.exists('rounds.csv') or simulate()\n    analyze()\nmain()", 0.6, "old files"),
        (
            "def main(a=os.path.abspath('rolls.csv')):\n    os.path.exists(a) or simulate()\n    analyze()\nmain()",
            0.6,
            "old",
        ),
        ("def main():\n    os.mkdir('out'); simulate(); analyze()\nmain()", 0.6, "called again.*FileExistsError"),
        ("def main():\n    simulate(10000); analyze()\nmain()", 0, "not a number"),
        ("def main():\n    simulate(n=5); analyze()\nmain()", 0, "does not take"),
        ("def main():\n    simulate, analyze\nsimulate(); analyze(); main()", 0, "did not call"),
    ],
)
def test_main_is_judged_by_its_calls(run, source, share, hint):
    found = verdict(run(SMALL, ANALYZE, source), "main")
    assert found.share == share
    assert re.search(hint, found.message)


@pytest.mark.parametrize("source", [MAIN, edit(MAIN, "simulate()", "print(simulate().shape)")])
def test_main_needs_neither_of_the_others_to_work(run, source):
    assert verdict(run(source), "main").share == 1


def test_main_is_not_charged_for_an_exception_of_analyze_or_of_a_shared_helper(run):
    broken = "def rule(): print('-' * width)\n" + edit(ANALYZE, "    share =", "    rule()\n    share =")
    for main in edit(MAIN, "    sim", "    rule()\n    sim"), edit(MAIN, "main():", "main(analyze=analyze):"):
        assert [found.share for found in verdicts(run(SMALL, broken, main), "analyze", "main")] == [0, 1]


@pytest.mark.parametrize(
    ("changes", "shares", "hint"),
    [
        (("csv(rolls_file", "csv('rolls.csv'", "csv(rounds_file", "csv('rounds.csv'"), [0.9, 1], "still wrote"),
        (
            ("def sim", "old = []\ndef sim", "    rolls.to", "    old.append(rolls); pd.concat(old).to"),
            [0.8, 1],
            "grew",
        ),
        (
            ("def sim", "done = 0\ndef sim", "    columns", "    global done; number += done; done += n\n    columns"),
            [0.8, 1],
            "called again.*`Round` is 10001",
        ),
        (("    rounds.to", "    open(rolls_file, 'a').write('Total,,,,9,9')\n    rounds.to"), [0.9, 1], "no totals"),
        (("rounds.to_csv", "rounds.to_cvs"), [1, 0], "Correct"),
    ],
)
def test_one_mistake_of_simulate_costs_once(run, changes, shares, hint):
    found = verdicts(run(edit(SIMULATE, *changes), "simulate()"), "rolls", "rounds")
    assert [one.share for one in found] == shares
    assert re.search(hint, found[0].message)


@pytest.mark.parametrize(
    ("use", "share", "hint"),
    [
        ("{faces[5] / sum(faces):.2f}", 2 / 3, "depends on `faces`"),
        ("{last:.4f}", 2 / 3, "depends on `last`"),
        ("{len(faces)} faces, limit {settings['limit']}", 1, "Correct"),
    ],
)
def test_the_whole_report_comes_from_the_files(run, use, share, hint):
    leaves = "    global last; last = a.mean(); faces[:] = np.bincount(a.ravel())[1:]\n    both ="
    simulation = edit(SMALL, "    both =", leaves, "n = 500", "n = settings['n']")
    cells = "faces, settings = [0] * 6, {'n': 500, 'limit': 3}", simulation, edit(ANALYZE, "The mean", use), MAIN
    found = verdict(run(*cells), "analyze")
    assert (found.share, hint in found.message) == (pytest.approx(share), True)


@pytest.mark.parametrize(
    ("counted", "share", "doubt"),
    [
        ("rounds.Wins.iloc[-1] / len(rounds)", 1, False),
        ("rounds.Wins.iloc[-1] / 500", 0, True),
        ("0.4914", 2 / 3, False),
    ],
)
def test_a_running_total_never_makes_analyze_look_wrong(run, counted, share, doubt):
    simulation = edit(SMALL, "    rolls.to", "    rounds['Wins'] = won.cumsum()\n    rolls.to")
    found = verdict(run(simulation, edit(ANALYZE, '(rounds["Winner"] == "Gambler").mean()', counted)), "analyze")
    assert (found.share, bool(found.doubt)) == (pytest.approx(share), doubt)


@pytest.mark.parametrize(("rounds", "waits"), [("10_000", [True, False, True]), ("500", [False] * 3)])
def test_a_whole_file_that_cannot_be_read_waits_with_what_needs_it(run, rounds, waits):
    simulation = edit(SIMULATE, "10_000", rounds, "rolls.to_csv(rolls_file,", "rolls.to_csv(rolls_file, sep=':',")
    analysis = edit(ANALYZE, "csv(rolls_file)", "csv(rolls_file, sep=':')")
    assert [bool(found.doubt) for found in verdicts(run(simulation, analysis), "rolls", "rounds", "analyze")] == waits


@pytest.mark.parametrize("style", ["semicolons, quotes and a BOM", "tabs in UTF-16, with the reference analysis"])
def test_the_visible_tests_of_the_files_accept_other_layouts(run, style):
    cells = {cell.id: cell.source for cell in notebook("demere").cells}
    names = run(CORRECT[style]["simulate"], cells["test_tools"]).names
    _, (rolls, rounds) = names["_quick_check"](names["simulate"], "a.csv", "b.csv")
    for test in "rolls_test", "rounds_test":
        exec(cells[test], names | {"_quick_check": lambda *_: (None, [rolls, rounds])})
        with pytest.raises(AssertionError, match="lacks"):
            exec(cells[test], names | {"_quick_check": lambda *_: (None, [rounds, rolls])})


def test_an_analysis_that_refuses_loaded_dice_is_not_excused_by_an_extra_column(run):
    extra = edit(SMALL, "    rolls.to_csv", "    rolls['Sum'] = rolls['Die-1'] + rolls['Die-2']\n    rolls.to_csv")
    strict = edit(ANALYZE, "    share =", "    assert rolls['Die-1'].mean() < 3.65, 'unfair'\n    share =")
    found = verdict(run(extra, strict), "analyze")
    assert found.share == 0 and "loaded dice" in found.message


def test_main_meets_old_files_of_full_length(run):
    full = "os.path.exists('rounds.csv') and len(pd.read_csv('rounds.csv')) == 500"
    found = verdict(run(SMALL, ANALYZE, f"def main():\n    {full} or simulate()\n    analyze()\nmain()"), "main")
    assert found.share == 0.6 and "old files" in found.message


def test_a_function_may_use_what_the_cell_of_main_sets_up():
    simulate = "def simulate(rolls_file='rolls.csv', rounds_file='rounds.csv'):\n    play(rolls_file, rounds_file)"
    main = SIMULATE.replace("def simulate", "def play") + "\ndef main():\n    simulate()\n    analyze()\nmain()"
    result = grade("demere", {"simulate": simulate, "main": main})
    assert not lost(result) and [check.id for check in result.checks][1:3] == ["rolls_test", "rounds_test"]
