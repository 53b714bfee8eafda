"""A result is no stronger than the results that it rests on."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from ...theory.errors import InputError
from ..records.protocol import Check
from ..records.report import fails, verdict_words
from ..records.result import Reason, Result
from ..records.wording import file_and_line


def lemmas_of(checks: Sequence[Check]) -> dict[str, list[Check]]:
    """Those that another uses."""
    used = {name for check in checks for name in getattr(check, "uses", ())}
    found = defaultdict(list)
    for check in (check for check in checks if check.name in used):
        found[check.name].append(check)
    return dict(found)


def with_premises(checks: Iterable[Check], known: Mapping[str, Check]) -> list[Check]:
    """The checks, and then all that they rest on, without which their verdicts would not be final."""
    found = list(checks)
    seen = {check.name for check in found}
    for check in found:
        with suppress(InputError):  # The runner reports it.
            names = dict.fromkeys((*check.heading().rests_on, *getattr(check, "uses", ())))
            fresh = [name for name in names if name in known and name not in seen]
            seen.update(fresh)
            found += [known[name] for name in fresh]
    return found


def _unfounded(result: Result, why: str) -> Result:
    return replace(result, verdict="undecided", concludes=None, reason=Reason("premise", why))


def _as_trusted(name: str) -> str:
    return f"{name} (cited)"


def _inheriting(result: Result, premises: Sequence[Result]) -> Result:
    """With all that its premises take on trust."""
    cited = [premise.name for premise in premises if premise.verdict == "cited"]
    trusted = (*result.trusted, *map(_as_trusted, cited), *(item for premise in premises for item in premise.trusted))
    cites = (*result.cites, *cited, *(name for premise in premises for name in premise.cites))
    return replace(result, trusted=tuple(dict.fromkeys(trusted)), cites=tuple(dict.fromkeys(cites)))


def _is_broken(premise: Result) -> bool:
    return premise.shown_false or premise.verdict == "undecided"


def _weakened(result: Result, premises: Sequence[Result | None]) -> Result:
    named = list(zip(result.rests_on, premises, strict=True))

    def those(test: Callable[[Result], bool]) -> str:
        chosen = ((name, premise) for name, premise in named if not premise or test(premise))
        return ", ".join(f"{name} ({verdict_words(p) if p else 'not checked'})" for name, p in chosen)

    # An argument against a statement may name the false steps of its published proof, and does not need them.
    is_erratum = result.verdict == "argued" and result.shown_false and result.expect == "fails"
    if is_erratum and (unsettled := those(fails)):
        return _unfounded(result, f"it follows only from what is not established: {unsettled}")
    # A refutation in steps is a proof, and falls with a claim that it cites.
    is_citing = result.verdict == "refuted" and bool(result.cites)
    if is_citing and (unsound := those(lambda premise: premise.name in result.cites and _is_broken(premise))):
        return replace(_unfounded(result, f"it follows only from what is not established: {unsound}"), witness=None)
    on_its_line = result.cites if result.verdict == "proved" else ()
    if result.shown_true:
        result = _inheriting(result, [*filter(None, premises)])
    # A sampled check is refuted by its instance, and what it rests on are the steps of its proof.
    is_formula = result.verdict == "refuted" and result.method != "certified instance"
    if is_formula and (argued := those(lambda premise: premise.verdict == "argued")):
        result = replace(result, verdict="argued", concludes="fails", notes=(*result.notes, f"follows from {argued}"))
    if broken := those(_is_broken):
        # A sampled check has evidence of its own, but a reduction with a sampled obligation still needs its premises.
        if result.shown_true or (result.verdict, result.method) == ("supported", "reduction"):
            return _unfounded(result, f"it follows only from what is not established: {broken}")
        return replace(result, notes=(*result.notes, f"rests on {broken}"))
    if not result.shown_true:
        return result
    if sampled := those(lambda premise: premise.verdict == "supported"):
        notes = (*result.notes, f"follows from {sampled}, and tries no instances of its own")
        return replace(result, verdict="supported", concludes=None, notes=notes)
    if result.verdict == "proved" and (argued := those(lambda premise: premise.verdict == "argued")):
        result = replace(result, verdict="argued", concludes="holds", notes=(*result.notes, f"follows from {argued}"))
    cited = [_as_trusted(name) for name in result.cites if name not in on_its_line]
    return replace(result, notes=(*result.notes, f"rests on {', '.join(cited)}")) if cited else result


def propagate(results: Sequence[Result]) -> list[Result]:
    """Where several results share a name, as steps of two manuscripts may, it means the last one before, in the
    same file if there is one."""
    positions: dict[str, list[int]] = defaultdict(list)
    for position, result in enumerate(results):
        positions[result.name].append(position)

    def find(name: str, user: int) -> int | None:
        file = file_and_line(results[user].location)[0]
        found = positions.get(name, [])
        found = [i for i in found if file_and_line(results[i].location)[0] == file] or found
        return found[max(bisect_left(found, user) - 1, 0)] if found else None

    graph = {i: [find(name, i) for name in result.rests_on] for i, result in enumerate(results) if result.rests_on}
    settled = list(results)
    while True:
        try:
            order = list(TopologicalSorter(graph).static_order())
            break
        except CycleError as cycle:
            for i in set(cycle.args[1]):
                del graph[i]
                if settled[i].verdict in ("proved", "argued"):
                    settled[i] = _unfounded(settled[i], "it rests on itself, through " + ", ".join(settled[i].rests_on))
    for i in order:
        if i in graph:
            settled[i] = _weakened(settled[i], [None if j is None else settled[j] for j in graph[i]])
    return settled
