"""The norm, gamma, singular values and error, against the reference values and closed forms."""

import json
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import scipy.linalg

from boundcheck.numerics.certified.arb import arb, precision
from boundcheck.numerics.papers.encdec import l1, proxy
from boundcheck.numerics.papers.encdec.gamma import gamma
from boundcheck.numerics.papers.encdec.l1 import model_error, norm
from boundcheck.numerics.papers.encdec.model import Model, build_model
from boundcheck.numerics.papers.encdec.spectrum import spectrum
from boundcheck.numerics.papers.encdec.target import Target

REFERENCE = json.loads((Path(__file__).parents[3] / "cases" / "encdec-reference.json").read_text())["targets"]


def holds(interval, text):
    """The reference is rounded to 30 digits."""
    with precision(200):
        return interval.ball.overlaps(arb(text) * arb(1, 1e-29))


def is_tight(interval, value, ratio=1.001):
    return interval.lo <= value * (1 + 1e-14) and value * (1 - 1e-14) <= interval.hi <= ratio * interval.lo


@pytest.mark.parametrize("name", REFERENCE)
def test_reference_values_lie_in_tight_enclosures(name, monkeypatch):
    monkeypatch.setattr(proxy, "_MAX_ROUGH_NODES", 240)
    case = REFERENCE[name]
    target = Target.of([case["rho"]], case["alpha"], Fraction(case["beta"]))
    assert is_tight(norm(target), float(case["norm"]))
    assert is_tight(gamma(target), float(case["gamma"]))
    found = spectrum(target, digits=24)
    assert all(holds(*pair) for pair in zip(found.values, case["singular_values"], strict=True))
    assert bool(found.unsettled) != case["smooth"]
    assert found.values[0].hi < 1.0001 * found.values[0].lo


@pytest.mark.parametrize(
    ("rho", "value"),
    [
        ("exp(-t - s)*sin(t)", 1 / math.tanh(math.pi / 2) / 2),
        ("exp(-t - s)*(t - s)", 1.0),
        ("exp(-2*t - 2*s)*floor(t)", 1 / (math.e**2 - 1) / 4),
        ("max(0, 1 - t - s)^3", 1 / 20),
        ("exp(-t - s)*sqrt(t)", math.sqrt(math.pi) / 2),
        ("exp(-t^2 - s^2 + t*s)", 2 * math.pi / 3**1.5),
        ("1e-30*exp(-t - s) + 1e-24*exp(-10^6*((t - 3)^2 + (s - 2)^2))", 1e-30 * (1 + math.pi)),
    ],
)
def test_norms_with_sign_changes_kinks_jumps_and_a_hidden_spike(rho, value):
    assert is_tight(norm(Target.of([rho], 1, Fraction(1, 2))), value)


@pytest.mark.parametrize(
    ("rho", "alpha", "beta", "value"),
    [
        ("exp(-t - s)*cos(t - s)", 1, 1, math.sqrt(2)),  # Reached ever farther out.
        ("1/cosh(t + s)", 1, 1, 2),  # Approached at infinity only.
        ("exp(-2*t - 2*s)*sin(t - s)/(t - s)", 2, 1, 13 / 3),
        ("exp(-t - s)*cos(3*sqrt(2*t + s))", 2, Fraction(1, 2), 184),
        ("exp(-2*t - 2*s - abs(t - s))", 1, 1, 3),
    ],
)
def test_gamma(rho, alpha, beta, value):
    assert is_tight(gamma(Target.of([rho], alpha, beta)), value)


def test_gamma_finds_a_far_peak():
    found = gamma(Target.of(["exp(-t - s)*(exp(-t - s) + 5*exp(-(t - 300)^2/100 - s/100))"], 1, 1))
    assert 5 < found.lo <= found.hi < 6


def test_repeated_and_vanishing_singular_values():
    """With c0 = 2, R = q_1(u) q_2(v) + q_2(u) q_1(v) in the orthonormal basis, so the values are 1, 1, 0, ..."""
    rho = "sqrt(15)*exp(-t - s)*(4*exp(-s/2) + 4*exp(-t/2) - 6)"
    found = spectrum(Target.of([rho], 1, 1), digits=20)
    with precision(128):
        assert not found.unsettled
    r = np.array([[1 / 3, 1 / 4], [1 / 4, 1 / 5]])
    expected = np.sort(abs(np.linalg.eigvals(math.sqrt(15) * np.array([[-6, 4], [4, 0]]) @ r)))[::-1]
    assert expected == pytest.approx([1, 1])
    assert all(1 in value for value in found.values[:2])
    assert all(0 in value and value.hi < 1e-20 for value in found.values[2:])
    assert is_tight(found.tail(1), 1)


def test_channels_share_their_decoder():
    target = Target.of(["exp(-2*t - 3*s)", "-exp(-2*t - 3*s)"], 2, Fraction(3, 2))
    assert is_tight(norm(target), 1 / 3)
    assert is_tight(spectrum(target).values[0], math.sqrt(2 / 77), 1 + 1e-12)


def test_error_against_quadrature_of_the_matrices():
    target = Target.of(["exp(-t - s)*cos(t - 2*s)", "exp(-t - s)/(1 + t*s)"], 1, Fraction(3, 4))
    model = build_model(target, 11, 7, 3)
    w, u, q, v, p, c = model.matrices.values()
    x, weights = np.polynomial.legendre.leggauss(300)
    t, weights = -3 * np.log((1 + x) / 2), 3 * weights / (1 + x)
    decoded, encoded = c @ scipy.linalg.expm(t[:, None, None] * v), scipy.linalg.expm(t[:, None, None] * w) @ u
    t, s = t[:, None], t[None, :]
    rho = np.exp(-t - s) * np.array([np.cos(t - 2 * s), 1 / (1 + t * s)])
    value = (weights @ abs(rho - decoded @ p @ q @ encoded.transpose(2, 1, 0)) @ weights).sum()
    assert is_tight(model_error(target, model), value, 1.25)
    assert is_tight(model_error(target, model, ratio=1.01), value, 1.01)


@pytest.mark.parametrize("change", [1e-3, 1e-12])
def test_error_sees_a_small_change_to_an_exact_model(change):
    """R = uv is q_1(u) q_1(v) / 3."""
    target = Target.of(["exp(-t - s)"], 1, 1)
    model = Model(target.c0, (1,), np.array([[1 + change]]), np.array([[1 / 3]]))
    error = model_error(target, model)
    assert error.lo <= change * 1.001 and change * 0.999 <= error.hi <= 1.25 * error.lo


def test_waves_that_cannot_be_resolved_get_little_work_and_wide_enclosures(monkeypatch):
    target = Target.of(["exp(-t - s)*cos(10^5*t*s)"], 1, Fraction(1, 2))
    found = proxy.proxy_of(target.operators, target.unit, 1e-3, most_nodes=500)
    assert found.is_full and sum(order for _, order in found.panels) < 300
    cells = set()
    monkeypatch.setattr(l1, "_PATIENCE", 50)
    monkeypatch.setattr(l1, "size_on", lambda form, cell, size_on=l1.size_on: cells.add(cell) or size_on(form, cell))
    enclosure = norm(target)
    # The mean of |cos| is 2/pi.
    assert len(cells) < 1000 and enclosure.lo < 0.6 and 0.7 < enclosure.hi < 3
