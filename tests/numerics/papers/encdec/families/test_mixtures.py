from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings

from boundcheck.numerics.certified.derivative import derivative
from boundcheck.numerics.papers.encdec.families import chebyshev
from boundcheck.numerics.papers.encdec.families.mixture import Mixture, Mode, with_spectrum
from boundcheck.numerics.papers.encdec.families.mixture_gamma import mixture_gamma, time_grid
from boundcheck.numerics.papers.encdec.families.mode_floats import DampedWave
from boundcheck.numerics.papers.encdec.families.modes import kernels, reference_eigenvalues
from boundcheck.numerics.papers.encdec.gamma import gamma
from boundcheck.numerics.papers.encdec.regularity_tests import check_hypotheses
from boundcheck.numerics.search.reference import reference_value
from boundcheck.theory.errors import InputError
from boundcheck.theory.terms.term import mul, sym
from boundcheck.verify.strategies import mixtures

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
    assert reference_eigenvalues([target]) == pytest.approx([float(value**2) for value in values])
    assert kernels(target)[0].truncation_error(1) is None  # A double eigenvalue has no eigenfunction to enclose.


@settings(max_examples=2, derandomize=True, deadline=None, database=None)
@given(mixtures(max_alpha=2))
def test_generated_targets_meet_the_hypotheses_and_both_gammas_overlap(mixture):
    assert check_hypotheses(mixture.target).hold
    general, own = gamma(mixture.target, 0.05), mixture_gamma(mixture)
    assert own.lo <= general.hi and general.lo <= own.hi


def test_both_gammas_overlap_for_a_kink_and_a_fast_wave():
    kink, wave = Mode(Fraction(2), 2, Fraction(1, 2), delay=Fraction(3, 7)), Mode(Fraction(9, 8), 0, Fraction(12), True)
    mixture = Mixture(((Fraction(9), kink, Mode(Fraction(3, 2))), (Fraction(-1, 4), wave, kink)), 1, Fraction(3))
    general, own = gamma(mixture.target, 0.05), mixture_gamma(mixture)
    assert own.lo <= general.hi and general.lo <= own.hi < 1.2 * own.lo


@pytest.mark.parametrize("order", [-1, 0, 1, 3])
@pytest.mark.parametrize(
    "mode",
    [Mode(Fraction(17, 16), 0, Fraction(90), True), Mode(Fraction(5, 2), 4, Fraction(3, 4), delay=Fraction(1, 3))],
)
def test_a_mode_in_floats_is_within_its_stated_error_and_ranges(mode, order):
    wave, breaks = DampedWave.of(mode, order), time_grid(cells=40)
    term = mul(*replace(mode, delay=Fraction(0)).at(sym("y"), Fraction(1)))
    for _ in range(order):
        term = derivative(term, "y")
    if order < 0:  # Its slope, against the mode.
        x = np.linspace(0.4, 3, 7)
        slopes = (wave.at(x + 1e-7)[0] - wave.at(x - 1e-7)[0]) / 2e-7
        assert slopes == pytest.approx(DampedWave.of(mode, 0).at(x)[0], abs=1e-7)
    else:
        for x, value, error in zip(breaks, *wave.at(breaks), strict=True):
            assert abs(reference_value(term, {"y": max(Fraction(x) - mode.delay, Fraction(0))}) - value) <= error < 1e-3
    inside = wave.at(np.linspace(breaks, np.append(breaks[1:], 200), 300))[0]
    ranges = wave.ranges(breaks)
    assert (ranges.lo <= inside).all() and (inside <= ranges.hi).all()


def test_gamma_sees_a_peak_beyond_its_tables():
    late = Mixture(((Fraction(1), Mode(Fraction(1001, 1000), 1), Mode(Fraction(2))),))
    assert 2 * 1000 / 2.71828 in mixture_gamma(late)
    beyond_floats = Mixture(((Fraction(1), Mode(1 + Fraction(1, 10**20), 1), Mode(Fraction(2))),))
    with np.errstate(all="ignore"):
        assert 2 * 10**20 / 2.71828 in mixture_gamma(beyond_floats)


@pytest.mark.parametrize(
    "build",
    [
        lambda: Mixture(((Fraction(1), Mode(Fraction(2), 2, delay=Fraction(1)), Mode(Fraction(2))),), 2),
        lambda: Mode(Fraction(2), delay=Fraction(-1)),
        lambda: Mode(Fraction(2), odd=True),
        lambda: Mixture(((Fraction(1), Mode(Fraction(1)), Mode(Fraction(2))),)),
    ],
)
def test_targets_outside_the_family_are_refused(build):
    with pytest.raises(InputError):
        build()


def test_chebyshev_enclosures_hold_the_values_for_a_square():
    square = [3, 4, 1]  # 8 x^2
    assert 1 in chebyshev.best_approximation(square, 1) and chebyshev.best_approximation(square, 2).hi == 0
    (slope, spread), (_, flat) = (chebyshev.derivative_range(square, order) for order in (1, 2))
    assert 16 in slope and 16 in spread and flat.hi == 0
