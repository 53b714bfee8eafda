"""From any counterexample to one that a reader can check by hand."""

import math
from collections.abc import Iterator
from fractions import Fraction

from ....numerics.certified.arb import Ball, precision
from ....theory.terms.term import Term, num
from ..toolkit.points.region import Axis, balls_of, resolved
from ..toolkit.simple_numbers import nearest_fraction, rounded, scientific
from .inspection import Finding, Inspector

_SMALL = [num(Fraction(x)) for x in (0, 1, -1, 2, -2, 3, 0.5, -0.5, 4, 5, 6, 7, 8, 9, 10, -3, 100)]
_DIGITS = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 18, 22, 27, 33, 42, 55, 70)
_MAX_WORK = 150
_EXPONENT_DIVISORS = (100, 30, 10, 5, 3, 2, 1.5, 1.2, 1)


def _simpler(axis: Axis, x: Ball) -> Iterator[Term]:
    yield from _SMALL
    yield from (bound.value for bound in axis.bounds if not bound.strict)
    if abs(x) > 0 and abs(magnitude := float(abs(x).log_base(10))) < 1e200:
        ladder = {round(math.copysign(1, magnitude)) * 10**k for k in range(31) if 10**k < abs(magnitude)}
        ladder |= {round(magnitude / k) for k in _EXPONENT_DIVISORS if abs(magnitude) < 1e6}
        yield from (scientific(1 if x > 0 else -1, exponent) for exponent in sorted(ladder, key=abs))
    for digits in _DIGITS:
        yield from (rounded(x, digits, rounding) for rounding in (round, math.floor, math.ceil))
        if digits == 2 and abs(x) < 100 and (ratio := nearest_fraction(x, 12)):
            yield num(ratio)
        if digits == 4:
            yield from axis.marks


def shrink(finding: Finding, inspect: Inspector) -> Finding:
    """One variable at a time, for as long as the statement still fails. Exact coincidences are left as they are."""
    limit, bits = inspect.work + _MAX_WORK, max(finding.bits, 512) if finding.bits > 64 else finding.bits
    for axis in [axis for axis in inspect.region.axes if not axis.solutions] * 2:
        with precision(bits):
            values = list(dict.fromkeys(_simpler(axis, balls_of(finding.choice)[axis.name])))
        present = finding.choice[axis.name]
        for value in values:
            if value is present or inspect.work > limit:
                break
            if len(str(value)) <= len(str(resolved(finding.choice)[axis.name] if present.free else present)):
                found = inspect(finding.choice | {axis.name: value}, bits)
                if found.status == finding.status:
                    finding = found
                    break
    return finding
