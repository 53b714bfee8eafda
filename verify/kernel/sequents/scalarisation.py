"""Real terms of any sort as terms for the scalar prover: what it does not know becomes a variable."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from hashlib import sha256

from ....theory.formula.reader import CONSTANTS
from ....theory.formula.term_trees import tree_of
from ....theory.terms.definitions import inner_product
from ....theory.terms.propositions import compare
from ....theory.terms.relation import Relation, below, nonnegative
from ....theory.terms.sort import REAL
from ....theory.terms.term import ONE, OPERATIONS, ZERO, Term, all_subterms, call, rebuild, scope_of, subterms, sym
from ..goal import require
from .combination import Combination, powers, scaled, single, term_of
from .domain_conditions import defined
from .linear_form import LinearForm
from .totals import is_concrete, is_linear_total, is_total, may_diverge

_NAME_DIGITS = 8
_EVEN_POWERS = (2, 4, 6, 8)
_ROOTS = ("norm", "frobenius")
_OPAQUE = ("indicator", "probability", "Piecewise", "xlogy", "apply", "index", "grad")


@lru_cache(maxsize=65536)
def _name(atom: Term) -> str:
    """It depends on nothing but the atom, so a certificate keeps its meaning however the other atoms change."""
    if atom.op == "sym" and atom.name not in CONSTANTS and re.fullmatch("[A-Za-z][A-Za-z0-9_]*", atom.name):
        return atom.name
    return f"u_{sha256(json.dumps(tree_of(atom)).encode()).hexdigest()[:_NAME_DIGITS]}"


def _is_arithmetic(term: Term) -> bool:
    return term.op != "sym" and (not term.args or (OPERATIONS[term.op].is_scalar and not scope_of(term)))


class Scalariser:
    """The result is defined and equal to the term wherever that is defined and its `guards` hold."""

    def __init__(self, form: LinearForm, solved: Iterable[tuple[Term, Term]] = ()) -> None:
        """`solved` has true equations, each with an atom that it is solved for. They are applied in turn."""
        self.form = form
        self._solutions = [(atom, solution(form, equation, atom)) for equation, atom in solved]
        self.variables: dict[Term, Term] = {}  # For each atom.
        self.integers: set[str] = set()
        self.guards: list[Term] = []
        self._done: dict[Term, Term] = {}
        self._atoms: dict[str, Term] = {}
        self._substituted: dict[Term, tuple[Term, set[Term]]] = {}

    def substituted(self, term: Term) -> Term:
        """In normal form, with the solutions put in, except where more than this one outcome is looked at."""
        if term not in self._substituted:
            found, used = self.form.term(term), set()
            for atom, value in self._solutions:
                if atom.free <= found.free and atom in all_subterms(found):
                    found = self.form.term(self._put(found, atom, value))
                    used.add(atom)
            self._substituted[term] = found, used
        return self._substituted[term][0]

    def _put(self, term: Term, atom: Term, value: Term) -> Term:
        if term is atom:
            return value
        if not term.args or not atom.free <= term.free or OPERATIONS[term.op].averages or may_diverge(term):
            return term
        node = self.form.opened(term, atom.free | value.free)
        return rebuild(node, (self._put(arg, atom, value) for arg in node.args))

    def solved_in(self, term: Term) -> set[Term]:
        """The atoms that `substituted` removes from it."""
        self.substituted(term)
        return self._substituted[term][1]

    def __call__(self, term: Term) -> Term:
        if term not in self._done:
            self._done[term] = self._lowered(term)
        return self._done[term]

    def relation(self, statement: Term) -> Relation:
        return Relation(self(statement.args[0]), statement.op, self(statement.args[1]))

    def combination(self, form: Combination) -> Term:
        """Of a form to which `substituted` has been applied."""
        return self._in_normal_form(term_of(form, REAL))

    def _lowered(self, term: Term) -> Term:
        is_square = term.op == "pow" and term.args[0].op in _ROOTS and term.args[1].value in _EVEN_POWERS
        is_solved = any(atom.op == term.op for atom, _ in self._solutions)
        if _is_arithmetic(term) and not is_square and not is_solved:
            return rebuild(term, map(self, term.args))
        normal = self.substituted(term)
        self.guards += guards(term, normal, self.form)
        return self._in_normal_form(normal)

    def _in_normal_form(self, term: Term) -> Term:
        return rebuild(term, map(self._in_normal_form, term.args)) if _is_arithmetic(term) else self._atom(term)

    def _atom(self, atom: Term) -> Term:
        if atom.op in _ROOTS:
            return call("sqrt", self.combination(self.form(inner_product(atom.args[0], atom.args[0]))))
        return self.within(atom, frozenset()) if is_concrete(atom) else self._variable(atom)

    def within(self, term: Term, bound: frozenset[str]) -> Term:
        """A binder that the rules for scalars know, as it stands."""
        if term.op == "sym" and term.name in bound:
            return sym(term.name)
        if bound and term.free.isdisjoint(bound):
            return self._constant(term)
        if not (scope := scope_of(term)):
            return rebuild(term, (self.within(arg, bound) for arg in term.args))
        require(not term.args[1].name.startswith("u_"), "a bound variable is named like an atom")
        inner = bound | {term.args[1].name}
        ends = (self.within(end, bound) if bound else self._constant(end) for end in term.args[scope:])
        return Term(term.op, (*(self.within(arg, inner) for arg in term.args[:scope]), *ends))

    def _constant(self, term: Term) -> Term:
        """Its form is kept, as the sum around it may be empty, and a normal form could then be undefined."""
        if _is_arithmetic(term):
            return rebuild(term, map(self._constant, term.args))
        return self._variable(term if scope_of(term) or term.op == "sym" else self._as_atom(term))

    def _as_atom(self, term: Term) -> Term:
        normal = self.form.term(term)
        return normal if self.form(term) == single(normal) else term

    def _variable(self, atom: Term) -> Term:
        if atom not in self.variables:
            name = _name(atom)
            require(self._atoms.setdefault(name, atom) is atom, "two atoms have one name")
            self.variables[atom] = sym(name)
            if atom.sort.whole:
                self.integers.add(name)
        return self.variables[atom]

    def signs(self, sizes: frozenset[str]) -> Iterator[Relation]:
        """What the form of each atom shows."""
        for atom, variable in self.variables.items():
            if atom.name in sizes or (atom.op == "card" and atom.args[0].op == "sym"):
                yield below(ONE, variable)
            elif atom.op in ("indicator", "operator_norm", "pnorm") or (
                atom.op == "dot" and atom.args[0] is atom.args[1]
            ):
                yield nonnegative(variable)
            if atom.op == "indicator":
                yield below(variable, ONE)


def solution(form: LinearForm, equation: Term, atom: Term) -> Term:
    """What an equation says that the atom is, where that stands in it with a number as its coefficient."""
    require(equation.op == "==" and equation.args[0].sort.is_linear, f"{equation} is no equation")
    gap, (key,) = form(equation.args[0] - equation.args[1]), single(atom)
    require(key in gap and atom.sort.shape == equation.args[0].sort.shape, f"{equation} is not linear in {atom}")
    value = term_of(scaled({other: own for other, own in gap.items() if other != key}, -1 / gap[key]), atom.sort)
    require(value.sort.whole or not atom.sort.whole, f"{value} may not be whole")
    return value


def guards(written: Term, normal: Term, form: LinearForm) -> Iterator[Term]:
    """What makes the constants defined that the normal form has taken out of sums and integrals, which may be empty."""
    visible = subterms(written, children=lambda node: () if node.op in _OPAQUE else node.args)
    if totals := [node for node in visible if scope_of(node) and is_linear_total(node)]:
        inner = all_subterms(*(node.args[0] for node in totals))
        is_nested = any(scope_of(node) and is_linear_total(node) and not is_total(node) for node in inner)
        for atom, exponent in dict.fromkeys(power for monomial, _ in form(normal) for power in powers(monomial)):
            if exponent < 0 and atom.op != "exp":
                yield compare(atom, "!=", ZERO)
            elif atom.op in _ROOTS:
                yield from guards(written, inner_product(atom.args[0], atom.args[0]), form)
            elif is_linear_total(atom) and not (is_nested and is_concrete(atom)):
                continue
            elif atom.args and OPERATIONS[atom.op].is_scalar and not is_total(atom):
                yield defined(atom)
