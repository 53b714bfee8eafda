"""Gives each trusted entry of the library to the refuter, whole and with each hypothesis dropped.

It exits with 1 if a whole entry is refuted. A dropped hypothesis shows whether the refuter can see such a fault.
"""

import argparse
import re
from collections import Counter
from dataclasses import replace

from boundcheck.theory.library.entries import library
from boundcheck.theory.terms.claim import SortedClaim
from boundcheck.verify.engines.models.model_search import ModelSearch
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit.prover import Prover, first
from boundcheck.verify.engines.toolkit.search import CLOSING_EFFORT


def fate(claim: SortedClaim, effort: int) -> str:
    search = ModelSearch(claim, Prover(TACTICS))
    return "refuted" if first(map(search.round, range(effort + 1))) else "in doubt" if search.suspects else "survives"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--effort", type=int, default=CLOSING_EFFORT, choices=range(CLOSING_EFFORT + 1))
    parser.add_argument("--name", default="", help="only entries whose name matches this regular expression")
    parser.add_argument("--whole", action="store_true", help="drop no hypothesis")
    options = parser.parse_args()
    whole, dropped = Counter(), Counter()
    for name, lemma in library().items():
        if lemma.trust and re.search(options.name, name):
            claim = lemma.claim
            whole[found := fate(claim, options.effort)] += 1
            print(f"{name}: {found}", flush=True)
            for i, fact in enumerate(() if options.whole else claim.given):
                weaker = replace(claim, given=claim.given[:i] + claim.given[i + 1 :])
                dropped[found := fate(weaker, options.effort)] += 1
                if found != "refuted":
                    print(f"  without {fact}: {found}", flush=True)
    print(f"whole: {dict(whole)}; with a hypothesis dropped: {dict(dropped)}")
    return int(whole["refuted"] > 0)


if __name__ == "__main__":
    raise SystemExit(main())
