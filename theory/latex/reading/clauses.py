"""What stands beside a formula, after it or in a note on it: conditions, reasons, further statements and remarks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

from ...errors import InputError
from ..syntax.nodes import ANYTHING, Node, Row, has_relation, latex, letters, sides, split
from ..syntax.rows import GAPS, ends_operand, finished, is_punctuation, without_gaps
from .conditions import is_shared_range, is_simple
from .prose import CONDITION, CONSEQUENCE, JUSTIFICATION, LEAD_IN, bearing, undoes, with_prose_opened, words_of

COMMA = Node("sign", ",")
UNFAMILIAR = "the remark "  # Opens a doubt that comes only from words that are not known to be harmless.
_WHICH = "may be a condition or a second claim; give each claim its own line"
_CONCLUDES = re.compile(r"\b(so|hence|thus|then|therefore|we|which|gives|implies|yields)\b")
_CHANCE = re.compile(r"(with prob(ability)?|w\.p)\.?( at least)?")
_OWN_CONDITION = re.compile(r"for|if|when(ever)?")
_LABEL = re.compile(r"([0-9.]+ ?[a-z]?|[A-Za-z](\.? ?[0-9]+)?|[ivxIVX ]+|(\*|\\d?dagger|\\[a-z]+suit|[!?] ?)*)['*]*")

# condition: a hypothesis.  range: a hypothesis or a second conclusion, as in `, \quad x > 0`.
# reason: offered as true.  doubt: may be a condition, and is not read.  remark: says nothing of the step.
# chance: the least probability with which the step is said to hold.
Kind = Literal["chance", "condition", "range", "definition", "statement", "reason", "doubt", "remark", "refusal"]
Place = Literal["line", "brackets", "note"]


@dataclass(frozen=True)
class Clause:
    kind: Kind
    row: Row = ()
    text: str = ""  # Of a doubt, or the cause of a refusal.
    source: Row = field(default=(), compare=False)  # The nodes on the page that it accounts for.


@dataclass
class _Piece:
    """A formula, perhaps empty, with the words before it."""

    lead: Node | None = None
    nodes: list[Node] = field(default_factory=list)
    depth: int = 0  # Of the brackets that the words so far have left open.
    follows_pause: bool = False  # Punctuation comes before the words.
    is_apart: bool = False  # A gap or punctuation comes between the words and the formula.

    @property
    def words(self) -> str:
        return words_of(self.lead) if self.lead else ""

    @property
    def row(self) -> Row:
        written = tuple(self.nodes)
        nodes = [COMMA if is_punctuation(written, i) else node for i, node in enumerate(written)]
        return finished(tuple(nodes[:-1] if nodes[-1:] == [COMMA] else nodes))


def _pieces(tail: Row) -> list[_Piece]:
    pieces, before = [_Piece()], Node("sign", "")
    for i, node in enumerate(tail):
        last = pieces[-1]
        if node.kind == "text" and not node.has_scripts:
            depth = last.depth + sum(map(node.text.count, "([")) - sum(map(node.text.count, ")]"))
            is_pause = before.is_sign(",", ";", ".") or node.text.lstrip()[:1] in ",;."
            pieces.append(_Piece(node, depth=depth, follows_pause=is_pause))
        elif not last.nodes and (node.is_sign(*GAPS) or is_punctuation(tail, i)):
            last.is_apart = True
        elif node.is_sign(*GAPS):
            rest = without_gaps(tail[i:])
            if rest and not rest[0].is_relation and (last.nodes[-1].is_sign(",") or ends_operand(last.nodes[-1])):
                pieces.append(_Piece(depth=last.depth, is_apart=True))
        else:
            last.nodes.append(node)
        before = before if node.is_sign(*GAPS) else node
    return pieces


def is_label(row: Row) -> bool:
    """As in `(3a)`, `(ii)` and `(*)`, without the brackets."""
    return bool(_LABEL.fullmatch(latex(row)))


def clauses(tail: Row, formula: Row, place: Place = "line", guessing: bool = False) -> list[Clause]:
    """One clause or more for each node of `tail`, which stands beside `formula`. Raises if that cannot be done."""
    return list(_Parser(formula, place, guessing).clauses(tail))


class _Parser:
    def __init__(self, formula: Row, place: Place, guessing: bool) -> None:
        self.formula, self.guessing = formula, guessing
        self.place: Place = place
        self.mode: Literal["plain", "chance", "condition", "statement", "remark"] = "plain"
        self.is_justifying = False

    def _left_out(self, cause: str, text: str) -> Clause:
        """What cannot be read refuses the step, unless this is guessing."""
        if not self.guessing:
            raise InputError(cause)
        return Clause("doubt", text=text)

    def clauses(self, tail: Row) -> Iterator[Clause]:
        pieces = [piece for piece in _pieces(tail) if piece.lead or piece.nodes]
        depth = 0
        for piece, following in pairwise([*pieces, _Piece()]):
            if piece.lead:
                is_attached = self.place == "line" and piece.lead is tail[0]
                yield replace(self._said(piece, depth > 0, is_attached), source=(piece.lead,))
            is_enclosed = piece.depth > 0 or self.place != "line"
            is_closed = piece.depth < depth or (piece.lead and piece.lead.text.rstrip(" .,;").endswith(")"))
            goes_on = not is_closed and (not piece.is_apart or LEAD_IN.fullmatch(piece.words))
            if self.mode == "remark" and not is_enclosed and not goes_on:
                self.mode, piece.lead = "plain", None
            depth = piece.depth
            is_between = self.mode == "condition" and not piece.words and _OWN_CONDITION.fullmatch(following.words)
            if is_between and has_relation(piece.row):
                yield replace(self._left_out(f"{latex(piece.row)} {_WHICH}", latex(piece.row)), source=(*piece.nodes,))
                continue
            for clause in self._formula(piece, is_enclosed) if piece.row else ():
                yield replace(clause, source=tuple(piece.nodes))

    def _said(self, piece: _Piece, is_inside: bool, is_attached: bool) -> Clause:
        try:
            return self._words(piece, is_inside, is_attached)
        except InputError as error:
            is_bracketed = piece.lead is not None and piece.lead.text.lstrip().startswith("(")
            if undoes(piece.words, is_inside or is_bracketed or self.place != "line"):
                raise
            self.mode, self.is_justifying = "remark", False
            return self._left_out(error.cause, f"'{piece.words} {latex(piece.row)}'".replace(" '", "'"))

    def _words(self, piece: _Piece, is_inside: bool, is_attached: bool) -> Clause:
        words, row = piece.words, piece.row
        if _CHANCE.fullmatch(words) and row and self.place != "note":
            self.mode = "chance"
            return Clause("remark")
        is_connective = CONDITION.fullmatch(words) or CONSEQUENCE.fullmatch(words)
        if words in ("", "and") or (is_connective and self.mode == "remark" and (is_inside or self.place != "line")):
            return Clause("remark")
        if is_connective:
            self.mode = "condition" if CONDITION.fullmatch(words) else "statement"
            return Clause("remark")
        is_justification = bool(JUSTIFICATION.fullmatch(words)) or (words == "as" and _is_comparison(row))
        found = "none" if words == "as" and is_justification else bearing(words, bool(row))
        if self.mode == "condition" and not is_justification and found != "alters":
            found = "qualifies"
        is_aside = self.mode != "condition" and (self.place == "note" or (self.mode == "remark" and is_inside))
        if found == "alters" or (found == "qualifies" and not is_aside):
            raise InputError(f"the words '{words}' qualify the claim and are not read; use `by` or `skip`")
        is_bare = piece.lead and not re.match(r"\s*[(\[,;.]", piece.lead.text)
        if is_attached and is_bare and not is_justification and not has_relation(row):
            raise InputError(f"'{words}' may be a factor or a remark; use \\operatorname, or put \\quad before it")
        self.mode, self.is_justifying = "remark", is_justification and not _CONCLUDES.search(words)
        # "Since x is ..." says something of a letter, whatever the words that follow.
        named = letters(row) if not has_relation(row) and not words.endswith(" of") else frozenset[str]()
        is_about_a_letter = bool(named & {*letters(self.formula), ANYTHING})
        if found == "none" and not is_about_a_letter:
            return Clause("remark")
        if found in ("none", "unknown") and is_about_a_letter and not is_justification and not is_aside:
            raise InputError(f"'{words} {latex(row)}' may claim something, and is not read; use `by` or `skip`")
        text = f"'{words} {latex(row)}'" if row else f"'{words}'"
        return Clause("doubt", text=UNFAMILIAR + text if found == "unknown" and not is_about_a_letter else text)

    def _formula(self, piece: _Piece, is_enclosed: bool) -> list[Clause]:
        row, first = piece.row, piece.row[0]
        if self.mode == "chance":
            self.mode, least = "plain", row[1:] if first.is_sign("\\ge") else row
            if has_relation(least) or not least:
                cause = f"the probability {latex(row)} is not read; write `with probability at least $p$`"
                return [self._left_out(cause, f"the probability {latex(row)}")]
            return [Clause("chance", least)]
        if first.is_relation or first.is_sign("+", "\\cdot", "/") or (first.is_sign("-") and not has_relation(row)):
            cause = f"{latex(row)} is cut off from its formula; move the words or punctuation before it"
            if not is_enclosed:
                raise InputError(cause)
            return [self._left_out(cause, latex(row))]
        if len(row) == 1 and first.is_bracket("(", "[") and not first.has_scripts:
            inner = _Parser(self.formula, "brackets" if self.place == "line" else self.place, self.guessing)
            inner.mode = self.mode if self.mode != "statement" else "plain"
            return list(inner.clauses(with_prose_opened(first.inside))) or [Clause("remark")]
        if self.mode == "condition" and (piece.words or _is_range(row)):
            return self._condition(piece)
        if all(node.kind == "word" and not node.has_scripts for node in row):
            words = Node("text", " ".join(node.text for node in row))
            return [self._said(_Piece(words), is_enclosed, is_attached=False)]
        if not has_relation(row):
            if self.mode == "remark" or (is_enclosed and is_label(row) and not _is_multiple(row, self.formula)):
                return [Clause("remark")]
            if is_enclosed and (len(row) == 1 or self.place == "note" or piece.depth):
                return self._subject(row)
            return [self._left_out(f"{latex(row)} after the formula is not read; join it with an operator", latex(row))]
        if self.mode == "remark":
            if _is_restricted(piece):
                return [Clause("doubt", text=latex(row))]
            if not is_enclosed and not self.is_justifying:
                cause = f"{latex(row)} may be a reason or a claim; put \\text{{since}} or \\text{{and}} before it"
                return [self._left_out(cause, latex(row))]
            return [Clause("reason", row)]
        is_range = self.mode == "plain" and not piece.words and _is_range(row) and letters(row) - {"pi", "e"}
        if is_range and (self.place == "note" or not is_simple(finished(self.formula))):
            return [Clause("condition" if is_enclosed else "range", row)]
        if is_enclosed and self.mode == "plain":
            return [Clause("reason", row)]
        return self._statements(row, is_plain=not piece.words, may_be_condition=self.mode == "condition")

    def _subject(self, row: Row) -> list[Clause]:
        """A formula that opens a remark, as in "($f$ is convex)"."""
        self.mode = "remark"
        if letters(row) & {*letters(self.formula), ANYTHING} or not letters(row):
            return [Clause("doubt", text=latex(row))]
        return [Clause("remark")]

    def _condition(self, piece: _Piece) -> list[Clause]:
        words, row = piece.words, piece.row
        if words == "and" and piece.follows_pause and not _is_range(row):
            return [self._left_out(f"{latex(row)} {_WHICH}", latex(row))]
        found = [Clause("condition", row)]
        if not has_relation(row) and not re.search("all|any|every|each|real|integer|^and$", words):
            found.append(Clause("doubt", text=f"'{words} {latex(row)}'"))
        return found + ([Clause("condition", as_integers(row))] if "integer" in words else [])

    def _statements(self, row: Row, is_plain: bool, may_be_condition: bool) -> list[Clause]:
        statements, first = split(row, ","), self.formula
        if is_plain and (is_shared_range(first, row) or (first and not has_relation(first))):
            listed = latex((*first, COMMA, *row))
            raise InputError(f"the comma in {listed} may share a relation; write each relation in full")
        is_bound = not _is_letter(sides(first)[0]) and any(
            _is_letter(side) and side[0].stem in letters(first) for side in sides(row)
        )
        if may_be_condition or (is_plain and is_bound) or not all(map(has_relation, statements)):
            remedy = "put \\text{for} or \\text{and} before it"
            return [self._left_out(f"{latex(row)} may be a condition or a claim; {remedy}", latex(row))]
        if row[0].is_bracket("(") and row[1].is_relation and is_label(row[0].inside):
            raise InputError(f"{latex(row[:1])} may be a label or a side; move it to the end of the line")
        if self.place == "note":
            return [self._left_out(f"{latex(row)} is claimed in a note; give it its own line", latex(row))]
        self.formula = statements[-1]
        return [Clause("statement", statement) for statement in statements]


def as_integers(condition: Row) -> Row:
    """The subjects of `for all integers m, n \\ge 1`, as members of Z."""
    subjects = sides(condition)[0]
    if not all(map(_is_letter, split(subjects, ","))):
        raise InputError(f"which letters of {latex(condition)} are integers is unclear; write \\in \\mathbb{{Z}}")
    return (*subjects, Node("sign", "\\in"), Node("letter", "Z", marks=("\\mathbb",)))


def _is_multiple(row: Row, formula: Row) -> bool:
    """`(2x)` is no equation's number where x is a letter of the formula."""
    return len(row) > 1 and row[0].kind == "number" and bool(letters(row) & letters(formula))


def _is_comparison(row: Row) -> bool:
    return has_relation(row) and not any(node.is_sign("\\to", "\\rightarrow") for node in row)


def _is_restricted(piece: _Piece) -> bool:
    """As in `at x = 0`, which offers no reason."""
    is_justification = JUSTIFICATION.fullmatch(piece.words) or piece.words == "as"
    return not is_justification and bearing(piece.words, True) == "restricts" and _is_range(piece.row)


def _is_letter(side: Row) -> bool:
    return len(side) == 1 and side[0].is_name and not side[0].sup


def _is_range(row: Row) -> bool:
    return all(is_simple(part) or not has_relation(part) for part in split(row, ","))
