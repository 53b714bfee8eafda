"""The induction hypothesis, where a proof only says that its claim holds for some value."""

import re
from dataclasses import replace

from ..syntax.nodes import Node, Row, has_relation, latex, letters, sides, walk
from .assertions import Assertion, gap, relation
from .moods import Parse
from .notation import is_plain, row_of
from .stages import Records, Stage

_HOLDS = re.compile(
    r"\b(assume|suppose|assuming)\b[^§;]*\b(holds?|true|valid|correct|satisfied)\b (for|at|up to|until"
    r"|when) [^§;,]{0,30}§",
    re.IGNORECASE,
)


def induction_hypothesis(parse: Parse, stage: Stage, records: Records) -> list[Assertion]:
    match = _HOLDS.search(parse.text) if stage.kind == "proof" else None
    formula = parse.sentence.formulas.get(match.end() - 1) if match else None
    if not match or not formula or formula.display:
        return []
    cited = [label for at, own in parse.sentence.references.items() if at < match.end() for label in own]
    results = [result for label in cited if (result := records.result(label))]
    claims = [entry.assertion for result in results for entry in result.conclusions] or stage.goals[-1:]
    content = formula.content
    stated = content.assertions[-1].row if content.assertions else content.subjects[0] if content.subjects else ()
    value = _last_value(stated, is_for_all=bool(re.search(r"\b(all|every|any|each)\b", match[0])))
    is_partial = re.search(r"\b(first|second|third|last|parts?|pieces?)\b", match[0])
    found = [instance for claim in claims if not is_partial and value and (instance := _at(claim, value))]
    return found or [replace(gap(parse.sentence.quoted(), stated), subject="")]


def _last_value(stated: Row, is_for_all: bool) -> Row:
    """Of "for $t - 1$", "for $t = k$", "for some $t \\ge 1$" or "for all $s < t$"."""
    if not has_relation(stated):
        return stated
    sign, parts = [node for node in stated if node.is_relation][-1], sides(stated)
    if sign.is_sign("=") or (is_for_all and sign.is_sign("\\le")):
        return parts[-1]
    if is_for_all:
        return (*parts[-1], *row_of("- 1")) if sign.is_sign("<") else ()
    return parts[0] if len(parts) == 2 else ()


def _at(claim: Assertion, value: Row) -> Assertion | None:
    if claim.form != "relation" or not claim.row or not letters(value):
        return None
    counters = relation(claim.row).indices
    counters = counters & letters(value) or counters
    if len(counters) != 1 or any(own.subject not in counters for own in claim.conditions):
        return None
    [counter] = counters
    if f"{counter}+1" in latex(tuple(node for node in walk(claim.row) if node.is_name)) and len(value) == 1:
        return None  # The step to be made is often the same formula.
    return relation(_with_value(claim.row, counter, value)).for_all({*claim.general} - counters)


def _with_value(row: Row, name: str, value: Row, is_script: bool = False) -> Row:
    found: list[Node] = []
    for node in row:
        if node.kind == "letter" and node.stem == name and is_plain(replace(node, sup=())):
            is_alone = len(row) == 1 and is_script
            found += (
                value
                if is_alone
                else [replace(value[0] if len(value) == 1 else Node("bracket", "(", (value,), ")"), sup=node.sup)]
            )
            continue
        rows = tuple(_with_value(part, name, value, is_script) for part in node.rows)
        sub, sup = (_with_value(part, name, value, is_script=True) for part in (node.sub, node.sup))
        found.append(replace(node, rows=rows, sub=sub, sup=sup))
    return tuple(found)
