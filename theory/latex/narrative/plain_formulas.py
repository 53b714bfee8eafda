"""What a formula says by itself: relations, ranges, memberships, laws and the sorts that they give."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from ...errors import InputError
from ..reading.conditions import Conditions, is_shared_range
from ..reading.hints import sizes_of
from ..reading.names import family, identity
from ..syntax.layout_grammar import formula_row
from ..syntax.nodes import Node, Row, has_relation, latex, letters, sides, split, walk
from ..syntax.preprocessor import expand_text
from ..syntax.symbols import IMPLICATIONS
from ..syntax.tokens import Token, tokenize
from .assertions import Assertion, gap, relation, sort
from .notation import free_letters, head_of, index_rows, indices, is_plain, letters_in, symbol, symbols, written

_ONWARDS = {"\\le": "\\le", "<": "\\le", "\\ge": "\\ge", ">": "\\ge", "\\preceq": "\\preceq", "\\succeq": "\\succeq"}
_ARROWS = ("\\to", "\\rightarrow", "\\longrightarrow", "\\mapsto")
_SIMPLEX = re.compile(r"\\(Delta|triangle)([_^](\w|\{\w ?(-1)?\})|\((\w|\[\w\])\))")
_NORMAL = re.compile(r"(\\math[a-z]+\{)?(N|Normal)\}?")
_SIGNS = re.compile(r".*(Rad(emacher)?\}?|\\\{(\\pm ?1|-1,\+?1|\+?1,-1)\\\}\)?)")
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
        return content(row_of(text))
    except InputError:
        names = letters_in(text)
        states = re.search(r"[<>=]|\\([lg]eq?|in)(?![a-z])", text)
        return Content((Assertion(f"${text}$", "gap", names, names),) if states else ())


def row_of(text: str) -> Row:
    return formula_row(expand_text(text, {}, Token(" ")) if "\\begin" in text else list(tokenize(text)))


def content(row: Row) -> Content:
    parts = split(row, ":")
    if (
        len(parts) == 2
        and len(ends := split(parts[1], _ARROWS)) == 2
        and ends[1]
        and not (len(ends[0]) == 1 and ends[0][0].text.islower())
    ):
        return _mapping(parts[0], *ends)
    if any(node.is_sign(*IMPLICATIONS, *_ARROWS) for node in row):
        return Content((gap(written(row), row),))
    if counted := _counted(row):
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
    words = "function" if is_real or not sizes_of(space) else f"function {_tensor(space)}"
    found = [replace(sort(words, row[0]), row=domain) for row in heads]
    if is_real and not any(node.is_sign("\\cdot") for node in domain) and latex(values) != "\\mathbb{R}":
        for row in heads:
            point = "u" if "u" not in letters(row + values) else "v"
            bounds = _membership(row[:1] + row_of(f"({point})"), values)
            found += [own.for_all([point]) for own in bounds if own.form == "relation"]
    return Content(tuple(found), tuple(row[:1] for row in heads))


def _tensor(space: Node) -> str:
    word = "matrix" if any(node.is_sign("\\cdot") for node in space.sup) else "vector"
    sizes = sizes_of(replace(space, sub=()))
    return f"{word}({', '.join(map(str, sizes))})" if sizes else word


def _single(row: Row) -> list[Assertion]:
    signs, parts = [node for node in row if node.is_relation], sides(row)
    if not all(parts):
        return []
    if len(signs) == 1 and signs[0].text == "\\in":
        return _membership(*parts)
    if len(signs) == 1 and signs[0].text == "\\sim":
        return _law(*parts)
    if len(signs) == 1 and signs[0].text.startswith("\\subset") and len(parts[0]) == 1 and sizes_of(parts[1][0]):
        return [sort(f"set {_tensor(parts[1][0])}", parts[0][0])]
    if signs[0].text == "=" and (vector := _by_entries(*parts[:2])):
        return vector + (_membership(parts[0], parts[-1]) if signs[-1].text == "\\in" else [])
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
        return [*map(relation, links[:-1]), *_membership(parts[0], parts[-1])]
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
        or signs[dots].text not in _ONWARDS
    ):
        return []
    terms = [replace(last, sub=row_of(name)) for name in "ij"]
    ranges = [relation(row_of(text)) for text in ("1 \\le i \\le j", f"j \\le {latex(last.sub)}")]
    return [relation((terms[0], Node("sign", _ONWARDS[signs[dots].text]), terms[1])).for_all("ij", ranges)]


def _by_entries(name: Row, value: Row) -> list[Assertion]:
    """`x = (x_1, \\dots, x_n)` only says that x is a vector."""
    entries = split(value[0].inside, ",") if len(name) == len(value) == 1 and value[0].is_bracket("(", "[") else []
    is_listed = (
        len(entries) > 2 and latex(entries[-2]) == "\\dots" and entries[0] and entries[0][0].text == name[0].text
    )
    return [sort("vector", name[0])] if is_listed and name[0].is_name and name[0].stem.islower() else []


def _by_a_condition(name: Row, value: Row) -> list[Assertion]:
    """`C = \\{x : g(x) \\le 0\\}` says which points are in C."""
    parts = split(value[0].inside, (":", "\\mid", "|")) if len(value) == 1 and value[0].is_bracket("\\{") else []
    if len(parts) != 2 or len(name) != 1 or not name[0].is_name or not parts[0] or not is_plain(parts[0][0]):
        return []
    point, member = identity(parts[0][0]), relation((parts[0][0], Node("sign", "\\in"), *name))
    stated = [own for part in parts for own in content(part).assertions if own.form != "sort"]
    found = [own.for_all([point], [member]) if point in own.symbols else own.as_gap() for own in stated]
    return [replace(own, subject=symbol(name[0]), row=()) for own in (*found, member.for_all([point], stated))]


def overall_sign(signs: list[Node]) -> Node | None:
    """Between the two ends of a chain."""
    unequal = [sign for sign in signs if sign.text not in ("=", "\\coloneqq")]
    if not unequal:
        return Node("sign", "=")
    if len({_ONWARDS.get(sign.text) for sign in unequal}) > 1 or unequal[0].text not in _ONWARDS:
        return None
    return next((sign for sign in unequal if sign.text in "<>"), unequal[0])


def _membership(subject: Row, space: Row) -> list[Assertion]:
    whole, node = (*subject, Node("sign", "\\in"), *space), space[0]
    is_letter = len(subject) == 1 and subject[0].is_name
    if len(space) == 1 and node.sup and latex(node.sup) not in ("+", "*", "++") and node.text in "R[(\\{":
        found = [sort(_tensor(node), subject[0])] if is_letter else []
        if node.text == "R" and not node.sub:
            return found
        is_read = found and "vector" in found[0].body and (node.kind == "bracket" or latex(node.sub) in ("+", "\\ge 0"))
        entry, name = _entry_of(subject[0])
        entries = _membership((entry,), (replace(node, sup=()),)) if is_read else []
        return found + ([own.for_all(name) for own in entries if own.form != "sort"] or [gap(written(whole), subject)])
    if (
        len(space) == 3
        and node.is_sign("\\partial")
        and not node.has_scripts
        and space[1].is_name
        and space[2].is_bracket("(")
    ):
        return [sort("function", space[1]), subgradient(subject, space[1], space[2].inside)]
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


def _entry_of(node: Node) -> tuple[Node, str]:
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
    own, name = _entry_of(node)
    entry = latex((own,))
    signs, total = relation(row_of(f"{entry} \\ge 0")), relation(row_of(f"\\sum_{name} {entry} = 1"))
    return [replace(own, subject=symbol(node)) for own in (signs.for_all(name), total)]


def _filled(row: Row, stand_in: Node, subject: Row) -> Row:
    def filled(node: Node) -> Row:
        rows = tuple(_filled(part, stand_in, subject) for part in node.rows)
        return subject if node == stand_in else (replace(node, rows=rows),)

    return tuple(part for node in row for part in filled(node))


def _law(subject: Row, law: Row) -> list[Assertion]:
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
