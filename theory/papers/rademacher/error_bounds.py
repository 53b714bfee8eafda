"""The paper's error bounds and node counts, with explicit constants.

R is the Rademacher complexity (2.3) for the law |lambda|/||lambda||, `mass` is ||lambda||, and tau bounds the kernel.
"""

from typing import Any

from sympy import Integer, Max, Mul, Pow, Symbol, log, sqrt, symbols

n, k, d = symbols("n k d", integer=True, positive=True)
mass, tau, delta, epsilon = symbols("mass tau delta epsilon", positive=True)
R = Symbol("R", nonnegative=True)
error = Symbol("error", real=True)

# The least constant for which Theorem 4.5 holds. It serves Theorems 4.1 and 4.7 too.
SHARP = 2 + 1 / sqrt(2)
SCALAR_CONSTANT = Integer(2)
LEVEL = log(1 / delta)


def _as_written(*factors: Any) -> Any:
    """Their product, which SymPy does not rearrange, so that it prints as in the paper."""
    return Mul(*factors, evaluate=False)


def _root(level: Any) -> Any:
    ratio = Pow(_as_written(R + tau, Pow(2 * tau, -1, evaluate=False)), 2, evaluate=False)
    return sqrt(_as_written(Max(ratio, level, evaluate=False), 1 / n), evaluate=False)


def scalar_bound(constant: Any = SCALAR_CONSTANT) -> Any:
    """(4.1)."""
    return _as_written(constant, mass, R + tau, 1 / sqrt(n))


def deviation_bound(constant: Any = SHARP, level: Any = LEVEL) -> Any:
    """(4.10), where `level` is ln(1/delta)."""
    return _as_written(2, tau, constant, _root(level))


def shared_bound(constant: Any = SHARP) -> Any:
    """(4.18)."""
    return _as_written(2, tau, constant, mass, _root(log(k)))


def scalar_nodes(constant: Any = SHARP) -> Any:
    """(4.3), for one component."""
    return (constant * (R + tau) * mass / epsilon) ** 2


def shared_nodes(constant: Any = SHARP) -> Any:
    """(4.24)."""
    return (constant * mass / epsilon) ** 2 * Max((R + tau) ** 2, 4 * tau**2 * log(k), evaluate=False)


# With our constants. The proofs in `theorems.toml` and the sampled checks both read these.
SCALAR_BOUND, DEVIATION_BOUND = scalar_bound(), deviation_bound()
SHARED_BOUND, SHARED_NODES = shared_bound(), shared_nodes()
SHARED_DEVIATION = deviation_bound(level=log(k))  # For a density of mass 1.
# The mean error of the proof's own construction, by symmetrisation and a sub-Gaussian maximum.
IID_BOUND = mass * (2 * R + tau * sqrt(2 * log(k))) / sqrt(n)
# Not in the paper: some nodes and signs do this well for every k.
UNIFORM_CONSTANT = Integer(4)
UNIFORM_BOUND = UNIFORM_CONSTANT * mass * R / sqrt(n)
