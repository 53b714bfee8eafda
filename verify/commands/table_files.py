"""From what follows `boundcheck table` to files."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from ...theory.errors import InputError, did_you_mean
from ...theory.papers import PAPERS
from ..inputs.arguments import read_file
from ..inputs.script import Script
from ..inputs.toml_file import read_toml
from ..papers import catalogue, overviews, paper
from ..papers.main_theorems import evidence, main_theorems, wrong_constructions
from ..records.collection import Collection
from ..records.report import Report
from ..records.settings import Settings
from ..reports.tables.booktabs import MARK, document, fragment, slug
from ..reports.tables.paper_tables import errata_table, summary_table, verdicts_table
from ..reports.tables.table_record import Table
from ..reports.tables.tables_file import BoundsTable, read_tables
from ..reports.tables.verdicts import verdict_table
from ..run.files import write_text
from ..run.premises import with_premises
from ..run.workers import Failure, perform_all

Builder = Callable[[Settings], Table]

DOCUMENT = "tables"
_OF_ALL_CLAIMS = {"summary": summary_table, "errata": errata_table, "verdicts": verdicts_table}
_EVIDENCE = "evidence"
# A table that is not a grid of formulas makes many measurements, and may take this many time-outs.
_TIMEOUTS_PER_TABLE = 60


def _without_mutants(build: Callable[[Report], Table], report: Report) -> Table:
    return build(replace(report, results=[result for result in report.results if not result.change]))


@dataclass
class Plan:
    """The tables that were asked for. Everything is read and checked before anything is computed."""

    settings: Settings
    reports: list[tuple[Collection, dict[str, Callable[[Report], Table]]]] = field(default_factory=list)
    builders: list[tuple[str, Builder]] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    unsaved: list[InputError] = field(default_factory=list)  # Certificates that could not be written.

    def add_built_in(self, selectors: Sequence[str]) -> None:
        wanted = tuple(selectors)
        builders: dict[str, Builder] = {name: build for key in PAPERS for name, build in paper(key).TABLES.items()}
        known = [*_OF_ALL_CLAIMS, _EVIDENCE, *builders]
        for selector in selectors:
            if not any(name.startswith(selector) for name in known):
                hint = did_you_mean(selector, known) or f"; the tables are {', '.join(known)}"
                raise InputError(f"no built-in table matches {selector!r}{hint}")
        if from_results := [name for name in (*_OF_ALL_CLAIMS, _EVIDENCE) if name.startswith(wanted)]:
            self._add_from_results(from_results)
        self.builders += [(name, build) for name, build in builders.items() if name.startswith(wanted)]

    def _add_from_results(self, names: Sequence[str]) -> None:
        """One run serves them all."""
        known = catalogue()
        theorems = main_theorems(known.values())
        tables: dict[str, Callable[[Report], Table]] = {
            name: partial(_without_mutants, partial(build, overviews()))
            for name, build in _OF_ALL_CLAIMS.items()
            if name in names
        }
        checks = [*known.values()] if tables else with_premises(theorems, known)
        if _EVIDENCE in names:
            tables[_EVIDENCE] = partial(evidence, known)
            checks += [wrong for theorem in theorems for wrong in wrong_constructions(theorem)]
        self.reports.append((Collection(checks), tables))

    def add_file(self, path: Path) -> None:
        """A tables file; a script, with its tables; or any file of claims, for its verdicts."""
        self.files.append(path)
        if path.suffix.lower() == ".toml" and "claim" not in (content := read_toml(path)).data:
            self.builders += [(table.name, table) for table in read_tables(content)]
            return
        if path.suffix.lower() == ".py":
            script = Script.run(path)
            listed = script.namespace.get("TABLES", {})
            builders = [(name, _Ready(value)) for name, value in script.public_values() if isinstance(value, Table)]
            builders += listed.items() if isinstance(listed, dict) else ()
            self.builders += builders
            collection = script.checks()
            if not builders and not collection.checks:
                raise InputError("there is no table here; assign a Table to a global name", str(path))
        else:
            collection = read_file(path)
        for error in collection.errors:
            raise error
        if collection.checks:
            self.reports.append((collection, {f"{path.stem}-verdicts": verdict_table}))

    def __len__(self) -> int:
        return len(self.builders)

    def preload(self) -> tuple[str, ...]:
        return ()

    def time_limit(self, position: int) -> float:
        builder = self.builders[position][1]
        return self.settings.timeout * (len(builder.rows) if isinstance(builder, BoundsTable) else _TIMEOUTS_PER_TABLE)

    def perform(self, position: int) -> Table:
        return self.builders[position][1](self.settings)

    def built(self, jobs: int | None, progress: Callable[[], object]) -> list[Table]:
        tables: dict[int, Table] = {}
        with closing(perform_all(self, jobs)) as outcomes:
            for i, outcome in outcomes:
                if isinstance(outcome, Failure):
                    raise InputError(f"the table {self.builders[i][0]!r} could not be built: {outcome.sentence}")
                if isinstance(outcome, InputError):
                    raise outcome
                tables[i] = outcome
                progress()
        return [tables[i] for i in sorted(tables)]

    def from_results(self, run: Callable[[Collection], Report]) -> list[Table]:
        tables: list[Table] = []
        for collection, builders in self.reports:
            report = run(collection)
            if report.unfinished:
                raise KeyboardInterrupt
            for error in report.unreadable:
                raise error
            self.unsaved += report.errors
            tables += [replace(build(report), name=name) for name, build in builders.items()]
        return tables


@dataclass(frozen=True)
class _Ready:
    table: Table

    def __call__(self, _settings: Settings) -> Table:
        return self.table


def write_tables(
    tables: Iterable[Table], out: Path | str, bare: bool = False, inputs: Sequence[Path] = ()
) -> list[Path]:
    """Write `NAME.tex` for each table, and last `tables.tex`, a document that inputs them all."""
    texts: dict[str, str] = {}
    for table in tables:
        stem = slug(table.name)
        if stem.lower() in (DOCUMENT, *map(str.lower, texts)):
            raise InputError(f"the table {table.name!r} needs another name: {stem}.tex is taken")
        texts[stem] = fragment(table, bare)
    texts[DOCUMENT] = document("Bounds and verdicts", list(texts), bare)
    paths = [Path(out) / f"{stem}.tex" for stem in texts]
    for path in filter(Path.is_file, paths):
        if not path.read_bytes().startswith((MARK.encode(), rb"\begin{tabular}{@{}")):
            raise InputError(
                "boundcheck did not write this file, so will not replace it; choose another --out", str(path)
            )
    for path, text in zip(paths, texts.values(), strict=True):
        write_text(path, text, inputs)
    return paths
