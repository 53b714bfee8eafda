"""Shared nodes and signs for the form (4.23): drawn as in the paper's proof, or optimised."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch

from ...certified.array import Array
from ...certified.arrays.interval_arrays import Intervals, is_slow
from .examined_problem import CERTIFIED_DIMENSIONS, Target
from .halftoning import rounded_signs
from .levenberg_marquardt import polished, step_cost
from .node_draws import Sampler, even_nodes
from .sketch import Sketch, dense_sketch
from .sup_error import error_at, sup_error

_WORK = 3e11  # Floating-point operations: several seconds on one core.
_MAX_STEPS = 50
_REWEIGHTED_SHARE, _ROUND_STEPS = 0.5, 3
_WEIGHT_KEPT, _LEAST_WEIGHT, _ROUND_DAMPING = 0.05, 1e-3, 1e-2  # A probe with no error keeps a little of its weight.
_MAX_STARTS = 4
_MOST_PROBES, _MOST_SLOW_PROBES, _SPARE_PROBES, _MOST_SLOPES = 768, 192, 64, 2 * 10**7
_NODES_PER_MODE, _LEAST_MODES = 24, 8  # How many modes of the error the nodes can be expected to cancel.
_TIGHT = 1.25  # An enclosure whose ends are within this factor needs no better lower end.
# Errors much below this share of the components' size would drown in the certificate's own rounding terms.
_SMALLEST_ERROR = 1e-7


@dataclass(frozen=True)
class Construction:
    """`nodes` (n, d) lie in the problem's box, `signs` (k, n) are 1 or -1, and `estimate` is the error at probes."""

    nodes: Array
    signs: Array
    estimate: float | None = None


class Builder:
    def __init__(self, target: Target, seed: int = 0, device: torch.device | str = "cpu") -> None:
        self.target, self.device, self.generator = target, torch.device(device), torch.Generator().manual_seed(seed)
        self.certifies = target.dimension <= CERTIFIED_DIMENSIONS
        self.sampler = Sampler(target, self.generator)

    @cached_property
    def sketch(self) -> Sketch:
        return dense_sketch(self.target, self.generator, self.device)

    def iid(self, count: int) -> Construction:
        """Nodes drawn from the density, and signs whose means are the weights."""
        nodes = self.sampler.nodes(count)
        return self._finished(nodes, self.sampler.signs(nodes), None)

    def best(self, count: int, effort: float = 1.0, enough: float = 0.0) -> Construction:
        """Evenly spread nodes, signs by error diffusion and swaps, then Levenberg-Marquardt; best of some starts."""
        target, d = self.target, self.target.dimension
        most = _MOST_SLOW_PROBES if is_slow(target.kernel) else _MOST_PROBES
        most = min(most, _SPARE_PROBES + 2 * count, _MOST_SLOPES // (count * d))
        reach = max(count * d // (4 * target.components), count // _NODES_PER_MODE, _LEAST_MODES)
        sketch, modes = self.sketch.compressed(most, reach, self.generator)
        affordable = effort * _WORK / step_cost(sketch, count)
        enough = max(enough, _SMALLEST_ERROR * target.scale)
        found: list[Construction] = []
        for start in range(int(np.clip(affordable / _MAX_STEPS, 1, _MAX_STARTS))):
            nodes, ratio = (x.to(self.device) for x in even_nodes(target, count, self.generator, centred=not start))
            means = torch.stack([target.values(weight, nodes) for weight in target.weights])
            signs = rounded_signs(sketch, nodes, means.mul_(ratio).nan_to_num_(0).clamp_(-1, 1))
            for built in self._rounds(sketch, modes, nodes, signs, int(np.clip(affordable, 2, _MAX_STEPS)), enough):
                found.append(built)
                if self.estimate(built) <= enough:
                    return built
        return min(found, key=self.estimate)

    def _rounds(
        self, sketch: Sketch, modes: Array, nodes: Array, signs: Array, steps: int, enough: float
    ) -> Iterator[Construction]:
        """Least squares, and then Lawson's reweighting, which moves it toward the least largest error."""
        # The largest error is seldom more than eight times the root mean square.
        small_norm = enough / 8 / float(self.target.mass.middle) * len(nodes) * self.sketch.values.numel() ** 0.5
        rounds = int(steps * _REWEIGHTED_SHARE / _ROUND_STEPS)
        nodes, signs, damping = polished(sketch, nodes, signs, steps - rounds * _ROUND_STEPS, small_norm)
        yield self._finished(nodes, signs, self.sketch.worst(nodes, signs)[0])
        weights = torch.ones_like(modes[:, 0])
        for _ in range(rounds):
            sizes = self.sketch.residual(nodes, signs).abs().amax(0)
            weights = weights * (sizes / sizes.max() + _WEIGHT_KEPT)
            weights = (weights / weights.mean()).clamp(min=_LEAST_WEIGHT)
            nodes, signs, damping = polished(
                sketch.weighted(modes, weights), nodes, signs, _ROUND_STEPS, 0.0, min(damping, _ROUND_DAMPING)
            )
            yield self._finished(nodes, signs, self.sketch.worst(nodes, signs)[0])

    def estimate(self, built: Construction) -> float:
        return self.sketch.worst(*self._on_device(built))[0] if built.estimate is None else built.estimate

    def error(self, built: Construction) -> Intervals:
        """Certified. Past three dimensions its upper end is only the trivial one."""
        target, nodes = self.target, self.target.problem.to_unit(built.nodes)
        if target.dimension <= CERTIFIED_DIMENSIONS:
            error = sup_error(target, nodes, built.signs, built.estimate)
            if error.hi <= _TIGHT * error.lo:
                return error
            sketch = self.sketch
        else:
            # The nodes were fitted to the old probes, so the error is larger elsewhere.
            error, sketch = Intervals(0.0, target.largest_error), dense_sketch(target, self.generator, self.device)
        size, component, point = sketch.worst(*self._on_device(built))
        at_point = error_at(target, nodes, built.signs, component, point.cpu().numpy(), 0.01 * size)
        return error.clamped(float(at_point.lo), np.inf)

    def _finished(self, nodes: Array, signs: Array, estimate: float | None) -> Construction:
        return Construction(
            self.target.problem.from_unit(nodes.cpu().numpy()), signs.to(torch.int8).cpu().numpy(), estimate
        )

    def _on_device(self, built: Construction) -> tuple[Array, Array]:
        nodes = self.target.problem.to_unit(built.nodes)
        return torch.from_numpy(nodes).to(self.device), torch.from_numpy(built.signs).to(self.device)
