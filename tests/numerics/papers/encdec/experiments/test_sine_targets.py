import numpy as np
import pytest

from boundcheck.numerics.papers.encdec.experiments.sine_targets import (
    eckart_young_floor,
    least_squares_errors,
    power_spectrum,
)


@pytest.mark.parametrize(("exponent", "rank"), [(1 / 8, 8), (1, 4), (2, 50)])
def test_degree_128_reaches_the_floor(exponent, rank):
    spectrum = power_spectrum(exponent, rank)
    tails = [sum(n ** (-2 * exponent) for n in range(size + 1, rank + 1)) ** 0.5 for size in range(1, 13)]
    assert [eckart_young_floor(spectrum, size) for size in range(1, 13)] == pytest.approx(tails)
    assert least_squares_errors(spectrum, 128, 12) == pytest.approx(tails, abs=1e-11)


def test_degree_one_errs_by_the_closed_form():
    # sqrt(2) sin(pi u) has the component sqrt(6)/pi along sqrt(3) u.
    assert least_squares_errors(power_spectrum(1, 1), 1, 1) == pytest.approx([np.sqrt(1 - 36 / np.pi**4)])
