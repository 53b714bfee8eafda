"""Whether a target is smooth (34) and decays (35), and an alpha and beta for which it does."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise, product
from typing import Literal

from ....theory.terms.term import ONE, ZERO, Term, num
from ...certified.arb import precision
from .evaluators import enclose_on, value_at
from .far_field import RADII, growth_on, is_defined_beyond, tail_supremum, vanishes
from .form import Form, S, T
from .rectangles import BOUND_BITS, Cell, length, place
from .scale_intervals import Growth
from .target import BETA_RANGE, Target, evaluating

Point = tuple[float, ...]
Status = Literal["holds", "fails", "unknown"]

_QUADRANT = Cell((0.0, math.inf), (0.0, math.inf))
_STEPS = [0.0, *(1.1 * 2.0**k for k in range(-8, 9))]
_MAX_CELLS = 2000
_SUGGESTED_ALPHA = 2
_SCALE_OCTAVES = range(-19, 20)
_ROUND_NUMBERS = [Fraction(m, 4) * Fraction(10) ** k for k in range(5, -7, -1) for m in (30, 20, 16, 12, 10, 8, 6, 4)]
# Half-lines, as the variable that runs to infinity and the other one's value.
_RAYS = [("t", "s", ZERO), ("s", "t", ZERO), ("t", "s", T), ("t", "s", ONE), ("s", "t", ONE), ("t", "s", T + 1)]


@dataclass(frozen=True)
class Finding:
    """`voids_bound` says that gamma is infinite, or may be, so that the theorems promise nothing."""

    status: Status
    detail: str = ""
    voids_bound: bool = False


@dataclass(frozen=True)
class Hypotheses:
    smoothness: Finding
    decay: Finding

    @property
    def hold(self) -> bool:
        return self.smoothness.status == self.decay.status == "holds"


def check_hypotheses(target: Target) -> Hypotheses:
    with precision(BOUND_BITS), evaluating():
        return Hypotheses(_smoothness(target), _decay(target))


def derivative_name(target: Target, key: tuple[int, int, int]) -> str:
    channel, k, l = key  # noqa: E741
    rho = f"rho_{channel + 1}" if len(target.kernels) > 1 else "rho"
    below = " ".join(f"d{name}^{n}" if n > 1 else f"d{name}" for name, n in (("t", k), ("s", l)) if n)
    above = f"d^{k + l} " if k + l > 1 else "d"
    return f"{above}{rho}/{below}" if below else rho


def _size(form: Form, point: Point) -> float:
    return float(abs(value_at(form.term, point)).lo)


def _smoothness(target: Target) -> Finding:
    for key, form in target.weighted.items():
        form = form.branch(lambda term: enclose_on(term, _QUADRANT.box))
        name, below_top = derivative_name(target, key), sum(key[1:]) < target.alpha
        if jump := next(_jumps(form, target.unit), None):
            return Finding("fails", f"{name} jumps at {place(*jump)}", below_top)
        if where := _singular_place(form, target.unit):
            return Finding("unknown", f"{name} is not shown to be continuous {where}", below_top)
        if form.jumps:
            return Finding("unknown", f"{name} may jump where {form.jumps[0].args[0]} has a kink or step", below_top)
    return Finding("holds")


def _jumps(form: Form, unit: float) -> Iterator[Point]:
    """Points where the branches on the two sides of a kink have disjoint ranges."""
    lines = [[(unit * a, unit * b * 1.2) for a in _STEPS] for b in (1, 0.1, 4, 30)]
    for kink, line in product(form.jumps, lines + [[point[::-1] for point in line] for line in lines]):
        for a, b in pairwise(line):
            try:
                if crossing := _crossing(kink, a, b):
                    box = Cell(*zip(*crossing, strict=True)).box
                    sides = (form.branch(lambda term, p=p: value_at(term, p)) for p in crossing)
                    left, right = (enclose_on(side.term, box) for side in sides)
                    if left.hi < right.lo or right.hi < left.lo:
                        yield crossing[0]
            except ArithmeticError:
                continue


def _crossing(kink: Term, a: Point, b: Point) -> tuple[Point, Point] | None:
    """A very short piece of the segment, with different values of the step function `kink` at its ends."""
    first = value_at(kink, a).lo
    if first == value_at(kink, b).lo:
        return None
    for _ in range(36):
        middle = (a[0] * 0.51 + b[0] * 0.49, a[1] * 0.51 + b[1] * 0.49)
        a, b = (middle, b) if value_at(kink, middle).lo == first else (a, middle)
    return a, b


def _singular_place(form: Form, unit: float) -> str:
    """Where the form's formula may be undefined; nothing if it is defined on the whole quadrant."""
    if enclose_on(form.term, _QUADRANT.box).total:
        return ""
    radius = next((unit * r for r in RADII if is_defined_beyond(form, unit * r)), None)
    waiting = [Cell((0.0, radius or unit * 8), (0.0, radius or unit * 8))]
    for _ in range(_MAX_CELLS):
        if not waiting:
            return "" if radius else "for large t or s"
        cell = waiting.pop()
        if not enclose_on(form.term, cell.box).total:
            if max(map(length, cell)) < unit * 2.0**-24:
                return f"at {cell.place}"
            waiting += cell.split(length(cell.s) > length(cell.t))[::-1]
    return "everywhere"


def _decays(target: Target) -> bool:
    return all(vanishes(form, target.unit) for form in target.weighted.values())


def _worst(findings: Iterable[Finding]) -> Finding | None:
    return max(findings, key=lambda found: (found.voids_bound, found.status == "fails"), default=None)


def _decay(target: Target) -> Finding:
    findings = []
    for key, form in target.weighted.items():
        if not vanishes(form, target.unit):
            name = f"exp({num(target.beta) * (T + S) if target.beta != 1 else T + S}) * {derivative_name(target, key)}"
            found = _not_vanishing(form, name, target.unit) or Finding("unknown", f"{name} is not shown to tend to 0")
            if found.voids_bound:
                return found
            findings.append(found)
    return _worst(findings) or Finding("holds")


def _not_vanishing(form: Form, name: str, unit: float) -> Finding | None:
    """The worst that shows along a few half-lines: from a lower bound if there is one, or else from samples."""
    found = []
    for free, other, value in _RAYS:
        try:
            along = form.at(**{other: value})
            trend = max(_least_trend(growth_on(along, {free: Growth.linear(unit * r, unit * r)})) for r in RADII[1:3])
        except ArithmeticError:
            continue
        where = f"as {free} grows along {other} = {value}"
        near, far = (max(_size(along, (unit * r * (1 + k / 7.3),) * 2) for k in range(8)) for r in (2**8, 2**14))
        if trend >= 0:
            verb = "grows without bound" if trend else "does not tend to 0"
            found.append(Finding("fails", f"{name} {verb} {where}", trend > 0))
        elif far > near / 4 or far == math.inf:
            grows = far > 8 * near or far == math.inf
            verb = "grow without bound" if grows else "stay away from 0"
            found.append(Finding("unknown", f"{name} appears from samples to {verb} {where}", grows))
    return _worst(found)


def _least_trend(bounds: Growth) -> int:
    least = abs(bounds).below
    return least.trend if least.c < 0 else -1


def _decay_time(kernel: Form) -> float | None:
    """The time by which the kernel has certainly fallen to a millionth of its largest sampled value."""
    steps = [0.0, *(1.1 * 4.0**k for k in range(-10, 11))]
    peak = max(_size(kernel, point) for r in steps for point in ((r, r / 3), (r / 5, r), (r, 0.0), (0.0, r)))
    if not 0 < peak < math.inf:
        return None if peak else 14.0

    def has_fallen(radius: float) -> bool:
        return tail_supremum(kernel, radius, peak * 1e-6) < math.inf

    radius = next((2.0**k for k in range(-16, 26, 2) if has_fallen(2.0**k)), None)
    return radius and next(r for k in range(-7, 1) if has_fallen(r := radius * 2 ** (k / 4)))


def suggest(kernels: tuple[Form, ...], alpha: int | None = None, beta: Fraction | None = None) -> Target:
    """Fills in what is missing: alpha at most 2, and a round beta somewhat below the observed rate of decay."""
    with precision(BOUND_BITS), evaluating():
        betas = [beta] if beta is not None else _betas(kernels)
        if alpha is None:
            orders = range(_SUGGESTED_ALPHA, 1, -1)
            alpha = next((a for a in orders if _smoothness(Target(kernels, a, betas[0])).status == "holds"), 1)
        for candidate in betas[:-1]:
            if _decays(target := Target(kernels, alpha, candidate)):
                return target
        last = Target(kernels, alpha, betas[-1])
        return last if _decay(last).status != "unknown" else Target(kernels, alpha, betas[min(2, len(betas) - 1)])


def persistence(target: Target) -> str:
    """How a kernel itself fails to tend to zero, if that shows."""
    with precision(BOUND_BITS):
        for channel, kernel in enumerate(target.kernels):
            if found := _not_vanishing(kernel, derivative_name(target, (channel, 0, 0)), 1 / 4):
                return found.detail
    return ""


def on_its_own_scale(target: Target) -> Target:
    """For a target that no beta suits: with 1/beta the power of two near which most of its mass lies."""

    def mass(time: float) -> float:
        points = (time, time / 3), (time / 5, time), (1.1 * time, 0.9 * time)
        return time**2 * sum(_size(kernel, point) for kernel in target.kernels for point in points)

    with precision(BOUND_BITS), evaluating():
        time = max((2.0**k for k in _SCALE_OCTAVES), key=mass)
    return Target(target.kernels, target.alpha, 1 / Fraction(time))


def _betas(kernels: Sequence[Form]) -> list[Fraction]:
    times = [_decay_time(kernel) for kernel in kernels]
    rate = 0.85 * math.log(1e6) / max(time or 14.0 for time in times)
    below = [beta for beta in _ROUND_NUMBERS if beta <= rate] or [BETA_RANGE[0]]
    return below[:4] + below[4:28:4]
