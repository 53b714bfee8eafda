"""A box, a kernel, a density and weights. All later work is on the unit cube, in the variables x1.. and t1.."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from ....theory.errors import InputError
from ....theory.formula.ambiguities import read_formula
from ....theory.terms.term import BINDERS, Term, add, all_subterms, as_term, call, rebuild, substitute, sym
from ...certified.array import Array
from ...certified.arrays.interval_arrays import EPSILON, enclose_arrays
from .rewriting import tamed

MAX_DIMENSION = 16
MAX_COMPONENTS = 4096
_MAX_OFFSET = 10**4  # How far the box may lie from the origin, in its own widths, for float64 to resolve it.

Formula = str | Term | int | float | Fraction


@dataclass(frozen=True)
class Problem:
    """The components are f_m(x) = integral over the box of kernel(x, t) * weights[m](t) * density(t) dt."""

    domain: tuple[tuple[Term, Term], ...]
    kernel: Term
    density: Term
    weights: tuple[Term, ...]

    @staticmethod
    def of(
        domain: Sequence[Sequence[Formula]], kernel: Formula, density: Formula = 1, weights: Sequence[Formula] = (1,)
    ) -> "Problem":
        """Formulas use x1, x2, ... and t1, t2, ...; in one dimension, also x and t. A kernel may use r = |x - t|."""
        sides = read_domain(domain)
        if isinstance(weights, str) or not isinstance(weights, Sequence) or not 1 <= len(weights) <= MAX_COMPONENTS:
            raise InputError(f"weights must be a list of 1 to {MAX_COMPONENTS:,} formulas")
        return Problem(
            sides,
            _read(kernel, "the kernel", "xt", len(sides)),
            _read(density, "the density", "t", len(sides)),
            tuple(_read(weight, f"weight {m}", "t", len(sides)) for m, weight in enumerate(weights, 1)),
        )

    @property
    def dimension(self) -> int:
        return len(self.domain)

    @property
    def xs(self) -> list[str]:
        return _names("x", self.dimension)

    @property
    def ts(self) -> list[str]:
        return _names("t", self.dimension)

    def on_unit_cube(self, term: Term) -> Term:
        images: dict[str, Term] = {}
        for names in (self.xs, self.ts):
            for name, (lo, hi) in zip(names, self.domain, strict=True):
                if (lo.value, hi.value) != (0, 1):
                    images[name] = lo + (hi - lo) * sym(name)
        return tamed(substitute(term, images))

    @cached_property
    def unit_density(self) -> Term:
        """It has the same mass on the cube as the density has on the box."""
        density = self.on_unit_cube(self.density)
        for lo, hi in self.domain:
            density = density if (lo.value, hi.value) == (0, 1) else (hi - lo) * density
        return density

    @cached_property
    def corners(self) -> Array:
        """The lowest and the highest corner, in floats."""
        return np.array([[float(enclose_arrays(end, {}).middle) for end in side] for side in self.domain]).T

    @cached_property
    def position_error(self) -> float:
        """Bounds the error of `to_unit`, for points given as floats or as the decimals that print them."""
        lo, hi = self.corners
        radii = np.array([sum(enclose_arrays(end, {}).radius for end in side) for side in self.domain])
        return float(((2 * EPSILON * abs(self.corners).max(axis=0) + 2 * radii) / (hi - lo)).max() + 2 * EPSILON)

    def to_unit(self, points: Array) -> Array:
        lo, hi = self.corners
        return (points - lo) / (hi - lo)

    def from_unit(self, points: Array) -> Array:
        """The results lie in the exact box."""
        lo, hi = self.corners
        margin = 4 * self.position_error
        return lo + (hi - lo) * np.clip(points, margin, 1 - margin)

    def shown(self, name: str) -> str:
        return name[0] if self.dimension == 1 else name


def _names(letter: str, dimension: int) -> list[str]:
    return [f"{letter}{j}" for j in range(1, dimension + 1)]


def _term(formula: Any, role: str) -> Term:
    if isinstance(formula, bool) or not isinstance(formula, Formula):
        raise InputError(f"{role} must be a formula or a number")
    if isinstance(formula, Term | Fraction):
        return as_term(formula)
    try:
        return read_formula(str(formula))
    except InputError as error:
        raise InputError(f"in {role}: {error.cause}", "", error.text, error.column) from None


def _read(formula: Formula, role: str, letters: str, dimension: int) -> Term:
    term = _term(formula, role)
    if dimension == 1:
        term = substitute(term, {letter: sym(f"{letter}1") for letter in letters})
    if letters == "xt":
        term = _with_the_distance(term, dimension)
    allowed = [name for letter in letters for name in _names(letter, dimension)]
    if unknown := sorted(term.free - set(allowed)):
        choices = " and ".join(letters) if dimension == 1 else ", ".join(allowed)
        choices += ", or the distance r" if letters == "xt" else ""
        raise InputError(f"{role} uses {unknown[0]!r}, but it may use only {choices}")
    if any(node.op in BINDERS for node in all_subterms(term)):
        raise InputError(f"{role} must be a closed form, without Sum, Product, Integral or Derivative")
    return term


def _with_the_distance(kernel: Term, dimension: int) -> Term:
    """r stands for |x - t|. Its even powers are written without the root, so that they are seen to be analytic."""
    r, gaps = sym("r"), [sym(x) - sym(t) for x, t in zip(_names("x", dimension), _names("t", dimension), strict=True)]
    square = add(*(gap**2 for gap in gaps))

    def written_out(node: Term) -> Term:
        if node is r:
            return call("abs", gaps[0]) if dimension == 1 else call("sqrt", square)
        exponent = node.args[1].value if node.op == "pow" else None
        if exponent and exponent % 2 == 0 and (scale := _multiple_of(node.args[0], r)) is not None:
            power = square if exponent == 2 else square ** (exponent / 2)
            return power if scale.value == 1 else scale**exponent * power
        return rebuild(node, map(written_out, node.args)) if "r" in node.free else node

    return written_out(kernel)


def _multiple_of(term: Term, symbol: Term) -> Term | None:
    """The constant c, if the term is c times the symbol."""
    varying = [arg for arg in term.args if arg.free]
    is_linear = term.op in ("mul", "neg") or (term.op == "div" and not term.args[1].free)
    if term is symbol or (is_linear and len(varying) == 1 and _multiple_of(varying[0], symbol) is not None):
        return substitute(term, {symbol.name: 1})
    return None


def read_domain(domain: Any) -> tuple[tuple[Term, Term], ...]:
    sides = domain if isinstance(domain, list | tuple) else ()
    if not sides or not all(isinstance(side, list | tuple) and len(side) == 2 for side in sides):
        raise InputError("the domain must list [lower, upper] for each dimension, as in [[0, 1], [0, 1]]")
    if len(sides) > MAX_DIMENSION:
        raise InputError(f"the domain has {len(sides)} dimensions, and the limit is {MAX_DIMENSION}")
    box = tuple((_term(lo, "the domain"), _term(hi, "the domain")) for lo, hi in sides)
    for j, (lo, hi) in enumerate(box, 1):
        width = None if lo.free | hi.free else enclose_arrays(hi - lo, {})
        if width is None or not 1e-100 < width.lo <= width.hi < 1e100:
            raise InputError(f"side {j} of the domain, [{lo}, {hi}], must be two finite numbers in increasing order")
        if enclose_arrays(lo, {}).magnitude > _MAX_OFFSET * width.lo:
            raise InputError(f"side {j} of the domain is over {_MAX_OFFSET:,} widths from zero; shift the variable")
    return box
