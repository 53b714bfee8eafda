"""Rules for algebraic inequalities: new coordinates, difference substitution and sums of squares."""

from functools import reduce
from itertools import filterfalse
from typing import Literal

from ....theory.terms.relation import Relation, equal
from ....theory.terms.term import ONE, Term, add, mul, substitute, sym
from ..cones import Cone, cones_of, tidied
from ..goal import Goal, require
from ..normal.context import context_for, context_of
from ..normal.signs import NULL, plus, times
from ..theorem import rule

Move = tuple[Literal["done", "split", "contradict", "terms", "norm"], tuple[int, ...]]


def _substitution(images: dict[str, Term], given: tuple[Relation, ...], **_: object) -> str:
    at = ", ".join(f"{name} = {image}" for name, image in images.items())
    return f"Write {at}" + (f", where {', '.join(map(str, given))}." if given else ".")


@rule(_substitution)
def reparametrise(
    goal: Goal, images: dict[str, Term], inverse: dict[str, Term], given: tuple[Relation, ...]
) -> list[Goal]:
    """`inverse` sends each point to one that meets `given`, and `images` sends that one back."""
    there = [goal.defined(inverse[name]) for name in sorted(inverse)]
    there += goal.establish(*(fact.substitute(inverse) for fact in given))
    returns = ((sym(name), substitute(images.get(name, sym(name)), inverse)) for name in sorted(goal.free))
    back = goal.establish(*(equal(x, value) for x, value in returns if x is not value))
    moved = filterfalse(context_for(given).shows, (fact.substitute(images) for fact in goal.given))
    known = tuple(dict.fromkeys((*given, *moved)))
    target = goal.relation.substitute(images).map(lambda side: tidied(context_for(known), side))
    return [*there, *back, Goal(known, target)]


def after(cone: Cone, move: Move) -> list[Cone]:
    match move:
        case "split", (i, j, p, q):
            return list(cone.split(i, j, p, q))
        case "contradict", (k,):
            return [cone.contradicting(k)]
        case "terms", (k, main):
            return cone.termwise(k, main)
        case "norm", (k, main):
            return cone.by_norm(k, main)
    require(cone.shows(cone.target), "a coefficient is negative")
    return []


def _subdivision(moves: tuple[Move, ...]) -> str:
    kinds = [kind for kind, _ in moves]
    steps = "Clear denominators" + (", remove each root by raising both sides to a power" if "norm" in kinds else "")
    if "split" not in kinds:
        return f"{steps} and expand: no coefficient is negative."
    cases = f"split into {kinds.count('split') + 1} cases of the form x = r*y + s with s >= 0"
    return f"{steps}, and {cases}: in each, no coefficient is negative."


@rule(_subdivision, method="difference substitution")
def substitute_differences(goal: Goal, moves: tuple[Move, ...]) -> list[Goal]:
    """`moves` is a tree in preorder: each applies to the first cone that is still open."""
    pending = cones_of(goal)[::-1]
    for move in moves:
        require(pending, "there are moves to spare")
        pending += after(pending.pop(), move)[::-1]
    require(not pending, "a cone is left open")
    return []


def _identity(scale: Term, parts: tuple[tuple[Term, tuple[Relation, ...]], ...]) -> str:
    total = add(*(mul(weight, *(fact.gap for fact in facts)) for weight, facts in parts))
    return f"The difference of the two sides is {total if scale is ONE else scale * total}."


@rule(_identity, method="sum of squares")
def sum_of_squares(goal: Goal, scale: Term, parts: tuple[tuple[Term, tuple[Relation, ...]], ...]) -> list[Goal]:
    """The gap is `scale` times a sum of products, each of a weight of evident sign and the gaps of some facts."""
    context = context_of(goal)
    total = add(*(mul(weight, *(fact.gap for fact in facts)) for weight, facts in parts))
    require(context.signs(goal.relation.gap - scale * total) == NULL, "the identity is false")
    terms = (reduce(times, (fact.signs for fact in facts), context.signs(weight)) for weight, facts in parts)
    require(times(context.signs(scale), reduce(plus, terms, NULL)) <= goal.relation.signs, "the signs do not add up")
    return [goal.defined(scale * total), *goal.establish(*dict.fromkeys(fact for _, facts in parts for fact in facts))]
