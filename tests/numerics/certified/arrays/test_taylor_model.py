"""Taylor models contain the term's values, and are tight."""

import random
from fractions import Fraction

import numpy as np
import pytest

from boundcheck.numerics.certified.arb import arb, precision
from boundcheck.numerics.certified.arrays.interval_arrays import Intervals
from boundcheck.numerics.certified.arrays.model_functions import taylor_models
from boundcheck.numerics.certified.arrays.taylor_model import basis_for
from boundcheck.numerics.certified.balls import ball_program
from boundcheck.theory.formula.reader import read_term
from boundcheck.theory.terms.operations import FUNCTIONS
from boundcheck.theory.terms.term import PI, call, num, sym

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
BOXES = 4


def random_term(rng, names, depth):
    if not depth:
        return sym(rng.choice(names)) if rng.random() < 0.8 else rng.choice([num(Fraction(rng.randint(1, 9), 4)), PI])
    a, b, kind = random_term(rng, names, depth - 1), random_term(rng, names, rng.randrange(depth)), rng.random()
    if kind < 0.5:
        return rng.choice([a + b, a - b, a * b, a / b])
    if kind < 0.6:
        return a ** rng.choice([2, 3, 0, -1, 70, Fraction(1, 3), Fraction(-3, 2), b])
    op = rng.choice(list(FUNCTIONS))
    if op in ("polygamma", "zeta", "besseli", "besselj", "besselk"):
        a, b = 3 * call("atan", a), num(1)
    return call(op, a) if FUNCTIONS[op] == 1 else call(op, b, a)


def model_of(term, lo, hi, order):
    boxes = {name: Intervals(np.array(a, float), np.array(b, float)) for name, a, b in zip("xyz", lo, hi, strict=False)}
    return taylor_models([term], boxes, basis_for(len(boxes), order))[0], boxes


def polynomial_at(model, boxes, column, point):
    scaled = [(point[name] - box.middle[column]) / box.radius[column] for name, box in boxes.items()]
    coefficients = model.padded(len(model.basis.degrees), BOXES)[:, column]
    monomials = ([t for t, n in zip(scaled, row, strict=True) for _ in range(n)] for row in model.basis.exponents.T)
    return sum(np.prod([arb(c), *factors]) for c, factors in zip(coefficients, monomials, strict=True))


@pytest.mark.parametrize("dimension, order", [(1, 8), (2, 5), (3, 3)])
def test_random_terms_stay_inside_their_models(dimension, order):
    rng, names, checked = random.Random(dimension), "xyz"[:dimension], 0
    for _ in range(120):
        term = random_term(rng, names, rng.randint(1, 3))
        lo = np.array([[rng.choice([0, 1, rng.uniform(-3, 3)]) for _ in range(BOXES)] for _ in names], float)
        hi = lo + [10 ** rng.choice([0.5, -0.5, -2, -12]) for _ in range(BOXES)]
        model, boxes = model_of(term, lo, hi, order)
        span = model.tightened().span
        facts = zip(*np.broadcast_arrays(span.lo, span.hi, model.remainder, model.is_positive(), lo[0]), strict=True)
        for j, (least, most, remainder, positive, _) in enumerate(facts):
            with precision(200):
                ends = zip(names, lo[:, j], hi[:, j], strict=True)
                point = {name: arb(rng.choice([a, b, a / 2 + b / 2])) for name, a, b in ends}
                (value,) = ball_program(term)(point)
                assert not (value < least or value > most or (positive and value <= 0)), (term, point)
                if value.is_finite() and np.isfinite(remainder):
                    assert not abs(polynomial_at(model, boxes, j, point) - value) > remainder, (term, point)
                    checked += 1
    assert checked > 250


def test_cancellation_is_seen_through():
    model, _ = model_of(read_term("exp(x + y) - exp(x)*exp(y)"), [[0], [1]], [[0.1], [1.1]], 5)
    assert model.tightened().span.magnitude < 1e-7


def test_a_monotone_polynomial_is_bounded_by_its_corner():
    model, _ = model_of(read_term("x*y - x + 3*y"), [[1], [2]], [[2], [3]], 3)
    assert 7 - 1e-8 < model.least() <= 7


@pytest.mark.parametrize("offset, positive", [("1/10^6", True), ("-1/10^6", False)])
def test_a_skew_convex_quadratic_is_bounded_by_its_minimum(offset, positive):
    model, _ = model_of(read_term(f"x^2 + 1.5*x*y + y^2 + {offset}"), [[-1], [-1]], [[1], [1]], 3)
    assert model.is_positive() == positive
