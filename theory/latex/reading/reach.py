"""How far a bound variable reaches, and where it may hide."""

from dataclasses import replace

from ..syntax.nodes import ANYTHING, Node, Row, check_depth, latex, letters, sides, split
from ..syntax.symbols import BIG_OPERATORS
from .names import kept_on_the_node, plain_name
from .usage import argument_after

SIGNS = ("+", "-", "\\pm", "\\mp")
UNIT: Row = (Node("number", "1"),)


def is_expectation(row: Row, i: int) -> bool:
    node, argument = row[i], argument_after(row, i)
    if not node.is_name or node.text != "E":
        return False
    return (
        node.kind == "word"
        or bool({"\\mathbb", "\\mathbf"} & {*node.marks})
        or (argument is not None and argument.text == "[")
    )


def summands(row: Row, merge: bool = True) -> list[Row]:
    """Split at + and -. A summand that uses the variable of an earlier operator stays joined to it."""
    cuts, i = [0], 0
    while i < len(row):
        if row[i].is_sign("\\int") and (found := differential(row, i)):
            i = found[2] - 1
        elif i and row[i].is_sign(*SIGNS) and not row[i - 1].is_sign(*SIGNS, "\\cdot", "/"):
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
        binder |= dict.fromkeys(bound_letters(part), k)
    return _pieces(row, [cuts[k] for k in starts])


def _pieces(row: Row, starts: list[int]) -> list[Row]:
    return [row[start:end] for start, end in zip(starts, [*starts[1:], len(row)], strict=True)]


def _averaged(node: Node) -> set[str]:
    """The `t` of an expectation is a time, and no variable of it."""
    return {part.stem for part in sides(node.sub)[0] if part.is_name} - {*"knst"}


def is_pair(parts: list[Row]) -> bool:
    """Whether the sides of a range are two variables, as in `i < j`. In `j \\ne i` and `s < t` the second is fixed."""
    return [*map(latex, parts)] in (["i", "j"], ["j", "k"], ["i", "k"], ["k", "l"], ["k", "\\ell"], ["i", "i'"])


def bound_letters(row: Row) -> set[str]:
    """The variables of the operators whose body has no visible end."""
    found: set[str] = set()
    for i, node in enumerate(row):
        if is_expectation(row, i) and not argument_after(row, i):
            found |= _averaged(node)
        elif node.is_sign(*BIG_OPERATORS - {"\\int"}):
            script = node.sub[0].inside if node.sub and node.sub[0].text == "\\substack" else node.sub
            for parts in map(sides, split(split(script, ":")[0], ",")):
                inner = [part for part in parts[1:-1] if len(part) == 1]
                found = found.union(*map(letters, parts if is_pair(parts) else inner or parts[:1])) - {ANYTHING}
    return found


def loose_letters(row: Row) -> set[str]:
    """The letters that no operator in the row binds."""
    found: set[str] = set()
    bound: set[str] = set()
    for i, node in enumerate(row):
        if node.is_sign("\\int"):
            bound |= {integral[1].stem} if (integral := differential(row, i)) else set()
        elif is_expectation(row, i):
            found |= (letters(node.sub) & {*"kst"}) - bound
            bound |= _averaged(node).union(
                *(letters(part.sub) for part in node.sub if not letters(part.sub) & {*"kst"})
            )
        elif node.is_sign(*BIG_OPERATORS):
            own = bound_letters(row[i : i + 1]) or letters(node.sub)
            found |= letters(node.sub + node.sup) - own - bound
            bound |= own
        else:
            found |= _loose_in(node) - bound
    return found


@kept_on_the_node
def _loose_in(node: Node) -> frozenset[str]:
    return frozenset([node.stem] if node.is_name else []).union(*map(loose_letters, (*node.rows, node.sub, node.sup)))


def free_letters(row: Row) -> set[str]:
    """Of a statement."""
    return set[str]().union(*(loose_letters(part) for side in sides(row) if side for part in summands(side)))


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
