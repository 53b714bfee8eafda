"""The classical expansions of special functions at infinity and at their singular points. Numbers refer to the DLMF.

Each gives a term that equals the function, where `O(v)` stands for something bounded by a multiple of |v|.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from math import factorial, prod

import flint

from ....numerics.certified.derivative import derivative
from ....theory.terms.term import ONE, PI, ZERO, E, PrivateOperation, Term, add, call, mul, num, substitute, sym
from ..goal import RejectedError, require
from ..normal.context import Context
from ..normal.function_forms import DEFINITIONS
from ..normal.signs import POSITIVE

REMAINDER = PrivateOperation("O")
_MAX_ORDER = 30
_NAMED = ("exp", "log", "sqrt", "gamma", "loggamma", REMAINDER)
_exp, _log, _sqrt, _gamma, _loggamma, _o = (partial(call, op) for op in _NAMED)

EXPANDED_AS: dict[str, Callable[..., Term]] = DEFINITIONS | {
    "sqrt": lambda u: u ** Fraction(1, 2),
    "tanh": lambda u: 1 - 2 / (_exp(2 * u) + 1),
    "binomial": lambda a, k: _exp(_loggamma(a + 1) - _loggamma(k + 1) - _loggamma(a - k + 1)),
}


def _stirling(u: Term, derivatives: int, order: int) -> Term:
    """A derivative of log gamma (5.11.1, 5.11.2, 5.15.9)."""
    y = sym("y")
    numbers = {k: Fraction(str(flint.fmpq.bernoulli(k))) / (k * (k - 1)) for k in range(2, order + 1, 2)}
    series = add((y - Fraction(1, 2)) * _log(y) - y + _log(2 * PI) / 2, *(b * y ** (1 - k) for k, b in numbers.items()))
    for _ in range(derivatives):
        series = derivative(series, y.name)
    return substitute(series, {y.name: u}) + _o(u ** -(order + derivatives))


def _whole_order(term: Term, context: Context) -> int:
    order = context.normal.form(term.args[0]).value
    require(order is not None and order in range(_MAX_ORDER), "the order must be a small whole number")
    return int(order or 0)


def _bessel_at_infinity(op: str, v: Term, u: Term, order: int) -> Term:
    """10.17.3, 10.40.1, 10.40.2."""
    if op == "besselj":
        return _sqrt(2 / (PI * u)) * (call("cos", u - v * PI / 2 - PI / 4) + _o(1 / u))
    way = 1 if op == "besselk" else -1
    terms = (mul(*(way * (4 * v**2 - (2 * j + 1) ** 2) / (8 * j + 8) for j in range(k))) / u**k for k in range(order))
    return _exp(-way * u) * _sqrt(PI**way / (2 * u)) * add(*terms, _o(u**-order))


def at_infinity(term: Term, way: int, order: int, context: Context) -> Term:
    """The last argument tends to infinity with the sign `way`; 0 says that nothing is known of it."""
    u = term.args[-1]
    match term.op, way:
        case "atan", 1 | -1:
            return way * PI / 2 - call("atan", 1 / u)
        case "erfc", -1:
            return 2 - call("erfc", -u)
        case "erfc", 1:  # 7.12.1
            terms = (prod(range(1, 2 * k, 2)) / (-2 * u**2) ** k for k in range(order))
            return _exp(-(u**2)) / (u * _sqrt(PI)) * add(*terms, _o(u ** (-2 * order)))
        case "gamma", 1:
            return _exp(_loggamma(u))
        case "loggamma", 1:
            return _stirling(u, 0, order)
        case "polygamma", 1:
            return _stirling(u, _whole_order(term, context) + 1, order)
        case "zeta", 1:
            return add(1, *(k**-u for k in range(2, order + 1)), _o((order + 1) ** -u))
        case "LambertW", 1:  # 4.13.10, sharpened by W = log(u) - log(W).
            w = _log(u) + _o(_log(_log(u)))
            for _ in range(min(order, 4)):
                w = _log(u) - _log(w)
            return w
        case "besselj" | "besseli" | "besselk", 1:
            return _bessel_at_infinity(term.op, term.args[0], u, order)
    raise RejectedError(f"no expansion of {term.op} is known there")


def _ascending(v: Term, u: Term, way: int, order: int, weight: Callable[[int], Term] = lambda k: ONE) -> Term:
    """10.2.2 and 10.25.2, for an order that is no negative integer; with bounded weights as in 10.31.1."""
    terms = (weight(k) * (way * u**2 / 4) ** k / (factorial(k) * _gamma(v + k + 1)) for k in range(order))
    return (u / 2) ** v * add(*terms, _o(u ** (2 * order)))


def _besselk_at_zero(v: Term, u: Term, order: int, context: Context) -> Term:
    if v.value is None:  # 10.30.2, with a remainder that covers both 10.27.4 and 10.31.1.
        require(context.signs(v) == POSITIVE, "the order may be zero")
        return _gamma(v) / 2 * (u / 2) ** -v * (1 + _o(u) + _o(u**v))
    require(v.value < _MAX_ORDER, "the order is too large")
    if v.value.denominator != 1:  # 10.27.4
        return PI / 2 * (_ascending(-v, u, 1, order) - _ascending(v, u, 1, order)) / call("sin", v * PI)
    n = int(v.value)  # 10.31.1
    poles = (Fraction(factorial(n - k - 1), factorial(k)) * (-(u**2) / 4) ** k for k in range(n))
    rest = _ascending(v, u, 1, order, lambda k: call("polygamma", 0, k + 1) + call("polygamma", 0, n + k + 1))
    return (u / 2) ** -n / 2 * add(*poles) + (-1) ** n * (rest / 2 - _log(u / 2) * _ascending(v, u, 1, order))


def at_singularity(term: Term, point: Term, order: int, context: Context) -> Term:
    """The last argument tends to `point`, where the function is not known to be analytic."""
    first, u = term.args[0], term.args[-1]
    is_pole = point.value is not None and -point.value in range(_MAX_ORDER)
    match term.op:
        case "gamma" if is_pole:
            return _gamma(u + 1) / u
        case "loggamma" if point is ZERO:
            return _loggamma(u + 1) - _log(u)
        case "polygamma" if is_pole:  # 5.15.5
            n = _whole_order(term, context)
            return call("polygamma", n, u + 1) - (-1) ** n * factorial(n) / u ** (n + 1)
        case "zeta" if point is ONE:  # 25.2.4
            return 1 / (u - 1) - call("polygamma", 0, 1) + _o(u - 1)
        case "asin" if point in (ONE, num(-1)):
            return point * (PI / 2 - 2 * call("asin", _sqrt((1 - point * u) / 2)))
        case "LambertW" if context.normal.simplified(point + 1 / E) is ZERO:  # 4.13.6
            return _sqrt(2 * (E * u + 1)) - 1 + _o(E * u + 1)
        case "besselj" | "besseli" if point is ZERO and context.signs(first + 1) == POSITIVE:
            return _ascending(first, u, 1 if term.op == "besseli" else -1, order)
        case "besselk" if point is ZERO:
            return _besselk_at_zero(context.normal.simplified(call("abs", first)), u, order, context)
    raise RejectedError(f"no expansion of {term.op} is known at {point}")
