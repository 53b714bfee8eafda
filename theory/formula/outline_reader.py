"""Reading steps that have labels and grounds, or that name a value."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from ..errors import InputError, did_you_mean
from ..terms.outline import Kind, Move
from ..terms.term import Term, num
from .lemma_names import assignments
from .syntax import Node, latin_name, parse, parse_statement

_LABEL = re.compile(r"\s*([A-Za-z][\w-]*)\s*:(.*)", re.DOTALL)
_FROM = re.compile(r"\s+from\s+")
_WORD = re.compile(r"(take|obtain|choose|counterexample|example|cases)\s+([A-Za-z\u0370-\u03ff].*)", re.DOTALL)
_EACH = re.compile(r"each\s+(\w+)\s+in\s+(.+?)\.\.(.+)", re.DOTALL)
_GIVEN = re.compile(r"given\s+(\d+)")
_CITATION = re.compile(r"(given\s+\d+|[\w.-]+)(?:\s+(at|with)\s+(.*))?", re.DOTALL)
_ASSIGNING: dict[str, Kind] = {"choose": "choose", "counterexample": "counterexample", "example": "example"}
PREVIOUS = "previous"  # The label of an induction's hypothesis.


def is_directed(step: str) -> bool:
    text = step.strip()
    return bool(_LABEL.fullmatch(text) or _FROM.search(text) or _WORD.fullmatch(text) or text == "suppose")


def _items(text: str) -> list[str]:
    """Cut at the commas that no bracket encloses."""
    items, depth = [""], 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if character == "," and not depth:
            items.append("")
        else:
            items[-1] += character
    return items


def _names(text: str) -> tuple[str, ...]:
    names = tuple(latin_name(name.strip()) for name in text.split(","))
    if not all(name.isidentifier() for name in names):
        raise InputError(f"write names with commas between them, not {text!r}")
    return names


class OutlineReader:
    """All formulas of a claim are read together, as each may show a sort. So moves first hold only their numbers."""

    def __init__(self, steps: Sequence[str], assumed: Sequence[Node]) -> None:
        self._assumed, self._labels = assumed, {PREVIOUS}
        self.statements: list[Node] = []
        self.values: list[Node] = []
        self._moves = [self._step(text.strip()) for text in steps]
        kinds = [move.kind for move in self._moves]
        if kinds.count("suppose") != kinds.count("counterexample") or "counterexample" in kinds[1:]:
            raise InputError("a refutation has 'counterexample x = ...' as its first step, and later one 'suppose'")
        for move, following in pairwise(self._moves):
            if move.kind == "have" and move.statement is None and following.kind not in ("suppose", "example"):
                raise InputError(f"nothing is left to show after the step {move.text!r}")

    def moves(self, terms: Sequence[Term]) -> tuple[Move, ...]:
        """`terms` are the readings of `statements`, and then of `values`."""
        count = len(self.statements)

        def reading(number: Term) -> Term:
            place = int(number.value or 0)
            return terms[place if place >= 0 else count + ~place]

        return tuple(move.map(reading) for move in self._moves)

    def _statement(self, text: str) -> Term:
        given = _GIVEN.fullmatch(text)
        if given and not 1 <= int(given[1]) <= len(self._assumed):
            raise InputError(f"there is no {text}: the claim has {len(self._assumed)} hypotheses")
        self.statements.append(self._assumed[int(given[1]) - 1] if given else parse_statement(text))
        return num(len(self.statements) - 1)

    def _value(self, text: str) -> Term:
        self.values.append(parse(text))
        return num(-len(self.values))

    def _assigning(self, kind: Kind, text: str, values: str, label: str = "") -> Move:
        written = assignments(values)
        return Move(kind, text, label, names=tuple(written), values=tuple(map(self._value, written.values())))

    def _step(self, text: str) -> Move:
        labelled = _LABEL.fullmatch(text)
        label, rest = (labelled[1], labelled[2].strip()) if labelled else ("", text)
        head, *cited = _FROM.split(rest, maxsplit=1)
        grounds = (
            tuple(self._ground(part.strip()) for part in cited[0].split(";") if part.strip() != "algebra")
            if cited
            else None
        )
        word = _WORD.fullmatch(head)
        if head == "suppose":
            move = Move("suppose", text)
        elif word and word[1] in _ASSIGNING:
            move = self._assigning(_ASSIGNING[word[1]], text, word[2])
        elif word and word[1] in ("take", "obtain"):
            move = Move("take" if word[1] == "take" else "obtain", text, names=_names(word[2]))
        else:
            move = Move("have", text, statement=None if head == "goal" else self._statement(head))
        if move.kind == "obtain" and not grounds:
            raise InputError(f"say what gives the value, as in 'obtain T from given 2': {text!r}")
        self._labels.add(label)
        return replace(move, label=label, grounds=grounds)

    def _ground(self, text: str) -> Move:
        word, citation = _WORD.fullmatch(text), _CITATION.fullmatch(text)
        if text == "induction":
            return Move("induction", text)
        if each := _EACH.fullmatch(text):
            return Move("each", text, values=tuple(map(self._value, each.groups())))
        if word and word[1] == "choose":
            return self._assigning("choose", text, word[2])
        if text.startswith("cases "):
            return Move("cases", text, statement=self._statement(text.removeprefix("cases ")))
        if not citation:
            raise InputError(f"a ground is 'given 2', 'LABEL', 'LABEL at x, y' or 'LEMMA with x = ...', not {text!r}")
        name, joint, rest = citation.groups()
        is_given = bool(_GIVEN.fullmatch(name))
        if not is_given and name not in self._labels and joint != "at":
            return self._assigning("lemma", text, rest, name) if rest else Move("lemma", text, name)
        if not is_given and name not in self._labels:
            raise InputError(f"no earlier step has the label {name!r}{did_you_mean(name, sorted(self._labels))}")
        if joint == "with":
            raise InputError(f"give a fact its values in the order of its quantifiers, as in '{name} at x, y'")
        values = tuple(map(self._value, _items(rest))) if rest else ()
        return Move("fact", text, name, self._statement(name) if is_given else None, values=values)
