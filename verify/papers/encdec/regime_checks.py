"""Appendix D.3: when a small coding vector saves parameters."""

from ....theory.papers.encdec import regimes
from ....theory.papers.encdec.past_scalars import FORMULAS
from ...checks.kinds import Cited, Formula
from ..stated_formula import Stated
from .stock_arguments import Entries


def _balance() -> Entries:
    return [
        Formula("sec-d.3-few-modes", regimes.few_modes_save_parameters()),
        Formula("eq-110", regimes.width_term(), notes=("This is its second step. The first is (102).",)),
        Stated("eq-111", FORMULAS, notes=("Here K is the hidden constant, and the tails are the sums.",)),
        Formula("sec-d.3-full-rank", regimes.full_rank_parameters()),
        Formula("sec-d.3-finite-rank", regimes.finite_rank_wins()),
    ]


def _power_decay() -> Entries:
    return [
        Formula("eq-112", regimes.integral_test()),
        Stated("eq-113", FORMULAS),
        Stated("eq-114", FORMULAS),
        Stated(
            "sec-d.3-rates",
            FORMULAS,
            notes=("So N = m^delta meets (113) and (114) exactly when r is at least both entries of (115).",),
        ),
        Formula(
            "eq-115",
            regimes.first_rate_is_larger(),
            notes=("The text starts from delta in [0, 1), and its next condition makes delta positive.",),
            rests_on=("sec-d.3-rates",),
        ),
        Stated(
            "sec-d.3-crossover",
            FORMULAS,
            notes=("The two exponents are those of the estimates at equal parameter counts.",),
        ),
        Formula("sec-d.3-critical-rate", regimes.critical_rate()),
        Formula("sec-d.3-fast-decay", regimes.fast_decay_wins(), rests_on=("sec-d.3-full-rank",)),
        Cited(
            "eq-118-tail",
            "For a kernel of smoothness alpha, the eigenvalues from N + 2 alpha + 1 on add up to O(N^-alpha)",
            source="Chang and Ha (1999), Theorem 1",
        ),
        Stated(
            "eq-118",
            FORMULAS,
            rests_on=("eq-118-tail", "eq-117"),
            notes=("The hypothesis on the tails is the cited theorem. So the eigenvalues are O(n^-(alpha + 1)).",),
        ),
        Formula("rem-d.2", regimes.smoothness_is_not_enough(), rests_on=("eq-118",)),
    ]


def _exponential_decay() -> Entries:
    return [
        Stated("eq-119", FORMULAS),
        Stated("eq-120", FORMULAS),
        Formula(
            "sec-d.3-log-rank",
            regimes.logarithmic_rank_suffices(),
            notes=("The text writes N ~ (2 alpha - 1) log m, where ~ hides the factor 1/omega.",),
            rests_on=("eq-119", "eq-120"),
        ),
        Stated(
            "eq-120.advantage",
            FORMULAS,
            expect="fails",
            notes=(
                "The text gives the two counts of parameters for every alpha. At alpha = 1 the low-rank count is "
                "the larger.",
            ),
        ),
        Stated("eq-120.advantage.corrected", FORMULAS),
    ]


def entries() -> Entries:
    return [*_balance(), *_power_decay(), *_exponential_decay()]
