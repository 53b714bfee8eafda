"""One step read beside many facts, any of which may be unreadable or may use its letters in another sense."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial

from ...errors import InputError
from ...formula.claim_reader import as_scalar
from ...formula.syntax import Node as Tree
from ...terms.claim import AnyClaim, Constant, SortedClaim
from ...terms.propositions import conjuncts
from ...terms.term import OPERATIONS, Term, all_subterms, rebuild, sym, symbols_of
from ..syntax.nodes import Node, Row, latex, letters, sides, walk
from .assembly import assembled, known_of_unknowns, sorted_like
from .assumptions import Setting
from .comment_formulas import spliced
from .directions import setting_of
from .given_the_past import Past, past_of
from .hints import key
from .lexicon import LearntError
from .links import Link
from .names import Unknown, family, identity
from .reach import is_d, is_variable
from .reader_state import Reader
from .steps import norm_facts
from .surroundings import Context
from .trials import OTHER_SORTS, Trial
from .values import compared, free_names, made, named, number, rewritten

_NEAR = 10  # Facts.
_MAX_MENDED = 3
_LOOSE = {"approx", "order", "chance"}
_CLASH = re.compile("vector|other sorts")
_HIDDEN = "K_of_fact_"  # The constant in a fact's \lesssim.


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
    is_loose: bool  # It says more than is meant, as with \\approx, o(...) or a part of the wrong sort.
    _reader: Reader = field(repr=False)
    _before: Reader = field(repr=False)  # As it was when it came to the step.
    _past: Past | None = field(repr=False)
    _trial: Trial = field(repr=False)
    _symbols: Mapping[str, Term] = field(repr=False)

    def claim(self, chosen: Iterable[int] = (), step: SortedClaim | None = None, more: Iterable[Term] = ()) -> AnyClaim:
        """The step, or an edit of it, under the chosen facts and `more`. It is a scalar claim if it can be."""
        step = step or self.alone
        given = tuple(dict.fromkeys((*step.given, *(term for k in chosen for term in self.facts[k]), *more)))
        hidden = tuple(name for name in symbols_of(*given) if name.startswith(_HIDDEN))
        constants = tuple(Constant(constant.name, constant.parameters + hidden) for constant in step.constants)
        claim = _without_chance(SortedClaim(step.statement, given, constants))
        return as_scalar(claim) or claim

    def edited(self, lhs: Row, sign: Node, rhs: Row) -> SortedClaim | None:
        """As `alone`, for another relation in its place. Nothing if it would need a letter to be of another sort."""
        reader, link = self._before.forked(), self._trial.with_sides(lhs, sign, rhs)
        try:
            statement = self._trial.step(reader, link)
            if len(reader.clashes) > len(self._reader.clashes):
                return None
            claim = sorted_like(reader, statement, self._symbols)
            claim = self._past.of_the_step(claim) if self._past else claim
            return replace(claim, given=tuple(dict.fromkeys((*self.alone.given, *claim.given))))
        except (InputError, LearntError):
            return None


def read_beside(link: Link, context: Context, items: Sequence[str]) -> StepBeside:
    """`items` are those of a comment, the nearest first. Raises only if the step cannot be read even without them."""
    if refusal := next((clause for clause in link.clauses if clause.kind == "refusal"), None):
        raise InputError(refusal.text)
    for node in walk(link.lhs + link.rhs):
        if node.kind == "letter" and context.hints.get(key(node)) == "complex":
            raise InputError(f"{identity(node)} is complex, and complex numbers are not read")
    settings: dict[int, Setting] = {}
    dropped: dict[int, str] = {}
    for k, item in enumerate(items):
        try:
            settings[k] = setting_of(item)
        except InputError as error:
            dropped[k] = error.cause
    stating = {k: own for k, own in settings.items() if not (own.declared or own.lets)}
    for kept in (settings, stating) if settings else ():
        with suppress(InputError):
            left_out = dict.fromkeys(settings.keys() - kept.keys(), OTHER_SORTS)
            return _best_reading(Trial(link, context, kept), dropped | left_out)
    return _best_reading(Trial(link, context, {}), dropped | dict.fromkeys(settings, OTHER_SORTS))


def _best_reading(trial: Trial, dropped: Mapping[int, str]) -> StepBeside:
    settings = trial.settings
    trial.settle()
    first = _read_with_care_if_needed(trial, dropped)
    # A near fact that takes a letter for a number counts for more than a far word that calls it a vector.
    near = [k for k, setting in settings.items() if setting.comparisons or setting.formulas or setting.lets][:_NEAR]
    clashing = [settings[k] for k in near if _CLASH.search(first.dropped.get(k, ""))][:_MAX_MENDED]
    mended = [trial.mend(partial(_trial_of, trial=trial, setting=own), _rows_of(own)) for own in clashing]
    if not any(mended):
        return first
    second = _read_with_care_if_needed(trial, dropped)
    return min(first, second, key=lambda step: sum(_NEAR - rank for rank, k in enumerate(near) if k in step.dropped))


def _read_with_care_if_needed(trial: Trial, dropped: Mapping[int, str]) -> StepBeside:
    settled = trial.blank.lexicon.copied()
    trial.read_step()
    with suppress(InputError):
        return _read(trial, dropped, is_careful=False)
    trial.blank.lexicon = settled
    return _read(trial, dropped, is_careful=True)


def _rows_of(setting: Setting) -> list[Row]:
    formulas = (*setting.formulas, *setting.lets.values())
    return [*setting.comparisons, *setting.memberships, *(row for own in formulas for row in own.rows.values())]


def _trial_of(reader: Reader, trial: Trial, setting: Setting) -> list[Tree]:
    trial.define_lets(reader, frozenset(name.split("_")[0] for name in setting.lets))
    if unread := setting.lets.keys() & reader.unread_lets.keys():
        raise InputError(reader.unread_lets[min(unread)])
    return _fact(reader, trial, setting, "")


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


def _relates_differentials(row: Row) -> bool:
    """As `du = 2x\\,dx` does."""
    first, *others = sides(row)
    is_lone = len(first) == 2 and is_d(first[0]) and is_variable(first[1:])
    return is_lone and any(is_d(node) for side in others for node in walk(side))


def _fact(reader: Reader, trial: Trial, setting: Setting, name: str) -> list[Tree]:
    rows = setting.comparisons + setting.memberships
    if not rows and not setting.formulas:
        if setting.declared and setting.declared.keys() <= trial.waived:
            raise InputError(OTHER_SORTS)
        return []
    if any(map(_relates_differentials, _rows_of(setting))):
        raise InputError("it relates differentials, which are no numbers")
    trial.define_lets(reader, frozenset[str]().union(*map(letters, rows), *(own.letters for own in setting.formulas)))
    known = len(reader.implied)
    with reader.apart(_rows_of(setting)):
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


def _read(trial: Trial, dropped: Mapping[int, str], is_careful: bool) -> StepBeside:
    """The display's own conditions and reasons are read as facts too, at positions below 0."""
    rows = [*dict.fromkeys((*trial.conditions, *trial.offered))]
    own = {-1 - k: Setting(comparisons=[row]) for k, row in enumerate(rows)}
    settings = {**own, **trial.settings}
    jobs = {
        k: partial(_fact, trial=trial, setting=setting, name=str(k).replace("-", "_"))
        for k, setting in settings.items()
    }
    reader, statement, trees, causes = trial.read(jobs, is_careful)
    faults: dict[int, str] = {}

    def together(kept: list[int]) -> SortedClaim:
        facts = [made("and", *trees[k]) for k in kept]
        return assembled(reader, [statement], norm_facts(reader), trial.setting.integers, facts, faults=faults)

    stating = [k for k in trees if trees[k]]
    try:
        whole = together(stating)
    except InputError:
        together([])
        stating, clashes = _compatible(stating, together)
        faults.clear()
        whole, causes = together(stating), causes | clashes
    causes |= {stating[position]: cause for position, cause in faults.items()}
    causes |= {k: why for name, why in reader.unread_lets.items() for k, own in settings.items() if name in own.lets}
    terms = dict.fromkeys(trees, ()) | {k: conjuncts(step) for k, step in zip(stating, whole.steps, strict=True)}
    terms = {k: own for k, own in terms.items() if k not in causes}
    is_condition = {k: rows[-1 - k] in trial.conditions for k in own}
    given = [term for k in own if is_condition[k] for term in terms.get(k, ())]
    alone = replace(whole, given=tuple(dict.fromkeys((*given, *whole.given))), steps=())
    symbols = symbols_of(*whole.parts, *whole.steps)
    if past := past_of(alone):
        alone, terms = past.of_the_step(alone), {k: tuple(map(past.of_a_fact, own)) for k, own in terms.items()}
        reader.guesses[f"the expectations are read as given {', '.join(map(str, past.iterates))}"] = ""
    guesses = trial.guesses | reader.guesses | _guessed_sorts(reader, alone)
    return StepBeside(
        alone=alone,
        facts={k: own for k, own in terms.items() if k >= 0},
        dropped={**dropped, **{k: cause for k, cause in causes.items() if k >= 0}},
        reasons=tuple(term for k in own if not is_condition[k] for term in terms.get(k, ())),
        lets=tuple(k for k in _lets_used(trial) if k not in causes),
        unknowns=tuple(unknown for name, unknown in reader.unknowns.items() if name in symbols),
        guesses=tuple(guesses),
        guessed_items=tuple(dict.fromkeys(filter(None, guesses.values()))),
        unread=(*trial.setting.unread, *(latex(rows[-1 - k]) for k in causes if k < 0)),
        doubts=(
            *(text for name, text in reader.doubts.items() if name not in symbols),
            *(cause.partition(";")[0] for cause in sorted(reader.clashes)),
        ),
        is_loose=bool(reader.clashes or reader.doubts.keys() & _LOOSE),
        _reader=reader,
        _before=trial.reader_for(trial.link),
        _past=past,
        _trial=trial,
        _symbols={name: symbol for name, symbol in symbols.items() if name not in alone.constant_names},
    )


def _guessed_sorts(reader: Reader, claim: SortedClaim) -> dict[str, str]:
    doubted = (symbol for name, symbol in claim.symbols.items() if name in reader.doubts)
    unsure = (symbol for symbol in doubted if "guessed" in reader.doubts[symbol.name] or symbol.sort.random)
    items = {
        symbol.name: re.sub(r"\(.*\)", "", str(symbol.sort)) for symbol in unsure if symbol.name not in reader.unknowns
    }
    return {f"{name} is read as a {sort}": f"{sort} {name}" for name, sort in items.items()}


def _lets_used(trial: Trial) -> tuple[int, ...]:
    def names(rows: Iterable[Row]) -> set[str]:
        return {name(node) for row in rows for node in walk(row) if node.is_name for name in (identity, family)}

    reached, used = names((trial.link.lhs, trial.link.rhs)), list[int]()
    for name, formula in reversed(trial.setting.lets.items()):
        if name in reached:
            reached |= names(formula.rows.values()) | {*free_names(formula.tree)}
            used += [k for k, setting in trial.settings.items() if setting.lets.get(name) is formula][:1]
    return tuple(sorted(used))


def _without_chance(claim: SortedClaim) -> SortedClaim:
    """With no average in a claim, its random symbols may as well be constants."""
    nodes = [*all_subterms(*claim.parts)]
    averages = {node.op for node in nodes if node.args and OPERATIONS[node.op].averages} - {"dim"}
    if averages != {"surely"}:
        return claim

    @cache
    def sure(term: Term) -> Term:
        if term.op == "sym":
            return sym(term.name, term.sort.randomised(False))
        return sure(term.args[0]) if term.op == "surely" else rebuild(term, map(sure, term.args))

    statement, given = (
        tuple(own for part in parts for own in conjuncts(sure(part))) for parts in (claim.statement, claim.given)
    )
    return replace(claim, statement=statement, given=given)
