import numpy as np
import pytest
import torch
from scipy.linalg import block_diag

from boundcheck.numerics.papers.encdec.experiments.linear_model import (
    TIME_STEP,
    TIMES,
    LinearTraining,
    Sides,
    impulse_responses,
)
from boundcheck.numerics.papers.encdec.experiments.sine_targets import eckart_young_floor, power_spectrum


def test_responses_are_those_of_a_real_recurrence():
    generator = torch.Generator().manual_seed(0)
    log_decay, frequency = torch.randn(2, 2, 1, 3, generator=generator, dtype=torch.float64)
    code = torch.randn(2, 1, 2, 3, generator=generator, dtype=torch.complex128)
    poles = torch.exp(TIME_STEP * (-log_decay.exp() + 1j * frequency))[0, 0].tolist()
    v = block_diag(*([[pole.real, -pole.imag], [pole.imag, pole.real]] for pole in poles))
    c, p = np.tile([1, 0], 3), torch.view_as_real(code[0, 0]).flatten(1).T.numpy()
    expected = [c @ np.linalg.matrix_power(v, t) @ p for t in range(len(TIMES))]
    np.testing.assert_allclose(impulse_responses(Sides(log_decay, frequency, code))[0, 0], expected, atol=1e-12)


def test_sampling_in_time_keeps_the_spectrum():
    spectrum = power_spectrum(2, 50)
    modes = LinearTraining(spectrum[None], [1], 2, 0, torch.device("cpu")).modes.numpy()
    np.testing.assert_allclose(np.linalg.svdvals(modes * spectrum @ modes.T)[:50], spectrum, rtol=1e-3)


@pytest.mark.parametrize(
    "device",
    ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"))],
)
def test_training_approaches_the_floor_from_above(device):
    spectrum, sizes = power_spectrum(1, 3), [1, 2, 3]
    training = LinearTraining(np.tile(spectrum, (3, 1)), sizes, 32, 0, torch.device(device))
    assert min(training.errors()) > 1
    for step in range(300):
        training.step(step / 300)
    for error, size in zip(training.errors(), sizes, strict=True):
        assert -1e-5 < error - eckart_young_floor(spectrum, size) < 0.02
