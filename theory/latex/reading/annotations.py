"""What a tag, a footnote, text between lines, or a label on a relation or a brace says of a step."""

import re
from dataclasses import replace
from itertools import pairwise

from ...errors import InputError
from ..syntax.cleaning import Annotation, cleaned
from ..syntax.layout_grammar import laid_out, plain_row
from ..syntax.nodes import Node, Row, has_relation, latex, letters, walk
from ..syntax.rows import finished, ungrouped
from ..syntax.symbols import DEFINITION
from ..syntax.tokens import spelling
from .clauses import Clause, clauses, is_label
from .prose import undoes, with_prose_opened, words_of

_EQUALS = Node("sign", "=")
# Text between lines speaks of the next one only if it opens a sentence, and does not end it.
_LOOKS_AHEAD = re.compile(r"\s*(and|so|then|hence|thus|[A-Z])[^.]*(\.\d[^.]*)*")
_OPENING = re.compile(r"^\W*((and|so|then|hence|thus|therefore|now|next|finally)\W+)+(?=\w)", re.IGNORECASE)
_CASE = re.compile(r"^\W*(?:(?:text\w+|emph|underline)\W+)?Case\W+\w+[\s}):.]*")


def starts_a_case(annotation: Annotation) -> bool:
    return bool(_CASE.match(spelling(annotation.content).removeprefix("\\text")))


def annotation_clauses(annotation: Annotation, formula: Row, guessing: bool) -> list[Clause]:
    """`formula` is all that the display states."""
    try:
        return _clauses(annotation, formula, guessing)
    except InputError as error:
        written = spelling(annotation.content).removeprefix("\\text")
        if guessing and not undoes(words_of(Node("text", written)), is_aside=True):
            return [Clause("doubt", text=written)]
        return [Clause("refusal", text=f"in {annotation.command}: {error.cause}")]


def _clauses(annotation: Annotation, formula: Row, guessing: bool) -> list[Clause]:
    row = tuple(ungrouped(plain_row(annotation.content)))
    spanned = finished(laid_out(cleaned(annotation.spanned)[0]))  # Its own annotations are the display's too.
    if spanned and (found := _on_a_brace(finished(row), spanned, formula)):
        return found
    is_intertext = annotation.command.endswith("intertext")
    prose = "".join(node.text for node in row)
    if is_intertext and guessing and starts_a_case(annotation):
        row = (replace(row[0], text=_CASE.sub("", row[0].text, count=1)), *row[1:])
    if is_intertext:
        row = tuple(replace(node, text=_OPENING.sub("", node.text)) for node in row)
    found = clauses(with_prose_opened(row), formula, "note", guessing)
    if is_intertext and guessing:
        found = _with_consequences(found)
        prose = _CASE.sub("", prose, count=1)
    if is_intertext and not _LOOKS_AHEAD.fullmatch(prose):
        return [Clause("doubt", text=latex(c.row)) if c.kind == "condition" else c for c in found]
    if annotation.is_on_a_relation:  # What stands there is more often known than assumed.
        return [replace(c, kind="reason") if c.kind == "condition" and has_relation(c.row) else c for c in found]
    return found


def _with_consequences(found: list[Clause]) -> list[Clause]:
    """In "if A then B", B is offered as true, and restricts nothing. In "from k = 0 to n", k = 0 is not."""
    result = found[:1]
    for before, clause in pairwise(found):
        if before.kind == "reason" and any(n.kind == "text" and words_of(n) == "to" for n in clause.source[:1]):
            result[-1] = Clause("remark", source=before.source)
        is_drawn = any(node.kind == "text" and words_of(node) == "then" for node in before.source)
        is_formula = has_relation(clause.source) and all(node.kind != "text" for node in clause.source)
        is_reason = clause.kind == "doubt" and is_drawn and is_formula
        result.append(Clause("reason", finished(clause.source), source=clause.source) if is_reason else clause)
    return result


def _on_a_brace(label: Row, spanned: Row, formula: Row) -> list[Clause]:
    """A label that names the part, or relates it to something. Nothing, if it is a remark like any other."""
    if not label or (any(node.kind in ("text", "word") for node in walk(label)) and not label[0].is_relation):
        return []
    ends = [node for node in (label[0], label[-1]) if node.is_sign(DEFINITION)]
    if ends and len(label) == 2:
        return [Clause("definition", (*(node for node in label if node is not ends[0]), _EQUALS, *spanned))]
    if label[0].is_relation:
        return [Clause("reason", (*spanned, *(_EQUALS if node.is_sign(DEFINITION) else node for node in label)))]
    is_name = len(label) == 1 and (label[0].kind in ("letter", "bracket") or is_label(label)) and latex(label) != "0"
    if has_relation(label) or (is_name and label[0].kind != "letter"):
        return []
    if is_name:
        is_used = letters(label) & letters(formula)
        return [Clause("doubt", text=f"the label {latex(label)}") if is_used else Clause("remark")]
    return [Clause("reason", (*spanned, _EQUALS, *label))]
