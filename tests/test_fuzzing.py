"""A slice of benchmarks/fuzz.py."""

from collections import Counter

import pytest
from fuzzing import TRIALS
from generated import seeded


@pytest.mark.parametrize(
    ("kind", "count", "outcomes"),
    [
        ("claims", 100, {"refused", "proved", "refuted"}),
        ("comments", 50, {"refused", "read"}),
        ("certificates", 150, {"rejected", "replayed"}),
    ],
)
def test_damaged_input_is_refused_or_handled(kind, count, outcomes, tmp_path):
    assert Counter(TRIALS[kind](rng, tmp_path) for rng in seeded(count)).keys() >= outcomes
