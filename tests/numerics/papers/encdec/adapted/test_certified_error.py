"""The certified error of adapted models, against mpmath on the delivered matrices and against closed forms."""

import math
from fractions import Fraction
from itertools import pairwise

import mpmath
import numpy as np
import pytest

from boundcheck.numerics.papers.encdec.adapted.dynamics import AdaptedModel, Dynamics
from boundcheck.numerics.papers.encdec.adapted.fitting import Fitter
from boundcheck.numerics.papers.encdec.adapted.modal import ModalForm
from boundcheck.numerics.papers.encdec.adapted.samples import samples_of
from boundcheck.numerics.papers.encdec.adapted.semigroup import AdaptedResponse, UnstableError
from boundcheck.numerics.papers.encdec.far_field import tail_mass
from boundcheck.numerics.papers.encdec.l1 import model_error, norm
from boundcheck.numerics.papers.encdec.rectangles import Cell
from boundcheck.numerics.papers.encdec.target import Target


def rule(ends, order):
    x, w = np.polynomial.legendre.leggauss(order)
    panels = list(pairwise(ends))
    return np.concatenate([a + (b - a) * (x + 1) / 2 for a, b in panels]), np.concatenate(
        [(b - a) * w / 2 for a, b in panels]
    )


def signal(readout, generator, inputs, times):
    """readout exp(generator t) inputs, by mpmath's eigenvectors, with shape (channels, times, outputs)."""
    with mpmath.workdps(40):
        poles, vectors = mpmath.eig(mpmath.matrix(generator.tolist()))
        left = np.array((mpmath.matrix(readout.tolist()) * vectors).tolist())
        right = np.array((mpmath.inverse(vectors) * mpmath.matrix(inputs.tolist())).tolist())
        waves = np.array([[mpmath.exp(pole * time) for pole in poles] for time in times])
        return np.array([(waves * column) @ left.T for column in right.T]).astype(complex).real


def reference(model, t, s):
    m = model.matrices
    decoded = signal(m["P"].T, m["V"].T, m["c"][:, None], t)[0]
    return decoded @ signal(m["Q"], m["W"], m["U"], s).swapaxes(1, 2)


def fitted(rhos, sizes):
    target = Target.of(rhos, 1, 1)
    return target, Fitter(samples_of(target, 1.0)).best(sizes).model


NEAR, FAR = [0, *np.geomspace(1 / 16, 4, 10), *np.geomspace(5, 80, 14)], [0, *np.geomspace(1 / 32, 1e9, 36)]


@pytest.mark.parametrize(
    ("rhos", "functions", "sizes", "ends"),
    [
        (["exp(-(t + s)^2/2)"], lambda t, s: [np.exp(-((t + s) ** 2) / 2)], (10, 11, 9), NEAR),
        (["1/(1 + t + s)^4"], lambda t, s: [(1 + t + s) ** -4.0], (7, 7, 7), FAR),
        (["exp(-t)/(1 + s)^3"], lambda t, s: [np.exp(-t) / (1 + s) ** 3], (6, 3, 2), FAR),
        (
            ["exp(-t - s)*cos(t*s/4)", "exp(-2*t - s)/(1 + t + s)"],
            lambda t, s: [np.exp(-t - s) * np.cos(t * s / 4), np.exp(-2 * t - s) / (1 + t + s)],
            (7, 5, 4),
            NEAR,
        ),
    ],
)
def test_the_enclosure_holds_an_independent_quadrature(rhos, functions, sizes, ends):
    target, model = fitted(rhos, sizes)
    (t, dt), (s, ds) = rule(ends, 10), rule(ends, 11)
    value = (dt @ abs(np.array(functions(t[:, None], s)) - reference(model, t, s)) @ ds).sum()
    error = model_error(target, model, ratio=1.03)
    assert error.lo < value < error.hi < 1.03 * error.lo


def random_model(seed):
    rng = np.random.default_rng(seed)
    encoder, decoder = (
        Dynamics(rng.standard_normal((width, channels)) * 3.0 ** rng.uniform(-1, 1, (width, 1)), rng.uniform(1, 9, 2))
        for width, channels in ((5, 2), (4, 1))
    )
    return AdaptedModel(encoder, decoder, rng.standard_normal((4, 3)), rng.standard_normal((3, 5)), 5, 4, 3)


@pytest.mark.parametrize("seed", range(3))
def test_each_bound_of_the_response_holds_for_any_model(seed):
    """A low order makes the interpolation errors large enough to see."""
    model, order = random_model(seed), 4
    response, fine = AdaptedResponse(model, 1, order), (1 - np.cos(np.linspace(0, np.pi, 21))) / 2
    for cell in Cell((0, 1 / 16), (0, 1 / 32)), Cell((3 / 8, 1 / 2), (5, 5 + 1 / 16)), Cell((4, 8), (0, 2)):
        values, errors = response.values(cell, order)
        exact = reference(model, *(rule(span, order)[0] for span in cell))[1]
        assert abs(values - exact).max() < 1e-13 * abs(exact).max() and errors.max() < 1e-16 * abs(exact).max()
        size, *misses = response.bounds(cell, order)
        dense = reference(model, *(a + (b - a) * fine for a, b in cell))[1]
        assert abs(dense).max() <= size
        for lines, miss in zip((dense, dense.T), misses, strict=True):
            # No polynomial is closer than the root mean square of the least-squares residual.
            squares = np.polynomial.polynomial.polyfit(fine, lines, order - 1, full=True)[1][0]
            assert math.sqrt(squares.max() / len(fine)) <= miss
    t, dt = rule([0, *np.geomspace(1 / 4, 512, 12)], 8)
    masses = abs(reference(model, t, t)[1]) * np.outer(dt, dt)
    assert all(masses[np.maximum.outer(t, t) > radius].sum() <= response.tail(radius) for radius in (1, 8, 64))


def test_a_state_that_never_decays_gets_no_certificate():
    still = Dynamics(np.array([[1.0], [0.0]]), np.array([0.0]))
    with pytest.raises(UnstableError):
        model_error(Target.of(["exp(-t - s)"], 1, 1), AdaptedModel(still, still, np.eye(2), np.eye(2), 2, 2, 2))


def test_the_diagonal_form_and_the_floats_are_the_same_function():
    model, t, s = random_model(7), np.array([0, 0.3, 2]), np.array([0.1, 5])
    exact = reference(model, t, s)
    assert abs(ModalForm.of(model).kernel(t, s).astype(float) - exact).max() < 1e-14
    assert abs(model.kernel(t, s) - exact).max() < 1e-13


@pytest.mark.parametrize(
    ("rho", "whole", "beyond"),
    [
        ("1/(1 + t + s)^4", Fraction(1, 6), lambda r: (2 / (1 + r) ** 2 - 1 / (1 + 2 * r) ** 2) / 6),
        ("1/(1 + t + s)^(5/2)", Fraction(4, 3), lambda r: 4 / 3 * (2 / (1 + r) ** 0.5 - 1 / (1 + 2 * r) ** 0.5)),
        ("1/((1 + t)^2*(1 + s)^2)", 1, lambda r: 1 - (r / (1 + r)) ** 2),
        ("exp(-t)/(1 + s)^2", 1, lambda r: 1 - (1 - math.exp(-r)) * r / (1 + r)),
        ("exp(-t)/(1 + s)^2 + exp(-s)/(1 + t)^2", 2, lambda r: 2 - 2 * (1 - math.exp(-r)) * r / (1 + r)),
        ("exp(-sqrt(t + s))", 12, lambda r: 4 * (r + 3 * r**0.5 + 3) * math.exp(-(r**0.5))),
    ],
)
def test_slow_tails(rho, whole, beyond):
    target = Target.of([rho], 1, 1)
    assert all(beyond(r) <= tail_mass(target.kernels[0], r) < 1e4 * beyond(r) for r in (128.0, 1024.0))
    found = norm(target, rtol=1e-2)
    assert found.lo < float(whole) < found.hi < 1.01 * found.lo


@pytest.mark.parametrize(
    "rho",
    ["1/(1 + t + s)^2", "1/((1 + t)*(1 + s)^9)", "exp(-s)/(1 + t)", "1/(1 + t*s)^5", "exp(-(t - s)^2)/(1 + t + s)"],
)
def test_a_tail_that_diverges_has_no_bound(rho):
    assert all(tail_mass(Target.of([rho], 1, 1).kernels[0], 2.0**k) == math.inf for k in (0, 5, 20))
