"""A wide screen in torch: of a great many points, the few where the statement comes nearest to failing."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
import torch

from ....numerics.search.device import torch_device
from ....numerics.search.floats import torch_function
from ....theory.terms.relation import Relation
from ..toolkit.points.random_draws import sample
from ..toolkit.points.region import Batch, Region, margin

_CHUNKS, _CHUNK_POINTS, _KEPT = 20, 100_000, 100


def screened(
    region: Region, statement: tuple[Relation, ...], rng: np.random.Generator, decades: float, device: str
) -> Iterator[Batch]:
    """For each chunk, its points with the least relative gap in some relation."""
    place = torch_device(device)
    terms = chain((fact.gap for fact in region.given), *((link.gap, *link.sides) for link in statement))
    evaluate = torch_function(*terms, device=place)
    for _ in range(_CHUNKS):
        batch = sample(region, _CHUNK_POINTS, rng, decades)
        found = iter(evaluate(dict(zip(region.names, torch.as_tensor(batch.x, device=place), strict=True))))
        outside = torch.zeros(len(batch), dtype=torch.bool, device=place)
        for fact, gap in zip(region.given, found, strict=False):
            outside |= gap.isnan() | (gap < 0) & fact.is_inequality
        kept = []
        for link in statement:
            gap, small, large = next(found), next(found), next(found)
            slack = margin(link, gap) / (small.abs() + large.abs())
            slack = torch.where(outside | slack.isnan(), torch.inf, slack)
            kept.append(slack.topk(min(_KEPT, len(batch)), largest=False).indices)
        yield batch[torch.cat(kept).unique().cpu().numpy()]
