"""Enclosed Taylor coefficients of a term in one variable."""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from math import comb, factorial

import flint

from ...theory.terms.term import Term
from .arb import NAN, Ball, arb, arb_series, ball
from .balls import REAL_BALLS
from .interval_special import real_polygamma
from .program import OPERATORS, Arithmetic, compiled

Series = arb_series | Ball  # A plain ball does not depend on the variable.


class _NotSmoothError(ArithmeticError):
    pass


def _require(condition: bool) -> None:
    if not condition:
        raise _NotSmoothError


def _head(x: Series) -> Ball:
    return x[0] if isinstance(x, arb_series) else x


def _finite(x: Series) -> Series:
    """Arb's product of NaN and a series that was cut off before its first term is zero, so NaN must not pass."""
    _require(_head(x).is_finite())
    return x


def _signed(x: Series) -> int:
    _require(_head(x) > 0 or _head(x) < 0)
    return 1 if _head(x) > 0 else -1


def _divide(a: Series, b: Series) -> Series:
    _signed(b)  # Arb would cancel a common zero, where the term is undefined.
    return a / b


def _integer_power(x: Series, n: int) -> Series:
    _finite(x)
    if n <= 0:
        return _divide(arb(1), _integer_power(x, -n)) if n else arb(1)
    if n == 1:
        return x
    half = _integer_power(x, n // 2)
    return half * half * x if n % 2 else half * half


def _positive(x: Series) -> Series:
    _require(_head(x) > 0)
    return x


def _power(a: Series, b: Series) -> Series:
    if isinstance(b, arb) and b.is_integer() and abs(b) < 2**32:
        return _integer_power(a, int(b.fmpz()))
    return (b * _positive(a).log()).exp()


def _composed(derivative: Callable[[int, Ball], Ball], x: arb_series) -> Series:
    """f(x), where `derivative(n, z)` is the nth derivative of f."""
    offset = arb_series([0, *x.coeffs()[1:]], prec=x.prec)
    coefficients = [derivative(n, x[0]) / factorial(n) for n in range(x.prec)]
    return reduce(lambda total, c: total * offset + c, reversed(coefficients), arb_series([], prec=x.prec))


def _bessel(op: str, alternation: int, overall: int) -> Callable[[Series, arb_series], Series]:
    def series(v: Series, x: arb_series) -> Series:
        _require(isinstance(v, arb) and (x[0] > 0 or (op != "besselk" and v.is_integer())))

        def derivative(n: int, z: Ball) -> Ball:  # DLMF 10.6.7 and 10.29.5
            value = REAL_BALLS.operations[op]
            terms = (alternation**j * comb(n, j) * value(v - n + 2 * j, z) for j in range(n + 1))
            return sum(terms, arb(0)) * overall**n / 2**n

        return _composed(derivative, x)

    return series


def _step(op: str) -> Callable[[arb_series], Series]:
    def series(x: arb_series) -> Series:
        _require(not x[0].contains_integer())
        return REAL_BALLS.operations[op](x[0])

    return series


def _inside_unit(x: arb_series) -> Series:
    _require(abs(x[0]) < 1)
    return x


def _gamma(x: Series) -> Series:
    _require(_head(x).gamma().is_finite())
    return x.gamma()


def _zeta(x: Series) -> Series:
    _signed(x - 1)
    return x.zeta()


def _lambert_w(x: Series) -> Series:
    _positive(x + 1 / arb.const_e())
    return x.lambertw()


_FUNCTIONS: dict[str, Callable[..., Series]] = {
    **{op: getattr(arb_series, op) for op in ("exp", "sin", "cos", "atan", "erf", "erfc")},
    "pow": _power,
    "log": lambda x: _positive(x).log(),
    "sqrt": lambda x: _positive(x).sqrt(),
    "tan": lambda x: _divide(x.sin(), x.cos()),
    "asin": lambda x: _inside_unit(x).asin(),
    "acos": lambda x: _inside_unit(x).acos(),
    "sinh": lambda x: (x.exp() - (-x).exp()) / 2,
    "cosh": lambda x: (x.exp() + (-x).exp()) / 2,
    "tanh": lambda x: 1 - _divide(arb(2), (2 * x).exp() + 1),
    "abs": lambda x: x * _signed(x),
    "min": lambda *xs: reduce(lambda a, b: a if _signed(b - a) > 0 else b, xs),
    "max": lambda *xs: reduce(lambda a, b: b if _signed(b - a) > 0 else a, xs),
    "floor": _step("floor"),
    "ceiling": _step("ceiling"),
    "gamma": _gamma,
    "factorial": lambda x: _gamma(x + 1),
    "binomial": lambda n, k: _gamma(n + 1) * (k + 1).rgamma() * (n - k + 1).rgamma(),
    "loggamma": lambda x: _positive(x).lgamma(),
    "polygamma": lambda m, x: _composed(lambda n, z: real_polygamma(int(m.fmpz()) + n, z), x),
    "zeta": _zeta,
    "LambertW": _lambert_w,
    "besselj": _bessel("besselj", -1, 1),
    "besseli": _bessel("besseli", 1, 1),
    "besselk": _bessel("besselk", 1, -1),
}


def _operation(op: str) -> Callable[..., Series]:
    def apply(*xs: Series) -> Series:
        varies = any(isinstance(x, arb_series) for x in xs)
        return _finite((_FUNCTIONS if varies else REAL_BALLS.operations)[op](*map(_finite, xs)))

    return apply


def _binder(node: Term, values: Mapping[str, Series]) -> Series:
    _require(not any(isinstance(values[name], arb_series) for name in node.free))
    return _finite(REAL_BALLS.binder(node, {name: _head(values[name]) for name in node.free}))


SERIES: Arithmetic[Series] = Arithmetic(
    ball, {op: _operation(op) for op in REAL_BALLS.operations} | OPERATORS | {"div": _divide}, _integer_power, _binder
)


def taylor_coefficients(term: Term, values: Mapping[str, Ball | Sequence[Ball | int]], length: int) -> list[Ball]:
    """The first `length` coefficients in h, where a variable given as `[a, b]` is a + b*h and others are constant.

    They hold at every point of the balls. Finite ones prove the term analytic there; otherwise all are NaN.
    """
    series = {name: x if isinstance(x, arb) else arb_series(list(x), prec=length) for name, x in values.items()}
    previous, flint.ctx.cap = flint.ctx.cap, length
    try:
        (result,) = compiled((term,), SERIES)(series)
    except _NotSmoothError:
        return [NAN] * length
    finally:
        flint.ctx.cap = previous
    known = result.coeffs() if isinstance(result, arb_series) else [result]
    return known + [arb(0)] * (length - len(known)) if all(c.is_finite() for c in known) else [NAN] * length
