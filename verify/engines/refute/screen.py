"""A wide screen in torch: of a great many points, the few where the statement comes nearest to failing."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import chain

import numpy as np
import torch

from ....numerics.certified.array import Array
from ....numerics.search.device_owner import on_device
from ....numerics.search.floats import torch_function
from ....theory.terms.relation import Relation
from ..toolkit.points.random_draws import sample
from ..toolkit.points.region import Batch, Region, margin

_CHUNKS, _CHUNK_POINTS, _KEPT = 20, 100_000, 100


def _nearest(
    given: tuple[Relation, ...],
    statement: tuple[Relation, ...],
    points: Mapping[str, Array],
    count: int,
    device: torch.device,
) -> Array:
    terms = chain((fact.gap for fact in given), *((link.gap, *link.sides) for link in statement))
    values = {name: torch.as_tensor(row, device=device) for name, row in points.items()}
    found = iter(torch_function(*terms, device=device)(values))
    outside = torch.zeros(count, dtype=torch.bool, device=device)
    for fact, gap in zip(given, found, strict=False):
        outside |= gap.isnan() | (gap < 0) & fact.is_inequality
    kept = []
    for link in statement:
        gap, small, large = next(found), next(found), next(found)
        slack = margin(link, gap) / (small.abs() + large.abs())
        slack = torch.where(outside | slack.isnan(), torch.inf, slack)
        kept.append(slack.topk(min(_KEPT, count), largest=False).indices)
    return torch.cat(kept).unique().cpu().numpy()


def screened(
    region: Region, statement: tuple[Relation, ...], rng: np.random.Generator, decades: float, device: str
) -> Iterator[Batch]:
    """For each chunk, its points with the least relative gap in some relation."""
    for _ in range(_CHUNKS):
        batch = sample(region, _CHUNK_POINTS, rng, decades)
        points = dict(zip(region.names, batch.x, strict=True))
        yield batch[on_device(partial(_nearest, tuple(region.given), statement, points, len(batch)), device)]
