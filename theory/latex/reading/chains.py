"""Splitting a display into its relations, with the conditions that it states and without its remarks."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from ...errors import InputError
from ..syntax.layout_grammar import laid_out
from ..syntax.nodes import Node, Row, has_relation, latex, letters, sides, split
from ..syntax.rows import GAPS, finished, is_label, ungrouped
from ..syntax.symbols import IMPLICATIONS
from ..syntax.tokens import Token, tokenize
from .conditions import is_shared_range, is_simple

MAX_STEPS = 300

_CONDITION = re.compile(
    r"(and )?(for( all| any| every| each)?( reals?| real numbers?| integers?)?"
    r"|if|when(ever)?|where|with|provided( that)?|as long as|assuming|given)"
)
_REMARK = re.compile(r"(by|since|because|using|from|due to|see|cf|as (claimed|desired|required))\b.*")
_RESTRICTION = re.compile(r"(on|in|at|near|under|over|within|inside|outside|conditional(ly)?|conditioned)\b(?! view)")
_REFERENCE = re.compile(r"lemma|theorem|corollary|proposition|inequality|see there")
_OWN_CONDITION = re.compile(r"for|if|when(ever)?")
_LINK = re.compile(r"(and)?( ?(so|hence|thus|then|therefore))?")
_QUALIFIER = re.compile(
    r"\b(probability|w\.?h?\.?p|some|large|small|as|almost|a\.?[se]|otherwise|exists?|unless|or|iff?|for|when|where"
    r"|eventually|asymptotically|approximately|even|odd|else|up to|mod(ulo)?|in (law|distribution|expectation))\b"
)
_COMMA = Node("sign", ",")


@dataclass
class Chain:
    """One run of sides and relations, over any number of lines."""

    nodes: list[Node] = field(default_factory=list)
    conditions: list[Row] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # What may be a condition of it, or only a remark.
    problem: str = ""  # Why none of its steps can be read.
    is_closed: bool = False  # Punctuation or a condition followed it.

    @property
    def is_complete(self) -> bool:
        return has_relation(tuple(self.nodes)) and _ends_operand(self.nodes[-1])


@dataclass(frozen=True)
class Link:
    lhs: Row
    sign: Node
    rhs: Row
    chain: Chain


@dataclass(frozen=True)
class Contents:
    links: list[Link]
    labels: dict[str, list[int]]  # The links that each label names, by position.


def contents(tokens: list[Token]) -> Contents:
    splitter = _Splitter()
    labels: dict[str, set[int]] = {}
    for line in split(tuple(ungrouped(laid_out(tokens))), ["\\\\"]):
        labels |= {node.text[len("\\label{") : -1]: {id(n) for n in line} for node in line if is_label(node)}
        splitter.line(_with_prose_opened(tuple(node for node in line if not is_label(node))))
    links = [link for chain in splitter.chains for link in _links(chain)]
    if len(links) > MAX_STEPS:
        raise InputError(f"the display has more than {MAX_STEPS} relations; split it")
    everything = list(range(len(links)))
    on_line = {label: [k for k in everything if id(links[k].sign) in line] for label, line in labels.items()}
    return Contents(
        links, {label: found if found and len(labels) > 1 else everything for label, found in on_line.items()}
    )


def _links(chain: Chain) -> list[Link]:
    row = tuple(chain.nodes)
    signs = [node for node in row if node.is_relation]
    parts = [finished(side) for side in sides(row)]
    return [Link(lhs, sign, rhs, chain) for lhs, sign, rhs in zip(parts, signs, parts[1:], strict=False)]


def _with_prose_opened(line: Row) -> Row:
    """Formulas inside `\\text` join the line, and a connective is text even as a single word."""
    opened: list[Node] = []
    for node in line:
        if node.kind == "text" and not node.has_scripts:
            parts = re.split(r"\$|\\[()]", node.text)
            prose = Node("text", " ".join(parts[::2]))
            # A remark may open with a formula, as in "$L$-smoothness".
            is_remark = re.match(r"\W*\$[^$]*\$-", node.text) and not _QUALIFIER.search(_words(prose))
            for i, part in enumerate([prose.text] if is_remark else parts):
                inline = ungrouped(laid_out(list(tokenize(part, node.token.file, node.token.line)))) if i % 2 else ()
                opened += inline if i % 2 else [Node("text", part)] * bool(part.strip())
        elif node.is_sign("\\forall"):
            opened.append(Node("text", "for all"))
        elif node.kind == "word" and any(p.fullmatch(node.text) for p in (_CONDITION, _REMARK, _LINK, _QUALIFIER)):
            opened.append(Node("text", node.text))
        else:
            opened.append(node)
    return tuple(opened)


def _ends_operand(node: Node) -> bool:
    return node.kind != "sign" or node.is_sign("!", "|", "\\|", "\\infty")


def _words(node: Node) -> str:
    return " ".join(re.sub(r"\\[ ,;]|[~()\[\],:;]", " ", node.text).lower().split()).rstrip(".")


def _is_punctuation(line: Row, i: int) -> bool:
    is_decimal = line[i].text == "." and i + 1 < len(line) and line[i + 1].kind == "number"
    return line[i].is_sign(",", ";", ".", ":") and not is_decimal


def _without_gaps(row: Row) -> Row:
    return tuple(node for node in row if not node.is_sign(*GAPS))


class _Splitter:
    def __init__(self) -> None:
        self.chains = [Chain()]
        self.leading: list[Row] = []
        self.problem = ""
        self.unread: list[str] = []  # On the current line.
        self.abreast: list[Chain] = []  # The chains on the last line.

    def line(self, line: Row) -> None:
        content = _without_gaps(line)
        if not content:
            return
        if implication := next((node for node in content if node.is_sign(*IMPLICATIONS)), None):
            cause = f"{implication.text} is not read; state the premise as a hypothesis, in a display of the conclusion"
            self.chains[-1].problem = self.problem = cause
        if content[0].kind == "text":
            line = self._after_opening_words(line[line.index(content[0]) :])
        elif self._starts_a_chain(line):
            self._open()
        elif len(self.abreast) > 1 and content[0].kind == "sign":
            for chain in self.abreast:
                chain.problem = "a line goes on from one with several statements; put brackets round a condition"
        if (nodes := self.chains[-1].nodes) and nodes[-1] == content[0] and content[0].kind == "sign":
            # Some styles repeat the sign at which a line breaks.
            if content[0].is_sign("-"):
                self.chains[-1].problem = "a minus sign both ends a line and starts the next; keep one"
            elif content[0].is_relation or content[0].is_sign("\\cdot"):
                nodes.pop()
        first = len(self.chains) - 1
        cut = self._end_of_formula(line)
        self.chains[-1].nodes += _without_gaps(line[:cut])
        self.chains[-1].problem = self.chains[-1].problem or self.problem
        self.chains[-1].is_closed = cut < len(line)
        self.unread = []
        try:
            conditions = self._tail(line[cut:])
        except InputError as error:
            conditions = []
            for chain in self.chains[first:]:
                chain.problem = error.cause
        self.abreast = self.chains[first:]
        for chain in self.abreast:
            chain.conditions += conditions
            chain.unread += self.unread
        for chain in self.chains[:first]:
            if not chain.conditions:  # One condition at the end often covers the lines above it.
                chain.unread += [latex(row) for row in conditions if letters(row) & letters(tuple(chain.nodes))]

    def _open(self) -> None:
        self.chains.append(Chain(conditions=list(self.leading), problem=self.problem))

    def _after_opening_words(self, line: Row) -> Row:
        """Takes `\\forall x > 0:` from the start of a display, and `(i)` or `and` from the start of any line."""
        words = _words(line[0])
        if _LINK.fullmatch(words) or re.fullmatch(r"\(\w+\)", line[0].text.strip()) and has_relation(line):
            if self._starts_a_chain(line[1:]):
                self._open()
            return line[1:]
        if self.chains[-1].nodes:
            return line
        ends = [i for i, node in enumerate(line) if i > 1 and node.is_sign(":", *GAPS) and has_relation(line[i:])]
        cut = ends[0] if ends else max((i for i, node in enumerate(line) if node.is_sign(",")), default=0)
        if not cut or not _CONDITION.fullmatch(words):
            self.problem = f"the words '{words}' at the start are not read"
            return line[1:]
        self.leading.append(finished(tuple(_COMMA if node.kind == "text" else node for node in line[1:cut])))
        self.leading += _integers(self.leading[-1]) if "integer" in words else []
        self.chains[-1].conditions += self.leading
        return line[cut + 1 :]

    def _starts_a_chain(self, line: Row) -> bool:
        chain, content = self.chains[-1], _without_gaps(line)
        if not content or not chain.nodes or content[0].is_relation:
            return False
        if not chain.is_complete:
            if _ends_operand(chain.nodes[-1]) and not content[0].is_sign("+", "-", "\\cdot", "/"):
                chain.problem = "a line goes on without an operator; start it with +, - or \\cdot"
            return False
        if content[0].is_sign("+", "\\cdot", "/"):
            return False
        states = has_relation(line[: self._end_of_formula(line, fresh=True)])
        if content[0].is_sign("-") and states and not chain.is_closed:
            is_aligned = line[0] is content[0] and any(node.is_sign("&") for node in line)
            if not is_aligned:
                chain.problem = "a line that starts with - may be a new statement; end the one before with a comma"
            return is_aligned
        if not states and not content[0].is_sign("-"):
            chain.problem = "a line goes on without an operator; start it with +, - or \\cdot"
        return states

    def _end_of_formula(self, line: Row, fresh: bool = False) -> int:
        nodes = [] if fresh else self.chains[-1].nodes
        is_stated, last = has_relation(tuple(nodes)), None
        for i, node in enumerate(line):
            if node.kind == "text" or _is_punctuation(line, i):
                return i
            if not node.is_sign(*GAPS):
                is_stated, last = is_stated or node.is_relation, node
            elif is_stated and last and _ends_operand(last) and (rest := _without_gaps(line[i:])):
                goes_on = rest[0].is_relation or rest[0].is_sign("+", "\\cdot", "/")
                if not goes_on and (not rest[0].is_sign("-") or has_relation(rest)):
                    return i
        return len(line)

    def _tail(self, tail: Row, in_brackets: bool = False) -> list[Row]:
        """The conditions after a formula. Further statements on the line become chains."""
        conditions: list[Row] = []
        introduced = False  # By a word such as `for`.
        pieces = [(words, piece) for words, piece in _pieces(tail) if words or piece]
        for (words, piece), (following, _) in pairwise([*pieces, (None, ())]):
            if words is not None and not _LINK.fullmatch(words):
                if not _CONDITION.fullmatch(words):
                    self._remark(words, piece, introduced, is_attached=not in_brackets and _opens_with(tail, words))
                    break
                introduced = True
                conditions += _integers(piece) if "integer" in words else []
            elif introduced and has_relation(piece) and _OWN_CONDITION.fullmatch(following or ""):
                raise InputError(f"{latex(piece)} may be a condition or a second claim; give each claim its own line")
            if not piece:
                continue
            if len(piece) == 1 and piece[0].is_bracket("(", "[") and not piece[0].has_scripts:
                if any(node.is_sign("+", "/") for node in piece[0].inside) and _is_formula(piece[0].inside):
                    raise InputError(f"{latex(piece)} after the formula is not read; join it with an operator")
                conditions += self._tail(_with_prose_opened(piece[0].inside), in_brackets=True)
            elif introduced and (words is not None or _is_range(piece)):
                conditions.append(piece)
            elif not has_relation(piece):
                if not in_brackets and any(node.kind != "word" for node in piece):
                    raise InputError(f"{latex(piece)} after the formula is not read; join it with an operator")
            elif words is None and _is_range(piece) and not is_simple(finished(tuple(self.chains[-1].nodes))):
                conditions.append(piece)
            else:
                self._further_statement(piece, is_plain=words is None, may_be_condition=introduced or in_brackets)
        return conditions

    def _remark(self, words: str, piece: Row, introduced: bool, is_attached: bool) -> None:
        """Words that bring in no condition. Those that may matter all the same keep the step from being refuted."""
        if _REMARK.fullmatch(words) or (words == "as" and has_relation(piece) and "\\to" not in latex(piece)):
            return
        if introduced or _QUALIFIER.search(words):
            raise InputError(f"the words '{words}' qualify the claim and are not read; use `by` or `skip`")
        if is_attached and not has_relation(piece):
            raise InputError(f"'{words}' may be a factor or a remark; use \\operatorname, or put \\quad before it")
        if _RESTRICTION.match(words) or (has_relation(piece) and not _REFERENCE.search(words)):
            self.unread.append(f"'{words} {latex(piece)}'")

    def _further_statement(self, piece: Row, is_plain: bool, may_be_condition: bool) -> None:
        statements = split(piece, ",")
        first = tuple(self.chains[-1].nodes)
        if is_plain and (is_shared_range(first, piece) or (first and not has_relation(first))):
            self.chains[-1].nodes += (_COMMA, *piece)
            listed = latex(tuple(self.chains[-1].nodes))
            raise InputError(f"the comma in {listed} may share a relation; write each relation in full")
        is_bound = not _is_letter(sides(first)[0]) and any(
            _is_letter(side) and side[0].stem in letters(first) for side in sides(piece)
        )
        if may_be_condition or (is_plain and is_bound) or not all(map(has_relation, statements)):
            raise InputError(
                f"{latex(piece)} may be a condition or a claim; put \\text{{for}} or \\text{{and}} before it"
            )
        for statement in statements:
            self._open()
            self.chains[-1].nodes += statement
            self.chains[-1].is_closed = True


def _integers(condition: Row) -> list[Row]:
    """The subjects of `for all integers m, n \\ge 1`, as members of Z."""
    subjects = sides(condition)[0]
    if not all(map(_is_letter, split(subjects, ","))):
        raise InputError(f"which letters of {latex(condition)} are integers is unclear; write \\in \\mathbb{{Z}}")
    return [(*subjects, Node("sign", "\\in"), Node("letter", "Z", marks=("\\mathbb",)))]


def _opens_with(tail: Row, words: str) -> bool:
    """Whether the words touch the formula, with no gap, punctuation or bracket between."""
    return tail[0].kind == "text" and _words(tail[0]) == words and not re.match(r"\s*[(\[,;.]", tail[0].text)


def _is_formula(row: Row) -> bool:
    return not has_relation(row) and not any(node.kind in ("text", "word") for node in row)


def _is_letter(side: Row) -> bool:
    return len(side) == 1 and side[0].is_name and not side[0].sup


def _is_range(piece: Row) -> bool:
    return all(is_simple(part) or not has_relation(part) for part in split(piece, ","))


def _pieces(tail: Row) -> list[tuple[str | None, Row]]:
    """The formulas of a tail, each with the words before it, if any."""
    pieces: list[tuple[str | None, list[Node]]] = [(None, [])]
    for i, node in enumerate(tail):
        words, nodes = pieces[-1]
        if node.kind == "text":
            pieces.append((_words(node) or None, []))
        elif node.is_sign(*GAPS):
            rest = _without_gaps(tail[i:])
            if nodes and rest and not rest[0].is_relation and (nodes[-1].is_sign(",") or _ends_operand(nodes[-1])):
                pieces.append((None, []))
        elif nodes or not _is_punctuation(tail, i):
            nodes.append(_COMMA if _is_punctuation(tail, i) else node)
    return [(words, finished(tuple(nodes[:-1] if nodes[-1:] == [_COMMA] else nodes))) for words, nodes in pieces]
