"""The words that describe a formula: "a convex function $f$", and "$f$ is convex on $C$"."""

import re
from dataclasses import dataclass, replace

from ..syntax.nodes import Row
from .sentences import FORMULA, Sentence

_COPULA = re.compile(
    r"(?P<others>(?:(?:,| and|, and) §)*) ?,? ?(?:(?:that|which) )?(?:(?:also|all|both|each|now) )?"
    r"(?:(?:is|are) (?:assumed|taken|chosen|supposed) to be|(?:to |must |will )?be|is|are|(?:to )?denotes?|represents?"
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
    text, found = sentence.text, list[Description]()
    if text[at + 1 : at + 2] == "-":
        return found
    listed = re.search(r"(?:§(?:,| and|, and) )*$", text[max(at - _LONGEST, 0) : at])
    first = at - len(listed[0]) if listed else at
    if quality := _QUALITY.search(text, max(first - _LONGEST, 0), first):
        return [Description(sentence, quality.start(), quality.end(1), is_predicate=False)]
    if attributes := _ATTRIBUTES.search(text, max(first - _LONGEST, 0), first):
        stops = [stop.end() for stop in _NO_ATTRIBUTE.finditer(text, attributes.start(), first)]
        start = max(stops, default=attributes.start())
        if text[start:first].strip() and not text[start:first].endswith((", ", "ing ", "ed ", "and ", "or ")):
            found.append(Description(sentence, start, first, is_predicate=False))
    is_object = re.search(
        r"\b(of|on|over|in|to|at|onto|between|from|by|with) (\w+ ){0,3}$", text[max(first - 40, 0) : first]
    )
    copula = _COPULA.match(text, at + 1)
    is_elided = copula and not re.search(r"[a-z]", copula[0].replace("and", ""))
    is_shared = not (copula and copula["others"] and (is_elided or sentence.formulas[at].content.states))
    if copula and is_shared and not (copula["others"] and re.search(r"\bis\b", copula[0])):
        is_relative = re.search("that|which", copula[0])
        is_listed = is_object and is_object[1] == "with" and is_elided
        if (
            not is_object
            or is_relative
            or is_listed
            or re.search(r"\b(that|let|if|where|and|by)\b", is_object[0], re.IGNORECASE)
        ):
            end = _END.search(text, copula.end(), copula.end() + _LONGEST)
            limit = end.start() if end else min(len(text), copula.end() + _LONGEST)
            for joint in _WITH.finditer(text, copula.end(), limit):
                if (formula := sentence.formulas.get(joint.end() - 1)) and formula.content.states:
                    limit = min(limit, joint.start())
            whole = Description(sentence, copula.end(), limit, is_predicate=True)
            is_parallel = (copula["others"] or first < at) and "respectively" in text[at : at + _LONGEST]
            found += _respective(whole, text.count(FORMULA, first, at)) if is_parallel else [whole]
    if not is_object and (distant := _DISTANT_COPULA.match(text, at + 1)):
        end = _END.search(text, distant.end(), distant.end() + _LONGEST)
        limit = end.start() if end else min(len(text), distant.end() + _LONGEST)
        found = [replace(own, end=min(own.end, distant.start(1))) if own.is_predicate else own for own in found]
        found.append(Description(sentence, distant.end(), limit, is_predicate=True))
    return [own for own in found if own.words.replace(FORMULA, "").strip()]
