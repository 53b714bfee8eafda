"""Polynomials as models: the diagonal forms, their blocks for several channels, and the triangular form."""

from functools import partial

from ....theory.papers.encdec import matrix_sizes, realisation
from ....theory.papers.encdec.notation import sp
from ....theory.papers.encdec.past_scalars import FORMULAS
from ...checks.kinds import Bound, Formula, Reduction, Sampled
from . import measures, theorem_strategies
from .stock_arguments import MULTILINEAR, TORCH, Entries

_BLOCKS = "For all sizes, the block matrices give each channel the kernel c' exp(V t) M_i exp(W s) u"


def _diagonal() -> Entries:
    return [
        Reduction(
            "eq-56",
            "For all sizes, with c and u all ones and V and W diagonal, the kernel is the sum of "
            "M_ij exp(V_ii t) exp(W_jj s)",
            MULTILINEAR,
            realisation.sum_of_entries,
        ),
        Formula(
            "eq-32", FORMULAS["eq-32"], notes=("By (56), the left side is the kernel for V = W = -diag(1, ..., m).",)
        ),
        Formula(
            "eq-57",
            FORMULAS["eq-57"],
            notes=("By (56), the left side is the transform (44) of the kernel for V = W = -diag(2, ..., m + 1)/c0.",),
        ),
        Formula(
            "eq-58",
            FORMULAS["eq-58"],
            notes=("Here x is any choice of an input for each t, and rho_hat is the model's kernel.",),
        ),
        Reduction(
            "eq-59",
            "That norm is c0^2 times the L1 distance from R to the polynomial",
            "Apply (44) to the difference, whose transform the obligation gives term by term.",
            realisation.residual_transform,
            rests_on=("eq-44", "eq-57"),
        ),
        Formula("rem-c.2", FORMULAS["rem-c.2"], notes=("So a coding size above the smaller width adds no model.",)),
        Formula(
            "eq-101",
            FORMULAS["eq-101"],
            notes=(
                "Here a and b are the vectors of the exp(-(i + 1) t/c0) and of the exp(-(j + 1) s/c0). So by "
                "(97), f and g are the modes.",
            ),
        ),
    ]


def _blocks() -> Entries:
    return [
        Reduction(
            "eq-31",
            _BLOCKS,
            MULTILINEAR,
            realisation.channel_blocks,
            notes=("The diagonal blocks are read as those of one channel; the text has the whole W there.",),
        ),
        Formula(
            "eq-106-width",
            matrix_sizes.block_width(),
            notes=("So the encoder of (106) fits within m_E if each channel has floor(m_E/d) units.",),
        ),
        Reduction("eq-107", _BLOCKS, "It is (31) again. " + MULTILINEAR, realisation.channel_blocks),
        Formula(
            "eq-108",
            FORMULAS["eq-108"],
            notes=(
                "The Q[j, i] are the blocks of the block-diagonal Q, and c and x are arbitrary. So block i of P Q "
                "is P_i Q_i, which is M_i.",
            ),
        ),
        Formula(
            "eq-108-parameters",
            matrix_sizes.block_parameters(),
            notes=("The count d N (m_E + m_D) is that of P and the blocks of Q. It leaves out W, U, V and c.",),
        ),
        Formula(
            "eq-109",
            FORMULAS["eq-109"],
            rests_on=("eq-107", "eq-108"),
            notes=("Here epsilon[i] is the error in channel i, whose kernel is given by (107).",),
        ),
    ]


def _triangular() -> Entries:
    return [
        Reduction(
            "triangular-recurrence",
            "For all widths, W B = B D, where W is the triangular matrix, D the diagonal one of (57), and B holds the "
            "coefficients of the polynomials q_n; and B is invertible",
            "Entry (n, k) says that a sum over k <= j < n has a closed form. Both are 0 at n = k, and the first "
            "obligation is the step from n to n + 1. B is triangular, with a positive diagonal.",
            realisation.basis_solves_the_recurrence,
        ),
        Reduction(
            "triangular-start",
            "For all widths, B sends the vector of ones to b",
            "The first row's coefficients add up to 1, and the difference of two neighbouring rows' sums telescopes "
            "to 0.",
            realisation.basis_starts_at_b,
        ),
        Reduction(
            "triangular-same-function",
            "For all widths, the triangular model with the matrix M has the kernel of the diagonal model "
            "(56)-(57) with the matrix B' M B, and every diagonal model arises so",
            "W B = B D gives exp(W t) B = B exp(D t), so exp(W t) b = B exp(D t) 1. The obligation moves B "
            "across the product, with any two vectors for exp(D t) 1 and exp(D s) 1.",
            [FORMULAS["triangular-basis"]],
            rests_on=("triangular-recurrence", "triangular-start", "eq-56", "eq-57"),
        ),
        Sampled(
            "triangular-targets",
            "The matrices of the triangular model, and the diagonal form (56)-(57), give the kernel the same value",
            partial(theorem_strategies.width_cases, widest=12),
            Bound(realisation.two_forms(), measures.two_forms, tolerance=1e-25),
            instances=20,
            spoiled={"they differ in the twentieth digit": realisation.two_forms(1 + sp.Rational(1, 10**20))},
            preload=TORCH,
        ),
        Reduction(
            "triangular-orthonormal",
            "For all widths, the q_n are orthonormal on [0, 1], and exp(W t) has norm at most exp(-t/(2 c0))",
            "W + W' = -(I + b b')/c0: off the diagonal by definition, and on it by the obligation. "
            "With A = W + I/(2 c0), the Gram matrix G of "
            "the q_n solves A G + G A' = -b b'/c0, and so does I; as A is stable, they are equal.",
            realisation.lyapunov_identity,
            rests_on=("triangular-recurrence", "triangular-start"),
        ),
    ]


def entries() -> Entries:
    return [*_diagonal(), *_blocks(), *_triangular()]
