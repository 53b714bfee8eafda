"""Li, Jiang and Li, "On the approximation properties of recurrent encoder-decoder architectures" (ICLR 2022)."""

from ...records.protocol import Check
from ..naming import named
from . import (
    experiment_checks,
    functional_checks,
    jackson_checks,
    low_rank_checks,
    measured_tables,
    rate_checks,
    realisation_checks,
    regime_checks,
    tables,
    theorem_checks,
    transform_checks,
)
from .overview import OVERVIEW as OVERVIEW

TABLES = {**measured_tables.TABLES, **tables.TABLES}


def checks() -> list[Check]:
    """A dot and a word mark a fault or a repair; a hyphen and a word, a true companion."""
    parts = (
        functional_checks,
        transform_checks,
        jackson_checks,
        realisation_checks,
        low_rank_checks,
        rate_checks,
        theorem_checks,
        regime_checks,
        experiment_checks,
    )
    return named("encdec", "Li, Jiang and Li (2022)", (entry for part in parts for entry in part.entries()))
