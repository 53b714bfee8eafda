"""An inequality between polynomials in non-negative variables and roots, and the moves that reduce it to others.

A cone stands for all points with non-negative coordinates that meet its `facts`. Every move returns cones such that, if
the target holds on each of them, it holds on this one.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, combinations, product
from math import comb, gcd, lcm, prod
from typing import NamedTuple

import flint

from ...theory.terms.term import Term, add, signed_terms
from .goal import Goal, require
from .normal.context import Context, context_of
from .normal.polynomial import (
    NO_POWER,
    Form,
    Monomial,
    Rational,
    collected,
    common_powers,
    form_term,
    ordered,
    rational_gcd,
    summands,
)
from .normal.signs import NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, raised

Poly = flint.fmpz_mpoly  # Its generators are the roots, outermost first, and then the variables.

_MAX_GENERATORS = 14
_MAX_UNSIGNED = 6
_MAX_DEGREE = 240
_MAX_PRODUCTS = 10**8


class Inequality(NamedTuple):
    """`poly` is at least zero, or above it."""

    poly: Poly
    strict: bool

    def negated(self) -> "Inequality":
        return Inequality(-self.poly, not self.strict)


class Root(NamedTuple):
    radicand: Poly
    degree: int


@dataclass(frozen=True)
class Cone:
    target: Inequality
    facts: tuple[Inequality, ...]
    roots: tuple[Root, ...]
    nonzero: frozenset[frozenset[int]]  # In each of these sets of generators, at least one is positive.

    @property
    def generators(self) -> tuple[Poly, ...]:
        return self.target.poly.context().gens()

    @property
    def variables(self) -> range:
        return range(len(self.roots), len(self.generators))

    def shows(self, inequality: Inequality) -> bool:
        """No coefficient is negative and, if need be, some term is positive at every point."""
        if min(inequality.poly.coeffs(), default=0) < 0:
            return False
        if not inequality.strict:
            return True
        terms = {frozenset(i for i, n in enumerate(powers) if n) for powers in inequality.poly.monoms()}
        return all(any(term <= support for term in terms) for support in self._supports())

    def _supports(self) -> Iterator[frozenset[int]]:
        """The sets of generators that can be the positive ones."""
        sure = frozenset(i for group in self.nonzero if len(group) == 1 for i in group)
        open_ = sorted(frozenset(chain(*self.nonzero)) - sure)
        subsets = (sure.union(chosen) for size in range(len(open_) + 1) for chosen in combinations(open_, size))
        return (support for support in subsets if all(support & group for group in self.nonzero))

    def showing(self, poly: Poly, strict: bool) -> "Cone":
        """With whole powers of roots multiplied out, and squares and other harmless factors left off."""
        for generator, (radicand, degree) in zip(self.generators, self.roots, strict=False):
            poly %= generator**degree - radicand
        require(poly.total_degree() <= _MAX_DEGREE, "the degree is too high")
        unit, factors = poly.factor_squarefree()
        open_ = [(f, n) for f, n in factors if (strict or n % 2) and not self.shows(Inequality(f, strict))]
        rest = prod((f ** (2 - n % 2) for f, n in open_), start=poly.context().constant((unit > 0) - (unit < 0)))
        return replace(self, target=Inequality(rest, strict))

    def split(self, i: int, j: int, p: int, q: int) -> tuple["Cone", "Cone"]:
        """Where variable i is at least p/q times variable j, and where it is less."""
        require(i != j and i in self.variables and j in self.variables and min(p, q) > 0, "there is no such split")
        less = self._beyond(j, i, q, p)
        return self._beyond(i, j, p, q), replace(less, nonzero=less.nonzero | {frozenset({j})})

    def _beyond(self, i: int, j: int, p: int, q: int) -> "Cone":
        images = list(self.generators)
        images[i], images[j] = images[i] + p * images[j], q * images[j]
        nonzero = frozenset(group | {j} if i in group else group for group in self.nonzero)
        return replace(self.composed(images), nonzero=nonzero)

    def composed(self, images: list[Poly]) -> "Cone":
        target, *facts = (Inequality(poly.compose(*images), strict) for poly, strict in (self.target, *self.facts))
        roots = tuple(Root(radicand.compose(*images), degree) for radicand, degree in self.roots)
        return Cone(target, tuple(facts), roots, self.nonzero)

    def contradicting(self, k: int) -> "Cone":
        """The cone is empty if one of its facts is false throughout."""
        require(0 <= k < len(self.facts), "there is no such fact")
        return replace(self, target=self.facts[k].negated())

    def components(self, k: int) -> list[Poly]:
        """The target as a sum of two or three parts, by the exponent of root k."""
        require(0 <= k < len(self.roots), "there is no such root")
        poly, degree = self.target.poly, self.roots[k].degree
        terms = poly.to_dict()
        step = gcd(degree, *(int(powers[k]) for powers in terms))
        count = 3 if degree // step % 3 == 0 else 2
        parts = ({m: c for m, c in terms.items() if m[k] // step % count == r} for r in range(count))
        return [poly.context().from_dict(part) for part in parts]

    def termwise(self, k: int, main: int) -> list["Cone"]:
        parts = self.components(k)
        require(0 <= main < len(parts), "there is no such part")
        return [self.showing(part, self.target.strict and i == main) for i, part in enumerate(parts)]

    def by_norm(self, k: int, main: int) -> list["Cone"]:
        """For x >= 0, x + y + z has the sign of x^3 + y^3 + z^3 - 3xyz or a better one, as x + y has of x^2 - y^2."""
        parts = self.components(k)
        require(0 <= main < len(parts), "there is no such part")
        require(len(self.target.poly) ** len(parts) <= _MAX_PRODUCTS, "the norm is too large")
        x, y, *z = parts[main:] + parts[:main]
        norm = x**3 + y**3 + z[0] ** 3 - 3 * x * y * z[0] if z else x * x - y * y
        return [self.showing(x, False), self.showing(norm, self.target.strict)]


class Ring:
    """The bases of some normal forms, as polynomials in their atoms and roots."""

    def __init__(self, context: Context, powers: Iterable[tuple[Term, Rational | int]]) -> None:
        self.context = context
        self.seen: dict[Term, int] = {}  # Inner bases first, each with the degree of the root that is taken of it.
        for base, exponent in powers:
            self._visit(base, exponent)
        self.rooted = [base for base in reversed(self.seen) if self.seen[base] > 1]
        self.atoms = [base for base in self.seen if base not in context.normal.polynomials and base.value is None]
        count = max(1, len(self.rooted) + len(self.atoms))
        require(count <= _MAX_GENERATORS, "there are too many variables and roots")
        self.ring = flint.fmpz_mpoly_ctx.get(("x", count), "lex")

    def _visit(self, base: Term, exponent: Rational | int) -> None:
        require(abs(exponent.numerator) <= _MAX_DEGREE >= exponent.denominator, "the degree is too high")
        for part in summands(self.context.normal.polynomials.get(base, {})) if base not in self.seen else ():
            for inner, n in ordered(part.powers):
                self._visit(inner, n)
        self.seen[base] = lcm(self.seen.get(base, 1), int(exponent.denominator))

    def poly(self, base: Term) -> Poly:
        if base in self.atoms:
            return self.ring.gen(len(self.rooted) + self.atoms.index(base))
        terms = self.context.normal.polynomials.get(base) or {frozenset(): base.value}
        require(all(c is not None and c.denominator == 1 for c in terms.values()), "a coefficient is not whole")
        return sum((int(c or 0) * self.monomial(powers) for powers, c in terms.items()), self.ring.constant(0))

    def monomial(self, powers: Monomial) -> Poly:
        total = self.ring.constant(1)
        for base, n in powers:
            factor, whole = self.poly(base), int(n // 1)
            require(len(total) * comb(len(factor) + whole - 1, whole) <= _MAX_PRODUCTS, "a product is too large")
            total *= factor**whole
            if n % 1:
                total *= self.ring.gen(self.rooted.index(base)) ** int(n % 1 * self.seen[base])
        return total


def term_forms(context: Context, term: Term) -> list[Form]:
    """The normal form of each term of a sum. Adding them up is left to FLINT, which is far quicker at it."""
    return [context.normal.form(part) for part in signed_terms(term)]


def tidied(context: Context, term: Term) -> Term:
    return add(*map(form_term, term_forms(context, term)))


def numerator(goal: Goal) -> tuple[Ring, Poly]:
    """A polynomial that has the sign which the goal asks for only where its gap does."""
    context = context_of(goal)
    parts = collected(term_forms(context, goal.relation.gap))
    common, unit = common_powers(parts), rational_gcd(parts.values())
    terms = [(int(form.coefficient / unit), _quotient(form.powers, common)) for form in summands(parts)]
    harmless = POSITIVE if goal.relation.is_strict else NONNEGATIVE
    factors = [
        (b, n) for b, n in ordered(frozenset(common.items())) if not raised(context.base_signs(b), n) <= harmless
    ]
    assumed = (base for fact in goal.given for base, _ in ordered(context.normal.form(fact.gap).powers))
    whole = [(base, 1) for base in (*dict(factors), *filter(context.normal.polynomials.get, assumed))]
    ring = Ring(context, [*(item for _, powers in terms for item in ordered(powers)), *whole])
    total = sum((c * ring.monomial(powers) for c, powers in terms), ring.ring.constant(0))
    return ring, prod((ring.poly(base) ** (2 if n % 2 == 0 else 1) for base, n in factors), start=total)


def _quotient(powers: Monomial, common: dict[Term, Rational]) -> Monomial:
    own = dict(powers)
    return frozenset((base, n) for base in own | common if (n := own.get(base, NO_POWER) - common.get(base, 0)))


def cones_of(goal: Goal) -> list[Cone]:
    """One cone for each choice of the signs that are not evident. Each atom of the normal form is a variable."""
    require(goal.relation.is_inequality, "this is for inequalities")
    context, strict, (ring, target) = context_of(goal), goal.relation.is_strict, numerator(goal)
    signs = {base: context.base_signs(base) for base in ring.seen}
    sums = [base for base in ring.seen if base in context.normal.polynomials and signs[base] <= NONNEGATIVE]
    whole = Cone(
        Inequality(target, strict),
        tuple(Inequality(ring.poly(base), signs[base] <= NONZERO) for base in sums),
        tuple(Root(ring.poly(base), ring.seen[base]) for base in ring.rooted),
        frozenset(frozenset({i}) for i, base in enumerate(ring.rooted + ring.atoms) if signs[base] <= NONZERO),
    )
    ways = [(1,) if signs[x] <= NONNEGATIVE else (-1,) if signs[x] <= NONPOSITIVE else (1, -1) for x in ring.atoms]
    require(prod(map(len, ways)) <= 2**_MAX_UNSIGNED, "too many signs are unknown")
    flips = ([1] * (len(whole.generators) - len(ways)) + list(choice) for choice in product(*ways))
    orthants = (whole.composed([way * x for way, x in zip(flip, whole.generators, strict=True)]) for flip in flips)
    return [_with_evident_facts(cone).showing(*cone.target) for cone in orthants]


def _with_evident_facts(cone: Cone) -> Cone:
    """A fact with no negative coefficient says at most that one of its generators is positive."""
    plain = [fact for fact in cone.facts if cone.shows(Inequality(fact.poly, False))]
    sums = (poly for poly, strict in plain if strict and not poly(*[0] * len(cone.generators)))
    groups = {frozenset(i for i, n in enumerate(poly.degrees()) if n > 0) for poly in sums}
    return replace(cone, facts=tuple(f for f in cone.facts if f not in plain), nonzero=cone.nonzero | groups)
