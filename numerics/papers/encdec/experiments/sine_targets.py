"""Targets R(u, v) = sum of sigma_n * 2 sin(n pi u) sin(n pi v), from appendix E.2, and their least-squares fits."""

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy.special import roots_legendre

TERMS = 50
_NODES = 256


def power_spectrum(exponent: float, rank: int) -> np.ndarray:
    """sigma_n = n^-exponent up to the rank, then zeros."""
    orders = np.arange(1.0, TERMS + 1)
    return np.where(orders <= rank, orders**-exponent, 0)


def sine_modes(points: np.ndarray) -> np.ndarray:
    return np.sqrt(2) * np.sin(np.pi * np.outer(points, np.arange(1, TERMS + 1)))


def eckart_young_floor(spectrum: np.ndarray, rank: int) -> float:
    """The least L2 error of any kernel of this rank."""
    return float(np.linalg.norm(spectrum[rank:]))


def least_squares_errors(spectrum: np.ndarray, width: int, longest_code: int) -> list[float]:
    """For N = 1, 2, ..., the L2 error of the best sum of N products of polynomials in span(u, ..., u^width)."""
    nodes, weights = roots_legendre(_NODES)
    points, root_weights = (nodes + 1) / 2, np.sqrt(weights / 2)[:, None]
    modes = root_weights * sine_modes(points)
    target = modes * spectrum @ modes.T
    basis = np.linalg.qr(root_weights * points[:, None] * legvander(nodes, width - 1)).Q
    left, values, right = np.linalg.svd(basis.T @ target @ basis)
    left, right = basis @ left * values, right @ basis.T
    return [float(np.linalg.norm(target - left[:, :size] @ right[:size])) for size in range(1, longest_code + 1)]
