"""Stand-ins for `random` and `numpy.random` that take their choices from the tape.

They are in place only inside `steering`, so a student's own simulation runs at full speed. Whatever they do not
understand goes to the real generator, with the tape switched off.
"""

import copy
import math
import random
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator, RandomState, default_rng

from doublesix.checking._steering.search import swapped
from doublesix.checking._steering.tape import MOST_DRAWS, Uniform, tape

_WHOLE = (int, np.integer)
_NUMPY_SEED, _START = np.random.seed, random.Random.__init__


def _many(draw: Callable[[], Any], size: Any) -> Any:
    count = size if type(size) is int else math.prod(np.atleast_1d(size).tolist())
    if count > MOST_DRAWS:
        raise ValueError("too many draws to follow")
    drawn = np.array([draw() for _ in range(count)])
    return drawn if type(size) is int else drawn.reshape(size)


def _whole(low: int, high: int, kind: Callable[[Any], Any]) -> Callable[[], Any]:
    values = range(low, high)
    if not values:
        raise ValueError("an empty range")
    return lambda: kind(values[tape.pick(len(values))])


def _integers(low: Any, high: Any = None, size: Any = None, dtype: Any = np.int64, endpoint: bool = False) -> Any:
    low, high = (0, low) if high is None else (low, high)
    draw = _whole(low, high + endpoint, np.dtype(dtype).type)
    return draw() if size is None else _many(draw, size)


def _randint(low: Any, high: Any = None, size: Any = None, dtype: Any = int) -> Any:
    if size is None and dtype is int:
        return (_whole(0, low, int) if high is None else _whole(low, high, int))()
    return _integers(low, high, size, dtype)


def _dealer(items: Any, replace: bool = True, p: Any = None) -> Callable[[], Any]:
    """A function that draws one of the items."""
    if not 0 < len(items) <= 10_000:
        raise ValueError("not a short list")
    left = list(range(len(items))) if p is None else [i for i in range(len(items)) if p[i]]

    def draw() -> Any:
        total = 1 if p is None or replace else sum(p[i] for i in left)
        at = tape.pick(len(left), p and [p[i] / total for i in left])
        return items[left[at] if replace else left.pop(at)]

    return draw


def _choice(a: Any, size: Any = None, replace: bool = True, p: Any = None) -> Any:
    items = range(a) if isinstance(a, _WHOLE) else np.asarray(a)
    if p is not None:
        p = [float(chance) for chance in p]
        if len(p) != len(items) or min(p) < 0 or not abs(sum(p) - 1) < 1e-8:
            raise ValueError("NumPy has the last word on these chances")
    if size is not None and not replace and np.prod(size) > len(items):
        raise ValueError("too few to choose from")
    draw = _dealer(items, replace, p)
    return draw() if size is None else _many(draw, size)


def _shuffle(x: Any) -> None:
    before = copy.copy(x)
    draw = _dealer(before, replace=False)
    if len(x) > MOST_DRAWS:
        raise ValueError("too many draws to follow")
    x[:] = [draw() for _ in before]
    tape.shuffled.append((x, before))


def _permutation(x: Any) -> Any:
    return _choice(x, x if isinstance(x, _WHOLE) else len(x), replace=False)


def _uniform(low: float = 0.0, high: float = 1.0, size: Any = None) -> Any:
    if size is None:
        return Uniform() * (high - low) + low
    # Comparing an array's element gives a NumPy truth value, and two of those add up to True, not to 2.
    return _many(lambda: Uniform(np.float64(1)) * (high - low) + low, size)


def _seed(seed: Any = None, *_: Any, **named: Any) -> None:
    tape.seeded |= seed is not None or any(value is not None for value in named.values())


_NUMPY: dict[str, Callable[..., Any]] = {
    "integers": _integers,
    "randint": _randint,
    "random_integers": lambda low, high, size=None: _randint(low, high + 1, size),
    "choice": _choice,
    "shuffle": _shuffle,
    "permutation": _permutation,
    "uniform": _uniform,
    "random": lambda size=None: _uniform(size=size),
    "random_sample": lambda size=None: _uniform(size=size),
    "rand": lambda *shape: _uniform(size=shape or None),
    "seed": _seed,
    "set_state": _seed,
}
_PYTHON: dict[str, Callable[..., Any]] = {
    # Every other method of `random.Random` is written in terms of these.
    "_randbelow": tape.pick,
    "choice": lambda seq: _dealer(seq)(),
    "getrandbits": lambda bits: tape.pick(2**bits),
    "random": Uniform,
    "shuffle": _shuffle,
    "seed": _seed,
    "setstate": _seed,
}


def _method(real: Callable[..., Any], steered: Callable[..., Any] | None) -> Callable[..., Any]:
    def method(self: Any, /, *args: Any, **named: Any) -> Any:
        if tape.on and steered:
            try:
                return steered(*args, **named)
            except Exception:  # unusual or wrong arguments: the real method knows what to do, or what to say
                pass
        tape.on = False
        return real(self, *args, **named)

    method.__name__ = real.__name__
    return method


def _start(self: random.Random, x: Any = None) -> None:
    """A new `Random` is really seeded, since it may outlive the tape, and would otherwise give only zeros."""
    on, tape.on = tape.on, False
    _START(self, x)
    tape.on = on
    _seed(x)


def _steered(kind: type) -> type:
    """A subclass, since NumPy's own classes cannot be changed."""
    draws = {name: real for name, real in vars(kind).items() if callable(real) and not name.startswith("_")}

    def start(self: Any, seed: Any = None) -> None:
        if tape.on:
            _seed(seed)
        kind.__init__(self, seed)  # type: ignore[misc]

    methods = {name: _method(real, _NUMPY.get(name)) for name, real in draws.items()}
    return type(kind.__name__, (kind,), methods | {"__init__": start})


_Generator, _RandomState = _steered(Generator), _steered(RandomState)
_fresh = _Generator(np.random.PCG64(0))


def _default_rng(seed: Any = None) -> Any:
    if not tape.on:
        return default_rng(seed)
    if not isinstance(seed, Generator):
        _seed(seed)
    return _fresh


def _substitute(value: Any, twins: dict[int, Any]) -> Any:
    kind = type(value)
    if kind is Generator or kind is RandomState:
        if id(value) not in twins:
            twin = _Generator(value.bit_generator) if kind is Generator else _RandomState(value._bit_generator)
            twins[id(value)] = twin
        return twins[id(value)]
    for real, stand_in in (default_rng, _default_rng), (Generator, _Generator), (RandomState, _RandomState):
        if value is real:
            return stand_in
    if value is _NUMPY_SEED:
        return _numpy_seed
    if kind.__name__ in ("method", "builtin_function_or_method"):
        owner = value.__self__
        if type(owner) in (Generator, RandomState, random.Random, random.SystemRandom):
            return getattr(_substitute(owner, twins), value.__name__)
    return value


def _numpy_seed(seed: Any = None) -> None:
    (_seed if tape.on else _NUMPY_SEED)(seed)


@contextmanager
def steering(function: Callable[..., Any]) -> Iterator[None]:
    """Send the draws of `function` to the tape, however it has imported or stored its generators.

    If that fails, the tape is not `ready`, and no call is followed.
    """
    twins: dict[int, Any] = {}
    with ExitStack() as undo:
        with suppress(Exception):
            for kind in random.SystemRandom, random.Random:
                methods = {name: _method(getattr(kind, name), steered) for name, steered in _PYTHON.items()}
                for name, method in (methods | {"__init__": _start}).items():
                    real = vars(kind).get(name)
                    undo.callback(*((setattr, kind, name, real) if real else (delattr, kind, name)))
                    setattr(kind, name, method)
            substitute = partial(_substitute, twins=twins)
            undo.enter_context(swapped(function, substitute, vars(random), vars(np.random)))
            undo.callback(setattr, tape, "ready", False)
            tape.ready = True
        yield
