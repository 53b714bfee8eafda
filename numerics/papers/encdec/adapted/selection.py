"""Choosing between an adapted model and the paper's, at given sizes or for a tolerance."""

import math
from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress

from .....theory.errors import InputError
from .....theory.papers.encdec.repaired_bounds import parameter_count
from ....certified.interval import Interval
from ..l1 import model_error
from ..model import MAX_WIDTH, Model, build_model
from ..sizing import error_against, smallest_model
from ..target import Target
from .dynamics import AdaptedModel
from .fitting import Fitter, Sizes
from .samples import MAX_STATES, samples_of
from .semigroup import UnstableError

Certified = tuple[Model | AdaptedModel, Interval]

# A model whose error by quadrature is this many times another's certified error is not worth certifying.
_HOPELESS = 4
# Moving the poles seldom gains more than this factor.
_MOST_GAIN = 2
_WIDTHS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, MAX_STATES)
_SPARE_STATES, _ATTEMPTS = 2, 4


class Selection:
    """`has_paper_model` is false for a target without exponential decay, to which that construction does not apply."""

    def __init__(self, target: Target, norm: Interval, has_paper_model: bool = True) -> None:
        self.target, self.has_paper_model = target, has_paper_model
        self.fitter = Fitter(samples_of(target, float(norm.hi)))

    def _estimate(self, model: Model) -> float:
        samples = self.fitter.samples
        values = model.kernel(samples.t.times, samples.s.times)
        return samples.mass(samples.values - values.transpose(1, 2, 0).reshape(samples.values.shape))

    def at_sizes(self, sizes: Sizes) -> Certified:
        """The one whose certified error has the lower upper end."""
        fit = self.fitter.best(sizes)
        candidates: list[tuple[float, Model | AdaptedModel]] = [(fit.estimate, fit.model)]
        if self.has_paper_model:
            paper = build_model(self.target, *sizes)
            candidates.append((self._estimate(paper), paper))
        found: list[Certified] = []
        for estimate, model in sorted(candidates, key=lambda candidate: candidate[0]):
            if not found or estimate < _HOPELESS * found[0][1].hi:
                with suppress(UnstableError):
                    found.append((model, model_error(self.target, model)))
        if not found:
            raise InputError("no stable model was found: the target's time scales are too far apart for float64")
        return min(found, key=lambda pair: pair[1].hi)

    def _meets(self, goal: float, encoder_width: int, decoder_width: int, rank: int) -> bool:
        sizes = encoder_width, decoder_width, min(rank, encoder_width, decoder_width)
        first = self.fitter.first(sizes).estimate
        return first <= goal or (first <= _MOST_GAIN * goal and self.fitter.best(sizes).estimate <= goal)

    def _least_sizes(self, goal: float) -> Sizes | None:
        """The least rank and then the least widths, or a slightly larger rank if that saves on the widths."""
        channels = len(self.target.kernels)

        def least(low: int, high: int, sizes: Callable[[int], Sizes]) -> int:
            return low + bisect_left(range(low, high), True, key=lambda n: self._meets(goal, *sizes(n)))

        def encoder(width: int) -> int:
            return min(MAX_STATES, width * channels)

        def narrowed(rank: int, width: int) -> Sizes:
            decoder = least(rank, width, lambda n: (encoder(width), n, rank))
            narrow = least(max(rank, channels), encoder(width), lambda n: (n, decoder, rank))
            # The first side to be cut uses up the slack, so it is also tried with one state to spare.
            spare = min(width, decoder + 1)
            other = least(max(rank, channels), narrow, lambda n: (n, spare, rank))
            return min((narrow, decoder, rank), (other, spare, rank), key=self._parameters)

        width = next((n for n in _WIDTHS if self._meets(goal, encoder(n), n, n)), None)
        if width is None:
            return None
        ample = min(MAX_STATES, width + _SPARE_STATES)
        rank = least(1, width, lambda n: (encoder(ample), ample, n))
        found = [narrowed(n, ample) for n in range(rank, min(rank + 1, ample) + 1)] + [(encoder(width), width, width)]
        return min((sizes for sizes in found if self._meets(goal, *sizes)), key=self._parameters)

    def _parameters(self, sizes: Sizes) -> int:
        return parameter_count(*sizes, len(self.target.kernels))

    def _smallest_adapted(self, tolerance: float) -> Certified | None:
        goal = tolerance
        for _ in range(_ATTEMPTS):
            if (sizes := self._least_sizes(goal)) is None:
                return None
            fit = self.fitter.best(sizes)
            try:
                error = error_against(self.target, fit.model, tolerance)
            except UnstableError:
                return None
            if error.hi <= tolerance:
                return fit.model, error
            goal = 0.99 * min(goal, fit.estimate * tolerance / float(error.hi))
        return None

    def within(self, tolerance: float) -> Certified:
        """The one with fewer parameters, among those certified to meet the tolerance."""
        adapted = self._smallest_adapted(tolerance)
        if adapted:
            # No model with fewer parameters is wider than this.
            widest = min(MAX_WIDTH, max(len(self.target.kernels), math.isqrt(adapted[0].parameters)))
            if not self.has_paper_model or self._estimate(build_model(self.target, *[widest] * 3)) > 2 * tolerance:
                return adapted
        least = min(fit.estimate for fit in self.fitter.tried)
        refusal = InputError(
            f"no model was certified to be within {tolerance:.3g}; with adapted poles, the least error seen was about "
            f"{least:.2g}. Loosen the tolerance"
        )
        if not self.has_paper_model:
            raise refusal
        try:
            paper = smallest_model(self.target, tolerance)
        except InputError:
            if adapted:
                return adapted
            raise refusal from None
        return paper if not adapted or paper[0].parameters < adapted[0].parameters else adapted
