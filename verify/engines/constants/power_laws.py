"""Power laws by linear programming in the logarithms: how large a constant is enough, or in what direction none is."""

import math
from bisect import bisect_left
from itertools import product
from typing import Any

from ....theory.terms.claim import Claim
from ....theory.terms.relation import Relation, below, positive
from ....theory.terms.term import Term, call, fresh_name, is_infinite, num, subterms, sym
from ...kernel.facts.fact_table import FACTS, Fact
from ...kernel.goal import Goal
from ...kernel.normal.context import context_of
from ...kernel.queries.magnitudes import Magnitudes
from ...kernel.rules.classical import quote
from ...kernel.rules.smt import compare_orders, negation_of, patience
from ...kernel.theorem import Theorem
from ..toolkit.case_splits import split
from ..toolkit.prover import Prover
from ..toolkit.variable_range import end_at, range_of
from .roles import Demand, positivity

_RESOURCES = (200_000, 1_000_000, 3_000_000, 10_000_000, 20_000_000)
_NONLINEAR_THRIFT = 10  # A unit of resources takes z3 that much longer with symbolic exponents.
_LEAST_RESOURCES_PER_SECOND = 250_000
_QUERY_WORK = 20
# Round values, as a digit and a power of ten.
_SMALL = [(2, 0), (3, 0), (5, 0), (1, 1)]
_LARGE = [(3, 1), *((1, decade) for decade in (2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 30, 50, 100, 300))]
_TAIL_STARTS = (1, 4, 64)
_STEEPEST = (1, 2, 4, 8, 30)
_FAR, _NEAR = 10**5, 10  # The logarithms of a point far out on a path, and of a constant factor.
_LEAST_LOOSENESS = 5000  # A logarithm too.
_BOUNDS = {
    "besselk": ("besselk of low order", "besselk of high order", "besselk below its pole", "besselk of order 0"),
    "besseli": ("besseli by the Wronskian",),
    "besselj": ("besselj near zero", "besselj far out"),
    "erfc": ("Mills' ratio",),
    "zeta": ("zeta", "zeta, two terms"),
    "LambertW": ("lambert",),
}

Quotation = tuple[Fact, dict[str, Term]]


def _backstop(resources: int) -> float:
    """In seconds: z3's nonlinear routines hardly count against its resource limit."""
    return 1 + resources / _LEAST_RESOURCES_PER_SECOND


def _solver(query: Magnitudes, resources: int) -> Any:
    import z3

    solver: Any = z3.SimpleSolver(ctx=z3.Context())
    solver.set(rlimit=resources, timeout=int(1000 * _backstop(resources)))
    solver.from_string(str(query))
    return solver


def _quotations(goal: Goal) -> list[Quotation]:
    """The classical bounds that evidently apply to the goal's special functions."""
    context, found = context_of(goal), []
    nodes = [node for node in subterms(goal.relation.gap) if node.free]
    for node in nodes:
        values = dict(zip("xv", reversed(node.args), strict=False))
        for fact in (FACTS[name] for name in _BOUNDS.get(node.op, ())):
            if all(context.shows(condition.substitute(values)) for condition in fact.claim.given):
                found.append((fact, values))
                nodes += [call("besselk", values["v"] + 1, values["x"])] if node.op == "besseli" else []
    return found


def _knowing(goal: Goal, quotations: list[Quotation]) -> Goal:
    return goal.assuming(*(link.substitute(values) for fact, values in quotations for link in fact.claim.statement))


def prove_by_orders(goal: Goal, prover: Prover) -> Theorem | None:
    def carry_on(goal: Goal, quotations: list[Quotation]) -> Theorem | None:
        if not quotations:
            resources = 2 * _RESOURCES[prover.effort]
            with patience(_backstop(resources)):
                return prover.by(goal, compare_orders, resources=resources)
        (fact, values), *others = quotations
        return prover.by(goal, quote, then=lambda rest: carry_on(rest, others), fact=fact.name, values=values)

    prover.spend(_QUERY_WORK)
    return carry_on(goal, _quotations(goal))


def by_tails(goal: Goal, prover: Prover) -> Theorem | None:
    """Cut off an infinite end on which orders of magnitude are enough."""
    found = range_of(goal, min(goal.target.free)) if len(goal.target.free) == 1 else None
    ways = [way for way in (-1, 1) if found and is_infinite(end_at(found.segment, way)[0])]
    for way, cut in product(ways, _TAIL_STARTS):
        far = Relation(sym(min(goal.target.free)), ">=" if way == -1 else "<=", num(-way * cut))
        if prove_by_orders(goal.assuming(far), prover):
            return split(goal, prover, far)
    return None


def sufficient_looseness(goal: Goal, looseness: Term, prover: Prover) -> Term | None:
    """A round value of the variable `looseness` from which on orders of magnitude prove the goal."""
    import z3

    prover.spend(_QUERY_WORK)
    query = negation_of(_knowing(goal, _quotations(goal)).assuming(positive(looseness)))
    name = query.size(looseness).log

    def is_enough(rung: tuple[int, int]) -> bool:
        # A new solver each time: with symbolic exponents z3 is far weaker when it works incrementally.
        prover.spend()
        solver = _solver(query, _RESOURCES[prover.effort] // (1 if query.is_linear else _NONLINEAR_THRIFT))
        solver.add(z3.Real(name, solver.ctx) >= round(math.log(rung[0]) + rung[1] * math.log(10) - 1e-3, 4))
        return solver.check() == z3.unsat

    if is_enough(_SMALL[-1]):
        rungs = _SMALL
    elif is_enough(_LARGE[-1]):
        rungs = _LARGE
    else:
        return None
    digit, decade = rungs[bisect_left(rungs, True, hi=len(rungs) - 1, key=is_enough)]
    return num(digit * 10**decade) if decade < 6 else num(10) ** decade


def divergent_exponents(claim: Claim, demand: Demand, held: frozenset[str], prover: Prover) -> dict[str, int] | None:
    """Small whole powers of t for the variables, on which the hypotheses can hold and the demand grows without end."""
    import z3

    prover.spend(_QUERY_WORK)
    k = sym(fresh_name("k", claim.names))
    given = (*claim.given, *positivity(claim), positive(k))
    query = negation_of(Goal(given, below(demand.need, k * demand.supply), claim.integers))
    names = {name: query.size(sym(name)).log for name in (*claim.variables, k.name, *(c.name for c in claim.constants))}
    if not query.is_linear:
        return None

    def within(x: Any, most: int) -> Any:
        return z3.And(-most <= x, x <= most)

    solver = _solver(query, _RESOURCES[prover.effort])
    logs: dict[str, Any] = {name: z3.Real(log, solver.ctx) for name, log in names.items()}
    powers: dict[str, Any] = {name: z3.FreshInt("p", solver.ctx) for name in claim.variables}
    solver.add(logs.pop(k.name) >= _LEAST_LOOSENESS, *(powers[name] == 0 for name in held))
    solver.add(*(within(log - _FAR * powers.get(name, 0), _NEAR) for name, log in logs.items()))
    for steepest in _STEEPEST:
        prover.spend()
        if solver.check(*(within(power, steepest) for power in powers.values())) == z3.sat:
            return {name: solver.model().eval(power, True).as_long() for name, power in powers.items()}
    return None
