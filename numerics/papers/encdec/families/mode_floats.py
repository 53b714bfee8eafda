"""A mode's derivatives and its integral on arrays of float64, each with a bound on its rounding."""

from dataclasses import dataclass
from math import comb, exp, perm

import numpy as np
from numpy.polynomial.polynomial import polyder, polyval

from ....certified.array import Array
from ....certified.arrays.interval_arrays import Intervals
from ..rectangles import TINY
from .mixture import Mode

# Far more than the relative error of a few hundred operations, among them calls to NumPy's exp, log, sin and cos.
ROUNDING = 2.0**-40


@dataclass(frozen=True)
class DampedWave:
    """The real part of polynomial(y) exp(-z y), at y = max(x - delay, 0)."""

    polynomial: Array
    z: complex
    delay: float

    @staticmethod
    def of(mode: Mode, order: int) -> "DampedWave":
        """A derivative, by Leibniz's rule; for the order -1, the antiderivative that vanishes at infinity."""
        z, phase = complex(mode.rate, -mode.frequency), -1j if mode.odd else 1
        terms = [
            (comb(order, j) if order >= 0 else (-1) ** j) * perm(mode.power, j) * (-z) ** (order - j)
            for j in range(mode.power + 1)
        ]
        return DampedWave(phase * np.array(terms[::-1]), z, float(mode.delay))

    def weighted(self) -> "DampedWave":
        """Times exp(x). If there is a delay, the wave must start from 0."""
        return DampedWave(self.polynomial * exp(self.delay), self.z - 1, self.delay)

    def _elapsed(self, x: Array) -> Array:
        return np.maximum(x - self.delay, 0)

    def at(self, x: Array) -> tuple[Array, Array]:
        """The values and their possible errors, which allow for a few roundings in x itself."""
        y = self._elapsed(x)
        damping, angle, factor = np.exp(-self.z.real * y), self.z.imag * y, polyval(y, self.polynomial)
        values = damping * (factor.real * np.cos(angle) + factor.imag * np.sin(angle))
        sensitivity = (1 + abs(self.z) + len(self.polynomial)) * (1 + x)
        return values, ROUNDING * sensitivity * damping * polyval(1 + y, abs(self.polynomial)) + TINY

    def ranges(self, breaks: Array) -> Intervals:
        """On the cells between the breaks, and beyond the last. The wave must decay."""
        (values, errors), y, sizes = self.at(breaks), self._elapsed(breaks), abs(self.polynomial)
        damping = np.exp(-self.z.real * y[:-1])
        size, slope, bend = (damping * polyval(y[1:], polyder(sizes, order)) for order in range(3))
        error = 2 * (errors[:-1] + errors[1:])
        # A function is within h^2/8 times its second derivative of its chord.
        sag = np.diff(y) ** 2 / 8 * (bend + 2 * abs(self.z) * slope + abs(self.z) ** 2 * size)
        low = np.maximum(np.minimum(values[:-1], values[1:]) - sag, -size) - error
        high = np.minimum(np.maximum(values[:-1], values[1:]) + sag, size) + error
        degrees = np.arange(len(sizes))
        peaks = np.maximum(y[-1], degrees / self.z.real)
        far = 2 * sizes @ (peaks**degrees * np.exp(-self.z.real * peaks)) + TINY
        return Intervals.rounded(np.append(low, -far), np.append(high, far), 2.0**-30)
