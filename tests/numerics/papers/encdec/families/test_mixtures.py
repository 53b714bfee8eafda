from fractions import Fraction

import pytest
import torch
from hypothesis import given, settings

from boundcheck.numerics.papers.encdec.families import chebyshev
from boundcheck.numerics.papers.encdec.families.batch import Estimates, as_batch
from boundcheck.numerics.papers.encdec.families.mixture import (
    LOWER,
    UPPER,
    Mixture,
    Mode,
    nearest_mixture,
    with_spectrum,
)
from boundcheck.numerics.papers.encdec.families.mixture_gamma import mixture_gamma
from boundcheck.numerics.papers.encdec.families.modes import kernels, reference_singular_values
from boundcheck.numerics.papers.encdec.gamma import gamma
from boundcheck.numerics.papers.encdec.regularity_tests import check_hypotheses
from boundcheck.theory.errors import InputError
from boundcheck.verify.strategies import mixtures

DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"))]
TWO_EXPONENTIALS = Mixture(tuple((Fraction(1), Mode(Fraction(rate)), Mode(Fraction(rate))) for rate in (2, 3)))


def test_known_values():
    first = kernels(TWO_EXPONENTIALS)[0].singular_value(1)
    assert float(first.lo) == pytest.approx(0.2309897733, abs=1e-10) == float(first.hi)
    assert 5 in mixture_gamma(TWO_EXPONENTIALS) and mixture_gamma(TWO_EXPONENTIALS).hi < 5.01


@pytest.mark.parametrize("alpha", [1, 3])
def test_a_prescribed_spectrum_is_met(alpha):
    values = [Fraction(1), Fraction(3, 8), Fraction(3, 8)]
    target = with_spectrum(values, alpha, Fraction(7))
    for k, value in enumerate([*values, 0], 1):
        found = kernels(target)[0].singular_value(k)
        assert value in found and found.hi - found.lo < 1e-15
    assert reference_singular_values(target) == pytest.approx(values)
    assert kernels(target)[0].truncation_error(1) is None  # A double eigenvalue has no eigenfunction to enclose.


@settings(max_examples=2, derandomize=True, deadline=None, database=None)
@given(mixtures(max_alpha=2))
def test_generated_targets_meet_the_hypotheses_and_both_gammas_overlap(mixture):
    assert check_hypotheses(mixture.target).hold
    general, own = gamma(mixture.target, 0.05), mixture_gamma(mixture)
    assert own.lo <= general.hi and general.lo <= own.hi


def test_gamma_sees_a_peak_beyond_its_tables():
    late = Mixture(((Fraction(1), Mode(Fraction(1001, 1000), 1), Mode(Fraction(2))),))
    assert 2 * 1000 / 2.71828 in mixture_gamma(late)


@pytest.mark.parametrize(
    "build",
    [lambda: Mode(Fraction(2), odd=True), lambda: Mixture(((Fraction(1), Mode(Fraction(1)), Mode(Fraction(2))),))],
)
def test_targets_outside_the_family_are_refused(build):
    with pytest.raises(InputError):
        build()


@pytest.mark.parametrize("device", DEVICES)
def test_a_batch_gives_each_target_its_own_estimates(device):
    low, high = (torch.tensor(ends * 2, dtype=torch.float64) for ends in (LOWER, UPPER))
    rows = low + (high - low) * torch.rand(50, len(low), dtype=torch.float64, generator=torch.manual_seed(0))
    singles = [as_batch(nearest_mixture(row, 2)) for row in rows.tolist()]

    def figures(batch):
        found = Estimates(batch, 2, 6)
        return torch.stack([found.gamma(), found.error(6, 4, 1), found.singular_values()[:, 0]], 1).cpu()

    torch.testing.assert_close(figures(torch.cat(singles).to(device)), torch.cat([figures(one) for one in singles]))


def test_chebyshev_enclosures_hold_the_values_for_a_square():
    square = [3, 4, 1]  # 8 x^2
    assert 1 in chebyshev.best_approximation(square, 1) and chebyshev.best_approximation(square, 2).hi == 0
    (slope, spread), (_, flat) = (chebyshev.derivative_range(square, order) for order in (1, 2))
    assert 16 in slope and 16 in spread and flat.hi == 0
