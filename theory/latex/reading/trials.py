"""Finding sorts for the letters under which a step can be read, and as many as possible of the facts beside it."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ...errors import InputError
from ...formula.syntax import Node as Tree
from ..syntax.nodes import Row, walk
from .assembly import assembled
from .assumptions import Formula, Setting
from .lexicon import LearntError
from .linear_algebra import SCALARS
from .links import Link
from .reader_state import Reader
from .respelling import Respelling
from .steps import claimed, own_conditions
from .surroundings import Context, definition_of, statement_of, until_settled, written_in
from .values import Kind

OTHER_SORTS = "its letters are of other sorts than the step's"
_UNREADABLE = 100  # As many faults as a step has that cannot be read at all.
_MAX_PASSES = 5
_MAX_PINS = 3
_MAX_CHOICES = 24  # Of a letter and a kind, for each pin.
_COUNTERS = frozenset("ijkmndTN")
Job = Callable[[Reader], list[Tree]]
Pins = Mapping[str, Kind]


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
            whole.lets.pop(name, None), whole.heads.pop(name, None)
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
        self.offered = own_conditions(self.link, self.context, self.setting)
        definitions = (row for row in self.context.definitions(self.setting) if row != definition_of(self.link))
        stems = {node.stem for node in walk(self.link.lhs + self.link.rhs)}
        self.conditions = [*self.setting.comparisons, *self.setting.memberships]
        self.conditions += [row for row in definitions if row[0].stem in stems]
        self.blank = self.context.blank_reader(self.setting, self.link)
        self.unlearnt = self.blank.lexicon.copied()
        self.pinned: Pins = {}
        self.faults = _UNREADABLE

    def _fresh(self) -> Reader:
        return self.context.with_lets(self.blank.forked(self.blank.lexicon), self.setting)

    def step(self, reader: Reader, link: Link | None = None) -> Tree:
        reader.is_coarse = reader.guessing
        try:
            return claimed(reader, link or self.link)
        finally:
            reader.is_coarse = False

    def _read_step(self) -> tuple[Reader, Tree]:
        return until_settled(self._fresh, lambda reader: (reader, self.step(reader)))

    def _count_faults(self, is_thorough: bool) -> int:
        try:
            reader, statement = self._read_step()
            if is_thorough:
                assembled(reader, [statement], [], self.setting.integers)
        except InputError:
            return _UNREADABLE
        return len(reader.clashes)

    def faults_with(self, pins: Pins) -> int:
        """How many parts of the step are of the wrong sort, if all is learnt anew but the kinds of these letters."""
        self.blank.lexicon = self.unlearnt.copied()
        self.blank.lexicon.kinds.update(pins)
        return self._count_faults(is_thorough=True)

    def _choices(self) -> Iterator[tuple[str, Kind]]:
        """Other kinds for the step's letters, the likelier first."""
        met = [(slot, kind, re.split(r"[_\[(]", slot)[0]) for slot, kind in self.unlearnt.met.items() if slot]
        yield from ((slot, "vector") for slot, kind, _ in met if kind == "matrix")
        yield from ((slot, "real") for slot, kind, _ in met if kind in ("vector", "matrix"))
        for slot, kind, stem in sorted(met, key=lambda item: item[2] in SCALARS):
            if kind == "real" and stem not in _COUNTERS and not stem[0].isupper():
                yield slot, "vector"
            if kind != "matrix" and (stem[0].isupper() or stem.startswith("unknown")):
                yield slot, "matrix"
        yield from ((slot, "vector") for slot, kind, stem in met if kind == "real" and stem[0].isupper())

    def settle(self, pins: Pins | None = None) -> int:
        """Gives one letter at a time another kind, for as long as that mends something. Returns the faults left."""
        self.pinned = pins or {}
        self.faults = self.faults_with(self.pinned)
        for _ in range(_MAX_PINS):
            if not self.faults:
                return 0
            before = self.pinned
            for slot, kind in [choice for choice in self._choices() if choice[0] not in before][:_MAX_CHOICES]:
                if (faults := self.faults_with({**before, slot: kind})) < self.faults:
                    self.faults, self.pinned = faults, {**before, slot: kind}
                    if not faults:
                        return 0
            if self.pinned is before:
                break
        return self.faults_with(self.pinned)

    def _learn_from(self, job: Callable[[Reader], object]) -> bool:
        """What a job teaches is forgotten if it fails, or does the step harm."""
        before = self.blank.lexicon.copied()
        with suppress(InputError):
            until_settled(self._fresh, job)
            if self._count_faults(is_thorough=False) <= self.faults:
                return True
        self.blank.lexicon = before
        return False

    def read(self, jobs: Mapping[int, Job]) -> tuple[Reader, Tree, dict[int, list[Tree]], dict[int, str]]:
        """The trees of the step and of each job, or why that failed, once nothing more is learnt of the letters."""
        for other in self.neighbours:
            try:
                statement_of(self._fresh().forked(), other)
            except LearntError:
                self._learn_from(partial(statement_of, link=other))
            except InputError:
                continue
        pending, causes = {**jobs}, dict[int, str]()
        for passes_left in reversed(range(_MAX_PASSES)):
            reader, statement = self._read_step()
            trees, has_learnt = dict[int, list[Tree]](), False
            for k, job in [*pending.items()]:
                fork = reader.forked()
                try:
                    trees[k], reader, self.blank.lexicon = job(fork), fork, fork.lexicon
                    causes.pop(k, None)
                except InputError as error:
                    causes[k] = error.cause
                except LearntError:
                    if passes_left and self._learn_from(job):
                        reader, has_learnt = self._fresh(), True
                    else:
                        causes[k] = OTHER_SORTS
                        del pending[k]
            if not has_learnt:
                return reader, statement, trees, causes
        raise AssertionError("nothing is learnt in the last pass")
