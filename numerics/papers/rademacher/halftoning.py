"""Signs for given nodes, chosen so that their errors cancel under the kernel, as in halftoning."""

from dataclasses import dataclass

import torch

from ...certified.array import Array
from .sketch import Sketch

NEIGHBOURS = 8
_TILE = 1024
_RIDGE = 1e-2
_DESCENT_WORK = 4e8


def rounded_signs(sketch: Sketch, nodes: Array, means: Array) -> Array:
    """Round `means` (k, n), in place. Each tile of nodes also makes up for what the others have left."""
    residual = sketch.residual(nodes, means)
    steps = int(min(len(nodes), max(4, _DESCENT_WORK / (means.numel() * NEIGHBOURS))))
    for tile in _tiles(nodes, torch.arange(len(nodes), device=nodes.device)):
        features, signs = sketch.features(nodes[tile]), means[:, tile]
        gram = features.T @ features
        _diffuse(gram, signs)
        _descend(gram, signs, (residual + (signs - means[:, tile]) @ features.T) @ features, steps)
        residual += (signs - means[:, tile]) @ features.T
        means[:, tile] = signs
    return means


def _tiles(nodes: Array, members: Array) -> list[Array]:
    """Halve along the longest side until the parts are small. Each keeps the nodes' order."""
    if len(members) <= _TILE:
        return [members]
    points = nodes[members]
    halves = members[points[:, (points.amax(0) - points.amin(0)).argmax()].argsort()].chunk(2)
    return [tile for half in halves for tile in _tiles(nodes, half.sort().values)]


def _diffuse(gram: Array, values: Array) -> None:
    """Round one node at a time, and pass its error to the later nodes in the way that hides it best."""
    ridge = _RIDGE * gram.diagonal().mean() + 1e-300
    inverse = torch.cholesky_inverse(torch.linalg.cholesky(gram / ridge + torch.eye(len(gram)).to(gram)))
    shares = torch.linalg.cholesky(inverse, upper=True)
    # The loop is a thousand small steps, each waiting for the last, which a GPU does more slowly than a CPU.
    shares, columns = (shares / shares.diagonal()[:, None]).cpu(), values.T.cpu().clone()
    errors = torch.zeros_like(columns)
    for i in range(len(gram)):
        wanted = columns[i] - shares[:i, i] @ errors[:i]
        columns[i] = torch.where(wanted >= 0, 1.0, -1.0)
        errors[i] = (wanted - columns[i]).clamp(-1, 1)
    values.copy_(columns.T)


@dataclass(frozen=True)
class Moves:
    """Flips of one sign, and swaps of two opposite signs at neighbouring nodes, under a quadratic cost.

    `single` is the cost's curvature in one sign, and `pair` along a swap with each of the node's `neighbours`.
    """

    neighbours: Array
    single: Array
    pair: Array

    def best(self, signs: Array, slopes: Array) -> tuple[Array, Array, Array]:
        """For each component, a quarter of the largest gain and its two nodes, which are the same for a flip."""
        pull = signs * slopes
        # Of two equal signs, neither can be swapped.
        swaps = (pull[:, self.neighbours] - self.pair).masked_fill_(
            signs[:, self.neighbours] == signs[..., None], -torch.inf
        )
        swap, partner = swaps.max(2)
        gain, first = (pull + torch.maximum(swap, -self.single)).max(1)
        rows = torch.arange(len(signs), device=signs.device)
        flips = (-self.single >= swap)[rows, first]
        return gain, first, torch.where(flips, first, self.neighbours[first, partner[rows, first]])


def _descend(gram: Array, signs: Array, slopes: Array, steps: int) -> None:
    """Make each component's best move until none helps."""
    single = gram.diagonal()
    pair, neighbours = (single[:, None] + single - 2 * gram).topk(min(NEIGHBOURS + 1, len(gram)), largest=False)
    moves, rows = Moves(neighbours, single, pair), torch.arange(len(signs), device=signs.device)
    for _ in range(steps):
        gain, first, second = moves.best(signs[rows], slopes[rows])
        helps = gain > 1e-12 * single.mean()
        rows, first, second = rows[helps], first[helps], second[helps]
        if not len(rows):
            return
        for who, node in ((rows, first), (rows[first != second], second[first != second])):
            slopes[who] -= 2 * signs[who, node, None] * gram[node]
            signs[who, node] *= -1
