from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from boundcheck.verify.checks.kinds import sampled
from boundcheck.verify.papers.rademacher import checks
from boundcheck.verify.papers.rademacher.instances import Scattered, Triple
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
def test_a_spoiled_statement_is_refuted(name, change, monkeypatch):
    monkeypatch.setattr(sampled, "_MAX_SHRINKS", 0)  # Any witness will do.
    assert CHECKS[name].spoilt(change).decide(PATIENT).shown_false


def test_the_iid_bound_without_ln_k_fails_on_binary_digits():
    result = CHECKS["thm-4.7-iid"].spoilt("drop ln k").decide(PATIENT)
    assert (result.verdict, result.witness["n"], result.witness["k"]) == ("refuted", "64", "8")


def test_a_confidence_interval_never_refutes():
    check = replace(CHECKS["prop-5.1-unconditional"].spoilt("9/10 of the bound"), examples=[CONSTANT_KERNEL])
    result = replace(check, strategy=st.just(CONSTANT_KERNEL)).decide(PATIENT)
    assert (result.verdict, result.reason.word) == ("undecided", "statistical")


@pytest.mark.parametrize("name", ["thm-4.5-targets", "thm-4.7-iid", "ours-no-log", "prop-4.4", "cor-4.3", "rem-4.2"])
@settings(max_examples=6, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_theorems_hold_and_evaluators_agree(name, data):
    for measurement in CHECKS[name].measure(data.draw(CHECKS[name].strategy())):
        assert measurement.holds
        assert all(cross_check.agrees for cross_check in measurement.cross_checks)


def test_a_continuous_instance_agrees_with_mpmath_to_thirty_digits():
    (measurement,) = CHECKS["thm-4.7-iid"].measure(Triple("exp(-abs(x - t)/(1/5))", "exp(t)", ("(-1)^floor(4*t)",), 9))
    assert [check.digits for check in measurement.cross_checks if check.agrees] == [0, 30]


def test_two_is_the_best_constant_for_the_mean_error_of_the_draws():
    (measurement,) = CHECKS["sec-4-symmetrisation"].measure(Scattered(1024, 2**20))
    assert 0.999 < measurement.ratio < 1
