"""Theorems 4.2 and 4.3, as printed and as repaired, and the targets that tell the two apart."""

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
    eq,
    error,
    gamma,
    ge,
    le,
    m_D,
    m_E,
    reals,
    root_tail,
    sp,
    tail,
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


def least_repair() -> list[Claim]:
    """The last line of (96) with gamma only where it belongs; `gap` bounds each difference of singular values."""
    gap, count = reals("gap count", nonnegative=True)
    reached = gap + sp.sqrt(tail) + sp.sqrt(count * gap**2) + sp.sqrt(2) * sp.sqrt(root_tail * gap)
    repaired = (1 + sp.sqrt(count)) * gap + sp.sqrt(tail) + sp.sqrt(root_tail) * sp.sqrt(gap)
    return [state(le(reached, 2 * repaired))]
