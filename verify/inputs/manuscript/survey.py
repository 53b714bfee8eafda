"""Which displays without a comment could be read, and a comment to start from."""

import re
from dataclasses import dataclass
from pathlib import Path

from ....theory.errors import InputError
from ....theory.latex.reading.assumptions import Setting
from ....theory.latex.reading.links import contents
from ....theory.latex.reading.names import Names
from ....theory.latex.reading.steps import Reading, read_step
from ....theory.latex.reading.surroundings import Context
from ....theory.latex.syntax.displays import Display
from ....theory.terms.definedness import domain
from ....theory.terms.term import all_subterms
from .load import displays_of
from .shadow import shadow_of


@dataclass(frozen=True)
class Surveyed:
    location: str
    readable: bool
    readings: tuple[str, ...] = ()
    comment: str = ""
    problem: str = ""

    def __str__(self) -> str:
        if not self.readable:
            return f"{self.location}: not readable: {self.problem}"
        lines = [f"{self.location}: readable", *(f"    {reading}" for reading in self.readings), f"    {self.comment}"]
        return "\n".join(lines)


def survey(path: Path) -> list[Surveyed]:
    names = Names()
    return [_surveyed(display, names) for display in displays_of(path)[0] if not display.is_marked]


def _surveyed(display: Display, names: Names) -> Surveyed:
    place = display.opening.place
    try:
        links = contents(display.tokens).links
        context = Context(links, names, display.nearby)
        readings = [read_step(link, context, Setting()) for link in links if not context.is_definition(link, Setting())]
    except InputError as error:
        return Surveyed(place, False, problem=error.cause)
    if not readings:
        return Surveyed(place, False, problem="it states no relation to check")
    items = dict.fromkeys(item for reading in readings for item in _needed(reading))
    kept = [item for item in items if re.sub(" (>=|!=) 0$", " > 0", item) not in items.keys() - {item}]
    return Surveyed(
        place, True, tuple(reading.claim.text for reading in readings), f"% check: {'; '.join(kept)}".strip()
    )


def _needed(reading: Reading) -> list[str]:
    """What the statement needs in order to be defined: the author adds what makes it true."""
    shadow = shadow_of(reading.claim)
    if shadow is None:
        return [*reading.claim.declarations]
    claim = shadow.claim
    letters = set(claim.variables) - {term.name for term in reading.unknowns} - shadow.terms.keys()
    nodes = all_subterms(*(side for relation in claim.statement for side in relation.sides))
    needs = [
        relation
        for node in nodes
        if node.args and node.op.islower()
        for first in domain(node)[:1]
        for relation in first
    ]
    items = [str(r) for r in needs if r.free and r.free <= letters and r not in claim.given]
    counts = sorted(claim.integers & letters)
    return (
        [text for text in reading.claim.declarations if "unknown" not in text and "_seq" not in text]
        + [f"{name} >= 1" for name in counts]
        + [item for item in items if "floor(" not in item]
        + [f"integer {name}" for name in counts]
    )
