"""The public Hypothesis strategies: the families of counterexamples, and instances for the built-in papers."""

from .engines.models.strategies import finite_random_variables, martingales, positive_matrices, smooth_convex_functions
from .papers.encdec.strategies import magnitudes, mixtures, modes, prescribed_spectra, rationals, targets
from .papers.rademacher.strategies import finite_problems, triples

__all__ = [
    "finite_problems",
    "finite_random_variables",
    "magnitudes",
    "martingales",
    "mixtures",
    "modes",
    "positive_matrices",
    "prescribed_spectra",
    "rationals",
    "smooth_convex_functions",
    "targets",
    "triples",
]
