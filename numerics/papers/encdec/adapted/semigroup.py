"""Certified facts about an adapted model's kernel, from exp(A t) in balls. A and B are the very floats delivered."""

import math
from functools import lru_cache

import numpy as np

from ....certified.arb import Ball, arb, arb_mat, fraction, precision
from ....certified.array import Array
from ....certified.legendre import legendre_rule
from ..rectangles import BOUND_BITS, PAD, TINY, Cell, Span, length, upper
from ..response import EXTENDED_EPSILON, extended
from .dynamics import AdaptedModel, Dynamics

_TAYLOR_TERMS = 40
_NODE_BITS = 256
_MAX_DOUBLINGS = 56
# Each product of matrices of balls may widen them by this many bits.
_WRAPPING_BITS = 4


class UnstableError(ArithmeticError):
    """The states were not shown to die away."""


def _norm(entries: list[Ball]) -> Ball:
    return sum((entry.abs_upper() ** 2 for entry in entries), arb(0)).sqrt().upper()


class _Semigroup:
    """The norm of exp(A t) is at most `peak` for every t >= 0, and at most 1/2 at t = `half_life`."""

    def __init__(self, dynamics: Dynamics, order: int) -> None:
        self.generator, inputs = arb_mat(dynamics.generator.tolist()), arb_mat(dynamics.inputs.tolist())
        with precision(BOUND_BITS):
            self.speed = _norm(self.generator.entries())
        self.tick = 2.0 ** -math.frexp(4 * upper(self.speed))[1]
        slowest = -dynamics.poles.real.max() * self.tick
        if not slowest > 2.0**-_MAX_DOUBLINGS:
            raise UnstableError
        # A derivative of that order magnifies the rounding of the fastest state over the life of the slowest.
        self.bits = 2 * BOUND_BITS + math.ceil((2 - math.log2(slowest)) * (order + _WRAPPING_BITS))
        self._steps: dict[float, arb_mat] = {}
        with precision(self.bits):
            times = (self.tick * 2.0**k for k in range(2 * _MAX_DOUBLINGS))
            self.half_life = next((time for time in times if 2 * _norm(self.step(time).entries()) <= 1), math.inf)
            # The logarithmic norm is at most half of this, since B B^T is positive semidefinite.
            defect = _norm((self.generator + self.generator.transpose() + inputs * inputs.transpose()).entries())
            self.peak = upper((defect * self.half_life / 2).exp())
        if self.peak == math.inf:
            raise UnstableError

    def step(self, time: float) -> arb_mat:
        """exp(A time), for a power of two."""
        if time not in self._steps:
            if time <= self.tick:
                self._steps[time] = (self.generator * arb(time)).exp()
            else:
                self._steps[time] = self.step(time / 2) * self.step(time / 2)
        return self._steps[time]


_semigroup = lru_cache(maxsize=4)(_Semigroup)


class _Signal:
    """y(t) = C f(t), where f(t) = exp(A t) b. All norms are Euclidean."""

    def __init__(self, dynamics: Dynamics, channel: int, readout: Array, order: int) -> None:
        self._flow, self._order, self._readout = _semigroup(dynamics, order), order, arb_mat(readout.tolist())
        with precision(_NODE_BITS):
            self._nodes, weights = legendre_rule(order)
        self._weights = weights.astype(float)
        with precision(self._flow.bits):
            self.gain = upper(_norm(self._readout.entries()))
            self._derivatives = [arb_mat(dynamics.inputs[:, [channel]].tolist())]
            for _ in range(max(order, _TAYLOR_TERMS)):
                self._derivatives.append(self._flow.generator * self._derivatives[-1])
        self._states: dict[tuple[float, float], arb_mat] = {}
        self._known: dict[Span, tuple[Array, Array, float, float]] = {}

    def _from_zero(self, duration: float) -> arb_mat:
        """Taylor's series covers the part of each node's time below a tick, and its binary digits do the rest."""
        flow, order = self._flow, self._order
        times = [node * duration for node in self._nodes]
        ticks = [int(fraction((time / flow.tick).mid())) for time in times]
        rests = [time - arb(count) * flow.tick for time, count in zip(times, ticks, strict=True)]
        powers = [[arb(1)] * order]
        for k in range(1, _TAYLOR_TERMS):
            powers.append([power * rest / k for power, rest in zip(powers[-1], rests, strict=True)])
        series = arb_mat([column.entries() for column in self._derivatives[:_TAYLOR_TERMS]]).transpose()
        reach = flow.speed * max(rest.abs_upper() for rest in rests)
        left_out = _norm(self._derivatives[0].entries()) * reach.exp() * reach**_TAYLOR_TERMS
        left_out = arb(0, (left_out / math.factorial(_TAYLOR_TERMS)).upper())
        columns = np.array((series * arb_mat(powers)).tolist()) + np.array(left_out)
        for digit in range(max(ticks).bit_length()):
            if chosen := [j for j, count in enumerate(ticks) if count >> digit & 1]:
                columns[:, chosen] = (flow.step(flow.tick * 2.0**digit) * arb_mat(columns[:, chosen].tolist())).tolist()
        ends = [self._derivatives[0].entries(), self._derivatives[order].entries()]
        return arb_mat(np.hstack([columns, np.array(ends).T]).tolist())

    def _on(self, start: float, duration: float) -> arb_mat:
        """f at the nodes of a span; then f, and its derivative of the rule's order, at the start."""
        if (start, duration) not in self._states:
            leap = 2.0 ** (math.frexp(start)[1] - 1)
            found = self._flow.step(leap) * self._on(start - leap, duration) if start else self._from_zero(duration)
            self._states[start, duration] = found
        return self._states[start, duration]

    def on(self, span: Span) -> tuple[Array, Array, float, float]:
        """y at the nodes, and the errors of those; its size; and its distance from a polynomial of the rule's order."""
        if span not in self._known:
            order, scale = self._order, self.gain * self._flow.peak
            with precision(self._flow.bits):
                states = self._on(span[0], length(span))
                first, derivative = (_norm([states[i, j] for i in range(states.nrows())]) for j in (order, order + 1))
                # The remainder of interpolation at Chebyshev's nodes.
                remainder = 2 * derivative * (arb(length(span)) / 4) ** order / math.factorial(order)
                balls = np.array((self._readout * states).tolist()).T[:order]
                values = extended(balls)
                errors = EXTENDED_EPSILON * abs(values).astype(float) + upper(balls.sum().rad())
            size = scale * upper(first)
            miss = min(size, scale * upper(remainder))
            # A polynomial is at most `order` times its root mean square, which the Gauss rule gives exactly.
            mean = math.sqrt(self._weights @ ((abs(values).astype(float) + errors) ** 2).sum(axis=1))
            self._known[span] = values, errors, min(size, (order * (mean + miss) + miss) * PAD), miss
        return self._known[span]

    def mass_beyond(self, time: float) -> float:
        """The integral of |y| from 0, or from a power of two."""
        with precision(self._flow.bits):
            state = self._flow.step(time) * self._derivatives[0] if time else self._derivatives[0]
            return 2 * self._flow.half_life * self._flow.peak * self.gain * upper(_norm(state.entries()))


class AdaptedResponse:
    """One channel's kernel, as the inner product of a signal in t and one in s. It serves `l1` as `Response` does."""

    drift = 0.0

    def __init__(self, model: AdaptedModel, channel: int, order: int) -> None:
        self._decoded = _Signal(model.decoder, 0, model.decoding.T, order)
        self._encoded = _Signal(model.encoder, channel, model.encoding, order)

    def values(self, cell: Cell, _order: int, /) -> tuple[Array, Array]:
        (f, f_errors, *_), (g, g_errors, *_) = self._decoded.on(cell.t), self._encoded.on(cell.s)
        f_sizes, g_sizes = abs(f).astype(float), abs(g).astype(float)
        summing = (f.shape[1] + 1) * EXTENDED_EPSILON * f_sizes
        return f @ g.T, ((f_errors + summing) @ (g_sizes + g_errors).T + f_sizes @ g_errors.T) * PAD + TINY

    def bounds(self, cell: Cell, _order: int, /) -> tuple[float, float, float]:
        (*_, f, f_miss), (*_, g, g_miss) = self._decoded.on(cell.t), self._encoded.on(cell.s)
        return f * g + TINY, f_miss * g + TINY, f * g_miss + TINY

    def tail(self, radius: float) -> float:
        f, g = self._decoded.mass_beyond, self._encoded.mass_beyond
        return f(radius) * g(0) + f(0) * g(radius)
