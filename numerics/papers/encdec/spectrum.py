"""The singular values of R in (44). With several channels, they are those of the row of operators (R_1 ... R_d)."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...certified.arb import arb, precision
from ...certified.interval import Interval
from ...certified.singular_values import leading_singular_values
from .evaluators import value_at
from .proxy import Proxy, proxy_of
from .rectangles import BOUND_BITS
from .target import Target, evaluating

MAX_DIGITS = 50
MAX_COUNT = 64
_SMALLEST = 1e-80
_NOISE = 1e-14
_PILOT_DIGITS = 9
_ZERO = Interval.of(0)


@dataclass(frozen=True)
class Spectrum:
    """The largest values, and the root of the sum of the squares of the `rest`."""

    values: list[Interval]
    rest: Interval
    digits: int

    @property
    def unsettled(self) -> list[Interval]:
        """The values that have neither all their digits nor been shown negligible beside the first."""
        with precision(BOUND_BITS):
            share = arb(10) ** -self.digits
            floor = share * self.values[0].lo
            return [v for v in self.values if not (v.hi - v.lo <= share * v.lo / 2 or v.hi < floor / 2 or v.hi == 0)]

    def tail(self, rank: int, width: float = math.inf) -> Interval:
        """The sum of sigma_n^2 over rank < n <= width."""
        count, beyond = len(self.values), width - max(rank, len(self.values))
        with precision(BOUND_BITS):
            known = sum((value**2 for value in self.values[rank : int(min(width, count))]), _ZERO)
            if beyond == math.inf:
                return known + (self.rest**2 if rank <= count else (self.rest**2).hull(_ZERO))
            unknown = min((self.rest**2).hi, (max(0, beyond) * self.values[-1].hi ** 2).upper())
            return known + Interval(arb(0), unknown)


@lru_cache(maxsize=8)
def _scale(target: Target) -> float:
    """Roughly the norm of R."""
    times = [target.unit * step for step in (0.1, 0.7, 2.9)]
    with precision(BOUND_BITS):
        sizes = [abs(value_at(form.term, (t, 1.1 * s))).lo for form in target.operators for t in times for s in times]
    scale, tolerance = 0.0, 1e-3 * target.unit * (float(max(sizes)) or 1.0)
    while tolerance > _SMALLEST:
        found = proxy_of(target.operators, target.unit, tolerance)
        scale = float(np.linalg.norm(found.floats))
        if scale > 10 * found.error or found.error > tolerance:
            break
        tolerance = max(scale, tolerance * 1e-6) * 1e-3
    return max(scale, tolerance, _SMALLEST)


def _pilot(target: Target, digits: int) -> tuple[Proxy, bool]:
    """A first proxy; and whether kinks or waves have used up the nodes, so that a finer aim would change nothing."""
    tolerance = _scale(target) * 10.0**-digits
    proxy = proxy_of(target.operators, target.unit, tolerance)
    return proxy, proxy.error > tolerance and (proxy.is_full or any(form.kinks for form in target.operators))


def float_proxy(target: Target) -> Proxy:
    """As close to R as float64 can tell."""
    with evaluating():
        pilot, is_final = _pilot(target, _PILOT_DIGITS)
        return pilot if is_final else proxy_of(target.operators, target.unit, _scale(target) * 1e-15)


def _enclosed(proxy: Proxy, count: int, digits: int, tolerance: float, scale: float) -> Spectrum:
    """`tolerance` is for the squared singular values."""
    tolerance = max(tolerance, min(proxy.error**2, proxy.square_error) / 16) / 4
    with precision(max(BOUND_BITS, 28 + math.ceil(math.log2(scale**2 / tolerance)))):
        found = leading_singular_values(proxy.matrix(), count, tolerance)
        pairs = zip(found.moved(arb(proxy.error)), found.moved_squares(arb(proxy.square_error)), strict=True)
        *values, rest = (a.clamped(b.lo, b.hi) for a, b in pairs)
    return Spectrum(values, rest, digits)


def _tolerance(sizes: list[float], digits: int, scale: float) -> float:
    """The error in the squares that settles singular values of these sizes, where 0 stands for a size not yet known."""
    floor = scale * 10.0**-digits / 8
    return min(size**2 * 10.0**-digits if size > floor else floor**2 for size in sizes) / 8


def spectrum(target: Target, digits: int = 12, count: int = 8) -> Spectrum:
    if not any(kernel.parts for kernel in target.kernels):
        return Spectrum([_ZERO] * count, _ZERO, digits)
    with evaluating():
        scale = _scale(target)
        proxy, is_final = _pilot(target, min(digits, _PILOT_DIGITS))
        if is_final:
            return _enclosed(proxy, count, digits, proxy.error**2, scale)
        guesses = np.pad(np.linalg.svd(proxy.floats, compute_uv=False), (0, count))[:count]
        tolerance = _tolerance([guess * (guess > _NOISE * scale) for guess in guesses], digits, scale)
        while True:
            proxy = proxy_of(target.operators, target.unit, math.sqrt(tolerance), squares=True)
            found = _enclosed(proxy, count, digits, tolerance, scale)
            if not found.unsettled or proxy.square_error > tolerance or tolerance < scale**2 * 1e3 ** -(digits + 2):
                return found
            tolerance = min(tolerance / 64, _tolerance([float(v.lo) for v in found.unsettled], digits, scale))
