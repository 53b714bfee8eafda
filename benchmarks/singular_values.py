"""Certified 30-digit singular values of exp(-2(t+s))/(1+t+s), beside uncertified ones by Nystrom and `mpmath.svd_r`.

Times are CPU seconds. Each of ours is the median of fresh processes, so that no cache is warm.
"""

import argparse
import json
import resource
import statistics
import subprocess
import sys
import time

import mpmath

RHO = "exp(-2*(t+s))/(1+t+s)"
DIGITS = 30
# The usual baseline; and about the fewest nodes that give 30 digits, which only a known answer can tell.
NODES = (140, 60)
COMMAND = ["-m", "boundcheck.verify", "encdec", RHO, "--alpha", "1", "--beta", "1", "--format", "json"]
IN_PYTHON = f"""
import time
from boundcheck.numerics.papers.encdec.spectrum import spectrum
from boundcheck.numerics.papers.encdec.target import Target
target = Target.of([{RHO!r}], 1, 1)
start = time.process_time()
assert not spectrum(target, {DIGITS}).unsettled
print(time.process_time() - start)
"""


def nystrom(nodes: int) -> tuple[list[mpmath.mpf], float]:
    """The values and the time, from one Gauss-Legendre rule in log(1 + t) up to t = 32, with c0 = 2."""
    start = time.process_time()
    points, weights = mpmath.mp.gauss_quadrature(nodes, "legendre")
    half = mpmath.log(33) / 2
    t = [mpmath.expm1(half * (1 + x)) for x in points]
    scales = [mpmath.sqrt(half * w * (1 + x) / 2) * mpmath.exp(-7 * x / 4) for x, w in zip(t, weights, strict=True)]
    matrix = mpmath.matrix([[scales[i] * scales[j] / (1 + t[i] + t[j]) for j in range(nodes)] for i in range(nodes)])
    return list(mpmath.svd_r(matrix, compute_uv=False))[:8], time.process_time() - start


def child(*arguments: str) -> tuple[str, float]:
    """A fresh interpreter's output and CPU time."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return output, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    mpmath.mp.dps = DIGITS + 15  # The eighth value is 1e-10 of the first.
    alone = statistics.median(float(child("-c", IN_PYTHON)[0]) for _ in range(options.repeats))
    runs = [child(*COMMAND, "--digits", str(DIGITS)) for _ in range(options.repeats)]
    whole = statistics.median(seconds for _, seconds in runs)
    enclosures = json.loads(runs[0][0])["singular_values"]
    print(f"certified singular values  {alone:6.2f} s")
    print(f"the whole command          {whole:6.2f} s")
    for nodes in NODES:
        plain, baseline = nystrom(nodes)
        gap = max(abs(value / mpmath.mpf(low) - 1) for value, (low, _) in zip(plain, enclosures, strict=True))
        print(
            f"mpmath.svd_r on {nodes:3} nodes  {baseline:6.2f} s   {baseline / alone:.1f} times the values alone, "
            f"{baseline / whole:.1f} times the command; relative gap {float(gap):.0e}"
        )
    output, seconds = child(*COMMAND, "--width", "128")
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    error = float(json.loads(output)["error"][1])
    print(f"the command at width 128   {seconds:6.2f} s   {peak:.0f} MiB, error at most {error:.1e}")


if __name__ == "__main__":
    main()
