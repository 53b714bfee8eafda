"""Estimates for many mixtures at once, in torch: gamma, singular values and the model's error. They only propose.

Times are in units of 1/beta, so an error here is beta^2 times the target's. Everything is a product of small matrices
or is done entry by entry, but for one eigenproblem as large as the number of modes.
"""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ....certified.arb import precision
from ....certified.legendre import legendre_rule
from ....search.device import Resident
from ..model import basis, channel_widths
from .mixture import Mixture, Mode, Row
from .mixture_gamma import CELLS, HORIZON, time_grid

_CACHED_NUMBERS = 2**16
_DEPENDENT = 1e-13  # What is left of a vector, as a share of it, if the earlier ones span it.


class Modes(NamedTuple):
    """For each target and mode: the rate, the frequency, the oddness, which is rounded, and the delay."""

    fields: Tensor
    powers: Sequence[int]  # Of each mode, in all the targets.

    @staticmethod
    def of(modes: Sequence[Mode]) -> "Modes":
        rows = [[float(x) for x in (mode.rate, mode.frequency, mode.odd, mode.delay)] for mode in modes]
        return Modes(torch.tensor([rows], dtype=torch.float64), [mode.power for mode in modes])

    def derivatives(self, times: Tensor, order: int) -> list[Tensor]:
        """From order 0, each of shape (targets, modes, times)."""
        rate, frequency, odd, delay = self.fields.unsqueeze(-1).unbind(-2)
        elapsed = (times - delay).clamp(min=0)
        damping, angle = torch.exp(-rate * elapsed), torch.addcmul(odd.round() * (-math.pi / 2), frequency, elapsed)
        waves = [damping * angle.cos()]
        if order:
            waves.append(-rate * waves[0] - frequency * damping * angle.sin())
        while len(waves) <= order:
            waves.append(torch.addcmul(-2 * rate * waves[-1], rate**2 + frequency**2, waves[-2], value=-1))

        def leibniz(k: int, i: int, power: int) -> Tensor:
            if not power:
                return waves[k][:, i]
            terms = (
                math.comb(k, j) * math.perm(power, j) * elapsed[:, i] ** (power - j) * waves[k - j][:, i]
                for j in range(min(k, power) + 1)
            )
            return sum(terms, start=next(terms))

        if not any(self.powers):
            return waves
        return [torch.stack([leibniz(k, *mode) for mode in enumerate(self.powers)], 1) for k in range(order + 1)]


def residents(*arrays: np.ndarray) -> tuple[Resident, ...]:
    return tuple(Resident(torch.tensor(np.ascontiguousarray(array))) for array in arrays)


@lru_cache(maxsize=32)
def quadrature(nodes: int) -> tuple[Resident, ...]:
    """Gauss nodes on [0, 1] and the roots of their weights; and row n has q_n there times those roots."""
    with precision(64):
        points, weights = (part.astype(float) for part in legendre_rule(nodes))
    states = basis(points, nodes - 1) * np.sqrt(2 * np.arange(1, nodes) + 1) * np.sqrt(weights)[:, None]
    return residents(points, np.sqrt(weights), states.T)


@lru_cache(maxsize=4)
def _times(horizon: float, cells: int) -> Resident:
    return residents(time_grid(horizon, cells))[0]


def over_grid(reduction: Callable[[Tensor, int], Tensor], first: Tensor, second: Tensor) -> Tensor:
    """Reduces the size of a sum of products over its grid. A CPU takes few grids at a time, to stay in its cache."""
    count = max(1, _CACHED_NUMBERS // (first.shape[2] * second.shape[2])) if first.is_cpu else len(first)
    parts = zip(first.mT.split(count), second.split(count), strict=True)
    return torch.cat([reduction(torch.bmm(f, g).abs_().flatten(1), 1) for f, g in parts])


def _orthonormal(vectors: Tensor) -> Tensor:
    """Gram-Schmidt on each target's rows."""
    found: list[Tensor] = []
    for vector in vectors.unbind(1):
        floor = _DEPENDENT * torch.linalg.vector_norm(vector, dim=1, keepdim=True) + 1e-300
        for earlier in found * 2:  # A second pass removes what rounding left.
            vector = vector - (vector * earlier).sum(1, keepdim=True) * earlier
        found.append(vector / torch.maximum(torch.linalg.vector_norm(vector, dim=1, keepdim=True), floor))
    return torch.stack(found, 1)


def _operator(first: Tensor, second: Tensor) -> tuple[Tensor, Tensor]:
    """Orthonormal rows that span `first`, and in them the POD operator of the sum of the rows' products."""
    frame = _orthonormal(first)
    inside = frame @ first.mT
    return frame, inside @ (second @ second.mT) @ inside.mT


def _truncated(first: Tensor, second: Tensor, rank: int) -> Tensor:
    """`first`, projected on the leading left singular vectors. These are held fixed in a gradient."""
    if rank >= first.shape[1]:
        return first
    frame, operator = _operator(first.detach(), second.detach())
    kept = torch.linalg.eigh(operator).eigenvectors.mT[:, first.shape[1] - rank :] @ frame
    return first @ kept.mT @ kept


class Estimates:
    """`weights` has the shape (targets, channels, first modes, second modes). A width must be below `nodes`."""

    def __init__(self, firsts: Modes, seconds: Modes, weights: Tensor, alpha: int, nodes: int) -> None:
        self._sides, self._weights, self._alpha = (firsts, seconds), weights, alpha
        points, self._roots, self._states = (constant.on(weights.device) for constant in quadrature(nodes))
        times, scale = -(alpha + 1) * points.log(), self._roots / points
        # The factors of R, in coordinates in which the quadrature is the plain inner product.
        self._first, second = (side.derivatives(times, 0)[0] * scale for side in self._sides)
        self._second = self._mixed(second)

    @staticmethod
    def of(channels: Sequence[Mixture], nodes: int) -> "Estimates":
        row = Row.of(channels)
        weights = torch.tensor(row.weights.astype(float))[None]
        return Estimates(Modes.of(row.firsts), Modes.of(row.seconds), weights, row.alpha, nodes)

    def _mixed(self, second: Tensor) -> list[Tensor]:
        """For each channel, what each first mode is multiplied by."""
        return [weights @ second for weights in self._weights.unbind(1)]

    def gamma(self, horizon: float = HORIZON, cells: int = CELLS) -> Tensor:
        grid = _times(horizon, cells).on(self._weights.device)
        first, second = ([f * grid.exp() for f in side.derivatives(grid, self._alpha)] for side in self._sides)
        second = [torch.cat(self._mixed(g), 2) for g in second]
        largest = [over_grid(torch.amax, f, torch.cat(second[: len(second) - k], 2)) for k, f in enumerate(first)]
        return torch.stack(largest).amax(0)

    def eigenvalues(self) -> Tensor:
        """The squared singular values of the row of operators, largest first: one for each first mode."""
        return torch.linalg.eigvalsh(_operator(self._first, torch.cat(self._second, 2))[1]).flip(1).clamp(min=0)

    def truncation_error(self, rank: int) -> Tensor:
        """The left side of (73), summed over the grid."""
        second = torch.cat(self._second, 2)
        rest = self._first - _truncated(self._first, second, rank)
        return over_grid(lambda sizes, axis: sizes.square().sum(axis), rest, second)

    def error(self, encoder_width: int, decoder_width: int, rank: int) -> Tensor:
        encoders = [self._states[:width] for width in channel_widths(len(self._second), encoder_width)]
        rights, decoder = [g @ states.T for g, states in zip(self._second, encoders, strict=True)], self._states
        left = _truncated(self._first @ decoder[:decoder_width].T, torch.cat(rights, 2), rank)
        first = torch.cat([self._first, -left @ decoder[:decoder_width]], 1) * self._roots
        blocks = zip(self._second, rights, encoders, strict=True)
        second = torch.cat([torch.cat([g, right @ states], 1) * self._roots for g, right, states in blocks], 2)
        return (self._alpha + 1) ** 2 * over_grid(torch.sum, first, second)
