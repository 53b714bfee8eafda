"""Whether a relation defines a symbol, is assumed, or is claimed."""

import re

from .assertions import Assertion
from .cues import CONDITIONS, Mention
from .memory import Kind, Memory
from .notation import COUNTERS
from .stages import Stage

UNSURE = ("goal", "doubt", "deny")
_RESTRICTS = re.compile(r"such|s\.t|satisf|so |large|small|subject|for which|with|obey")


def kind_of(mention: Mention, said: Assertion, stage: Stage, memory: Memory, is_marked: bool = False) -> Kind | None:
    """Nothing for what is only wanted, doubted or denied. `is_marked`: its sign says that it defines."""
    mood, head = mention.mood, said.head
    if said.form == "sort":
        return None if mood == "deny" else "sort"
    if is_marked and head and mood != "deny":
        return "definition"
    if mood in UNSURE or (mood == "exists" and stage.kind == "theorem"):
        return "definition" if head and mention.cue == "with" and mention.formula.display else None
    if mood == "instance" and stage.kind == "proof" and not mention.formula.display:
        return "definition" if head and not memory.mentions(said.subject) else None
    if mood in CONDITIONS:
        return "assumption"
    if mood in ("assume", "exists"):
        is_value = head and not head.arguments and stage.kind != "definition" and not is_a_case(mention, stage)
        return "definition" if is_value else "assumption"
    if mood in ("define", "where") or (mood == "instance" and not mention.formula.display):
        return _introduced(mention, said, stage, memory)
    if stage.kind in ("assumption", "definition", "algorithm"):
        return "definition" if head and stage.kind != "assumption" else "assumption"
    return "definition" if stage.kind != "theorem" and _is_first_word(mention, said, stage, memory) else "result"


def is_a_case(mention: Mention, stage: Stage) -> bool:
    """Whether it is supposed for a while only."""
    if mention.mood != "assume" or _RESTRICTS.match(mention.cue):
        return False
    is_within_one = bool(stage.cases.open) and stage.cases.open[-1].span in ("marked", "absurd")
    return stage.kind == "proof" or is_within_one or bool(stage.conclusions)


def _introduced(mention: Mention, said: Assertion, stage: Stage, memory: Memory) -> Kind | None:
    head = said.head
    if not head:
        is_drawn = mention.formula.display and mention.is_joined and not said.is_range and stage.kind != "definition"
        is_drawn = is_drawn or (mention.formula.display and mention.cue in ("with", "here") and stage.kind == "proof")
        return "result" if is_drawn and said.form != "gap" and not said.subject else "assumption"
    if mention.cue in ("named", "with", "starting from", "starting at") and stage.kind in ("proof", "text"):
        is_number = not said.letters - {head.node.stem}
        if is_number and (said.subject in COUNTERS or (mention.cue == "named" and stage.kind == "proof")):
            return None  # As in "the maximum is reached in $x = 0$".
        own = [entry for entry in memory.about(said.subject) if entry.owner in memory.local]
        if stage.kind == "proof" and mention.cue == "named" and any(entry.assertion.is_range for entry in own):
            return None
        if stage.kind == "proof" and any(entry.kind == "definition" for entry in own):
            return "result" if head.arguments or mention.cue == "named" else "definition"
    is_at_a_point = head.arguments and not head.parameters and not said.indices
    return "assumption" if is_at_a_point else "definition"


def _is_first_word(mention: Mention, said: Assertion, stage: Stage, memory: Memory) -> bool:
    """Whether an equation that no word introduces is the first on its symbol, or an update rule."""
    head, mood = said.head, mention.mood
    if not head:
        return False
    about = [entry for entry in memory.about(said.subject) if entry.assertion.form != "gap"]
    is_defined = any(entry.kind == "definition" for entry in about)
    # An entry of a sequence of vectors is nothing new.
    kin = (entry.assertion.subject for entry in memory.entries if entry.kind == "definition")
    if (
        stage.kind == "proof"
        and "[" in said.subject
        and any(own.startswith(said.subject.split("[")[0] + "[") for own in kin)
    ):
        return False
    if head.is_shifted and not is_defined and (stage.kind != "proof" or mood == "plain"):
        return True
    used = [*stage.goals, *(entry.assertion for entry in memory.entries if entry.owner in memory.local)]
    is_new = not about and not any(said.subject in own.symbols for own in used if own.form == "relation")
    is_general = bool(head.parameters) or not head.arguments
    if mood == "recall":
        return is_general and not is_defined
    return mood == "plain" and (is_new or (is_general and stage.kind != "proof"))
