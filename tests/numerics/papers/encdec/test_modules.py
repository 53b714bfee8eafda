"""The torch modules and the two realisations, against the exact diagonal form."""

import numpy as np
import pytest
import torch

from boundcheck.numerics.certified.arb import ball, precision
from boundcheck.numerics.papers.encdec.diagonal import DiagonalForm
from boundcheck.numerics.papers.encdec.model import build_model
from boundcheck.numerics.papers.encdec.modules import EncoderDecoder
from boundcheck.numerics.papers.encdec.target import Target

DT, STEPS = 1 / 8, 40


def exact_outputs(model, inputs, edges, times):
    """The antiderivative in s of each exponential is itself over its rate."""
    form = DiagonalForm.of(model)
    with precision(1000):
        rates = np.array([ball(rate) for rate in form.rates])
        integrated = DiagonalForm(form.rates, [m / rates[: m.shape[1]] for m in form.coefficients])
    weights = -np.diff(integrated.kernel(times, -edges).astype(float), axis=2)
    return np.einsum("bkd,dtk->bt", inputs, weights)


@pytest.mark.parametrize(
    ("rhos", "sizes"),
    [(["exp(-t - s)/(1 + t + s)"], (128, 128, 128)), (["exp(-2*t - s)*cos(s)", "t*exp(-t - 3*s)"], (9, 6, 4))],
)
def test_both_modules_match_the_exact_form_on_random_sequences(rhos, sizes):
    model = build_model(Target.of(rhos, 1, 1), *sizes)
    inputs = np.random.default_rng(0).standard_normal((3, STEPS, len(rhos)))
    edges, times = DT * np.arange(-STEPS, 1), DT * np.arange(STEPS)
    exact, module = exact_outputs(model, inputs, edges, times), EncoderDecoder(model.matrices)
    with torch.no_grad():
        continuous = module(*map(torch.from_numpy, (inputs, edges, times))).numpy()
        discrete = module.discrete(DT)(torch.from_numpy(inputs)).numpy()
    assert abs(exact).max() > 0.01
    assert abs(continuous - exact).max() < 1e-13 and abs(discrete - exact).max() < 1e-13


def test_uneven_times_gradients_and_bad_shapes():
    model = build_model(Target.of(["exp(-t - s)/(1 + t + s)"], 1, 1), 24, 24, 24)
    module, t, s = EncoderDecoder(model.matrices), np.array([2.5, 0.0, 0.3, 2.5]), np.array([0.7, 0.01])
    form, kernel = DiagonalForm.of(model), module.kernel(torch.from_numpy(t), torch.from_numpy(s))
    exact = form.kernel(t, s).astype(float)
    assert abs(kernel.detach().numpy() - exact).max() < 1e-14
    assert abs(form.float_kernel(t, s) - exact).max() > 1e-3
    kernel.sum().backward()
    assert all(parameter.grad.abs().sum() > 0 for parameter in module.parameters())
    assert sum(parameter.numel() for parameter in module.parameters()) == model.parameters
    with pytest.raises(ValueError, match="shape"):
        module.discrete(DT)(torch.zeros(5, 2))
    with pytest.raises(ValueError, match="edges"):
        module.encode(torch.zeros(2, 1), torch.tensor([0.0, -1.0, -2.0]))
    with pytest.raises(ValueError, match="at or before time 0"):
        module.encode(torch.zeros(1, 1), torch.tensor([0.0, 1.0]))
