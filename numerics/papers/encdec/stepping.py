"""From continuous to discrete time, on NumPy arrays or torch tensors."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from ....theory.errors import InputError
from ...certified.array import Array

_TAYLOR_TERMS = 14


def expm1(matrix: Array) -> Array:
    """exp(A) - I, for a matrix or a batch. Squaring the difference keeps the accuracy that squaring exp(A) loses."""
    halvings = max(0, math.frexp(abs(matrix).sum(-1).max().item())[1] + 1)
    small = result = matrix / 2.0**halvings
    for k in range(_TAYLOR_TERMS, 1, -1):
        result = small + small @ result / k
    for _ in range(halvings):
        result = 2 * result + result @ result
    return result


def check_step(dt: float | Fraction) -> None:
    if not 1e-12 <= dt <= 1e12:
        raise InputError(f"the time step must be between 1e-12 and 1e12, not {dt}")


def discretised(matrices: Mapping[str, Array], dt: float, library: Any) -> dict[str, Array]:
    """The matrices of (131) that give exactly the outputs of (2) for an input held constant over each step."""
    check_step(dt)
    w, v = matrices["W"], matrices["V"]
    encoder, decoder = expm1(w * dt), expm1(v * dt)
    return {
        **matrices,
        "W": encoder + library.diag(library.ones_like(w[0])),
        "U": library.linalg.solve(w, encoder @ matrices["U"]),
        "V": decoder + library.diag(library.ones_like(v[0])),
    }
