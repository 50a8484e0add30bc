"""Making a notebook's randomness repeat from run to run, however it is drawn."""

import os
import random
from typing import Any

import numpy as np
from numpy.random import bit_generator


def plant(seed: int) -> None:
    """Seed the shared generators, and give each generator that asks the system for a seed the next of a series."""
    series = random.Random(seed)
    draw, seed_with = series.getrandbits, random.Random.seed

    def seed_random(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed_with(self, draw(128) if a is None else a, version)

    def branch() -> None:
        seed_with(series, draw(128) + 1)
        shared.seed()

    seed_random.__name__ = "seed"
    shared: random.Random = vars(random)["_inst"]
    random.Random.seed = seed_random  # type: ignore[method-assign]
    random.seed = shared.seed
    vars(bit_generator)["randbits"] = lambda bits: draw(bits)
    random.seed()
    np.random.seed()
    if hasattr(os, "register_at_fork"):  # The workers of a pool must not all roll the same dice.
        os.register_at_fork(after_in_parent=lambda: draw(128), after_in_child=branch)
