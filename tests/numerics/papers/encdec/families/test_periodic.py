from fractions import Fraction

import numpy as np
import pytest

from boundcheck.numerics.papers.encdec.families.periodic import Periodic, periodic_tail, periodic_truncation_error


@pytest.mark.parametrize("rank", [0, 1, 2, 7])
def test_both_sides_are_the_tail_of_the_sampled_kernels(rank):
    x = (np.subtract.outer(np.arange(400), np.arange(400)) + 0.5) / 400 % 1
    values = np.linalg.svd(np.hstack([2 * (x - 1 / 2), -9 * (x * x - x + 1 / 6)]) / 400, compute_uv=False)
    channels = [Periodic(Fraction(2), 1), Periodic(Fraction(-9), 2)]
    for side in (periodic_tail(channels, rank)[0], periodic_truncation_error(channels, rank)):
        assert float(side.lo) == pytest.approx((values[rank:] ** 2).sum(), rel=1e-3)
