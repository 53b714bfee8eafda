"""The items of a `% check:` comment."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import cast, get_args

from ....theory.errors import InputError, did_you_mean
from ....theory.formula.ambiguities import read_comparisons, read_formula
from ....theory.latex.reading.assumptions import Setting
from ....theory.latex.reading.names import identity
from ....theory.latex.reading.reach import is_variable
from ....theory.latex.reading.steps import plain_term
from ....theory.latex.reading.usage import INDEXED_ABOVE, Role
from ....theory.latex.syntax.displays import Comment
from ....theory.latex.syntax.layout_grammar import formula_row
from ....theory.latex.syntax.nodes import Row, has_relation
from ....theory.latex.syntax.preprocessor import expand_text
from ....theory.latex.syntax.tokens import NOT_UTF_8, REPLACED_BYTE
from ....theory.terms.claim import Expectation
from ....theory.terms.term import Term, substitute, sym

_DECLARATIONS = ("integer", "constant", *get_args(Role))
_KEYWORDS = (*_DECLARATIONS, "let", "use", "by", "skip", "expect")
_PLURALS = {f"{word}s": word for word in _DECLARATIONS} | {"matrices": "matrix"}
_AFTER_A_COMMA = re.compile(r", *([^,]*(?:[<>≤≥]|\\[lg]eq?\b|\\in\b).*)")


@dataclass(frozen=True)
class Use:
    label: str
    values: dict[str, Term]


@dataclass
class Directions:
    """What the comments on a step say, outermost first."""

    setting: Setting = field(default_factory=Setting)
    declared_by: dict[str, Comment] = field(default_factory=dict)  # For each constant.
    uses: list[Use] = field(default_factory=list)
    by: str = ""
    skip: bool = False
    expect: Expectation = "holds"

    def obey(self, comment: Comment) -> None:
        self.skip = False  # What has a comment of its own is not left out by a wider one.
        for item in re.findall(r"(?:\$[^$]*\$|\\.|[^;])+", comment.text):
            try:
                if item.strip():
                    self._item(item.strip(), comment)
            except InputError as error:
                cause = f"in the comment, {item.strip()!r}: {error.cause}"
                raise InputError(cause, comment.token.place) from None

    def _item(self, item: str, comment: Comment) -> None:
        word, rest = (*item.split(maxsplit=1), "")[:2]
        word = _PLURALS.get(word, word)
        if word in _KEYWORDS and word != "skip" and not rest:
            raise InputError(f"something must follow '{word}'")
        if REPLACED_BYTE in item and word not in ("by", "skip"):
            raise InputError(NOT_UTF_8)
        if word == "skip":
            self.skip = True
        elif word == "by":
            self.by = rest
            if condition := _AFTER_A_COMMA.search(rest):
                self.setting.unread.append(f"'{condition[1]}', which has no ; before it,")
        elif word == "expect":
            if rest not in get_args(Expectation):
                raise InputError("write 'expect fails' or 'expect holds'")
            self.expect = cast(Expectation, rest)
        elif word == "let":
            name, value = _assignment(rest, comment)
            self.setting.lets[name] = _row(value, comment) if _is_latex(value) else _term(value, comment)
        elif word == "use":
            self.uses.append(_use(rest, comment))
        elif word in _DECLARATIONS:
            for text in _listed(rest):
                self._declare(word, text, comment)
        elif re.match(r"[a-z]{3,} +[A-Za-z$\\]", item) and (hint := did_you_mean(word, _KEYWORDS)):
            raise InputError(f"unknown item {word!r}{hint}")
        else:
            for part in re.split(r",? +and +", item) if "\\text" not in item else [item]:
                self._hypothesis(part, comment)

    def _declare(self, word: str, text: str, comment: Comment) -> None:
        if word == "constant":
            written, _, parameters = text.replace("$", "").rstrip(")").partition("(")
            name, names = _name(written, comment), [_name(part, comment) for part in _listed(parameters)]
            self.setting.constants[name], self.declared_by[name] = names, comment
        elif word == "sequence" and (indexed := re.fullmatch(r"(.+)\^\{?\\?\w+\}?", text.replace("$", ""))):
            name = _name(indexed[1], comment)
            self.setting.roles |= {name: "sequence", name + INDEXED_ABOVE: "sequence"}
        elif word == "integer":
            self.setting.integers.add(_name(text, comment))
        else:
            self.setting.roles[_name(text, comment)] = cast(Role, word)

    def _hypothesis(self, item: str, comment: Comment) -> None:
        if not _is_latex(item):
            try:
                links = read_comparisons(item, _letters(comment))
                self.setting.given += [link.substitute(_macro_letters(link.free, comment)) for link in links]
                return
            except InputError:
                # `f(x) >= 0` and `|x| < 1` need no dollars; a word would turn into a product of its letters.
                if re.search(r"[A-Za-z]{2}|[*!=]=|\*\*", item):
                    raise
        row, known = _row(item, comment), len(self.setting.comparisons)
        if not has_relation(row):
            raise InputError("it states no relation")
        self.setting.add(row)
        if comment.is_for_all:
            self.setting.standing += self.setting.comparisons[known:]
            del self.setting.comparisons[known:]


def _is_latex(text: str) -> bool:
    return "$" in text or "\\" in text


def _letters(comment: Comment) -> list[str]:
    """The names that it uses as variables. In a manuscript gamma is a letter, and the function is Gamma."""
    return ["gamma", *re.findall(r"(?<!\\)\b[a-z]+\b(?= *[-+*/^<>=])", comment.text)]


def _macro_letters(names: Iterable[str], comment: Comment) -> dict[str, Term]:
    """`eps` is the letter that the author's `\\eps` stands for."""
    found: dict[str, Term] = {}
    for name in names:
        macro = comment.macros.get(f"\\{name}") if len(name) > 1 else None
        if macro and macro.fault and any(not version.parameters for version in macro.versions):
            _row(f"\\{name}", comment)  # It may stand for a letter, so this is refused with the cause.
        if macro and not macro.parameters:
            with suppress(InputError):
                row = _row(f"\\{name}", comment)
                if is_variable(row):
                    found[name] = sym(identity(row[0]))
    return found


def _term(text: str, comment: Comment) -> Term:
    term = read_formula(text, _letters(comment))
    return substitute(term, _macro_letters(term.free, comment))


def _row(text: str, comment: Comment) -> Row:
    prose = " ".join(text.split("$")[::2])
    if word := re.search(r"(?<!\S)(or|for|if|in|is|when|where|with|all|even|odd)(?!\S)", re.sub(r"\{.*\}", "", prose)):
        raise InputError(f"the word '{word[1]}' is not read; state each hypothesis as a relation, with ; between them")
    return formula_row(expand_text(text.replace("$", " "), comment.macros, comment.token))


def _listed(text: str) -> list[str]:
    """Split at the commas outside brackets."""
    parts, depth = [""], 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if character == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts if part.strip()]


def _name(text: str, comment: Comment) -> str:
    if _is_latex(text) or "{" in text:
        row = _row(text, comment)
        if len(row) == 1 and row[0].is_name:
            return identity(row[0])
    elif (term := _term(text, comment)).op in ("sym", "pi", "E"):
        return term.name or text.strip() + "_"
    raise InputError(f"{text!r} is not one letter's name; separate names with commas")


def _assignment(text: str, comment: Comment) -> tuple[str, str]:
    name, sign, value = text.partition("=")
    if not sign:
        raise InputError("write NAME = VALUE")
    return _name(name.rstrip(": "), comment), value.strip()


def _use(text: str, comment: Comment) -> Use:
    label, _, assignments = text.partition(" with ")
    pairs = [_assignment(part, comment) for part in _listed(assignments.replace(" and ", ","))]
    values = {
        name: plain_term(_row(value, comment)) if _is_latex(value) else _term(value, comment) for name, value in pairs
    }
    return Use(re.sub(r"\\[a-z]*ref\{(.*)\}", r"\1", label.strip()), values)
