"""The main theorems on generated and screened targets, with the wrong constructions that those must refute."""

from dataclasses import replace
from functools import partial

from ....theory.formula.sympy_bridge import relations_from_sympy
from ....theory.papers.encdec import functionals, pod, rates
from ....theory.papers.encdec.notation import beta, sp
from ....theory.papers.encdec.repaired_bounds import Expression
from ...checks.kinds import Bound, Growth, Sampled
from . import extremal, theorem_measures, theorem_strategies
from .screened_families import Family, density_screen, model_screen, truncation_screen
from .stock_arguments import LATE_TAIL, TORCH, Entries
from .wrong_constructions import WRONG_EXPANSIONS, WRONG_MODELS, built_by, extra_pair

# None is steered: the screens do the climbing, and the instances are to spread over the theorem.
_INSTANCES, _COMPANION_INSTANCES = 120, 40
_GROWING_WIDTHS = (16, 32, 64, 128)
_FASTER = "the rate is alpha + 1"


def _texts(relations: list[Expression]) -> tuple[str, ...]:
    return tuple(str(*relations_from_sympy(relation)) for relation in relations)


def _waves(*orders: int) -> list[Growth]:
    return [
        Growth(
            f"waves at alpha = {order}",
            "m",
            _GROWING_WIDTHS,
            partial(extremal.unresolved_wave, order),
            -order,
            per="gamma",
        )
        for order in orders
    ]


def _density() -> Sampled:
    bound = Bound(functionals.density(), theorem_measures.rough_error)
    return Sampled(
        "thm-4.1",
        "For an integrable target, the model (30)-(32) of width m errs by at most a modulus that tends to 0 as m grows",
        theorem_strategies.density_cases,
        bound,
        notes=(
            "The polynomial is Kantorovich's. For rho = f(t)*g(s) the modulus is w(f)*|g| + |f|*w(g), with L1 norms, "
            "where w(f) is the integral of min(2, sqrt((exp(t) - 1)/m))*|f + f'|, jumps included. Products and "
            "channels add.",
        ),
        instances=_INSTANCES,
        steered=False,
        screen=[density_screen(9, share=6), density_screen(24, share=3), density_screen(64)],
        growth=Growth("a jump", "m", _GROWING_WIDTHS, extremal.jump, -1 / 2),
        spoiled={**built_by(bound, WRONG_MODELS), "half the modulus is enough": functionals.density(sp.Rational(1, 2))},
        rests_on=("thm-4.1-assembly",),
        preload=TORCH,
    )


def _widths() -> Sampled:
    statement, *given = _texts(rates.abbreviated_width_theorem())
    bound = Bound(rates.repaired_width_theorem(), theorem_measures.full_rank_error)
    screen = partial(model_screen, bound.claim)
    return Sampled(
        "thm-4.2.corrected",
        statement,
        theorem_strategies.width_cases,
        bound,
        notes=("Here error is that of the projection of R on polynomials, and gamma is the least constant in (36).",),
        given=tuple(given),
        instances=_INSTANCES,
        steered=False,
        examples=[extremal.slow_wave()],
        screen=[
            screen(Family(1, 8, 8, 8, nodes=32, waves=2), share=40),
            screen(Family(2, 6, 6, 6, nodes=32, powers=(0, 3), waves=2), share=30),
            screen(Family(1, 24, 12, 12, nodes=48, channels=2, waves=2), share=18),
            screen(Family(3, 12, 12, 12, nodes=48, waves=2), share=10),
            screen(Family(1, 64, 64, 64, nodes=192, waves=2), share=2),
        ],
        growth=_waves(1, 2, 3),
        spoiled={
            **built_by(bound, WRONG_MODELS),
            _FASTER: rates.repaired_width_theorem(rates.FASTER_WIDTH_ERROR),
            "beta has the power -1": rates.repaired_width_theorem(rates.channel_width_bound(decay=sp.sqrt(beta))),
            "gamma is dropped": rates.repaired_width_theorem(rates.channel_width_bound(size=1)),
        },
        rests_on=(
            *("constant-value", "constant-small-width", "eq-132", "eq-56", "eq-58", "eq-59"),
            *("eq-106-width", "eq-109", "rem-c.2", "triangular-same-function", "triangular-orthonormal"),
        ),
        preload=TORCH,
    )


def _ranks() -> Sampled:
    statement, *given = _texts(rates.abbreviated_rank_theorem())
    bound = Bound(rates.repaired_rank_theorem(), theorem_measures.low_rank_error)
    screen = partial(model_screen, bound.claim)
    return Sampled(
        "thm-4.3.corrected",
        statement,
        theorem_strategies.rank_cases,
        bound,
        notes=("Here tail is the sum of sigma_n^2 over N < n <= min(m_E, m_D), for the row (R_1 ... R_d) of (44).",),
        given=tuple(given),
        instances=_INSTANCES,
        steered=False,
        examples=[extremal.heavy_tail()],
        screen=[
            screen(Family(2, 31, 31, 1, nodes=32), share=70),
            screen(Family(3, 62, 31, 1, nodes=32, channels=2), share=20),
            screen(Family(2, 64, 64, 2, nodes=80, powers=(0, 0, 3)), share=10),
        ],
        growth=_waves(2),
        spoiled={
            **built_by(bound, WRONG_MODELS),
            _FASTER: rates.repaired_rank_theorem(width_error=rates.FASTER_WIDTH_ERROR),
            LATE_TAIL: rates.repaired_rank_theorem(pod.later_tail),
            "the tail counts a quarter": rates.repaired_rank_theorem(pod.tail / 4),
        },
        rests_on=("thm-4.2.corrected", "thm-4.3-orthogonality", "thm-d.1", "thm-d.2", "lem-d.1"),
        preload=TORCH,
    )


def _channels() -> Sampled:
    bound = Bound(rates.reported_bound(), theorem_measures.reported_error)
    return Sampled(
        "thm-4.3-channels",
        "With several channels, the model errs by at most the bound that the encdec command prints",
        partial(theorem_strategies.rank_cases, 2),
        bound,
        instances=_COMPANION_INSTANCES,
        steered=False,
        examples=[extremal.unlike_channels(), *extremal.through_the_tool()],
        spoiled={
            **built_by(bound, WRONG_MODELS),
            "each channel has its own singular values": replace(
                bound, quantities=partial(theorem_measures.reported_error, apart=True)
            ),
        },
        rests_on=("thm-4.3.corrected",),
        preload=TORCH,
    )


def _truncation() -> Sampled:
    bound = Bound(pod.truncation_error(), theorem_measures.truncation, tolerance=1e-30)
    return Sampled(
        "thm-d.1-targets",
        "The first N modes leave of R a squared L2 norm equal to the sum of the eigenvalues after the N-th",
        theorem_strategies.truncation_cases,
        bound,
        instances=_INSTANCES,
        steered=False,
        screen=[
            truncation_screen(Family(1, rank=1, nodes=32), share=6),
            truncation_screen(Family(2, rank=2, nodes=32, powers=(0, 1, 3)), share=3),
            truncation_screen(Family(1, rank=3, nodes=32, channels=2, powers=(0, 0, 1, 2))),
        ],
        spoiled={**built_by(bound, WRONG_EXPANSIONS), LATE_TAIL: pod.truncation_error(pod.later_tail)},
        preload=TORCH,
    )


def _optimality() -> Sampled:
    bound = Bound(pod.eckart_young(), theorem_measures.rival_error)
    return Sampled(
        "sec-4.3-eckart-young",
        "No model of coding size N leaves of R a squared L2 norm below the sum of the eigenvalues after the N-th",
        theorem_strategies.rival_cases,
        bound,
        instances=_COMPANION_INSTANCES,
        steered=False,
        spoiled={
            **built_by(bound, {"one more singular pair is kept": extra_pair}),
            "the tail starts at N": pod.eckart_young(pod.earlier_tail),
        },
        rests_on=("thm-d.1", "thm-d.2"),
        preload=TORCH,
    )


def entries() -> Entries:
    return [_density(), _widths(), _ranks(), _channels(), _truncation(), _optimality()]
