"""Reading a user's file."""

from pathlib import Path
from typing import Literal

from .errors import InputError

MAX_FILE_BYTES = 50_000_000


def read_source(path: Path, errors: Literal["strict", "replace"] = "strict") -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"the file is larger than {MAX_FILE_BYTES // 10**6} MB", str(path))
        return path.read_text(encoding="utf-8-sig", errors=errors)
    except OSError as error:
        raise InputError(f"cannot read: {error.strerror}", str(path)) from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError("the file is not UTF-8 text; save it as UTF-8", f"{path}:{line}") from None
