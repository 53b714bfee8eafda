"""What to make of a local minimum that Newton's method has refined."""

from ....numerics.certified.arb import precision
from ....numerics.certified.balls import ball_program
from ....theory.terms.term import Term
from ..toolkit.points.newton import POLISH_BITS
from ..toolkit.points.region import Choice, Region, balls_of
from ..toolkit.simple_numbers import closed_forms, rounded

_NUDGE = 1e-12
_DROP = 1e-40


def identified(choice: Choice, names: list[str]) -> Choice | None:
    """The point with closed forms for these variables, if they all seem to have one."""
    with precision(POLISH_BITS):
        point = balls_of(choice)
        forms = {name: form for name in names if (form := next(closed_forms(point[name], _NUDGE), None))}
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
