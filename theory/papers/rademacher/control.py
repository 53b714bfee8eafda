"""Section 6: a linear-quadratic instance of (6.1) on the square [-1, 1]^2."""

from collections.abc import Sequence
from typing import Any

from sympy import Abs, Integral, Matrix, Rational, symbols

from ...formula.statement import state
from ...terms.claim import Claim
from .error_bounds import error
from .relations import eq, le

HORIZON = 3
DISCOUNT = Rational(9, 10)
DRIFT = Matrix([[2, 1], [-1, 2]]) / 4
STATE_COST = Matrix([[2, 0], [0, 1]]) / 2
FINAL_COST = Matrix([[4, 1], [1, 2]]) / 2

STATE, NODE = (Matrix(symbols(f"{letter}1:3", real=True)) for letter in "xt")
KERNEL = STATE.dot(NODE)
DENSITY = Rational(3, 4)

a, b, lost, factor = symbols("a b lost factor", real=True)


def value(cost: Any, point: Any) -> Any:
    return -(point.T * cost * point)[0]


def reward(point: Any, following: Any) -> Any:
    """h in (6.1)."""
    move = following - DRIFT * point
    return -move.dot(move) + value(STATE_COST, point)


def is_admissible(gains: Sequence[Any], costs: Sequence[Any]) -> Claim:
    """On the square, each policy's move stays in the square, and no later value is positive."""
    moves = [le(Abs(move, evaluate=False), 1) for gain in gains for move in gain * STATE]
    values = [le(value(cost, STATE).expand(), 0) for cost in (*costs, FINAL_COST)]
    return state([*moves, *values], [bound for x in STATE for bound in (le(-1, x), le(x, 1))])


_ROW = Matrix([a, b])
REPRESENTATION = state(eq(Integral(KERNEL * _ROW.dot(NODE) * DENSITY, *((t, -1, 1) for t in NODE)), _ROW.dot(STATE)))


def lost_value(share: Any = 1) -> Claim:
    """In each coordinate a stage misses by at most the policies' sup error, and its loss is quadratic in that."""
    return state([le(0, lost), le(lost, share * factor * error**2)])
