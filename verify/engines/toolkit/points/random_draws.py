"""Random points of a region: on linear and logarithmic scales, at simple numbers, and at and near its boundaries."""

import numpy as np

from .....numerics.certified.array import Array
from .region import Batch, Region

_SIMPLE = np.array([0, 0, 0, 1, 1, 1, 1, 2, 2, 3, 4, 5, 6, 8, 10, 100, 1 / 2, 1 / 2, 1 / 3, 2 / 3, 1 / 4, 3 / 4, 3 / 2])
FLOAT_DECADES = 300
# How many powers of ten the magnitudes of one point spread over.
_SPREADS = np.array([0.5, 1, 1, 2, 2, 4, 8, 16, 50, FLOAT_DECADES])
UNIFORM, SCALED, NEAR_END, AT_END, SIMPLE, AT_MARK, NEAR_MARK = range(7)
_STYLES = np.array([UNIFORM] * 5 + [SCALED] * 3 + [NEAR_END] * 3 + [AT_END, SIMPLE, SIMPLE, AT_MARK, NEAR_MARK])
_LOYALTIES, _NEGATED_SHARE = np.array([0, 0.7, 1]), 0.3
_UGLY, _FRACTIONAL, _NEGATIVE = 3, 0.5, 0.2  # Awkwardness, in powers of ten of size.


def pick(rng: np.random.Generator, options: Array, count: int) -> Array:
    return options[rng.integers(len(options), size=count)]


def any_mark(rng: np.random.Generator, marks: list[Array], count: int) -> Array:
    table = np.zeros((len(marks) + (not marks), count))
    for row, mark in zip(table, marks, strict=False):
        row[:] = mark
    return table[rng.integers(len(table), size=count), np.arange(count)]


def draw(rng: np.random.Generator, style: Array, spread: Array, lo: Array, hi: Array, marks: list[Array]) -> Array:
    """One value for each entry of `style`, within the bounds."""
    count = len(style)
    u, power, side, turn = rng.random((4, count))
    size, sign = 10 ** (spread * (2 * power - 1)), np.where(side < 0.5, 1.0, -1.0)
    bounded, width = np.isfinite(hi - lo), hi - lo
    upper = np.isfinite(hi) & ((sign < 0) | np.isinf(lo))
    end, inward = np.where(upper, hi, np.where(np.isfinite(lo), lo, 0)), np.where(upper, -1, 1)
    inward = np.where(np.isinf(lo) & np.isinf(hi), sign, inward)
    reach = np.where(bounded, width * np.minimum(size, 1 / size), size * np.where(turn < 0.5, 1, 1 + abs(end)))
    plain = np.where(bounded, lo + u * width, end + inward * (1 + abs(end)) * 3 * u * spread)
    simple, mark = pick(rng, _SIMPLE, count), any_mark(rng, marks, count)
    simple = np.where((turn < _NEGATED_SHARE) & (-simple >= lo) | (simple > hi), -simple, simple)
    simple = np.where((lo <= simple) & (simple <= hi), simple, np.floor(end) + inward * abs(simple))
    near_mark = mark + sign * np.minimum(size, 1 / size) * np.where(mark == 0, 1, abs(mark))
    x = np.choose(style, [plain, inward * size, end + inward * reach, end, simple, mark, near_mark])
    return np.where((lo <= x) & (x <= hi), x, plain)


def fresh_values(rng: np.random.Generator, lo: Array, hi: Array, marks: list[Array], decades: float) -> Array:
    spread = np.minimum(pick(rng, _SPREADS, len(lo)), decades)
    return draw(rng, pick(rng, _STYLES, len(lo)), spread, lo, hi, marks)


def sample(region: Region, count: int, rng: np.random.Generator, decades: float) -> Batch:
    """Magnitudes stay within so many powers of ten of 1, unless the bounds need more."""
    spread = np.minimum(pick(rng, _SPREADS, count), decades)
    # Many points use one style throughout, or corners and small lattices would be rare in several dimensions.
    shared = pick(rng, np.array([UNIFORM, UNIFORM, SCALED, AT_END, SIMPLE, SIMPLE, AT_MARK]), count)
    loyalty = pick(rng, _LOYALTIES, count)

    def choose(_: int, lo: Array, hi: Array, marks: list[Array]) -> Array:
        style = np.where(rng.random(count) < loyalty, shared, pick(rng, _STYLES, count))
        return draw(rng, style, spread, lo, hi, marks)

    return region.build(count, choose)


@np.errstate(all="ignore")
def awkwardness(batch: Batch) -> Array:
    """Low for points made of small whole numbers, simple fractions and ends of ranges."""
    x = batch.x
    simple = (x * 12 == np.rint(x * 12)) | (x == batch.lo) | (x == batch.hi)
    decades = np.where(x == 0, 0, abs(np.log10(abs(x))))
    return (decades + _UGLY * ~simple + _FRACTIONAL * (x != np.rint(x)) + _NEGATIVE * (x < 0)).sum(axis=0)
