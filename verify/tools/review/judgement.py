"""What is asked about one step of a manuscript, and what is found."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from ....theory.latex.syntax.nodes import Node, Row

Status = Literal["follows", "conditional", "suspect", "open", "definition", "unread"]


@dataclass(frozen=True)
class Edit:
    """A step with one small change. The nodes that it keeps are the step's own, with their tokens."""

    kind: str  # sign, constant, exponent, index, letter, order, direction, ...
    lhs: Row
    sign: Node
    rhs: Row


@dataclass(frozen=True)
class Judgement:
    """Plain data that names no place, so that it stays right when the step moves."""

    status: Status
    reason: str = ""  # One sentence: why it is suspect, open or unread, or how it was proved.
    statement: str = ""  # As it was read.
    declare: tuple[str, ...] = ()
    facts: tuple[tuple[int, str], ...] = ()  # Each one's position among the question's facts, and how it was read.
    given: tuple[str, ...] = ()  # The hypotheses that come from the display itself.
    needs: tuple[str, ...] = ()
    witness: Mapping[str, str] | None = None
    edit: int | None = None  # The position of the repair among `edits(scene)`.
    repaired: str = ""  # The statement after it.
    weight: float = 0.0  # Of the evidence against a suspect. They are ranked by it.
    notes: tuple[str, ...] = ()  # Both sides at the counterexample, unknown terms, and guesses in the reading.
    explanation: tuple[str, ...] = field(default=(), compare=False)  # The proof of the step or of its repair.
    comment: str = ""  # A `% check:` comment under which `check` reads the step in this way.
    is_cut_short: bool = False  # By the clock, so another run may find more.
