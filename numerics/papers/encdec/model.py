"""The encoder-decoder in orthonormal triangular form: the projection of R on polynomials, cut to a rank."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np

from ....theory.errors import InputError
from ....theory.papers.encdec.repaired_bounds import coupling, diagonal_rate, input_weight, parameter_count
from ....theory.terms.term import num, sym
from ...certified.arb import arb, precision
from ...certified.array import Array
from .evaluators import on_grid
from .spectrum import float_proxy
from .target import Target

MAX_WIDTH = 256
ENTRY_BITS = 128


def basis(u: Array, count: int) -> Array:
    """q_n(u) / b_n = u P_(n-1)^(0,2)(2u - 1) for n = 1..count, along a new last axis. Takes floats or balls."""
    x, columns = 2 * u - 1, [0 * u, u]
    for n in range(1, count):
        step = (2 * n + 1) * (n * (n + 1) * x - 1) * columns[-1] - (n - 1) * (n + 1) ** 2 * columns[-2]
        columns.append(step / (n * n * (n + 2)))
    return np.stack(columns[1:], axis=-1)


@lru_cache(maxsize=16)
def exact_entries(c0: Fraction, width: int) -> tuple[Array, Array]:
    """W and b of one channel, in balls."""
    n, k, steps = sym("n"), sym("k"), np.array([arb(i) for i in range(1, width + 1)])
    with precision(ENTRY_BITS):
        below = on_grid(coupling(n, k, num(c0)), n=steps[:, None], k=steps[None, :])
        rates = np.where(np.tri(width, k=-1, dtype=bool), below, np.array(arb(0)))
        np.fill_diagonal(rates, on_grid(diagonal_rate(n, num(c0)), n=steps))
        return rates, on_grid(input_weight(n), n=steps)


def states(times: Array, c0: Fraction, width: int) -> Array:
    """Row i is exp(W t) b at t = times[i], from the closed form, in float64."""
    u = np.exp(-np.asarray(times) / float(c0))
    return u[..., None] * basis(u, width) * exact_entries(c0, width)[1].astype(float)


@dataclass(frozen=True, eq=False)
class Model:
    """The matrices of (2), in float64. The encoder has one block of states for each input channel."""

    c0: Fraction
    channel_widths: tuple[int, ...]
    P: Array
    Q: Array

    @property
    def channels(self) -> int:
        return len(self.channel_widths)

    @property
    def encoder_width(self) -> int:
        return sum(self.channel_widths)

    @property
    def decoder_width(self) -> int:
        return len(self.P)

    @property
    def rank(self) -> int:
        return len(self.Q)

    @property
    def parameters(self) -> int:
        return parameter_count(self.encoder_width, self.decoder_width, self.rank, self.channels)

    @property
    def blocks(self) -> list[slice]:
        ends = np.cumsum(self.channel_widths).tolist()
        return [slice(end - width, end) for end, width in zip(ends, self.channel_widths, strict=True)]

    @cached_property
    def matrices(self) -> dict[str, Array]:
        """W, U, Q, V, P and c."""
        w, u = np.zeros((self.encoder_width,) * 2), np.zeros((self.encoder_width, self.channels))
        for channel, (block, width) in enumerate(zip(self.blocks, self.channel_widths, strict=True)):
            w[block, block], u[block, channel] = exact_entries(self.c0, width)
        v, c = (entries.astype(float) for entries in exact_entries(self.c0, self.decoder_width))
        return {"W": w, "U": u, "Q": self.Q, "V": v.T, "P": self.P, "c": c}

    def kernel(self, t: Array, s: Array) -> Array:
        """The model's rho on a grid, with shape (channels, len(t), len(s))."""
        decoded = states(t, self.c0, self.decoder_width) @ self.P
        encoded = states(s, self.c0, max(self.channel_widths)).T
        return np.stack([decoded @ (self.Q[:, block] @ encoded[: block.stop - block.start]) for block in self.blocks])


def check_sizes(channels: int, encoder_width: int, decoder_width: int, rank: int) -> None:
    for name, width in (("encoder", encoder_width), ("decoder", decoder_width)):
        if not 1 <= width <= MAX_WIDTH:
            raise InputError(f"the {name} width must be from 1 to {MAX_WIDTH}, not {width}")
    if encoder_width < channels:
        raise InputError(f"the encoder width, {encoder_width}, must be at least the number of channels, {channels}")
    if not 1 <= rank <= min(encoder_width, decoder_width):
        limit = min(encoder_width, decoder_width)
        raise InputError(f"the rank must be from 1 to the smaller width, {limit}, not {rank}: more adds nothing")


@lru_cache(maxsize=8)
def _projections(target: Target, width: int) -> list[Array]:
    """For each channel, entry (i, j) is the integral of R q_i(u) q_j(v) over the unit square."""
    proxy, c0 = float_proxy(target), float(target.c0)
    coordinates = proxy.coordinates(
        lambda t: states(t, target.c0, width) * (np.exp(t / (2 * c0)) / np.sqrt(c0))[:, None], width + 32
    )
    return [coordinates.T @ block @ coordinates for block in np.hsplit(proxy.floats, len(target.kernels))]


def channel_widths(channels: int, encoder_width: int) -> tuple[int, ...]:
    return tuple(len(range(channel, encoder_width, channels)) for channel in range(channels))


def leading_factors(coefficients: Array, rank: int) -> tuple[Array, Array]:
    """P and Q, from the first `rank` singular pairs."""
    left, values, right = np.linalg.svd(coefficients, full_matrices=False)
    roots = np.sqrt(values[:rank])
    return left[:, :rank] * roots, roots[:, None] * right[:rank]


def rounded_width(width: int, least: int) -> int:
    """A power of two. A table for one width begins with those for all smaller widths, so few need be made."""
    return max(least, 1 << (width - 1).bit_length())


def build_model(target: Target, encoder_width: int, decoder_width: int, rank: int) -> Model:
    channels = len(target.kernels)
    check_sizes(channels, encoder_width, decoder_width, rank)
    widths = channel_widths(channels, encoder_width)
    projections = _projections(target, rounded_width(max(widths[0], decoder_width), 32))
    coefficients = np.hstack([m[:decoder_width, :width] for m, width in zip(projections, widths, strict=True)])
    return Model(target.c0, widths, *leading_factors(coefficients, rank))
