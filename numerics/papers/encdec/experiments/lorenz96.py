"""The forced two-scale Lorenz 96 system, (133)-(134) of the encoder-decoder paper, for many forcings at once."""

from dataclasses import dataclass

import torch
from torch import Tensor

PATH_LENGTH = 64
TIME_STEP = 1 / PATH_LENGTH
FORCING_DEVIATION = 4.0
FORCING_CORRELATION_TIME = 0.25
_CACHED_NUMBERS = 2**15


@dataclass(frozen=True)
class System:
    """The paper's K and J: the outputs y_k, and the hidden variables z_jk behind each."""

    outputs: int
    hidden: int


def tendency(state: Tensor, forcing: Tensor) -> Tensor:
    """The time derivative of a state of shape (1 + J, K, paths), which holds y and then the rows of z."""
    y, z = state[0], state[1:]
    rate = -state
    rate[0].add_(forcing - z.mean(0)).addcmul_(y.roll(1, 0), y.roll(-1, 0) - y.roll(2, 0))
    rate[1:].add_(y).addcmul_(z.roll(-1, 0), z.roll(1, 0) - z.roll(-2, 0))
    return rate


def advance(state: Tensor, forcing: Tensor, step: float) -> Tensor:
    """One step of the classical Runge-Kutta method."""
    first = tendency(state, forcing)
    second = tendency(state.add(first, alpha=step / 2), forcing)
    third = tendency(state.add(second, alpha=step / 2), forcing)
    fourth = tendency(state.add(third, alpha=step), forcing)
    return state.add(first.add_(fourth).add_(second.add_(third), alpha=2), alpha=step / 6)


def respond(start: Tensor, forcing: Tensor) -> Tensor:
    """y at the end of each time step, from one state (1 + J, K). Forcing and result are (time, paths, K)."""
    responses = []
    cached_paths = max(1, _CACHED_NUMBERS // start.numel())
    for chunk in forcing.split(cached_paths if forcing.is_cpu else forcing.shape[1], dim=1):
        state = start[..., None].repeat(1, 1, chunk.shape[1])
        response = torch.empty_like(chunk)
        for time, held_forcing in enumerate(chunk.mT.contiguous()):
            state = advance(state, held_forcing, TIME_STEP)
            response[time] = state[0].T
        responses.append(response)
    return torch.cat(responses, dim=1)


def random_start(system: System, generator: torch.Generator) -> Tensor:
    """y = 0 and standard normal z. From rest the z_jk would stay equal for all j, and J would have no effect."""
    start = torch.randn(1 + system.hidden, system.outputs, generator=generator, dtype=torch.float64)
    start[0] = 0
    return start


def random_forcing(system: System, paths: int, generator: torch.Generator) -> Tensor:
    """Independent centred Gaussian processes with a squared-exponential covariance, as (time, paths, K)."""
    times = torch.arange(PATH_LENGTH, dtype=torch.float64) * TIME_STEP
    variances, modes = torch.linalg.eigh(torch.exp(-(((times[:, None] - times) / FORCING_CORRELATION_TIME) ** 2) / 2))
    # The symmetric root does not depend on the signs that the eigensolver picks.
    root = modes * variances.clamp(min=0).sqrt() @ modes.T
    noise = torch.randn(PATH_LENGTH, paths, system.outputs, generator=generator, dtype=torch.float64)
    return FORCING_DEVIATION * torch.tensordot(root, noise, dims=1)
