"""The quantities in the main theorems, enclosed on one case, with torch's and mpmath's values beside them.

torch estimates the error of the right model, so it is not asked about a wrong one.
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from ....numerics.certified.arb import Ball
from ....numerics.certified.interval import Interval
from ....numerics.papers.encdec.families import kantorovich
from ....numerics.papers.encdec.families.cell_means import mixture_error
from ....numerics.papers.encdec.families.inner_products import ARB, MPMATH, working_precision
from ....numerics.papers.encdec.families.mixture import Mixture, with_spectrum
from ....numerics.papers.encdec.families.mixture_gamma import mixture_gamma
from ....numerics.papers.encdec.families.modes import Diagonal, Kernel, leading, reference_eigenvalues, row_kernel
from ....numerics.papers.encdec.families.periodic import Periodic, periodic_tail, periodic_truncation_error
from ....numerics.papers.encdec.families.projection import projected_model, squared_distances
from ....numerics.papers.encdec.gamma import gamma
from ....numerics.papers.encdec.l1 import model_error
from ....numerics.papers.encdec.model import Model, build_model
from ....numerics.papers.encdec.model_bound import error_bound
from ....numerics.papers.encdec.spectrum import spectrum
from ....numerics.papers.encdec.target import Target
from ...checks.kinds import Quantity
from ...checks.kinds.bound import Quantities
from .measures import DIGITS, GRID_TOLERANCE, SMOOTH_TOLERANCE, estimates, hypotheses, weight_size
from .strategies import Case
from .theorem_strategies import channels_of
from .wrong_constructions import Construction, right_model

# A squared distance or a tail below this share of the squared norm is compared as if it were that large.
_NEGLIGIBLE = 1e-36
# As a share of the largest eigenvalue: quadrature misses the late part of a fast wave.
_WAVE_TOLERANCE, _FAST = 1e-2, 2
_LOOSE = 0.05  # The relative width at which the search for gamma stops.
_POINT = Fraction(1, 2), Fraction(3, 4)


def _residual(channels: Sequence[Mixture], model: Model) -> tuple[list[Ball], Quantity]:
    """The squared L2 distances from R to the model's polynomial: in each channel, and in all."""
    squares, scale = squared_distances(channels, model, ARB), _NEGLIGIBLE * sum(map(weight_size, channels)) ** 2
    with working_precision():
        reference = {"mpmath": sum(squared_distances(channels, model, MPMATH))}
        return squares, Quantity(Interval.of(sum(squares)), reference, digits=DIGITS, scale=scale)


def _builder(case: Case) -> partial[Model]:
    return partial(projected_model, channels_of(case), case["m_E"], case["m_D"])


def full_rank_error(case: Case, construction: Construction = right_model) -> Quantities:
    channels, sizes = channels_of(case), {name: case[name] for name in ("m_E", "m_D", "N")}
    model, others = construction(_builder(case), case["N"]), {}
    squares, residual = _residual(channels, model)
    scale = float(channels[0].beta) ** -2
    if construction is right_model:
        width = max(model.decoder_width, *model.channel_widths)
        others["torch"] = scale * float(estimates(channels, width).error(*sizes.values()))
    floor = SMOOTH_TOLERANCE * scale * sum(map(weight_size, channels))
    error = Quantity(mixture_error(channels, model, squares), others, GRID_TOLERANCE, floor)
    return {**sizes, **hypotheses(*channels), "d": len(channels), "error": error, "residual": residual}


def _tails(
    channels: Sequence[Mixture], kernel: Kernel, rank: int, last: int | None, width: int | None = None
) -> Quantities:
    """Up to the `last` singular value. With a width, `kernel` is the projection on it."""
    squares = reference_eigenvalues(channels, width)
    with working_precision():
        others: dict[str, Any] = {"mpmath": sum(squares[rank:last], 0 * squares[0])}
    if width is None:
        others["torch"] = float(estimates(channels, last or 1).eigenvalues()[0, rank:last].sum())
    is_fast = any(mode.frequency > _FAST for channel in channels for _, *modes in channel.products for mode in modes)
    largest, share = float(squares[0]), _WAVE_TOLERANCE if is_fast else SMOOTH_TOLERANCE
    tail = Quantity(kernel.tail(rank, last), others, 0, share * largest, DIGITS, _NEGLIGIBLE * largest)
    return {
        "tail": tail,
        "later_tail": kernel.tail(rank + 1, last),
        "earlier_tail": kernel.tail(max(rank - 1, 0), last),
    }


def low_rank_error(case: Case, construction: Construction = right_model) -> Quantities:
    channels = channels_of(case)
    tails = _tails(channels, row_kernel(channels), case["N"], min(case["m_E"], case["m_D"]))
    return {**full_rank_error(case, construction), **tails}


def _by_general_methods(case: Case) -> Quantities:
    target = Target.of(case["formulas"], case["alpha"], case["beta"])
    model = build_model(target, case["m_E"], case["m_D"], case["N"])
    bound = error_bound(target.alpha, target.beta, gamma(target, _LOOSE), spectrum(target, digits=3), model)
    return {"error": model_error(target, model), "bound": bound}


def reported_error(case: Case, construction: Construction = right_model, *, apart: bool = False) -> Quantities:
    """Beside the bound that `boundcheck encdec` prints; or, if `apart`, the sum of those for each channel alone."""
    if "formulas" in case:
        return _by_general_methods(case)
    channels, found = channels_of(case), full_rank_error(case, construction)
    bound = partial(error_bound, channels[0].alpha, channels[0].beta, mixture_gamma(*channels))
    rows = [[channel] for channel in channels] if apart else [channels]
    width = case["m_E"] // len(rows)
    bounds = (bound(row_kernel(row).spectrum, projected_model(row, width, case["m_D"], case["N"])) for row in rows)
    return {**found, "bound": sum(bounds, Interval.of(0))}


def rival_error(case: Case, construction: Construction = right_model) -> Quantities:
    channels, model = channels_of(case), construction(_builder(case), case["N"])
    noise = np.random.default_rng(case["seed"])
    p, q = (x + noise.normal(0, abs(x).mean() * 2.0 ** -case["closeness"], x.shape) for x in (model.P, model.Q))
    residual = _residual(channels, replace(model, P=p, Q=q))[1]
    return {"residual": residual, **_tails(channels, row_kernel(channels), case["N"], None)}


def truncation(case: Case, construction: Diagonal = leading) -> Quantities | None:
    """The residual comes from eigenfunctions, and the tail from eigenvalues that are found without them."""
    channels, rank = channels_of(case), case["N"]
    if isinstance(channels[0], Periodic):
        (tail, reference), residual = (
            periodic_tail(channels, rank),
            periodic_truncation_error(channels, rank, construction),
        )
        tail = Quantity(tail, {"mpmath": reference}, digits=DIGITS)
        return {"residual": residual, "tail": tail, "later_tail": periodic_tail(channels, rank + 1)[0]}
    kernel = row_kernel(channels, case.get("m"))
    residual = kernel.truncation_error(rank, construction)
    return residual and {"residual": residual, **_tails(channels, kernel, rank, None, case.get("m"))}


def polynomial_truncation(case: Case) -> Quantities | None:
    values, rank = [value for name, value in case.items() if name.startswith("sigma")], case["N"]
    residual = row_kernel([with_spectrum(values, case["alpha"])]).truncation_error(rank)
    tail, later_tail = (sum(value**2 for value in values[start:]) for start in (rank, rank + 1))
    return residual and {"residual": residual, "tail": tail, "later_tail": later_tail}


def rough_error(case: Case, construction: Construction = right_model) -> Quantities:
    from ....numerics.papers.encdec.families.rough_batch import as_batch, rough_estimates

    channels, width = channels_of(case), case["m"]
    model = construction(lambda _: kantorovich.kantorovich_model(channels, width), width)
    estimated = [rough_estimates(as_batch(channel), width, kantorovich.CELLS) for channel in channels]
    error, modulus = (float(sum(part)) for part in zip(*estimated, strict=True))
    others, size = {"torch": error} if construction is right_model else {}, float(abs(model.P @ model.Q).max())
    value = {"mpmath": model.reference_value(*_POINT)}
    return {
        "error": Quantity(kantorovich.rough_error(channels, model), others, SMOOTH_TOLERANCE),
        "modulus": Quantity(kantorovich.modulus(channels, width), {"torch": modulus}, GRID_TOLERANCE),
        "rho_hat": Quantity(model.diagonal_value(*_POINT), value, digits=DIGITS, scale=size),
    }
