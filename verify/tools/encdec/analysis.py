"""From formulas and options to certified figures and a model."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ....numerics.certified.arb import INFINITY, arb
from ....numerics.certified.interval import Interval
from ....numerics.papers.encdec.adapted.dynamics import AdaptedModel
from ....numerics.papers.encdec.far_field import is_integrable, no_tail_bound
from ....numerics.papers.encdec.gamma import gamma as gamma_of
from ....numerics.papers.encdec.l1 import model_error
from ....numerics.papers.encdec.l1 import norm as norm_of
from ....numerics.papers.encdec.model import Model, build_model, check_sizes
from ....numerics.papers.encdec.model_bound import error_bound
from ....numerics.papers.encdec.regularity_tests import (
    Hypotheses,
    check_hypotheses,
    on_its_own_scale,
    persistence,
    suggest,
)
from ....numerics.papers.encdec.sizing import smallest_model
from ....numerics.papers.encdec.spectrum import MAX_COUNT, MAX_DIGITS
from ....numerics.papers.encdec.spectrum import spectrum as spectrum_of
from ....numerics.papers.encdec.target import Target, evaluating, kernels_of, term_of
from ....numerics.search.threads import one_thread
from ....theory.errors import InputError
from .analysis_report import as_json, as_text, warnings
from .findings import Approximation, Findings, Number, exact_number

if TYPE_CHECKING:
    from ....numerics.papers.encdec.adapted.selection import Certified

_POLES = ("adapted", "paper")
_DEFAULT_WIDTH = 32
_ROUNDING = 1e-15
_LARGEST_NORM = 1e60
_LEAST_COUNT = 8
_MOST_VALUES_FOR_A_RANK = 24


class Analysis(Findings):
    """The findings, and the ways to show them."""

    @property
    def warnings(self) -> list[str]:
        return warnings(self)

    def as_json(self) -> dict[str, Any]:
        return as_json(self)

    def __repr__(self) -> str:
        return as_text(self)

    def plot(self, path: Path | str) -> None:
        """The target, the error and the spectrum, as PDF, PNG or SVG."""
        from .plot import save_plot

        save_plot(self, Path(path))


def _whole(value: Number, name: str, least: int = 1, most: float = math.inf) -> int:
    exact = exact_number(value, name)
    if exact.denominator != 1 or not least <= exact <= most:
        limits = f"from {least} to {most}" if most < math.inf else f"of at least {least}"
        raise InputError(f"{name} must be a whole number {limits}, not {value}")
    return int(exact)


def _sizes(channels: int, given: dict[str, Number | None]) -> tuple[int, int, int] | None:
    known = {name: _whole(value, name) for name, value in given.items() if value is not None}
    if not known:
        return None
    other = known.get("encoder width") or known.get("decoder width") or max(_DEFAULT_WIDTH, known.get("rank", 0))
    encoder, decoder = (known.get(f"{side} width", known.get("width", other)) for side in ("encoder", "decoder"))
    sizes = encoder, decoder, known.get("rank", min(encoder, decoder))
    check_sizes(channels, *sizes)
    return sizes


def _require_slow_decay(target: Target, hypotheses: Hypotheses, beta_was_given: bool, poles: str) -> None:
    """A target with an infinite gamma is refused, unless no beta would do and adapted poles can still approach it."""
    if detail := persistence(target):
        raise InputError(f"the target does not decay, so no stable model can approach it: {detail}")
    better = suggest(target.kernels, target.alpha) if beta_was_given else target
    if better.beta < target.beta and not check_hypotheses(better).decay.voids_bound:
        raise InputError(
            f"the decay hypothesis (35) is not met with beta = {target.beta}, and gamma is not finite: "
            f"{hypotheses.decay.detail}. Try alpha = {better.alpha} and beta = {better.beta}"
        )
    if poles == "paper":
        raise InputError(
            "the target does not decay exponentially, as the paper's poles and hypothesis (35) require: "
            f"{hypotheses.decay.detail}. Adapted poles need only an integrable target"
        )


def _fitted(
    target: Target, norm: Interval, sizes: tuple[int, int, int] | None, allowed: float, poles: str, is_slow: bool
) -> "Certified":
    """At the sizes if there are any, and otherwise within the error allowed."""
    if is_slow or (poles == "adapted" and norm.lo > 0):
        from ....numerics.papers.encdec.adapted.selection import Selection

        with one_thread():  # Again, for the linear algebra that SciPy has just loaded.
            selection = Selection(target, norm, has_paper_model=not is_slow)
            return selection.at_sizes(sizes) if sizes else selection.within(allowed)
    if not sizes:
        return smallest_model(target, allowed)
    model = build_model(target, *sizes)
    return model, model_error(target, model)


@one_thread()
def analyse(
    *rho: Any,
    alpha: Number | None = None,
    beta: Number | None = None,
    digits: Number = 12,
    count: Number | None = None,
    width: Number | None = None,
    encoder_width: Number | None = None,
    decoder_width: Number | None = None,
    rank: Number | None = None,
    tolerance: Number | None = None,
    relative: bool = False,
    poles: str = "adapted",
) -> Analysis:
    """`rho` is one formula in t and s for each input channel, as text or SymPy. The options are the command's."""
    kernels, digits = kernels_of(rho), _whole(digits, "digits", 1, MAX_DIGITS)
    given = {"width": width, "encoder width": encoder_width, "decoder width": decoder_width, "rank": rank}
    sizes, goal = _sizes(len(kernels), given), None if tolerance is None else exact_number(tolerance, "the tolerance")
    if goal is not None and (sizes or not 1e-100 < goal < 1e100):
        raise InputError("the tolerance must be positive, and it chooses the widths and the rank, so give none of them")
    if relative and goal is None:
        raise InputError("relative applies to a tolerance, and none was given")
    if poles not in _POLES:
        raise InputError(f"poles must be {' or '.join(_POLES)}, not {poles!r}")
    values = None if count is None else _whole(count, "the number of singular values", _LEAST_COUNT, MAX_COUNT)

    target = suggest(
        kernels, None if alpha is None else _whole(alpha, "alpha"), None if beta is None else exact_number(beta, "beta")
    )
    hypotheses = check_hypotheses(target)
    scaled, is_slow = target, hypotheses.decay.voids_bound
    if is_slow:
        _require_slow_decay(target, hypotheses, beta is not None, poles)
        scaled = on_its_own_scale(target)
        with evaluating():
            if not all(is_integrable(kernel, scaled.unit) for kernel in kernels):
                raise no_tail_bound()
        if beta is None:
            target, hypotheses = scaled, check_hypotheses(scaled)
    norm = norm_of(scaled)
    if not (norm.hi == 0 or 1 / _LARGEST_NORM < norm.hi < _LARGEST_NORM):
        raise InputError("the target's norm must be 0, or between 1e-60 and 1e60; multiply rho by a constant")
    gamma = Interval(arb(0), INFINITY) if is_slow else gamma_of(target)
    if hypotheses.smoothness.voids_bound:
        gamma = Interval(gamma.lo, INFINITY)

    allowed = None if goal is None else math.nextafter(float(goal) * (float(norm.lo) if relative else 1), 0)
    if allowed is not None and allowed < _ROUNDING * norm.lo:
        raise InputError(f"a float64 model cannot be certified to within {allowed:.3g}: that is below its rounding")
    fitted = _fitted(scaled, norm, sizes, allowed or 0, poles, is_slow) if sizes or goal else None
    spectrum = None if is_slow else spectrum_of(target, digits, values or _count_for(fitted and fitted[0]))
    approximation = None
    if fitted:
        bound = error_bound(target.alpha, target.beta, gamma, spectrum, fitted[0]) if spectrum else gamma
        approximation = Approximation(*fitted, bound, norm, allowed)
    suggested = tuple(name for name, value in (("alpha", alpha), ("beta", beta)) if value is None)
    return Analysis(tuple(map(term_of, rho)), target, suggested, hypotheses, norm, gamma, spectrum, approximation)


def _count_for(model: Model | AdaptedModel | None) -> int:
    """Enough singular values to show where a small rank cuts them."""
    is_cut = model and model.rank < min(model.encoder_width, model.decoder_width, _MOST_VALUES_FOR_A_RANK)
    return max(_LEAST_COUNT, model.rank + 2) if model and is_cut else _LEAST_COUNT
