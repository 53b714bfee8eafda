"""`boundcheck lemmas`."""

from typing import Annotated

import typer

from ....theory.errors import InputError, did_you_mean


def lemmas(
    word: Annotated[str, typer.Argument(metavar="WORD", help="List only the lemmas that mention this.")] = "",
) -> None:
    """List the built-in lemmas, as a claims file."""
    from ....theory.library.entries import library

    entries = [text for lemma in library().values() if word.casefold() in (text := lemma.listing).casefold()]
    if not entries:
        raise InputError(f"no built-in lemma mentions {word!r}{did_you_mean(word, library())}")
    print("\n\n".join(entries))
