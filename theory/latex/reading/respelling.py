"""Rewriting what is ambiguous on the page as what it usually means, in a form that is read in only one way."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from operator import is_not

from ..syntax.nodes import Node, Row, adds_a_number, has_label, latex, rows_within, split, tokens_of
from ..syntax.symbols import ACCENTS, BARS, BIG_OPERATORS, BRACKETS, FONTS, FUNCTIONS
from .hints import Hints, key
from .names import family, identity, is_star
from .usage import FUNCTION_LETTERS, INDEXED_ABOVE, Role, argument_after, has_separator, may_be_operator

_TOP: Row = (Node("sign", "\\top"),)
_NOTHING = Node("sign", "")
_INFINITY = Node("sign", "\\infty")
_ORDER_OF_A_NORM = re.compile(r"[012pqF]|\\infty|\\mathrm\{(op|F)\}")
_TIME = re.compile(r"[ijklmnrstKNT]([-+][0-9])?|\\(tau|ell)([-+]1)?")
_ENTRY = re.compile(r"([ijkla]'?(_\w|\^\*)?|[dnNK])([-+]1)?|[1-9]")
_POINTS = frozenset({*"uvwxyz", "theta"})
_INCREMENTED = _POINTS | {*"fstW", "alpha", "beta", "lambda", "phi"}
_WORD = re.compile(
    r"[A-Z][a-z]{3,}|Var|Cov|Reg|Rad|Tr|tr|poly|sign|sgn|diam|dist|rank|const|pro[xj]|diag|err|loss|regret"
)
_OPERATORS = {f"\\{name}" for name in ("tr", "Tr", "trace", "rank", "diag", "sign", "sgn", "argmin", "argmax", "ker")}
_OPTIMA = {"\\min": "argmin", "\\inf": "argmin", "\\max": "argmax", "\\sup": "argmax"}
_CONFIDENCES = ("delta", "epsilon", "varepsilon")  # Under a logarithm one of these divides its argument.


def _bracketed(row: Row) -> Node:
    return Node("bracket", "(", (row,), ")")


def _is_operand(row: Row, i: int) -> bool:
    return i < len(row) and (row[i].kind in ("letter", "bracket") or row[i].is_sign("\\nabla", "\\sum"))


def _is_plain_factor(row: Row, i: int) -> bool:
    """A letter or a root that goes on from what stands before it."""
    if i >= len(row) or row[i].spaced or argument_after(row, i):
        return False
    is_letter = row[i].kind == "letter" and not {*FONTS} & {*row[i].marks} and row[i].sup != _TOP
    return (is_letter and not (row[i].text == "e" and row[i].sup)) or row[i].text == "\\sqrt"


class Respelling:
    """One letter is treated alike in all the rows that it was made from."""

    def __init__(self, rows: Iterable[Row], roles: Mapping[str, Role], hints: Hints) -> None:
        self.roles, self.hints = roles, hints
        self.guesses: dict[str, str] = {}  # As a reader's.
        parts = [part for row in rows for part in rows_within(row) if part]
        places = [(part, i) for part in parts for i, node in enumerate(part) if node.kind == "letter"]
        self.has_plain_t = any(part[i].text == "T" and len(part) > 1 for part, i in places) or any(
            node.is_sign(*BIG_OPERATORS) and latex(node.sup) == "T" for part in parts for node in part
        )
        self.has_lone_delta = "Delta" in roles or any(
            part[i].text == "\\Delta" and not part[i].sub and not may_be_operator(part, i) for part, i in places
        )
        self.iterates = {*self._iterates(parts, places)}
        self.listed = self._listed(places)

    def _iterates(self, parts: list[Row], places: list[tuple[Row, int]]) -> Iterator[str]:
        """The letters whose superscripts count steps."""
        yield from (name[:-1] for name in self.roles if name.endswith(INDEXED_ABOVE))
        letters = [part[i] for part, i in places if part[i].text != "e"]
        unraised = {identity(node) for node in letters if not _TIME.fullmatch(latex(node.sup))}
        for node in (node for node in letters if node.sup):
            script, role, hint = latex(node.sup), self.roles.get(family(node)), self.hints.get(key(node))
            is_point = node.stem in _POINTS and identity(node) not in unraised and hint != "real"
            is_vector = role == "vector" or hint == "vector" or ("\\mathbf" in node.marks and node.stem.islower())
            is_counted = self.hints.get(family(node)) == "sequence" and not node.sub
            is_timed = script != "T" and _TIME.fullmatch(script) and (is_point or is_vector or is_counted)
            if role not in ("real", "matrix") and (is_timed or (script in "01" and node.stem.islower())):
                yield family(node)
        for part in parts:
            for i, node in enumerate(part):
                for inner in self._as_points(part, i) if node.kind == "bracket" or node.is_sign("\\odot") else ():
                    is_timed = latex(inner.sup) != "T" and _TIME.fullmatch(latex(inner.sup))
                    if is_timed and inner.text != "e" and self.roles.get(family(inner)) not in ("real", "matrix"):
                        yield family(inner)

    def _as_points(self, row: Row, i: int) -> list[Node]:
        """The letters that this bracket or sign shows to be no powers, as in `f(x^k)` and `(x^k)^2`."""
        node = row[i]
        if node.kind == "sign":
            found = [row[k : k + 1] for k in (i - 1, i + 1)]
        elif node.is_bracket("\\lVert", "\\langle") or latex(node.sup) in ("\\top", "T"):
            found = split(node.inside, "+-,")
        else:
            is_argument = i > 0 and row[i - 1].kind == "letter" and row[i - 1].stem not in ("O", "o", "Omega", "Theta")
            found = split(node.inside, ",;") if node.sup or is_argument else []
        return [own[0] for own in found if len(own) == 1 and own[0].kind == "letter" and own[0].stem.islower()]

    def _listed(self, places: list[tuple[Row, int]]) -> set[str]:
        """The vectors whose entries are written `p(i)` or `x[i]`."""
        arguments: dict[str, set[str]] = {}
        bare: set[str] = set()
        for part, i in places:
            if argument := argument_after(part, i):
                arguments.setdefault(key(part[i]), set()).add(latex(argument.inside))
                is_vector = "vector" in (self.roles.get(family(part[i])), self.hints.get(key(part[i])))
                bare |= {key(part[i])} if is_vector else set()
            else:
                bare.add(key(part[i]))
        return {
            name
            for name in bare & arguments.keys()
            if all(map(_ENTRY.fullmatch, arguments[name]))
            and any(text[0] in "ijkla" and text[-2:-1] not in ("+", "-") for text in arguments[name])
            and name[0].islower()
            and self.roles.get(name.rstrip("_")) not in ("function", "real")
        }

    def _guess(self, written: Row, meaning: str, item: str = "") -> None:
        self.guesses[f"{latex(written)} is read as {meaning}"] = item

    def __call__(self, row: Row) -> Row:
        """What does not change stays the same object, with all that it remembers."""
        if not row or (len(row) == 1 and row[0].kind in ("letter", "number") and not row[0].has_scripts):
            return row
        new = self._joined(self._with_bars_paired(tuple(map(self._within, row))))
        new = self._grouped(tuple(self._scripted(new, i) for i in range(len(new))))
        return new if len(new) != len(row) or any(map(is_not, row, new)) else row

    def _within(self, node: Node) -> Node:
        if node.rows or node.sub or node.sup:
            old = (node.sub, node.sup, *node.rows)
            new = [*map(self, old)]
            if any(map(is_not, old, new)):
                node = replace(node, sub=new[0], sup=new[1], rows=tuple(new[2:]))
        if node.kind == "group":
            self._guess((node,), "if it were in brackets")
            return replace(node, kind="bracket", text="(", closing=")")
        if node.kind == "command" and node.text in ACCENTS and latex(node.inside[:1]).startswith("\\nabla"):
            [sign, *rest] = node.inside
            marked = replace(sign, kind="letter", marks=(node.text,), sub=node.sub or sign.sub, sup=node.sup)
            return node if rest else marked
        if node.kind == "command" and node.text == "\\mathbf":
            bold = (replace(part, marks=(*part.marks, node.text)) if part.is_name else part for part in node.inside)
            return replace(node, text="\\underbraced", rows=(tuple(bold),))
        if node.is_bracket("\\lvert") and _ORDER_OF_A_NORM.fullmatch(latex(node.sub)):
            return replace(node, text="\\lVert", closing="\\rVert")
        if node.is_sign("\\int") and latex(node.sub) == "\\mathbb{R}" and not node.sup:
            return replace(node, sub=(Node("sign", "-"), _INFINITY), sup=(_INFINITY,))
        if node.kind == "word" and node.token.text == "\\mathbf" and re.fullmatch("[A-Z][a-qs-z]", node.text):
            matrix, vector = (Node("letter", letter, marks=("\\mathbf",)) for letter in node.text)
            both = (matrix, replace(vector, sub=node.sub, sup=node.sup, primes=node.primes))
            return Node("command", "\\underbraced", (both,), token=node.token)
        if node.is_sign(*_OPERATORS):
            return replace(node, kind="word", text=node.stem)
        if node.is_sign("\\lg") and not node.sub:
            return replace(node, text="\\log", sub=(Node("number", "2"),))
        if node.is_sign("\\partial") and len(node.sub) == 1 and latex(node.sub[0].sub)[:1] in ("i", "j", "k"):
            return replace(node, sub=node.sub[0].sub)
        return replace(node, text="=") if node.is_sign("\\equiv") else node

    def _with_bars_paired(self, row: Row) -> Row:
        """A lone bar with a power has lost the one that opens it."""
        bars = [i for i, node in enumerate(row) if node.is_sign(*BARS)]
        if len(bars) != 1 or not row[bars[0]].sup or any(node.kind == "sign" for node in row[: bars[0]]):
            return row
        end, opening = bars[0], BARS[row[bars[0]].text]
        paired = replace(row[end], kind="bracket", text=opening, closing=BRACKETS[opening], rows=(row[:end],))
        self._guess(row[: end + 1], latex((paired,)))
        return (paired, *row[end + 1 :]) if end else row

    def _joined(self, row: Row) -> Row:
        """Nodes that are one thing."""
        nodes: list[Node] = []
        i = 0
        while i < len(row):
            node, after = row[i], row[i + 1] if i + 1 < len(row) else _NOTHING
            end = i + 1
            if node.stem == "arg" and after.is_sign(*_OPTIMA):
                node, end = replace(after, kind="word", text=_OPTIMA[after.text], sub=after.sub or node.sub), i + 2
            elif node.is_sign(".") and latex(row[i : i + 3]) == "...":
                node, end = replace(node, text="\\dots"), i + 3
            elif node.text == "\\Delta" and may_be_operator(row, i) and after.stem in _INCREMENTED:
                if not self.has_lone_delta:
                    self._guess(row[i : i + 2], "one symbol")
                    node, end = replace(after, marks=(*after.marks, "\\Delta")), i + 2
            elif (
                node.is_sign(*_OPTIMA)
                and not node.sub
                and latex((after,)) in "fF"
                and not _is_operand(row, i + 2)
                and after.text
            ):
                point = (Node("letter", "x"),)
                nodes += [replace(node, sub=point), after]
                node, end = _bracketed(point), i + 2
            elif (
                node.text == "E"
                and (may_be_operator(row, i) or _is_mean_in_brackets(node, after))
                and "E_" not in self.roles
            ):
                self._guess(row[i : i + 2], "an expectation")
                node = replace(node, marks=("\\mathbb",))
            elif node.kind == after.kind == "letter" and _WORD.fullmatch(word := _word_at(row, i)):
                end = i + len(word)
                node = replace(row[end - 1], kind="word", text=word, companions=tokens_of(row[i : end - 1]))
                self._guess(row[i:end], "one word")
            elif node.is_sign("\\circ") and not {row[i - 1].stem, after.stem} & FUNCTION_LETTERS - {*"uvw"}:
                self._guess(row[max(i - 1, 0) : i + 2], "an entrywise product")
                node = replace(node, text="\\odot", token=node.token._replace(text="\\odot"))
            elif node.kind == "letter" and key(node) in self.listed and argument_after(row, i) and not after.sub:
                self._guess(row[i : i + 2], "an entry of a vector")
                whole = ((self._scripted(row, i),),)
                node, end = Node("command", "\\underbraced", whole, sub=after.inside, sup=after.sup), i + 2
            nodes.append(node)
            i = end
        return tuple(nodes)

    def _scripted(self, row: Row, i: int) -> Node:
        node = row[i]
        if node.is_sign("\\nabla") and _TIME.fullmatch(latex(node.sub)) and _stands_alone(row, i):
            node = replace(node, kind="letter")
        if node.primes == 1 and not node.sup and _is_transposed_by_a_prime(row, i):
            self._guess((node,), "a transpose")
            return replace(node, primes=0, sup=_TOP)
        if not node.sup or node.kind not in ("letter", "bracket") or (node.text == "e" and not node.sub):
            return node
        script, name = latex(node.sup), family(node)
        is_iterate = node.kind == "letter" and name in self.iterates
        if script == "T" and self._is_transposed(row, i, is_iterate):
            return replace(node, sup=_TOP)
        if is_iterate and not has_label(node) and (script in "01" or _TIME.fullmatch(script)):
            self.guesses[f"the superscripts of {name} are read as indices"] = f"sequence {name}^k"
            return replace(node, sup=(_bracketed(node.sup),))
        return node

    def _is_transposed(self, row: Row, i: int, is_iterate: bool) -> bool:
        node, is_followed = row[i], _is_operand(row, i + 1)
        role, hint = self.roles.get(family(node)), self.hints.get(key(node))
        if adds_a_number(node) or role == "real" or node.is_bracket("\\lvert", "\\lVert", "\\langle"):
            return False
        if node.kind == "bracket":
            return is_followed or not self.has_plain_t
        if is_iterate and not node.sub and not is_followed:
            return False
        is_rate = not is_followed or (node.stem in ("gamma", "rho", "beta") and row[i + 1].kind != "letter")
        if is_rate and self.has_plain_t and not {role, hint} & {"vector", "matrix"}:
            return False
        self._guess((node,), "a transpose", f"{'vector' if node.stem.islower() else 'matrix'} {family(node)}")
        return True

    def _grouped(self, row: Row) -> Row:
        """With brackets round each denominator and each argument of a function that has several factors."""
        nodes = [*row]
        for i in reversed(range(len(row) - 1)):
            node, rest = nodes[i], tuple(nodes[i + 1 :])
            if node.is_sign("/") and rest[0].kind in ("number", "letter"):
                end = _run_of_factors(rest)
            elif node.is_sign(*FUNCTIONS) and rest[0].kind in ("number", "letter"):
                end = _run_of_factors(rest)
                is_divided = end + 1 < len(rest) and rest[end].is_sign("/") and not argument_after(rest, end + 1)
                end += 2 if is_divided and rest[end + 1].stem in _CONFIDENCES else 0
                if node.text == "\\log" and end < len(rest) and rest[end].is_sign("\\prod"):
                    end = next((k for k, own in enumerate(rest) if own.is_relation or own.is_sign("+", "-")), len(rest))
            else:
                continue
            if end > 1:
                self._guess((node, *rest[:end]), latex((node, _bracketed(rest[:end]))))
                nodes[i + 1 : i + 1 + end] = [_bracketed(rest[:end])]
        return tuple(nodes)


def _run_of_factors(row: Row) -> int:
    if row[0].kind == "letter" and argument_after(row, 0):
        return 1
    is_differential = [a.text == "d" and b.kind == "letter" for a, b in pairwise(row)] + [False]
    return next(k for k in range(1, len(row) + 1) if not _is_plain_factor(row, k) or is_differential[k])


def _word_at(row: Row, i: int) -> str:
    """The letters that are typed with nothing between them, from the first."""

    def goes_on(k: int) -> bool:
        is_plain = all(node.kind == "letter" and len(node.text) == 1 and not node.marks for node in row[k - 1 : k + 1])
        return 0 < k < len(row) and is_plain and not row[k - 1].has_scripts and not row[k].spaced

    end = next(k for k in range(i + 1, len(row) + 1) if not goes_on(k))
    word = "" if goes_on(i) else "".join(node.text for node in row[i:end])
    is_spoken = len(word) < 4 or re.search("[aeiou]", word[1:]) or word == "sgn"
    return word if is_spoken and (word not in ("tr", "Tr") or argument_after(row, end - 1)) else ""


def _is_mean_in_brackets(node: Node, after: Node) -> bool:
    is_plain = node.kind == "letter" and not node.marks and not node.sup
    return (
        is_plain
        and after.is_bracket("(")
        and not after.letters.isdisjoint({*"XYZ", "xi"})
        and not has_separator(after.inside)
    )


def _stands_alone(row: Row, i: int) -> bool:
    """As `\\nabla_t` does, where it names the gradient of round t."""
    is_applied = i + 1 < len(row) and row[i + 1].is_name and argument_after(row, i + 1)
    return latex(row[i].sup) in ("\\top", "T") or not (is_applied or (_is_operand(row, i + 1) and not row[i].sup))


def _is_transposed_by_a_prime(row: Row, i: int) -> bool:
    """As in `(x - y)'A(x - y)` and `X'X`."""
    node, rest = row[i], row[i + 1 : i + 3]
    if not _is_operand(row, i + 1) or is_star(node.sub):
        return False
    if node.kind == "bracket":
        return node.text == "(" and not (rest[0].kind == "bracket" and len(rest[0].inside) == 1)
    is_matrix_next = node.kind == rest[0].kind == "letter" and rest[0].stem[0].isupper() and not rest[0].primes
    return is_matrix_next and node.stem in (rest[0].stem, rest[-1].stem)
