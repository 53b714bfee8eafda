"""`boundcheck kernel` on fitted kernel ridge regressions, beside uniform Nyström sampling with as many nodes.

Each has 1,500 uniform points and 16 noisy plane waves as outputs. Errors are certified distances from the full model,
over the box. Nyström's is the median of nine draws, each with the better of two sets of coefficients: those of the
regression on its nodes, and the least-squares fit to the full model. `--seed` draws other data.
"""

import argparse
import time
from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import cdist

from boundcheck.numerics.certified.array import Array
from boundcheck.numerics.search.threads import one_thread
from boundcheck.verify import KernelModel, approximate_kernel

POINTS, OUTPUTS, NOISE, DRAWS = 1500, 16, 0.1, 9
# The dimension, the kernel as a formula and as a function of r, the ridge, and the numbers of nodes.
MODELS: list[tuple[int, str, Callable[[Array], Array], float, tuple[int, ...]]] = [
    (1, "1/(1 + 25*r^2)", lambda r: 1 / (1 + 25 * r**2), 0.1, (16,)),
    (2, "exp(-r^2/0.08)", lambda r: np.exp(-(r**2) / 0.08), 0.1, (32, 64, 128)),
    (2, "exp(-2*r)", lambda r: np.exp(-2 * r), 1.0, (64,)),
    (3, "exp(-r^2/0.3)", lambda r: np.exp(-(r**2) / 0.3), 0.1, (128,)),
    (6, "exp(-r^2/2)", lambda r: np.exp(-(r**2) / 2), 0.1, (128,)),
]


def compare(dimension: int, formula: str, profile: Callable[[Array], Array], ridge: float, n: int, seed: int) -> str:
    generator = np.random.default_rng(seed)
    points = generator.random((POINTS, dimension))
    waves = generator.normal(0, 6 / dimension**0.5, (dimension, OUTPUTS))
    observed = np.sin(points @ waves + generator.uniform(0, 6, OUTPUTS)) + generator.normal(0, NOISE, (POINTS, OUTPUTS))
    gram = profile(cdist(points, points))
    coefficients = np.linalg.solve(gram + ridge * np.eye(POINTS), observed)
    start = time.process_time()
    small = approximate_kernel(KernelModel.of(formula, points, coefficients), n, seed=seed, device="cpu")
    seconds = time.process_time() - start

    probes = np.vstack([points, generator.uniform(*np.transpose(small.domain), (2000, dimension))])
    full = profile(cdist(probes, points)) @ coefficients

    def nystrom() -> tuple[float, Array, Array]:
        chosen = generator.choice(POINTS, n, replace=False)
        values, vectors = np.linalg.eigh(gram[np.ix_(chosen, chosen)])
        penalty = (vectors * np.sqrt(ridge * values.clip(0))).T
        regression = np.vstack([gram[:, chosen], penalty]), np.vstack([observed, np.zeros((n, OUTPUTS))])
        fits = [np.linalg.lstsq(*system)[0] for system in (regression, (gram[:, chosen], full[:POINTS]))]
        errors = [abs(profile(cdist(probes, points[chosen])) @ fit - full).max() for fit in fits]
        return min(errors), points[chosen], fits[int(np.argmin(errors))]

    _, nodes, fit = sorted((nystrom() for _ in range(DRAWS)), key=lambda drawn: drawn[0])[DRAWS // 2]
    ours, theirs = ([float(error.lo), float(error.hi)] for error in (small.error, small.error_of(nodes, fit)))
    return (
        f"d = {dimension}, {formula:15} n = {n:3}: [{ours[0]:.2e}, {ours[1]:.2e}] in {seconds:4.1f} s; "
        f"Nyström [{theirs[0]:.2e}, {theirs[1]:.2e}]; ratio of upper ends {theirs[1] / ours[1]:.3g}"
    )


@one_thread()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    seed = parser.parse_args().seed
    for dimension, formula, profile, ridge, counts in MODELS:
        for n in counts:
            print(compare(dimension, formula, profile, ridge, n, seed), flush=True)


if __name__ == "__main__":
    main()
