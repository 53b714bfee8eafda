"""No verdict on a claim of known truth is wrong, and every certificate replays.

The searches get a fixed amount of counted work and no clock, so every machine decides the same claims. Speed is
measured by benchmarks/claims.py.
"""

import json
import tomllib
from pathlib import Path

import pytest

from boundcheck.theory.formula.claim_reader import read_claim
from boundcheck.theory.formula.declarations import Declarations
from boundcheck.verify.checks.settle import settle_with
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit.prover import Prover
from boundcheck.verify.kernel.certificate import replay
from boundcheck.verify.records.settings import Settings

CASES = Path(__file__).parent / "cases"
OPPOSITE = {"holds": "refuted", "fails": "proved"}
DECLARING = ("given", "integers", "constants")
FRESH_STRIDE = 12
WORK, AMPLE_WORK = 1500, 120_000  # A unit is about a millisecond.
OUT_OF_REACH = ("besselj-uniform-decay", "ahmed-integral")  # Of the 121 in claims.toml.


def entries(*paths):
    return [entry for path in paths for entry in tomllib.loads(path.read_text(encoding="utf-8"))["claim"]]


def verdict_on(entry, work):
    claim = read_claim(entry["statement"], Declarations(*(entry.get(key, []) for key in DECLARING)))
    result = settle_with(Prover(TACTICS, most_work=work), claim, Settings(certificates=Path())).result
    assert result.verdict != OPPOSITE[entry.get("expect", "holds")], entry["name"]
    if result.verdict in OPPOSITE.values():
        replay(json.loads(json.dumps(result.certificate)))
    return result.verdict


def named(cases):
    return pytest.mark.parametrize("entry", cases, ids=[entry["name"] for entry in cases])


@named(entries(CASES / "claims.toml"))
def test_it_is_decided_with_a_fixed_amount_of_work(entry):
    assert verdict_on(entry, WORK) in OPPOSITE.values() or entry["name"] in OUT_OF_REACH


@named(entries(*sorted((CASES / "fresh").glob("*.toml")))[::FRESH_STRIDE])
def test_no_verdict_is_wrong(entry):
    verdict_on(entry, WORK)


@named(entries(CASES / "traps.toml", CASES / "scalar-gaps.toml") + entries(CASES / "fresh" / "analysis.toml")[:54:3])
def test_it_is_decided(entry):
    assert verdict_on(entry, AMPLE_WORK) in OPPOSITE.values()
