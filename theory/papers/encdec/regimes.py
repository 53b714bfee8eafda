"""Appendix D.3: how large the coding vector must be, and when that saves parameters."""

from ...formula.statement import state
from ...terms.claim import Claim
from .notation import N, alpha, eq, ge, gt, le, lt, m, n, r, reals, sp, x
from .repaired_bounds import Expression

delta, kappa = reals("delta kappa")
omega = reals("omega", positive=True)
HALF = sp.Rational(1, 2)

ACCURACY = m ** -(alpha - HALF)
# The powers of 1/m that the sums of lambda_n and of sqrt(lambda_n) must reach, by (111).
TAIL_ORDER, ROOT_TAIL_ORDER = 2 * alpha - 1, alpha - 1
# The powers of m that N must reach when lambda_n = O(n^-r), by (113) and (114).
RANK_ORDER, ROOT_RANK_ORDER = TAIL_ORDER / (r - 1), ROOT_TAIL_ORDER / (r / 2 - 1)
CRITICAL_RATE = (2 * alpha**2 - 1) / (alpha - 1)
FULL_RANK_ORDER = 2 - 1 / alpha  # Of the parameters with which (58) reaches that accuracy.
LOG_RANK = TAIL_ORDER * sp.log(m) / omega


def _most(*values: Expression) -> Expression:
    return sp.Max(*values, evaluate=False)


def few_modes_save_parameters() -> Claim:
    """With N = delta m modes there are 2 N m parameters, against m^2."""
    return state(lt(2 * N * m, m**2), le(N, delta * m), lt(delta, HALF))


def width_term() -> Claim:
    """(110)."""
    return state(le((1 + sp.sqrt(m - N)) / m**alpha, 2 * ACCURACY), le(N, m))


def integral_test() -> Claim:
    """(112)."""
    integral = sp.Integral(x**-r, (x, N, m))
    value = (N ** (1 - r) - m ** (1 - r)) / (r - 1)
    return state([le(sp.Sum(n**-r, (n, N + 1, m)), integral), eq(integral, value)], gt(r, 1), le(N, m))


def _needed_rates(share: Expression) -> tuple[Expression, Expression]:
    return TAIL_ORDER / share + 1, 2 * (ROOT_TAIL_ORDER / share + 1)


def first_rate_is_larger() -> Claim:
    """(115)."""
    rates = _needed_rates(delta)
    return state(eq(_most(*rates), rates[0]), gt(delta, 0), lt(delta, 1))


def critical_rate() -> Claim:
    first, second = _needed_rates(1 - 1 / alpha)
    return state([eq(first, CRITICAL_RATE), eq(second, 2 * (alpha + 1)), ge(first, second)], ge(alpha, 2))


def fast_decay_wins() -> Claim:
    savings = [gt(RANK_ORDER, ROOT_RANK_ORDER), lt(1 + RANK_ORDER, FULL_RANK_ORDER)]
    return state(savings, gt(r, CRITICAL_RATE), ge(alpha, 2))


def full_rank_parameters() -> Claim:
    """A width of m^x gives the accuracy m^(-alpha x) with m^(2 x) parameters."""
    return state(eq(2 * x, FULL_RANK_ORDER), eq(alpha * x, alpha - HALF))


def finite_rank_wins() -> Claim:
    return state([ge(kappa * FULL_RANK_ORDER, 3 * kappa / 2), gt(3 * kappa / 2, kappa + 1)], ge(alpha, 2), gt(kappa, 2))


def smoothness_is_not_enough() -> Claim:
    """Remark D.2. Even the rate 2 alpha + 1, which (52) gives, is below the critical one."""
    return state([lt(alpha + 1, 2 * alpha + 1), lt(2 * alpha + 1, CRITICAL_RATE)], ge(alpha, 2))


def logarithmic_rank_suffices() -> Claim:
    tails = [le(-omega * N, -TAIL_ORDER * sp.log(m)), le(-omega * N / 2, -ROOT_TAIL_ORDER * sp.log(m))]
    return state(tails, ge(N, LOG_RANK))
