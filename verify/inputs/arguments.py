"""From what follows `boundcheck check` to checks."""

import os
import re
import runpy
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeGuard

from ...theory.errors import InputError
from ...theory.formula.claim_reader import make_claim
from ...theory.formula.slips import slips
from ...theory.papers import PAPERS
from ...theory.source import read_source
from ...theory.terms.claim import Claim
from ..checks.settle import ClaimCheck
from ..records.collection import Collection
from ..records.protocol import Check
from .claims_file import read_claims

_RELATION = "[<>=≤≥≦≧⩽⩾≠≲≳]"


def as_check(item: Claim | Check, name: str = "") -> Check:
    """A claim with no name of its own takes `name`, or else its statement."""
    if isinstance(item, Claim):
        return ClaimCheck(replace(item, name=item.name or name or item.text))
    return item


def is_checkable(value: object) -> TypeGuard[Claim | Check]:
    methods = all(callable(getattr(type(value), method, None)) for method in ("heading", "decide"))
    return isinstance(value, Claim) or methods


def run_script(path: Path) -> dict[str, object]:
    """The public globals of a user's Python file. What it prints goes to standard error, clear of the report."""
    read_source(path)
    output, sys.stdout = sys.stdout, sys.stderr
    sys.path.insert(0, str(path.resolve().parent))
    try:
        namespace = runpy.run_path(str(path))
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        location = ":".join(map(str, [path, *(lines[-1:] or [getattr(error, "lineno", 1)])]))
        if isinstance(error, InputError):
            raise error.at(location) from None
        raise InputError(f"{type(error).__name__}: {error}", location) from None
    finally:
        sys.stdout = output
    return {name: value for name, value in namespace.items() if not name.startswith("_")}


def script_values(namespace: dict[str, object]) -> Iterator[tuple[str, object]]:
    """Each global, and each item of a global list, once."""
    seen: set[int] = set()
    for name, value in namespace.items():
        listed = isinstance(value, list | tuple)
        for label, item in [(f"{name}-{i}", item) for i, item in enumerate(value, 1)] if listed else [(name, value)]:
            if id(item) not in seen:
                seen.add(id(item))
                yield label, item


def script_checks(namespace: dict[str, object]) -> Collection:
    return Collection([as_check(value, name) for name, value in script_values(namespace) if is_checkable(value)])


def _read_manuscript(path: Path) -> Collection:
    from .manuscript.load import read_manuscript

    manuscript = read_manuscript(path)
    notes = [f"{path}: {manuscript.summary}"] if manuscript.summary else []
    return Collection(list(manuscript.checks), list(manuscript.errors), notes)


_READERS: dict[str, tuple[Callable[[Path], Collection], str]] = {
    ".toml": (read_claims, "add a [[claim]] entry"),
    ".tex": (_read_manuscript, "put '% check:' above a display; --survey lists those that can be read"),
    ".py": (lambda path: script_checks(run_script(path)), "assign a claim, a check or a list of them to a global name"),
}


def is_path(argument: str) -> bool:
    """Every claim has a relation, so text without one that ends like a file's name is meant as a file."""
    if Path(argument).suffix.lower() in _READERS:
        return True
    if re.search(_RELATION, argument):
        return False
    return bool(re.search(r"\.[A-Za-z]\w*$", argument)) or os.path.exists(argument)


def refuse_own_claims(names: Iterable[str]) -> None:
    """Where the names of built-in claims are expected."""
    for name in names:
        if Path(name).suffix.lower() in _READERS or re.search(_RELATION, name):
            raise InputError(f"{name!r} is not a claim's name; formulas and files go to `boundcheck check`")


def read_file(path: Path) -> Collection:
    try:
        if path.suffix.lower() not in _READERS:
            raise InputError(f"expected a formula, or a file ending in one of {', '.join(_READERS)}", str(path))
        reader, remedy = _READERS[path.suffix.lower()]
        found = reader(path)
        if not found.checks and not found.errors:
            raise InputError(f"there is nothing to check; {remedy}", str(path))
        return found
    except InputError as error:
        return Collection(errors=[error.at(error.location or str(path))])


def collect(
    arguments: Iterable[str], given: Sequence[str] = (), integers: Sequence[str] = (), constants: Sequence[str] = ()
) -> Collection:
    """The hypotheses and declarations apply to the formulas among `arguments`."""
    found = Collection()
    for argument in dict.fromkeys(arguments):
        if is_path(argument):
            found.extend(read_file(Path(argument)))
            continue
        try:
            claim = make_claim(argument.strip(), given, integers, constants)
        except InputError as error:
            found.errors.append(_advised(error, argument))
        else:
            found.checks.append(as_check(claim))
            found.notes += (note for note in slips(claim, integers) if note not in found.notes)
    return found


def _advised(error: InputError, argument: str) -> InputError:
    if not re.search(_RELATION, argument) and re.match(rf"({'|'.join(PAPERS)})(\.|$)", argument):
        return InputError(f"{argument!r} is not a formula or a file; a built-in claim goes to `boundcheck verify`")
    if re.fullmatch(r"\s*([\w.]+|[<>=]+)\s*", error.text):
        return InputError(f"{error.text!r} is not a relation; put each in quotes, or the shell takes its < and >")
    return error
