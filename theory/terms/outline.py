"""An author's way to a verdict, with the grounds of each step. It only guides the search."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from .term import Term

Kind = Literal[
    "have", "take", "obtain", "choose", "counterexample", "suppose", "example",
    "fact", "lemma", "cases", "each", "induction",
]  # fmt: skip


@dataclass(frozen=True)
class Move:
    """A step, or one of its grounds. docs/proofs.md gives the forms."""

    kind: Kind
    text: str
    label: str = ""  # What a step is called, or which fact or lemma a ground is.
    statement: Term | None = None  # A `have` with none shows the goal.
    names: tuple[str, ...] = ()
    values: tuple[Term, ...] = ()
    grounds: "tuple[Move, ...] | None" = None  # With none, the search has every fact.

    @property
    def assigned(self) -> dict[str, Term]:
        return dict(zip(self.names, self.values, strict=True))

    def map(self, change: Callable[[Term], Term]) -> "Move":
        return replace(
            self,
            statement=self.statement and change(self.statement),
            values=tuple(map(change, self.values)),
            grounds=self.grounds and tuple(ground.map(change) for ground in self.grounds),
        )


def lemmas_cited(moves: Sequence[Move]) -> list[str]:
    grounds = (ground for move in moves for ground in move.grounds or ())
    return list(dict.fromkeys(ground.label for ground in grounds if ground.kind == "lemma"))
