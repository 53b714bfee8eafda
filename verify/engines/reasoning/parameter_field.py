"""The parameters of a goal: samples of their values, and exact arithmetic on the formulas in them.

The scalar normal form factors each sum and looks for its sign, which is too slow for elimination. Here each part that
is not rational is a variable of its own, and the samples tell where that hides a zero.
"""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce
from operator import mul as times
from typing import Any

import flint

from ....theory.terms.relation import FALSE, Relation
from ....theory.terms.term import ZERO, Term, add, mul, num
from ...kernel.goal import Goal
from ...kernel.normal.context import context_for
from ...kernel.normal.polynomial import Form, atom, form_term, rational_term, summands
from ..toolkit.samples import Point, points_of, values

Poly = Any  # An `fmpq_mpoly`.
_ROUNDING = 1e-9
_LEAST_SIZE = 1e-30


class Parameters:
    """The values that the parameters may take."""

    def __init__(self, given: tuple[Relation, ...], integers: frozenset[str], terms: Iterable[Term]) -> None:
        self.given, self.context = given, context_for(given, integers)
        mention = add(ZERO, *dict.fromkeys(term for term in terms if term.free))
        self.points = points_of(Goal(given, Relation(mention, "==", mention) if mention.free else FALSE, integers))
        self._floats: dict[tuple[Term, int], float] = {}
        self._may_vanish: dict[Term, bool] = {}

    def at(self, term: Term, point: Point) -> float:
        if term.value is not None:
            return float(term.value)
        if (term, id(point)) not in self._floats:
            x = next(values(term, [point]))
            self._floats[term, id(point)] = 0.0 if x.is_finite() and x.contains(0) else float(x)
        return self._floats[term, id(point)]

    def breaking(self, term: Term) -> list[Point]:
        """The samples at which the term is negative."""
        return [point for point, x in zip(self.typical, values(term, self.typical), strict=False) if x < 0]

    def zeros(self, term: Term) -> Iterable[bool]:
        return (x.contains(0) for x in values(term, self.typical))

    def may_vanish(self, term: Term) -> bool:
        if term not in self._may_vanish:
            self._may_vanish[term] = any(self.zeros(term))
        return self._may_vanish[term]

    @cached_property
    def typical(self) -> list[Point]:
        """The samples that are nearest to size 1 and farthest from any bound come first, as floats tell most there."""
        gaps = [list(values(fact.gap, self.points)) for fact in self.given if fact.is_inequality]

        def oddness(i: int) -> float:
            sizes = (*self.points[i].values(), *(gap[i] for gap in gaps if i < len(gap)))
            return sum(math.log(abs(float(x)) + _LEAST_SIZE) ** 2 for x in sizes)

        return [self.points[i] for i in sorted(range(len(self.points)), key=oddness)]


@dataclass(frozen=True, eq=False)
class Ratio:
    """In lowest terms."""

    top: Poly
    bottom: Poly

    @staticmethod
    def of(top: Poly, bottom: Poly) -> "Ratio":
        shared = top.gcd(bottom) * bottom.leading_coefficient()
        return Ratio(top / shared, bottom / shared)

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def __add__(self, other: "Ratio") -> "Ratio":
        return Ratio.of(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def __neg__(self) -> "Ratio":
        return Ratio(-self.top, self.bottom)

    def __sub__(self, other: "Ratio") -> "Ratio":
        return self + -other

    def __mul__(self, other: "Ratio") -> "Ratio":
        return Ratio.of(self.top * other.top, self.bottom * other.bottom)

    def __truediv__(self, other: "Ratio") -> "Ratio":
        return Ratio.of(self.top * other.bottom, self.bottom * other.top)

    @property
    def size(self) -> int:
        return sum(len(poly) + int(poly.total_degree()) for poly in (self.top, self.bottom))


class Field:
    """It holds these terms, and has `spare` more variables for unknowns."""

    def __init__(self, parameters: Parameters, terms: Iterable[Term], spare: int = 0) -> None:
        self.parameters, self._normal = parameters, parameters.context.normal
        self._roots: dict[Term, int] = {}  # The variable for a base is this root of it.
        for term in terms:
            self._notice(self._normal.form(term))
        self._meanings = [form_term(atom(base, Fraction(1, n))) for base, n in self._roots.items()]
        self._ring: Any = flint.fmpq_mpoly_ctx.get(("x", len(self._roots) + spare + 1))
        self._variables = dict(zip(self._roots, self._ring.gens(), strict=False))
        self.spare = range(len(self._roots), len(self._roots) + spare)
        self.zero, self.one = self.number(0), self.number(1)

    def _is_sum(self, base: Term, exponent: Any) -> bool:
        return base in self._normal.polynomials and exponent.denominator == 1

    def _notice(self, form: Form) -> None:
        for base, exponent in sorted(form.powers, key=hash):
            if self._is_sum(base, exponent):
                for part in summands(self._normal.polynomials[base]):
                    self._notice(part)
            else:
                self._roots[base] = math.lcm(self._roots.get(base, 1), int(exponent.denominator))

    def whole(self, poly: Poly) -> Ratio:
        return Ratio(poly, self._ring.constant(1))

    def number(self, value: Any) -> Ratio:
        return self.whole(self._ring.constant(flint.fmpq(int(value.numerator), int(value.denominator))))

    def unknown(self, place: int) -> Ratio:
        return self.whole(self._ring.gen(place))

    def __call__(self, term: Term) -> Ratio:
        return self._of_form(self._normal.form(term))

    def _of_form(self, form: Form) -> Ratio:
        factors = [self.number(form.coefficient)]
        for base, exponent in form.powers:
            if self._is_sum(base, exponent):
                ratio, n = sum(map(self._of_form, summands(self._normal.polynomials[base])), self.zero), int(exponent)
            else:
                ratio, n = self.whole(self._variables[base]), int(exponent * self._roots[base])
            top, bottom = (ratio.top, ratio.bottom) if n > 0 else (ratio.bottom, ratio.top)
            factors.append(Ratio(top ** abs(n), bottom ** abs(n)))
        return reduce(times, factors, self.one)

    def written(self, poly: Poly) -> Term:
        def monomial(degrees: Sequence[int], c: Any) -> Term:
            powers = (x if n == 1 else x ** int(n) for x, n in zip(self._meanings, degrees, strict=False) if n)
            return mul(*([] if c == 1 else [rational_term(c)]), *powers)

        return add(*(monomial(*term) for term in poly.terms()))

    def term(self, ratio: Ratio) -> Term:
        return self._normal.simplified(self.written(ratio.top) / self.written(ratio.bottom)) if ratio else num(0)

    def _summands_at(self, poly: Poly, point: Point) -> list[float]:
        xs = [self.parameters.at(meaning, point) for meaning in self._meanings]
        return [
            float(c) * math.prod(x for x, n in zip(xs, degrees, strict=False) for _ in range(int(n)))
            for degrees, c in poly.terms()
        ]

    def _poly_at(self, poly: Poly, point: Point) -> float:
        parts = self._summands_at(poly, point)
        return 0.0 if abs(sum(parts)) <= _ROUNDING * sum(map(abs, parts)) else sum(parts)

    def at(self, ratio: Ratio, point: Point) -> float:
        return self._poly_at(ratio.top, point) / (self._poly_at(ratio.bottom, point) or math.nan)

    def is_zero(self, ratio: Ratio) -> bool:
        """At every sample."""
        if not ratio or self._poly_at(ratio.top, self.parameters.typical[0]):
            return not ratio
        return all(self.parameters.zeros(self.written(ratio.top)))

    def may_vanish(self, poly: Poly) -> bool:
        factors = (self.written(factor) for factor, _ in poly.factor()[1])
        return any(map(self.parameters.may_vanish, factors))


Affine = Mapping[Hashable, Ratio]  # The coefficient of each unknown, and under None the constant.


@dataclass(frozen=True)
class Family:
    """The solutions of some linear equations: each unknown that they fix, in terms of the free ones."""

    field: Field
    unknowns: tuple[Hashable, ...]  # Equations are solved for the earlier ones if they can be.
    fixed: Mapping[Hashable, Affine]

    @property
    def free(self) -> list[Hashable]:
        return [unknown for unknown in self.unknowns if unknown not in self.fixed]

    def __getitem__(self, unknown: Hashable) -> Affine:
        return self.fixed.get(unknown, {unknown: self.field.one})

    def _put(self, line: Affine, known: Mapping[Hashable, Affine]) -> Affine:
        if known.keys().isdisjoint(line):
            return line
        found: dict[Hashable, Ratio] = {}
        for unknown, c in line.items():
            for other, own in known.get(unknown, {unknown: self.field.one}).items():
                found[other] = found[other] + c * own if other in found else c * own
        return {unknown: c for unknown, c in found.items() if not self.field.is_zero(c)}

    def with_zero(self, *lines: Affine) -> "Family | None":
        fixed = dict(self.fixed)
        for line in lines:
            line = {unknown: c for unknown, c in self._put(line, fixed).items() if not self.field.is_zero(c)}
            options = [unknown for unknown in self.unknowns if unknown in line]
            if not options and line:
                return None
            if options:
                chosen = min(options, key=lambda unknown: line[unknown].size)
                solved = {chosen: {other: -c / line[chosen] for other, c in line.items() if other != chosen}}
                fixed = {unknown: self._put(value, solved) for unknown, value in fixed.items()} | solved
        return Family(self.field, self.unknowns, fixed)
