"""Which choices are read, and what it takes for two students' to count as the same. All the work is made up."""

import random

import pytest
from pygments.lexers import PythonLexer

from doublesix.similar import phrases
from doublesix.similar.choices import Choices
from doublesix.similar.overlap import ENOUGH
from doublesix.similar.work import OwnWork


def code(text, title=""):
    return phrases.code(title, text, PythonLexer())


@pytest.mark.parametrize(
    "one, other, expected",
    [
        ("n = 10_000  # or 500", "print('7 (', 1e4)", {"10000"}),
        ("plt.hist(x, bins=40)", "ax.hist(\n  y, bins = 40,\n)", {".hist", "bins=", "bins=40", "40"}),
        ("f(c='red', on=True)", 'g(on=True, c="red")', {"c=", "c=red", "on=", "on=True"}),
        ("plt.title(t); x = y", "ax.set_title(u == v)", {".title"}),
    ],
)
def test_the_same_choices_however_they_are_written(one, other, expected):
    assert code(one).choices.keys() == code(other).choices.keys() == expected


def test_a_written_number_is_known_by_its_value():
    for text in "Of 6,000 games, 1.3%.", r"$1.30\%$ of 6000.", "0.013, from 6000", "6000 give 1.3 percent":
        assert phrases.prose("", text).choices.keys() == {"6000", "0.013"}


def student(answers, written=()):
    passages = [code(text, f"part {number}") for number, text in enumerate(answers)]
    return OwnWork("", passages, [phrases.prose(str(n), f"I make it about {text}") for n, text in enumerate(written)])


def call(rng, more=""):
    return f"x = f({rng.randrange(5)}, y) + g(y).m{rng.randrange(5)}(y){more}"


def alike(*last):
    """How far the last two stand out from 100 others, who never do."""
    rng = random.Random(0)
    others = [student([call(rng) for _ in range(6)], rng.choices("123", k=6)) for _ in range(100)]
    found = Choices([*others, *last]).strength
    assert not found[:100].any()
    return found[-1, -2]


def test_it_takes_uncommon_choices_in_several_answers():
    def two(*more, written=()):
        rngs = random.Random(1), random.Random(2)
        return [student([call(rng, one) for one in (*more, *[""] * 6)[:6]], written) for rng in rngs]

    assert alike(*two(*(f" * 7{number}" for number in range(6)))) == ENOUGH
    assert not alike(*two("".join(f" * 7{number}" for number in range(30)))), "one idea"
    assert not alike(*two(*[".grid(axis='y')"] * 6)), "one habit"
    assert not alike(*two(" * 71", written=[f"0.4{number}" for number in range(6)])), "one slip"


def test_what_two_left_undone_is_no_choice():
    stubs = [student([f"x = {number}00" for number in range(7, 13)]) for _ in "ab"]
    assert not any(passage.phrases for passage in stubs[0].code)
    assert not alike(*stubs) and not alike(student([]), student([]))
