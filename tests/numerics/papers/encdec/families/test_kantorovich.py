from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from scipy import integrate, stats

from boundcheck.numerics.papers.encdec.families.kantorovich import (
    Decay,
    RoughKernel,
    kantorovich_model,
    modulus,
    rough_error,
    step_error,
)
from boundcheck.theory.errors import InputError

JUMP, HEAVY, STEEP = (Decay(*map(Fraction, fields)) for fields in (("1/2", 1, 8), (0, "3/2", 3), ("5/4", 4, 4)))
KERNEL = RoughKernel(((Fraction(1), JUMP, HEAVY), (Fraction(-3, 2), STEEP, JUMP)))


def values(profile, t):
    delay, rate, exponent = profile.floats
    return (t > delay) * (1 + rate / exponent * np.maximum(t - delay, 0)) ** -exponent


def densities(width, t):
    u = np.exp(-t)
    return width * u * stats.binom.pmf(np.arange(width)[:, None], width - 1, u)


@pytest.mark.parametrize(("width", "factor"), [(1, 1), (7, 1), (64, 1), (256, 1), (20, 0), (20, -3)])
def test_the_error_holds_what_quadrature_finds(width, factor):
    model = kantorovich_model([KERNEL], width)
    model = replace(model, P=factor * model.P)
    ends = np.append(np.linspace(0, 8, 1025), np.geomspace(8.05, 600, 300))  # The jumps are among them.
    t, lengths = (ends[1:] + ends[:-1]) / 2, np.diff(ends)
    rho = sum(float(weight) * np.outer(values(f, t), values(g, t)) for weight, f, g in KERNEL.products)
    expected = lengths @ abs(rho - densities(width, t).T @ model.P @ model.Q @ densities(width, t)) @ lengths
    found = rough_error([KERNEL], model)
    assert found.lo < 1.001 * expected and 0.999 * expected < found.hi < 1.4 * found.lo


@pytest.mark.parametrize("width", [1, 2, 9, 100])
def test_a_step_errs_by_the_mean_deviation_of_a_binomial(width):
    u = (np.arange(4000) + 0.5) / 4000
    for start in (0.002, 0.1, 0.5, 0.93):
        means = np.clip(np.arange(1, width + 1) - width * start, 0, 1)
        error = abs(means @ stats.binom.pmf(np.arange(width)[:, None], width - 1, u) - (u > start)).mean()
        assert error == pytest.approx(stats.binom(width, start).expect(lambda k, a=start: abs(k / width - a)), rel=1e-3)
        assert error <= start * step_error(np.array(start), width) * 1.001


def test_the_modulus_is_the_integral_that_is_stated_and_tends_to_zero():
    def one_sided(profile):
        delay, rate, exponent = profile.floats

        def integrand(y):
            base = 1 + rate * y / exponent
            return min(2, np.sqrt(np.expm1(min(y + delay, 50)) / 30)) * base**-exponent * abs(1 - rate / base)

        parts = (integrate.quad(integrand, *ends, limit=200)[0] for ends in ((0, 8), (8, np.inf)))
        return sum(parts) + np.sqrt(np.expm1(delay) / 30)

    expected = sum(abs(w) * (one_sided(f) * g.norm + f.norm * one_sided(g)) for w, f, g in KERNEL.products)
    found = modulus([KERNEL], 30)
    assert expected in found and found.hi < 1.02 * found.lo
    assert modulus([KERNEL], 10**9).hi < found.lo / 10


def test_the_diagonal_form_has_the_value_of_the_densities():
    model, point = kantorovich_model([KERNEL, KERNEL], 40), (Fraction(1), Fraction(3, 2))
    f, g = (densities(40, np.array([float(x)]))[:, 0] for x in point)
    assert float(model.diagonal_value(*point).lo) == pytest.approx(f @ model.P @ model.blocks[0] @ g, rel=1e-12)


@pytest.mark.parametrize("fields", [(-0.5, 1, 2), (0, 0, 2), (0, 1, 1), (40, 1, 2)])
def test_a_profile_that_is_not_integrable_or_is_out_of_range_is_refused(fields):
    with pytest.raises(InputError):
        Decay(*map(Fraction, fields))
