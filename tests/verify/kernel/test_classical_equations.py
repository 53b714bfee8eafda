"""Each classical equation, enclosed at points that meet its conditions."""

import random
from fractions import Fraction

import pytest

from boundcheck.numerics.certified.arb import precision
from boundcheck.numerics.certified.binders.tails import width
from boundcheck.numerics.certified.enclosure import enclose
from boundcheck.theory.terms.term import substitute
from boundcheck.verify.kernel.facts.classical_equations import EQUATIONS
from boundcheck.verify.kernel.facts.fact_table import FACTS

VALUES = [Fraction(n, 8) for n in (-13, -8, -3, -1, 1, 3, 5, 8, 11, 16, 19)]
POINTS = 3


@pytest.mark.parametrize("name", [row[0] for row in EQUATIONS])
def test_both_sides_are_defined_and_agree(name):
    claim, rng, checked = FACTS[name].claim, random.Random(0), set()
    (equation,) = claim.statement
    with precision(128):
        for _ in range(400):
            point = {variable: rng.choice(VALUES) for variable in claim.variables}
            meets = (enclose(fact.substitute(point).gap).signs <= fact.signs for fact in claim.given)
            if len(checked) < POINTS and tuple(point.values()) not in checked and all(meets):
                left, right = (enclose(substitute(side, point)) for side in (equation.lhs, equation.rhs))
                assert left.total and right.total, point
                assert 0 in (left - right).signs, point
                assert width(left - right) < 1e-4 * (abs(right).hi + 1e-3), point
                checked.add(tuple(point.values()))
    assert len(checked) >= min(2, 1 + len(claim.variables))
