import itertools
from fractions import Fraction

import pytest

from boundcheck.numerics.papers.rademacher import binomial_sums
from boundcheck.numerics.papers.rademacher.finite import Finite, mean, quantile


def test_enumeration_agrees_with_the_binomial_sums():
    digits = tuple(tuple(2 - 4 * (t >> m & 1) for t in range(4)) for m in range(2))
    for n in range(1, 6):
        problem = Finite(((1,) * 4,) * 4, (1,) * 4, n, digits)
        assert problem.mean_signed_sum() == binomial_sums.constant_sum(n)
        assert float(binomial_sums.digits_error(n, 2).lo) == pytest.approx(float(mean(problem.iid_law())), abs=1e-15)
        assert problem.best_error() == Fraction(n % 2, n)


def test_eight_components_exceed_the_bound_without_the_logarithm():
    assert float(binomial_sums.digits_error(64, 8).lo) * 8 == pytest.approx(1.776, abs=5e-4)
    assert float(2 * binomial_sums.complexity_of(binomial_sums.constant_sum(64), 64).lo) == pytest.approx(
        1.590, abs=5e-4
    )


def test_random_signs_have_the_weight_as_their_mean():
    law = Finite(((1,),), (1,), 1, ((1,),)).iid_law()
    assert law == {Fraction(1, 2): Fraction(3, 4), Fraction(3, 2): Fraction(1, 4)}
    assert [quantile(law, Fraction(1, parts)) for parts in (4, 5)] == [Fraction(1, 2), Fraction(3, 2)]


def test_the_block_class_against_every_outcome():
    n, p, law, signed = 4, Fraction(1, 3), {}, 0
    for outcome in itertools.product((0, 1, -1), repeat=n):  # 0 is the block; each outcome has probability 3^-n.
        steps = outcome.count(0) + abs(sum(outcome))
        law[p + Fraction(steps, n)] = law.get(p + Fraction(steps, n), 0) + Fraction(1, 3**n)
        signed += Fraction(steps, 3**n)
    assert binomial_sums.block_law(n, p) == law and binomial_sums.block_sum(n, p) == signed
