"""The construction behind Theorems 4.2 and 4.3, and their repaired bounds.

Each function builds its formula from whatever it is given: SymPy expressions (or plain numbers) give a SymPy statement,
and terms give a term. So one text is proved, printed and evaluated, and evaluating it does not import SymPy.
"""

from collections.abc import Callable
from typing import Any

from ...terms.term import Term, call

Expression = Any


def _apply(function: str, *arguments: Expression) -> Expression:
    if any(isinstance(argument, Term) for argument in arguments):
        return call(function, *arguments)
    import sympy

    return getattr(sympy, function)(*arguments)


def time_scale(alpha: Expression, beta: Expression) -> Expression:
    """c0."""
    return (alpha + 1) / beta


def transform(rho: Callable[..., Expression], u: Expression, v: Expression, c0: Expression) -> Expression:
    """R(u, v) of (44), for u and v in (0, 1]."""
    return rho(-c0 * _apply("log", u), -c0 * _apply("log", v)) / (u * v)


def constant(alpha: Expression) -> Expression:
    """An explicit C(alpha), with 0^0 = 1."""
    return (alpha + 1) * (2 * alpha + 1) * (alpha - 1) ** (alpha - 1) * _apply("sqrt", 4 * alpha - 2)


def width_bound(
    alpha: Expression, beta: Expression, gamma: Expression, encoder_width: Expression, decoder_width: Expression
) -> Expression:
    """Theorem 4.2, repaired: one channel, full rank, and gamma the least constant in (36)."""
    rate = _apply("sqrt", encoder_width ** (-2 * alpha) + decoder_width ** (-2 * alpha))
    return constant(alpha) * gamma / beta**2 * rate


def rank_bound(width_error: Expression, c0: Expression, tail: Expression, channels: Expression = 1) -> Expression:
    """Theorem 4.3, repaired. `tail` is the sum of sigma_n(R)^2 over rank < n <= the smaller width.

    `width_error` is `width_bound` at the encoder width of one channel, floor(m_E / channels). With several channels,
    sigma_n belongs to the row of operators (R_1 ... R_d), and Cauchy-Schwarz over the channels gives the outer factor.
    """
    return _apply("sqrt", channels * (channels * width_error**2 + c0**4 * tail))


def parameter_count(
    encoder_width: Expression, decoder_width: Expression, rank: Expression, channels: Expression = 1
) -> Expression:
    """The entries of W, U, Q, V, P and c in (5)."""
    return encoder_width * (encoder_width + channels + rank) + decoder_width * (decoder_width + 1 + rank)


def diagonal_rate(n: Expression, c0: Expression) -> Expression:
    """Entry n (from 1) on the diagonal of W and V: in (57), and in the triangular form too."""
    return -(n + 1) / c0


def input_weight(n: Expression) -> Expression:
    """b_n: entry n of U and of c in the triangular form."""
    return _apply("sqrt", 2 * n + 1)


def coupling(n: Expression, k: Expression, c0: Expression) -> Expression:
    """W[n, k] for k < n in the triangular form. W is zero above its diagonal, and V is its transpose."""
    return -input_weight(n) * input_weight(k) / c0


def basis_coefficient(n: Expression, k: Expression) -> Expression:
    """The coefficient of u^k, 1 <= k <= n, in q_n(u) / b_n.

    The q_n are orthonormal on [0, 1], and entry n of exp(W t) b is u q_n(u) at u = exp(-t/c0). So the matrix of their
    coefficients carries the diagonal form (56)-(57) to the triangular one.
    """
    return (-1) ** (n - k) * _apply("binomial", n + k, n - 1) * _apply("binomial", n - 1, k - 1)
