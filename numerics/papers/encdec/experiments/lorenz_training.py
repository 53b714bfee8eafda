"""Learning Lorenz 96 systems with ever longer codes, as in appendix E.3 of the encoder-decoder paper."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ....search.graphs import replayed
from . import lorenz96, tanh_model
from .lorenz96 import System

VARYING_OUTPUTS = tuple(System(outputs, 6) for outputs in (1, 5, 10, 20))
VARYING_HIDDEN = tuple(System(5, hidden) for hidden in (5, 15, 25, 100))
SYSTEMS = VARYING_OUTPUTS + VARYING_HIDDEN

# A recurrent weight acts 64 times over, and tolerates a far smaller step than the others.
_RECURRENT_RATE, _OTHER_RATE = 1.5e-4, 2e-3
_WARM_UP_SHARE = 0.1
_EVALUATION_BATCH = 64


@dataclass(frozen=True)
class Protocol:
    training_paths: int
    first_epochs: int
    later_epochs: int
    batch: int = 16
    held_out_paths: int = 512
    width: int = 128
    longest_code: int = 32
    systems: tuple[System, ...] = SYSTEMS

    def epochs(self, coding_size: int) -> int:
        return self.first_epochs if coding_size == 1 else self.later_epochs

    def epochs_up_to(self, coding_size: int) -> int:
        return sum(map(self.epochs, range(1, coding_size + 1)))


FULL = Protocol(training_paths=4096, first_epochs=3000, later_epochs=100)
REDUCED = Protocol(training_paths=3200, first_epochs=2, later_epochs=1)


class Paths(NamedTuple):
    """Forcings and responses as (system, time, path, channel), padded with zero channels."""

    inputs: Tensor
    targets: Tensor

    def select(self, paths: slice | Tensor) -> "Paths":
        return Paths(self.inputs[:, :, paths], self.targets[:, :, paths])


def _generator(*key: int) -> torch.Generator:
    """A stream that depends on its key alone, so that a resumed run draws what an unbroken one would."""
    return torch.Generator().manual_seed(int(np.random.SeedSequence(key).generate_state(1)[0]))


def simulate(protocol: Protocol, seed: int, device: torch.device) -> tuple[Paths, Paths]:
    """Training and held-out paths, scaled so that the mean response, as a prediction, has error 1 in training."""
    count = protocol.training_paths + protocol.held_out_paths
    shape = (len(protocol.systems), lorenz96.PATH_LENGTH, count, max(system.outputs for system in protocol.systems))
    paths = Paths(torch.zeros(shape, device=device), torch.zeros(shape, device=device))
    for index, system in enumerate(protocol.systems):
        # Systems that differ only in J get the same forcing.
        generator = _generator(seed, 0, system.outputs)
        forcing = lorenz96.random_forcing(system, count, generator).to(device)
        response = lorenz96.respond(lorenz96.random_start(system, generator).to(device), forcing)
        spread = response[:, : protocol.training_paths].var(1, correction=0).sum(-1).mean().sqrt()
        paths.inputs[index, ..., : system.outputs] = forcing / lorenz96.FORCING_DEVIATION
        paths.targets[index, ..., : system.outputs] = response / spread
    return paths.select(slice(protocol.training_paths)), paths.select(slice(protocol.training_paths, None))


def _step(
    stack: tanh_model.Stack, optimiser: torch.optim.Optimizer, paths: Paths, batch: Tensor, rates: Tensor
) -> None:
    for group, rate in zip(optimiser.param_groups, rates, strict=True):
        group["lr"] = rate
    tanh_model.train_step(stack, optimiser, *paths.select(batch))


class Training:
    """All the systems' models, trained one epoch at a time. `errors[N - 1]` lists their held-out errors at size N."""

    def __init__(self, protocol: Protocol, seed: int, device: torch.device) -> None:
        self.protocol, self.seed, self.device = protocol, seed, device
        self.training, self.held_out = simulate(protocol, seed, device)
        self.errors: list[list[float]] = []
        self.epochs_done = 0
        channels = [system.outputs for system in protocol.systems]
        self._start_from(tanh_model.random_stack(channels, protocol.width, _generator(seed, 1, 0)))

    def run_epoch(self) -> None:
        coding_size = len(self.errors) + 1
        epoch = self.epochs_done - self.protocol.epochs_up_to(coding_size - 1)
        epochs = self.protocol.epochs(coding_size)
        generator = _generator(self.seed, 2, self.epochs_done)
        order = torch.randperm(self.protocol.training_paths, generator=generator)
        batches = order.to(self.device).split(self.protocol.batch)
        shares = [(epoch + (index + 0.5) / len(batches)) / epochs for index in range(len(batches))]
        ramp = [min(share / _WARM_UP_SHARE, (1 - share) / (1 - _WARM_UP_SHARE)) for share in shares]
        rates = [[_RECURRENT_RATE * height, _OTHER_RATE * height] for height in ramp]
        # Adam's CUDA kernel reads its rate in single precision.
        precision = torch.float64 if self.device.type == "cpu" else torch.float32
        for batch, rate in zip(batches, torch.tensor(rates, dtype=precision, device=self.device), strict=True):
            self._step(batch, rate)
        self.epochs_done += 1
        if epoch + 1 == epochs:
            self.errors.append(self._held_out_errors())
            self._start_from(tanh_model.with_longer_code(self.stack, generator))

    def state(self) -> dict[str, Any]:
        return {
            "stack": list(self.stack),
            "optimiser": self.optimiser.state_dict(),
            "errors": self.errors,
            "epochs_done": self.epochs_done,
        }

    def restore(self, state: dict[str, Any]) -> None:
        self._start_from(tanh_model.Stack(*state["stack"]))
        self.optimiser.load_state_dict(state["optimiser"])
        self.errors, self.epochs_done = state["errors"], state["epochs_done"]

    def principal_component_errors(self) -> list[list[float]]:
        """Laid out like `errors`: what is left of the held-out responses beyond N principal components.

        This needs no training, so it shows the response's own rank. It is no floor, as the decoder is not linear.
        """
        columns = []
        for index, system in enumerate(self.protocol.systems):
            training, held_out = (
                paths.targets[index, ..., : system.outputs].transpose(0, 1).flatten(1).double()
                for paths in (self.training, self.held_out)
            )
            _, components = torch.linalg.eigh(training.T.cov())
            energies = ((held_out - training.mean(0)) @ components).square().mean(0) / lorenz96.PATH_LENGTH
            columns.append(energies.cumsum(0).flip(0)[1 : self.protocol.longest_code + 1].sqrt())
        return torch.stack(columns, dim=1).tolist()

    def _start_from(self, stack: tanh_model.Stack) -> None:
        self.stack = stack = stack.trainable(self.device)
        groups = [[stack.encoder, stack.decoder], [stack.to_code, stack.from_code, stack.readout]]
        self.optimiser = torch.optim.Adam([{"params": group} for group in groups], fused=True)
        self._step = replayed(partial(_step, stack, self.optimiser, self.training), self.device)

    @torch.no_grad()
    def _held_out_errors(self) -> list[float]:
        total = self.held_out.inputs.new_zeros(len(self.protocol.systems))
        for batch in torch.arange(self.protocol.held_out_paths, device=self.device).split(_EVALUATION_BATCH):
            total += len(batch) * tanh_model.squared_errors(self.stack, *self.held_out.select(batch))
        return [math.sqrt(value / self.protocol.held_out_paths) for value in total.tolist()]
