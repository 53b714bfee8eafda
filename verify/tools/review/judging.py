"""Giving one step of a manuscript its status."""

from dataclasses import replace

from ....theory.errors import InputError
from ....theory.latex.reading.beside import read_beside
from ....theory.latex.reading.names import Names
from ....theory.latex.reading.surroundings import Context
from ....theory.terms.equations import equation_of
from ....theory.terms.term import Term
from ...engines.toolkit.prover import OutOfTimeError
from ...records.settings import Settings
from .conditions import is_simple
from .grounding import has_averages
from .hearing import Hearing
from .inquiry import Clock, Inquiry
from .judgement import Judgement
from .questions import Question
from .repairs import Mender
from .writing_up import Premises


def judge(question: Question, settings: Settings) -> Judgement:
    scene, clock = question.scene, Clock(settings.timeout)
    if scene.role != "step":
        return Judgement("definition", "it defines a symbol" if scene.role == "definition" else "it is assumed")
    if not scene.links:
        return Judgement("unread", scene.problem)
    try:
        context = Context(scene.links, Names(), scene.display.nearby, guessing=True)
        step = read_beside(scene.link, context, [fact.item for fact in question.facts])
    except InputError as error:
        return Judgement("unread", error.cause)
    premises = Premises(question, step)
    mender, hearings = Mender(step, scene, clock.keep_time), list[Hearing]()

    def heard(facts: list[Term], is_coarse: bool) -> Judgement | None:
        inquiry = Inquiry(step, facts, settings, clock, is_coarse)
        hearings.append(Hearing(question, premises, mender, inquiry, hearings[0] if hearings else None))
        return hearings[-1].judgement()

    try:
        everything = [*premises.places]
        plain = [fact for fact in everything if is_simple(fact) or (equation_of(fact) and not has_averages(fact))]
        is_coarse = any(map(has_averages, (*everything, *step.alone.given)))
        found, first = heard(everything, is_coarse), hearings[0]
        has_own_averages = any(map(has_averages, step.alone.statement))
        if not found and first.is_blind and has_own_averages and not is_coarse:
            found = heard(everything, is_coarse=True)
        # A fact that was misread, or is itself wrong, may leave only models in which the sides vanish.
        has_others = any(fact not in plain for fact in first.facts)
        if not found and ((is_coarse and has_own_averages) or (has_others and not first.failing)):
            found = heard(plain, is_coarse=False)
        found = found or first.miscopied() or (first.blindly() if first.is_blind or is_coarse else None)
        return found or premises.record("open", first.reason, first.facts)
    except OutOfTimeError:
        best = next((hearing.best for hearing in hearings if hearing.best), None)
        return replace(best or premises.record("open", "it ran out of time", hearings[0].facts), is_cut_short=True)
