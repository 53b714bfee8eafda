"""Changes of names and sorts that keep a term's form."""

from collections.abc import Callable, Mapping
from functools import lru_cache

from .sort import INTEGER, REAL, Size, Sort
from .sorted_operations import size_term
from .term import Term, fresh_name, rebuild, replace, scope_of, sym


@lru_cache(maxsize=4096)
def with_variable(binder: Term, variable: Term) -> Term:
    """The same binder, with a variable whose name is not free in it."""
    scope = scope_of(binder)
    assert variable.name == binder.args[1].name or all(variable.name not in arg.free for arg in binder.args[:scope])
    inside = (replace(arg, {binder.args[1]: variable}) for arg in binder.args[:scope])
    return Term(binder.op, (*inside, *binder.args[scope:]))


@lru_cache(maxsize=65536)
def height(term: Term) -> int:
    return max(map(height, term.args), default=0) + bool(scope_of(term))


@lru_cache(maxsize=65536)
def canonical(term: Term) -> Term:
    """Terms that differ only in the names of their bound variables have one canonical form."""
    if not height(term):
        return term
    if not (scope := scope_of(term)):
        return rebuild(term, map(canonical, term.args))
    old = term.args[1]
    taken = {name for arg in term.args[:scope] for name in arg.free} - {old.name}
    sort = INTEGER if term.op in ("Sum", "Product") else old.sort
    renamed = with_variable(term, sym(fresh_name(f"v_{height(term)}_", taken), sort))
    return Term(term.op, tuple(map(canonical, renamed.args)))


def with_symbols(term: Term, change: Callable[[Term], Term]) -> Term:
    """With every symbol changed, whether it is free or bound. The caller sees to it that none is captured."""
    done: dict[Term, Term] = {}

    def visit(node: Term) -> Term:
        if node not in done:
            done[node] = change(node) if node.op == "sym" else rebuild(node, map(visit, node.args))
        return done[node]

    return visit(term)


def resized(term: Term, sizes: Mapping[str, Size]) -> Term:
    """With other sizes, wherever they stand: in sorts, and as numbers. No bound variable may have a size's name."""

    def change(symbol: Term) -> Term:
        return size_term(sizes[symbol.name]) if symbol.name in sizes else sym(symbol.name, symbol.sort.resized(sizes))

    return with_symbols(term, change)


def resorted(term: Term, sort: Callable[[Term], Sort] = lambda _: REAL) -> Term:
    """By default, with plain real symbols in place of whole ones."""
    return with_symbols(term, lambda symbol: sym(symbol.name, sort(symbol)))
