"""Hypothesis strategies for targets that meet the hypotheses of Theorems 4.2 and 4.3, and for what is asked of them."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

from hypothesis import strategies as st
from hypothesis.strategies import SearchStrategy

from ....numerics.papers.encdec.families.mixture import Mixture, Mode, with_spectrum

Case = dict[str, Any]
MAX_PRODUCTS, MAX_POWER = 3, 2


def composite(drawing: Callable[..., Any]) -> Callable[..., SearchStrategy[Any]]:
    """`st.composite`, under the function's own name, so that a check which holds it can be pickled."""
    strategy = st.composite(drawing)
    strategy.__qualname__ = drawing.__qualname__
    return strategy


def rationals(low: int | Fraction, high: int | Fraction, denominator: int = 4) -> SearchStrategy[Fraction]:
    """Multiples of 1/denominator. Unlike `st.fractions`, they move in steps that a steered search can climb."""
    return st.integers(int(low * denominator), int(high * denominator)).map(lambda n: Fraction(n, denominator))


def magnitudes() -> SearchStrategy[Fraction]:
    """Powers of ten, which show up a bound that scales wrongly."""
    return st.integers(-3, 3).map(lambda exponent: Fraction(10) ** exponent)


def modes(oscillating: bool = True) -> SearchStrategy[Mode]:
    """A power times an exponential, which may also oscillate."""
    rates, powers = rationals(Fraction(5, 4), 4), st.integers(0, MAX_POWER)
    plain = st.builds(Mode, rates, powers)
    waves = st.builds(Mode, rates, powers, rationals(Fraction(1, 4), 2), st.booleans())
    return plain | waves if oscillating else plain


@composite
def mixtures(draw: st.DrawFn, min_products: int = 1, max_alpha: int = 3, oscillating: bool = True) -> Mixture:
    """Sums of products of modes, with weights of either sign, at any amplitude and on any time scale."""
    weights = st.sampled_from([Fraction(n, 4) for n in (4, -4, 3, -3, 2, -2, 1, -1)])
    product = st.tuples(weights, modes(oscillating), modes(oscillating))
    distinct = (lambda item: item[1], lambda item: item[2])
    products = draw(st.lists(product, min_size=min_products, max_size=MAX_PRODUCTS, unique_by=distinct))
    amplitude, alpha, beta = draw(magnitudes()), draw(st.integers(1, max_alpha)), draw(magnitudes())
    return Mixture(tuple((amplitude * weight, f, g) for weight, f, g in products), alpha, beta)


def spectra(min_rank: int = 2) -> SearchStrategy[list[Fraction]]:
    """Distinct singular values, largest first."""
    values = st.lists(rationals(Fraction(1, 16), 1, 16), min_size=min_rank, max_size=MAX_PRODUCTS, unique=True)
    return values.map(lambda found: sorted(found, reverse=True))


def prescribed_spectra() -> SearchStrategy[Mixture]:
    """Targets whose transformed kernel is a polynomial with chosen singular values."""
    return st.builds(with_spectrum, spectra(), st.integers(1, 2), magnitudes())


def targets(min_rank: int = 1) -> SearchStrategy[Mixture]:
    """Every kind. `target.rho()` is the formula, and `target.alpha` and `target.beta` go with it."""
    return st.one_of(mixtures(min_rank, oscillating=False), mixtures(min_rank), prescribed_spectra())


@composite
def derivative_cases(draw: st.DrawFn) -> Case:
    target, points = draw(targets()), rationals(Fraction(1, 16), 1, 16)
    k = draw(st.integers(0, target.alpha))
    return {"rho": target, "k": k, "l": draw(st.integers(0, target.alpha - k)), "u": draw(points), "v": draw(points)}


@composite
def spectrum_cases(draw: st.DrawFn) -> Case:
    values = draw(spectra())
    sigmas = {f"sigma_{n}": value for n, value in enumerate(values, 1)}
    return {**sigmas, "alpha": draw(st.integers(1, 3)), "N": draw(st.integers(0, len(values) - 1))}


@composite
def perturbation_cases(draw: st.DrawFn) -> Case:
    """The second kernel is the first with new weights, or is unrelated to it."""
    first = draw(targets())
    reweighted = tuple((weight * draw(rationals(-2, 2)), f, g) for weight, f, g in first.products)
    second = draw(st.just(reweighted) | mixtures().map(lambda other: other.products))
    return {"rho": first, "other": replace(first, products=second), "k": draw(st.integers(1, MAX_PRODUCTS))}


def approximation_cases() -> SearchStrategy[Case]:
    """A target, the size m of an approximation to it, and the index of a singular value."""
    return st.fixed_dictionaries({"rho": targets(), "m": st.integers(1, 10), "k": st.integers(1, MAX_PRODUCTS)})


def sign_changing_cases() -> SearchStrategy[Case]:
    rates = rationals(Fraction(1, 2), 4)
    return st.fixed_dictionaries({"a": rates, "b": rates, "z": rationals(Fraction(1, 8), 1, 8)})


def polynomial_cases() -> SearchStrategy[Case]:
    coefficients = st.lists(st.integers(-9, 9), min_size=2, max_size=9)
    return st.fixed_dictionaries({"chebyshev": coefficients, "n": st.integers(1, 6), "alpha": st.integers(1, 4)})
