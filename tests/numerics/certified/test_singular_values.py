import numpy as np
import pytest
import scipy.linalg

from boundcheck.numerics.certified.arb import arb, precision
from boundcheck.numerics.certified.singular_values import leading_singular_values


def with_values(values, radius=0.0):
    """Hadamard's matrix of order 16, over 4, is exactly orthogonal."""
    h = scipy.linalg.hadamard(16) / 4
    return (h * np.array([arb(value) for value in values])) @ h[::-1] + arb(0, radius)


@pytest.mark.parametrize("values", [[2.0 ** -(12 * k) for k in range(16)], [3, 3, 3, 1] + [0] * 12, [1] * 16])
def test_graded_repeated_and_zero_values(values):
    with precision(300):
        *found, rest = leading_singular_values(with_values(values), 6, 1e-70)
        assert all(value in got and got.hi - got.lo < 1e-34 for value, got in zip(values, found, strict=False))
        assert rest.ball.overlaps(sum(arb(value) ** 2 for value in values[6:]).sqrt())


def test_radii_widen_the_values():
    with precision(100):
        first = leading_singular_values(with_values([1] + [0] * 15, radius=1e-6), 2, 1e-20)[0]
    assert 1 + 15e-6 in first and 1 + 17e-6 not in first
