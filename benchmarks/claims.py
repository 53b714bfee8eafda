"""boundcheck beside other provers on files of claims whose truth is known.

    python benchmarks/claims.py [FILE...] [--timeout 5] [--no-peers] [--jobs 1]

Each prover runs in a worker process, on one core, with the libraries already imported. The exit status is 1 if
boundcheck gives a wrong verdict.
"""

import argparse
import importlib
import multiprocessing
import pkgutil
import statistics
import time
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path

import peers
from pebble import ProcessPool

from boundcheck.theory.formula.claim_reader import make_claim
from boundcheck.theory.terms.claim import Claim
from boundcheck.verify import engines
from boundcheck.verify.checks.settle import settle
from boundcheck.verify.records.settings import Settings

CLAIMS = Path(__file__).parent.parent / "tests" / "cases" / "claims.toml"
Prover = Callable[[Claim], str]


def ours(claim: Claim, timeout: float) -> str:
    return settle(claim, Settings(timeout=timeout)).result.verdict


def timed(prover: Prover, claim: Claim) -> tuple[str, float]:
    start = time.perf_counter()
    return prover(claim), time.perf_counter() - start


def attempts(prover: Prover, claims: list[Claim], timeout: float, jobs: int) -> list[tuple[str, float]]:
    with ProcessPool(jobs, context=multiprocessing.get_context("fork")) as pool:
        futures = [pool.schedule(timed, (prover, claim), timeout=timeout) for claim in claims]
        return [("undecided", timeout) if future.exception() else future.result() for future in futures]


def read(path: Path) -> list[Claim]:
    keys = ("statement", "given", "integers", "constants", "name", "group", "expect")
    entries = tomllib.loads(path.read_text(encoding="utf-8"))["claim"]
    return [make_claim(**{key: entry[key] for key in keys if key in entry}) for entry in entries]


def row(name: str, claims: list[Claim], right: set[int], *rest: object) -> str:
    groups = dict.fromkeys(claim.group for claim in claims)
    counts = [sum(claims[i].group == group for i in right) for group in groups]
    return "| " + " | ".join(map(str, (name, *counts, len(right), *rest))) + " |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=[CLAIMS])
    parser.add_argument("--timeout", type=float, default=5)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()
    claims = [claim for path in options.files for claim in read(path)]
    lazy = [module.name for module in pkgutil.walk_packages(engines.__path__, f"{engines.__name__}.")]
    for module in ("z3", "sympy", "scipy.special", "scipy.optimize", *(m for m in lazy if not m.endswith("screen"))):
        importlib.import_module(module)

    print("| prover |", " | ".join(dict.fromkeys(claim.group for claim in claims)), "| right | wrong | median s |")
    print(row("of", claims, set(range(len(claims))), "", ""))
    provers = {"boundcheck": partial(ours, timeout=options.timeout), **({} if options.no_peers else peers.installed())}
    right, wrong = {}, {}
    for name, prover in provers.items():
        found = attempts(prover, claims, options.timeout, options.jobs)
        decided = {i for i, (verdict, _) in enumerate(found) if verdict in ("proved", "refuted")}
        right[name] = {i for i in decided if (found[i][0] == "proved") == (claims[i].expect == "holds")}
        wrong[name] = decided - right[name]
        median = statistics.median([found[i][1] for i in right[name]] or [0])
        print(row(name, claims, right[name], len(wrong[name]), f"{median:.3f}"), flush=True)
    mine = right.pop("boundcheck")
    if right:
        print(row("any peer", claims, set().union(*right.values()), "", ""))
    print("Not decided by boundcheck:", ", ".join(c.name for i, c in enumerate(claims) if i not in mine) or "none")
    return int(bool(wrong["boundcheck"]))


if __name__ == "__main__":
    raise SystemExit(main())
