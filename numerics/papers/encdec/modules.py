"""The encoder-decoder as torch modules. Inputs have shape (..., steps, channels), oldest first, and end at time 0."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from ...certified.array import Array
from .stepping import discretised, expm1


class _Matrices(nn.Module):
    def __init__(self, matrices: Mapping[str, Array]) -> None:
        super().__init__()
        self.W, self.U, self.Q, self.V, self.P, self.c = (
            nn.Parameter(torch.as_tensor(matrices[name]).detach().clone(memory_format=torch.contiguous_format))
            for name in "WUQVPc"
        )

    def extra_repr(self) -> str:
        return (
            f"channels={self.U.shape[1]}, encoder_width={len(self.W)}, decoder_width={len(self.V)}, rank={len(self.Q)}"
        )

    def _checked(self, inputs: Tensor) -> Tensor:
        if inputs.ndim < 2 or inputs.shape[-1] != self.U.shape[1]:
            raise ValueError(f"inputs must have shape (..., steps, {self.U.shape[1]}), not {tuple(inputs.shape)}")
        return inputs.to(self.W.dtype)


class DiscreteEncoderDecoder(_Matrices):
    """h <- W h + U x over the inputs, then g = P Q h, and the outputs c . V^k g for k = 0, 1, ..."""

    def encode(self, inputs: Tensor) -> Tensor:
        """The coding vector."""
        inputs = self._checked(inputs)
        state = inputs.new_zeros(*inputs.shape[:-2], len(self.W))
        for step in inputs.unbind(-2):
            state = state @ self.W.T + step @ self.U.T
        return state @ self.Q.T

    def decode(self, code: Tensor, steps: int) -> Tensor:
        readouts: list[Tensor] = [self.c]
        while len(readouts) < steps:
            readouts.append(readouts[-1] @ self.V)
        return code @ (torch.stack(readouts)[:steps] @ self.P).T

    def forward(self, inputs: Tensor, steps: int | None = None) -> Tensor:
        """Shape (..., steps): as many outputs as inputs, unless told otherwise."""
        return self.decode(self.encode(inputs), inputs.shape[-2] if steps is None else steps)


class EncoderDecoder(_Matrices):
    """The model (2), in continuous time."""

    def _flow(self, generator: Tensor, start: Tensor, times: Tensor) -> Tensor:
        """exp(generator * time) @ start for each time, stepping from one to the next, so that an even grid is cheap."""
        if times.ndim != 1 or not bool(((times >= 0) & times.isfinite()).all()):
            raise ValueError("times must be a vector, with inputs at or before time 0 and outputs at or after it")
        ordered, places = times.to(generator).unique(return_inverse=True)
        changes: dict[float, Tensor] = {}
        states = [start]
        for gap in ordered.diff(prepend=ordered.new_zeros(1)).tolist():
            if gap not in changes:
                changes[gap] = expm1(generator * gap)
            states.append(states[-1] + changes[gap] @ states[-1])
        return torch.stack(states)[places + 1]

    def kernel(self, t: Tensor, s: Tensor) -> Tensor:
        """The model's rho on a grid, with shape (channels, len(t), len(s))."""
        return self._flow(self.V.T, self.c, t) @ self.P @ self.Q @ self._flow(self.W, self.U, s).permute(2, 1, 0)

    def encode(self, inputs: Tensor, edges: Tensor) -> Tensor:
        """The coding vector of the signal that is `inputs[..., k, :]` between `edges[k]` and `edges[k + 1]` <= 0."""
        inputs = self._checked(inputs)
        if len(edges) != inputs.shape[-2] + 1 or bool((edges.diff() < 0).any()):
            raise ValueError(f"{inputs.shape[-2]} inputs need {inputs.shape[-2] + 1} edges, in increasing order")
        antiderivatives = self._flow(self.W, torch.linalg.solve(self.W, self.U), -edges)
        return torch.einsum("...kd,knd->...n", inputs, self.Q @ -antiderivatives.diff(dim=0))

    def decode(self, code: Tensor, times: Tensor) -> Tensor:
        return code @ (self._flow(self.V.T, self.c, times) @ self.P).T

    def forward(self, inputs: Tensor, edges: Tensor, times: Tensor) -> Tensor:
        """The outputs at `times` >= 0, with shape (..., len(times))."""
        return self.decode(self.encode(inputs, edges), times)

    def discrete(self, dt: float) -> DiscreteEncoderDecoder:
        """For inputs held over steps of length dt, and outputs at times 0, dt, 2 dt, ..."""
        return DiscreteEncoderDecoder(discretised(self.state_dict(), dt, torch))
