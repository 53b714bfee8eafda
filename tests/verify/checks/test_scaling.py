from pathlib import Path

import pytest

from boundcheck.theory.errors import InputError
from boundcheck.theory.formula.claim_reader import make_claim
from boundcheck.theory.formula.reader import read_term
from boundcheck.theory.formula.scaled_bound import ScaledBound, instance, symmetry
from boundcheck.verify.checks.scaling import ScalingCheck, degree, mismatches, scaled_instance
from boundcheck.verify.kernel.certificate import replay
from boundcheck.verify.kernel.goal import Fails
from boundcheck.verify.records.settings import Settings

AMPLITUDE = symmetry("multiply the target", {"error": 1, "gamma": 1})
AMPLITUDE_ALONE = symmetry("multiply the target", {"error": 1})
TIME = symmetry("rescale time", {"gamma": 1, "beta": 1})
TAILS = symmetry("multiply the target", {"error": 1, "gamma": 1, "T1": 1, "T2": 2})
RANKED = "error <= C*gamma*(1/m + sqrt(T2) + sqrt(T1)/sqrt(m))"


def bound(statement, symmetries, known=None, constants=("C",), **others):
    return ScaledBound(make_claim(statement, ["m >= 1"], ["m"], constants), symmetries, known, **others)


def decided(*arguments, **others):
    return ScalingCheck(bound(*arguments, **others)).decide(Settings(20, certificates=Path()))


def remedies(found):
    return {name: str(change) for remedy in found.remedies for name, change in remedy.items()}


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("x^a*y/sqrt(x^2 + y)", "a + 1"),
        ("log(x^2/y)*max(x, 0)", "1"),
        ("Integral(exp(-t/x)*t, (t, 0, x))", "2"),
        ("x + y", "None"),
        ("log(x)", "None"),
        ("2^x", "None"),
    ],
)
def test_degrees(term, expected):
    assert str(degree(read_term(term), {"x": read_term("1"), "y": read_term("2")})) == expected


def test_a_wrong_power_is_named_and_the_right_one_proposed():
    (found,) = mismatches(bound("error <= C*gamma/beta^2/m", (AMPLITUDE, TIME)))
    assert remedies(found) == {"beta": "1"}
    assert "the exponent -1 on beta, not -2" in str(found)


def test_only_the_unbalanced_terms_are_named():
    assert [remedies(found)["gamma"] for found in mismatches(bound(RANKED, (TAILS,)))] == ["-1", "-1/2"]


def test_a_mismatch_alone_only_flags():
    result = decided(RANKED, (TAILS,))
    assert (result.verdict, result.reason.word) == ("undecided", "scaling")


def test_a_path_needs_the_lower_bound_to_be_uniform_in_the_width():
    result = decided(RANKED, (TAILS,), instance(["error >= 1/600"], free=["m"]))
    assert result.verdict == "refuted"
    assert set(result.path) == {"m", "s"}
    assert result.trusted[0].startswith("the symmetry 'multiply the target': error -> s*error, ")
    assert replay(result.certificate).goal == Fails(bound(RANKED, (TAILS,)).claim)
    assert decided(RANKED, (TAILS,), instance(["error >= 1/600", "m == 1"])).verdict == "undecided"


def test_an_instance_that_needs_prose_only_argues():
    result = decided(RANKED, (TAILS,), instance(["error >= 1/600"], free=["m"], argument="Take a step function."))
    assert (result.verdict, result.concludes) == ("argued", "fails")
    assert replay(result.certificate).goal.concludes == "fails"


def test_false_evidence_refutes_nothing():
    known = instance(["error >= 1", "m == 1"], evidence=[make_claim("pi > 4")])
    assert decided("error <= C*gamma/beta^2/m", (AMPLITUDE, TIME), known).verdict == "undecided"


def test_a_constant_that_may_depend_on_the_rate_absorbs_its_power():
    known = instance(["error >= 1", "m == 1", "beta == 1"])
    assert decided("error <= C*gamma/beta^2/m", (AMPLITUDE, TIME), known, ["C(beta)"]).verdict == "undecided"


def test_a_scaled_integer_stays_an_integer():
    grow, known = symmetry("widen", {"m": 1}), instance(["error == 1"], free=["m"])
    scaled = scaled_instance(bound("error <= C/(1 + m*sin(pi*m)^2)", (grow,), known), known)
    assert "floor(m*s) == m*s" in map(str, scaled.given)


def test_a_bound_cannot_stand_for_a_quantity_that_a_constant_depends_on():
    with pytest.raises(InputError):
        bound("error <= C/m", (AMPLITUDE_ALONE,), instance(["error >= 1"], free=["m"]), ["C(error)"])
    assert bound("error <= C/m", (AMPLITUDE_ALONE,), instance(["error == 1"], free=["m"]), ["C(error)"]).instance


def test_a_balanced_bound_is_never_proved():
    assert decided("error <= C*gamma/beta/m", (AMPLITUDE, TIME)).reason.word == "balanced"
    assert decided("error <= C*gamma/beta/m", (AMPLITUDE, TIME), by="Theorem 2").verdict == "cited"


@pytest.mark.parametrize("facts", [["error <= 1"], ["gamma >= 1"], ["eror == 1"], ["gamma == m"], ["m == 1", "m == 2"]])
def test_a_fact_that_cannot_be_used_is_refused(facts):
    with pytest.raises(InputError):
        bound("error <= C*gamma/m", (AMPLITUDE,), instance(facts))


_FILE = """[[claim]]
statement = "error <= C*gamma/beta^2"
constants = ["C"]
symmetries."rescale time" = {{ {powers} }}
instance = {{ facts = ["error >= 0.001"] }}
"""


def test_a_claims_file_declares_symmetries(boundcheck):
    Path("scaled.toml").write_text(_FILE.format(powers='gamma = 1, beta = "1"'))
    assert boundcheck("check", "scaled.toml", "--format", "json", "--timeout", 60).verdicts == {"scaled-1": "refuted"}
    Path("scaled.toml").write_text(_FILE.format(powers="gama = 1"))
    done = boundcheck("check", "scaled.toml")
    assert done.status == 2
    assert "scaled.toml:1" in done.err
    assert "did you mean 'gamma'" in done.err
