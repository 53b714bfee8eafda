"""The expansion of a term on a ray. Finding one proves that the term is defined there."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import reduce

from gmpy2 import mpq

from ....theory.terms.term import BINDERS, ONE, PI, ZERO, Term, call, replace, sym
from ..arb import arb, fmpq, fraction
from ..enclosure import Box, enclose
from ..interval import Interval, UndefinedError
from ..taylor import taylor_coefficients
from .ray_series import (
    CONSTANT,
    LINEAR,
    LOGARITHMIC,
    UP_TO_ONE,
    Coefficient,
    Expansion,
    NoExpansionError,
    Order,
    Ray,
    gathered,
    rate_times,
    real,
    shifted,
)
from .work import spend

_Y, _S = sym("y"), sym("s")
_EITHER_SIGN = Interval(arb(-1), arb(1))
_HALF = fmpq(1, 2)
_MAX_MULTIPLIED_POWER = 8
_STIRLING_TERMS = 2
_FINEST_EXACT, _LARGEST_EXACT = 2**20, 2**40
_ORDER_GRID = 16
_WORK_PER_COEFFICIENT = 40


def _require(condition: object) -> None:
    if not condition:
        raise NoExpansionError


def _exact(c: Coefficient) -> mpq | None:
    """The coefficient as a rational of moderate size, or None."""
    if isinstance(c, arb):
        is_moderate = c.is_finite() and (c * _FINEST_EXACT).is_integer() and abs(c) < _LARGEST_EXACT
        return mpq(fraction(c)) if is_moderate else None
    return mpq(int(c.numerator), int(c.denominator))


def _constant_value(x: Expansion) -> Coefficient | None:
    return x.terms.get(CONSTANT, 0) if not x.rate and x.rest is None and x.terms.keys() <= {CONSTANT} else None


def is_whole(x: Expansion) -> bool:
    """Whether it is a polynomial with integer coefficients, and so an integer when t is."""
    powers = all(p >= 0 and p.denominator == 1 and not q for p, q in x.terms)
    return powers and not x.rate and x.rest is None and all(arb(c).is_integer() for c in x.terms.values())


def _composed(function: Term, x: Expansion, s: Coefficient = 0) -> Expansion:
    """`function` of y and the constant s, at y = x: by Taylor's theorem if x has a limit, or else by its range."""
    ray = x.ray
    flat = x.as_remainder({}, x.beneath(CONSTANT)) if x.rate else x
    if flat and flat.envelope[0] <= CONSTANT and (flat.rest is None or flat.rest[0] < CONSTANT):
        spend(_WORK_PER_COEFFICIENT * ray.length)
        centre = arb(flat.terms.get(CONSTANT, 0))
        offset = Expansion(ray, {}, {order: c for order, c in flat.terms.items() if order != CONSTANT}, flat.rest)
        reach = centre + (offset.range * UP_TO_ONE).ball
        last = taylor_coefficients(function, {"y": [reach, 1], "s": arb(s)}, ray.length + 1)[-1]
        known = taylor_coefficients(function, {"y": [centre, 1], "s": arb(s)}, ray.length)
        if last.is_finite() and known[0].is_finite():
            return reduce(lambda sum_, c: sum_ * offset + ray.constant(c), known[::-1], ray.within(Interval.of(last)))
    return ray.within(enclose(function, {"y": x.range, "s": Interval.of(arb(s))}))


def _factored(x: Expansion) -> tuple[Coefficient, Order, Expansion]:
    """A positive x as c * monomial * factor, where the factor tends to 1 unless x is only a remainder."""
    _require(x.sign == 1)
    order, ratio = x.envelope
    if not x.terms:
        return fmpq(1), order, x.ray.within(ratio)
    c = x.terms[order]
    lower = Expansion(x.ray, {}, {own: value for own, value in x.terms.items() if own != order}, x.rest)
    return c, order, x.ray.constant(1) + lower.scaled(fmpq(1) / c, shifted(CONSTANT, order, -1))


def _constant_power(x: Expansion, s: Coefficient) -> Expansion:
    ray, exact = x.ray, _exact(s)
    whole = int(exact) if exact is not None and exact.denominator == 1 else None
    if whole is not None and 0 <= whole <= _MAX_MULTIPLIED_POWER:
        return reduce(Expansion.__mul__, [x] * whole, ray.constant(1))
    if whole is not None and x.sign == -1:
        return _constant_power(-x, s).scaled(-1 if whole % 2 else 1)
    if x.sign == 0:
        if exact is None or exact <= 0:
            raise NoExpansionError
        (p, q), ratio = x.envelope
        slack = enclose(_Y**_S, {"y": ratio, "s": Interval.of(arb(s))})
        return ray.within(slack, (p * exact, q * exact), rate_times(x.rate, s))
    c, (p, q), factor = _factored(x)
    series = factor if _constant_value(factor) == 1 else _composed(_Y**_S, factor, s)
    scale, rate = fmpq(1) / c if exact == -1 else arb(c) ** arb(s), rate_times(x.rate, s)
    if exact is not None:
        return series.scaled(scale, (p * exact, q * exact), rate)
    if q:  # Logarithms have only exact powers, so round this one up.
        series *= ray.within(UP_TO_ONE, (mpq(0), mpq(fraction((real(q) * s).upper()))))
    return series.scaled(scale, CONSTANT, gathered([*rate.items(), (LOGARITHMIC, real(p) * s)]))


def _log(x: Expansion) -> Expansion:
    c, (p, q), factor = _factored(x)
    power = fmpq(int(p.numerator), int(p.denominator))
    total = Expansion(x.ray, {}, gathered([*x.rate.items(), (LOGARITHMIC, power), (CONSTANT, arb(c).log())]))
    if q:  # 0 <= log(L) <= 3*L^(1/8) for L >= 1.
        total += x.ray.within(Interval.of(3 * real(q)) * UP_TO_ONE, (mpq(0), mpq(1, 8)))
    return total if _constant_value(factor) == 1 else total + _composed(call("log", _Y), factor)


def _exp(x: Expansion) -> Expansion:
    ray = x.ray
    if x.rate and x.range.is_bounded:
        return _composed(call("exp", _Y), x)
    if x.rate or (x.rest and x.rest[0] > CONSTANT):
        order = (mpq(2), mpq(0)) if x.rate else x.envelope[0]
        top = x.scaled(1, shifted(CONSTANT, order, -1)).range.hi
        _require(top.is_finite())
        return ray.within(UP_TO_ONE, CONSTANT, {order: top})
    rate = {order: c for order, c in x.terms.items() if order > CONSTANT}
    small = Expansion(ray, {}, {order: c for order, c in x.terms.items() if order < CONSTANT}, x.rest)
    power = _exact(rate.get(LOGARITHMIC, 0))
    if power:
        del rate[LOGARITHMIC]
    series = ray.constant(1) if small.is_zero else _composed(call("exp", _Y), small)
    return series.scaled(arb(x.terms.get(CONSTANT, 0)).exp(), (power or mpq(0), mpq(0)), rate)


def _abs(x: Expansion) -> Expansion:
    order, ratio = x.envelope
    return x.scaled(x.sign) if x.sign else x if x.is_zero else x.ray.within(abs(ratio), order, x.rate)


def _maximum(a: Expansion, b: Expansion) -> Expansion:
    ratio = (a - b).envelope[1]
    if ratio.lo >= 0 or ratio.hi <= 0:
        return a if ratio.lo >= 0 else b
    if a.range.is_bounded and b.range.is_bounded:
        return a.ray.within(enclose(call("max", _Y, _S), {"y": a.range, "s": b.range}))
    return (a + b + _abs(a - b)).scaled(_HALF)


def _loggamma(z: Expansion) -> Expansion:
    """Stirling's series, whose remainder is a fraction of the first term left out (DLMF 5.11.1 and 5.11(ii))."""
    ray, inverse = z.ray, _constant_power(z, -1)
    weights = [fmpq.bernoulli(2 * j) / (2 * j * (2 * j - 1)) for j in range(1, _STIRLING_TERMS + 2)]
    square, series = inverse * inverse, ray.within(UP_TO_ONE).scaled(weights.pop())
    for weight in reversed(weights):
        series = series * square + ray.constant(weight)
    return (z - ray.constant(_HALF)) * _log(z) - z + ray.constant((2 * arb.pi()).log() / 2) + series * inverse


def _erfc(z: Expansion) -> Expansion:  # DLMF 7.12.1
    inverse = _constant_power(z, -1)
    correction = z.ray.constant(1) - (inverse * inverse * z.ray.within(UP_TO_ONE)).scaled(_HALF)
    return (_exp(-z * z) * inverse * correction).scaled(1 / arb.pi().sqrt())


def _besselk(order: Coefficient, z: Expansion) -> Expansion:
    """exp(z)*K(z) and z^v*K(z) decrease with z, and K increases with its order v >= 0 (DLMF 10.32.9, 10.30.2)."""
    v, low = abs(arb(order)).upper(), z.range.lo
    _require(z.sign == 1)
    if low > 0:
        return _exp(-z) * z.ray.within(UP_TO_ONE).scaled(low.bessel_k(v) * low.exp())
    v = fmpq(int(fraction(v) * _ORDER_GRID) + 1, _ORDER_GRID)
    return _constant_power(z, -v) * z.ray.within(UP_TO_ONE).scaled(2 ** arb(v - 1) * arb(v).gamma())


# For an argument that is positive and unbounded.
_AT_INFINITY: dict[str, Callable[[Expansion], Expansion]] = {
    "atan": lambda z: z.ray.constant(arb.pi() / 2) - _composed(call("atan", _Y), _constant_power(z, -1)),
    "sinh": lambda z: (_exp(z) - _exp(-z)).scaled(_HALF),
    "cosh": lambda z: (_exp(z) + _exp(-z)).scaled(_HALF),
    "tanh": lambda z: z.ray.constant(1) - _constant_power(_exp(z + z) + z.ray.constant(1), -1).scaled(2),
    "erfc": _erfc,
    "erf": lambda z: z.ray.constant(1) - _erfc(z),
    "loggamma": _loggamma,
    "gamma": lambda z: _exp(_loggamma(z)),
    "floor": lambda z: z - z.ray.within(UP_TO_ONE),
    "ceiling": lambda z: z + z.ray.within(UP_TO_ONE),
}
_PARITY = {"atan": -1, "sinh": -1, "cosh": 1, "tanh": -1, "erf": -1}


def _function(op: str, z: Expansion) -> Expansion:
    one = z.ray.constant(1)
    if op in _AT_INFINITY and not z.range.is_bounded:
        if z.sign == 1:
            return _AT_INFINITY[op](z)
        if z.sign == -1 and op in _PARITY:
            return _AT_INFINITY[op](-z).scaled(_PARITY[op])
    if op in ("floor", "ceiling") and (whole := arb(z.terms.get(CONSTANT, 0))).is_integer():
        offset = z - z.ray.constant(whole)
        if offset.sign and abs(offset.range).hi < 1:  # It stays to one side of the step.
            return z.ray.constant(whole + (min if op == "floor" else max)(offset.sign, 0))
    if op == "zeta" and z.range.lo >= 2 and not z.range.is_bounded:  # By the integral test.
        return one + _exp(z.scaled(-arb(2).log())) * z.ray.within(Interval(arb(1), arb(3)))
    if op in ("gamma", "loggamma") and z.sign == 1 and z.range.lo == 0:
        following = _function(op, z + one)
        return following * _constant_power(z, -1) if op == "gamma" else following - _log(z)
    return _composed(call(op, _Y), z)


def _degree_in_pi(term: Term) -> float:
    """Infinite unless the term is plainly a polynomial in pi."""
    degrees = [_degree_in_pi(arg) for arg in term.args]
    if term.op in ("add", "neg", "mul") or (term.op == "div" and not degrees[1]):
        return sum(degrees) if term.op == "mul" else max(degrees)
    return math.inf if any(degrees) else int(term is PI)


class Expander:
    """Expands terms in the variable `name`, which takes only integer values if `discrete`."""

    def __init__(self, ray: Ray, name: str, box: Box, discrete: bool = False) -> None:
        self.ray, self.name, self.box, self.discrete = ray, name, box, discrete
        self._known: dict[Term, Expansion] = {sym(name): Expansion(ray, {}, {LINEAR: fmpq(1)})}

    def __call__(self, term: Term) -> Expansion:
        if term not in self._known:
            try:
                self._known[term] = self._expanded(term) if self.name in term.free else self._constant(term)
            except UndefinedError:
                raise NoExpansionError from None
        return self._known[term]

    def _constant(self, term: Term) -> Expansion:
        if isinstance(term.value, Fraction):
            return self.ray.constant(fmpq(term.value.numerator, term.value.denominator))
        value = enclose(term, self.box)
        _require(value.total and value.is_bounded)
        return self.ray.constant(value.ball)

    def _expanded(self, term: Term) -> Expansion:
        _require(term.op not in BINDERS)
        args = [self(arg) for arg in term.args]
        first, last, one = args[0], args[-1], self.ray.constant(1)
        match term.op:
            case "add":
                return reduce(Expansion.__add__, args)
            case "mul":
                return reduce(Expansion.__mul__, args)
            case "neg":
                return -first
            case "div":
                return first * _constant_power(last, fmpq(-1))
            case "pow":
                return self._power(first, last)
            case "sqrt":
                return _constant_power(first, _HALF)
            case "exp" | "log" | "abs":
                return {"exp": _exp, "log": _log, "abs": _abs}[term.op](first)
            case "max":
                return reduce(_maximum, args)
            case "min":
                return -reduce(_maximum, (-arg for arg in args))
            case "sin" | "cos":
                return self._sine(term.args[0], int(term.op == "cos"))
            case "tan":
                return self(call("sin", *term.args) / call("cos", *term.args))
            case "factorial":
                return _function("gamma", first + one)
            case "binomial":
                top, left, right = (_function("loggamma", z + one) for z in (first, last, first - last))
                return _exp(top - left - right)
        if len(args) == 1:
            return _function(term.op, first)
        order = _constant_value(first)
        if order is None:
            return self.ray.within(enclose(call(term.op, _S, _Y), {"s": first.range, "y": last.range}))
        if term.op == "besseli" and order >= 0 and last.sign == 1 and not last.range.is_bounded:
            return _exp(last) * self.ray.within(UP_TO_ONE)  # DLMF 10.35.5 and 10.37
        return _besselk(order, last) if term.op == "besselk" else _composed(call(term.op, _S, _Y), last, order)

    def _sine(self, angle: Term, quarter_turns: int) -> Expansion:
        """Of the angle plus quarter turns. More are taken out of it exactly, so that a zero is seen to be one."""
        rest = self(angle)
        if _degree_in_pi(angle) == 1:
            plain = self(replace(angle, {PI: ZERO}))
            turns = self(replace(angle, {PI: ONE})) - plain
            constant = 0 if turns.rate else turns.terms.get(CONSTANT, 0)
            if arb(2 * constant).is_integer():
                rest = plain + (turns - self.ray.constant(constant)).scaled(arb.pi())
                quarter_turns += int(arb(2 * constant).fmpz())
        return _function("cos" if quarter_turns % 2 else "sin", rest).scaled(-1 if quarter_turns % 4 > 1 else 1)

    def _power(self, base: Expansion, exponent: Expansion) -> Expansion:
        if (s := _constant_value(exponent)) is not None:
            return _constant_power(base, s)
        if base.sign == 1:
            return _exp(exponent * _log(base))
        _require(base.range.lo >= 0 or (self.discrete and is_whole(exponent)))
        if base.sign == -1:
            return self._power(-base, exponent) * self.ray.within(_EITHER_SIGN)
        _require(exponent.sign == 1 and base.range.is_bounded)
        if base.is_zero:
            return base
        return self._power(self.ray.constant(abs(base.range).hi), exponent) * self.ray.within(_EITHER_SIGN)
