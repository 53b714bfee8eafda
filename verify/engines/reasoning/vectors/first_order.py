"""A source of facts: what convexity, smoothness and their like say at the points where a function is evaluated."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import permutations, product

from .....theory.terms.propositions import as_relation
from .....theory.terms.term import Term, all_subterms, call
from ..instantiation import clauses
from ..matching import unknowns
from ..pool import Pool
from ..reasoner import Fact
from .quoting import new_lemma

_MOST_POINTS = (4, 5, 6, 7, 8)  # Of one function, by effort.
_PLANES = {"convex": "tangent", "concave": "tangent-above", "strongly_convex": "paraboloid"}
PROPERTIES = (*_PLANES, "smooth", "lipschitz")
_CONSTANTS = {"strongly_convex": "mu", "smooth": "L", "lipschitz": "G"}


@dataclass
class Function:
    """With its points in normal form, the oldest first."""

    term: Term
    points: list[Term] = field(default_factory=list)
    with_gradient: set[Term] = field(default_factory=set)
    properties: list[Term] = field(default_factory=list)

    def having(self, *operations: str) -> list[Term]:
        return [statement for statement in self.properties if statement.op in operations]


def functions_in(pool: Pool) -> list[Function]:
    found: dict[Term, Function] = {}
    for term in sorted(pool.of("apply", "grad"), key=lambda term: (term not in pool.wanted, pool.terms[term])):
        head, point = map(pool.form.term, term.args)
        if head.sort.inner.kind == "real" and point.sort.kind in ("real", "vector"):
            own = found.setdefault(head, Function(head))
            if point not in own.points and len(own.points) < _MOST_POINTS[pool.reasoner.effort]:
                own.points.append(point)
            if term.op == "grad":
                own.with_gradient.add(point)
    for statement in (fact.statement for fact in pool.stating(*PROPERTIES)):
        head = pool.form.term(statement.args[0])
        if head.sort.inner.kind == "real" and head.sort.domain.kind in ("real", "vector"):
            found.setdefault(head, Function(head)).properties.append(statement)
    for own in (own for own in found.values() if own.term.op == "function" and not own.points):
        # A formula is written out where it is applied, so its points are those of the functions in it.
        for part in (found[term] for term in all_subterms(own.term.args[0]) if term in found):
            if part.term.sort.domain == own.term.sort.domain:
                own.points, own.with_gradient = part.points, part.with_gradient
    return list(found.values())


def values_of(*properties: Term) -> dict[str, Term]:
    """The library's names for their arguments."""
    return {"f": properties[0].args[0]} | {
        "C" if arg.sort.kind == "set" else _CONSTANTS[statement.op]: arg
        for statement in properties
        for arg in statement.args[1:]
    }


def _at_pairs(own: Function, effort: int) -> Iterator[tuple[str, dict[str, Term]]]:
    smooth = own.having("smooth")
    for statement, other in product(own.having("strongly_convex"), smooth):
        if "C" not in (values := values_of(statement, other)):
            yield "modulus-below-smoothness", values
    for x, y in permutations(own.points, 2):
        for statement in own.having(*_PLANES) if x in own.with_gradient or smooth else ():
            values = values_of(statement) | {"x": x, "y": y}
            yield _PLANES[statement.op] + ("-on-a-set" if "C" in values else ""), values
            if statement.op != "concave" and "C" not in values and y in own.with_gradient:
                name = "co-coercivity" if statement.op == "convex" else "interpolation"
                yield from ((name, values | values_of(other)) for other in smooth)
        yield from (("quadratic-bounds", values_of(other) | {"x": x, "y": y}) for other in smooth)
        if effort and {x, y} <= own.with_gradient and not own.having("convex", "strongly_convex"):
            yield from (("smooth-interpolation", values_of(other) | {"x": x, "y": y}) for other in smooth)


def _lower_bounds(own: Function, pool: Pool) -> Iterator[Term]:
    """What a hypothesis puts below every value."""
    for clause in (clause for fact in pool.stating("forall") for clause in clauses(fact.statement)):
        relation = clause.conclusion
        if len(clause.variables) == 1 and relation.op in ("<=", "<", ">=", ">"):
            small, large = relation.args[:: 1 if "<" in relation.op else -1]
            if small.op == "abs":
                small, large = -large, small.args[0]
            if large.op == "apply" and large.args == (own.term, *clause.variables) and not unknowns(small):
                yield from [small] if all(condition.op == "true" for condition in clause.conditions) else []


def _at_points(own: Function, pool: Pool) -> Iterator[tuple[str, dict[str, Term]]]:
    sloped = [x for x in own.points if x in own.with_gradient]
    for statement in own.having("lipschitz"):
        yield from (("bounded-gradient", values_of(statement) | {"x": x}) for x in sloped)
    for bound, statement in product(_lower_bounds(own, pool), own.having("smooth")):
        yield from (("self-bounding", values_of(statement) | {"x": x, "c": bound}) for x in sloped)


def _of_subgradients(pool: Pool) -> Iterator[tuple[str, dict[str, Term]]]:
    for g, f, x in (fact.statement.args for fact in pool.stating("subgradient")):
        bounds = (fact.statement for fact in pool.stating("lipschitz") if fact.statement.args[0] is f)
        yield from (("bounded-subgradient", values_of(statement) | {"g": g, "x": x}) for statement in bounds)
        if call("grad", f, x) in pool.terms or any(fact.statement.args[0] is f for fact in pool.stating("smooth")):
            yield "only-subgradient", {"f": f, "g": g, "x": x}


def first_order_facts(pool: Pool) -> Iterator[Fact]:
    wanted = list(_of_subgradients(pool))
    for own in functions_in(pool):
        wanted += (*_at_points(own, pool), *_at_pairs(own, pool.reasoner.effort))
    for name, values in wanted:
        yield from new_lemma(pool, f"{name}-{values['f'].sort.domain.kind}", **values)


def monotone_facts(pool: Pool) -> Iterator[Fact]:
    """A bound on the argument of a monotone function gives a new point."""
    for monotone in pool.stating("increasing", "decreasing"):
        values = (
            term for term in pool.of("apply") if term.args[0] is monotone.statement.args[0] and term in pool.wanted
        )
        points = {pool.form.term(term.args[1]) for term in values}
        for fact in pool.stating("<=", ">=") if points else ():
            sides = as_relation(fact.statement).sides
            is_new = (monotone, fact) not in pool.notes and monotone.statement.args[0] not in all_subterms(*sides)
            if is_new and sides[0].sort.kind == "real" and points.intersection(map(pool.form.term, sides)):
                pool.notes[monotone, fact] = True
                yield from pool.drawn_from(monotone, sides)
