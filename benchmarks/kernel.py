"""The certified error of `boundcheck kernel` at 1,024 nodes, beside the mean error of the proof's i.i.d. draws.

Each problem has eight random plane waves as weights on the unit square. `--seed` draws others.
"""

import argparse
import random
import time

import torch

from boundcheck.numerics.papers.rademacher.construction import Builder
from boundcheck.numerics.papers.rademacher.examined_problem import Target
from boundcheck.numerics.papers.rademacher.iid import iid_draws
from boundcheck.numerics.papers.rademacher.problem import Problem

NODES = 1024
SQUARES = "((x1 - t1)^2 + (x2 - t2)^2)"
PROBLEMS = {
    "Gaussian, width 0.2": (f"exp(-{SQUARES}/0.08)", "1"),
    "Gaussian, width 0.3, sloping density": (f"exp(-{SQUARES}/0.18)", "1 + t1*t2"),
    "Gaussian, width 0.15": (f"exp(-{SQUARES}/0.045)", "1"),
    "Gaussian, width 0.1": (f"exp(-{SQUARES}/0.02)", "1"),
    "Cauchy, width 0.4": (f"1/(1 + {SQUARES}/0.16)", "1"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    draw = random.Random(parser.parse_args().seed).randint
    torch.set_num_threads(1)
    for name, (kernel, density) in PROBLEMS.items():
        weights = [f"cos({draw(1, 8)}*t1 + {draw(-4, 4)}*t2 + {draw(0, 62)}/10)" for _ in range(8)]
        start = time.process_time()
        builder = Builder(Target(Problem.of([[0, 1], [0, 1]], kernel, density, weights)))
        error = builder.error(builder.best(NODES))
        seconds = time.process_time() - start
        mean = iid_draws(builder.target, NODES, 64, builder.generator).average
        print(
            f"{name:37} at most {error.hi:.2e}, within {error.hi / error.lo - 1:.1%}, in {seconds:4.1f} s; "
            f"i.i.d. {mean:.2e}; ratio {mean / error.hi:.0f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
