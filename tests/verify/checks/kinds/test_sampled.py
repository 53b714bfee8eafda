import json
import time
from dataclasses import replace
from fractions import Fraction

import mpmath
import pytest
from hypothesis import strategies as st

from boundcheck.numerics.certified.arb import arb, precision
from boundcheck.theory.errors import InputError
from boundcheck.theory.formula.claim_reader import make_claim
from boundcheck.verify import Bound, CrossCheck, Growth, Interval, Measurement, Quantity, Sampled, Screen, Settings
from boundcheck.verify.reports.json import result_data

SETTINGS = Settings(timeout=60, device="cpu")
CASES = st.fixed_dictionaries({"m": st.integers(1, 500), "size": st.integers(1, 9)})


def quantities(case):
    return {"m": case["m"], "size": case["size"], "error": Fraction(case["size"], 2 * case["m"] ** 2)}


RATE = Sampled("rate", "words", CASES, Bound(make_claim("error <= size/m^2"), quantities), instances=20)
HALVES = Screen([1], [9], lambda rows: 0.5 - (rows[:, 0] - 4) ** 2, lambda row: {"m": 1000, "size": round(row[0])})


def with_clock(monkeypatch, function):
    """Each call takes a second."""
    now = [time.monotonic()]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])

    def slow(argument):
        now[0] += 1
        return function(argument)

    return slow


def test_only_distinct_instances_that_hold_are_counted():
    counted = set()

    def measure(n):
        if n % 3 == 0:
            counted.add(n)
            return Measurement(Interval.of(0), Interval.of(1))
        return [] if n % 3 == 1 else Measurement(Interval.of(0).hull(Interval.of(2)), Interval.of(1))

    result = Sampled("t", "words", st.integers(0, 9999).map(lambda n: n // 7), measure, instances=50).decide(SETTINGS)
    assert result.instances == len(counted) == 50


def test_a_small_class_is_tried_whole_and_the_result_says_so():
    result = replace(RATE, strategy=st.fixed_dictionaries({"m": st.integers(2, 4), "size": st.just(1)})).decide(
        SETTINGS
    )
    assert (result.instances, result.ranges) == (3, {"m": (2, 4), "size": (1, 1)})
    assert "the strategy gave 3 of the 20 instances asked for" in result.notes


def test_the_screens_share_the_targets_and_are_reported():
    screens = [HALVES, replace(HALVES, ratio=lambda rows: rows[:, 0] / 100, share=3, keep=1)]
    data = json.loads(json.dumps(result_data(replace(RATE, screen=screens).decide(SETTINGS))))
    assert data["screened"] == {"count": 100_000, "device": "cpu", "worst_ratio": pytest.approx(0.5)}
    assert data["instances"] == 22 and data["ranges"]["m"][1] == 1000
    thorough = replace(RATE, screen=screens, screened=400).decide(replace(SETTINGS, effort="thorough"))
    assert thorough.screened.count == 4000


def test_a_screen_that_scores_nothing_supports_nothing():
    result = replace(RATE, screen=replace(HALVES, ratio=lambda rows: (-rows[:, 0]).log())).decide(SETTINGS)
    assert (result.verdict, result.reason.word) == ("undecided", "inconclusive")


@pytest.mark.parametrize("ends", [([0], [1, 2]), ([2], [1]), ([], []), ([0], [float("inf")])])
def test_a_screen_needs_a_box(ends):
    with pytest.raises(InputError, match="lower and an upper end"):
        Screen(*ends, abs, abs)


def test_sampling_that_runs_out_of_time_is_undecided(monkeypatch):
    result = replace(RATE, measure=with_clock(monkeypatch, RATE.measure)).decide(replace(SETTINGS, timeout=10))
    assert (result.verdict, result.reason.word, result.instances) == ("undecided", "timeout", 0)


def test_screening_that_runs_out_of_time_is_undecided(monkeypatch):
    screen = replace(HALVES, ratio=with_clock(monkeypatch, HALVES.ratio))
    result = replace(RATE, screen=screen, screened=10**9).decide(replace(SETTINGS, timeout=10))
    assert (result.verdict, result.reason.word) == ("undecided", "timeout")


@pytest.mark.parametrize(("per", "exponent"), [("size", -2), ("", -1)])
def test_the_exponent_of_a_family_is_fitted(per, exponent):
    family = Growth("squares", "m", (2, 4, 64), lambda m: {"m": m, "size": m}, stated=-2, per=per)
    (found,) = result_data(replace(RATE, growth=family).decide(SETTINGS))["exponents"]
    assert (found["fitted"], found["stated"], found["sizes"]) == (pytest.approx(exponent), -2, (2, 4, 64))


def test_a_wrong_construction_gets_no_help_from_chosen_instances():
    def wrong(case):
        return Measurement(Interval.of(case["m"]), Interval.of(999))

    spoiled = {"construction: wrong": wrong, "bound: wrong": wrong}
    family = Growth("large", "m", (1000, 2000), lambda m: {"m": m, "size": 1}, stated=-2)
    check = replace(RATE, examples=[{"m": 1000, "size": 1}], screen=HALVES, growth=family, spoiled=spoiled)
    assert [check.spoilt(change).decide(SETTINGS).verdict for change in spoiled] == ["supported", "refuted"]


@pytest.mark.parametrize(
    ("error", "bits", "agrees"), [("0", 128, True), ("1e-31", 128, True), ("1e-29", 128, False), ("0", 64, False)]
)
def test_mpmath_is_compared_to_thirty_digits(error, bits, agrees):
    with mpmath.workdps(50), precision(bits):
        estimate, enclosure = mpmath.pi + mpmath.mpf(error), Interval.of(arb.pi())
    quantity = Quantity(enclosure, {"torch": 3.1415926536, "mpmath": estimate}, digits=30)
    result = replace(RATE, measure=Bound(make_claim("x <= 4"), lambda _: {"x": quantity})).decide(SETTINGS)
    assert result.verdict == ("supported" if agrees else "undecided")
    assert "to 30 digits" in (result.notes[-1] if agrees else result.reason.sentence)


def test_an_mpmath_number_is_never_rounded_to_a_float():
    with mpmath.workdps(50):
        near_one, tiny = 1 + mpmath.mpf("1e-20"), mpmath.mpf("1e-400")
    assert not CrossCheck("mpmath", near_one, Interval.of(1), 1e-25).agrees
    assert not CrossCheck("mpmath", tiny, Interval.of(0), 1e-9).agrees
