"""Simpler bodies to compare a sum or an integral with."""

from collections.abc import Iterator

from .....theory.terms.term import ONE, ZERO, Term, is_infinite, replace, subterms
from ....kernel.normal.context import context_of
from ....kernel.normal.polynomial import atom, form_term, ordered
from ....kernel.scope import Scope


def cruder_bodies(scope: Scope) -> Iterator[Term]:
    """The body with one piece held at an end, or bounded as a textbook would."""
    x, context = scope.x, context_of(scope.inside())
    body = context.normal.simplified(scope.body)
    ends = [end for end in (scope.lower, scope.upper) if not is_infinite(end)]
    factors = [form_term(atom(*item)) for item in ordered(context.normal.form(body).powers) if x.name in item[0].free]
    for factor in factors:
        rest = context.normal.simplified(body / factor)
        yield from (rest * scope.at(end, factor) for end in ends)
    for node in (node for node in subterms(body) if x.name in node.free):
        if node.op in ("sin", "cos"):
            yield from (replace(body, {node: image}) for image in (ONE, -ONE, node.args[0]))
        elif node.op == "pow" and node.args[0] is x:
            yield from (replace(body, {node: x * scope.at(end, node / x)}) for end in ends if end is not ZERO)
        elif node.op in ("min", "max", "add"):
            yield from (replace(body, {node: arg}) for arg in node.args)
        elif node.op in ("log", "exp"):
            yield replace(body, {node: node.args[0] + (1 if node.op == "exp" else -1)})
    if not scope.is_integral and ends == [scope.lower]:
        first = scope.at(scope.lower)
        yield first * (scope.at(scope.lower + 1) / first) ** (x - scope.lower)
