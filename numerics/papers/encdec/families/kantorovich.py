"""Theorem 4.1 on targets that are only integrable: they jump, and their tails fall like powers.

The model is (30)-(32), and its polynomial q is Kantorovich's: the Bernstein polynomial of the means of R on an m by m
grid. Taking it never raises an L1 norm. For a step at u = a it errs by the mean of |S/m - a|, where S is binomial, and
that is at most 2a and at most sqrt(a (1 - a)/m). A profile is a mixture of steps, which gives the `modulus`.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

import mpmath
import numpy as np

from .....theory.errors import InputError
from ....certified.arb import arb, arb_poly, precision
from ....certified.array import Array
from ....certified.interval import Interval
from ..diagonal import diagonal_bits
from ..model import MAX_WIDTH, leading_factors
from .cell_means import chebyshev_cells
from .inner_products import working_precision

CELLS = 512
# As a share of the products' norms. In the ranges below, float64 has each of the cells' masses to 1e-11 of its norm.
_ROUNDING = 2.0**-24
_LARGEST = 32


def height(x: Array, delay: Any, rate: Any, exponent: Any) -> Array:
    """A profile at x, or at its delay if that is later. This and the next two take NumPy's arrays or torch's."""
    return (1 + rate / exponent * (x - delay).clip(min=0)) ** -exponent


def mass_beyond(x: Array, delay: Any, rate: Any, exponent: Any) -> Array:
    return height(x, delay, rate, exponent) * (exponent / rate + (x - delay).clip(min=0)) / (exponent - 1)


def step_error(u: Array, width: int) -> Array:
    """A bound on the L1 error for a step at u of height 1/u. It falls as u rises."""
    return ((1 / u - 1).clip(min=0) / width).clip(max=4) ** 0.5


@dataclass(frozen=True)
class Decay:
    """0 until it jumps to 1 at the delay. It falls first at the given rate, and in the end like t^-exponent."""

    delay: Fraction
    rate: Fraction
    exponent: Fraction

    def __post_init__(self) -> None:
        sizes = self.delay + 1, self.rate, self.exponent - 1
        if self.delay < 0 or not all(1 / _LARGEST <= size <= _LARGEST for size in sizes):
            raise InputError(f"a profile's delay, rate or exponent is out of range: {self}")

    def text(self, time: str) -> str:
        if not self.delay:
            return f"(1 + {self.rate / self.exponent}*{time})^(-{self.exponent})"
        return f"[{time} > {self.delay}]*(1 + {self.rate / self.exponent}*({time} - {self.delay}))^(-{self.exponent})"

    @property
    def floats(self) -> tuple[float, float, float]:
        return float(self.delay), float(self.rate), float(self.exponent)

    @property
    def norm(self) -> float:
        return float(self.exponent / self.rate / (self.exponent - 1))

    def masses(self, ends: Array) -> Array:
        """On the cells from u = 0 to each of these ends in turn, where u = exp(-t)."""
        return np.diff(mass_beyond(-np.log(ends), *self.floats), prepend=0)

    def variations(self, ends: Array) -> Array:
        """The integrals of u |dR| = |f + f'| dt on those cells, without the jump. f + f' changes sign at most once."""
        delay, rate, exponent = self.floats
        times, turn = -np.log(ends), np.array(delay + exponent * max(0, 1 - 1 / rate))
        late, early, at_turn = (
            mass_beyond(x, *self.floats) - height(x, *self.floats)
            for x in (np.maximum(times, turn), np.minimum(times, turn), turn)
        )
        return np.diff(abs(late) + abs(early - at_turn), prepend=0)


@dataclass(frozen=True)
class RoughKernel:
    """rho(t, s) is the sum of weight * first(t) * second(s)."""

    products: tuple[tuple[Fraction, Decay, Decay], ...]

    def __str__(self) -> str:
        return " + ".join(f"({weight})*{f.text('t')}*{g.text('s')}" for weight, f, g in self.products)


@dataclass(frozen=True, eq=False)
class BernsteinModel:
    """Entry (j, k) of a channel's block of P Q is the mass that it gives to b_j(t) b_k(s).

    b_k is the density m C(m - 1, k) u^(k + 1) (1 - u)^(m - 1 - k), a sum of exp(-t), ..., exp(-m t).
    """

    P: Array
    Q: Array

    @property
    def blocks(self) -> list[Array]:
        return np.hsplit(self.Q, self.Q.shape[1] // len(self.P))

    def diagonal_value(self, t: Fraction, s: Fraction) -> Interval:
        """The first channel's kernel, from the diagonal form (32)."""
        width = len(self.P)

        def value(masses: Array, time: Fraction) -> Any:
            scaled = [arb(mass) * (width * math.comb(width - 1, k)) for k, mass in enumerate(masses)]
            # With x = 1/u, the sum is u^m times a polynomial in x - 1.
            powers = arb_poly(scaled[::-1])(arb_poly([-1, 1])).coeffs()
            step = (-arb(time.numerator) / time.denominator).exp()
            return sum((coefficient * step ** (width - j) for j, coefficient in enumerate(powers)), arb(0))

        with precision(diagonal_bits(width) + 64):
            pairs = zip(self.P.T, self.blocks[0], strict=True)
            return Interval.of(sum((value(p, t) * value(q, s) for p, q in pairs), arb(0)))

    def reference_value(self, t: Fraction, s: Fraction) -> Any:
        """The same from the densities, by mpmath."""
        width = len(self.P)

        def values(rows: Array, time: Fraction) -> list[Any]:
            u = mpmath.exp(-mpmath.mpf(time.numerator) / time.denominator)
            densities, odds = [width * u * (1 - u) ** (width - 1)], u / (1 - u)
            for k in range(1, width):
                densities.append(densities[-1] * odds * (width - k) / k)
            return [mpmath.fdot(row.tolist(), densities) for row in rows]

        with working_precision():
            return mpmath.fdot(values(self.P.T, t), values(self.blocks[0], s))


def kantorovich_model(channels: Sequence[RoughKernel], width: int) -> BernsteinModel:
    """The coding size is the number of profiles in t, or the width if that is less."""
    if not 1 <= width <= MAX_WIDTH:
        raise InputError(f"the width must be from 1 to {MAX_WIDTH}, not {width}")
    ends, firsts = np.arange(1, width + 1) / width, {f: None for channel in channels for _, f, _ in channel.products}
    frame = np.linalg.qr(np.array([f.masses(ends) for f in firsts]).T).Q
    blocks = [
        sum(float(weight) * np.outer(f.masses(ends) @ frame, g.masses(ends)) for weight, f, g in channel.products)
        for channel in channels
    ]
    p, q = leading_factors(np.hstack(blocks), len(firsts))
    return BernsteinModel(frame @ p, q)


@lru_cache(maxsize=16)
def binomial_steps(trials: int, cells: int = CELLS) -> Array:
    """Entry (k, c) is the rise over cell c of the chance of more than k successes, each of which has the chance u."""
    ends, counts = chebyshev_cells(cells)[0][:-1], np.arange(trials, 0, -1)[:, None]
    logs = np.array([math.log(math.comb(trials, k)) for k in range(trials)]).reshape(-1, 1)
    chances = np.exp(logs + counts * np.log(ends) + (trials - counts) * np.log(ends[::-1]))
    return np.diff(chances.cumsum(axis=0)[::-1], prepend=0, append=1)


def _enclosure(low: float, high: float, size: float) -> Interval:
    return Interval(arb(max(0.0, float(low - _ROUNDING * size))), arb(float(high + _ROUNDING * size)))


def modulus(channels: Sequence[RoughKernel], width: int) -> Interval:
    """A bound on the error of the model, which tends to 0 as the width grows, by dominated convergence."""
    ends = chebyshev_cells(CELLS)[0]
    at_ends = step_error(ends, width)
    weights = np.array([at_ends, np.append(2, at_ends[:-1])])

    def one_sided(profile: Decay) -> Array:
        return weights @ profile.variations(ends) + step_error(np.exp(-np.array(float(profile.delay))), width)

    products = [(abs(float(weight)), f, g) for channel in channels for weight, f, g in channel.products]
    low, high = sum((size * (one_sided(f) * g.norm + f.norm * one_sided(g)) for size, f, g in products), np.zeros(2))
    return _enclosure(low, high, sum(size * (1 + f.norm) * (1 + g.norm) for size, f, g in products))


def _profile_factor(profile: Decay, weight: float = 1) -> Array:
    """Its norm; its L1 distance from its means, taking 0 on the cell that holds the tail; and its masses."""
    ends, lengths = chebyshev_cells(CELLS)
    masses = profile.masses(ends)
    # On a cell, a function is within half the length times its variation of its mean.
    spread = (lengths[1:] / ends[:-1] / 2) @ profile.variations(ends)[1:] + masses[0]
    if profile.delay:
        spread += lengths.max() / 2 * math.exp(profile.delay)
    return np.concatenate([abs(weight) * np.array([profile.norm, spread]), weight * masses])


def _model_factors(rows: Array) -> Array:
    """The same for sums of the densities, whose masses are in the rows."""
    width, lengths = rows.shape[1], chebyshev_cells(CELLS)[1]
    steps = binomial_steps(width)
    spreads = width * abs(np.diff(rows)) @ (binomial_steps(width - 1) @ lengths) / 2 + abs(rows) @ steps[:, 0]
    return np.column_stack([abs(rows).sum(axis=1), spreads, rows @ steps])


def rough_error(channels: Sequence[RoughKernel], model: BernsteinModel) -> Interval:
    """The L1 norm of rho less the model's kernel, from the masses of their difference on cells. Channels add."""
    low = high = size = 0.0
    decoded = _model_factors(model.P.T)
    for channel, block in zip(channels, model.blocks, strict=True):
        left = np.vstack([*(_profile_factor(f, float(weight)) for weight, f, _ in channel.products), decoded])
        right = np.vstack([*(_profile_factor(g) for _, _, g in channel.products), _model_factors(-block)])
        masses = abs(left[:, 2:].T @ right[:, 2:])
        low += masses.sum()
        high += masses[1:, 1:].sum() + left[:, 1] @ right[:, 0] + left[:, 0] @ right[:, 1]
        size += float(left[:, 0] @ right[:, 0])
    return _enclosure(low, high, size)
