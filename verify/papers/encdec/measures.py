"""The quantities in the paper's lemmas, enclosed on one case, with torch's and mpmath's values beside them."""

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

import mpmath
import numpy as np

from ....numerics.certified.arb import arb, arb_mat, precision
from ....numerics.certified.array import Array
from ....numerics.certified.derivative import derivative
from ....numerics.certified.enclosure import enclose
from ....numerics.certified.interval import Interval
from ....numerics.papers.encdec import l1
from ....numerics.papers.encdec.diagonal import DiagonalForm
from ....numerics.papers.encdec.families import chebyshev
from ....numerics.papers.encdec.families.inner_products import working_precision
from ....numerics.papers.encdec.families.mixture import Mixture
from ....numerics.papers.encdec.families.mixture_gamma import mixture_gamma
from ....numerics.papers.encdec.families.modes import Kernel, kernels, reference_eigenvalues
from ....numerics.papers.encdec.families.projection import projected_model
from ....numerics.papers.encdec.model import exact_entries, rounded_width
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
from .theorem_strategies import channels_of

if TYPE_CHECKING:
    from ....numerics.papers.encdec.families.batch import Estimates

# How far torch may be from an enclosure: where it evaluates a formula, where it integrates a smooth function on a
# grid, and where it takes an L1 norm on that grid. mpmath must agree to DIGITS.
POINT_TOLERANCE, SMOOTH_TOLERANCE, GRID_TOLERANCE = 1e-9, 1e-6, 2e-2
DIGITS = 30
_LEAST_NODES, _NODES_PER_STATE, _BITS = 256, 4, 192


def estimates(channels: Sequence[Mixture], width: int = 1) -> "Estimates":
    from ....numerics.papers.encdec.families.batch import Estimates

    return Estimates.of(channels, rounded_width(_NODES_PER_STATE * width, _LEAST_NODES))


def _at_point(term: Term, point: dict[str, Fraction], size: float) -> Quantity:
    import torch

    tensors = {name: torch.tensor(float(value), dtype=torch.float64) for name, value in point.items()}
    others = {"torch": torch_function(term)(tensors)[0], "mpmath": reference_value(term, point)}
    with precision(_BITS):
        enclosure = enclose(term, {name: Interval.of(value) for name, value in point.items()})
    return Quantity(enclosure, others, POINT_TOLERANCE, POINT_TOLERANCE * size, DIGITS, size)  # type: ignore[arg-type]


def weight_size(mixture: Mixture) -> float:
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
    return _at_point(term, {"u": case["u"], "v": case["v"]}, weight_size(case["rho"]))


def hypotheses(*channels: Mixture) -> Quantities:
    """torch takes the largest value on the grid from which the enclosure has its lower end."""
    size = Quantity(mixture_gamma(*channels), {"torch": float(estimates(channels).gamma())}, SMOOTH_TOLERANCE)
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
    return {**point, "D_R": _derivative_of_r(case), "double_sum": _at_point(at_point, {}, weight_size(mixture))}


def derivative_size(case: Case) -> Quantities:
    return {"D_R": _derivative_of_r(case), **hypotheses(case["rho"])}


def two_forms(case: Case) -> Quantities:
    """A model's kernel at a point: from the diagonal form in Arb and mpmath; from the matrices in Arb and torch."""
    import torch

    model = projected_model(channels_of(case), case["m_E"], case["m_D"], case["N"])
    t, s, form = float(model.c0) / 2, float(model.c0) / 4, DiagonalForm.of(model)
    w, u, q, v, p, c = (torch.as_tensor(model.matrices[name]) for name in "WUQVPc")
    estimate = (c @ torch.linalg.matrix_exp(v * t) @ p @ q @ torch.linalg.matrix_exp(w * s) @ u)[0]
    with mpmath.workdps(2 * DIGITS + 2 * len(form.rates)):
        f, g = ([mpmath.exp(mpmath.mpf(r.numerator) / r.denominator * x) for r in form.rates] for x in (t, s))
        rows = ([mpmath.mpf(entry.mid()) for entry in row] for row in form.coefficients[0])
        reference = mpmath.fdot(f, [mpmath.fdot(row, g) for row in rows])

    def state(width: int, time: float) -> Array:
        rates, start = exact_entries(model.c0, width)
        return np.array((arb_mat(rates.tolist()) * arb(time)).exp().tolist()) @ start

    with precision(_BITS):
        diagonal = Interval.of(form.kernel([t], [s])[0, 0, 0])
        decoded, encoded = state(model.decoder_width, t), state(model.channel_widths[0], s)
        triangular = Interval.of(decoded @ model.P @ (model.Q[:, model.blocks[0]] @ encoded))
    size = float(np.abs(model.P @ model.Q).max())
    return {
        "diagonal": Quantity(diagonal, {"mpmath": reference}, digits=DIGITS, scale=size),
        "triangular": Quantity(triangular, {"torch": estimate}, POINT_TOLERANCE, POINT_TOLERANCE * size),
    }


def _singular_value(mixture: Mixture, kernel: Kernel, k: int) -> Quantity:
    squares, estimated = reference_eigenvalues([mixture]), estimates([mixture]).eigenvalues()[0].tolist()
    with working_precision():
        others = {"mpmath": mpmath.sqrt(sum(squares[k - 1 : k])), "torch": sum(estimated[k - 1 : k]) ** 0.5}
    largest = float(squares[0]) ** 0.5
    return Quantity(kernel.singular_value(k), others, SMOOTH_TOLERANCE, SMOOTH_TOLERANCE * largest, DIGITS, largest)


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
    return {**projection_gap(case), **hypotheses(case["rho"]), "m": case["m"]}


def grid_gap(case: Case) -> Quantities:
    mixture, n, term = case["rho"], case["m"], _transformed(case["rho"])
    with precision(_BITS):
        points = [Interval.of(Fraction(i + 1, n)) for i in range(n)]
        grid = Kernel(np.array([[enclose(term, {"u": u, "v": v}).ball / n for v in points] for u in points]))
    sigma = _singular_value(mixture, kernels(mixture)[0], case["k"])
    return {"sigma": sigma, "other_sigma": grid.singular_value(case["k"]), "n": n, **hypotheses(mixture)}


def kernel_norm(case: Case) -> Quantities:
    return {**case, "norm": l1.norm(Target.of([substitute(from_sympy(SIGN_CHANGING), case)], 1, 1), 2e-3)}


def polynomial_approximation(case: Case) -> Quantities:
    distance = chebyshev.best_approximation(case["chebyshev"], case["n"])
    top, spread = chebyshev.derivative_range(case["chebyshev"], case["alpha"])
    sizes = {"distance": distance, "oscillation": distance + distance, "sup_D": top, "osc_D": spread}
    return {"n": case["n"], "alpha": case["alpha"], **sizes}
