"""Appendix D.3: when a small coding vector saves parameters."""

from ....theory.papers.encdec import regimes
from ....theory.papers.encdec.past_scalars import FORMULAS
from ...checks.kinds import Cited, Formula
from .stock_arguments import Entries


def _balance() -> Entries:
    return [
        Formula("sec-d.3-few-modes", regimes.few_modes_save_parameters()),
        Formula("eq-110", regimes.width_term(), notes=("This is its second step. The first is (102).",)),
        Formula("eq-111", FORMULAS["eq-111"], notes=("Here K is the hidden constant, and the tails are the sums.",)),
        Formula("sec-d.3-full-rank", regimes.full_rank_parameters()),
        Formula("sec-d.3-finite-rank", regimes.finite_rank_wins()),
    ]


def _power_decay() -> Entries:
    return [
        Formula("eq-112", regimes.integral_test()),
        Formula("eq-113", FORMULAS["eq-113"]),
        Formula("eq-114", FORMULAS["eq-114"]),
        Formula(
            "sec-d.3-rates",
            FORMULAS["sec-d.3-rates"],
            notes=("So N = m^delta meets (113) and (114) exactly when r is at least both entries of (115).",),
        ),
        Formula(
            "eq-115",
            regimes.first_rate_is_larger(),
            notes=("The text starts from delta in [0, 1), and its next condition makes delta positive.",),
            rests_on=("sec-d.3-rates",),
        ),
        Formula(
            "sec-d.3-crossover",
            FORMULAS["sec-d.3-crossover"],
            notes=("The two exponents are those of the estimates at equal parameter counts.",),
        ),
        Formula("sec-d.3-critical-rate", regimes.critical_rate()),
        Formula("sec-d.3-fast-decay", regimes.fast_decay_wins(), rests_on=("sec-d.3-full-rank",)),
        Cited(
            "eq-118-tail",
            "For a kernel of smoothness alpha, the eigenvalues from N + 2 alpha + 1 on add up to O(N^-alpha)",
            source="Chang and Ha (1999), Theorem 1",
        ),
        Formula(
            "eq-118",
            FORMULAS["eq-118"],
            rests_on=("eq-118-tail", "eq-117"),
            notes=("The hypothesis on the tails is the cited theorem. So the eigenvalues are O(n^-(alpha + 1)).",),
        ),
        Formula("rem-d.2", regimes.smoothness_is_not_enough(), rests_on=("eq-118",)),
    ]


def _exponential_decay() -> Entries:
    return [
        Formula("eq-119", FORMULAS["eq-119"]),
        Formula("eq-120", FORMULAS["eq-120"]),
        Formula(
            "sec-d.3-log-rank",
            regimes.logarithmic_rank_suffices(),
            notes=("The text writes N ~ (2 alpha - 1) log m, where ~ hides the factor 1/omega.",),
            rests_on=("eq-119", "eq-120"),
        ),
        Formula(
            "eq-120.advantage",
            FORMULAS["eq-120.advantage"],
            expect="fails",
            notes=(
                "The text gives the two counts of parameters for every alpha. At alpha = 1 the low-rank count is "
                "the larger.",
            ),
        ),
        Formula("eq-120.advantage.corrected", FORMULAS["eq-120.advantage.corrected"]),
    ]


def entries() -> Entries:
    return [*_balance(), *_power_decay(), *_exponential_decay()]
