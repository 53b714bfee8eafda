"""Section 6: a linear-quadratic instance of (6.1) on the square [-1, 1]^2, and the section's two slips."""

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

STATE, NEXT, NODE = (Matrix(symbols(f"{letter}1:3", real=True)) for letter in "xyt")
KERNEL = STATE.dot(NODE)
DENSITY = Rational(3, 4)

x, y, a, b, lost, factor = symbols("x y a b lost factor", real=True)


def value(cost: Any, point: Any) -> Any:
    return -(point.T * cost * point)[0]


def reward(point: Any, following: Any) -> Any:
    """h in (6.1)."""
    move = following - DRIFT * point
    return -move.dot(move) + value(STATE_COST, point)


def bellman(gain: Any, cost: Any, curvature: Any, next_cost: Any) -> list[Claim]:
    """That a stage's policy stays in the square and attains the maximum in (6.3), and what a miss loses."""
    earned = reward(STATE, NEXT) + DISCOUNT * value(next_cost, NEXT)
    in_square = [bound for coordinate in STATE for bound in (le(-1, coordinate), le(coordinate, 1))]
    return [
        state(eq(earned, value(cost, STATE) + value(curvature, NEXT - gain * STATE))),
        state(le(value(curvature, NEXT), 0)),
        state([bound for move in gain * STATE for bound in (le(-1, move), le(move, 1))], in_square),
    ]


_ROW = Matrix([a, b])
REPRESENTATION = state(eq(Integral(KERNEL * _ROW.dot(NODE) * DENSITY, *((t, -1, 1) for t in NODE)), _ROW.dot(STATE)))


def lost_value(share: Any = 1) -> Claim:
    """In each coordinate a stage misses by at most the policies' sup error, and its loss is quadratic in that."""
    return state([le(0, lost), le(lost, share * factor * error**2)])


# X = [0, 1], moves of at most 1/4, h = 0 and h_N = y, from x = 0.
FINAL_REWARD_PEAKS_AT_ONE = state(le(DISCOUNT * y, DISCOUNT), y >= 0, y <= 1)
PRINTED_MOVE_IS_FEASIBLE = state(le(Abs(y - x), Rational(1, 4)), eq(x, 0), eq(y, 1))
FEASIBLE_OPTIMUM = state(le(DISCOUNT * y, DISCOUNT / 4), le(Abs(y - x), Rational(1, 4)), eq(x, 0))

# h = -x^2 - y^2 on [-1, 1]. Every reward is at most -x^2, which moving to 0 and staying there earns.
STAYING_AT_ZERO = state(le(-(x**2) - y**2 + DISCOUNT * -(y**2), -(x**2)))
NEAR_IDENTITY = state(le(Abs(0 - x), Abs(x) / 2), x > 0, x < a, a > 0)
