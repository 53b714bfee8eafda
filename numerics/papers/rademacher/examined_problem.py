"""A problem whose hypotheses have been examined, with its mass, its kernel's bound and models of its components."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ....theory.errors import InputError
from ....theory.terms.term import Term, all_subterms, call
from ...certified.array import Array
from ...certified.arrays.box_search import peak
from ...certified.arrays.cubature import SUM_PAD, Sampled, integral, interpolant
from ...certified.arrays.interval_arrays import SCALED_BESSELK, Intervals, enclose_arrays
from ...search.floats import numpy_function, torch_function
from .problem import Problem
from .rewriting import for_floats, profile, sign_of
from .variation import total_variation

CERTIFIED_DIMENSIONS = 3
MAX_RULE_POINTS = 2_000_000
_ALL_RULE_POINTS = 30_000_000
_RULE_TOLERANCE = 1e-11
_MASS_TOLERANCE = 1e-8
_SAMPLES = 512


class Target:
    """Raises `InputError`, with the point, for a hypothesis that fails. All its terms are on the unit cube.

    Of a density with both signs, `density` is the size, and the sign goes into `weights`, as in Theorem 4.1.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem, self.xs, self.ts = problem, problem.xs, problem.ts
        self.kernel = problem.on_unit_cube(problem.kernel)
        self.profile = profile(self.kernel, self.xs, self.ts)
        self.weights = [problem.on_unit_cube(weight) for weight in problem.weights]
        self.tau = self._kernel_bound()
        signed, deficit, self.density_bound = self._density_range()
        # The integrands keep a signed density whole, as its size and its sign are rougher than it is.
        self.integrands = [weight * problem.unit_density for weight in self.weights]
        self.density = call("abs", problem.unit_density) if signed else problem.unit_density
        self.mass = integral(self.density, self.ts, _RULE_TOLERANCE * self.density_bound, MAX_RULE_POINTS)
        if signed and not self.mass.radius <= _MASS_TOLERANCE * self.density_bound:
            other = total_variation(problem.unit_density, self.ts, self.density_bound, MAX_RULE_POINTS)
            self.mass = self.mass.clamped(other.lo, other.hi)
        if not self.mass.lo > 0:
            raise InputError(
                f"the density must have positive mass, and all that is certain is {self.mass.lo:.3g} or more"
            )
        # A density that was not seen below zero is not proved to be above, so errors allow for its deficit.
        self.variation = float(self.mass.hi) + 2 * deficit
        # It may exceed 1 slightly where intervals cannot follow a weight that touches 1; errors allow for that.
        self.weight_bound = max(self._weight_bound(m) for m in range(len(self.weights)))
        if signed:
            self.weights = [weight * sign_of(problem.unit_density) for weight in self.weights]

    @property
    def dimension(self) -> int:
        return len(self.ts)

    @property
    def components(self) -> int:
        return len(self.weights)

    @property
    def scale(self) -> float:
        """The size that a component can have."""
        return float(self.mass.hi * self.tau.hi)

    @property
    def largest_error(self) -> float:
        """No choice of nodes and signs errs by more."""
        return (1 + self.weight_bound) * self.variation * float(self.tau.hi) * SUM_PAD

    @cached_property
    def models(self) -> list[Sampled]:
        """Each weight times the density, as a piecewise polynomial."""
        points = min(MAX_RULE_POINTS, _ALL_RULE_POINTS // self.components)
        tolerance = _RULE_TOLERANCE * self.density_bound
        return [interpolant(integrand, self.ts, tolerance, points) for integrand in self.integrands]

    def kernel_values(self, x: Array, t: Array) -> Array:
        """In torch, for points along the last axis that broadcast."""
        values = self._floats(self.kernel, self.xs + self.ts, [*x.unbind(-1), *t.unbind(-1)])
        return values.expand(np.broadcast_shapes(x.shape[:-1], t.shape[:-1]))

    def values(self, term: Term, t: Array) -> Array:
        """A weight or the density, in torch."""
        return self._floats(term, self.ts, t.unbind(-1)).expand(t.shape[:-1])

    def _floats(self, term: Term, names: Sequence[str], columns: Sequence[Array]) -> Array:
        program = torch_function(for_floats(term), device=columns[0].device)
        return program(dict(zip(names, columns, strict=True)))[0]

    def _kernel_bound(self) -> Intervals:
        names, size = self.xs + self.ts, call("abs", self.kernel)
        self._require_defined(self.kernel, names, "the kernel")
        if self.profile is None:
            found = peak(size, dict.fromkeys(names, (0, 1)), _nearly)
            suspect = found.suspect
        else:
            found = peak(call("abs", self.profile), dict.fromkeys(self.xs, (-1, 1)), _nearly)
            suspect = np.concatenate([np.maximum(found.suspect, 0), np.maximum(-found.suspect, 0)])
        if not math.isfinite(found.upper):
            raise InputError(f"the kernel is unbounded or undefined near {self._at(names, suspect)}")
        if found.upper < 1e-290:
            raise InputError("the kernel is zero all over the box")
        return Intervals(max(found.lower, 0.0), found.upper)

    def _density_range(self) -> tuple[bool, float, float]:
        """Whether the density was seen below zero; if not, how far below it may yet be; and a bound on its size."""
        density, box = self.problem.unit_density, dict.fromkeys(self.ts, (0, 1))
        self._require_defined(density, self.ts, "the density")
        lowest = peak(-density, box, lambda lower: math.inf if lower > 0 else 1e-290)
        found = peak(call("abs", density), box, lambda lower: 1.05 * lower)
        if not math.isfinite(found.upper):
            raise InputError(f"the density is unbounded or undefined near {self._at(self.ts, found.suspect)}")
        signed = lowest.lower > 0
        return signed, 0.0 if signed else min(max(lowest.upper, 0.0), found.upper), found.upper

    def _weight_bound(self, m: int) -> float:
        weight, role = self.weights[m], f"weight {m + 1}"
        self._require_defined(weight, self.ts, role)
        found = peak(call("abs", weight), dict.fromkeys(self.ts, (0, 1)), lambda lower: max(1.001 * lower, 1 + 1e-9))
        if found.lower > 1:
            raise InputError(f"{role} is outside [-1, 1] at {self._at(self.ts, found.point, weight)}")
        if not math.isfinite(found.upper):
            raise InputError(f"{role} is unbounded or undefined near {self._at(self.ts, found.suspect)}")
        return found.upper

    def _require_defined(self, term: Term, names: Sequence[str], role: str) -> None:
        """Enclosures pass over the points where a root or a logarithm is undefined, so those are searched for."""
        for node in all_subterms(term):
            if node.free and (excess := _beyond_domain(node)) is not None:
                found = peak(excess, dict.fromkeys(names, (0, 1)), lambda lower: max(lower, 1e-290))
                if found.lower > 0:
                    raise InputError(f"{role} is undefined at {self._at(names, found.point)}")
        points = np.random.default_rng(0).random((len(names), _SAMPLES))
        values = numpy_function(for_floats(term))(dict(zip(names, points, strict=True)))[0]
        if np.isnan(values).any():
            raise InputError(f"{role} is undefined at {self._at(names, points[:, np.isnan(values).argmax()])}")

    def _at(self, names: Sequence[str], point: Array, term: Term | None = None) -> str:
        lo, hi = (np.tile(corner, len(names) // self.dimension) for corner in self.problem.corners)
        place = np.round(point, 12) * (hi - lo) + lo
        text = ", ".join(f"{self.problem.shown(name)} = {x:.9g}" for name, x in zip(names, place, strict=True))
        if term is None:
            return text
        value = enclose_arrays(term, {name: Intervals(x, x) for name, x in zip(names, point, strict=True)})
        return f"{text}, where it is {value.middle:.9g}"


def _nearly(lower: float) -> float:
    return lower * (1 + 1e-6)


def _beyond_domain(node: Term) -> Term | None:
    """A term that is positive only where the node is undefined."""
    exponent = node.args[1].value if node.op == "pow" else None
    if node.op in ("sqrt", "log") or (exponent is not None and exponent.denominator > 1):
        return -node.args[0]
    if node.op in ("besselk", SCALED_BESSELK):
        return -node.args[1]
    return call("abs", node.args[0]) - 1 if node.op in ("asin", "acos") else None
