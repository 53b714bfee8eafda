"""Estimates of a site problem's error and complexity, in torch batches with gradients, by the central limit theorem."""

from functools import cache

import numpy as np
import torch

from ...certified.array import Array
from .site_problem import weight_layout

_SUMS, _LEAST_DRAWS = 256, 2  # Simulated for each problem: sums over all its components, and whole draws.


@cache
def _constants(k: int, sites: int, device: torch.device) -> tuple[Array, Array, Array, Array]:
    """Every problem shares its normal numbers, so that the estimates vary smoothly from one to the next."""
    generator = np.random.default_rng(0)
    for_nodes = generator.standard_normal((_SUMS, sites))
    for_signs = generator.standard_normal((max(_LEAST_DRAWS, _SUMS // k), k, sites))
    signs, entries = weight_layout(k, sites)
    return (
        torch.from_numpy(for_nodes).to(device),
        torch.from_numpy(for_signs).to(device),
        torch.from_numpy(signs.astype(float)).to(device),
        torch.from_numpy(entries).to(device),
    )


def _suprema(sums: Array, on_a_cube: bool) -> Array:
    """Over the second axis, which runs through the probes or the cube's coordinates."""
    return sums.abs().sum(1) if on_a_cube else sums.abs().amax(1)


def limit_complexity(sections: Array, law: Array, on_a_cube: bool) -> Array:
    """R_n for large n. `sections` is (batch, probes, sites), and `law` is (batch, sites)."""
    for_nodes = _constants(1, law.shape[1], law.device)[0]
    return _suprema(sections * law.sqrt()[:, None] @ for_nodes.T, on_a_cube).mean(1)


def limit_error(sections: Array, law: Array, angles: Array, k: int, on_a_cube: bool) -> Array:
    """sqrt(n) times the mean error of the proof's draws, for large n and mass 1. The pattern is cos(`angles`)."""
    for_nodes, for_signs, signs, entries = _constants(k, law.shape[1], law.device)
    roots = law.sqrt()[:, None]
    counts = roots * for_nodes[: len(for_signs)]
    counts = counts - law[:, None] * counts.sum(2, keepdim=True)
    # Given the nodes, a sign has the weight cos(angle) as its mean, and sin(angle) as its standard deviation.
    weights, deviations = signs * angles.cos()[:, entries], roots * angles.sin()[:, entries]
    residuals = torch.addcmul(counts[:, :, None] * weights[:, None], deviations[:, None], for_signs)
    errors = _suprema(sections @ residuals.flatten(1, 2).mT, on_a_cube)
    return errors.unflatten(1, (-1, k)).amax(2).mean(1)
