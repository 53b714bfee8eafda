"""Both sides of a theorem on one instance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, SupportsFloat

from ....numerics.certified.arb import fraction
from ....numerics.certified.interval import Interval
from ....numerics.certified.rounding import outward
from ....theory.terms.claim import Claim
from ....theory.terms.relation import Relation
from ....theory.terms.term import num


def _text(interval: Interval) -> str:
    return "[{}, {}]".format(*outward(interval, 8))


def _size(interval: Interval) -> float:
    return float(abs(interval).hi)


@dataclass(frozen=True)
class CrossCheck:
    """An uncertified value, from torch or mpmath, that must be within `atol + rtol * |enclosure|` of an enclosure."""

    label: str
    estimate: SupportsFloat
    enclosure: Interval
    rtol: float
    atol: float = 0.0

    @property
    def agrees(self) -> bool:
        margin = self.atol + self.rtol * _size(self.enclosure)
        return float(self.enclosure.lo) - margin <= float(self.estimate) <= float(self.enclosure.hi) + margin

    def __str__(self) -> str:
        return f"{self.label} gives {float(self.estimate):.12g}, but the enclosure is {_text(self.enclosure)}"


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

    @property
    def violation(self) -> Claim | None:
        """The comparison of exact ends that shows the sides to be in the wrong order."""
        pairs = [(self.value, self.bound), (self.bound, self.value)][: 1 + (self.relation == "==")]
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
        return f"{self.label}: " * bool(self.label) + f"left side {_text(self.value)}, right side {_text(self.bound)}"
