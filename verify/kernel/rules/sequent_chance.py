"""Rules about chance: what is known, independent or alike by its form, and what that does to an expectation."""

from typing import Literal

from ....theory.terms.propositions import compare
from ....theory.terms.renaming import canonical
from ....theory.terms.term import ONE, ZERO, Term, call, replace
from ..goal import Sequent, require
from ..parameters import Sorted
from ..sequents.domain_conditions import defined, needing, pieces
from ..sequents.linear_form import linear_form
from ..sequents.randomness import measurability, separation, surely_defined
from ..sequents.totals import is_total
from .sequent_logic import sequent_rule

Way = Literal["tower", "known", "independent", "law"]
Product = Literal["mul", "dot", "outer"]
_WORDS = {
    "tower": "Condition on {on}.",
    "known": "What is known comes out of the conditional expectation.",
    "independent": "The expectation factors, by independence.",
    "law": "Equal laws give equal expectations.",
}


def _require_plain(conditions: tuple[Term, ...]) -> None:
    require(all(term.sort.kind != "truth" for term in conditions), "an event restricts an average, and is no condition")


@sequent_rule()
def trace_origins(
    goal: Sequent, fact: Sorted | None = None, parts: tuple[Sorted, ...] = (), rest: int | None = None
) -> list[Sequent]:
    """Functions of what is known are known, and functions of disjoint groups of independent things are independent.

    For `known`, `parts` are not taken apart; or else `fact` says what else the term is known from.
    For `independent`, `fact` lists the independent things, and all other randomness is known from the one at `rest`.
    """
    target = goal.target
    require(target.op in ("known", "independent"), "the target is not about being known or independent")
    term, conditions = target.args[0], target.args[1:]
    if target.op == "independent":
        needs = [fact, *separation(target.args, fact, rest, goal)] if fact else []
        require(fact or sum(arg.sort.random for arg in target.args) <= 1, "this needs a statement of independence")
        require(fact or all(arg.sort.kind != "sequence" or not arg.sort.random for arg in target.args), "so does this")
    elif fact:
        require(fact.op == "known" and linear_form().term(fact.args[0]) is linear_form().term(term), "another term")
        needs = [fact, *(call("known", middle, *conditions) for middle in fact.args[1:])]
    else:
        needs = list(measurability(term, conditions, parts, goal))
    return needing(goal, *needs, *(surely_defined(arg) for arg in target.args if not is_total(arg)))


@sequent_rule("The same function of things with the same joint law has the same law.")
def transfer_law(goal: Sequent, context: Sorted, places: tuple[tuple[Sorted, Sorted, Sorted], ...]) -> list[Sequent]:
    """Each place has a hole of the context, and what fills it on each side. On each side, those are independent."""
    require(places and not context.sort.random, "all randomness must be in the holes")
    holes, lefts, rights = zip(*places, strict=True)
    require(len({hole.name for hole in holes}) == len(holes), "a hole is filled twice")
    for hole, *values in places:
        require(hole.op == "sym" and hole.name not in goal.names and hole.sort.is_linear, "a hole is a fresh symbol")
        require(all(value.sort.randomised(False).fits(hole.sort) for value in values), "the hole has another sort")
    sides = [replace(context, dict(zip(holes, values, strict=True))) for values in (lefts, rights)]
    require(canonical(call("same_law", *sides)) is canonical(goal.target), "that is not the target")
    alike = [call("same_law", *pair) for pair in zip(lefts, rights, strict=True) if pair[0] is not pair[1]]
    alike = [turned if (turned := call("same_law", *law.args[::-1])) in goal.given else law for law in alike]
    apart = [call("independent", *values) for values in (lefts, rights) if len(values) > 1]
    return needing(goal, *alike, *apart, *(surely_defined(side) for side in sides if not is_total(side)))


def conditioning(
    way: Way, term: Term, factor: Term, product: Product, is_first: bool, under: tuple[Term, ...], on: tuple[Term, ...]
) -> tuple[Term, Term, list[Term]]:
    """The two sides of an equation for the expectation of `factor` times `term`, given `under`; and what it needs."""

    def times(y: Term, x: Term) -> Term:
        return x if y is ONE and product == "mul" else call(product, *((x, y) if is_first else (y, x)))

    _require_plain((*under, *on))
    if way == "law":
        require(not under, "equal laws say nothing under conditions")
        return call("mean", term), call("mean", factor), [call("same_law", term, factor)]
    whole = call("mean", times(factor, term), *under)
    if way == "independent":
        apart = call("independent", term, factor, *under)
        return whole, times(call("mean", factor, *under) if factor.sort.random else factor, call("mean", term)), [apart]
    given = under if way == "known" else on
    require(given and way in ("known", "tower"), "this needs something to condition on")
    inner = times(factor, call("mean", term, *given))
    known = [call("known", part, *given) for part in (factor, *under) if part.sort.random and part not in given]
    return whole, inner if way == "known" else call("mean", inner, *under), known


@sequent_rule(lambda way, on=(), **_: _WORDS[way].format(on=", ".join(map(str, on))), method="conditioning")
def condition(
    goal: Sequent,
    way: Way,
    term: Sorted,
    factor: Sorted = ONE,
    product: Product = "mul",
    is_first: bool = False,
    under: tuple[Sorted, ...] = (),
    on: tuple[Sorted, ...] = (),
) -> list[Sequent]:
    """With X the term, Y the factor, G the conditions `under` and H those `on`, the target is one of:

    | way | equation | if |
    |---|---|---|
    | tower | E[Y*X | G] == E[Y*E[X | H] | G] | Y and G are known from H |
    | known | E[Y*X | G] == Y*E[X | G] | Y is known from G |
    | independent | E[Y*X | G] == E[Y | G]*E[X] | X, Y and G are independent |
    | law | E[X] == E[Y] | X and Y have one law |

    Or it says that one side is finite, where that follows from the other's being so.
    """
    lhs, rhs, needs = conditioning(way, term, factor, product, is_first, under, on)
    target, form = goal.target, linear_form()
    if target.op != "finite":
        require(canonical(target) is canonical(compare(lhs, "==", rhs)), "the target is not that equation")
        return needing(goal, *needs, surely_defined(lhs), surely_defined(rhs))
    total = target.args[0]
    require(way != "known" and not under and total.op == "mean", "this does not show that the total is finite")
    require([*map(canonical, pieces(total))] == [canonical(target)], "the total must be a single piece")
    if form(total.args[0]) != form(lhs.args[0]):
        require(way == "tower" and form(total.args[0]) == form(rhs.args[0]), "the total is neither side")
        return needing(goal, *needs, defined(lhs), defined(call("mean", term)))
    # Otherwise the terms of a conditional expectation could cancel.
    signs = [call("surely", compare(term, ">=", ZERO))] if way == "tower" else []
    require(not (signs and term.sort.size), "this needs a term that is not negative")
    return needing(goal, *needs, *signs, defined(rhs))
