import math

import pytest

from boundcheck.numerics.papers.encdec.experiments.lorenz_training import VARYING_OUTPUTS
from boundcheck.verify.papers.figures.encdec_lorenz import judge, levelling_size


def falling_until(size):
    return [max(0.1, 1 - 0.9 * n / size) for n in range(1, 33)]


def test_a_curve_levels_off_at_its_corner():
    assert levelling_size(falling_until(7)) == 7


@pytest.mark.parametrize("errors", [falling_until(32), falling_until(200), [0.99] * 32, [1.2] * 32, [math.nan] * 32])
def test_curves_that_keep_falling_or_never_fall_do_not_level_off(errors):
    assert levelling_size(errors) == math.inf


@pytest.mark.parametrize(
    ("corners", "ending"),
    [
        ((2, 6, 12, 19), "showed."),
        ((2, 6, 40, 80), "only 2 of 4 values of K levelled off."),
        ((2, 12, 6, 19), "no later than a smaller one."),
        ((6, 6, 6, 6), "no later than a smaller one."),
        ((40, 6, 12, 19), "no later than a smaller one."),
        ((40, 50, 60, 80), "no curve at J = 6 levelled off."),
    ],
)
def test_the_claim_is_judged_from_the_curves(corners, ending):
    assert judge(dict(zip(VARYING_OUTPUTS, map(falling_until, corners), strict=True))).endswith(ending)
