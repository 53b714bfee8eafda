"""Terms on batches of float64, in NumPy or torch. These values only ever propose.

Undefined and overflowing values come out as NaN or infinity, though a later operation may hide them.
"""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

import numpy as np

from ...theory.terms.term import Term
from ..certified.array import Array
from ..certified.program import OPERATORS, Arithmetic, Program, folded
from .float_binders import approximate_binder

_SHARED = ("exp", "log", "sqrt", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "abs", "floor")


def to_float(value: Fraction) -> float:
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def _special() -> Any:
    import scipy.special  # Slow to import, and most claims need none of it.

    return scipy.special


def _binomial(n: Array, k: Array) -> Array:
    # SciPy has no value for a negative integer n, where the falling factorial has one.
    reflected = (n < 0) & (k == np.floor(k))
    value = _special().binom(np.where(reflected, k - n - 1, n), k) * np.where(reflected & (k % 2 == 1), -1, 1)
    return np.where((k < 0) & (k == np.floor(k)), 0.0, value)


_SCIPY: dict[str, Callable[..., Array]] = {
    "erf": lambda x: _special().erf(x),
    "erfc": lambda x: _special().erfc(x),
    "gamma": lambda x: _special().gamma(x),
    "factorial": lambda x: _special().gamma(x + 1),
    "loggamma": lambda x: _special().loggamma(x),
    "polygamma": lambda n, x: _special().polygamma(np.asarray(n, dtype=int), x),
    "binomial": _binomial,
    "zeta": lambda x: _special().zeta(x),
    "LambertW": lambda x: np.where(x >= -1 / math.e, _special().lambertw(x).real, np.nan),
    "besselj": lambda v, x: _special().jv(v, x),
    "besseli": lambda v, x: _special().iv(v, x),
    "besselk": lambda v, x: _special().kv(v, x),
}


def _operations(library: Any, scalar: Callable[[float], Array]) -> dict[str, Callable[..., Array]]:
    return {
        **OPERATORS,
        **{op: getattr(library, op) for op in _SHARED},
        "pi": lambda: scalar(math.pi),
        "E": lambda: scalar(math.e),
        "oo": lambda: scalar(math.inf),
        "pow": library.pow,
        "ceiling": library.ceil,
        "min": folded(library.minimum),
        "max": folded(library.maximum),
    }


NUMPY: Arithmetic[Array] = Arithmetic(
    lambda value: np.float64(to_float(value)),
    _operations(np, np.float64) | _SCIPY,
    lambda x, n: x * x if n == 2 else x ** to_float(Fraction(n)),
    lambda node, values: approximate_binder(node, values, numpy_function),
)


@lru_cache(maxsize=1024)
def numpy_function(*terms: Term) -> Callable[[Mapping[str, Array]], list[Array]]:
    """Values broadcast, so a term that is free of the batched variables comes back as a scalar."""
    quiet = np.errstate(all="ignore")
    return quiet(quiet(Program)(terms, NUMPY).__call__)


@cache
def torch_arithmetic(device: Any) -> Arithmetic[Array]:
    import torch

    def tensor(value: Any) -> Array:
        return torch.as_tensor(value, dtype=torch.float64, device=device)

    def on_host(function: Callable[..., Array]) -> Callable[..., Array]:
        """For what torch lacks. No gradient flows through it."""
        return lambda *xs: tensor(function(*(x.detach().cpu().numpy() for x in xs)))

    def gamma(x: Array) -> Array:
        sign = torch.where(x > 0, 1.0, torch.where(x == x.floor(), torch.nan, 1 - 2 * (x.floor() % 2)))
        return sign * torch.lgamma(x).exp()

    def binder(node: Term, values: Mapping[str, Array]) -> Array:
        names = sorted(node.free)
        approximate = on_host(lambda *xs: numpy_function(node)(dict(zip(names, xs, strict=True)))[0])
        return approximate(*(values[name] for name in names))

    native = {
        "erf": torch.erf,
        "erfc": torch.erfc,
        "gamma": gamma,
        "factorial": lambda x: gamma(x + 1),
        "loggamma": lambda x: torch.where(x > 0, torch.lgamma(x), torch.nan),
    }
    operations = {op: on_host(function) for op, function in _SCIPY.items()} | _operations(torch, tensor) | native
    return Arithmetic(lambda value: tensor(to_float(value)), operations, NUMPY.integer_power, binder)


class _FreeingProgram(Program[Array]):
    """Lets go of each intermediate after its last use, so that a long formula takes no more memory than a short one."""

    def __call__(self, values: Mapping[str, Array]) -> list[Array]:
        memory = self._constants.copy()
        for i, name in self._inputs:
            memory[i] = values[name]
        last_reader = {j: i for i, _, slots in self._steps for j in slots or () if j not in self._outputs}
        for i, function, slots in self._steps:
            memory[i] = function(values) if slots is None else function(*[memory[j] for j in slots])
            for j in slots or ():
                if last_reader.get(j) == i:
                    memory[j] = None
        return [memory[i] for i in self._outputs]


def torch_function(*terms: Term, device: Any = "cpu") -> Program[Array]:
    """As `numpy_function`, on float64 tensors of one device, with autograd through the elementary functions."""
    return _FreeingProgram(terms, torch_arithmetic(device))
