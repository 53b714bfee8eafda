"""Levenberg-Marquardt steps on the nodes. Where affordable, signs change too, judged by what nodes can absorb."""

import math
from collections.abc import Iterable

import torch

from ...certified.array import Array
from ...certified.arrays.interval_arrays import is_slow
from .halftoning import NEIGHBOURS, Moves
from .sketch import Sketch

_DIFFERENCE = 1e-6
_MAX_DIRECT_COST = 1.5e10
_MAX_DIRECT_NODES = 4096
_SIGN_MOVES = 4
_CG_STEPS = 30
# A change of signs may raise the residual by this factor, as later steps usually win it back.
_SIGN_SLACK = 1.2


class _Linearised:
    """The residual's Jacobian J in the nodes, with steps shortened near a face so that they stay in the box."""

    def __init__(self, sketch: Sketch, nodes: Array, signs: Array, residual: Array) -> None:
        self.nodes, self.signs, self.features = nodes, signs, sketch.features(nodes)
        steps = torch.where(nodes > 0.5, -_DIFFERENCE, _DIFFERENCE)
        axes = torch.eye(nodes.shape[1]).to(nodes)
        self.slopes = torch.stack([sketch.features(nodes + steps * axis) - self.features for axis in axes])
        self.slopes /= steps.T[:, None]
        inward = (self.pullback(residual, signs) > 0) == (nodes.T > 0.5)
        self.scale = ((torch.minimum(nodes, 1 - nodes).T + 1e-3 * inward) / 0.1).clamp(max=1).sqrt()
        self.slopes *= self.scale[:, None]

    def push(self, step: Array, signs: Array) -> Array:
        parts = self._in_parts(step, signs)
        return sum(part_signs @ (slopes * part[:, None]).sum(0).T for slopes, part, part_signs in parts)

    def pullback(self, residual: Array, signs: Array) -> Array:
        return torch.cat([(slopes * (residual.T @ part)).sum(1) for slopes, part in self._in_parts(signs)], dim=1)

    def _in_parts(self, *others: Array) -> Iterable[tuple[Array, ...]]:
        """A few nodes at a time, as a CPU is several times faster while the products stay in its cache."""
        size = max(64, 2**16 // self.slopes[..., 0].numel()) if self.slopes.is_cpu else len(self.nodes)
        return zip(*(array.split(size, dim=-1) for array in (self.slopes, *others)), strict=True)


class _Direct:
    """Inverts J J^T + damping."""

    corrections = 8

    def __init__(self, local: _Linearised, damping: float) -> None:
        self.local, slopes = local, local.slopes.transpose(0, 1)
        jacobian = (local.signs[:, None, None] * slopes).flatten(2).flatten(0, 1)
        normal = jacobian @ jacobian.T
        normal.diagonal().add_(damping * normal.diagonal().mean() + 1e-300)
        self.inverse = torch.cholesky_inverse(torch.linalg.cholesky(normal))

    def solve(self, residual: Array) -> Array:
        return (self.inverse @ residual.flatten()).reshape(residual.shape)

    def better_signs(self, residual: Array) -> Array:
        """After a step of the nodes, the cost is the residual's norm under the inverse."""
        features, signs, nodes = self.local.features, self.local.signs.clone(), self.local.nodes
        blocks = self.inverse.reshape(residual.shape * 2)
        weighted = blocks.diagonal(dim1=0, dim2=2).permute(2, 0, 1) @ features
        neighbours = torch.cdist(nodes, nodes).topk(min(NEIGHBOURS + 1, len(nodes)), largest=False).indices
        single = (weighted * features).sum(1)
        crossed = torch.einsum("mri,ril->mil", weighted, features[:, neighbours])
        moves = Moves(neighbours, single, single[..., None] + single[:, neighbours] - 2 * crossed)
        dual = self.solve(residual)
        least = 2.5e-4 * (dual * residual).sum()
        for _ in range(_SIGN_MOVES):
            gain, first, second = moves.best(signs, dual @ features)
            if gain[m := int(gain.argmax())] <= least:
                break
            for node in {int(first[m]), int(second[m])}:
                dual = dual - 2 * signs[m, node] * torch.tensordot(features[:, node], blocks[m], 1)
                signs[m, node] *= -1
        return signs


class _Iterative:
    """Conjugate gradients. J J^T is nearly the Kronecker product of the signs' and the slopes' Gram matrices."""

    corrections = 3

    def __init__(self, local: _Linearised, damping: float) -> None:
        self.local, signs = local, local.signs
        between_signs, self.left = torch.linalg.eigh(signs @ signs.T / signs.shape[1])
        between_slopes, self.right = torch.linalg.eigh(torch.einsum("jri,jsi->rs", local.slopes, local.slopes))
        spectrum = torch.outer(between_signs, between_slopes).clamp(min=0)
        self.damping = damping * spectrum.mean() + 1e-300
        self.spectrum = spectrum + self.damping

    def solve(self, residual: Array) -> Array:
        solution, direction, previous, first = torch.zeros_like(residual), 0, 1, None
        for _ in range(_CG_STEPS):
            guess = self.left @ (self.left.T @ residual @ self.right / self.spectrum) @ self.right.T
            size = (residual * guess).sum()
            first = size if first is None else first
            if size <= 1e-5 * first:
                break
            direction, previous = guess + size / previous * direction, size
            image = self.local.push(self.local.pullback(direction, self.local.signs), self.local.signs)
            image += self.damping * direction
            length = size / (direction * image).sum()
            solution, residual = solution + length * direction, residual - length * image
        return solution

    def better_signs(self, residual: Array) -> Array:
        return self.local.signs


def _direct_cost(sketch: Sketch, count: int) -> float:
    equations = len(sketch.values) * sketch.size
    return 2 * equations**2 * (count * sketch.target.dimension + equations)


def _is_direct(sketch: Sketch, count: int) -> bool:
    return count <= _MAX_DIRECT_NODES and _direct_cost(sketch, count) <= _MAX_DIRECT_COST


def step_cost(sketch: Sketch, count: int) -> float:
    """In floating-point operations, with a kernel value and Python's overhead converted at their usual rates."""
    k, r, d = len(sketch.values), sketch.size, sketch.target.dimension
    direct = _is_direct(sketch, count)
    per_value = 20 * sketch.target.kernel.size * (30 if is_slow(sketch.target.kernel) else 1) + 2 * k
    evaluation = len(sketch.probes) * count * ((d + (10 if direct else 4)) * per_value + 2 * r * (d + 1))
    if direct:
        return 3e8 + evaluation + _direct_cost(sketch, count)
    return 3e8 + evaluation + 10 * (k**3 + r**3) + 2 * _CG_STEPS * r * (count * (4 * k + 60 * d) + 4 * k * (k + r))


def polished(
    sketch: Sketch, nodes: Array, signs: Array, steps: int, enough: float, damping: float = 1e-3
) -> tuple[Array, Array, float]:
    """Returns the last damping too. Stops early once the residual's norm is below `enough`, or has stopped falling."""
    solver_type = _Direct if _is_direct(sketch, len(nodes)) else _Iterative
    residual, keep_signs = sketch.residual(nodes, signs), False
    best, history = (float(residual.norm()), nodes, signs), []
    for _ in range(steps):
        history.append(best[0])
        if best[0] <= enough or damping > 1e3 or (len(history) > 8 and best[0] > 0.99 * history[-9]):
            break
        solver = solver_type(_Linearised(sketch, nodes, signs, residual), damping)
        new_signs = signs if keep_signs else solver.better_signs(residual)
        changed = not torch.equal(new_signs, signs)
        new_nodes, new_residual = _step(
            sketch, solver, new_signs, sketch.residual(nodes, new_signs) if changed else residual
        )
        accepted = bool(new_residual.norm() < residual.norm() * (_SIGN_SLACK if changed else 1))
        keep_signs = changed and not accepted
        if accepted:
            nodes, signs, residual, damping = new_nodes, new_signs, new_residual, max(damping / 2, 1e-12)
            best = min(best, (float(residual.norm()), nodes, signs), key=lambda entry: entry[0])
        elif not changed:
            damping *= 3 if len(history) > 3 else 10
    return best[1], best[2], damping


def _step(sketch: Sketch, solver: _Direct | _Iterative, signs: Array, residual: Array) -> tuple[Array, Array]:
    """Solve again for what the linear model missed, which bends the step along the valley; keep the best."""
    local = solver.local
    step, best = torch.zeros_like(local.scale), (math.inf, local.nodes, residual)
    for _ in range(solver.corrections):
        step = -local.pullback(solver.solve(residual - local.push(step, signs)), signs)
        nodes = (local.nodes + (local.scale * step).T).clamp(0, 1)
        residual = sketch.residual(nodes, signs)
        if not (size := float(residual.norm())) < 3 * best[0]:
            break
        best = min(best, (size, nodes, residual), key=lambda entry: entry[0])
    return best[1], best[2]
