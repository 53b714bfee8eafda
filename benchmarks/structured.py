"""Scores files of claims past scalars whose truth is known, at so many CPU seconds a claim.

    python benchmarks/structured.py [FILE...] [--timeout 10] [--name REGEX] [--expect holds|fails] [--each]

Claims are decided one after another in this process, and its deadlines count CPU time, so that the figures do not
depend on what else the machine is doing. The exit status is 1 if a verdict is wrong.
"""

import argparse
import re
import statistics
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from boundcheck.theory.terms.claim import AnyClaim
from boundcheck.verify.checks.settle import settle
from boundcheck.verify.inputs.claims_file import ClaimEntry, read_claims
from boundcheck.verify.records.result import Result
from boundcheck.verify.records.settings import Settings

CLAIMS = Path(__file__).parent.parent / "tests" / "cases" / "structured.toml"
COLUMNS = ("proved", "refuted", "supported", "undecided", "wrong")


class Score(NamedTuple):
    claim: AnyClaim
    result: Result
    seconds: float

    @property
    def column(self) -> str:
        if self.result.verdict == ("proved" if self.claim.expect == "fails" else "refuted"):
            return "wrong"
        return self.result.verdict if self.result.verdict in COLUMNS else "undecided"


def row(name: str, scores: list[Score]) -> str:
    counts, truths = Counter(score.column for score in scores), Counter(score.claim.expect for score in scores)
    times = ([score.seconds for score in scores if score.column == column] for column in COLUMNS[:2])
    medians = [f"{statistics.median(seconds):.3f}" if seconds else "" for seconds in times]
    cited = sum(score.column == "proved" and "; citing " in score.result.method for score in scores)
    cells = name, truths["holds"], truths["fails"], *(counts[column] for column in COLUMNS), *medians, cited
    return "| " + " | ".join(map(str, cells)) + " |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=[CLAIMS])
    parser.add_argument("--timeout", type=float, default=10)
    parser.add_argument("--name", default="", help="only claims whose name or group matches this regular expression")
    parser.add_argument("--expect", choices=("holds", "fails"))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--each", action="store_true", help="print each claim's verdict, and not only the misses")
    options = parser.parse_args()
    time.monotonic = time.process_time
    entries = [check for path in options.files for check in read_claims(path).checks if isinstance(check, ClaimEntry)]
    scores = []
    for entry in entries:
        if not any(re.search(options.name, text) for text in (entry.name, str(entry.entry.values.get("group", "")))):
            continue
        if options.expect in (None, (claim := entry.claim).expect):
            start, result = time.monotonic(), settle(claim, Settings(options.timeout, options.seed)).result
            scores.append(score := Score(claim, result, time.monotonic() - start))
            if options.each or score.column not in COLUMNS[:2]:
                why = f" ({result.reason.word}: {result.reason.sentence[:200]})" if result.reason else ""
                print(f"{score.column:9} {score.seconds:5.2f} s  {claim.name}{why}", flush=True)
    print("| group | true | false |", " | ".join(COLUMNS), "| median proof s | median refutation s | citing a lemma |")
    for group in dict.fromkeys(score.claim.group for score in scores):
        print(row(group, [score for score in scores if score.claim.group == group]))
    print(row("all", scores))
    return int(any(score.column == "wrong" for score in scores))


if __name__ == "__main__":
    raise SystemExit(main())
