"""Which of a paper's claims matter most. It holds no status: those come from the results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class MainTheorem:
    """Its repair, if it has one, is the claim `NAME.corrected`."""

    name: str
    about: str
    repair: str = ""  # What the repair changes.
    printed: str = ""  # LaTeX for its conclusion as the paper has it, with `error` for the distance to the model.


@dataclass(frozen=True)
class Overview:
    """Names are without the paper's prefix. Each fault stands once, in words, under the name of a claim that fails."""

    title: str
    theorems: Sequence[MainTheorem]
    faults: Mapping[str, str]  # The substantive ones: a result must change, or its proof must.
    slips: Mapping[str, str] = field(default_factory=dict)  # A word or a line mends each, and no result depends on it.
    artefacts: Mapping[str, str] = field(default_factory=dict)  # Those that the scan may well have caused.
    repeats: Mapping[str, str] = field(default_factory=dict)  # Claims that fail through another's fault, and its name.
    symbols: Mapping[str, str] = field(default_factory=dict)  # The LaTeX for variables, as the paper writes them.

    @property
    def errata(self) -> dict[str, Mapping[str, str]]:
        return {"substantive faults": self.faults, "slips": self.slips, "likely artefacts of the scan": self.artefacts}
