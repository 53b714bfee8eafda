"""Appendix D.3: when a small coding vector saves parameters."""

from functools import partial

from ....theory.papers.encdec import regimes
from ....theory.papers.encdec.notation import ge, r
from ....theory.papers.encdec.regimes import ROOT_TAIL_ORDER, TAIL_ORDER, delta, omega
from ...checks.kinds import Cited, Formula, Reduction
from .stock_arguments import Entries

_BOTH_WAYS = "The obligations are the two directions."
_GEOMETRIC = (
    "The first obligation sums the series. By the second, the tail is within its threshold exactly from that N."
)


def _balance() -> Entries:
    return [
        Formula("sec-d.3-few-modes", regimes.few_modes_save_parameters()),
        Formula("eq-110", regimes.width_term(), notes=("This is its second step. The first is (102).",)),
        Formula("eq-111", regimes.balance()),
        Formula("sec-d.3-full-rank", regimes.full_rank_parameters()),
        Formula("sec-d.3-finite-rank", regimes.finite_rank_wins()),
    ]


def _power_decay() -> Entries:
    return [
        Formula("eq-112", regimes.integral_test()),
        Reduction(
            "eq-113",
            "For r > 2 alpha + 1, N^(1 - r) <= m^(1 - 2 alpha) exactly when N >= m^((2 alpha - 1)/(r - 1))",
            "Take logarithms. " + _BOTH_WAYS,
            partial(regimes.power_rank, r, TAIL_ORDER, regimes.RANK_ORDER),
            rests_on=("eq-112",),
        ),
        Reduction(
            "eq-114",
            "For r > 2 alpha + 1, N^(1 - r/2) <= m^(1 - alpha) exactly when N >= m^((alpha - 1)/(r/2 - 1))",
            "Take logarithms. " + _BOTH_WAYS,
            partial(regimes.power_rank, r / 2, ROOT_TAIL_ORDER, regimes.ROOT_RANK_ORDER),
            rests_on=("eq-112",),
        ),
        Reduction(
            "sec-d.3-rates",
            "N = m^delta meets (113) and (114) exactly when r is at least both entries of (115)",
            "The obligations are the two directions of each.",
            regimes.rate_for_a_share,
        ),
        Formula("eq-115", regimes.first_rate_is_larger(), rests_on=("sec-d.3-rates",)),
        Formula(
            "eq-115.zero",
            regimes.first_rate_is_larger(ge(delta, 0)),
            expect="fails",
            notes=("A slip of notation: the text allows delta = 0, and means 0 < delta < 1.",),
        ),
        Reduction(
            "sec-d.3-crossover",
            "At equal parameter counts, the low-rank estimate is the better exactly when delta < 1 - 1/alpha",
            _BOTH_WAYS,
            regimes.crossover,
        ),
        Formula("sec-d.3-critical-rate", regimes.critical_rate()),
        Formula("sec-d.3-fast-decay", regimes.fast_decay_wins(), rests_on=("sec-d.3-full-rank",)),
        Cited(
            "eq-118-tail",
            "For a kernel of smoothness alpha, the eigenvalues from N + 2 alpha + 1 on add up to O(N^-alpha)",
            source="Chang and Ha (1999), Theorem 1",
        ),
        Reduction(
            "eq-118",
            "So the eigenvalues are O(n^-(alpha + 1))",
            "They decrease, so the tail holds N terms that are at least the one at 2N + 2 alpha, and every large n is "
            "that index or the next, for an N of its size.",
            regimes.tails_bound_terms,
            rests_on=("eq-118-tail", "eq-117"),
        ),
        Formula("rem-d.2", regimes.smoothness_is_not_enough(), rests_on=("eq-118",)),
    ]


def _exponential_decay() -> Entries:
    return [
        Reduction(
            "eq-119",
            "The sum of exp(-omega n) over n > N is at most m^(1 - 2 alpha) exactly for the N of (119)",
            _GEOMETRIC,
            partial(regimes.exponential_rank, omega, TAIL_ORDER),
        ),
        Reduction(
            "eq-120",
            "The sum of exp(-omega n/2) over n > N is at most m^(1 - alpha) exactly for the N of (120)",
            _GEOMETRIC,
            partial(regimes.exponential_rank, omega / 2, ROOT_TAIL_ORDER),
        ),
        Formula("sec-d.3-log-rank", regimes.logarithmic_rank_suffices(), rests_on=("eq-119", "eq-120")),
        Reduction(
            "sec-d.3-log-rank.omega",
            "For every omega, N = (2 alpha - 1) log m, rounded up, keeps the tail within a constant of its threshold",
            "The tail is at least its first term, which the obligation puts above C times the threshold.",
            regimes.rank_without_omega_fails,
            concludes="refuted",
            expect="fails",
            witness={str(name): str(value) for name, value in regimes.SLOW_DECAY.items()},
            notes=(
                "The tail over its threshold grows like m^2.7.",
                "A slip of notation: N needs a factor 1/omega, which the sign ~ may be meant to hide.",
            ),
        ),
    ]


def entries() -> Entries:
    return [*_balance(), *_power_decay(), *_exponential_decay()]
