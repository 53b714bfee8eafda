"""Keeping judgements between runs: one JSON file each, named by a digest of all that it depends on."""

import json
import os
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from typing import Any

import platformdirs

from ....theory.errors import InputError
from ...records.settings import Settings
from ...run.files import write_text
from .judgement import Judgement

FOLDER_VARIABLE = "BOUNDCHECK_CACHE_DIR"
MAX_ENTRIES = 20_000
_CODE = (".py", ".toml", ".json", ".txt")


@cache
def code_digest() -> str:
    """A version number would miss the changes to a checkout."""
    digest = sha256()
    for package in ("theory", "numerics", "verify"):
        folder = Path(import_module(f"....{package}", __package__).__path__[0])
        for path in sorted(path for path in folder.rglob("*") if path.suffix in _CODE):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def _digest(*values: object) -> str:
    return sha256(json.dumps(values).encode()).hexdigest()


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


class JudgementCache:
    """It only saves time, so what cannot be read or written is passed over."""

    def __init__(self, settings: Settings) -> None:
        self.folder = Path(os.environ.get(FOLDER_VARIABLE) or platformdirs.user_cache_dir("boundcheck")) / "review"
        self.conditions = (code_digest(), settings.seed, float(settings.timeout))

    def _path(self, key: str) -> Path:
        return self.folder / f"{_digest(self.conditions, key)}.json"

    def recall(self, key: str) -> Judgement | None:
        path = self._path(key)
        with suppress(OSError, ValueError, LookupError, TypeError):
            entry = json.loads(path.read_bytes())
            if entry["checksum"] == _digest(path.name, entry["judgement"]):
                with suppress(OSError):
                    os.utime(path)
                return Judgement(**{name: _frozen(value) for name, value in entry["judgement"].items()})
        return None

    def keep(self, key: str, judgement: Judgement) -> None:
        path, data = self._path(key), asdict(judgement)
        with suppress(InputError):
            write_text(path, json.dumps({"checksum": _digest(path.name, data), "judgement": data}))

    def prune(self) -> None:
        """Drops the entries that have gone unused longest."""
        with suppress(OSError):  # Another run may be pruning too.
            entries = list(self.folder.glob("*" + "[0-9a-f]" * sha256().digest_size + ".json"))
            if len(entries) > MAX_ENTRIES:
                for path in sorted(entries, key=lambda path: path.stat().st_mtime)[:-MAX_ENTRIES]:
                    path.unlink(missing_ok=True)
