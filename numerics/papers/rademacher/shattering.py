"""A search for the members of a one-dimensional radial family that shatter some points."""

import itertools
from collections.abc import Callable, Sequence
from fractions import Fraction

_CENTRES = [Fraction(i, 8) for i in range(-17, 26)]


def shattering(
    profile: Callable[[Fraction], Fraction], points: Sequence[Fraction]
) -> dict[tuple[bool, ...], tuple[Fraction, Fraction]]:
    """For each labelling found, a centre x and a level that profile(|x - t|) exceeds only at the true points."""
    found = {}
    for centre in _CENTRES:
        values = [profile(abs(centre - point)) for point in points]
        for low, high in itertools.pairwise([min(values) - 1, *sorted(set(values)), max(values) + 1]):
            found.setdefault(tuple(value >= high for value in values), (centre, (low + high) / 2))
    return found
