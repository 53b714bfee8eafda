"""The paper's diagonal form (56)-(57) of a model: the same function, with coefficients that float64 cannot use."""

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np

from ....theory.papers.encdec.repaired_bounds import basis_coefficient, diagonal_rate, input_weight
from ....theory.terms.term import sym
from ...certified.arb import arb, arb_mat, ball, precision
from ...certified.array import Array
from .evaluators import on_grid
from .model import Model


def diagonal_bits(width: int) -> int:
    """The coefficients of q_n have up to 2.6 n bits, which cancel, in each of two variables."""
    return 128 + 6 * width


@lru_cache(maxsize=8)
def change_of_basis(width: int) -> Array:
    """Row n holds the coefficients of u, u^2, ... in q_n."""
    n, k = sym("n"), sym("k")
    with precision(diagonal_bits(width)):
        steps = np.array([arb(i) for i in range(1, width + 1)])
        whole = on_grid(basis_coefficient(n, k), n=steps[:, None], k=steps[None, :])
        return whole * on_grid(input_weight(n), n=steps)[:, None]


@dataclass(frozen=True, eq=False)
class DiagonalForm:
    """The kernel of a channel is the sum over i, j of `coefficients[channel][i, j]` exp(rates[i] t + rates[j] s).

    The coefficients are balls around exact values, narrow enough to survive their cancellation.
    """

    rates: list[Fraction]
    coefficients: list[Array]

    @staticmethod
    def of(model: Model) -> "DiagonalForm":
        width = max(model.decoder_width, *model.channel_widths)
        change = change_of_basis(width)
        with precision(diagonal_bits(width)):
            decoded = _product(change[: model.decoder_width, : model.decoder_width].T, model.P)
            coefficients = [
                _product(decoded, _product(model.Q[:, block], change[:size, :size]))
                for block, size in zip(model.blocks, model.channel_widths, strict=True)
            ]
        return DiagonalForm([diagonal_rate(n, model.c0) for n in range(1, width + 1)], coefficients)

    def kernel(self, t: Array, s: Array) -> Array:
        """Balls on a grid, with shape (channels, len(t), len(s))."""
        with precision(diagonal_bits(len(self.rates))):
            f, g = (np.array([[(ball(r) * float(x)).exp() for r in self.rates] for x in xs]) for xs in (t, s))
            return np.array([_product(_product(f[:, : len(m)], m), g.T[: m.shape[1]]) for m in self.coefficients])

    def float_kernel(self, t: Array, s: Array) -> Array:
        """The same with the coefficients rounded, and everything else done, in float64."""
        f, g = (np.exp(np.outer(xs, np.array(self.rates, dtype=float))) for xs in (t, s))
        return np.array([f[:, : len(m)] @ m.astype(float) @ g.T[: m.shape[1]] for m in self.coefficients])


def _product(a: Array, b: Array) -> Array:
    return np.array((arb_mat(a.tolist()) * arb_mat(b.tolist())).tolist())
