"""The certified error of adapted poles beside the paper's, on smooth targets that are not finite sums of exponentials.

Alpha and beta are the suggested ones. The gain is the ratio of the two upper ends. Times are CPU seconds for `analyse`
with its defaults. Exits with 1 if the adapted error is ever the larger, or the median gain is below 1,000.
"""

import argparse
import statistics
import sys
import time

from boundcheck.verify.tools.encdec import analyse

TARGETS = (
    "exp(-t - s)/sqrt(1 + t + 2*s)",
    "exp(-t^2/2 - s^2 + t*s/2)",
    "exp(-t - s)*cos(3*(t + s))/(1 + t + s)",
    "exp(-t - s)*log(2 + t + s^2)",
    "1/(1 + exp(2*t + s - 2))",
    "erfc(t + s - 1)",
    "exp(-2*t - s)*atan(1 + t*s)",
    "exp(-t - s)*besselj(0, 2*sqrt(t*s))",
    "exp(-t - s)*sin(t*s/2)",
    "exp(-t - s)/cosh(t - s)",
)
LEAST_MEDIAN = 1000


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=TARGETS)
    parser.add_argument("--width", type=int, default=12)
    options, gains = parser.parse_args(), []
    print("| target | paper's poles | adapted poles | gain | seconds |\n|---|---|---|---|---|")
    for rho in options.targets:
        start = time.process_time()
        adapted = analyse(rho, width=options.width).approximation
        seconds = time.process_time() - start
        paper = analyse(rho, width=options.width, poles="paper").approximation
        assert adapted and paper
        errors = float(paper.error.hi), float(adapted.error.hi)
        gains.append(errors[0] / errors[1])
        print(f"| `{rho}` | {errors[0]:.1e} | {errors[1]:.1e} | {gains[-1]:.2g} | {seconds:.1f} |", flush=True)
    print(f"\nThe median gain is {statistics.median(gains):.2g}, and the least is {min(gains):.2g}.")
    return int(min(gains) < 1 or statistics.median(gains) < LEAST_MEDIAN)


if __name__ == "__main__":
    sys.exit(main())
