"""Balanced truncation: the few states that best span a family of functions and all their shifts in time."""

import numpy as np
from scipy.linalg import schur, solve_continuous_lyapunov, solve_triangular

from ....certified.array import Array
from .dynamics import Dynamics
from .samples import MAX_STATES, NOISE
from .time_axis import TimeAxis

_SKETCH_COLUMNS = 2 * MAX_STATES
_LEAST_GRAMIAN = 1e-12


class Balancing:
    """The singular value decomposition of the Hankel operator of the columns of `functions`."""

    def __init__(self, axis: TimeAxis, functions: Array, channels: int) -> None:
        self._axis, self._channels = axis, channels
        roots = np.repeat(np.sqrt(axis.weights), channels)[:, None]
        # The operator has a block of columns for each shift, too many to hold, so a random sketch finds its range.
        random, size = np.random.default_rng(0), (functions.shape[1], _SKETCH_COLUMNS)
        basis = np.linalg.qr(roots * sum(block @ random.standard_normal(size) for block in axis.shifted(functions)))[0]
        weighted = roots * basis
        compressed: Array = np.linalg.qr(np.vstack([block.T @ weighted for block in axis.shifted(functions)]), "r")
        turn, self._values, _ = np.linalg.svd(compressed.T)
        self._functions = basis @ turn[:, :MAX_STATES] / roots

    def useful_width(self, share: float = NOISE) -> int:
        """The number of Hankel singular values above that share of the first."""
        return int((self._values[:MAX_STATES] >= share * self._values[0]).sum())

    def dynamics(self, width: int) -> Dynamics:
        return _input_normal(*self._axis.galerkin(self._functions[:, :width], self._channels))


def _input_normal(generator: Array, inputs: Array) -> Dynamics:
    """The same poles and the same span. Complex pairs go first, so that each fills one block of two."""
    upper, turn, *_ = schur(generator.T, sort=lambda _, imaginary: imaginary != 0)
    lower, inputs = upper.T, turn.T @ inputs
    gramian = solve_continuous_lyapunov(lower, -inputs @ inputs.T)
    lift = max(0, _LEAST_GRAMIAN - np.linalg.eigvalsh(gramian)[0])
    factor = np.linalg.cholesky(gramian + 2 * lift * np.eye(len(gramian)))
    lower, inputs = (solve_triangular(factor, matrix, lower=True) for matrix in (lower @ factor, inputs))
    return Dynamics(inputs, (np.diag(lower, 1) - np.diag(lower, -1))[::2] / 2)
