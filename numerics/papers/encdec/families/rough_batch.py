"""Estimates of the error and the modulus of Theorem 4.1 for many rough kernels at once, in torch. They only propose."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

from ....search.device import Resident
from .batch import over_grid, residents
from .cell_means import chebyshev_cells
from .kantorovich import RoughKernel, binomial_steps, height, mass_beyond, step_error


def as_batch(channel: RoughKernel) -> Tensor:
    rows = [[float(weight), *f.floats, *g.floats] for weight, f, g in channel.products]
    return torch.tensor([rows], dtype=torch.float64)


def _rises(values: Tensor) -> Tensor:
    return torch.cat([values[..., :1], values.diff()], -1)


@lru_cache(maxsize=32)
def _grids(width: int, cells: int) -> tuple[Resident, ...]:
    """The times at the ends of the cells and of the polynomial's own; the modulus' weights; the densities' masses."""
    ends, lengths = chebyshev_cells(cells)
    knots, weights = np.arange(1, width + 1) / width, step_error(ends - lengths / 2, width)
    return residents(-np.log(ends), -np.log(knots), weights, binomial_steps(width, cells))


def _profiles(fields: Sequence[Tensor], width: int, cells: int) -> tuple[Tensor, ...]:
    """The masses on the cells of the profiles and of their polynomials; their norms; and their moduli."""
    times, knots, weights, steps = (constant.on(fields[0].device) for constant in _grids(width, cells))
    beyond = mass_beyond(times, *fields)
    # The root in `step_error` has no slope at the delay 0.
    jump = step_error(torch.exp(-fields[0][..., 0]).clamp(max=1 - 1e-15), width)
    moduli = _rises(beyond - height(times, *fields)).abs() @ weights + jump
    return _rises(beyond), _rises(mass_beyond(knots, *fields)) @ steps, beyond[..., -1], moduli


def rough_estimates(batch: Tensor, width: int, cells: int) -> tuple[Tensor, Tensor]:
    """The errors and the moduli. For each target and product the batch has a weight, and the fields of two profiles."""
    weight, *fields = batch.unsqueeze(-1).unbind(-2)
    f, f_model, f_norm, f_modulus = _profiles(fields[:3], width, cells)
    g, g_model, g_norm, g_modulus = _profiles(fields[3:], width, cells)
    error = over_grid(torch.sum, torch.cat([weight * f, -weight * f_model], 1), torch.cat([g, g_model], 1))
    return error, (weight[..., 0].abs() * (f_modulus * g_norm + f_norm * g_modulus)).sum(1)
