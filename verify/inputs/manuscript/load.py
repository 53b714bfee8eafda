"""From a manuscript's files to its checks."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from ....theory.errors import InputError, did_you_mean
from ....theory.formula.declarations import read_glossary
from ....theory.latex.reading.directions import Directions, Use
from ....theory.latex.reading.links import Link, contents
from ....theory.latex.reading.names import Names, identity
from ....theory.latex.reading.steps import Reading, read_formula_alone, read_step
from ....theory.latex.reading.surroundings import Context
from ....theory.latex.syntax.displays import Comment, Display, find_displays
from ....theory.latex.syntax.nodes import latex, walk
from ....theory.latex.syntax.preprocessor import Expander
from ....theory.latex.syntax.tokens import spelling
from ...records.protocol import Check
from . import earlier_steps
from .placement import addressees, may_state_a_relation
from .step import Lemma, StepCheck, TrustedStep

_LONGEST_CONTINUATION = 50  # Displays in a row that each start with a relation.


@dataclass
class Manuscript:
    checks: list[Check] = field(default_factory=list)
    errors: list[InputError] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    unmarked: int = 0  # Displays without a comment.
    skipped: int = 0  # Steps of marked displays that were left out.
    hidden: int = 0  # Comments in text that `\iffalse` or a switch leaves out.

    @property
    def summary(self) -> str:
        parts: list[str] = []
        if self.skipped:
            parts.append(f"{self.skipped} step{' was' if self.skipped == 1 else 's were'} skipped")
        if self.unmarked:
            parts.append(
                f"{self.unmarked} display{'' if self.unmarked == 1 else 's'} had no comment (--survey lists them)"
            )
        if self.hidden:
            parts.append(f"{self.hidden} comment{' is' if self.hidden == 1 else 's are'} in text that is switched off")
        return "; ".join(parts)


def displays_of(path: Path) -> tuple[list[Display], Expander]:
    expander = Expander()
    try:
        return find_displays(expander, expander.file(path)), expander
    except InputError as error:
        raise error.at(error.location or str(path)) from None


def has_marks(path: Path) -> bool:
    """Whether the manuscript, or a file that it includes, has a comment that `check` would obey or complain of."""
    try:
        return displays_of(path)[1].marks.is_met
    except InputError:
        return True  # It may have some, and `check` says why it cannot tell.


def read_manuscript(path: Path) -> Manuscript:
    displays, expander = displays_of(path)
    loader = _Loader(Manuscript(errors=expander.errors, files=expander.files, hidden=expander.marks.hidden))
    for display in displays:
        try:
            loader.display(display)
        except InputError as error:
            loader.report(error, display.opening.place)
    loader.join_partners()
    if not loader.manuscript.checks and not loader.manuscript.errors:
        cause = "nothing to check: use `boundcheck review`, or put '% check:' above a display; --survey offers some"
        loader.report(InputError(cause), str(path))
    return loader.manuscript


def _directions(comments: list[Comment]) -> Directions:
    directions = Directions()
    for comment in comments:
        directions.obey(comment)
    return directions


def _only_defines(context: Context, links: list[Link], comments: list[Comment]) -> bool:
    directions = _directions(comments)
    is_left_out = directions.skip or directions.by
    return not is_left_out and all(context.is_definition(link, directions.setting) for link in links)


class _Loader:
    def __init__(self, manuscript: Manuscript) -> None:
        self.manuscript, self.names = manuscript, Names()
        self.labelled: dict[str, list[StepCheck | None]] = {}  # None for a step that was left out or not read.
        self.displays: list[Display] = []
        self.stems: Counter[str] = Counter()
        self.sharing: dict[tuple[Comment, str], list[StepCheck]] = {}
        self.cited: list[tuple[Display, Reading]] = []  # Those in the display at hand and in the text near it.
        self.reported: set[tuple[str, str]] = set()

    def report(self, error: InputError, place: str) -> None:
        error = error.at(error.location or place)
        if (error.location, error.cause) not in self.reported:
            self.reported.add((error.location, error.cause))
            self.manuscript.errors.append(error)

    def _last_link(self, position: int) -> Link | None:
        """Of a display that was met before, which is read only if a later one continues it."""
        if position < 0 or len(self.displays) - position > _LONGEST_CONTINUATION:
            return None
        try:
            return next(
                reversed(contents(self.displays[position].tokens, partial(self._last_link, position - 1)).links), None
            )
        except InputError:
            return None

    def display(self, display: Display) -> None:
        self.displays.append(display)
        if not display.is_marked:
            self.manuscript.unmarked += 1
            return
        outer = display.standing + display.above
        overall = _directions(outer)
        if overall.skip and all(_directions([comment]).skip for comment in display.inside):
            self.manuscript.skipped += 1
            return
        if display.closing is None:
            raise InputError("this display is never closed")
        try:
            found = contents(display.tokens, partial(self._last_link, len(self.displays) - 2))
        except InputError as error:
            self._unread(display, overall, error)
            return
        if not found.links:
            if display.above or display.inside:
                raise InputError("this display states no relation")
            if may_state_a_relation(display):
                cause = (
                    f"the comment at {display.standing[-1].token.place} covers this display, whose relation is not read"
                )
                self._unread(display, overall, InputError(f"{cause}; rewrite it, or put '% check: skip' above it"))
                return
            self.manuscript.unmarked += 1
        stem = self._stem(display, found.labels)
        addressed = [(comment, addressees(comment, display, found.links)) for comment in display.inside]
        on_own_line = {
            k: label for label, at in list(found.labels.items())[1:] if len(at) < len(found.links) for k in at
        }
        context = Context(found.links, self.names, display.nearby)
        near = {*map(id, display.nearby)}
        self.cited = [(earlier, reading) for earlier, reading in self.cited if id(earlier.opening) in near]
        steps: list[StepCheck | None] = []
        for k, link in enumerate(found.links):
            own = [comment for comment, positions in addressed if k in positions]
            name = f"{on_own_line.get(k, stem)}.{k + 1}"
            steps.append(self._step(name, link, context, outer + own))
            self.labelled[name] = steps[-1:]
            if (step := steps[-1]) and step.by and step.reading.claim.expect == "holds":
                self.cited.append((display, step.reading))
        for comment, positions in [(comment, range(len(steps))) for comment in display.above] + addressed:
            if not any(steps[k] for k in positions) and _only_defines(
                context, [found.links[k] for k in positions], [*outer, comment]
            ):
                cause = (
                    "this comment is on a definition, which states nothing to check; move it to a step, or remove it"
                )
                self.report(InputError(cause), comment.token.place)
        for label, positions in found.labels.items():
            self.labelled[label] = [steps[k] for k in positions if steps[k] or not found.links[k].defined]

    def _unread(self, display: Display, directions: Directions, error: InputError) -> None:
        if not directions.by:
            raise error
        name, written = f"{self._stem(display, ())}.1", " ".join(spelling(display.tokens).split())
        self.manuscript.checks.append(
            TrustedStep(name, display.opening.place, written, directions.by, error.cause, directions.expect)
        )

    def _stem(self, display: Display, labels: Iterable[str]) -> str:
        label = next(iter(labels), f"{Path(display.opening.file).name}:{display.opening.line}")
        self.stems[label] += 1
        return label if self.stems[label] == 1 else f"{label}-{self.stems[label]}"

    def _step(self, name: str, link: Link, context: Context, comments: list[Comment]) -> StepCheck | None:
        place = link.sign.token.place
        try:
            directions = _directions(comments)
            is_definition = context.is_definition(link, directions.setting)
            if not comments or directions.skip or is_definition:
                self.manuscript.skipped += not is_definition
                return None
            self._learn_functions(directions)
            try:
                reading = read_step(link, context, directions.setting)
            except InputError as error:
                if not directions.by:
                    raise
                written = latex((*link.lhs, link.sign, *link.rhs))
                formula = read_formula_alone(link, context, _directions(comments).setting)
                self.manuscript.checks.append(
                    TrustedStep(name, place, written, directions.by, error.cause, directions.expect, formula)
                )
                return None
            uses: tuple[Lemma, ...] = ()
            if directions.uses:
                reading, uses = self._with_lemmas(reading, link, context, self._learn_functions(_directions(comments)))
            claim = replace(reading.claim, name=name, location=place, expect=directions.expect)
            step = StepCheck(replace(reading, claim=claim), directions.by, uses, tuple(r for _, r in self.cited))
        except InputError as error:
            self.report(error, place)
            return None
        self.manuscript.checks.append(step)
        for constant in reading.declared if directions.expect == "holds" else ():
            self.sharing.setdefault((directions.declared_by[constant], constant), []).append(step)
        return step

    def _used(self, use: Use) -> list[StepCheck]:
        steps = [step for step in self.labelled.get(use.label) or self._definitions(use.label) if step]
        if not steps and use.label not in self.labelled:
            hint = did_you_mean(use.label, self.labelled)
            raise InputError(f"no earlier marked display is labelled {use.label!r}{hint}")
        if not steps:
            raise InputError(f"{use.label} cannot be used: it was skipped, or could not be read")
        if unread := [text for step in steps if step.by for text in step.reading.possible_conditions]:
            raise InputError(f"{use.label} cannot be used, as its condition {unread[0]} was not read")
        if unclear := [
            step.reading.ambiguity or "its norm is unknown" for step in steps if step.by and step.reading.rival
        ]:
            raise InputError(f"{use.label} cannot be used, as {unclear[0]}")
        return steps

    def _learn_functions(self, directions: Directions) -> Directions:
        """What is a function in a lemma is one in the step."""
        for step in (step for use in directions.uses for step in self._used(use)):
            for name, declared in read_glossary(step.reading.claim.declarations).symbols.items():
                if "function" in declared.words and name not in directions.setting.lets:
                    directions.setting.declared.setdefault(name, declared)
        return directions

    def _definitions(self, label: str) -> list[StepCheck]:
        """What the display with that label defines with `:=`. It needs no comment, and is taken on trust."""
        for display in reversed(self.displays[:-1]):
            if f"\\label{{{label}}}" in spelling(display.tokens):
                found = contents(display.tokens)
                steps: list[StepCheck] = []
                for link in (link for link in found.links if link.defined):
                    setting = _directions(display.standing + display.above).setting
                    head = link.defined[0] if link.defined else ()
                    setting.general |= {identity(node) for node in walk(head[1:]) if node.is_name}
                    equation = replace(link, sign=replace(link.sign, text="="))
                    reading = read_step(equation, Context([equation], self.names, display.nearby), setting)
                    steps.append(
                        StepCheck(
                            replace(reading, claim=replace(reading.claim, name=label)), "definition", is_definition=True
                        )
                    )
                return steps
        return []

    def _with_lemmas(
        self, reading: Reading, link: Link, context: Context, directions: Directions
    ) -> tuple[Reading, tuple[Lemma, ...]]:
        """The step is read again beside its lemmas, so that each letter has one sort in all of them."""
        offers: list[tuple[StepCheck, earlier_steps.Offer]] = []
        for use in directions.uses:
            steps = self._used(use)
            readings = [step.reading for step in steps]
            offers += [
                (step, earlier_steps.offer(reading, step.reading, step.is_trusted, use.values, readings))
                for step in steps
            ]
        is_scalar = all(earlier_steps.is_for_scalars(reading, offered) for _, offered in offers)
        for _, offered in offers:
            if is_scalar:
                earlier_steps.ask_for_values(directions.setting, offered)
            else:
                earlier_steps.ask_for_fact(directions.setting, offered, reading)
        beside = read_step(link, context, directions.setting)
        read, uses = list(beside.others), list[Lemma]()
        for step, offered in offers:
            if is_scalar:
                uses.append(Lemma(step, earlier_steps.values_of(offered, read)))
            else:
                uses.append(Lemma(step, {}, earlier_steps.fact_of(offered, read)))
        return earlier_steps.with_unknowns_of(
            reading if is_scalar else beside, [step.reading for step, _ in offers]
        ), tuple(uses)

    def join_partners(self) -> None:
        """Steps are partners if a chain of shared constants joins them."""
        groups: list[list[StepCheck]] = []
        for steps in self.sharing.values():
            touching = [group for group in groups if set(group) & set(steps)]
            merged = list(dict.fromkeys(step for group in (*touching, steps) for step in group))
            groups = [group for group in groups if group not in touching] + [merged]
        for group in groups:
            for step in group:
                step.partners.extend(group)
