"""From what follows `boundcheck check` to checks."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from ...theory.errors import InputError
from ...theory.formula.claim_reader import read_claim
from ...theory.formula.declarations import Declarations
from ...theory.formula.slips import slips
from ...theory.papers import PAPERS
from ..records.collection import Collection
from .checkable import as_check
from .claims_file import read_claims

_RELATION = r"[<>=≤≥≦≧⩽⩾≠≲≳⪯⪰≺≻∈]|\w\(.*\)\s*$|\sin\s"  # Or a property, or membership.


class NothingToCheckError(InputError):
    """A file that could be read, and holds no claim."""


def _read_script(path: Path) -> Collection:
    from .script import Script

    return Script.run(path).checks()


def _read_manuscript(path: Path) -> Collection:
    from .manuscript.load import read_manuscript

    manuscript = read_manuscript(path)
    notes = [f"{path}: {manuscript.summary}"] if manuscript.summary else []
    included = {file.resolve() for file in manuscript.files} - {path.resolve()}
    return Collection(list(manuscript.checks), list(manuscript.errors), notes, included)


_READERS: dict[str, tuple[Callable[[Path], Collection], str]] = {
    ".toml": (read_claims, "add a [[claim]] entry"),
    ".tex": (_read_manuscript, "put '% check:' above a display; --survey lists those that can be read"),
    ".py": (_read_script, "assign a claim, a check or a list of them to a global name"),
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
            raise NothingToCheckError(f"there is nothing to check; {remedy}", str(path))
        return found
    except InputError as error:
        return Collection(errors=[error if error.location else error.at(str(path))])


def collect(arguments: Iterable[str], declared: Declarations) -> Collection:
    """The hypotheses and declarations apply to the formulas among `arguments`."""
    found = Collection()
    for argument in dict.fromkeys(arguments):
        if is_path(argument):
            found.extend(read_file(Path(argument)))
            continue
        try:
            claim = read_claim(argument.strip(), declared)
        except InputError as error:
            found.errors.append(_advised(error, argument))
        else:
            found.checks.append(as_check(claim))
            found.notes += (note for note in slips(claim, declared.integers) if note not in found.notes)
    return found


def _advised(error: InputError, argument: str) -> InputError:
    if not re.search(_RELATION, argument) and re.match(rf"({'|'.join(PAPERS)})(\.|$)", argument):
        return InputError(f"{argument!r} is not a formula or a file; a built-in claim goes to `boundcheck verify`")
    if re.fullmatch(r"\s*([\w.]+|[<>=]+)\s*", error.text):
        return InputError(f"{error.text!r} is not a relation; put each in quotes, or the shell takes its < and >")
    return error
