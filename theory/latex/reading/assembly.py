"""From the trees of a step and of its hypotheses to a claim, with what is random and the sizes worked out."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from ...errors import InputError
from ...formula.declarations import Declarations, Declared, Glossary
from ...formula.elaborator import Elaborator
from ...formula.sorted_reader import sorted_claim
from ...formula.syntax import Node as Tree
from ...terms.claim import SortedClaim
from ...terms.propositions import between, compare, conjuncts, for_all
from ...terms.sort import SHARED_SIZE, Size
from ...terms.sorted_operations import size_term
from ...terms.term import ONE, Term, all_subterms, subterms, symbols_of
from .lenient_sorting import LenientElaborator
from .reader_state import Reader
from .sizes import with_sizes
from .values import Kind, compared, free_names, named, number, rewritten

_AVERAGES = ("mean", "probability", "Var", "Cov")
_USUALLY_RANDOM = frozenset({*"UVWXYZ", "xi"})
_COUNTS = frozenset("dkmntKNT")
_STEP_SIZES = frozenset({"eta", "gamma", "lambda"})
_PARAMETERS = frozenset(
    {*"csCL", "Delta", "alpha", "beta", "delta", "epsilon", "varepsilon", "mu", "rho", "sigma", "tau"}
)
_RANDOM = frozenset({"random"})


def _glossary(reader: Reader, random: Iterable[str] = ()) -> Glossary:
    """With one size for everything."""
    symbols = {name: Declared(d.words) for name, d in {**reader.lexicon.declared, **reader.symbols}.items()}
    for size in {size for sizes in _stated(reader).values() for size in sizes if isinstance(size, str)}:
        if symbols.get(size, Declared()).words - {"integer"} or size in reader.lets:
            raise InputError(f"{size} is a size, so it cannot be declared or defined as anything but an integer")
        if not size.startswith(SHARED_SIZE):
            symbols[size] = Declared(frozenset({"integer"}))
    for name in random:
        symbols[name] = Declared(symbols.get(name, Declared()).words | _RANDOM)
    symbols = {
        name: declared for name, declared in symbols.items() if declared.words and name not in reader.definitions
    }
    if reader.lexicon.has_tensors or reader.lexicon.hints:
        symbols[""] = Declared(frozenset({"vector"}))  # Else `Id` and `Ones` would be variables.
    return Glossary(symbols, dict(reader.definitions))


def _stated(reader: Reader) -> dict[str, tuple[int | str, ...]]:
    symbols = {**reader.lexicon.declared, **reader.symbols}
    stated = {name: d.sizes for name, d in symbols.items() if d.sizes}
    if not reader.guessing:
        return stated
    taken = {name for name, d in symbols.items() if d.words - {"integer"}}.union(reader.lets, reader.definitions)
    return {name: sizes for name, sizes in stated.items() if taken.isdisjoint(sizes)}


def _unsized(tree: Tree) -> Tree | None:
    head = tree.args[0].text if tree.kind == "call" else ""
    return number(0) if head == "Zero" else named(head) if head in ("Id", "Ones") else None


def kind_of_formula(reader: Reader, tree: Tree) -> Kind:
    """Of its values, if it is a function."""
    trivial = compared(number(0), "==", number(0))
    try:
        sort = sorted_claim([trivial], [], Declarations(), others=[tree], glossary=_glossary(reader)).steps[0].sort
    except InputError:
        return "real"  # The error comes back where it is used.
    while sort.kind in ("function", "sequence"):
        sort = sort.inner
    return sort.kind if sort.kind in ("vector", "matrix", "truth", "set") else "real"


def assembled(
    reader: Reader,
    statement: Sequence[Tree],
    given: Sequence[Tree],
    integers: Iterable[str],
    facts: Sequence[Tree] = (),
    has_constants: bool = True,
    faults: dict[int, str] | None = None,
) -> SortedClaim:
    """The `facts` are sorted along with it, and come back as its steps.

    If the reader guesses, one that cannot be sorted says nothing, and `faults` gets its position and the cause.
    """
    lenient = partial(LenientElaborator, facts=len(facts), faults={} if faults is None else faults, settled={})
    elaborating = lenient if reader.guessing else Elaborator
    free = {name for tree in (*statement, *given) for name in free_names(tree)}
    free = free.union(*(free_names(definition.body) for name, definition in reader.definitions.items() if name in free))
    given = [*given, *reader.implied, *known_of_unknowns(reader, free)]
    constants = [
        f"{name}({','.join(p for p in own if p in free)})"
        for name, own in reader.constants.items()
        if name in free and has_constants
    ]
    whole = [*integers, *(name for name, unknown in reader.unknowns.items() if unknown.whole)]
    declared = Declarations(
        integers=[name for name in whole if name.isidentifier() and name.isascii()], constants=constants
    )
    claimed, assumed, steps = ([rewritten(tree, _unsized) for tree in trees] for trees in (statement, given, facts))
    random = {name for name in reader.averaged if name not in reader.bound}
    while True:
        claim = sorted_claim(
            claimed, assumed, declared, steps, glossary=_glossary(reader, random), elaborating=elaborating
        )
        if not (more := _random_by_use(reader, claim) - random):
            break
        random |= more
    if any(SHARED_SIZE in size for part in (*claim.parts, *claim.steps) for size in part.sizes):
        terms = with_sizes([*claim.parts, *claim.steps], _stated(reader), is_lenient=reader.guessing)
        first, last = len(claim.statement), len(claim.parts)
        claim = replace(
            claim, statement=tuple(terms[:first]), given=tuple(terms[first:last]), steps=tuple(terms[last:])
        )
    ranges = (
        *_ranges_of_entries(claim),
        *((*_ends_of_entries(claim), *_members_as_entries(claim)) if reader.guessing else ()),
    )
    return replace(claim, given=tuple(dict.fromkeys((*claim.given, *ranges))))


def sorted_like(reader: Reader, statement: Tree, symbols: Mapping[str, Term]) -> SortedClaim:
    """A statement in which those symbols keep their sorts. It raises if they cannot."""
    free = {*free_names(statement)}
    given = [*reader.implied, *known_of_unknowns(reader, free)]
    declared = Declarations(constants=[name for name in reader.constants if name in free])
    claimed, assumed = ([rewritten(tree, _unsized) for tree in trees] for trees in ([statement], given))
    elaborating = partial(LenientElaborator, facts=0, faults={}, settled=symbols)
    glossary = _glossary(reader)
    taken = (name for name in symbols if name[0] in "CK")  # These are no names for a hidden constant.
    glossary.symbols = dict.fromkeys(taken, Declared()) | glossary.symbols
    claim = sorted_claim(claimed, assumed, declared, glossary=glossary, elaborating=elaborating)
    if any(part.sizes for part in claim.parts):
        terms = with_sizes(claim.parts, _stated(reader), symbols, is_lenient=True)
        claim = replace(
            claim, statement=tuple(terms[: len(claim.statement)]), given=tuple(terms[len(claim.statement) :])
        )
    symbols_of(*claim.parts, *symbols.values())
    return claim


def known_of_unknowns(reader: Reader, free: set[str]) -> Iterator[Tree]:
    for name, unknown in reader.unknowns.items():
        if unknown.nonnegative and name in free:
            yield compared(named(name), ">=", number(0))
        if unknown.at_most_one and name in free:
            yield compared(named(name), "<=", number(1))


def _ranges_of_entries(claim: SortedClaim) -> Iterator[Term]:
    """Nobody says of `x_i` that i is one of the indices."""
    assumed = {
        name for part in claim.given if part.is_scalar or part.op in ("<=", "<", ">=", ">") for name in part.free
    }
    for node in subterms(*claim.statement):
        for index, size in zip(node.args[1:], node.args[0].sort.size, strict=True) if node.op == "entry" else ():
            if index.op == "sym" and not index.sort.random and index.name not in assumed:
                yield from conjuncts(between(index, ONE, size_term(size)))


def _sizes_indexed_by(variable: Term, body: Term) -> Iterator[Size]:
    for node in (node for node in all_subterms(body) if node.op == "entry"):
        yield from (
            size for index, size in zip(node.args[1:], node.args[0].sort.size, strict=True) if index is variable
        )


def _ends_of_entries(claim: SortedClaim) -> Iterator[Term]:
    """Nor that a sum over entries stops where they do."""
    for total in (node for node in all_subterms(*claim.statement) if node.op in ("Sum", "Product")):
        body, variable, _, end = total.args
        if end.op != "oo" and end.free <= claim.symbols.keys():
            yield from (
                compare(end, "<=", size_term(n)) for n in _sizes_indexed_by(variable, body) if n not in end.free
            )


def _members_as_entries(claim: SortedClaim) -> Iterator[Term]:
    """Nor that a set of them holds nothing else."""
    for total in (node for node in all_subterms(*claim.statement) if node.op == "SumOver" and node.args[2].op == "in"):
        body, variable, condition = total.args
        for size in _sizes_indexed_by(variable, body) if condition.args[1].free <= claim.symbols.keys() else ():
            yield for_all(between(variable, ONE, size_term(size)), variable, condition)


def _outside_averages(term: Term) -> set[str]:
    nodes = subterms(term, children=lambda node: () if node.op in _AVERAGES else node.args)
    return {node.name for node in nodes if node.op == "sym"}


def _is_parameter(symbol: Term) -> bool:
    name = symbol.name
    is_usual = symbol.sort.kind != "sequence" and re.sub(r"_(prime|\d)$", "", name) in _PARAMETERS
    return (
        is_usual or "_star" in name or "_cal" in name or (name.split("_")[0] in _STEP_SIZES and not symbol.sort.sizes)
    )


def _random_by_use(reader: Reader, claim: SortedClaim) -> set[str]:
    """Symbols that the author did not declare random, and that may well be. A proof must allow for those."""
    if reader.guessing:  # There the steps are facts.
        claim = replace(claim, given=claim.given + tuple(part for step in claim.steps for part in conjuncts(step)))
    symbols, lexicon = claim.symbols, reader.lexicon
    averages = [node for node in all_subterms(*claim.parts) if node.op in _AVERAGES]
    if reader.guessing and not averages:
        return set()  # Nothing could tell a random symbol from a constant.
    random = {name for name, symbol in symbols.items() if symbol.sort.random}
    fixed = {
        name
        for name, symbol in symbols.items()
        if not (symbol.sort.random or symbol.sort.whole or symbol.sort.kind == "set")
        and not (name in claim.constant_names | claim.parameters or lexicon.is_declared(name, "real"))
    }
    inside = fixed & set[str]().union(*(node.free for node in averages))
    stems = {name.split("_")[0] for name in random}
    found = {name for name in fixed & reader.unknowns.keys() if name in inside or reader.unknowns[name].letters & stems}
    for part in claim.given:  # What equals something random is random, unless that is to be a constant in truth.
        while part.op in ("forall", "surely"):
            part = part.args[0]
        for side, other in (part.args, part.args[::-1]) if part.op == "==" else ():
            head = side.args[0] if side.op == "index" else side
            is_fixed = reader.guessing and head.op == "sym" and _is_parameter(head)
            if head.name in fixed and not is_fixed and other.sort.random and other.op not in ("sym", "index", "mean"):
                found.add(head.name)
    values = {name for name in inside if symbols[name].sort.kind != "function"}
    only_inside = values - set[str]().union(*map(_outside_averages, claim.statement))
    is_declared = any(d.words & {"random", "event"} for d in lexicon.declared.values())
    guessed = {
        n for n in only_inside if not is_declared or (n not in lexicon.declared and n.split("_")[0] in _USUALLY_RANDOM)
    }
    if reader.guessing:
        inside -= {name for name in inside & _COUNTS if symbols[name].sort.kind == "real"}
        values = {name for name in values & inside if not _is_parameter(symbols[name])}
        guessed = set[str]() if "" not in reader.averages else only_inside & values
    for body in (node.args[0] for node in averages if not node.args[0].sort.random):
        own = body.free & values or body.free & inside
        if reader.guessing and (body.free & found or body.op in _AVERAGES):
            continue
        if reader.guessing:  # A hat marks an estimate.
            functions = {name for name in body.free & inside if symbols[name].sort.kind == "function"}
            own = {name for name in body.free & inside if "_hat" in name} or body.free & values or functions or own
        if len(own) == 1:
            found |= own
        elif not own & guessed:
            guessed |= own
    for name in sorted(guessed - found):
        reader.doubts[name] = f"{name} was only guessed to be random; declare `random {name}` or `real {name}`"
    return found | guessed
