"""One claim for each method, with its certificate replayed."""

import json
import tomllib
from pathlib import Path

import pytest

from boundcheck.theory.formula.claim_reader import make_claim
from boundcheck.verify.checks.settle import settle
from boundcheck.verify.kernel.certificate import encode, replay
from boundcheck.verify.records.settings import Settings

CASES = tomllib.loads((Path(__file__).parents[3] / "cases/fresh/discrete.toml").read_text())["claim"]


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("power-sum-upper", "euler_maclaurin"),
        ("power-tail", "euler_maclaurin"),
        ("harmonic-euler", "telescope"),
        ("inverse-squares-between", "short_range"),
        ("arithmetico-geometric", "telescope"),
        ("inverse-factorial-tail", "telescope"),
        ("alternating-harmonic", "telescope"),
        ("binomial-theorem", "classical_sum"),
        ("binomial-mean", "classical_sum"),
        ("vandermonde", "induction"),
        ("sauer-to-the-end", "classical_sum"),
        ("sine-partial-sum", "classical_sum"),
        ("log-alternating", "monotone"),
        ("wallis-product", "peel"),
        ("cubic-product", "sum_of_logarithms"),
        ("bernoulli", "induction"),
        ("choose-below-power", "induction"),
        ("middle-of-row", "residues"),
        ("hermite", "generalise"),
    ],
)
def test_each_method_proves_a_claim(name, rule):
    case = next(case for case in CASES if case["name"] == name)
    claim = make_claim(case["statement"], case.get("given", []), case.get("integers", []))
    outcome = settle(claim, Settings(timeout=120))
    assert outcome.result.verdict == "proved"
    replayed = replay(json.loads(json.dumps(encode(outcome.theorem))))
    assert rule in {theorem.step.rule.name for theorem in replayed.walk()}
