"""No verdict on a claim of known truth is wrong, and every certificate replays.

How many are decided depends on the clock, so that is measured by benchmarks/claims.py. Here a short time-out may
leave any claim open, except in the slice that is given all the time it needs.
"""

import json
import tomllib
from pathlib import Path

import pytest

from boundcheck.theory.formula.claim_reader import make_claim
from boundcheck.verify.checks.settle import settle
from boundcheck.verify.kernel.certificate import replay
from boundcheck.verify.records.settings import Settings

CASES = Path(__file__).parent / "cases"
OPPOSITE = {"holds": "refuted", "fails": "proved"}
FRESH_STRIDE = 12


def entries(*paths):
    return [entry for path in paths for entry in tomllib.loads(path.read_text(encoding="utf-8"))["claim"]]


def verdict_on(entry, timeout):
    claim = make_claim(entry["statement"], *(entry.get(key, []) for key in ("given", "integers", "constants")))
    result = settle(claim, Settings(timeout=timeout, certificates=Path())).result
    assert result.verdict != OPPOSITE[entry.get("expect", "holds")]
    if result.verdict in OPPOSITE.values():
        replay(json.loads(json.dumps(result.certificate)))
    return result.verdict


def named(cases):
    return pytest.mark.parametrize("entry", cases, ids=[entry["name"] for entry in cases])


@named(entries(CASES / "claims.toml") + entries(*sorted((CASES / "fresh").glob("*.toml")))[::FRESH_STRIDE])
def test_no_verdict_is_wrong(entry):
    verdict_on(entry, timeout=1.5)


@named(entries(CASES / "traps.toml") + entries(CASES / "fresh" / "analysis.toml")[:54:3])
def test_it_is_decided(entry):
    assert verdict_on(entry, timeout=120) in OPPOSITE.values()
