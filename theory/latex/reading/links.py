"""The relations of a display, each with all that bears on it, and the audit that nothing else is on the page."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise, takewhile

from ...errors import InputError
from ..syntax.cleaning import Annotation, cleaned
from ..syntax.layout_grammar import laid_out
from ..syntax.mending import UNREADABLE, mended
from ..syntax.nodes import Node, Row, has_label, has_relation, latex, letters, sides, split, walk
from ..syntax.rows import GAPS, finished, is_label, is_layout, is_punctuation, ungrouped
from ..syntax.symbols import BACKWARD, DEFINITION, FORWARD, IMPLICATIONS
from ..syntax.tokens import Token, spelling
from .annotations import annotation_clauses, starts_a_case
from .arrows import is_derived
from .chains import Chain, Splitter
from .clauses import Clause
from .names import identity

MAX_STEPS = 300


@dataclass
class Link:
    lhs: Row
    sign: Node
    rhs: Row
    clauses: list[Clause] = field(default_factory=list)
    premises: list[Row] = field(default_factory=list)  # In a run of implications, those before its left side.
    is_by_definition: bool = False  # Its sign is labelled so.
    is_consequence: bool = False  # An arrow leads to its run of relations from the run before.
    stands_at: Node | None = None  # For an arrow that leads to several relations, the sign of this link's.

    @cached_property
    def defined(self) -> tuple[Row, Row] | None:
        """What a definition introduces, and its value."""
        if self.sign.text != DEFINITION or any(clause.kind == "refusal" for clause in self.clauses):
            return None
        return next((pair for pair in ((self.lhs, self.rhs), (self.rhs, self.lhs)) if _introduces(*pair)), None)


@dataclass(frozen=True)
class Contents:
    links: list[Link]
    labels: dict[str, list[int]]  # The links that each label names, by position.


def contents(
    tokens: list[Token],
    before: Callable[[], Link | None] = lambda: None,
    guessing: bool = False,
    after_assertion: bool = False,
) -> Contents:
    """`before` gives the last link of the display before, for one that starts with a relation and so continues it.

    `after_assertion` says that this link holds outright, and so does what an opening arrow draws from it.
    """
    kept, annotations = cleaned(mended(tokens) if guessing else tokens)
    nodes = tuple(ungrouped(laid_out(kept)))
    lines, splitter = split(nodes, ["\\\\"]), Splitter(guessing)
    unlabelled = [tuple(node for node in line if not is_label(node)) for line in lines]
    for line, following in pairwise([*unlabelled, ()]):
        splitter.line(line, following)
    links = [
        link
        for chain in splitter.chains
        for link in (_guessed_links(chain, splitter.lines, after_assertion) if guessing else _links(chain))
    ]
    if links and not links[0].lhs and (last := before()):
        is_implied = links[0].sign.text in IMPLICATIONS and last.sign.text not in IMPLICATIONS
        for link in (links[0], *takewhile(lambda own: own.stands_at and not own.lhs, links[1:])):
            link.lhs = (*last.lhs, last.sign, *last.rhs) if is_implied else last.rhs
            link.clauses += [clause for clause in last.clauses if clause.kind not in ("reason", "chance")]
    if len(links) > MAX_STEPS:
        raise InputError(f"the display has more than {MAX_STEPS} relations; split it")
    if not links:
        return Contents([], {node.text[len("\\label{") : -1]: [] for node in nodes if is_label(node)})
    try:
        audit(splitter, nodes)
    except InputError as error:
        if not guessing:
            raise
        for link in links:
            link.clauses.append(Clause("doubt", text=error.cause.partition(" is part of")[0]))
    for link in (link for link in links if any(node.is_sign(UNREADABLE) for node in (*link.lhs, *link.rhs))):
        link.clauses.append(Clause("refusal", text="its brackets do not match, or it has a sign that is not read"))
    line_of = {id(node): n for n, line in enumerate(splitter.lines) for node in line}
    lines_of_links = [line_of[id(link.stands_at or link.sign)] for link in links]

    def on_line(n: int) -> list[Link]:
        """The steps of a line, or else the one that it is a part of."""
        own = [link for link, at in zip(links, lines_of_links, strict=True) if at == n]
        return own or [links[max(bisect_left(lines_of_links, n) - 1, 0)]]

    for n, local in enumerate(splitter.local):
        _attach(local, on_line(n), links, guessing)
    position = {id(token): i for i, token in enumerate(kept)}
    breaks = [position[id(node.token)] for node in nodes if node.is_sign("\\\\")]
    formula = tuple(node for chain in splitter.chains for node in chain.nodes)
    lingering: list[Clause] = []
    for annotation in annotations:
        own = _next_link(annotation, links, position) or on_line(bisect_left(breaks, annotation.position))
        if annotation.is_on_a_relation and "def" in spelling(annotation.content).lower():
            own[0].is_by_definition = True
        found = annotation_clauses(annotation, formula, guessing)
        if guessing and annotation.command.endswith("intertext") and _next_link(annotation, links, position):
            later = links[next(k for k, link in enumerate(links) if link is own[0]) :]
            lingering = _suppose(found, later, lingering, starts_a_case(annotation))
            _attach([clause for clause in found if clause.kind != "condition"], own, links, guessing)
        else:
            _attach(found, own, links, guessing)
    everything = list(range(len(links)))
    labels = {
        node.text[len("\\label{") : -1]: [k for k in everything if lines_of_links[k] == n]
        for n, line in enumerate(lines)
        for node in filter(is_label, line)
    }
    return Contents(links, {label: own if own and len(labels) > 1 else everything for label, own in labels.items()})


def audit(splitter: Splitter, nodes: Row) -> None:
    """Refuses the display unless each node is in a step, in a clause on a step, or only a gap or punctuation.

    This looks at what the splitter made, not at how, so no path through it can lose part of the page.
    """
    stated = [chain for chain in splitter.chains if has_relation(tuple(chain.nodes))]
    found = [clause for part in (*splitter.local, *(chain.clauses for chain in stated)) for clause in part]
    rows = [*(chain.nodes for chain in stated), *(clause.source for clause in found)]
    accounted = {id(node) for row in rows for node in row}
    for line in splitter.lines:
        lost = [n for i, n in enumerate(line) if not (id(n) in accounted or is_layout(n) or is_punctuation(line, i))]
        if lost:
            cause = f"{latex(tuple(lost))} is part of no relation, condition or remark; use `by` or `skip`"
            raise InputError(cause, lost[0].token.place)
    for node in nodes:
        if node.has_scripts and (is_label(node) or node.is_sign("\\\\", *GAPS)):
            raise InputError("a script stands on nothing; put it next to its letter", node.token.place)


def _links(chain: Chain) -> list[Link]:
    row = tuple(chain.nodes)
    if arrows := [i for i, node in enumerate(row) if node.is_sign(*IMPLICATIONS)]:
        parts = [finished(part) for part in split(row, IMPLICATIONS)]
        is_forward = all(row[i].text in FORWARD for i in arrows)
        return [
            Link(parts[k], row[i], parts[k + 1], chain.clauses_at(i), parts[:k] if is_forward else [])
            for k, i in enumerate(arrows)
        ]
    return _relations(chain, 0, len(row))


def _relations(chain: Chain, start: int, end: int) -> list[Link]:
    row = tuple(chain.nodes[start:end])
    signs, parts = [i for i, node in enumerate(row) if node.is_relation], [finished(side) for side in sides(row)]
    return [
        Link(lhs, row[i], rhs, chain.clauses_at(start + i))
        for lhs, i, rhs in zip(parts, signs, parts[1:], strict=False)
    ]


def _guessed_links(chain: Chain, lines: list[Row], after_assertion: bool) -> list[Link]:
    """Each relation after a forward arrow is a link. So are those before it, unless they are only supposed."""
    links, row = _links(chain), tuple(chain.nodes)
    arrows = [i for i, node in enumerate(row) if node.is_sign(*IMPLICATIONS)]
    if not arrows or any(row[i].text in BACKWARD for i in arrows):
        return links
    runs = [_relations(chain, start + 1, end) for start, end in pairwise([-1, *arrows, len(row)])]
    is_asserted = is_derived(row[: arrows[0]], row[arrows[0] + 1 :], lines) if arrows[0] else after_assertion
    is_forward = all(row[i].text in FORWARD for i in arrows)
    if not is_asserted or not (is_forward or any(run[1:] for run in runs)):
        return [own for link, run in zip(links, runs[1:], strict=True) for own in _one_by_one(link, run)]
    found = runs[0]
    for link, run in zip(links, runs[1:], strict=True):
        found += [replace(own, is_consequence=True) for own in run] or [link]
    return found


def _one_by_one(arrow: Link, run: list[Link]) -> list[Link]:
    """An implication for each relation of its consequence."""
    if len(run) < 2 or arrow.sign.text not in FORWARD:
        return [arrow]
    return [
        replace(
            arrow,
            sign=replace(arrow.sign, token=own.sign.token),
            rhs=(*own.lhs, own.sign, *own.rhs),
            clauses=own.clauses,
            stands_at=own.sign,
        )
        for own in run
    ]


def _next_link(annotation: Annotation, links: list[Link], position: dict[int, int]) -> list[Link]:
    if not (annotation.is_on_a_relation or annotation.command.endswith("intertext")):
        return []
    return [link for link in links if position.get(id(link.sign.token), -1) >= annotation.position][:1]


def _attach(found: list[Clause], own: list[Link], links: list[Link], guessing: bool) -> None:
    """What restricts one step may be meant for the others too, so no counterexample to those is trusted."""
    doubts = [Clause("doubt", text=latex(clause.row)) for clause in found if clause.kind == "condition"]
    shared = doubts + [
        clause for clause in found if clause.kind == "definition" or (clause.kind == "doubt" and not guessing)
    ]
    for link in links:
        link.clauses += found if any(link is other for other in own) else shared


def _suppose(found: list[Clause], later: list[Link], lingering: list[Clause], is_new_case: bool) -> list[Clause]:
    """A condition between the lines holds for the derivation that follows, and may hold until the next case.

    Returns the doubts that say so, with those that are `lingering` from earlier conditions.
    """
    conditions = [clause for clause in found if clause.kind == "condition"]
    doubts = [Clause("doubt", text=latex(clause.row)) for clause in conditions]
    is_drawn = True
    for before, link in zip([None, *later], later, strict=False):
        is_drawn &= before is None or link.lhs is before.rhs or link.is_consequence
        kept = [own for own in link.clauses if not (is_new_case and any(own is old for old in lingering))]
        link.clauses = kept + (conditions if is_drawn else doubts)
    return lingering + doubts


def _introduces(name: Row, value: Row) -> bool:
    """Whether `name` is a letter, a call such as `f(x)`, or a norm with a subscript, that `value` does not use."""
    if len(name) == 1 and name[0].is_bracket("\\lVert", "\\langle"):
        return bool(name[0].sub) and not any(node.sub == name[0].sub for node in walk(value))
    if not name or not name[0].is_name or (name[0].sup and not has_label(name[0])) or "\\mathbb" in name[0].marks:
        return False
    if identity(name[0]) in (("Gamma", "zeta") if name[1:] else ("e_", "pi_")):
        return False
    if not all(node.is_bracket("(", "[") and not node.sup for node in name[1:]):
        return False
    arguments = tuple(node for bracket in name[1:] for node in bracket.inside)
    if any(node.is_sign("+", "-") for node in arguments) and letters(arguments) <= letters(value) - {name[0].stem}:
        return False
    head = replace(name[0], sup=name[0].sup if has_label(name[0]) else ())
    uses = (node for node in walk(value + arguments) if node.is_name and identity(node) == identity(head))
    return not any(not has_label(head) or node.sup == head.sup for node in uses)
