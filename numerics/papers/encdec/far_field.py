"""What a form does where max(t, s) is beyond a radius."""

import math
from collections.abc import Callable
from functools import lru_cache

from ....theory.errors import InputError
from ...certified.arb import INFINITY, Ball, arb, precision
from ...certified.interval import Interval
from .form import Form
from .rectangles import BOUND_BITS, Cell, Span, halves, length, upper
from .scale_intervals import LINEAR_IN_BOTH, LINEAR_IN_X, LINEAR_IN_Y, End, Growth, Slopes, growth

# Where to start looking for a tail that is simple to bound, in units of the target's time scale.
RADII = (8, 128, 2**12, 2**20)
_NARROWEST = 2.0**-6
_STRIP_RATIO, _MAX_STRIPS, _LAST_STRIP_SHARE = 4, 80, 1 / 4
# A sector of the plane: max(t, s) = radius * x with x >= 1, and min(t, s) / max(t, s) within `ratios`.
Sector = tuple[Span, End]


def growth_on(form: Form, region: dict[str, Growth]) -> Growth:
    return growth(form.branch(lambda term: growth(term, region).plain).term, region)


def region_of(cell: Cell) -> dict[str, Growth]:
    """Each unbounded side of the cell, which must start above 0, gets its own scale."""
    return {
        name: Growth(cell.box[name]) if hi < math.inf else Growth.linear(lo, lo, slopes)
        for name, (lo, hi), slopes in zip("ts", cell, (LINEAR_IN_X, LINEAR_IN_Y), strict=True)
    }


@lru_cache(maxsize=8192)
def _in_sector(form: Form, radius: float, larger: str, ratios: Span) -> Growth:
    with precision(BOUND_BITS):
        region = dict.fromkeys("ts", Growth.linear(radius * ratios[0], radius * ratios[1]))
        region[larger] = Growth.linear(radius, radius)
        bounds = growth_on(form, region)
        if bounds.size.c.is_finite() or ratios[0] > 0:
            return bounds
        # The form may be singular on the axis and yet bounded, which shows when the ratio is a reciprocal scale.
        smaller = region[larger] * Growth.shrinking(ratios[1], LINEAR_IN_Y)
        size = growth_on(form, dict.fromkeys("ts", smaller) | {larger: region[larger]}).size
        across = End(size.c, (0, 0, *size.slopes[2:])).supremum
        along = End(across, (*size.slopes[:2], *LINEAR_IN_X[2:]))
        return Growth(bounds.plain, along, along)


def _sectors(form: Form, radius: float, accept: Callable[[Growth], bool]) -> list[Sector] | None:
    """Sectors that cover the tail, each with an acceptable bound on the form's size."""
    found, waiting = [], [(larger, ratios) for larger in "ts" for ratios in halves((0.0, 1.0))]
    while waiting:
        larger, ratios = waiting.pop()
        bounds = _in_sector(form, radius, larger, ratios)
        if accept(bounds):
            found.append((ratios, bounds.size))
        elif length(ratios) <= _NARROWEST:
            return None
        else:
            waiting += [(larger, half) for half in halves(ratios)]
    return found


@lru_cache(maxsize=1024)
def vanishes(form: Form, unit: float) -> bool:
    """Whether the form is shown to tend to zero at infinity."""
    return any(_sectors(form, unit * radius, lambda bounds: bounds.size.trend < 0) is not None for radius in RADII)


def is_defined_beyond(form: Form, radius: float) -> bool:
    return _sectors(form, radius, lambda bounds: bounds.plain.total) is not None


def tail_supremum(form: Form, radius: float, enough: float = math.inf) -> float:
    """Infinite if no bound below `enough` was found."""
    with precision(BOUND_BITS):
        sectors = _sectors(form, radius, lambda bounds: upper(bounds.size.supremum) < enough)
        return max(upper(size.supremum) for _, size in sectors) if sectors else math.inf


def no_tail_bound() -> InputError:
    return InputError(
        "rho could not be shown to be integrable: no decaying bound was found for large t or s. Either it decays "
        "too slowly, or it has factors that grow faster than any exponential and cancel, as gamma functions can"
    )


def tail_integral(form: Form, radius: float, power: int) -> float:
    """A bound on the integral of |form|^power, to the power 1/power."""

    def integral(size: End) -> float:
        # The area element is radius^2 x dx d(ratio), and the integrand's logarithm falls at least at this rate.
        rate = -max(power * size.slopes[0] + 1, power * size.slopes[1])
        if size.c.is_zero() or rate <= 0:
            return 0.0 if size.c.is_zero() else math.inf
        return upper(size.c * (arb(radius) ** 2 / arb(rate)).root(power))

    with precision(BOUND_BITS):
        sectors = _sectors(form, radius, lambda bounds: integral(bounds.size) < 1e100)
        if sectors is None:
            return math.inf
        return sum(length(ratios) * integral(size) ** power for ratios, size in sectors) ** (1 / power)


def _moment(slopes: Slopes, power: int) -> Ball:
    """A bound on the integral over x >= 1 of x^power times the function with these two slopes."""
    near, far = slopes
    if far > 0:
        return INFINITY
    rates = -max(near + power, far), -(near - far + power + 1)  # From its exponential factor, and from its power.
    return 1 / arb(max(rates)) if max(rates) > 0 else INFINITY


def _product_mass(form: Form, radius: float, larger: str) -> float:
    """Where `larger` is the larger time, and is beyond the radius. The two times get a scale each."""

    def size(far: Growth, near: Growth) -> End:
        return growth_on(form, dict.fromkeys("ts", near) | {larger: far}).size

    def strip(low: float, high: float) -> float:
        end = size(Growth.linear(radius, radius), Growth(Interval(arb(low), arb(high))))
        if any(end.slopes[2:]):
            return math.inf
        return 0.0 if end.c.is_zero() else upper(end.c * _moment(end.slopes[:2], 0) * radius * (arb(high) - low))

    # In the corner the times are radius * x * y and radius * y, so the area element is radius^2 y dx dy.
    corner = size(Growth.linear(radius, radius, LINEAR_IN_BOTH), Growth.linear(radius, radius, LINEAR_IN_Y))
    moments = _moment(corner.slopes[:2], 0) * _moment(corner.slopes[2:], 1)
    total, edge = 0.0 if corner.c.is_zero() else upper(corner.c * moments * radius * radius), radius
    for _ in range(_MAX_STRIPS):
        if total == math.inf or strip(0, edge) <= _LAST_STRIP_SHARE * total:
            break
        total, edge = total + strip(edge / _STRIP_RATIO, edge), edge / _STRIP_RATIO
    return total + strip(0, edge) if total < math.inf else total


@lru_cache(maxsize=4096)
def tail_mass(form: Form, radius: float) -> float:
    """A bound on the integral of |form|, which may fall off exponentially or as a power."""
    if (exponential := tail_integral(form, radius, 1)) < math.inf:
        return exponential
    with precision(BOUND_BITS):
        whole = sum(_product_mass(form, radius, larger) for larger in "ts")
    if whole < math.inf or len(form.parts) == 1:
        return whole
    return sum(tail_mass(Form([part]), radius) for part in form.parts.items())


def is_integrable(form: Form, unit: float) -> bool:
    """Whether its tail is shown to be."""
    return any(tail_mass(form, unit * radius) < math.inf for radius in RADII)
