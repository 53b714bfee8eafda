"""The immutable term tree.

Constructors flatten sums and products, move signs outward and form rational numbers. They do nothing else, so a term
is undefined exactly where the formula that it came from is. Equal terms are one object: compare them with `is`.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import count
from weakref import WeakValueDictionary

# Name and number of arguments; None is "one or more".
FUNCTIONS: dict[str, int | None] = {
    **dict.fromkeys(["exp", "log", "sqrt", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"], 1),
    **dict.fromkeys(["abs", "floor", "ceiling", "factorial", "gamma", "loggamma", "erf", "erfc"], 1),
    **dict.fromkeys(["zeta", "LambertW"], 1),
    **dict.fromkeys(["binomial", "besseli", "besselj", "besselk", "polygamma"], 2),
    **dict.fromkeys(["min", "max"], None),
}
# A binder's arguments are (body, variable, lower, upper), or for a derivative (body, variable, point).
BINDERS = frozenset({"Sum", "Product", "Integral", "Derivative"})

_interned: "WeakValueDictionary[tuple[object, ...], Term]" = WeakValueDictionary()


class Term:
    """`op` is num, sym, pi, E, oo, add, mul, neg, div, pow, a function's name or a binder's name."""

    __slots__ = ("__weakref__", "_hash", "args", "depth", "free", "name", "op", "size", "value")
    op: str
    args: "tuple[Term, ...]"
    name: str
    value: Fraction | None
    free: frozenset[str]
    size: int
    depth: int
    _hash: int

    def __new__(cls, op: str, args: "tuple[Term, ...]" = (), name: str = "", value: Fraction | None = None) -> "Term":
        key = (op, args, name, value)
        term = _interned.get(key)
        if term is None:
            term = object.__new__(cls)
            term.op, term.args, term.name, term.value = key
            term.free = _free_names(op, args, name)
            term.size = 1 + sum(arg.size for arg in args)
            term.depth = 1 + max((arg.depth for arg in args), default=0)
            # Independent of addresses and of string hashing, so sets of terms iterate alike in every process.
            term._hash = hash((int.from_bytes((op + name).encode()), args, value or 0))
            _interned[key] = term
        return term

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[object, ...]:
        return Term, (self.op, self.args, self.name, self.value)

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


def _free_names(op: str, args: tuple[Term, ...], name: str) -> frozenset[str]:
    if op == "sym":
        return frozenset({name})
    if op in BINDERS:
        return (args[0].free - args[1].free).union(*(arg.free for arg in args[2:]))
    return frozenset[str]().union(*(arg.free for arg in args))


def num(value: int | Fraction) -> Term:
    return Term("num", value=Fraction(value))


def sym(name: str) -> Term:
    return Term("sym", name=name)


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


MINUS_OO = neg(OO)
_CONSTRUCTORS: dict[str, Callable[..., Term]] = {"add": add, "mul": mul, "neg": neg, "div": div}


def is_infinite(term: Term) -> bool:
    return term is OO or term is MINUS_OO


def rebuild(term: Term, args: Iterable[Term]) -> Term:
    """The same operation on other arguments."""
    args = tuple(args)
    if args == term.args:
        return term
    return _CONSTRUCTORS[term.op](*args) if term.op in _CONSTRUCTORS else Term(term.op, args)


def operands(term: Term) -> tuple[Term, ...]:
    """The arguments that lie outside the scope of any variable that `term` binds."""
    return term.args[2:] if term.op in BINDERS else term.args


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


def signed_terms(term: Term) -> list[Term]:
    """The terms of a sum as it is written, each with its sign."""
    if term.op == "neg":
        return [-part for part in signed_terms(term.args[0])]
    return [part for arg in term.args for part in signed_terms(arg)] if term.op == "add" else [term]


def fresh_name(stem: str, taken: Iterable[str]) -> str:
    names = set(taken)
    return next(name for i in count() if (name := f"{stem}{i or ''}") not in names)


def replace(term: Term, images: Mapping[Term, Term]) -> Term:
    """Replace subterms simultaneously. Bound variables are never replaced and never capture."""
    done = dict(images)

    def visit(node: Term) -> Term:
        if node not in done:
            done[node] = under_binder(node) if node.op in BINDERS else rebuild(node, map(visit, node.args))
        return done[node]

    def under_binder(node: Term) -> Term:
        body, variable = node.args[:2]
        inner = {old: new for old, new in images.items() if old.free <= body.free - variable.free}
        incoming = frozenset[str]().union(*(new.free for new in inner.values()))
        if variable.name in incoming:
            renamed = sym(fresh_name(variable.name, incoming | body.free))
            inner[variable], variable = renamed, renamed
        return Term(node.op, (replace(body, inner), variable, *map(visit, node.args[2:])))

    return visit(term)


def substitute(term: Term, values: Mapping[str, Operand]) -> Term:
    """Give values to free variables."""
    images = {sym(name): as_term(value) for name, value in values.items() if name in term.free}
    return replace(term, images) if images else term
