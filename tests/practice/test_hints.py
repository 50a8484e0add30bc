"""What a draft is told, and what it never is."""

import importlib
import re

import nbformat
import pytest
from corpus import Wrong
from support import harness, small

from doublesix.assignments.miniopoly.judges import exact as miniopoly
from doublesix.assignments.miniopoly.rules import Rules as MiniopolyRules
from doublesix.assignments.monopoly.judges import exact as monopoly
from doublesix.assignments.monopoly.rules import Rules as MonopolyRules
from doublesix.checking import spoiler
from doublesix.checking.spoilers import no_spoilers
from doublesix.course.released import released_assignment
from doublesix.pages.html import render
from doublesix.practice.hints import NoHints, _without_secrets, find_hints
from doublesix.practice.tries import Reply, reply_to

PLAIN, OURS = "Sums (test 1 of 2)", "Sums (test 2 of 2)"


def hints_on(name, answers, folder):
    runner = harness.runner()
    nbformat.write(harness.notebook(name, answers), folder / "draft.ipynb")
    return find_hints(runner, harness.built(name), [folder / "draft.ipynb"])


def hints_on_sums(course, **answer):
    with course.runner() as runner:
        return find_hints(runner, released_assignment(course, "sums"), [small.hand_in(course, "ada", **answer)])


def told(hints):
    return {part["name"]: (part["status"], part["message"]) for part in hints.parts}


def test_a_spoiler_is_left_out_only_in_practice():
    with no_spoilers():
        assert (spoiler("7"), spoiler("7", "more")) == ("", "more")
    assert spoiler("7", "more") == "7"


@pytest.mark.parametrize("name", harness.ASSIGNMENTS)
def test_the_built_in_assignments_need_one_run(name):
    assert not _without_secrets(harness.built(name))[1]


def test_written_answers_that_are_still_to_do_are_named_by_their_headings(tmp_path):
    assignment = harness.built("demere")
    nbformat.write(assignment.templates["demere"].released, tmp_path / "draft.ipynb")
    reply = reply_to([tmp_path / "draft.ipynb"], assignment, [], [], 0, None)
    assert reply.blank == ["(a) Introduction", "(f) Header and comments"]


PRYING = """
import inspect
def double(x):
    seen = [In, [frame.code_context for frame in inspect.stack()], open("sums.ipynb").read().count("a sec" + "ret")]
    raise ValueError(f"pried {str(seen).count('a sec' + 'ret') + seen[2]} {str(seen).count('==' + ' 4')}")
double(0)
"""


def test_a_draft_cannot_carry_a_hidden_test_out(sums):
    hints = hints_on_sums(sums, double=PRYING)
    assert set(re.findall(r"pried \d+ \d+", str(hints))) == {"pried 0 0"}
    assert told(hints) == {PLAIN: ("failed", ""), OURS: ("failed", "")}


def test_an_instructors_judge_is_silent_until_it_is_allowed_to_speak(sums, tmp_path):
    assert told(hints_on_sums(sums, formula="x * x")) == {PLAIN: ("passed", ""), OURS: ("partial", "")}
    course = type(sums)(sums.root.rename(tmp_path / "another"))  # the first one's judges stay imported
    (course.checks / "sums/judges.py").write_text(
        "from doublesix.checking import Verdict, spoiler\nHINTS = True\n"
        "def double(case):\n    return Verdict(0, f'double(3) is {case.evidence[3]}{spoiler(\", not 6\")}.')\n"
    )
    assert told(hints_on_sums(course, formula="x * x"))[OURS] == ("failed", "double(3) is 9.")


def test_a_faulty_check_gives_no_hints_at_all(sums):
    (sums.checks / "sums/judges.py").write_text("def double(case):\n    return 1 / 0\n")
    with pytest.raises(NoHints, match="ZeroDivisionError"):
        hints_on_sums(sums)


def test_every_line_that_fails_is_shown_though_it_costs_nothing(sums, page):
    lines = ["import made_up_library", "open('C:/<b>me</b>/notes.txt')", "def double(x):", "    return 2 * x"]
    hints = hints_on_sums(sums, double="\n".join(lines))
    assert {part["status"] for part in hints.parts} == {"passed"}
    page.set_viewport_size({"width": 390, "height": 800})
    page.set_content(
        render("practice.html", name="sums", student="ada", reply=Reply("hints", 3, 1, hints), on_hub=True)
    )
    text = page.inner_text("body")
    for words in "2 lines failed", *lines[:2], "does not have this library", "Tries left: 2 of 3", "right so far":
        assert words in text
    assert "point" not in text and page.evaluate("document.documentElement.scrollWidth") <= 390


LABEL = "\nplt.xlabel('cash')"
SPOILT = {
    "miniopoly": {
        "a guess, and the bankrupt games out of view": Wrong(
            {
                "bankruptcy": "p_bankrupt = 0.6",
                "histogram": "plt.hist(final_cash, range(-9, 2000, 10))\nplt.xlim(1, 2000)",
            },
            {"bankruptcy", "histogram"},
            "",
        ),
        "no bankruptcies, and the poorest left out": Wrong(
            {"histogram": "plt.hist([c for c in final_cash if c > 8])" + LABEL, "bankruptcy": "p_bankrupt = 0"},
            {"bankruptcy", "histogram"},
            "",
        ),
    },
    "monopoly": {
        "a guess at everything": Wrong(
            {
                "park_place": "p_park_place = 0.9",
                "income": "best_group = best_group_hotels = 'brown'\nbest_income = best_income_hotels = 1",
                "chest_jail": "p_jail_by_chest = 0.9",
            },
            {"park_place", "income", "chest_jail"},
            "",
        ),
    },
    "demere": {},
}


def answers_of(name):
    """The numbers that are asked for, each with how near a figure must be to give it away, and the words."""
    if name == "miniopoly":
        return [(miniopoly.final_cash(MiniopolyRules())[0], 0.08)], []
    if name == "demere":
        return [(1 - (35 / 36) ** 24, 0.03)], []
    rules = MonopolyRules()
    best = [next(iter(monopoly.incomes(monopoly.distribution(3, rules), hotels).items())) for hotels in (False, True)]
    numbers = [monopoly.park_place(rules), monopoly.chest_jail(rules), *(income for _, income in best)]
    return [(number, 0.002) for number in numbers], [group for group, _ in best]


def wrong_answers():
    corpora = {name: importlib.import_module(f"corpus.{name}").MISTAKES | SPOILT[name] for name in harness.ASSIGNMENTS}
    return [pytest.param(name, one, id=f"{name}-{key}") for name in corpora for key, one in corpora[name].items()]


@pytest.mark.parametrize(("name", "wrong"), wrong_answers())
def test_no_hint_holds_an_answer(name, wrong, tmp_path):
    hints = hints_on(name, wrong.answers, tmp_path)
    lost = [part["message"] for part in hints.parts if part["status"] != "passed"]
    assert lost and all(lost)
    text = re.sub(r"`\w+` is [-\d.e]+, which|returned [\d.]+", "", "\n".join(lost))  # the student's own answer
    figures = [
        float(digits) / (100 if percent else 1) for digits, percent in re.findall(r"(\d+\.\d+|\d+(?=%))(%?)", text)
    ]
    counts = re.findall(r"(\d+) of (\d+) rounds", text.replace(",", ""))
    figures += [int(some) / int(every) for some, every in counts]
    numbers, words = answers_of(name)
    assert not [(figure, text) for figure in figures for true, near in numbers if abs(figure / true - 1) < near]
    assert not [word for word in words if word in text.lower()]


def test_no_hint_holds_an_entry_of_pi(tmp_path):
    (cell,) = [cell for cell in harness.notebook("monopoly").cells if cell.id == "jail"]
    hints = hints_on("monopoly", {"jail": f"{cell.source}\npi_jail[[5, 25]] += 0.004, -0.003"}, tmp_path)
    status, message = told(hints)["(b) Go To Jail (test 1 of 2)"]
    assert status == "partial" and "entry 5" in message and "0.0" not in message
