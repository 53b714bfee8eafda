"""Theorems 4.2 and 4.3: their faults, and the steps of their repairs."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ....theory.formula.scaled_bound import ScaledBound, Symmetry, instance, symmetry
from ....theory.papers.encdec import rates
from ....theory.papers.encdec.past_scalars import FORMULAS
from ....theory.terms.claim import Claim
from ...checks.kinds import Formula, Reduction
from ...checks.kinds.entry import Entry
from ...checks.scaling import ScalingCheck
from ...checks.settle import heading_of
from ...records.result import Result
from ...records.settings import Settings

_TWO_EXPONENTIALS = {"rho": str(rates.TWO_EXPONENTIALS), "alpha": "1", "beta": "1", "N": "1"}
_CELL_BOUND = (
    "Integrated over four cells, a model of coding size 1 gives a singular matrix, and its L1 error is at least the "
    "sum of the sizes of the entries of its difference E from the target's matrix A. Some z has E z = A z; the "
    "obligations give A, bound A z from below, and bound E z by that sum."
)
_NO_MODEL = "Every model of coding size 1 errs by at least 0.00179, at any width."


@dataclass(frozen=True)
class _Scaled(Entry):
    """A printed bound under the problem's symmetries, with the two exponentials as the instance."""

    statement: Claim
    symmetries: tuple[Symmetry, ...]
    sizes: tuple[str, ...]
    free: tuple[str, ...] = ()
    evidence: Callable[[], list[Claim]] = rates.two_exponentials_facts

    def heading(self) -> Result:
        return self.labelled(heading_of(self.statement))

    def decide(self, settings: Settings) -> Result:
        facts = [f"error >= {rates.RANK_ONE_ERROR}", f"gamma == {rates.TWO_EXPONENTIALS_GAMMA}", *self.sizes]
        argument = (
            f"The target is {rates.TWO_EXPONENTIALS}, whose step response the first obligations bound. {_CELL_BOUND}"
        )
        known = instance([*facts, "alpha == 1", "beta == 1", "d == 1", "N == 1"], self.free, argument, self.evidence())
        bound = ScaledBound(replace(self.statement, name=self.name), self.symmetries, known)
        result = ScalingCheck(bound).decide(settings)
        found = " ".join([f"The target before scaling is {rates.TWO_EXPONENTIALS}.", *result.notes[:1]])
        return self.labelled(replace(result, notes=(found, *result.notes[1:])))


def _widths() -> list[Entry]:
    return [
        _Scaled(
            "thm-4.2",
            rates.printed_width_theorem(),
            (
                symmetry("multiply the target by a constant", {"error": 1, "gamma": 1}),
                symmetry("speed up time and keep the target's norm", {"beta": 1, "gamma": 1}),
            ),
            ("m_E == 1", "m_D == 1"),
            expect="fails",
            rests_on=("eq-36", "eq-52", "eq-53", "eq-54", "eq-55", "eq-58", "eq-59", "eq-60", "eq-109"),
            notes=(
                "A slip of notation: the proof's gamma is that of (36), which is beta times the printed one. With that "
                "gamma, or with beta in place of beta^2, the rate survives for one channel at full rank.",
            ),
        ),
        Reduction(
            "thm-4.2.rank",
            "(9) holds for any coding size N",
            f"The first obligations give gamma = 5. {_CELL_BOUND} The last puts the bound below that at large widths.",
            rates.rank_one_beats_no_width,
            concludes="refuted",
            expect="fails",
            witness=_TWO_EXPONENTIALS,
            notes=(_NO_MODEL, "A slip of notation: the theorem's last sentence has N >= min(m_E, m_D)."),
        ),
        Reduction(
            "thm-4.2.channels",
            "(9) holds for every number d of channels, with a constant that does not depend on d",
            "Let k be a power of 2, H a Hadamard matrix of order d = k^2, and b the bump of the obligations. Channel "
            "i has the response k^-3 sum of H[i, (p, q)] b(k t - p) b(k s - q), so gamma is bounded in k. Testing "
            "cell (p, q) against the sign of -b' gives the matrix a H, with a = 2 k^-4 times the area of b. A model "
            "gives a matrix B of rank at most m_E; let S project on its null space. The entries of H S are at most k, "
            "and their inner product with a H - B is a d (d - m_E) or more. So the error is at least a k (d - m_E).",
            rates.bumps_beat_the_channels,
            concludes="refuted",
            expect="fails",
            witness={"alpha": "2", "beta": "1", "d": "k^2", "m_E": "k^2/4", "m_D": "k^2/4"},
            notes=(
                "With Hadamard signs on k^2 bumps, the least error over the bound grows like k.",
                "A false result: the channels share the encoder. It survives with floor(m_E/d) in place of m_E.",
            ),
        ),
        Reduction(
            "thm-4.2.gamma",
            "Under (7) and (8), the printed gamma is finite",
            "The first obligation is (8). By the others, exp(t) times the second t-derivative at s = 0 has size at "
            "least exp(t) at late times when the sine is at least 1/2, and such times never end.",
            rates.chirp_has_no_gamma,
            concludes="refuted",
            expect="fails",
            witness={"y": str(rates.CHIRP), "alpha": "1", "beta": "1"},
            notes=(
                "exp(t + s) times the second t-derivative is unbounded.",
                "A slip of notation: (8) has l >= 1, and the maximum in gamma should too. gamma depends on the target.",
            ),
        ),
    ]


def _small_target(name: str, statement: str) -> Reduction:
    return Reduction(
        name,
        statement,
        f"Take epsilon times the target, which has rank two and singular values below 1. {_CELL_BOUND} The last "
        "obligations put the right side below a quarter of that, for a small epsilon and a large width w^2.",
        rates.small_targets_beat_the_tails,
        concludes="refuted",
        expect="fails",
        witness={**_TWO_EXPONENTIALS, "rho": f"epsilon*({rates.TWO_EXPONENTIALS})"},
        notes=(
            "The left side falls like epsilon, and at large widths the right side like epsilon^2.",
            "A false result: gamma is taken out of terms that do not hold it.",
        ),
    )


def _ranks() -> list[Entry]:
    return [
        Formula(
            "eq-96-splitting",
            FORMULAS["eq-96-splitting"],
            rests_on=("eq-44", "eq-132", "eq-83"),
            notes=(
                "Here a and b are the singular values of R and of the polynomial. The earlier lines of (96) are "
                "(44), the triangle inequality, (132) and (83).",
            ),
        ),
        _small_target("eq-96", "(96), with gamma a factor of all three terms"),
        Reduction(
            "eq-96.corrected",
            "(96), with gamma on the first term, no gamma on the second, and sqrt(gamma) on the third",
            "Put the bound of (95), the obligation's gap, into the line before the last.",
            rates.least_repair,
            rests_on=("eq-96-splitting", "eq-95"),
        ),
        _small_target("eq-102", "(102), which is (96) times c0^2"),
        _Scaled(
            "thm-4.3",
            rates.printed_rank_theorem(),
            (symmetry("multiply the target by a constant", {"error": 1, "gamma": 1, "tail": 2, "root_tail": 1}),),
            ("m_D == m_E",),
            ("m_E",),
            expect="fails",
            rests_on=("eq-96", "eq-101", "eq-102", "lem-d.1"),
            notes=(
                "A false result: the tails already scale with the target. Moving gamma repairs it, and a stronger "
                "bound holds. The singular values must be those of R, not of rho. The faults of Theorem 4.2 carry "
                "over.",
            ),
        ),
        Reduction(
            "thm-4.3.channels",
            "(11) holds for several channels, with the singular values of each channel",
            f"Each channel has rank one, so the tails are 0. Cut each at t = log 2. {_CELL_BOUND} The last puts the "
            "bound below that at large widths.",
            rates.zero_tails_beat_no_width,
            concludes="refuted",
            expect="fails",
            witness={**{f"rho_{i}": str(rho) for i, rho in enumerate(rates.TWO_CHANNELS, 1)}, "N": "1"},
            notes=(
                "Every model of coding size 1 errs by at least 0.0211, while the bound tends to 0.",
                "A missing definition: the singular values must be those of the row of operators (R_1 ... R_d).",
            ),
        ),
        Formula(
            "thm-4.3-orthogonality",
            FORMULAS["thm-4.3-orthogonality"],
            notes=(
                "Here p is the projection of R on the polynomials, and q is its truncation. So their squared "
                "errors add.",
            ),
        ),
        Formula(
            "sec-4.3-singular-values",
            FORMULAS["sec-4.3-singular-values"],
            notes=(
                "These are the squares of the one singular value of R, at c0 = 2, and of rho. Section 4.3 "
                "introduces sigma_n informally for rho, and refers to Appendix D, where they are those of R.",
            ),
        ),
    ]


def entries() -> list[Entry]:
    return [*_widths(), *_ranks()]
