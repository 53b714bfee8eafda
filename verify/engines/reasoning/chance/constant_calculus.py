"""Calculus on constants, whose atoms are taken for variables. It only proposes."""

from collections.abc import Iterator
from contextlib import suppress

from .....numerics.certified.derivative import NoDerivativeError, derivative
from .....theory.terms.propositions import as_relation, compare
from .....theory.terms.relation import Relation
from .....theory.terms.renaming import resorted
from .....theory.terms.term import OPERATIONS, ZERO, Term, replace, scope_of, substitute, subterms, sym
from ....kernel.normal.context import context_for
from ...toolkit.roots import roots
from ..pool import is_arithmetic
from .deduction import FAILURES, Deduction


def _is_formula(node: Term) -> bool:
    return bool(node.args) and OPERATIONS[node.op].is_scalar and not scope_of(node)


class Formulas:
    def __init__(self, proof: Deduction) -> None:
        self.proof, self._atoms = proof, dict[str, Term]()
        given = (as_relation(fact).map(resorted) for fact in proof.goal.given if is_arithmetic(fact))
        self._given = tuple(given)

    def _lowered(self, term: Term) -> Term:
        term, names = self.proof.form.term(term), {atom: sym(name) for name, atom in self._atoms.items()}
        for node in subterms(term, children=lambda node: node.args if _is_formula(node) else ()):
            if node.free and not _is_formula(node) and node not in names:
                name = node.name if node.op == "sym" else f"atom_{len(self._atoms)}"
                self._atoms[name], names[node] = node, sym(name)
        return replace(term, names)

    def _facts(self) -> Iterator[Relation]:
        """What the hypotheses say of each atom on its own."""
        for name, atom in list(self._atoms.items()):
            if atom.op == "card":
                yield as_relation(compare(sym(name), ">=", 1))
            for fact, _ in self.proof.instances(("<=", "<", ">=", ">"), atom) if atom.op == "index" else ():
                if atom in fact.args and is_arithmetic(plain := replace(fact, {atom: sym(name)})):
                    yield as_relation(plain).map(resorted)

    def _restored(self, formula: Term) -> Term:
        return substitute(context_for((*self._given, *self._facts())).normal.simplified(formula), self._atoms)

    def simplified(self, term: Term) -> Term:
        with suppress(*FAILURES, ZeroDivisionError):
            return self._restored(self._lowered(term))
        return term

    def taylor(self, term: Term, variable: Term, order: int) -> list[Term]:
        """The derivatives at 0, from the first."""
        formula, found = self._lowered(term), []
        with suppress(NoDerivativeError):
            for _ in range(order):
                formula = derivative(formula, variable.name)
                found.append(self._restored(substitute(formula, {variable.name: ZERO})))
        return found

    def zeros(self, term: Term, variable: Term, order: int = 0) -> Iterator[Term]:
        """Of the term, or of its first derivative."""
        with suppress(NoDerivativeError, *FAILURES):
            formula = derivative(self._lowered(term), variable.name) if order else self._lowered(term)
            yield from map(self._restored, roots(formula, variable.name, context_for(self._given)))
