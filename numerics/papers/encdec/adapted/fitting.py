"""A model of given sizes with a small L^1 error: balanced truncation, then reweighted least squares."""

from dataclasses import dataclass

import numpy as np

from ....certified.array import Array
from ..model import leading_factors
from .balancing import Balancing
from .dynamics import AdaptedModel, Dynamics
from .samples import NOISE, Samples
from .variable_projection import refined

Sizes = tuple[int, int, int]
Scales = tuple[Array, Array]

_ROUNDS, _STEPS = 6, 3
_LEAST_GAIN = 0.97
# No node's share of the error counts as less than this much of the mean, or its weight would be unbounded.
_LEAST_SHARE = 0.03
# Moving the poles takes about this many operations a step at most: unknowns * nodes * width^2.
_MOST_WORK = 5e6
# Hankel singular values below these shares of the first may be noise, so the fit is tried without their states.
_CUTS = 1e-12, 3 * NOISE


@dataclass(frozen=True)
class Fit:
    """`estimate` is the L^1 error by quadrature. `scales` are the weights for the next least-squares problem."""

    model: AdaptedModel
    estimate: float
    scales: Scales


def _leading(samples: Samples, scales: Scales, rank: int) -> tuple[Array, Array]:
    """The first singular functions of the scaled samples, in t and in s, each times its singular value."""
    (left, a), (right, b) = (
        np.linalg.qr(scale[:, None] * factor)
        for scale, factor in zip(scales, (samples.left, samples.right), strict=True)
    )
    u, values, v = np.linalg.svd(a @ b.T)
    return left @ (u * values)[:, :rank], right @ (v.T * values)[:, :rank]


class Fitter:
    def __init__(self, samples: Samples) -> None:
        self.samples, self.norm = samples, samples.mass(samples.values)
        self._balancings: dict[int, list[Balancing]] = {}
        self._first: dict[Sizes, Fit] = {}
        self._best: dict[Sizes, Fit] = {}

    @property
    def tried(self) -> list[Fit]:
        return [*self._first.values(), *self._best.values()]

    def _balanced(self, rank: int) -> list[Balancing]:
        samples, rank = self.samples, min(rank, self.samples.left.shape[1])
        if rank not in self._balancings:
            functions = _leading(samples, samples.scales, rank)
            self._balancings[rank] = [
                Balancing(axis, columns / scale[:, None], channels)
                for axis, columns, scale, channels in zip(
                    (samples.t, samples.s), functions, samples.scales, (1, samples.channels), strict=True
                )
            ]
        return self._balancings[rank]

    def _solved(self, decoder: Dynamics, encoder: Dynamics, sizes: Sizes, scales: Scales) -> Fit:
        """The best P and Q for these states, in the scaled sum of squares."""
        samples, (rows, columns) = self.samples, scales
        f, g = samples.t.states(decoder), samples.s.states(encoder)
        (left, a), (right, b) = np.linalg.qr(rows[:, None] * f), np.linalg.qr(columns[:, None] * g)
        p, q = leading_factors((left.T * rows) @ samples.values @ (columns[:, None] * right), sizes[2])
        p, q = leading_factors(np.linalg.solve(a, p) @ np.linalg.solve(b, q.T).T, len(q))
        misses, (dt, ds) = abs(samples.values - (f @ p) @ (g @ q.T).T), samples.weights
        shares = dt * (misses @ ds), ds * (dt @ misses)
        estimate = float(shares[0].sum())
        floor = _LEAST_SHARE * max(estimate, NOISE * self.norm)
        rows, columns = (w / np.sqrt(share + floor / len(w)) for w, share in zip((dt, ds), shares, strict=True))
        return Fit(AdaptedModel(encoder, decoder, p, q, *sizes), estimate, (rows, columns))

    def first(self, sizes: Sizes) -> Fit:
        """With the poles of balanced truncation."""
        if sizes not in self._first:
            balancings, fits = self._balanced(sizes[2]), []
            limits = list(zip(balancings, (sizes[1], sizes[0]), strict=True))
            choices = {tuple(min(width, side.useful_width(cut)) for side, width in limits) for cut in _CUTS}
            for widths in sorted(choices):
                decoder, encoder = (side.dynamics(width) for side, width in zip(balancings, widths, strict=True))
                fit = self._solved(decoder, encoder, sizes, self.samples.scales)
                fits += [fit, self._solved(decoder, encoder, sizes, fit.scales)]
            least = max(min(fit.estimate for fit in fits), NOISE * self.norm)
            self._first[sizes] = next(fit for fit in fits if fit.estimate <= least / _LEAST_GAIN)
        return self._first[sizes]

    def best(self, sizes: Sizes) -> Fit:
        """With the poles moved while that helps."""
        if sizes not in self._best:
            best = fit = self.first(sizes)
            for _ in range(_ROUNDS):
                fit, earlier = self._improved(fit, sizes), best
                best = min(best, fit, key=lambda found: found.estimate)
                if not NOISE * self.norm < fit.estimate < _LEAST_GAIN * earlier.estimate:
                    break
            self._best[sizes] = best
        return self._best[sizes]

    def _improved(self, fit: Fit, sizes: Sizes) -> Fit:
        samples, model, sides = self.samples, fit.model, []
        functions = _leading(samples, fit.scales, len(model.encoding))
        for axis, dynamics, scales, columns in zip(
            (samples.t, samples.s), (model.decoder, model.encoder), fit.scales, functions, strict=True
        ):
            is_affordable = dynamics.inputs.size * len(scales) * dynamics.width**2 <= _MOST_WORK
            sides.append(refined(axis, dynamics, scales, columns, _STEPS) if is_affordable else dynamics)
        return self._solved(sides[0], sides[1], sizes, fit.scales)
