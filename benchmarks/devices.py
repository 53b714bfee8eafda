"""The torch paths on a GPU, beside one CPU core of the same machine. The run fails if the two sides part.

Times are by the clock, after a first run that loads CUDA's kernels. Each includes drawing the points.
"""

import argparse
import math
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch

from boundcheck.numerics.search.device import CPU, torch_device
from boundcheck.numerics.search.screening import Box, leaders, scores
from boundcheck.numerics.search.threads import one_thread
from boundcheck.theory.formula.claim_reader import make_claim
from boundcheck.verify import Sampled, approximate_kernel
from boundcheck.verify.engines.refute.screen import screened
from boundcheck.verify.engines.toolkit.points.region import Region
from boundcheck.verify.papers import catalogue

KERNELS = Path(__file__).parents[1] / "examples" / "kernels"
FORMULA = make_claim("exp(x*y) + gamma(x + y) >= erf(x)*sin(y)^2 + log(1 + x*y)", ["0 < x < 9", "0 < y < 9"])


def timed(work: Callable[[], float], rounds: int) -> tuple[float, float]:
    """The median time, and the result. Reading a float waits for the GPU."""
    seconds = []
    for _ in range(rounds):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), result


def compare(label: str, work: Callable[[torch.device], float], gpu: torch.device, agreement: float) -> None:
    work(gpu)
    torch.cuda.reset_peak_memory_stats()
    (fast, found), (slow, expected) = timed(partial(work, gpu), 3), timed(partial(work, CPU), 1)
    memory = torch.cuda.max_memory_allocated() / 2**20
    print(f"{label:44} CPU {slow:7.3f} s, GPU {fast:7.4f} s, ratio {slow / fast:6.1f}; {memory:5.0f} MB", flush=True)
    if not math.isclose(found, expected, rel_tol=agreement):
        raise SystemExit(f"the GPU found {found}, and the CPU {expected}")


def worst_ratio(check: Sampled, count: int, device: torch.device) -> float:
    found, whole = [], sum(screen.share for screen in check.screens)
    for screen in check.screens:
        box = Box(screen.ratio, *screen.ends)
        best, _ = leaders(box, math.ceil(count * screen.share / whole), 1, 0, math.inf, device)
        found.append((box, best))
    return max(float(scores(box.placed(CPU)[1], torch.tensor(best, dtype=torch.float64))) for box, best in found)


def complexity(problem: Path, nodes: int, device: torch.device) -> float:
    return approximate_kernel(problem, nodes, device=device.type).rademacher.hi


def points_kept(device: torch.device) -> float:
    region = Region(FORMULA.given, FORMULA.integers, frozenset(FORMULA.variables))
    return sum(len(batch) for batch in screened(region, FORMULA.statement, np.random.default_rng(0), 3, device.type))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", default=["screens", "kernel", "formula"], help="screens, kernel, formula")
    parser.add_argument("--targets", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--only", default="", help="a prefix of the theorems' names")
    options, gpu = parser.parse_args(), torch_device("cuda")
    print(torch.cuda.get_device_name(gpu), "with torch", torch.__version__)
    for name, check in catalogue().items() if "screens" in options.paths else ():
        for count in options.targets if getattr(check, "screens", ()) and name.startswith(options.only) else ():
            compare(f"{name}, {count:,} targets", partial(worst_ratio, check, count), gpu, 1e-3)
    for name, nodes in (("gaussian", 256), ("gaussian", 4096), ("laplace", 256)) if "kernel" in options.paths else ():
        compare(f"kernel {name}.toml, {nodes:,} nodes", partial(complexity, KERNELS / f"{name}.toml", nodes), gpu, 1e-6)
    if "formula" in options.paths:
        compare("a formula at 2,000,000 points", points_kept, gpu, 0)


if __name__ == "__main__":
    with one_thread():
        main()
