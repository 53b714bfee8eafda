"""What the analysis of a target finds."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

from ....numerics.certified.arb import precision
from ....numerics.certified.interval import Interval
from ....numerics.papers.encdec.adapted.dynamics import AdaptedModel
from ....numerics.papers.encdec.diagonal import DiagonalForm
from ....numerics.papers.encdec.model import Model
from ....numerics.papers.encdec.rectangles import BOUND_BITS
from ....numerics.papers.encdec.regularity_tests import Hypotheses
from ....numerics.papers.encdec.spectrum import Spectrum
from ....numerics.papers.encdec.target import Target
from ....theory.errors import InputError
from ....theory.terms.term import Term
from .saving import save_model

if TYPE_CHECKING:
    from ....numerics.papers.encdec.adapted.modal import ModalForm
    from ....numerics.papers.encdec.modules import EncoderDecoder

Number = Fraction | int | float | str


@dataclass(frozen=True)
class Approximation:
    """A model, its certified L^1 error, and the repaired bound of Theorems 4.2 and 4.3 at its sizes."""

    model: Model | AdaptedModel
    error: Interval
    bound: Interval
    target_norm: Interval
    tolerance: float | None = None

    @property
    def poles(self) -> str:
        """The kind that this model has: "adapted" or "paper"."""
        return "paper" if isinstance(self.model, Model) else "adapted"

    @property
    def relative_error(self) -> Interval | None:
        """The error over the target's norm, unless that may be 0."""
        with precision(BOUND_BITS):
            return self.error / self.target_norm if self.target_norm.lo > 0 else None

    @property
    def bound_exceeds_norm(self) -> bool:
        """Then the theorem promises less than the model that outputs 0 achieves."""
        return bool(self.bound.hi > self.target_norm.hi)

    def module(self) -> "EncoderDecoder":
        """In continuous time and float64. Its `discrete(dt)` is the recurrent form."""
        from ....numerics.papers.encdec.modules import EncoderDecoder

        return EncoderDecoder(self.model.matrices)

    def diagonal_form(self) -> "DiagonalForm | ModalForm":
        """The model as a sum of exponentials, in high precision. They are complex for adapted poles."""
        from ....numerics.papers.encdec.adapted.modal import ModalForm

        return DiagonalForm.of(self.model) if isinstance(self.model, Model) else ModalForm.of(self.model)

    def save(self, path: Path | str, dt: Number | None = None) -> None:
        """As safetensors: in continuous time, or in discrete time with steps of `dt`."""
        save_model(self.model, Path(path), None if dt is None else float(exact_number(dt, "dt")))


@dataclass(frozen=True, repr=False)
class Findings:
    """`approximation` is None unless a size or a tolerance was given. `suggested` names what the user left open.

    `spectrum` is None for a target without exponential decay, whose R is not square-integrable.
    """

    formulas: tuple[Term, ...]
    target: Target
    suggested: tuple[str, ...]
    hypotheses: Hypotheses
    norm: Interval
    gamma: Interval
    spectrum: Spectrum | None
    approximation: Approximation | None

    @property
    def singular_values(self) -> list[Interval]:
        return self.spectrum.values if self.spectrum else []


def exact_number(value: Number, name: str) -> Fraction:
    try:
        return Fraction(str(value))
    except (ValueError, ZeroDivisionError):
        raise InputError(f"{name} must be a number such as 2, 0.25 or 1/3, not {value!r}") from None
