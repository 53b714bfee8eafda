"""Families of functions: a quadratic, plus a few ridges w*profile(dot(a, x) - b), whose curvature is easy to bound."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from ....theory.terms.sort import Sort
from ....theory.terms.term import Operand, Term, add, as_term, call, has_minus_sign, mul, signed_terms, sym
from ...certified.array import Array
from .families import Exact, Tensors, count_of, exact_array, listed

HUGE = 1e9  # Stands for a slope or a curvature that has no bound.
_ASIDE, _FAR = 1e-6, 1e6


class Profile(NamedTuple):
    term: Callable[[Term], Term]
    floats: tuple[Callable[[Any, Array], Array], ...]  # Its value, and its first two derivatives.
    slopes: tuple[float, float]
    curvatures: tuple[float, float]
    order: float = np.inf  # How many continuous derivatives it has; -1 if it jumps.
    knots: tuple[float, ...] = ()  # If it is quadratic between them.


def _ramp(u: Term) -> Term:
    return call("max", 0, u) ** 2


def _less_one(parts: list[Term]) -> Term:
    constant = sum(part.value or 0 for part in parts) - 1
    return add(*(part for part in parts if part.value is None), *([constant] if constant else []))


def _step(xp: Any, u: Array) -> Array:
    return xp.where(u >= -1e-12, xp.ones_like(u), 0)


PROFILES = {
    "Huber": Profile(
        lambda u: (u**2 - _ramp(_less_one(signed_terms(u))) - _ramp(_less_one(signed_terms(-u)))) / 2,
        (
            lambda xp, u: xp.where(abs(u) < 1, u * u / 2, abs(u) - 0.5),
            lambda xp, u: xp.clip(u, -1, 1),
            lambda xp, u: _step(xp, 1 - abs(u)),
        ),
        (-1, 1),
        (0, 1),
        1,
        (-1, 1),
    ),
    "spline": Profile(
        _ramp,
        (lambda xp, u: xp.clip(u, 0, None) ** 2, lambda xp, u: 2 * xp.clip(u, 0, None), lambda xp, u: 2 * _step(xp, u)),
        (0, HUGE),
        (0, 2),
        1,
        (0,),
    ),
    "max-affine": Profile(
        lambda u: call("abs", u),
        (lambda xp, u: abs(u), lambda xp, u: xp.sign(u), lambda xp, u: 0 * u),
        (-1, 1),
        (0, HUGE),
        0,
        (0,),
    ),
    "oscillating": Profile(
        lambda u: call("cos", u),
        (lambda xp, u: xp.cos(u), lambda xp, u: -xp.sin(u), lambda xp, u: -xp.cos(u)),
        (-1, 1),
        (-1, 1),
    ),
    "quartic": Profile(
        lambda u: u**4,
        (lambda xp, u: (u * u) ** 2, lambda xp, u: 4 * u * u * u, lambda xp, u: 12 * u * u),
        (-HUGE, HUGE),
        (0, HUGE),
    ),
    "exponential": Profile(lambda u: call("exp", u), (lambda xp, u: xp.exp(u),) * 3, (0, HUGE), (0, HUGE)),
    "hyperbolic": Profile(
        lambda u: call("sqrt", 1 + u**2),
        (lambda xp, u: xp.sqrt(1 + u * u), lambda xp, u: u / xp.sqrt(1 + u * u), lambda xp, u: (1 + u * u) ** -1.5),
        (-1, 1),
        (0, 1),
    ),
    "cubic": Profile(
        lambda u: u**3,
        (lambda xp, u: u * u * u, lambda xp, u: 3 * u * u, lambda xp, u: 6 * u),
        (0, HUGE),
        (-HUGE, HUGE),
    ),
    "sigmoid": Profile(
        lambda u: call("tanh", u),
        (
            lambda xp, u: xp.tanh(u),
            lambda xp, u: 1 - xp.tanh(u) ** 2,
            lambda xp, u: 2 * xp.tanh(u) * (xp.tanh(u) ** 2 - 1),
        ),
        (0, 1),
        (-0.8, 0.8),
    ),
    "bump": Profile(
        lambda u: call("exp", -(u**2)),
        (
            lambda xp, u: xp.exp(-u * u),
            lambda xp, u: -2 * u * xp.exp(-u * u),
            lambda xp, u: (4 * u * u - 2) * xp.exp(-u * u),
        ),
        (-0.9, 0.9),
        (-2, 0.9),
    ),
    "step": Profile(
        lambda u: call("indicator", call(">=", u, 0)),
        (_step, lambda xp, u: 0 * u, lambda xp, u: 0 * u),
        (0, HUGE),
        (-HUGE, HUGE),
        -1,
    ),
}


@dataclass(frozen=True)
class Ridges:
    """Real functions of `size` numbers. `degree` is that of the polynomial part, and -1 leaves it out."""

    size: int
    degree: int = 2
    profile: str = "Huber"
    count: int = 0

    @cached_property
    def _ends(self) -> list[int]:
        """Where the constant, the linear and the quadratic parameters end."""
        lengths = (1, self.size, self.size * (self.size + 1) // 2)
        return np.cumsum([n if k <= self.degree else 0 for k, n in enumerate(lengths)]).tolist()

    @property
    def units(self) -> list[float]:
        square = Tensors((self.size, self.size), "symmetric").units
        polynomial = [0.0, *[float(self.degree == 1)] * self.size, *square][: self._ends[2]]
        return polynomial + [x for k in range(self.count) for x in (1.0, *Tensors((self.size,)).units, float(k))]

    def parts(self, p: Any) -> tuple[Any, Any, Any, list[tuple[Any, Any, Any]]]:
        first, second, third = self._ends
        starts = range(third, third + self.count * (self.size + 2), self.size + 2)
        ridges = [(p[..., k], p[..., k + 1 : k + 1 + self.size], p[..., k + 1 + self.size]) for k in starts]
        return p[..., :first], p[..., first:second], p[..., second:third], ridges

    def formula(self, p: list[Exact], x: list[Term]) -> Term:
        constant, linear, square, ridges = self.parts(exact_array(p))
        pairs = [(i, j) for i in range(self.size) for j in range(i, self.size)]
        parts: list[tuple[Exact, Term | None]] = [
            (c / 2, x[i] ** 2) if i == j else (c, x[i] * x[j]) for c, (i, j) in zip(square, pairs, strict=False)
        ]
        for weight, direction, offset in ridges:
            if any(direction) or offset[()]:
                inside = _combination([*zip(direction, x, strict=True), (-offset[()], None)])
                parts.append((weight[()], PROFILES[self.profile].term(inside)))
            else:
                parts.append((weight[()] * Fraction(PROFILES[self.profile].floats[0](np, np.zeros(())).item()), None))
        return _combination([*parts, *zip(linear, x, strict=False), *((c, None) for c in constant)])


def _combination(parts: list[tuple[Exact, Term | None]]) -> Term:
    def multiple(weight: Operand, term: Term | None) -> Term:
        weight = as_term(weight)
        if has_minus_sign(weight):
            return -multiple(-weight, term)
        return weight if term is None else term if weight.value == 1 else mul(weight, term)

    return add(*(multiple(weight, term) for weight, term in parts if weight))


class RidgeFloats:
    """Points are vectors here."""

    def __init__(self, xp: Any, family: Ridges, p: Array) -> None:
        self.xp, self.family, self.profile = xp, family, PROFILES[family.profile]
        self.constant, self.linear, square, self.ridges = family.parts(p)
        self.square = Tensors((family.size,) * 2, "symmetric").floats(xp, square) if family.degree == 2 else None
        self._zero = 0 * p[..., :1]

    def _inside(self, x: Array, order: int) -> list[tuple[Array, Array]]:
        return [(w * self.profile.floats[order](self.xp, (a * x).sum(axis=-1) - b), a) for w, a, b in self.ridges]

    def _polynomial_slope(self, x: Array, share: float) -> Array:
        slope = self.linear if self.family.degree > 0 else self._zero
        return slope if self.square is None else slope + share * (self.square * x[..., None, :]).sum(axis=-1)

    def value(self, x: Array) -> Array:
        value = (self._polynomial_slope(x, 0.5) * x).sum(axis=-1) + self.constant.sum(axis=-1)
        return sum((height for height, _ in self._inside(x, 0)), value)

    def gradient(self, x: Array) -> Array:
        return sum((rate[..., None] * a for rate, a in self._inside(x, 1)), self._polynomial_slope(x, 1) + 0 * x)

    def _bent(self, bends: list[tuple[Array, Array]]) -> Array:
        flat = self._zero[..., None] * self.xp.zeros((self.family.size,) * 2, dtype=float, device=self._zero.device)
        start = flat if self.square is None else self.square
        return sum((c[..., None, None] * a[..., None] * a[..., None, :] for c, a in bends), start)

    def hessian(self, x: Array) -> Array:
        return self._bent(self._inside(x, 2))

    def _beside_knots(self) -> list[Array]:
        """On the line, a point in each piece."""
        steep = [(self.xp.where(a == 0, 1, a), b[..., None]) for _, a, b in self.ridges]
        return [(b + knot) / a + side for a, b in steep for knot in self.profile.knots for side in (-_ASIDE, _ASIDE)]

    def extreme_hessians(self) -> list[Array]:
        """Every Hessian is a mixture of these."""
        if self.family.size == 1 and self.ridges and self.profile.order == 1:
            return [self.hessian(x) for x in self._beside_knots()]
        ends = product(self.profile.curvatures, repeat=len(self.ridges))
        return [self._bent([(c * w, a) for c, (w, a, _) in zip(end, self.ridges, strict=True)]) for end in ends]

    def extreme_gradients(self) -> list[Array]:
        far = [self._zero + side * _FAR for side in (-1, 1)]
        if self.family.size == 1 and self.ridges and self.profile.knots:
            return [self.gradient(x) for x in (*self._beside_knots(), *far)]
        start = self.linear if self.family.degree > 0 else self._zero
        starts = [start] if self.square is None else [start + x * abs(self.square).sum(axis=-1) for x in far]
        return [
            sum((c * w[..., None] * a for c, (w, a, _) in zip(end, self.ridges, strict=True)), first)
            for end in product(self.profile.slopes, repeat=len(self.ridges))
            for first in starts
        ]


@dataclass
class FunctionFloats:
    """It takes its arguments one at a time."""

    xp: Any
    family: "Functions"
    outputs: list[RidgeFloats]
    taken: tuple[Array, ...] = ()

    def flat(self, x: Any) -> Array:
        rank = len(self.family.arguments[len(self.taken)].size)
        x = (
            self.xp.asarray([x], dtype=float, device=self.outputs[0].constant.device)
            if isinstance(x, int | float)
            else x
        )
        return x.reshape((*x.shape[: x.ndim - rank], -1))

    def __call__(self, x: Any) -> Any:
        xp, taken = self.xp, (*self.taken, self.flat(x))
        if len(taken) < len(self.family.arguments):
            return FunctionFloats(xp, self.family, self.outputs, taken)
        lead = np.broadcast_shapes(*(part.shape[:-1] for part in taken))
        point = xp.concatenate([xp.broadcast_to(part, (*lead, part.shape[-1])) for part in taken], axis=-1)
        values = [output.value(point) for output in self.outputs]
        sizes = self.family.result.size
        return xp.stack(values, axis=-1).reshape((*values[0].shape, *sizes)) if sizes else values[0]


@dataclass(frozen=True)
class Functions:
    arguments: tuple[Sort, ...]  # With numbers for sizes.
    result: Sort
    ridges: Ridges
    is_skew: bool = False  # For an affine map of a space to itself: its matrix is M - M^T, which only turns.

    def _skewed(self, p: Array) -> Array:
        if not self.is_skew:
            return p
        places = np.arange(p.shape[-1]).reshape(self.ridges.size, -1)
        places[:, 1:] = places[:, 1:].T.copy()
        skewed = p - p[..., places.ravel().tolist()]
        skewed[..., places[:, 0].tolist()] = p[..., places[:, 0].tolist()]
        return skewed

    @property
    def units(self) -> list[float]:
        return self.ridges.units * count_of(self.result)

    def floats(self, xp: Any, p: Array) -> FunctionFloats:
        p, size = self._skewed(p), p.shape[-1] // count_of(self.result)
        blocks = (p[..., k : k + size] for k in range(0, p.shape[-1], size))
        return FunctionFloats(xp, self, [RidgeFloats(xp, self.ridges, block) for block in blocks])

    def term(self, p: list[Exact]) -> Term:
        variables = [sym(name, sort) for name, sort in zip("xyzuv", self.arguments, strict=False)]
        x = [
            call("entry", variable, *(k + 1 for k in place)) if place else variable
            for variable in variables
            for place in np.ndindex(*map(int, variable.sort.size))
        ]
        p, size = list(self._skewed(exact_array(p))), len(self.ridges.units)
        values = [self.ridges.formula(p[k : k + size], x) for k in range(0, len(p), size)]
        body = listed(exact_array([*values]).reshape([*map(int, self.result.size)])[()])
        for variable in reversed(variables):
            body = call("function", body, variable)
        return body


@dataclass(frozen=True)
class Tables:
    """Step functions of one number or one first entry, with a value of their own up to each of 0, 1, 2, ..."""

    argument: Sort
    count: int

    @property
    def units(self) -> list[float]:
        return [float(k == 0) for k in range(self.count)]

    def floats(self, xp: Any, p: Array) -> Callable[[Any], Array]:
        def function(x: Any) -> Array:
            x, value = x[(..., *[0] * len(self.argument.size))] if self.argument.size else x, p[..., -1]
            for k in reversed(range(self.count - 1)):
                value = xp.where(x + 0 * p[..., k] <= k + 1e-12, p[..., k], value)
            return value + 0 * x

        return function

    def term(self, p: list[Exact]) -> Term:
        x, value = sym("x", self.argument), as_term(p[-1])
        first = call("entry", x, *[1] * len(x.sort.size)) if x.sort.size else x
        for k in reversed(range(self.count - 1)):
            if p[k] != p[k + 1]:
                value = call("Piecewise", p[k], call("<=", first, k), value)
        return call("function", value, x)
