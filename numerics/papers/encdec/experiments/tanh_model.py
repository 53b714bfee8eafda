"""The tanh encoder-decoder (135), as a stack of independent models that train in step."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from ....search.graphs import is_recording
from .recurrence import run_recurrence

_RETENTION = 0.99
_ROTATION_RATE = 0.08
_INPUT_DEVIATION = 0.02
_NEW_CODE_DEVIATION = 0.02
GRADIENT_NORM_LIMIT = 1.0


class Stack(NamedTuple):
    """Each layer is (stack, inputs + 1, outputs) and acts on row vectors; its last row is the bias.

    Models with fewer channels than the widest are padded with zeros, which get zero gradients and so stay zero.
    """

    encoder: Tensor  # W_E, U_E, b_E
    to_code: Tensor  # Q, b_1
    from_code: Tensor  # P, b_2
    decoder: Tensor  # W_D, b_D
    readout: Tensor  # W_O, b_O

    def trainable(self, device: torch.device) -> "Stack":
        return Stack(*(layer.detach().to(device).requires_grad_() for layer in self))


def random_stack(channels: Sequence[int], width: int, generator: torch.Generator) -> Stack:
    """Normally distributed weights and zero biases, with a code of size 1."""

    def normal(rows: int, columns: int, deviation: float) -> Tensor:
        return deviation * torch.randn(len(channels), rows, columns, generator=generator)

    def layer(*blocks: Tensor) -> Tensor:
        return torch.nn.functional.pad(torch.cat(blocks, dim=1), (0, 0, 0, 1))

    def recurrent() -> Tensor:
        # A slow, slightly damped rotation remembers the whole path. With mean zero, training barely starts.
        noise = normal(width, width, _ROTATION_RATE / (2 * width) ** 0.5)
        return _RETENTION * torch.eye(width) + noise - noise.mT

    widest, counts = max(channels), torch.tensor(channels)[:, None, None]
    used = torch.arange(widest) < counts
    return Stack(
        encoder=layer(recurrent(), normal(widest, width, _INPUT_DEVIATION) * used.mT / counts.sqrt()),
        to_code=layer(normal(width, 1, width**-0.5)),
        from_code=layer(normal(1, width, _NEW_CODE_DEVIATION)),
        decoder=layer(recurrent()),
        readout=layer(normal(width, widest, width**-0.5) * used),
    )


def with_longer_code(stack: Stack, generator: torch.Generator) -> Stack:
    """The warm start for the next coding size: the same weights, padded with small normal ones."""
    count, _, width = stack.from_code.shape
    column = _NEW_CODE_DEVIATION * torch.randn(count, width + 1, 1, generator=generator).to(stack.to_code)
    row = _NEW_CODE_DEVIATION * torch.randn(count, 1, width, generator=generator).to(stack.from_code)
    return stack._replace(
        to_code=torch.cat([stack.to_code, column], dim=2),
        from_code=torch.cat([stack.from_code[:, :-1], row, stack.from_code[:, -1:]], dim=1),
    )


def predict(stack: Stack, inputs: Tensor) -> Tensor:
    """Read the inputs (stack, time, batch, channels), then write outputs of the same shape."""
    count, _, batch, _ = inputs.shape
    rest = inputs.new_zeros(count, batch, stack.encoder.shape[-1])
    summary, _ = run_recurrence(rest, inputs, stack.encoder, rest.new_empty(count, rest.shape[-1], 0))
    start = _dense(_dense(summary, stack.to_code), stack.from_code)
    _, outputs = run_recurrence(start, inputs[..., :0], stack.decoder, stack.readout[:, :-1])
    return outputs + stack.readout[:, -1, None, None]


def _dense(rows: Tensor, layer: Tensor) -> Tensor:
    return torch.baddbmm(layer[:, -1:], rows, layer[:, :-1]).tanh()


def squared_errors(stack: Stack, inputs: Tensor, targets: Tensor) -> Tensor:
    """For each model, the mean over times and paths of the squared distance from the targets."""
    return (predict(stack, inputs) - targets).square().sum((1, 2, 3)) / (inputs.shape[1] * inputs.shape[2])


def train_step(stack: Stack, optimiser: torch.optim.Optimizer, inputs: Tensor, targets: Tensor) -> None:
    """One update. Each model's gradient is clipped by its own norm, so that its neighbours have no effect on it."""
    gradients = torch.autograd.grad(squared_errors(stack, inputs, targets).sum(), stack)
    norms = torch.stack([gradient.square().sum((1, 2)) for gradient in gradients]).sum(0).sqrt()
    shrinkage = (GRADIENT_NORM_LIMIT / norms).clamp(max=1)[:, None, None]
    for layer, gradient in zip(stack, gradients, strict=True):
        layer.grad = (gradient * shrinkage).contiguous()
    for group in optimiser.param_groups:
        group["capturable"] = is_recording(inputs.device)
    optimiser.step()
