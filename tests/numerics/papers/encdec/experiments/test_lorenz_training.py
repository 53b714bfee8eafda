import numpy as np
import pytest
import torch

from boundcheck.numerics.papers.encdec.experiments import tanh_model
from boundcheck.numerics.papers.encdec.experiments.lorenz96 import System
from boundcheck.numerics.papers.encdec.experiments.lorenz_training import FULL, Protocol, Training

SMALL = Protocol(160, 4, 1, held_out_paths=70, width=32, longest_code=2, systems=(System(1, 6), System(5, 5)))


def trained(device):
    training = Training(SMALL, 0, torch.device(device))
    while len(training.errors) < SMALL.longest_code:
        training.run_epoch()
    return training


@pytest.fixture(scope="module")
def training():
    return trained("cpu")


def test_the_full_protocol_has_the_settings_of_appendix_e3():
    assert (FULL.width, FULL.longest_code, FULL.epochs(1)) == (128, 32, 3000)
    expected = [(1, 6), (5, 6), (10, 6), (20, 6), (5, 5), (5, 15), (5, 25), (5, 100)]
    assert [(system.outputs, system.hidden) for system in FULL.systems] == expected


def test_training_beats_the_mean_response_on_held_out_paths(training):
    assert training.epochs_done == 5
    assert training.errors[-1][0] < 0.9 * training.held_out.targets[0].var(1).sum(-1).mean().sqrt()


def test_errors_are_measured_on_every_held_out_path(training):
    # The stack has since been padded for the next size, so drop the padding.
    stack = training.stack
    stack = stack._replace(to_code=stack.to_code[..., :2], from_code=stack.from_code[:, [0, 1, -1]])
    expected = tanh_model.squared_errors(stack, *training.held_out).sqrt()
    assert training.errors[-1] == pytest.approx(expected.tolist(), rel=1e-4)
    assert not torch.isin(training.held_out.inputs[0, 0, :, 0], training.training.inputs[0, 0, :, 0]).any()


def test_the_reference_is_the_residual_of_principal_components(training):
    fitted, unseen = (p.targets[1].transpose(0, 1).flatten(1).numpy() for p in (training.training, training.held_out))
    components = np.linalg.svd(fitted - fitted.mean(0), full_matrices=False).Vh[:2]
    centred = unseen - fitted.mean(0)
    residual = np.linalg.norm(centred - centred @ components.T @ components) / np.sqrt(64 * len(unseen))
    assert training.principal_component_errors()[1][1] == pytest.approx(residual, rel=1e-4)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_trains_like_the_cpu(training):
    np.testing.assert_allclose(trained("cuda").errors, training.errors, rtol=0.02)
