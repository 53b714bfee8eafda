"""What it says of a letter that it lies in a set, or has a law."""

import re
from dataclasses import replace

from ...errors import InputError
from ..reading.conditions import Conditions
from ..reading.hints import sizes_of
from ..reading.names import family, identity
from ..syntax.nodes import Node, Row, latex, letters, split
from .assertions import Assertion, gap, relation, sort
from .notation import free_letters, index_rows, indices, is_plain, row_of, symbol, symbols, written

_SIMPLEX = re.compile(r"\\(Delta|triangle)([_^](\w|\{\w ?(-1)?\})|\((\w|\[\w\])\))")
_NORMAL = re.compile(r"(\\math[a-z]+\{)?(N|Normal)\}?")
_SIGNS = re.compile(r".*(Rad(emacher)?\}?|\\\{(\\pm ?1|-1,\+?1|\+?1,-1)\\\}\)?)")


def tensor_words(space: Node) -> str:
    word = "matrix" if any(node.is_sign("\\cdot") for node in space.sup) else "vector"
    sizes = sizes_of(replace(space, sub=()))
    return f"{word}({', '.join(map(str, sizes))})" if sizes else word


def membership(subject: Row, space: Row) -> list[Assertion]:
    whole, node = (*subject, Node("sign", "\\in"), *space), space[0]
    is_letter = len(subject) == 1 and subject[0].is_name
    if len(space) == 1 and node.sup and latex(node.sup) not in ("+", "*", "++") and node.text in "R[(\\{":
        found = [sort(tensor_words(node), subject[0])] if is_letter else []
        if node.text == "R" and not node.sub:
            return found
        is_read = found and "vector" in found[0].body and (node.kind == "bracket" or latex(node.sub) in ("+", "\\ge 0"))
        entry, name = entry_of(subject[0])
        entries = membership((entry,), (replace(node, sup=()),)) if is_read else []
        return found + ([own.for_all(name) for own in entries if own.form != "sort"] or [gap(written(whole), subject)])
    if (
        len(space) == 3
        and node.is_sign("\\partial")
        and not node.has_scripts
        and space[1].is_name
        and space[2].is_bracket("(")
    ):
        return [sort("function", space[1]), subgradient(subject, space[1], space[2].inside)]
    if latex(space) == "\\{\\pm 1\\}":
        return membership(subject, row_of("\\{-1, 1\\}"))
    if is_letter and _SIMPLEX.fullmatch(latex(space)):
        return [sort("vector", subject[0]), *distribution(subject[0])]
    known, stand_in = Conditions(), Node("letter", "\\hbar")
    try:
        known.add((stand_in, *whole[len(subject) :]))
    except InputError:
        return [gap(written(whole), subject)]
    if node.is_bracket("\\{") and known.comparisons and not known.integers:
        return [relation(whole)]
    if known.memberships or known.unread:
        is_set = len(space) == 1 and node.is_name and not node.sup and "\\mathbb" not in node.marks
        return [relation(whole) if is_set or "arg" in latex(space) else replace(relation(whole), form="gap")]
    found = [relation(_filled(row, stand_in, subject)) for row in known.comparisons]
    found = [replace(own, subject=symbol(subject[0])) if is_letter else own for own in found]
    if is_letter and (known.integers or is_plain(subject[0])):
        found.insert(0, sort("integer" if known.integers else "real", subject[0]))
    return found


def entry_of(node: Node) -> tuple[Node, str]:
    name = "i" if "i" not in letters((node,)) else "j"
    index = (*node.sub, Node("sign", ",")) if node.sub else ()
    return replace(node, sub=(*index, Node("letter", name))), name


def subgradient(vector: Row, function: Node, point: Row) -> Assertion:
    said = described("subgradient", vector, (function,), point)
    return replace(said, body=f"subgradient({written(vector)}, {function_name(function)}, {written(point)})")


def function_name(node: Node) -> str:
    """As the claim language writes it."""
    rows = index_rows(node) or ([node.sub] if latex(node.sub).isdigit() else [])
    return f"{family(node)}[{', '.join(map(written, rows))}]" if rows else identity(node)


def distribution(node: Node) -> list[Assertion]:
    """That a vector's entries are probabilities."""
    own, name = entry_of(node)
    entry = latex((own,))
    signs, total = relation(row_of(f"{entry} \\ge 0")), relation(row_of(f"\\sum_{name} {entry} = 1"))
    return [replace(own, subject=symbol(node)) for own in (signs.for_all(name), total)]


def _filled(row: Row, stand_in: Node, subject: Row) -> Row:
    def filled(node: Node) -> Row:
        rows = tuple(_filled(part, stand_in, subject) for part in node.rows)
        return subject if node == stand_in else (replace(node, rows=rows),)

    return tuple(part for node in row for part in filled(node))


def law_of(subject: Row, law: Row) -> list[Assertion]:
    unread = gap(written((*subject, Node("sign", "\\sim"), *law)), subject)
    if len(subject) != 1 or not subject[0].is_name:
        return [unread]
    name, values = latex(law[:-1]), split(law[-1].inside, ",") if law[-1].is_bracket("(") else []
    if _NORMAL.fullmatch(name) and len(values) == 2 and not letters(values[1]) & {"I", "Sigma"}:
        said = described("normal", subject, *values)
    elif re.search("Ber", name) and len(values) == 1:
        said = described("bernoulli", subject, *values)
    else:
        said = described("rademacher", subject) if _SIGNS.fullmatch(latex(law)) else unread
    return [sort("random", subject[0]), said]


def described(name: str, subject: Row, *values: Row, spelt: str = "") -> Assertion:
    """A property of the claim language, as `smooth(f, L)`."""
    whole = subject + tuple(node for value in values for node in (Node("sign", ","), *value))
    body = f"{name}({', '.join([spelt or written(subject), *map(written, values)])})"
    return Assertion(body, "property", free_letters(whole), symbols(whole), symbol(subject[0]), (), indices(whole))
