"""Mutation: tighten a claim in small ways and see which changes are refuted."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain, islice, zip_longest

from ...theory.formula.claim_reader import make_claim
from ...theory.terms.claim import Claim, Constant
from ...theory.terms.relation import Relation
from ...theory.terms.term import BINDERS, ONE, Term, add, is_infinite, mul, num, rebuild, subterms
from ..kernel.goal import RejectedError
from ..kernel.normal.context import Context, context_for
from ..kernel.normal.signs import NONNEGATIVE, NONPOSITIVE
from ..records.collection import Collection
from ..records.protocol import Check, Mutant
from ..records.report import Report, counted, verdict_words
from ..records.result import Result
from ..records.settings import Settings
from .settle import heading_of, settle

MAX_MUTANTS = 16  # For each claim.
_TIME_SHARE = 0.3  # Of the time-out, for a mutant that may well be true.
_RISING = frozenset(
    [
        "exp",
        "log",
        "sqrt",
        "atan",
        "asin",
        "sinh",
        "tanh",
        "erf",
        "floor",
        "ceiling",
        "min",
        "max",
        "LambertW",
        "abs",
        "factorial",
    ]
)
_FALLING = frozenset({"neg", "erfc", "acos"})
_SHORT = 60

Edit = tuple[str, str, Term]  # Its kind, the change in words, and the changed term.


def _short(term: object) -> str:
    return text if len(text := str(term)) <= _SHORT else text[: _SHORT - 3] + "..."


def _sign(term: Term, context: Context) -> int:
    """What is not evidently negative is taken to be positive, as the quantities in bounds mostly are."""
    try:
        return -1 if context.signs(term) <= NONPOSITIVE else 1
    except RejectedError:
        return 1


def _effect(node: Term, i: int, context: Context) -> int:
    """1 if the node rises with its argument number i, -1 if it falls, 0 if that is not plain."""
    if node.op in ("mul", "div"):
        others = _sign(mul(*node.args[:i], *node.args[i + 1 :]), context)
        return -others if node.op == "div" and i else others
    if node.op == "pow":
        return _sign(node.args[0] - 1 if i else node.args[1], context)
    if node.op in BINDERS:
        return int(i == 0 and node.op != "Derivative")
    return 1 if node.op == "add" or node.op in _RISING else -1 if node.op in _FALLING else 0


def _new_exponent(base: Term, exponent: Fraction, way: int, context: Context) -> Term:
    may_be_negative = exponent.denominator == 1 and not context.signs(base) <= NONNEGATIVE
    step = 2 if may_be_negative and exponent % 2 == 0 else 1 if may_be_negative else Fraction(1, 10)
    return num(exponent + way * _sign(base - 1, context) * step)


def _own_edits(node: Term, way: int, context: Context) -> Iterator[Edit]:
    args = node.args
    if node.op in ("pow", "sqrt") and args[0].free and (old := args[1].value if args[1:] else Fraction(1, 2)):
        new = _new_exponent(args[0], old, way, context)
        yield "exponent", f"change the exponent of {_short(args[0])} from {old} to {new}", args[0] ** new
    for i, arg in enumerate(args if node.op in ("add", "mul", "div", "min", "max") else ()):
        rest, effect = args[:i] + args[i + 1 :], _effect(node, i, context)
        if node.op == "add" and _sign(arg, context) == -way:
            yield "term", f"drop the term {_short(arg)}", add(*rest)
        elif node.op == ("max" if way < 0 else "min") and rest:
            yield "term", f"drop {_short(arg)} from {node.op}", rest[0] if len(rest) == 1 else rebuild(node, rest)
        elif node.op in ("mul", "div") and effect == -way and _is_logarithmic(arg):
            without = mul(*rest) if node.op == "mul" or i else 1 / args[1]
            yield "log", f"drop the factor {_short(arg)}", without


def _is_logarithmic(term: Term) -> bool:
    return bool(term.free) and (term.args[0] if term.op in ("pow", "sqrt") else term).op == "log"


def _edits(node: Term, way: int, context: Context) -> Iterator[Edit]:
    """Changes that seem to raise the term (`way` 1) or to lower it (-1)."""
    yield from _own_edits(node, way, context)
    for i, arg in enumerate(node.args):
        is_exponent = node.op == "pow" and i == 1 and arg.value is not None
        if is_exponent or not (own := way * _effect(node, i, context)):
            continue
        edits = _edits(arg, own, context)
        if arg.value and arg is not ONE:
            new = num(arg.value * (2 if own * arg.value > 0 else Fraction(1, 2)))
            edits = [("number", f"change {arg} to {new} in {_short(node)}", new)]
        for kind, change, term in edits:
            yield kind, change, rebuild(node, (*node.args[:i], term, *node.args[i + 1 :]))


def _in_turn(edits: Sequence[Edit]) -> Iterator[Edit]:
    """One of each kind at a time, so that a cut leaves every kind in."""
    kinds = ([edit for edit in edits if edit[0] == kind] for kind in ("log", "term", "exponent", "number"))
    return filter(None, chain.from_iterable(zip_longest(*kinds)))


def _shrunk(bound: Term, context: Context) -> Iterator[tuple[str, Term]]:
    for percent in (50, 10) if bound.value != 0 and not is_infinite(bound) else ():
        yield f"lower the larger side by {percent}%", num(1 - Fraction(percent, 100) * _sign(bound, context)) * bound


def tightenings(bound: Term, given: tuple[Relation, ...] = ()) -> Iterator[tuple[str, Term]]:
    """Smaller versions of an upper bound, each with its change in words."""
    context = context_for(given)
    yield from _shrunk(bound, context)
    yield from ((change, term) for _, change, term in _in_turn(list(_edits(bound, -1, context))))


def _tighter_relations(relation: Relation, claim: Claim) -> Iterator[tuple[str, Relation]]:
    constants = {constant.name for constant in claim.constants}
    given = (*claim.given, *(Relation(node, ">", num(0)) for node in subterms(relation.gap) if node.name in constants))
    context, (small, large) = context_for(given, claim.integers), relation.sides
    hidden = bool(relation.free & constants)

    def rebuilt(low: Term, high: Term) -> Relation:
        return Relation(*((low, relation.op, high) if relation.op[0] == "<" else (high, relation.op, low)))

    if not hidden and relation.op != "!=":
        yield from ((change, rebuilt(small, term)) for change, term in _shrunk(large, context))
    lowered, raised = (list(_edits(side, way, context)) for side, way in ((large, -1), (small, 1)))
    for edit in _in_turn(lowered + raised):
        kind, change, term = edit
        if not (hidden and kind == "number" and not any(node.op == "exp" for node in subterms(term))):
            yield change, rebuilt(small, term) if edit in lowered else rebuilt(term, large)
    if relation.op in ("<=", ">=") and not hidden:
        yield "make the inequality strict", replace(relation, op=relation.op[0])


def _restated(claim: Claim) -> Claim:
    """Without the declarations of symbols that a change has removed."""
    names = {name for relation in (*claim.statement, *claim.given) for name in relation.free}
    kept = (Constant(c.name, tuple(p for p in c.parameters if p in names)) for c in claim.constants if c.name in names)
    return make_claim(claim.statement, claim.given, claim.integers, map(str, kept))


def mutated_claims(claim: Claim) -> Iterator[tuple[str, Claim]]:
    """Each change in words, with the claim that it gives."""
    weakened = [
        (f"drop the hypothesis {_short(fact)}", replace(claim, given=claim.given[:i] + claim.given[i + 1 :]))
        for i, fact in enumerate(claim.given)
    ]
    weakened += [
        (f"let {name} be real", replace(claim, integers=claim.integers - {name})) for name in sorted(claim.integers)
    ]
    for i, constant in enumerate(claim.constants):
        constants = (*claim.constants[:i], Constant(constant.name), *claim.constants[i + 1 :])
        weakened.append((f"make {constant} absolute", replace(claim, constants=constants)))
    by_link = (
        [(change, replace(claim, statement=(new,))) for change, new in _tighter_relations(relation, claim)]
        for relation in claim.statement
    )
    seen = {_restated(claim)}
    for change, mutant in filter(None, chain.from_iterable(zip_longest(*by_link, weakened))):
        if (mutant := _restated(mutant)) not in seen:
            seen.add(mutant)
            yield change, mutant


@dataclass(frozen=True)
class _Formula:
    claim: Claim
    name: str = "mutant"

    def heading(self) -> Result:
        return heading_of(self.claim)

    def decide(self, settings: Settings) -> Result:
        return settle(self.claim, settings).result


@dataclass(frozen=True)
class MutantCheck:
    """A mutant as a check of its own, for the runner."""

    name: str
    location: str
    mutant: Mutant

    @property
    def preload(self) -> tuple[str, ...]:
        return getattr(self.mutant.check, "preload", ())

    def _labelled(self, result: Result) -> Result:
        expect = "fails" if self.mutant.false else "holds"
        labels = {"name": self.name, "location": self.location, "change": self.mutant.change}
        return replace(result, **labels, expect=expect, rests_on=())

    def heading(self) -> Result:
        return self._labelled(self.mutant.check.heading())

    def decide(self, settings: Settings) -> Result:
        if isinstance(self.mutant.check, _Formula):
            settings = replace(settings, timeout=_TIME_SHARE * (settings.mutant_timeout or settings.timeout))
        return self._labelled(self.mutant.check.decide(settings))


def mutants_of(check: Check, result: Result) -> list[MutantCheck]:
    """None for a claim that is already false or in doubt."""
    if result.shown_false or result.verdict == "undecided":
        return []
    claim, own = getattr(check, "claim", None), getattr(check, "mutants", None)
    automatic = (
        (Mutant(change, _Formula(mutant)) for change, mutant in mutated_claims(claim))
        if isinstance(claim, Claim)
        else ()
    )
    mutants = own() if own else islice(automatic, MAX_MUTANTS)
    return [MutantCheck(f"{result.name}.mutant-{i}", result.location, mutant) for i, mutant in enumerate(mutants, 1)]


def _tally(mutants: Sequence[Result]) -> str:
    fates = Counter(verdict_words(m) if m.shown_true or m.shown_false else "open" for m in mutants)
    argued = [words for words in ("argued to fail", "argued to hold") if fates[words]]
    parts = (f"{fates[words]:,} {words}" for words in ("refuted", "proved", *argued, "open"))
    return f"{counted(len(mutants), 'mutant')}: {', '.join(parts)}"


def with_mutants(report: Report, checks: Sequence[Check], run: Callable[[Collection], Report]) -> Report:
    """`checks` gave the report's results. A false mutant that survives joins them, as a result that fails."""
    families = [mutants_of(check, result) for check, result in zip(checks, report.results, strict=True)]
    second = run(Collection([mutant for family in families for mutant in family]))
    unclaimed = {place: deque(found) for place, found in second.by_place.items()}
    results = []
    for result, family in zip(report.results, families, strict=True):
        mutants = tuple(found.popleft() for m in family if (found := unclaimed.get((m.name, m.location))))
        results.append(replace(result, mutants=mutants))
        survivors = (mutant for mutant in mutants if mutant.expect == "fails" and not mutant.shown_false)
        results += (replace(m, notes=(f"The check did not see this change: {m.change}.", *m.notes)) for m in survivors)
    notes, errors = (*report.notes, _tally(second.results)), (*report.errors, *second.errors)
    return Report(results, errors, notes, report.seconds + second.seconds, second.unfinished)
