"""Rules that rest on normal forms and evident signs."""

from collections.abc import Callable
from functools import reduce

from ....theory.terms.relation import Relation, below, equal, nonnegative, positive
from ....theory.terms.term import ONE, PI, Term, add, call, num, replace
from ..goal import Goal, require
from ..normal.context import context_of
from ..normal.signs import plus, times
from ..parameters import Text
from ..theorem import rule

_MAX_ANGLES = 64


@rule("This follows from exact algebra and the signs of the factors.", method="algebra")
def evident(goal: Goal) -> list[Goal]:
    require(goal.target in goal.given or context_of(goal).shows(goal.relation), "it is not evident")
    return []


def _combination(parts: tuple[tuple[Term, Relation], ...]) -> str:
    return "It is enough to show " + " and ".join(str(fact) for _, fact in parts) + "."


@rule(_combination)
def combine(goal: Goal, parts: tuple[tuple[Term, Relation], ...]) -> list[Goal]:
    """The gap is a weighted sum of the gaps of `parts` and a remainder; weights and remainder have evident signs."""
    context = context_of(goal)
    normal = context.normal
    remainder = normal.sum(
        [normal.form(goal.relation.gap), *(normal.form(weight * fact.gap).scaled(-1) for weight, fact in parts)]
    )
    terms = (times(context.signs(weight), fact.signs) for weight, fact in parts)
    require(reduce(plus, terms, context.form_signs(remainder)) <= goal.relation.signs, "the signs do not add up")
    weights = [goal.defined(weight) for weight, _ in parts if weight.value is None]
    return [*weights, *goal.establish(*(fact for _, fact in parts))]


# Strictly increasing functions, each with what puts a number in the interval where it increases.
_INCREASING: dict[str, tuple[Callable[[Term], Term], Callable[[Term], list[Relation]]]] = {
    "exp": (lambda x: call("exp", x), lambda x: []),
    "log": (lambda x: call("log", x), lambda x: [positive(x)]),
    "sin": (lambda x: call("sin", x), lambda x: [below(-PI / 2, x), below(x, PI / 2)]),
    "tan": (lambda x: call("tan", x), lambda x: [below(-PI / 2, x, strict=True), below(x, PI / 2, strict=True)]),
    "x*exp(x)": (lambda x: x * call("exp", x), lambda x: [below(-ONE, x)]),
}


@rule("Apply {function}, which is increasing, to both sides.")
def apply_increasing(goal: Goal, function: Text) -> list[Goal]:
    require(function in _INCREASING, f"{function} is not known to increase")
    image, interval = _INCREASING[function]
    relation = goal.relation
    return [*goal.establish(*interval(relation.lhs), *interval(relation.rhs)), goal.showing(relation.map(image))]


@rule("Raise both sides to the power {exponent}.")
def raise_sides(goal: Goal, exponent: int) -> list[Goal]:
    require(exponent > 0, "the power must be positive")
    relation = goal.relation
    # The smaller side of an inequality may be negative: then there is nothing to prove.
    sides = relation.sides[1:] if relation.is_inequality else relation.sides if relation.op == "==" else ()
    signs = goal.establish(*map(nonnegative, sides))
    return [*signs, goal.showing(relation.map(lambda side: side ** num(exponent)))]


def _sine_and_cosine(angles: list[Term]) -> tuple[Term, Term]:
    if len(angles) == 1:
        return call("sin", angles[0]), call("cos", angles[0])
    (a, b), (c, d) = _sine_and_cosine(angles[: len(angles) // 2]), _sine_and_cosine(angles[len(angles) // 2 :])
    return a * d + b * c, b * d - a * c


@rule("Expand {wave} by the addition formulas.", method="algebra")
def add_angles(goal: Goal, wave: Term, angles: tuple[Term, ...]) -> list[Goal]:
    """Replace the sine or cosine of a sum of `angles`."""
    require(wave.op in ("sin", "cos") and 0 < len(angles) <= _MAX_ANGLES, "this expands a sine or a cosine")
    expansion = _sine_and_cosine(list(angles))[wave.op == "cos"]
    expanded = goal.relation.map(lambda side: replace(side, {wave: expansion}))
    return [*goal.establish(equal(wave.args[0], add(*angles))), goal.showing(expanded)]
