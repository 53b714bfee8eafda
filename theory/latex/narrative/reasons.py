"""Which links of a display the reasons in its sentence are meant for, and what those reasons name."""

import re
from collections.abc import Iterator

from .derivations import Derivation, bare_mark
from .sentences import CITATION, FORMULA, Sentence

_ORDINALS = {
    **{word: k for k, word in enumerate(("first", "second", "third", "fourth", "fifth", "sixth", "seventh"))},
    **{"1st": 0, "2nd": 1, "3rd": 2, "4th": 3, "last": -1, "final": -1, "penultimate": -2, "second-to-last": -2},
}
_ORDINAL = "|".join(sorted(_ORDINALS, key=len, reverse=True))
_NOUN = r"inequalit(?:y|ies)|equalit(?:y|ies)|equations?|identit(?:y|ies)|steps?|lines?|transitions?|bounds?|relations?"
_POINTER = re.compile(
    rf"\b(?P<ordinals>(?:{_ORDINAL})(?:,? (?:and )?(?:the )?(?:{_ORDINAL}))*)(?P<two> two)?"
    rf"(?: (?P<noun>{_NOUN})\b| one\b|(?= (?:is|uses|follows|holds|by|from|because|since)\b))"
    r"|\bthe (?P<only>inequality|equality)(?= (?:is|uses|follows|holds|comes)\b)"
    r"|\((?P<mark>[a-z]|[ivx]+|\d|\*+|§)\)|§",
    re.IGNORECASE,
)
_EXPLAINS = re.compile(
    r"\(?(here|where|since(?!.*, )|because(?!.*, )|this (is because|follows|holds|uses|is due|is true)|above,"
    r"|we (have )?used"
    rf"|(note that |\w+, )?((in|for) )?(the )?({_ORDINAL})( and \w+| two)? ({_NOUN}|one)"
    r"|the (in)?equality (above |marked )?(is|uses|follows|holds|comes|with)"
    rf"|((in|for|step|line|inequality|equality) )*(\((\w{{1,4}}|§|\*)\)|§) (follows|uses|holds"
    r"|is (due|by|from|because))"
    r"|in the (above|previous|preceding))",
    re.IGNORECASE,
)
_PROPERTIES = {
    "convex|concav|jensen": "con(vex|cave)", "smooth|descent lemma": "smooth", "lipschitz": "lipschitz|smooth",
    "independen|i\\.i\\.d": "independent|iid", "sub-?gaussian": "subgaussian", "monoton|creasing": "(in|de)creasing",
}  # fmt: skip
_NAMED = re.compile(
    rf"{CITATION}|\\cite|\b[A-Z][a-z]+(?:[- ]+[A-Z][a-z]+)*(?:'s?)? (?:inequality|lemma|theorem|bound|formula|rule"
    r"|identity)"
    r"|(?<=by )[A-Z][a-z]+(?:-+[A-Z][a-z]+)?\b(?! ?[¶(\\])"
    r"|\b(?:Lemma|Theorem|Corollary|Proposition|Assumption) [A-Z]?\d[\d.]*"
    r"|[Ii]nducti(?:on|ve) (?:hypothesis|assumption)|[Bb]y induction|optimality"
    r"|by (?:construction|assumption|hypothesis)"
)
_OWN_RESULTS = re.compile(r"Lemma|Theorem|Corollary|Proposition|Assumption|Equation|Eq|Definition|Claim|Fact|The|This")


def explains(sentence: Sentence) -> bool:
    """Whether it says more of the display that the sentence before ended with."""
    return (
        bool(_EXPLAINS.match(sentence.text)) and "\n" not in sentence.opening[1:] and not sentence.opening.strip("\n")
    )


def pointers(sentence: Sentence, start: int, end: int, derivation: Derivation) -> list[tuple[int, set[int]]]:
    """Each offset from which the words are about particular links, with the positions of those."""
    found: list[tuple[int, set[int]]] = []
    noun, links = "", derivation.links
    for match in _POINTER.finditer(sentence.text, start, end):
        if match["ordinals"] or match["only"]:
            noun = (match["noun"] or match["only"] or noun).lower()
            among = [k for k, link in enumerate(links) if _is_called(link.sign.text, noun)] or [*range(len(links))]
            ranks = [_ORDINALS[word] for word in re.findall(_ORDINAL, (match["ordinals"] or "").lower())]
            ranks += [ranks[0] + (1 if ranks[0] >= 0 else -1)] if match["two"] else []
            meant = {among[rank] for rank in ranks if -len(among) <= rank < len(among)} or {*among}
        else:
            formula = sentence.formulas.get(match.start() + match[0].find(FORMULA)) if FORMULA in match[0] else None
            is_mark = match["mark"] or (formula and formula.text.startswith("("))
            mark = bare_mark(formula.text if formula else match[0])
            meant = {k for k, note in enumerate(derivation.notes) if is_mark and mark and note.mark == mark}
        if meant:
            found.append((match.start(), meant))
    return found


def _is_called(sign: str, noun: str) -> bool:
    is_equation = sign in ("=", "\\coloneqq")
    if noun.startswith(("inequal", "bound")):
        return not is_equation
    return is_equation or not noun.startswith(("equalit", "identit"))


def properties_named(words: str) -> list[str]:
    """Patterns for the items that "by convexity" and the like point to."""
    return [pattern for name, pattern in _PROPERTIES.items() if re.search(name, words, re.IGNORECASE)]


def outside_results(words: str) -> Iterator[str]:
    """The results that it cites by name, which are not among the facts."""
    for match in _NAMED.finditer(words):
        if match[0] in (CITATION, "\\cite"):
            yield "a result from another text"
        elif not _OWN_RESULTS.fullmatch(match[0].split()[0]) or match[0][-1].isdigit():
            yield match[0]
