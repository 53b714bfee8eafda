"""One relation of a display, under its hypotheses, as a claim."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from ...errors import InputError
from ...formula.ambiguities import refuse_misleading_text
from ...formula.claim_reader import as_scalar
from ...formula.reader import scalar_chains
from ...formula.syntax import Node as Tree
from ...formula.syntax import parse
from ...terms.claim import AnyClaim, SortedClaim
from ...terms.term import Term
from ..syntax.nodes import Node, Row, has_relation, latex, letters, rows_within, sides, split, walk
from ..syntax.symbols import BACKWARD, BIG_OPERATORS, DEFINITION, FORWARD, IMPLICATIONS
from ..syntax.tokens import Token
from . import doubts
from .assembly import assembled
from .assumptions import Formula, Setting
from .chance import subscripts
from .comment_formulas import define, spliced
from .expression import FormulaReader
from .hints import hints
from .lexicon import LearntError, Lexicon
from .linear_algebra import DUAL, PRIMAL
from .links import Link
from .names import Names, Unknown, identity
from .reach import loose_letters, summands
from .reader_state import Reader
from .sorts import Sorts
from .statements import is_optimum, relation
from .usage import Usage, is_order
from .values import compared, free_names, made, named

T = TypeVar("T")
_ARITHMETIC = ("add", "product", "neg", "over", "pow")
_MAX_READINGS = 400  # Each one learns something of one letter at least.
_NORM_FACTS = (
    f"{DUAL}(u) >= 0 for all vector u",
    f"{PRIMAL}(u) >= 0 for all vector u",
    f"{PRIMAL}(u + v) <= {PRIMAL}(u) + {PRIMAL}(v) for all vector u, v",
    f"abs(dot(u, v)) <= {DUAL}(u)*{PRIMAL}(v) for all vector u, v",
)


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


class Context:
    """All the links of a display, since a letter means one thing throughout it."""

    def __init__(self, links: list[Link], names: Names, nearby: Sequence[Token] = ()) -> None:
        self.links, self.names, self.hints = links, names, hints(nearby)
        self.sides = list(dict.fromkeys(side for link in links for side in (link.lhs, link.rhs)))
        self.letters = frozenset[str]().union(*map(letters, self.sides))
        self._defining = {link.defined[0]: link for link in reversed(links) if link.defined}  # The first for each name.
        self._known: dict[object, tuple[Sorts, Lexicon]] = {}  # Most steps have the same hypotheses.

    def definitions(self, setting: Setting) -> list[Row]:
        """`A := ...` is a hypothesis of the display's other steps."""
        rows = [row for link in self.links if (row := _definition(link)) and self.is_definition(link, setting)]
        named = (clause.row for link in self.links for clause in link.clauses if clause.kind == "definition")
        return rows + [row for row in dict.fromkeys(named) if row[0].stem in self.letters]

    def is_definition(self, link: Link, setting: Setting) -> bool:
        """Any other link is a step, even if it is marked "def": so is one on a letter whose value is fixed already."""
        if not link.defined or not _definition(link):
            return link.defined is not None
        if self._defining[link.defined[0]] is not link:
            return False
        name = identity(link.defined[0][0])
        equated = [side for row in setting.comparisons + setting.standing for side in split(row, "=") if side != row]
        fixed = {identity(side[0]) for side in equated if len(side) == 1 and side[0].is_name and not side[0].sup}
        fixed.update(
            side.text for formula in setting.formulas if formula.tree.text == "==" for side in formula.tree.args
        )
        return name not in fixed and name not in setting.lets

    def read(self, setting: Setting, link: Link, job: Callable[[Reader], T]) -> T:
        """Does the job again for as long as it teaches something of the display's letters."""
        formulas = [*setting.formulas, *setting.lets.values(), *setting.facts]
        rows = [
            *setting.comparisons,
            *setting.standing,
            *(row for formula in formulas for row in formula.rows.values()),
        ]
        spelt = (" ".join(node.kind + node.text for node in formula.tree.walk()) for formula in formulas)
        key = (
            frozenset(setting.declared.items()),
            frozenset(setting.roles),
            *setting.integers,
            *setting.constants,
            *spelt,
            *rows,
        )
        is_new = key not in self._known
        if is_new:
            self._known[key] = self._survey(setting, formulas, rows)
        fresh = partial(self._reader, setting, *self._known[key], rows, link)
        if is_new:
            jobs = [
                *(partial(_statement, link=other) for other in self.links),
                *(partial(_hypothesis, row=row) for row in rows),
            ]
            jobs += [partial(spliced, formula=formula) for formula in setting.formulas]
            for early in jobs * 2:
                with suppress(InputError):
                    _until_settled(fresh, early)
        return _until_settled(fresh, job)

    def _survey(self, setting: Setting, formulas: list[Formula], rows: list[Row]) -> tuple[Sorts, Lexicon]:
        roles, trees = setting.roles, [formula.tree for formula in formulas]
        variables = {"gamma"} & self.letters
        refuse_misleading_text(
            [f.tree for f in setting.lets.values()],
            [f.tree for f in setting.formulas],
            {*roles, *(name.rstrip("_") for name in roles)},
            variables,
        )
        numbers = frozenset((*setting.integers, *setting.constants))
        stated = numbers.union(*map(partial(_shown_as_numbers, roles=roles), setting.formulas))
        lone = [
            (row, side[0])
            for row in rows
            if has_relation(row)
            for side in sides(row)
            if len(side) == 1 and side[0].is_name
        ]
        lone = [
            (row, node)
            for row, node in lone
            if not any(part.is_sign("\\in", "\\succ", "\\succeq", "\\prec", "\\preceq") for part in row)
        ]
        everything = self.sides + rows
        usage = Usage(roles, stated | {*setting.lets} | {identity(node) for _, node in lone}, everything, numbers)
        is_inequality = any(link.sign.text not in ("=", "\\ne", DEFINITION) for link in self.links)
        lexicon = Lexicon(dict(setting.declared), self.hints, everything, trees)
        usage.operands |= {
            node.text
            for tree in trees
            for part in tree.walk()
            if part.kind in _ARITHMETIC
            for node in part.args
            if node.kind == "name"
        }
        ordered = {identity(node) for row, node in lone if not any(part.is_sign("=", "\\ne") for part in row)}
        lexicon.numbers = {name for name in stated | ordered if name[0].islower()} | numbers
        lexicon.counters = set(setting.general) & {*"ijkst"} if any(map(_has_shifted_index, everything)) else set()
        return Sorts(usage, self.hints, everything, is_inequality, lexicon.stated | stated | {*setting.lets}), lexicon

    def _reader(self, setting: Setting, sorts: Sorts, lexicon: Lexicon, rows: list[Row], link: Link) -> Reader:
        reader, own = FormulaReader(sorts, lexicon, self.names, setting.constants), [link.lhs, link.rhs]
        equations = [
            row
            for row in setting.comparisons + setting.standing + self.definitions(setting)
            if len(split(row, "=")) > 1
        ]
        formulas = [formula for formula in setting.formulas if formula.tree.text == "=="]
        reader.equations = [
            *(frozenset(_free_letters(row)) for row in equations),
            *(formula.letters for formula in formulas),
        ]
        reader.equated = {identity(side[0]) for row in equations for side in sides(row) if len(side) == 1}
        reader.equated |= {
            name for formula in formulas if scalar_chains(formula.tree) for name in free_names(formula.tree)
        }
        reader.free_letters = frozenset[str]().union(
            *map(_free_letters, own + setting.comparisons), *(formula.letters for formula in setting.formulas)
        )
        reader.averages = subscripts(own + rows)
        reader.has_limits = any(node.is_sign(*BIG_OPERATORS) and node.sup for row in own + rows for node in walk(row))
        for name, formula in setting.lets.items():
            define(reader, name, formula, setting.heads.get(name))
        return reader


def _until_settled(fresh: Callable[[], Reader], job: Callable[[Reader], T]) -> T:
    for _ in range(_MAX_READINGS):
        with suppress(LearntError):
            return job(fresh())
    raise InputError("the display has too many undeclared vectors and sequences; declare them")


def _free_letters(row: Row) -> set[str]:
    return set[str]().union(*(loose_letters(part) for side in sides(row) if side for part in summands(side)))


def _has_shifted_index(row: Row) -> bool:
    return any(node.is_name and any(part.is_sign("+", "-") for part in node.sub[1:]) for node in walk(row))


def _shown_as_numbers(formula: Formula, roles: Mapping[str, str]) -> set[str]:
    names = {*free_names(formula.tree)}
    if (
        scalar_chains(formula.tree)
        and not formula.rows
        and all(roles.get(name, "real") in ("real", "random") for name in names)
    ):
        return names
    chains = [
        tree
        for tree in formula.tree.walk()
        if tree.kind == "chain" and "=" not in tree.text.replace("<=", "").replace(">=", "")
    ]
    return {side.text for chain in chains for side in chain.args if side.kind == "name"} & names - formula.rows.keys()


def read_step(link: Link, context: Context, setting: Setting) -> Reading:
    """`setting` gains the conditions that the display states for this link."""
    offered = setting.obey(link, context.letters, context.definitions(setting))
    if link.sign.text in FORWARD | BACKWARD:
        premises = [*link.premises, link.lhs if link.sign.text in FORWARD else link.rhs]
        if not all(map(has_relation, premises)):
            raise InputError(f"what {link.sign.text} starts from is not read; use `by` or `skip`")
        setting.comparisons += premises

    for other in (other for other in context.links if other is not link and other.defined and not _definition(other)):
        if other.defined and other.defined[0][0].stem in letters(link.lhs + link.rhs):
            setting.unread.append(f"the definition of {latex(other.defined[0])}")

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


def _statement(reader: Reader, link: Link) -> Tree:
    sign = replace(link.sign, text="=") if link.sign.text == DEFINITION else link.sign
    if sign.text not in IMPLICATIONS:
        return relation(reader, link.lhs, sign, link.rhs)
    if sign.has_scripts or not (has_relation(link.lhs) and has_relation(link.rhs)):
        raise InputError(f"{sign.text} is read only between relations; use `by` or `skip`")
    if sign.text in FORWARD | BACKWARD:
        return reader.statement(link.rhs if sign.text in FORWARD else link.lhs)
    return made("iff", reader.statement(link.lhs), reader.statement(link.rhs))


def _hypothesis(reader: Reader, row: Row) -> Tree:
    return reader.statement(row) if has_relation(row) else reader.term(row).tree


def _claimed(reader: Reader, link: Link) -> Tree:
    reader.is_claiming = True
    statement = _statement(reader, link)
    reader.is_claiming = False
    for clause in (clause for clause in link.clauses if clause.kind == "chance"):
        if any(declared.words & {"random", "event"} for declared in reader.symbols.values()):
            statement = compared(made("bracket", named("P"), statement), ">=", reader.real(clause.row))
        else:
            reader.doubts["chance"] = "it is claimed only with some probability, and nothing in it is declared random"
    return statement


def _reading(link: Link, reader: Reader, setting: Setting, offered: list[Row], definitions: list[Row]) -> Reading:
    statement, unread = _claimed(reader, link), list(setting.unread)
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
    given += [
        parse(text) for text in _NORM_FACTS if all(name in reader.symbols for name in (DUAL, PRIMAL) if name in text)
    ]
    whole = assembled(reader, [statement], given, setting.integers, facts)
    claim = whole if facts else as_scalar(whole) or whole
    free = whole.symbols.keys() | {name for fact in whole.steps for name in fact.free}
    doubts.refuse_constants_for_letters(reader, setting, whole)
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


def _definition(link: Link) -> Row | None:
    name, value = link.defined or ((), ())
    return (*name, Node("sign", "="), *value) if len(name) == 1 and name[0].is_name and not name[0].sup else None
