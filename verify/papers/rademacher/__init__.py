"""Gnecco and Sanguineti, "Estimates of the approximation error using Rademacher complexity" (2008)."""

from ...records.protocol import Check
from ..naming import named
from . import control_checks, node_sharing_checks, radial_checks, scalar_checks, shared_node_checks
from .overview import OVERVIEW
from .tables import TABLES, constant_rows

__all__ = ["OVERVIEW", "TABLES", "checks", "constant_rows"]


def checks() -> list[Check]:
    """In the paper's order. A dot and a word mark a fault or a repair; a hyphen and a word, a true companion."""
    sections = (radial_checks, scalar_checks, shared_node_checks, node_sharing_checks, control_checks)
    return named("rademacher", "Gnecco and Sanguineti (2008)", (entry for part in sections for entry in part.entries()))
