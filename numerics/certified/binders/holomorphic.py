"""Integrands on complex balls, as Arb's quadrature needs them."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from ....theory.terms.term import Term, is_infinite
from ..arb import NAN, Ball, acb, arb
from ..balls import complex_balls
from ..program import Arithmetic, compiled
from .work import cost, spend

_INNER_ERROR, _INNER_POINTS = 2.0**-36, 300
_NARROW, _NEARLY_A_POINT = 2**-8, 2**-20


def quadrature(integrand: Callable[[acb, bool], acb], a: Ball, b: Ball, **options: Any) -> acb:
    """`acb.integral`, which cannot pass on an exception from its integrand by itself."""
    raised: list[BaseException] = []

    def guarded(z: acb, analytic: bool) -> acb:
        try:
            return acb(0) if raised else integrand(z, analytic)
        except BaseException as error:
            raised.append(error)
            return acb(0)

    value = acb.integral(guarded, a, b, **options)
    if raised:
        raise raised[0]
    return value


def _bessel_size(op: str, v: Ball, z: acb) -> Ball:
    """A bound on the modulus, for a real order (DLMF 10.14, 10.27.6 and 10.32.9); NaN if none is known."""
    if op == "besselk":
        return z.real.lower().bessel_k(abs(v).upper())
    growth = abs(z.imag if op == "besselj" else z.real).upper().exp()
    if v.is_integer():
        return growth
    modulus = (abs(z).upper() if v > 0 else z.real.lower()) / 2
    return growth * modulus**v * (v + 1).rgamma() if 2 * v >= -1 and (v > 0 or v < 0) else NAN


def _bounded_when_wide(op: str, exact: Callable[[acb, acb], acb]) -> Callable[[acb, acb], acb]:
    """On a wide ball, Arb's Bessel functions take a third of a second to say less than the classical bounds do."""

    def function(v: acb, z: acb) -> acb:
        if v.rad() < _NARROW and z.rad() < _NARROW:
            return exact(v, z)
        is_holomorphic = z.real > 0 or (op != "besselk" and v.real.is_integer())
        size = _bessel_size(op, v.real, z) if is_holomorphic and z.is_finite() and v.imag.is_zero() else NAN
        return acb(arb(0, size.upper()), arb(0, size.upper())) if size.is_finite() else acb(NAN, NAN)

    return function


@cache
def complex_arithmetic(analytic: bool) -> Arithmetic[acb]:
    """Complex balls with inner integrals, which are holomorphic in their parameters when their integrands are."""

    def inner(node: Term, values: Mapping[str, acb]) -> acb:
        if node.op != "Integral" or any(map(is_infinite, node.args[2:])):
            return acb(NAN, NAN)
        a, b = compiled(node.args[2:], complex_arithmetic(True))(values)
        program = compiled(node.args[:1], complex_arithmetic(True))

        def along(s: acb, _: bool = True) -> acb:
            spend(cost(node))
            return program({**values, node.args[1].name: a + (b - a) * s})[0] * (b - a)

        if any(values[name].rad() > _NEARLY_A_POINT for name in node.free):
            return sum((along(acb(arb(2 * j + 1, 1) / 8)) for j in range(4)), acb(0)) / 4
        return quadrature(along, arb(0), arb(1), rel_tol=_INNER_ERROR, abs_tol=_INNER_ERROR, eval_limit=_INNER_POINTS)

    plain = complex_balls(analytic)
    bessel = {op: _bounded_when_wide(op, plain.operations[op]) for op in ("besselj", "besseli", "besselk")}
    return replace(plain, operations={**plain.operations, **bessel}, binder=inner)
