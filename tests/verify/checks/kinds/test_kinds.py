import pickle
from dataclasses import replace
from fractions import Fraction

import pytest
import sympy
from hypothesis import strategies as st

from boundcheck.numerics.certified.interval import Interval
from boundcheck.theory.errors import InputError
from boundcheck.theory.formula.claim_reader import make_claim
from boundcheck.theory.formula.statement import state
from boundcheck.verify.checks.kinds import (
    Bound,
    Cited,
    CrossCheck,
    Formula,
    Measurement,
    Quantity,
    Reduction,
    Sampled,
    Screen,
)
from boundcheck.verify.kernel.certificate import replay
from boundcheck.verify.kernel.goal import Fails
from boundcheck.verify.records.settings import Settings

SETTINGS = Settings(timeout=60)
TRUE, FALSE = make_claim("x^2 >= 0"), make_claim("x^2 > 0")


def at_most(limit, **options):
    return lambda n: Measurement(Interval.of(n), Interval.of(limit), **options)


def sampled(measure, **options):
    return Sampled("toy", "n is small", st.integers(0, 1000), measure, **options)


def test_a_sympy_claim_takes_its_symbols_assumptions():
    n, c = sympy.Symbol("n", integer=True, positive=True), sympy.Symbol("C", positive=True)
    assert state(n <= c * n**2, n > 3, constants=[c]) == make_claim("n <= C*n^2", ["n > 0", "n > 3"], ["n"], ["C"])


def test_a_comparison_that_sympy_decided_is_refused():
    with pytest.raises(InputError, match="evaluate=False"):
        state(sympy.Symbol("x", positive=True) > 0)


def test_a_formula_carries_its_place_and_premises():
    check = Formula("square", TRUE, rests_on=("other",))
    result = pickle.loads(pickle.dumps(check)).decide(SETTINGS)
    assert (result.name, result.verdict, result.rests_on) == ("square", "proved", ("other",))
    assert "test_kinds.py:" in result.location


@pytest.mark.parametrize(("verdict", "way"), [("proved", "holds"), ("refuted", "fails"), ("fails", "fails")])
def test_a_reduction_is_only_argued_and_replays(verdict, way, tmp_path):
    check = Reduction("words", "a statement", "an argument", [TRUE, Fails(FALSE)], concludes=verdict)
    result = check.decide(replace(SETTINGS, certificates=tmp_path))
    assert (result.verdict, result.concludes, replay(result.certificate).goal.concludes) == ("argued", way, way)
    assert "the reduction words" in result.trusted


@pytest.mark.parametrize("verdict", ["proved", "refuted"])
@pytest.mark.parametrize("obligation", [FALSE, Fails(TRUE)])
def test_an_unmet_obligation_settles_nothing(verdict, obligation):
    result = Reduction("words", "a statement", "an argument", [TRUE, obligation], concludes=verdict).decide(SETTINGS)
    assert (result.verdict, result.reason.word) == ("undecided", "obligation")


def test_a_false_necessary_obligation_refutes():
    result = Reduction("words", "a statement", "an argument", [FALSE], necessary=True).decide(SETTINGS)
    assert (result.verdict, result.concludes, result.witness) == ("argued", "fails", {"x": "0"})


def test_a_reduction_needs_an_obligation():
    with pytest.raises(InputError):
        Reduction("words", "a statement", "an argument", []).decide(SETTINGS)


@pytest.mark.parametrize(("case", "verdict"), [(None, "cited"), (TRUE, "cited"), (FALSE, "argued")])
def test_a_citation_falls_with_its_case(case, verdict):
    assert Cited("classic", "a theorem", case).decide(SETTINGS).verdict == verdict


def test_sampling_is_steered_to_the_bound_and_seeded():
    check = sampled(at_most(1000), instances=100)
    result = check.decide(SETTINGS)
    assert result.verdict == "supported" and result.instances > 30 and 0.99 < result.worst_ratio < 1.000001
    assert result == check.decide(SETTINGS)


def test_a_violation_is_shrunk_and_certified(tmp_path):
    result = sampled(at_most(Fraction(201, 2))).decide(replace(SETTINGS, certificates=tmp_path))
    assert (result.verdict, result.witness) == ("refuted", {"instance": "101"})
    assert replay(result.certificate).goal.concludes == "fails"


@pytest.mark.parametrize(
    ("measure", "word"),
    [
        (at_most(100, certain=False), "statistical"),
        (at_most(100, cross_checks=[CrossCheck("torch", 1.01, Interval.of(1), 1e-3)]), "disagreement"),
        (at_most(2000, cross_checks=[CrossCheck("torch", float("nan"), Interval.of(1), 1e-3)]), "disagreement"),
        (lambda _: Measurement(Interval.of(0).hull(Interval.of(2)), Interval.of(1)), "inconclusive"),
        (lambda _: Measurement(Interval.of(2).with_total(False), Interval.of(1)), "inconclusive"),
        (lambda _: [], "inconclusive"),
    ],
)
def test_doubtful_evidence_gives_no_verdict(measure, word):
    result = sampled(measure).decide(SETTINGS)
    assert (result.verdict, result.reason.word) == ("undecided", word)


def test_an_identity_fails_in_either_direction():
    assert sampled(at_most(2000, relation="==")).decide(SETTINGS).verdict == "refuted"


def test_a_screen_finds_a_narrow_peak():
    def peak(x):
        return Fraction(101, 100) / (1 + (x - 700) ** 2)

    screen = Screen([0], [1000], lambda rows: 1.01 / (1 + (rows[:, 0] - 700) ** 2), lambda row: round(row[0]))
    check = sampled(lambda n: Measurement(Interval.of(peak(n)), Interval.of(1)), instances=10, screen=screen)
    assert replace(check, screen=None).decide(SETTINGS).verdict == "supported"
    assert check.decide(SETTINGS).witness == {"instance": "700"}


def squares(n):
    return {"n": n, "square": Quantity(Interval.of(n * n), {"float": float(n) ** 2})}


def test_a_bound_counts_only_instances_inside_its_hypotheses():
    check = sampled(Bound(make_claim("square <= 100*n", ["n <= 100"]), squares), examples=[100, 101])
    result = check.decide(SETTINGS)
    assert (result.verdict, result.worst_ratio) == ("supported", 1)
    unguarded = replace(check, examples=(), spoiled={"no limit": make_claim("square <= 100*n")})
    false, *tighter = unguarded.mutants()
    assert false.false and false.check.decide(SETTINGS).witness == {"instance": "101"}
    assert tighter and not any(mutant.false for mutant in tighter)


@pytest.mark.parametrize(("statement", "cause"), [("square <= m", "nothing was measured for m"), ("n < 3", "must use")])
def test_a_bound_that_cannot_be_measured_is_refused(statement, cause):
    with pytest.raises(InputError, match=cause):
        sampled(Bound(make_claim(statement), squares)).decide(SETTINGS)
