"""Partial fractions over linear and quadratic denominators, with symbolic coefficients."""

from .....theory.terms.term import ZERO, Term, mul, substitute
from ....kernel.normal.context import Context
from ..coefficients import coefficients, natural, shape_of


def _residue(term: Term, x: Term, modulus: list[Term], context: Context) -> Term:
    """The polynomial of lower degree that agrees with a rational function at the roots of `modulus`."""
    simplified = context.normal.simplified
    if len(modulus) == 2:
        return simplified(substitute(simplified(term), {x.name: -modulus[0] / modulus[1]}))
    q, p = modulus[0] / modulus[2], modulus[1] / modulus[2]  # So x^2 = -p*x - q.
    shape = shape_of(term, x, context)
    low, high = shape.constant, ZERO
    for base, exponent in shape.powers.items():
        a, b = ZERO, ZERO
        for c in reversed(coefficients(base, x, context) or []):
            a, b = simplified(c - q * b), simplified(a - p * b)
        if not natural(exponent):
            norm = a**2 - p * a * b + q * b**2
            a, b = (a - p * b) / norm, -b / norm
        for _ in range(natural(exponent) or natural(-exponent)):
            low, high = simplified(low * a - q * high * b), simplified(low * b + high * a - p * high * b)
    return low + high * x


def is_rational(term: Term, x: Term, context: Context) -> bool:
    shape = shape_of(term, x, context)
    whole = all((natural(n) or natural(-n)) and coefficients(base, x, context) for base, n in shape.powers.items())
    return whole and not shape.rates and shape.step.value == 1


def partial_fractions(term: Term, x: Term, context: Context) -> list[Term] | None:
    """Fractions with one denominator each, then a polynomial unless it is zero."""
    if not is_rational(term, x, context):
        return None
    fractions: list[Term] = []
    for base, exponent in shape_of(term, x, context).powers.items():
        modulus = coefficients(base, x, context) or []
        for power in range(natural(-exponent), 0, -1):
            if len(modulus) > 3:
                return None
            fraction = context.normal.simplified(_residue(mul(term, base**power), x, modulus, context) / base**power)
            if fraction is not ZERO:
                fractions.append(fraction)
                term = context.normal.simplified(term - fraction)
            if term is ZERO:
                return fractions
    return [*fractions, term] if coefficients(term, x, context) else None
