"""A false twin of each result about the model, its realisations and the experiments."""

from contextlib import suppress
from pathlib import Path

import pytest

from boundcheck.theory.papers.formulas import Formulas, claim_of, entries
from boundcheck.verify.checks.stored_certificates import StoredCertificates
from boundcheck.verify.engines.models.model_search import ModelSearch
from boundcheck.verify.engines.reasoning.claim_search import ClaimSearch
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit.prover import OutOfTimeError, Prover
from boundcheck.verify.papers import encdec
from boundcheck.verify.records.settings import Settings

WORK = 300
STATED = entries("encdec")
CERTIFICATES = Path(encdec.__file__).with_name("certificates")


def changed(name, right, wrong):
    entry = dict(STATED[name])
    entry |= {key: [text.replace(right, wrong) for text in entry.get(key, ())] for key in ("declare", "given")}
    entry["statement"] = entry["statement"].replace(right, wrong)
    assert any(entry[key] != STATED[name].get(key, []) for key in ("declare", "given", "statement"))
    return entry


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("eq-10", "(n, 1, N)", "(n, 2, N)"),
        ("sec-3-rnn", "V == W", "V == 2*W"),
        ("rem-3.2.corrected", "-tau <= r", "-tau/2 <= r"),
        ("rem-b.1", "k)) == 1", "k)) >= 1"),
        ("eq-20", "<= 3/n", "<= 1/(2*n)"),
        ("eq-56", "exp(b[j]*s)", "exp(b[j]*t)"),
        ("eq-32", "j -> j)", "j -> j + 1)"),
        ("eq-57", "-(n + 1)/c0", "-n/c0"),
        ("eq-59", "c0^2*", "c0*"),
        ("eq-101", "v*Sum", "Sum"),
        ("eq-31", "J[i]*W_0", "2*J[i]*W_0"),
        ("triangular-recurrence", "binomial(n - 1, k - 1)", "n*binomial(n - 1, k - 1)"),
        ("triangular-start", "binomial(n - 1, k - 1)", "n*binomial(n - 1, k - 1)"),
        ("triangular-same-function", "diagonal(M) ==", "2*diagonal(M) =="),
        ("triangular-orthonormal", "exp(-t/(2*c0))", "exp(-2*t/c0)"),
        ("eq-127", "== 30", "== 29"),
        ("eq-128", "T >= 2", "T >= 1"),
        ("eq-130", "== sigma[k]*", "== sigma[1]*"),
        ("eq-130-slow-decay", "alpha >= 1", "alpha >= 0"),
        ("eq-131", "x[tau - s]", "x[s - 1]"),
    ],
)
def test_a_small_model_refutes_the_twin(name, right, wrong):
    false = claim_of(changed(name, right, wrong) | {"steps": []})
    assert ModelSearch(false, Prover(TACTICS), 0, "").round(0)


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("eq-5", "Q*expm(s*W)", "Q*expm(2*s*W)"),
        ("eq-13", "abscissa(V) < -a < 0", "abscissa(V) < 0 < a"),
        ("eq-14", "C*exp(-a*t)", "C*exp(-2*a*t)"),
        ("prop-3.1.corrected", "abscissa(W) < -b < 0", "abscissa(W) < -b < 1"),
        ("eq-19.nested.corrected", "P[ends] == 1", "P[ends] == 1/2"),
        ("eq-22", "- d*epsilon", "+ epsilon"),
        ("eq-27", "u*v*q(u, v)", "u*q(u, v)"),
        ("lem-b.2", "epsilon > 0", "epsilon >= 0"),
        ("eq-109", "d*epsilon", "epsilon"),
    ],
)
def test_the_same_steps_do_not_prove_the_twin(name, right, wrong):
    false = Formulas("encdec", STATED | {name: changed(name, right, wrong)})[name]
    stored = StoredCertificates(CERTIFICATES, false)
    known = stored.added_to(Settings()).known
    assert false not in known  # The true claim's certificate does not replay for it.
    with suppress(OutOfTimeError):
        assert not ClaimSearch(false, Prover(TACTICS, most_work=WORK), known=known).lemma_proof(0)
