"""The same descent in torch, on a GPU if there is one, with batches that NumPy could not afford."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import torch

from ....theory.terms.claim import SortedClaim
from ..device import working_size
from ..device_owner import on_device
from .gauss_newton import Descent, Found
from .layout import Choices
from .traits import Traits
from .violation import FAILURES, Problem

_LEVELS = (2, 3, 2, 4)
_JOBS, _WALKERS, _STEPS = 12, 64, 12
_CPU_FLOATS, _MAX_SAMPLES = 2**21, 2**16


def _job(claim: SortedClaim, seed: int, level: int, device: torch.device) -> tuple[Choices, Found | None, int]:
    """One layout: its choices, what was found on it, and how many models met the hypotheses."""
    choices = Choices(seed, level)
    try:
        problem = Problem(Traits(claim), choices)
        problem.device = device
        count = int(np.clip(working_size(device, _CPU_FLOATS) // (1 + problem.room + problem.size), 8, _MAX_SAMPLES))
        descent = Descent(problem, np.random.default_rng(seed), on_edge=False)
        walkers = int(np.clip(count // (problem.size + 20), 2, _WALKERS))
        return choices, descent.run(count, walkers, _STEPS), descent.admitted
    except (*FAILURES, torch.linalg.LinAlgError):  # pyright: ignore
        return choices, None, 0


def wide_search(
    claim: SortedClaim, seed: int, choice: str, spend: Callable[[int], None]
) -> Iterator[tuple[Choices, Found | None, int]]:
    """Each layout is a job of its own, so that the deadline is kept and other claims get their turn on the device."""
    for number in range(_JOBS):
        spend(0)
        yield on_device(partial(_job, claim, seed + number, _LEVELS[number % len(_LEVELS)]), choice)
