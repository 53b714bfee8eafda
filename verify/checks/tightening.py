"""Small changes that make a bound smaller, or a statement stronger."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import chain, zip_longest

from ...theory.terms.propositions import as_relation, as_statement, disjunction
from ...theory.terms.relation import Relation
from ...theory.terms.sorted_operations import RELATIONS
from ...theory.terms.term import ONE, Term, add, all_subterms, is_infinite, mul, num, rebuild
from ..kernel.normal.signs import NONNEGATIVE
from .trends import Trends

_SHORT = 60

Edit = tuple[str, str, Term]  # Its kind, the change in words, and the changed term.


def short(term: object) -> str:
    return text if len(text := str(term)) <= _SHORT else text[: _SHORT - 3] + "..."


def _new_exponent(base: Term, exponent: Fraction, way: int, trends: Trends) -> Term:
    may_be_negative = exponent.denominator == 1 and not trends.signs(base) <= NONNEGATIVE
    step = 2 if may_be_negative and exponent % 2 == 0 else 1 if may_be_negative else Fraction(1, 10)
    return num(exponent + way * trends.sign(base - 1) * step)


def _own_edits(node: Term, way: int, trends: Trends) -> Iterator[Edit]:
    args = node.args
    if node.op in ("pow", "sqrt") and args[0].free and (old := args[1].value if args[1:] else Fraction(1, 2)):
        new = _new_exponent(args[0], old, way, trends)
        yield "exponent", f"change the exponent of {short(args[0])} from {old} to {new}", args[0] ** new
    for i, arg in enumerate(args if node.op in ("add", "mul", "div", "min", "max") else ()):
        rest, effect = args[:i] + args[i + 1 :], trends.effect(node, i)
        if node.op == "add" and trends.sign(arg) == -way:
            yield "term", f"drop the term {short(arg)}", add(*rest)
        elif node.op == ("max" if way < 0 else "min") and rest:
            yield "term", f"drop {short(arg)} from {node.op}", rest[0] if len(rest) == 1 else rebuild(node, rest)
        elif node.op in ("mul", "div") and effect == -way and _is_logarithmic(arg):
            without = mul(*rest) if node.op == "mul" or i else 1 / args[1]
            yield "log", f"drop the factor {short(arg)}", without


def _is_logarithmic(term: Term) -> bool:
    return bool(term.free) and (term.args[0] if term.op in ("pow", "sqrt") else term).op == "log"


def _edits(node: Term, way: int, trends: Trends) -> Iterator[Edit]:
    """Changes that seem to raise the term (`way` 1) or to lower it (-1)."""
    yield from _own_edits(node, way, trends)
    for i, arg in enumerate(node.args):
        is_exponent = node.op == "pow" and i == 1 and arg.value is not None
        if is_exponent or not (own := way * trends.effect(node, i)):
            continue
        edits = _edits(arg, own, trends)
        if arg.value and arg is not ONE:
            new = num(arg.value * (2 if own * arg.value > 0 else Fraction(1, 2)))
            edits = [("number", f"change {arg} to {new} in {short(node)}", new)]
        for kind, change, term in edits:
            yield kind, change, rebuild(node, (*node.args[:i], term, *node.args[i + 1 :]))


def _in_turn(edits: Sequence[Edit]) -> Iterator[Edit]:
    """One of each kind at a time, so that a cut leaves every kind in."""
    kinds = ([edit for edit in edits if edit[0] == kind] for kind in ("log", "term", "exponent", "number"))
    return filter(None, chain.from_iterable(zip_longest(*kinds)))


def _shrunk(bound: Term, trends: Trends) -> Iterator[tuple[str, Term]]:
    for percent in (50, 10) if bound.value != 0 and bound.op != "Zero" and not is_infinite(bound) else ():
        yield f"lower the larger side by {percent}%", num(1 - Fraction(percent, 100) * trends.sign(bound)) * bound


def tightenings(bound: Term, given: tuple[Relation, ...] = ()) -> Iterator[tuple[str, Term]]:
    """Smaller versions of an upper bound, each with its change in words."""
    trends = Trends(given)
    yield from _shrunk(bound, trends)
    yield from ((change, term) for _, change, term in _in_turn(list(_edits(bound, -1, trends))))


def tighter_relations(relation: Relation, trends: Trends, constants: frozenset[str]) -> Iterator[tuple[str, Relation]]:
    small, large = relation.sides
    hidden = bool(relation.free & constants)

    def rebuilt(low: Term, high: Term) -> Relation:
        return Relation(*((low, relation.op, high) if relation.op[0] == "<" else (high, relation.op, low)))

    if not hidden and relation.op != "!=":
        yield from ((change, rebuilt(small, term)) for change, term in _shrunk(large, trends))
    lowered, raised = (list(_edits(side, way, trends)) for side, way in ((large, -1), (small, 1)))
    for edit in _in_turn(lowered + raised):
        kind, change, term = edit
        if not (hidden and kind == "number" and not any(node.op == "exp" for node in all_subterms(term))):
            yield change, rebuilt(small, term) if edit in lowered else rebuilt(term, large)
    if relation.op in ("<=", ">=") and not hidden:
        yield "make the inequality strict", replace(relation, op=relation.op[0])


def stronger_statements(statement: Term, trends: Trends, constants: frozenset[str]) -> Iterator[tuple[str, Term]]:
    op, args = statement.op, statement.args
    if op in RELATIONS:
        relations = tighter_relations(as_relation(statement), trends, constants) if args[0].sort.is_linear else ()
        yield from ((change, as_statement(relation)) for change, relation in relations)
        return
    if op == "implies":
        yield f"drop the condition {short(args[0])}", args[1]
    for i, arg in enumerate(args):
        if op == "or":
            yield f"drop the alternative {short(arg)}", disjunction(*args[:i], *args[i + 1 :])
        effect, changes = trends.effect(statement, i), ()
        if effect > 0 and arg.sort.kind == "truth":
            changes = stronger_statements(arg, trends, constants)
        elif effect and arg.sort.kind == "real":
            changes = [(f"{'halve' if effect > 0 else 'double'} {short(arg)}", arg / 2 if effect > 0 else 2 * arg)]
        yield from ((change, rebuild(statement, (*args[:i], new, *args[i + 1 :]))) for change, new in changes)
