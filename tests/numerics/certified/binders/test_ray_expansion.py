"""Expansions of random terms contain the terms' values all along their rays."""

import random
from fractions import Fraction

import pytest

from boundcheck.numerics.certified.arb import arb, precision
from boundcheck.numerics.certified.binders.ray_expansion import Expander
from boundcheck.numerics.certified.binders.ray_series import NoExpansionError, Ray
from boundcheck.numerics.certified.binders.tails import width
from boundcheck.numerics.certified.binders.work import allowance
from boundcheck.numerics.certified.enclosure import enclose
from boundcheck.numerics.certified.interval import Interval
from boundcheck.theory.formula.reader import read_term
from boundcheck.theory.terms.term import PI, call, num, sym

T = sym("t")
LEAVES = [T, T, T, 1 / T, 1 / T, call("log", T), PI, num(1), num(-2), num(Fraction(1, 3)), sym("a")]
UNARY = "exp log sqrt sin cos tan atan asin sinh cosh tanh abs floor ceiling gamma factorial loggamma erf erfc zeta"
BINARY = ["add", "add", "mul", "div", "div", "pow", "min", "max", "binomial", "besselk", "besseli"]


def random_term(rng, depth):
    if depth == 0:
        return rng.choice(LEAVES)
    a, b = random_term(rng, depth - 1), random_term(rng, rng.randrange(depth))
    if rng.random() < 0.45:
        return call(rng.choice(UNARY.split()), a if rng.random() < 0.7 else -a)
    return call(rng.choice(BINARY), *rng.sample([a, b], 2))


def value_of(expansion, t):
    ray, log = expansion.ray, arb(t).log()
    parts = [(order, Interval.of(arb(c))) for order, c in expansion.terms.items()] + expansion.slacks
    return sum((c * Interval.of(ray.value(expansion.rate, order, log)) for order, c in parts), Interval.of(0))


def check_random_terms(seed, count):
    rng, expanded = random.Random(seed), 0
    for _ in range(count):
        term, start, discrete = random_term(rng, rng.randint(1, 3)), rng.choice([8, 50]), rng.random() < 0.3
        box = {"a": Interval.of(rng.choice([Fraction(-7, 10), Fraction(5, 2), 0]))}
        with precision(128), allowance(10**7):
            try:
                expansion = Expander(Ray(start, rng.choice([2, 5])), "t", box, discrete)(term)
            except NoExpansionError:
                continue
            expanded += 1
            for t in (start, start + 1, 3 * start + 2, 40 * start):
                exact = enclose(term, {**box, "t": Interval.of(t)})  # It would raise where the term is undefined.
                assert 0 in (exact - value_of(expansion, t)).signs, (term, start, t)
                assert 0 in (exact - expansion.range).signs, (term, start, t)
    return expanded


def test_random_terms_lie_in_their_expansions():
    assert check_random_terms(0, 600) > 250


@pytest.mark.parametrize(
    "text", ["t^2*(1 - cos(1/t))", "(1 + 1/t)^t", "gamma(t + 1/2)/(gamma(t)*sqrt(t))", "tan(pi/2 - 1/t)/t"]
)
def test_cancellation_leaves_a_narrow_range(text):
    with precision(128), allowance(10**6):
        assert width(Expander(Ray(2**20, 5), "t", {})(read_term(text)).range) < 1e-5


@pytest.mark.parametrize("text", ["log(sin(t))", "1/cos(t)", "sqrt(100 - t)", "(-1)^t", "1/(t - 20)"])
def test_a_term_that_is_undefined_somewhere_has_none(text):
    with precision(128), allowance(10**6), pytest.raises(NoExpansionError):
        Expander(Ray(8, 5), "t", {})(read_term(text))


@pytest.mark.parametrize("text", ["t*exp(-t) + log(t)^8*exp(-1.01*t)", "t^(1 + a) + log(t)^6/t^a", "atan(t^a)"])
def test_parts_that_cannot_be_ordered_on_the_ray(text):
    term, box = read_term(text), {"a": Interval(arb(-1), arb(1))}
    with precision(128), allowance(10**6):
        expansion = Expander(Ray(8, 4), "t", box)(term)
        for a in (-1, 0, 1):
            assert 0 in (enclose(term, {"a": Interval.of(a), "t": Interval.of(8)}) - value_of(expansion, 8)).signs
