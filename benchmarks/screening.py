"""Screening generated targets for the worst error/bound ratio: batched torch beside a NumPy/SciPy loop.

Both sides get the same targets, the same quadrature and the same precomputed basis, in float64. The run fails if their
ratios differ.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial
from math import comb, perm

import numpy as np
import scipy.linalg
import torch

from boundcheck.numerics.papers.encdec.families.batch import SCREENING_NODES, quadrature
from boundcheck.numerics.search.device import torch_device
from boundcheck.numerics.search.floats import numpy_function
from boundcheck.numerics.search.screening import scores
from boundcheck.theory.papers.encdec.rates import repaired_rank_theorem, repaired_width_theorem
from boundcheck.theory.terms.claim import Claim
from boundcheck.theory.terms.term import substitute
from boundcheck.verify.papers.encdec.screens import screen

ALPHA, WIDTH = 2, 8
THEOREMS = {"Theorem 4.2": (repaired_width_theorem(), WIDTH), "Theorem 4.3": (repaired_rank_theorem(), 1)}


def derivatives(modes: np.ndarray, times: np.ndarray) -> list[np.ndarray]:
    """Of the real or imaginary part of x^power exp(z x), by Leibniz's rule; one row for each mode."""
    found = np.empty((ALPHA + 1, len(modes), len(times)))
    for row, (rate, power, frequency, odd) in enumerate(modes.tolist()):
        z, power = complex(-rate, frequency), round(power)
        wave = np.exp(z * times) * (-1j if round(odd) else 1)
        for k in range(ALPHA + 1):
            terms = (
                comb(k, j) * perm(power, j) * z ** (k - j) * times ** (power - j) for j in range(min(k, power) + 1)
            )
            found[k, row] = (sum(terms) * wave).real
    return list(found)


def looped(theorem: Claim, rank: int, points: np.ndarray) -> np.ndarray:
    times, lengths, measure, states = quadrature(SCREENING_NODES, ALPHA, WIDTH)
    growth, project, root = np.exp(times), measure[:, None] * states, np.sqrt(measure)
    sizes = {"alpha": ALPHA, "beta": 1, "d": 1, "m_E": WIDTH, "m_D": WIDTH}
    errors, gammas, tails = np.zeros((3, len(points)))
    for i, products in enumerate(points.reshape(len(points), -1, 9)):
        first = [products[:, :1] * f for f in derivatives(products[:, 1:5], times)]
        second = derivatives(products[:, 5:], times)
        pairs = ((f, g) for k, f in enumerate(first) for g in second[: ALPHA + 1 - k])
        gammas[i] = max(np.abs((f * growth).T @ (g * growth)).max() for f, g in pairs)
        coefficients = (first[0] @ project).T @ (second[0] @ project)
        if rank < WIDTH:
            left, values, right = scipy.linalg.svd(coefficients, check_finite=False)
            coefficients = left[:, :rank] * values[:rank] @ right[:rank]
            f, g = (np.linalg.qr((side[0] * root).T, mode="r") for side in (first, second))
            tails[i] = np.square(scipy.linalg.svdvals(f @ g.T, check_finite=False)[rank:]).sum()
        errors[i] = lengths @ np.abs(first[0].T @ second[0] - states @ coefficients @ states.T) @ lengths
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
        family = screen(theorem, ALPHA, WIDTH, rank)
        points = np.random.default_rng(0).uniform(family.lower, family.upper, (options.targets, len(family.lower)))

        def batched(family=family, points=points) -> np.ndarray:  # noqa: ANN001
            return scores(family.ratio, torch.as_tensor(points, device=device)).cpu().numpy()

        batched()
        rounds = [(timed(partial(looped, theorem, rank, points)), timed(batched)) for _ in range(options.rounds)]
        (_, expected), (_, found) = rounds[0]
        np.testing.assert_allclose(found, expected, rtol=1e-6)
        loop, ours = (statistics.median(seconds for seconds, _ in side) for side in zip(*rounds, strict=True))
        print(f"{name}: loop {loop:.2f} s, torch {ours:.3f} s, ratio {loop / ours:.1f}; worst {found.max():.3g}")


if __name__ == "__main__":
    main()
