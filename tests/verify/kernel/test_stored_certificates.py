"""Certificates that earlier releases wrote."""

import json
from pathlib import Path

from boundcheck.verify.kernel.certificate import RULES

CASES = Path(__file__).parents[2] / "cases"
STORED = {path.stem: json.loads(path.read_text()) for path in sorted((CASES / "certificates").glob("*.json"))}
RULES_OF_FORMAT_1 = 58


def test_every_rule_of_format_1_has_a_stored_certificate():
    used = {step["rule"] for content in STORED.values() if content["format"] == 1 for step in content["steps"]}
    assert len(used) == RULES_OF_FORMAT_1
    assert used <= RULES.keys()
