"""A result is no stronger than the results that it rests on."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from ...theory.errors import InputError
from ..records.protocol import Check
from ..records.result import Reason, Result


def with_premises(checks: Iterable[Check], known: Mapping[str, Check]) -> list[Check]:
    """The checks, and then all that they rest on, without which their verdicts would not be final."""
    found = list(checks)
    seen = {check.name for check in found}
    for check in found:
        with suppress(InputError):  # The runner reports it.
            fresh = [name for name in dict.fromkeys(check.heading().rests_on) if name in known and name not in seen]
            seen.update(fresh)
            found += [known[name] for name in fresh]
    return found


def _weakened(result: Result, premises: Sequence[Result | None]) -> Result:
    named = list(zip(result.rests_on, premises, strict=True))

    def those(*verdicts: str) -> str:
        standings = ((name, premise.verdict if premise else "not checked") for name, premise in named)
        return ", ".join(f"{name} ({standing})" for name, standing in standings if standing in verdicts)

    inherited = [f"{name} (cited)" for name, premise in named if premise and premise.verdict == "cited"]
    inherited += [item for premise in premises if premise for item in premise.trusted]
    if result.verdict == "proved":
        result = replace(result, trusted=tuple(dict.fromkeys((*result.trusted, *inherited))))
    if broken := those("refuted", "undecided", "not checked"):
        if result.verdict == "proved":
            reason = Reason("premise", f"it follows only from what is not established: {broken}")
            return replace(result, verdict="undecided", reason=reason)
        return replace(result, notes=(*result.notes, f"rests on {broken}"))
    if result.verdict != "proved":
        return result
    if sampled := those("supported"):
        weakest = min((p for p in premises if p and p.verdict == "supported"), key=lambda p: p.instances)
        notes = (*result.notes, f"follows from {sampled}, whose instances these are")
        return replace(
            result, verdict="supported", instances=weakest.instances, worst_ratio=weakest.worst_ratio, notes=notes
        )
    cited = [item for item in result.trusted if item.endswith(" (cited)")]
    return replace(result, notes=(*result.notes, f"rests on {', '.join(cited)}")) if cited else result


def propagate(results: Sequence[Result]) -> list[Result]:
    """Where several results share a name, as steps of two manuscripts may, it means the last one before."""
    positions: dict[str, list[int]] = defaultdict(list)
    for position, result in enumerate(results):
        positions[result.name].append(position)

    def find(name: str, user: int) -> int | None:
        found = positions.get(name)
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
                if settled[i].verdict == "proved":
                    reason = Reason("premise", "it rests on itself, through " + ", ".join(settled[i].rests_on))
                    settled[i] = replace(settled[i], verdict="undecided", reason=reason)
    for i in order:
        if i in graph:
            settled[i] = _weakened(settled[i], [None if j is None else settled[j] for j in graph[i]])
    return settled
