"""Finding sorts for the letters under which a step can be read, and as many as possible of the facts beside it."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ...errors import InputError
from ...formula.syntax import Node as Tree
from ..syntax.nodes import Node, Row, letters, walk
from .assembly import assembled
from .assumptions import Formula, Setting
from .call_or_product import never_called
from .comment_formulas import define
from .hints import key
from .lexicon import TERMS, LearntError, is_bare
from .linear_algebra import SCALARS, letter_of
from .links import Link
from .names import family, identity, is_star
from .reader_state import Reader
from .respelling import Respelling
from .steps import claimed, own_conditions
from .surroundings import Context, definition_of, statement_of, until_settled, written_in
from .usage import Role
from .values import Kind

OTHER_SORTS = "its letters are of other sorts than the step's"
_UNREADABLE = 100  # As many faults as a step has that cannot be read at all.
_MAX_PASSES = 5
_MAX_PINS = 3
_MAX_CHOICES = 24  # Of a letter and a kind, for each pin.
_COUNTERS = frozenset("ijkmndTN")
Job = Callable[[Reader], list[Tree]]
Pins = Mapping[str, Kind | None]  # The kind in a slot of the lexicon; or none, to set aside what is said of a name.


class Trees(NamedTuple):
    reader: Reader
    statement: Tree
    facts: dict[int, list[Tree]]
    causes: dict[int, str]  # Of each job that failed.


def _merged(settings: Iterable[Setting]) -> Setting:
    """Of two words on one name, the later counts."""
    whole = Setting()
    for setting in settings:
        for name, declared in setting.declared.items():
            whole.declare(name, declared)
        whole.integers |= setting.integers
        whole.constants |= setting.constants
        whole.indexed_above |= setting.indexed_above
        for name, formula in setting.lets.items():
            whole.lets.pop(name, None)  # So that it comes after those that it may rest on.
            whole.heads.pop(name, None)
            whole.lets[name] = formula
        whole.heads |= setting.heads
        whole.standing += setting.comparisons + setting.memberships
        whole.facts += setting.formulas
    return whole


def _respelt_link(link: Link, respelt: Callable[[Row], Row]) -> Link:
    clauses = [replace(clause, row=respelt(clause.row)) if clause.row else clause for clause in link.clauses]
    sides = {"lhs": respelt(link.lhs), "sign": respelt((link.sign,))[0], "rhs": respelt(link.rhs)}
    return replace(link, clauses=clauses, premises=[*map(respelt, link.premises)], **sides)


def _respelt_setting(setting: Setting, respelt: Callable[[Row], Row]) -> Setting:
    def formula(old: Formula) -> Formula:
        return replace(old, rows={name: respelt(row) for name, row in old.rows.items()})

    return replace(
        setting,
        comparisons=[*map(respelt, setting.comparisons)],
        memberships=[*map(respelt, setting.memberships)],
        formulas=[*map(formula, setting.formulas)],
        lets={name: formula(old) for name, old in setting.lets.items()},
    )


def _indices_beside_zero(rows: list[Row]) -> set[str]:
    terms = [node for row in rows for node in walk(row) if node.is_name and len(node.sub) == 1]
    from_zero = {family(node) for node in terms if node.sub[0].text == "0"}
    return {node.sub[0].stem for node in terms if family(node) in from_zero}


class Trial:
    """A step under the declarations of some items. The nearest item comes first."""

    def __init__(self, link: Link, context: Context, settings: Mapping[int, Setting]) -> None:
        near, whole = context.neighbours(link), _merged(reversed([*settings.values()]))
        rows = [*(side for own in (link, *near) for side in (own.lhs, own.rhs)), *written_in(whole)[1]]
        self.respelt = Respelling(rows, whole.roles, context.hints)
        self.link = _respelt_link(link, self.respelt)
        self.guesses = {**self.respelt.guesses}
        self.neighbours = [_respelt_link(other, self.respelt) for other in near]
        self.context = context.with_links([self.link, *self.neighbours])
        self.settings = {k: _respelt_setting(setting, self.respelt) for k, setting in settings.items()}
        self.setting = _merged(reversed([*self.settings.values()]))
        self.setting.indexed_above = set()  # They have been respelt, and their squares must stay squares.
        nodes = [node for own in self.context.links for node in walk(own.lhs + own.rhs) if node.is_name]
        averaged = {id(part) for node in nodes if node.text == "E" for part in node.parts}  # As in E_\sigma.
        bare = {identity(node) for node in nodes if is_bare(node) and id(node) not in averaged}
        indexed = {family(node) for node in nodes if not is_bare(node) and not is_star(node.sub)}
        self._forget_sequences(bare - indexed)
        self._forget_functions()
        self.offered = own_conditions(self.link, self.context, self.setting)
        definitions = (row for row in self.context.definitions(self.setting) if row != definition_of(self.link))
        stems = {node.stem for node in walk(self.link.lhs + self.link.rhs)}
        self.conditions = [*self.setting.comparisons, *self.setting.memberships]
        self.conditions += [row for row in definitions if row[0].stem in stems]
        self.blank = self.context.blank_reader(self.setting, self.link)
        self.blank.lexicon.indexed_only = indexed - bare - self.setting.lets.keys()
        self.blank.lexicon.may_be_zero = _indices_beside_zero(rows)
        self.unlearnt = self.blank.lexicon.copied()
        self.pinned: Pins = {}
        self.faults = _UNREADABLE

    def _forget_sequences(self, names: set[str]) -> None:
        """A letter that was a sequence earlier in the text is none now, if the display has it only without indices."""
        for name in names:
            if name in self.setting.heads and self.setting.heads[name].kind == "bracket":
                del self.setting.heads[name], self.setting.lets[name]
            if (declared := self.setting.declared.pop(name, None)) and declared.words != {"sequence"}:
                self.setting.declared[name] = replace(declared, words=declared.words - {"sequence"})

    def _forget_functions(self) -> None:
        """The text's "function" may have been said of something near the letter."""
        names = {name for name, own in self.setting.declared.items() if own.words == {"function"}}
        for name in never_called(names, self.context.sides, written_in(self.setting)[1]) if names else ():
            del self.setting.declared[name]

    @property
    def waived(self) -> set[str]:
        """The names whose declarations and definitions do not fit the step."""
        return {name for name, kind in self.pinned.items() if kind is None}

    def _fresh(self) -> Reader:
        reader = self.blank.forked(self.blank.lexicon)
        if waived := reader.lexicon.waived:
            reader.usage = copy(reader.usage)
            roles: dict[str, Role] = {name: role for name, role in reader.usage.declared.items() if name not in waived}
            reader.usage.declared = roles
        return reader

    def define_lets(self, reader: Reader, mentioned: frozenset[str]) -> None:
        """Those of these letters, after those that they rest on. One that cannot be read is left out."""
        needed: list[str] = []
        for name, formula in reversed(self.setting.lets.items()):
            if name.split("_")[0] in mentioned and name not in reader.let_texts and name not in reader.unread_lets:
                needed.append(name)
                mentioned |= formula.letters
        for name in reversed(needed):
            formula = self.setting.lets[name]
            try:
                if name in reader.lexicon.waived:
                    raise InputError(OTHER_SORTS)
                with reader.apart(formula.rows.values()):
                    define(reader, name, formula, self.setting.heads.get(name))
            except InputError as error:
                reader.let_texts.pop(name, None)
                reader.unread_lets[name] = error.cause

    def with_sides(self, lhs: Row, sign: Node, rhs: Row) -> Link:
        return replace(_respelt_link(Link(lhs, sign, rhs), self.respelt), clauses=self.link.clauses)

    def reader_for(self, link: Link) -> Reader:
        reader = self._fresh().forked()
        self.define_lets(reader, letters(link.lhs + link.rhs))
        return reader

    def step(self, reader: Reader, link: Link | None = None) -> Tree:
        link = link or self.link
        self.define_lets(reader, letters(link.lhs + link.rhs))
        reader.is_coarse = reader.guessing
        try:
            return claimed(reader, link)
        finally:
            reader.is_coarse = False

    def read_step(self) -> tuple[Reader, Tree]:
        return until_settled(self._fresh, lambda reader: (reader, self.step(reader)))

    def _count_faults(self, is_thorough: bool) -> int:
        try:
            reader, statement = self.read_step()
            if is_thorough:
                assembled(reader, [statement], [], self.setting.integers)
        except InputError:
            return _UNREADABLE
        return len(reader.clashes)

    def _faults_with(self, pins: Pins, is_thorough: bool = True) -> int:
        """How many parts of the step are of the wrong sort, if all is learnt anew but the kinds of these letters."""
        self.pinned, lexicon = pins, self.unlearnt.copied()
        lexicon.kinds.update((slot, kind) for slot, kind in pins.items() if kind)
        lexicon.declared = {name: own for name, own in lexicon.declared.items() if name not in self.waived}
        self.blank.lexicon, lexicon.waived = lexicon, self.waived
        return self._count_faults(is_thorough)

    def _choices(self) -> Iterator[Pins]:
        """Other kinds for the step's letters, the likelier first."""
        met = {slot: kind for slot, kind in self.unlearnt.met.items() if slot}
        tensors = [slot for slot, kind in met.items() if kind in ("vector", "matrix")]
        numbers = [slot for slot, kind in met.items() if kind == "real" and letter_of(slot) not in _COUNTERS]
        small = sorted((slot for slot in numbers if slot[0].islower()), key=lambda slot: letter_of(slot) in SCALARS)
        own = self.link.lhs + self.link.rhs
        lets = (formula for name, formula in self.setting.lets.items() if name.split("_")[0] in letters(own))
        rows = [own, *(row for formula in lets for row in formula.rows.values())]
        nodes = [node for row in rows for node in walk(row) if node.is_name]
        names = dict.fromkeys(name for node in nodes for name in (identity(node), family(node), node.stem))
        groups: list[tuple[list[str], Kind | None]] = [
            ([slot for slot in tensors if slot.endswith(TERMS)], "real"),
            ([name for name in names if name in self.setting.declared or name in self.setting.lets], None),
            ([slot for slot in tensors if met[slot] == "matrix"], "vector"),
            ([slot for slot in tensors if not slot.endswith(TERMS)], "real"),
            (small, "vector"),
            ([slot for slot in met if met[slot] != "matrix" and re.match("[A-Z]|unknown", slot)], "matrix"),
            ([slot for slot in numbers if slot not in small], "vector"),
        ]
        for slots, kind in groups:
            for slot in slots:
                yield {slot: kind}

    def settle(self) -> None:
        """Gives one letter at a time another kind, for as long as that mends something."""
        best: Pins = {}
        self.faults = self._faults_with(best)
        for _ in range(_MAX_PINS if self.faults and self.context.guessing else 0):
            before = best
            for choice in [own for own in self._choices() if before.keys().isdisjoint(own)][:_MAX_CHOICES]:
                if (faults := self._faults_with({**before, **choice})) < self.faults:
                    self.faults, best = faults, self.pinned
                    if not faults:
                        return
            if best is before:
                break
        if self.pinned is not best:
            self._faults_with(best)

    def mend(self, job: Job, rows: Iterable[Row]) -> bool:
        """Takes letters for numbers, whatever the text called them, if the step allows that and the job then works."""
        before, lexicon, roles = self.pinned, self.blank.lexicon, self.setting.roles
        choices: dict[str, Pins] = {}
        for node in (node for row in rows for node in walk(row) if node.kind == "letter" and node.stem.islower()):
            name, slot = family(node), family(node) + TERMS if node.sub else identity(node)
            if slot not in before and "vector" in (roles.get(name), roles.get(node.stem), lexicon.hints.get(key(node))):
                choices[slot] = {slot: "real", name: None}
        allowed = [pins for pins in choices.values() if self._faults_with({**before, **pins}, False) <= self.faults]
        together: Pins = {slot: kind for pins in allowed for slot, kind in pins.items()}
        for pins in [*allowed, together] if allowed[1:] else allowed:
            if self._faults_with({**before, **pins}, False) <= self.faults and not self._learn_from(job, True):
                return True
        self.pinned, self.blank.lexicon = before, lexicon
        return False

    def _learn_from(self, job: Job, is_careful: bool) -> str:
        """What a job teaches is forgotten if it fails; or, with care, if it does the step harm. Returns the cause."""
        before, cause = self.blank.lexicon, OTHER_SORTS
        self.blank.lexicon = before.copied()
        try:
            until_settled(self._fresh, job)
            if not is_careful or self._count_faults(is_thorough=False) <= self.faults:
                return ""
        except InputError as error:
            cause = error.cause
        self.blank.lexicon = before
        return cause

    def _taught_by(self, reader: Reader, link: Link) -> list[Tree]:
        fork = reader.forked(reader.lexicon)
        self.define_lets(fork, letters(link.lhs + link.rhs))
        statement_of(fork, link)
        return []

    def read(self, jobs: Mapping[int, Job], is_careful: bool) -> Trees:
        """Once nothing more is learnt of the letters. Without care, the jobs may teach what spoils the step."""
        for other in self.neighbours:
            self._learn_from(partial(self._taught_by, link=other), is_careful)
        pending, causes = {**jobs}, dict[int, str]()
        for passes_left in reversed(range(_MAX_PASSES)):
            reader, statement = self.read_step()
            if len(reader.clashes) > self.faults and not is_careful:
                raise InputError(OTHER_SORTS)
            trees, has_learnt = dict[int, list[Tree]](), False
            for k, job in [*pending.items()]:
                fork = reader.forked()
                try:
                    trees[k], reader, self.blank.lexicon = job(fork), fork, fork.lexicon
                    causes.pop(k, None)
                except InputError as error:
                    causes[k] = error.cause
                except LearntError:
                    if cause := self._learn_from(job, is_careful) if passes_left else OTHER_SORTS:
                        causes[k] = cause
                        del pending[k]
                    else:
                        reader, has_learnt = self._fresh(), True
            if not has_learnt:
                return Trees(reader, statement, trees, causes)
        raise AssertionError("nothing is learnt in the last pass")
