"""How each constant enters a claim, and how loose a point needs the constants to be."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

from ....numerics.certified.derivative import NoDerivativeError, derivative
from ....theory.terms.claim import Claim
from ....theory.terms.relation import Relation, positive
from ....theory.terms.term import ONE, ZERO, Term, fresh_name, num, substitute, sym
from ...kernel.goal import Goal, RejectedError
from ...kernel.normal.context import context_for
from ..toolkit.samples import observed_signs, points_of


@dataclass(frozen=True)
class Demand:
    """Relation number `link` holds where the looseness of its `factors` is at least `need/supply`.

    A constant's looseness is its value, or one over it if small values are the safe ones. With no factors, it is 1.
    """

    link: int
    need: Term
    supply: Term
    factors: frozenset[str] = frozenset()

    def substitute(self, values: Mapping[str, Term]) -> "Demand":
        return Demand(self.link, substitute(self.need, values), substitute(self.supply, values), self.factors)


def positivity(claim: Claim) -> tuple[Relation, ...]:
    return tuple(positive(sym(constant.name)) for constant in claim.constants)


def direction(claim: Claim, name: str) -> int:
    """1 if a larger value seems to weaken the claim, -1 if a smaller one does, and 0 if neither always does."""
    ones = {constant.name: ONE for constant in claim.constants}
    given = tuple(fact.substitute(ones) for fact in claim.given)
    seen: set[int] = set()
    for relation, way in [*((r, 1) for r in claim.statement), *((r, -1) for r in claim.given)]:
        if name in relation.free and relation.is_inequality:
            gap = relation.gap
            change = substitute(gap, ones | {name: num(2)}) - substitute(gap, ones)
            points = points_of(Goal(given, positive(change), claim.integers))
            seen |= {way * sign for sign in observed_signs(change, points)}
    return seen.pop() if len(seen) == 1 else 0


def _line(gap: Term, name: str) -> tuple[Term, Term] | None:
    """The value at 0 and the slope, if the term is linear in `name`."""
    normal = context_for((positive(sym(name)),)).normal
    for write in (lambda term: term, normal.simplified):
        with suppress(NoDerivativeError, RejectedError):
            slope, start = derivative(write(gap), name), substitute(write(gap), {name: ZERO})
            if name not in slope.free:
                return start, slope
            if name not in normal.simplified(slope).free:
                return normal.simplified(gap - sym(name) * slope), normal.simplified(slope)
    return None


def _linear_demand(link: int, gap: Term, ways: Mapping[str, int]) -> Demand | None:
    k = sym(fresh_name("k", gap.free))
    for way in sorted((1, -1), key=lambda way: way not in ways.values()):
        if line := _line(substitute(gap, {name: k if own == way else 1 / k for name, own in ways.items()}), k.name):
            start, slope = line
            return Demand(link, *((-start, slope) if way == 1 else (-slope, start)), frozenset(ways))
    return None


def _inequalities(claim: Claim) -> Iterator[tuple[int, Relation]]:
    for link, relation in enumerate(claim.statement):
        for op in {"==": ("<=", ">="), "!=": ()}.get(relation.op, (relation.op,)):
            yield link, Relation(relation.lhs, op, relation.rhs)


@dataclass(frozen=True)
class Roles:
    """A *factor* is a constant that the statement can be solved for. The others are *inner*, and found by trial."""

    claim: Claim
    ways: Mapping[str, int]
    demands: tuple[Demand, ...]

    @property
    def factors(self) -> frozenset[str]:
        return frozenset[str]().union(*(demand.factors for demand in self.demands))

    @property
    def inner(self) -> list[str]:
        return [name for name in self.ways if name not in self.factors]

    def value(self, name: str, looseness: Term) -> Term:
        return looseness if self.ways[name] >= 0 else 1 / looseness

    def inner_values(self, looseness: Term) -> dict[str, Term]:
        return {name: self.value(name, looseness) for name in self.inner}


def _demands(claim: Claim, factors: Mapping[str, int]) -> tuple[Demand, ...] | None:
    found = []
    for link, relation in _inequalities(claim):
        own = {name: way for name, way in factors.items() if name in relation.free}
        found.append(_linear_demand(link, relation.gap, own) if own else Demand(link, *relation.sides))
    return None if None in found else tuple(filter(None, found))


def roles_of(claim: Claim) -> Roles:
    ways = {constant.name: direction(claim, constant.name) for constant in claim.constants}
    factors: dict[str, int] = {}
    for name, way in ways.items():
        only_inequalities = all(r.is_inequality for r in claim.statement if name in r.free)
        if only_inequalities and not any(name in fact.free for fact in claim.given):
            # Where the statement changes sign with its variables, the slope's usual sign stands in for a direction.
            own = way or 1
            if _demands(claim, factors | {name: own}) is not None:
                factors[name] = own
    return Roles(claim, ways | factors, _demands(claim, factors) or ())
