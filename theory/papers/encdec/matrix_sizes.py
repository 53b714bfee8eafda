"""Whether the paper's matrices fit together."""

from collections.abc import Mapping
from itertools import pairwise

from ...formula.statement import state
from ...terms.claim import Claim
from .notation import N, d, eq, le, m, m_D, m_E, reals, sp
from .repaired_bounds import Expression, parameter_count

Shapes = Mapping[str, tuple[Expression, Expression]]
K = reals("K", integer=True, positive=True)


def conformable(shapes: Shapes, *equations: str) -> Claim:
    """That each equation, such as "h = W h + U x", multiplies and adds matrices of matching sizes."""
    pairs = []
    for equation in equations:
        result, summands = equation.split(" = ")
        for summand in summands.split(" + "):
            factors = [shapes[name] for name in summand.split()]
            pairs += [(left[1], right[0]) for left, right in pairwise(factors)]
            pairs += [(shapes[result][0], factors[0][0]), (shapes[result][1], factors[-1][1])]
    unlike = {frozenset(pair): pair for pair in pairs if pair[0] != pair[1]}
    return state([eq(*pair) for pair in unlike.values()])


def _columns(**lengths: Expression) -> Shapes:
    return {name: (length, 1) for name, length in lengths.items()}


def nonlinear_model() -> Claim:
    """(135). The sizes are as the text gives them."""
    sizes = {"W_O": (m, K), "Q": (m, N), "P": (N, m)}
    vectors = _columns(h=m, g=m, v=N, o=K, b_1=N, b_2=m, b_O=K)
    return conformable({**sizes, **vectors}, "v = Q h + b_1", "g = P v + b_2", "o = W_O g + b_O")


def block_width() -> Claim:
    """That the encoder of (106), with an equal share of units for each channel, is no wider than m_E."""
    return state(le(d * sp.floor(m_E / d), m_E))


def block_parameters() -> Claim:
    """The count in Theorem 4.2 is that of P and of the blocks of Q in (108); (5) also has W, U, V and c."""
    printed = d * N * (m_E + m_D)
    return state(
        [eq(m_D * (d * N) + sp.Mul(d, N * m_E), printed), le(N * (m_E + m_D), parameter_count(m_E, m_D, N, d))]
    )
