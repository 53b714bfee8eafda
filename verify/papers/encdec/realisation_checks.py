"""Polynomials as models: the diagonal forms, their blocks for several channels, and the triangular form."""

from functools import partial

from ....theory.papers.encdec import matrix_sizes, realisation
from ....theory.papers.encdec.notation import sp
from ....theory.papers.encdec.past_scalars import FORMULAS
from ...checks.kinds import Bound, Formula, Sampled
from ..stated_formula import Stated
from . import measures, theorem_strategies
from .stock_arguments import TORCH, Entries

_BLOCKS = (
    "J[i] is the inclusion of block i, and U[i] is column i of U. So the hypotheses say that W and U are block "
    "diagonal, with the blocks W_0 and u, and that B[i] is block i of M."
)


def _diagonal() -> Entries:
    return [
        Stated("eq-56", FORMULAS, notes=("This is the kernel of any diagonal model whose c and u are all ones.",)),
        Stated(
            "eq-32",
            FORMULAS,
            notes=("So the model (30) is stable, and its kernel is the polynomial with the coefficients M.",),
        ),
        Stated(
            "eq-57",
            FORMULAS,
            notes=("So the model is stable, and the transform (44) of its kernel has the coefficients M.",),
        ),
        Stated(
            "eq-58",
            FORMULAS,
            notes=("Here x is any choice of an input for each t, and rho_hat is the model's kernel.",),
        ),
        Stated("eq-59", FORMULAS, notes=("The two widths may differ.",)),
        Stated("rem-c.2", FORMULAS, notes=("So a coding size above the smaller width adds no model.",)),
        Stated("eq-101", FORMULAS, notes=("By (97), the inner sums are the modes.",)),
    ]


def _blocks() -> Entries:
    return [
        Stated(
            "eq-31",
            FORMULAS,
            notes=(_BLOCKS, "The diagonal blocks are read as those of one channel; the text has the whole W there."),
        ),
        Formula(
            "eq-106-width",
            matrix_sizes.block_width(),
            notes=("So the encoder of (106) fits within m_E if each channel has floor(m_E/d) units.",),
        ),
        Formula("eq-107", FORMULAS["eq-31"], notes=("It is (31) again.", _BLOCKS)),
        Stated(
            "eq-108",
            FORMULAS,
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
        Stated("eq-109", FORMULAS, notes=(_BLOCKS, "The last hypothesis is (104).")),
    ]


def _triangular() -> Entries:
    return [
        Stated(
            "triangular-recurrence",
            FORMULAS,
            notes=(
                "W is the triangular matrix, D the diagonal one of (57), and row n of B has the coefficients of q_n.",
            ),
        ),
        Stated(
            "triangular-start",
            FORMULAS,
            notes=("The vector b is both c and u of the triangular model.",),
        ),
        Stated(
            "triangular-same-function",
            FORMULAS,
            notes=("So each triangular model has the kernel of a diagonal model (56)-(57), and the other way round.",),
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
        Stated(
            "triangular-orthonormal",
            FORMULAS,
            notes=("The two sums are the polynomials q_i and q_j.",),
        ),
    ]


def entries() -> Entries:
    return [*_diagonal(), *_blocks(), *_triangular()]
