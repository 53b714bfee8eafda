"""A part of a formula once it is read: a tree of the claim language, and the kind of thing that it stands for."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from ...errors import InputError
from ...formula.syntax import Node as Tree
from ...formula.syntax import parse

# A `row` is a transposed vector, and its tree is the vector's. A `tensor` is no number, and nothing more is known.
Kind = Literal["real", "vector", "row", "matrix", "tensor", "truth", "set"]
ORDER = "O"  # The kind of tree of `O(g)`, until its relation is rewritten without it.


class NotScalarError(InputError):
    """Something that is no real number stands where one is needed."""


class VagueError(InputError):
    """A sign such as o(...) stands for another thing in each place, so no unknown can stand for it in a fact."""


@dataclass(frozen=True)
class Value:
    tree: Tree
    kind: Kind = "real"
    open: tuple[str, ...] = ()  # The letters whose kinds would have to change for this to be of another kind.
    suspects: tuple[tuple[str, str], ...] = ()  # Letters in it that are read as numbers and may be none, with why.

    def like(self, tree: Tree) -> "Value":
        return replace(self, tree=tree)

    @property
    def is_zero(self) -> bool:
        return (self.tree.args[0] if self.tree.kind == "neg" else self.tree).value == 0


Factor = tuple[Value, int]  # A value read from a row, and the position just after it.


def named(name: str, *words: str) -> Tree:
    """A bound variable may carry the words of its sort."""
    return Tree("name", tuple(Tree("word", (), word) for word in words), name)


def number(value: int | str) -> Tree:
    return parse(str(value))


def made(kind: str, *args: Tree, text: str = "") -> Tree:
    return args[0] if len(args) == 1 and kind in ("add", "product", "and", "or") else Tree(kind, args, text)


def called(name: str, *args: Tree) -> Tree:
    return made("call", named(name), *args)


def quotient(top: Tree, bottom: Tree) -> Tree:
    return made("product", top, made("over", bottom))


def compared(lhs: Tree, op: str, rhs: Tree) -> Tree:
    return made("chain", lhs, rhs, text=op)


def is_an_order(tree: Tree) -> bool:
    """`O(g)`, or a multiple of it, which is of the kind of what it is added to."""
    return tree.kind == ORDER or (tree.kind in ("neg", "product") and any(map(is_an_order, tree.args)))


def rewritten(tree: Tree, change: Callable[[Tree], Tree | None]) -> Tree:
    """From the outside in. Where `change` gives nothing, the parts are looked at."""
    if found := change(tree):
        return found
    return tree.like(tree.kind, *(rewritten(arg, change) for arg in tree.args), text=tree.text) if tree.args else tree


def bound_in(tree: Tree) -> list[Tree]:
    """The variables that this node binds, if it is a binder or a call such as `Sum`."""
    if tree.kind == "binder":
        return [tree.args[1]]
    name = tree.args[0].text.capitalize() if tree.kind == "call" else ""
    found: list[Tree] = []
    for part in tree.args[2:] if name in ("Sum", "Product", "Integral", "Sup", "Inf", "Max", "Min") else ():
        is_range = part.kind in ("tuple", "with", "in") or name not in ("Max", "Min")
        variable = part
        while variable.kind in ("with", "tuple", "in"):
            variable = variable.args[0]
        if is_range and variable.kind == "name":
            found.append(variable)
    return found


def free_names(tree: Tree, bound: frozenset[str] = frozenset()) -> Iterator[str]:
    """With the names of the language's own functions."""
    if tree.kind == "name" and tree.text not in bound:
        yield tree.text
    inner = bound.union(variable.text for variable in bound_in(tree))
    for arg in tree.args:
        yield from free_names(arg, inner)


def is_nonnegative(tree: Tree, unknowns: frozenset[str]) -> bool:
    """By its form alone, wherever it is defined. `unknowns` are known to be."""
    if tree.kind in ("number", "name"):
        return tree.kind == "number" or tree.text in unknowns or tree.text in ("E", "pi")
    if tree.kind == "pow" and tree.args[1].value is not None and tree.args[1].value % 2 == 0:
        return True
    if tree.kind in ("add", "product", "over", "pow"):
        return all(is_nonnegative(arg, unknowns) for arg in tree.args[: 1 if tree.kind == "pow" else None])
    head = tree.args[0].text if tree.kind in ("call", "bracket") else ""
    if head in ("E", "Sum", "Sup", "Max", "max"):
        return is_nonnegative(tree.args[1], unknowns)
    return head in ("abs", "sqrt", "exp", "cosh", "norm", "frobenius", "indicator", "card", "Var", "P")
