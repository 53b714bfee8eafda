"""The main theorems, which are those that torch screens, with their wrong constructions."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from ..checks.kinds.sampled import CONSTRUCTION, Sampled
from ..checks.mutation import MutantCheck
from ..records.protocol import Check, Mutant
from ..records.report import Report
from ..reports.tables.evidence import evidence_table
from ..reports.tables.table_record import Table


def main_theorems(checks: Iterable[Check]) -> list[Sampled]:
    return [check for check in checks if isinstance(check, Sampled) and check.screens and check.expect == "holds"]


def wrong_constructions(theorem: Sampled) -> list[MutantCheck]:
    changes = (change for change in theorem.spoiled if change.startswith(CONSTRUCTION))
    return [
        MutantCheck(f"{theorem.name}.construction-{i}", theorem.location, Mutant(change, theorem.spoilt(change), True))
        for i, change in enumerate(changes, 1)
    ]


def evidence(known: Mapping[str, Check], report: Report) -> Table:
    """`report` holds the main theorems among `known`, and their wrong constructions."""
    found = {result.name: result for result in report.results}
    results = [
        replace(found[theorem.name], mutants=tuple(found[wrong.name] for wrong in wrong_constructions(theorem)))
        for theorem in main_theorems(known.values())
    ]
    return evidence_table(Report(results))
