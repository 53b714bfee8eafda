"""From a manuscript's files to its blocks and scenes."""

from pathlib import Path

from ...errors import InputError
from ..reading.links import Link, contents
from ..syntax.displays import find_displays
from ..syntax.preprocessor import Expander
from .outline import blocks, outline
from .scenes import Narrative, Scene


def narrate(path: Path) -> Narrative:
    expander = Expander()
    try:
        tokens = [token for token in expander.file(path) if not token.is_comment]
    except InputError as error:
        raise error.at(error.location or str(path)) from None
    errors = list(expander.errors)  # Those that follow are about `% check` comments.
    displays = find_displays(expander, tokens)
    scenes: list[Scene] = []
    last: Link | None = None
    for display in displays:
        try:
            links = contents(display.tokens, lambda last=last: last).links
        except InputError as error:
            scenes.append(Scene(display, [], 0, problem=error.cause))
            links = []
        last = links[-1] if links else None
        scenes += [Scene(display, links, k, "definition" if link.defined else "step") for k, link in enumerate(links)]
    return Narrative(list(blocks(outline(tokens, displays))), scenes, errors, list(expander.files))
