"""The immutable term tree.

Constructors flatten sums and products, move signs outward and form rational numbers. They do nothing else, so a term
is undefined exactly where the formula that it came from is. Equal terms are one object: compare them with `is`.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import count
from typing import Any
from weakref import WeakValueDictionary

from .sort import INTEGER, REAL, IllFormedError, Sort

# The binders of scalar claims. Their arguments are (body, variable, lower, upper), or (body, variable, point).
BINDERS = frozenset({"Sum", "Product", "Integral", "Derivative"})


@dataclass(frozen=True)
class Operation:
    """A row of the table of operations, which `operations.py` and `sorted_operations.py` fill."""

    name: str
    arity: tuple[int, int | None]  # The least and the greatest number of arguments.
    # From the arguments to the result's sort, not yet marked as random. It raises `IllFormedError`.
    sort: Callable[..., Sort]
    spellings: tuple[str, ...] = ()  # What a formula writes before its bracket. The first is printed.
    # From the arguments to alternatives, each a conjunction: it is defined exactly where one of them holds.
    # None if that takes rules of its own.
    domain: Callable[..., list[Any]] | None = None
    is_scalar: bool = False  # Whether the rules for scalar goals know it.
    scope: int = 0  # For a binder: how many arguments lie in the scope of its variable, which is the second.
    averages: bool = False  # Whether it looks at every outcome at once, as an expectation does.
    check: Callable[..., None] | None = None  # What else it asks of its arguments.


class PrivateOperation(str):
    """The name of a real function that only one evaluator knows. No goal admits it."""

    __slots__ = ()


OPERATIONS: dict[str, Operation] = {}
_NO_NAMES = frozenset[str]()
_LEAVES = frozenset({"num", "sym", "pi", "E", "oo"})
_interned: "WeakValueDictionary[tuple[object, ...], Term]" = WeakValueDictionary()


class Term:
    """`op` is num, sym, pi, E, oo, or a name in `OPERATIONS`. A term that exists is well sorted.

    A symbol carries its sort. `is_scalar` says that every symbol is a plain real and every operation a scalar one.
    """

    __slots__ = (
        *("__weakref__", "_hash", "_sort", "_symbols", "_sizes"),
        *("args", "depth", "free", "is_scalar", "name", "op", "size", "value"),
    )
    op: str
    args: "tuple[Term, ...]"
    name: str
    value: Fraction | None
    free: frozenset[str]  # The names of its free symbols, and of the sizes in its sorts.
    is_scalar: bool
    size: int
    depth: int
    _hash: int
    _sort: Sort | None
    _symbols: "frozenset[Term] | None"
    _sizes: frozenset[str]

    def __new__(
        cls,
        op: str,
        args: "tuple[Term, ...]" = (),
        name: str = "",
        value: Fraction | None = None,
        sort: Sort | None = None,
    ) -> "Term":
        key = (op, args, name, value, sort)
        term = _interned.get(key)
        if term is None:
            term = object.__new__(cls)
            term.op, term.args, term.name, term.value, term._sort = key
            term._symbols, term._sizes = None, _NO_NAMES
            term.size = 1 + sum(arg.size for arg in args)
            term.depth = 1 + max((arg.depth for arg in args), default=0)
            # Independent of addresses and of string hashing, so sets of terms iterate alike in every process.
            term._hash = hash((int.from_bytes((op + name).encode()), args, value or 0))
            if op in _LEAVES:
                term._start_leaf()
            else:
                term._start_operation()
            _interned[key] = term
        return term

    def _start_leaf(self) -> None:
        is_symbol, sort = self.op == "sym", self._sort
        if self.args or bool(self.name) != is_symbol or (self.value is None) == (self.op == "num"):
            raise IllFormedError(f"that is no {self.op}")
        if sort and (not is_symbol or sort == REAL or self.name in sort.sizes):
            raise IllFormedError(f"{self.name or self.op} cannot be given the sort {sort}")
        self.is_scalar, self._sizes = sort is None, sort.sizes if sort else _NO_NAMES
        self.free = self._sizes | {self.name} if is_symbol else _NO_NAMES

    def _start_operation(self) -> None:
        op, args = self.op, self.args
        if isinstance(op, PrivateOperation):
            self.is_scalar, self._sort, self.free = False, REAL, _NO_NAMES.union(*(arg.free for arg in args))
            return
        operation = OPERATIONS.get(op)
        if operation is None or self.name or self.value is not None or self._sort:
            raise IllFormedError(f"there is no operation {op!r}")
        least, most = operation.arity
        if len(args) < least or (most is not None and len(args) > most):
            raise IllFormedError(_wrong_count(operation, len(args)))
        inside, outside = args[: operation.scope], args[operation.scope :]
        self.free = _NO_NAMES.union(*(arg.free for arg in outside))
        if inside:
            variable = args[1]
            if variable.op != "sym" or variable.sort.random or any(variable.name in arg.sizes for arg in inside):
                raise IllFormedError(f"{op} needs a variable of its own, and {variable} is not one")
            self.free |= _NO_NAMES.union(*(arg.free for arg in inside)) - {variable.name}
        if operation.check:
            operation.check(*args)
        self.is_scalar = operation.is_scalar and all(arg.is_scalar for arg in args)
        if not self.is_scalar:
            self._sort = self._derived_sort()
            self._sizes = self._sort.sizes.union(*(arg.sizes for arg in args))
            bound = _distinct_symbols(inside) - set(inside[1:2])
            self._symbols = _distinct_symbols(outside, bound)

    def _derived_sort(self) -> Sort:
        operation = OPERATIONS[self.op]
        sort = operation.sort(*self.args)
        return sort if operation.averages else sort.randomised(any(arg.sort.random for arg in self.args))

    @property
    def sort(self) -> Sort:
        if self._sort is None:
            is_whole = self.value is not None and self.value.denominator == 1
            self._sort = self._derived_sort() if self.args else INTEGER if is_whole else REAL
        return self._sort

    @property
    def sizes(self) -> frozenset[str]:
        """The named sizes of all its parts."""
        return self._sizes

    @property
    def symbols(self) -> "frozenset[Term]":
        """Those that `free` names."""
        if self.op == "sym":  # Not kept, as a term that held itself would never be freed.
            return frozenset({self, *(sym(size, INTEGER) for size in self._sizes)})
        if self._symbols is None:
            self._symbols = frozenset(map(sym, self.free))
        return self._symbols

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[object, ...]:
        sort = self._sort if self.op == "sym" and not self.is_scalar else None
        return Term, (self.op, self.args, self.name, self.value, sort)

    def __repr__(self) -> str:
        from .printer import formula

        return formula(self)

    def __add__(self, other: "Operand") -> "Term":
        return add(self, other)

    def __radd__(self, other: "Operand") -> "Term":
        return add(other, self)

    def __sub__(self, other: "Operand") -> "Term":
        return add(self, neg(other))

    def __rsub__(self, other: "Operand") -> "Term":
        return add(other, neg(self))

    def __mul__(self, other: "Operand") -> "Term":
        return mul(self, other)

    def __rmul__(self, other: "Operand") -> "Term":
        return mul(other, self)

    def __truediv__(self, other: "Operand") -> "Term":
        return div(self, other)

    def __rtruediv__(self, other: "Operand") -> "Term":
        return div(other, self)

    def __pow__(self, other: "Operand") -> "Term":
        return power(self, other)

    def __rpow__(self, other: "Operand") -> "Term":
        return power(other, self)

    def __neg__(self) -> "Term":
        return neg(self)


Operand = Term | int | Fraction


def _wrong_count(operation: Operation, given: int) -> str:
    least, most = operation.arity
    wanted = f"{least}" if least == most else f"at least {least}" if most is None else f"{least} to {most}"
    noun = "argument" if wanted.endswith(" 1") or wanted == "1" else "arguments"
    return f"{(*operation.spellings, operation.name)[0]} takes {wanted} {noun}, not {given}"


def _distinct_symbols(terms: Iterable[Term], others: frozenset[Term] = frozenset()) -> frozenset[Term]:
    symbols = others.union(*(term.symbols for term in terms))
    by_name: dict[str, Term] = {}
    for symbol in symbols:
        if (first := by_name.setdefault(symbol.name, symbol)) is not symbol:
            raise IllFormedError(f"{symbol} cannot have both the sorts {first.sort} and {symbol.sort}")
    return symbols


def symbols_of(*terms: Term) -> dict[str, Term]:
    """The free symbols by name, in alphabetical order. A name may not have two sorts."""
    return dict(sorted((symbol.name, symbol) for symbol in _distinct_symbols(terms)))


def num(value: int | Fraction) -> Term:
    return Term("num", value=Fraction(value))


def sym(name: str, sort: Sort = REAL) -> Term:
    return Term("sym", name=name, sort=None if sort is REAL or sort == REAL else sort)


ZERO, ONE, PI, E, OO = num(0), num(1), Term("pi"), Term("E"), Term("oo")


def as_term(operand: Operand) -> Term:
    return operand if isinstance(operand, Term) else num(operand)


def has_minus_sign(term: Term) -> bool:
    return term.op == "neg" or (term.value is not None and term.value < 0)


def _flattened(op: str, operands: Iterable[Operand]) -> list[Term]:
    return [part for term in map(as_term, operands) for part in (term.args if term.op == op else (term,))]


def add(*operands: Operand) -> Term:
    parts = _flattened("add", operands)
    return Term("add", tuple(parts)) if len(parts) > 1 else parts[0] if parts else ZERO


def neg(operand: Operand) -> Term:
    term = as_term(operand)
    if term.value is not None:
        return num(-term.value)
    return term.args[0] if term.op == "neg" else Term("neg", (term,))


def mul(*operands: Operand) -> Term:
    parts = _flattened("mul", operands)
    if len(parts) < 2:
        return parts[0] if parts else ONE
    if has_minus_sign(parts[0]):
        return neg(mul(neg(parts[0]), *parts[1:]))
    return Term("mul", tuple(parts))


def div(numerator: Operand, denominator: Operand) -> Term:
    top, bottom = as_term(numerator), as_term(denominator)
    if top.value is not None and bottom.value:
        return num(top.value / bottom.value)
    return neg(div(neg(top), bottom)) if has_minus_sign(top) else Term("div", (top, bottom))


def power(base: Operand, exponent: Operand) -> Term:
    return Term("pow", (as_term(base), as_term(exponent)))


def call(op: str, *operands: Operand) -> Term:
    """A function or a binder, by name."""
    return Term(op, tuple(map(as_term, operands)))


def applied_to(function: Term, *arguments: Operand) -> Term:
    """A function's value, or a sequence's term. A formula for either is written out."""
    for argument in map(as_term, arguments):
        value = Term("index" if function.sort.kind == "sequence" else "apply", (function, argument))
        is_formula = function.op in ("function", "sequence")
        function = replace(function.args[0], {function.args[1]: argument}) if is_formula else value
    return function


OPERATIONS["neg"] = Operation("neg", (1, 1), lambda x: x.sort, is_scalar=True)  # The table has its whole row.
MINUS_OO = neg(OO)
_CONSTRUCTORS: dict[str, Callable[..., Term]] = {
    "add": add, "mul": mul, "neg": neg, "div": div, "apply": applied_to, "index": applied_to,
}  # fmt: skip


def is_infinite(term: Term) -> bool:
    return term is OO or term is MINUS_OO


def rebuild(term: Term, args: Iterable[Term]) -> Term:
    """The same operation on other arguments."""
    args = tuple(args)
    if args == term.args:
        return term
    return _CONSTRUCTORS[term.op](*args) if term.op in _CONSTRUCTORS else Term(term.op, args)


def scope_of(term: Term) -> int:
    """How many of its arguments lie in the scope of a variable that it binds."""
    operation = OPERATIONS.get(term.op)
    return operation.scope if operation else 0


def operands(term: Term) -> tuple[Term, ...]:
    """The arguments that lie outside the scope of any variable that `term` binds."""
    return term.args[scope_of(term) :]


def subterms(*terms: Term, children: Callable[[Term], Iterable[Term]] = operands) -> Iterator[Term]:
    """Each distinct subterm, innermost first. By default the bodies of binders are not entered."""
    found: dict[int, Term] = {}  # By address, which is quicker to hash.

    def visit(nodes: Iterable[Term]) -> None:
        for node in nodes:
            if id(node) not in found:
                visit(children(node))
                found[id(node)] = node

    visit(terms)
    return iter(found.values())


def all_subterms(*terms: Term) -> Iterator[Term]:
    """As `subterms`, with the bodies of binders."""
    return subterms(*terms, children=lambda term: term.args)


def outside_binders(*terms: Term) -> Iterator[Term]:
    """As `subterms`, without even the limits of binders."""
    return subterms(*terms, children=lambda term: () if term.op in BINDERS else term.args)


def binders_in(term: Term) -> list[Term]:
    """Those that are not in the body of another, innermost first."""
    return [node for node in subterms(term) if node.op in BINDERS]


@lru_cache(maxsize=4096)
def has_binder(*terms: Term) -> bool:
    return any(node.op in BINDERS for node in subterms(*terms))


@lru_cache(maxsize=4096)
def counting_names(*terms: Term) -> frozenset[str]:
    """The free symbols in the limits of sums and products, unless a floor or ceiling encloses them."""

    def unrounded(term: Term) -> tuple[Term, ...]:
        return () if term.op in ("floor", "ceiling") else operands(term)

    found: set[str] = set()
    for node in subterms(*terms):
        if node.op in ("Sum", "Product"):
            found |= {part.name for part in subterms(*node.args[2:], children=unrounded) if part.op == "sym"}
        if scope := scope_of(node):
            found |= counting_names(*node.args[:scope]) - {node.args[1].name}
    return frozenset(found)


def signed_terms(term: Term) -> list[Term]:
    """The terms of a sum as it is written, each with its sign."""
    if term.op == "neg":
        return [-part for part in signed_terms(term.args[0])]
    return [part for arg in term.args for part in signed_terms(arg)] if term.op == "add" else [term]


def fresh_name(stem: str, taken: Iterable[str]) -> str:
    names = set(taken)
    return next(name for i in count() if (name := f"{stem}{i or ''}") not in names)


def replace(term: Term, images: Mapping[Term, Term]) -> Term:
    """Replace subterms simultaneously. Bound variables are never replaced and never capture.

    A size is not replaced, and nor is a constant by a random term where every outcome is looked at.
    """
    done = dict(images)
    randomised: list[Term] = []
    if not term.is_scalar:
        if sized := [old for old, new in images.items() if old.name in term.sizes and new is not old]:
            raise IllFormedError(f"{sized[0]} is a size, so nothing can be put in its place")
        randomised = [old for old, new in images.items() if new.sort.random and not old.sort.random]

    def visit(node: Term) -> Term:
        if node not in done:
            if randomised and node.args and OPERATIONS[node.op].averages:
                require_fixed(node)
            done[node] = under_binder(node) if scope_of(node) else rebuild(node, map(visit, node.args))
        return done[node]

    def require_fixed(node: Term) -> None:
        for old in randomised:
            if old.free <= node.free and old in all_subterms(node):
                raise IllFormedError(
                    f"{old} is a constant in {node}, so the random {images[old]} cannot take its place"
                )

    def under_binder(node: Term) -> Term:
        scope, variable = scope_of(node), node.args[1]
        names = _NO_NAMES.union(*(arg.free for arg in node.args[:scope])) - {variable.name}
        inner = {old: new for old, new in images.items() if old.free <= names}
        incoming = _NO_NAMES.union(*(new.free for new in inner.values()))
        if variable.name in incoming:
            inner[variable] = sym(fresh_name(variable.name, incoming | names), variable.sort)
        inside = (replace(arg, inner) for arg in node.args[:scope])
        return Term(node.op, (*inside, *map(visit, node.args[scope:])))

    return visit(term)


def substitute(term: Term, values: Mapping[str, Operand]) -> Term:
    """Give values to free variables."""
    if term.is_scalar:
        images = {sym(name): as_term(value) for name, value in values.items() if name in term.free}
    else:
        images = {symbol: as_term(values[symbol.name]) for symbol in term.symbols if symbol.name in values}
    return replace(term, images) if images else term
