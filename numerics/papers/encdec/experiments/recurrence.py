"""A stack of tanh recurrences with a hand-written backward pass: two kernels a time step in each direction."""

from typing import Any

import torch
from torch import Tensor


def run_recurrence(start: Tensor, inputs: Tensor, weight: Tensor, readout: Tensor) -> tuple[Tensor, Tensor]:
    """Iterate h <- tanh([h, x, 1] @ weight), and return the last h and every new h @ readout.

    Shapes: start (stack, batch, m), inputs (stack, time, batch, d), weight (stack, m + d + 1, m) and
    readout (stack, m, k), where d and k may be 0. No gradient flows to the inputs.
    """
    # On a CPU tanh costs as much as the matrix product, and the logistic function a quarter of that. So the state
    # is kept as (h + 1)/2 = sigmoid(2a), and the change of variable is folded into the weights.
    state, drive, bias = weight.split([start.shape[-1], inputs.shape[-1], 1], dim=1)
    folded = torch.cat([4 * state, 2 * drive, 2 * (bias - state.sum(1, keepdim=True))], dim=1)
    last, outputs = _LogisticRecurrence.apply((start + 1) / 2, inputs, folded, 2 * readout)
    return 2 * last - 1, outputs - readout.sum(1)[:, None, None]


class _LogisticRecurrence(torch.autograd.Function):
    """Each step's state sits beside its input, so one product advances it, and one gives all the weights' gradient."""

    @staticmethod
    def forward(ctx: Any, start: Tensor, inputs: Tensor, weight: Tensor, readout: Tensor) -> tuple[Tensor, Tensor]:
        stack, length, batch, _ = inputs.shape
        width = start.shape[-1]
        rows = start.new_empty(stack, length + 1, batch, weight.shape[1])
        states = rows[..., :width]
        states[:, 0], rows[:, :-1, :, width:-1], rows[..., -1] = start, inputs, 1
        # The batched product is fast only into contiguous memory.
        activation = start.new_empty(start.shape)
        for row, state in zip(rows[:, :-1].unbind(1), states[:, 1:].unbind(1), strict=True):
            torch.sigmoid(torch.bmm(row, weight, out=activation), out=state)
        ctx.save_for_backward(rows, weight, readout)
        return states[:, -1].clone(), torch.bmm(states[:, 1:].flatten(1, 2), readout).unflatten(1, (length, batch))

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, Tensor, Tensor]:
        last_gradient, output_gradients = gradients
        rows, weight, readout = ctx.saved_tensors
        stack, length, batch, _ = output_gradients.shape
        width = weight.shape[-1]
        states = rows[:, 1:, :, :width]
        # Likewise each activation's gradient sits beside that of the output which shares its source state.
        errors = rows.new_empty(stack, length, batch, width + readout.shape[-1])
        activation_gradients = errors[..., :width]
        errors[:, 0, :, width:], errors[:, 1:, :, width:] = 0, output_gradients[:, :-1]
        transposed = torch.cat([weight[:, :width].mT, readout.mT], dim=1)
        carried = torch.baddbmm(last_gradient, output_gradients[:, -1], readout.mT)
        steps = zip(states.unbind(1), activation_gradients.unbind(1), errors.unbind(1), strict=True)
        for state, activation_gradient, error in reversed(list(steps)):
            torch.ops.aten.sigmoid_backward.grad_input(carried, state, grad_input=activation_gradient)
            torch.bmm(error, transposed, out=carried)
        weight_gradient = torch.bmm(rows[:, :-1].flatten(1, 2).mT, activation_gradients.flatten(1, 2))
        return carried, None, weight_gradient, torch.bmm(output_gradients.flatten(1, 2).mT, states.flatten(1, 2)).mT
