"""The moods that a formula takes from beyond its own sentence: from a list's opening, or from the kind of passage."""

import re
from itertools import zip_longest

from .cues import CONDITIONS, Mood
from .hedging import note_hedges
from .moods import Parse
from .outline import Passage
from .qualifying import is_only_likely
from .reasons import explains
from .sentences import END_OF_LIST, FORMULA, ITEM, LIST, Sentence, just_before, runs

CASE = re.compile(
    r"\(?((the |for the |in (the )?)?(base|basis|induct\w+|first|second|third|last|other|remaining) (case"
    r"|step)(?= ?[:.(§]|$)"
    r"|(for|in) the (base|induct\w+|first|second|third|last|other|remaining) case|(for|in) the induct\w+ step"
    r"|(\w+,? )?(we |let us )?consider (\w+ )?the case"
    r"|in the [\w, -]{1,30} case(?=[,:])|(the )?[\w-]+ case(?=:|$)|(small|large) §$"
    r"|(in )?(sub-?)?case\b|base\b|basis\b|induction\b(?! (on|hyp)))",
    re.IGNORECASE,
)
_DEFAULTS: dict[str, Mood] = {"assumption": "assume", "definition": "define", "algorithm": "define"}
_SUPPOSES = re.compile(r"(assum|suppose|\bif\b|conditions|such that)(?!.*\b(then|we have)\b)", re.IGNORECASE)
_SETS_UP = re.compile(r"\b(let|suppose|assume|consider|fix|given|define|run|if|for|set|take|choose|under)\b", re.I)
_ALTERNATIVES = re.compile(r"equivalent|\b(one|some|any|either) of the following", re.IGNORECASE)
_BEFORE_A_CLAUSE = re.compile(
    r"(^|[,:;(]|\b(and|then|ha(ve|s)|that|is|satisf\w+|holds?|gives?|yields?|implies|get|obtain|so|hence|thus|therefore"
    r"|\w+ly|also|since|because|as|by|using|from|(in)?equality|identity|bound|fact|guarantees?|achieves?|e\.|now"
    r"|but|case|particular|surely|addition|moreover|furthermore)) ?$",
    re.IGNORECASE,
)


def discourse(passage: Passage) -> list[Parse | Passage]:
    found: list[Parse | Passage] = []
    defaults: list[Mood] = [_DEFAULTS.get(passage.kind, "plain")]
    previous: Mood = "plain"
    last: Parse | None = None
    for part in _with_explanations(passage):
        if isinstance(part, Passage):
            found.append(part)
            continue
        for mark in part.opening:
            if mark == LIST:
                defaults.append(_of_a_list(last) if last and passage.kind != "algorithm" else defaults[-1])
            elif mark == END_OF_LIST and len(defaults) > 1:
                defaults.pop()
        last = Parse(part, defaults[-1], previous, is_definition=passage.kind == "definition")
        _settle(last, passage)
        for mention in last.mentions:
            previous = mention.mood if mention.states else previous
        found.append(last)
    parses = [part for part in found if isinstance(part, Parse) and part.text]
    _note_chances(parses)
    for parse, following in zip_longest(parses, parses[1:]):
        note_hedges(parse, following, passage.kind)
        if passage.kind == "theorem" and not (following and following.text.startswith("Then")):
            _hedge_outcomes(parse)
    if passage.kind == "theorem":
        _find_conclusion(parses)
    return found


def _note_chances(parses: list[Parse]) -> None:
    """A sentence that states nothing gives its "with probability" to the next one, or to its list."""
    is_carried = False
    for parse in parses:
        is_likely = is_only_likely(parse.sentence) or (is_carried and END_OF_LIST not in parse.sentence.opening)
        for mention in parse.mentions:
            mention.is_only_likely = is_likely
        is_listed = is_carried and ITEM in parse.sentence.opening
        is_carried = is_likely and (
            is_listed or not any(own.states and own.mood not in CONDITIONS for own in parse.mentions)
        )


def _hedge_outcomes(parse: Parse) -> None:
    """In a theorem, "it returns x such that ..." may be a conclusion, if nothing in its clause supposes or claims."""
    for mention in (own for own in parse.mentions if own.mood in ("assume", "where") and own.cue not in ("where", "")):
        start = max(parse.text.rfind(";", 0, mention.at), 0)
        end = (parse.text + ", and we").index(", and we", mention.at)
        is_beside = any(
            start <= own.at < end and own.states and own.mood in ("plain", "assert") for own in parse.mentions
        )
        mention.is_hedged |= not is_beside and not _SETS_UP.search(parse.text, start, mention.at)


def _with_explanations(passage: Passage) -> list[Sentence | Passage]:
    """A sentence that explains a display joins the sentence of that display."""
    found: list[Sentence | Passage] = []
    is_open = False
    for part in runs(passage):
        before = found[-1] if found else None
        if is_open and isinstance(part, Sentence) and isinstance(before, Sentence) and explains(part):
            found[-1] = before.joined(part)
        else:
            found.append(part)
            is_open = isinstance(part, Sentence) and any(formula.display for formula in part.formulas.values())
    return found


def _of_a_list(opening: Parse) -> Mood:
    if _ALTERNATIVES.search(opening.text):
        return "doubt"
    if opening.final_mood in ("goal", "doubt") or (opening.final_mood == "define" and "case" not in opening.text):
        return opening.final_mood
    return "assume" if _SUPPOSES.search(opening.text) else opening.default


def _settle(parse: Parse, passage: Passage) -> None:
    is_case = bool(CASE.match(parse.text)) and passage.kind != "theorem"
    for mention in parse.mentions:
        words = just_before(parse.text, mention.at)
        if re.search(rf"({_ALTERNATIVES.pattern})[\w ]*:", parse.text[: mention.at], re.IGNORECASE):
            mention.mood = mention.mood if mention.mood in CONDITIONS else "doubt"
        if is_case and mention.cue == "consider" and mention.states:
            mention.mood, mention.cue = "assume", "case"
        if mention.mood not in ("plain", "assert") or not mention.states or mention.formula.display:
            continue
        is_named = all(own.form == "sort" or own.subject for own in mention.content.assertions)
        goes_on = FORMULA in parse.text[mention.at + 1 :]
        if is_case and mention.mood == "plain" and not re.search(r"\bis\b", parse.text[: mention.at]):
            mention.mood, mention.cue = "assume", "case"
        elif passage.kind in ("assumption", "definition"):
            mention.mood = "assume"
        elif is_named and not _BEFORE_A_CLAUSE.search(words) and (goes_on or mention.mood == "plain"):
            mention.mood, mention.cue = "where", "named"  # As in "the step size $\eta = 1/L$".


def _find_conclusion(statement: list[Parse]) -> None:
    """A theorem concludes something, even where its wording seems only to assume."""
    turn = next((k for k, parse in enumerate(statement) if re.search(r"\bthen\b", parse.text, re.IGNORECASE)), 0)
    for parse in statement[:turn] if statement and statement[turn].text.startswith("Then") else ():
        for mention in parse.mentions:
            mention.mood = "where" if mention.mood == "plain" else mention.mood
    stated = [own for parse in statement for own in parse.mentions if own.states]
    if any(own.mood in ("plain", "assert", "exists", "doubt", "goal") for own in stated):
        return
    displayed = [own for own in stated if own.formula.display and own.mood not in (*CONDITIONS, "deny")]
    last = [own for own in statement[-1].mentions if own.states and own.mood not in CONDITIONS] if statement else []
    last = [own for own in last if own.cue != "named" or not any(said.head for said in own.content.assertions)]
    last = [own for own in last if own.mood != "where"] or last
    is_in_words = last and re.search(r"\bthen\b", statement[-1].text[last[-1].at :], re.IGNORECASE)
    if (
        displayed
        and (displayed[-1] in last or not re.search(r"\bthen\b", statement[-1].text, re.IGNORECASE))
        and not is_in_words
    ):
        next((own for own in reversed(displayed) if own.mood != "where"), displayed[-1]).mood = "assert"
    elif last and not is_in_words:
        last[-1].mood = "doubt"
