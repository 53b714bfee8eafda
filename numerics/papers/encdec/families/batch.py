"""Estimates for many mixtures at once, in torch: gamma, singular values and the model's error. They only propose.

A batch has shape (targets, products, 9): a weight, then the rate, power, frequency and oddness of each of two modes.
Powers and oddness are rounded. Times are in units of 1/beta, so an error here is beta^2 times the target's.
"""

from collections.abc import Callable
from dataclasses import astuple
from fractions import Fraction
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

from ..model import states
from .mixture import MAX_POWER, Mixture

SCREENING_NODES = 40
_HORIZON = 24
_CACHED_NUMBERS = 2**16


@lru_cache(maxsize=16)
def quadrature(nodes: int, alpha: int, width: int) -> tuple[np.ndarray, ...]:
    """Times from 0, their weights in L1 and in the L2 of the unit interval, and the model's states at them."""
    points, weights = np.polynomial.legendre.leggauss(nodes - 1)
    points, weights = np.append(0, (points + 1) / 2), np.append(0, weights / 2)
    times, lengths = _HORIZON * points**2, 2 * _HORIZON * points * weights
    return (
        times,
        lengths,
        lengths * np.exp(times / (alpha + 1)) / (alpha + 1),
        states(times, Fraction(alpha + 1), width),
    )


def as_batch(mixture: Mixture) -> Tensor:
    rows = [[float(x) for x in (weight, *astuple(f), *astuple(g))] for weight, f, g in mixture.products]
    return torch.tensor([rows], dtype=torch.float64)


def _reduced(reduction: Callable[[Tensor, int], Tensor], first: Tensor, second: Tensor) -> Tensor:
    """Over the grid of the size of a sum of products. A CPU takes few grids at a time, to stay in its cache."""
    count = max(1, _CACHED_NUMBERS // first.shape[2] ** 2) if first.is_cpu else len(first)
    parts = zip(first.mT.split(count), second.split(count), strict=True)
    return torch.cat([reduction(torch.bmm(f, g).abs_().flatten(1), 1) for f, g in parts])


class Estimates:
    def __init__(self, batch: Tensor, alpha: int, width: int, nodes: int = SCREENING_NODES) -> None:
        grids = (torch.as_tensor(array, device=batch.device) for array in quadrature(nodes, alpha, width))
        self._times, self._lengths, self._measure, self._states = grids
        derivatives = self._derivatives(batch[..., 1:].unflatten(-1, (2, 4)).movedim(2, 0), alpha)
        # By order, each of shape (targets, products, nodes).
        self._first = [derivative[0] * batch[..., :1] for derivative in derivatives]
        self._second = [derivative[1] for derivative in derivatives]

    def _derivatives(self, modes: Tensor, order: int) -> list[Tensor]:
        """A mode is exp(-rate x) (p(x) cos + q(x) sin) for polynomials p and q, and so are its derivatives."""
        rate, power, frequency, odd = modes.unsqueeze(-1).unbind(-2)
        degrees = torch.arange(MAX_POWER + 1, device=modes.device, dtype=modes.dtype)
        powers, slope = self._times ** degrees[:, None], torch.diag(degrees[1:], -1)
        damping, angle = torch.exp(-rate * self._times), frequency * self._times
        cosine, sine = damping * angle.cos(), damping * angle.sin()
        single, odd = (power.round() == degrees).to(modes.dtype), odd.round() * (frequency > 0)
        p, q, found = single * (1 - odd), single * odd, []
        for _ in range(order + 1):
            found.append(torch.addcmul((p @ powers) * cosine, q @ powers, sine))
            p, q = p @ slope - rate * p + frequency * q, q @ slope - rate * q - frequency * p
        return found

    def gamma(self) -> Tensor:
        growth = self._times.exp()
        first, second = ([derivative * growth for derivative in side] for side in (self._first, self._second))
        pairs = ((f, g) for k, f in enumerate(first) for g in second[: len(second) - k])
        return torch.stack([_reduced(torch.amax, f, g) for f, g in pairs]).amax(0)

    def singular_values(self) -> Tensor:
        """As many as there are products."""
        left, right = (torch.linalg.qr((side[0] * self._measure.sqrt()).mT).R for side in (self._first, self._second))
        return torch.linalg.svdvals(left @ right.mT)

    def error(self, encoder_width: int, decoder_width: int, rank: int) -> Tensor:
        decoder, encoder = self._states[:, :decoder_width], self._states[:, :encoder_width]
        f, g = self._first[0], self._second[0]
        left, right = (f * self._measure) @ decoder, (g * self._measure) @ encoder
        if rank < min(encoder_width, decoder_width, f.shape[1]):
            modes = torch.linalg.svd((left.mT @ right).detach(), full_matrices=False).Vh[:, :rank]
            right = right @ modes.mT @ modes
        first, second = torch.cat([f, -left @ decoder.T], 1), torch.cat([g, right @ encoder.T], 1)
        return _reduced(torch.sum, first * self._lengths, second * self._lengths)
