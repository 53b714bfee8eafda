"""When one operation is defined, continuous or differentiable, given that its arguments are."""

from typing import Literal

from .operations import Conditions, is_integer
from .relation import below, nonnegative, nonzero, positive
from .sort import IllFormedError
from .term import ONE, OPERATIONS, E, Term

Grade = Literal["defined", "continuous", "differentiable"]


def domain(node: Term) -> Conditions:
    """The operation at the top of `node` is defined exactly where one alternative holds. Binders have rules instead."""
    if node.op in ("num", "sym", "pi", "E", "oo"):
        return [] if node.op == "oo" else [()]
    operation = OPERATIONS.get(node.op)
    if operation is None or operation.domain is None or not operation.is_scalar:
        raise IllFormedError(f"the table does not say where {node.op} is defined")
    return operation.domain(*node.args)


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
