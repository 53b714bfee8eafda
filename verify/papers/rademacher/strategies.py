"""Hypothesis strategies for instances that meet the hypotheses of the Rademacher paper's theorems."""

from fractions import Fraction

import numpy as np
from hypothesis import strategies as st

from ....numerics.papers.rademacher.finite import Finite
from .instances import Block, Digits, Scattered, Triple


def _tenths(least: int, most: int) -> st.SearchStrategy[Fraction]:
    return st.integers(least, most).map(lambda tenths: Fraction(tenths, 10))


def _formulas(template: str, *parameters: st.SearchStrategy[object]) -> st.SearchStrategy[str]:
    return st.builds(template.format, *parameters)


def definite_kernels() -> st.SearchStrategy[str]:
    """Positive semidefinite on [0, 1], and largest on the diagonal."""
    return st.one_of(
        _formulas("exp(-((x - t)/({}))^2)", _tenths(1, 15)),
        _formulas("exp(-abs(x - t)/({}))", _tenths(2, 15)),
        _formulas("1/(1 + ((x - t)/({}))^2)", _tenths(3, 15)),
        _formulas("({} + x*t)^{}", _tenths(0, 10), st.integers(1, 3)),
        _formulas("cos({}*(x - t))", st.integers(1, 12)),
    )


def kernels() -> st.SearchStrategy[str]:
    """Continuous on [0, 1]: also sign-changing and unsymmetric ones."""
    return st.one_of(
        definite_kernels(),
        _formulas("1 - 2*exp(-((x - t)/({}))^2)", _tenths(1, 5)),
        _formulas("sin({}*x*t + {})", st.integers(1, 12), _tenths(0, 30)),
    )


def densities() -> st.SearchStrategy[str]:
    return st.one_of(
        _formulas("{} + {}*t^{}", _tenths(0, 10), _tenths(1, 60), st.integers(0, 3)),
        _formulas("exp({}*t)", st.integers(-4, 2)),
        _formulas("1 + cos({}*t)", st.integers(1, 9)),
    )


def sign_weights() -> st.SearchStrategy[str]:
    """They take only the values 1 and -1, and jump at multiples of 1/4."""
    return st.sampled_from(["1", "-1", "(-1)^floor(2*t)", "(-1)^floor(4*t)"])


def weights() -> st.SearchStrategy[str]:
    """Within [-1, 1]."""
    return st.one_of(
        _formulas("cos({}*t + {})", st.integers(0, 12), _tenths(0, 60)),
        _formulas("({})*(2*t - 1)^{}", _tenths(-10, 10), st.integers(0, 3)),
        sign_weights(),
    )


def triples(
    kernel: st.SearchStrategy[str] | None = None,
    weight: st.SearchStrategy[str] | None = None,
    most_components: int = 4,
    most_nodes: int = 48,
) -> st.SearchStrategy[Triple]:
    """A kernel, a density and weights on [0, 1] that meet the hypotheses of Theorem 4.7."""
    chosen = st.lists(weights() if weight is None else weight, min_size=1, max_size=most_components).map(tuple)
    return st.builds(Triple, kernels() if kernel is None else kernel, densities(), chosen, st.integers(1, most_nodes))


def rows(count: int, length: int, entries: st.SearchStrategy[int]) -> st.SearchStrategy[tuple[tuple[int, ...], ...]]:
    return st.tuples(*[st.tuples(*[entries] * length)] * count)


def _odds(points: int) -> st.SearchStrategy[tuple[int, ...]]:
    return st.tuples(*[st.integers(1, 5)] * points)


def finite_problems(
    halves: tuple[int, ...] = (2, -2, 0, 1, -1), most_components: int = 6, most_points: int = 4
) -> st.SearchStrategy[Finite]:
    """Small enough to enumerate. The weights take the values `halves`/2."""

    def of_size(size: tuple[int, int]) -> st.SearchStrategy[Finite]:
        points, components = size
        kernel, chosen = rows(points, points, st.integers(-3, 3)), rows(components, points, st.sampled_from(halves))
        return st.builds(Finite, kernel, _odds(points), st.integers(1, 4), chosen)

    return st.tuples(st.integers(2, most_points), st.integers(1, most_components)).flatmap(of_size)


def gram_problems(ridge: int, unit: int, sizes: st.SearchStrategy[int]) -> st.SearchStrategy[Finite]:
    """The kernel is a Gram matrix that is not zero, plus `ridge` times the identity, over `unit`."""

    def gram(vectors: tuple[tuple[int, ...], ...]) -> tuple[tuple[int, ...], ...]:
        kernel = np.array(vectors) @ np.array(vectors).T + ridge * np.eye(len(vectors), dtype=int)
        return tuple(map(tuple, kernel.tolist()))

    def of_size(points: int) -> st.SearchStrategy[Finite]:
        kernel = rows(points, 2, st.integers(-3, 3)).filter(np.any).map(gram)
        return st.builds(Finite, kernel, _odds(points), st.integers(1, 5), unit=st.just(unit))

    return sizes.flatmap(of_size)


def digit_problems() -> st.SearchStrategy[Digits]:
    return st.builds(Digits, st.integers(1, 256), st.integers(0, 24).map(lambda power: 2**power))


def risks() -> st.SearchStrategy[Fraction]:
    return st.integers(1, 40).map(lambda power: Fraction(2, 3) ** power)


def block_problems() -> st.SearchStrategy[Block]:
    return st.builds(Block, st.integers(1, 96), st.integers(1, 16).map(lambda parts: Fraction(parts, 32)), risks())


def policy_runs() -> st.SearchStrategy[dict[str, object]]:
    """For the linear-quadratic problem: how its policies are approximated, and where it starts."""
    return st.fixed_dictionaries(
        {
            "method": st.sampled_from(["iid", "iid", "best"]),
            "n": st.integers(1, 64),
            "seed": st.integers(0, 999),
            "x1": _tenths(-10, 10),
            "x2": _tenths(-10, 10),
        }
    )


def bessel_points() -> st.SearchStrategy[dict[str, object]]:
    """A dimension, a higher order, and a radius."""
    orders = st.tuples(st.integers(1, 10), st.integers(1, 6), _tenths(1, 40))
    return orders.map(lambda drawn: {"d": drawn[0], "r": drawn[0] + drawn[1], "rho": drawn[2]})


def deviation_problems() -> st.SearchStrategy[object]:
    return block_problems() | st.fixed_dictionaries({"class": finite_problems(most_components=1), "delta": risks()})


def scalar_problems() -> st.SearchStrategy[Finite]:
    """The one weight is the sign of lambda."""
    return finite_problems(halves=(2, -2), most_components=1)


def scalar_means() -> st.SearchStrategy[object]:
    scattered = st.builds(lambda n, more: Scattered(n, n * more), st.integers(2, 1024), st.integers(1, 64))
    return scalar_problems() | scattered


def mean_problems() -> st.SearchStrategy[object]:
    return digit_problems() | finite_problems() | triples()


def trace_problems() -> st.SearchStrategy[object]:
    """Semidefinite kernels; the finite ones are too small to meet the eigenvalue condition."""
    finite = gram_problems(ridge=0, unit=200, sizes=st.integers(1, 4))
    return finite | triples(definite_kernels(), st.just("1"), most_components=1)
