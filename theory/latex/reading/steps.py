"""One relation of a display, under its hypotheses, as a claim."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

from ...errors import InputError
from ...formula.claim_reader import as_scalar
from ...formula.declarations import Glossary
from ...formula.oversights import refuse_oversights_in_comments
from ...formula.reader import scalar_chains
from ...formula.syntax import Node as Tree
from ...formula.syntax import parse
from ...terms.claim import AnyClaim, SortedClaim
from ...terms.term import Term
from ..syntax.nodes import Row, has_relation, latex, letters, rows_within, sides
from ..syntax.symbols import BACKWARD, FORWARD
from . import doubts
from .assembly import assembled
from .assumptions import Formula, Setting
from .comment_formulas import spliced
from .links import Link
from .names import Unknown, identity
from .norms import DUAL, PRIMAL
from .reader_state import Reader
from .statements import is_optimum
from .surroundings import Context, definition_of, statement_of
from .usage import is_order
from .values import compared, free_names, made, named

_NORM_FACTS = (
    f"{DUAL}(u) >= 0 for all vector u",
    f"{PRIMAL}(u) >= 0 for all vector u",
    f"{PRIMAL}(u + v) <= {PRIMAL}(u) + {PRIMAL}(v) for all vector u, v",
    f"abs(dot(u, v)) <= {DUAL}(u)*{PRIMAL}(v) for all vector u, v",
)
_SCALINGS = tuple(f"{name}(c*u) == abs(c)*{name}(u) for all vector u for all real c" for name in (PRIMAL, DUAL))


@dataclass(frozen=True)
class Aside:
    """A relation that stands beside a step as a reason for it, or as what may be a second conclusion."""

    latex: str
    claim: AnyClaim
    is_general: bool  # It has letters of its own, as when a known inequality is quoted.


@dataclass(frozen=True)
class Reading:
    claim: AnyClaim  # Its hypotheses end with what is known of the unknown terms.
    unknowns: tuple[Unknown, ...]  # With any of these, a counterexample refutes nothing.
    doubts: tuple[str, ...]  # Nor does it with any of these.
    declared: tuple[str, ...]  # The constants that the author declared, as against those of \\lesssim.
    indices: frozenset[str]  # The letters in its symbols' subscripts.
    unread: tuple[str, ...]  # Conditions that were left out.
    has_order: bool  # It has O(...).
    is_stronger: bool  # The claim implies the step, and may say more.
    has_odd_root: bool
    asides: tuple[Aside, ...]
    lets: Mapping[str, str]  # As each is written.
    general: frozenset[str]  # The letters for all values of which it is stated.
    others: tuple[Term, ...] = ()  # The setting's `facts`, sorted along with it.
    rival: "Reading | None" = None  # What the author may mean instead. A proof must cover that too.
    ambiguity: str = ""  # If there is any, so must a counterexample.

    @property
    def possible_conditions(self) -> list[str]:
        """What the author may assume, and the claim does not."""
        own = (aside for aside in self.asides if not aside.is_general)
        assumed = {*map(str, self.claim.given)}
        return [*self.unread, *(aside.latex for aside in own if not {*map(str, aside.claim.statement)} <= assumed)]


def own_conditions(link: Link, context: Context, setting: Setting) -> list[Row]:
    """`setting` gains the conditions that the display states for this link. Returns the reasons that it offers."""
    offered = setting.obey(link, context.letters, context.definitions(setting), context.guessing)
    if link.sign.text in FORWARD | BACKWARD:
        premises = [*link.premises, link.lhs if link.sign.text in FORWARD else link.rhs]
        if context.guessing:
            setting.unread += [latex(row) for row in premises if not has_relation(row)]
            premises = [*filter(has_relation, premises)]
        elif not all(map(has_relation, premises)):
            raise InputError(f"what {link.sign.text} starts from is not read; use `by` or `skip`")
        setting.comparisons += premises

    for other in (other for other in context.links if other is not link and other.defined and not definition_of(other)):
        if other.defined and other.defined[0][0].stem in letters(link.lhs + link.rhs):
            setting.unread.append(f"the definition of {latex(other.defined[0])}")
    return offered


def norm_facts(reader: Reader) -> list[Tree]:
    """What holds of any norm and its dual, if the step has those."""
    texts = (*_NORM_FACTS, *_SCALINGS) if reader.guessing else _NORM_FACTS
    return [parse(text) for text in texts if all(name in reader.symbols for name in (DUAL, PRIMAL) if name in text)]


def read_step(link: Link, context: Context, setting: Setting) -> Reading:
    """`setting` gains the conditions that the display states for this link."""
    offered = own_conditions(link, context, setting)

    def job(reader: Reader, first: Reader | None = None) -> tuple[Reading, Reader]:
        reader.takes_second_reading, reader.has_unknown_norm = first is not None, bool(first and first.has_unknown_norm)
        return _reading(link, reader, setting, offered, context.definitions(setting)), reader

    reading, reader = context.read(setting, link, job)
    if not reader.ambiguity and not reader.has_unknown_norm:
        return reading
    return replace(
        reading, rival=context.read(setting, link, partial(job, first=reader))[0], ambiguity=reader.ambiguity
    )


def read_formula_alone(link: Link, context: Context, setting: Setting) -> Reading | None:
    """The link without what stands beside it, if that much can be read. It is no reading of the step."""
    try:
        return read_step(replace(link, clauses=[]), context, setting)
    except InputError:
        return None


def claimed(reader: Reader, link: Link) -> Tree:
    reader.is_claiming = True
    statement = statement_of(reader, link)
    reader.is_claiming = False
    for clause in (clause for clause in link.clauses if clause.kind == "chance"):
        if reader.guessing:  # It mostly follows, outcome by outcome, from what holds with that probability.
            reader.doubts["chance"] = "it is claimed only with some probability"
        elif any(declared.words & {"random", "event"} for declared in reader.symbols.values()):
            statement = compared(made("bracket", named("P"), statement), ">=", reader.real(clause.row))
        else:
            reader.doubts["chance"] = "it is claimed only with some probability, and nothing in it is declared random"
    return statement


def _reading(link: Link, reader: Reader, setting: Setting, offered: list[Row], definitions: list[Row]) -> Reading:
    statement, unread = claimed(reader, link), list(setting.unread)
    is_kept = [not formula.is_standing or bool(scalar_chains(formula.tree)) for formula in setting.formulas]
    own = [spliced(reader, formula) for formula, kept in zip(setting.formulas, is_kept, strict=True) if kept]
    written = [reader.statement(row) for row in setting.comparisons]
    for row in setting.memberships:
        members = sides(row)[1]
        if is_optimum(members) or (
            len(members) == 1 and reader.lexicon.is_declared(identity(reader.lexicon.as_declared(members[0])), "set")
        ):
            own.append(reader.statement(row))
        else:
            unread.append(latex(row))
    background = [
        *setting.standing,
        *definitions,
        *(f for f, kept in zip(setting.formulas, is_kept, strict=True) if not kept),
    ]
    facts = [spliced(reader, formula) for formula in setting.facts]
    bearing = _bearing(reader, background, [statement, *facts], own + written)
    given = own + written + [tree for _, tree in bearing]
    given += norm_facts(reader)
    whole = assembled(reader, [statement], given, setting.integers, facts)
    claim = whole if facts else as_scalar(whole) or whole
    free = whole.symbols.keys() | {name for fact in whole.steps for name in fact.free}
    doubts.refuse_constants_for_letters(reader, setting, whole)
    refuse_oversights_in_comments(whole, Glossary(setting.declared), [formula.tree for formula in setting.formulas])
    declared = tuple(name for name in setting.constants if name in free)
    indices = frozenset[str]().union(*(letters(node.sub) for name, node in reader.indexed.items() if name in free))
    hidden = indices & {p for name in declared for p in setting.constants[name]}
    unread += [f"the dependence of a constant on the subscript {name}" for name in sorted(hidden)]
    loose = written + facts + [tree for source, tree in bearing if isinstance(source, tuple)]
    return Reading(
        claim=replace(claim, steps=()) if isinstance(claim, SortedClaim) else claim,
        unknowns=tuple(unknown for name, unknown in reader.unknowns.items() if name in free),
        doubts=(*reader.doubts.values(), *doubts.about(reader, whole, statement, loose)),
        declared=declared,
        indices=indices,
        unread=tuple(unread),
        has_order=any(map(_has_order, (link.lhs, link.rhs))),
        is_stronger=_has_order(link.lhs) and link.sign.text != "=",
        has_odd_root=reader.has_odd_root,
        asides=tuple(_aside(reader, row, setting, given, background, whole) for row in offered),
        lets={name: text for name, (text, _) in reader.let_texts.items()},
        general=frozenset(setting.general),
        others=whole.steps,
    )


def _aside(
    reader: Reader, row: Row, setting: Setting, given: list[Tree], background: list[Row | Formula], step: SortedClaim
) -> Aside:
    try:
        statement = reader.statement(row)
        more = [tree for _, tree in _bearing(reader, background, [statement], given)]
        claim = assembled(reader, [statement], given + more, setting.integers | step.integers, has_constants=False)
    except InputError as error:
        raise InputError(f"in the remark {latex(row)}: {error.cause}") from None
    free = frozenset[str]().union(*(part.free for part in claim.statement)) - claim.sizes
    return Aside(latex(row), as_scalar(claim) or claim, not free <= set(step.variables))


def _bearing(
    reader: Reader, background: list[Row | Formula], statement: list[Tree], given: list[Tree]
) -> list[tuple[Row | Formula, Tree]]:
    """The hypotheses of the background that share a letter with the step, directly or through other hypotheses."""

    def mentioned(tree: Tree) -> frozenset[str]:
        names = {*free_names(tree)}
        scripts = (letters(reader.indexed[name].sub) for name in names & reader.indexed.keys())
        inner = (reader.unknowns[name].letters for name in names & reader.unknowns.keys())
        defined = (reader.let_texts[name][1] for name in names & reader.definitions.keys())
        return Formula(tree).letters.union(*scripts, *inner, *defined)

    reached, found = frozenset[str]().union(*map(mentioned, statement)), list[tuple[Row | Formula, Tree]]()
    pending: list[tuple[frozenset[str], Row | Formula | None]] = [(mentioned(tree), None) for tree in given]
    pending += [(item.letters if isinstance(item, Formula) else reader.letters_of(item), item) for item in background]
    while near := [entry for entry in pending if entry[0] & reached]:
        pending = [entry for entry in pending if not entry[0] & reached]
        reached = reached.union(*(names for names, _ in near))
        sources = [item for _, item in near if item]
        found += [
            (item, spliced(reader, item) if isinstance(item, Formula) else reader.statement(item)) for item in sources
        ]
    return found


def _has_order(row: Row) -> bool:
    return any(is_order(part, i) for part in rows_within(row) for i in range(len(part)))
