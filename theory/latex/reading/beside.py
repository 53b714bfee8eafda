"""One step read beside many facts, any of which may be unreadable or may use its letters in another sense."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from ...errors import InputError
from ...formula.claim_reader import as_scalar
from ...formula.syntax import Node as Tree
from ...terms.claim import AnyClaim, Constant, SortedClaim
from ...terms.propositions import conjuncts
from ...terms.term import Term, symbols_of
from ..syntax.nodes import Node, Row, latex, walk
from .assembly import assembled, known_of_unknowns, sorted_like
from .assumptions import Setting
from .comment_formulas import spliced
from .directions import setting_of
from .lexicon import LearntError, Lexicon
from .links import Link
from .names import Unknown, family, identity
from .reader_state import Reader
from .steps import claimed, norm_facts, own_conditions
from .surroundings import Context, statement_of, until_settled
from .values import compared, free_names, made, named, number, rewritten

_MAX_PASSES = 6
_HIDDEN = "K_of_fact_"  # The constant in a fact's \lesssim.
_Job = Callable[[Reader], list[Tree]]


@dataclass(frozen=True)
class StepBeside:
    """An item is named by its position. All the terms here are sorted alike, so any of them make a claim."""

    alone: SortedClaim  # The step, under the conditions that its own display states.
    facts: Mapping[int, tuple[Term, ...]]  # For each item that was kept. A declaration or a `let` has none.
    dropped: Mapping[int, str]  # With the cause.
    reasons: tuple[Term, ...]  # What the display offers as true, after "since" or on a brace.
    lets: tuple[int, ...]  # Those that are written out in the step.
    unknowns: tuple[Unknown, ...]  # Of the step and the facts.
    guesses: tuple[str, ...]  # About the step itself.
    guessed_items: tuple[str, ...]  # With these in its comment, `check` reads it so too.
    unread: tuple[str, ...]  # What stands beside it in the display, and was left out.
    doubts: tuple[str, ...]  # Why a counterexample may say nothing of what the author meant.
    _reader: Reader = field(repr=False)
    _link: Link = field(repr=False)
    _symbols: Mapping[str, Term] = field(repr=False)

    def claim(self, chosen: Iterable[int] = (), step: SortedClaim | None = None, more: Iterable[Term] = ()) -> AnyClaim:
        """The step, or an edit of it, under the chosen facts and `more`. It is a scalar claim if it can be."""
        step = step or self.alone
        given = tuple(dict.fromkeys((*step.given, *(term for k in chosen for term in self.facts[k]), *more)))
        hidden = tuple(name for name in symbols_of(*given) if name.startswith(_HIDDEN))
        constants = tuple(Constant(constant.name, constant.parameters + hidden) for constant in step.constants)
        claim = SortedClaim(step.statement, given, constants)
        return as_scalar(claim) or claim

    def edited(self, lhs: Row, sign: Node, rhs: Row) -> SortedClaim | None:
        """As `alone`, for another relation in its place. Nothing if it would need a letter to be of another sort."""
        reader = self._reader.forked()
        try:
            statement = claimed(reader, replace(self._link, lhs=lhs, sign=sign, rhs=rhs))
            claim = sorted_like(reader, statement, self._symbols)
            return replace(claim, given=tuple(dict.fromkeys((*self.alone.given, *claim.given))))
        except (InputError, LearntError):
            return None


def read_beside(link: Link, context: Context, items: Sequence[str]) -> StepBeside:
    """`items` are those of a comment, the nearest first. Raises only if the step cannot be read even without them."""
    settings: dict[int, Setting] = {}
    dropped: dict[int, str] = {}
    for k, item in enumerate(items):
        try:
            settings[k] = setting_of(item)
        except InputError as error:
            dropped[k] = error.cause

    def attempt(kept: Iterable[int], is_coarse: bool) -> _Attempt:
        return _Attempt(link, context, {k: settings[k] for k in sorted(kept)}, is_coarse)

    def read(is_coarse: bool) -> StepBeside:
        with suppress(InputError):
            return attempt(settings, is_coarse).read(dropped)
        attempt((), is_coarse).try_step()
        kept, clashes = _compatible([*settings], lambda some: attempt(some, is_coarse).try_step())
        return attempt(kept, is_coarse).read(dropped | clashes)

    with suppress(InputError):
        return read(is_coarse=False)
    return read(is_coarse=context.guessing)


def _compatible(candidates: list[int], trial: Callable[[list[int]], object]) -> tuple[list[int], dict[int, str]]:
    """By bisection, those with which the trial does not raise, and the cause for each other. Earlier ones win."""
    kept: list[int] = []
    causes: dict[int, str] = {}
    pending = [candidates[len(candidates) // 2 :], candidates[: len(candidates) // 2]]
    while pending:
        if not (some := pending.pop()):
            continue
        try:
            trial(kept + some)
            kept += some
        except InputError as error:
            if len(some) == 1:
                causes[some[0]] = error.cause
            else:
                pending += [some[len(some) // 2 :], some[: len(some) // 2]]
    return kept, causes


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


def _fact(reader: Reader, setting: Setting, name: str) -> list[Tree]:
    known = len(reader.implied)
    rows = setting.comparisons + setting.memberships
    with reader.apart(rows + [row for formula in setting.formulas for row in formula.rows.values()]):
        trees = [*(spliced(reader, formula) for formula in setting.formulas), *map(reader.statement, rows)]
    trees, reader.implied = trees + reader.implied[known:], reader.implied[:known]
    constant = named(_HIDDEN + name)

    def with_constant(tree: Tree) -> Tree | None:
        if tree.kind != "chain" or tree.text not in ("<~", ">~"):
            return tree if tree.kind not in ("and", "binder") else None
        small, large = tree.args if tree.text == "<~" else tree.args[::-1]
        return compared(small, "<=", made("product", constant, large))

    if any(node.text in ("<~", ">~") for tree in trees for node in tree.walk()):
        trees = [*(rewritten(tree, with_constant) for tree in trees), compared(constant, ">", number(0))]
    return trees + [*known_of_unknowns(reader, {name for tree in trees for name in free_names(tree)})]


class _Attempt:
    def __init__(self, link: Link, context: Context, settings: Mapping[int, Setting], is_coarse: bool) -> None:
        self.link, self.context, self.settings, self.is_coarse = link, context, settings, is_coarse
        self.setting = _merged(reversed([*settings.values()]))
        self.offered = own_conditions(link, context, self.setting)
        self.blank = context.blank_reader(self.setting, link)
        self.blank.is_coarse = False
        self.conditions = [*self.setting.comparisons, *self.setting.memberships, *context.definitions(self.setting)]

    @property
    def lexicon(self) -> Lexicon:
        return self.blank.lexicon

    def _fresh(self) -> Reader:
        return self.context.with_lets(self.blank.forked(self.lexicon), self.setting)

    def _step(self, reader: Reader) -> list[Tree]:
        reader.is_coarse = self.is_coarse
        try:
            return [claimed(reader, self.link)]
        finally:
            reader.is_coarse = False

    def _is_readable(self) -> bool:
        with suppress(InputError):
            return bool(until_settled(self._fresh, self._step))
        return False

    def _learn_from(self, job: _Job, was_readable: bool) -> bool:
        """What a job teaches is forgotten if it fails, or makes the step fail."""
        before = self.lexicon.copied()
        with suppress(InputError):
            until_settled(self._fresh, job)
            if not was_readable or self._is_readable():
                return True
        self.blank.lexicon = before
        return False

    def _trees(self, jobs: Mapping[object, _Job]) -> tuple[Reader, Tree, dict[object, list[Tree] | str]]:
        """Of the step, and of each job or else why it failed, once nothing more is learnt of the letters."""
        pending, is_coarse, self.is_coarse = dict(jobs), self.is_coarse, False
        found: dict[object, list[Tree] | str] = {}
        for k in range(_MAX_PASSES):
            self.is_coarse = is_coarse and k > 0  # The facts may show what the step alone leaves open.
            try:
                reader, [statement] = until_settled(self._fresh, lambda reader: (reader, self._step(reader)))
            except InputError:
                if k > 0:
                    raise
                reader, statement = self._fresh(), None
            has_learnt = False
            for key, job in [*pending.items()]:
                trial = reader.forked(self.lexicon.copied())
                try:
                    found[key], reader, self.blank.lexicon = job(trial), trial, trial.lexicon
                except InputError as error:
                    found[key] = error.cause
                except LearntError:
                    if k < _MAX_PASSES - 1 and self._learn_from(job, statement is not None):
                        reader, has_learnt = self._fresh(), True
                    else:
                        found[key] = "its letters are of other sorts than the step's"
                        del pending[key]
            if statement and not has_learnt:
                return reader, statement, found
        raise InputError("the sorts of the letters cannot be settled")

    def try_step(self) -> None:
        reader, statement, _ = self._trees(self._neighbours())
        assembled(reader, [statement], [], self.setting.integers)

    def _neighbours(self) -> dict[object, _Job]:
        """The display's other links, which only teach."""

        def teach(reader: Reader, link: Link) -> list[Tree]:
            statement_of(reader.forked(reader.lexicon), link)
            return []

        return {id(link): partial(teach, link=link) for link in self.context.neighbours(self.link)}

    def read(self, dropped: Mapping[int, str]) -> StepBeside:
        rows = [*dict.fromkeys((*self.conditions, *self.offered))]
        own = {-1 - k: Setting(comparisons=[row]) for k, row in enumerate(rows)}
        jobs: dict[object, _Job] = self._neighbours()
        jobs |= {
            k: partial(_fact, setting=s, name=str(k).replace("-", "_")) for k, s in {**own, **self.settings}.items()
        }
        reader, statement, found = self._trees(jobs)
        trees = {k: part for k in (*own, *self.settings) if isinstance(part := found[k], list)}
        causes = {k: part for k in (*own, *self.settings) if isinstance(part := found[k], str)}

        def together(kept: list[int]) -> SortedClaim:
            facts = [made("and", *trees[k]) for k in kept if trees[k]]
            return assembled(reader, [statement], norm_facts(reader), self.setting.integers, facts)

        kept = [*trees]
        try:
            whole = together(kept)
        except InputError:
            together([])
            kept, clashes = _compatible(kept, together)
            whole, causes = together(kept), causes | clashes
        steps = iter(whole.steps)
        terms = {k: conjuncts(next(steps)) if trees[k] else () for k in kept}
        is_condition = {k: rows[-1 - k] in self.conditions for k in own}
        given = [term for k in own if is_condition[k] for term in terms.get(k, ())]
        alone = replace(whole, given=tuple(dict.fromkeys((*given, *whole.given))), steps=())
        symbols = symbols_of(*whole.parts, *whole.steps)
        return StepBeside(
            alone=alone,
            facts={k: terms[k] for k in kept if k >= 0},
            dropped={**dropped, **{k: cause for k, cause in causes.items() if k >= 0}},
            reasons=tuple(term for k in own if not is_condition[k] for term in terms.get(k, ())),
            lets=self._lets_used(),
            unknowns=tuple(unknown for name, unknown in reader.unknowns.items() if name in symbols),
            guesses=tuple(reader.guesses),
            guessed_items=tuple(dict.fromkeys(filter(None, reader.guesses.values()))),
            unread=(*self.setting.unread, *(latex(rows[-1 - k]) for k in causes if k < 0)),
            doubts=tuple(text for name, text in reader.doubts.items() if name in alone.symbols or name not in symbols),
            _reader=reader,
            _link=self.link,
            _symbols=symbols,
        )

    def _lets_used(self) -> tuple[int, ...]:
        def names(rows: Iterable[Row]) -> set[str]:
            return {name(node) for row in rows for node in walk(row) if node.is_name for name in (identity, family)}

        reached, lets, used = names((self.link.lhs, self.link.rhs)), self.setting.lets, list[int]()
        for name, formula in reversed(lets.items()):
            if name in reached:
                reached |= names(formula.rows.values()) | {*free_names(formula.tree)}
                used += [k for k, setting in self.settings.items() if setting.lets.get(name) is formula][:1]
        return tuple(sorted(used))
