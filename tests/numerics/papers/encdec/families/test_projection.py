"""The closed forms, against the general methods of `boundcheck encdec` and against plain quadrature."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from boundcheck.numerics.papers.encdec import l1
from boundcheck.numerics.papers.encdec.families.batch import Estimates
from boundcheck.numerics.papers.encdec.families.cell_means import mixture_error
from boundcheck.numerics.papers.encdec.families.inner_products import ARB, MPMATH, coordinates, working_precision
from boundcheck.numerics.papers.encdec.families.mixture import Mixture, Mode
from boundcheck.numerics.papers.encdec.families.modes import row_kernel
from boundcheck.numerics.papers.encdec.families.projection import projected_model, squared_distances
from boundcheck.numerics.papers.encdec.model import build_model
from boundcheck.numerics.papers.encdec.spectrum import spectrum
from boundcheck.numerics.papers.encdec.target import Target
from boundcheck.numerics.search.floats import numpy_function

PLAIN, SINE = Mode(Fraction(3, 2)), Mode(Fraction(7, 4), 1, Fraction(2), odd=True)
KINK, LATER = (Mode(Fraction(2), 2, Fraction(1, 2), delay=Fraction(n, 4)) for n in (1, 3))
FAST = Mode(Fraction(9, 8), 0, Fraction(20))


def row(*channels, beta=Fraction(2)):
    return [Mixture(tuple((Fraction(w), f, g) for w, f, g in products), 1, beta) for products in channels]


SMOOTH = row([(1, PLAIN, SINE), (-2, SINE, PLAIN)], [(3, SINE, SINE)])
ROUGH = row([(1, KINK, PLAIN), (-2, LATER, SINE), (0.25, FAST, KINK)], [(3, SINE, LATER)], [(1, KINK, KINK)])


def error(channels, model):
    return mixture_error(channels, model, squared_distances(channels, model, ARB))


@pytest.mark.parametrize("rank", [1, 5])
def test_the_model_its_error_and_the_spectrum_are_those_of_the_general_methods(rank):
    target = Target.of([channel.rho() for channel in SMOOTH], 1, 2)
    own, general = projected_model(SMOOTH, 11, 7, rank), build_model(target, 11, 7, rank)
    assert own.c0 == general.c0 and pytest.approx(general.P @ general.Q, abs=1e-12) == own.P @ own.Q
    pairs = [(error(SMOOTH, own), l1.model_error(target, own, 1.02))]
    pairs += zip(row_kernel(SMOOTH).values, spectrum(target, 6, count=2).values, strict=True)
    assert all(a.lo <= b.hi and b.lo <= a.hi < 1.05 * a.lo for a, b in pairs)


@pytest.mark.parametrize(
    ("widths", "rank", "factor"), [((3, 1), 1, 1), ((40, 24), 2, 1), ((60, 40), 40, 1), ((9, 9), 3, -2)]
)
def test_the_enclosures_hold_what_quadrature_finds_for_kinks_and_waves(widths, rank, factor):
    model = projected_model(ROUGH, *widths, rank)
    model = replace(model, P=factor * model.P)
    u, c0 = (np.arange(900) + 0.5) / 900, float(model.c0)
    t = -c0 * np.log(u)
    rhos = numpy_function(*(channel.rho() for channel in ROUGH))({"t": t[:, None], "s": t[None, :]})
    rests = (np.array(rhos) - model.kernel(t, t)) / np.outer(u, u)
    squares = [float(square) for square in squared_distances(ROUGH, model, ARB)]
    assert squares == pytest.approx((rests**2).mean(axis=(1, 2)), rel=2e-2)
    found, expected = error(ROUGH, model), c0**2 * abs(rests).mean(axis=(1, 2)).sum()
    assert found.lo < 1.002 * expected and 0.998 * expected < found.hi < 1.5 * found.lo
    if factor == 1:
        assert float(Estimates.of(ROUGH, 256).error(*widths, rank)) / 2**2 == pytest.approx(expected, rel=1e-2)


@pytest.mark.parametrize("mode", [PLAIN, SINE, LATER, FAST])
def test_the_diagonal_and_the_triangular_form_give_the_same_coordinates(mode):
    with working_precision():
        (balls,), (numbers,) = (coordinates([mode], 3, 128, kind) for kind in (ARB, MPMATH))
        assert all(abs(ball - type(ball)(number)) < 1e-60 for ball, number in zip(balls, numbers, strict=True))


def test_the_zero_model_errs_by_the_norm():
    channels = row([(3, PLAIN, Mode(Fraction(2), 3, delay=Fraction(1, 2)))])
    model = projected_model(channels, 8, 8, 1)
    found = error(channels, replace(model, P=0 * model.P))
    assert 3 * Fraction(2, 3) * Fraction(6, 16) / 2**2 in found and found.hi < 1.03 * found.lo
