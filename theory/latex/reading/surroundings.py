"""What the letters of a whole display stand for, and a reader that knows it."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TypeVar

from ...errors import InputError
from ...formula.ambiguities import refuse_misleading_text
from ...formula.reader import scalar_chains
from ...formula.syntax import Node as Tree
from ..syntax.nodes import Node, Row, has_relation, latex, letters, sides, split, walk
from ..syntax.symbols import BACKWARD, DEFINITION, FORWARD, IMPLICATIONS
from ..syntax.tokens import Token
from .assumptions import Formula, Setting
from .averages import subscripts
from .call_or_product import note_likely_calls
from .comment_formulas import define, spliced
from .expression import FormulaReader
from .hints import hints
from .lexicon import LearntError, Lexicon
from .links import Link
from .names import Names, identity, is_star
from .reach import free_letters
from .reader_state import Reader
from .sorts import Sorts
from .statements import relation
from .usage import Usage
from .values import free_names, made

T = TypeVar("T")
_ARITHMETIC = ("add", "product", "neg", "over", "pow")
_USUAL_RANGE = re.compile("1[dmnKNT]")
_NEAR = 3
_MAX_READINGS = 400  # Each one learns something of one letter at least.


class Context:
    """All the links of a display, since a letter means one thing throughout it."""

    def __init__(self, links: list[Link], names: Names, nearby: Sequence[Token] = (), guessing: bool = False) -> None:
        """With `guessing`, what is ambiguous gets its usual reading, where it would otherwise be refused."""
        self.links, self.names, self.hints, self.guessing = links, names, hints(nearby), guessing
        self.sides = list(dict.fromkeys(side for link in links for side in (link.lhs, link.rhs)))
        self.letters = frozenset[str]().union(*map(letters, self.sides))
        self._defining = {link.defined[0]: link for link in reversed(links) if link.defined}  # The first for each name.
        self._known: dict[object, tuple[Sorts, Lexicon]] = {}  # Most steps have the same hypotheses.

    def definitions(self, setting: Setting) -> list[Row]:
        """`A := ...` is a hypothesis of the display's other steps."""
        rows = [row for link in self.links if (row := definition_of(link)) and self.is_definition(link, setting)]
        named = (clause.row for link in self.links for clause in link.clauses if clause.kind == "definition")
        return rows + [row for row in dict.fromkeys(named) if row[0].stem in self.letters]

    def is_definition(self, link: Link, setting: Setting) -> bool:
        """Any other link is a step, even if it is marked "def": so is one on a letter whose value is fixed already."""
        if not link.defined or not definition_of(link):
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

    def neighbours(self, link: Link) -> list[Link]:
        """The other links that define something, or are near enough to show what its letters are."""
        at = next((k for k, other in enumerate(self.links) if other is link), 0)
        near = (other for k, other in enumerate(self.links) if abs(k - at) <= _NEAR or other.defined)
        return [other for other in near if other is not link]

    def with_links(self, links: list[Link]) -> "Context":
        other = Context(links, self.names, guessing=self.guessing)
        other.hints = self.hints
        return other

    def blank_reader(self, setting: Setting, link: Link) -> Reader:
        """One that has learnt nothing, and still lacks the `let`s."""
        formulas, rows = written_in(setting)
        return self._reader(setting, *self._survey(setting, formulas, rows), rows, link)

    def read(self, setting: Setting, link: Link, job: Callable[[Reader], T]) -> T:
        """Does the job again for as long as it teaches something of the display's letters."""
        formulas, rows = written_in(setting)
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
        blank = self._reader(setting, *self._known[key], rows, link)

        def fresh() -> Reader:
            reader = blank.forked(blank.lexicon)
            for name, formula in setting.lets.items():
                define(reader, name, formula, setting.heads.get(name))
            return reader

        if is_new:
            jobs = [
                *(partial(statement_of, link=other) for other in self.links),
                *(partial(_hypothesis, row=row) for row in rows),
            ]
            jobs += [partial(spliced, formula=formula) for formula in setting.formulas]
            for early in jobs * 2:
                with suppress(InputError):
                    until_settled(fresh, early)
        return until_settled(fresh, job)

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
        usage = Usage(
            roles, stated | {*setting.lets} | {identity(node) for _, node in lone}, everything, numbers, self.guessing
        )
        if self.guessing:
            note_likely_calls(usage, self.hints)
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
            for row in setting.comparisons + ([] if self.guessing else setting.standing) + self.definitions(setting)
            if len(split(row, "=")) > 1
        ]
        formulas = [formula for formula in setting.formulas if formula.tree.text == "=="]
        reader.equations = [
            *(frozenset(free_letters(row)) for row in equations),
            *(formula.letters for formula in formulas),
        ]
        reader.equated = {identity(side[0]) for row in equations for side in sides(row) if len(side) == 1}
        reader.equated |= {
            name for formula in formulas if scalar_chains(formula.tree) for name in free_names(formula.tree)
        }
        reader.free_letters = frozenset[str]().union(
            *map(free_letters, own + setting.comparisons), *(formula.letters for formula in setting.formulas)
        )
        reader.averages = subscripts(own + rows)
        reader.limits = _limits(own + rows)
        if self.guessing:  # Of the facts' ranges, only the usual ones are likely to be meant here too.
            is_usual = {
                letter: _USUAL_RANGE.fullmatch("".join(latex(a) + latex(b) for a, b in found))
                for letter, found in reader.limits.items()
            }
            reader.limits = {letter: found for letter, found in reader.limits.items() if is_usual[letter]}
            reader.limits |= _limits(self.sides) | _limits(own)
        reader.guessing, reader.at_hand = self.guessing, own
        if self.guessing and _has_a_norm_and_its_dual(link):
            reader.has_unknown_norm = reader.takes_second_reading = True
        return reader


def _has_a_norm_and_its_dual(link: Link) -> bool:
    """Then the step must hold for any norm. With only one of them, nothing is lost if that is Euclidean."""
    norms = (node for node in walk(link.lhs + link.rhs) if node.is_bracket("\\lVert"))
    return {"", "*"} <= {latex(node.sub) or ("*" if is_star(node.sup) else "") for node in norms}


def _limits(rows: list[Row]) -> dict[str, set[tuple[Row, Row]]]:
    found: dict[str, set[tuple[Row, Row]]] = {}
    for node in (node for row in rows for node in walk(row) if node.is_sign("\\sum", "\\prod") and node.sup):
        letter, *lower = split(node.sub, "=")
        found.setdefault(latex(letter), set()).update((row, node.sup) for row in lower)
    return found


def written_in(setting: Setting) -> tuple[list[Formula], list[Row]]:
    formulas = [*setting.formulas, *setting.lets.values(), *setting.facts]
    inside = (row for formula in formulas for row in formula.rows.values())
    return formulas, [*setting.comparisons, *setting.standing, *inside]


def until_settled(fresh: Callable[[], Reader], job: Callable[[Reader], T]) -> T:
    for _ in range(_MAX_READINGS):
        with suppress(LearntError):
            return job(fresh())
    raise InputError("the display has too many undeclared vectors and sequences; declare them")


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


def statement_of(reader: Reader, link: Link) -> Tree:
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


def definition_of(link: Link) -> Row | None:
    name, value = link.defined or ((), ())
    return (*name, Node("sign", "="), *value) if len(name) == 1 and name[0].is_name and not name[0].sup else None
