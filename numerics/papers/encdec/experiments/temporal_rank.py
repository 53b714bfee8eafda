"""The high-rank and low-rank targets (127) and (128) of the encoder-decoder paper, at times 1..T."""

from typing import NamedTuple

import numpy as np
from flint import arb, fmpq, fmpq_mat

_COSINE_TERMS = 100


class Target(NamedTuple):
    """The matrix rho(t, s) in float64, and the rank of the exact matrix."""

    kernel: np.ndarray
    rank: int


def high_rank_target(length: int) -> Target:
    diagonal = [arb(time).cos() for time in range(1, length + 1)]
    return Target(np.diag([float(entry) for entry in diagonal]), sum(abs(entry) > 0 for entry in diagonal))


def low_rank_target(length: int) -> Target:
    # cos(n pi t) is (-1)^(nt) at integer t, so the matrix is rational.
    cosines = fmpq_mat([[(-1) ** (n * time) for n in range(_COSINE_TERMS)] for time in range(1, length + 1)])
    weighted = fmpq_mat([[entry * fmpq(1, n + 1) for n, entry in enumerate(row)] for row in cosines.tolist()])
    kernel = weighted * cosines.transpose()
    return Target(np.array(kernel.tolist(), dtype=float), kernel.rank())
