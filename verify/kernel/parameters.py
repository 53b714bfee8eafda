"""The types of rules' parameters. A value is held to its type, whether an engine or a certificate gives it."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from ...theory.formula.reader import CONSTANTS, read_relation, read_term
from ...theory.formula.term_trees import term_from, tree_of
from ...theory.terms.relation import Relation
from ...theory.terms.term import Term, all_subterms
from .goal import require, require_name, require_relation, require_side

# A string that never becomes a variable. Any plain `str` is taken for a name, and must be one that a formula can spell.
Text = Annotated[str, "text"]
# A term of any sort. A plain `Term` is a scalar one.
Sorted = Annotated[Term, "sorted"]


def plain(value: Any) -> Any:
    """As JSON data."""
    if isinstance(value, Term) and not (value.is_scalar and value.free.isdisjoint(CONSTANTS)):
        return tree_of(value)
    if isinstance(value, Term | Relation):
        return str(value)
    if isinstance(value, Mapping):
        return {plain(key): plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, tuple | list) else value


def _exactly(data: Any, *kinds: type) -> Any:
    require(type(data) in kinds, f"expected {kinds[0].__name__}, not {type(data).__name__}")
    return data


def _one_of(options: tuple[object, ...], data: Any) -> Any:
    require(any(type(data) is type(option) and data == option for option in options), f"expected one of {options}")
    return data


def _formula(kind: type, read: Callable[[str], Any], check: Callable[[Any], None], data: Any) -> Any:
    value = read(data) if isinstance(_exactly(data, kind, str), str) else data
    check(value)
    return value


def _sorted(data: Any) -> Term:
    """Past scalars `E` and `pi` may be symbols too."""
    if isinstance(data, Term):
        return data
    term = term_from(data)
    for name in term.sizes.union(node.name for node in all_subterms(term) if node.op == "sym"):
        if not name.isidentifier():
            require_name(name)
    return term


def _record(items: list[Callable[[Any], Any]], data: Any) -> tuple[Any, ...]:
    require(len(_exactly(data, list, tuple)) == len(items), f"expected {len(items)} items")
    return tuple(item(value) for item, value in zip(items, data, strict=True))


@cache
def _reader(kind: Any) -> Callable[[Any], Any]:
    origin, inner = get_origin(kind), get_args(kind)
    if kind is Term:
        return partial(_formula, Term, read_term, require_side)
    if kind == Sorted:
        return _sorted
    if kind is Relation:
        return partial(_formula, Relation, read_relation, require_relation)
    if kind is str:
        return partial(_formula, str, str, require_name)
    if origin is Literal:
        return partial(_one_of, inner)
    if origin is None or origin is Annotated:
        return lambda data: _exactly(data, *inner[:1] or (kind,))
    first = _reader(inner[0])
    if origin in (UnionType, Union) and inner[1:] == (NoneType,):
        return lambda data: None if data is None else first(data)
    if origin is dict:
        second = _reader(inner[1])
        return lambda data: {first(key): second(item) for key, item in _exactly(data, dict).items()}
    assert origin is tuple, f"{kind} is no type for a parameter"
    if inner[-1] is ...:
        return lambda data: tuple(map(first, _exactly(data, list, tuple)))
    return partial(_record, list(map(_reader, inner)))


def typed(data: Any, kind: Any) -> Any:
    """From a value or its JSON: terms, relations, strings, integers, booleans, literals, and tuples and dicts."""
    return _reader(kind)(data)
