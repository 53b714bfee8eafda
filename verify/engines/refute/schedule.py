"""How much each round of the search for a counterexample does. The schedule is finite, so the search can end."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ....theory.terms.term import Term, all_subterms, has_binder
from ..toolkit.points.random_draws import FLOAT_DECADES
from ..toolkit.samples import SLOW_FAR_OUT


@dataclass(frozen=True)
class Round:
    points: int
    generations: int
    walkers: int
    arb_work: int  # For each kind of point that needs Arb.
    bits: int
    guesses: int  # How many points the kernel is asked about although Arb shows no violation.
    kernel_work: int  # For certifying one point.
    decades: float = FLOAT_DECADES


ROUNDS = (
    Round(1000, 12, 12, 5, 512, 2, 10),
    Round(4_000, 50, 24, 30, 2048, 3, 60),
    Round(20_000, 120, 48, 100, 2048, 6, 200),
    Round(40_000, 200, 64, 150, 8192, 8, 300),
)
_WITH_BINDERS = (
    Round(83, 4, 8, 20, 64, 2, 10, 1.5),
    Round(333, 16, 8, 120, 64, 3, 60, 2),
    Round(1666, 40, 8, 400, 128, 6, 200, 2.5),
    Round(3333, 66, 8, 600, 256, 8, 300, 3),
)
_SERIES_BITS = (64, 256, 1280, 2048)  # With nothing to vary, all of the round can go into precision.
_SPECIAL_DECADES = 4
_ORDINARY_SIZE, _LEAST_POINTS, _LEAST_WALKERS = 200, 60, 8


def round_for(number: int, gaps: Sequence[Term], has_variables: bool) -> Round:
    """Large formulas get fewer points."""
    operations, thinning = (
        {node.op for node in all_subterms(*gaps)},
        max(1, sum(gap.size for gap in gaps) // _ORDINARY_SIZE),
    )
    found = (_WITH_BINDERS if has_binder(*gaps) else ROUNDS)[number]
    if has_binder(*gaps) and not has_variables and "Integral" not in operations:
        found = replace(found, bits=_SERIES_BITS[number])
    elif operations & SLOW_FAR_OUT:
        found = replace(found, decades=min(found.decades, _SPECIAL_DECADES))
    points, walkers = max(_LEAST_POINTS, found.points // thinning), max(_LEAST_WALKERS, found.walkers // thinning)
    return replace(found, points=points, walkers=walkers)
