"""The words that describe a formula: "a convex function $f$", and "$f$ is convex on $C$"."""

import re
from dataclasses import dataclass, replace

from ..syntax.nodes import Row
from .sentences import FORMULA, Sentence, just_before

_COPULA = re.compile(
    r"(?P<others>(?:(?:,| and|, and) §)*) ?,? ?(?:(?:that|which|and(?= (?:is|has) )) )?(?:(?:also|all|both|each|now) )?"
    r"(?:(?:is|are) (?:assumed|taken|chosen|supposed) to be|(?:to |must |will )?be|is|are|(?:to )?denotes?"
    r"|(?<=rite § )for(?= §)|(?<!, )as(?= §)|represents?"
    r"|(?:as )?(?=(?:an?) )|as(?= the )|(?<=by § )(?=the )"
    r"|(?=ha(?:s|ve|ving) |attains |satisf(?:y|ies) (?!§)|achieves |admits |m..imi[sz]es? "
    r"|with (?:(?:finite )?mean|zero mean|diameter) "
    r"|i\.?i\.?d|(?:non-?)?(?:negative|positive|zero)(?: ?[,;]| and|$)|(?:lies?|takes? values|taking values) in "
    r"|belongs? to ))"
)
_END = re.compile(
    r"[;:(]|\b(then|we|such that|s\.t|where|let|if|when|so|satisfying|satisf(y|ies)(?= §| that|$)|since|because"
    r"|hence|thus|therefore"
    r"|and (that|the|its|assume|suppose|define|for)|for (all|any|every|each)|but|i\.e|whose)\b|, (the|it|there|its)\b"
    r"|(,|\band|\bthat) (?!variance)(\w+ ){0,3}§(?![- ]+(strong|smooth|[Ll]ipsch|sub))"
)
_ATTRIBUTES = re.compile(r"(?:(?:§[- ]|\b[\w.]+(?:-\w+)*,? )){1,7}$")
_NO_ATTRIBUTE = re.compile(
    r"\b(an?|the|any|all|every|each|some|two|of|for|with|in|on|to|by|at|from|over|if|that|is|are|be|let|then|where|we"
    r"|as|its|this|our|given|fix|consider|suppose|assume|since|because|when|and (?!§-|\w+ \w)|§(?![- ]+[a-zL]))\b",
    re.IGNORECASE,
)
_QUALITY = re.compile(
    r"((?:§[- ])?(?:strong[- ])?(?:convexity|concavity|smoothness"
    r"|lipschitz(?:ness| continuity)))(?: property)? of (?:\w+ ){0,2}$",
    re.IGNORECASE,
)
_DISTANT_COPULA = re.compile(r"(?: (?:with|on|in|over) (?:\w+ ){0,3}§(?: and \w+ §)?)+ (is|are|be)\b")
_PREPOSITION = re.compile(r"\b(of|on|over|in|to|at|onto|between|from|by|with) (\w+ ){0,3}$")
_WITH = re.compile(r"\bwith §(?!-)")
_LONGEST = 240  # Characters.


@dataclass(frozen=True)
class Description:
    sentence: Sentence
    start: int
    end: int
    is_predicate: bool

    @property
    def words(self) -> str:
        return self.sentence.text[self.start : self.end]

    def row(self, offset: int) -> Row:
        """What the formula at that offset of the words names. In `L > 0` that is L."""
        formula = self.sentence.formulas.get(self.start + offset)
        subjects = formula.content.subjects if formula and offset >= 0 else ()
        return subjects[0] if len(subjects) == 1 else ()


def _respective(whole: Description, position: int) -> list[Description]:
    """Of "$f$ and $g$ are convex and smooth, respectively"."""
    joint = whole.words.find(" and ")
    if position == 0:
        return [replace(whole, end=whole.start + joint) if joint > 0 else whole]
    return [replace(whole, start=whole.start + joint + len(" and "))] if joint > 0 and position == 1 else []


def descriptions(sentence: Sentence, at: int) -> list[Description]:
    text = sentence.text
    if text[at + 1 : at + 2] == "-":
        return []
    listed = re.search(r"(?:§(?:,| and|, and) )*$", text[max(at - _LONGEST, 0) : at])
    first = at - len(listed[0]) if listed else at
    if quality := _QUALITY.search(text, max(first - _LONGEST, 0), first):
        return [Description(sentence, quality.start(), quality.end(1), is_predicate=False)]
    found = [*_attributes(sentence, first), *_predicates(sentence, first, at)]
    return [own for own in found if own.words.replace(FORMULA, "").strip(" ,") or _names_a_value(own)]


def _names_a_value(description: Description) -> bool:
    text = description.sentence.text
    return bool(re.search(r"(denotes?|rite § for|[Dd]efine § (as|to be))$", just_before(text, description.start)))


def _attributes(sentence: Sentence, first: int) -> list[Description]:
    """`first` is where the list of formulas that they describe begins."""
    text = sentence.text
    if not (words := _ATTRIBUTES.search(text, max(first - _LONGEST, 0), first)):
        return []
    start = max((stop.end() for stop in _NO_ATTRIBUTE.finditer(text, words.start(), first)), default=words.start())
    is_noun = not text[start:first].endswith((", ", "ing ", "ed ", "and ", "or "))
    is_noun &= not just_before(text, first).lower().endswith("with probability ")
    return [Description(sentence, start, first, is_predicate=False)] if is_noun else []


def _predicates(sentence: Sentence, first: int, at: int) -> list[Description]:
    text, found = sentence.text, list[Description]()
    preposition = _PREPOSITION.search(text[max(first - _LONGEST, 0) : first])
    distant = None if preposition else _DISTANT_COPULA.match(text, at + 1)
    copula = _COPULA.match(text, at + 1)
    if copula and _is_subject(copula, preposition, sentence.formulas[at].content.states):
        whole = _predicate(sentence, copula.end())
        whole = replace(whole, end=min(whole.end, distant.start(1))) if distant else whole
        is_parallel = (copula["others"] or first < at) and "respectively" in text[at : at + _LONGEST]
        found += _respective(whole, text.count(FORMULA, first, at)) if is_parallel else [whole]
    return found + ([_predicate(sentence, distant.end())] if distant else [])


def _is_subject(copula: re.Match[str], preposition: re.Match[str] | None, states: bool) -> bool:
    """A relation takes no share in the predicate of a list, and the object of a preposition has none of its own."""
    is_elided = not re.search(r"[a-z]", copula[0].replace("and", ""))
    if copula["others"] and (is_elided or states or re.search(r"\bis\b", copula[0])):
        return False
    if not preposition or re.search("that|which", copula[0]) or (preposition[1] == "with" and is_elided):
        return True
    return bool(re.search(r"\b(that|let|if|where|and|by)\b", preposition[0], re.IGNORECASE))


def _predicate(sentence: Sentence, start: int) -> Description:
    text = sentence.text
    stop = _END.search(text, start, start + _LONGEST)
    end = stop.start() if stop else min(len(text), start + _LONGEST)
    joints = (joint for joint in _WITH.finditer(text, start, end) if sentence.formulas[joint.end() - 1].content.states)
    return Description(sentence, start, next((joint.start() for joint in joints), end), is_predicate=True)
