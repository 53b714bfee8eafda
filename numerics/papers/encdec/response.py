"""Certified facts about one channel of a model's kernel: the sum of M[k, l] f_k(t) f_l(s), with f = exp(W t) b."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache

import numpy as np

from ...certified.arb import arb, arb_mat, ball, precision
from ...certified.array import Array
from .model import ENTRY_BITS, Model, basis, exact_entries
from .proxy import nodes_on
from .rectangles import BOUND_BITS, ELLIPSES, PAD, TINY, Cell, Span, ellipse_errors, upper

ROUNDOFF = 2.0**-53
_NOISE = 3e-14
EXTENDED_EPSILON = max(float(np.finfo(np.longdouble).eps), 2.0**-100)
_radii: Callable[[Array], Array] = np.frompyfunc(arb.rad, 1, 1)


def rounded(balls: Array) -> tuple[Array, Array]:
    """Floats, and how far each may be from a point of its ball."""
    floats, radii = balls.astype(float), upper(balls.sum().rad())
    if radii > ROUNDOFF**2 * 1e4 * abs(floats).max() + 2 * TINY:
        radii = _radii(balls).astype(float) * PAD
    return floats, radii + ROUNDOFF * abs(floats)


def extended(balls: Array) -> Array:
    """In NumPy's widest floats. Each is within `EXTENDED_EPSILON` of its ball's midpoint, relatively."""
    heads = balls.astype(float)
    return heads.astype(np.longdouble) + (balls - heads).astype(float)


@lru_cache(maxsize=8)
def chebyshev_coefficients(width: int) -> arb_mat:
    """Row n holds those of q_n in T_k(2u - 1), by interpolation. The recurrence for q_n costs balls 1.3 bits a step."""
    with precision(ENTRY_BITS + 3 * width // 2):
        nodes = np.array([(1 + (arb(2 * j + 1) / (2 * width + 2)).cos_pi()) / 2 for j in range(width + 1)])
        values = basis(nodes, width) * exact_entries(Fraction(1), width)[1]
    with precision(ENTRY_BITS):
        cosines = [(arb(j) / (2 * width + 2)).cos_pi() * 2 / (width + 1) for j in range(4 * width + 4)]
        transform = np.array(cosines)[np.outer(np.arange(1, 2 * width + 2, 2), np.arange(width + 1)) % len(cosines)]
        transform[:, 0] /= 2
        return arb_mat(values.T.tolist()) * arb_mat(transform.tolist())


@lru_cache(maxsize=4096)
def _chebyshev_values(span: Span, order: int, c0: Fraction, width: int) -> tuple[Array, Array]:
    """u T_k(2u - 1) at the span's nodes, within 4 (k + 1) u `EXTENDED_EPSILON` as powers on the unit circle; and u."""
    with precision(ENTRY_BITS):
        exponents = nodes_on(span, order)[0] / -ball(c0)
        u = np.array([x.exp() for x in exponents])
        sines = np.array([2 * (-x.exp() * x.expm1()).sqrt() for x in exponents])
        steps = np.repeat((extended(2 * u - 1) + 1j * extended(sines))[:, None], width + 1, axis=1)
        steps[:, 0] = extended(u)
    return np.ascontiguousarray(np.real(steps.cumprod(axis=1))), u.astype(float)


@np.errstate(over="ignore")
def _state_sizes(modulus: float, ellipse: float, width: int) -> Array:
    """|f_n| where |u| <= modulus and 2u - 1 is inside the ellipse. On [0, 1], q_n is at most n + 1 because its norm
    is 1, and the Jacobi polynomial in it is at most n(n + 1)/2. Bernstein's lemma carries both to the ellipse."""
    n = np.arange(1, width + 1)
    return (
        modulus * ellipse ** (n - 1.0) * np.minimum((n + 1) * ellipse, modulus * np.sqrt(2 * n + 1) * n * (n + 1) / 2)
    )


@lru_cache(maxsize=8192)
def _state_bounds(span: Span, order: int, c0: Fraction, width: int) -> tuple[Array, Array]:
    """For each f_n on the span: its size, and its distance from polynomials with `order` coefficients."""
    with precision(BOUND_BITS):
        centre, half = (arb(span[0]) + span[1]) / ball(2 * c0), (arb(span[1]) - span[0]) / ball(2 * c0)
        errors = sizes = _state_sizes(upper((half - centre).exp()), 1.0, width)
        for ellipse in ELLIPSES:
            major, minor = half * (ellipse + 1 / arb(ellipse)) / 2, half * (ellipse - 1 / arb(ellipse)) / 2
            # |u| + |u - 1| is convex along rays and grows with the angle, so it peaks at a corner of the sector.
            moduli, cosine = [(end - centre).exp() for end in (-major, major)], minor.min(arb.pi()).cos()
            reach = max((r + ((r - 1) * (r - 1) + 2 * r * (1 - cosine)).abs_upper().sqrt()).upper() for r in moduli)
            image = upper(reach + (reach**2 - 1).abs_upper().sqrt())
            errors = np.minimum(errors, ellipse_errors(_state_sizes(upper(moduli[1]), image, width), ellipse, order))
    return sizes, errors + TINY


def _drifts(c0: Fraction, width: int) -> Array:
    """For each n, a bound on the L^1 norm of the change in f_n when W and b are rounded to float64.

    W is triangular, so only its leading block matters. W + W^T <= -1/c0, and each |f_k| has integral at most c0.
    """
    with precision(ENTRY_BITS):
        rates, weights = (np.vectorize(upper)(x - x.astype(float)) for x in exact_entries(c0, width))
    change, start = np.sqrt(np.cumsum((rates**2).sum(axis=1))), np.sqrt(np.cumsum(weights**2))
    return (start + change * float(c0) * np.sqrt(np.arange(1, width + 1))) / (1 / (2 * float(c0)) - change)


def _without_noise(sizes: Array) -> tuple[int, float]:
    """The least width outside which the coefficients are mere rounding, and the Frobenius norm of those."""
    steps = np.arange(len(sizes))
    rings = np.bincount(np.maximum.outer(steps, steps).ravel(), (sizes**2).ravel())
    outside = np.sqrt(np.append(np.cumsum(rings[::-1])[::-1], 0.0))
    width = max(1, int((outside > _NOISE * outside[0]).sum()))
    return width, float(outside[width]) + TINY


class Response:
    """Bounds are for the exact W and b and the leading coefficients; `drift` is the L^1 distance to the real model."""

    def __init__(self, model: Model, channel: int) -> None:
        self.c0, width = model.c0, max(model.decoder_width, *model.channel_widths)
        p, q = (np.pad(x, [(0, width - len(x)), (0, 0)]) for x in (model.P, model.Q[:, model.blocks[channel]].T))
        sizes = abs(p @ q.T) + 2 * model.rank * ROUNDOFF * abs(p) @ abs(q.T)
        drifts, mass = _drifts(self.c0, width), np.full(width, float(self.c0))
        self.width, noise = _without_noise(sizes)
        self.drift = float(drifts @ sizes @ (mass + drifts) + mass @ sizes @ drifts) + float(self.c0) ** 2 * noise
        p, q, self._sizes = p[: self.width], q[: self.width], sizes[: self.width, : self.width]
        change = chebyshev_coefficients(self.width).transpose()
        with precision(ENTRY_BITS):
            matrix = np.array(((change * arb_mat(p.tolist())) * (change * arb_mat(q.tolist())).transpose()).tolist())
            self._matrix = extended(matrix)
        # Entry (k, l) meets the errors of two Chebyshev values, of its own rounding, and of two sums.
        roundings = 4 * np.add.outer(np.arange(self.width + 1), np.arange(self.width + 1)) + self.width + 12
        self._rounding = float((EXTENDED_EPSILON * roundings * abs(self._matrix) + _radii(matrix).astype(float)).sum())
        self._decoded: dict[tuple[Span, int], Array] = {}

    def values(self, cell: Cell, order: int) -> tuple[Array, Array]:
        """At the cell's Gauss nodes, with a bound on the rounding error of each."""
        (f, u), (g, v) = (_chebyshev_values(span, order, self.c0, self.width) for span in cell)
        if (cell.t, order) not in self._decoded:
            self._decoded[cell.t, order] = f @ self._matrix
        return self._decoded[cell.t, order] @ g.T, self._rounding * np.outer(u, v)

    def bounds(self, cell: Cell, order: int) -> tuple[float, float, float]:
        """On a cell: the size, and the best uniform error of a polynomial along t, and along s."""
        (f, f_errors), (g, g_errors) = (_state_bounds(span, order, self.c0, self.width) for span in cell)
        row, column = f @ self._sizes, self._sizes @ g
        return float(row @ g), float(f_errors @ column), float(row @ g_errors)

    def tail(self, radius: float) -> float:
        """The L^1 norm where max(t, s) > radius."""
        c0 = float(self.c0)
        beyond = c0 * _state_sizes(math.exp(-radius / c0) * PAD + TINY, 1.0, self.width)
        return float(c0 * (beyond @ self._sizes).sum() + c0 * (self._sizes @ beyond).sum())
