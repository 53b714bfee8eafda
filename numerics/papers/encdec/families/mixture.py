"""Sums of products of damped waves, as targets. They meet the hypotheses by construction, and have closed forms."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import comb
from typing import NamedTuple

import numpy as np

from .....theory.errors import InputError
from .....theory.terms.term import Term, add, call, mul, num, sym
from ....certified.array import Array
from ..target import Target


@dataclass(frozen=True, order=True)
class Mode:
    """y^power exp(-rate y) cos(frequency y), or with a sine if `odd`, where y = beta t - delay > 0; and 0 before that.

    With a delay it has exactly power - 1 continuous derivatives, or one more if it is odd.
    """

    rate: Fraction
    power: int = 0
    frequency: Fraction = Fraction(0)
    odd: bool = False
    delay: Fraction = Fraction(0)

    def __post_init__(self) -> None:
        # With these, distinct modes are linearly independent.
        if min(self.power, self.frequency, self.delay) < 0 or (self.odd and not self.frequency):
            raise InputError(f"a mode needs a power, a frequency and a delay of at least 0, and no sin(0): {self}")

    def at(self, time: Term, beta: Fraction) -> list[Term]:
        """Its factors."""

        def times(factor: Fraction) -> Term:
            scaled = time if factor * beta == 1 else factor * beta * time
            return scaled - factor * self.delay if self.delay else scaled

        factors = [call("exp", -times(self.rate))]
        if self.power:
            base = call("max", times(Fraction(1)), num(0)) if self.delay else times(Fraction(1))
            factors.insert(0, base**self.power if self.power > 1 else base)
        if self.frequency:
            factors.append(call("sin" if self.odd else "cos", times(self.frequency)))
        return factors


Product = tuple[Fraction, Mode, Mode]


@dataclass(frozen=True)
class Mixture:
    """rho(t, s) is the sum of weight * first(t) * second(s). It meets (34) and (35), as every rate exceeds 1."""

    products: tuple[Product, ...]
    alpha: int = 1
    beta: Fraction = Fraction(1)

    def __post_init__(self) -> None:
        if not self.products or any(mode.rate <= 1 for _, *modes in self.products for mode in modes):
            raise InputError("a mixture needs at least one product, and every rate above 1")
        if any(mode.delay and mode.power <= self.alpha for _, *modes in self.products for mode in modes):
            raise InputError(f"a delayed mode needs a power above alpha = {self.alpha}, to be smooth enough")

    def rho(self, t: Term = sym("t"), s: Term = sym("s")) -> Term:  # noqa: B008
        terms = []
        for weight, first, second in self.products:
            factors = [*first.at(t, self.beta), *second.at(s, self.beta)]
            terms.append(mul(*factors) if weight == 1 else mul(num(weight), *factors))
        return add(*terms)

    @property
    def target(self) -> Target:
        return Target.of([self.rho()], self.alpha, self.beta)

    def __str__(self) -> str:
        return f"{self.rho()} with alpha = {self.alpha}, beta = {self.beta}"


class Row(NamedTuple):
    """Channels over common modes: channel i is the sum of weights[i, j, k] * firsts[j](t) * seconds[k](s)."""

    firsts: list[Mode]
    seconds: list[Mode]
    weights: Array  # Of fractions.
    alpha: int

    @staticmethod
    def of(channels: Sequence[Mixture]) -> "Row":
        products = [(i, *product) for i, channel in enumerate(channels) for product in channel.products]
        firsts = list(dict.fromkeys(first for _, _, first, _ in products))
        seconds = list(dict.fromkeys(second for _, _, _, second in products))
        weights = np.full((len(channels), len(firsts), len(seconds)), Fraction(0))
        for i, weight, first, second in products:
            weights[i, firsts.index(first), seconds.index(second)] += weight
        return Row(firsts, seconds, weights, channels[0].alpha)

    def channels(self, beta: Fraction = Fraction(1)) -> list[Mixture]:
        """A channel whose weights are all 0 keeps one product."""
        found = []
        for weights in self.weights:
            products = [(weights[j, k], f, g) for j, f in enumerate(self.firsts) for k, g in enumerate(self.seconds)]
            found.append(Mixture(tuple([p for p in products if p[0]] or products[:1]), self.alpha, beta))
        return found


def monomial(degree: int, alpha: int) -> Mode:
    """The mode whose transform is u^degree."""
    return Mode(Fraction(degree + 1, alpha + 1))


def with_spectrum(values: Sequence[Fraction], alpha: int = 1, beta: Fraction = Fraction(1)) -> Mixture:
    """A target whose R has these singular values. Its modes are orthonormal multiples of u^(alpha + 1)."""
    low = alpha + 1

    def coefficient(n: int, k: int) -> int:
        """Of u^k in the Jacobi polynomial P_n^(0, 2 low)(2u - 1)."""
        return (-1) ** (n - k) * comb(n, k) * comb(n + k + 2 * low, n)

    def weight(i: int, j: int) -> Fraction:
        terms = (
            value * (2 * n + 2 * low + 1) * coefficient(n, i) * coefficient(n, j)
            for n, value in enumerate(values)
            if n >= max(i, j)
        )
        return sum(terms, Fraction(0))

    degrees = range(len(values))
    products = ((weight(i, j), monomial(low + i, alpha), monomial(low + j, alpha)) for i in degrees for j in degrees)
    return Mixture(tuple(products), alpha, beta)
