"""A manuscript without comments, as a reader meets it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ...errors import InputError
from ..reading.links import Link
from ..syntax.displays import Display
from ..syntax.tokens import Token

Role = Literal["step", "definition", "assumption"]
BlockKind = Literal["heading", "theorem", "assumption", "definition", "proof", "remark", "algorithm", "text"]


@dataclass(frozen=True)
class Fact:
    """Something that the text has established or assumed before a step."""

    item: str  # As an item of a `% check:` comment, with the author's macros expanded.
    location: str
    kind: Literal["sort", "assumption", "definition", "result"]
    letters: frozenset[str]  # The stems of those that are free in it, as `nodes.letters` spells them.
    is_cited: bool = False  # The step, or the sentence that leads to it, refers to this.
    is_local: bool = False  # It stands in the same proof, or in the statement that is being proved.
    is_hedged: bool = False  # Words that were not read may restrict it. It can clear a step, and never proves one.


@dataclass(frozen=True)
class Gap:
    """Something that the text says before a step, and that could not be made a fact."""

    text: str
    location: str
    letters: frozenset[str]
    is_cited: bool = False


@dataclass(frozen=True, eq=False)
class Scene:
    """One relation of a display, and what may be assumed for it. A display that was not split has no links."""

    display: Display
    links: list[Link]
    position: int
    role: Role = "step"
    facts: tuple[Fact, ...] = ()  # The nearest first.
    gaps: tuple[Gap, ...] = ()
    is_meant_false: bool = False  # It is denied, or is on the way to a contradiction.
    problem: str = ""  # Why there are no links.

    @property
    def link(self) -> Link:
        return self.links[self.position]

    @property
    def location(self) -> str:
        return (self.link.sign.token if self.links else self.display.opening).place


@dataclass(frozen=True, eq=False)
class Inline:
    """A formula within a sentence."""

    tokens: list[Token]


@dataclass(frozen=True, eq=False)
class Block:
    """A heading, a theorem-like environment, a proof, or the running text between them. Macros are expanded."""

    kind: BlockKind
    title: str
    location: str
    parts: list[Token | Inline | Display] = field(default_factory=list)


@dataclass(frozen=True)
class Narrative:
    blocks: list[Block]
    scenes: list[Scene]  # In the order of the text.
    errors: list[InputError] = field(default_factory=list)  # Why a part of the manuscript was not read.
    files: list[Path] = field(default_factory=list)
