"""An analysis as text and as JSON."""

import math
from dataclasses import asdict
from typing import Any

from ....numerics.certified.interval import Interval
from ....numerics.certified.rounding import outward
from ....numerics.papers.encdec.regularity_tests import Finding
from .findings import Approximation, Findings

_PROMISED_GAP = 1.001
_PROMISED_ERROR_RATIO = 1.25
# Printing rounds outward, and must not use up the digits that were asked for.
_SPARE_DIGITS = 3
_POOR_SHARE = 0.1
_STATUS = {"holds": "holds", "fails": "fails", "unknown": "is not established"}


def _findings(analysis: Findings) -> dict[str, Finding]:
    return {"smoothness (34)": analysis.hypotheses.smoothness, "decay (35)": analysis.hypotheses.decay}


def _is_wider(interval: Interval, ratio: float) -> bool:
    return not interval.hi <= ratio * interval.lo


def warnings(analysis: Findings) -> list[str]:
    """Each hypothesis that is not met, and each enclosure that is wider than was asked for."""
    finite = analysis.gamma.is_bounded
    outcome = "The bound needs only a finite gamma, so it stands" if finite else "The theorems give no bound"
    lines = [
        f"the hypothesis of {name} {_STATUS[finding.status]}: {finding.detail}. {outcome}"
        for name, finding in _findings(analysis).items()
        if finding.status != "holds"
    ]
    lines += [
        f"{name} could not be enclosed to three digits"
        for name, value in (("the norm", analysis.norm), ("gamma", analysis.gamma))
        if _is_wider(value, _PROMISED_GAP) and (value.is_bounded or analysis.hypotheses.hold)
    ]
    if analysis.spectrum is None:
        lines.append(
            "no exponential decay was found, without which R of (44) has no singular values. The target is "
            "integrable, so by Theorem 4.1 models still approach it"
        )
    elif unsettled := analysis.spectrum.unsettled:
        lines.append(
            f"{len(unsettled)} singular values have fewer than {analysis.spectrum.digits} digits, since the target is "
            "not smooth enough or varies too quickly; their enclosures still hold"
        )
    if analysis.approximation and _is_wider(error := analysis.approximation.error, _PROMISED_ERROR_RATIO):
        cause = (
            "rounding in float64 dominates"
            if error.hi < 1e-11 * analysis.norm.hi + 1e-100
            else "the target is too rough or varies too quickly"
        )
        lines.append(f"the ends of the error's enclosure are far apart, because {cause}")
    found = analysis.approximation
    if found and found.tolerance is None and (share := found.relative_error) and share.lo > _POOR_SHARE:
        remedy = "larger sizes" if found.poles == "adapted" else "larger sizes, or adapted poles"
        lines.append(
            f"the model misses at least {math.floor(100 * float(share.lo))}% of the target's norm; try {remedy}"
        )
    return lines


def _digits(analysis: Findings) -> int:
    return analysis.spectrum.digits if analysis.spectrum else 0


def as_json(analysis: Findings) -> dict[str, Any]:
    target, digits = analysis.target, max(17, _digits(analysis) + _SPARE_DIGITS)
    document: dict[str, Any] = {
        "format": 1,
        "rho": [str(formula) for formula in analysis.formulas],
        "alpha": target.alpha,
        "beta": str(target.beta),
        "suggested": list(analysis.suggested),
        "hypotheses": asdict(analysis.hypotheses),
        "warnings": warnings(analysis),
        "norm": outward(analysis.norm, 9),
        "gamma": outward(analysis.gamma, 9),
        "singular_values": [outward(value, digits) for value in analysis.singular_values],
    }
    if found := analysis.approximation:
        document |= {
            size: getattr(found.model, size) for size in ("encoder_width", "decoder_width", "rank", "parameters")
        }
        document |= {"error": outward(found.error, 17), "bound": outward(found.bound, 9)}
        document["relative_error"] = found.relative_error and outward(found.relative_error, 9)
        document |= {"bound_exceeds_norm": found.bound_exceeds_norm, "poles": found.poles}
        document["model"] = {name: matrix.tolist() for name, matrix in found.model.matrices.items()}
    return document


def _shown(interval: Interval, digits: int) -> str:
    """With no more digits than its width deserves."""
    useful = next((d for d in range(1, digits) if _is_wider_than_digits(interval, d)), digits)
    low, high = outward(interval, min(digits, useful + 2))
    return low if low == high else f"[{low}, {high}]"


def _is_wider_than_digits(interval: Interval, digits: int) -> bool:
    return not (interval.hi - interval.lo) * 10**digits <= interval.lo


def _bound_text(found: Approximation) -> str:
    if not found.bound.is_bounded:
        return "none, as gamma has no finite bound"
    note = ", which exceeds the target's norm: a model that outputs 0 meets it" if found.bound_exceeds_norm else ""
    return _shown(found.bound, 4) + note


def as_text(analysis: Findings) -> str:
    target, several = analysis.target, len(analysis.formulas) > 1
    rows = [(f"rho_{i}" if several else "rho", str(formula)) for i, formula in enumerate(analysis.formulas, 1)]
    for name, value in (("alpha", target.alpha), ("beta", target.beta)):
        rows.append((name, f"{value} (suggested)" if name in analysis.suggested else f"{value}"))
    for name, finding in _findings(analysis).items():
        rows.append((name, _STATUS[finding.status] + (f": {finding.detail}" if finding.detail else "")))
    rows += [("norm", _shown(analysis.norm, 7)), ("gamma", _shown(analysis.gamma, 7))]
    digits = _digits(analysis) + 2
    rows += [(f"sigma_{n}", _shown(value, digits)) for n, value in enumerate(analysis.singular_values, 1)]
    if found := analysis.approximation:
        model = found.model
        sizes = f"encoder width {model.encoder_width}, decoder width {model.decoder_width}, rank {model.rank}"
        rows += [
            ("model", f"{sizes}: {model.parameters:,} parameters"),
            ("poles", found.poles),
            ("error", _shown(found.error, 4)),
        ]
        if found.relative_error:
            rows.append(("relative error", _shown(found.relative_error, 4)))
        rows.append(("bound", _bound_text(found)))
    return "\n".join(f"{name:<16} {text}" for name, text in rows)
