"""From a manuscript's files to its blocks and scenes."""

from collections.abc import Iterator
from pathlib import Path

from ...errors import InputError
from ..syntax.displays import find_displays
from ..syntax.preprocessor import Expander
from .derivations import Derivation
from .discourse import discourse
from .drafts import Draft
from .outline import Passage, blocks, outline
from .scenes import Narrative
from .stages import Records, Survey
from .walking import Walk


def narrate(path: Path) -> Narrative:
    expander = Expander()
    try:
        tokens = [token for token in expander.file(path) if not token.is_comment]
    except InputError as error:
        raise error.at(error.location or str(path)) from None
    errors = list(expander.errors)  # Those that follow are about `% check` comments.
    displays = find_displays(expander, tokens)
    root = outline(tokens, displays)
    derivations: dict[int, Derivation] = {}
    last: Derivation | None = None
    for display in displays:
        last = derivations[id(display)] = Derivation(display, last)
    survey = Survey({passage: discourse(passage) for passage in _passages(root)}, derivations)
    # The first walk finds what each label stands for, since the text may cite it before it comes.
    first = Walk(root, Records(survey)).records
    survey.labelled, survey.optional, survey.cites = first.labelled, first.asked, first.cites
    survey.reused = {symbol for symbol, meanings in first.meanings.items() if len(meanings) > 1}
    drafts = Walk(root, Records(survey)).records.drafts
    met = {draft.derivation for draft in drafts}
    for own in (own for own in derivations.values() if own not in met):  # As in a title.
        drafts += [Draft(own, k, "step", [], (), own, []) for k in range(max(len(own.links), 1))]
    order = {id(display): k for k, display in enumerate(displays)}
    drafts.sort(key=lambda draft: (order[id(draft.derivation.display)], draft.position))
    scenes = [draft.scene() for draft in drafts if draft.derivation.links or draft.derivation.problem]
    return Narrative(list(blocks(root)), scenes, errors, list(expander.files))


def _passages(passage: Passage) -> Iterator[Passage]:
    yield passage
    for part in passage.parts:
        if isinstance(part, Passage):
            yield from _passages(part)
