"""Commands and API calls on two cores, alone and beside two busy processes. It fails if one slows threefold.

With fair shares, one thread gets two thirds of a core there, and two workers half a core each. Linux only.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"
KERNEL, RHO = str(EXAMPLES / "kernels" / "gaussian.toml"), "exp(-t - s)/(1 + t + s)"
LIMIT = 3
_CLI, _API = ["-m", "boundcheck.verify"], "from boundcheck.verify import "
JOBS = {
    "kernel": [*_CLI, "kernel", KERNEL, "--device", "cpu"],
    "encdec": [*_CLI, "encdec", RHO, "--width", "16"],
    "figure": [*_CLI, "figure", "encdec.fig-2", "--device", "cpu"],
    "table": [*_CLI, "table", "rademacher.vector", "--device", "cpu"],
    "verify": [*_CLI, "verify", "rademacher.thm-4.1", "--device", "cpu"],
    "approximate_kernel": ["-c", f"{_API}approximate_kernel; approximate_kernel({KERNEL!r}, device='cpu')"],
    "analyse": ["-c", f"from boundcheck.verify.tools.encdec import analyse; analyse({RHO!r}, width=16)"],
    "check_file": ["-c", f"{_API}check_file; check_file({str(EXAMPLES / 'linear_rnn.py')!r}, timeout=120)"],
}


def _children_cpu() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def timed(arguments: list[str], rivals: int) -> tuple[float, float]:
    """By the clock, and in CPU time."""
    busy = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(rivals)]
    defaults = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    try:
        with tempfile.TemporaryDirectory() as folder:
            start, before = time.perf_counter(), _children_cpu()
            subprocess.run([sys.executable, *arguments], cwd=folder, env=defaults, capture_output=True, check=True)
            return time.perf_counter() - start, _children_cpu() - before
    finally:
        for process in busy:
            process.kill()
            process.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=list(JOBS), help=", ".join(JOBS))
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    slowings = []
    for name in parser.parse_args().jobs:
        (alone, cpu_alone), (shared, cpu_shared) = (timed(JOBS[name], rivals) for rivals in (0, 2))
        slowings.append(shared / alone)
        print(
            f"{name:19} alone {alone:5.1f} s (CPU {cpu_alone:5.1f}), shared {shared:5.1f} s (CPU {cpu_shared:5.1f}); "
            f"{shared / alone:.1f} times",
            flush=True,
        )
    if max(slowings) > LIMIT:
        raise SystemExit(f"something slowed more than {LIMIT} times")


if __name__ == "__main__":
    main()
