"""What each macro means at this point of a manuscript, as far as that is certain.

Text that TeX may or may not run is read inside a *doubt*. Its definitions hold there, and whatever they changed is
unknown once the doubt ends. Every construct that is not followed exactly comes down to this.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import count

from .command_names import is_built_in
from .macros import WILDCARD, Macro

MAX_VERSIONS = 16
EVERYTHING = "every macro"  # The entry that says why no macro is known.


def either(name: str, first: Macro | None, second: Macro | None, cause: str) -> Macro | None:
    """The meaning of a name that has one of two. `None` is whatever LaTeX and its packages gave it."""
    if first is second:
        return first
    if first == second and first and second:
        return replace(first, tentative=first.tentative or second.tentative)
    only = first or second
    if only and not (first and second) and not is_built_in(name):
        return replace(only, tentative=True)  # Were it undefined, a manuscript that uses it would not compile.
    return unknown(cause, first, second)


def unknown(cause: str, *candidates: Macro | None) -> Macro:
    known = [macro for macro in candidates if macro]
    versions = dict.fromkeys(version for macro in known for version in (macro.versions if macro.fault else (macro,)))
    return Macro(fault=cause, versions=tuple(versions)[-MAX_VERSIONS:])


@dataclass(eq=False)
class Group:
    kind: str  # The token that opened it, or the name of an environment.
    serial: int
    is_math: bool
    doubt: str = ""  # Why it may end elsewhere than it seems to.
    hides: str = ""  # Why TeX may never run its content.
    saved: dict[str, Macro | None] = field(default_factory=dict)


@dataclass(eq=False)
class Doubt:
    cause: str
    serial: int
    is_deferred: bool  # The text may run at any later time, or more than once.
    before: dict[str, Macro | None] = field(default_factory=dict)
    made_global: set[str] = field(default_factory=set)


class Scopes:
    def __init__(self, macros: Mapping[str, Macro]) -> None:
        self.macros = dict(macros)
        self.groups: list[Group] = []
        self.doubts: list[Doubt] = []
        self.patterns: list[re.Pattern[str]] = []  # Of names that may have been defined unseen.
        self._deferred: dict[str, Macro] = {}  # Names that text yet to run may assign to.
        self._serials = count()

    @property
    def in_math(self) -> bool:
        return bool(self.groups) and self.groups[-1].is_math

    @property
    def is_deferred(self) -> bool:
        return any(doubt.is_deferred for doubt in self.doubts)

    def meaning(self, name: str) -> Macro | None:
        if WILDCARD in name:
            return Macro(fault="it is built from something that is not known")
        macro = self.macros.get(name)
        return unknown(self.macros[EVERYTHING].fault, macro) if macro and EVERYTHING in self.macros else macro

    def may_exist(self, name: str) -> bool:
        return any(pattern.fullmatch(name) for pattern in self.patterns)

    def assign(self, name: str, macro: Macro | None, everywhere: bool = False) -> None:
        previous = self.macros.get(name)
        if held := self._deferred.get(name) or (self.macros.get(EVERYTHING) if name != EVERYTHING else None):
            macro = unknown(held.fault, held, macro)
        for doubt in self.doubts:
            doubt.before.setdefault(name, previous)
        if not everywhere:
            if self.groups:
                self.groups[-1].saved.setdefault(name, previous)
            self._set(name, macro)
            return
        outer = [group.saved.pop(name) for group in self.groups if name in group.saved]
        for doubt in self.doubts:
            doubt.made_global.add(name)
            for value in (*outer, previous):
                doubt.before[name] = either(name, doubt.before[name], value, doubt.cause)
        if cause := next((group.hides for group in self.groups if group.hides), ""):
            for value in (*outer, previous):
                macro = either(name, macro, value, cause)
        self._set(name, macro)

    def forget(self, name: str, cause: str, everywhere: bool = True) -> None:
        """Something may have assigned to `name`. A wildcard in it stands for any of the author's macros."""
        names = [name]
        if WILDCARD in name:
            pattern = ".*".join(map(re.escape, name.split(WILDCARD)))
            names = list(filter(re.compile(pattern).fullmatch, self.macros))
        for each in names:
            self.assign(each, unknown(cause, self.macros.get(each)), everywhere)

    def _set(self, name: str, macro: Macro | None) -> None:
        if macro is None:
            self.macros.pop(name, None)
        else:
            self.macros[name] = macro

    def open(self, kind: str, is_math: bool = False, hides: str = "") -> None:
        self.groups.append(Group(kind, next(self._serials), is_math or self.in_math, hides=hides))

    def close(self, kind: str) -> None:
        group = next((group for group in reversed(self.groups) if group.kind == kind), None)
        if group is None:
            return
        while self.groups[-1] is not group:
            self.abandon()
        if self.doubts and self.doubts[-1].serial > group.serial:
            self._unsettle(kind, self.doubts[-1].cause)
            if kind in ("{", "\\begingroup"):
                return  # It may still be open, and a later closing would then be its own.
        self._restore(self.groups.pop())

    def abandon(self) -> None:
        """Ends the innermost group, whose own end was never seen."""
        group = self.groups.pop()
        group.doubt = group.doubt or "it is defined in a group whose end was not found"
        self._restore(group)

    def end_cell(self) -> None:
        """`&` and `\\\\` end a group in most alignments."""
        self._restore(replace(self.groups[-1], doubt="it is defined in another cell of this alignment"))

    def _restore(self, group: Group) -> None:
        for name, outer in group.saved.items():
            inner = self.macros.get(name)
            for doubt in self.doubts:
                doubt.before.setdefault(name, inner)
            if held := self._deferred.get(name):
                self._set(name, unknown(held.fault, held, outer))
            else:
                self._set(name, either(name, outer, inner, group.doubt) if group.doubt else outer)

    def _unsettle(self, kind: str, cause: str) -> None:
        """One group of this kind may be missing, so none of them is sure to end where it seems to."""
        for group in reversed(self.groups):
            if group.kind == kind:
                group.doubt = cause
                self._restore(group)

    def begin_doubt(self, cause: str, is_deferred: bool = False) -> Doubt:
        self.doubts.append(Doubt(cause, next(self._serials), is_deferred))
        return self.doubts[-1]

    def end_doubt(self, doubt: Doubt) -> None:
        self.doubts.remove(doubt)
        for kind in {group.kind for group in self.groups if group.serial > doubt.serial}:
            self._unsettle(kind, doubt.cause)
        for name, before in doubt.before.items():
            after = self.macros.get(name)
            if after is before and name not in doubt.made_global:
                continue
            if doubt.is_deferred:
                self._deferred[name] = self.macros[name] = unknown(doubt.cause, before, after)
                continue
            outer = [g.saved.pop(name) for g in self.groups if name in g.saved and name in doubt.made_global]
            for value in (before, *outer):
                after = either(name, after, value, doubt.cause)
            self._set(name, after)

    @contextmanager
    def doubting(self, cause: str, is_deferred: bool = False) -> Iterator[None]:
        doubt = self.begin_doubt(cause, is_deferred)
        try:
            yield
        finally:
            self.end_doubt(doubt)
