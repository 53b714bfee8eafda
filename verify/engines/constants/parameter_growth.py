"""How a constant such as C(alpha) may have to grow with its parameters."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, islice

from ....numerics.certified.derivative import NoDerivativeError, derivative
from ....theory.terms.relation import Relation
from ....theory.terms.term import Term, call, substitute, sym
from ...kernel.goal import RejectedError
from ...kernel.normal.context import Context, context_for
from ...kernel.normal.signs import NONNEGATIVE, POSITIVE
from ..toolkit.roots import sign_changes
from ..toolkit.variable_bounds import bounds_on
from .roles import Demand

_MAX_PRODUCTS = 400
_MAX_SIZE = 60


def stationary_points(ratio: Term, name: str, context: Context) -> list[Term]:
    with suppress(NoDerivativeError):
        return sign_changes(derivative(ratio, name), name, context)
    return []


def _peak_values(demand: Demand, parameters: frozenset[str], context: Context) -> Iterator[Term]:
    """What is needed at a stationary point, when there is one other variable."""
    ratio = demand.need / demand.supply
    others = ratio.free - parameters
    if not others:
        yield ratio
    for name in others if len(others) == 1 else ():
        for point in stationary_points(ratio, name, context):
            with suppress(RejectedError):
                yield context.normal.simplified(substitute(ratio, {name: point}))


def _growths(name: str, given: tuple[Relation, ...], parameters: frozenset[str], context: Context) -> Iterator[Term]:
    p = sym(name) if context.signs(sym(name)) <= NONNEGATIVE else call("abs", sym(name))
    yield from (p, 1 + p, 2**p, (1 + p) ** 2, (1 + p) ** p, 4**p, (1 + p) ** 4, 2 ** (p**2))
    for bound in bounds_on(name, given, context.integers):
        if bound.strict and bound.value.free <= parameters:
            d = context.normal.simplified(bound.way * (sym(name) - bound.value))
            yield from (1 / d, 1 + 1 / d, (1 + 1 / d) ** 2, 2 ** (1 / d), (1 + 1 / d) ** (1 / d))
            yield from ((1 + sym(other) / d) ** sym(other) for other in sorted(parameters - {name}))


def shapes(
    demand: Demand, parameters: frozenset[str], given: tuple[Relation, ...], integers: frozenset[str]
) -> list[Term]:
    """Positive terms in the parameters: the exact need where it can be found, then stock forms, the simplest first."""
    context = context_for(given, integers)
    growths = [term for name in sorted(parameters) for term in _growths(name, given, parameters, context)]
    # A form that is bounded does no more than a plain number does.
    growths = [term for term in growths if not context.range(term).is_bounded]
    singles = sorted(dict.fromkeys(t for t in growths if context.signs(t) == POSITIVE), key=lambda term: term.size)
    exact = [
        t for t in _peak_values(demand, parameters, context) if t.size < _MAX_SIZE and context.signs(t) == POSITIVE
    ]
    products = sorted((a * b for a, b in islice(combinations(singles, 2), _MAX_PRODUCTS)), key=lambda term: term.size)
    return [*exact, *singles, *products]
