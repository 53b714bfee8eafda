import random
from fractions import Fraction

import pytest

from boundcheck.numerics.search.reference import reference_value
from boundcheck.theory.formula.claim_reader import make_claim
from boundcheck.theory.formula.reader import read_term
from boundcheck.verify.kernel.goal import Goal, RejectedError
from boundcheck.verify.kernel.queries.magnitudes import ENVELOPES
from boundcheck.verify.kernel.rules.smt import compare_orders


def accepts(statement, *given, integers=()):
    claim = make_claim(statement, given, integers)
    try:
        compare_orders(Goal(claim.given, claim.statement[0], claim.integers), resources=100_000)
    except RejectedError:
        return False
    return True


@pytest.mark.parametrize(
    "claim",
    [
        ("h^4 + 1/(n*h) >= n^(-4/5)/2", "n >= 1", "h > 0"),
        ("x^(1/3)*y^(2/3) <= 2*(x + y)", "x >= 0", "y >= 0"),
        ("abs(x + y)^(3/2) <= 4*(abs(x)^(3/2) + abs(y)^(3/2))",),
        ("log(x)^5 <= 10^9*x^(1/10)", "x >= 1"),
        ("log(1 + x/y) <= 2*x/y", "x > 0", "y > 0"),
        ("x <= 5*(a^2 + b)", "x >= 0", "a >= 0", "b >= 0", "x <= a*sqrt(x) + b"),
        ("(a + b)^p <= 2*2^p*(a^p + b^p)", "a > 0", "b > 0", "p > 0"),
    ],
)
def test_bounds_with_slack_are_accepted(claim):
    assert accepts(*claim)


@pytest.mark.parametrize(
    "claim",
    [
        ("x + y <= 1.9*max(x, y)", "x > 0", "y > 0"),
        ("x < 2*x", "x >= 0"),  # Both sides can vanish.
        ("x <= 2*x", "x <= 1"),  # Sizes say nothing of a side that may be negative.
        ("abs(x) <= 10*abs(x + y) + abs(y)/2",),
        ("x <= 100*(x - y)", "x > y", "y > 0"),
        ("x^p <= 1/2", "x == 0", "p >= 0"),  # 0^0 is 1.
        ("x^p <= 10*y^p", "0 < x <= y"),  # The power may be negative.
        ("1 <= 100*log(x)", "x > 1"),
        ("abs(min(x, y)) <= 10*abs(x)",),
        ("1/n <= 2", "n > 0"),
        ("x <= 10*floor(x)", "x > 0"),
    ],
)
def test_a_missed_side_condition_proves_nothing(claim):
    assert not accepts(*claim)


def test_a_positive_integer_is_at_least_one():
    assert accepts("1/n <= 2", "n > 0", integers=["n"])


@pytest.mark.parametrize("function", ENVELOPES)
def test_each_envelope_holds_at_every_scale(function):
    points = [way * Fraction(3, 2) ** k for k in range(-30, 12) for way in (1, -1)]
    relations = make_claim(ENVELOPES[function]).statement
    gaps = [reference_value(relation.gap, {"u": u}, digits=120) for relation in relations for u in points]
    assert min(gap for gap in gaps if gap is not None) > -1e-60


_LEAVES = ("x", "y", "z", "x", "y", "1", "2", "1/3")
_SHAPES = (
    *("({}) + ({})", "({}) + ({})", "({}) - ({})", "({})*({})", "({})/({})", "max({}, {})", "min({}, {})", "({})^({})"),
    *("sqrt({})", "abs({})", "({})^2", "log({})", "log(1 + {})", "exp(-({}))", "floor({})", "atan({})", "sin({})"),
)


def _generated(rng, depth):
    return (
        rng.choice(_SHAPES).format(_generated(rng, depth - 1), _generated(rng, depth - 1))
        if depth
        else rng.choice(_LEAVES)
    )


def test_no_bound_is_accepted_that_fails_at_a_known_point():
    rng, tried = random.Random(0), 0
    for _ in range(80):
        small, large = (read_term(_generated(rng, rng.choice((1, 2)))) for _ in range(2))
        point = {name: rng.choice((0, 1, 1, 2, Fraction(1, 50), 30, Fraction(3, 4))) for name in "xyz"}
        point = {name: Fraction(x) for name, x in (point | {"z": point["z"] * rng.choice((1, -1))}).items()}
        low, high = (reference_value(side, point) for side in (small, large))
        if low is None or high is None or not 1e-20 < abs(low) < 1e20 or not 1e-20 < abs(high) < 1e20:
            continue
        factor = Fraction(float(low / high)) * (Fraction(99, 100) if low > 0 else Fraction(101, 100))
        given = [f"{name} {'>' if x > 0 else '>=' if x == 0 else '<'} 0" for name, x in point.items()]
        assert not accepts(f"{small} <= ({factor})*({large})", *rng.sample(given, rng.choice((2, 3)))), (
            small,
            large,
            point,
        )
        tried += 1
    assert tried > 30
