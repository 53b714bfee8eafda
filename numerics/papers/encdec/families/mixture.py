"""Sums of products of damped waves, as targets. They meet the hypotheses by construction, and have closed forms."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import comb

from .....theory.errors import InputError
from .....theory.terms.term import Term, add, call, mul, num, sym
from ..target import Target

MAX_POWER = 2
# The box in which targets are screened: a product's weight, then the fields of each of its two modes.
LOWER, UPPER = (-1.0, *(1.25, 0.0, 0.0, 0.0) * 2), (1.0, *(4.0, MAX_POWER, 2.0, 1.0) * 2)


@dataclass(frozen=True, order=True)
class Mode:
    """x^power exp(-rate x) cos(frequency x), or with a sine if `odd`, at x = beta times the time."""

    rate: Fraction
    power: int = 0
    frequency: Fraction = Fraction(0)
    odd: bool = False

    def __post_init__(self) -> None:
        # With these, distinct modes are linearly independent.
        if self.power < 0 or self.frequency < 0 or (self.odd and not self.frequency):
            raise InputError(f"a mode needs a power and a frequency that are not negative, and no sin(0): {self}")

    def at(self, time: Term, beta: Fraction) -> list[Term]:
        """Its factors."""

        def times(factor: Fraction) -> Term:
            return time if factor * beta == 1 else factor * beta * time

        wave = [call("sin" if self.odd else "cos", times(self.frequency))] * bool(self.frequency)
        powers = [times(Fraction(1)) ** self.power if self.power > 1 else times(Fraction(1))] * bool(self.power)
        return [*powers, call("exp", -times(self.rate)), *wave]


Product = tuple[Fraction, Mode, Mode]


@dataclass(frozen=True)
class Mixture:
    """rho(t, s) is the sum of weight * first(t) * second(s). Every rate exceeds 1, so (34) and (35) hold."""

    products: tuple[Product, ...]
    alpha: int = 1
    beta: Fraction = Fraction(1)

    def __post_init__(self) -> None:
        if not self.products or any(mode.rate <= 1 for _, *modes in self.products for mode in modes):
            raise InputError("a mixture needs at least one product, and every rate above 1")

    def rho(self, t: Term = sym("t"), s: Term = sym("s")) -> Term:  # noqa: B008
        return add(
            *(
                mul(*[num(weight)] * (weight != 1), *first.at(t, self.beta), *second.at(s, self.beta))
                for weight, first, second in self.products
            )
        )

    @property
    def target(self) -> Target:
        return Target.of([self.rho()], self.alpha, self.beta)

    def __str__(self) -> str:
        return f"{self.rho()} with alpha = {self.alpha}, beta = {self.beta}"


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


def nearest_mixture(row: Sequence[float], alpha: int) -> Mixture:
    """From a point of the box for each product to a target with small denominators."""

    def exact(value: float) -> Fraction:
        return Fraction(round(64 * value), 64)

    def mode(rate: float, power: float, frequency: float, odd: float) -> Mode:
        return Mode(exact(rate), round(power), exact(frequency), bool(round(odd) and exact(frequency)))

    parts = [row[start : start + len(LOWER)] for start in range(0, len(row), len(LOWER))]
    return Mixture(tuple((exact(part[0]), mode(*part[1:5]), mode(*part[5:])) for part in parts), alpha)
