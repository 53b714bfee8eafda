"""An entry whose claim stands in a paper's TOML files."""

from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any

from ...theory.papers.formulas import Formulas
from ...theory.terms.claim import AnyClaim
from ..checks.kinds.entry import Entry
from ..checks.kinds.formula import Formula, FormulaEntry


@dataclass(frozen=True)
class Stated(FormulaEntry):
    """The claim of its own name. It is read only when asked for, as reading all of a paper's takes seconds."""

    formulas: Formulas = field(repr=False, compare=False)

    @property
    def claim(self) -> AnyClaim:  # pyright: ignore[reportIncompatibleVariableOverride]
        return self.formulas[self.name.removeprefix(f"{self.formulas.paper}.")]

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets this claim alone, and not the whole paper."""
        return partial(Formula, claim=self.claim, **{key.name: getattr(self, key.name) for key in fields(Entry)}), ()
