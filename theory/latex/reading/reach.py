"""How far a bound variable reaches, and where it may hide."""

from dataclasses import replace

from ...errors import InputError
from ...terms.term import Term, sym
from ..syntax.nodes import ANYTHING, Node, Row, check_depth, letters, sides, split
from ..syntax.symbols import BIG_OPERATORS
from .abstraction import is_expectation
from .names import identity, plain_name
from .reader_state import Reader
from .usage import argument_after

UNIT: Row = (Node("number", "1"),)


def summands(row: Row, merge: bool = True) -> list[Row]:
    """Split at + and -. A summand that uses the variable of an earlier operator stays joined to it."""
    cuts, i = [0], 0
    while i < len(row):
        if row[i].is_sign("\\int") and (found := differential(row, i)):
            i = found[2] - 1
        elif i and row[i].is_sign("+", "-") and not row[i - 1].is_sign("+", "-", "\\cdot", "/"):
            cuts.append(i)
        i += 1
    parts = _pieces(row, cuts)
    if not merge or len(parts) == 1:
        return parts
    binder: dict[str, int] = {}
    starts: list[int] = []
    for k, part in enumerate(parts):
        reach = min((binder[letter] for letter in loose_letters(part) if letter in binder), default=k) if binder else k
        while starts and starts[-1] > reach:
            starts.pop()
        if reach == k:
            starts.append(k)
        binder |= dict.fromkeys(_bound_letters(part), k)
    return _pieces(row, [cuts[k] for k in starts])


def _pieces(row: Row, starts: list[int]) -> list[Row]:
    return [row[start:end] for start, end in zip(starts, [*starts[1:], len(row)], strict=True)]


def _bound_letters(row: Row) -> set[str]:
    """The variables of the operators whose body has no visible end."""
    found: set[str] = set()
    for i, node in enumerate(row):
        if node.is_sign(*BIG_OPERATORS - {"\\int"}) or (is_expectation(row, i) and not argument_after(row, i)):
            parts = sides(split(node.sub, ":")[0])
            found |= letters(parts[1] if len(parts) > 2 and len(parts[1]) == 1 else parts[0])
    return found


def loose_letters(row: Row) -> set[str]:
    """The letters that no operator in the row binds."""
    found: set[str] = set()
    bound: set[str] = set()
    for i, node in enumerate(row):
        if node.is_sign("\\int"):
            bound |= {integral[1].stem} if (integral := differential(row, i)) else set()
        elif node.is_sign(*BIG_OPERATORS) or is_expectation(row, i):
            bound |= letters(node.sub)
        else:
            found |= ({node.stem} if node.is_name else set()).union(
                *map(loose_letters, (*node.rows, node.sub, node.sup))
            ) - bound
    return found


def read_body(reader: Reader, row: Row, variable: Node) -> Term:
    if identity(variable) in reader.lets:
        raise InputError(f"{identity(variable)} is a bound variable here, so `let` cannot define it")
    reader.bound.append(identity(variable))
    try:
        body = reader.term(row)
    finally:
        reader.bound.pop()
    tied = set().union(*(equation for equation in reader.equations if variable.stem in equation))
    for name in sorted(body.free - {identity(variable)}):
        if name.split("_")[0] in tied - {variable.stem} and not hides(reader, sym(name), variable):
            raise InputError(f"a hypothesis ties {name} to the bound variable {variable.text}; define it with `let`")
    return body


def hides(reader: Reader, term: Term, variable: Node) -> bool:
    return bool({variable.stem, ANYTHING} & reader.hidden_letters(term))


def is_variable(row: Row) -> bool:
    return len(row) == 1 and row[0].kind == "letter" and not row[0].sup and plain_name(row[0]) is not None


def is_d(node: Node) -> bool:
    return node.is_name and node.text == "d" and not (node.marks or node.sub or node.primes)


def differential(row: Row, i: int) -> tuple[Row, Node, int] | None:
    """For the integral sign at `i`: its integrand, its variable and the position after its differential."""
    depth = 0
    for j in range(i, len(row)):
        node = row[j]
        depth += node.is_sign("\\int")
        check_depth(depth)
        top = node.inside if node.kind == "command" and node.text == "\\frac" else ()
        if is_d(node) and not node.sup and is_variable(row[j + 1 : j + 2]):
            found = row[i + 1 : j] or UNIT, row[j + 1], j + 2
        elif len(top) > 1 and is_d(top[-2]) and is_variable(top[-1:]) and not any(map(is_d, row[j + 1 : j + 2])):
            found = (*row[i + 1 : j], replace(node, rows=(top[:-2] or UNIT, node.rows[1]))), top[-1], j + 1
        else:
            continue
        if (depth := depth - 1) == 0:
            return found
    return None
