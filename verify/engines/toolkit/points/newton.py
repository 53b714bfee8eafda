"""Newton's method in high precision, for minima that are too shallow or too narrow for floats."""

from collections.abc import Callable
from itertools import combinations

from .....numerics.certified.arb import NAN, Ball, arb, arb_mat, precision
from .....numerics.certified.balls import ball_program
from .....theory.terms.term import Term
from ..simple_numbers import closed_form, rounded
from .region import Choice, Region, balls_of

POLISH_BITS = 640
_DIGITS, _MAX_STEPS = 90, 16
_NUDGE, _DROP = 1e-12, 1e-40
_DIFFERENCE_STEP = arb(2) ** -150
# Longer steps suit a minimum of fourth or sixth order; backward ones a Hessian that is not positive.
_STRIDES = (1, 3, 5, 0.5, 0.1, 0.01, -1, -0.1)
_NODES_PER_UNIT = 1000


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


def polish(region: Region, term: Term, choice: Choice, names: list[str], spend: Callable[[int], None]) -> Choice:
    """A lower point of `term` in the region, moving only `names`, for as long as steps help."""

    def value_at(x: list[Ball], inside: bool = False) -> Ball:
        point = balls_of({**choice, **dict(zip(names, x, strict=True))})
        return ball_program(term)(point)[0] if not inside or region.admits(point) else NAN

    with precision(POLISH_BITS):
        x = [balls_of(choice)[name].mid() for name in names]
        value = value_at(x)
        for _ in range(_MAX_STEPS if names else 0):
            spend(1 + len(names) ** 2 * term.size // _NODES_PER_UNIT)
            step = _newton_step(value_at, x, value)
            trials = [[(z + t * d).mid() for z, d in zip(x, step, strict=True)] for t in _STRIDES] if step else []
            if not (lower := [(found, trial) for trial in trials if (found := value_at(trial, inside=True)) < value]):
                break
            value, x = min(lower, key=lambda pair: pair[0].mid())
            choice = choice | {name: rounded(z, _DIGITS) for name, z in zip(names, x, strict=True)}
    return choice


def identified(choice: Choice, names: list[str]) -> Choice | None:
    """The point with closed forms for these variables, if they all seem to have one."""
    with precision(POLISH_BITS):
        point = balls_of(choice)
        forms = {name: form for name in names if (form := closed_form(point[name], _NUDGE))}
    return choice | forms if names and len(forms) == len(names) else None


def coarsened(choice: Choice, names: list[str], digits: int = 1) -> Choice:
    with precision(POLISH_BITS):
        point = balls_of(choice)
        return choice | {name: rounded(point[name], digits) for name in names}


def touches_zero(region: Region, term: Term, choice: Choice, names: list[str]) -> bool:
    """Whether the term is vanishingly smaller here than at admissible points close by on both sides."""
    with precision(POLISH_BITS):
        point, value = balls_of(choice), ball_program(term)
        for name in names:
            nearby = [balls_of({**choice, name: point[name] * (1 + way * _NUDGE)}) for way in (1, -1)]
            if all(region.admits(near) and abs(value(point)[0]) < _DROP * abs(value(near)[0]) for near in nearby):
                return True
    return False
