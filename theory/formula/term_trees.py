"""Sorted terms as JSON data. Unlike text, a tree needs no declarations, and no inference to read it."""

from typing import Any, get_args

from ..errors import InputError
from ..terms.sort import Kind, Sort
from ..terms.term import Term, sym
from .reader import check_term, read_term


def _sort_data(sort: Sort) -> list[Any]:
    marks = [mark for mark in ("random", "whole") if getattr(sort, mark)]
    return [" ".join([*marks, sort.kind]), *sort.size, *(_sort_data(part) for part in (sort.argument, sort.of) if part)]


def _sort_from(data: Any) -> Sort:
    if not isinstance(data, list) or not data or not isinstance(data[0], str):
        raise InputError("a sort is [words, sizes..., sorts...]")
    words: Any = data[0]
    rest: list[Any] = data[1:]
    *marks, kind = words.split(" ")
    if kind not in get_args(Kind) or not set(marks) <= {"random", "whole"}:
        raise InputError(f"there is no sort {words!r}")
    sizes = tuple(item for item in rest if type(item) in (int, str))
    *argument, of = [_sort_from(item) for item in rest[len(sizes) :]] or [None]
    return Sort(kind, sizes, "whole" in marks, of, *argument, random="random" in marks)


def tree_of(term: Term) -> Any:
    """A number is its text, a symbol is {name: sort}, and anything else is [operation, arguments...]."""
    if term.value is not None:
        return str(term)
    return {term.name: _sort_data(term.sort)} if term.op == "sym" else [term.op, *map(tree_of, term.args)]


def term_from(data: Any) -> Term:
    return check_term(_term_from(data))


def _term_from(data: Any) -> Term:
    match data:
        case str():
            return read_term(data)
        case dict() if len(data) == 1:
            ((name, sort),) = data.items()
            return sym(name, _sort_from(sort))
        case [str(op), *args]:
            return Term(op, tuple(map(_term_from, args)))
    raise InputError("a term is a number, {name: sort} or [operation, arguments...]")
