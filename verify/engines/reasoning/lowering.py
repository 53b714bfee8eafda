"""A goal and the facts of its pool in normal form, and as rows with the parameters in their coefficients."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from copy import copy
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from ....theory.terms.definitions import inner_product
from ....theory.terms.propositions import as_relation
from ....theory.terms.sort import IllFormedError
from ....theory.terms.term import OPERATIONS, Term, all_subterms, replace, scope_of, subterms
from ...kernel.goal import Goal, RejectedError
from ...kernel.rules.algebra import evident
from ...kernel.rules.sequent_totals import is_real_relation, normalise
from ...kernel.sequents.combination import Combination, order, single
from ...kernel.sequents.scalarisation import Scalariser, solution
from ...kernel.sequents.totals import is_concrete
from ...kernel.theorem import Step, Theorem
from ..toolkit.prover import attempt
from .pool import Pool, is_arithmetic
from .reasoner import Fact
from .weights import CONSTANT, Row

_MOST_PRODUCTS_IN_WEIGHTS = 5  # Each is a variable to sample.
_SOLVABLE = ("Sum", "index", "sym", "mean", "grad", "apply", "proj", "entry")
_KINKS = ("abs", "max", "min", "Piecewise")
_PRODUCTS = ("dot", "trace")
Solved = tuple[tuple[Fact, Term], ...]


def atoms_of(term: Term) -> list[Term]:
    """Of a real term in normal form: the parts that the scalar prover takes for variables."""

    def inside(node: Term) -> tuple[Term, ...]:
        is_known = node.args and OPERATIONS[node.op].is_scalar and (not scope_of(node) or is_concrete(node))
        return node.args if is_known else ()

    leaves = (node for node in subterms(term, children=inside) if not inside(node))
    return [node for node in leaves if node.free & term.free or (node.args and not node.free)]


def _options(kink: Term) -> tuple[Term, ...]:
    return (*kink.args, -kink.args[0]) if kink.args else ()


def _definitions(pool: Pool) -> Solved:
    """Equations that give a vector, a matrix or a number inside an argument, each before those that its value needs."""
    chosen: dict[Term, tuple[Fact, set[Term]]] = {}
    arguments = {part for term in pool.of("apply", "grad", "index", "proj") for part in all_subterms(*term.args[1:])}

    def is_formula(fact: Fact, atom: Term) -> bool:
        """Such as that for a step size."""
        is_plain = not any(scope_of(part) or part.sort.random for part in all_subterms(fact.statement))
        return is_plain and atom.op == "sym" and not atom.sort.whole

    for fact in pool.stating("=="):
        sides = [pool.form.term(side) for side in fact.statement.args if side.sort.is_linear]
        loose = (word[0].atom for side in sides for _, word in pool.form(side) if len(word) == 1)
        for atom in (*sides, *sorted(loose, key=order, reverse=True)):
            is_wanted = atom.op in _SOLVABLE and (atom.sort.size or atom in arguments or is_formula(fact, atom))
            is_settled = (
                atom.op in _KINKS and atom is sides[0] and fact.statement.args[1] in _options(fact.statement.args[0])
            )
            if atom not in chosen and (is_wanted or is_settled):
                with suppress(RejectedError, CycleError):
                    parts = set(all_subterms(solution(pool.form, fact.statement, atom)))
                    graph = {known: needs for known, (_, needs) in chosen.items()} | {atom: parts}
                    TopologicalSorter(graph).prepare()
                    chosen[atom] = fact, parts
                    break
    graph = {atom: [other for other in chosen if atom in chosen[other][1]] for atom in chosen}
    for kink in (atom for atom in chosen if atom.op in _KINKS and chosen.keys().isdisjoint(chosen[atom][1])):
        graph[kink] = [other for other in chosen if other.op not in _KINKS]  # It may show only once those are put in.
    return tuple((chosen[atom][0], atom) for atom in TopologicalSorter(graph).static_order())


class Lowering:
    """The target and the relations of a pool, each as a gap in normal form."""

    def __init__(self, pool: Pool) -> None:
        self.pool, self.goal, self.solved = pool, pool.goal, _definitions(pool)
        self.scalar = Scalariser(pool.form, [(fact.statement, atom) for fact, atom in self.solved])
        self.gaps: dict[Fact, Term] = {}
        self._lower(pool.facts)

    def _lower(self, facts: Iterable[Fact]) -> None:
        for fact in facts:
            if is_real_relation(fact.statement) and not fact.has_failed:
                with suppress(RejectedError, IllFormedError):
                    if (gap := self.gap(fact.statement)).free or fact.generation == 0:
                        self.gaps[fact] = gap

    def extended(self, facts: Iterable[Fact]) -> "Lowering":
        """With more facts, which the pool does not grow from."""
        wider = copy(self)
        wider.gaps = dict(self.gaps)
        vars(wider).pop("systems", None)
        wider._lower(facts)
        return wider

    def gap(self, relation: Term) -> Term:
        return self.scalar.substituted(as_relation(relation).gap)

    def step(
        self, facts: Iterable[Fact], prove: Callable[[Goal], Theorem | None], squares: Sequence[Term] = ()
    ) -> Theorem | None:
        """Apply `normalise` with these facts, and prove its scalar goals with `prove`."""
        facts = list(facts)
        step, solved = self._normalised(facts, squares)
        proofs = []
        for goal in step.subgoals if step else ():
            if isinstance(goal, Goal):
                if not (theorem := prove(goal)):
                    return None
                proofs.append(theorem)
        return self.pool.reasoner.finish(step, *proofs, *facts, *(fact for fact, _ in solved), *self.pool.facts)

    @cached_property
    def _under_roots(self) -> list[Term]:
        """The scalar rules square a root only if they are told the sign of what is under it."""
        target, form = self.goal.target, self.pool.form
        powers = (
            power
            for side in target.args
            if side.sort.kind == "real"
            for monomial, _ in form(side)
            for power in monomial
        )
        return sorted(
            {atom.args[0] for atom, n in powers if atom.op in ("norm", "frobenius") and abs(n) > 1}, key=order
        )

    def _normalised(self, facts: list[Fact], squares: Sequence[Term] = ()) -> tuple[Step | None, Solved]:
        statements, squares = tuple(fact.statement for fact in facts), (*squares, *self._under_roots)
        solved = self._needed([*statements, *squares])
        equations = tuple((fact.statement, atom) for fact, atom in solved)
        return attempt(self.goal, normalise, facts=statements, squares=tuple(squares), solved=equations), solved

    def is_evident_from(self, facts: list[Fact]) -> bool:
        step, _ = self._normalised(facts)
        return bool(step and all(attempt(goal, evident) for goal in step.subgoals if isinstance(goal, Goal)))

    def _needed(self, terms: list[Term]) -> Solved:
        """The equations that have a part in how these terms and the target are lowered."""
        sides = (
            side for term in (self.goal.target, *terms) for side in (term.args if term.sort.kind == "truth" else [term])
        )
        parts = (
            part
            for side in sides
            if side.sort.is_linear
            for part in (
                [side] if side.sort.size else (*atoms_of(side), *(node for node in subterms(side) if node.op in _KINKS))
            )
        )
        needed = set[Term]().union(*(self.scalar.solved_in(part) for part in parts))
        return tuple((fact, atom) for fact, atom in self.solved if atom in needed)

    def near(self, most: int, most_products: float = math.inf) -> list[Fact]:
        """The facts that bear on the target: first those that bring in no other atoms, and the older the sooner.

        The scalar prover is lost among many inner products, so facts may bring in only so many."""
        target = self.goal.target
        sides = target.args if target.op != "not" else ()
        known = {
            atom
            for side in sides
            if side.sort.is_linear
            for atom in self.atoms_under_norms(self.scalar.substituted(side))
        }
        left, chosen = {fact: set(self.atoms_under_norms(gap)) for fact, gap in self.gaps.items()}, []
        plain = [fact for fact in left if is_arithmetic(fact.statement)]
        while len(chosen) < most:
            touching = [fact for fact, atoms in left.items() if fact not in plain and (atoms & known or not sides)]
            if sum(atom.op == "dot" for atom in known) >= most_products:
                touching = [fact for fact in touching if all(atom.op != "dot" for atom in left[fact] - known)]
            if not touching:
                break
            chosen.append(min(touching, key=lambda fact: len(left[fact] - known) + fact.generation / 2))
            known |= left.pop(chosen[-1])
        for _ in plain:
            known = known.union(*(left[fact] for fact in plain if left[fact] & known))
        return [fact for fact in plain if left[fact] & known or not sides or not left[fact]] + chosen

    def atoms_under_norms(self, term: Term) -> list[Term]:
        if term.sort.size:
            return [
                atom
                for monomial, _ in self.pool.form(term)
                for base, _ in monomial
                for atom in self.atoms_under_norms(base)
            ]
        found = atoms_of(term)
        squares = (inner_product(atom.args[0], atom.args[0]) for atom in found if atom.op in ("norm", "frobenius"))
        return found + [atom for square in squares for atom in atoms_of(self.pool.form.term(square))]

    def restored(self, term: Term) -> Term:
        """A scalar term, with the atoms in place of their variables."""
        atoms = {variable: atom for atom, variable in self.scalar.variables.items() if variable.name in term.free}
        return replace(term, atoms)

    @cached_property
    def systems(self) -> "list[System]":
        target = self.goal.target
        if target.op == "!=" or not is_real_relation(target):
            return []
        plain, *wider = self.parameter_choices(self.gap(target))
        few = (
            own
            for own in wider
            if len({a for atom in own - plain for a in self.atoms_under_norms(atom) if a.op == "dot"})
            <= _MOST_PRODUCTS_IN_WEIGHTS
        )
        return [System(self, parameters) for parameters in (plain, *few)]

    def parameter_choices(self, target: Term) -> list[set[Term]]:
        """The atoms to leave in the coefficients: symbols; then those that multiply others, inner products last."""
        forms = [self.pool.form(gap) for gap in (target, *self.gaps.values())]
        atoms = {atom for gap in (target, *self.gaps.values()) for atom in atoms_of(gap)}
        plain = {atom for atom in atoms if atom.op in ("sym", "card") and not atom.sort.random}
        wider = set(plain)
        for monomial in (monomial for form in forms for monomial, _ in form):
            rest = [(atom, n) for atom, n in monomial if not set(atoms_of(atom)) <= wider]
            if len(rest) > 1 or any(n < 0 for _, n in rest):
                factors = [atom for atom, n in rest if n < 0] or sorted((atom for atom, _ in rest), key=_as_weight)[:-1]
                wider.update(atom for factor in factors for atom in atoms_of(factor) if atom.op not in _PRODUCTS)
        products = [
            [atom for atom, n in monomial if atom.op in _PRODUCTS for _ in range(abs(int(n)))]
            for monomial, _ in forms[0]
        ]
        widest = wider.union(*(own for own in products if len(own) > 1))
        widest.update(atom for monomial, _ in forms[0] for atom, n in monomial if atom.op == "apply" and n > 1)
        return [own for own, fewer in ((plain, None), (wider, plain), (widest, wider)) if own != fewer]

    def row(self, gap: Term, is_equation: bool, parameters: set[Term]) -> Row:
        grouped: dict[object, Combination] = {}
        for (monomial, word), value in self.pool.form(gap).items():
            key = frozenset(power for power in monomial if not set(atoms_of(power[0])) <= parameters)
            grouped.setdefault(key, {})[monomial - key, word] = value
        return Row({key: self.scalar.combination(form) for key, form in grouped.items()}, is_equation)


def _as_weight(atom: Term) -> tuple[bool, object]:
    """Small atoms, such as a step size, are the likelier weights."""
    return atom.op in _PRODUCTS, order(atom)


class System:
    """The target and the facts as rows, with some atoms left in the coefficients."""

    def __init__(self, lowering: Lowering, parameters: set[Term]) -> None:
        self.lowering, self.parameters, self._rows = lowering, parameters, dict[Term, Row]()
        target = lowering.goal.target
        rows = {fact: lowering.row(gap, fact.statement.op == "==", parameters) for fact, gap in lowering.gaps.items()}
        about = [fact for fact, row in rows.items() if row.coefficients.keys() <= {CONSTANT}]
        self.facts = [fact for fact in rows if fact not in about and fact.statement.op != "!="]
        self.rows = [rows[fact] for fact in self.facts]
        self.target = lowering.row(lowering.gap(target), target.op == "==", parameters)
        self.about = _connected(lowering, about, [self.target, *self.rows])
        scalar = lowering.scalar
        given = [scalar.relation(fact.statement) for fact in self.about]
        names = {name for atom in parameters for name in scalar.combination(single(atom)).free}
        self.given = tuple(fact for fact in (*given, *scalar.signs(lowering.goal.sizes)) if fact.free <= names)
        self.integers = frozenset(scalar.integers)

    def row(self, term: Term) -> Row:
        if term not in self._rows:
            self._rows[term] = self.lowering.row(term, False, self.parameters)
        return self._rows[term]

    def is_new(self, method: str, kept: Iterable[int]) -> bool:
        """Whether the method has yet to be tried on these rows."""
        notes = self.lowering.pool.notes
        key = method, self.lowering.solved, frozenset(self.parameters), *self.about, *(self.facts[i] for i in kept)
        return notes.setdefault(key, self) is self


def _connected(lowering: Lowering, about: list[Fact], rows: Sequence[Row | None]) -> list[Fact]:
    """Those that are about the parameters in the rows, and have a proof."""
    names = {name for row in rows if row for term in row.coefficients.values() for name in term.free}
    free = {fact: lowering.scalar.relation(fact.statement).free for fact in about}
    for _ in about:
        names = names.union(*(own for own in free.values() if own & names))
    return [fact for fact in about if free[fact] & names and fact.theorem]
