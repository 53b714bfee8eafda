from dataclasses import dataclass

from boundcheck.theory.formula.claim_reader import make_claim
from boundcheck.theory.formula.reader import read_term
from boundcheck.verify import Mutant, check_all
from boundcheck.verify import claim as stated
from boundcheck.verify.checks.mutation import mutated_claims
from boundcheck.verify.checks.settle import ClaimCheck
from boundcheck.verify.checks.tightening import tightenings


def test_a_bound_is_tightened_in_each_way():
    found = {change: str(term) for change, term in tightenings(read_term("4*sqrt(d)*log(n) + 1/n"))}
    assert found["drop the factor log(n)"] == "4*sqrt(d) + 1/n"
    assert found["drop the term 1/n"] == "4*sqrt(d)*log(n)"
    assert found["change 4 to 2 in 4*sqrt(d)*log(n)"] == "2*sqrt(d)*log(n) + 1/n"
    assert "change the exponent of d from 1/2 to 2/5" in found


def test_hypotheses_and_declarations_are_dropped_one_at_a_time():
    claim = make_claim("n^a <= C*2^n", ["n >= 1", "a > 0"], ["n"], ["C(a)"])
    mutants = dict(mutated_claims(claim))
    assert mutants["drop the hypothesis a > 0"].given == claim.given[:1]
    assert not mutants["let n be real"].integers
    assert not mutants["make C(a) absolute"].constants[0].parameters
    assert not any("larger side" in change for change in mutants), "a hidden constant absorbs any factor"


def test_the_report_tells_needed_hypotheses_from_idle_ones(boundcheck):
    given = ("--given", "x >= 0", "--given", "x <= 5")
    done = boundcheck("check", "x <= 4*sqrt(x)", *given, "--mutate", "--format", "json", "--timeout", 100, "--jobs", 1)
    verdicts = {mutant["change"]: mutant["verdict"] for mutant in done.json["results"][0]["mutants"]}
    assert done.status == 0
    assert verdicts["drop the hypothesis x <= 5"] == verdicts["lower the larger side by 50%"] == "refuted"
    assert verdicts["lower the larger side by 10%"] == "proved"


@dataclass(frozen=True)
class Blind(ClaimCheck):
    """A check that takes a true claim for a false one."""

    def mutants(self):
        yield Mutant("halve the bound", ClaimCheck(make_claim("1 <= 2")), false=True)


def test_a_false_mutant_that_survives_fails_the_run():
    original, survivor = check_all([Blind(make_claim("1 <= 4"))], mutate=True, jobs=1, timeout=60)
    assert original
    assert not survivor
    assert "halve the bound" in survivor.notes[0]


def test_a_refuted_claim_has_no_mutants():
    assert check_all(["2 <= 1"], mutate=True, jobs=1, timeout=60)[0].mutants == ()


def test_sorted_claims_are_tightened_under_quantifiers_and_chance():
    given = ["strongly_convex(f, mu)", "A > 0", "iid(X)"]
    statement = "(P[X[i] > 2*s] <= 1/s^2 for all i in 1..n) and smooth(f, L) and (A <= 3*Id or s > 0)"
    claim = stated(statement, given, declare="function f; matrix A; sequence random X")
    mutants = dict(mutated_claims(claim))
    assert mutants["change 2 to 1 in 2*s"].text == "P[X[i] > 1*s] <= 1/s^2 for all i in 1..n"
    assert mutants["halve L"].text == "smooth(f, L/2)"
    assert mutants["drop the alternative s > 0"].text == "A <= 3*Id"
    assert mutants["weaken strongly_convex(f, mu) to convex(f)"].hypotheses == ("convex(f)", "A > 0", "iid(X)")
    assert {"weaken A > 0 to A >= 0", "weaken iid(X) to independent(X)", "drop the hypothesis iid(X)"} <= mutants.keys()


def test_the_mutants_of_a_sorted_claim_are_decided():
    claim = stated("dot(x, y) <= 2*norm(x)", ["norm(y) <= 1", "norm(x) <= 5"], declare="vector x, y")
    (result,) = check_all([claim], mutate=True, jobs=1, timeout=100)
    verdicts = {mutant.change: mutant.verdict for mutant in result.mutants}
    assert verdicts["drop the hypothesis norm(y) <= 1"] == verdicts["make the inequality strict"] == "refuted"
    assert verdicts["drop the hypothesis norm(x) <= 5"] == verdicts["lower the larger side by 50%"] == "proved"
