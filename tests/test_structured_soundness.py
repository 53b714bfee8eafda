"""A slice of what benchmarks/structured_soundness.py runs."""

from collections import Counter
from itertools import islice

from both_ways import both_ways
from varied_claims import Text, Varied, claim_of, templates, varied_claims

from boundcheck.verify.kernel.rules import sequent_totals

SLICE = 120


def test_every_template_is_a_claim():
    assert all(map(claim_of, templates()))


def test_no_claim_is_both_proved_and_refuted():
    counts = Counter()
    for number, case in enumerate(islice(varied_claims(0), SLICE)):
        outcome = both_ways(case, is_sampled=number % 2 == 0)
        assert not outcome.fault, str(case)
        counts.update(proved=outcome.is_proved, refuted=outcome.is_refuted)
    assert min(counts["proved"], counts["refuted"]) > SLICE / 6


def test_a_rule_that_misses_a_condition_is_noticed(monkeypatch):
    claim = claim_of(Text("", ("matrix A, B",), (), ("inv(A)*A == Id",)))
    assert not both_ways(Varied("", "dropped hypothesis", claim), is_sampled=False, scale=3).fault
    monkeypatch.setattr(sequent_totals, "needing", lambda *_, **__: [])
    assert both_ways(Varied("", "dropped hypothesis", claim), is_sampled=False, scale=3).fault == "proved and refuted"


def test_a_true_claim_that_is_refuted_is_noticed():
    claim = claim_of(Text("", ("vector u",), (), ("norm(u) <= 1/9",)))
    assert both_ways(Varied("", "", claim), is_sampled=True).fault == "a true claim is refuted"


def test_a_fact_whose_proof_needs_itself_ends_the_search():
    claim = claim_of(Text("", ("matrix A",), (), ("A^(2 - 1) >= 0", "symmetric(A)")))
    assert both_ways(Varied("", "constant", claim), is_sampled=True) == (False, True, "")
