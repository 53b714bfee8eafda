"""The words next to a formula that change the mood of its phrase: "or", "is false", "for large n"."""

import re

from .cues import CONDITIONS, Mention
from .plain_formulas import Content, content_of
from .sentences import Formula, Sentence, just_after, just_before

_RESTRICTED_AFTER = re.compile(
    r"[ ,]*(which )?(up to (?!§)|in the limit|asymptotically|eventually|infinitely|only (holds|is)"
    r"|(holds|is true|is valid) (only|for (?!all|any|every|each|some)[a-z -]{3,}([,;]"
    r"|$)))"
)
_NEW_CLAUSE = re.compile(
    r"(^ ?,|\band\b)(?! ?(let|define|set|denote|with|where)\b).*\b(is|are|has|have|obeys?|satisf\w+|holds)\b"
)
_DENIED_AFTER = re.compile(
    r"[ ,]*(which )?((does|do|can|need|may|is) ?(not|n't) (hold|true|be)|is false|fails|is imposs)"
)
_VAGUE = re.compile(
    r"\b(large|small|big|close|even|odd|many|most|certain|suitable|appropriate|such|these|those)( enough)? (\w+ )?§"
    r"|§ (is )?(sufficiently )?(large|small|close|even|odd)"
)
_CHANCE = re.compile(r"with (\w+ )?probability(?! (one|1)\b)|w\.h\.p|w\.p\.|whp", re.IGNORECASE)
_AN_OPTIMUM = re.compile(r"\b(m(in|ax)im\w+|attained|reached|achieved|tight|equality( holds)?|vanishes) $")
_FARTHEST_DEFINITION = 16  # Words between "let" and a display that it governs.


def qualify(mention: Mention, earlier: Mention | None, text: str, between: str) -> None:
    """`between` are the words since the last cue or formula."""
    formula, at = mention.formula, mention.at
    is_past = earlier and mention.is_joined and _NEW_CLAUSE.search(text[earlier.at + 1 : at])
    if mention.mood == "define" and formula.display and (is_past or len(between.split()) > _FARTHEST_DEFINITION):
        mention.mood = "plain"
    if earlier and mention.states and re.fullmatch(r",? or (else )?", between):
        for own in (earlier, mention):
            own.cue, own.mood = "or", own.mood if own.mood in CONDITIONS else "doubt"
    elif _RESTRICTED_AFTER.match(text, at + 1) and mention.mood not in CONDITIONS:
        mention.mood = "doubt"
    elif _DENIED_AFTER.match(text, at + 1) and mention.states:
        mention.cue, mention.mood = "not", mention.mood if mention.mood in CONDITIONS else "deny"
    said = formula.content.assertions[:1]
    if mention.cue == "at" and _AN_OPTIMUM.search(just_before(text, mention.start)):
        mention.mood = "doubt"
    if mention.mood == "for" and any(own.head and own.letters - {own.head.node.stem} for own in said):
        mention.mood, mention.cue = "where", "with"  # As in "for $\eta = 1/L$".
    is_limit = mention.cue == "as" and re.search(r"\\(to|rightarrow)\b", formula.text)
    is_vague = _VAGUE.search(f"{between}§{just_after(text, at + 1)}".split(",")[0])
    if is_limit or (is_vague and mention.mood in ("for", "all")):
        mention.cue, mention.mood = "or", "if"  # As after "or", the condition cannot be stated.


def is_only_likely(sentence: Sentence) -> bool:
    bounds = (sentence.formulas.get(match.end() + 1) for match in _CHANCE.finditer(sentence.text))
    return any(not bound or bound.text != "1" for bound in bounds)


def ends_a_count(start: Mention, end: Formula, between: str) -> bool:
    """In "for $t = 1$ to $T$" the two are one range, and in "from $t = 1$ to $T$" they state nothing."""
    is_counted = re.fullmatch(r"\\?[a-z]+ *:?= *\S+", start.formula.text) and re.fullmatch(
        " ?(up )?(to|through) ", between
    )
    if not is_counted or end.display:
        return False
    listed = f"{start.formula.text.replace(':=', '=')}, \\dots, {end.text.split('=')[-1]}"
    start.counted = content_of(listed) if start.mood in CONDITIONS else Content()
    return True
