"""The error estimate of floats covers cancellation, and is small where there is none."""

import numpy as np
import pytest

from boundcheck.numerics.search.noisy import Noisy, noisy_function
from boundcheck.theory.formula.reader import read_term


def at(formula, x):
    return noisy_function(read_term(formula))({"x": Noisy(np.array([x]))})[0]


@pytest.mark.parametrize(
    "formula, x, exact",
    [("exp(x) - 1 - x", 1e-10, 5e-21), ("(1 + 1/x)^x", 1e17, np.e), ("sqrt(x + 1) - sqrt(x)", 1e20, 5e-11)],
)
def test_cancellation_shows_in_the_error(formula, x, exact):
    found = at(formula, x)
    assert found.error >= abs(found.value - exact) > exact / 2


def test_a_benign_formula_has_a_small_error():
    assert 0 < at("log(1 + x^3)/cosh(x)", 2.0).error < 1e-13


@pytest.mark.parametrize(
    "formula, x", [("log(x)^0", -1.0), ("1/(1/x)", 0.0), ("1/exp(x)", 1e4), ("min(sqrt(x), 1)", -1.0)]
)
def test_an_undefined_or_overflowing_step_is_never_hidden(formula, x):
    assert not np.isfinite(at(formula, x).error)
