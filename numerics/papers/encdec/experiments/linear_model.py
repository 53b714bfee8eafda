"""The discrete linear encoder-decoder (131), trained by Adam on sine targets, many models at once.

V and W are kept in modal form, as 2x2 blocks that rotate and shrink. Almost every stable matrix without real
eigenvalues is similar to one of these, and the similarity, like c and U, is absorbed by P and Q.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from .sine_targets import sine_modes

# With c0 = 1, this step resolves the fiftieth sine mode, and the modes have died out by the last time.
TIME_STEP = 1 / 64
_BLOCK, _BLOCKS = 16, 24
TIMES = (np.arange(_BLOCK * _BLOCKS) + 0.5) * TIME_STEP

_FREQUENCY_SPACING, _CODE_DEVIATION = 0.8, 0.01
_MODE_RATE, _CODE_RATE = 0.03, 0.01


class Sides(NamedTuple):
    """The decoders (index 0) and encoders (index 1) of a stack of models. Rates are per unit of time."""

    log_decay: Tensor  # (2, models, width/2)
    frequency: Tensor  # (2, models, width/2)
    code: Tensor  # (2, models, N, width/2), complex: the columns of P and the rows of Q


def impulse_responses(sides: Sides) -> Tensor:
    """c^T V^t P and (Q W^t U)^T for t = 0, 1, ..., as (2, models, time, N). The model's kernel is their product."""

    def powers(count: int, stride: int) -> Tensor:
        times = torch.arange(count).to(sides.frequency)[:, None] * (stride * TIME_STEP)
        size, angle = torch.exp(-times * sides.log_decay.exp()[:, :, None]), times * sides.frequency[:, :, None]
        return torch.complex(size * angle.cos(), size * angle.sin())

    # Splitting t into a block and an offset turns the sum over modes into one real matrix product.
    offsets = torch.view_as_real(powers(_BLOCK, 1)[:, :, :, None] * sides.code[:, :, None]).flatten(-2).flatten(2, 3)
    blocks = torch.view_as_real(powers(_BLOCKS, _BLOCK).conj_physical()).flatten(-2)
    return (blocks @ offsets.mT).unflatten(-1, (_BLOCK, -1)).flatten(2, 3)


class LinearTraining:
    """One model for each pair of a spectrum and a coding size.

    The loss is the L2 norm of (132) by the midpoint rule in time. It is also the expected error on white-noise
    inputs, weighted by e^(t + s), so no inputs need to be drawn.
    """

    def __init__(
        self, spectra: np.ndarray, coding_sizes: Sequence[int], width: int, seed: int, device: torch.device
    ) -> None:
        points = np.exp(-TIMES)[:, None]
        weights = np.sqrt(TIME_STEP / points)
        self.weights, self.modes, self.spectra = (
            torch.as_tensor(array, device=device) for array in (weights, weights * points * sine_modes(points), spectra)
        )
        self.used = (torch.arange(max(coding_sizes)) < torch.tensor(coding_sizes)[:, None]).to(device)[:, None]
        generator = torch.Generator().manual_seed(seed)
        shape = (2, len(coding_sizes), width // 2)
        code_shape = (2, len(coding_sizes), max(coding_sizes), width // 2)
        start = Sides(
            torch.zeros(shape),
            _FREQUENCY_SPACING * (torch.arange(width // 2) + torch.rand(shape, generator=generator)),
            _CODE_DEVIATION * torch.randn(code_shape, generator=generator, dtype=torch.complex64),
        )
        self.sides = Sides(*(part.to(device).requires_grad_() for part in start))
        self.optimiser = torch.optim.Adam([{"params": self.sides[:2]}, {"params": self.sides[2:]}], betas=(0.9, 0.9))

    def step(self, share_done: float) -> None:
        for group, peak in zip(self.optimiser.param_groups, (_MODE_RATE, _CODE_RATE), strict=True):
            group["lr"] = peak * (1 - share_done)
        factors = self._factors(self.sides)
        # The squared error, less a constant, from small Gram matrices: the kernels themselves are never formed.
        gram, overlap = factors.mT @ factors, factors.mT @ self.modes.to(factors)
        loss = (gram[0] * gram[1]).sum() - 2 * (overlap[0] * overlap[1] * self.spectra.to(factors)[:, None]).sum()
        self.optimiser.zero_grad()
        loss.backward()
        self.optimiser.step()

    @torch.no_grad()
    def errors(self) -> list[float]:
        """Each model's L2 error, from its whole kernel in float64."""
        doubled = Sides(*(part.to(torch.promote_types(part.dtype, torch.float64)) for part in self.sides))
        decoders, encoders = self._factors(doubled)
        return [
            torch.dist(decoder @ encoder.T, self.modes * spectrum @ self.modes.T).item()
            for decoder, encoder, spectrum in zip(decoders, encoders, self.spectra, strict=True)
        ]

    def _factors(self, sides: Sides) -> Tensor:
        responses = impulse_responses(sides)
        return responses * (self.weights.to(responses) * self.used)
