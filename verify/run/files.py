"""Writing outputs safely."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ...theory.errors import InputError


@contextmanager
def atomic_path(path: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """A scratch path, with the same suffix, that replaces `path` once the block has written it whole."""
    if os.path.exists(path) and any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError("this output would overwrite an input", str(path))
    scratch = path.with_name(f".{os.getpid()}-{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write: {error.strerror or error}", str(path)) from None


def write_text(path: Path, text: str, inputs: Iterable[Path] = ()) -> None:
    with atomic_path(path, inputs) as scratch:
        scratch.write_text(text, encoding="utf-8")
