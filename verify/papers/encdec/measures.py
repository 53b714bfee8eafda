"""The quantities in the paper's theorems, enclosed on one case, with torch's and mpmath's values beside them."""

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

import mpmath
import numpy as np

from ....numerics.certified.arb import precision
from ....numerics.certified.derivative import derivative
from ....numerics.certified.enclosure import enclose
from ....numerics.certified.interval import Interval
from ....numerics.papers.encdec import l1
from ....numerics.papers.encdec.diagonal import DiagonalForm
from ....numerics.papers.encdec.families import chebyshev
from ....numerics.papers.encdec.families.mixture import Mixture, with_spectrum
from ....numerics.papers.encdec.families.mixture_gamma import mixture_gamma
from ....numerics.papers.encdec.families.modes import Kernel, kernels, projected_model, reference_singular_values
from ....numerics.papers.encdec.model import Model, build_model
from ....numerics.papers.encdec.spectrum import spectrum
from ....numerics.papers.encdec.target import Target
from ....numerics.search.floats import torch_function
from ....numerics.search.reference import reference_value
from ....theory.formula.sympy_bridge import from_sympy
from ....theory.papers.encdec.functionals import SIGN_CHANGING
from ....theory.papers.encdec.repaired_bounds import transform
from ....theory.papers.encdec.transform import stirling_number
from ....theory.terms.term import Term, add, num, substitute, sym
from ...checks.kinds import Quantity
from ...checks.kinds.bound import Quantities
from .strategies import Case

if TYPE_CHECKING:
    from ....numerics.papers.encdec.families.batch import Estimates

# How far another evaluator may be from an enclosure: where it evaluates a formula, where it integrates a smooth
# function on a grid, and where it takes a maximum or an L1 norm on that grid.
POINT_TOLERANCE, SMOOTH_TOLERANCE, GRID_TOLERANCE = 1e-9, 1e-6, 2e-2
_NODES, _BITS = 192, 128
# Wide enclosures are quick, and every bound here has room for them.
_ERROR_RATIO, _DIGITS = 1.3, 7


def _estimates(mixture: Mixture, width: int = 1) -> "Estimates":
    from ....numerics.papers.encdec.families.batch import Estimates, as_batch

    return Estimates(as_batch(mixture), mixture.alpha, width, max(_NODES, 6 * width))


def _at_point(term: Term, point: dict[str, Fraction], size: float) -> Quantity:
    import torch

    tensors = {name: torch.tensor(float(value), dtype=torch.float64) for name, value in point.items()}
    estimates = {"torch": torch_function(term)(tensors)[0], "mpmath": reference_value(term, point)}
    with precision(_BITS):
        enclosure = enclose(term, {name: Interval.of(value) for name, value in point.items()})
    return Quantity(enclosure, estimates, POINT_TOLERANCE, POINT_TOLERANCE * size)  # type: ignore[arg-type]


def _size(mixture: Mixture) -> float:
    return float(sum(abs(weight) for weight, _, _ in mixture.products))


def _differentiated(term: Term, **orders: int) -> Term:
    for name, order in orders.items():
        for _ in range(order):
            term = derivative(term, name)
    return term


def _transformed(mixture: Mixture) -> Term:
    return transform(mixture.rho, sym("u"), sym("v"), num(mixture.target.c0))


def _derivative_of_r(case: Case) -> Quantity:
    term = _differentiated(_transformed(case["rho"]), u=case["k"], v=case["l"])
    return _at_point(term, {"u": case["u"], "v": case["v"]}, _size(case["rho"]))


def _target(channels: Sequence[Mixture]) -> Target:
    return Target.of([channel.rho() for channel in channels], channels[0].alpha, channels[0].beta)


def _hypotheses(*channels: Mixture) -> Quantities:
    estimate = max(float(_estimates(channel).gamma()) for channel in channels)
    size = Quantity(mixture_gamma(*channels), {"torch": estimate}, GRID_TOLERANCE)
    return {"alpha": channels[0].alpha, "beta": channels[0].beta, "gamma": size}


def derivative_formula(case: Case) -> Quantities:
    """The derivative of R, and the double sum of (45)."""
    mixture, k, ell, c0 = case["rho"], case["k"], case["l"], case["rho"].target.c0
    total = add(
        *(
            stirling_number(k, i) * stirling_number(ell, j) * c0 ** (i + j) * _differentiated(mixture.rho(), t=i, s=j)
            for i in range(k + 1)
            for j in range(ell + 1)
        )
    )
    u, v = num(case["u"]), num(case["v"])
    at_point = transform(lambda t, s: substitute(total, {"t": t, "s": s}), u, v, num(c0)) * u * v
    point = {name: case[name] for name in "kluv"}
    return {**point, "D_R": _derivative_of_r(case), "double_sum": _at_point(at_point, {}, _size(mixture))}


def derivative_size(case: Case) -> Quantities:
    return {"D_R": _derivative_of_r(case), **_hypotheses(case["rho"])}


def _two_forms(model: Model) -> Quantity:
    """One value of the model's kernel: from the diagonal form in Arb and mpmath, the triangular one in torch."""
    import torch

    t, s, form = float(model.c0) / 2, float(model.c0) / 4, DiagonalForm.of(model)
    w, u, q, v, p, c = (torch.as_tensor(model.matrices[name]) for name in "WUQVPc")
    triangular = (c @ torch.linalg.matrix_exp(v * t) @ p @ q @ torch.linalg.matrix_exp(w * s) @ u)[0]
    digits = 30 + 2 * len(form.rates)
    with mpmath.workdps(digits):
        f, g = ([mpmath.exp(mpmath.mpf(r.numerator) / r.denominator * x) for r in form.rates] for x in (t, s))
        rows = ([mpmath.mpf(entry.mid()) for entry in row] for row in form.coefficients[0])
        diagonal = mpmath.fdot(f, [mpmath.fdot(row, g) for row in rows])
    with precision(_BITS):
        enclosure = Interval.of(form.kernel([t], [s])[0, 0, 0])
    size = float(np.abs(model.P @ model.Q).max())
    return Quantity(enclosure, {"torch": triangular, "mpmath": diagonal}, POINT_TOLERANCE, POINT_TOLERANCE * size)


def _model_error(case: Case, channels: Sequence[Mixture], model: Model) -> Quantities:
    target, sizes = _target(channels), {name: case[name] for name in ("m_E", "m_D", "N")}
    estimate = sum(
        float(_estimates(channel, max(width, case["m_D"])).error(width, case["m_D"], case["N"]))
        for channel, width in zip(channels, model.channel_widths, strict=True)
    )
    scale = float(target.beta) ** -2
    floor = SMOOTH_TOLERANCE * scale * sum(map(_size, channels))
    error = Quantity(l1.model_error(target, model, _ERROR_RATIO), {"torch": estimate * scale}, GRID_TOLERANCE, floor)
    return {**sizes, **_hypotheses(*channels), "d": len(channels), "error": error, "rho_hat": _two_forms(model)}


def full_rank_error(case: Case) -> Quantities:
    channels = [value for value in case.values() if isinstance(value, Mixture)]
    return _model_error(case, channels, projected_model(channels, case["m_E"], case["m_D"]))


def _other_spectra(mixture: Mixture) -> dict[str, list[float]]:
    return {"torch": _estimates(mixture).singular_values()[0].tolist(), "mpmath": reference_singular_values(mixture)}


def _tails(mixture: Mixture, rank: int, width: float = np.inf) -> Quantities:
    found, others = spectrum(mixture.target, _DIGITS, count=4), _other_spectra(mixture)
    estimates = {
        name: sum(x * x for x in values[rank : int(min(width, len(values)))]) for name, values in others.items()
    }
    tail = Quantity(found.tail(rank, width), estimates, SMOOTH_TOLERANCE, POINT_TOLERANCE * others["mpmath"][0] ** 2)
    return {"tail": tail, "later_tail": found.tail(rank + 1, width)}


def low_rank_error(case: Case) -> Quantities:
    """Of the model that `boundcheck encdec` builds."""
    model = build_model(case["rho"].target, case["m_E"], case["m_D"], case["N"])
    return {**_model_error(case, [case["rho"]], model), **_tails(case["rho"], case["N"], min(case["m_E"], case["m_D"]))}


def truncation(case: Case) -> Quantities | None:
    """The residual comes from closed forms and enclosed eigenfunctions, and the tail from the formula of rho alone."""
    residual = kernels(case["rho"])[0].truncation_error(case["N"])
    return residual and {"residual": residual, **_tails(case["rho"], case["N"])}


def polynomial_truncation(case: Case) -> Quantities | None:
    values, rank = [value for name, value in case.items() if name.startswith("sigma")], case["N"]
    residual = kernels(with_spectrum(values, case["alpha"]))[0].truncation_error(rank)
    tail, later_tail = (sum(value**2 for value in values[start:]) for start in (rank, rank + 1))
    return residual and {"residual": residual, "tail": tail, "later_tail": later_tail}


def _singular_value(mixture: Mixture, kernel: Kernel, k: int) -> Quantity:
    others = _other_spectra(mixture)
    estimates = {name: [*values, *[0.0] * k][k - 1] for name, values in others.items()}
    return Quantity(kernel.singular_value(k), estimates, SMOOTH_TOLERANCE, SMOOTH_TOLERANCE * others["mpmath"][0])


def perturbation(case: Case) -> Quantities:
    first, second = kernels(case["rho"], case["other"])
    return {
        "sigma": _singular_value(case["rho"], first, case["k"]),
        "other_sigma": _singular_value(case["other"], second, case["k"]),
        "distance": first.distance(second),
    }


def projection_gap(case: Case) -> Quantities:
    (kernel,) = kernels(case["rho"], degree=case["m"])
    polynomial = kernel.projection(case["m"])
    return {
        "sigma": _singular_value(case["rho"], kernel, case["k"]),
        "other_sigma": polynomial.singular_value(case["k"]),
        "distance": kernel.distance(polynomial),
    }


def projection_rate(case: Case) -> Quantities:
    return {**projection_gap(case), **_hypotheses(case["rho"]), "m": case["m"]}


def grid_gap(case: Case) -> Quantities:
    mixture, n, term = case["rho"], case["m"], _transformed(case["rho"])
    with precision(_BITS):
        points = [Interval.of(Fraction(i + 1, n)) for i in range(n)]
        grid = Kernel(np.array([[enclose(term, {"u": u, "v": v}).ball / n for v in points] for u in points]))
    sigma = _singular_value(mixture, kernels(mixture)[0], case["k"])
    return {"sigma": sigma, "other_sigma": grid.singular_value(case["k"]), "n": n, **_hypotheses(mixture)}


def kernel_norm(case: Case) -> Quantities:
    return {**case, "norm": l1.norm(Target.of([substitute(from_sympy(SIGN_CHANGING), case)], 1, 1), 2e-3)}


def polynomial_approximation(case: Case) -> Quantities:
    distance = chebyshev.best_approximation(case["chebyshev"], case["n"])
    top, spread = chebyshev.derivative_range(case["chebyshev"], case["alpha"])
    sizes = {"distance": distance, "oscillation": distance + distance, "sup_D": top, "osc_D": spread}
    return {"n": case["n"], "alpha": case["alpha"], **sizes}
