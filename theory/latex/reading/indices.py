"""The indices in a letter's scripts, and the entries that they name."""

from dataclasses import replace

from ...errors import InputError
from ...formula.syntax import Node as Tree
from ..syntax.nodes import Node, Row, latex, letters, split, walk
from .lexicon import TERMS
from .names import family, identity
from .reader_state import Reader
from .values import Value, made, number

ENTRY_INDICES = frozenset("ijkl")
_DOT = Node("sign", "\\cdot")


def with_indices_apart(reader: Reader, node: Node) -> tuple[Node, list[Value]]:
    """The letter with a dot for each script that is made of indices, and the values of those."""
    values: list[Value] = []
    is_above = len(node.sup) == 1 and node.sup[0].is_bracket("(")
    for slot, script in (("sub", node.sub), ("sup", node.sup[0].inside if is_above else ())):
        indices = split(script, ",:")
        is_word = any(len(index) > 1 and all(part.is_name for part in index) for index in indices)
        is_complete = all(index and index[-1].kind != "sign" for index in indices)
        if is_complete and not is_word and are_indices(reader, indices, False):
            values += map(reader.term, indices)
            is_span = any(part.is_sign(":") for part in script)
            between = (own for part in script if is_span and part.is_sign(",", ":") for own in (part, _DOT))
            node = replace(node, **{slot: (_DOT, *between)})
    return node, values


def indices_in(script: Row) -> list[Row]:
    """`ij` is two indices, as `i,j` is."""
    is_run = 1 < len(script) <= 3 and all(node.kind == "letter" and not node.sup for node in script)
    return [(node,) for node in script] if is_run else split(script, ",") if script else []


def are_indices(reader: Reader, indices: list[Row], is_sequence: bool) -> bool:
    """Whether each is surely whole or the member of a set, as `t + 1` is and `\\alpha/2` is not."""
    for node in (node for index in indices for node in walk(index)):
        bound = reader.bound.get(identity(node)) if node.is_name else None
        if bound:
            is_whole = bound.is_index or (is_sequence and bound.value.kind == "real" and "real" not in bound.words)
        elif node.kind == "letter":
            is_plain = not set(node.marks) & {"\\mathcal", "\\mathbb", "\\mathbf"} and reader.usage.role(node) != "set"
            is_plain &= not (reader.guessing and node.stem in "fgh" and family(node) in reader.usage.called)
            is_counted = is_sequence or identity(node) in reader.usage.known_numbers
            is_whole = is_plain and (len(node.text) == 1 or node.stem in ("tau", "ell") or is_counted)
        else:
            is_whole = node.text.isdigit() or node.is_sign("+", "-", ",", "*") or node.is_bracket("(")
        if not is_whole:
            return False
    return all(indices) and (len(indices) < 3 or is_sequence or all(letters(i) <= reader.bound.keys() for i in indices))


def is_another_thing(reader: Reader, stem: str, indices: list[Row]) -> bool:
    """Where x is a variable, `x_t` and `x_0` are mostly other points, and `x_i` is its entry."""
    used = frozenset[str]().union(*map(letters, indices))
    is_timed = not used <= ENTRY_INDICES or any(part.is_sign("+", "-") for index in indices for part in index)
    is_sequence = reader.lexicon.is_declared(stem, "sequence") or stem + TERMS in reader.lexicon.kinds
    return reader.guessing and (
        is_timed or not used or (is_sequence and reader.lexicon.kinds.get(stem + TERMS) != "real")
    )


def entry(reader: Reader, base: Value, node: Node, indices: list[Row] | None = None) -> Value:
    """That entry of `base` which the subscript of `node` names."""
    indices = indices or indices_in(node.sub)
    if base.kind in ("real", "tensor") and len(indices) <= 2 and are_indices(reader, indices, False):
        reader.lexicon.learn(base.open, "vector" if len(indices) == 1 else "matrix")
    if len(indices) != {"vector": 1, "matrix": 2}.get(base.kind) or not are_indices(reader, indices, False):
        raise InputError(f"the scripts of {latex((node,))} are not read; name it with `let`")
    reader.entry_indices.update(*map(letters, indices))
    return Value(made("bracket", base.tree, *(read_index(reader, index) for index in indices)))


def read_index(reader: Reader, row: Row) -> Tree:
    return number(row[0].text) if latex(row).isdigit() else reader.real(row)
