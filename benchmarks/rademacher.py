"""Monte Carlo for the Rademacher complexity of a Gaussian kernel at n = 4,096, beside plain chunked torch.

The baseline takes each supremum on a grid. It is given the coarsest grid whose mean, on common draws, is as near the
true mean as ours is, and its fastest chunk size. Both sides use float64, and both times include drawing the samples.
"""

import argparse
import time
from collections.abc import Callable

import torch

from boundcheck.numerics.papers.rademacher.examined_problem import Target
from boundcheck.numerics.papers.rademacher.monte_carlo import ACCURACY, Suprema
from boundcheck.numerics.papers.rademacher.problem import Problem
from boundcheck.numerics.search.device import torch_device

NODES, SPREAD, COMMON_DRAWS = 4096, 0.08, 16


def draws(count: int, dimension: int, device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    nodes = torch.rand(count, NODES, dimension, dtype=torch.float64, device=device)
    return nodes, torch.randint(2, (count, NODES), device=device).double() * 2 - 1


def on_a_grid(nodes: torch.Tensor, signs: torch.Tensor, side: int, chunk: int) -> torch.Tensor:
    dimension = nodes.shape[2]
    grid = torch.cartesian_prod(*[torch.linspace(0, 1, side).to(nodes)] * dimension).reshape(-1, dimension)
    largest = nodes.new_zeros(len(nodes))
    for part in grid.split(max(1, chunk // signs.numel())):
        squares = (part[:, None, 0] - nodes[:, None, :, 0]).square_()
        for j in range(1, dimension):
            squares += (part[:, None, j] - nodes[:, None, :, j]).square_()
        largest = largest.maximum((squares.div_(-SPREAD).exp_() @ signs[..., None]).abs().amax((1, 2)))
    return largest / NODES**0.5


def seconds(work: Callable[[], torch.Tensor], device: torch.device) -> float:
    clock, runs = time.process_time if device.type == "cpu" else time.perf_counter, []
    for _ in range(3):
        start = clock()
        work().mean().item()  # Waits for a GPU.
        runs.append(clock() - start)
    return min(runs)


def compare(dimension: int, device: torch.device) -> None:
    squares = " + ".join(f"(x{j} - t{j})^2" for j in range(1, dimension + 1))
    target = Target(Problem.of([[0, 1]] * dimension, f"exp(-({squares})/{SPREAD})"))
    generator = torch.Generator().manual_seed(0)
    ours, finest = (Suprema(target, NODES, generator, accuracy, device) for accuracy in (ACCURACY, 1e-6))
    finest.oversampling = 64
    common = draws(COMMON_DRAWS, dimension, device)
    truth = finest.bracket(*common)[0].mean()
    bias = float(truth - ours.bracket(*common)[0].mean())
    side = next(s for s in range(8, 400, 4) if truth - on_a_grid(*common, s, 2**20).mean() <= bias)
    scale = 1 if device.type == "cpu" else 256
    batches, plain = 16 // dimension**3, []
    for batch, chunk in ((1, 2**16), (4, 2**18), (4, 2**21)):

        def baseline(batch: int = batch * scale, chunk: int = chunk * scale) -> torch.Tensor:
            return torch.cat([on_a_grid(*draws(batch, dimension, device), side, chunk) for _ in range(batches)])

        plain.append(seconds(baseline, device) / (batches * batch * scale))
    fast = seconds(lambda: ours.draw(400 * scale)[0], device) / (400 * scale)
    print(
        f"d = {dimension}, bias {bias:.4f}: ours {fast * 1e3:.3f} ms a draw; plain torch on {side}^{dimension} points "
        f"{min(plain) * 1e3:.3f} ms; ratio {min(plain) / fast:.1f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["auto", "cpu", "cuda"], default="auto")
    device = torch_device(parser.parse_args().device)
    torch.set_num_threads(1)
    torch.manual_seed(0)
    for dimension in (1, 2):
        compare(dimension, device)


if __name__ == "__main__":
    main()
