"""The grammar of formulas: from text to a tree that says nothing yet of what names mean. Nothing is run as code."""

import re
import unicodedata
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple, NoReturn

from gmpy2 import mpz

from ..errors import InputError
from .suggestions import character_hint, token_hint

MAX_LENGTH = 100_000
MAX_DEPTH = 100
MAX_DIGITS = 10_000
_MAX_TREE_DEPTH = 150  # Brackets and signs count here, and not in the term.

_LETTER = "A-Za-zΑ-ωϑϕϵµℓ"
_TOKENS = re.compile(
    r"(?P<space>[\s\ufeff\u200b]+)"
    r"|(?P<number>(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)"
    rf"|(?P<name>∞|[{_LETTER}][{_LETTER}0-9_]*)"
    r"|(?P<relation><=|>=|==|!=|<~|>~|[<>=≤≥≦≧⩽⩾≠≲≳⪯⪰≺≻])"
    r"|(?P<sign>\.\.|->|\*\*|[-−–+*×·⋅/÷^!,|:()\[\]{}∈])"
    r"|(?P<unknown>.)",
    re.DOTALL,
)
_SPELLINGS = {
    "=": "==", "≤": "<=", "≦": "<=", "⩽": "<=", "⪯": "<=", "≥": ">=", "≧": ">=", "⩾": ">=", "⪰": ">=",
    "≺": "<", "≻": ">", "≠": "!=", "≲": "<~", "≳": ">~", "**": "^", "−": "-", "–": "-",
    "×": "*", "·": "*", "⋅": "*", "÷": "/", "∞": "oo",
}  # fmt: skip
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
SORT_WORDS = ("sequence", "random", "set", "function", "vector", "matrix", "event", "filtration", "integer", "real")
# Each is a word of the grammar only where a variable cannot stand.
_KEYWORDS = ("and", "or", "implies", "iff", "for", "in", "with")
_IFF, _IMPLIES, _OR, _AND, _NOT, _RELATION, _SUM, _PRODUCT, _POWER = range(9)
_CONNECTIVES = {"iff": _IFF, "implies": _IMPLIES, "or": _OR, "and": _AND}


class Token(NamedTuple):
    kind: str  # number, name, relation, end, or a sign itself
    text: str
    column: int


@dataclass(eq=False)
class Node:
    """One part of a formula. Other readers may build these too, and have them sorted by `elaborator`.

    | kind | text | args |
    |---|---|---|
    | number, name | as written, or in Latin letters | for a bound variable, perhaps its sort `word`s |
    | word | a word of a declaration | its sizes |
    | add, product, neg, over, pow, factorial | | operands; `over` marks a divisor in a product |
    | call, bracket | | what is applied or indexed, then arguments; `given` holds those after a bar |
    | chain | the relations, with spaces between | the sides |
    | not, and, or, implies, iff, in, range | | operands |
    | binder | forall, exists, function, set | body, variable, then perhaps a domain (`in`) and a condition (`with`) |
    | tuple, with, list, members | | items |
    """

    kind: str
    args: "tuple[Node, ...]" = ()
    text: str = ""
    source: str = ""
    column: int = 0
    value: Fraction | None = None
    depth: int = field(init=False)

    def __post_init__(self) -> None:
        self.depth = 1 + max((arg.depth for arg in self.args), default=0)
        if self.depth > _MAX_TREE_DEPTH:
            raise self.error(f"the formula is nested more than {MAX_DEPTH} deep")

    def error(self, cause: str) -> InputError:
        return InputError(cause, text=self.source, column=self.column if self.source else None)

    def like(self, kind: str, *args: "Node", text: str = "") -> "Node":
        """Another node at the same place."""
        return Node(kind, args, text, self.source, self.column)

    def walk(self) -> "list[Node]":
        nodes: list[Node] = [self]
        for node in nodes:
            nodes.extend(node.args)
        return nodes


def unwritten(tree: Node) -> Node:
    """Marked as made by a program, so that nothing in it is taken for a slip of the pen."""
    for node in tree.walk():
        node.source = ""
    return tree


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


class Parser:
    def __init__(self, source: str) -> None:
        if len(source) > MAX_LENGTH:
            raise InputError(f"the formula is longer than {MAX_LENGTH:,} characters")
        if not source.strip():
            raise InputError("the formula is empty")
        self.source, self._position, self._depth = source, 0, 0
        self._tokens = [self._token(match) for match in _TOKENS.finditer(source) if match.lastgroup != "space"]
        self._check_brackets()
        self._tokens += [Token("end", "", len(source.rstrip()))] * 3

    def _token(self, match: re.Match[str]) -> Token:
        kind, text = match.lastgroup or "", _SPELLINGS.get(match[0], match[0])
        if kind == "unknown":
            self.fail(f"unexpected character {text!r}{character_hint(self.source, match.start())}", match.start())
        if text == "∈":
            return Token("name", "in", match.start())
        return Token(text if kind == "sign" else kind, latin_name(text) if kind == "name" else text, match.start())

    def _check_brackets(self) -> None:
        opened: list[Token] = []
        for token in self._tokens:
            if token.kind in _CLOSERS:
                opened.append(token)
                if len(opened) > MAX_DEPTH:
                    self.fail(f"the formula is nested more than {MAX_DEPTH} deep", token.column)
            elif token.kind in _CLOSERS.values():
                if not opened:
                    self.fail(f"this {token.text!r} closes nothing", token.column)
                if _CLOSERS[(opener := opened.pop()).kind] != token.kind:
                    cause = f"this {token.text!r} does not match {opener.text!r}; write a range as 0 <= x < 1"
                    self.fail(cause, token.column)
        if opened:
            self.fail(f"this {opened[-1].text!r} is never closed", opened[-1].column)

    def fail(self, cause: str, column: int | None = None) -> NoReturn:
        raise InputError(cause, text=self.source, column=self.peek().column if column is None else column)

    def _unexpected(self, wants_operand: bool) -> NoReturn:
        token = self.peek()
        if token.kind == "end":
            self.fail("the formula ends early: expected an expression")
        self.fail(token_hint(self.source, token.column, token.kind, token.text, wants_operand))

    def peek(self, ahead: int = 0) -> Token:
        return self._tokens[self._position + ahead]

    def _next(self) -> Token:
        self._position += 1
        return self._tokens[self._position - 1]

    def skip(self, text: str) -> bool:
        found = self.peek().text == text
        self._position += found
        return found

    def expect(self, kind: str) -> Token:
        return self._next() if self.peek().kind == kind else self._unexpected(wants_operand=kind == "name")

    def _node(self, kind: str, at: Token, *args: Node, text: str = "") -> Node:
        return Node(kind, args, text, self.source, at.column)

    def whole(self) -> Node:
        node = self.proposition()
        self.expect("end")
        return node

    def proposition(self) -> Node:
        """With its trailing quantifiers, each of which governs all that precedes it."""
        node = self._expression(_IFF)
        while self.peek().text == "for" and self.peek(1).text in ("all", "some"):
            node = self._quantified(node, self._next())
        return node

    def _quantified(self, body: Node, at: Token) -> Node:
        quantifier = "forall" if self._next().text == "all" else "exists"
        variables, bounds = self._bounded_variables()
        domain = [self._node("in", at, self._set_or_range())] if not bounds and self.skip("in") else []
        conditions = [self._expression(_IFF)] if self.skip("with") else []
        if not conditions and self.peek().text in _CONNECTIVES:
            self.fail("a quantifier governs all that precedes it, so put it in brackets: (... for all x) and ...")
        for i, variable in reversed(list(enumerate(variables))):
            own = [*bounds[i : i + 1], *(conditions if variable is variables[-1] else ())]
            condition = [self._node("with", at, self._node("and", at, *own) if own[1:] else own[0])] if own else []
            body = self._node("binder", at, body, variable, *domain, *condition, text=quantifier)
        return body

    def _bounded_variables(self) -> tuple[list[Node], list[Node]]:
        """`s, t >= 1` or `0 < t <= 1`: the variables, and a relation for each if there is one."""
        if self.peek().kind != "name":
            chain = self._expression(_RELATION)
            middle = chain.args[1] if chain.kind == "chain" else chain
            if middle.kind != "name" or len(chain.text.split()) > 2:
                self.fail("name the variables, as in 'for all s, t with 1 <= s <= t'", chain.column)
            return [middle], [chain]
        variables = self.variables()
        if self.peek().kind != "relation":
            return variables, []
        relation, bound = self._next(), self._expression(_SUM)
        if self.peek().kind == "relation":
            self.fail("say which variable is meant, as in 'for all t with a <= t <= b'")
        if relation.text == "==":
            self.fail("write a range as 'for all t in 1..T'", relation.column)
        plain = (variable.like("name", text=variable.text) for variable in variables)
        return variables, [self._node("chain", relation, name, bound, text=relation.text) for name in plain]

    def variables(self) -> list[Node]:
        """Names with commas between. The words of a sort go for each name until the next such words."""
        words: list[Node] = []
        names: list[Node] = []
        while not names or (self.peek(1).kind == "name" and self.skip(",")):
            words, name = self._sort_words() or words, self.expect("name")
            names.append(self._node("name", name, *words, text=name.text))
        return names

    def _sort_words(self) -> list[Node]:
        words: list[Node] = []
        while self.peek().text in SORT_WORDS:
            start, word = self._position, self._next()
            sizes = self._sizes() if word.text in ("vector", "matrix") else []
            if self.peek().kind != "name" or self.peek().text in _KEYWORDS:
                self._position = start
                break
            words.append(self._node("word", word, *sizes, text=word.text))
        return words

    def _sizes(self) -> list[Node]:
        start, sizes = self._position, []
        while self.skip("," if sizes else "(") and self.peek().kind in ("name", "number"):
            token = self._next()
            sizes.append(self._number(token) if token.kind == "number" else self._node("name", token, text=token.text))
        if sizes and self.skip(")"):
            return sizes
        self._position = start
        return []

    def _set_or_range(self) -> Node:
        start, first = self.peek(), self._expression(_SUM)
        if not self.skip(".."):
            return first
        ends = first, self._expression(_SUM)
        for end in (end for end in ends if end.value and end.value.denominator != 1):
            raise end.error("a range a..b holds whole numbers; write an interval as 'x with a <= x <= b'")
        return self._node("range", start, *ends)

    def _expression(self, level: int) -> Node:
        """Operators that bind at least as tightly as `level`."""
        self._depth += 1
        if self._depth > 2 * _MAX_TREE_DEPTH:
            self.fail(f"the formula is nested more than {MAX_DEPTH} deep")
        node = self.operand(level)
        while True:
            token = self.peek()
            if token.kind == "^":
                self._next()
                node = self._node("pow", token, node, self._expression(_POWER))
            elif token.kind in ("*", "/") and level <= _PRODUCT:
                node = self._series("product", node, "*", "/", "over", _POWER)
            elif token.kind in ("+", "-") and level <= _SUM:
                node = self._series("add", node, "+", "-", "neg", _PRODUCT)
            elif token.kind == "relation" and level <= _RELATION and not self._is_bare_relation(node):
                node = self._chain(node)
            elif "in" in (token.text, self.peek(token.text == "not").text) and level <= _RELATION:
                negated = self.skip("not")
                node = self._node("in", self._next(), node, self._set_or_range())
                node = self._node("not", token, node) if negated else node
            elif token.kind == "name" and level <= _CONNECTIVES.get(token.text, -1):
                node = self._connected(node, token)
            else:
                self._depth -= 1
                return node

    def _is_bare_relation(self, node: Node) -> bool:
        return node.kind == "in" and self.peek(-1).kind != ")"

    def _series(self, kind: str, first: Node, plain: str, inverse: str, marked: str, level: int) -> Node:
        start, parts = self.peek(), [first]
        while self.peek().kind in (plain, inverse):
            sign, part = self._next(), self._expression(level)
            parts.append(part if sign.kind == plain else self._node(marked, sign, part))
        return self._node(kind, start, *parts)

    def _chain(self, first: Node) -> Node:
        sides, relations = [first], []
        while self.peek().kind == "relation":
            relations.append(self._next())
            sides.append(self._expression(_SUM))
        if len(relations) > 1 and (unequal := [token for token in relations if token.text == "!="]):
            self.fail("'!=' cannot be part of a chain; join the relations with 'and'", unequal[0].column)
        return self._node("chain", relations[0], *sides, text=" ".join(token.text for token in relations))

    def _connected(self, first: Node, word: Token) -> Node:
        parts, level = [first], _CONNECTIVES[word.text]
        while self.skip(word.text):
            parts.append(self._expression(level if word.text == "implies" else level + 1))
        if word.text == "iff" and len(parts) > 2:
            self.fail("'iff' cannot be part of a chain; join the equivalences with 'and'", word.column)
        return self._node(word.text, word, *parts)

    def operand(self, level: int = _POWER) -> Node:
        token, following = self.peek(), self.peek(1)
        if token.kind in ("+", "-"):
            self._next()
            node = self._expression(max(level, _PRODUCT))
            return node if token.kind == "+" else self._node("neg", token, node)
        if token.text == "not" and following.kind in ("name", "number", "(") and following.text not in _KEYWORDS:
            return self._node("not", self._next(), self._expression(_NOT))
        if token.kind == "name":
            words, name = self._sort_words(), self._next()
            node = self._node("name", name, *words, text=name.text)
            if self.skip("->"):
                return self._node("binder", name, self._expression(_IFF), node, text="function")
        elif token.kind == "number":
            node = self._number(self._next())
        elif token.kind in _CLOSERS:
            node = self._bracketed(self._next())
        else:
            self._unexpected(wants_operand=True)
        return self._postfixed(node, may_be_called=token.kind == "name")

    def _postfixed(self, node: Node, may_be_called: bool) -> Node:
        while True:
            token = self.peek()
            if token.kind == "!":
                if self.peek(1).kind == "!":
                    cause = "'!!' is ambiguous; write factorial(factorial(n)) or a Product"
                    self.fail(cause, self.peek(1).column)
                node = self._node("factorial", self._next(), node)
            elif token.kind == "(" and may_be_called:
                self._next()
                node = node.like("call", node, *self._items(")"))
            elif token.kind == "[" and node.kind != "number":
                self._next()
                node = node.like("bracket", node, *self._items("]"))
            else:
                return node
            may_be_called = token.kind == "["

    def _items(self, closer: str) -> list[Node]:
        items: list[Node] = []
        while not items or self.skip(","):
            item, at = self.proposition(), self.peek()
            items.append(self._node("with", at, item, self.proposition()) if self.skip("with") else item)
        if closer == "]" and self.peek().kind == "|":
            return [*items, self._node("given", self._next(), *self._items(closer))]
        if closer == "}" and len(items) == 1 and items[0].kind == "name" and self.skip(":"):
            items = [self._node("binder", self.peek(), self.proposition(), items[0], text="set")]
        self.expect(closer)
        return items

    def _bracketed(self, opener: Token) -> Node:
        items = self._items(_CLOSERS[opener.kind])
        if len(items) == 1 and (opener.kind == "(" or (opener.kind == "{" and items[0].kind == "binder")):
            return items[0]
        return self._node({"(": "tuple", "[": "list", "{": "members"}[opener.kind], opener, *items)

    def _number(self, token: Token) -> Node:
        mantissa, _, exponent = token.text.lower().replace("−", "-").partition("e")
        whole, _, decimals = mantissa.partition(".")
        if len(mantissa) > MAX_DIGITS or len(exponent) > 9 or abs(int(exponent or 0)) > MAX_DIGITS:
            self.fail(f"a number may have at most {MAX_DIGITS:,} digits; write it as a power", token.column)
        value = int(mpz(whole + decimals, 10)) * Fraction(10) ** (int(exponent or 0) - len(decimals))
        return Node("number", (), token.text, self.source, token.column, value)


def parse(text: str) -> Node:
    return Parser(text).whole()


def parse_statement(text: str) -> Node:
    node = parse(text)
    if node.kind in ("number", "add", "product", "neg", "pow", "factorial"):
        raise no_relation(text)
    return node


def no_relation(text: str) -> InputError:
    cause = "the formula ends early: expected a relation such as '<=' and another side"
    return InputError(cause, text=text, column=len(text.rstrip()))
