"""Models that are built wrongly. A check that lets one pass says nothing about the right one."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ....numerics.certified.arb import Ball
from ....numerics.certified.array import Array
from ....numerics.papers.encdec.families.kantorovich import BernsteinModel
from ....numerics.papers.encdec.families.modes import Diagonal
from ....numerics.papers.encdec.model import Model, basis
from ...checks.kinds import Bound
from ...checks.kinds.sampled import CONSTRUCTION

# From the function that builds the right model for a coding size, and that size, a model.
Construction = Callable[[Callable[[int], Any], int], Any]


def right_model(build: Callable[[int], Any], rank: int) -> Any:
    return build(rank)


def _zero_model(build: Callable[[int], Any], rank: int) -> Any:
    model = build(rank)
    return replace(model, P=0 * model.P)


def _later_pairs(build: Callable[[int], Any], rank: int) -> Any:
    """The singular pairs from 2 to N + 1."""
    model = build(rank + 1)
    return replace(model, P=np.column_stack([0 * model.P[:, 0], model.P[:, 1:]]))


def extra_pair(build: Callable[[int], Any], rank: int) -> Any:
    return build(rank + 1)


def _raised_orthonormal(width: int) -> Array:
    """Column n has the coordinates of u q_n."""
    points, weights = np.polynomial.legendre.leggauss(width + 2)
    u = (points + 1) / 2
    values = basis(u, width + 1) * np.sqrt(2 * np.arange(1, width + 2) + 1)
    return (values.T * u * weights / 2) @ values[:, :width]


def _raised_bernstein(width: int) -> Array:
    """Column k has the coordinates of u b_k, among the densities of the next width."""
    return np.eye(width + 1, width, -1) * np.arange(1, width + 1) / (width + 1)


def _late_diagonal(build: Callable[[int], Any], rank: int) -> Any:
    """Every exponent on the diagonals is one too large. That multiplies the kernel by u v, in one more state."""
    model = build(rank)
    if isinstance(model, BernsteinModel):
        raised = _raised_bernstein(len(model.P))
        return BernsteinModel(raised @ model.P, np.hstack([block @ raised.T for block in model.blocks]))
    blocks = [model.Q[:, block] @ _raised_orthonormal(block.stop - block.start).T for block in model.blocks]
    widths = tuple(width + 1 for width in model.channel_widths)
    return Model(model.c0, widths, _raised_orthonormal(model.decoder_width) @ model.P, np.hstack(blocks))


def _no_values(_values: list[Ball], _rank: int) -> list[Ball]:
    return []


def _eigenvalues(values: list[Ball], rank: int) -> list[Ball]:
    """In place of their roots."""
    return [value * value for value in values[:rank]]


def _later_values(values: list[Ball], rank: int) -> list[Ball]:
    return [0 * values[0], *values[1 : rank + 1]]


_NAMES = ("the zero model", "a wrong exponent in the diagonal", "the wrong singular vectors kept")
WRONG_MODELS: dict[str, Construction] = dict(zip(_NAMES, (_zero_model, _late_diagonal, _later_pairs), strict=True))
WRONG_EXPANSIONS: dict[str, Diagonal] = dict(zip(_NAMES, (_no_values, _eigenvalues, _later_values), strict=True))


def built_by(bound: Bound, constructions: Mapping[str, Any]) -> dict[str, Bound]:
    """The spoiled versions of a bound whose quantities take a `construction`."""
    quantities: Callable[..., Any] = bound.quantities
    return {
        f"{CONSTRUCTION} {name}": replace(bound, quantities=partial(quantities, construction=construction))
        for name, construction in constructions.items()
    }
