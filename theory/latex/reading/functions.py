"""Known functions, and how far an argument without brackets reaches."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from ...errors import InputError
from ..syntax.nodes import Node, Row, latex, letters, split, walk
from ..syntax.symbols import BIG_OPERATORS, FUNCTIONS
from .names import identity
from .reader_state import Reader
from .usage import argument_after, has_separator
from .values import ORDER, Factor, VagueError, Value, called, made, quotient

_LETTER_FUNCTIONS = {"Gamma": "Gamma", "zeta": "zeta"}
_FREQUENCIES = ("\\pi", "\\omega", "k", "m", "n")
_TRIGONOMETRIC = ("\\sin", "\\cos", "\\tan", "\\sinh", "\\cosh", "\\tanh")


def read(reader: Reader, row: Row, i: int) -> Factor | None:
    node, argument = row[i], argument_after(row, i)
    if node.is_sign(*FUNCTIONS):
        return _function(reader, row, i)
    if not argument or (node.is_name and reader.usage.role(node)):
        return None
    if node.is_sign("\\max", "\\min") and not node.has_scripts and _is_list(argument.inside):
        items = split(argument.inside, ",")
        _refuse_grouped_digits(items)
        return reader.scripted(Value(called(node.stem, *map(reader.real, items))), argument), i + 2
    if not node.is_name or has_separator(argument.inside):
        return None
    name = identity(node)
    if name in ("O", "O_cal") and not node.sup and not argument.has_scripts:
        return Value(made(ORDER, reader.real(argument.inside))), i + 2
    if node.stem in ("O", "o", "Omega", "Theta") and name not in reader.usage.operands | reader.usage.compared:
        if reader.guessing and reader.is_claiming:
            return _other_order(reader, node, argument), i + 2
        raise VagueError(
            f"of the asymptotic signs only O(...) is read, not {latex((node,))}; or declare `function {name}`"
        )
    # Riemann's function is seldom meant in \zeta^2(...) or \zeta(1 - x).
    is_doubtful = name == "zeta" and (node.sup or latex(argument.inside[:2]) == "1-")
    if name in _LETTER_FUNCTIONS and not is_doubtful and name not in reader.usage.operands | reader.usage.compared:
        value = Value(called(_LETTER_FUNCTIONS[name], reader.real(argument.inside)))
        return powered(reader, reader.scripted(value, argument), node), i + 2
    return None


def _other_order(reader: Reader, node: Node, argument: Node) -> Value:
    """A step that holds with O(g) holds with hidden logarithms too."""
    size = reader.term(argument.inside)
    reader.doubts["order"] = f"what {latex((node,))} hides was not read"
    if node.stem == "O" and size.kind == "real" and not argument.has_scripts:
        return Value(made(ORDER, size.tree))
    return reader.scripted(reader.unknown((node,), "real", "", [size]), argument)


def _is_list(row: Row) -> bool:
    return len(split(row, ",")) > 1 and not any(node.is_sign("\\dots", ":", "|") or node.is_relation for node in row)


def _refuse_grouped_digits(items: Sequence[Row]) -> None:
    """As in `\\min(n, 10,000)`. TeX sets it alike with or without a space after the comma."""
    for left, right in ((a[-1], b[0]) for a, b in pairwise(items) if a and b):
        if left.kind == right.kind == "number" and not left.has_scripts:
            digits = right.text.partition(".")[0]
            if (digits[1:] and digits[0] == "0") or (len(digits) == 3 and len(items) > 2):
                remedy = f"write one without its comma, or two as {left.text}, ({right.text})"
                raise InputError(f"{left.text},{right.text} may be one number or two; {remedy}")


def _function(reader: Reader, row: Row, i: int) -> Factor:
    node, bracket = row[i], argument_after(row, i)
    if node.text == "\\lg" or node.primes or (node.sub and node.text != "\\log"):
        raise InputError(f"{latex((node,))} has several meanings; write it out, with any base as in \\log_2")
    argument, end = (reader.term(bracket.inside), i + 2) if bracket else _bare_argument(reader, row, i)
    if bracket and node.text in _TRIGONOMETRIC and _is_multiple_angle(row[i + 1 :]):
        raise InputError(f"the argument of {node.text} in {latex(row[i:])} is unclear; add brackets")
    if node.text in _TRIGONOMETRIC and latex(node.sup) == "-1":
        node = replace(node, text=f"\\a{node.stem}", sup=())
    if not (argument.kind == "matrix" and node.text in ("\\exp", "\\log") and not node.sub):
        argument = reader.as_kind(argument, "real", row[i + 1 : end])
    term = Value(called(node.stem, argument.tree, *([reader.real(node.sub)] if node.sub else [])), argument.kind)
    if node.text == "\\exp":
        term = replace(term, suspects=argument.suspects)
    if bracket:
        is_compound = len(bracket.inside) > 1 or any(part.kind == "command" for part in bracket.inside)
        is_factorial = end < len(row) and row[end].is_sign("!")
        if is_factorial or (bracket.sup and node.text == "\\log" and is_compound):
            written = latex(row[i : end + is_factorial])
            cause = f"{written} may act before or after {node.text}; add brackets, or write {node.text}^2"
            if is_factorial:
                raise InputError(cause)
            reader.guess(cause, f"{written} is read as a power of the logarithm")
        term = reader.scripted(term, bracket)
    return powered(reader, term, node), end


def _is_multiple_angle(row: Row) -> bool:
    """As in `\\sin (n + 1) x`."""
    return len(row) > 1 and not row[0].has_scripts and row[1].kind == "letter" and letters(row[:1]) <= set("jkmnN")


def powered(reader: Reader, term: Value, node: Node) -> Value:
    """As in `\\log^2 n`."""
    if not node.sup:
        return term
    if latex(node.sup) == "-1" or node.sup[0].is_bracket("("):
        raise InputError(f"{latex((node.without_sub,))} may be a power, an inverse or an iterate; write it out")
    return reader.scripted(term, Node("sign", "", sup=node.sup))


def _bare_argument(reader: Reader, row: Row, i: int) -> Factor:
    """One factor, as in `\\log n`, or with a coefficient, as in `\\log 2n` and `\\sin \\omega t`."""
    function = row[i]
    if i + 1 < len(row) and row[i + 1].is_sign("-"):
        raise InputError(f"put the argument of {function.text} in brackets")
    argument, end = reader.factor(row, i + 1)
    has_coefficient = row[i + 1].kind == "number" or (
        function.text in _TRIGONOMETRIC and latex(row[i + 1 : i + 2]) in _FREQUENCIES
    )
    if has_coefficient and end == i + 2 < len(row) and row[end].kind == "letter" and not row[end].spaced:
        second, end = reader.factor(row, end)
        argument = second.like(made("product", argument.tree, second.tree))
    if end + 1 < len(row) and row[end].is_sign("/"):
        if latex(row[i + 1 : end]) == "1" and function.text == "\\log":  # Nobody means (log 1)/x.
            denominator, end = reader.factor(row, end + 1)
            argument = Value(quotient(argument.tree, denominator.tree))
        elif row[end + 1].is_sign(*FUNCTIONS) or _would_cancel(row[i + 1 : end], row[end + 1]):
            return argument, end
    if end < len(row) and row[end].spaced and row[end].kind != "sign" and not has_coefficient:
        return argument, end
    if end < len(row) and not row[end].is_sign("\\cdot", *FUNCTIONS, *BIG_OPERATORS):
        cause = f"the argument of {function.text} in {latex(row[i:])} is unclear; add brackets"
        reader.guess(cause, f"in {latex(row[i:])} the argument of {function.text} is {latex(row[i + 1 : end])}")
    return argument, end


def _would_cancel(argument: Row, denominator: Node) -> bool:
    """Nobody writes `\\log T/\\sqrt{T}` for the logarithm of the quotient."""
    nodes = [node for part in ((denominator,), *denominator.rows) for node in part]
    is_monomial = not any(node.is_sign("+", "-") for part in denominator.rows for node in walk(part))
    return len(argument) == 1 and is_monomial and argument[0] in (*nodes, *(node.without_sup for node in nodes))
