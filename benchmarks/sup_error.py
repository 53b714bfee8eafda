"""The sup error of 64 components on 4,096 nodes, beside SciPy's cdist, plain torch and, if it is installed, KeOps.

Every side finds the largest error on the same 128 x 128 grid in float64, and the run fails unless they agree to 1e-9.
The components' own values are given. Our time includes building the kernel's polynomial mesh.
"""

import argparse
import importlib.util
import resource
import time
from collections.abc import Callable

import numpy as np
import torch
from scipy.spatial.distance import cdist

from boundcheck.numerics.papers.rademacher.construction import Builder
from boundcheck.numerics.papers.rademacher.examined_problem import Target
from boundcheck.numerics.papers.rademacher.plane_waves import plane_waves
from boundcheck.numerics.papers.rademacher.polynomial_mesh import PolynomialMesh
from boundcheck.numerics.papers.rademacher.sup_error import component_masses, sup_error

SIDE, SPREAD, AGREEMENT = np.linspace(0, 1, 128), 0.08, 1e-9
GRID = torch.cartesian_prod(*[torch.from_numpy(SIDE)] * 2)


def on_grid(mesh: PolynomialMesh, masses: torch.Tensor) -> torch.Tensor:
    first, second = (torch.from_numpy(basis.at(SIDE)) for basis in mesh.bases)
    return (first.T @ mesh.apply(masses) @ second).flatten(1)


def by_mesh(target: Target, nodes: torch.Tensor, signs: torch.Tensor) -> torch.Tensor:
    mesh = PolynomialMesh(target, AGREEMENT)
    return on_grid(mesh, mesh.spread(nodes[None], signs[None])[0])


def by_scipy(_: Target, nodes: torch.Tensor, signs: torch.Tensor) -> torch.Tensor:
    parts = (cdist(nodes, part, "sqeuclidean") for part in GRID.split(64))
    return torch.from_numpy(np.hstack([signs.numpy() @ np.exp(np.divide(d, -SPREAD, out=d), out=d) for d in parts]))


def by_torch(_: Target, nodes: torch.Tensor, signs: torch.Tensor) -> torch.Tensor:
    return torch.cat([signs @ torch.cdist(nodes, part).square_().div_(-SPREAD).exp_() for part in GRID.split(64)], 1)


def by_keops(_: Target, nodes: torch.Tensor, signs: torch.Tensor) -> torch.Tensor:
    from pykeops.torch import LazyTensor

    squares = ((LazyTensor(GRID[:, None]) - LazyTensor(nodes[None])) ** 2).sum(-1)
    return ((-squares / SPREAD).exp() @ signs.T.contiguous()).T


def timed(work: Callable[[], float], repeats: int = 3) -> tuple[float, float]:
    """The least CPU time, and the result."""
    runs = []
    for _ in range(repeats):
        start, result = time.process_time(), work()
        runs.append((time.process_time() - start, result))
    return min(runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="only certify 640 components on 40,960 nodes")
    large = parser.parse_args().large
    torch.set_num_threads(1)
    target = Target(plane_waves(640 if large else 64))
    built = Builder(target).iid(40_960 if large else 4096)
    if not large:
        compare(target, torch.from_numpy(built.nodes), torch.from_numpy(built.signs).double())
    seconds, upper = timed(lambda: float(sup_error(target, built.nodes, built.signs, 0.01).hi))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"certified over the whole square: at most {upper:.6f}, in {seconds:.3f} s; peak memory {peak:.0f} MB")


def compare(target: Target, nodes: torch.Tensor, signs: torch.Tensor) -> None:
    mesh = PolynomialMesh(target, 1e-13)
    exact = torch.cat([on_grid(mesh, masses) for _, masses, _ in component_masses(target, mesh)])
    sides = {"ours": by_mesh, "SciPy cdist": by_scipy, "plain torch": by_torch}
    sides |= {"KeOps": by_keops} if importlib.util.find_spec("pykeops") else {}
    found = {
        name: timed(lambda sums=sums: float(sums(target, nodes, signs).div_(len(nodes)).sub_(exact).abs_().max()))
        for name, sums in sides.items()
    }
    for name, (seconds, error) in found.items():
        assert abs(error - found["ours"][1]) <= AGREEMENT, f"{name} disagrees"
        print(f"{name:12} {seconds:7.3f} s  error {error:.10f}  {seconds / found['ours'][0]:5.1f} times ours")


if __name__ == "__main__":
    main()
