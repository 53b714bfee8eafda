"""Models in safetensors files, which hold numbers and text only, so loading one runs no code."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ....numerics.papers.encdec.adapted.dynamics import AdaptedModel
from ....numerics.papers.encdec.model import Model
from ....numerics.papers.encdec.stepping import discretised
from ....theory.errors import InputError
from ...run.files import atomic_path

if TYPE_CHECKING:
    from ....numerics.papers.encdec.modules import DiscreteEncoderDecoder, EncoderDecoder

# Each letter is one size: encoder width, channels, rank, decoder width.
_SHAPES = {"W": "ee", "U": "ei", "Q": "re", "V": "dd", "P": "dr", "c": "d"}


def save_model(model: Model | AdaptedModel, path: Path, dt: float | None = None) -> None:
    from safetensors.numpy import save

    matrices = model.matrices if dt is None else discretised(model.matrices, dt, np)
    metadata = {"time": "continuous"} if dt is None else {"time": "discrete", "dt": repr(dt)}
    with atomic_path(path) as scratch:
        scratch.write_bytes(save({name: np.ascontiguousarray(matrix) for name, matrix in matrices.items()}, metadata))


def load_module(path: Path | str) -> "EncoderDecoder | DiscreteEncoderDecoder":
    """The torch module that `--save` wrote: discrete if it was saved with a time step, and otherwise continuous."""
    from safetensors import SafetensorError, safe_open

    from ....numerics.papers.encdec.modules import DiscreteEncoderDecoder, EncoderDecoder

    try:
        with safe_open(path, framework="pt") as file:
            time = (file.metadata() or {}).get("time")
            matrices = {name: file.get_tensor(name) for name in _SHAPES}
    except (OSError, SafetensorError) as error:
        raise InputError(f"cannot load an encoder-decoder: {error}", str(path)) from None
    sizes: dict[str, int] = {}
    for name, letters in _SHAPES.items():
        shape = tuple(matrices[name].shape)
        expected = tuple(sizes.setdefault(letter, size) for letter, size in zip(letters, shape, strict=False))
        if shape != expected or len(shape) != len(letters) or not matrices[name].is_floating_point():
            raise InputError(f"{name}, with shape {shape}, does not fit the other matrices", str(path))
    if time not in ("continuous", "discrete"):
        raise InputError("the file does not say whether its time is continuous or discrete", str(path))
    return EncoderDecoder(matrices) if time == "continuous" else DiscreteEncoderDecoder(matrices)
