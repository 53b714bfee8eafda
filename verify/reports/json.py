"""The report for scripts."""

import json
import math
from dataclasses import asdict
from typing import Any

from ...theory.errors import InputError
from ..records.report import Report
from ..records.result import Result

FORMAT = 1
_WHERE_THEY_APPLY = (
    "declare",
    "given",
    "integers",
    "assumes",
    "source",
    "notes",
    "explanation",
    "rests_on",
    "trusted",
    "cites",
)


def result_data(result: Result) -> dict[str, Any]:
    data: dict[str, Any] = {key: getattr(result, key) for key in ("name", "verdict", "statement", "method", "location")}
    if result.verdict == "argued":
        data["concludes"] = result.concludes
    if result.witness is not None:
        data["witness"] = dict(result.witness)
    data |= {"instances": result.instances, "seconds": round(result.seconds, 3), "expect": result.expect}
    data |= {key: value for key in _WHERE_THEY_APPLY if (value := getattr(result, key))}
    data |= {key: dict(value) for key in ("constants", "path", "ranges") if (value := getattr(result, key))}
    if result.worst_ratio is not None and math.isfinite(result.worst_ratio):
        data["worst_ratio"] = float(result.worst_ratio)
    if result.screened:
        data["screened"] = asdict(result.screened)
    if result.exponents:
        data["exponents"] = [*map(asdict, result.exponents)]
    if result.mutants:
        data["mutants"] = [{"change": mutant.change, **result_data(mutant)} for mutant in result.mutants]
    if result.reason:
        data["reason"] = {"word": result.reason.word, "sentence": result.reason.sentence}
    return data


def error_data(error: InputError) -> dict[str, Any]:
    pointer = {} if error.column is None else {"text": error.text, "column": error.column + 1}
    return {"location": error.location, "message": error.cause, **pointer}


def render(report: Report) -> str:
    """One result on each line, which suits both `grep` and `diff`."""
    results = ",".join(
        "\n  " + json.dumps(result_data(result) | {"passed": not report.fails(result)}) for result in report.results
    )
    rest = {
        "errors": [error_data(error) for error in report.errors],
        "notes": list(report.notes),
        "counts": report.counts,
        "unfinished": report.unfinished,
        "seconds": round(report.seconds, 3),
    }
    closing = "".join(f',\n "{key}": {json.dumps(value)}' for key, value in rest.items())
    return f'{{"format": {FORMAT}, "results": [{results}]{closing}}}'
