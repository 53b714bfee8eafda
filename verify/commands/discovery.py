"""Which files `boundcheck check` would find claims in. A broken one counts, so that its error is seen."""

import re
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from ...theory.errors import InputError
from ..inputs.toml_file import read_toml


def _is_claims_entry(key: str, value: object) -> bool:
    """A misspelt header counts if what follows it is plainly a claim."""
    tables = [table for table in (value if isinstance(value, list) else [value]) if isinstance(table, dict)]
    if key == "claim" and isinstance(value, list):
        return bool(tables)
    return bool(get_close_matches(key.lower(), ["claim"])) and any("statement" in table for table in tables)


def _toml_has_claims(path: Path) -> bool:
    with suppress(InputError):
        return any(_is_claims_entry(key, value) for key, value in read_toml(path).data.items())
    # With no zero bytes, a file that was saved as UTF-16 matches too.
    return bool(re.search(rb"(?im)^\W*(\[\W*claims?\W*\]|claim\W*=)", path.read_bytes().replace(b"\0", b"")))


def may_have_claims(path: Path) -> bool:
    """Of a script this says only that it imports boundcheck: it must be run to tell more."""
    if path.suffix.lower() == ".tex":
        from ..inputs.manuscript.load import has_marks

        return has_marks(path)
    try:
        if path.suffix.lower() == ".toml":
            return _toml_has_claims(path)
        return bool(re.search(rb"(?m)^\W*(from|import)\b.*\bboundcheck\b", path.read_bytes()))
    except OSError:
        return True
