"""The letters for all values of which something is said, where no quantifier stands."""

import re
from collections.abc import Iterable
from itertools import pairwise

from ..syntax.nodes import Node, latex, letters, sides, walk
from .assertions import Assertion, as_let, relation
from .memory import Kind, Memory
from .notation import COUNTERS, POINTS, index_rows, indices, is_plain, outside_scripts, row_of

_QUOTED = re.compile(
    r"(elementary|basic|standard|known|simple|classical|numerical|algebraic|scalar|young's|am-gm) "
    r"(inequalit|identit|fact|bound|estimate)\w*( that)?[,:]? $",
    re.IGNORECASE,
)


def pinned(memory: Memory, names: Iterable[str], said: Assertion | None = None) -> set[str]:
    """Those of the letters that have a particular value here, or of which something is supposed."""
    found: set[str] = set()
    names = {*names}
    for entry in memory.entries if names else ():
        other = entry.assertion
        if entry.kind in ("sort", "result") or other.symbols.isdisjoint(names) or other.is_range:
            continue
        if said and other.body == said.body:
            continue
        if other.form == "gap":
            is_case = entry.is_binding and not other.subject
            found |= names & (other.symbols if is_case else {other.subject}) if entry.is_binding else set()
        elif entry.is_binding and entry.owner in memory.local:
            found |= other.symbols & names
        elif entry.kind == "definition" and "[" not in other.subject and said and other.subject in said.symbols:
            found |= other.symbols & names - {other.subject}
    return found


def generalised(memory: Memory, said: Assertion, kind: Kind, fixed: frozenset[str] = frozenset()) -> list[Assertion]:
    """What is said of `x_t` for no particular t is said for each t in its range. The most general form is first.

    A point that is `fixed` is not taken for an arbitrary one.
    """
    if said.form in ("sort", "gap"):
        return [said]
    head = said.head if kind == "definition" else None
    names, parameters = {name for name in said.indices if name.islower() and name not in ("n", "m")}, set[str]()
    if head:
        own = {node.stem for row in index_rows(head.node) for node in row if node.is_name}
        own |= indices(sides(said.row)[0])
        names = (names & own) | {name for name in own if name in letters(sides(said.row)[-1])}
        parameters = {node.stem for node in head.parameters}
    elif said.subject in POINTS or (said.head and not indices(sides(said.row)[0])):
        names = _arbitrary_points(memory, said) - fixed if not said.head or said.head.parameters else set[str]()
    else:
        names |= _arbitrary_points(memory, said) - fixed
    names = (names - pinned(memory, names, said)) & said.symbols
    known = [entry.assertion for entry in memory.entries if entry.assertion.is_range and entry.kind != "result"]
    ranges = [own for own in known if own.subject in names]
    if head:
        ranges = [lower for own in ranges if (lower := _lower_bound(own))]
    ranged = {own.subject for own in (*ranges, *said.conditions)}
    # Outside a subscript, an index with no stated range may make the formula undefined.
    unsafe = {node.stem for node in outside_scripts(said.row) if node.is_name} & names & said.indices - ranged
    ranges += [relation(row_of(f"{name} \\ge 1")) for name in sorted(unsafe) if len(name) == 1]
    general = said.for_all(names | parameters, ranges)
    if names and (unsafe or kind == "result"):
        return [general, said.for_all(parameters)]
    return [general]


def is_a_formula(said: Assertion) -> bool:
    """Whether it gives or bounds the value of a function, or of a derivative, at a letter."""
    left = sides(said.row)[0]
    return 1 < len(left) < 4 and left[-2].is_name and left[-1].is_bracket("(") and len(left[-1].inside) == 1


def _arbitrary_points(memory: Memory, said: Assertion) -> set[str]:
    """The x of a relation on `f(x)` or its gradient, if nothing at all has been said of x."""
    calls = (second for first, second in pairwise(walk(said.row)) if first.is_name and second.is_bracket("("))
    norms = (node for node in said.row[:1] if node.is_bracket("\\lVert") and node.sub)
    calls = [*calls, *(norms if any(node.is_sign("=") for node in said.row) else ())]
    names = {call.inside[0].stem for call in calls if len(call.inside) == 1 and is_plain(call.inside[0])}
    used = (entry.assertion.symbols for entry in memory.entries if entry.kind not in ("sort", "result"))
    return (names - COUNTERS - {"n", "m", "T"}).difference(*used)


def quoted_letters(memory: Memory, said: Assertion, words: str) -> set[str]:
    """Those of a known inequality that is quoted as a reason. `words` come just before it."""
    names = {node.stem for node in walk(said.row) if is_plain(node) and node.stem in said.symbols} - {"e", "pi"}
    is_pure = said.form == "relation" and said.symbols - {"e_", "pi_"} == names and not said.subject
    functions = {
        name for entry in memory.entries if "function" in entry.assertion.body for name in entry.assertion.symbols
    }
    if not is_pure or names & functions or re.search(r"[fghF]'*\(", latex(said.row)):
        return set()
    is_named = re.search(r"(inequality|identity) $", words)
    is_apart = not any(names & entry.assertion.symbols for entry in memory.entries if entry.owner in memory.local)
    return names if _QUOTED.search(words) or (is_named and is_apart) else set()


def let_for(said: Assertion, general: Assertion) -> str:
    """A definition that holds for all its indices and arguments can be written out wherever it is used."""
    head = said.head
    if not head or any(not _lower_bound(own) or own.subject not in COUNTERS for own in general.conditions):
        return ""
    own = [*head.parameters, *(node for row in index_rows(head.node) for node in row if node.is_name)]
    return as_let(said) if {node.stem for node in own} == {*general.general} else ""


def _lower_bound(bounds: Assertion) -> Assertion | None:
    """A recursion may be taken to go on for ever."""
    parts, signs = sides(bounds.row), [node for node in bounds.row if node.is_relation]
    if len(signs) == 2 and signs[0].is_sign("\\le", "<"):
        return relation((*parts[1], Node("sign", "\\ge" if signs[0].text == "\\le" else ">"), *parts[0]))
    if len(signs) != 1 or not signs[0].is_sign("\\ge", ">", "\\le", "<"):
        return None
    return bounds if signs[0].is_sign("\\ge", ">") == (latex(parts[0]) == bounds.subject) else None
