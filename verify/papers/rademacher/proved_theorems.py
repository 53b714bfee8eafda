"""The entries for the paper's main theorems and ours, and for what they cite. Their other lemmas need none."""

from ....theory.papers.rademacher.past_scalars import FORMULAS
from ...checks.kinds.entry import Entry
from ..stated_formula import Stated

_NOTES = {
    "sec-4-symmetrisation-lemma": "The mean largest deviation of averages is at most twice that of signed averages.",
    "sec-4-contraction": "Weights of size at most 1 do not raise the mean of the largest signed average.",
    "sec-4-mcdiarmid": "A deviation exceeds its mean by tau*sqrt(2*log(1/delta)/n) with probability at most delta.",
    "sec-5-gram": "The quadratic form of a kernel with a Mercer expansion is not negative.",
    "sec-5-reproducing": "A combination of a kernel's sections, squared at x, is at most K(x, x) times its form.",
    "thm-4.1": "Draw t from |lambda|/||lambda||, and let c be the sign of lambda. The left side is then the mean "
    "error, and some draw has no more.",
    "thm-4.5": "The functions need only be bounded and measurable.",
    "thm-4.7-signs": "So a random sign whose mean is the weight leaves the component as it is.",
    "thm-4.7": "A draw is a node from lambda/||lambda|| and a uniform number u in [-1, 1]. The kernel ignores u, and "
    "the sign is +1 where u is below the weight. So at least half of all draws serve every component.",
    "cor-4.10": "The draws are as in Theorem 4.7, and R_n is at that same n.",
    "prop-5.1": "By Mercer's theorem the kernel has such an expansion, taken as 0 outside X, and the mean of K(t, t) "
    "is the trace. No eigenvalue condition is needed.",
    "ours-one-sign": "A mean over independent signs can be taken over one of them first.",
    "ours-fixed-nodes": "At any nodes, each weight has signs that meet one bound, which does not involve the weight.",
    "ours-contraction": "Absolute values do not raise the mean of the largest signed average.",
    "ours-shortfall": "This is the mean, over the draws, of the least D that ours-fixed-nodes allows.",
}
_ROUNDED = ("thm-4.7", "cor-4.10")


def _entry(name: str) -> Entry:
    return Stated(name, FORMULAS, notes=(_NOTES[name],), rests_on=("thm-4.7-signs",) if name in _ROUNDED else ())


def proved(*names: str) -> list[Entry]:
    return [*map(_entry, names)]
