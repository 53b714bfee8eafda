"""When one operation is defined, continuous or differentiable, given that its arguments are."""

from typing import Literal

from .relation import Relation, below, equal, nonnegative, nonzero, positive
from .term import BINDERS, ONE, ZERO, E, Term, call

Grade = Literal["defined", "continuous", "differentiable"]
# Alternatives, each a conjunction. `[()]` is "always" and `[]` is "never, or not known".
Conditions = list[tuple[Relation, ...]]


def is_integer(term: Term) -> Relation:
    return equal(call("floor", term), term)


def _off_the_poles(x: Term) -> Conditions:
    return [(positive(x),), (is_integer(x).negated(),)]


def _power(base: Term, exponent: Term) -> Conditions:
    if exponent.value is None:
        whole = is_integer(exponent)
        return [
            (positive(base),),
            (nonnegative(base), nonnegative(exponent)),
            (whole, nonnegative(exponent)),
            (whole, nonzero(base)),
        ]
    if exponent.value.denominator == 1:
        return [()] if exponent.value >= 0 else [(nonzero(base),)]
    return [(positive(base, strict=exponent.value < 0),)]


def domain(node: Term) -> Conditions:
    """The operation at the top of `node` is defined exactly where one alternative holds. Binders have rules instead."""
    assert node.op not in BINDERS
    x = node.args[-1] if node.args else ZERO
    match node.op:
        case "div":
            return [(nonzero(x),)]
        case "pow":
            return _power(*node.args)
        case "log" | "loggamma" | "besselk":
            return [(positive(x),)]
        case "sqrt":
            return [(nonnegative(x),)]
        case "tan":
            return [(nonzero(call("cos", x)),)]
        case "asin" | "acos":
            return [(below(-ONE, x), below(x, ONE))]
        case "gamma" | "polygamma":
            return _off_the_poles(x)
        case "factorial":
            return _off_the_poles(x + 1)
        case "binomial":
            return [(is_integer(x),), *_off_the_poles(node.args[0] + 1)]
        case "besseli" | "besselj":
            return [(positive(x),), (is_integer(node.args[0]),), (nonnegative(x), nonnegative(node.args[0]))]
        case "zeta":
            return [(nonzero(x - 1),)]
        case "LambertW":
            return [(below(-1 / E, x),)]
        case "oo":
            return []
    return [()]


def _continuity(node: Term, name: str) -> Conditions:
    first, x = node.args[0], node.args[-1]
    match node.op:
        case "floor" | "ceiling":
            return [(is_integer(x).negated(),)]
        case "pow" if name in x.free:
            return [(positive(first),), (nonnegative(first), positive(x))]
        case "binomial":
            return [(positive(first + 1),)]
        case "besseli" | "besselj" if name in first.free:
            return [(positive(x),)]
    return domain(node)


def _differentiability(node: Term, name: str) -> Conditions:
    first, x = node.args[0], node.args[-1]
    match node.op:
        case "sqrt":
            return [(positive(x),)]
        case "abs":
            return [(nonzero(x),)]
        case "min" | "max":
            return [tuple(nonzero(a - b) for i, a in enumerate(node.args) for b in node.args[:i])]
        case "asin" | "acos":
            return [(below(-ONE, x, strict=True), below(x, ONE, strict=True))]
        case "LambertW":
            return [(below(-1 / E, x, strict=True),)]
        case "pow" if name in x.free or (x.value is not None and x.value.denominator != 1):
            return [(positive(first),)]
        case "pow" if x.value is None:
            return [(positive(first),), (is_integer(x), nonzero(first)), (is_integer(x), positive(x))]
        case "binomial":
            return [(positive(first + 1), positive(x + 1), positive(first - x + 1))]
        case "besseli" | "besselj" if name not in first.free:
            return [(positive(x),), (is_integer(first),)]
    return _continuity(node, name)


def conditions(node: Term, grade: Grade, name: str = "") -> Conditions:
    """Enough for `node` to have that grade in the variable `name`. Continuity is relative to where it is defined."""
    if grade == "defined" or name not in node.free or not node.args:
        return domain(node)
    return _continuity(node, name) if grade == "continuous" else _differentiability(node, name)
