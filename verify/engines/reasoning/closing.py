"""Closing a goal from the facts of its pool: as a weighted sum of them, or else with the scalar prover."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from copy import copy
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from ....theory.terms.definitions import inner_product
from ....theory.terms.propositions import FALSE, as_relation, compare
from ....theory.terms.relation import Relation, equal, nonnegative
from ....theory.terms.sort import IllFormedError
from ....theory.terms.term import OPERATIONS, ZERO, Term, all_subterms, call, replace, scope_of, subterms, sym
from ...kernel.goal import Goal, RejectedError, Sequent
from ...kernel.normal.context import context_for, context_of
from ...kernel.rules.algebra import combine, evident
from ...kernel.rules.logic import lemma, weaken
from ...kernel.rules.sequent_logic import take_cases
from ...kernel.rules.sequent_totals import is_real_relation, normalise
from ...kernel.sequents.combination import Combination, order, single
from ...kernel.sequents.scalarisation import Scalariser, solution
from ...kernel.sequents.totals import is_concrete
from ...kernel.theorem import Step, Theorem
from ..toolkit.prover import attempt
from ..toolkit.roots import roots
from .pool import Pool, is_arithmetic
from .reasoner import Fact, Reasoner
from .weights import CONSTANT, Row, Weights, find_weights

_RETRIES = 6  # After a fact that was used turns out to have no proof.
_MOST_SCALAR_FACTS = (8, 12, 16, 20, 24)  # By effort.
_MOST_SCALAR_PRODUCTS = (3, 4, 6, 8, 10)
_MOST_PRODUCTS_IN_WEIGHTS = 5  # Each is a variable to sample.
_SIGN_FACT_SIZE = 20
_DEPTH_FOR_CASES = 2
_GENERATIONS = (3, 3, 4, 4, 5)
_DEPTH_FOR_PARAMETERS = 2  # From which a side condition on them may draw on the other hypotheses.
_SOLVABLE = ("Sum", "index", "sym", "mean", "grad", "apply", "proj", "entry")
_KINKS = ("abs", "max", "min", "Piecewise")
_PRODUCTS = ("dot", "trace")
Closer = Callable[["Lowering"], Theorem | None]
Solved = tuple[tuple[Fact, Term], ...]


def atoms_of(term: Term) -> list[Term]:
    """Of a real term in normal form: the parts that the scalar prover takes for variables."""

    def inside(node: Term) -> tuple[Term, ...]:
        is_known = node.args and OPERATIONS[node.op].is_scalar and (not scope_of(node) or is_concrete(node))
        return node.args if is_known else ()

    return [node for node in subterms(term, children=inside) if node.free & term.free and not inside(node)]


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


def by_weights(lowering: Lowering) -> Theorem | None:
    for system in lowering.systems:
        lowering.pool.reasoner.prover.spend(2 + len(system.rows) // 4)
        found = find_weights(system.target, system.rows, system.given, system.integers)
        if found and (theorem := close_with(lowering, system.facts, system.about, found)):
            return theorem
    return None


def suggest_cases(lowering: Lowering, case: Relation) -> None:
    """Weights were found that are good on one side of this relation between the parameters."""
    for name in sorted(case.free - lowering.scalar.integers, reverse=True) if case.op == "==" else ():
        if len(found := roots(case.gap, name, context_for(()))) == 1 and lowering.restored(sym(name)).op == "sym":
            case = equal(sym(name), found[0])
            break
    fact = compare(lowering.restored(case.lhs), case.op, lowering.restored(case.rhs))
    is_simple = is_arithmetic(fact) or (case.op == "==" and len(case.free) == 1)
    if is_simple and fact not in lowering.goal.given and call("not", fact) not in lowering.goal.given:
        lowering.pool.notes.setdefault(suggest_cases, fact)


def by_cases(lowering: Lowering) -> Theorem | None:
    reasoner, goal, fact = lowering.pool.reasoner, lowering.goal, lowering.pool.notes.get(suggest_cases)
    if fact is None or reasoner.depth < _DEPTH_FOR_CASES:
        return None
    with reasoner.at(reasoner.depth - 1):
        return reasoner.each(goal, take_cases, fact=fact)


def _connected(lowering: Lowering, about: list[Fact], rows: Sequence[Row | None]) -> list[Fact]:
    """Those that are about the parameters in the rows, and have a proof."""
    names = {name for row in rows if row for term in row.coefficients.values() for name in term.free}
    free = {fact: lowering.scalar.relation(fact.statement).free for fact in about}
    for _ in about:
        names = names.union(*(own for own in free.values() if own & names))
    return [fact for fact in about if free[fact] & names and fact.theorem]


def close_with(
    lowering: Lowering,
    facts: Sequence[Fact],
    about: Sequence[Fact],
    found: Weights,
    squares: Sequence[tuple[Term, Term]] = (),
) -> Theorem | None:
    """`found` has weights for `facts`, and `squares` for squared norms. `about` bound the parameters."""
    used, reasoner = [facts[i] for i in found.of_rows], lowering.pool.reasoner
    if not all(fact.theorem for fact in used):
        return None

    def prove(goal: Goal) -> Theorem | None:
        scalar = lowering.scalar
        parts = [(found.of_rows[i], scalar.relation(facts[i].statement)) for i in found.of_rows]
        parts += [(weight, nonnegative(scalar(inner_product(vector, vector)))) for vector, weight in squares]
        return _combination(goal, parts, found.rest, reasoner)

    return lowering.step([*used, *about], prove, [vector for vector, _ in squares])


def _combination(goal: Goal, parts: list[tuple[Term, Relation]], rest: Term, reasoner: Reasoner) -> Theorem | None:
    prover = reasoner.prover
    if theorem := prover.by(goal, evident):
        return theorem
    signs = [nonnegative(weight) for weight, fact in parts if fact.op != "=="]
    last = equal(rest, ZERO) if goal.relation.op == "==" else nonnegative(rest)
    unsure = [sign for sign in (*signs, last) if not context_of(goal).shows(sign)]
    plain = tuple(fact for fact in goal.given if all(fact is not part and fact != part for _, part in parts))

    def on_parameters(wanted: Goal) -> Theorem | None:
        step = attempt(wanted, weaken, given=plain)
        return prover.finish(step, then=reasoner.scalar) or reasoner.scalar(wanted)

    def go_on(now: Goal, pending: list[Relation]) -> Theorem | None:
        step = attempt(now, lemma, fact=pending[0]) if pending else attempt(now, combine, parts=tuple(parts))
        proofs = []
        for part in step.subgoals[: -1 if pending else None] if step else ():
            assert isinstance(part, Goal)
            proofs.append(on_parameters(part) if pending else reasoner.scalar(part))
            if proofs[-1] is None:
                return None
        return prover.finish(step, *proofs, then=(lambda last: go_on(last, pending[1:])) if pending else None)

    return go_on(goal, unsure)


def by_scalars(lowering: Lowering) -> Theorem | None:
    reasoner = lowering.pool.reasoner
    facts = lowering.near(_MOST_SCALAR_FACTS[reasoner.effort], _MOST_SCALAR_PRODUCTS[reasoner.effort])
    atoms = {
        atom
        for side in lowering.goal.target.args
        if side.sort.kind == "real"
        for atom in lowering.atoms_under_norms(lowering.scalar.substituted(side))
    }
    if sum(atom.op == "dot" for atom in atoms) > _MOST_SCALAR_PRODUCTS[reasoner.effort]:
        facts = [fact for fact in facts if fact.generation == 0]
    key = "scalars", tuple(facts), lowering.solved
    if key in lowering.pool.notes:
        return None
    lowering.pool.notes[key] = True
    return lowering.step(facts, reasoner.scalar)


def directly(pool: Pool) -> Theorem | None:
    """The target is a fact."""
    fact = pool.restating(pool.goal.target)
    return fact and fact.theorem


def is_for_scalars(target: Term) -> bool:
    is_tensor_equation = target.op == "==" and bool(target.args[0].sort.size)
    return (
        target is FALSE
        or is_real_relation(target)
        or is_tensor_equation
        or (target.op == "defined" and is_concrete(target.args[0]))
    )


def closed(pool: Pool, closers: Sequence[Closer]) -> Theorem | None:
    """From the facts that the pool has now."""
    for _ in range(_RETRIES):
        failures = sum(fact.has_failed for fact in pool.facts)
        if theorem := directly(pool):
            return theorem
        if is_for_scalars(pool.goal.target):
            lowering = Lowering(pool)
            for close in closers:
                if theorem := close(lowering):
                    return theorem
                if sum(fact.has_failed for fact in pool.facts) > failures:
                    break
        if sum(fact.has_failed for fact in pool.facts) == failures:
            break
    return None


def growing(pool: Pool, closers: Sequence[Closer]) -> Theorem | None:
    """Try the closers on each generation of facts."""
    goal, reasoner = pool.goal, pool.reasoner
    is_scalar = is_arithmetic(goal.target) or goal.target.op == "defined"
    if theorem := closed(pool, [by_scalars] if is_scalar else [by_evidence, *closers]):
        return theorem
    is_hopeless = is_arithmetic(goal.target) and reasoner.is_aside and reasoner.depth < _DEPTH_FOR_PARAMETERS
    for _ in range(0 if is_hopeless else min(reasoner.depth, _GENERATIONS[reasoner.effort])):
        if reasoner.prover.work < 0 or not pool.grow():
            break
        if theorem := closed(pool, [by_evidence, *closers]):
            return theorem
    return None


def from_facts(closers: Sequence[Closer], last: Sequence[Closer]) -> Callable[[Sequent, Reasoner], Theorem | None]:
    """The method that grows a pool until one of `closers` can close the goal. Then come `last`, and the scalars."""

    def run(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
        pool = Pool(goal, reasoner)
        return growing(pool, closers) or closed(
            pool, [by_scalars] if is_arithmetic(goal.target) else [*last, by_cases, by_scalars]
        )

    return run


def by_evidence(lowering: Lowering) -> Theorem | None:
    """Algebra, and the signs of factors."""
    facts = [fact for fact in lowering.near(_MOST_SCALAR_FACTS[0]) if lowering.gaps[fact].size <= _SIGN_FACT_SIZE]
    if not lowering.is_evident_from(facts):
        return None
    for gone in (facts, *([fact] for fact in reversed(facts))):
        fewer = [fact for fact in facts if fact not in gone]
        facts = fewer if len(fewer) < len(facts) and lowering.is_evident_from(fewer) else facts
    return lowering.step(facts, lambda goal: lowering.pool.reasoner.prover.by(goal, evident))
