"""`supported` is said only once the search for a counterexample has run to its end."""

import pytest

from boundcheck.theory.formula.claim_reader import make_claim
from boundcheck.verify.checks.settle import settle_with
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit.prover import Prover
from boundcheck.verify.records.settings import Settings


def settled(claim, work, tactics=TACTICS):
    return settle_with(Prover(tactics, most_work=work), claim, Settings()).result


@pytest.mark.parametrize(
    "claim",
    [
        make_claim("log(x)^3 <= 10^6*x^(1/100)", ["x >= 1"]),
        make_claim("x^(1/log(log(x))) <= C*log(x)^100", ["x >= 3"], constants=["C"]),
    ],
    ids=["plain", "with a constant"],
)
def test_a_false_claim_is_not_supported_wherever_the_search_is_cut(claim):
    results = [settled(claim, 3**power) for power in range(8)]
    assert results[0].reason.word == "timeout" and results[-1].verdict == "refuted"
    assert all(result.verdict != "supported" for result in results)


@pytest.mark.parametrize(("bound", "constants"), [("1", []), ("C", ["C"])])
def test_an_unproved_claim_is_supported_only_after_the_whole_search(bound, constants):
    claim = make_claim(f"x*exp(1 - x)/2 + sin(x)/3 <= {bound}*(1 + x)/2 + 1/5", ["x >= 0"], constants=constants)
    assert settled(claim, 60, tactics=[]).reason.word == "timeout"
    result = settled(claim, 3000, tactics=[])
    assert result.verdict == "supported" and list(result.constants) == constants
