"""Running Figure 3's training so that an interruption loses at most one epoch."""

import pickle
import sys
from pathlib import Path

import torch

from ....numerics.papers.encdec.experiments.lorenz_training import Protocol, Training
from ....theory.errors import InputError
from ...run.files import atomic_path
from .progress import tracked


def train(protocol: Protocol, seed: int, device: torch.device, checkpoint: Path | None) -> Training:
    """Train to the end, from the checkpoint if there is one."""
    settings = repr((protocol, seed))
    state = _read(checkpoint, settings) if checkpoint and checkpoint.exists() else None
    training = Training(protocol, seed, device)
    epochs = protocol.epochs_up_to(protocol.longest_code)
    if state:
        training.restore(state)
        print(f"Resuming {checkpoint} after epoch {training.epochs_done} of {epochs}", file=sys.stderr)
    for _ in tracked(range(training.epochs_done, epochs), "Training"):
        training.run_epoch()
        if checkpoint:
            with atomic_path(checkpoint) as scratch, scratch.open("wb") as file:
                torch.save({"settings": settings, **training.state()}, file)
    return training


def _read(checkpoint: Path, settings: str) -> dict:
    remedy = "remove it to start again, or choose another --out"
    try:
        state = torch.load(checkpoint, map_location="cpu", weights_only=True)
    except (OSError, EOFError, RuntimeError, LookupError, ValueError, pickle.UnpicklingError):
        raise InputError(f"this checkpoint cannot be read; {remedy}", str(checkpoint)) from None
    if not isinstance(state, dict) or state.get("settings") != settings:
        raise InputError(f"this checkpoint was made with other settings; {remedy}", str(checkpoint))
    return state
