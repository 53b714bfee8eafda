from collections import defaultdict
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from boundcheck.theory.terms.term import num
from boundcheck.verify.kernel.models.cases import Cases
from boundcheck.verify.kernel.models.tensors import is_positive
from boundcheck.verify.strategies import (
    finite_random_variables,
    martingales,
    positive_matrices,
    smooth_convex_functions,
)

few = settings(max_examples=30, derandomize=True, deadline=None, database=None)


@few
@given(st.data(), st.booleans())
def test_positive_matrices_are_exactly_positive(data, definite):
    a = data.draw(positive_matrices(definite=definite))
    assert (a == a.T).all()
    assert is_positive(Cases((), ()), tuple(tuple(map(num, row)) for row in a), strictly=definite)


@few
@given(smooth_convex_functions())
def test_smooth_convex_functions_lie_between_their_tangents_and_parabolas(f):
    for x, y in np.random.default_rng(0).normal(size=(20, 2, f.size)) * 3:
        excess = f(y) - f(x) - f.gradient(x) @ (y - x)
        assert -1e-7 <= excess <= f.smoothness / 2 * (y - x) @ (y - x) + 1e-7


def test_they_are_not_all_quadratics():
    def is_curved(f):
        return abs(f([2.0]) - 3 * f([1.0]) + 3 * f([0.0]) - f([-1.0])) > 1e-6

    assert repr(
        find(smooth_convex_functions(max_size=1), is_curved, settings=settings(few, phases=[Phase.generate]))
    ).startswith("x -> ")


@few
@given(finite_random_variables())
def test_a_finite_random_variable_has_a_law(x):
    assert all(type(p) is Fraction and p > 0 for p in x.probabilities)
    assert sum(x.probabilities) == 1
    assert min(x.values) <= x.mean <= max(x.values)


@few
@given(martingales())
def test_a_martingale_has_steps_of_mean_zero_given_its_past(m):
    drifts = defaultdict(Fraction)
    for path, p in zip(m.paths, m.probabilities, strict=True):
        for t in range(1, len(path)):
            drifts[path[:t]] += p * (path[t] - path[t - 1])
    assert (sum(m.probabilities), set(drifts.values())) == (1, {0})


@pytest.mark.parametrize("strategy", [positive_matrices(3, 2), martingales(max_steps=40), finite_random_variables(0)])
def test_bad_arguments_are_refused(strategy):
    with pytest.raises(InvalidArgument):
        find(strategy, lambda _: True, settings=few)
