"""Screening generated targets for the worst error/bound ratio: batched torch beside a NumPy/SciPy loop.

Both sides get the same targets, the same quadrature and the same precomputed basis, in float64. The run fails if their
ratios differ.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import scipy.linalg
import torch

from boundcheck.numerics.papers.encdec.families.batch import quadrature
from boundcheck.numerics.papers.encdec.families.mixture_gamma import time_grid
from boundcheck.numerics.search.device import CPU, torch_device
from boundcheck.numerics.search.floats import numpy_function
from boundcheck.numerics.search.screening import batch_rows, scores
from boundcheck.theory.papers.encdec.rates import repaired_rank_theorem, repaired_width_theorem
from boundcheck.theory.terms.claim import Claim
from boundcheck.theory.terms.term import substitute
from boundcheck.verify.papers.encdec.screened_families import GAMMA_GRID, Family, model_screen

ALPHA, WIDTH, NODES = 2, 8, 32
THEOREMS = {"Theorem 4.2": (repaired_width_theorem(), WIDTH), "Theorem 4.3": (repaired_rank_theorem(), 1)}


def derivatives(modes: np.ndarray, times: np.ndarray, order: int) -> list[np.ndarray]:
    """Of the real or imaginary part of exp(z x); one row for each mode."""
    z = 1j * modes[:, 1:2] - modes[:, :1]
    waves = np.exp(z * times) * np.where(modes[:, 2:3].round(), -1j, 1)
    return [(z**k * waves).real for k in range(order + 1)]


def looped(theorem: Claim, rank: int, points: np.ndarray) -> np.ndarray:
    nodes, roots, states = (constant.on(CPU).numpy() for constant in quadrature(NODES))
    times, states, grid = -(ALPHA + 1) * np.log(nodes), states[:WIDTH], time_grid(*GAMMA_GRID)
    growth, scale = np.exp(grid), roots / nodes
    sizes = {"alpha": ALPHA, "beta": 1, "d": 1, "m_E": WIDTH, "m_D": WIDTH}
    errors, gammas, tails = np.zeros((3, len(points)))
    for i, point in enumerate(points):
        sides, weights = point[:-4].reshape(2, 2, -1), point[-4:].reshape(2, 2)
        first, second = ([f * growth for f in derivatives(side, grid, ALPHA)] for side in sides)
        pairs = ((f, g) for k, f in enumerate(first) for g in second[: ALPHA + 1 - k])
        gammas[i] = max(np.abs(f.T @ weights @ g).max() for f, g in pairs)
        f, g = (derivatives(side, times, 0)[0] * scale for side in sides)
        coefficients = (states @ f.T) @ weights @ (g @ states.T)
        if rank < WIDTH:
            left, values, right = scipy.linalg.svd(coefficients, check_finite=False)
            coefficients = left[:, :rank] * values[:rank] @ right[:rank]
            core = np.linalg.qr(f.T, mode="r") @ weights @ np.transpose(np.linalg.qr(g.T, mode="r"))
            tails[i] = np.square(scipy.linalg.svdvals(core, check_finite=False)[rank:]).sum()
        errors[i] = (ALPHA + 1) ** 2 * roots @ np.abs(f.T @ weights @ g - states.T @ coefficients @ states) @ roots
    return errors / numpy_function(substitute(theorem.statement[0].rhs, sizes))({"gamma": gammas, "tail": tails})[0]


def timed(work: Callable[[], np.ndarray]) -> tuple[float, np.ndarray]:
    start = time.perf_counter()
    ratios = work()
    return time.perf_counter() - start, ratios


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--targets", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--device", choices=["auto", "cpu", "cuda"], default="auto")
    options = parser.parse_args()
    device = torch_device(options.device)
    print(
        f"{options.targets:,} targets on {device}, {torch.get_num_threads()} threads, median of {options.rounds} rounds"
    )
    for name, (theorem, rank) in THEOREMS.items():
        family = model_screen(theorem, Family(ALPHA, WIDTH, WIDTH, rank, NODES))
        points = np.random.default_rng(0).uniform(family.lower, family.upper, (options.targets, len(family.lower)))

        def batched(family=family, points=points) -> np.ndarray:  # noqa: ANN001
            rows = torch.as_tensor(points, device=device)
            return (
                torch.cat([scores(family.ratio, part) for part in rows.split(batch_rows(family.ratio, rows))])
                .cpu()
                .numpy()
            )

        batched()
        rounds = [(timed(partial(looped, theorem, rank, points)), timed(batched)) for _ in range(options.rounds)]
        (_, expected), (_, found) = rounds[0]
        np.testing.assert_allclose(found, expected, rtol=1e-6)
        loop, ours = (statistics.median(seconds for seconds, _ in side) for side in zip(*rounds, strict=True))
        print(f"{name}: loop {loop:.2f} s, torch {ours:.3f} s, ratio {loop / ours:.1f}; worst {found.max():.3g}")


if __name__ == "__main__":
    main()
