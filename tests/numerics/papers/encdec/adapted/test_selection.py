"""What the fit finds, and which model is chosen."""

import numpy as np
import pytest

from boundcheck.numerics.papers.encdec.adapted.dynamics import AdaptedModel
from boundcheck.numerics.papers.encdec.adapted.selection import Selection
from boundcheck.numerics.papers.encdec.l1 import model_error, norm
from boundcheck.numerics.papers.encdec.model import Model, build_model
from boundcheck.numerics.papers.encdec.target import Target


def selection(*rhos):
    target = Target.of(rhos, 1, 1)
    return Selection(target, norm(target, rtol=0.1))


@pytest.mark.parametrize(
    ("rhos", "sizes", "decoder_poles"),
    [
        (["exp(-2*(t + s))*cos(7*(t + s))"], (2, 2, 2), [-2 - 7j, -2 + 7j]),
        (["exp(-2*t - 3*s)*sin(s)"], (2, 1, 1), [-2]),
        (["t^2*exp(-2*t - 3*s)"], (1, 3, 1), [-2, -2, -2]),
        (["exp(-2*t - 3*s)", "exp(-5*t - 4*s) + exp(-2*t - 6*s)"], (3, 2, 2), [-5, -2]),
    ],
)
def test_a_tolerance_finds_the_exact_model(rhos, sizes, decoder_poles):
    model, error = selection(*rhos).within(1e-12)
    assert (model.encoder_width, model.decoder_width, model.rank) == sizes and error.hi < 1e-14
    assert np.sort_complex(model.decoder.poles) == pytest.approx(decoder_poles, abs=1e-3)


@pytest.mark.parametrize("rho", ["exp(-t - s)/(1 + t + s)", "exp(-t^2 - s^2 - t*s)"])
def test_adapted_poles_gain_a_thousandfold_and_keep_the_form(rho):
    chooser = selection(rho)
    model, error = chooser.at_sizes((12, 12, 12))
    assert 1000 * error.hi < model_error(chooser.target, build_model(chooser.target, 12, 12, 12)).lo
    m = model.matrices
    for generator, inputs in (m["W"], m["U"]), (m["V"].T, m["c"][:, None]):
        assert abs(generator + generator.T + inputs @ inputs.T).max() < 1e-13
    assert np.linalg.norm(m["P"] @ m["Q"]) < 1


def test_spare_states_are_stable_and_change_nothing():
    model, error = selection("exp(-2*(t + s))*cos(t - s)").at_sizes((40, 30, 20))
    m = model.matrices
    assert isinstance(model, AdaptedModel) and error.hi < 1e-14
    assert [m[name].shape for name in "WUQVPc"] == [(40, 40), (40, 1), (20, 40), (30, 30), (30, 20), (30,)]
    assert max(np.linalg.eigvals(m[name]).real.max() for name in "WV") < -1


def test_the_papers_model_is_returned_when_it_is_better(monkeypatch):
    chooser = selection("exp(-t - s)/(1 + t + s)")
    narrow = chooser.fitter.best((1, 1, 1))
    monkeypatch.setattr(chooser.fitter, "best", lambda _: narrow)
    assert isinstance(chooser.at_sizes((8, 8, 8))[0], Model)
    model, error = chooser.within(1e-3)
    assert isinstance(model, Model) and error.hi <= 1e-3
