"""The classical equations have a test of their own, at exact points."""

import pytest

from boundcheck.numerics.certified.arb import precision
from boundcheck.numerics.certified.balls import ball_program
from boundcheck.verify.engines.toolkit.samples import may_hold, points_of
from boundcheck.verify.kernel.facts.classical_equations import EQUATIONS
from boundcheck.verify.kernel.facts.fact_table import FACTS
from boundcheck.verify.kernel.goal import Goal


@pytest.mark.parametrize("name", sorted(FACTS.keys() - {row[0] for row in EQUATIONS}))
def test_each_fact_holds_numerically(name):
    claim = FACTS[name].claim
    for relation in claim.statement:
        points, sharp = points_of(Goal(claim.given, relation, claim.integers)), 0
        for point in points:
            with precision(80):
                (gap,) = ball_program(relation.gap)(point)
            assert may_hold(relation, gap), (relation, point)
            sharp += gap.is_finite() and gap.rad() < 1e-4
        assert sharp >= min(3, len(points)) > 0, f"{relation} was never put to the test"
