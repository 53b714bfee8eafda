"""Certificate files: one for each proved or refuted claim. This module imports the kernel and no engine."""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any

from ...theory.terms.claim import AnyClaim
from ..kernel.certificate import FORMAT, replay
from ..kernel.goal import Fails, Holds, RejectedError, require
from ..kernel.theorem import Theorem


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()


def digest(content: Mapping[str, Any]) -> str:
    """It shows that a file was changed. Soundness does not rest on it: the kernel replays every step regardless."""
    return _sha256(json.dumps({key: content[key] for key in content if key != "digest"}, sort_keys=True))


def file_name(name: str) -> str:
    """Safe on any file system, and distinct for distinct names even where case is ignored."""
    stem = re.sub(r"[^a-z0-9_.]+", "-", name.lower()).strip("-.")[:80]
    return f"{stem}.json" if stem and stem == name else f"{stem or 'claim'}-{_sha256(name)[:10]}.json"


def file_text(name: str, certificate: Mapping[str, Any]) -> str:
    """One step on each line, so that a changed proof makes a readable diff."""
    content = {"format": FORMAT, "name": name, **certificate}
    fields = [f' "{key}": {json.dumps(value)}' for key, value in content.items() if key != "steps"]
    steps = ",\n".join(f"  {json.dumps(step)}" for step in content["steps"])
    return "{\n" + ",\n".join([*fields, f' "steps": [\n{steps}\n ]', f' "digest": "{digest(content)}"']) + "\n}\n"


def load(text: str) -> tuple[str, Theorem]:
    """The name in a certificate file, and what it establishes. Raises `RejectedError` for any fault."""
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise RejectedError(f"it is not complete JSON ({error})") from None
    require(isinstance(content, dict) and isinstance(content.get("name"), str), "it is not a certificate")
    require(content.get("format") in (1, FORMAT), f"it has format {content.get('format')!r}, not 1 or {FORMAT}")
    require(content.get("digest") == digest(content), "it was changed after it was written: the digest differs")
    return content["name"], replay(content)


def recall(text: str) -> dict[AnyClaim, Theorem]:
    """The claims that a saved certificate still settles; none if it is rejected."""
    try:
        _, theorem = load(text)
    except RejectedError:
        return {}
    return {part.goal.stated: part for part in theorem.walk() if isinstance(part.goal, Holds | Fails)}
