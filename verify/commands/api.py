"""Checking claims from Python."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict, Unpack

from ...theory.errors import InputError, did_you_mean
from ...theory.formula.claim_reader import read_claim
from ...theory.formula.declarations import Declarations
from ...theory.formula.lemma_names import using
from ...theory.formula.name_lists import names
from ...theory.formula.syntax import latin_name
from ...theory.terms.claim import AnyClaim, Expectation, lemmas_within
from ...theory.terms.relation import Relation
from ..inputs.arguments import read_file
from ..inputs.checkable import as_check, is_checkable
from ..records.collection import Collection
from ..records.making import note_made
from ..records.protocol import Check
from ..records.report import UnsavedError, fails
from ..records.result import Result
from ..records.settings import Settings
from ..reports import notebook
from ..reports.text import result_text
from ..run.runner import Runner
from ..run.store import Store

if TYPE_CHECKING:
    from sympy import Basic

    from ..checks.best_constant import Best
    from ..tools.review.reviewed import Review

Statement: TypeAlias = "str | Relation | Basic"
Texts: TypeAlias = str | Iterable[str]
Symbols: TypeAlias = "str | Basic | Iterable[str | Basic]"


class Options(TypedDict, total=False):
    """As the command line's options of the same names."""

    timeout: float
    seed: int
    device: Literal["auto", "cpu", "cuda"]
    effort: Literal["normal", "thorough"]
    certificates: str | Path
    jobs: int
    scheduler: str
    mutate: bool


@dataclass(frozen=True)
class Checked(Result):
    """A result that is true only if the claim came out as expected, so `assert check(...)` means what it says."""

    def __bool__(self) -> bool:
        return not fails(self)

    def __str__(self) -> str:
        return result_text(self, explain=False)

    def _repr_latex_(self) -> str:
        return notebook.as_latex(self)

    def _repr_markdown_(self) -> str:
        return notebook.as_markdown(self)


class _Blind(Checked):
    """The result of a check that let a false mutant through."""

    def __bool__(self) -> bool:
        return False


class AllChecked(list[Checked]):
    """A list that is true only if every result in it is, so `assert check_all(...)` means what it says."""

    def __bool__(self) -> bool:
        return len(self) > 0 and all(self)

    def __add__(self, other: list[Any]) -> "AllChecked":  # pyright: ignore[reportIncompatibleMethodOverride]
        return AllChecked([*self, *other])

    def __radd__(self, other: list[Any]) -> "AllChecked":
        return AllChecked([*other, *self])

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return AllChecked(found) if isinstance(index, slice) else found


def _listed(items: Any) -> list[Any]:
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]


def _declarations(given: Any, integers: Symbols, constants: Symbols, declare: Texts) -> Declarations:
    whole, hidden = (names(map(str, _listed(symbols))) for symbols in (integers, constants))
    return Declarations(_listed(given), whole, hidden, _listed(declare))


def claim(
    statement: Statement,
    given: "Statement | Iterable[Statement]" = (),
    integers: Symbols = (),
    constants: Symbols = (),
    *,
    declare: Texts = (),
    name: str = "",
    expect: Expectation = "holds",
    source: str = "",
    steps: "Statement | Iterable[Statement]" = (),
    use: "str | AnyClaim | Iterable[str | AnyClaim]" = (),
    by: str = "",
) -> AnyClaim:
    """A claim from text or from SymPy. A SymPy symbol's sign and integrality become hypotheses.

    `steps`, `use` and `by` are as in a claims file. A lemma in `use` may also be a claim itself.
    """
    if expect not in ("holds", "fails"):
        raise InputError(f"expect is 'holds' or 'fails', not {expect!r}")
    declared = _declarations(given, integers, constants, declare)
    made = using(read_claim(statement, declared, _listed(steps)), _listed(use), declared.declare)
    made = replace(made, name=name, expect=expect, source=source, by=by)
    note_made(made)
    return made


def _runner(options: Options) -> Runner:
    from .config import validated

    for key in options.keys() - Options.__annotations__.keys():
        raise InputError(f"unknown option {key!r}{did_you_mean(key, Options.__annotations__)}")
    values = validated({key: str(value) if isinstance(value, Path) else value for key, value in options.items()})
    jobs, scheduler, folder = (values.pop(key, None) for key in ("jobs", "scheduler", "certificates"))
    mutate = values.pop("mutate", False)
    return Runner(Settings(**values, certificates=folder and Path(folder)), jobs, scheduler, mutate=mutate)


def _run(collection: Collection, options: Options) -> AllChecked:
    for error in collection.errors:
        raise error
    report = _runner(options).run(collection)
    if report.unfinished:
        raise KeyboardInterrupt
    for error in report.errors:
        raise error
    return AllChecked(Checked(*(getattr(result, field.name) for field in fields(Result))) for result in report.results)


def check_all(claims: "Iterable[AnyClaim | Check | Statement]", **options: Unpack[Options]) -> AllChecked:
    """Decide claims in parallel, and return their results in the same order. A mapping's keys name its claims."""
    named: Iterable[Any] = claims.items() if isinstance(claims, Mapping) else (("", item) for item in _listed(claims))
    checks = [as_check(item if is_checkable(item) else claim(item), str(name)) for name, item in named]
    if not checks:
        raise InputError("there is nothing to check: no claim was given")
    # A cited lemma is checked too, or what rests on it could outlive its refutation.
    asked = [getattr(check, "claim", None) for check in checks]
    lemmas = (lemma for made in asked if isinstance(made, AnyClaim) for lemma in lemmas_within(made) if lemma.by)
    cited = {lemma.name: as_check(lemma) for lemma in lemmas if lemma not in asked}
    results = _run(Collection([*checks, *cited.values()]), options)
    del results[len(checks) : len(checks) + len(cited)]
    return results


def check_file(path: str | Path, **options: Unpack[Options]) -> AllChecked:
    """Decide everything in a claims file, a manuscript or a script."""
    return _run(read_file(Path(path)), options)


def check(
    statement: "AnyClaim | Check | Statement",
    given: "Statement | Iterable[Statement]" = (),
    integers: Symbols = (),
    constants: Symbols = (),
    *,
    declare: Texts = (),
    **options: Unpack[Options],
) -> Checked:
    """Decide one claim. The search runs in another process, which is ended when its time is up."""
    item: Any = statement
    if not is_checkable(item):
        item = claim(item, given, integers, constants, declare=declare)
    elif any(map(_listed, (given, integers, constants, declare))):
        raise InputError("hypotheses and declarations go with a formula; a claim already has its own")
    result, *survivors = check_all([item], **options)
    return _Blind(**vars(result)) if survivors else result


def assert_holds(
    statement: "AnyClaim | Check | Statement",
    given: "Statement | Iterable[Statement]" = (),
    integers: Symbols = (),
    constants: Symbols = (),
    *,
    declare: Texts = (),
    proved: bool = False,
    **options: Unpack[Options],
) -> Checked:
    """Raise `AssertionError` if the claim is false or undecided or, with `proved=True`, anything short of proved."""
    __tracebackhide__ = True
    result = check(statement, given, integers, constants, declare=declare, **options)
    unsettled = result.verdict == "undecided" or isinstance(result, _Blind)
    if result.shown_false or unsettled or (proved and result.verdict != "proved"):
        raise AssertionError(str(result))
    return result


def review(
    path: str | Path,
    *,
    out: str | Path | None = None,
    timeout: float = Settings.timeout,
    jobs: int | None = None,
    seed: int = 0,
    cache: bool = True,
) -> "Review":
    """Judge each step of a manuscript that has no comments. `out` names an HTML page to write."""
    from ..tools.review.page.document import refuse_bad_name, write_page
    from ..tools.review.reviewer import Reviewer
    from .config import validated

    values = validated({"timeout": timeout, "jobs": jobs, "seed": seed})
    if out:
        refuse_bad_name(Path(out))
    workers = values.pop("jobs", None)
    reviewer = Reviewer(Path(path), Settings(**values), workers, cache)
    for error in reviewer.narrative.errors:
        raise error
    found = reviewer.run()
    if found.unfinished:
        raise KeyboardInterrupt
    for error in found.errors:
        raise error
    if out:
        write_page(found, Path(out))
    return found


def best(
    statement: "Statement",
    constant: "Symbols" = "C",
    given: "Statement | Iterable[Statement]" = (),
    integers: "Symbols" = (),
    constants: "Symbols" = (),
    *,
    declare: Texts = (),
    digits: int = 6,
    timeout: float = 30,
    seed: int = 0,
    certificates: str | Path | None = None,
) -> "Best":
    """Enclose the best value of `constant`, to a relative 10^-digits. `constants` names any other hidden constants."""
    from ..checks.best_constant import best_of

    name = str(constant).strip()
    declared = _declarations(given, integers, constants, declare)
    stated = read_claim(statement, declared)
    if not any(known.name == name for known in stated.constants):
        if latin_name(name.partition("(")[0]) not in stated.names:
            raise InputError(
                f"the claim has no {name}; say which constant to find, of {', '.join(sorted(stated.names))}"
            )
        stated = read_claim(statement, replace(declared, constants=[name, *declared.constants]))
    folder = Path(certificates) if certificates else None
    found = best_of(stated, name, digits, Settings(timeout, seed, certificates=folder))
    if folder:
        store = Store.of(folder, (f"best {name}: {result.statement}" for result in found.results))
        try:
            for position, result in enumerate(found.results):
                store.save(position, result.certificate or {})
        except UnsavedError as error:
            error.found = found
            raise
    return found
