"""The families of targets that torch screens. They have beta = 1, as no bound here changes with the time scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ....numerics.papers.encdec.families.kantorovich import Decay, RoughKernel
from ....numerics.papers.encdec.families.mixture import Mode, Row
from ....numerics.search.floats import torch_function
from ....theory.terms.claim import Claim
from ....theory.terms.term import Term, substitute
from ...checks.kinds import Screen
from .strategies import Case
from .theorem_strategies import least_rate, named_channels

if TYPE_CHECKING:
    from ....numerics.papers.encdec.families.batch import Estimates

_GRID = 64  # A screened target is certified with its parameters rounded to multiples of 1/_GRID.
_FIELDS, _RATE_RANGE, _SLOW_WAVES = 4, 1.5, 1.5
GAMMA_GRID = 10, 23  # The last time, and the number of cells.
_NOISE = 1e-9  # The share of a kernel's squared norm below which float64 does not know its tail to many digits.
# A product of a rough kernel: its weight, then the delay, the rate and the exponent of each profile.
_ROUGH_LOWER, _ROUGH_UPPER = (-1, *(0, 0.5, 1.25) * 2), (1, *(2, 4, 32) * 2)
_ROUGH_PRODUCTS, _CELLS_PER_ROOT = 2, 10


def _exact(value: float) -> Fraction:
    return Fraction(round(_GRID * value), _GRID)


@dataclass(frozen=True)
class Family:
    """A row has the fields of each mode in t, then those of each mode in s, and then each channel's weights."""

    alpha: int
    encoder_width: int = 0  # Theorem D.1 has no widths.
    decoder_width: int = 0
    rank: int = 1
    nodes: int = 48
    channels: int = 1
    powers: tuple[int, ...] = (0, 0)  # Of the modes on either side. One above alpha comes with a delay.
    waves: float = 0  # If set, the frequencies in t go up to this multiple of what the decoder can follow.

    @property
    def box(self) -> tuple[list[float], list[float]]:
        def mode(power: int, fastest: float) -> list[tuple[float, float]]:
            rate = float(least_rate(power))
            delay = (1 / _GRID, 1) if power > self.alpha else (0, 0)
            return [(rate, rate + _RATE_RANGE), (0, _SLOW_WAVES if power else fastest), (0, 1), delay]

        fastest = max(_SLOW_WAVES, self.waves * self.decoder_width / (self.alpha + 1))
        fields = [ends for limit in (fastest, _SLOW_WAVES) for power in self.powers for ends in mode(power, limit)]
        fields += [(-1, 1)] * (self.channels * len(self.powers) ** 2)
        return [low for low, _ in fields], [high for _, high in fields]

    def _split(self, rows: Any) -> tuple[Any, Any]:
        count = len(self.powers)
        modes, weights = rows[:, : 2 * count * _FIELDS], rows[:, 2 * count * _FIELDS :]
        return modes.reshape(-1, 2, count, _FIELDS), weights.reshape(-1, self.channels, count, count)

    def estimates(self, rows: Any) -> "Estimates":
        from ....numerics.papers.encdec.families.batch import Estimates, Modes

        modes, weights = self._split(rows)
        return Estimates(
            Modes(modes[:, 0], self.powers), Modes(modes[:, 1], self.powers), weights, self.alpha, self.nodes
        )

    def target(self, row: Sequence[float]) -> Case:
        def mode(power: int, fields: Sequence[Fraction]) -> Mode:
            rate, frequency, odd, delay = fields
            if round(odd):
                return Mode(rate, power, max(frequency, Fraction(1, _GRID)), True, delay)
            return Mode(rate, power, frequency, False, delay)

        (sides,), (weights,) = self._split(np.array([[*map(_exact, row)]]))
        firsts, seconds = ([*map(mode, self.powers, side)] for side in sides)
        return {
            **named_channels(Row(firsts, seconds, weights, self.alpha).channels()),
            "alpha": self.alpha,
            "N": self.rank,
        }

    def case(self, row: Sequence[float]) -> Case:
        return {**self.target(row), "m_E": self.encoder_width, "m_D": self.decoder_width}


def _model_ratio(bound: Term, family: Family, rows: Any) -> Any:
    estimates, widths = family.estimates(rows), (family.encoder_width, family.decoder_width)
    values = {"gamma": estimates.gamma(*GAMMA_GRID)}
    if "tail" in bound.free:
        values["tail"] = estimates.eigenvalues()[:, family.rank : min(widths)].sum(1)
    return estimates.error(*widths, family.rank) / torch_function(bound, device=rows.device)(values)[0]


def model_screen(theorem: Claim, family: Family, share: float = 1) -> Screen:
    sizes = {
        "alpha": family.alpha,
        "beta": 1,
        "d": family.channels,
        "m_E": family.encoder_width,
        "m_D": family.decoder_width,
    }
    ratio = partial(_model_ratio, substitute(theorem.statement[0].rhs, sizes), family)
    return Screen(*family.box, ratio, family.case, share=share, keep=1)


def _truncation_ratio(family: Family, rows: Any) -> Any:
    """The larger side of (73) over the smaller."""
    estimates = family.estimates(rows)
    squares = estimates.eigenvalues()
    floor = _NOISE * squares.sum(1)
    ratio = (estimates.truncation_error(family.rank) + floor) / (squares[:, family.rank :].sum(1) + floor)
    return ratio.maximum(1 / ratio)


def truncation_screen(family: Family, share: float = 1) -> Screen:
    return Screen(*family.box, partial(_truncation_ratio, family), family.target, share=share, keep=1)


def _rough_ratio(width: int, rows: Any) -> Any:
    from ....numerics.papers.encdec.families.rough_batch import rough_estimates

    # The polynomial spreads a jump over about 1/sqrt(width).
    error, modulus = rough_estimates(
        rows.unflatten(1, (_ROUGH_PRODUCTS, -1)), width, round(_CELLS_PER_ROOT * width**0.5)
    )
    return error / modulus


def _rough_case(width: int, row: Sequence[float]) -> Case:
    parts = np.array([*map(_exact, row)]).reshape(_ROUGH_PRODUCTS, -1)
    kernel = RoughKernel(tuple((part[0], Decay(*part[1:4]), Decay(*part[4:])) for part in parts))
    return {**named_channels([kernel]), "m": width}


def density_screen(width: int, share: float = 1) -> Screen:
    ends = _ROUGH_LOWER * _ROUGH_PRODUCTS, _ROUGH_UPPER * _ROUGH_PRODUCTS
    return Screen(*ends, partial(_rough_ratio, width), partial(_rough_case, width), share=share, keep=1)
