"""Polynomials whose variables are terms and whose exponents are rational."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache, reduce
from typing import NamedTuple, SupportsInt

import flint
from gmpy2 import gcd, lcm, mpq, mpz

from ....theory.terms.term import E, Term, add, call, div, mul, num, power

Rational = mpq
Exact = mpq | mpz | Fraction | int
Monomial = frozenset[tuple[Term, Rational]]
Polynomial = dict[Monomial, Rational]

UNIT: Monomial = frozenset()
NO_POWER = mpq(0)
_MAX_FACTORED_DEGREE = 60
_MAX_FACTORED_TERMS = 1000
_SMOOTH_BITS = 16


class Form(NamedTuple):
    """A rational number times powers of bases. A base is an atom or an irreducible polynomial in atoms."""

    coefficient: Rational
    powers: Monomial = UNIT

    @property
    def value(self) -> Rational | None:
        return None if self.powers else self.coefficient

    def scaled(self, factor: Exact) -> "Form":
        return Form(self.coefficient * factor, self.powers if factor else UNIT)

    def split(self, is_chosen: Callable[[Term, Rational], bool]) -> "tuple[Form, Form]":
        """Two factors: the number with the powers that are not chosen, and the chosen powers."""
        chosen = frozenset(item for item in self.powers if is_chosen(*item))
        return Form(self.coefficient, self.powers - chosen), monic(chosen)


def monic(powers: Monomial) -> Form:
    return Form(mpq(1), powers)


def atom(base: Term, exponent: Exact = 1) -> Form:
    return monic(frozenset({(base, mpq(exponent))}))


def is_alternating(base: Term) -> bool:
    """Whether the base is (-1)^k, which is 1 or -1 wherever it is defined."""
    return base.op == "pow" and base.args[0].value == -1


def rational_term(value: Exact) -> Term:
    return num(Fraction(int(value.numerator), int(value.denominator)))


@lru_cache(maxsize=65536)
def _order(base: Term) -> tuple[int, str]:
    return base.size, str(base)


def ordered(powers: Monomial) -> list[tuple[Term, Rational]]:
    return sorted(powers, key=lambda item: _order(item[0]))


def _monomial_order(powers: Monomial) -> list[tuple[tuple[int, str], Rational]]:
    return [(_order(base), exponent) for base, exponent in reversed(ordered(powers))]


def _power_term(base: Term, exponent: Rational) -> Term:
    if exponent == 1:
        return base
    if base is E:
        return call("exp", rational_term(exponent))
    return call("sqrt", base) if exponent * 2 == 1 else power(base, rational_term(exponent))


@lru_cache(maxsize=65536)
def form_term(form: Form) -> Term:
    top = [_power_term(base, exponent) for base, exponent in ordered(form.powers) if exponent > 0]
    bottom = [_power_term(base, -exponent) for base, exponent in ordered(form.powers) if exponent < 0]
    size = abs(form.coefficient)
    numerator = mul(*top) if size.numerator == 1 else mul(int(size.numerator), *top)
    bottom = bottom if size.denominator == 1 else [num(int(size.denominator)), *bottom]
    term = div(numerator, mul(*bottom)) if bottom else numerator
    return -term if form.coefficient < 0 else term


def summands(polynomial: Polynomial) -> list[Form]:
    """In a fixed order, the most complicated first."""
    return [Form(polynomial[powers], powers) for powers in sorted(polynomial, key=_monomial_order, reverse=True)]


def polynomial_term(polynomial: Polynomial) -> Term:
    return add(*map(form_term, sorted(summands(polynomial), key=lambda form: form.coefficient < 0)))


def collected(forms: Iterable[Form]) -> Polynomial:
    total: Polynomial = {}
    for coefficient, powers in forms:
        total[powers] = total.get(powers, 0) + coefficient
    return {powers: coefficient for powers, coefficient in total.items() if coefficient}


def common_powers(monomials: Iterable[Monomial]) -> dict[Term, Rational]:
    """The least exponent of each base, where it is not zero."""
    tables = [dict(powers) for powers in monomials]
    least = {base: min(table.get(base, NO_POWER) for table in tables) for base in set[Term]().union(*tables)}
    return {base: exponent for base, exponent in least.items() if exponent}


def rational_gcd(values: Iterable[Exact]) -> Rational:
    return reduce(lambda a, b: mpq(gcd(a.numerator, b.numerator), lcm(a.denominator, b.denominator)), values, mpq(0))


def primitive(polynomial: Polynomial) -> tuple[Rational, Polynomial]:
    """A number, and the rest: coprime integer coefficients, the leading one positive."""
    content = rational_gcd(polynomial.values())
    content = content if polynomial[max(polynomial, key=_monomial_order)] > 0 else -content
    return content, {powers: coefficient / content for powers, coefficient in polynomial.items()}


def factored(polynomial: Polynomial) -> tuple[Rational, list[tuple[Polynomial, int]]]:
    """A number and primitive factors with their multiplicities, for non-negative exponents."""
    content, polynomial = primitive(polynomial)
    units: dict[Term, Rational] = {}
    for powers in polynomial:
        for base, exponent in powers:
            units[base] = rational_gcd((units.get(base, 1), exponent))
    bases = sorted(units, key=_order)
    dense = {
        tuple(int(table.get(base, 0) / units[base]) for base in bases): int(coefficient)
        for table, coefficient in zip(map(dict, polynomial), polynomial.values(), strict=True)
    }
    if not 1 < max(map(sum, dense)) <= _MAX_FACTORED_DEGREE or len(dense) > _MAX_FACTORED_TERMS:
        return content, [(polynomial, 1)]

    def monomial(degrees: Iterable[SupportsInt]) -> Monomial:
        return frozenset((base, units[base] * int(n)) for base, n in zip(bases, degrees, strict=True) if n)

    ring = flint.fmpq_mpoly_ctx.get(("x", len(bases)))
    unit, found = ring.from_dict(dense).factor()
    content *= mpq(int(unit.p), int(unit.q))
    factors: list[tuple[Polynomial, int]] = []
    for factor, multiplicity in found:
        scale, rest = primitive({monomial(degrees): mpq(int(c.p), int(c.q)) for degrees, c in factor.terms()})
        content *= scale ** int(multiplicity)
        factors.append((rest, int(multiplicity)))
    return content, factors


def prime_powers(value: Exact) -> list[tuple[Term, Rational]]:
    """A positive rational as powers of primes. A large factor may be left composite."""
    parts = ((value.numerator, 1), (value.denominator, -1))
    factors = ((p, n * way) for part, way in parts for p, n in flint.fmpz(int(part)).factor_smooth(_SMOOTH_BITS, 0))
    return [(num(int(p)), mpq(int(n))) for p, n in factors]
