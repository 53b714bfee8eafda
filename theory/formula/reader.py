"""The formula reader: a grammar, so that no formula is ever run as code."""

import re
import unicodedata
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from typing import Any

from gmpy2 import mpz
from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken

from ..errors import InputError
from ..terms.relation import Relation
from ..terms.term import OO, PI, E, Term, add, all_subterms, call, div, is_infinite, mul, neg, num, power, sym
from .vocabulary import FUNCTION_NAMES, Argument, applied

MAX_LENGTH = 100_000
MAX_DEPTH = 100
MAX_DIGITS = 10_000
MAX_SIZE = 200_000

_GRAMMAR = r"""
statement: chain (_AND chain)*
chain: sum (RELATION sum)+
?sum: signed ((PLUS | MINUS) signed)*
?signed: product | (PLUS | MINUS) signed -> sign
?product: factor ((TIMES | OVER) operand)*
?operand: factor | (PLUS | MINUS) operand -> sign
?factor: atom | atom _POWER operand -> power
?atom: NUMBER -> number
     | NAME -> name
     | NAME "(" argument ("," argument)* ")" -> call
     | "(" sum ")"
     | atom FACTORIAL -> factorial
?argument: sum | "(" sum ("," sum)+ ")" -> limits

RELATION: /<=|>=|==|!=|<~|>~|[<>=≤≥≦≧⩽⩾≠≲≳]/
_AND.2: /and\b/
_POWER.2: "^" | "**"
FACTORIAL: /!(?!=)/
PLUS: "+"
MINUS: /[-−–]/
TIMES: /[*×·⋅]/
OVER: /[\/÷]/
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+−]?[0-9]+)?/
NAME: /∞|[A-Za-zΑ-ωϑϕϵµℓ][A-Za-z0-9_Α-ωϑϕϵµℓ]*/
%ignore /[\s\ufeff\u200b]+/
"""
_RELATIONS = {
    "=": "==", "≤": "<=", "≦": "<=", "⩽": "<=", "≥": ">=", "≧": ">=", "⩾": ">=", "≠": "!=", "≲": "<~", "≳": ">~",
}  # fmt: skip
_HINTS = dict.fromkeys(("for", "if", "where", "when"), "hypotheses go in --given, or under the key given") | {
    ",": "join whole relations with 'and', and write numbers without commas",
    "in": "write a range as 0 <= x <= 1",
}
_CONSTANTS = {"pi": PI, "E": E, "e": E, "oo": OO, "∞": OO}


def latin_name(name: str) -> str:
    """A name with its Greek letters spelt out, so that `β` and `beta` are one variable."""

    def spelt(letter: str) -> str:
        words = unicodedata.name(letter, "").split()
        if not words or words[0] != "GREEK":
            return letter
        word = words[-1].lower().replace("lamda", "lambda")
        return word.capitalize() if "CAPITAL" in words else word

    name = name.replace("ℓ", "ell")  # NFKC would make it a plain l.
    return name if name.isascii() else "".join(map(spelt, unicodedata.normalize("NFKC", name)))


def _error(cause: str, token: Token) -> InputError:
    return InputError(cause, column=token.start_pos)


def _within_limits(term: Term, token: Token) -> Term:
    if term.depth > MAX_DEPTH:
        raise _error(f"the formula is nested more than {MAX_DEPTH} deep", token)
    if term.size > MAX_SIZE:
        raise _error(f"the formula expands to more than {MAX_SIZE:,} operations", token)
    return term


class _Builder(Transformer[Token, Any]):
    def statement(self, chains: list[list[Relation]]) -> tuple[Relation, ...]:
        return tuple(relation for chain in chains for relation in chain)

    def chain(self, items: list[Any]) -> list[Relation]:
        sides = items[::2]
        tokens: list[Token] = items[1::2]
        if len(tokens) > 1 and (unequal := [token for token in tokens if str(token) in ("!=", "≠")]):
            raise _error("'!=' cannot be part of a chain; join the relations with 'and'", unequal[0])
        return [
            Relation(lhs, _RELATIONS.get(token, str(token)), rhs)
            for lhs, token, rhs in zip(sides, tokens, sides[1:], strict=False)
        ]

    def sum(self, items: list[Any]) -> Term:
        return add(items[0], *(self.sign(items[i : i + 2]) for i in range(1, len(items), 2)))

    def sign(self, items: list[Any]) -> Term:
        return items[1] if items[0].type == "PLUS" else neg(items[1])

    def product(self, items: list[Any]) -> Term:
        factors = [items[0]]
        for token, operand in zip(items[1::2], items[2::2], strict=True):
            if token.type == "TIMES":
                factors.append(operand)
            else:
                factors = [_within_limits(div(mul(*factors), operand), token)]
        return mul(*factors)

    def power(self, items: list[Term]) -> Term:
        return power(*items)

    def factorial(self, items: list[Any]) -> Term:
        if items[0].op == "factorial":
            raise _error("'!!' is ambiguous; write factorial(factorial(n)) or a Product", items[1])
        return call("factorial", items[0])

    def number(self, items: list[Token]) -> Term:
        mantissa, _, exponent = items[0].lower().replace("−", "-").partition("e")
        whole, _, decimals = mantissa.partition(".")
        if len(mantissa) > MAX_DIGITS or len(exponent) > 9 or abs(int(exponent or 0)) > MAX_DIGITS:
            raise _error(f"a number may have at most {MAX_DIGITS:,} digits; write it as a power", items[0])
        return num(int(mpz(whole + decimals, 10)) * Fraction(10) ** (int(exponent or 0) - len(decimals)))

    def name(self, items: list[Token]) -> Term:
        name = latin_name(str(items[0]))
        return _CONSTANTS.get(name) or sym(name)

    def limits(self, items: list[Term]) -> tuple[Term, ...]:
        return tuple(items)

    def call(self, items: list[Any]) -> Term:
        arguments: list[Argument] = items[1:]
        try:
            return _within_limits(applied(latin_name(str(items[0])), arguments), items[0])
        except InputError as error:
            raise _error(error.cause, items[0]) from None


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", lexer="basic", start=["statement", "sum"], transformer=_Builder())


def _check_brackets(text: str) -> None:
    opened: list[int] = []
    for bracket in re.finditer(r"[()]", text):
        if bracket.group() == "(":
            opened.append(bracket.start())
            if len(opened) > MAX_DEPTH:
                raise InputError(f"the formula is nested more than {MAX_DEPTH} deep", column=bracket.start())
        elif not opened:
            raise InputError("this ')' closes nothing", column=bracket.start())
        else:
            opened.pop()
    if opened:
        raise InputError("this '(' is never closed", column=opened[-1])


def _syntax_error(error: UnexpectedToken, text: str) -> InputError:
    token = error.token
    if token.type == "$END":
        wanted = "an expression" if "NUMBER" in error.expected else "a relation such as '<=' and another side"
        return InputError(f"the formula ends early: expected {wanted}", column=len(text.rstrip()))
    if str(token) in _HINTS and "NUMBER" not in error.expected:
        return _error(f"unexpected {str(token)!r}; {_HINTS[str(token)]}", token)
    if text[: token.end_pos].endswith(("=>", "=<")):
        return _error(f"write {token}= with the = last", token)
    if token.type in ("NAME", "NUMBER", "LPAR") and "NUMBER" not in error.expected:
        before = re.search(r"\w*$", text[: token.start_pos].rstrip()[-20:])
        if before and before.group() in FUNCTION_NAMES:
            return _error(f"write {before.group()}(...) with brackets", token)
        return _error(f"an operator is missing before {str(token)!r}; write products with '*'", token)
    return _error(f"unexpected {str(token)!r}", token)


def _parse(text: str, start: str) -> Any:
    if len(text) > MAX_LENGTH:
        raise InputError(f"the formula is longer than {MAX_LENGTH:,} characters")
    if not text.strip():
        raise InputError("the formula is empty")
    try:
        _check_brackets(text)
        return _parser().parse(text, start=start)
    except UnexpectedCharacters as error:
        hints = {"|": "; write abs(...)", "\\": "; LaTeX belongs in a .tex file", "²": "; write ^2", "³": "; write ^3"}
        hint = "; use round brackets" if error.char in "[]{}" else hints.get(error.char, "")
        failure = InputError(f"unexpected character {error.char!r}{hint}", column=error.pos_in_stream)
    except UnexpectedToken as error:
        failure = _syntax_error(error, text)
    except InputError as error:
        failure = error
    raise InputError(failure.cause, text=text, column=failure.column)


def _misplaced_infinities(term: Term) -> Iterator[Term]:
    for node in all_subterms(term):
        ordinary = node.args[:1] if node.op in ("Sum", "Product", "Integral") else node.args
        if not is_infinite(node):
            yield from filter(is_infinite, ordinary)


def check_term(term: Term) -> Term:
    """Refuse a term that is past the limits or that does arithmetic with `oo`."""
    if term.depth > MAX_DEPTH or term.size > MAX_SIZE:
        raise InputError(f"the formula is nested more than {MAX_DEPTH} deep or has over {MAX_SIZE:,} operations")
    if any(_misplaced_infinities(term)):
        raise InputError("oo may only be a limit of a sum, product or integral, or a whole side as in 'x < oo'")
    return term


def check_relation(relation: Relation) -> Relation:
    """As `check_term`. An infinite side may only say that the other side is finite."""
    small, large = map(check_term, relation.sides)
    finiteness = relation.op in ("<", "<=", ">", ">=") and is_infinite(small) != is_infinite(large)
    if (is_infinite(small) or is_infinite(large)) and not (finiteness and OO in (large, neg(small))):
        raise InputError("a comparison with oo can only state finiteness, as in 'x < oo' or 'x > -oo'")
    return relation


def read_term(text: str) -> Term:
    return check_term(_parse(text, "sum"))


def read_relations(text: str) -> tuple[Relation, ...]:
    """The links of a chain. The operators `<~` and `>~` are kept for `claim.make_claim` to resolve."""
    return tuple(map(check_relation, _parse(text, "statement")))


def read_relation(text: str) -> Relation:
    """One plain relation."""
    relation, *others = read_relations(text)
    if others or "~" in relation.op:
        raise InputError(f"expected one plain relation, not {text!r}")
    return relation
