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
    return state([eq(*pair) for pair in dict.fromkeys(pairs) if pair != (1, 1)])


def _columns(**lengths: Expression) -> Shapes:
    return {name: (length, 1) for name, length in lengths.items()}


def linear_model() -> Claim:
    """(2)."""
    sizes = {"W": (m_E, m_E), "U": (m_E, d), "Q": (N, m_E), "V": (m_D, m_D), "P": (m_D, N), "c'": (1, m_D)}
    vectors = _columns(h=m_E, x=d, v=N, g=m_D, o=1)
    return conformable({**sizes, **vectors}, "h = W h + U x", "v = Q h", "g = V g + P v", "o = c' g")


def block_model(rank: Expression) -> Claim:
    """(30) and (105)-(108)."""
    sizes = {"V": (m, m), "P": (m, rank), "Q": (rank, d * m), "W": (d * m, d * m), "U": (d * m, d)}
    return conformable({**sizes, "c'": (1, m), "rho": (1, d)}, "rho = c' V P Q W U")


def nonlinear_model(transposed: bool) -> Claim:
    """(135). The text gives W_O, Q and P transposed."""
    sizes = {"W_O": (K, m), "Q": (N, m), "P": (m, N)}
    if transposed:
        sizes = {name: (columns, rows) for name, (rows, columns) in sizes.items()}
    vectors = _columns(h=m, g=m, v=N, o=K, b_1=N, b_2=m, b_O=K)
    return conformable({**sizes, **vectors}, "v = Q h + b_1", "g = P v + b_2", "o = W_O g + b_O")


def block_width(channel_width: Expression) -> Claim:
    """That the encoder of (106), with `channel_width` units for each channel, is no wider than m_E."""
    return state(le(d * channel_width, m_E))


def block_parameters() -> Claim:
    """The count in Theorem 4.2 is that of P and of the blocks of Q in (108); (5) also has W, U, V and c."""
    printed = d * N * (m_E + m_D)
    return state(
        [eq(m_D * (d * N) + sp.Mul(d, N * m_E), printed), le(N * (m_E + m_D), parameter_count(m_E, m_D, N, d))]
    )
