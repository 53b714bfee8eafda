"""Where torch runs."""

import torch

from ...theory.errors import InputError


def torch_device(choice: str = "auto") -> torch.device:
    """The device for `--device auto|cpu|cuda`."""
    if choice == "cuda" and not torch.cuda.is_available():
        raise InputError("--device cuda was asked for, but torch finds no CUDA device; use --device cpu or auto")
    return torch.device("cuda" if choice != "cpu" and torch.cuda.is_available() else "cpu")
