"""Figure 3's training steps beside torch.nn.RNN with autograd, one setting at a time.

Both sides start from the same weights and take the same float32 Adam steps on the same batches; the run fails if
their losses part. Only the baseline is spared the padding to 20 channels. On a GPU ours is replayed as a CUDA graph,
as in the figure, and the baseline runs on cuDNN with TF32 off.
"""

import argparse
import statistics
import time
from functools import partial

import torch
from torch import Tensor, nn

from boundcheck.numerics.papers.encdec.experiments import tanh_model
from boundcheck.numerics.papers.encdec.experiments.lorenz96 import PATH_LENGTH
from boundcheck.numerics.papers.encdec.experiments.lorenz_training import FULL, SYSTEMS
from boundcheck.numerics.search.device import torch_device
from boundcheck.numerics.search.graphs import replayed

CODING_SIZE = 16
LEARNING_RATE = 1e-4
STEPS_PER_ROUND = 3


class Baseline(nn.Module):
    """One model of a stack, rebuilt from torch's own layers."""

    def __init__(self, stack: tanh_model.Stack, index: int, channels: int) -> None:
        super().__init__()
        encoder, to_code, from_code, decoder, readout = (layer[index].detach() for layer in stack)
        width = decoder.shape[1]
        self.encoder = rnn(encoder[:width], encoder[width : width + channels], encoder[-1])
        self.decoder = rnn(decoder[:width], decoder.new_zeros(1, width), decoder[-1])
        self.decoder.weight_ih_l0.requires_grad_(False)
        self.code = nn.Sequential(linear(to_code), nn.Tanh(), linear(from_code), nn.Tanh())
        self.readout = linear(readout[:, :channels])
        self.to(decoder.device)
        self.trained = [parameter for parameter in self.parameters() if parameter.requires_grad]
        self.optimiser = torch.optim.Adam(self.trained, LEARNING_RATE, fused=True)

    def forward(self, inputs: Tensor, targets: Tensor) -> Tensor:
        states, _ = self.decoder(torch.zeros_like(inputs[..., :1]), self.code(self.encoder(inputs)[1]))
        return (self.readout(states) - targets).square().sum(-1).mean()

    def train_step(self, inputs: Tensor, targets: Tensor) -> None:
        self.optimiser.zero_grad()
        self(inputs, targets).backward()
        nn.utils.clip_grad_norm_(self.trained, tanh_model.GRADIENT_NORM_LIMIT)
        self.optimiser.step()


def linear(layer: Tensor) -> nn.Linear:
    module = nn.Linear(len(layer) - 1, layer.shape[1])
    module.load_state_dict({"weight": layer[:-1].T, "bias": layer[-1]})
    return module


def rnn(state: Tensor, drive: Tensor, bias: Tensor) -> nn.RNN:
    module = nn.RNN(len(drive), len(state))
    module.load_state_dict(
        {"weight_hh_l0": state.T, "weight_ih_l0": drive.T, "bias_hh_l0": bias, "bias_ih_l0": 0 * bias}
    )
    module.bias_ih_l0.requires_grad_(False)  # (135) has one bias where nn.RNN has two.
    return module


def compare(batch: int, rounds: int, device: torch.device) -> None:
    generator = torch.Generator().manual_seed(0)
    channels = [system.outputs for system in SYSTEMS]
    stack = tanh_model.random_stack(channels, FULL.width, generator)
    for _ in range(CODING_SIZE - 1):
        stack = tanh_model.with_longer_code(stack, generator)
    stack = stack.trainable(device)
    optimiser = torch.optim.Adam(stack, LEARNING_RATE, fused=True)
    used = torch.arange(max(channels)) < torch.tensor(channels)[:, None, None, None]
    inputs = (torch.randn(len(channels), PATH_LENGTH, batch, max(channels), generator=generator) * used).to(device)
    targets = inputs.cumsum(1) / PATH_LENGTH
    baselines = [
        (Baseline(stack, index, count), inputs[index, ..., :count].clone(), targets[index, ..., :count].clone())
        for index, count in enumerate(channels)
    ]

    step = replayed(partial(tanh_model.train_step, stack, optimiser), device)

    def ours() -> None:
        for _ in range(STEPS_PER_ROUND):
            step(inputs, targets)

    def theirs() -> None:
        for model, *data in baselines:
            for _ in range(STEPS_PER_ROUND):
                model.train_step(*data)

    def now() -> float:
        if device.type == "cuda":
            torch.cuda.synchronize()
            return time.perf_counter()
        return time.process_time() if torch.get_num_threads() == 1 else time.perf_counter()

    seconds = {ours: [], theirs: []}
    for _ in range(1 + rounds):
        for side, samples in seconds.items():
            start = now()
            side()
            samples.append((now() - start) / STEPS_PER_ROUND)
    fast, slow = (statistics.median(samples[1:]) for samples in seconds.values())
    expected = torch.stack([model(*data) for model, *data in baselines])
    gap = (tanh_model.squared_errors(stack, inputs, targets) / expected - 1).abs().max().item()
    print(f"batch {batch}: ours {1e3 * fast:.1f} ms, nn.RNN {1e3 * slow:.1f} ms, ratio {slow / fast:.2f}", end="")
    print(f" (losses agree to {gap:.0e})")
    if not gap < 1e-2:
        raise SystemExit("the two sides did not train alike")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["auto", "cpu", "cuda"], default="auto")
    parser.add_argument("--threads", type=int, default=1, help="one thread is timed in CPU time, more by the clock")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--batch", type=int, nargs="+", default=[FULL.batch, 64], help=f"the figure uses {FULL.batch}")
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    torch.backends.cudnn.allow_tf32 = False
    chosen = torch_device(options.device)
    print(f"One Adam step for all {len(SYSTEMS)} settings on {chosen}, {options.threads} thread(s), median of rounds")
    for size in options.batch:
        compare(size, options.rounds, chosen)
