"""Positive definite kernels that decrease with the distance, with sup errors enclosed over a continuum.

The density is a narrow bump at each site: so narrow that, across one, no section moves by 2^-60 of the kernel's peak.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np

from ....theory.formula.sympy_bridge import from_sympy
from ....theory.papers.rademacher import bessel
from ....theory.terms.term import Term, add, call, num, substitute
from ...certified.arb import ball, precision
from ...certified.array import Array
from ...certified.arrays.interval_arrays import Intervals, intervals_around
from ...certified.enclosure import enclose
from ...certified.interval import Interval
from .finite import Matrix
from .site_problem import BITS

GRID = 128
_LISTED = 3
EXPONENTIAL = "exp(-rho)"
# Of the peak times the coefficients' l1 norm. It covers the bumps, and float64 sums over up to a thousand sites.
_MARGIN = 1e-12


@lru_cache(maxsize=2**13)
def _enclosed(term: Term) -> Interval:
    with precision(BITS):
        return enclose(term)


class Radial(ABC):
    """Sites and probes have whole coordinates. The sites are among the probes."""

    points: Matrix

    @abstractmethod
    def value(self, squared_distance: Fraction) -> Term: ...

    @property
    @abstractmethod
    def probes(self) -> Matrix: ...

    @property
    @abstractmethod
    def squared_reach(self) -> Fraction | None:
        """Every sum of sections is largest at most this far from a probe. None if it could be anywhere."""

    @property
    def sites(self) -> int:
        return len(self.points)

    @property
    def tau(self) -> Interval:
        return _enclosed(self.value(Fraction(0)))

    def _squared_distances(self, probes: Matrix) -> Array:
        return ((np.array(probes)[:, None] - np.array(self.points)) ** 2).sum(axis=2)

    def _table(self, probes: Matrix) -> Array:
        """The kernel over its peak, to float64's precision, with a row for each probe."""
        distinct, places = np.unique(self._squared_distances(probes), return_inverse=True)
        with precision(BITS):
            values = intervals_around([(_enclosed(self.value(Fraction(x))) / self.tau).ball for x in distinct.tolist()])
        assert values.radius.max() < _MARGIN / 100
        return values.middle[places]

    @cached_property
    def _at_probes(self) -> Array:
        return self._table(self.probes)

    def suprema(self, rows: Array) -> Intervals:
        """Away from the probes, a sum is bounded through its norm in the kernel's Hilbert space."""
        rows, peak = rows.astype(float), intervals_around([self.tau.ball])
        sizes, seen = abs(rows).sum(axis=1), abs(rows @ self._at_probes.T).max(axis=1)
        norms = np.sqrt((rows @ self._table(self.points) * rows).sum(axis=1) + _MARGIN * sizes**2)
        most = norms
        if self.squared_reach is not None:
            with precision(BITS):
                drop = 2 - 2 * (_enclosed(self.value(self.squared_reach)) / self.tau).lo
                most = np.minimum(norms, seen + norms * float(drop.upper().sqrt()))
        margin = _MARGIN * (sizes + 1)
        return (Intervals(seen - margin, most + margin) * peak).clamped(0, np.inf)

    def largest_at_probes(self, rows: Array) -> tuple[Term, float]:
        """The sum that is largest, over the rows and the probes, as a formula and as `suprema` computes it."""
        sums = rows.astype(float) @ self._at_probes.T
        row, probe = np.unravel_index(abs(sums).argmax(), sums.shape)
        pairs = zip(rows[row].tolist(), self._squared_distances(self.probes)[probe].tolist(), strict=True)
        formula = add(*(num(coefficient) * self.value(Fraction(squared)) for coefficient, squared in pairs))
        return formula, float(sums[row, probe]) * float(self.tau.lo)

    def signed_sum(self, odds: Array, n: int) -> Interval:
        """At least the mean at any one probe, which Hoelder bounds by two moments; at most that of the norm."""
        squares, law = self._at_probes**2, odds / odds.sum()
        second, fourth = n * (squares @ law), n * (squares**2 @ law)
        at_one_probe = second**1.5 / np.sqrt(3 * second**2 + fourth + _MARGIN)
        with precision(BITS):
            least, most = ball(max(float(at_one_probe.max()) - n * _MARGIN, 0.0)), ball(n).sqrt()
            return Interval.between(least, most) * self.tau


@dataclass(frozen=True)
class OnTheInterval(Radial):
    """`profile` is a formula in rho = |x - t|/width. X is [0, 1], and the sites are `points` over `GRID`."""

    profile: Term
    width: Fraction
    points: Matrix

    def describe(self) -> dict[str, str]:
        kernel = f"{self.profile} for rho = |x - t|/({self.width}) on [0, 1]"
        return {"K": kernel, "sites": f"{[place for (place,) in self.points]}/{GRID}"}

    def value(self, squared_distance: Fraction) -> Term:
        return substitute(self.profile, {"rho": call("sqrt", squared_distance / (GRID * self.width) ** 2)})

    @property
    def probes(self) -> Matrix:
        return self.points if self.squared_reach == 0 else tuple((place,) for place in range(GRID + 1))

    @property
    def squared_reach(self) -> Fraction:
        # Between sites, a sum of exponentials has e'' = e/width^2, so |e| has no peak there.
        return Fraction(0) if str(self.profile) == EXPONENTIAL else Fraction(1, 4)


_AWAY, _PEAK = from_sympy(bessel.CLOSED_FORM), from_sympy(bessel.PEAK)


@dataclass(frozen=True)
class BesselPotential(Radial):
    """Of order r on all of R^d. The sites are `points` times `step`."""

    r: int
    step: Fraction
    points: Matrix

    @property
    def dimension(self) -> int:
        return len(self.points[0])

    def describe(self) -> dict[str, str]:
        points = [list(point) for point in self.points]
        if self.sites > _LISTED and points == [[place] for place in range(self.sites)]:
            points = f"0, 1, ..., {self.sites - 1}"
        sites = f"{points} times {self.step}"
        return {"d": str(self.dimension), "r": str(self.r), "sites": sites}

    def value(self, squared_distance: Fraction) -> Term:
        radius = call("sqrt", squared_distance * self.step**2)
        return substitute(_AWAY if squared_distance else _PEAK, {"d": self.dimension, "r": self.r, "rho": radius})

    @property
    def probes(self) -> Matrix:
        return self.points

    @property
    def squared_reach(self) -> Fraction | None:
        """For d = 1 and r = 2 the potential is an exponential, whose sums peak at the sites."""
        return Fraction(0) if (self.dimension, self.r) == (1, 2) else None
