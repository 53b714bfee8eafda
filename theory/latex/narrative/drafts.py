"""A scene while its facts are still being gathered."""

from dataclasses import dataclass, field
from functools import cached_property

from .assertions import Assertion, gap
from .derivations import Derivation
from .memory import Entry
from .scenes import Fact, Gap, Role, Scene


@dataclass(eq=False)
class Draft:
    derivation: Derivation
    position: int
    role: Role
    entries: list[Entry]
    local: tuple[object, ...]
    chain: object
    nearest: list[Entry]  # Those that its own sentence gives it, and that do not stay in force.
    cited: set[Entry] = field(default_factory=set)
    gaps: list[Gap] = field(default_factory=list)
    is_meant_false: bool = False

    @cached_property
    def claim(self) -> Assertion:
        return next(reversed(self.derivation.stated[self.position]), gap(""))

    def doubt(self, text: str) -> None:
        if self.derivation.links:
            location = self.derivation.links[self.position].sign.token.place
            self.gaps.append(Gap(text, location, self.claim.letters, is_cited=True))

    def scene(self) -> Scene:
        display, links = self.derivation.display, self.derivation.links
        if not links:
            return Scene(display, [], 0, self.role, problem=self.derivation.problem)
        found: dict[str, Fact | Gap] = {}
        own = self.claim.body
        cited = {entry.assertion.item for entry in self.cited}
        defined = {
            entry.assertion.subject for entry in self.entries if entry.kind == "definition" and entry.assertion.head
        }
        for entry in reversed([*self.entries, *self.nearest]):
            said = entry.assertion
            # A reason that is the step itself proves nothing.
            is_circular = said.body == own and entry in self.cited and entry.chain is None and entry.kind == "result"
            is_idle = said.form == "gap" and (said.subject in defined or not (said.letters or entry in self.cited))
            if entry.chain is self.chain or is_circular or is_idle or (said.item in found and not entry.let):
                continue
            found[said.item] = entry.seen(said.item in cited, entry.owner in self.local)
        facts = tuple(view for view in found.values() if isinstance(view, Fact))
        gaps = (*dict.fromkeys(self.gaps), *(view for view in found.values() if isinstance(view, Gap)))
        return Scene(display, links, self.position, self.role, facts, gaps, self.is_meant_false)
