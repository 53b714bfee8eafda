"""Sources of facts: instances of quantified hypotheses, of the library's lemmas, and of what totals mean."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import chain, islice, product

from ....theory.library.entries import Lemma, library
from ....theory.terms.propositions import compare, conjuncts
from ....theory.terms.renaming import with_variable
from ....theory.terms.sort import IllFormedError
from ....theory.terms.term import OPERATIONS, ZERO, Term, all_subterms, replace, scope_of, sym, symbols_of
from ...kernel.goal import RejectedError, Sequent
from ...kernel.rules.sequent_logic import lemma_instance, use_lemma
from ...kernel.rules.sequent_totals import characterise, is_real_relation
from ...kernel.sequents.characteristic_facts import facts_about
from ...kernel.sequents.consequences import restated
from ...kernel.sequents.domain_conditions import evident
from ...kernel.sequents.totals import EXTREMA
from ...kernel.theorem import Theorem
from .matching import Binding, as_pattern, matches, unknowns
from .pool import Pool, is_arithmetic
from .reasoner import Fact
from .stored_proofs import is_available, lemma_sequent, lemma_theorem

_MOST_INSTANCES = 24  # Of one statement, in one generation.
_NAMED = ("index", "apply", "entry", "grad", "hessian", "proj", "in")
_OTHER_TRIGGERS = ("mean", "probability", "dot", "norm", "abs")


@dataclass(frozen=True)
class Clause:
    """One conclusion of a quantified statement. Its variables are unknowns, in the order of their quantifiers."""

    variables: tuple[Term, ...]
    conclusion: Term
    conditions: tuple[Term, ...]

    @property
    def triggers(self) -> list[Term]:
        """The smallest terms that show a variable's value; failing those, any that hold it."""
        nodes = list(all_subterms(self.conclusion, *self.conditions))
        bound = {node.args[1].name for node in nodes if scope_of(node)}
        useful = [node for node in nodes if node.args and unknowns(node) and node.free.isdisjoint(bound)]
        found = [node for node in useful if node.op in _NAMED]
        covered = set[str]().union(*map(unknowns, found))
        return found + [
            node for node in useful if (node.op in _OTHER_TRIGGERS or scope_of(node)) and unknowns(node) - covered
        ]


@lru_cache(maxsize=4096)
def clauses(statement: Term, variables: tuple[Term, ...] = (), conditions: tuple[Term, ...] = ()) -> tuple[Clause, ...]:
    args = statement.args
    if statement.op == "forall":
        opened = with_variable(statement, sym(f"?{len(variables)}", args[1].sort))
        return clauses(opened.args[0], (*variables, opened.args[1]), (*conditions, opened.args[2]))
    if statement.op in ("and", "surely", "implies"):
        parts = args[1:] if statement.op == "implies" else args
        return tuple(clause for part in parts for clause in clauses(part, variables, conditions))
    meaning = restated(statement)
    return (Clause(variables, statement, conditions), *(clauses(meaning, variables, conditions) if meaning else ()))


def _values(clause: Clause, pool: Pool) -> Iterator[tuple[Term, ...]]:
    found = [
        binding for pattern in clause.triggers for term in pool.of(pattern.op) for binding in matches(pattern, term, {})
    ]
    found += matches(clause.conclusion, pool.goal.target, {})
    names = [variable.name for variable in clause.variables]
    yield from (tuple(binding[name] for name in names) for binding in found if len(binding) == len(names))
    if len(names) == 1 and clause.variables[0].sort.whole:
        yield from ((index,) for index in _unprompted(clause, pool))
    if len(names) > 1:
        yield from product(*(dict.fromkeys(binding[name] for binding in found if name in binding) for name in names))


def _namesakes(statement: Term, pool: Pool) -> Iterator[tuple[Term, ...]]:
    """The target's own symbols, if they are named like the quantifiers' variables."""
    variables = []
    while statement.op == "forall":
        statement, variable, _ = statement.args
        variables.append(variable)
    if variables and pool.goal.target.symbols.issuperset(variables):
        yield tuple(variables)


def _unprompted(clause: Clause, pool: Pool) -> Iterator[Term]:
    """Indices that no term suggests: the horizon of a claim about it alone, and one that gives a bound its sign."""
    target, conclusion = pool.goal.target, clause.conclusion
    if is_arithmetic(target) and not pool.reasoner.is_aside:
        yield from (symbol for symbol in sorted(target.symbols, key=str) if symbol.sort.whole)
    if conclusion.op == "<=" and conclusion.args[0].op in ("abs", "norm") and conclusion.args[1] in pool.wanted:
        ends = (side for part in conjuncts(clause.conditions[0]) if is_arithmetic(part) for side in part.args)
        yield from islice((end for end in ends if end.sort.whole and not unknowns(end)), 1)


def _are_known_members(clause: Clause, pool: Pool, values: tuple[Term, ...]) -> bool:
    """Of the sets of vectors that the clause ranges over. There are too many pairs to try them all at first."""
    places = dict(zip(clause.variables, values, strict=True))
    parts = (part for condition in clause.conditions for part in conjuncts(condition) if part.op == "in")
    return all(pool.find(replace(part, places)) for part in parts if part.args[0].sort.size)


def instances_of(fact: Fact, pool: Pool) -> Iterator[Fact]:
    """At the values that the pool's terms suggest, and that have not been tried."""
    for clause in (clause for clause in clauses(fact.statement) if clause.variables):
        normal = (
            tuple(map(pool.form.term, values))
            for values in chain(_values(clause, pool), _namesakes(fact.statement, pool))
        )
        untried = (values for values in normal if (fact, values) not in pool.notes)
        if len(clause.variables) > 1 and not pool.reasoner.effort:
            untried = filter(partial(_are_known_members, clause, pool), untried)
        for values in list(islice(untried, _MOST_INSTANCES)):
            if (fact, values) not in pool.notes:
                pool.notes[fact, values] = True
                with suppress(RejectedError, IllFormedError):
                    yield from list(pool.drawn_from(fact, values))


def hypothesis_instances(pool: Pool) -> Iterator[Fact]:
    wants_finiteness = pool.goal.target.op in ("finite", "differentiable", "defined")
    found = [
        instance
        for fact in pool.stating("forall")
        if wants_finiteness
        or any(clause.conclusion.op not in ("finite", "defined") for clause in clauses(fact.statement))
        for instance in instances_of(fact, pool)
    ]
    yield from found


def meanings(pool: Pool) -> Iterator[Fact]:
    """An extremum bounds its terms, and an indicator is 0 or 1 as its statement says."""
    for term in pool.fresh:
        if term.op in EXTREMA and pool.notes.setdefault((meanings, pool.form.term(term)), term) is not term:
            continue
        for name in (
            ["bounds"] if term.op in EXTREMA else ["true", "false"] if term.op in ("indicator", "Piecewise") else []
        ):
            if name == "bounds" or pool.find(term.args[term.op == "Piecewise"]):
                yield from meaning_of(term, name, pool)


def domains(pool: Pool) -> Iterator[Fact]:
    """What the target needs in any case, to be defined."""
    if pool.generation <= 1 and is_real_relation(pool.goal.target):
        for term in (term for term in pool.of("log", "sqrt") if term in pool.wanted):
            condition = compare(term.args[0], ">" if term.op == "log" else ">=", ZERO)
            yield from () if is_arithmetic(condition) else [pool.conjecture(condition)]


def meaning_of(term: Term, name: str, pool: Pool) -> list[Fact]:
    fact = facts_about(term, evident(pool.goal.given)).get(name)
    return [pool.derived(fact, characterise, term=term, name=name)] if fact else []


def general_fact(
    pool: Pool, name: str, general: Sequent, theorem: Callable[[], Theorem | None], values: Mapping[str, Term]
) -> Fact | None:
    """An instance of a sequent that holds for all values of its symbols, unless an arithmetic condition fails."""
    listed, reasoner, depth = tuple(sorted(values.items())), pool.reasoner, pool.reasoner.depth
    statement, needs = lemma_instance(general, listed)
    if not pool.may_hold(needs):
        return None

    def prove() -> Theorem | None:
        offered = list(filter(None, map(pool.restating, needs)))
        if not (proof := theorem()):
            return None
        with reasoner.at(depth):
            parameters = {"name": name, "given": general.given, "statement": general.target, "values": listed}
            return reasoner.by(pool.goal.showing(statement), use_lemma, proof, *offered, **parameters)

    return Fact(statement, prove)


def lemma_fact(pool: Pool, name: str, /, **values: Term) -> Fact | None:
    """A lemma of the library at these values. Its sizes follow from them."""
    general, binding = lemma_sequent(name), {}
    symbols = symbols_of(general.target, *general.given)
    for symbol, value in values.items():
        (binding, *_) = matches(as_pattern(symbols[symbol], frozenset(symbols)), value, binding) or [None]
        if binding is None:
            return None
    return _bound_lemma(pool, library()[name], binding)


def _bound_lemma(pool: Pool, lemma: Lemma, binding: Binding) -> Fact | None:
    if not is_available(lemma.name):
        return None
    values = {name[1:]: value for name, value in binding.items()}
    with suppress(RejectedError, IllFormedError):
        return general_fact(pool, lemma.name, lemma_sequent(lemma.name), lambda: lemma_theorem(lemma.name), values)
    return None


@cache
def _patterns(name: str) -> tuple[Term, ...]:
    lemma = library()[name]
    return tuple(as_pattern(pattern, frozenset(lemma.claim.symbols)) for pattern in lemma.patterns)


def joint_matches(patterns: Sequence[Term], pool: Pool, binding: Binding) -> Iterator[Binding]:
    """A pattern that is a statement must match a fact, and any other a term of the pool."""
    if not patterns:
        yield binding
        return
    first, *rest = patterns
    if first.sort.kind == "truth":
        ops = {first.op, first.op.translate(str.maketrans("<>", "><"))}
        candidates = [fact.statement for fact in pool.stating(*ops)]
    else:
        candidates = pool.of(first.op)
    for term in list(candidates):
        for found in matches(first, term, binding):
            yield from joint_matches(rest, pool, found)


def lemma_instances(pool: Pool) -> Iterator[Fact]:
    found: list[Fact] = []
    operations = {*pool.by_operation, *(node.op for node in all_subterms(pool.goal.target))}
    words = {word for op in operations for word in _WORDS.get(op, ())}
    for lemma in library().values():
        if (
            lemma.entry.get("when")
            and lemma.entry.get("effort", 0) <= pool.reasoner.effort
            and _named(lemma.name) <= words
        ):
            fresh = 0
            for binding in joint_matches(_patterns(lemma.name), pool, {}):
                key = lemma.name, *(pool.form.term(binding[name]) for name in sorted(binding))
                if key not in pool.notes:
                    pool.notes[key], fresh = True, fresh + 1
                    found += filter(None, [_bound_lemma(pool, lemma, binding)])
                if fresh >= _MOST_INSTANCES:
                    break
    yield from found


# The words that a formula writes for each operation. They tell which lemmas are worth reading at all.
_WORDS = {name: row.spellings for name, row in OPERATIONS.items()} | {
    "mean": ("E",), "probability": ("P", "E"), "Var": ("Var", "E"), "Cov": ("Cov", "E"), "SumOver": ("Sum",),
    "ProductOver": ("Product",), "MaxOver": ("Max",), "MinOver": ("Min",),
}  # fmt: skip


@cache
def _named(name: str) -> set[str]:
    known = {word for words in _WORDS.values() for word in words} - {"norm", "dot"}
    return set(re.findall(r"(\w+)[(\[]", " ".join(library()[name].entry["when"]))) & known
