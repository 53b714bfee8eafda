"""Points at which a derivative may fail to exist, though it has values on either side."""

from collections.abc import Iterator
from fractions import Fraction

from ....numerics.certified.arb import precision
from ....numerics.certified.derivative import NoDerivativeError, derivative
from ....numerics.certified.enclosure import enclose
from ....numerics.certified.interval import UndefinedError
from ....theory.terms.definedness import conditions
from ....theory.terms.relation import Relation
from ....theory.terms.term import BINDERS, Term, binders_in, is_infinite, substitute, subterms
from ...kernel.theorem import KERNEL_BITS

_DISTANCES = (Fraction(1, 2**40), Fraction(1, 2**80))
_SETTLED = 1e-2  # How far apart, relative to their size, the values at those distances may be.


def smoothness(term: Term, name: str) -> Iterator[Relation]:
    """Conditions that together suggest that the term is differentiable in that variable."""
    for node in (node for node in subterms(term) if node.args and name in node.free):
        if node.op not in BINDERS:
            yield from conditions(node, "differentiable", name)[0]
            continue
        body, variable, *ends = node.args
        ends = [end for end in ends if not is_infinite(end)]
        for end in (end for end in ends if name in end.free):
            yield from (fact.substitute({variable.name: end}) for fact in smoothness(body, variable.name))
        for fact in smoothness(body, name) if name != variable.name else ():
            if variable.name not in fact.free:
                yield fact
            else:
                yield from (fact.substitute({variable.name: end}) for end in ends)


def _jumps(node: Term) -> bool:
    body, variable, point = node.args
    slope, values = derivative(body, variable.name), []
    for place in ({variable.name: point + way * h} for h in _DISTANCES for way in (1, -1)):
        enclose(substitute(body, place), {})  # It raises where the body is undefined.
        if (value := enclose(substitute(slope, place), {})).is_bounded:
            values.append(float(value.ball.mid()))
    return bool(values) and max(values) - min(values) > _SETTLED * (1 + min(map(abs, values)))


def seems_broken(term: Term) -> bool:
    """Whether a term with no variables has a derivative that Arb cannot find, and whose values nearby do not settle."""
    derivatives = (node for node in binders_in(term) if node.op == "Derivative" and not node.free)
    try:
        with precision(KERNEL_BITS):
            return any(not enclose(node, {}).total and _jumps(node) for node in derivatives)
    except UndefinedError:
        return True
    except NoDerivativeError:
        return False
