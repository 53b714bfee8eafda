"""Asymptotic expansions with explicit remainders, valid on a whole ray t >= T.

They bound the tails of series and the ends of improper integrals.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from gmpy2 import mpq

from ..arb import INFINITY, Ball, arb, fmpq
from ..interval import Interval
from .work import spend

Order = tuple[mpq, mpq]  # (p, q) stands for t^p * log(t)^q, so tuples compare as these functions do.
Coefficient = Ball | fmpq | int  # It may depend on parameters, but never on t.
Rate = Mapping[Order, Coefficient]  # The exponential of the sum of these growing terms.

CONSTANT: Order = (mpq(0), mpq(0))
LOGARITHMIC: Order = (mpq(0), mpq(1))
LINEAR: Order = (mpq(1), mpq(0))
NOTHING, UNIT, UP_TO_ONE = Interval.of(0), Interval.of(1), Interval(arb(0), arb(1))
_TRUNCATION_WORK, _TERM_WORK, _SLACK_WORK = 20, 8, 25


class NoExpansionError(ArithmeticError):
    """Nothing is known on this ray; one that starts further out may do."""


def real(exponent: mpq) -> Ball:
    return arb(int(exponent.numerator)) / int(exponent.denominator)


def shifted(order: Order, by: Order, times: int = 1) -> Order:
    return order[0] + times * by[0], order[1] + times * by[1]


def gathered(pairs: Iterable[tuple[Order, Coefficient]]) -> dict[Order, Coefficient]:
    total: dict[Order, Coefficient] = {}
    for order, c in pairs:
        total[order] = total[order] + c if order in total else c
    return {order: c for order, c in total.items() if not c == 0}  # noqa: SIM201 (a ball can be neither == nor !=)


def rate_times(rate: Rate, factor: Coefficient) -> dict[Order, Coefficient]:
    return {order: c * factor for order, c in rate.items()}


class Ray:
    """The half-line t >= `start` >= 3, on which expansions keep `length` terms."""

    def __init__(self, start: int, length: int) -> None:
        self.start, self.length = start, length
        self.log = arb(start).log()
        self._spans: dict[Order, Interval] = {CONSTANT: UNIT}

    def value(self, rate: Rate, order: Order, log: Ball | None = None) -> Ball:
        """A monomial at the start of the ray, or where log(t) is `log`."""
        log = self.log if log is None else log
        exponent = real(order[0]) * log + sum(c * self.value({}, own, log) for own, c in rate.items())
        return exponent.exp() * log ** real(order[1]) if order[1] else exponent.exp()

    def slope(self, rate: Rate, order: Order) -> Interval:
        """The range of t*m'(t)/m(t) for a monomial m."""
        pairs = [(CONSTANT, real(order[0])), ((mpq(0), mpq(-1)), real(order[1]))]
        for (p, q), c in rate.items():
            pairs += [((p, q), c * real(p)), ((p, q - 1), c * real(q))]
        return Expansion(self, {}, gathered(pairs)).range

    def span(self, rate: Rate, order: Order) -> Interval:
        """The range of a monomial."""
        if rate:
            slope, first = self.slope(rate, order), self.value(rate, order)
            low, high = first if slope.lo >= 0 else arb(0), first if slope.hi <= 0 else INFINITY
            return Interval.between(low, high).clamped(arb(0), INFINITY)
        if order not in self._spans:
            p, q = order
            extreme = self.value({}, order, self.log.max(real(-q / p)) if p * q < 0 else None)
            ends = (arb(0), extreme) if order < CONSTANT else (extreme, INFINITY)
            self._spans[order] = Interval.between(*ends)
        return self._spans[order]

    def constant(self, c: Coefficient) -> "Expansion":
        return Expansion(self, {}, gathered([(CONSTANT, fmpq(c) if isinstance(c, int) else c)]))

    def within(self, slack: Interval, order: Order = CONSTANT, rate: Rate | None = None) -> "Expansion":
        """Some function whose ratio to a monomial lies in `slack`."""
        if not (slack.total and slack.is_bounded):
            raise NoExpansionError
        return Expansion(self, rate or {}, {}, (order, slack))

    def truncated(
        self, rate: Rate, terms: Mapping[Order, Coefficient], slacks: list[tuple[Order, Interval]], length: int
    ) -> "Expansion":
        """Everything but the `length` largest terms goes into one remainder."""
        spend(_TRUNCATION_WORK + _TERM_WORK * len(terms) + _SLACK_WORK * len(slacks))
        orders = sorted(terms, reverse=True)
        cut = max([*orders[length : length + 1], *(order for order, _ in slacks)], default=None)
        if cut is None:
            return Expansion(self, rate, terms)
        small = (terms[order] * self.span({}, shifted(order, cut, -1)).ball for order in orders if order <= cut)
        slack = Interval.of(sum(small, arb(0)))
        for order, part in slacks:
            slack += part if order == cut else part * self.span({}, shifted(order, cut, -1))
        if not slack.is_bounded:
            raise NoExpansionError
        return Expansion(self, rate, {order: terms[order] for order in orders if order > cut}, (cut, slack))


@dataclass(frozen=True)
class Expansion:
    """A function that is defined on the ray, and there equals exp(rate) * (terms + rest).

    `rest` is of lower order than every term, and its coefficient varies with t inside its interval.
    """

    ray: Ray
    rate: Rate = field(default_factory=dict)
    terms: Mapping[Order, Coefficient] = field(default_factory=dict)
    rest: tuple[Order, Interval] | None = None

    @property
    def is_zero(self) -> bool:
        return not self.terms and self.rest is None

    @property
    def slacks(self) -> list[tuple[Order, Interval]]:
        return [self.rest] if self.rest else []

    @cached_property
    def envelope(self) -> tuple[Order, Interval]:
        """The leading order, and the range of the function's ratio to that monomial."""
        return self.ray.truncated(self.rate, self.terms, self.slacks, 0).rest or (CONSTANT, NOTHING)

    @cached_property
    def range(self) -> Interval:
        order, ratio = self.envelope
        return ratio * self.ray.span(self.rate, order)

    @property
    def sign(self) -> int:
        """1 or -1 if the function has that sign throughout; otherwise 0."""
        ratio = self.envelope[1]
        return 1 if ratio.lo > 0 else -1 if ratio.hi < 0 else 0

    def scaled(self, c: Coefficient, order: Order = CONSTANT, rate: Rate | None = None) -> "Expansion":
        """Times one term."""
        terms = gathered((shifted(own, order), value * c) for own, value in self.terms.items())
        rest = self.rest and (shifted(self.rest[0], order), self.rest[1] * Interval.of(arb(c)))
        if not arb(c).is_finite():
            raise NoExpansionError
        return Expansion(self.ray, gathered([*self.rate.items(), *(rate or {}).items()]), terms, rest)

    def as_remainder(self, rate: Rate, orders: Iterable[Order]) -> "Expansion | None":
        """The function as a bounded multiple of exp(rate) times the first of `orders` that allows it."""
        own, ratio = self.envelope
        difference = gathered([*self.rate.items(), *rate_times(rate, -1).items()])
        for order in orders:
            span = self.ray.span(difference, shifted(own, order, -1))
            if span.is_bounded:
                return self.ray.within(ratio * span, order, rate)
        return None

    def beneath(self, order: Order) -> list[Order]:
        """Orders at which to try a remainder, the most precise first."""
        return [shifted(order, LINEAR, -gap) for gap in (self.ray.length, 2, 1, 0)]

    def __neg__(self) -> "Expansion":
        return self.scaled(-1)

    def __sub__(self, other: "Expansion") -> "Expansion":
        return self + -other

    def __add__(self, other: "Expansion") -> "Expansion":
        if self.is_zero or other.is_zero:
            return other if self.is_zero else self
        difference = gathered([*self.rate.items(), *rate_times(other.rate, -1).items()])
        if not difference:
            return self._plus(other)
        large, small = (self, other) if arb(difference[max(difference)]).mid() > 0 else (other, self)
        if remainder := small.as_remainder(large.rate, self.beneath(large.envelope[0])):
            return large._plus(remainder)
        orders = {*self.rate, *other.rate}
        rate = gathered((o, max(arb(x.rate.get(o, 0)).upper() for x in (self, other))) for o in orders)
        # A monomial of lower order can still be the larger one at the start of the ray.
        slacks = [(order, ratio * UP_TO_ONE) for order, ratio in (self.envelope, other.envelope)]
        return self.ray.truncated(rate, {}, slacks, 0)

    def _plus(self, other: "Expansion") -> "Expansion":
        terms = gathered([*self.terms.items(), *other.terms.items()])
        return self.ray.truncated(self.rate, terms, self.slacks + other.slacks, self.ray.length)

    def __mul__(self, other: "Expansion") -> "Expansion":
        if self.is_zero or other.is_zero:
            return Expansion(self.ray)
        for a, b in ((self, other), (other, self)):
            if len(a.terms) == 1 and a.rest is None:
                ((order, c),) = a.terms.items()
                return b.scaled(c, order, a.rate)
        spend(3 * len(self.terms) * len(other.terms))
        pairs = (((p + r, q + s), a * b) for (p, q), a in self.terms.items() for (r, s), b in other.terms.items())
        # (A + a)(B + b) = AB + a(B + b) + Ab, for terms A, B and remainders a, b.
        factors = [(self.rest, other.envelope)] if self.rest else []
        if other.rest and self.terms:
            factors.append((other.rest, Expansion(self.ray, {}, self.terms).envelope))
        slacks = [(shifted(a[0], b[0]), a[1] * b[1]) for a, b in factors]
        rate = gathered([*self.rate.items(), *other.rate.items()])
        return self.ray.truncated(rate, gathered(pairs), slacks, self.ray.length)
