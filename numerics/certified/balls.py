"""Terms on Arb's balls: quicker than intervals for narrow inputs, and able to leave the real axis.

A finite result proves that the term is defined on the whole input. NaN says nothing.
"""

from collections.abc import Callable, Mapping
from functools import cache

from ...theory.terms.term import Term
from .arb import NAN, AnyBall, Ball, acb, arb, ball
from .enclosure import INTERVALS
from .interval import Interval, UndefinedError
from .program import OPERATORS, Arithmetic, Program, compiled, folded

_SAME_NAME = ("exp", "sin", "cos", "tan", "sinh", "cosh", "tanh", "erf", "erfc", "gamma", "zeta")


def _strict(function: Callable[..., AnyBall], nan: AnyBall) -> Callable[..., AnyBall]:
    # Arb lets NaN vanish: its sine is [-1, 1] and its 0th power is 1.
    return lambda *xs: function(*xs) if all(x.is_finite() for x in xs) else nan


def _through_intervals(function: Callable[..., Interval]) -> Callable[..., Ball]:
    def on_balls(*xs: Ball) -> Ball:
        try:
            image = function(*map(Interval.of, xs))
        except UndefinedError:
            return NAN
        return image.ball if image.total else NAN

    return on_balls


def _real_binder(node: Term, values: Mapping[str, Ball]) -> Ball:
    names = sorted(node.free)
    enclosed = _through_intervals(lambda *xs: INTERVALS.binder(node, dict(zip(names, xs, strict=True))))
    return enclosed(*(values[name] for name in names))


def _integer_power(x: AnyBall, n: int) -> AnyBall:
    if n == 2 or not x.is_finite():
        return x * x
    direct = x**n
    # Arb's own power is NaN on a ball around zero.
    if not 2 < n < 2**64 or direct.is_finite():
        return direct
    even = _integer_power(x * x, n // 2)
    return even * x if n % 2 else even


def _real_operations() -> dict[str, Callable[..., Ball]]:
    general = {op: _through_intervals(function) for op, function in INTERVALS.operations.items()}
    direct = {op: getattr(arb, op) for op in (*_SAME_NAME, "log", "sqrt", "asin", "acos", "atan")}
    direct |= {"abs": abs, "min": folded(arb.min), "max": folded(arb.max)}
    direct["pow"] = lambda a, b: a**b if a > 0 else general["pow"](a, b)
    direct["loggamma"] = lambda x: x.lgamma() if x > 0 else NAN
    return general | {op: _strict(function, NAN) for op, function in direct.items()} | OPERATORS


REAL_BALLS: Arithmetic[Ball] = Arithmetic(ball, _real_operations(), _integer_power, _real_binder)


def ball_program(*terms: Term) -> Program[Ball]:
    """The terms on real balls, at the current precision."""
    return compiled(terms, REAL_BALLS)


@cache
def complex_balls(analytic: bool = True) -> Arithmetic[acb]:
    """The continuation of a term from the real points where it is defined; its real domain must be checked apart.

    With `analytic`, a finite result also proves it holomorphic on the input, as `acb.integral` requires.
    """
    nan = acb(NAN, NAN)

    def where(holomorphic: Callable[..., bool], function: Callable[..., acb]) -> Callable[..., acb]:
        return lambda *zs: function(*zs) if not analytic or holomorphic(*zs) else nan

    def bessel(method: str, entire_at_integers: bool) -> Callable[..., acb]:
        return where(
            lambda v, z: z.real > 0 or (entire_at_integers and v.is_exact() and v.imag == 0 and v.real.is_integer()),
            lambda v, z: getattr(z, method)(v),
        )

    operations: dict[str, Callable[..., acb]] = {op: getattr(acb, op) for op in _SAME_NAME} | {
        "pi": acb.pi,
        "E": lambda: acb(arb.const_e()),
        "oo": lambda: nan,
        "pow": lambda a, b: a.pow(b, analytic=analytic),
        "log": lambda z: z.log(analytic=analytic),
        "sqrt": lambda z: z.sqrt(analytic=analytic),
        "abs": lambda z: z.real_abs(analytic=analytic),
        "floor": lambda z: z.real_floor(analytic=analytic),
        "ceiling": lambda z: z.real_ceil(analytic=analytic),
        "min": folded(lambda a, b: a.real_min(b, analytic=analytic)),
        "max": folded(lambda a, b: a.real_max(b, analytic=analytic)),
        "asin": where(lambda z: abs(z.real) < 1 or abs(z.imag) > 0, acb.asin),
        "acos": where(lambda z: abs(z.real) < 1 or abs(z.imag) > 0, acb.acos),
        "atan": where(lambda z: abs(z.imag) < 1 or abs(z.real) > 0, acb.atan),
        "factorial": lambda z: (z + 1).gamma(),
        "binomial": lambda n, k: (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma(),
        "loggamma": where(lambda z: z.real > 0 or abs(z.imag) > 0, acb.lgamma),
        "polygamma": lambda n, z: z.polygamma(n),
        "LambertW": where(lambda z: z.real > -1 / arb.const_e() or abs(z.imag) > 0, acb.lambertw),
        "besselj": bessel("bessel_j", True),
        "besseli": bessel("bessel_i", True),
        "besselk": bessel("bessel_k", False),
    }
    strict = {op: _strict(function, nan) for op, function in operations.items()}
    return Arithmetic(lambda value: acb(ball(value)), strict | OPERATORS, _integer_power, lambda node, values: nan)
