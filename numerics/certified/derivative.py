"""Derivatives of terms. The formula is defined and right wherever `theory.definedness` says differentiable."""

from collections.abc import Callable
from functools import lru_cache

from ...theory.terms.term import BINDERS, ONE, PI, ZERO, Term, add, call, mul, substitute


class NoDerivativeError(ArithmeticError):
    """The derivative has no formula in the claim language."""


def _sum(*parts: Term) -> Term:
    return add(*(part for part in parts if part is not ZERO))


def _product(*factors: Term) -> Term:
    return ZERO if ZERO in factors else mul(*(factor for factor in factors if factor is not ONE))


def _digamma(x: Term) -> Term:
    return call("polygamma", 0, x)


# The derivative of f at x, from x and f(x).
_OUTER: dict[str, Callable[[Term, Term], Term]] = {
    "exp": lambda x, f: f,
    "log": lambda x, f: 1 / x,
    "sqrt": lambda x, f: 1 / (2 * f),
    "sin": lambda x, f: call("cos", x),
    "cos": lambda x, f: -call("sin", x),
    "tan": lambda x, f: 1 / call("cos", x) ** 2,
    "asin": lambda x, f: 1 / call("sqrt", 1 - x**2),
    "acos": lambda x, f: -1 / call("sqrt", 1 - x**2),
    "atan": lambda x, f: 1 / (1 + x**2),
    "sinh": lambda x, f: call("cosh", x),
    "cosh": lambda x, f: call("sinh", x),
    "tanh": lambda x, f: 1 / call("cosh", x) ** 2,
    "abs": lambda x, f: x / f,
    "floor": lambda x, f: ZERO,
    "ceiling": lambda x, f: ZERO,
    "gamma": lambda x, f: f * _digamma(x),
    "factorial": lambda x, f: f * _digamma(x + 1),
    "loggamma": lambda x, f: _digamma(x),
    "erf": lambda x, f: 2 * call("exp", -(x**2)) / call("sqrt", PI),
    "erfc": lambda x, f: -2 * call("exp", -(x**2)) / call("sqrt", PI),
    "LambertW": lambda x, f: call("exp", -f) / (1 + f),
}
# The derivative of f(v, x) in x, from the function at other orders (DLMF 10.6.1, 10.29.1).
_BY_ORDER: dict[str, Callable[[Callable[[int], Term]], Term]] = {
    "polygamma": lambda shifted: shifted(1),
    "besselj": lambda shifted: (shifted(-1) - shifted(1)) / 2,
    "besseli": lambda shifted: (shifted(-1) + shifted(1)) / 2,
    "besselk": lambda shifted: -(shifted(-1) + shifted(1)) / 2,
}


def _plus(term: Term, shift: int) -> Term:
    return term + shift if term.value is None else add(term.value + shift)


@lru_cache(maxsize=8192)
def derivative(term: Term, name: str) -> Term:
    if name not in term.free:
        return ZERO
    if term.op in BINDERS:
        return _of_binder(term, name)
    args = term.args
    slopes = [derivative(arg, name) for arg in args]
    match term.op:
        case "sym":
            return ONE
        case "add":
            return _sum(*slopes)
        case "neg":
            return -slopes[0]
        case "mul":
            return _sum(*(_product(*args[:i], slope, *args[i + 1 :]) for i, slope in enumerate(slopes)))
        case "div":
            quotient = ZERO if slopes[0] is ZERO else slopes[0] / args[1]
            return _sum(quotient, -_product(slopes[1], args[0] / args[1] ** 2))
        case "pow" if name in args[1].free:
            return term * _sum(_product(slopes[1], call("log", args[0])), _product(slopes[0], args[1] / args[0]))
        case "pow":
            lowered = _plus(args[1], -1)
            return _product(args[1], args[0] if lowered is ONE else args[0] ** lowered, slopes[0])
        case "binomial":
            n, k = args
            rest = _digamma(n - k + 1)
            return term * _sum(_product(slopes[0], _digamma(n + 1) - rest), _product(slopes[1], rest - _digamma(k + 1)))
        case "min" | "max" if len(args) == 1:
            return slopes[0]
        case "min" | "max":
            a, *rest = args
            b = rest[0] if len(rest) == 1 else call(term.op, *rest)
            spread = call("abs", a - b) if term.op == "max" else -call("abs", a - b)
            return derivative((a + b + spread) / 2, name)
        case op if op in _OUTER:
            return _product(_OUTER[op](args[0], term), slopes[0])
        case op if op in _BY_ORDER and name not in args[0].free:
            return _product(_BY_ORDER[op](lambda shift: call(op, _plus(args[0], shift), args[1])), slopes[1])
    raise NoDerivativeError(f"{term} has no derivative formula in {name}")


def _of_binder(term: Term, name: str) -> Term:
    """Right where the kernel's rules for binders show the term to be differentiable."""
    body, variable, *limits = term.args
    if term.op == "Derivative":
        return derivative(substitute(derivative(body, variable.name), {variable.name: limits[0]}), name)
    within = []
    if name in body.free - variable.free:
        within.append(call(term.op, derivative(body, name), variable, *limits))
    if term.op == "Sum" and not any(name in limit.free for limit in limits):
        return _sum(*within)
    if term.op == "Integral":  # Leibniz's rule.
        lower, upper = (_product(substitute(body, {variable.name: end}), derivative(end, name)) for end in limits)
        return _sum(upper, -lower, *within)
    raise NoDerivativeError(f"{term} has no derivative formula in {name}")
