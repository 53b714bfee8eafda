"""The independent check of a counterexample, in mpmath."""

from typing import Any

from ....numerics.certified.arb import arb, precision
from ....numerics.certified.balls import ball_program
from ....theory.terms.relation import Relation
from ....theory.terms.term import has_binder, subterms

# mpmath works with integers as long as its arguments' exponents.
_MPMATH_RANGE = arb(2) ** 20_000
_TOLERANCE, _RADII = 1e-30, 1000  # Relative to the sizes of the parts, and to the radius of the enclosure.


def mpmath_disagrees(relation: Relation, bits: int) -> bool:
    """Whether mpmath gives a side a finite value far outside Arb's enclosure. It has no say on sums or integrals."""
    from ....numerics.search.reference import reference_value

    digits = bits // 3 + 50
    for side in (side for side in relation.sides if not side.free and not has_binder(side)):
        with precision(bits):
            parts = ball_program(*subterms(side))({})
            if not all(abs(part) < _MPMATH_RANGE for part in parts):
                continue
            value: Any = reference_value(side, digits=digits)
            if value is not None:
                sign, mantissa, exponent, _ = value._mpf_
                distance = abs(arb((int(-mantissa if sign else mantissa), int(exponent))) - parts[-1])
                if distance > _TOLERANCE * sum(map(abs, parts)) + _RADII * parts[-1].rad():
                    return True
    return False
