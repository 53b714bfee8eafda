import pytest
import torch

from boundcheck.numerics.papers.encdec.experiments import tanh_model
from boundcheck.numerics.papers.encdec.experiments.recurrence import run_recurrence
from boundcheck.numerics.papers.encdec.experiments.tanh_model import Stack

DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"))]


def plain_prediction(layers, inputs):
    """(135) for one model, left to autograd."""
    encoder, to_code, from_code, decoder, readout = layers

    def affine(layer, *parts):
        return torch.cat(parts, dim=-1) @ layer[:-1] + layer[-1]

    state, outputs = inputs.new_zeros(inputs.shape[1], decoder.shape[1]), []
    for x in inputs:
        state = affine(encoder, state, x).tanh()
    state = affine(from_code, affine(to_code, state).tanh()).tanh()
    for _ in inputs:
        state = affine(decoder, state).tanh()
        outputs.append(affine(readout, state))
    return torch.stack(outputs)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(("dtype", "width", "tolerance"), [(torch.float64, 7, 1e-11), (torch.float32, 128, 1e-3)])
def test_predictions_and_gradients_agree_with_autograd(device, dtype, width, tolerance):
    generator = torch.Generator().manual_seed(0)
    stack = tanh_model.with_longer_code(tanh_model.random_stack([3, 3], width, generator), generator)
    noisy = (layer.to(dtype) + 0.1 / width * torch.randn(layer.shape, generator=generator) for layer in stack)
    stack = Stack(*noisy).trainable(device)
    inputs, cotangent = torch.randn(2, 2, 64, 4, 3, generator=generator, dtype=dtype).to(device)
    ours = tanh_model.predict(stack, inputs)
    plain = torch.stack([plain_prediction([layer[i] for layer in stack], inputs[i]) for i in range(2)])
    results = [[outputs, *torch.autograd.grad(outputs, stack, cotangent)] for outputs in (ours, plain)]
    for actual, expected in zip(*results, strict=True):
        assert torch.dist(actual, expected) < tolerance * expected.norm()


@pytest.mark.parametrize(("length", "channels", "outputs"), [(4, 2, 3), (1, 2, 3), (3, 0, 2), (3, 2, 0)])
def test_recurrence_gradient_agrees_with_finite_differences(length, channels, outputs):
    generator = torch.Generator().manual_seed(1)
    shapes = [(2, 2, 3), (2, length, 2, channels), (2, 3 + channels + 1, 3), (2, 3, outputs)]
    start, inputs, weight, readout = (torch.randn(s, generator=generator, dtype=torch.float64) / 2 for s in shapes)
    arguments = (start.requires_grad_(), inputs, weight.requires_grad_(), readout.requires_grad_(outputs > 0))
    assert torch.autograd.gradcheck(run_recurrence, arguments, fast_mode=True)


def test_a_padded_model_trains_as_it_would_alone():
    generator = torch.Generator().manual_seed(2)
    stack = Stack(*(layer.double() for layer in tanh_model.random_stack([1, 3], 6, generator)))
    inputs, targets = 5 * torch.randn(2, 2, 9, 4, 3, generator=generator, dtype=torch.float64)
    inputs[0, ..., 1:] = targets[0, ..., 1:] = 0
    alone = Stack(*(layer[:1].clone() for layer in stack))
    alone = alone._replace(encoder=alone.encoder[:, [*range(7), -1]], readout=alone.readout[..., :1].clone())
    errors = []
    for model, data in ((stack, (inputs, targets)), (alone, (inputs[:1, ..., :1], targets[:1, ..., :1]))):
        model = model.trainable("cpu")
        optimiser = torch.optim.SGD(model, 0.1)  # Adam would hide a wrongly scaled gradient.
        for _ in range(3):
            tanh_model.train_step(model, optimiser, *data)
        errors.append(tanh_model.squared_errors(model, *data)[0].item())
    assert errors[0] == pytest.approx(errors[1], rel=1e-11)


def test_a_warm_start_keeps_every_trained_weight():
    generator = torch.Generator().manual_seed(3)
    stack = Stack(*(layer + 1 for layer in tanh_model.random_stack([2], 6, generator)))
    longer = tanh_model.with_longer_code(stack, generator)
    assert longer.to_code.shape == (1, 7, 2)
    assert longer.from_code[:, 1].abs().min() > 0
    trimmed = longer._replace(to_code=longer.to_code[..., :1], from_code=longer.from_code[:, [0, 2]])
    torch.testing.assert_close(trimmed, stack, rtol=0, atol=0)
