from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
import torch

from boundcheck.verify.papers.rademacher import checks, site_measures
from boundcheck.verify.records.settings import Settings

MAIN = ["thm-3.1", "thm-4.1-targets", "thm-4.7-targets", "cor-4.10-targets", "prop-5.1-targets"]
CHECKS = {name: check for check in checks() if (name := check.name.removeprefix("rademacher.")) in MAIN}
PATIENT = Settings(timeout=600, device="cpu")


@cache
def generated(name):
    """The result of 40 generated instances, and each of them with its measurement."""
    seen = []

    def measure(instance):
        found = CHECKS[name].measure(instance)
        seen.extend((instance, measurement) for measurement in found)
        return found

    return replace(CHECKS[name], measure=measure, instances=40, examples=(), growth=(), screen=None).decide(
        PATIENT
    ), seen


@pytest.mark.parametrize("name", MAIN)
def test_a_main_theorem_asks_for_enough(name):
    check = CHECKS[name]
    assert check.instances >= 100 and check.screened >= 100_000 and check.screens
    assert sum(change.startswith("construction: ") for change in check.spoiled) >= 3


@pytest.mark.parametrize("name", MAIN)
def test_generated_instances_are_certified_and_span_the_sizes(name):
    result, _ = generated(name)
    assert (result.verdict, result.method, result.instances) == ("supported", "certified enclosures", 40)
    assert result.ranges["n"][1] >= 256
    if name in ("thm-4.7-targets", "cor-4.10-targets"):
        assert result.ranges["k"][1] >= 256
    assert any("to 30 digits" in note for note in result.notes)


@pytest.mark.parametrize("name", MAIN)
def test_every_generated_instance_would_refute_a_smaller_constant(name):
    for _, measurement in generated(name)[1]:
        assert measurement.certain and measurement.value.lo > 0 and measurement.bound.is_bounded


def test_no_two_theorems_share_an_instance():
    instances = [repr(instance) for name in MAIN for instance, _ in generated(name)[1]]
    assert len(set(instances)) == len(instances)


@pytest.mark.parametrize("name", MAIN)
def test_the_rate_is_attained_and_the_screens_hand_over(name):
    result = replace(CHECKS[name], instances=0, examples=(), screened=300).decide(PATIENT)
    (exponent,) = result.exponents
    assert result.verdict == "supported" and result.screened.count >= 300
    assert exponent.fitted == pytest.approx(exponent.stated, abs=0.03)


@pytest.mark.parametrize("name", ["thm-4.1-targets", "thm-4.7-targets", "cor-4.10-targets"])
def test_no_nodes_at_all_reach_the_rate_one_over_n(name):
    result = replace(CHECKS[name].spoilt("the rate 1/n"), instances=0, examples=(), screen=None).decide(PATIENT)
    assert (result.verdict, result.witness["nodes and signs"]) == ("refuted", "the best")


def test_the_bent_nodes_pin_the_least_error():
    (measurement,) = CHECKS["thm-4.7-targets"].measure(CHECKS["thm-4.7-targets"].growth.instance(120))
    assert (float(measurement.value.lo), float(measurement.value.hi)) == pytest.approx((1 / 16, 1 / 15), rel=1e-12)


def test_the_corollary_takes_about_the_fewest_nodes_that_it_allows():
    for instance, measurement in generated("cor-4.10-targets")[1]:
        assert isinstance(instance, site_measures.Accuracy)
        if instance.problem.n > 20:
            fewer = replace(instance, problem=replace(instance.problem, n=int(instance.problem.n * Fraction(4, 5))))
            assert measurement.holds and CHECKS["cor-4.10-targets"].measure(fewer) == []
            return
    pytest.fail("no instance had many nodes")


@pytest.mark.parametrize(("name", "screen"), [(name, s) for name in MAIN for s in range(len(CHECKS[name].screens))])
def test_a_screen_estimates_what_is_then_certified(name, screen):
    screen = CHECKS[name].screens[screen]
    rows = np.random.default_rng(0).uniform(screen.lower, screen.upper, (4, len(screen.lower)))
    estimate, lows, highs = float(screen.ratio(torch.from_numpy(rows)).mean()), [], []
    for row in rows.tolist():
        instance = screen.instance(row)
        (measurement,) = CHECKS[name].measure(instance)
        lows.append(float(measurement.value.lo / measurement.bound.hi))
        highs.append(measurement.ratio)
    assert 0.75 * np.mean(lows) < estimate < 1.25 * np.mean(highs)
