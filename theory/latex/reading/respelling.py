"""Rewriting what is ambiguous on the page as what it usually means, in a form that is read in only one way."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from operator import is_not

from ..syntax.nodes import Node, Row, adds_a_number, has_label, latex, rows_within, split, tokens_of
from ..syntax.symbols import ACCENTS, BARS, BIG_OPERATORS, BRACKETS, FONTS, FUNCTIONS
from .hints import Hints, key
from .iterates import POINTS, TIME, iterates, listed_vectors
from .names import family, is_star
from .usage import FUNCTION_LETTERS, Role, argument_after, has_separator, may_be_operator

_TOP: Row = (Node("sign", "\\top"),)
_NOTHING = Node("sign", "")
_INFINITY = Node("sign", "\\infty")
_ORDER_OF_A_NORM = re.compile(r"[012pqF]|\\infty|\\mathrm\{(op|F)\}")
_INCREMENTED = POINTS | {*"fstW", "alpha", "beta", "lambda", "phi"}
_WORD = re.compile(
    r"[A-Z][a-z]{3,}|Var|Cov|Reg|Rad|Tr|tr|poly|sign|sgn|diam|dist|rank|const|pro[xj]|diag|err|loss|regret"
)
_OPERATORS = {f"\\{name}" for name in ("tr", "Tr", "trace", "rank", "diag", "sign", "sgn", "argmin", "argmax", "ker")}
_OPTIMA = {"\\min": "argmin", "\\inf": "argmin", "\\max": "argmax", "\\sup": "argmax"}
_OWN_FONT = re.compile(r"\\(math[a-z]+|bb[a-z]*|\?)")  # One that the manuscript or a rare package declares.
_DOUBLE_ONE = re.compile(r"\W*usefont.*\W1[ }]*|1\W+[1Il]")
_CONFIDENCES = ("delta", "epsilon", "varepsilon")  # Under a logarithm one of these divides its argument.


def as_indicator(node: Node) -> Node:
    """If it is a 1 that is set in text to get its font."""
    is_one = node.kind in ("text", "word") and _DOUBLE_ONE.fullmatch(node.text)
    return replace(node, kind="letter", text="1", marks=("\\mathbb",)) if is_one else node


def _bracketed(row: Row) -> Node:
    return Node("bracket", "(", (row,), ")")


def _label_and_power(script: Row) -> tuple[Row, Row] | None:
    """As in `x^{*2}` and `x^{(i)\\top}`."""
    if not script or not (script[0].is_sign("*") or (script[0].is_bracket("(") and len(script[0].inside) == 1)):
        return None
    power = (*script[0].sup, *script[1:])
    is_power = latex(power) in ("\\top", "T") or (latex(power) == "2" and not script[0].sup)
    return ((script[0].without_sup,), power) if is_power else None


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
        self.iterates = {*iterates(parts, places, roles, hints)}
        self.listed = listed_vectors(places, roles, hints)

    def _guess(self, written: Row, meaning: str, item: str = "") -> None:
        self.guesses[f"{latex(written)} is read as {meaning}"] = item

    def __call__(self, row: Row) -> Row:
        """What does not change stays the same object, with all that it remembers."""
        if not row or (len(row) == 1 and row[0].kind in ("letter", "number") and not row[0].has_scripts):
            return row
        new = self._joined(self._with_bars_paired(tuple(map(self._within, self._with_nablas(row)))))
        new = self._grouped(tuple(self._scripted(new, i) for i in range(len(new))))
        return new if len(new) != len(row) or any(map(is_not, row, new)) else row

    def _with_nablas(self, row: Row) -> Row:
        """Other ways to write a gradient or a Hessian."""
        nodes: list[Node] = []
        for i, node in enumerate(row):
            is_bold = node.kind == "command" and node.text == "\\mathbf" and not node.has_scripts
            is_of_a_function = latex(node.sub) in ("f", "g", "F") and not (node.sup or node.primes)
            is_hessian = node.marks == ("\\mathbf",) or (not node.marks and "Hessian" in self.hints.text)
            if is_bold and len(node.inside) == 2 and node.inside[0].is_sign("\\nabla"):
                nodes += node.inside
            elif node.text == "H" and is_of_a_function and is_hessian and argument_after(row, i):
                self._guess((node,), "a Hessian")
                nodes += [Node("sign", "\\nabla", sup=(Node("number", "2"),), token=node.token), *node.sub]
            elif latex(node.sup) in ("\\mathbf{T}", "\\text{T}"):
                nodes.append(replace(node, sup=_TOP))
            else:
                nodes.append(node)
        return tuple(nodes)

    def _within(self, node: Node) -> Node:
        node = as_indicator(node)
        if node.rows or node.sub or node.sup:
            old = (node.sub, node.sup, *node.rows)
            new = [*map(self, old)]
            if any(map(is_not, old, new)):
                node = replace(node, sub=new[0], sup=new[1], rows=tuple(new[2:]))
        if node.kind in ("letter", "bracket") and (scripts := _label_and_power(node.sup)):
            inner = self((replace(node, sup=scripts[0]),))
            return Node("command", "\\underbraced", (inner,), sup=_TOP if latex(scripts[1]) == "T" else scripts[1])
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
        if node.is_bracket("\\langle") and len(parts := split(node.inside, "|,")) == 2:
            comma = replace(node.inside[len(parts[0])], text=",")  # Dirac's bar.
            return node if comma in node.inside else replace(node, rows=((*parts[0], comma, *parts[1]),))
        if node.is_sign("\\int") and node.sup and len(node.sub) > 2 and node.sub[1].is_sign("="):
            return replace(node, sub=node.sub[2:])  # The differential names the variable again.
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
            elif node.is_sign("|") and after.is_sign("|") and not node.has_scripts:
                node, end = replace(after, text="\\|"), i + 2
            elif node.kind == "sign" and _OWN_FONT.fullmatch(node.text) and _is_double(row, i):
                node, end = replace(after, kind="letter", marks=("\\mathbb",)), i + 2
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
        if node.is_sign("\\nabla") and TIME.fullmatch(latex(node.sub)) and _stands_alone(row, i):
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
        if is_iterate and not has_label(node) and (script in "01" or TIME.fullmatch(script)):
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
        for i in reversed([k for k, node in enumerate(row[:-1]) if node.is_sign("/", *FUNCTIONS)]):
            node, rest = nodes[i], tuple(nodes[i + 1 :])
            if rest[0].kind not in ("number", "letter"):
                continue
            end = _run_of_factors(rest)
            if not node.is_sign("/"):
                is_divided = end + 1 < len(rest) and rest[end].is_sign("/") and not argument_after(rest, end + 1)
                end += 2 if is_divided and rest[end + 1].stem in _CONFIDENCES else 0
                if node.text == "\\log" and end < len(rest) and rest[end].is_sign("\\prod"):
                    end = next((k for k, own in enumerate(rest) if own.is_relation or own.is_sign("+", "-")), len(rest))
            if end > 1:
                self._guess((node, *rest[:end]), latex((node, _bracketed(rest[:end]))))
                nodes[i + 1 : i + 1 + end] = [_bracketed(rest[:end])]
        return tuple(nodes)


def _run_of_factors(row: Row) -> int:
    if row[0].kind == "letter" and argument_after(row, 0):
        return 1
    ends = (k for k in range(1, len(row) + 1) if not _is_plain_factor(row, k) or _is_differential(row[k : k + 2]))
    return next(ends)


def _is_differential(pair: Row) -> bool:
    return len(pair) == 2 and pair[0].text == "d" and pair[1].kind == "letter"


def _word_at(row: Row, i: int) -> str:
    """The letters that are typed with nothing between them, from the first."""

    def goes_on(k: int) -> bool:
        is_plain = all(node.kind == "letter" and len(node.text) == 1 and not node.marks for node in row[k - 1 : k + 1])
        return 0 < k < len(row) and is_plain and not row[k - 1].has_scripts and not row[k].spaced

    if goes_on(i):
        return ""
    end = next(k for k in range(i + 1, len(row) + 1) if not goes_on(k))
    word = "".join(node.text for node in row[i:end])
    is_spoken = len(word) < 4 or re.search("[aeiou]", word[1:]) or word == "sgn"
    return word if is_spoken and (word not in ("tr", "Tr") or argument_after(row, end - 1)) else ""


def _is_double(row: Row, i: int) -> bool:
    """Whether the unknown font at `i` makes an indicator or a blackboard letter of what follows."""
    after = row[i + 1] if i + 1 < len(row) else _NOTHING
    if after.text == "1":
        return bool(after.sub or after.marks or argument_after(row, i + 1))
    return "bb" in row[i].text and after.kind == "letter" and after.text.isupper()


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
