"""A few nodes, with real coefficients, that stand in for all the points of a kernel model.

Nodes are chosen greedily, and then moved by L-BFGS while the coefficients follow by least squares.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy.optimize
import torch

from ...certified.array import Array
from ...certified.arrays.interval_arrays import Intervals, is_slow
from ...search.device import CPU, working_size
from .examined_problem import Target
from .kernel_model import KernelModel
from .model_error import ModelError
from .node_draws import sobol, uniform
from .sketch import stretched

_WORK = 1e11  # Floating-point operations: several seconds on one core.
_STEP_RANGE = (10, 400)
_REWEIGHTINGS, _REWEIGHTED_SHARE, _LEAST_GAIN = 8, 0.5, 0.05
_FIRST_STEP = 0.1
_SOME_POINTS = 1024
_FITTING_PROBES, _CHECKING_PROBES = 2048, 8192
_PAIRS = 2**16  # Kernel values computed at once, on a CPU.
_INDEPENDENCE = 1e-11  # A candidate is spent once this share of its squared length is left.
_PIVOTING = 1e-3  # A pivot much smaller than the largest would magnify the rounding errors.
# Close nodes with huge opposite coefficients gain little, and lose digits. The ridge against them is this share of the
# relative error, but no less than the next.
_RIDGE_SHARE, _LEAST_RIDGE = 1e-3, 1e-11
_EXACT = 1e-12  # A relative error that only rounding explains.
_GRAM_RIDGE = 1e-12


@dataclass(frozen=True)
class Reduced:
    """`nodes` (n, d) lie in the problem's box, and `coefficients` is (n, k)."""

    nodes: Array
    coefficients: Array


def kernel_matrix(target: Target, places: Array, nodes: Array) -> Array:
    """On the unit cube, with a row for each place."""
    step = max(1, working_size(places.device, _PAIRS) // len(nodes))
    return torch.cat([target.kernel_values(part[:, None], nodes[None]).nan_to_num(0) for part in places.split(step)])


def model_values(target: Target, places: Array, points: Array, coefficients: Array) -> Array:
    step = max(1, 16 * working_size(places.device, _PAIRS) // len(points))
    return torch.cat([kernel_matrix(target, part, points) @ coefficients for part in places.split(step)])


def _pull(target: Target, places: Array, loads: Array, nodes: Array, coefficients: Array) -> Array:
    """The gradient in the nodes of the sum of `loads` times the nodes' model at `places`."""
    step, total = max(1, working_size(places.device, _PAIRS) // len(nodes)), torch.zeros_like(nodes)
    for part, part_loads in zip(places.split(step), loads.split(step), strict=True):
        # Each pair has its own copy of the node, so that a kink at one pair spoils no other's slope.
        copies = nodes.expand(len(part), -1, -1).clone().requires_grad_()
        values = target.kernel_values(part[:, None], copies)
        if values.requires_grad:
            total += torch.autograd.grad(values, copies, part_loads @ coefficients.T)[0].nan_to_num(0, 0, 0).sum(0)
    return total


@dataclass(frozen=True)
class _AtProbes:
    """The weighted sum of the squared errors at some probes."""

    target: Target
    places: Array
    values: Array
    roots: Array  # Of the weights, as a column.
    ridge: float = _LEAST_RIDGE

    @property
    def _penalty(self) -> float:
        return self.ridge * float(self.target.tau.hi) * len(self.places) ** 0.5

    def products(self, candidates: Array) -> tuple[Array, Array]:
        """The inner products of the candidates' sections with one another, and with the outputs."""
        sections = kernel_matrix(self.target, self.places, candidates)
        return sections.T @ sections, sections.T @ self.values

    def fit(self, nodes: Array) -> tuple[Array, Array]:
        """The best coefficients, and the errors that they leave."""
        sections = kernel_matrix(self.target, self.places, nodes)
        weighted = self.roots * sections
        ridge = nodes.new_full((len(nodes),), self._penalty).diag()
        wanted = torch.cat([self.roots * self.values, self.values.new_zeros((len(nodes), self.values.shape[1]))])
        coefficients = torch.linalg.lstsq(torch.cat([weighted, ridge]), wanted, driver="gels").solution
        return coefficients, sections @ coefficients - self.values

    def loss(self, nodes: Array) -> tuple[Array, Array]:
        """With its gradient, in which the coefficients can be held still, as they are the best."""
        coefficients, errors = self.fit(nodes)
        loads = self.roots**2 * errors
        loss = (loads * errors).sum() + (self._penalty * coefficients).square().sum()
        return loss, 2 * _pull(self.target, self.places, loads, nodes, coefficients)

    def tempered(self, errors: Array) -> "_AtProbes":
        relative = float(errors.norm() / (self.values.norm() + 1e-300))
        return replace(self, ridge=max(_RIDGE_SHARE * relative, _LEAST_RIDGE))

    def reweighted(self, errors: Array) -> "_AtProbes":
        """Lawson's step, which moves least squares toward the least largest error."""
        sizes = errors.abs().amax(1, keepdim=True)
        roots = self.roots * (sizes / (sizes.max() + 1e-300) + _LEAST_GAIN).sqrt()
        return replace(self, roots=roots / roots.mean())


@dataclass(frozen=True)
class _InTheNorm:
    """The sum of the errors' squared norms in a positive definite kernel's Hilbert space. It has the same methods."""

    target: Target
    places: Array
    values: Array  # The model's coefficients.
    squared_norms: Array

    def products(self, candidates: Array) -> tuple[Array, Array]:
        gram = kernel_matrix(self.target, candidates, candidates)
        return gram, model_values(self.target, candidates, self.places, self.values)

    def fit(self, nodes: Array) -> tuple[Array, Array]:
        """The errors are the squared norms."""
        gram, wanted = self.products(nodes)
        coefficients = torch.linalg.solve(gram + (_GRAM_RIDGE * gram.diagonal() + 1e-300).diag(), wanted)
        return coefficients, self.squared_errors(gram, wanted, coefficients)

    def squared_errors(self, gram: Array, wanted: Array, coefficients: Array) -> Array:
        return (self.squared_norms + (coefficients * (gram @ coefficients - 2 * wanted)).sum(0)).clamp(min=0)

    def loss(self, nodes: Array) -> tuple[Array, Array]:
        coefficients, squares = self.fit(nodes)
        places, loads = torch.cat([self.places, nodes]), torch.cat([-self.values, coefficients])
        return squares.sum(), 2 * _pull(self.target, places, loads, nodes, coefficients)


Metric = _AtProbes | _InTheNorm


def _greedy(gram: Array, wanted: Array, count: int) -> list[int]:
    """Orthogonal least squares: each time the candidate that most reduces the loss, by a pivoted Cholesky step."""
    gram, wanted = gram.cpu(), wanted.cpu().clone()
    left, factors, chosen = gram.diagonal().clone(), gram.new_zeros((count, len(gram))), []
    for i in range(count):
        shares = (left / gram.diagonal()).nan_to_num(0)
        usable = shares > max(_INDEPENDENCE, _PIVOTING * float(shares.max()))
        if chosen and not usable.any():
            break
        chosen.append(best := int(torch.where(usable, wanted.square().sum(1) / left, -1).argmax()))
        length = left[best].clamp(min=1e-300).sqrt()
        factors[i] = (gram[best] - factors[:i, best] @ factors[:i]) / length
        wanted -= torch.outer(factors[i], wanted[best] / length)
        left -= factors[i].square()
        left[best] = 0
    return chosen


def _moved(metric: Metric, nodes: Array, steps: int) -> Array:
    # The first step has length one, which on the cube itself would fling the nodes across it.
    scale = len(nodes) ** 0.5 / _FIRST_STEP

    def log_loss(flat: Array) -> tuple[float, Array]:
        loss, gradient = metric.loss(torch.from_numpy(flat / scale).to(nodes).reshape(nodes.shape))
        size = float(loss) + 1e-300
        return math.log(size), gradient.flatten().cpu().numpy() / (size * scale)

    start, options = scale * nodes.flatten().cpu().numpy(), {"maxfun": steps, "maxiter": steps, "maxcor": 30}
    bounds = scipy.optimize.Bounds(0, scale)
    found = scipy.optimize.minimize(log_loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return torch.from_numpy(found.x / scale).to(nodes).reshape(nodes.shape).clamp(0, 1)


class Reducer:
    """It has the methods of `Builder`, but its coefficients are any real numbers."""

    def __init__(self, model: KernelModel, target: Target, seed: int = 0, device: torch.device = CPU) -> None:
        self.model, self.target, self.device = model, target, device
        self.generator, self.certifier = torch.Generator().manual_seed(seed), ModelError(model, self.target)
        self.certifies = self.certifier.on_a_grid or self.certifier.definite
        self._points, self._coefficients = self._on_device(Reduced(model.points, model.coefficients))

    def iid(self, count: int) -> Reduced:
        """As in the proof of Theorem 4.7: each coefficient is mass/n or its negative."""
        coefficients = torch.from_numpy(self.model.coefficients)
        sizes = coefficients.abs().amax(1, keepdim=True)
        drawn = torch.multinomial(sizes[:, 0], count, replacement=True, generator=self.generator)
        plus = 2 * uniform(self.generator, count, coefficients.shape[1]) - 1 < coefficients[drawn] / sizes[drawn]
        return Reduced(self.model.points[drawn.numpy()], np.where(plus.numpy(), 1, -1) * (self.model.mass / count))

    def best(self, count: int, effort: float = 1.0, enough: float = 0.0) -> Reduced:
        """With fewer nodes, if more would add nothing that float64 can show."""
        if count >= len(self.model.points):
            return Reduced(self.model.points, self.model.coefficients)
        metric, (candidates, gram, wanted) = self._metric, self._candidates
        enough = max(enough, _EXACT * self.model.mass * float(self.target.tau.hi))
        chosen = _greedy(gram, wanted, count)
        best = self._finished(metric, nodes := candidates[chosen])
        if len(chosen) < count and self.estimate(best) > enough:
            # A Gram matrix shows only half the digits. Past that, take the first candidates, which are evenly spread.
            chosen += sorted(set(range(len(candidates))) - set(chosen))[: count - len(chosen)]
            best = min(best, self._finished(metric, nodes := candidates[chosen]), key=self.estimate)
        if self.estimate(best) <= enough:
            return best
        steps = int(np.clip(effort * _WORK / self._step_cost(len(nodes)), *_STEP_RANGE))
        if isinstance(metric, _InTheNorm):
            return min(best, self._finished(metric, _moved(metric, nodes, steps)), key=self.estimate)
        metric = metric.tempered(metric.fit(nodes)[1])
        nodes = _moved(metric, nodes, int(steps * (1 - _REWEIGHTED_SHARE)))
        found = [best, self._finished(metric, nodes)]
        for _ in range(_REWEIGHTINGS):
            metric = metric.reweighted(metric.fit(nodes)[1])
            nodes = _moved(metric, nodes, math.ceil(steps * _REWEIGHTED_SHARE / _REWEIGHTINGS))
            found.append(self._finished(metric, nodes))
        return min(found, key=self.estimate)

    def estimate(self, built: Reduced) -> float:
        """Of the upper end that `error` will give, or of the error itself where it gives none."""
        if not isinstance(self._metric, _InTheNorm):
            return float(self.probed(built)[1].abs().max())
        nodes, coefficients = self._on_device(built)
        squares = self._metric.squared_errors(*self._metric.products(nodes), coefficients)
        return math.sqrt(float(squares.max()) * self.target.tau.hi)

    def error(self, built: Reduced) -> Intervals:
        if built.nodes is self.model.points and built.coefficients is self.model.coefficients:
            return Intervals(0.0, 0.0)
        places, errors = self.probed(built)
        suspect = self.target.problem.from_unit(places[errors.abs().amax(1).argmax()].cpu().numpy())
        return self.certifier.enclose(built.nodes, built.coefficients, suspect)

    def probed(self, built: Reduced) -> tuple[Array, Array]:
        """Points of the cube that no fit has used, and the error at each, with a column for each output."""
        places, values = self.checking_probes
        return places, self.values(places, built) - values

    def values(self, places: Array, built: Reduced | None = None) -> Array:
        """At points of the cube: of the model itself, or of what was built."""
        parts = (self._points, self._coefficients) if built is None else self._on_device(built)
        return model_values(self.target, places.to(self.device), *parts)

    @cached_property
    def checking_probes(self) -> tuple[Array, Array]:
        places = self._spread_and_points(_CHECKING_PROBES, 4 * _SOME_POINTS)
        return places, self.values(places)

    def _spread_and_points(self, spread: int, points: int) -> Array:
        """A kernel's kinks are at the model's points, and in many dimensions that is also where the model is large."""
        some = uniform(self.generator, len(self._points)).argsort()[:points].to(self.device)
        even = stretched(sobol(spread, self.target.dimension, self.generator)).to(self.device)
        return torch.cat([even, self._points[some]])

    @cached_property
    def _metric(self) -> Metric:
        """The one that the certificate will use."""
        if self.certifier.definite and not self.certifier.on_a_grid:
            norms = torch.from_numpy(self.certifier.squared_norms.middle).to(self.device)
            return _InTheNorm(self.target, self._points, self._coefficients, norms)
        places = self._spread_and_points(_FITTING_PROBES, _SOME_POINTS)
        return _AtProbes(self.target, places, self.values(places), torch.ones_like(places[:, :1]))

    @cached_property
    def _candidates(self) -> tuple[Array, Array, Array]:
        candidates = self._spread_and_points(_SOME_POINTS // 2, _SOME_POINTS)
        return candidates, *self._metric.products(candidates)

    def _step_cost(self, count: int) -> float:
        kernel = self.target.kernel
        per_value = 60 * kernel.size * (30 if is_slow(kernel) else 1)
        return len(self._metric.places) * count * (per_value + 4 * count + 8 * self.model.coefficients.shape[1])

    def _finished(self, metric: Metric, nodes: Array) -> Reduced:
        # The coefficients are fitted to the nodes as they will be read back.
        placed = self.target.problem.from_unit(nodes.cpu().numpy())
        coefficients, _ = metric.fit(torch.from_numpy(self.target.problem.to_unit(placed)).to(self.device))
        return Reduced(placed, coefficients.cpu().numpy())

    def _on_device(self, built: Reduced) -> tuple[Array, Array]:
        nodes = torch.from_numpy(self.target.problem.to_unit(built.nodes))
        return nodes.to(self.device), torch.from_numpy(built.coefficients).to(self.device)
