"""Expectations, probabilities, variances and indicators."""

from dataclasses import replace

from ...errors import InputError
from ..syntax.nodes import Node, Row, TooDeepError, has_label, has_relation, latex, split, walk
from ..syntax.symbols import BIG_OPERATORS
from .averages import average
from .lettering import is_transpose
from .names import identity
from .reach import SIGNS, is_expectation
from .reader_state import Reader
from .usage import argument_after, has_separator, is_lone
from .values import Factor, Value, called

WHICH_POWER = "what is raised to the power is unclear; write (\\mathbb{E}[X])^2 or \\mathbb{E}[X^2]"
_BARS = ("|", "\\mid")
_MOMENTS = {"Var": "Var", "var": "Var", "Cov": "Cov", "cov": "Cov"}


def read(reader: Reader, row: Row, i: int) -> Factor | None:
    node = row[i]
    if not (node.is_name or node.is_sign("\\Pr")) or identity(node) in reader.bound:
        return None
    is_special = node.kind != "letter" or "\\mathbb" in node.marks
    if reader.usage.role(node) and (not is_special or identity(node) in reader.lexicon.declared):
        return None
    return (
        _indicator(reader, row, i)
        or _probability(reader, row, i)
        or _expectation(reader, row, i)
        or _moment(reader, row, i)
    )


def _round(node: Node) -> Node:
    return replace(node, text="(", closing=")", sup=node.sup if has_label(node) else ())


def _is_point(row: Row) -> bool:
    return len(row) == 1 and (row[0].kind == "number" or (row[0].kind == "letter" and row[0].stem.islower()))


def _with_power(reader: Reader, value: Value, node: Node) -> Value:
    return reader.scripted(
        value, Node("sign", "", sup=() if has_label(node) and not is_transpose(node.sup) else node.sup)
    )


def _indicator(reader: Reader, row: Row, i: int) -> Factor | None:
    node, argument = row[i], argument_after(row, i)
    is_event = argument is not None and has_relation(argument.inside)
    is_double = "\\mathbb" in node.marks
    if not (node.text == "1" or (node.text == "I" and (is_event or is_double))):
        return None
    # With no event in sight it may be an identity matrix, or an information.
    is_set = argument and (node.text == "1" or not (has_separator(argument.inside) or _is_point(argument.inside)))
    is_below = node.sub and (any(part.is_relation for part in walk(node.sub)) or not _is_point(node.sub))
    if argument and not node.sub and (is_event or (is_set and is_double)):
        whole, event, end = (replace(node, text="1"), _round(argument)), argument.inside, i + 2
    elif is_below and argument and is_lone(argument.inside):
        return reader.unknown(row[i : i + 2], nonnegative=True, at_most_one=True, whole=True), i + 2
    elif is_below:
        whole, event, end = (node.without_sup,), node.sub, i + 1
    else:
        return None
    known = {"nonnegative": True, "at_most_one": True, "whole": True}
    value = reader.or_unknown(lambda: Value(called("indicator", reader.statement(event))), whole, **known)
    return _with_power(reader, value, row[end - 1]), end


def _probability(reader: Reader, row: Row, i: int) -> Factor | None:
    node, argument = row[i], argument_after(row, i)
    if not argument or node.stem not in ("P", "Pr", "Prob"):
        return None
    is_special = node.kind != "letter" or "\\mathbb" in node.marks
    events = [part for part in argument.inside if part.is_name and reader.lexicon.is_declared(part.stem, "event")]
    # A P with no event may be a mean or a density, as in P_n(f) and P(x).
    if not (
        has_relation(argument.inside)
        or events
        or node.stem != "P"
        or (is_special and not node.sub and not _is_point(argument.inside))
    ):
        return None

    def value() -> Value:
        event, *conditions = _at_the_bar(argument.inside)
        return Value(average(reader, "P", node, [reader.statement(event)], conditions))

    head = replace(node, kind="sign", text="\\Pr", marks=()) if is_special else node
    found = reader.or_unknown(value, (head, _round(argument)), nonnegative=True, at_most_one=True)
    return _with_power(reader, found, argument), i + 2


def _at_the_bar(row: Row) -> list[Row]:
    parts = split(row, _BARS)
    if len(parts) > 2:
        raise InputError(f"which bar of {latex(row)} sets the condition apart is unclear; write it \\mid")
    return parts


def _moment(reader: Reader, row: Row, i: int) -> Factor | None:
    node, argument = row[i], argument_after(row, i)
    name = _MOMENTS.get(node.stem) if node.kind == "word" else "Var" if latex((node,)) == "\\mathbb{V}" else None
    if not name or not argument:
        return None
    body, *conditions = _at_the_bar(argument.inside)
    parts = split(body, ",")
    whole = (node, _round(argument))
    try:
        if len(parts) != (2 if name == "Cov" else 1):
            raise InputError(f"{latex(whole)} is outside the language")
        value = Value(average(reader, name, node, [reader.real(part) for part in parts], conditions))
    except TooDeepError:
        raise
    except InputError as error:
        is_number = all(reader.unknown_like((node, *part), part).kind == "real" for part in parts)
        known = {"nonnegative": True} if is_number and name == "Var" else {}
        value = reader.unknown(whole, "real" if is_number else "tensor", error.cause, (), **known)
    return _with_power(reader, value, argument), i + 2


def _expectation(reader: Reader, row: Row, i: int) -> Factor | None:
    if not is_expectation(row, i):
        return None
    node, argument = row[i], argument_after(row, i)
    if i + 1 == len(row):
        raise InputError(f"{latex((node,))} lacks an operand")
    is_last = i + 2 == len(row) or is_expectation(row, i + 2) or row[i + 2].is_sign("/")
    # Round brackets may hold only a part, as in E(X - m)^2 and E(X - a)(Y - b).
    is_whole = (
        argument and is_last and (not argument.has_scripts or is_lone(argument.inside) or not _power_inside(argument))
    )
    if argument and (argument.text != "(" or is_whole):
        if inner := _power_inside(argument):
            reader.ambiguity = WHICH_POWER
            is_centred = any(node.is_sign("-") for node in argument.inside[1:]) and not any(
                node.is_sign(*_BARS) for node in argument.inside
            )
            is_usual = is_centred or _is_beside_squared_norms(reader, argument)
            is_inside = is_usual if reader.guessing else reader.takes_second_reading
            if reader.guessing:
                whose = "what is averaged" if is_inside else "the mean"
                reader.guesses[f"in {latex((node, argument))} the power is read as of {whose}"] = ""
            argument = inner if is_inside else argument
        body, end = argument.inside, i + 2
    elif argument and is_lone(argument.inside) and not is_last and reader.guessing:
        body, end = argument.inside, i + 2
    elif argument and is_lone(argument.inside) and not is_last:
        return reader.unknown_like(
            row[i:], row[i + 1 :], "how far the expectation reaches is unclear; write E[...]"
        ), len(row)
    else:
        later = (k - row[k - 1].is_sign("\\cdot", "/") for k in range(i + 2, len(row)) if is_expectation(row, k))
        is_one_body = is_expectation(row, i + 1) or any(part.is_sign(*SIGNS, *BIG_OPERATORS) for part in row[i + 1 :])
        end = len(row) if is_one_body else next(later, len(row))
        body, argument = row[i + 1 : end], None
    try:
        inside, *conditions = _at_the_bar(body)
        mean = reader.term(inside)
        value = mean.like(average(reader, "E", node, [mean.tree], conditions))
    except TooDeepError:
        raise
    except InputError as error:
        reader.may_pass_over(error)
        value = reader.unknown_like((node, Node("bracket", "[", (body,), "]")), split(body, _BARS)[0], error.cause)
    return (reader.scripted(replace(value, suspects=()), argument) if argument else replace(value, suspects=())), end


def _is_beside_squared_norms(reader: Reader, argument: Node) -> bool:
    """As `E[\\|x_k\\|]^2 \\le c\\|x_0\\|^2` is. Jensen's inequality would have the one norm twice."""
    if len(argument.inside) != 1 or not argument.inside[0].is_bracket("\\lVert") or argument.inside[0].sup:
        return False
    norms = [node for row in reader.at_hand for node in walk(row) if node.is_bracket("\\lVert")]
    others = [node for node in norms if node.inside != argument.inside[0].inside]
    return len(norms) - 1 == len(others) > 0 and all(node.sup == argument.sup for node in others)


def _power_inside(argument: Node) -> Node | None:
    """`[X^2]` for `[X]^2`. Nobody means that by a root or an inverse, as in `E[|X|^p]^{1/p}`."""
    is_root = any(node.kind == "command" or node.is_sign("/", "-") for node in argument.sup)
    if not argument.sup or has_label(argument) or is_root or latex(argument.sup) == "T":
        return None
    body = split(argument.inside, [*_BARS, ";"])[0]
    is_atom = len(body) == 1 and body[0].kind in ("letter", "bracket") and not body[0].sup
    base = body[0] if is_atom else Node("bracket", "(", (body,), ")")
    return replace(argument, rows=((replace(base, sup=argument.sup), *argument.inside[len(body) :]),), sup=())
