"""The items of a `% check:` comment."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import cast, get_args

from ...errors import InputError, did_you_mean
from ...formula.declarations import Declared, read_glossary
from ...formula.syntax import SORT_WORDS, parse, parse_statement
from ...formula.syntax import Node as Tree
from ...formula.vocabulary import FUNCTION_NAMES
from ...terms.claim import Expectation
from ..syntax.displays import Comment
from ..syntax.layout_grammar import formula_row
from ..syntax.nodes import Row, has_relation
from ..syntax.preprocessor import expand_text
from ..syntax.tokens import NOT_UTF_8, REPLACED_BYTE, Token
from .assumptions import Formula, Setting
from .names import RESERVED, identity
from .reach import is_variable
from .values import named, rewritten

_DECLARATIONS = ("constant", *SORT_WORDS)
_KEYWORDS = (*_DECLARATIONS, "let", "use", "by", "skip", "expect")
_PLURALS = {f"{word}s": word for word in _DECLARATIONS} | {"matrices": "matrix"}
_SORT = re.compile(rf"((?:(?:{'|'.join((*_PLURALS, *SORT_WORDS))})(?:\s*\([\w, ]*\)\s*|\s+))+)(?=\S)")
_AFTER_A_COMMA = re.compile(r", *([^,]*(?:[<>≤≥]|\\[lg]eq?\b|\\in\b).*)")
_DOLLARS = re.compile(r"\$([^$]*)\$")
_PLACEHOLDER = "latex_formula_"


@dataclass(frozen=True)
class Use:
    label: str
    values: dict[str, Formula]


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
            self._let(rest, comment)
        elif word == "for" and re.fullmatch(r"all [^<>=]*", rest) and " in " not in rest:
            self.setting.general |= {_name(text, comment) for text in _listed(rest.removeprefix("all"))}
        elif word == "use":
            self.uses.append(_use(rest, comment))
        elif word == "constant":
            for text in _listed(rest):
                written, _, parameters = text.replace("$", "").rstrip(")").partition("(")
                name, names = _name(written, comment), [_name(part, comment) for part in _listed(parameters)]
                self.setting.constants[name], self.declared_by[name] = names, comment
        elif sort := _SORT.match(item):
            words = re.sub(r"[a-z]+(?=[\s(])", lambda found: _PLURALS.get(found[0], found[0]), sort[1])
            declared = read_glossary([f"{words} {_PLACEHOLDER}"]).symbols[_PLACEHOLDER]
            for text in _listed(item[sort.end() :]):
                self._declare(declared, text, comment)
        elif re.match(r"(?!not )[a-z]{3,} +(?!in |not )[A-Za-z$\\]", item) and (hint := did_you_mean(word, _KEYWORDS)):
            raise InputError(f"unknown item {word!r}{hint}")
        else:
            self._hypothesis(item, comment)

    def _declare(self, declared: Declared, text: str, comment: Comment) -> None:
        if "sequence" in declared.words and (indexed := re.fullmatch(r"(.+)\^\{?\\?\w+\}?", text.replace("$", ""))):
            text = indexed[1]
            self.setting.indexed_above.add(_name(text, comment))
        if declared.words == {"integer"}:
            self.setting.integers.add(_name(text, comment))
        else:
            self.setting.declare(_name(text, comment), declared)

    def _let(self, text: str, comment: Comment) -> None:
        written, value = _assignment(text)
        if applied := re.fullmatch(r"\$?([^$(\[]+)\$?([(\[])(.*)[)\]]\$?", written):
            name, parameters = _name(applied[1], comment), [named(_name(part, comment)) for part in _listed(applied[3])]
            self.setting.heads[name] = Tree("call" if applied[2] == "(" else "bracket", (named(name), *parameters))
        else:
            name = _name(written, comment)
        self.setting.lets[name] = _term(value, comment)

    def _hypothesis(self, item: str, comment: Comment) -> None:
        parts = re.split(r",? +and +", item) if "\\text" not in item else [item]
        is_all_latex = all(_DOLLARS.fullmatch(part) for part in parts)
        if not is_all_latex and "\\" not in _DOLLARS.sub("", item):
            try:
                formula = _formula(item, comment, parse_statement)
                if _has_words(item) or not _may_be_a_product(formula.tree):
                    self.setting.formulas.append(replace(formula, is_standing=comment.is_for_all))
                    return
            except InputError:
                # `2x >= 0` and `|x| < 1` need no dollars; a word would turn into a product of its letters.
                if any(_has_words(part) and not _is_latex(part) for part in parts if len(parts) == 1):
                    raise
        if len(parts) > 1:
            for part in parts:
                self._hypothesis(part, comment)
            return
        row, known = _row(item, comment), len(self.setting.comparisons)
        if not has_relation(row):
            raise InputError("it states no relation")
        self.setting.add(row)
        if comment.is_for_all:
            self.setting.standing += self.setting.comparisons[known:]
            del self.setting.comparisons[known:]


@lru_cache(maxsize=4096)
def setting_of(item: str) -> Setting:
    """What an item without the author's macros says. The result is shared, so it must not be changed."""
    directions = Directions()
    directions.obey(Comment(Token(f"% check: {item}"), {}))
    return directions.setting


def _is_latex(text: str) -> bool:
    return "$" in text or "\\" in text


def _has_words(text: str) -> bool:
    return bool(re.search(r"[A-Za-z]{2}|[*!=]=|\*|\[", _DOLLARS.sub("", text)))


def _may_be_a_product(tree: Tree) -> bool:
    """Whether `a(b + c)` is a call is for the display to settle."""
    return any(node.kind == "call" and node.args[0].text not in FUNCTION_NAMES for node in tree.walk())


def _letter(name: str, comment: Comment) -> str:
    """`eps` is the letter that the author's `\\eps` stands for."""
    macro = comment.macros.get(f"\\{name}") if len(name) > 1 and name not in FUNCTION_NAMES else None
    if macro and macro.fault and any(not version.parameters for version in macro.versions):
        _row(f"\\{name}", comment)  # It may stand for a letter, so this is refused with the cause.
    if macro and not macro.parameters:
        with suppress(InputError):
            row = _row(f"\\{name}", comment)
            if is_variable(row) and "\\mathbb" not in row[0].marks and name not in ("Id", "Ones"):
                return identity(row[0])
    return name


def _formula(text: str, comment: Comment, read: Callable[[str], Tree] = parse) -> Formula:
    rows: dict[str, Row] = {}

    def placeholder(match: re.Match[str]) -> str:
        rows[name := f"{_PLACEHOLDER}{len(rows)}"] = _row(match[0], comment)
        return f" {name} "

    def letter(tree: Tree) -> Tree | None:
        return tree.like("name", *tree.args, text=_letter(tree.text, comment)) if tree.kind == "name" else None

    return Formula(rewritten(read(_DOLLARS.sub(placeholder, text)), letter), rows)


def _term(text: str, comment: Comment) -> Formula:
    return _formula(f"${text.replace('$', ' ')}$" if "\\" in _DOLLARS.sub("", text) else text, comment)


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
    elif (tree := _formula(text, comment).tree).kind == "name" and not tree.args and tree.text != "oo":
        return f"{tree.text}_" if tree.text in RESERVED else tree.text
    raise InputError(f"{text!r} is not one letter's name; separate names with commas")


def _assignment(text: str) -> tuple[str, str]:
    name, sign, value = text.partition("=")
    if not sign:
        raise InputError("write NAME = VALUE")
    return name.rstrip(": "), value.strip()


def _use(text: str, comment: Comment) -> Use:
    label, _, assignments = text.partition(" with ")
    pairs = [_assignment(part) for part in _listed(assignments.replace(" and ", ","))]
    values = {_name(name, comment): _term(value, comment) for name, value in pairs}
    return Use(re.sub(r"\\[a-z]*ref\{(.*)\}", r"\1", label.strip()), values)
