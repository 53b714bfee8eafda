"""A derivative at one point, of a formula in unknown functions of any number of arguments."""

from collections.abc import Callable

from ....theory.terms.definitions import fresh_symbols
from ....theory.terms.propositions import compare
from ....theory.terms.renaming import canonical
from ....theory.terms.sort import REAL
from ....theory.terms.term import ONE, ZERO, Term, applied_to, call, num, replace
from ..goal import Sequent, require
from ..parameters import Sorted
from ..sequents.domain_conditions import defined, needing
from ..sequents.linear_form import linear_form
from .gradients import slope_along
from .sequent_logic import sequent_rule


def _arguments(term: Term) -> tuple[Term, list[Term]]:
    """The symbol of which it is a value, and its indices and arguments."""
    places: list[Term] = []
    while term.op in ("apply", "index"):
        term, places = term.args[0], [term.args[1], *places]
    return term, places


def smoothed_kink(term: Term) -> Term | None:
    """The g of abs(g)^p or max(g, 0)^p, for a number p > 1. Those have a derivative even where g is 0."""
    if term.op != "pow" or term.args[1].value is None or term.args[1].value <= 1:
        return None
    kink = term.args[0]
    is_ramp = kink.op == "max" and len(kink.args) == 2 and ZERO in kink.args
    return next((arg for arg in kink.args if arg is not ZERO), None) if is_ramp or kink.op == "abs" else None


def slope_at(derivative: Term, known: Callable[[Term], Term | None]) -> tuple[Term, list[Term]]:
    """Its value, and what that asks for. `known` may give the value of a partial derivative of an unknown function."""
    require(derivative.op == "Derivative" and not derivative.sort.random, "this needs a derivative, with no chance")
    body, x, point = linear_form().opened(derivative).args
    require(x.sort == REAL, "the variable must be real")

    def of_unknown(term: Term, needs: list[Term]) -> Term | None:
        if inner := smoothed_kink(term):
            (kink, exponent), slope = term.args, slope_along(inner, x, ONE, needs, of_unknown)
            side = call("sign", inner) if kink.op == "abs" else ONE
            return exponent * kink ** num((exponent.value or 0) - 1) * side * slope
        head, places = _arguments(term)
        moving = [i for i, place in enumerate(places) if x.name in place.free]
        if head.op != "sym" or len(moving) != 1 or places[moving[0]].sort != REAL:
            return None
        if len(places) == 1 and term.sort == REAL:  # Its derivative is spelt `grad`.
            return None
        (i,), (z,) = moving, fresh_symbols("z", REAL, term)
        require(applied_to(head, *places[:i]).sort.kind == "function", "an index has no derivative")
        partial = call("Derivative", applied_to(head, *places[:i], z, *places[i + 1 :]), z, places[i])
        value = known(canonical(partial))
        needs.append(compare(partial, "==", value) if value else defined(partial))
        return slope_along(places[i], x, ONE, needs, of_unknown) * (value or partial)

    needs = [defined(body)]
    slope = slope_along(body, x, ONE, needs, of_unknown)
    return replace(slope, {x: point}), [defined(point), *(replace(need, {x: point}) for need in needs)]


@sequent_rule("By the chain rule.")
def differentiate_at(goal: Sequent, known: tuple[tuple[Sorted, Sorted], ...] = ()) -> list[Sequent]:
    """The target gives a derivative's value, or says that it has one. `known` has those of partial derivatives."""
    target = goal.target
    require(target.op in ("==", "defined") and not target.sort.random, "the target is not about a derivative")
    slope, needs = slope_at(target.args[0], {canonical(partial): value for partial, value in known}.get)
    return needing(goal, *needs, *([compare(slope, "==", target.args[1])] if target.op == "==" else []))
