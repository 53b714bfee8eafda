"""The grammar of a formula's layout: groups, brackets, scripts and the arguments of commands.

What juxtaposition means depends on declarations, so that is left to `expression`.
"""

import re
from dataclasses import replace
from functools import cache
from typing import Any

import lark

from ...errors import InputError
from .cleaning import cleaned
from .nodes import Node, Row, check_depth, latex, split, tokens_of
from .rows import finished, is_layout, ungrouped
from .symbols import ACCENTS, BRACKETS, FONT_SWITCHES, FONTS, GREEK
from .tokens import Token

_GRAMMAR = """
row: item*
?item: atom | item SCRIPT argument -> script | item PRIME -> prime
?atom: argument | OPEN row CLOSE -> bracket
?argument: SIGN -> sign
         | _BEGIN row _END -> group
         | UNARY argument -> command
         | BINARY argument argument -> command
         | ROOT argument -> command
         | ROOT OPEN row CLOSE argument -> root
%declare SIGN SCRIPT PRIME OPEN CLOSE UNARY BINARY ROOT _BEGIN _END
"""
_STATES_PER_LEVEL = 4
_TERMINALS = {
    "{": "_BEGIN", "}": "_END", "^": "SCRIPT", "_": "SCRIPT", "'": "PRIME", "\\sqrt": "ROOT",
    "\\frac": "BINARY", "\\binom": "BINARY",
    **dict.fromkeys([*ACCENTS, *FONTS, "\\underbraced", "\\substack"], "UNARY"),
    **dict.fromkeys(BRACKETS, "OPEN"), **dict.fromkeys(BRACKETS.values(), "CLOSE"),
}  # fmt: skip
_SAME_IN_BOLD = ("\\nabla", "\\partial", "\\top", "\\prime")


def _marked(mark: str, row: Row) -> Node:
    if mark == "\\mathbf" and len(row) == 1 and row[0].is_sign(*_SAME_IN_BOLD):
        return row[0]
    if len(row) > 1 and all(node.kind == "letter" and not node.has_scripts for node in row) and mark in FONTS:
        if row[-1].text.islower() and row[0].text.isupper():
            return Node("word", "".join(node.stem for node in row), companions=tokens_of(row))
    elif (
        len(row) == 1
        and (row[0].is_name or (row[0].text in ("0", "1") and mark in FONTS))
        and (mark in FONTS or not row[0].sup)
    ):
        return replace(row[0], kind="word" if row[0].kind == "word" else "letter", marks=(*row[0].marks, mark))
    return Node("command", mark, (row,))


def _primed(node: Node, prime: Token) -> Node:
    return replace(node, primes=node.primes + 1, companions=(*node.companions, prime))


class _Builder(lark.Transformer[lark.Token, Any]):
    def row(self, items: list[Node]) -> Row:
        return tuple(items)

    def sign(self, items: list[Any]) -> Node:
        token: Token = items[0].value
        text = token.text
        if wrapped := re.fullmatch(r"\\(mathrm|text)\{(.*)\}", text, re.DOTALL):
            if text == "\\mathrm{e}":
                return Node("letter", "e", token=token)
            return Node("word" if wrapped[1] == "mathrm" else "text", wrapped[2], token=token)
        if text == "\\times":  # Only between vectors does it differ, and there its token tells.
            return Node("sign", "\\cdot", token=token)
        if text in GREEK or re.fullmatch("[A-Za-z]", text):
            return Node("letter", text, token=token)
        return Node("number" if re.fullmatch("[0-9]", text) else "sign", text, token=token)

    def bracket(self, items: list[Any]) -> Node:
        opening, row, closing = items
        bracket = Node("bracket", opening.value.text, (finished(row),), closing.value.text, token=opening.value)
        return replace(bracket, companions=(closing.value,))

    def group(self, items: list[Row]) -> Node:
        row = items[0]
        if row and (font := FONT_SWITCHES.get(row[0].text)):
            switch, rest = row[0].token, finished(row[1:])
            if font != "\\mathrm":
                row = (_marked(font, rest),)
            elif all(node.kind == "letter" and not node.has_scripts for node in rest):
                word = Node("word", "".join(node.stem for node in rest), companions=tokens_of(rest))
                row = (word,) if latex(rest) != "e" else rest
            row = (replace(row[0], companions=(switch, *row[0].companions)), *row[1:])
        for infix, command in (("\\over", "\\frac"), ("\\choose", "\\binom")):
            if len(parts := split(row, [infix])) == 2:
                row = (Node("command", command, tuple(map(finished, parts))),)
        opened = tuple(ungrouped(row))
        return Node("group", "", (opened if any(map(is_layout, opened)) else finished(opened),))

    def command(self, items: list[Any]) -> Node:
        token, rows = items[0].value, tuple(finished((node,)) for node in items[1:])
        if token.text == "\\substack" and items[1].kind == "group":  # Its lines are a list of conditions.
            rows = (finished(tuple(Node("sign", ",") if node.is_sign("\\\\") else node for node in items[1].inside)),)
        if token.text in ACCENTS or token.text in FONTS:
            marked = _marked(token.text, rows[0])
            return replace(marked, token=token, companions=marked.own_tokens)
        return Node("command", token.text, rows, token=token)

    def root(self, items: list[Any]) -> Node:
        return Node("command", "\\sqrt", (finished((items[4],)), finished(items[2])), token=items[0].value)

    def script(self, items: list[Any]) -> Node:
        slot, row = "sub" if items[1].value.text == "_" else "sup", finished((items[2],))
        node = self._base(items[0], slot)
        while slot == "sup" and row and row[0].is_sign("\\prime"):
            node, row = _primed(node, row[0].token), row[1:]
        if getattr(node, slot):
            raise InputError(f"{latex((node,))} has a second {'subscript' if slot == 'sub' else 'superscript'}")
        return replace(node, **{slot: row})

    def prime(self, items: list[Any]) -> Node:
        return _primed(self._base(items[0], "sup"), items[1].value)

    def _base(self, node: Node, slot: str) -> Node:
        """What a script attaches to: `{x_1}^2` is `x_1^2`, and `{x^2}^3` is `(x^2)^3`."""
        if node.kind != "group" or node.has_scripts or len(node.inside) != 1:
            return node
        return Node("bracket", "(", node.rows, ")") if getattr(node.inside[0], slot) else node.inside[0]


@cache
def _parser() -> lark.Lark:
    return lark.Lark(_GRAMMAR, parser="lalr", lexer="basic", start="row", transformer=_Builder())


def laid_out(tokens: list[Token]) -> Row:
    """The nodes of a display's cleaned tokens, with its line breaks, alignment marks and labels still among them."""
    parser = _parser().parse_interactive()
    token = Token(" ")
    try:
        for token in tokens:
            terminal = lark.Token(_TERMINALS.get(token.text, "SIGN"), token.text)
            terminal.value = token
            parser.feed_token(terminal)
            check_depth(len(parser.parser_state.state_stack) // _STATES_PER_LEVEL, token.place)
        return parser.feed_eof()
    except lark.UnexpectedToken as error:
        if error.token.type == "$END":
            raise InputError("a bracket or brace is never closed, or an argument is missing", token.place) from None
        raise InputError(f"unexpected '{token.text}': check the brackets and braces before it", token.place) from None


def plain_row(tokens: list[Token]) -> Row:
    """A formula that is no display, and so has no step for an annotation to bear on."""
    kept, annotations = cleaned(tokens)
    if annotations:
        raise InputError(f"{annotations[0].command} is read only in the formula of a display; leave it out here")
    return laid_out(kept)


def formula_row(tokens: list[Token]) -> Row:
    return finished(plain_row(tokens))
