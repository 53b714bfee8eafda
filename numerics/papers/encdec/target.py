"""A target: one kernel rho(t, s) for each input channel, with the alpha and beta under which it is studied."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

from ....theory.errors import InputError
from ....theory.formula.ambiguities import read_formula
from ....theory.papers.encdec.repaired_bounds import time_scale
from ....theory.terms.term import BINDERS, Term, add, call, mul, rebuild, substitute
from ...certified.arb import precision
from ...certified.derivative import derivative
from ...certified.enclosure import enclose
from ...certified.interval import Interval, UndefinedError
from .form import Form, S, T, constant, form_of
from .rectangles import BOUND_BITS, place
from .removable import regularised

MAX_ALPHA = 8
MAX_CHANNELS = 16
MAX_SUMMANDS = 256
MAX_FORMULA_SIZE = 10_000
BETA_RANGE = Fraction(1, 10**6), Fraction(10**6)
_TOO_LONG = f"rho may hold sums and products of at most {MAX_SUMMANDS} terms, and no integrals"
# Irregular on purpose, so that the probes miss the lines where a singularity may be removable.
_PROBES = [
    (t * math.sqrt(2), s * math.sqrt(3)) for t in (1e-3, 0.1, 0.5, 1, 2, 5, 20) for s in (1e-3, 0.1, 0.4, 1, 3, 20)
]


@contextmanager
def evaluating() -> Iterator[None]:
    """Turns a formula's failure to have a value into the user's error."""
    try:
        yield
    except (UndefinedError, ZeroDivisionError) as error:
        raise InputError(f"rho is undefined on part of the quadrant ({str(error) or 'division by zero'})") from None


def _expanded(term: Term) -> Term:
    """Without binders."""
    if term.op in ("Integral", "oo"):
        raise InputError(_TOO_LONG)
    if term.op not in BINDERS:
        expanded = rebuild(term, map(_expanded, term.args))
    elif term.op == "Derivative":
        body, variable, point = term.args
        expanded = substitute(derivative(_expanded(body), variable.name), {variable.name: _expanded(point)})
    else:
        body, index = term.args[:2]
        first, last = (form_of(_expanded(limit)).value for limit in term.args[2:])
        if first is None or last is None or last - first >= MAX_SUMMANDS:
            raise InputError(_TOO_LONG)
        parts = [_expanded(substitute(body, {index.name: k})) for k in range(math.ceil(first), math.floor(last) + 1)]
        expanded = add(*parts) if term.op == "Sum" else mul(*parts)
    if expanded.size > MAX_FORMULA_SIZE:
        raise InputError(f"rho has more than {MAX_FORMULA_SIZE:,} operations when written out")
    return expanded


def _require_real(term: Term) -> None:
    """Forms may be defined where their terms are not, so the formula is tried as it was written."""
    for t, s in _PROBES:
        try:
            enclose(term, {"t": Interval.of(t), "s": Interval.of(s)})
        except UndefinedError as error:
            raise InputError(f"rho has no real value at {place(t, s)}: {error}") from None


def term_of(rho: Any) -> Term:
    """From text, a term or a SymPy expression."""
    if isinstance(rho, str | Term):
        return read_formula(rho.strip()) if isinstance(rho, str) else rho
    from ....theory.formula.sympy_bridge import from_sympy

    if not hasattr(rho, "free_symbols"):
        raise InputError(f"each rho must be a formula, as text or in SymPy, not a {type(rho).__name__}")
    return from_sympy(rho)


@lru_cache(maxsize=256)
def kernel_of(term: Term) -> Form:
    if others := sorted(term.free - {"t", "s"}):
        raise InputError(f"rho must be a formula in t and s, but it also has {', '.join(others)}")
    with precision(BOUND_BITS), evaluating():
        try:
            term = _expanded(term)
            _require_real(term)
            kernel = regularised(form_of(term))
            kernel.derivative("t").derivative("s")  # Some functions have no derivative formula.
        except ArithmeticError as error:
            raise InputError(f"rho cannot be analysed: {str(error) or 'it divides by zero'}") from None
    return kernel


def kernels_of(rhos: Iterable[Any]) -> tuple[Form, ...]:
    rhos, kernels = list(rhos), []
    if not 1 <= len(rhos) <= MAX_CHANNELS:
        raise InputError(f"give from 1 to {MAX_CHANNELS} formulas, one for each input channel, not {len(rhos)}")
    for channel, rho in enumerate(rhos, 1):
        try:
            kernels.append(kernel_of(term_of(rho)))
        except InputError as error:
            raise (error.at(f"channel {channel}") if len(rhos) > 1 else error) from None
    return tuple(kernels)


def weight(rate: Fraction) -> Form:
    return form_of(call("exp", rate * (T + S)))


@dataclass(frozen=True)
class Target:
    kernels: tuple[Form, ...]
    alpha: int
    beta: Fraction

    def __post_init__(self) -> None:
        if self.alpha not in range(1, MAX_ALPHA + 1):
            raise InputError(f"alpha must be a whole number from 1 to {MAX_ALPHA}, not {self.alpha}")
        if not BETA_RANGE[0] <= self.beta <= BETA_RANGE[1]:
            raise InputError(f"beta must be between 1e-6 and 1e6, not {self.beta}")

    @staticmethod
    def of(rhos: Iterable[str | Term], alpha: int, beta: Fraction | int) -> "Target":
        return Target(kernels_of(rhos), alpha, Fraction(beta))

    @property
    def c0(self) -> Fraction:
        return time_scale(self.alpha, self.beta)

    @property
    def unit(self) -> float:
        """A time over which the target changes. It is a power of two, so that halving cells is exact."""
        return 2.0 ** round(-math.log2(self.beta))

    @cached_property
    def operators(self) -> tuple[Form, ...]:
        """R of (44) in the variables t and s, scaled so that it acts on L^2 of the half-line as R does on [0, 1]."""
        return tuple(kernel * weight(1 / (2 * self.c0)) * constant(1 / self.c0) for kernel in self.kernels)

    @cached_property
    def weighted(self) -> dict[tuple[int, int, int], Form]:
        """The functions in (36), by channel and by the numbers of derivatives in t and in s, lowest order first."""
        return {
            (channel, k, order - k): kernel.derivative("t", k).derivative("s", order - k)
            * weight(self.beta)
            * constant(self.beta**-order)
            for order in range(self.alpha + 1)
            for channel, kernel in enumerate(self.kernels)
            for k in range(order, -1, -1)
        }
