from dataclasses import replace

import pytest
import torch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from boundcheck.numerics.search.screening import scores
from boundcheck.verify.papers.rademacher import checks
from boundcheck.verify.papers.rademacher.instances import Triple
from boundcheck.verify.records.settings import Settings

CHECKS = {check.name.removeprefix("rademacher."): check for check in checks()}
PATIENT = Settings(timeout=600)
CONSTANT_KERNEL = Triple("1", "1", ("1",), 1)
ERRATA = [name for name, check in CHECKS.items() if check.expect == "fails"]
SPOILED = [(name, change) for name, check in CHECKS.items() for change in getattr(check, "spoiled", ())]


def test_names_are_distinct_and_premises_exist():
    assert len(CHECKS) == len(checks()) >= 35
    assert {name.removeprefix("rademacher.") for check in CHECKS.values() for name in check.rests_on} <= set(CHECKS)


@pytest.mark.parametrize("name", ERRATA)
def test_each_erratum_is_refuted(name):
    assert CHECKS[name].decide(PATIENT).shown_false


@pytest.mark.parametrize(("name", "change"), SPOILED)
def test_a_spoiled_statement_is_refuted(name, change):
    assert CHECKS[name].spoilt(change).decide(PATIENT).shown_false


def test_the_iid_bound_without_ln_k_fails_on_binary_digits():
    result = CHECKS["thm-4.7-iid"].spoilt("drop ln k").decide(PATIENT)
    assert (result.verdict, result.witness["n"], result.witness["k"]) == ("refuted", "64", "8")


def test_a_confidence_interval_never_refutes():
    check = replace(CHECKS["prop-5.1-unconditional"].spoilt("9/10 of the bound"), examples=[CONSTANT_KERNEL])
    result = replace(check, strategy=st.just(CONSTANT_KERNEL)).decide(PATIENT)
    assert (result.verdict, result.reason.word) == ("undecided", "statistical")


@pytest.mark.parametrize("name", ["thm-4.5", "thm-4.7", "thm-4.7-iid", "ours-no-log", "prop-4.4", "prop-5.1"])
@settings(max_examples=6, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_theorems_hold_and_evaluators_agree(name, data):
    for measurement in CHECKS[name].measure(data.draw(CHECKS[name].strategy())):
        assert measurement.holds
        assert all(cross_check.agrees for cross_check in measurement.cross_checks)


def test_the_screen_estimates_what_is_then_measured():
    check, point = CHECKS["thm-4.7-iid"], [0.3, -1.0, 2.0, 0.5]
    (measurement,) = check.measure(check.screen.instance(point))
    estimate = scores(check.screen.ratio, torch.tensor([point], dtype=torch.float64))
    assert float(estimate) == pytest.approx(float(measurement.value.ball.mid() / measurement.bound.lo), rel=0.35)
