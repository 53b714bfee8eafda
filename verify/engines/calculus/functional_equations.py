"""The tactic that applies recurrences and functional equations until the special functions left are independent."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import permutations

from ....numerics.certified.arb import fraction
from ....theory.terms.relation import below
from ....theory.terms.term import ONE, ZERO, Term, call, num, subterms
from ...kernel.facts.fact_table import FACTS
from ...kernel.goal import Goal
from ...kernel.normal.context import Context, context_of
from ...kernel.rules.binders import tabulated
from ...kernel.rules.logic import cases
from ...kernel.theorem import Theorem
from ..toolkit.case_splits import is_settled
from ..toolkit.coefficients import whole_number
from ..toolkit.open_factors import plain_gap, restate, with_gap
from ..toolkit.prover import Prover
from ..toolkit.samples import is_plausible

# A function, the fact that rewrites it, and values for the fact's variables.
Rewriting = tuple[Term, str, dict[str, Term]]

_BESSEL = ("besselj", "besseli", "besselk")
_FUNCTIONS = (*_BESSEL, "gamma", "factorial", "binomial", "loggamma", "polygamma")


def _signed_orders(node: Term) -> list[Term]:
    """K is even in its order, and the normal form may have turned a symbolic one round."""
    order = node.args[0]
    return [order, -order] if node.op == "besselk" and order.free else [order]


def _bessel(nodes: list[Term], context: Context, is_identity: bool) -> Iterator[Rewriting]:
    for node in nodes:
        order, z = node.args
        if f"{node.op} of order {order}" in FACTS:
            yield node, f"{node.op} of order {order}", {"z": z}
        elif (whole_number(order - Fraction(1, 2), context) or 0) > 0:
            yield node, f"{node.op} recurrence", {"v": order, "z": z}
    pairs = [(a, b) for a, b in permutations(nodes, 2) if a.op == b.op and a.args[1] is b.args[1]]
    for high, low in pairs if is_identity else ():
        if any((whole_number(high.args[0] - order, context) or 0) >= 2 for order in _signed_orders(low)):
            yield high, f"{high.op} recurrence", {"v": high.args[0], "z": high.args[1]}
    for high, low in pairs if is_identity and any(node.op == "besseli" for node in nodes) else ():
        if high.op == "besselk" and whole_number(high.args[0] - low.args[0], context) == 1:
            yield high, "Wronskian", {"v": high.args[0], "z": high.args[1]}


def _gamma(nodes: list[Term], context: Context) -> Iterator[Rewriting]:
    for node, other in permutations(nodes, 2):
        z, w = node.args[-1], other.args[-1]
        if node.op != other.op:
            continue
        if node.op == "gamma" and (whole_number(w - z, context) or 0) > 0:
            yield node, "gamma recurrence", {"z": z}
        if whole_number(z + w, context) is not None:
            yield node, f"{node.op} reflection", {"z": z}
        if whole_number(z - 2 * w, context) is not None and (z.free or context.signs(z - w) == {1}):
            yield node, f"{node.op} duplication", {"z": z}


def _rewritings(gap: Term, context: Context, is_identity: bool) -> Iterator[Rewriting]:
    nodes = list(subterms(gap))
    yield from _bessel([node for node in nodes if node.op in _BESSEL], context, is_identity)
    if is_identity:
        gammas = [node for node in nodes if node.op == "gamma" or (node.op == "polygamma" and node.args[0] is ZERO)]
        yield from _gamma(gammas, context)


def by_functional_equations(goal: Goal, prover: Prover) -> Theorem | None:
    relation, context = goal.relation, context_of(goal)
    if prover.work <= 0 or not any(node.op in _FUNCTIONS for node in subterms(relation.gap)):
        return None
    gap = plain_gap(goal)
    for node, name, values in _rewritings(gap, context, relation.op == "=="):
        if all(is_plausible(goal.showing(fact.substitute(values))) for fact in FACTS[name].claim.given):
            prover.spend()
            parameters = {"part": node, "instances": ((ONE, name, values),)}
            return restate(
                goal, prover, with_gap(relation, gap), ONE, lambda g, own=parameters: prover.by(g, tabulated, **own)
            )
    return None


def by_neighbouring_integers(goal: Goal, prover: Prover) -> Theorem | None:
    """A term is off the poles of gamma because it lies between two neighbouring integers."""
    floor, op, term = goal.relation.lhs, goal.relation.op, goal.relation.rhs
    span = context_of(goal).range(term) if op == "!=" and floor is call("floor", term) else None
    if span is None or not span.is_bounded or span.hi - span.lo > 2:
        return None
    test = below(floor, num(fraction(span.ball.mid()) // 1))
    return None if is_settled(goal, test) else prover.by(goal, cases, test=test)
