"""Feeds damaged claims files, comments and certificates to the readers, the searches and the kernel.

    python benchmarks/fuzz.py claims|formulas|comments|certificates [--first 0] [--count 1000]

A fault is a crash, a trial that hangs, a claim that does not read back as printed, or two verdicts that clash. Memory
is capped at 4 GB. The exit status is 1 if there is a fault. It needs POSIX.
"""

import argparse
import random
import resource
import signal
import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from fuzzing import TRIALS

MEMORY_BYTES, HANG_SECONDS = 4 * 2**30, 30


def hang(*_: object) -> None:
    raise TimeoutError(f"the trial took more than {HANG_SECONDS} CPU seconds")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=TRIALS)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=1000)
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    signal.signal(signal.SIGVTALRM, hang)
    outcomes = Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(options.first, options.first + options.count):
            signal.setitimer(signal.ITIMER_VIRTUAL, HANG_SECONDS)
            try:
                outcomes[TRIALS[options.kind](random.Random(seed), Path(folder))] += 1
            except Exception:
                outcomes["fault"] += 1
                print(f"seed {seed}: {traceback.format_exc(limit=-3)}", flush=True)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    print(", ".join(f"{count:,} {outcome}" for outcome, count in outcomes.most_common()))
    return int("fault" in outcomes)


if __name__ == "__main__":
    raise SystemExit(main())
