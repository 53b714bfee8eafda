from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np
import pytest

from boundcheck.numerics.papers.encdec.families.kantorovich import kantorovich_model
from boundcheck.numerics.papers.encdec.families.mixture import Mixture
from boundcheck.numerics.papers.encdec.families.projection import projected_model
from boundcheck.verify.checks.kinds.screens import worst_instances
from boundcheck.verify.checks.kinds.trials import Trials
from boundcheck.verify.papers.encdec import extremal, theorem_checks
from boundcheck.verify.papers.encdec.theorem_strategies import channels_of
from boundcheck.verify.papers.encdec.wrong_constructions import WRONG_MODELS
from boundcheck.verify.records.settings import Settings

CHECKS = {check.name: check for check in theorem_checks.entries()}
MAIN = ["thm-4.1", "thm-4.2.corrected", "thm-4.3.corrected", "thm-d.1-targets"]
SETTINGS = Settings(timeout=120, seed=2, device="cpu")
ZERO, DIAGONAL = "construction: the zero model", "a wrong exponent in the diagonal"


@pytest.mark.parametrize("name", MAIN)
def test_a_main_theorem_is_screened_and_has_each_wrong_construction(name):
    check = CHECKS[name]
    assert check.instances >= 100 and check.screened >= 100_000 and check.screens
    assert {f"construction: {change}" for change in WRONG_MODELS} <= check.spoiled.keys()


@pytest.mark.parametrize("name", MAIN)
def test_the_generated_instances_span_the_theorem_and_most_refute_the_zero_model(name):
    check = CHECKS[name]
    trials = Trials(check.measure, np.inf, 0, check.steered)
    assert not trials.generate(check.strategy(), 40, SETTINGS.seed)
    cases = [case for case, _ in trials.held]
    assert {case["d"] for case in cases} == {1, 2, 3, 4}
    assert max(min(case.get(width, 0) for width in ("m_E", "m_D")) + case.get("m", 0) for case in cases) >= 64
    assert all(any(check.digits >= 30 for check in found[0].cross_checks) for _, found in trials.held)
    assert sum(bool(check.spoiled[ZERO](case)[0].violation) for case in cases) > len(cases) / 2
    if name != "thm-4.1":
        mixtures = [channel for case in cases for channel in channels_of(case) if isinstance(channel, Mixture)]
        assert any(f.delay and f.power == mixture.alpha + 1 for mixture in mixtures for _, f, _ in mixture.products)


@pytest.mark.parametrize("name", MAIN[:3])
def test_the_stated_rates_are_attained(name):
    exponents = replace(CHECKS[name], instances=0, screened=0).decide(SETTINGS).exponents
    assert exponents and all(found.fitted == pytest.approx(found.stated, abs=0.05) for found in exponents)


@pytest.mark.parametrize("name", MAIN[1:3])
def test_generated_instances_alone_refute_a_faster_rate(name):
    check = replace(CHECKS[name].spoilt("the rate is alpha + 1"), examples=(), growth=(), screen=None)
    assert check.decide(SETTINGS).verdict == "refuted"


@pytest.mark.parametrize("name", MAIN)
def test_each_screen_estimates_the_ratio_that_arb_certifies(name):
    for screen in CHECKS[name].screens:
        (case,), screened = worst_instances([screen], 100, SETTINGS, np.inf)
        (measured,) = CHECKS[name].measure(case)
        assert measured.holds and measured.ratio == pytest.approx(screened.worst_ratio, rel=0.3)


def test_the_wrong_diagonal_is_the_right_one_moved_by_one_step():
    t, s = np.array([0.3, 2.0]), np.array([0.7])
    build = partial(projected_model, [extremal.heavy_tail()["rho"]] * 2, 9, 6)
    right, wrong = build(2), WRONG_MODELS[DIAGONAL](build, 2)
    assert wrong.kernel(t, s) == pytest.approx(right.kernel(t, s) * np.exp(-np.add.outer(t, s) / float(right.c0)))
    right, point = kantorovich_model([extremal.jump(9)["rho"]], 9), (Fraction(1), Fraction(1, 2))
    wrong = WRONG_MODELS[DIAGONAL](lambda _: right, 1)
    assert float(wrong.reference_value(*point) / right.reference_value(*point)) == pytest.approx(np.exp(-1.5))
