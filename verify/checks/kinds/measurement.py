"""Both sides of a theorem on one instance."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal, SupportsFloat, TypeGuard

from ....numerics.certified.arb import arb, fraction, precision
from ....numerics.certified.interval import Interval
from ....numerics.certified.rounding import outward
from ....theory.terms.claim import Claim
from ....theory.terms.relation import Relation
from ....theory.terms.term import num

_COMPARISON_BITS, _SHOWN_DIGITS = 1024, 12


def _text(interval: Interval, digits: int = 8) -> str:
    return "[{}, {}]".format(*outward(interval, digits))


def _size(interval: Interval) -> float:
    return float(abs(interval).hi)


def is_multiprecision(estimate: object) -> TypeGuard[Any]:
    return hasattr(estimate, "_mpf_")


@dataclass(frozen=True)
class CrossCheck:
    """An uncertified value, from torch or mpmath, that must be within `atol + rtol * |enclosure|` of an enclosure.

    An mpmath number is compared as it is, with all its digits.
    """

    label: str
    estimate: SupportsFloat
    enclosure: Interval
    rtol: float
    atol: float = 0.0
    digits: int = 0  # If set, the whole enclosure must be that near, so that a wide one confirms nothing.

    @staticmethod
    def to_digits(
        label: str, estimate: SupportsFloat, enclosure: Interval, digits: int = 30, scale: float = 0.0
    ) -> "CrossCheck":
        """Agreement to `digits` of the value's size plus `scale`, which is for values that cancel."""
        return CrossCheck(label, estimate, enclosure, 10.0**-digits, 10.0**-digits * scale, digits)

    @property
    def _exact(self) -> Interval:
        if isinstance(self.estimate, Fraction | int):
            return Interval.of(self.estimate)
        return Interval.of(arb(self.estimate if is_multiprecision(self.estimate) else float(self.estimate)))

    @property
    def agrees(self) -> bool:
        with precision(_COMPARISON_BITS):
            if not self._exact.is_bounded:
                return False
            if not self.enclosure.is_bounded:
                return not self.digits
            distance, margin = abs(self._exact - self.enclosure), self.atol + self.rtol * abs(self.enclosure).hi
            return not (distance.hi if self.digits else distance.lo) > margin

    def __str__(self) -> str:
        shown = max(_SHOWN_DIGITS, self.digits + 2)
        with precision(_COMPARISON_BITS):
            value = self._exact.lo.str(shown, radius=False) if self._exact.is_bounded else float(self.estimate)
            wanted = f", and they should agree to {self.digits} digits" if self.digits else ""
            return f"{self.label} gives {value}, but the enclosure is {_text(self.enclosure, shown)}{wanted}"


@dataclass(frozen=True)
class Measurement:
    """Enclosures of the two sides of `value <= bound`, or of `value == bound`.

    Enclosures cannot show that sides are equal, so an identity, or a bound that is attained, counts as holding when the
    sides are known to `tolerance` times their size. A violation is always one that the enclosures establish.
    """

    value: Interval
    bound: Interval
    relation: Literal["<=", "=="] = "<="
    label: str = ""  # Which inequality this is, where an instance has several.
    cross_checks: Sequence[CrossCheck] = ()
    tolerance: float = 1e-9
    certain: bool = True  # False for confidence intervals, which can support a theorem but never refute it.
    quantities: Mapping[str, Interval] = field(default_factory=dict)  # What the sides were computed from, by name.

    @property
    def violation(self) -> Claim | None:
        """The comparison of exact ends that shows the sides to be in the wrong order."""
        pairs = [(self.value, self.bound)]
        if self.relation == "==":
            pairs.append((self.bound, self.value))
        for high, low in pairs:
            if high.is_bounded and low.is_bounded and high.total and low.total and high.lo > low.hi:
                return Claim((Relation(num(fraction(high.lo)), ">", num(fraction(low.hi))),))
        return None

    @property
    def holds(self) -> bool:
        if not (self.value.is_bounded and self.bound.is_bounded and self.value.total and self.bound.total):
            return False
        gap = self.value - self.bound
        excess = float((abs(gap) if self.relation == "==" else gap).hi)
        return self.violation is None and excess <= self.tolerance * max(_size(self.value), _size(self.bound))

    @property
    def ratio(self) -> float | None:
        """The largest that value/bound can be, if the bound is positive."""
        ratio = float((self.value / self.bound).hi) if self.bound.lo > 0 else math.nan
        return ratio if math.isfinite(ratio) else None

    def __str__(self) -> str:
        sides = f"left side {_text(self.value)}, right side {_text(self.bound)}"
        return f"{self.label}: {sides}" if self.label else sides
