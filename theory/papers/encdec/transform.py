"""The domain transform (26) and (44), and the derivatives (45)-(51) of the transformed kernel R."""

from collections.abc import Callable

from sympy.functions.combinatorial.numbers import stirling

from ...formula.statement import state
from ...terms.claim import Claim
from .notation import (
    C0,
    alpha,
    beta,
    c0,
    ell,
    epsilon,
    eq,
    gamma,
    ge,
    gt,
    i,
    j,
    k,
    le,
    partial,
    r,
    reals,
    s,
    sp,
    t,
    u,
    v,
    x,
    y,
)
from .repaired_bounds import Expression, transform

Transform = Callable[..., Expression]
WRITTEN_ORDER, STIRLING_ORDER = 3, 8
D_R, double_sum = reals("D_R double_sum")  # A derivative of R at a point, and the sum in (45) there.
T = reals("T", nonnegative=True)


def exponential(first: Expression, second: Expression) -> Expression:
    """The kernels on which a linear differential operator with constant coefficients shows its symbol."""
    return sp.exp(x * first + y * second)


def without_jacobian(rho: Callable[..., Expression], u: Expression, v: Expression, c0: Expression) -> Expression:
    return u * v * transform(rho, u, v, c0)


def norm_identity(scale: Expression, transformed: Transform = transform) -> list[Claim]:
    """That |rho| dt ds = scale^2 |R| du dv, where r is the value of rho, and that the square covers the quadrant."""
    time, delay = -scale * sp.log(u), -scale * sp.log(v)
    jacobian = sp.Derivative(time, u) * sp.Derivative(delay, v)
    return [
        state(eq(abs(r) * jacobian, scale**2 * abs(transformed(lambda *_: r, u, v, scale))), le(u, 1), le(v, 1)),
        state([eq(time, t), le(u, 1)], eq(u, sp.exp(-t / scale))),
        state([ge(time, 0), gt(0, sp.Derivative(time, u))], le(u, 1)),
    ]


def monomial_transform() -> list[Claim]:
    """(27): the transform at c0 = 1 of p(exp(-t), exp(-s)) is q, for p = u v q and q a monomial."""
    found = transform(lambda first, second: sp.exp(-(i + 1) * first - (j + 1) * second), u, v, 1)
    return [state(eq(found, u**i * v**j))]


def derivative_of_response() -> list[Claim]:
    """rho is minus the s-derivative of the step response; shown on exponentials."""
    response = sp.exp(x * t + y * s) / -y
    return [state(eq(-sp.Derivative(response, s), exponential(t, s)), gt(0, y))]


def derivative_induction(transformed: Transform = transform) -> list[Claim]:
    """Each u-derivative multiplies by -(k + 1 + c0 x)/u, and each v-derivative by -(l + 1 + c0 y)/v."""

    def shape(first: Expression, second: Expression) -> Expression:
        value = u ** (-c0 * x) * v ** (-c0 * y)
        return (-1) ** (first + second) * value / (u ** (first + 1) * v ** (second + 1))

    return [
        state(eq(transformed(exponential, u, v, c0), shape(0, 0))),
        state(eq(sp.Derivative(shape(k, ell), u), (k + 1 + c0 * x) * shape(k + 1, ell))),
        state(eq(sp.Derivative(shape(k, ell), v), (ell + 1 + c0 * y) * shape(k, ell + 1))),
    ]


def stirling_number(order: int, power: int) -> int:
    """C(k, i) of (45): the unsigned Stirling number [k + 1, i + 1]."""
    return int(stirling(order + 1, power + 1, kind=1))


def stirling_sum(order: int, z: Expression) -> Expression:
    return sum(stirling_number(order, power) * z**power for power in range(order + 1))


DERIVATIVE = (-1) ** (k + ell) * double_sum / (u ** (k + 1) * v ** (ell + 1))


def derivative_formula(value: Expression = DERIVATIVE) -> Claim:
    """(45)."""
    return state(eq(D_R, value))


def stirling_coefficients(transformed: Transform = transform) -> list[Claim]:
    """(45) as printed at low orders, and its coefficients to a higher order."""
    value = exponential(-c0 * sp.log(u), -c0 * sp.log(v))
    written = [
        eq(
            partial(transformed(exponential, u, v, c0), (u, p), (v, q)),
            (-1) ** (p + q) / (u ** (p + 1) * v ** (q + 1)) * stirling_sum(p, c0 * x) * stirling_sum(q, c0 * y) * value,
        )
        for p in range(WRITTEN_ORDER + 1)
        for q in range(WRITTEN_ORDER + 1 - p)
        if p + q
    ]
    products = [eq(stirling_sum(p, x), sp.prod(q + x for q in range(1, p + 1))) for p in range(2, STIRLING_ORDER + 1)]
    return [state(written), state(products)]


def growth(order: Expression, smoothness: Expression = alpha) -> Expression:
    """The sum over i of C(order, i) (alpha + 1)^i."""
    return sp.factorial(smoothness + 1 + order) / sp.factorial(smoothness + 1)


def derivative_constant() -> Expression:
    """The C(alpha) of (46) and (51)."""
    return growth(alpha, alpha)


DERIVATIVE_CONSTANT = derivative_constant()


def derivative_estimate() -> list[Claim]:
    """(46)."""
    return [
        state(le(sp.exp((k + 1) * t / C0), sp.exp(beta * t)), le(k, alpha)),
        state(eq(c0**i, (alpha + 1) ** i * beta**-i), eq(c0, C0)),
        state(eq(growth(k + 1), (k + 1 + (alpha + 1)) * growth(k))),
        state(
            [
                ge(growth(ell + 1) / growth(ell), 1),
                le(growth(ell + 1) / growth(ell), growth(k + ell + 1) / growth(k + ell)),
            ]
        ),
    ]


def derivative_bound(factor: Expression = None) -> Claim:
    """(46), for k + l <= alpha."""
    return state(le(abs(D_R), (derivative_constant() if factor is None else factor) * gamma))


def _weight(order: Expression, time: Expression) -> Expression:
    return sp.exp((order - alpha) * beta * time / (alpha + 1))


def weights_at_infinity() -> Claim:
    """(47): 1/u^(k+1) is exp(beta t) times a factor that is at most 1."""
    return state([eq(sp.exp((k + 1) * t / C0), _weight(k, t) * sp.exp(beta * t)), le(_weight(k, t), 1)], le(k, alpha))


def axis_is_far(variable: Expression) -> Claim:
    """(48) and (49): near an axis of the square, t + s is large."""
    times = -c0 * sp.log(u) - c0 * sp.log(v)
    return state(ge(times, T), le(c0 * sp.log(variable), -T), le(u, 1), le(v, 1))


def terms_vanish() -> list[Claim]:
    """(50): a term of (45) is small where the weighted derivative r of (35) is."""
    first, second = reals("w_t w_s", positive=True)
    return [state(le(abs(first * second * r), epsilon), le(first, 1), le(second, 1), le(abs(r), epsilon))]


def maximum_on_the_square() -> list[Claim]:
    """(51): the constant grows with the order, and it is at least the zero on the axes."""
    return [state([le(growth(k), growth(k + 1)), ge(derivative_constant() * gamma, 0)])]
