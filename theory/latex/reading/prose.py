"""What the words in a display say about its formulas."""

import re
from typing import Literal

from ...errors import InputError
from ..syntax.layout_grammar import plain_row
from ..syntax.nodes import Node, Row
from ..syntax.rows import ungrouped
from ..syntax.symbols import OTHER_RELATIONS, RELATIONS, SYNONYMS
from ..syntax.tokens import tokenize

CONDITION = re.compile(
    r"(and )?(for( all| any| every| each)?( reals?| real numbers?| integers?)?"
    r"|if|when(ever)?|where|with|provided( that)?|as long as|assuming|given)"
)
CONSEQUENCE = re.compile(
    r"(and )?(so( that)?|hence|thus|then|therefore|whence|i\.e|that is|which (gives|implies)|we (have|get|obtain))"
)
JUSTIFICATION = re.compile(r"(by|since|because|using|from|due to|see|cf|as (claimed|desired|required))\b.*")
# Words after which a formula belongs to the remark, even across a gap.
LEAD_IN = re.compile(r"(.* )?(by|since|because|as|using|from|of|to|and)")
_DENIAL = re.compile(
    r"\b(false|fails?|wrong|untrue|incorrect|invalid|reversed|violated|(not|never|n't) (\w+ )?(holds?|true|valid))\b"
    r"|\b(plus|minus|times|divided by|exceeds|equals|(less|greater|more) than|at (most|least)) (\d|one|two|@)"
    r"|\b(with|and) equality\b"
)
_ALTERATION = re.compile(
    r"\b(not|no|never|cannot|impossible|absurd|contradiction|opposite|conversely|vice versa|strict(ly)?|equality"
    r"|plus|minus|times|twice|squared|halved|doubled|respectively|resp|than|tight|sharp|attained)\b"
)
_CONDITIONAL = (
    r"w\.?h?\.?p|almost|a\.[se]|otherwise|unless|except|iff?|when(ever)?|provided|assuming|suppose|as long as|enough"
    r"|sufficiently|eventually|asymptotically|approximately|up to|mod(ulo)?|in (law|distribution|expectation)"
    r"|with (\w+ )?probability|s\.t|such that|subject to|for (all|any|every|each|some|large|small|@)"
    r"|(ignor|neglect|omitt|approximat|lineari[sz])\w+"
    r"|(is|are|for) (positive|non-?\w+|negative|large|small|an integer|even|odd)"
)
_CONDITIONAL_JUSTIFICATION = re.compile(rf"\b({_CONDITIONAL})(?!\w)")
_QUALIFIER = re.compile(
    rf"\b({_CONDITIONAL}|probability|some|large|small|as|ae|exists?|or|for|where|even|odd|else|only)(?!\w)"
)
# A clause that goes on from the formula says more of it, unless it only names a source.
_CONTINUATION = re.compile(r"(and|which|so|hence|thus|therefore|it|this)\b(?!.*\b(by|from|uses?|using) \w)")
_RESTRICTION = re.compile(
    r"(on|in|at|near|under|over|within|inside|outside|conditional(ly)?|conditioned|given|while|until"
    r"|once|let)\b(?! view)"
    r"|.*\b(positive|negative|non-?(negative|positive|zero)|integers?|whole|natural|case|regime|range|limit|average"
    r"|between|assumed?|here)\b"
)
# The words that name a source or a method. A remark with any other word may be a condition that is not recognised.
_HARMLESS = re.compile(
    r"a|an|the|of|and|to|with|from|out|both|each|our|above|below|previous|last|again|there|[ivx]+|\d+[a-z]?|[a-z]\d*"
    r"|(lemma|theorem|thm|proposition|prop|corollary|claim|fact|remark|equation|eq|step|line|part|section|appendix|exercise"
    r"|definition|defn?|dfn|assumption|hypothesis|rule|law|formula|identity|bound|term|side|square|sum|product|factor|trick"
    r"|norm|log|logarithm|expectation|variance|gradient|projection|update|integral|series|trace|mean|value|union|triangle"
    r"|tower|chain|induction|inductive|algebra|arithmetic|calculation|upper|lower|size|strong|direct|simple|standard)s?"
    r"|inequalit(y|ies)|propert(y|ies)|bias|noise|errors?|regret|loss|risk|estimation|fundamental|geometric|binomial|cyclic|trivial(ly)?|am|gm|qed"
    r"|convexity|concavity|smoothness|lipschitz(ness)?|linearity|monotonicity|optimality|independence|symmetry|duality"
    r"|unbiasedness|boundedness|(sub)?additivity|homogeneity|contraction|non-?expansiveness|co-?coercivity"
    r"|(expan[ds]|rearrang|simplif|substitut|telescop|complet|cancell?|collect|combin|factor|divi[ds]|multipl|add|subtract"
    r"|summ|tak|plugg|integrat|differentiat|rewrit|regroup|appl|us|unroll|re-?index|comput)(e|y|ing|ying|i?cation|ation|ion)?"
    r"|jensen|cauchy|schwarz|young|(h?[oö])?lder|markov|chebyshev|chernoff|hoeffding|bernstein|bernoulli|azuma|mcdiarmid|pinsker"
    r"|minkowski|taylor|stirling|fubini|fenchel|bayes|pythagoras|parseval"
)
_REFERENCE = re.compile(r"\\(?:[a-zA-Z]*ref|cite[a-z]*|label)\*? *(?:\[[^]]*\] *)*(?:\{[^{}]*\})?")
_COMMAND = re.compile(r"(\\[A-Za-z]+) *(?:\[[^]]*\])?")

_UNDOING = r"not|never|cannot|impossible|absurd|contradiction|or|some|exists?|s\.t|such that|subject to|iff|only if"

Bearing = Literal["none", "unknown", "restricts", "qualifies", "alters"]


def words_of(node: Node) -> str:
    """In lower case, without styles, references and punctuation."""
    text = _REFERENCE.sub(" there ", node.text)
    text = _COMMAND.sub(lambda command: " = " if _is_relation(command[1]) else " ", text)
    return " ".join(re.sub(r"\\[ ,;!]|[~()\[\]{},:;]", " ", text).lower().split()).strip(". ")


def _is_relation(command: str) -> bool:
    return SYNONYMS.get(command, command) in (*RELATIONS, *OTHER_RELATIONS)


def bearing(words: str, has_formula: bool) -> Bearing:
    """What a remark does to its step. One that restricts or qualifies it may make it say less, but never more."""
    if re.search("[<>=≤≥≠]", words):
        raise InputError(f"the words '{words}' hold a relation; put it between dollars")
    phrase = f"{words} @" if has_formula else words
    if _DENIAL.search(phrase):
        return "alters"
    if JUSTIFICATION.fullmatch(words):
        return "restricts" if _CONDITIONAL_JUSTIFICATION.search(phrase) else "none"
    if _ALTERATION.search(words):
        return "alters"
    if _QUALIFIER.search(words) or _CONTINUATION.match(words):
        return "qualifies"
    if _RESTRICTION.match(words):
        return "restricts"
    return "none" if all(map(_HARMLESS.fullmatch, re.findall(r"\w+", words))) else "unknown"


def undoes(words: str, is_aside: bool) -> bool:
    """Whether, with these words beside it, a formula is not claimed as it stands. An aside must open with them."""
    if denial := _DENIAL.search(f"{words} @"):
        return not denial[0].endswith("equality")
    opening = r"(for |there )?" if is_aside else r".*\b"
    return not JUSTIFICATION.fullmatch(words) and bool(re.match(rf"{opening}({_UNDOING})(?!\w)", words))


def with_prose_opened(line: Row) -> Row:
    """Formulas inside `\\text` join the line, and a connective is text even as a single word."""
    opened: list[Node] = []
    for node in line:
        if node.kind in ("text", "word") and node.has_scripts:
            opened.append(node)
        elif node.kind == "text":
            opened += _opened(node)
        elif node.is_sign("\\forall") and not node.has_scripts:
            opened.append(Node("text", "for all", token=node.token))
        elif node.kind == "word" and _is_connective(node.text):
            opened.append(Node("text", node.text, token=node.token))
        else:
            opened.append(node)
    return tuple(opened)


def _is_connective(word: str) -> bool:
    return word == "and" or any(kind.fullmatch(word) for kind in (CONDITION, CONSEQUENCE, JUSTIFICATION, _QUALIFIER))


def _at_dollars(text: str) -> list[str]:
    """Text and formulas in turn. A formula ends only outside the braces that it has opened."""
    parts, depth = [""], 0
    for lexeme in re.findall(r"\\.|.", text, re.DOTALL):
        if lexeme in ("$", "\\(", "\\)") and depth <= 0:
            parts.append("")
            depth = 0
        else:
            parts[-1] += lexeme
            depth += (lexeme == "{") - (lexeme == "}") if len(parts) % 2 == 0 else 0
    return parts


def _opened(node: Node) -> list[Node]:
    # A letter that is part of a word, as in "$L$-smoothness", is no formula.
    parts = _at_dollars(node.text)
    opened: list[Node] = []
    for i, part in enumerate(parts):
        if i % 2 == 0:
            opened += [Node("text", part, token=node.token)] if part.strip() else []
            continue
        row = tuple(ungrouped(plain_row(list(tokenize(part, node.token.file, node.token.line)))))
        is_prefix = re.match(r"-[A-Za-z]", "".join(parts[i + 1 : i + 2])) and not any(n.is_relation for n in row)
        opened += () if is_prefix else row
    return opened
