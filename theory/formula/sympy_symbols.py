"""What SymPy's symbols say of themselves, as declarations and hypotheses."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

import sympy

from ..errors import InputError
from ..terms.term import fresh_name
from .declarations import Declarations, Glossary, read_glossary
from .sympy_trees import Translator, name_of, named, number, related
from .syntax import Node

# The strongest come first.
_SIGNS = {"positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<=", "nonzero": "!="}


def _sign_and_wholeness(thing: Any) -> tuple[str, bool]:
    if isinstance(thing, sympy.MatrixSymbol | sympy.Idx):
        return "", isinstance(thing, sympy.Idx)
    own = dict(thing.default_assumptions if isinstance(thing, type) else thing.assumptions0)
    signs, is_whole = [sign for sign in _SIGNS if own.get(sign)][:1], bool(own.get("integer"))
    stated = sympy.Dummy(real=True, **dict.fromkeys([*signs, "integer"] if is_whole else signs, True))
    if not own.items() <= stated.assumptions0.items() or (own.get("complex") and not own.get("real")):
        raise InputError(f"of the assumptions on {thing}, only being real, whole or of one sign can be stated")
    return _SIGNS[signs[0]] if signs else "", is_whole


def _size(size: Any) -> str:
    if not (size.is_Symbol or size.is_Integer):
        raise InputError(f"a size is one symbol or number, and not {size}; a hypothesis can relate two sizes")
    return name_of(size) if size.is_Symbol else str(size)


def _sort(thing: Any) -> str:
    """The words of its declaration, if it needs one."""
    if isinstance(thing, sympy.MatrixSymbol):
        sizes = [_size(size) for size in thing.shape if size != 1]
        return f"{'matrix' if sizes[1:] else 'vector'}({', '.join(sizes)})" if sizes else "real"
    if isinstance(thing, sympy.Symbol | sympy.Idx):
        return "real" if name_of(thing) in ("Id", "Ones") else ""
    word = "sequence" if isinstance(thing, sympy.IndexedBase) else "function"
    return f"{word} integer" if _sign_and_wholeness(thing)[1] else word


def _require_agreement(name: str, thing: Any, glossary: Glossary) -> None:
    """A declaration may say more than SymPy can, such as that a thing is random."""
    if name not in glossary.symbols:
        return
    declared = glossary.symbols[name]
    if isinstance(thing, sympy.MatrixSymbol):
        if declared.value() != read_glossary([f"{_sort(thing)} {name}"]).symbols[name].value():
            raise InputError(f"the declaration of {name} must end as SymPy has it, with '{_sort(thing)} {name}'")
    elif "matrix" in declared.words:
        raise InputError(f"SymPy lets {name} commute with everything, so it cannot be a matrix; use a MatrixSymbol")
    elif "integer" in _sort(thing) and "integer" not in declared.words:
        raise InputError(f"SymPy has whole values for {name}, so its declaration needs the word 'integer'")


def _range(thing: Any) -> tuple[Any, ...]:
    return (thing.lower, thing.upper) if isinstance(thing, sympy.Idx) and thing.args[1:] else ()


def _facts(name: str, thing: Any, translate: Translator, taken: Collection[str]) -> Iterator[Node]:
    if limits := _range(thing):
        ends = ((limits[0], thing), (thing, limits[1]))
        yield from (related(translate(a), "<=", translate(b)) for a, b in ends if not (a.is_infinite or b.is_infinite))
    sign, _ = _sign_and_wholeness(thing)
    if not sign:
        return
    is_sequence, arguments = isinstance(thing, sympy.IndexedBase), list[str]()
    for _ in range(translate.arities.get(name, 0)):
        arguments.append(fresh_name("i" if is_sequence else "z", (*taken, *arguments)))
    value = Node("bracket" if is_sequence else "call", tuple(map(named, (name, *arguments))))
    fact = related(value if arguments else named(name), sign, number(0))
    for argument in arguments:
        fact = Node("binder", (fact, named(argument)), "forall")
    yield fact


def translated(
    claimed: Sequence[Any], assumed: Sequence[Any], declared: Declarations
) -> tuple[list[Node], list[Node], Declarations]:
    """Each item is a tree already, or a SymPy statement."""
    translate, glossary = Translator(), read_glossary(declared.declare)
    # SymPy turns `x > 0` into true when x is declared positive, and that declaration becomes a hypothesis anyway.
    statement, given = (
        [item if isinstance(item, Node) else translate.statement(item) for item in items]
        for items in (claimed, [item for item in assumed if item is not sympy.true])
    )
    for limit in [limit for thing in translate.free.values() for limit in _range(thing)]:
        translate(limit)  # For the symbols in it.
    things = dict(sorted(translate.free.items()))
    constants = {text.partition("(")[0].strip() for text in declared.constants}
    taken = {*things, *glossary.symbols, *glossary.definitions, *declared.integers}
    facts, sorts = list[Node](), list[str]()
    for name, thing in things.items():
        _require_agreement(name, thing, glossary)
        own = _facts(name, thing, translate, taken)
        facts += (fact for fact in own if name not in constants or "<" in fact.text)
        sorts += [f"{_sort(thing)} {name}"] if _sort(thing) and name not in glossary else []
    whole = [name for name, thing in things.items() if not _sort(thing) and _sign_and_wholeness(thing)[1]]
    declared = replace(declared, integers=[*whole, *declared.integers], declare=[*declared.declare, *sorts])
    glossary = read_glossary(declared.declare)
    for name in sorted(name for name in translate.built_in if name in glossary):
        raise InputError(f"{name} is both SymPy's and a name of your own here; give yours another name")
    return statement, facts + given, declared
