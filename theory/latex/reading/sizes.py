"""Sizes that are not stated are independent, and are made equal only by use.

The formulas are first sorted with one size for everything. Here each place gets a size of its own, and each operation
joins those that it needs to agree.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from ...errors import InputError
from ...terms.sort import SHARED_SIZE, Size, Sort
from ...terms.sorted_operations import size_term
from ...terms.term import ONE, Term, call, rebuild, scope_of, sym

IMPLICIT_SIZE = "size_of_"  # Starts the name of the upper limit of a sum over all the entries.
_USUAL_SIZES = frozenset("dmnpDKN")  # A sum over the entries up to one of these is a sum over all of them.
_SQUARE = {"inv", "matrix_power", "trace", "det", "eigenvalue", "eigmin", "eigmax", "symmetric", "<=", "<", ">=", ">"}
_APART = {"independent", "known", "mean", "probability", "Var", "Cov", "and", "or"}
_Slots = list[int]
_Builder = Callable[[], Term]


def _sizes(sort: Sort) -> list[Size]:
    return [*sort.size, *(size for part in (sort.argument, sort.of) if part for size in _sizes(part))]


def _count(sort: Sort) -> int:
    return len(_sizes(sort))


class _Sizes:
    def __init__(self, stated: Mapping[str, tuple[Size, ...]], settled: Mapping[str, Term], is_lenient: bool) -> None:
        self.is_lenient = is_lenient
        self.stated, self.settled, self.parents = stated, settled, list[int]()
        self.names: dict[int, Size] = {}
        self.symbols: dict[tuple[str, Sort], _Slots] = {}
        self.limits: list[tuple[int, Term]] = []  # An axis, and the end of a range of its entries.

    def fresh(self, count: int) -> _Slots:
        self.parents += range(len(self.parents), len(self.parents) + count)
        return self.parents[len(self.parents) - count :]

    def root(self, slot: int) -> int:
        while self.parents[slot] != slot:
            slot = self.parents[slot]
        return slot

    def join(self, first: Sequence[int], second: Sequence[int], place: Term) -> None:
        for a, b in zip(first, second, strict=True):
            a, b = self.root(a), self.root(b)
            if a in self.names and self.names.setdefault(b, self.names[a]) != self.names[a] and not self.is_lenient:
                sizes = f"{self.names[a]} and {self.names[b]}"
                raise InputError(f"in {place} the sizes {sizes} must agree; a transpose may be missing")
            self.parents[a] = b

    def size(self, slot: int) -> Size:
        if (root := self.root(slot)) not in self.names:
            made = {name for name in self.names.values() if str(name).startswith(SHARED_SIZE)}
            self.names[root] = f"{SHARED_SIZE}{len(made) + 1}" if made else SHARED_SIZE
        return self.names[root]

    def _sort(self, sort: Sort, slots: _Slots) -> Sort:
        cut = _count(sort.argument) if sort.argument else 0
        argument, of = (
            sort.argument and self._sort(sort.argument, slots[:cut]),
            sort.of and self._sort(sort.of, slots[cut:]),
        )
        return replace(sort, size=tuple(map(self.size, slots)) if sort.size else (), of=of, argument=argument)

    def _slots(self, symbol: Term) -> _Slots:
        slots = self.fresh(_count(symbol.sort))
        sizes = self.stated.get(symbol.name, ())
        value = symbol.sort
        while value.of:
            value = value.of
        for slot, size in zip(slots[len(slots) - len(value.size) :], sizes * 2, strict=False):
            if not str(size).startswith(SHARED_SIZE):
                self.names[slot] = size
        return slots

    def visit(self, term: Term, scope: Mapping[Term, _Slots], ends: Mapping[Term, Term]) -> tuple[_Slots, _Builder]:
        if term.op == "sym":
            if term not in scope and (term.name, term.sort) not in self.symbols:
                self.symbols[term.name, term.sort] = self._slots(term)
                if term.name in self.settled:
                    sizes = _sizes(self.settled[term.name].sort)
                    self.names.update(zip(self.symbols[term.name, term.sort], sizes, strict=False))
            slots = scope[term] if term in scope else self.symbols[term.name, term.sort]
            return slots, lambda: self._symbol(term, slots)
        if term.op in ("Zero", "Ones", "Id"):
            own = self.fresh(len(term.args))
            return own * 2 if term.op == "Id" else own, lambda: call(term.op, *(size_term(self.size(s)) for s in own))
        if scope_of(term):
            variable = term.args[1]
            scope = {**scope, variable: self._slots(variable)}
            ends = {**ends, variable: _last(term)}
        parts = [self.visit(arg, scope, ends) for arg in term.args]
        if term.op == "entry":
            self.limits += [(axis, ends[i]) for axis, i in zip(parts[0][0], term.args[1:], strict=True) if i in ends]
        return self._result(term, [slots for slots, _ in parts]), lambda: rebuild(term, (build() for _, build in parts))

    def _symbol(self, symbol: Term, slots: _Slots) -> Term:
        if symbol.name.startswith(IMPLICIT_SIZE):
            axes = [axis for axis, end in self.limits if end is symbol]
            if not axes:
                raise InputError("the range of a sum is not stated")
            return size_term(self.size(axes[0]))
        return sym(symbol.name, self._sort(symbol.sort, slots))

    def _result(self, term: Term, args: list[_Slots]) -> _Slots:
        op, sized = term.op, [slots for slots in args if slots]
        if not sized:
            return []
        first = sized[0]
        if op == "mul":
            for left, right in zip(sized, sized[1:], strict=False):
                self.join(left[-1:], right[:1], term)
            return first[:1] + sized[-1][1:]
        if op in ("apply", "index"):
            self.join(args[0][: len(args[1])], args[1], term)
            return args[0][len(args[1]) :]
        if op in ("function", "sequence", "set"):
            return args[1] + args[0]
        if op in ("outer", "diag", "transpose"):
            return {"outer": first + sized[-1], "diag": first * 2, "transpose": first[::-1]}[op]
        if (op in _SQUARE or op.startswith("matrix_")) and len(first) == 2:
            self.join(first[:1], first[1:], term)
        for other in sized[1:] if op not in _APART and not scope_of(term) else ():
            if len(other) == len(first):
                self.join(first, other, term)
        return (first * 2)[: _count(term.sort)]

    def name_the_rest(self) -> None:
        """A size that no free symbol has, as that of a quantified lemma, is taken to be the first that one has."""
        known = [
            self.size(slot) for _, slots in sorted(self.symbols.items(), key=lambda item: item[0][0]) for slot in slots
        ]
        for slot in range(len(self.parents)) if known else ():
            self.names.setdefault(self.root(slot), known[0])

    def settle_limits(self) -> None:
        for axis, end in self.limits:
            for other in (other for other, own in self.limits if own is end and end.name.startswith(IMPLICIT_SIZE)):
                self.join([axis], [other], end)
        for axis, end in reversed(self.limits) if self.is_lenient and not self.settled else ():
            if end.name in _USUAL_SIZES and end.sort.whole:
                self.names[self.root(axis)] = end.name
        for axis, end in self.limits:
            others = {own for other, own in self.limits if self.root(other) == self.root(axis)}
            if end.name in _USUAL_SIZES and all(own is end or own.name.startswith(IMPLICIT_SIZE) for own in others):
                self.names.setdefault(self.root(axis), end.name)


def _last(binder: Term) -> Term:
    """The upper end of a binder's range, if that shows."""
    if binder.op in ("Sum", "Product"):
        return binder.args[3]
    condition = binder.args[-1]
    facts = condition.args if condition.op == "and" else (condition,)
    return next((fact.args[1] for fact in facts if fact.op == "<=" and fact.args[0] is binder.args[1]), ONE)


def with_sizes(
    terms: Sequence[Term],
    stated: Mapping[str, tuple[Size, ...]],
    settled: Mapping[str, Term] | None = None,
    is_lenient: bool = False,
) -> list[Term]:
    """`stated` has the sizes that are known of each symbol's values, and `settled` the symbols that have all theirs.

    If lenient, sizes that must agree are made one whatever was stated, and the first sum over the entries names it.
    """
    sizes = _Sizes(stated, settled or {}, is_lenient)
    builders = [sizes.visit(term, {}, {})[1] for term in terms]
    sizes.settle_limits()
    sizes.name_the_rest()
    return [build() for build in builders]
