"""Each search on its own, on the kind of goal that it is for, and then whole claims with their certificates."""

import json
import time
from pathlib import Path

import pytest

from boundcheck.numerics.certified.arb import precision
from boundcheck.theory.formula.claim_reader import make_claim
from boundcheck.verify.checks.settle import settle
from boundcheck.verify.engines.algebraic import z3_tactics
from boundcheck.verify.engines.algebraic.charts import charts, end_of
from boundcheck.verify.engines.algebraic.differences import differences
from boundcheck.verify.engines.algebraic.holder_weights import weightings
from boundcheck.verify.engines.algebraic.muirhead import means_of_monomials
from boundcheck.verify.engines.algebraic.race import Race
from boundcheck.verify.engines.algebraic.squares import squares
from boundcheck.verify.engines.algebraic.tangents import by_tangent_lines
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit.prover import Prover
from boundcheck.verify.engines.toolkit.samples import is_plausible
from boundcheck.verify.kernel.certificate import replay
from boundcheck.verify.kernel.goal import Goal
from boundcheck.verify.kernel.theorem import KERNEL_BITS
from boundcheck.verify.records.settings import Settings

POSITIVE = "a > 0; b > 0; c > 0"
NONNEGATIVE = "a >= 0; b >= 0; c >= 0"


@pytest.fixture(autouse=True)
def kernel_precision():
    with precision(KERNEL_BITS):
        yield


def claim(statement, given=""):
    return make_claim(statement, filter(None, given.split(";")))


def goal(statement, given=""):
    made = claim(statement, given)
    return Goal(made.given, made.statement[0])


def prover():
    return Prover(TACTICS, time.monotonic() + 120)


def after(steps, search):
    found = yield from search
    return found and steps + found


def proves(statement, *searches):
    race = Race()
    for search in searches:
        race.enter(search)
    theorem = race.run(prover(), 600)
    return theorem is not None and theorem.goal == statement


def in_charts(statement, steps=()):
    return [after(steps + chart, differences(end_of(chart, statement))) for chart in charts(statement)]


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        ("a*(a - b)*(a - c) + b*(b - c)*(b - a) + c*(c - a)*(c - b) >= 0", NONNEGATIVE),
        ("a^2*b + b^2*c + c^2*a + a*b*c <= 4", NONNEGATIVE + "; a + b + c == 3"),
        ("a/(b + c) + b/(c + a) + c/(a + b) < 2", "a + b > c; b + c > a; c + a > b"),
        ("(a + b + c)*(1/a + 1/b + 1/c) <= 10", "1 <= a <= 2; 1 <= b <= 2; 1 <= c <= 2"),
        ("(a - 1 + 1/b)*(b - 1 + 1/c)*(c - 1 + 1/a) <= 1", POSITIVE + "; a*b*c == 1"),
        ("a*b + b*c + c*a >= 12", POSITIVE + "; a*b*c >= 8"),
        ("a*b*c <= 1", POSITIVE + "; a^2 + b^2 + c^2 <= 3"),
        ("1/(a + b) + 1/(b + c) + 1/(c + a) >= 5/2", NONNEGATIVE + "; a*b + b*c + c*a == 1"),
        ("a*b*c >= 8", POSITIVE + "; 1/(1 + a) + 1/(1 + b) + 1/(1 + c) == 1"),
        ("sqrt(a) + sqrt(b) + sqrt(c) >= a*b + b*c + c*a", POSITIVE + "; a + b + c == 3"),
        ("((1 + a)*(1 + b)*(1 + c))^(1/3) >= 1 + (a*b*c)^(1/3)", POSITIVE),
        ("sqrt(a + sqrt(a*b)) <= sqrt(a) + sqrt(b)/2", "a >= 0; b >= 0"),
    ],
)
def test_difference_substitution(statement, given):
    true = goal(statement, given)
    assert proves(true, *in_charts(true))


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        ("(a^2 + b^2 + c^2)^2 >= 3*(a^3*b + b^3*c + c^3*a)", ""),
        ("(a*x + b*y + c*z)^2 <= (a^2 + b^2 + c^2)*(x^2 + y^2 + z^2)", ""),
        ("x^4*y^2 + x^2*y^4 + 1 >= 3*x^2*y^2", ""),
        ("x^4 + y^4 + 3 > 4*x*y", ""),
        ("f <= 16/5", "a + b + c + d + f == 8; a^2 + b^2 + c^2 + d^2 + f^2 == 16"),
        ("x*y + y*z <= 3/4", "x^2 + y^2 + z^2 <= 1"),
    ],
)
def test_sums_of_squares(statement, given):
    true = goal(statement, given)
    assert proves(true, squares(true))


def test_a_polynomial_that_is_barely_negative_has_no_squares():
    false = goal("(a^2 + b^2 + c^2)^2 >= 3.000000001*(a^3*b + b^3*c + c^3*a)")
    assert not proves(false, squares(false))


def test_means_of_monomials():
    given = NONNEGATIVE + "; d >= 0; f >= 0"
    true = goal("a^5 + b^5 + c^5 + d^5 + f^5 >= a^2*b^2*c + b^2*c^2*d + c^2*d^2*f + d^2*f^2*a + f^2*a^2*b", given)
    false = goal("a^2*b + b^2*c + c^2*a >= a*b^2 + b*c^2 + c*a^2", given)
    assert proves(true, means_of_monomials(true))
    assert not proves(false, means_of_monomials(false))


@pytest.mark.parametrize(
    "statement",
    [
        "a/sqrt(a^2 + 8*b*c) + b/sqrt(b^2 + 8*c*a) + c/sqrt(c^2 + 8*a*b) >= 1",
        "sqrt(a + b) + sqrt(b + c) + sqrt(c + a) <= sqrt(6*(a + b + c))",
    ],
)
def test_weights_remove_the_roots(statement):
    true = goal(statement, POSITIVE)
    weighting = next(option for option in weightings(true) if is_plausible(option.rest))
    assert proves(true, *in_charts(weighting.rest, weighting.steps()))


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        ("a*log(a) + b*log(b) + c*log(c) >= -log(3)", POSITIVE + "; a + b + c == 1"),
        ("a/(b + c) + b/(c + a) + c/(a + b) >= 3/2", POSITIVE + "; a + b + c == 1"),
        ("a^2 + b^2 + c^2 >= 3", POSITIVE + "; a*b*c >= 1"),
        ("a^3 + b^3 + c^3 <= 8", NONNEGATIVE + "; a + b + c == 2"),
    ],
)
def test_tangent_lines(statement, given):
    assert by_tangent_lines(goal(statement, given), prover())


def test_a_tangent_line_respects_the_direction_of_the_constraint():
    assert not by_tangent_lines(goal("a^2 + b^2 + c^2 >= 3", POSITIVE + "; a + b + c <= 3"), prover())


def test_z3_is_spared_an_abstraction_that_is_false():
    assert z3_tactics._holds_for_loose_atoms(goal("exp(x)^2 + y^2 >= y*exp(x)"))
    assert not z3_tactics._holds_for_loose_atoms(goal("exp(x) >= 1 + x"))


@pytest.mark.parametrize(
    ("statement", "given", "method"),
    [
        ("sqrt(2*a/(a + b)) + sqrt(2*b/(b + c)) + sqrt(2*c/(c + a)) <= 3", POSITIVE, "difference substitution"),
        ("a*x + b*y + c*z + d*w <= sqrt(a^2 + b^2 + c^2 + d^2)*sqrt(x^2 + y^2 + z^2 + w^2)", "", "sum of squares"),
    ],
)
def test_certificates_replay_from_json(statement, given, method):
    outcome = settle(claim(statement, given), Settings(timeout=120, certificates=Path()))
    assert outcome.result.verdict == "proved"
    assert method in outcome.result.method
    assert replay(json.loads(json.dumps(outcome.result.certificate))).goal == outcome.theorem.goal
