"""An earlier step, brought in as a fact by `use`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ....theory.errors import InputError, did_you_mean
from ....theory.formula.declarations import read_glossary
from ....theory.formula.lemma_names import as_sorted
from ....theory.formula.syntax import parse
from ....theory.latex.reading.assumptions import Formula, Setting
from ....theory.latex.reading.steps import Reading
from ....theory.latex.reading.values import compared, named
from ....theory.latex.syntax.nodes import ANYTHING
from ....theory.terms.claim import Claim, Constant, SortedClaim
from ....theory.terms.definedness import domain
from ....theory.terms.propositions import almost_surely, as_statement, compare, conjunction, conjuncts, for_all
from ....theory.terms.relation import Relation, below, nonnegative
from ....theory.terms.renaming import resorted
from ....theory.terms.term import (
    BINDERS,
    ONE,
    OPERATIONS,
    Term,
    all_subterms,
    call,
    fresh_name,
    substitute,
    subterms,
    sym,
)
from ....theory.terms.term import replace as put_in
from ...kernel.goal import Holds
from ...kernel.rules.lemma_use import use
from ...kernel.theorem import Step

_OWN = "_of_lemma"  # After the name of a constant of the lemma, or of a variable that is given a value.
_COUNTERS = frozenset("ijkst")


@dataclass(frozen=True)
class Offer:
    """A lemma on its way into a step. `values` are what its variables stand for there."""

    lemma: Reading
    values: dict[str, Formula]
    variables: tuple[str, ...]  # Those for which the step may put anything.


def offer(step: Reading, lemma: Reading, is_cited: bool, values: Mapping[str, Formula], others: list[Reading]) -> Offer:
    """A letter that the step defines with `let` stands for its value. `others` are the steps under the same label."""
    claim, variables = as_sorted(lemma.claim), {name for other in others for name in other.claim.variables}
    hidden = {name for other in others for name in other.indices.union(*(term.letters for term in other.unknowns))}
    fixed = {name for name in (*variables, *values) if {name.split("_")[0], ANYTHING} & hidden} | claim.sizes
    for name in values:
        if name in fixed:
            raise InputError(f"{name} is a size, or occurs in a subscript or an unknown term, so it cannot be replaced")
        if name not in variables:
            raise InputError(f"that claim has no variable {name!r}{did_you_mean(name, variables)}")
    if moved := [name for name in lemma.indices if lemma.lets.get(name) != step.lets.get(name)]:
        raise InputError(f"{min(moved)} is a subscript in that claim, and `let` gives it another meaning here")
    symbols = {
        name: claim.symbols[name] for name in claim.variables if name not in fixed | {u.name for u in lemma.unknowns}
    }
    defined = {name: Formula(named(name)) for name in step.lets if name in symbols}
    own = defined | {name: value for name, value in values.items() if name in symbols}
    indices = {node.args[1].name for node in all_subterms(*claim.parts) if node.op == "index"} & _COUNTERS
    # What is cited may hold only of the author's own f and L. What is proved holds of anything.
    absent = set[str]() if is_cited else {n for n, s in symbols.items() if s.sort.is_linear} - {*step.claim.variables}
    chosen = {name for name in (lemma.general | indices | absent) & symbols.keys() if not symbols[name].sort.random}
    return Offer(lemma, own, tuple(sorted(chosen | own.keys())))


def is_for_scalars(step: Reading, offered: Offer) -> bool:
    """Whether the instance is known already, and is a scalar one."""
    is_found = {*offered.variables} <= {*offered.values, *step.claim.variables}
    return isinstance(step.claim, Claim) and isinstance(offered.lemma.claim, Claim) and is_found


def ask_for_values(setting: Setting, offered: Offer) -> None:
    """Each value is read beside the step, as the left side of an equation."""
    setting.facts += [replace(value, tree=compared(value.tree, "==", value.tree)) for value in offered.values.values()]


def values_of(offered: Offer, read: list[Term]) -> dict[str, Term]:
    """Takes them from the front of what was read beside the step."""
    values = {name: resorted(read.pop(0).args[0]) for name in offered.values if read[0].op == "=="}
    if len(values) < len(offered.values) or not all(value.is_scalar for value in values.values()):
        raise InputError("that claim is about plain numbers, so only a formula in those can stand for its variables")
    return values


def ask_for_fact(setting: Setting, offered: Offer, step: Reading) -> None:
    """Beside the step are read: an equation for each value, and then the lemma with its quantifiers."""
    claim = as_sorted(offered.lemma.claim)
    if claim.parameters & {*offered.variables}:
        raise InputError("a constant of that claim depends on one of its variables; give the constant a value")
    own = {name: sym(name + _OWN, claim.symbols[name].sort) for name in (*claim.constant_names, *offered.values)}
    assumed = {*map(str, step.claim.given)}
    needed = [part for part in claim.given if str(part) not in assumed or part.free & {*offered.variables}]
    fact, rest = conjunction(*(substitute(part, own) for part in claim.statement)), [substitute(p, own) for p in needed]
    for name in (name for name in reversed(offered.variables) if name not in own):
        conditions = [part for part in rest if name in part.free]
        fact, rest = (
            for_all(fact, claim.symbols[name], conjunction(*conditions)),
            [p for p in rest if p not in conditions],
        )
    fact = call("implies", conjunction(*rest), fact) if rest else fact
    closed = SortedClaim((conjunction(fact, *(compare(own[name], ">", 0) for name in sorted(claim.constant_names))),))
    for name, declared in read_glossary(closed.declarations).symbols.items():
        known = setting.declared.get(name, declared)
        if name in closed.sizes or name in setting.heads:
            continue
        if known.words - {"real", "sequence"} != declared.words - {"real", "sequence"}:
            raise InputError(f"{name} is declared differently in that claim; declare it in one way")
        setting.declare(name, replace(declared, sizes=known.sizes or declared.sizes))
    setting.integers |= closed.integers
    setting.facts += [
        replace(value, tree=compared(named(name + _OWN), "==", value.tree)) for name, value in offered.values.items()
    ]
    setting.facts.append(Formula(parse(closed.text)))


def fact_of(offered: Offer, read: list[Term]) -> Term:
    """Takes it from the front of what was read beside the step. It is assumed only where the values are defined."""
    equations = [read.pop(0) for _ in offered.values]
    pairs = [(part.args[0] if part.op == "surely" else part).args for part in equations]
    values, fact = {pair[0]: pair[1] for pair in pairs}, read.pop(0)
    symbols = as_sorted(offered.lemma.claim).symbols
    for symbol in fact.symbols:
        name = symbol.name.removesuffix(_OWN)
        wanted, found = symbols.get(name, symbol).sort, values.get(symbol, symbol).sort
        if found.random > wanted.random or found.whole < wanted.whole:
            raise InputError(f"in that claim {name} has the sort {wanted}, and here it has the sort {found}")
    nodes = (node for node in subterms(*values.values()) if node.args and OPERATIONS[node.op].is_scalar)
    guards = [
        as_statement(need)
        for node in nodes
        if node.op not in BINDERS
        for first in domain(node)[:1]
        for need in first
        if need.free
    ]
    instance = put_in(fact, values)
    return call("implies", almost_surely(conjunction(*guards)), instance) if guards else instance


def with_fact(claim: SortedClaim, fact: Term) -> SortedClaim:
    """The step's constants may depend on those of the lemma."""
    hidden = tuple(sorted(name for name in fact.free if name.endswith(_OWN)))
    constants = tuple(Constant(c.name, tuple(dict.fromkeys((*c.parameters, *hidden)))) for c in claim.constants)
    return replace(claim, given=(*claim.given, *conjuncts(fact)), constants=constants)


def with_unknowns_of(step: Reading, lemmas: list[Reading]) -> Reading:
    """What is true of a lemma's unknown terms in any case is a hypothesis of the step, as it is for the step's own."""
    unknowns = tuple(dict.fromkeys(term for reading in (step, *lemmas) for term in reading.unknowns))
    doubts = tuple(dict.fromkeys(doubt for reading in (step, *lemmas) for doubt in reading.doubts))
    claim = step.claim
    if isinstance(claim, Claim):
        known = (fact for lemma in lemmas for fact in facts_of(lemma))
        claim = replace(claim, given=tuple(dict.fromkeys((*claim.given, *known))))
    rival = step.rival and with_unknowns_of(step.rival, lemmas)
    return replace(step, claim=claim, unknowns=unknowns, doubts=doubts, rival=rival)


def facts_of(reading: Reading) -> list[Relation]:
    found = [nonnegative(sym(term.name)) for term in reading.unknowns if term.nonnegative]
    return found + [below(sym(term.name), ONE) for term in reading.unknowns if term.at_most_one]


def inference(claim: Claim, lemma: Claim, values: Mapping[str, Term]) -> Step:
    """The kernel's account of what it takes to prove `claim` with the lemma."""
    images = dict(values)
    for constant in lemma.constants:
        images[constant.name] = sym(fresh_name("K", claim.names.union(lemma.names, *(v.free for v in images.values()))))
    hidden = {constant.name: constant.parameters for constant in lemma.constants}
    parts = {"statement": lemma.statement, "given": lemma.given, "integers": tuple(sorted(lemma.integers))}
    return use(Holds(claim), **parts, hidden=hidden, values=images)
