"""Replaying a step of many small GPU operations as one CUDA graph, which spares their launches."""

from collections import Counter
from collections.abc import Callable
from functools import cache

import torch

Step = Callable[..., None]

# Ordinary calls before recording, in which libraries and optimisers set up their state.
_WARM_UP_CALLS = 2


def is_recording(device: torch.device) -> bool:
    return device.type == "cuda" and torch.cuda.is_current_stream_capturing()


@cache
def _side_stream() -> torch.cuda.Stream:
    """Torch asks that the warm-up, like the recording, be off the default stream. Each stream costs a workspace."""
    return torch.cuda.Stream()


class _Replayed:
    def __init__(self, step: Step) -> None:
        self._step, self._calls = step, Counter()
        self._graphs: dict[object, tuple[torch.cuda.CUDAGraph, list[torch.Tensor]]] = {}

    def __call__(self, *arguments: torch.Tensor) -> None:
        shapes = tuple(argument.shape for argument in arguments)
        self._calls[shapes] += 1
        if self._calls[shapes] <= _WARM_UP_CALLS:
            _side_stream().wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(_side_stream()):
                self._step(*arguments)
            torch.cuda.current_stream().wait_stream(_side_stream())
            return
        if shapes not in self._graphs:
            graph, slots = self._graphs[shapes] = torch.cuda.CUDAGraph(), [argument.clone() for argument in arguments]
            with torch.cuda.graph(graph, stream=_side_stream()):
                self._step(*slots)
        graph, slots = self._graphs[shapes]
        for slot, argument in zip(slots, arguments, strict=True):
            slot.copy_(argument)
        graph.replay()


def replayed(step: Step, device: torch.device) -> Step:
    """`step` takes tensors, updates others in place, and never reads a value back. On a CPU it is left as it is."""
    return _Replayed(step) if device.type == "cuda" else step
