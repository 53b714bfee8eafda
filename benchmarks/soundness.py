"""Generated claims whose truth is known by construction. Exits with 1 on a wrong verdict, crash or failed replay.

Every certificate is replayed. A false claim is also given to the prover alone, with no refuter and no sampling.
Time-outs are short, so the share that is decided here is not a measure of strength.
"""

import argparse
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from pebble import ProcessExpired, ProcessPool

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from planted import ROTA, TWIN_SLOWNESS, Planted, planted
from trials import Trial, trial

COLUMNS = ("proved", "refuted", "supported", "undecided", "faults")
HANG_SECONDS = 600
PROGRESS_EVERY = 500


def timed_trial(case: Planted, seconds: float) -> tuple[Trial, float]:
    start = time.process_time()
    return trial(case, seconds), time.process_time() - start


def print_table(title: str, counts: Counter[tuple[str, str]]) -> None:
    print(f"{title:26}", *(f"{column:>9}" for column in COLUMNS))
    for row in sorted({row for row, _ in counts}):
        print(f"{row:26}", *(f"{counts[row, column]:9,}" for column in COLUMNS))


def total(counts: Counter[tuple[str, str]], wanted: str) -> int:
    return sum(count for (_, column), count in counts.items() if column == wanted)


def summary(counts: Counter[tuple[str, str]], times: list[float]) -> str:
    found = ", ".join(f"{total(counts, column):,} {column}" for column in COLUMNS)
    return f"{len(times):,} claims: {found}; {sum(times):.0f} CPU s, at most {max(times, default=0):.1f} s each"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--claims", type=int, default=1000)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    slower = f"{TWIN_SLOWNESS} times that with sums, integrals or hidden constants"
    parser.add_argument("--timeout", type=float, default=0.02, help=f"CPU seconds for each search; {slower}")
    names = sorted({family.__name__ for family, _ in ROTA})
    parser.add_argument("--families", nargs="+", choices=names, default=names)
    options = parser.parse_args()
    rota = [entry for entry in ROTA if entry[0].__name__ in options.families]
    cases = [planted(options.seed, number, rota) for number in range(options.claims)]
    families, disguises, times = Counter(), Counter(), []
    with ProcessPool(options.jobs) as pool:
        futures = [pool.schedule(timed_trial, (case, options.timeout), timeout=HANG_SECONDS) for case in cases]
        with suppress(KeyboardInterrupt):
            for number, (case, future) in enumerate(zip(cases, futures, strict=True)):
                try:
                    outcome, seconds = future.result()
                except (ProcessExpired, TimeoutError) as error:
                    outcome, seconds = Trial("undecided", f"crash: {error!r}"), 0.0
                for column in [outcome.verdict, "faults"] if outcome.fault else [outcome.verdict]:
                    families[f"{'true' if case.is_true else 'false'}: {case.family}", column] += 1
                    disguises[case.disguise, column] += 1
                times.append(seconds)
                if outcome.fault:
                    print(f"claim {number}: {case.claim.text} given {case.claim.given}\n  {outcome.fault}", flush=True)
                if len(times) % PROGRESS_EVERY == 0:
                    print(summary(families, times), file=sys.stderr)
        pool.stop()
    print_table("family", families)
    print_table("disguise", disguises)
    print(summary(families, times))
    return int(total(families, "faults") > 0 or len(times) < options.claims)


if __name__ == "__main__":
    sys.exit(main())
