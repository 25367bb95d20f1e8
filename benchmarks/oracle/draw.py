"""Random values of each declared type."""

from __future__ import annotations

import math
from collections.abc import Callable
from random import Random

from benchmarks.oracle.arrays import Array, Axis, IllFormed, Number, build, diagonal, inverse, mp
from benchmarks.oracle.syntax import Uncovered

ENTRIES: dict[str, Callable[[Random, float], Number]] = {
    "real": lambda rng, spread: mp.mpf(rng.uniform(-spread, spread)),
    "positive": lambda rng, spread: mp.mpf(rng.uniform(0.05, spread)),
    "nonnegative": lambda rng, spread: mp.mpf(rng.uniform(0.05, spread)),
    "probability": lambda rng, _: mp.mpf(rng.uniform(0.02, 0.98)),
    "binary": lambda rng, _: rng.randint(0, 1),
    "natural": lambda rng, _: rng.randint(0, 4),
    "integer": lambda rng, _: rng.randint(-3, 4),
}


def draw(kind: str, axes: list[Axis], rng: Random, spread: float) -> Array:
    lengths = [1 if axis is None else len(axis) for axis in axes]
    if kind in ENTRIES:
        return build([ENTRIES[kind](rng, spread) for _ in range(math.prod(lengths))], *axes)
    if kind == "row":
        return draw("real", axes, rng, spread).T
    if kind in ("onehot", "simplex"):
        rows = [_distribution(kind, lengths[-1], rng) for _ in range(math.prod(lengths[:-1]))]
        return build([entry for row in rows for entry in row], *axes)
    if kind in ("symmetric", "posdef", "orthogonal"):
        return _matrix(kind, draw("real", axes * 2, rng, spread), rng)
    raise Uncovered("an unknown type")


def _distribution(kind: str, count: int, rng: Random) -> list[Number]:
    if kind == "onehot":
        return rng.sample([1] + [0] * (count - 1), count)
    weights = [ENTRIES["probability"](rng, 1) for _ in range(count)]
    return [weight / sum(weights) for weight in weights]


def _matrix(kind: str, seed: Array, rng: Random) -> Array:
    free, unit = seed.data, diagonal([1] * len(seed.data), seed.axes[0]).data
    if kind == "symmetric":
        return Array(free + free.T, seed.axes)
    if kind == "posdef":
        return Array(free @ free.T + unit * mp.mpf(0.25), seed.axes)
    skew = free - free.T
    rotation = (unit - skew) @ inverse(Array(unit + skew, seed.axes)).data  # Cayley's transform
    rotation[0] *= rng.choice((-1, 1))
    return Array(rotation, seed.axes)


def smooth(seed: str, arguments: list[Number]) -> Number:
    """One function for each seed: a constant, a wave and a hyperbola, each along a direction of its own."""
    rng = Random(seed)
    wave, slope = (sum((x * rng.uniform(-1.5, 1.5) for x in arguments), mp.mpf(rng.random())) for _ in "12")
    return rng.uniform(-1, 1) + rng.uniform(1, 2) * mp.sin(wave) + rng.uniform(-0.5, 0.5) * mp.hypot(1, slope)


def check_arguments(given: list[Array], wanted: list[Array]) -> None:
    if [value.shape for value in given] != [value.shape for value in wanted]:
        raise IllFormed("arguments")
