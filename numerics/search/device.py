"""Where torch runs in this process, and in batches of what size. Workers go through `device_owner` instead."""

import torch

from ...theory.errors import InputError

CPU = torch.device("cpu")
# On a GPU one working array takes at most this share of the free memory, as a computation holds a dozen or so. Past
# the limit the card is full of work, and larger arrays are no faster.
_MEMORY_SHARE, _MAX_ARRAY_BYTES = 1 / 64, 2**27


def has_gpu() -> bool:
    """Unlike `torch.cuda.is_available`, this does not start CUDA."""
    return torch.cuda.device_count() > 0


def torch_device(choice: str = "auto") -> torch.device:
    """The device for `--device auto|cpu|cuda`. It starts CUDA in this process, unless the answer is the CPU."""
    if choice == "cpu":
        return CPU
    if not has_gpu():
        trouble = "torch finds no CUDA device"
    else:
        try:
            return torch.ones(1, device="cuda").device
        except RuntimeError as error:
            trouble = f"CUDA cannot start ({str(error).splitlines()[0]})"
    if choice == "cuda":
        raise InputError(f"--device cuda was asked for, but {trouble}; use --device cpu or auto")
    return CPU


def working_size(device: torch.device, on_cpu: int) -> int:
    """The float64 numbers in one working array: on a CPU what suits its cache, and on a GPU what its memory allows."""
    if device.type == "cpu":
        return on_cpu
    cached = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return int(min(_MAX_ARRAY_BYTES, _MEMORY_SHARE * (torch.cuda.mem_get_info(device)[0] + cached))) // 8 + 1


class Resident:
    """A constant that is copied to each device only once."""

    def __init__(self, tensor: torch.Tensor) -> None:
        self._tensor, self._copies = tensor, {}

    def on(self, device: torch.device) -> torch.Tensor:
        if device not in self._copies:
            self._copies[device] = self._tensor.to(device)
        return self._copies[device]
