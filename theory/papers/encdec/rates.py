"""Theorems 4.2 and 4.3, as printed and as repaired, and the targets that tell the two apart."""

from itertools import product

from ...formula.statement import state
from ...terms.claim import Claim
from .notation import (
    C0,
    C,
    N,
    alpha,
    beta,
    c0,
    d,
    epsilon,
    eq,
    error,
    gamma,
    ge,
    gt,
    le,
    lt,
    m,
    m_D,
    m_E,
    matrix,
    partial,
    reals,
    root_tail,
    s,
    sp,
    t,
    tail,
    x,
    y,
)
from .repaired_bounds import Expression, constant, rank_bound, width_bound

M_BAR = sp.Min(m_E, m_D, evaluate=False)
_SHARE = sp.floor(m_E / d)
WIDTHS = m_E**-alpha + m_D**-alpha
_FACTOR = C * gamma * d / beta**2
PRINTED_WIDTH_BOUND = _FACTOR * WIDTHS
_ROOT_WIDTHS = m_E ** (-alpha / 2) + m_D ** (-alpha / 2)
_RANK_TERMS = ((1 + sp.sqrt(M_BAR - N)) * WIDTHS, sp.sqrt(tail), sp.sqrt(root_tail) * _ROOT_WIDTHS)
PRINTED_RANK_BOUND = sp.Add(*(_FACTOR * term for term in _RANK_TERMS))


def printed_width_theorem() -> Claim:
    """(9), even for N at least the smaller width. Here gamma is the printed one, which belongs to the step response."""
    return state(le(error, PRINTED_WIDTH_BOUND), ge(N, M_BAR), constants=["C(alpha)"])


def printed_rank_theorem() -> Claim:
    """(11)."""
    return state(le(error, PRINTED_RANK_BOUND), le(N, M_BAR), constants=["C(alpha)"])


def channel_width_bound(decay: Expression = beta, size: Expression = gamma) -> Expression:
    """For one channel, with its share of the encoder."""
    return width_bound(alpha, decay, size, _SHARE, m_D)


WIDTH_ERROR = channel_width_bound()
# With the same constant, and the rate alpha + 1.
FASTER_WIDTH_ERROR = width_bound(alpha + 1, beta, gamma, _SHARE, m_D) / constant(alpha + 1) * constant(alpha)
_EXPLICIT = eq(C, constant(alpha))


def _with_c(bound: Expression) -> Expression:
    return sp.powsimp(bound / constant(alpha), combine="exp") * C


def abbreviated_width_theorem() -> list[Expression]:
    """The repaired Theorem 4.2 and its conditions, for print."""
    return [le(error, _with_c(d * WIDTH_ERROR)), ge(N, M_BAR), ge(m_E, d), _EXPLICIT]


def abbreviated_rank_theorem() -> list[Expression]:
    bound = rank_bound(_with_c(WIDTH_ERROR), c0, tail, d)
    return [le(error, bound), le(N, M_BAR), ge(m_E, d), eq(c0, C0), _EXPLICIT]


def repaired_width_theorem(width_error: Expression = WIDTH_ERROR) -> Claim:
    """Here gamma is the least constant in (36)."""
    return state(le(error, d * width_error), ge(N, M_BAR), ge(m_E, d))


def repaired_rank_theorem(remaining: Expression = tail, width_error: Expression = WIDTH_ERROR) -> Claim:
    """The tail is that of the row of operators (R_1 ... R_d)."""
    bound = rank_bound(width_error, C0, remaining, d)
    return state(le(error, bound), le(N, M_BAR), ge(m_E, d))


def reported_bound(factor: Expression = 1) -> Claim:
    return state(le(error, factor * reals("bound", nonnegative=True)))


def two_exponentials_facts() -> list[Claim]:
    return two_exponentials_are_admissible() + two_exponentials_need_rank_two()


def least_repair() -> list[Claim]:
    """The last line of (96) with gamma only where it belongs; `gap` bounds each difference of singular values."""
    gap, count = reals("gap count", nonnegative=True)
    reached = gap + sp.sqrt(tail) + sp.sqrt(count * gap**2) + sp.sqrt(2) * sp.sqrt(root_tail * gap)
    repaired = (1 + sp.sqrt(count)) * gap + sp.sqrt(tail) + sp.sqrt(root_tail) * sp.sqrt(gap)
    return [state(le(reached, 2 * repaired))]


TWO_EXPONENTIALS = sp.exp(-2 * (t + s)) + sp.exp(-3 * (t + s))
TWO_EXPONENTIALS_GAMMA, RANK_ONE_ERROR = 5, sp.Rational(179, 100_000)
TWO_CHANNELS, TWO_CHANNEL_ERROR = (sp.exp(-2 * t - 2 * s), sp.exp(-3 * t - 2 * s)), sp.Rational(211, 10_000)
_HALVES = ((0, sp.log(2)), (sp.log(2), sp.oo))


def _integral(exponential: Expression, variable: Expression, start: Expression, end: Expression) -> Expression:
    """The equation that gives its value."""
    antiderivative = exponential / (exponential.diff(variable) / exponential)
    value = antiderivative.subs(variable, end) - antiderivative.subs(variable, start)
    return eq(sp.Integral(exponential, (variable, start, end)), value)


def _cells(kernel: Expression, *ranges: tuple[Expression, Expression]) -> tuple[Expression, list[Expression]]:
    """The integral of a sum of products of exponentials over one cell, and the integrals in one variable behind it."""
    products = [
        [_integral(f, z, *ends) for f, z, ends in zip(term.as_independent(s), (t, s), ranges, strict=True)]
        for term in sp.Add.make_args(sp.expand(kernel))
    ]
    return sum(first.rhs * second.rhs for first, second in products), [step for pair in products for step in pair]


def _far_from_rank_one(cells: list[tuple[Expression, list[Expression]]], least: Expression) -> list[Claim]:
    """A singular matrix sends some z to 0, so its difference E from the cells' matrix A has E z = A z."""
    a, e, z = sp.Matrix(2, 2, [value for value, _ in cells]), matrix("E", 2, 2), sp.Matrix([x, y])
    sizes = matrix("a", 2, 2)
    return [
        state(list(dict.fromkeys(step for _, steps in cells for step in steps))),
        state(ge((a * z).dot(a * z), least**2 * z.dot(z))),
        state(le((e[0, :] * z)[0] ** 2, e[0, :].dot(e[0, :]) * z.dot(z))),
        state(le(sum(size**2 for size in sizes), sum(sizes) ** 2), *(ge(size, 0) for size in sizes)),
    ]


def two_exponentials_need_rank_two() -> list[Claim]:
    return _far_from_rank_one([_cells(TWO_EXPONENTIALS, *cell) for cell in product(_HALVES, repeat=2)], RANK_ONE_ERROR)


def two_channels_need_rank_two() -> list[Claim]:
    cells = [_cells(kernel, half, (0, sp.oo)) for kernel in TWO_CHANNELS for half in _HALVES]
    return _far_from_rank_one(cells, TWO_CHANNEL_ERROR)


def two_exponentials_are_admissible() -> list[Claim]:
    """With alpha = beta = 1, the step response meets (7) and (8), and both readings of gamma give 5."""
    response = sp.exp(-2 * (t + s)) / 2 + sp.exp(-3 * (t + s)) / 3
    orders = [(p, q) for p in range(3) for q in range(3 - p)]
    envelope = TWO_EXPONENTIALS_GAMMA * sp.exp(-2 * (t + s))
    return [
        state(eq(-sp.Derivative(response, s), TWO_EXPONENTIALS)),
        state([le(abs(partial(response, (t, p), (s, q))), envelope) for p, q in orders]),
        state(eq(partial(response, (s, 2)), TWO_EXPONENTIALS_GAMMA), eq(t, 0), eq(s, 0)),
    ]


_UNIT = {alpha: 1, beta: 1, d: 1, N: 1, m_E: m, m_D: m}


def rank_one_beats_no_width() -> list[Claim]:
    bound = PRINTED_WIDTH_BOUND.subs(_UNIT).subs(gamma, TWO_EXPONENTIALS_GAMMA)
    return [*two_exponentials_facts(), state(lt(bound, RANK_ONE_ERROR), ge(m, 6000 * C))]


def small_targets_beat_the_tails() -> list[Claim]:
    """For epsilon times the two exponentials, whose sigma_2 is below 1. The left side of (96) is the error over 4."""
    sizes = {gamma: TWO_EXPONENTIALS_GAMMA * epsilon, tail: epsilon**2, root_tail: epsilon}
    width = reals("w", positive=True)
    terms = [term.subs(M_BAR, m).subs(_UNIT).subs(sizes) for term in _RANK_TERMS]
    return [
        *two_exponentials_facts(),
        state([le(terms[0], 4 / width), le(terms[2], 2 / width)], eq(m, width**2), le(epsilon, 1)),
        state(
            lt(C * sizes[gamma] * (6 / width + terms[1]), RANK_ONE_ERROR * epsilon / 4),
            ge(width, 10**6 * C),
            le(epsilon * C, sp.Rational(1, 10**6)),
        ),
    ]


def zero_tails_beat_no_width() -> list[Claim]:
    bound = PRINTED_RANK_BOUND.subs(M_BAR, m).subs({**_UNIT, d: 2, tail: 0, root_tail: 0})
    return [*two_channels_need_rank_two(), state(lt(bound, TWO_CHANNEL_ERROR), ge(sp.sqrt(m), 400 * C * gamma))]


BUMP_ALPHA = 2
BUMP = (4 * x * (1 - x)) ** (BUMP_ALPHA + 2)


def bumps_beat_the_channels() -> list[Claim]:
    """With k^2 bumps and channels, and widths k^2/4; gamma does not grow with k."""
    k, area, half = reals("k", positive=True), sp.Rational(128, 315), sp.Rational(1, 2)
    derivatives = [partial(BUMP, (x, order)) for order in range(BUMP_ALPHA + 2)]
    least = 2 * area * k ** (-BUMP_ALPHA - 2) * k * (3 * k**2 / 4)
    bound = PRINTED_WIDTH_BOUND.subs({alpha: BUMP_ALPHA, beta: 1, d: k**2, m_E: k**2 / 4, m_D: k**2 / 4})
    return [
        *(state([eq(derivative, 0) for derivative in derivatives], eq(x, end)) for end in (0, 1)),
        state([eq(sp.Integral(BUMP, (x, 0, 1)), area)]),
        state(eq(BUMP, 1), eq(x, half)),
        state(ge((half - x) * derivatives[1], 0), ge(x, 0), le(x, 1)),
        state(lt(bound, least), ge(k, 100 * C * gamma)),
    ]


CHIRP = sp.exp(-4 * t - 2 * s) * sp.sin(sp.exp(2 * t))


def chirp_has_no_gamma() -> list[Claim]:
    """With alpha = beta = 1 it meets (8), but its second t-derivative decays more slowly than exp(-t)."""
    envelope, half = 12 * sp.exp(-2 * (t + s)), sp.Rational(1, 2)
    sine, cosine, small = reals("S K w")
    bracket = 4 * sine + 12 * small * cosine - 16 * small**2 * sine
    values = {sine: sp.sin(sp.exp(2 * t)), cosine: sp.cos(sp.exp(2 * t)), small: sp.exp(-2 * t)}
    return [
        state([le(abs(partial(CHIRP, (t, p), (s, q))), envelope) for p, q in ((0, 1), (1, 1), (0, 2))]),
        state(eq(-partial(CHIRP, (t, 2)), sp.exp(-2 * s) * bracket.subs(values))),
        state(ge(bracket, 1), ge(sine, half), ge(cosine, -1), ge(small, 0), le(small, half / 10)),
    ]


def cusp_is_not_smoother() -> list[Claim]:
    """|t - 1|^(3/2) exp(-2t - 2s) at t = 1 + x: one derivative tends to 0 with x, and the next is unbounded."""
    right, left = x ** sp.Rational(3, 2) * sp.exp(-2 * x), x ** sp.Rational(3, 2) * sp.exp(2 * x)
    near = gt(x, 0), le(x, sp.Rational(1, 20))
    return [
        state([le(abs(sp.Derivative(side, x)), 2 * sp.sqrt(x)) for side in (left, right)], *near),
        state(ge(partial(right, (x, 2)), 1 / (4 * sp.sqrt(x))), *near),
    ]
