"""Real state equations in input-normal form, and the encoder-decoder that two of them make.

With A + A^T = -B B^T, exp(A t) is a contraction, and the rows of exp(A t) B are orthonormal on the half-line, however
close the poles are. They are the Takenaka-Malmquist functions.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .....theory.papers.encdec.repaired_bounds import parameter_count
from ....certified.array import Array
from ..stepping import expm1


@dataclass(frozen=True, eq=False)
class Dynamics:
    """B is `inputs`. States pair up, and each pair turns at the rate of its `spin`, so its poles may be complex."""

    inputs: Array
    spins: Array

    @property
    def width(self) -> int:
        return len(self.inputs)

    @cached_property
    def generator(self) -> Array:
        """A, which is lower triangular in blocks of two."""
        products, pair = self.inputs @ self.inputs.T, np.arange(self.width) // 2
        generator = -products * (1 + np.sign(pair[:, None] - pair)) / 2
        first = 2 * np.arange(len(self.spins))
        generator[first, first + 1] += self.spins
        generator[first + 1, first] -= self.spins
        return generator + 0.0  # No negative zeros.

    @property
    def poles(self) -> Array:
        return np.concatenate(
            [np.linalg.eigvals(self.generator[i : i + 2, i : i + 2]) for i in range(0, self.width, 2)]
        )

    @property
    def shortest_time(self) -> float:
        return 1 / float(abs(self.poles).max())

    @property
    def waviness(self) -> float:
        """The most radians that a mode turns while it falls by a factor of e."""
        return float(abs(np.tan(np.angle(self.poles))).max())

    def states(self, times: Array) -> Array:
        """exp(A t) B, with shape (len(times), width, channels)."""
        return self.inputs + expm1(np.multiply.outer(times, self.generator)) @ self.inputs

    def widened(self, width: int) -> tuple[Array, Array]:
        """A and B with further states, which the input drives and which touch no others."""
        spare = np.arange(width - self.width)
        rates = abs(self.poles).mean() * (1 + spare / width)
        generator = np.diag(np.concatenate([np.zeros(self.width), -rates]))
        generator[: self.width, : self.width] = self.generator
        channels = self.inputs.shape[1]
        return generator, np.vstack([self.inputs, np.sqrt(2 * rates)[:, None] * np.eye(channels)[spare % channels]])


@dataclass(frozen=True, eq=False)
class AdaptedModel:
    """The matrices of (2), in float64. The channels share the encoder's states.

    The sizes may be larger than the fit could use. Zeros then fill out P and Q, so the kernel is the same.
    """

    encoder: Dynamics
    decoder: Dynamics
    decoding: Array
    encoding: Array
    encoder_width: int
    decoder_width: int
    rank: int

    @property
    def channels(self) -> int:
        return self.encoder.inputs.shape[1]

    @property
    def parameters(self) -> int:
        return parameter_count(self.encoder_width, self.decoder_width, self.rank, self.channels)

    @cached_property
    def matrices(self) -> dict[str, Array]:
        """W, U, Q, V, P and c."""
        (w, u), (v, c) = self.encoder.widened(self.encoder_width), self.decoder.widened(self.decoder_width)
        q, p = _filled(self.encoding, self.rank, len(w)), _filled(self.decoding, len(v), self.rank)
        return {"W": w, "U": u, "Q": q, "V": v.T, "P": p, "c": c[:, 0]}

    @property
    def P(self) -> Array:  # noqa: N802
        return self.matrices["P"]

    @property
    def Q(self) -> Array:  # noqa: N802
        return self.matrices["Q"]

    def kernel(self, t: Array, s: Array) -> Array:
        """The model's rho on a grid, with shape (channels, len(t), len(s))."""
        return self.decoder.states(t)[:, :, 0] @ self.decoding @ self.encoding @ self.encoder.states(s).T


def _filled(matrix: Array, rows: int, columns: int) -> Array:
    return np.pad(matrix, [(0, rows - matrix.shape[0]), (0, columns - matrix.shape[1])])
