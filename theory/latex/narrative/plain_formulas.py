"""What a formula says by itself: relations, ranges, memberships, laws and the sorts that they give."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from ...errors import InputError
from ..reading.conditions import Conditions, is_shared_range
from ..reading.hints import sizes_of
from ..reading.names import identity
from ..syntax.nodes import Node, Row, has_relation, latex, letters, sides, split, walk
from ..syntax.symbols import IMPLICATIONS
from .assertions import Assertion, gap, relation, sort
from .memberships import entry_of, law_of, membership, tensor_words
from .notation import (
    free_letters,
    head_of,
    index_rows,
    indices,
    is_plain,
    letters_in,
    row_of,
    symbol,
    written,
)

_ONWARDS = {"\\le": "\\le", "<": "\\le", "\\ge": "\\ge", ">": "\\ge", "\\preceq": "\\preceq", "\\succeq": "\\succeq"}
_ARROWS = ("\\to", "\\rightarrow", "\\longrightarrow", "\\mapsto")
_CACHED_FORMULAS = 20_000


@dataclass(frozen=True)
class Content:
    assertions: tuple[Assertion, ...] = ()
    subjects: tuple[Row, ...] = ()  # What the words round it may describe.
    ranges: tuple[Assertion, ...] = ()  # Of the index that stands for a list `x_1, \dots, x_n`.

    @property
    def states(self) -> bool:
        return any(own.form != "sort" for own in self.assertions)

    @property
    def is_range(self) -> bool:
        """Whether it only names letters, or says where they lie."""
        is_named = all(len(row) == 1 and row[0].is_name for row in self.subjects)
        return is_named and all(own.form == "sort" or (own.subject and not own.head) for own in self.assertions)


@lru_cache(maxsize=_CACHED_FORMULAS)
def content_of(text: str) -> Content:
    """Most inline formulas are written many times."""
    try:
        return content(row_of(_with_plain_dots(text)))
    except InputError:
        names = letters_in(text)
        states = re.search(r"[<>=]|\\([lg]eq?|in)(?![a-z])", text)
        return Content((Assertion(f"${text}$", "gap", names, names),) if states else ())


def content(row: Row) -> Content:
    try:
        return _content(row)
    except InputError:
        return Content((Assertion(written(row), "gap", letters(row), letters(row)),))


def _content(row: Row) -> Content:
    row = _objective_defined(row) or row
    name, *signature = split(row, ":")
    ends = split(signature[0], _ARROWS) if len(signature) == 1 else []
    if len(ends) == 2 and ends[1] and not (len(ends[0]) == 1 and ends[0][0].text.islower()):
        return _mapping(name, *ends)
    if any(node.is_sign(*IMPLICATIONS, *_ARROWS) for node in row):
        return Content((gap(written(row), row),))
    if counted := _counted(row) or _with_a_range(row):
        return counted
    pieces, ranges = _without_dots([piece for piece in split(row, ",;") if piece])
    found: list[Assertion] = []
    subjects: list[Row] = []
    waiting: list[Row] = []
    for k, piece in enumerate(pieces):
        if not has_relation(piece):
            waiting.append(_term_of(piece))
            continue
        if k + 1 < len(pieces) and is_shared_range(piece, pieces[k + 1]):
            pieces[k + 1], piece = piece[:-1] + pieces[k + 1], piece + pieces[k + 1][1:]
        first = sides(piece)[0]
        if found and (head := found[0].head) and letters(first) <= {node.stem for node in head.parameters}:
            continue  # The domain of the function that the formula defines.
        for subject in (*waiting, first):
            found += _single(subject + piece[len(first) :])
        subjects += (*waiting, first if letters(first) else sides(piece)[1])
        waiting = []
    names = [own.subject for own in ranges]
    return Content(tuple(own.for_all(names, ranges) for own in found), (*subjects, *waiting), tuple(ranges))


def _with_plain_dots(text: str) -> str:
    """`x_1, ... x_n` and `1, 2 \\ldots` lack a comma."""
    text = re.sub(r"\\([hlc]?dots[bcmo]?)\b|\. ?\. ?\.", r"\\dots ", text)
    text = re.sub(r"(, *\\dots) +(?=[\w\\])(?!\\(le|ge|in|right)|\\\})", r"\1, ", text)
    return re.sub(r"(, *\d+) *\\dots", r"\1, \\dots", text)


def _objective_defined(row: Row) -> Row:
    """The definition in `\\min_x \\{ f(x) := ... \\}`."""
    if len(row) < 2 or not row[0].is_sign("\\min", "\\max") or not row[0].sub:
        return ()
    body = row[1].inside if len(row) == 2 and row[1].kind == "bracket" else row[1:]
    parts = split(body, ("=", "\\coloneqq"))
    head = head_of(parts[0]) if len(parts) == 2 else None
    is_defined = head and head.parameters and {node.stem for node in head.parameters} <= free_letters(parts[1])
    return body if is_defined else ()


def _with_a_range(row: Row) -> Content | None:
    """As `a_{t+1} \\le a_t, \\ t = 1, \\dots, T`."""
    cut = next((k for k, node in enumerate(row) if node.is_sign(",")), 0)
    if not cut or not has_relation(row[:cut]) or not has_relation(row[cut:]):
        return None
    first, rest = content(row[:cut]), content(row[cut + 1 :])
    names = {own.subject for own in rest.assertions}
    is_indexed = names <= indices(row[:cut]) and all(own.is_range or own.form == "sort" for own in rest.assertions)
    found = tuple(own.for_all(names, rest.assertions) for own in first.assertions)
    return Content(found, first.subjects) if names and is_indexed else None


def _term_of(row: Row) -> Row:
    """`x_t` for the sequence `\\{x_t\\}_{t \\ge 0}`."""
    inside = row[0].inside if len(row) == 1 and row[0].is_bracket("\\{", "(") else ()
    return inside if len(inside) == 1 and index_rows(inside[0]) else row


def _counted(row: Row) -> Content | None:
    """As `t = 1, \\dots, T`."""
    if not any(node.is_sign("\\dots") for node in row) or not any(node.is_sign("=") for node in row[:4]):
        return None
    known = Conditions()
    try:
        known.add(row)
    except InputError:
        return None
    names = [node for node in sides(row)[0] if node.is_name and identity(node) in known.integers]
    found = (*(sort("integer", node) for node in names), *map(relation, known.comparisons))
    is_counted = names and not any(node.sub and latex(node.sub) == "1" for node in row)
    return Content(found, tuple((node,) for node in names)) if is_counted else None


def _without_dots(pieces: list[Row]) -> tuple[list[Row], list[Assertion]]:
    """`x_1, \\dots, x_n \\in S` is `x_i \\in S` for `1 \\le i \\le n`."""
    dots = next((k for k, piece in enumerate(pieces) if latex(piece) == "\\dots"), 0)
    first = pieces[0] if dots else ()
    start = next((script for node in walk(first) for script in (node.sub, node.sup) if _is_start(script)), ())
    if not start or has_relation(first):
        return pieces, []
    last = pieces[dots + 1] if dots + 1 < len(pieces) else ()
    name = next((letter for letter in "ijk" if letter not in letters(first + last)), "l")
    index = row_of(f"({name})" if start[0].kind == "bracket" else name)
    term = _reindexed(first, start, index)
    twins = zip(walk(term), walk(first), walk(last), strict=False)
    ends = (end.sub if new.sub != old.sub else end.sup for new, old, end in twins if index in (new.sub, new.sup))
    end = latex(next(ends, ()))
    bounds = f"{latex(start).strip('()')} \\le {name}" + (f" \\le {end}" if end else "")
    return [term + last[len(sides(last)[0]) :], *pieces[dots + 2 :]], [relation(row_of(bounds))]


def _is_start(script: Row) -> bool:
    return latex(script) in ("0", "1", "(0)", "(1)")


def _reindexed(row: Row, old: Row, new: Row) -> Row:
    def reindexed(node: Node) -> Node:
        if node.is_name:
            return replace(node, sub=new) if node.sub == old else replace(node, sup=new) if node.sup == old else node
        return replace(node, rows=tuple(_reindexed(part, old, new) for part in node.rows))

    return tuple(map(reindexed, row))


def _mapping(names: Row, domain: Row, values: Row) -> Content:
    heads = [row for row in split(names, ",") if row and row[0].is_name and head_of(row)]
    space = values[0] if len(values) == 1 else Node("sign", "")
    is_real = space.text == "R" and latex(space.sup) in ("", "+") or (space.kind == "bracket" and not space.sup)
    words = "function" if is_real or not sizes_of(space) else f"function {tensor_words(space)}"
    found = [replace(sort(words, row[0]), row=domain) for row in heads]
    if is_real and not any(node.is_sign("\\cdot") for node in domain) and latex(values) != "\\mathbb{R}":
        for row in heads:
            point = "u" if "u" not in letters(row + values) else "v"
            bounds = membership(row[:1] + row_of(f"({point})"), values)
            found += [own.for_all([point]) for own in bounds if own.form == "relation"]
    return Content(tuple(found), tuple(row[:1] for row in heads))


def _single(row: Row) -> list[Assertion]:
    signs, parts = [node for node in row if node.is_relation], sides(row)
    if not all(parts) or (len(signs) == 1 and latex(parts[1]) == "\\dots"):
        return []
    if len(signs) == 1 and signs[0].text == "\\in":
        return membership(*parts)
    if len(signs) == 1 and signs[0].text == "\\sim":
        return law_of(*parts)
    if len(signs) == 1 and signs[0].text.startswith("\\subset") and len(parts[0]) == 1 and sizes_of(parts[1][0]):
        return [sort(f"set {tensor_words(parts[1][0])}", parts[0][0])]
    if signs[0].text == "=" and (vector := _by_entries(*parts[:2])):
        return vector + (membership(parts[0], parts[-1]) if signs[-1].text == "\\in" else [])
    if len(signs) == 1 and signs[0].text in ("=", "\\coloneqq") and (members := _by_a_condition(*parts)):
        return members
    is_between = (
        len(signs) == 2 and len(parts[1]) == 1 and parts[1][0].is_name and all(s.text in _ONWARDS for s in signs)
    )
    if len(signs) == 1 or is_between:
        return [relation(row)]
    pairs = zip(parts, signs, parts[1:], strict=False)
    links = [(*lhs, sign, *rhs) for lhs, sign, rhs in pairs if "\\dots" not in (latex(lhs), latex(rhs))]
    if signs[-1].text == "\\in":  # As in `v = Ax \in R^d`.
        return [*map(relation, links[:-1]), *membership(parts[0], parts[-1])]
    whole = overall_sign(signs)
    found = [relation(link) for link in links + ([(*parts[0], whole, *parts[-1])] if whole else [])]
    return [own for own in found if own.letters] + _ordered(parts, signs)


def _ordered(parts: list[Row], signs: list[Node]) -> list[Assertion]:
    """`a_1 \\ge \\dots \\ge a_n` orders any two terms."""
    dots = next((k for k, part in enumerate(parts[:-1]) if latex(part) == "\\dots"), 0)
    first, last = parts[dots - 1][0], parts[dots + 1][0]
    if (
        not dots
        or len(parts[dots + 1]) != 1
        or first.text != last.text
        or not last.sub
        or signs[dots].text not in (*_ONWARDS, "=")
    ):
        return []
    terms = [replace(last, sub=row_of(name)) for name in "ij"]
    ranges = [relation(row_of(text)) for text in ("1 \\le i \\le j", f"j \\le {latex(last.sub)}")]
    return [relation((terms[0], Node("sign", _ONWARDS.get(signs[dots].text, "=")), terms[1])).for_all("ij", ranges)]


def _by_entries(name: Row, value: Row) -> list[Assertion]:
    """`v = (f(z_1), \\dots, f(z_n))` gives each entry of v."""
    is_tuple = (
        len(name) == len(value) == 1 and value[0].is_bracket("(", "[") and latex(value[0].sup) in ("", "\\top", "T")
    )
    if not is_tuple or not name[0].is_name or not name[0].stem.islower():
        return []
    terms, ranges = _without_dots(split(value[0].inside, ","))
    if len(terms) != 1 or not ranges or ranges[0].subject != "i" or latex(ranges[0].row[:1]) != "1":
        return []
    last, entry = latex(sides(ranges[0].row)[-1]), entry_of(name[0])[0]
    declared = sort(f"vector({last})" if last.isalnum() and last != "i" else "vector", name[0])
    if terms[0][0].text == name[0].text:
        return [declared]
    return [
        declared,
        replace(relation((entry, Node("sign", "="), *terms[0])).for_all("i", ranges), subject=symbol(name[0]), row=()),
    ]


def _by_a_condition(name: Row, value: Row) -> list[Assertion]:
    """`C = \\{x : g(x) \\le 0\\}` says which points are in C."""
    parts = split(value[0].inside, (":", "\\mid", "|")) if len(value) == 1 and value[0].is_bracket("\\{") else []
    if len(parts) != 2 or len(name) != 1 or not name[0].is_name or not parts[0] or not is_plain(parts[0][0]):
        return []
    point, member = identity(parts[0][0]), relation((parts[0][0], Node("sign", "\\in"), *name))
    stated = [own for part in parts for own in content(part).assertions if own.form != "sort"]
    is_read = stated and all(own.form == "relation" and point in own.symbols for own in stated)
    if not is_read or parts[0][0].primes or not (len(parts[0]) == 1 or parts[0][1].is_sign("\\in")):
        return []
    found = [*(own.for_all([point], [member]) for own in stated), member.for_all([point], stated)]
    return [replace(own, subject=symbol(name[0]), row=()) for own in found]


def overall_sign(signs: list[Node]) -> Node | None:
    """Between the two ends of a chain."""
    unequal = [sign for sign in signs if sign.text not in ("=", "\\coloneqq")]
    if not unequal:
        return Node("sign", "=")
    if len({_ONWARDS.get(sign.text) for sign in unequal}) > 1 or unequal[0].text not in _ONWARDS:
        return None
    return next((sign for sign in unequal if sign.text in "<>"), unequal[0])
