"""What a relation with `O(...)` in it comes to."""

from ...errors import InputError
from ...formula.syntax import Node as Tree
from ..syntax.nodes import Node
from .reader_state import Reader
from .values import ORDER, Kind, called, compared, is_an_order, made, number, rewritten


def with_multiples(reader: Reader, tree: Tree) -> Tree:
    def multiple(part: Tree) -> Tree | None:
        if part.kind != ORDER:
            return None
        size = with_multiples(reader, part.args[0])
        constant = Node("text", f"the constant of O, number {len(reader.unknowns) + 1}")
        return made("product", reader.unknown((constant,), nonnegative=True).tree, size)

    return rewritten(tree, multiple)


def _without_orders(tree: Tree, size: str) -> tuple[list[Tree], list[Tree]]:
    """The summands of a side that are free of `O(...)`, and the sizes of the others."""
    plain: list[Tree] = []
    sizes: list[Tree] = []
    for summand in _expanded(tree):
        unsigned = summand.args[0] if summand.kind == "neg" else summand
        factors = _factors(unsigned)
        if orders := [factor.args[0] for factor in factors if factor.kind == ORDER]:
            others = (f for f in factors if f.kind != ORDER and not f.value)
            weights = (made("over", called(size, *f.args)) if f.kind == "over" else called(size, f) for f in others)
            sizes.append(made("product", *sorted([*weights, *orders], key=lambda factor: factor.kind == "over")))
        else:
            plain.append(summand)
    return plain, sizes


def _factors(tree: Tree) -> list[Tree]:
    is_opened = tree.kind in ("product", "neg") and is_an_order(tree)
    return [factor for arg in tree.args for factor in _factors(arg)] if is_opened else [tree]


def _expanded(tree: Tree) -> list[Tree]:
    """Its summands, with a bracket multiplied out where it alone holds an `O(...)`, as in `(1 + O(x)) y`."""
    holders = [arg for arg in tree.args if any(part.kind == ORDER for part in arg.walk())]
    if tree.kind == "add":
        return [part for arg in tree.args for part in (_expanded(arg) if arg in holders else [arg])]
    if tree.kind not in ("neg", "product") or len(holders) != 1:
        return [tree]
    return [
        made(tree.kind, *(part if arg is holders[0] else arg for arg in tree.args)) for part in _expanded(holders[0])
    ]


def _total(parts: list[Tree]) -> Tree:
    return made("add", *parts) if parts else number(0)


def bounded_by_orders(left: Tree, op: str, right: Tree, kind: Kind) -> list[Tree]:
    """`f = h + O(g)` is `|f - h| <~ g`. An O(...) on the left must be absorbed by the one on the right."""
    length = "abs" if kind == "real" else "norm"
    (own, absorbed), (main, sizes) = _without_orders(left, length), _without_orders(right, length)
    if absorbed and not sizes and op == "<~":
        return [compared(part, op, right) for part in (_total(own), *(called("abs", size) for size in absorbed))]
    if not sizes or op not in ("==", "<=", ">=", "<~"):
        return [compared(left, op, right)]
    if op == ">=" and not main and right.kind != "neg":
        raise InputError("O(...) alone is no lower bound; write \\gtrsim")
    size, gap = _total(sizes), _total([*own, *([made("neg", _total(main))] if main else [])])
    relations = [compared(called("abs", part), "<~", size) for part in absorbed]
    if op == "<~":
        return [compared(_total(own), op, _total([*main, size])), *relations]
    excess = called(length, gap) if op == "==" else gap if op == "<=" else made("neg", gap)
    return [compared(excess, "<~", size), *relations] if own or main or not absorbed else relations
