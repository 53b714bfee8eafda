"""The model of Theorems 4.2 and 4.3 for mixtures, and any model's L2 distance from them, in closed form."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .....theory.papers.encdec.repaired_bounds import time_scale
from ..model import Model, channel_widths, leading_factors
from .inner_products import ARB, Numbers, coordinates, gram, working_precision
from .mixture import Mixture, Row


def projected_model(channels: Sequence[Mixture], encoder_width: int, decoder_width: int, rank: int) -> Model:
    """What `build_model` gives, less the singular pairs beyond the number of modes, which are 0."""
    row, widths = Row.of(channels), channel_widths(len(channels), encoder_width)
    with working_precision():
        left = coordinates(row.firsts, row.alpha, decoder_width, ARB).astype(float)
        right = coordinates(row.seconds, row.alpha, max(widths), ARB).astype(float)
    blocks = [weights @ right[:, :width] for weights, width in zip(row.weights.astype(float), widths, strict=True)]
    frame, triangle = np.linalg.qr(left.T)
    p, q = leading_factors(triangle @ np.hstack(blocks), rank)
    return Model(time_scale(row.alpha, channels[0].beta), widths, frame @ p, q)


def squared_distances(channels: Sequence[Mixture], model: Model, numbers: Numbers) -> list[Any]:
    """For each channel, from R to the polynomial with the coefficients P Q, taken exactly."""
    row, found = Row.of(channels), []
    with working_precision():
        first_products, second_products = (gram(modes, row.alpha, numbers) for modes in (row.firsts, row.seconds))
        p, q = numbers.array(model.P), numbers.array(model.Q)
        left, model_products = coordinates(row.firsts, row.alpha, len(p), numbers) @ p, p.T @ p
        right = coordinates(row.seconds, row.alpha, max(model.channel_widths), numbers)
        for weights, block, width in zip(numbers.array(row.weights), model.blocks, model.channel_widths, strict=True):
            own = (first_products @ weights * (weights @ second_products)).sum()
            shared = (left * (weights @ (right[:, :width] @ q[:, block].T))).sum()
            found.append(own - 2 * shared + (model_products * (q[:, block] @ q[:, block].T)).sum())
    return found
