"""Ways to evaluate or bound one sum by its own terms: closed forms, integrals, and simpler bodies."""

from collections.abc import Iterator
from contextlib import suppress

from ....theory.terms.relation import below, nonnegative
from ....theory.terms.term import ONE, OO, ZERO, Term, call, has_binder, is_infinite, replace, substitute, subterms
from ...kernel.goal import Goal, RejectedError
from ...kernel.normal.context import context_of
from ...kernel.normal.polynomial import is_alternating
from ...kernel.rules.binders import split_range
from ...kernel.rules.symbolic_sums import as_index, ends_of, euler_maclaurin, telescope
from ...kernel.scope import Scope
from ..toolkit.integration.antiderivatives import find_primitive
from ..toolkit.integration.closed_forms import plan
from ..toolkit.integration.cruder_bodies import cruder_bodies
from ..toolkit.kinks import open_kink
from ..toolkit.samples import observed_signs, points_of
from ..toolkit.variable_bounds import derivative_in, linear_in, linear_root
from .antidifferences import discrete_primitive
from .estimate_trials import Move, by_terms, span, telescoping
from .hypergeometric import term_ratio

HEADS = (2, 4, 9)


def slope_in(part: Term, term: Term, goal: Goal) -> Term:
    return context_of(goal).normal.simplified(derivative_in(part, term))


def needed_bound(goal: Goal, part: Term) -> str | None:
    """Whether the goal asks for the part to be at most or at least something."""
    if not goal.relation.is_inequality:
        return None
    slope = slope_in(part, goal.relation.gap, goal)
    signs = context_of(goal).signs(slope) - {0}
    signs = signs if len(signs) == 1 else observed_signs(slope, points_of(goal))
    return None if len(signs) != 1 else ">=" if 1 in signs else "<="


def _with_strict(scope: Scope, op: str) -> list[str]:
    return [op, op[0]] if scope.goal.relation.is_strict else [op]


def _kept_out(scope: Scope) -> list[tuple[int, int]]:
    """No term, the first, or the last if there is one."""
    return [(0, 0), (1, 0)] if scope.upper is OO else [(0, 0), (1, 0), (0, 1)]


def closed_forms(scope: Scope, special: bool = False) -> Iterator[Move]:
    """A term at an end can keep the body from simplifying, as 0^k does, so up to one is kept out at each."""
    start, stop = ends_of(scope)
    for head, tail in _kept_out(scope):
        inner = Scope(scope.goal, scope.of(scope.body, start + head, stop - tail if tail else stop))
        context = context_of(inner.inside())
        if (head or tail) and context.normal.simplified(scope.body) is not ZERO:
            continue
        primitive = discrete_primitive(scope.body, scope.x, context, special)
        if primitive is ZERO:
            yield by_terms(scope, "==", ZERO, (head, tail))
        elif primitive and not (special and discrete_primitive(scope.body, scope.x, context)):
            yield from (by_terms(scope, "==", primitive, kept) for kept in ((0, 0), (1, 0), (1, 1)))


def past_kinks(scope: Scope) -> Iterator[Move]:
    """Cut the range where an absolute value, a minimum or a maximum in the body changes its formula."""
    kink = open_kink(scope.inside().showing(nonnegative(scope.body)))
    if line := kink and linear_root(kink[0], scope.x.name):
        at = as_index(scope.goal, call("floor", line[1]) + 1)
        yield Move(split_range, {"part": scope.part, "at": at, "extend": False})


def signs(scope: Scope, op: str) -> Iterator[Move]:
    """Drop all the terms, or all but one at an end."""
    for kept in _kept_out(scope):
        yield from (by_terms(scope, own, ZERO, kept) for own in _with_strict(scope, op))


def _area(scope: Scope, body: Term) -> Term | None:
    inside = scope.inside()
    return find_primitive(body, scope.x, inside.given, scope.goal.integers)


def integrals(
    scope: Scope, op: str, heads: tuple[int, ...] = (0,), orders: tuple[int, ...] = (1, -1)
) -> Iterator[Move]:
    primitive = None if has_binder(scope.body) else _area(scope, scope.body)
    for head in heads if primitive else ():
        for order in orders:
            beyond = [(-1, 0)] if order == 1 else [(0, -1)] if order == -1 and scope.upper is not OO else []
            for kept in [(head, 0)] if head else [(0, 0), *beyond]:
                for own in _with_strict(scope, op):
                    yield Move(euler_maclaurin, {**span(scope, own, kept), "primitive": primitive, "order": order})


def geometric(scope: Scope, op: str, head: int = 0) -> Iterator[Move]:
    """The ratio of successive terms is at its most extreme at one end or in the limit."""
    x, (start, stop), context = scope.x, ends_of(scope), context_of(scope.goal)
    inside = context_of(scope.inside())
    ratio = term_ratio(scope.body, x, inside) or inside.normal.simplified(scope.at(x + 1) / scope.body)
    for place in (start + head, OO) if stop is OO or head else (start + head, OO, stop - 1):
        with suppress(RejectedError):
            r = context.normal.simplified(scope.limit(ratio) if place is OO else scope.at(place, ratio))
            if not any(map(is_infinite, subterms(r))) and r not in (ZERO, ONE) and x.name in ratio.free:
                yield by_terms(scope, op, scope.body * r / (r - 1), (head + 1, 0))


def alternating(scope: Scope, op: str, head: int = 0) -> Iterator[Move]:
    """Leibniz's bounds: while the terms shrink, a partial sum lies between any two successive earlier ones."""
    context = context_of(scope.inside())
    if any(is_alternating(base) for base, _ in context.normal.form(scope.body).powers):
        size = context.normal.simplified(call("abs", scope.body))
        for kept in (head + 1, head + 2):
            yield by_terms(scope, op, (scope.body + (size if op == ">=" else -size)) / 2, (kept, 0))


def _simpler_bodies(scope: Scope) -> Iterator[Term]:
    body = context_of(scope.inside()).normal.simplified(scope.body)
    yield from (scope.at(end) for end in ends_of(scope) if end is not OO)
    yield from cruder_bodies(scope)
    for node in (node for node in subterms(body) if scope.x.name in node.free):
        if node.op == "sqrt":
            yield replace(body, {node: node.args[0]})
        elif node.op == "floor":
            yield from (replace(body, {node: node.args[0] - less}) for less in (0, 1))
        elif node.op == "abs":
            yield replace(body, {node: ONE})


def majorants(scope: Scope, op: str) -> Iterator[Move]:
    """Compare with a sum of simpler terms, which has a closed form or an integral."""
    context = context_of(scope.inside())

    def tidy(goal: Goal, part: Term) -> Iterator[Move]:
        inner = Scope(goal, part)
        yield from closed_forms(inner)
        yield from integrals(inner, op)

    for body in dict.fromkeys(_simpler_bodies(scope)):
        with suppress(RejectedError):
            body = context.normal.simplified(body)
            if body is not ZERO and (discrete_primitive(body, scope.x, context) or _area(scope, body)):
                yield Move(telescope, telescoping(scope, op, like=scope.of(body)), tidy=tidy)


def against_the_bound(scope: Scope, op: str) -> Iterator[Move]:
    """Compare each term with its share of the goal's bound, or with that bound's own steps as the start moves."""
    line, (start, stop) = linear_in(scope.part, scope.goal.relation.gap), ends_of(scope)
    if line is None or has_binder(*line):
        return
    op = op[0] if scope.goal.relation.is_strict else op
    if stop is not OO:
        yield Move(telescope, telescoping(scope, op, line[1] / (stop - start + 1) * scope.x), (below(start, stop),))
    for name in sorted(start.free - scope.body.free):
        if index := linear_root(start - scope.x - 1, name):
            yield by_terms(scope, op, -substitute(line[1], {name: index[1]}))


def completed(scope: Scope) -> Iterator[Move]:
    """A partial sum is the whole series less a tail."""
    start, stop = ends_of(scope)
    if stop is OO or scope.body.free & scope.goal.integers:
        return
    whole = scope.of(scope.body, start, OO)

    def tidy(goal: Goal, part: Term) -> Iterator[Move]:
        op = None if part is whole else needed_bound(goal, part)
        for way in (signs, geometric, alternating, integrals) if op else ():
            yield from way(Scope(goal, part), op or "")

    if plan(scope.goal, whole) if whole.free else context_of(scope.goal).range(whole).total:
        yield Move(telescope, telescoping(scope, "==", like=whole), tidy=tidy)
