"""The law of a random function."""

import functools
import math
import os
import random
import time
from collections import Counter
from itertools import permutations, product
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from doublesix.checking import Student
from doublesix.checking._steering import draws, random_function
from doublesix.checking.law import Raised, RandomFunction, difference, law
from doublesix.checking.swapping import undisturbed
from doublesix.suites import evidence

DIE = dict.fromkeys(range(1, 7), 1 / 6)
RNG = np.random.default_rng(1)
RANDINT, UNIT, INTEGERS = random.randint, random.random, RNG.integers
HOLDER = SimpleNamespace(sources={"dice": (np.random.RandomState(1),)})
ROLL = functools.partial(RNG.integers, 1, 7)


class Die:
    rng = np.random.default_rng(2)

    def roll(self):
        return self.rng.choice(6) + 1


def closure():
    rng = np.random.default_rng(3)
    return lambda: rng.integers(1, 6, endpoint=True)


def rejection():
    while not 1 <= (face := random.getrandbits(3)) <= 6:
        pass
    return face


def stream(rng):
    while True:
        yield int(rng.integers(1, 7))


def exactly(function, *args):
    found = law(function, *args)
    assert found.calls == 0
    return dict(zip(found.outcomes, found.chances, strict=True))


@pytest.mark.parametrize(
    "die",
    [
        lambda: RANDINT(1, 6),
        lambda: INTEGERS(1, 7),
        lambda: ROLL(),
        lambda: HOLDER.sources["dice"][0].randint(6) + 1,
        lambda rng=RNG: rng.permutation(6)[0] + 1,
        Die().roll,
        closure(),
        lambda: np.random.default_rng().integers(1, 7, size=(1, 2))[0, 1],
        lambda: random.SystemRandom().choice(range(1, 7)),
        lambda: random.choices(range(1, 7), weights=[2] * 6)[0],
        lambda: int(UNIT() * 6) + 1,
        lambda: math.ceil(6 * np.random.rand()),
        lambda: round(random.uniform(0.5, 6.5)),
    ],
)
def test_a_die_is_followed_however_it_is_stored_or_rolled(die):
    assert exactly(die) == pytest.approx(DIE)


@pytest.mark.parametrize(
    "die",
    [
        rejection,
        functools.partial(next, stream(np.random.default_rng(4))),
        lambda: int.from_bytes(os.urandom(8)) % 6 + 1,
        lambda: int(RNG.multinomial(1, [1 / 6] * 6).argmax()) + 1,
    ],
)
def test_draws_that_cannot_be_followed_are_sampled(die):
    found = evidence.decode(evidence.encode(law(die, calls=3000)))
    assert found[2] > 0
    assert difference(found, DIE, 1e-9) is None
    assert difference(found, {**DIE, 1: 1 / 3 - 0.01, 2: 0.01}, 1e-9)[0] in (1, 2)
    assert difference(found, dict.fromkeys(range(1, 6), 0.2), 1e-9)[::2] == (6, 0)


@settings(max_examples=6, derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 9), min_size=2, max_size=4))
def test_weighted_draws_without_replacement_have_the_textbook_law(weights):
    p = np.array(weights) / sum(weights)
    expected = {(i, j): p[i] * p[j] / (1 - p[i]) for i, j in permutations(range(len(p)), 2)}
    assert exactly(lambda: tuple(RNG.choice(len(p), 2, replace=False, p=p))) == pytest.approx(expected)


def test_the_birthday_problem_in_a_short_year():
    def shared(people, days):
        return len({random.randrange(days) for _ in range(people)}) < people

    assert exactly(shared, 4, 7)[False] == pytest.approx(math.perm(7, 4) / 7**4)


def test_draws_are_followed_through_a_call_by_name():
    student = Student({"__name__": "__main__", "rng": np.random.default_rng(5)})
    exec("def die(): return rng.integers(1, 7)", student.names)
    assert exactly(lambda: student.call("die")) == pytest.approx(DIE)


@pytest.mark.parametrize(("size", "exact"), [(4, True), (12, False)])
def test_unused_draws_do_no_harm(size, exact):
    def total():
        dice = np.random.randint(1, 7, size=size)
        return dice[1] + dice[3]

    sums = Counter(map(sum, product(DIE, DIE)))
    found = law(total, calls=2000)
    assert found.calls == (0 if exact else 2000)
    assert difference(found, {total: ways / 36 for total, ways in sums.items()}, 1e-9) is None


def test_a_deck_shuffled_in_place():
    deck = [1, 2, 3, 4, 5, 6]
    assert exactly(lambda: random.shuffle(deck) or deck[0]) == pytest.approx(DIE)
    assert all(type(card) is int for card in deck)


@pytest.mark.parametrize("die", [lambda: random.Random(5).randint(1, 6), lambda: np.random.default_rng(5).integers(6)])
def test_a_seed_in_every_call_gives_one_outcome_though_the_branches_look_fair(die):
    assert law(die, calls=100).chances == [1]


def test_an_exception_on_one_branch_is_raised():
    with pytest.raises(ZeroDivisionError):
        law(lambda: 1 / random.randrange(100))


def test_an_exception_is_the_one_that_a_real_call_raises():
    with pytest.raises(TypeError, match="not float"):
        law(lambda: [1, 2, 3][random.random() * 3])


def test_a_generator_given_as_an_argument_or_as_the_function_is_followed():
    assert exactly(lambda rng: rng.integers(1, 7), RNG) == exactly(RNG.integers, 1, 7) == pytest.approx(DIE)


@pytest.mark.parametrize(
    ("owner", "name"),
    [
        (draws, "_substitute"),
        (draws, "_method"),
        (random_function, "restored"),
        (random_function, "_as_often"),
        (random_function, "Tree"),
    ],
)
def test_a_fault_of_ours_means_sampling_and_is_not_the_students(monkeypatch, owner, name):
    monkeypatch.setattr(owner, name, lambda *_, **__: 1 / 0)
    before = dict(vars(random.Random))
    with Student({}).blame("die()"):
        found = law(lambda: random.randint(1, 6), calls=1000)
    assert found.calls == 1000 and difference(found, DIE, 1e-9) is None
    assert dict(vars(random.Random)) == before


def test_a_wrong_law_with_the_right_outcomes_is_not_called_exact():
    def coin():
        u = random.random()
        return u < (0.75 if type(u) is float else 0.5)

    found = law(coin, calls=2000)
    assert found.calls and difference(found, {True: 0.75, False: 0.25}, 1e-9) is None


def test_steered_draws_do_not_stay_in_a_buffer():
    buffer = []

    def coin():
        if not buffer:
            buffer.extend(random.random() for _ in range(6))  # the warm-up calls leave it empty
        return type(buffer.pop())

    assert law(coin, calls=100).outcomes == [float]


def test_a_generator_made_while_steering_works_once_the_tape_is_off():
    found = law(lambda: random.Random().normalvariate(0, 1) > 0, calls=500)
    assert difference(found, {True: 0.5, False: 0.5}, 1e-9) is None


@pytest.mark.parametrize("function", [lambda: random.randrange(50) + random.randrange(50), rejection])
def test_a_faster_or_slower_machine_takes_the_same_path(monkeypatch, function):
    def at_speed(seconds_per_look):
        looks = iter(range(10**9))
        for clock in "process_time", "monotonic":
            monkeypatch.setattr(time, clock, lambda: next(looks) * seconds_per_look)
        random.seed(1)
        return law(function, seconds=0.05)

    assert at_speed(0) == at_speed(1e-5)


def test_time_still_stops_a_function_that_is_slower_than_it_looks():
    assert 0 < law(lambda: sum(range(200_000)) and os.urandom(1)[0] % 2, seconds=0.02).calls < 500


def test_everything_is_put_back_even_after_an_interrupt():
    def state():
        return dict(vars(random)), dict(vars(np.random)), dict(vars(random.Random)), RNG, INTEGERS, ROLL, Die.rng

    calls = iter([1] * 8)

    def interrupted():
        if not next(calls, 0):
            raise KeyboardInterrupt
        return ROLL(), INTEGERS(2), RNG.random(), Die().roll()

    before = state()
    with pytest.raises(KeyboardInterrupt):
        law(interrupted)
    assert state() == before


def test_a_probe_leaves_a_notebook_as_it_found_it():
    names = {"__name__": "__main__"}
    exec(
        "import random, numpy as np\nrng, log, count, rolls = np.random.default_rng(1), [], 0, iter([4, 5])\n"
        "def use():\n    global count\n    count += 1\n    log.append(count)\n"
        "    return count, len(log), rng.random(), random.random(), np.random.rand(), next(rolls)",
        names,
    )
    with undisturbed(names):
        first = names["use"]()
    assert names["use"]() == first


def test_many_starts_share_one_allowance_and_are_all_exact_or_all_sampled():
    die, starts = RandomFunction(lambda sides: random.randrange(sides)), [(2,), (4,), (500,)]
    found = die.laws(starts, 100, confirming=50)
    assert found[4,] == ([0, 1, 2, 3], [0.25] * 4, 0) and not found[500,].calls
    assert [one.calls for one in die.laws(starts, 100, branches=400).values()] == [100] * 3


def test_a_crash_is_an_outcome_and_is_told_as_a_real_call_had_it():
    outcomes, chances, calls = RandomFunction(lambda n: [7][random.randrange(n)]).laws([(1,), (4,)])[4,]
    assert (outcomes[0], chances, calls) == (7, [0.25, 0.75], 0)
    assert isinstance(outcomes[1], Raised) and (outcomes[1].kind, outcomes[1].start) == (IndexError, (4,))


def test_a_function_that_seeds_is_sampled_unless_its_law_without_the_seed_is_asked_for():
    coin = RandomFunction(lambda: random.Random(1).randrange(2))
    assert coin.seeds() and not RandomFunction(random.random).seeds()
    assert coin.laws([()], 10, confirming=10)[()] == ([0], [1], 10)
    assert coin.laws([()], 10, confirming=10, despite_seeds=True)[()] == ([0, 1], [0.5, 0.5], 0)


@pytest.mark.parametrize("unused", [1, 10**5])
def test_the_same_draws_from_another_start_show_where_else_to_look(unused):
    def pay(cash):
        random.randrange(unused)
        cost = random.randint(1, 6)
        return cash - cost - (cash == cost == 4)

    def further(start, branches):
        return [(cost,) for left, replay in branches if replay((cost := 100 - left,)) != 0]

    found = RandomFunction(pay).laws([(100,)], 200, confirming=50, further=further)
    assert list(found) == [(100,), (4,)] and bool(found[4,].calls) == (unused > 1)
    assert 0 not in found[4,].outcomes
