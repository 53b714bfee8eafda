"""The model with the fewest parameters that meets a tolerance. Quadrature in float64 proposes, and `l1` certifies."""

import math
from bisect import bisect_left
from collections.abc import Callable
from functools import lru_cache
from itertools import product

import numpy as np

from ....theory.errors import InputError
from ....theory.papers.encdec.repaired_bounds import parameter_count
from ...certified.arb import precision
from ...certified.interval import Interval
from ...certified.legendre import legendre_rule
from .adapted.dynamics import AdaptedModel
from .l1 import model_error
from .model import MAX_WIDTH, Model, build_model
from .proxy import float_values
from .rectangles import BOUND_BITS
from .target import Target

_WIDTHS = (8, 16, 32, 64, 128, MAX_WIDTH)
_ATTEMPTS = 6
# The L^1 error is only roughly monotone in each size, so sizes that miss by this factor are still looked at.
_LENIENCE = 1.25
Sizes = tuple[int, int, int]


class _Estimates:
    """Gauss quadrature of the error in u and v, fine enough for widths up to `width`."""

    def __init__(self, target: Target, width: int) -> None:
        self.target, c0 = target, float(target.c0)
        with precision(BOUND_BITS):
            # Two different rules, so that no node lies on a kink along t = s.
            rules = [np.array(legendre_rule(2 * width + extra), dtype=float) for extra in (48, 50)]
        self.times = [-c0 * np.log(u) for u, _ in rules]
        self.weights = np.outer(*(c0 * w / u for u, w in rules))
        self.values = float_values(target.kernels, *self.times)
        self.known: dict[Sizes, float] = {}

    def __call__(self, encoder_width: int, decoder_width: int, rank: int = MAX_WIDTH) -> float:
        sizes = encoder_width, decoder_width, min(rank, encoder_width, decoder_width)
        if sizes not in self.known:
            difference = self.values - build_model(self.target, *sizes).kernel(*self.times)
            self.known[sizes] = float((abs(difference) * self.weights).sum())
        return self.known[sizes]


@lru_cache(maxsize=8)
def _estimates(target: Target, width: int) -> _Estimates:
    return _Estimates(target, width)


def _smallest(target: Target, goal: float) -> Sizes | None:
    channels = len(target.kernels)
    for width in _WIDTHS:
        estimate = _estimates(target, min(MAX_WIDTH, 2 * width))
        if estimate(min(MAX_WIDTH, width * channels), width) <= goal:
            break
    else:
        return None
    best = min(MAX_WIDTH, width * channels), width, width
    most = min(MAX_WIDTH, 2 * width * channels), min(MAX_WIDTH, 2 * width)

    def plausible(candidates: range, sizes: Callable[[int], tuple[int, ...]]) -> range:
        return candidates[bisect_left(candidates, True, key=lambda n: estimate(*sizes(n)) <= 2 * _LENIENCE * goal) :]

    encoders = plausible(range(channels, most[0] + 1), lambda n: (n, most[1]))
    decoders = plausible(range(1, most[1] + 1), lambda n: (most[0], n))
    least_rank = plausible(range(1, most[1] + 1), lambda n: (*most, n)).start
    for widths in sorted(product(encoders, decoders), key=lambda pair: parameter_count(*pair, least_rank, channels)):
        spare = parameter_count(*best, channels) - parameter_count(*widths, 0, channels)
        affordable = min(*widths, math.ceil(spare / sum(widths)) - 1)
        if spare <= least_rank * sum(widths):
            break
        if affordable >= least_rank and estimate(*widths, affordable) <= _LENIENCE * goal:
            ranks = range(least_rank, affordable + 1)
            found = bisect_left(ranks, True, key=lambda rank, widths=widths: estimate(*widths, rank) <= goal)
            best = (*widths, ranks[found]) if found < len(ranks) else best
    return best


def error_against(target: Target, model: Model | AdaptedModel, tolerance: float) -> Interval:
    """Enclosed more tightly if that may show it to be within the tolerance."""
    error = model_error(target, model)
    return model_error(target, model, ratio=1.01) if error.lo < tolerance < error.hi else error


def smallest_model(target: Target, tolerance: float) -> tuple[Model, Interval]:
    """With its error, whose upper end is at most the tolerance."""
    goal, reached = tolerance, math.inf
    for _ in range(_ATTEMPTS):
        sizes = _smallest(target, goal)
        if sizes is None:
            break
        model = build_model(target, *sizes)
        error = error_against(target, model, tolerance)
        if error.hi <= tolerance:
            return model, error
        reached = min(reached, float(error.hi))
        estimate = _estimates(target, min(MAX_WIDTH, 2 * max(8, *sizes)))(*sizes)
        goal = min(goal * 0.99, estimate * tolerance / float(error.hi))
    if reached == math.inf:
        reached = _estimates(target, MAX_WIDTH)(MAX_WIDTH, MAX_WIDTH)
    raise InputError(
        f"no model of width up to {MAX_WIDTH} was certified to be within {tolerance:.3g}; the least error seen was "
        f"about {reached:.2g}. Loosen the tolerance, or try a larger alpha or a smaller beta"
    )
