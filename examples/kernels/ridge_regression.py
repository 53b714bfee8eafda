"""Compress a kernel ridge regression with 16 outputs from 1,500 points to 64 shared nodes.

Run it with Python. It writes no files.
"""

import numpy as np
from scipy.spatial.distance import cdist

from boundcheck.verify import KernelModel, approximate_kernel

POINTS, OUTPUTS, NODES, RIDGE = 1500, 16, 64, 0.1


def kernel(x: np.ndarray, t: np.ndarray) -> np.ndarray:
    return np.exp(-cdist(x, t, "sqeuclidean") / 0.08)


generator = np.random.default_rng(0)
points = generator.random((POINTS, 2))
observed = np.sin(points @ generator.normal(0, 4, (2, OUTPUTS))) + generator.normal(0, 0.1, (POINTS, OUTPUTS))
coefficients = np.linalg.solve(kernel(points, points) + RIDGE * np.eye(POINTS), observed)

small = approximate_kernel(KernelModel.of("exp(-r^2/0.08)", points, coefficients), NODES)
print(small)

# Nyström's method solves the same regression among the sections at some points drawn uniformly.
landmarks = generator.choice(points, NODES, replace=False)
sections = kernel(points, landmarks)
refitted = np.linalg.solve(sections.T @ sections + RIDGE * kernel(landmarks, landmarks), sections.T @ observed)
error = small.error_of(landmarks, refitted)
print(f"\nUniform Nyström sampling with {NODES} nodes errs by about {float(error.lo):.3g},")
print(f"which is {float(error.lo / small.error.hi):.0f} times as much.")
