"""Judging every step of a manuscript, in worker processes, and reusing what earlier runs found."""

import time
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path

from ....theory.errors import InputError
from ....theory.latex.narrative.narration import narrate
from ....theory.latex.narrative.scenes import Scene
from ...records.settings import Settings
from ...run.runner import SLOW_IMPORTS
from ...run.tasks import with_grace
from ...run.workers import Failure, failure_from, perform_all
from .edits import edits
from .judgement import Judgement
from .judgement_cache import JudgementCache
from .judging import judge
from .questions import Question, question_for
from .quotation import Quotation, Sources
from .reviewed import Review, ReviewedStep, UsedFact
from .rewriting import rewritten

_NOT_REACHED = Judgement("open", "the run was interrupted before it was judged")
_CARRIED_OVER = {field.name for field in fields(Judgement)} & {field.name for field in fields(ReviewedStep)} - {"facts"}


@dataclass(frozen=True)
class _Judging:
    questions: Sequence[Question]
    settings: Settings

    def __len__(self) -> int:
        return len(self.questions)

    def preload(self) -> Iterator[str]:
        return iter(SLOW_IMPORTS)

    def time_limit(self, position: int) -> float:
        return with_grace(self.settings.timeout)

    def perform(self, position: int) -> Judgement:
        return judge(self.questions[position], self.settings)


def _asked(scene: Scene) -> Question | Judgement:
    try:
        return question_for(scene)
    except Exception as error:
        return Judgement("unread", error.cause if isinstance(error, InputError) else failure_from(error).sentence)


def _as_judgement(outcome: Judgement | InputError | Failure) -> Judgement:
    if isinstance(outcome, InputError):
        return Judgement("unread", outcome.cause)
    if isinstance(outcome, Failure):
        return Judgement("open", outcome.sentence, is_cut_short=outcome.word == "timeout")
    return outcome


def _placed(scene: Scene, question: Question | Judgement, judgement: Judgement, sources: Sources) -> ReviewedStep:
    step, facts = Quotation(scene, sources), question.facts if isinstance(question, Question) else ()
    return ReviewedStep(
        location=scene.location,
        latex=step.latex,
        facts=tuple(UsedFact(facts[position].location, statement) for position, statement in judgement.facts),
        rewritten=None if judgement.edit is None else rewritten(step, edits(scene)[judgement.edit]),
        **{name: getattr(judgement, name) for name in _CARRIED_OVER},
    )


def _with_doubts(steps: list[ReviewedStep]) -> Iterator[ReviewedStep]:
    """An earlier step is a fact for later ones, whatever becomes of it."""
    doubts: dict[str, tuple[str, ...]] = {}
    for step in steps:
        if step.status in ("follows", "conditional"):
            places = (place for fact in step.facts for place in doubts.get(fact.location, ()))
            step = replace(step, rests_on=tuple(dict.fromkeys(places)))
        if step.status == "suspect" or step.rests_on:
            doubts[step.location] = (*doubts.get(step.location, ()), *(step.rests_on or [step.location]))
        yield step


class Reviewer:
    """Making one reads the manuscript, so that a bad path is refused before any work is done."""

    def __init__(self, path: Path, settings: Settings, jobs: int | None = None, uses_cache: bool = True) -> None:
        if path.suffix.lower() != ".tex":
            raise InputError("a review reads the main .tex file of a manuscript", str(path))
        self.path, self.settings, self.jobs, self.start = path, settings, jobs, time.perf_counter()
        self.cache = JudgementCache(settings) if uses_cache else None
        self.narrative, self.sources = narrate(path), Sources()
        self.sources.read(self.narrative.files)  # The author may edit them while the steps are judged.

    def run(self, progress: Callable[[], object] = lambda: None) -> Review:
        """After Ctrl-C, the steps that were not reached are open."""
        scenes = self.narrative.scenes
        asked = [_asked(scene) for scene in scenes]
        keys = [question.key if isinstance(question, Question) else None for question in asked]
        copies = Counter(key for key in keys if key is not None)
        known = {key: found for key in copies if self.cache and (found := self.cache.recall(key))}
        reused = sum(copies[key] for key in known)
        waiting = {q.key: q for q in asked if isinstance(q, Question) and q.key not in known}
        for _ in range(len(scenes) - sum(copies[key] for key in waiting)):
            progress()
        with suppress(KeyboardInterrupt), closing(self._judged(list(waiting.values()))) as judged:
            for key, judgement in judged:
                known[key] = judgement
                for _ in range(copies[key]):
                    progress()
        steps = [
            _placed(scene, q, q if isinstance(q, Judgement) else known.get(q.key, _NOT_REACHED), self.sources)
            for scene, q in zip(scenes, asked, strict=True)
        ]
        errors = [*self.narrative.errors, *self._emptiness(steps)]
        unfinished = sum(count for key, count in copies.items() if key not in known)
        seconds = time.perf_counter() - self.start
        return Review(str(self.path), [*_with_doubts(steps)], self.narrative, errors, seconds, reused, unfinished)

    def _judged(self, questions: list[Question]) -> Generator[tuple[str, Judgement]]:
        if not questions:
            return
        with closing(perform_all(_Judging(questions, self.settings), self.jobs)) as outcomes:
            for position, outcome in outcomes:
                key, judgement = questions[position].key, _as_judgement(outcome)
                # A crash or a lack of memory may be the machine's doing.
                if self.cache and (judgement.is_cut_short or not isinstance(outcome, Failure)):
                    self.cache.keep(key, judgement)
                yield key, judgement
        if self.cache:
            self.cache.prune()

    def _emptiness(self, steps: list[ReviewedStep]) -> Iterator[InputError]:
        statuses = {step.status for step in steps} - {"definition"}
        if not statuses:
            yield InputError("there is no step to review: no display derives a relation", str(self.path))
        elif statuses == {"unread"}:
            first = next(step for step in steps if step.status == "unread")
            yield InputError(f"no step could be read; at {first.location}, {first.reason}", str(self.path))
