"""Replaying a step of many small GPU operations as one CUDA graph, which spares their launches."""

from collections import Counter
from collections.abc import Callable

import torch

Step = Callable[..., None]

# Ordinary calls before recording, in which libraries and optimisers set up their state.
_WARM_UP_CALLS = 2


def is_recording(device: torch.device) -> bool:
    return device.type == "cuda" and torch.cuda.is_current_stream_capturing()


class _Replayed:
    def __init__(self, step: Step) -> None:
        self._step, self._calls = step, Counter()
        self._graphs: dict[object, tuple[torch.cuda.CUDAGraph, list[torch.Tensor]]] = {}

    def __call__(self, *arguments: torch.Tensor) -> None:
        shapes = tuple(argument.shape for argument in arguments)
        self._calls[shapes] += 1
        if self._calls[shapes] <= _WARM_UP_CALLS:
            self._step(*arguments)
            return
        if shapes not in self._graphs:
            graph, slots = self._graphs[shapes] = torch.cuda.CUDAGraph(), [argument.clone() for argument in arguments]
            with torch.cuda.graph(graph):
                self._step(*slots)
        graph, slots = self._graphs[shapes]
        for slot, argument in zip(slots, arguments, strict=True):
            slot.copy_(argument)
        graph.replay()


def replayed(step: Step, device: torch.device) -> Step:
    """`step` takes tensors, updates others in place, and never reads a value back. On a CPU it is left as it is."""
    return _Replayed(step) if device.type == "cuda" else step
