"""Which formulas of a sentence each of its conditions governs."""

import re

from .cues import CONDITIONS, Mention
from .sentences import just_before

_TRAILS = re.compile(r"[ ,(]*((which|that) )?((is|are) )?(holds?|true|valid|satisfied)?[ ,(]*(almost surely |a\.s\. )?")
_SETTLED = re.compile(r"\b(holds?|true|trivial|obvious|clear|satisfied|immediate|done|to prove)(ly)?( \w+){0,2} $")
_ENDED = re.compile(r"\b(hence|so|thus|therefore|but)\b|;")


def attach(text: str, mentions: list[Mention]) -> list[Mention]:
    """A condition governs what stands just before it, or else all that follows. Returns those open at the end."""
    leading: list[Mention] = []
    governed: list[Mention] = []
    is_trailing = False
    for k, mention in enumerate(mentions):
        mention.before = list(leading) if mention.mood not in CONDITIONS or mention.formula.display else []
        if mention.mood not in CONDITIONS:
            if governed and not governed[-1].after and governed[-1].mood == mention.mood:
                governed.append(mention)
            elif mention.states or not governed:
                governed = [mention]
            continue
        if not mention.is_joined:
            follows_one = k > 0 and (mentions[k - 1].mood not in CONDITIONS or is_trailing)
            is_next = follows_one and _is_next(text, mentions[k - 1], mention) and any(own.states for own in governed)
            is_last = all(other.mood in (*CONDITIONS, "where") or not other.states for other in mentions[k:])
            is_trailing = bool(governed) and (is_last or is_next)
        if is_trailing:
            for own in governed:
                own.after.append(mention)
            continue
        if not mention.is_joined and mention.mood != "all" and any(own.before and own.states for own in governed):
            leading = [own for own in leading if own.mood == "all"]  # As in "if A then B, while if C then D".
        if not _governs_only_words(text, mentions[k:]):
            leading.append(mention)
    return leading


def _is_next(text: str, earlier: Mention, condition: Mention) -> bool:
    return bool(_TRAILS.fullmatch(text, min(earlier.at + 1, condition.start), condition.start))


def _governs_only_words(text: str, rest: list[Mention]) -> bool:
    """As the first of `rest` does in "this is trivial for $x = 0$, so we assume"."""
    condition = rest[0]
    end = next((own.at for own in rest if own.mood not in CONDITIONS), len(text))
    is_ended = end == len(text) or _ENDED.search(text, condition.at, end)
    return bool(is_ended and _SETTLED.search(just_before(text, condition.start)))
