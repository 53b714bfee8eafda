"""What Python objects hold, whatever kind of container they are."""

import gc
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from types import CodeType, FrameType, FunctionType, ModuleType, SimpleNamespace

Labelled = tuple[str, object]


def _global_names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)


def _attributes(value: object) -> list[tuple[str, object]]:
    """Without those that Python adds itself, such as a module's `__builtins__`."""
    return [(f".{name}", item) for name, item in getattr(value, "__dict__", {}).items() if not name.startswith("__")]


def _items(value: object, is_own: Callable[[object], bool]) -> Iterable[Labelled]:
    if isinstance(value, FrameType | CodeType):
        return ()
    if isinstance(value, ModuleType | type | FunctionType):
        return _attributes(value) if is_own(value) else ()
    if isinstance(value, dict):
        keyed = ((f"-{k if isinstance(k, str | int) else i}", v) for i, (k, v) in enumerate(value.items(), 1))
        return chain(keyed, (("", key) for key in value))
    if isinstance(value, list | tuple | deque | set | frozenset):
        ordered = sorted(value, key=repr) if isinstance(value, set | frozenset) else value
        return ((f"-{i}", item) for i, item in enumerate(ordered, 1))
    named = _attributes(value) if isinstance(value, SimpleNamespace) or is_own(type(value)) else ()
    return chain(named, (("", item) for item in gc.get_referents(value)))


def contents(label: str, value: object, is_own: Callable[[object], bool]) -> list[Labelled]:
    """Each item, with a label made from the container's if the user could name it.

    Only the user's own modules, classes and functions are opened. Numbers and strings are left out.
    """
    return [
        (label + step if label and step else "", item) for step, item in _items(value, is_own) if gc.is_tracked(item)
    ]


def used_by(function: FunctionType) -> list[object]:
    """The values that it names: globals, variables of the functions around it, and defaults."""
    names = sorted(function.__globals__.keys() & set(_global_names(function.__code__)))
    enclosed = gc.get_referents(*function.__closure__ or ())
    return [*(function.__globals__[name] for name in names), *enclosed, *(function.__defaults__ or ())]


def walk(start: Iterable[Labelled], opened: Callable[[str, object], Iterable[Labelled]]) -> Mapping[int, Labelled]:
    """Every object once, by its identity, depth first and in order."""
    found: dict[int, Labelled] = {}
    pending = [*start][::-1]
    while pending:
        label, value = pending.pop()
        if id(value) not in found:
            found[id(value)] = label, value
            pending += [*opened(label, value)][::-1]
    return found
