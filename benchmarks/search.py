"""Taylor models beside plain interval bisection, and the counterexample search beside uniform float testing.

Run as `python benchmarks/search.py`. Times are CPU seconds.
"""

import math
import time
import tomllib
from collections.abc import Callable
from pathlib import Path

import numpy as np

from boundcheck.numerics.certified.arb import precision
from boundcheck.numerics.search.floats import numpy_function
from boundcheck.theory.formula.claim_reader import make_claim
from boundcheck.theory.terms.claim import Claim
from boundcheck.verify.engines.boxes.subdivision import by_boxes
from boundcheck.verify.engines.refute.refuter import Refuter
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit.prover import Prover
from boundcheck.verify.kernel.goal import Goal
from boundcheck.verify.kernel.normal.context import context_for
from boundcheck.verify.kernel.rules.boxes import Boxes

CASES = Path(__file__).parent.parent / "tests" / "cases"
BISECTION_SECONDS = 1.0
FLOAT_POINTS, FLOAT_RANGE = 1_000_000, 100


def claims(file: str, keep: Callable[[dict], bool]) -> list[Claim]:
    entries = tomllib.loads((CASES / file).read_text())["claim"]
    return [make_claim(c["statement"], c.get("given", []), c.get("integers", [])) for c in entries if keep(c)]


def goal_of(claim: Claim) -> Goal:
    return Goal(claim.given, claim.statement[0], claim.integers)


def by_models(claim: Claim) -> bool:
    prover = Prover(TACTICS, math.inf)
    prover.begin_round(2)
    return by_boxes(goal_of(claim), prover) is not None


def by_bisection(claim: Claim) -> bool:
    """Arb intervals, halving the variables in turn."""
    deadline = time.process_time() + BISECTION_SECONDS
    with precision(128):
        boxes = Boxes(goal_of(claim), tuple(fact for fact in claim.given if len(fact.free) > 1), ())
        pending = [(boxes.root, 0)]
        while pending and time.process_time() < deadline:
            cell, depth = pending.pop()
            if not boxes.settled_by_intervals(cell):
                pending += [(part, depth + 1) for part in boxes.parts(cell, "abcdefghij"[depth % len(boxes.names)])]
    return not pending


def by_refuter(claim: Claim) -> bool:
    return any(map(Refuter(claim, Prover(TACTICS, math.inf)).round, range(3)))


def by_float_testing(claim: Claim) -> bool:
    """Uniform points of the hypotheses' box. Any violation counts, even one that is only rounding."""
    rng, box, values = np.random.default_rng(0), context_for(claim.given, claim.integers).box, {}
    count = FLOAT_POINTS if "Sum" not in claim.text and "Integral" not in claim.text else 1000
    for name in claim.variables:
        lo, hi = (float(box[name].lo), float(box[name].hi)) if name in box else (-math.inf, math.inf)
        x = rng.uniform(max(lo, min(hi, 0) - FLOAT_RANGE), min(hi, max(lo, 0) + FLOAT_RANGE), count)
        values[name] = np.rint(x) if name in claim.integers else x

    def holds(relations: tuple) -> np.ndarray:
        met = [np.isin(np.sign(numpy_function(r.gap)(values)[0]), list(r.signs)) for r in relations]
        return np.logical_and.reduce(np.broadcast_arrays(True, *met))

    return bool((holds(claim.given) & ~holds(claim.statement)).any())


def compare(title: str, cases: list[Claim], ours: Callable[[Claim], bool], baseline: Callable[[Claim], bool]) -> None:
    counts = []
    for method in (ours, baseline):
        start = time.process_time()
        counts.append(sum(map(method, cases)))
        print(f"{title}, {method.__name__}: {counts[-1]} of {len(cases)} in {time.process_time() - start:.1f} s")
    print(f"{title}: {counts[0] / counts[1]:.1f} times as many")


def main() -> None:
    files = ("claims.toml", "fresh/search.toml")
    tight = [c for file in files for c in claims(file, lambda c: c["group"] == "tight" and c["expect"] == "holds")]
    false = [c for file in files for c in claims(file, lambda c: c["expect"] == "fails" and c["group"] != "constants")]
    compare("True bounds on boxes", tight, by_models, by_bisection)
    compare("False claims", false, by_refuter, by_float_testing)


if __name__ == "__main__":
    main()
