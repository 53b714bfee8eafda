"""One relation of a display, under its hypotheses, as a claim about real numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ...errors import InputError
from ...formula.claim_reader import make_claim
from ...formula.reader import check_relation, check_term
from ...terms.claim import Claim, free_names
from ...terms.relation import Relation
from ...terms.term import PI, E, Term, add, all_subterms, call, has_minus_sign, neg
from ..syntax.nodes import Node, Row, latex, letters, rows_within, sides, split, walk
from ..syntax.rows import finished
from ..syntax.symbols import DEFINITION, RELATIONS
from ..syntax.tokens import Token
from .assumptions import Setting
from .expression import ScalarReader
from .functions import ORDER, without_orders
from .hints import hints
from .links import Link
from .names import Names, Scalar, family, identity, plain_name
from .reader_state import Reader
from .sorts import Sorts
from .usage import Usage, is_order

_INDICES = frozenset("ijknst")


@dataclass(frozen=True)
class Aside:
    """A relation that stands beside a step as a reason for it, or as what may be a second conclusion."""

    latex: str
    claim: Claim
    is_general: bool  # It has letters of its own, as when a known inequality is quoted.


@dataclass(frozen=True)
class Reading:
    claim: Claim  # Its hypotheses end with what is known of the scalars.
    scalars: tuple[Scalar, ...]  # With any of these, a counterexample refutes nothing.
    declared: tuple[str, ...]  # The constants that the author declared, as against those of \\lesssim.
    indices: frozenset[str]  # The letters in its symbols' subscripts.
    unread: tuple[str, ...]  # Conditions that were left out.
    has_order: bool  # It has O(...).
    is_stronger: bool  # The claim implies the step, and may say more.
    has_odd_root: bool
    asides: tuple[Aside, ...]
    lets: Mapping[str, Term]
    rival: "Reading | None" = None  # With each E[X]^2 read as E[X^2].

    @property
    def possible_conditions(self) -> list[str]:
        """What the author may assume, and the claim does not."""
        own = (aside for aside in self.asides if not aside.is_general)
        return [*self.unread, *(aside.latex for aside in own if not {*aside.claim.statement} <= {*self.claim.given})]


class Context:
    """All the links of a display, since a letter means one thing throughout it."""

    def __init__(self, links: list[Link], names: Names, nearby: Sequence[Token] = ()) -> None:
        self.links, self.names, self.hints = links, names, hints(nearby)
        self.sides = list(dict.fromkeys(side for link in links for side in (link.lhs, link.rhs)))
        self.letters = frozenset[str]().union(*map(letters, self.sides))
        self._defining = {link.defined[0]: link for link in reversed(links) if link.defined}  # The first for each name.
        self._sorts: dict[object, Sorts] = {}  # Most steps have the same hypotheses.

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
        fixed.update(side.name for relation in setting.given if relation.op == "==" for side in relation.sides)
        return name not in fixed and name not in setting.lets

    def reader(self, setting: Setting, takes_powers_inside: bool) -> Reader:
        hypotheses = setting.comparisons + setting.standing
        compared = {
            identity(side[0]) for row in hypotheses for side in sides(row) if len(side) == 1 and side[0].is_name
        }
        stated = frozenset[str]().union(setting.integers, setting.constants, setting.lets, free_names(setting.given))
        compared |= stated
        rows = hypotheses + [row for row in setting.lets.values() if isinstance(row, tuple)]
        numbers = frozenset((*setting.integers, *setting.constants))
        key = (frozenset(setting.roles.items()), frozenset(compared), stated, numbers, *rows)
        if key not in self._sorts:
            usage = Usage(setting.roles, compared, self.sides + rows, numbers)
            is_inequality = any(link.sign.text not in ("=", "\\ne", DEFINITION) for link in self.links)
            self._sorts[key] = Sorts(usage, self.hints, self.sides + rows, is_inequality, stated)
        reader = ScalarReader(self._sorts[key], self.names, setting.constants)
        reader.takes_powers_inside = takes_powers_inside
        reader.equations += [letters(row) for row in hypotheses + self.definitions(setting) if len(split(row, "=")) > 1]
        reader.equations += [frozenset(name.split("_")[0] for name in r.free) for r in setting.given if r.op == "=="]
        for name, row in setting.lets.items():
            reader.let(name, row)
        return reader


def read_step(link: Link, context: Context, setting: Setting) -> Reading:
    """`setting` gains the conditions that the display states for this link."""
    offered = setting.obey(link, context.letters, context.definitions(setting))
    reader = context.reader(setting, takes_powers_inside=False)
    reading = _reading(link, reader, setting, offered, context.definitions(setting))
    if not reader.has_power_of_mean:
        return reading
    reader = context.reader(setting, takes_powers_inside=True)
    return replace(reading, rival=_reading(link, reader, setting, offered, context.definitions(setting)))


def read_formula_alone(link: Link, context: Context, setting: Setting) -> Reading | None:
    """The link without what stands beside it, if that much can be read. It is no reading of the step."""
    try:
        return read_step(replace(link, clauses=[]), context, setting)
    except InputError:
        return None


def _reading(link: Link, reader: Reader, setting: Setting, offered: list[Row], definitions: list[Row]) -> Reading:
    sign = replace(link.sign, text="=") if link.sign.text == DEFINITION else link.sign
    statement = _relations(reader, link.lhs, sign, link.rhs)
    own = [relation.substitute(reader.lets) for relation in setting.given]
    own += [relation for row in setting.comparisons for relation in _hypothesis(reader, row)]
    background = setting.standing + definitions
    given = own + _bearing(reader, background, statement, own)
    _check_numbers(setting, statement, given)
    free = {name for relation in statement + given for name in relation.free}
    scalars = [reader.scalars[name] for name in sorted(free & set(reader.scalars))] + _sequence_terms(reader, free)
    unread = setting.unread + _for_every_index(reader, statement, given)
    declared = tuple(name for name in setting.constants if name in free)
    _check_constants(setting, reader, free)
    claim = make_claim(
        statement,
        dict.fromkeys(given + [fact for scalar in scalars for fact in scalar.facts]),
        setting.integers | {scalar.name for scalar in scalars if scalar.whole},
        [f"{name}({','.join(p for p in setting.constants[name] if p in free)})" for name in declared],
    )
    indexed = [row[0] for name, row in reader.spellings.items() if name in free and plain_name(row[0]) == name]
    indices = frozenset[str]().union(*(letters(node.sub) for node in indexed))
    hidden = indices & {p for name in declared for p in setting.constants[name]}
    unread += [f"the dependence of a constant on the subscript {name}" for name in sorted(hidden)]
    has_order = any(_has_order(side) for side in (link.lhs, link.rhs))
    is_stronger = _has_order(link.lhs) and link.sign.text != "="
    return Reading(
        claim=claim,
        scalars=tuple(scalars),
        declared=declared,
        indices=indices,
        unread=tuple(unread),
        has_order=has_order,
        is_stronger=is_stronger,
        has_odd_root=reader.has_odd_root,
        asides=tuple(_aside(reader, row, claim, background) for row in offered),
        lets=reader.lets,
    )


def _aside(reader: Reader, row: Row, step: Claim, background: list[Row]) -> Aside:
    try:
        relations = _hypothesis(reader, row)
    except InputError as error:
        raise InputError(f"in the remark {latex(row)}: {error.cause}") from None
    given = [*step.given, *_bearing(reader, background, relations, list(step.given))]
    free = free_names(relations)
    facts = [fact for name in sorted(free & set(reader.scalars)) for fact in reader.scalars[name].facts]
    claim = make_claim(relations, dict.fromkeys(given + facts), step.integers, ())
    return Aside(latex(row), claim, not free <= set(step.variables))


def _bearing(reader: Reader, rows: list[Row], statement: list[Relation], given: list[Relation]) -> list[Relation]:
    """The hypotheses among `rows` that share a letter with the step, directly or through other hypotheses."""

    def mentioned(relation: Relation) -> set[str]:
        return reader.dependence(relation.lhs) | reader.dependence(relation.rhs)

    reached, found = set().union(*map(mentioned, statement)), []
    pending = [(letters(row), row) for row in rows] + [(frozenset(mentioned(relation)), ()) for relation in given]
    while near := [entry for entry in pending if entry[0] & reached]:
        pending = [entry for entry in pending if not entry[0] & reached]
        reached = reached.union(*(names for names, _ in near))
        found += [relation for _, row in near for relation in _hypothesis(reader, row)]
    return found


def _check_numbers(setting: Setting, statement: list[Relation], given: list[Relation]) -> None:
    """In `0 < e < 1` the author means a letter, and formula syntax has no letter of that name."""
    stated = {name for relation in statement for name in relation.free}
    for relation in given:
        for number, spellings in ((E, ("E", "e")), (PI, ("pi",))):
            is_letter = relation in setting.given and any(f"{name}_" in stated for name in spellings)
            if (is_letter and number in all_subterms(*relation.sides)) or (
                not relation.free and number in relation.sides
            ):
                name = next((name for name in spellings if f"{name}_" in stated), spellings[-1])
                raise InputError(
                    f"in the hypothesis {relation}, {name} is read as the constant; "
                    f"for a letter, declare `real {name}` and write the hypothesis between dollars"
                )


def _for_every_index(reader: Reader, statement: list[Relation], given: list[Relation]) -> list[str]:
    """A hypothesis on `x_i` is likely meant for `x_1` too."""
    stated, assumed = ({name for relation in part for name in relation.free} for part in (statement, given))
    bare = {family(node) for name, node in reader.indexed.items() if name in stated - assumed}
    general = (name.rpartition("_") for name in sorted(assumed))
    return [f"the hypothesis on {stem}_{i}, for every {i}," for stem, _, i in general if stem in bare and i in _INDICES]


def _check_constants(setting: Setting, reader: Reader, free: set[str]) -> None:
    """`constant C` over a display with only `C_\\alpha` would leave that one a variable."""
    for name in setting.constants.keys() - reader.usage.operands - free:
        if near := sorted(other for other in free - setting.constants.keys() if other.startswith(f"{name}_")):
            raise InputError(f"the constant {name} is not in the display; did you mean `constant {near[0]}`?")


def _has_order(row: Row) -> bool:
    return any(is_order(part, i) for part in rows_within(row) for i in range(len(part)))


def _definition(link: Link) -> Row | None:
    name, value = link.defined or ((), ())
    return (*name, Node("sign", "="), *value) if len(name) == 1 and name[0].is_name and not name[0].sup else None


def _hypothesis(reader: Reader, row: Row) -> list[Relation]:
    parts, signs = [finished(side) for side in sides(row)], [node for node in row if node.is_relation]
    return [found for link in zip(parts, signs, parts[1:], strict=False) for found in _relations(reader, *link)]


def _relations(reader: Reader, lhs: Row, sign: Node, rhs: Row) -> list[Relation]:
    if sign.has_scripts or sign.text not in (*RELATIONS, "\\asymp"):
        raise InputError(f"{latex((sign,))} states no bound that can be checked; use `by` or `skip` on this step")
    left, right = reader.term(lhs), reader.term(rhs)
    operators = [RELATIONS[sign.text]] if sign.text in RELATIONS else ["<~", ">~"]
    relations = [found for op in operators for found in _bounded_by_orders(left, op, right)]
    if any(part.op == ORDER for relation in relations for part in all_subterms(relation.lhs, relation.rhs)):
        raise InputError("O(...) is read only as a summand on the right of =, \\le, \\ge or \\lesssim")
    return [check_relation(relation) for relation in relations]


def _bounded_by_orders(left: Term, op: str, right: Term) -> list[Relation]:
    """`f = h + O(g)` is `|f - h| <~ g`. An O(...) on the left must be absorbed by the one on the right."""
    (own, absorbed), (main, sizes) = without_orders(left), without_orders(right)
    if absorbed and not sizes and op == "<~":
        return [Relation(part, op, right) for part in (add(*own), *(call("abs", size) for size in absorbed))]
    if not sizes or op not in ("==", "<=", ">=", "<~"):
        return [Relation(left, op, right)]
    if op == ">=" and not main and not has_minus_sign(right):
        raise InputError("O(...) alone is no lower bound; write \\gtrsim")
    size, gap = add(*sizes), add(*own, *([neg(add(*main))] if main else []))
    relations = [Relation(call("abs", part), "<~", size) for part in absorbed]
    if op == "<~":
        return [Relation(add(*own), op, add(*main, size)), *relations]
    excess = call("abs", gap) if op == "==" else gap if op == "<=" else neg(gap)
    return [Relation(excess, "<~", size), *relations] if own or main or not absorbed else relations


def _sequence_terms(reader: Reader, free: set[str]) -> list[Scalar]:
    """`x_n` is not independent of `x_1` when n is a variable of the claim."""
    nodes = {name: node for name, node in reader.indexed.items() if name in free}
    families = [family(node) for node in nodes.values()]
    return [
        Scalar(name, latex((replace(node, sup=()),)), letters((node,)))
        for name, node in sorted(nodes.items())
        if families.count(family(node)) > 1
        and any(part.kind == "letter" and identity(part) in free for part in walk(node.sub))
    ]


def plain_term(row: Row) -> Term:
    """A formula in real letters alone."""
    reader = ScalarReader(Sorts(Usage({}, (), [row]), {}, [row], is_inequality=True), Names(), {})
    term = check_term(reader.term(row))
    if reader.scalars or any(part.op == ORDER for part in all_subterms(term)):
        raise InputError(f"{latex(row)} is not a formula in real letters")
    return term
