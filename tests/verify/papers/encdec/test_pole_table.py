import pytest

from boundcheck.verify.papers.encdec.pole_table import ALPHA, BETA, errors_by_width


def test_the_floor_and_both_errors_for_a_target_of_rank_two():
    """R has the singular values of the Gram matrix of exp(-2t) and exp(-3t), under the weight exp(t/c0)/c0."""
    c0 = float((ALPHA + 1) / BETA)
    a, b, d = (1 / (rate * c0 - 1) for rate in (4, 5, 6))
    second = (a + d) / 2 - ((a - d) ** 2 / 4 + b**2) ** 0.5
    narrow, exact = errors_by_width("exp(-2*t - 2*s) + exp(-3*t - 3*s)", (1, 2))
    assert float(narrow.floor.lo) == pytest.approx(c0**2 * second, rel=1e-9)
    assert narrow.adapted.hi < narrow.paper.lo
    assert exact.floor.lo == 0 and exact.floor.hi < 1e-11 and exact.adapted.hi < 1e-14 and exact.paper.lo > 1e-3
