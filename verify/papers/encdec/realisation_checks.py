"""Polynomials as models: the diagonal forms, their blocks for several channels, and the triangular form."""

from functools import partial

from ....theory.papers.encdec import functionals, matrix_sizes, realisation
from ....theory.papers.encdec.notation import N, d, m_E, sp
from ...checks.kinds import Bound, Formula, Reduction, Sampled
from . import measures, theorem_strategies
from .stock_arguments import MULTILINEAR, TORCH, Entries

_FIT = "These equalities say that the block matrices fit together."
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
        Reduction(
            "eq-32",
            "For all m, V = W = -diag(1, ..., m) gives the kernel p(exp(-t), exp(-s))",
            "The obligation is one term of the sum.",
            realisation.plain_diagonal,
            rests_on=("eq-56",),
        ),
        Reduction(
            "eq-57",
            "For all m, V = W = -diag(2, ..., m + 1)/c0 is stable, and the transform of c' exp(V t) M exp(W s) u is "
            "the polynomial with the coefficients M",
            "The transform is linear, and the obligations are the case of one entry r, at (m, n).",
            realisation.scaled_diagonal,
            necessary=True,
            spoiled={"the diagonal starts at 1": partial(realisation.scaled_diagonal, realisation.unshifted_rate)},
            rests_on=("eq-56",),
        ),
        Reduction(
            "eq-58",
            "The error of the model (56)-(57) is at most the L1 norm of rho - c' exp(V t) M exp(W s) u",
            "This is (24) for one channel, with the kernel of (5).",
            functionals.holder_step,
            rests_on=("eq-5", "eq-24"),
        ),
        Reduction(
            "eq-59",
            "That norm is c0^2 times the L1 distance from R to the polynomial",
            "Apply (44) to the difference, whose transform the obligation gives term by term.",
            realisation.residual_transform,
            rests_on=("eq-44", "eq-57"),
        ),
        Reduction(
            "rem-c.2",
            "A coding size above the smaller width adds no model",
            "M = P Q is also I M and M I, whose coding sizes are the two widths. " + MULTILINEAR,
            realisation.narrow_factors,
        ),
        Reduction(
            "eq-101",
            f"For widths and coding sizes up to {functionals.SIZE}, the matrices (97)-(100) give the sum of the "
            "N products of modes",
            "The obligation is the largest case; the others have zeros among its entries.",
            realisation.low_rank_realisation,
        ),
    ]


def _blocks() -> Entries:
    return [
        Formula("eq-30", matrix_sizes.block_model(N), notes=(_FIT,)),
        Reduction(
            "eq-31",
            _BLOCKS,
            MULTILINEAR,
            realisation.channel_blocks,
            rests_on=("eq-30",),
            notes=("The diagonal blocks are read as those of one channel; the text has the whole W there.",),
        ),
        Formula(
            "rem-c.1",
            matrix_sizes.block_width(m_E),
            expect="fails",
            notes=("A false result: with m_E units for each channel, the encoder is d times wider than allowed.",),
        ),
        Formula("eq-106", matrix_sizes.block_model(d * N), notes=(_FIT,)),
        Formula("rem-c.1.corrected", matrix_sizes.block_width(sp.floor(m_E / d))),
        Reduction(
            "eq-107", _BLOCKS, "It is (31) again. " + MULTILINEAR, realisation.channel_blocks, rests_on=("eq-106",)
        ),
        Reduction(
            "eq-108",
            "For all sizes, the blocks P_i and Q_i give P Q = (M_1, ..., M_d), with coding size d N",
            MULTILINEAR,
            realisation.factor_blocks,
        ),
        Formula(
            "eq-108-parameters",
            matrix_sizes.block_parameters(),
            notes=("The count d N (m_E + m_D) is that of P and the blocks of Q. It leaves out W, U, V and c.",),
        ),
        Reduction(
            "eq-109",
            "If each of d channels errs by at most epsilon, the block model errs by at most d epsilon",
            "By induction on the channels.",
            functionals.channel_errors_add,
            rests_on=("eq-107", "eq-108"),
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
            "For all widths, the triangular model with the matrix M has the kernel of the diagonal model (56)-(57) "
            "with the matrix B' M B, and every diagonal model arises so",
            "W B = B D gives exp(W t) B = B exp(D t), so exp(W t) b = B exp(D t) 1. The obligation moves B across the "
            "product, with any two vectors for exp(D t) 1 and exp(D s) 1. Each term of either side involves two rows "
            "and two columns of B, so after renumbering it is a term of the obligation.",
            realisation.change_of_basis,
            rests_on=("triangular-recurrence", "triangular-start", "eq-57"),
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
            "The obligations are the entries of W + W' = -(I + b b')/c0. With A = W + I/(2 c0), the Gram matrix G of "
            "the q_n solves A G + G A' = -b b'/c0, and so does I; as A is stable, they are equal.",
            realisation.lyapunov_identity,
            rests_on=("triangular-recurrence", "triangular-start"),
        ),
    ]


def entries() -> Entries:
    return [*_diagonal(), *_blocks(), *_triangular()]
