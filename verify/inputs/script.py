"""A Python file of claims. Each claim that it makes is checked, or is a part of a check, or is an error."""

import ast
import runpy
import sys
import traceback
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from types import FunctionType, ModuleType

from ...theory.errors import InputError
from ...theory.formula.reader import read_relations
from ...theory.formula.scaled_bound import ScaledBound
from ...theory.source import read_source
from ...theory.terms.claim import AnyClaim
from ..checks.kinds.bound import Bound
from ..checks.kinds.entry import Entry
from ..checks.scaling import ScalingCheck
from ..kernel.goal import Fails
from ..records.collection import Collection
from ..records.making import Display, Made, recording
from ..records.protocol import Check
from ..records.wording import file_and_line
from .checkable import as_check, is_checkable
from .object_graph import Labelled, contents, used_by, walk

MAX_YIELDED = 10_000
_MAKERS = frozenset({"claim", "Formula", "Reduction", "Sampled", "Cited", "ScalingCheck"})
_CHECKERS = frozenset({"check", "assert_holds"})  # These make a claim when they are given text.
_RUN_NAME = "<run_path>"
_script_folders: set[Path] = set()


def _is_stated(value: object) -> bool:
    return is_checkable(value) or isinstance(value, Fails | ScaledBound)


def _needs_arguments(function: FunctionType) -> bool:
    return function.__code__.co_argcount > len(function.__defaults__ or ())


def _folder_of(module: object) -> Path | None:
    """The folder from which it was imported, which for a part of a package is the one that holds the package."""
    if not isinstance(module, ModuleType) or module.__name__.partition(".")[0] == __name__.partition(".")[0]:
        return None
    place = next(iter(vars(module).get("__path__") or ()), vars(module).get("__file__"))
    parents = Path(place).parents if isinstance(place, str) else ()
    return next(islice(parents, module.__name__.count("."), None), None)


def _import_from(folder: Path) -> None:
    """Forget the neighbours of scripts in other folders, whose names this one's may share."""
    others = _script_folders - {folder}
    for name, module in reversed([*sys.modules.items()]) if others else ():  # A package's parts need it.
        top = name.partition(".")[0]
        is_shadowed = _folder_of(module) in others and ((folder / top).is_dir() or (folder / f"{top}.py").exists())
        if is_shadowed and name != "__main__":
            del sys.modules[name]
    _script_folders.add(folder)
    sys.path.insert(0, str(folder))


@contextmanager
def _running(path: Path) -> Iterator[list[Made]]:
    """What the user's code prints goes to standard error, clear of the report."""
    try:
        with redirect_stdout(sys.stderr), recording(str(path)) as made:
            yield made
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        location = ":".join(map(str, [path, *(lines[-1:] or [getattr(error, "lineno", 1)])]))
        if isinstance(error, InputError):
            raise error.at(location) from None
        raise InputError(f"{type(error).__name__}: {error}", location) from None


@dataclass(frozen=True)
class Script:
    path: Path
    namespace: Mapping[str, object]
    made: list[Made]

    @staticmethod
    def run(path: Path) -> "Script":
        read_source(path)
        _import_from(path.resolve().parent)
        with _running(path) as made:
            namespace = runpy.run_path(str(path), run_name=_RUN_NAME)
        return Script(path, {name: value for name, value in namespace.items() if name != "__builtins__"}, made)

    def public_values(self) -> list[Labelled]:
        """Each public global, and each item of one that is a list, once."""
        found: dict[int, Labelled] = {}
        for name, value in self.namespace.items():
            if not name.startswith("_"):
                for label, item in self._contents(name, value) if isinstance(value, list | tuple) else [(name, value)]:
                    found.setdefault(id(item), (label, item))
        return list(found.values())

    def _is_own(self, value: object) -> bool:
        """Defined in the script, or in a module beside it."""
        home = value if isinstance(value, ModuleType) else sys.modules.get(getattr(value, "__module__", ""))
        return getattr(value, "__module__", "") == _RUN_NAME or _folder_of(home) == self.path.resolve().parent

    def _contents(self, label: str, value: object) -> list[Labelled]:
        return contents(label, value, self._is_own)

    def _held(self, label: str, value: object) -> list[Labelled]:
        if _is_stated(value) or isinstance(value, Display):
            return []
        # A library's iterator, such as a file, may block or do work.
        is_plain = type(value).__module__ in ("builtins", "itertools") or self._is_own(type(value))
        if not (label and is_plain and isinstance(value, Iterator)):
            return self._contents(label, value)
        items = list(islice(value, MAX_YIELDED + 1))
        if len(items) > MAX_YIELDED and any(map(_is_stated, items)):
            raise InputError(f"{label} yields more than {MAX_YIELDED:,} items; put them in a list")
        return [*self._contents(label, items), *self._contents(label, value)]

    def _used_by(self, function: FunctionType) -> list[object]:
        """To name a container is not to use every claim in it. A builder of obligations is asked which it takes."""

        def opened(_: str, value: object) -> list[Labelled]:
            return [] if _is_stated(value) or isinstance(value, Bound) else self._contents("", value)

        named = used_by(function)
        reached = [value for _, value in walk((("", value) for value in named), opened).values()]
        used_claims = [value for value in named if isinstance(value, AnyClaim | Fails)]
        used: list[object] = [*used_claims, *(v for v in reached if isinstance(v, Bound | FunctionType))]
        has_others = sum(isinstance(value, AnyClaim | Fails) for value in reached) > len(used_claims)
        if has_others and not _needs_arguments(function):
            with _running(self.path):
                used.append(list(built) if isinstance(built := function(), Iterator) else built)
        return used

    def _parts(self, wholes: Iterable[object], through_code: bool) -> Mapping[int, Labelled]:
        def opened(_: str, value: object) -> list[Labelled]:
            if isinstance(value, FunctionType) and through_code and self._is_own(value):
                return [("", item) for item in self._used_by(value)]
            return [] if isinstance(value, AnyClaim) else self._contents("", value)

        return walk((part for whole in wholes for part in opened("", whole)), opened)

    def checks(self) -> Collection:
        with _running(self.path) as made_later:
            held = walk(self.namespace.items(), self._held)
        made = [*self.made, *made_later]
        public = {id(value): (label, value) for label, value in self.public_values() if is_checkable(value)}
        named = {key: public.get(key, entry) for key, entry in held.items() if _is_stated(entry[1])}
        stated = named | {id(item): ("", item) for item in self._dropped(made, held)}
        values = [value for _, value in stated.values()]
        parts, used = (self._parts(values, through_code) for through_code in (False, True))
        places = {id(item): f"{self.path}:{lines[0]}" for item, lines in made}
        found = Collection()
        for key, (label, value) in stated.items():
            if key in public or key not in (used if isinstance(value, AnyClaim | Fails) else parts):
                found.checks.append(_as_check(value, label, places))
        builders = self._parts([self.namespace.get("TABLES")], through_code=True)
        functions = (value for _, value in (*used.values(), *builders.values()) if isinstance(value, FunctionType))
        lines = {f.__code__.co_firstlineno for f in functions if f.__code__.co_filename == str(self.path)}
        found.errors += self._never_run(ast.parse(read_source(self.path)), lines.union(*(m.lines for m in made)))
        found.errors += [*self._unwrapped(), *_ambiguous_premises(found)]
        return found

    def _dropped(self, made: list[Made], held: Mapping[int, Labelled]) -> Iterator[object]:
        """What was made and then lost, as by assigning twice to one name, unless a copy of it was kept."""
        kept = [value for _, value in held.values() if _is_stated(value) or isinstance(value, Display)]
        kept += [value for _, value in self._parts(kept, through_code=True).values()]
        claims = {value for value in kept if isinstance(value, AnyClaim)}
        # `dataclasses.replace` hands the very same location to the copy.
        places = {id(value.location) for value in kept if isinstance(value, Entry)}
        for item, _ in made:
            if isinstance(item, AnyClaim) and item not in claims:
                claims.add(item)
                yield item
            elif isinstance(item, Entry) and id(item.location) not in places:
                places.add(id(item.location))
                if Path(file_and_line(item.location)[0]).name == self.path.name:
                    yield item

    def _never_run(self, node: ast.AST, run: set[int]) -> Iterator[InputError]:
        """Code that holds claims of its own, and that neither the script nor one of its checks has used."""
        if isinstance(node, ast.If) and "__name__ == '__main__'" in ast.unparse(node.test):
            remedy = "that block is not run, so move it out"
        elif isinstance(node, ast.FunctionDef | ast.Lambda):
            required = node.args.args[: len(node.args.args) - len(node.args.defaults)]
            if any(argument.arg not in ("self", "cls") for argument in required):
                return
            remedy = "nothing calls that function, so assign its result to a name"
        else:
            yield from (error for child in ast.iter_child_nodes(node) for error in self._never_run(child, run))
            return
        calls = (part for part in ast.walk(node) if isinstance(part, ast.Call))
        making = next(filter(self._makes_a_claim, calls), None)
        if making and run.isdisjoint(getattr(part, "lineno", 0) for part in ast.walk(node)):
            yield InputError(f"this claim is never made: {remedy}", f"{self.path}:{making.lineno}")

    def _makes_a_claim(self, call: ast.Call) -> bool:
        written = ast.unparse(call.func)
        name = getattr(self.namespace.get(written), "__name__", written.rpartition(".")[2])
        has_text = any(isinstance(argument, ast.Constant | ast.JoinedStr) for argument in call.args[:1])
        return name in _MAKERS or (name in _CHECKERS and has_text)

    def _unwrapped(self) -> Iterator[InputError]:
        """Relations that stand among claims in a list, as text or in SymPy."""
        for name, value in self.namespace.items():
            if isinstance(value, list) and any(map(_is_stated, value)):
                for item in filter(_is_bare_relation, value):
                    yield InputError(f"{item} in {name} is not a claim; write claim(...) round it", str(self.path))


def _is_bare_relation(value: object) -> bool:
    if not isinstance(value, str):
        return getattr(value, "is_Relational", False) is True
    try:
        return bool(read_relations(value))
    except InputError:
        return False


def _as_check(value: object, label: str, places: Mapping[int, str]) -> Check:
    if isinstance(value, ScaledBound):
        return ScalingCheck(value)
    if isinstance(value, Fails):
        return as_check(replace(value.stated, expect="fails", location=places.get(id(value.stated), "")), label)
    if isinstance(value, AnyClaim):
        value = replace(value, location=value.location or places.get(id(value), ""))
    assert is_checkable(value)
    return as_check(value, label)


def _ambiguous_premises(found: Collection) -> Iterator[InputError]:
    uses = Counter(check.name for check in found.checks)
    for check in found.checks:
        for name in getattr(check, "rests_on", ()):
            if uses[name] > 1:
                cause = f"{check.name} rests on {name!r}, but {uses[name]} checks have that name"
                yield InputError(cause, check.heading().location)
