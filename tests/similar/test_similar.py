"""Each reason for listing a group, and the innocent likeness that it must leave alone. All the work is made up."""

import json
import lzma
import random
import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_output
from support import quiz
from support.disguise import disguised
from support.harness import ROOT, notebook, submit

from doublesix import release
from doublesix.cli.similar import comparisons
from doublesix.course import ledger
from doublesix.course.released import released_assignment
from doublesix.errors import Refusal
from doublesix.grading.results import CheckResult, Result
from doublesix.notebooks.cells import cell_id
from doublesix.similar import compare
from doublesix.similar.work import Reader

ANA = {
    "turn": """
def roll():
    pair = [random.randrange(1, 7) for _ in "ab"]
    return sum(pair), pair[0] * (len(set(pair)) == 1)

def effect(square):
    if square in CARD_SQUARES:
        return random.sample([50, 100, -100, -125, -150], 1)[0]
    return 0 if square % 10 == 0 else -square

def miniopoly_turn(state, cash):
    steps, face = roll()
    jailed = state == 30
    if jailed and not face:
        return state, cash - min(cash, 10)
    square = 10 if jailed else state
    while steps > 0:
        square, steps = (square + 1) % 40, steps - 1
        cash = cash + 200 * (square == 0)
    total = cash + effect(square) + (0 if jailed else 10 * face)
    return square, total if total > 0 else 0
""",
    "games": """
def miniopoly_game(turns=30):
    player, played = [0, 200], 0
    while played < turns and player[1]:
        player[:] = miniopoly_turn(*player)
        played += 1
    return player[1]

final_cash = np.fromiter(map(miniopoly_game, [30] * 5000), int)
""",
}
BO = {
    "turn": """
def miniopoly_turn(state, cash):
    dice = np.random.randint(1, 7, 2)
    doubles = dice[0] == dice[1]
    if state == 30 and doubles:
        position = 10 + dice.sum()
    elif state == 30:
        return (30, np.maximum(cash - 10, 0))
    else:
        position = state + dice.sum()
        if doubles:
            cash += dice[0] * 10
    if position >= 40:
        position -= 40
        cash += 200
    if position in CARD_SQUARES:
        cash += np.random.choice([50, 100, -100, -125, -150])
    elif position not in [0, 10, 20, 30]:
        cash -= position
    return (position, np.maximum(cash, 0))
"""
}
WORDS = (
    "I reran everything six times over lunch, and the answers wobbled between a quarter and a bit more, so I would "
    "quote two digits at most and not bet my rent on the second of them, unless we played far more games."
)
NEW_RULES = (
    "[miniopoly]\ncards = [60, 90, -80, -110, -175]\njail_fine = 15\ndoubles_bonus = 8\nstart_cash = 250\nturns = 35\n"
    "[monopoly]\ntarget = 34\nchance_squares = [21, 13, 6, 32]\n"
)


def hand_in(course, student, answers, *added):
    filled = notebook("miniopoly", answers, blank=True)
    at = list(map(cell_id, filled.cells)).index("turn") + 1
    filled.cells[at:at] = added
    return submit(course, student, "miniopoly", filled)


def found(course, name="miniopoly", **options):
    return {" ".join(group.students): set(group.reasons) for group in compare(course, name, **options).groups}


def change_rules(course, rules, *names):
    (course.root / "rules.toml").write_text(rules)
    for name in names:
        release.publish(course, release.draft(course, name, change_rules=True))


def test_a_disguised_copy_in_split_cells_is_found_and_other_work_is_not(course):
    copy = disguised(ANA, random.Random(0))
    first, *rest = copy["turn"].split("\ndef ")
    hand_in(course, "ana", ANA), hand_in(course, "bo", BO), hand_in(course, "blank", {}), hand_in(course, "blank2", {})
    hand_in(course, "cy", copy | {"turn": first}, *(new_code_cell(f"def {source}") for source in rest))
    assert len(rest) >= 2 and found(course) == {"ana cy": {"code"}}


def test_one_copied_answer_is_found_among_the_students_own(course):
    hand_in(course, "ana", ANA)
    hand_in(course, "cy", {"turn": ANA["turn"], "games": BO["turn"], "histogram": "plt.hist(final_cash)"})
    hand_in(course, "di", {"turn": ANA["turn"], "games": "\n".join(f"x.a{n}(y.b{n}) + z" for n in range(99))})
    assert found(course) == {"ana cy di": {"code"}}


@pytest.mark.parametrize("ring, others", [(5, 0), (5, 1), (25, 1)])
def test_a_ring_does_not_make_its_source_look_usual(course, ring, others):
    for number in range(ring):
        hand_in(course, f"s{number:02}", disguised(ANA, random.Random(number)))
    for number in range(others):
        hand_in(course, f"other{number}", BO)
    assert found(course) == {" ".join(f"s{number:02}" for number in range(ring)): {"code"}}


@pytest.mark.parametrize("size", [2, 12])
def test_short_right_answers_are_alike_by_nature(course, size):
    games = "final_cash = []\nfor game in range(5000):\n    final_cash.append(miniopoly_game())"
    short = {"games": games, "bankruptcy": "p_bankrupt = final_cash.count(0) / len(final_cash)"}
    for number in range(size):
        hand_in(course, f"s{number}", short | {"trust": "The standard error is about 0.006, so more games help."})
    assert found(course) == {}


@pytest.fixture(scope="module")
def made_up():
    return json.loads(lzma.decompress((ROOT / "benchmarks/similar-class.json.xz").read_bytes()))


@pytest.fixture
def answers(made_up):
    return {one["name"]: one["answers"] for one in made_up["miniopoly-tuning"]}


def test_a_rewritten_copy_stands_out_from_a_class_in_which_some_are_alike_by_chance(course, answers):
    alike_by_chance = ["a01", "b22", "b28", "a13", "c14", "a12", "b17", "a27", "c26", "b01", "c01"]
    for student in {*alike_by_chance, *list(answers)[:100:4], "c09", "x02"}:
        hand_in(course, student, answers[student])
    (group,) = compare(course, "miniopoly").groups
    assert group.students == ["c09", "x02"] and "how the code is built" in group.reasons["overall"]
    assert "turn" in [exhibit.title for exhibit in group.matches[0].exhibits]


def test_one_answer_alike_by_chance_is_not_listed_and_a_weaker_likeness_needs_a_rare_mistake(course, answers):
    for student in {*list(answers)[:100], "d15", "z17"}:  # d15's turn is like c16's, and z17 is a08's rewritten
        hand_in(course, student, answers[student])
    assert found(course, results=mistaken("a08", "b02")) == {}
    (group,) = compare(course, "miniopoly", mistaken("a08", "z17")).groups
    assert group.students == ["a08", "z17"] and "somewhat more" in group.reasons["overall"]
    assert {"turn", "games", "their hints"} <= {exhibit.title for exhibit in group.matches[0].exhibits}


def test_two_rewritten_copies_of_one_source_do_not_hide_each_other(course, answers):
    for student in {*list(answers)[:100], "y15", "z07"}:
        hand_in(course, student, answers[student])
    assert found(course).keys() == {"c21 y15 z07"}


def test_a_copy_with_all_its_code_and_wording_rewritten_keeps_its_choices(course, answers):
    for student in {*list(answers)[:100], "w12"}:
        hand_in(course, student, answers[student])
    (group,) = compare(course, "miniopoly").groups
    assert group.students == ["b21", "w12"] and group.reasons.keys() == {"choices"}
    named = group.reasons["choices"].partition("(")[2].partition(")")[0].split(", ")
    assert {"7500", "bins=40"} <= {*named} and not {"40", "bins="} & {*named}
    (games,) = (exhibit for exhibit in group.matches[0].exhibits if exhibit.title == "games")
    assert all([text for text, marked in side if marked] == ["7500"] for side in games.sides)


def test_a_weaker_likeness_and_fewer_choices_are_enough_together(course, answers):
    for student in {*list(answers)[:100], "u10"}:
        hand_in(course, student, answers[student])
    (group,) = compare(course, "miniopoly").groups
    assert group.students == ["b15", "u10"] and group.reasons.keys() == {"overall", "choices"}
    assert all("somewhat more" in reason for reason in group.reasons.values())
    assert [exhibit.title for exhibit in group.matches[0].exhibits] == list(answers["u10"])


def test_a_rewritten_copy_that_keeps_its_messages_is_found_by_them(course, made_up):
    for one in made_up["demere"]:
        if one["name"] <= "g15" or one["name"] == "r16":
            submit(course, one["name"], "demere", notebook("demere", one["answers"], blank=True))
    (group,) = compare(course, "demere").groups
    assert group.students == ["g15", "r16"] and "the code's strings" in group.reasons["overall"]
    assert "the code's strings" in [exhibit.title for exhibit in group.matches[0].exhibits]


def test_strings_are_not_docstrings_or_comments_or_what_was_released(course):
    prompt = "Draw a frequency histogram of final_cash"
    hand_in(course, "ana", {"turn": f'def f():\n    """Why."""\n    print(f"Oops {{x}}", "{prompt}")  # how'})
    (strings,) = Reader(course, released_assignment(course, "miniopoly")).submission("ana").strings
    assert {trait for trait in strings.traits if " " not in trait} == {"oops"} and "Why" not in strings.text


def test_written_answers_match_but_not_by_quoting_the_prompt(course):
    prompt = next(cell.source for cell in notebook("miniopoly").cells if cell_id(cell) == "trust_prompt")
    hand_in(course, "ana", ANA | {"trust": WORDS})
    hand_in(course, "bo", BO | {"trust": f"**Well:** {WORDS.upper().replace('LUNCH', 'dinner')}"})
    hand_in(course, "cy", {"trust": prompt}), hand_in(course, "di", {"trust": prompt})
    assert found(course) == {"ana bo": {"written"}}


def mistaken(*students):
    check = CheckResult("turn_test", "turn", "partial", 1, 2, "Look at GO.", "miniopoly", ["pay twice at GO"])
    return [Result(student, "miniopoly", 2, [check]) for student in students]


def test_a_rare_mistake_supports_a_partial_match_and_is_nothing_alone(course):
    start = " ".join(WORDS.split()[:20])
    for student, answers in {"ana": ANA | {"trust": start}, "bo": BO | {"trust": start}, "cy": {}, "di": {}}.items():
        hand_in(course, student, answers)
    assert found(course) == found(course, results=mistaken("ana", "cy")) == {}
    assert found(course, results=mistaken("ana", "bo")) == {"ana bo": {"written", "mistake"}}
    assert found(course, results=mistaken("ana", "bo", "cy", "di")) == {}


PICTURE = new_output("display_data", {"image/png": "aGVsbG8="})
DRAWS = "draws = []\nfor _ in range(99):\n    draws.append(random.random())\n"


@pytest.mark.parametrize(
    "source, shown, listed",
    [
        (DRAWS + "plt.hist(draws)", PICTURE, True),
        (DRAWS + "print(draws)", "0.123 0.456 0.789 0.321 0.654 0.987 0.135 0.791", True),
        (DRAWS + "print(np.mean(draws))", "0.512", False),
        (DRAWS + "print(draws)", "1000 2000 3000 4000 5000 6000 7000 8000 9000", False),
        (DRAWS + "plt.plot([1, 2])", PICTURE, False),
        ("random.seed(1)\n" + DRAWS + "plt.hist(draws)", PICTURE, False),
        ("rng = np.random.default_rng(7)\nplt.hist(rng.normal(size=9))", PICTURE, False),
        ("rng = np.random.default_rng()  # not seed(7)\nplt.hist(rng.normal(size=9))", PICTURE, True),
    ],
)
def test_saved_output_counts_only_where_chance_decided_it(course, source, shown, listed):
    output = new_output("stream", text=shown) if isinstance(shown, str) else shown
    for student, answers in ("ana", ANA), ("bo", BO):
        hand_in(course, student, answers, new_code_cell(source, outputs=[output]))
    assert found(course) == ({"ana bo": {"output"}} if listed else {})


def test_an_output_that_was_released_is_nobodys_own(course):
    drawn = new_code_cell(DRAWS + "plt.hist(draws)", outputs=[PICTURE])
    released = nbformat.read(path := course.path("release", "miniopoly") / "miniopoly.ipynb", 4)
    released.cells.append(drawn)
    nbformat.write(released, path)
    hand_in(course, "ana", ANA, drawn), hand_in(course, "bo", BO, drawn)
    assert found(course) == {}


def test_the_published_solutions_are_flagged_under_any_rules(course):
    change_rules(course, NEW_RULES, "miniopoly", "monopoly")
    for name, kinds in (
        ("miniopoly", {"solution", "rules"}),
        ("monopoly", {"solution", "rules"}),
        ("demere", {"solution"}),
    ):
        shutil.copytree(ROOT / "solutions" / name, place := course.path("submitted", name, "ana"))
        assert found(course, name) == {"ana": kinds}
        shutil.copytree(course.root / "solutions" / name, place, dirs_exist_ok=True)
        assert found(course, name) == {"ana": {"solution"}}


def test_an_answer_to_other_rules_names_the_term(course):
    old_cards = "50, 100, -100, -125, -150"
    change_rules(course, "[miniopoly]\ncards = [60, 90, -80, -110, -175]\njail_fine = 15", "miniopoly")
    (course.root / "earlier-rules.toml").write_text("[[term]]\n[[term]]\n[term.miniopoly]\ncards = [75, -95, -130]")
    hand_in(course, "ana", ANA)
    hand_in(course, "bo", {"turn": BO["turn"].replace(old_cards, "75, -95, -130")})
    hand_in(course, "no fine", {"turn": "cards = [60, 90, -80, -110, -175]\nvisiting = 10"})
    ana, bo = (group.reasons["rules"] for group in compare(course, "miniopoly").groups)
    assert "standard rules" in ana and f"cards = [{old_cards}]" in ana
    assert "earlier term 2" in bo and "cards = [75, -95, -130]" in bo
    right = Result("ana", "miniopoly", 2, [CheckResult("turn_test", "turn", "passed", 2, 2, "", "miniopoly")])
    assert found(course, results=[right]) == {"bo": {"rules"}}
    (course.root / "earlier-rules.toml").write_text("term = 3")
    with pytest.raises(Refusal, match="earlier-rules.toml"):
        found(course)


def test_teams_are_left_out_but_not_namesakes_or_whoever_has_a_teams_work(course):
    def groups():
        return [group.students for group in comparisons(course, {"miniopoly": []})["miniopoly"].groups]

    def collected(system, *names):
        entries = {
            student: ledger.Entry(system, student, name, digest="d") for student, name in zip("ab", names, strict=True)
        }
        ledger.save(course, "miniopoly", entries)

    hand_in(course, "a", ANA), hand_in(course, "b", ANA)
    collected("moodle", "Red-Ana Li", "Red-Bo Roe")
    assert groups() == []
    for names in ("Red-Ana Li", "Blue-Bo Roe"), ("Sam Lee", "Sam Lee"), ("Ana Li", "Bo Roe"):
        collected("moodle", *names)
        assert groups() == [["a", "b"]]
    (course.root / "teams").mkdir()
    (course.root / "teams/miniopoly.csv").write_text("a,Ana Li,Bo Roe\n")
    assert groups() == []
    hand_in(course, "c", ANA)
    assert groups() == [["a", "b", "c"]]


def test_what_cannot_be_read_stops_nothing_and_no_link_is_followed(course):
    source = hand_in(course, "ana", ANA)
    odd = json.loads(source.read_text())
    odd["cells"][2]["outputs"] = [3, {"data": {"image/png": None}}, {"name": "stdout", "text": [1, "\ud800"]}]
    hand_in(course, "odd", {}).write_text(json.dumps(odd), encoding="utf-16")
    hand_in(course, "cut", {}).write_text(source.read_text()[:999])
    hand_in(course, "broken", {"turn": "def f(:\n  print((('\n\0"})
    (link := hand_in(course, "file link", {})).unlink()
    link.symlink_to(source)
    (course.root / "submitted/folder link").symlink_to(course.root / "submitted/ana")
    comparison = compare(course, "miniopoly")
    assert [group.students for group in comparison.groups] == [["ana", "odd"]]
    assert comparison.unread.keys() == {"cut", "file link", "folder link"} and comparison.compared == 3


def test_any_nbgrader_assignment_works_even_with_nothing_to_compare(tmp_path):
    course = quiz.start(tmp_path)
    assert found(course, "quiz") == {}
    quiz.hand_in(course, "ana", why=WORDS), quiz.hand_in(course, "bo", why=WORDS), quiz.hand_in(course, "cy")
    assert found(course, "quiz", results=quiz.grade(course).results) == {"ana bo": {"written"}}
