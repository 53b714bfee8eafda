"""Gives generated claims past scalars to both the prover and the refuter. Exits with 1 if any is proved and refuted,
if one that is true by construction is refuted, or on a crash.

Work is counted and small, so the share that is decided here is not a measure of strength. Every other claim is tried
with the prover's sampling off, so that only the kernel can refuse a false step.
"""

import argparse
import sys
import time
from collections import Counter
from itertools import islice
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from both_ways import both_ways
from varied_claims import varied_claims

COLUMNS = ("claims", "proved", "refuted", "open", "faults")
PROGRESS_EVERY = 250


def print_table(title: str, counts: Counter[tuple[str, str]]) -> None:
    print(f"{title:20}", *(f"{column:>8}" for column in COLUMNS))
    for row in sorted({row for row, _ in counts}):
        print(f"{row:20}", *(f"{counts[row, column]:8,}" for column in COLUMNS))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--claims", type=int, default=20_000)
    parser.add_argument("--skip", type=int, default=0, help="start after so many, to run in parts")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scale", type=int, default=1, help="multiplies the work of both searches")
    options = parser.parse_args()
    areas, changes, total = Counter(), Counter(), Counter()
    last = options.skip + options.claims
    for number, case in enumerate(islice(varied_claims(options.seed), options.skip, last), options.skip + 1):
        outcome = both_ways(case, is_sampled=number % 2 == 0, scale=options.scale)
        column = (
            "faults"
            if outcome.fault
            else "proved"
            if outcome.is_proved
            else "refuted"
            if outcome.is_refuted
            else "open"
        )
        for key in ("claims", column):
            areas[case.area, key] += 1
            changes[case.change or "none: true", key] += 1
            total[key] += 1
        if outcome.fault:
            print(f"{number}: {case}: {outcome.fault}", flush=True)
        if number % PROGRESS_EVERY == 0 or number == last:
            print(
                *(f"{total[key]:,} {key}" for key in COLUMNS), f"{time.process_time():.0f} CPU s", sep=", ", flush=True
            )
    print_table("area", areas)
    print_table("first change", changes)
    return int(total["faults"] > 0)


if __name__ == "__main__":
    raise SystemExit(main())
