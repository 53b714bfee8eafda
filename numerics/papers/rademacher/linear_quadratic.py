"""The linear-quadratic problem of `theory.rademacher.control`, solved exactly and run with approximate policies."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
from sympy import Matrix, Rational, eye, symbols

from ....theory.formula.sympy_bridge import from_sympy
from ....theory.papers.rademacher import control
from ...certified.array import Array
from .problem import Problem


def exact(value: Any) -> Fraction:
    return Fraction(int(value.p), int(value.q))


@dataclass(frozen=True)
class Stage:
    """The policy is x -> `gain` x, the value is -x' `cost` x, and missing the policy by e loses e' `curvature` e."""

    gain: Any
    cost: Any
    curvature: Any

    @property
    def reach(self) -> Any:
        """The largest coordinate that the policy gives on the square."""
        return largest_on_square(self.gain)

    @property
    def problem(self) -> Problem:
        """The policy as a kernel integral, whose mass is 3 times `reach`."""
        weights = self.gain * Matrix(symbols("t1 t2")) / self.reach
        density = exact(control.DENSITY * self.reach)
        return Problem.of([[-1, 1], [-1, 1]], from_sympy(control.KERNEL), density, list(map(from_sympy, weights)))

    def approximate_gain(self, nodes: Array, signs: Array) -> Any:
        """Form (4.23) is linear in x for this kernel. The nodes count as the exact numbers that they are."""
        exactly = np.array([[Fraction(x) for x in node] for node in nodes.tolist()])
        return Matrix((signs.astype(object) @ exactly).tolist()) * 4 * control.DENSITY * self.reach / len(nodes)


def largest_on_square(matrix: Any) -> Any:
    return max(sum(map(abs, row)) for row in matrix.tolist())


@cache
def stages() -> tuple[Stage, ...]:
    """By dynamic programming, which here is the Riccati recursion. The first stage comes first."""
    found, cost = [], control.FINAL_COST
    for _ in range(control.HORIZON):
        curvature = eye(2) + control.DISCOUNT * cost
        gain = curvature.inv() * control.DRIFT
        cost = control.STATE_COST + control.DRIFT.T * (control.DRIFT - gain)
        found.append(Stage(gain, cost, curvature))
    return tuple(reversed(found))


def optimal_value(start: Sequence[Fraction]) -> Fraction:
    return exact(control.value(stages()[0].cost, Matrix(start)))


def lost_value(gains: Sequence[Any], start: Sequence[Fraction]) -> Fraction:
    """The optimal value less what these linear policies earn, when each move is clipped to the square."""
    state, lost = Matrix(start), Rational(optimal_value(start))
    for time, gain in enumerate(gains):
        following = (gain * state).applyfunc(lambda x: max(-1, min(1, x)))
        lost, state = lost - control.DISCOUNT**time * control.reward(state, following), following
    return exact(lost - control.DISCOUNT ** len(gains) * control.value(control.FINAL_COST, state))


def loss_factor() -> Fraction:
    """Policies whose sup errors are all at most e lose at most this times e^2."""
    return exact(sum(control.DISCOUNT**time * sum(map(abs, stage.curvature)) for time, stage in enumerate(stages())))
