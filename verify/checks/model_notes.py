"""What a reader needs to check a model with a pencil, and what a search for one tried. Nothing here is trusted."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields, replace
from itertools import product

import numpy as np

from ...numerics.certified.arb import fraction, precision
from ...theory.terms.claim import SortedClaim
from ...theory.terms.definitions import definition
from ...theory.terms.relation import Relation
from ...theory.terms.sorted_operations import RELATIONS
from ...theory.terms.symbol_roles import leaf
from ...theory.terms.term import Term, is_infinite, num, subterms
from ..engines.toolkit.search import ModelsTried
from ..kernel.goal import Fails, RejectedError
from ..kernel.models.cases import BreakError, NoValueError
from ..kernel.models.concrete_model import Model
from ..kernel.models.finite_outcomes import Space
from ..kernel.models.folding import minus, replaced
from ..kernel.models.tensors import Tensor, each
from ..kernel.models.truth_values import finite_range, tried_range
from ..kernel.models.world import UNTRUE, Bound, World, at
from ..kernel.models.writing_out import meets_hypotheses, run
from ..kernel.theorem import KERNEL_BITS, Theorem
from ..records.result import Reason, Result
from .counterexample_notes import both_sides, sentence, simplified
from .model_text import draw_text, filtration_text, value_text

_MAX_EXACT_LENGTH, _MAX_SHOWN, _MAX_SEARCHED = 24, 8, 4


def _closed(world: World, term: Term) -> Term:
    """An enclosed number gives way to one end of its enclosure."""
    box = world.cases.box
    return replaced(term, {x: num(fraction(box[x.name].lo)) for x in term.symbols if x.name in box})


def _float(world: World, term: Term) -> float:
    return float(world.cases.enclosure(term).ball.mid())


def _tensor_text(world: World, tensor: Tensor) -> str:
    if not isinstance(tensor, Term):
        return "[" + ", ".join(_tensor_text(world, part) for part in tensor) + "]"
    simple = simplified(tensor)
    is_short = simple.size < _MAX_EXACT_LENGTH and len(str(simple)) <= _MAX_EXACT_LENGTH
    is_open = not simple.free <= world.cases.box.keys()
    return str(simple) if is_open or (is_short and not simple.free) else f"about {_float(world, tensor):.6g}"


def _negative_direction(matrix: np.ndarray) -> list[int] | None:
    """The shortest whole vector on which the quadratic form is negative, or failing that, zero."""
    size = len(matrix)
    small = (
        sorted(product(range(-3, 4), repeat=size), key=lambda v: (np.abs(v).sum(), [-x for x in v]))[1:]
        if size <= _MAX_SEARCHED
        else []
    )
    least = np.linalg.eigh(matrix)[1][:, 0]
    rounded = [(least / least[abs(least).argmax()] * scale).round() for scale in (1, 2, 3, 4, 6, 10, 100, 10**4)]
    return next(([int(x) for x in v] for v in (*small, *rounded) if np.array(v) @ matrix @ np.array(v) < -1e-12), None)


def _order_text(world: World, node: Term, a: Tensor, b: Tensor) -> str:
    for side, value in zip(node.args, (a, b), strict=True):
        floats = np.array([[_float(world, entry) for entry in row] for row in value])
        if not np.allclose(floats, floats.T, rtol=1e-12, atol=0):
            return f"{side} = {_tensor_text(world, value)}, which is not symmetric"
    (small, large), gap = (node.args, each(minus, b, a)) if "<" in node.op else (node.args[::-1], each(minus, a, b))
    name = large if small.op == "Zero" else -small if large.op == "Zero" else large - small
    direction = _negative_direction(np.array([[_float(world, entry) for entry in row] for row in gap]))
    return f"{name} = {_tensor_text(world, gap)}, which is " + (f"negative on {direction}" if direction else "singular")


def _undefined_part(world: World, node: Term, bound: Bound) -> str:
    """The innermost term that has no value."""
    for part in (part for part in subterms(node) if part.sort.is_linear and part.args):
        try:
            world.value(part, bound)
        except NoValueError:
            return f"{part} has no value"
        except RejectedError:  # It is random, within an expectation.
            continue
    return "it has no value"


def _failure(world: World, node: Term, bound: Bound, where: list[str]) -> tuple[str, bool]:
    """Why the statement is not true, and whether that is for being undefined. `where` gains the instance."""
    op, args = node.op, node.args
    if op == "forall":
        ways = finite_range(world, node, bound)
        for inner in tried_range(world, node, bound) if ways is None else ways:
            if world.shows(args[0], inner, UNTRUE):
                where += [f"{args[1]} = {_tensor_text(world, inner[args[1].name])}"] if args[1].sort.is_linear else []
                return _failure(world, args[0], inner, where)
    elif op == "surely":

        def at_outcome() -> tuple[tuple[str, bool], list[str]] | None:
            return (_failure(world, args[0], bound, own := []), own) if world.shows(args[0], bound, UNTRUE) else None

        for row in (row for row in Space(world).finite_rows(at_outcome) or () if row.value):
            where += [f"{at_indices(name, places)} = {k}" for (name, places), k in row.drawn.items()] + row.value[1]
            return row.value[0]
    elif op in ("and", "implies"):
        for part in (part for part in args[op == "implies" :] if world.shows(part, bound, UNTRUE)):
            return _failure(world, part, bound, where)
    elif op == "or":
        reasons = [_failure(world, part, bound, where) for part in args]
        return "; ".join(f"in {part}, {text}" for part, (text, _) in zip(args, reasons, strict=True)), False
    elif op in RELATIONS and args[0].sort.is_linear and not any(map(is_infinite, args)):
        try:
            a, b = world.arguments(node, bound)
        except NoValueError:
            return _undefined_part(world, node, bound), True
        if isinstance(a, Term) and (a.free | b.free) <= world.cases.box.keys():
            return both_sides(Relation(_closed(world, a), op, _closed(world, b))), False
        if op not in ("==", "!=") and not isinstance(a, Term):
            return _order_text(world, node, a, b), False
        return f"the left side is {_tensor_text(world, a)} and the right side is {_tensor_text(world, b)}", False
    elif op != "iid" and (meaning := definition(node)):
        text, is_undefined = _failure(world, meaning, bound, where)
        return f"by the definition of {node}, {text}", is_undefined
    return f"{node} is not true", False


def at_indices(name: str, indices: tuple[Term, ...]) -> str:
    return f"{name}[{', '.join(map(str, indices))}]" if indices else name


def _defined_text(world: World, claim: SortedClaim, name: str) -> str:
    """Of a symbol that hypotheses define: its values where the claim looked at it."""
    model, symbol = world.model, claim.symbols[name]
    numbers = [
        n for n, eq in zip(model.recurrences + model.definitions, world.equations, strict=True) if eq.symbol is symbol
    ]
    rules, (arguments, sort) = " and ".join(f"({claim.given[n]})" for n in numbers), leaf(symbol.sort)
    if not arguments and not sort.random:
        return _tensor_text(world, world.value(symbol, {}))
    keys = [key[1:] for key in world.memo if isinstance(key, tuple) and key[0] == name]
    places = sorted(
        (key for key in keys if all(isinstance(k, Term) and k.value is not None for k in key)),
        key=lambda key: [k.value for k in key],
    )
    shown = [
        f"{', '.join(map(str, key))}: {_tensor_text(world, at(world.value(symbol, {}), *key))}"
        for key in places[:_MAX_SHOWN]
    ]
    table = f"{{{', '.join(shown)}{', ...' if len(places) > _MAX_SHOWN else ''}}}, " if shown else ""
    rest = f", and elsewhere {value_text(model, model.values[name])}" if symbol.sort.kind == "sequence" else ""
    return f"({table}given by {rules}{rest})"


def _witness(world: World, claim: SortedClaim) -> Iterator[tuple[str, str]]:
    model, defined = world.model, {equation.symbol.name for equation in world.equations}
    for name, value in model.values.items():
        if name != "dim" or not any(entries_shown(symbol) for symbol in claim.symbols.values()):
            yield name, _defined_text(world, claim, name) if name in defined else value_text(model, value)
    yield from ((name, filtration_text(model, name)) for name in model.reveals)
    yield from ((draw.name, draw_text(model, draw, law)) for draw, law in model.draws)


def entries_shown(symbol: Term) -> bool:
    return "dim" in leaf(symbol.sort)[1].size


def model_of(theorem: Theorem) -> Model:
    parameters = theorem.step.parameters
    return Model(**{field.name: parameters[field.name] for field in fields(Model) if field.name in parameters})


def model_refutation(heading: Result, theorem: Theorem) -> Result:
    if "size" in theorem.step.parameters:
        note = "The terms of each sequence are the entries of a vector, or of a diagonal matrix."
        return model_refutation(replace(heading, notes=(*heading.notes, note)), theorem.premises[0])
    assert isinstance(theorem.goal, Fails)
    claim, model, results = theorem.goal.sorted_claim, model_of(theorem), list[Result]()
    part = claim.statement[theorem.step.parameters["link"]]

    def describe(world: World) -> bool:
        if results:  # The first case is the one that the goals show to arise.
            return True
        where: list[str] = []
        meets_hypotheses(world, claim)
        text, is_undefined = "", False
        with suppress(RejectedError, BreakError, NoValueError):
            text, is_undefined = _failure(world, part, {}, where)
        result = replace(heading, witness=dict(_witness(world, claim)))
        text = f"for {', '.join(where)}, {text}" if where else text
        if is_undefined:
            results.append(replace(result, reason=Reason("undefined", f"the statement is undefined there: {text}")))
        else:
            note = sentence(f"in {part}, {text}" if len(claim.statement) > 1 else f"there{',' if where else ''} {text}")
            results.append(replace(result, notes=(*result.notes, note) if text else result.notes))
        return True

    with precision(KERNEL_BITS), suppress(RejectedError):
        run(claim, model, describe)
    plain = replace(heading, witness={name: str(value) for name, value in model.values.items()})
    result = results[0] if results else plain
    if not model.region:
        return result
    (inner,) = (premise.step.parameters for premise in theorem.premises if isinstance(premise.goal, Fails))
    values = inner.get("path") or inner.get("point") or {}
    where = [f"{name} = {value}" for name, value in values.items() if value.name != name]
    where += [f"all large whole {inner['parameter']}"] if "path" in inner else []
    return replace(result, notes=(*result.notes, f"It fails for {' and '.join(where)}, whatever the constants."))


def model_support(heading: Result, tried: ModelsTried) -> Result:
    sizes = [f"{name} {'=' if low == high else f'from {low} to'} {high}" for name, (low, high) in tried.ranges.items()]
    notes = [sentence("tried " + "; ".join(filter(None, map(", ".join, (sizes, tried.families)))))]
    notes = notes if sizes or tried.families else []
    return replace(
        heading,
        verdict="supported",
        method="search for a model",
        instances=tried.count,
        constants={name: f"{value:g}" for name, value in tried.constants.items()},
        notes=(*heading.notes, *notes),
    )
