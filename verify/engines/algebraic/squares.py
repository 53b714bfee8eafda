"""Sums of squares times products of hypotheses: which products, which monomials, and the identity that results."""

from collections.abc import Iterator
from itertools import combinations, combinations_with_replacement
from math import comb, prod
from typing import Any

import flint
from gmpy2 import mpq

from ....theory.terms.relation import Relation
from ....theory.terms.term import ZERO, Term, mul
from ...kernel.cones import Ring
from ...kernel.goal import Goal
from ...kernel.normal.context import context_of
from ...kernel.normal.polynomial import Form, atom, ordered, rational_term
from ...kernel.normal.signs import NONNEGATIVE, POSITIVE
from ...kernel.rules.polynomials import sum_of_squares
from ..toolkit.coefficients import total
from ..toolkit.open_factors import Core, core_of
from .gram import Block, Poly, cost, decompose
from .race import Chain, Pausable
from .recognition import constraints, fits_floats

_MAX_BASIS = 130  # Before it is pruned.
_MAX_PRODUCTS = 70
_MAX_COST = 2500
_EXTRA_DEGREES = 3
_PAIRS_PER_UNIT = 30


class _Problem:
    def __init__(self, goal: Goal, core: Core) -> None:
        self.goal, self.core, self.context = goal, core, context_of(goal)
        known = constraints(goal)
        terms = [*core.summands, *(term for constraint in known for term in constraint.terms)]
        self.source = Ring(self.context, [item for term in terms for item in ordered(term.powers)])
        self.generators = [atom(base, mpq(1, self.source.seen[base])) for base in self.source.rooted]
        self.generators += map(atom, self.source.atoms)
        self.ring: Any = flint.fmpq_mpoly_ctx.get(("x", len(self.generators)), "deglex")
        self.target = self._poly(core.summands)
        roots = dict(zip(self.source.rooted, self.ring.gens(), strict=False))
        self.signed = [(self._poly(c.terms), Relation(c.gap, c.op, ZERO)) for c in known if c.op != "=="]
        self.signed += [(root, self._sign(self._term(root))) for root in roots.values()]
        self.null = [(self._poly(c.terms), Relation(c.gap, "==", ZERO)) for c in known if c.op == "=="]
        self.null += [(r ** self.source.seen[b] - self._poly([atom(b)]), None) for b, r in roots.items()]
        polys = [self.target, *(poly for poly, _ in (*self.signed, *self.null))]
        self.is_homogeneous = all(len({sum(monomial) for monomial in poly.monoms()}) == 1 for poly in polys)

    def _poly(self, terms: Any) -> Poly:
        parts = (
            self.ring.from_dict(self.source.monomial(t.powers).to_dict()) * flint.fmpq(str(t.coefficient))
            for t in terms
        )
        return sum(parts)

    def _term(self, poly: Poly) -> Term:
        normal = self.context.normal
        return total(
            normal.product(
                Form(mpq(str(c))), *(normal.power(x, mpq(int(n))) for x, n in zip(self.generators, powers, strict=True))
            )
            for powers, c in poly.terms()
        )

    def _sign(self, term: Term) -> Relation:
        return Relation(term, ">" if self.context.signs(term) == POSITIVE else ">=", ZERO)

    def _monomials(self, degree: int) -> list[Poly]:
        """The highest first, so that a constant comes last and makes a square of its own."""
        degrees = range(degree, degree - 1 if self.is_homogeneous else -1, -1)
        chosen = (factors for d in degrees for factors in combinations_with_replacement(self.ring.gens(), d))
        return [prod(factors, start=self.ring.constant(1)) for factors in chosen]

    def _products(self, degree: int) -> list[tuple[Poly, tuple[Relation, ...]]]:
        found = []
        for size in range(min(len(self.signed), degree) + 1):
            if size > 1 and len(found) + comb(len(self.signed), size) > _MAX_PRODUCTS:
                break
            for chosen in combinations(self.signed, size):
                weight: Poly = prod((poly for poly, _ in chosen), start=self.ring.constant(1))
                left = degree - weight.total_degree()
                if left >= 0 and not (self.is_homogeneous and left % 2):
                    found.append((weight, tuple(fact for _, fact in chosen)))
        return found

    def multipliers(self) -> Iterator[tuple[Poly, int]]:
        """Positive multipliers of the target, each with the degree of the identity to look for."""
        one, degree, gens = self.ring.constant(1), int(self.target.total_degree()), self.ring.gens()
        yield one, degree
        is_orthant = all(self.context.form_signs(x) <= NONNEGATIVE for x in self.generators)
        raising: Poly = sum(gens) if is_orthant else sum(x * x for x in gens)
        raising += not self.is_homogeneous
        for extra in range(1, _EXTRA_DEGREES):
            if not self.is_homogeneous and (self.signed or self.null):
                yield one, degree + extra
            power, left = divmod(extra, int(raising.total_degree()))
            if not left and self.context.signs(self._term(raising)) == POSITIVE:
                yield raising**power, degree + extra

    def solve(self, multiplier: Poly, degree: int) -> Pausable[Chain]:
        count = len(self.generators) - self.is_homogeneous
        if comb(count + degree // 2, count) > _MAX_BASIS:
            return None
        target, products = self.target * multiplier, self._products(degree)
        leading = [self.ring.term(exp_vec=poly.monomial(0)) for poly, _ in self.null]
        blocks = [
            Block(w, [m for m in self._monomials((degree - int(w.total_degree())) // 2) if all(m % x for x in leading)])
            for w, _ in products
        ]
        free = [
            (m, h, fact)
            for h, fact in self.null
            if (d := degree - int(h.total_degree())) >= 0
            for m in self._monomials(d)
        ]
        yield sum(len(block.pairs) for block in blocks) // _PAIRS_PER_UNIT
        blocks = _pruned(blocks, [target, *(m * h for m, h, _ in free)])
        if cost(blocks) > _MAX_COST:
            return None
        unit = max(map(abs, target.coeffs()))
        found = yield from decompose(target / unit, blocks, [m * h for m, h, _ in free])
        if found is None:
            return None
        parts = [
            (rational_term(c * unit) if root == 1 else mul(rational_term(c * unit), self._term(root) ** 2), facts)
            for (_, facts), squares in zip(products, found[0], strict=True)
            for c, root in squares
        ]
        for _, fact in self.null:
            weight = sum(
                (c * unit * m for c, (m, _, own) in zip(found[1], free, strict=True) if own is fact), 0 * target
            )
            parts += [(self._term(weight), (fact,))] if fact else []
        scale = self.context.normal.simplified(self.core.weight / self._term(multiplier))
        return (sum_of_squares(self.goal, scale=scale, parts=tuple(parts)),)


def _pruned(blocks: list[Block], others: list[Poly]) -> list[Block]:
    """Drop a monomial whose square gives a term that nothing else can cancel."""
    present = {monomial for poly in others for monomial in poly.monoms()}
    entries = [
        (k, i, j, list((block.weight * block.basis[i] * block.basis[j]).terms()))
        for k, block in enumerate(blocks)
        for i, j in block.pairs
    ]
    dropped: set[tuple[int, int]] = set()
    while True:
        entries = [entry for entry in entries if not {(entry[0], entry[1]), (entry[0], entry[2])} & dropped]
        signs: dict[Any, set[int]] = {}
        for _, i, j, terms in entries:
            for monomial, c in terms:
                signs.setdefault(monomial, set()).update(
                    {1, -1} if i != j or monomial in present else {1 if c > 0 else -1}
                )
        lonely = {(k, i) for k, i, j, terms in entries if i == j and any(len(signs[m]) == 1 for m, _ in terms)}
        if not lonely:
            return [
                Block(b.weight, [m for i, m in enumerate(b.basis) if (k, i) not in dropped])
                for k, b in enumerate(blocks)
            ]
        dropped |= lonely


def squares(goal: Goal) -> Pausable[Chain]:
    core = core_of(goal)
    if core is None or not core.term.free:
        return None
    if not fits_floats(*core.summands, *(term for known in constraints(goal) for term in known.terms)):
        return None
    problem = _Problem(goal, core)
    for multiplier, degree in problem.multipliers():
        if steps := (yield from problem.solve(multiplier, degree)):
            return steps
    return None
