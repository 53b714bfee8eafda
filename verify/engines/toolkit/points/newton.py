"""Newton's method in high precision, for minima that are too shallow or too narrow for floats."""

from collections.abc import Callable, Iterator
from itertools import combinations

from .....numerics.certified.arb import NAN, Ball, arb, arb_mat, precision
from .....numerics.certified.balls import ball_program
from .....theory.terms.term import Term
from ..simple_numbers import rounded
from .region import Choice, Region, balls_of

POLISH_BITS = 640
_DIGITS = 90
_DIFFERENCE_STEP = arb(2) ** -150
# Longer steps suit a minimum of fourth or sixth order; backward ones a Hessian that is not positive.
_STRIDES = (1, 3, 5, 0.5, 0.1, 0.01, -1, -0.1)


def movable(region: Region, choice: Choice) -> list[str]:
    """The real variables that are not held on a bound or tied to other variables."""
    return [
        axis.name
        for axis in region.axes
        if not (axis.whole or axis.solutions or choice[axis.name].free)
        and all(bound.value is not choice[axis.name] for bound in axis.bounds)
    ]


def _newton_step(f: Callable[[list[Ball]], Ball], x: list[Ball], value: Ball) -> list[Ball] | None:
    steps = [(_DIFFERENCE_STEP * (abs(z) if not z.is_zero() else 1)).mid() for z in x]

    def moved(way: int, *indices: int) -> Ball:
        return f([z + way * steps[i] if i in indices else z for i, z in enumerate(x)])

    size = len(x)
    up, down = ([moved(way, i) for i in range(size)] for way in (1, -1))
    hessian = arb_mat(size, size)
    for i in range(size):
        hessian[i, i] = ((up[i] - 2 * value + down[i]) * (1 + arb(2) ** -80) + _DIFFERENCE_STEP**4).mid()
    for i, j in combinations(range(size), 2):
        hessian[i, j] = hessian[j, i] = (moved(1, i, j) - up[i] - up[j] + value).mid()
    slopes = arb_mat([[((b - a) / 2).mid()] for a, b in zip(up, down, strict=True)])
    solution = hessian.solve(slopes, nonstop=True, algorithm="approx")
    step = [solution[i, 0] * steps[i] for i in range(size)]
    return step if all(z.is_finite() for z in step) else None


def polish(region: Region, term: Term, choice: Choice, names: list[str]) -> Iterator[Choice]:
    """Ever lower points of `term` in the region, moving only `names`, until no step helps."""

    def value_at(x: list[Ball], inside: bool = False) -> Ball:
        point = balls_of({**choice, **dict(zip(names, x, strict=True))})
        return ball_program(term)(point)[0] if not inside or region.admits(point) else NAN

    with precision(POLISH_BITS):
        x = [balls_of(choice)[name].mid() for name in names]
        value = value_at(x)
    while names:
        with precision(POLISH_BITS):
            step = _newton_step(value_at, x, value)
            trials = [[(z + t * d).mid() for z, d in zip(x, step, strict=True)] for t in _STRIDES] if step else []
            lower = [(found, trial) for trial in trials if (found := value_at(trial, inside=True)) < value]
            if not lower:
                return
            value, x = min(lower, key=lambda pair: pair[0].mid())
            exact = {name: rounded(z, _DIGITS) for name, z in zip(names, x, strict=True)}
        yield choice | exact
