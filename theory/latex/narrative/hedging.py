"""Whether a sentence says a formula outright. Words round it that are not known to be harmless may restrict it."""

import re

from .cues import CONDITIONS, CUE, Mention
from .moods import Parse
from .scenes import BlockKind
from .sentences import FORMULA, REFERENCE


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_CONNECTIVES = _words(
    "a an the and but also now first firstly second secondly third next finally lastly moreover furthermore further"
    " however again similarly likewise additionally overall altogether together trivially obviously immediately"
    " directly simply easily always indeed clearly then thus hence therefore so that this it we us one i e in addition"
    " particular fact turn summary total general other words conclusion short sum on hand at same time as result"
    " consequence well still"
    " specifically precisely formally concretely explicitly notably crucially importantly recall note fortunately"
    " already here is are have has with for to of"
)
_NAMES_OF_A_FACT = _words(
    "inequality inequalities equality identity bound bounds estimate relation recursion equation formula following"
    " elementary basic standard simple known well-known upper lower assumption hypothesis definition condition property"
    " easy see check verify straightforward clear obvious holds hold true valid can write"
)
# What a range may be called without being narrowed.
_RANGES = _words(
    "for all any every each arbitrary fixed given an a the some two and both with such that of in at on real reals"
    " positive negative non-negative nonnegative integer integers number numbers constant constants scalar scalars"
    " vector vectors matrix matrices point points round rounds iteration iterations step steps time times index indices"
    " coordinate coordinates function functions sequence pair value values choice"
    " arm arms expert experts action actions epoch episode universal absolute random variable"
    " variables probability one almost surely s if when whenever provided long as is are satisfying size"
)
_AFTER = _RANGES | _words(
    "holds hold true valid satisfied desired claimed required needed wanted well too also respectively always"
    " trivially this case here again above now to up through we it i e"
)
_OPENINGS = (
    _CONNECTIVES
    | _RANGES
    | _words(
        "term terms part side left right left-hand right-hand last final other remaining latter former inequality bound"
        " simplicity convenience brevity notational notation ease section paper chapter lecture proof what follows"
        " following sequel above these those assumption assumptions condition conditions hypotheses case cases end"
        " lemma theorem equation eq algorithm upper lower claim statement base inductive induction either our"
    )
)
_OPENS_WITH_A_SETTING = re.compile(
    r"(?:\w+ly |(?:and|but|then|thus|hence|so|now|note that|that) )*"
    r"(in|on|at|for|under|after(?! \w+ing| some| a)|before|until|up to"
    r"|to (?:first|leading) order|during|outside|inside|within|near|along|among|away)\b"
)
_WORKS = re.compile(r"\b(\w+ing|after|by|from|since|because|as|let|recall|with|where|if|when|for|to)\b|[§¶]")
_CALCULATES = re.compile(
    r"\b(bound|(re)?writ|expan|decompos|simplif|equal|express|read|comput|calculat|estimat|evaluat|rearrang|split|reduce"
    r"|deriv|obtain|converge|scale|control|update|take)|\b(is|are|by|as|form|be)\W*$|^\W*\w+ing\b|[§¶]"
)
_POSTPONED = re.compile(
    r"\b(prove[dn]?|shown?|verif\w+|establish\w*|see|check(ed)?) (\w+ ){0,2}(below|later|next|shortly)\b"
    r"|\bwe (shall|will) (see|have|obtain|get)|which we (\w+ )?(prove|show|verify|establish)"
    r"|\b(statement|claim|theorem|lemma|goal|task) (can be|reads|is)|\bare reduced to|\bwould\b"
    r"|\bthe (heart|crux|key) of|\bwith confidence|\bcompare\b|\b(desired|required) \w+ is|\bone of (the following|§)"
    r"|\b(two|three|four|several|following) (cases|possibilities|alternatives)[,:] §"
)
_PROVES_IT = re.compile(
    r"indeed\b|to (see|prove|show|verify|check) (this|it|why)|proof\b|(this|that) (is|holds|follows) (because|since)",
    re.IGNORECASE,
)
_EXCEPTS = re.compile(r"[ ,(]*(or(?!,? equiv)|unless|except|at least (for|in|on|when|if))\b")
_ENDS_A_TAIL = re.compile(r"[,;:(]|\b(be|denotes?|which|and(?! for))\b")
_CHANGES_THE_SUBJECT = ("reason", "where", "then", "with", "so", "have", "define", "assume", "recall", "purpose", "iff")


def note_hedges(parse: Parse, following: Parse | None, kind: BlockKind) -> None:
    stated = [mention for mention in parse.mentions if mention.states and mention.mood not in CONDITIONS]
    for k, mention in enumerate(stated):
        is_claimed = mention.mood in ("plain", "assert", "reason", "recall")
        is_in_passing = mention.cue == "named" and any(own.mood in ("plain", "assert") for own in stated[k + 1 :])
        is_hedged = bool(_POSTPONED.search(parse.text.lower()))
        is_hedged |= not is_in_passing and _has_a_strange_tail(parse.text, mention)
        is_claimed |= mention.cue == "named" and kind == "proof" and not is_in_passing
        if is_claimed:
            is_hedged |= _has_a_strange_opening(parse.text, mention)
        if k and re.fullmatch(r"[ ,]*(and )?", parse.text[stated[k - 1].at + 1 : mention.at]):
            is_hedged |= stated[k - 1].is_hedged
        elif is_claimed and kind != "theorem":
            is_hedged |= (_is_strangely_shown if mention.formula.display else _has_a_strange_lead)(parse.text, mention)
        mention.is_hedged |= is_hedged
        mention.is_announced = bool(re.match(r"[ ,]*(because|since|as|:) ?§", parse.text[mention.at + 1 :])) and any(
            own.formula.display for own in stated[k + 1 : k + 2]
        )
    if stated and following and _PROVES_IT.match(following.text):
        stated[-1].is_announced = True


def _are_among(text: str, known: frozenset[str]) -> bool:
    return known.issuperset(re.findall(r"[a-z]+(?:-[a-z]+)*", text.lower()))


def names_a_plain_range(words: str) -> bool:
    """As "each round" does, and "each mistake round" does not."""
    return _are_among(words, _RANGES - {"some", "the", "one"})


def _up_to_a_cue(text: str, start: int, end: int) -> str:
    cues = (cue for cue in CUE.finditer(text, start, end) if cue.lastgroup in _CHANGES_THE_SUBJECT)
    return text[start : next((cue.start() for cue in cues), end)]


def _has_a_strange_tail(text: str, mention: Mention) -> bool:
    """As "on the ball", "or the method stops" and "is violated"."""
    is_excepted = _EXCEPTS.match(text, mention.at + 1)
    end = _ENDS_A_TAIL.search(text, mention.at + 1)
    tail = _up_to_a_cue(text, mention.at + 1, end.start() if end else len(text))
    is_on_a_set = re.match(r" ?(holds |is true )?(on|in|at) (the )?§", tail)
    if mention.mood in ("define", "where") and mention.cue != "named":
        return bool(is_excepted or is_on_a_set)
    return bool(is_excepted or is_on_a_set) or not _are_among(tail, _AFTER)


def _is_a_strange_remark(words: str) -> bool:
    """As "Locally" and "Should the step be accepted" are, at the start of a sentence. A reason is not."""
    is_read = any(cue.lastgroup or cue[0] == REFERENCE or not cue.start() for cue in CUE.finditer(words))
    return not (is_read or re.search(r"\wing\b", words) or _CALCULATES.match(words) or _are_among(words, _OPENINGS))


def _has_a_strange_opening(text: str, mention: Mention) -> bool:
    """As "In the convex setting," and "For quadratic losses we have"."""
    for clause in re.finditer(r"[^,;:]+", text[: mention.at].lower()):
        if text[clause.end()] == "," and not clause.start() and _is_a_strange_remark(clause[0]):
            return True
        if opening := _OPENS_WITH_A_SETTING.match(clause[0].lstrip()):
            start = clause.end() - len(clause[0].lstrip()) + opening.start(1)
            if not _are_among(_up_to_a_cue(text, start, clause.end()), _OPENINGS):
                return True
    return False


def _has_a_strange_lead(text: str, mention: Mention) -> bool:
    """As "The question is", "This contradicts" and "Step 1:"."""
    start = max(text.rfind(mark, 0, mention.at) for mark in f",;:({FORMULA}{REFERENCE}") + 1
    if mention.cue not in ("", "named") and mention.start >= start:
        return not _are_among(text[mention.start + len(mention.cue) : mention.at], _CONNECTIVES | _NAMES_OF_A_FACT)
    is_asked = text.startswith(("Is ", "Do", "Can "))
    if is_asked or not _are_among(
        text[start : mention.at], _CONNECTIVES | _NAMES_OF_A_FACT - {"condition", "following"}
    ):
        return True
    before, is_bare = text[:start].lower(), mention.cue in ("", "named")
    is_titled = before.endswith(":") and is_bare
    return is_titled or (is_bare and not _WORKS.search(before) and not _are_among(before, _CONNECTIVES))


def _is_strangely_shown(text: str, display: Mention) -> bool:
    """As after "Our target:" and "One is led to believe that". The words of a calculation are harmless here."""
    if display.mood != "plain" and display.cue not in _CONNECTIVES:
        return False  # A verb such as "gives" has said that it holds.
    start = max(text.rfind(mark, 0, len(text[: display.at].rstrip(" ,:"))) for mark in ",;") + 1
    lead = text[max(start, display.start + len(display.cue)) : display.at].lower()
    is_reasoned = any(cue.lastgroup in ("reason", "with", "for", "all", "if", "purpose") for cue in CUE.finditer(lead))
    return not (is_reasoned or _are_among(lead, _CONNECTIVES | _NAMES_OF_A_FACT) or _CALCULATES.search(lead))
