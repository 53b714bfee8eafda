"""Every tactic, in the order in which the prover tries them: cheap and decisive ones first.

The first to find a proof wins, and all draw on one round's work. So the order decides which proof is found.
"""

from functools import partial

from ...theory.terms.relation import Relation
from ..kernel.goal import Regular, Undefined
from .algebraic import certificate_tactics as algebraic
from .algebraic import tangents, z3_tactics
from .analysis import (
    angles,
    both_sides,
    changes_of_variable,
    domains,
    function_bounds,
    monotone_elimination,
    range_cuts,
    sign_cases,
    solved_hypotheses,
)
from .boxes import subdivision
from .calculus import body_comparison, evaluation, existence, functional_equations
from .constants import power_laws
from .discrete import floors, integers, sums
from .toolkit import variable_range
from .toolkit.prover import Tactic

_DIRECT = [
    # Whether a term has a value, and is smooth.
    Tactic(domains.by_operations, Regular, depth=0),
    Tactic(existence.by_existence, Regular, depth=0),
    Tactic(sums.by_earlier_start, Regular, depth=0),
    Tactic(domains.by_leaving_the_domain, Undefined, depth=0),
    Tactic(existence.by_divergence, Undefined, depth=0),
    # Sums, integrals and special functions give way to closed forms or bounds.
    Tactic(evaluation.by_evaluation, depth=0),
    Tactic(sums.by_summation, depth=0),
    Tactic(existence.by_precision, depth=0, effort=1),
    Tactic(functional_equations.by_functional_equations, depth=0),
    Tactic(functional_equations.by_neighbouring_integers, depth=0),
    Tactic(body_comparison.by_comparison),
    Tactic(sums.by_fixed_range, effort=1),
    # "Not zero" becomes "positive" or "negative", which the searches below can show.
    Tactic(sign_cases.by_strict_sign, depth=0),
    # Searches that settle a whole goal: subdivision, algebraic identities, and z3.
    Tactic(subdivision.by_boxes, depth=0),
    Tactic(z3_tactics.by_z3_at_a_glance, depth=0),
    Tactic(tangents.by_tangent_lines),
    Tactic(algebraic.by_certificate, depth=0),
    Tactic(z3_tactics.by_z3, depth=0),
]
_STEPWISE = [
    # Remove what calculus cannot work with: equations, floors, factorials, kinks and unsure signs.
    Tactic(variable_range.by_elimination, depth=0),
    Tactic(solved_hypotheses.by_solving_equations, depth=0),
    Tactic(changes_of_variable.by_naming, depth=0),
    Tactic(floors.by_fractional_parts, depth=0),
    Tactic(floors.by_whole_numbers, depth=0),
    Tactic(floors.by_residues, depth=0),
    Tactic(floors.by_naming_floors),
    Tactic(sums.by_binomial_terms),
    Tactic(integers.by_edges, depth=0),
    Tactic(partial(integers.by_induction, cut=range_cuts.by_points_of_equality)),
    Tactic(sign_cases.by_kinks, depth=0),
    Tactic(sign_cases.by_closed_ends, depth=0),
    Tactic(sign_cases.by_factors, depth=0),
    # Set apart the first values of an integer.
    Tactic(integers.by_enumeration, depth=0),
    Tactic(integers.by_small_cases, depth=0),
    Tactic(integers.by_first_value),
    # Rewrite the goal, or apply one function to both sides.
    Tactic(angles.by_addition_formulas, depth=0),
    Tactic(angles.by_sines),
    Tactic(both_sides.by_inverting),
    Tactic(both_sides.by_exponentials),
    Tactic(both_sides.by_logarithms),
    # Exponentials in an integer, which logarithms did not settle.
    Tactic(integers.by_geometric_induction),
    Tactic(integers.by_dropping),
    # Make ready for differentiation.
    Tactic(range_cuts.by_points_of_equality, depth=0),
    Tactic(both_sides.by_clearing_roots),
    Tactic(function_bounds.by_classical_bounds),
    # Move along one variable.
    Tactic(monotone_elimination.by_monotonicity),
    Tactic(range_cuts.by_taylor_expansion, depth=0),
    Tactic(monotone_elimination.by_zero_derivative),
    # Cut the range or change the variables, so that such a move works.
    Tactic(range_cuts.by_special_points),
    Tactic(solved_hypotheses.by_solving_hypotheses),
    Tactic(solved_hypotheses.by_contraposition),
    Tactic(changes_of_variable.by_symmetry, effort=1),
    # Last resorts, which cost most or tend to make the goal larger.
    Tactic(monotone_elimination.by_concavity),
    Tactic(both_sides.by_powers),
    Tactic(integers.by_any_induction, effort=1),
    Tactic(changes_of_variable.by_new_variable, effort=1),
    Tactic(function_bounds.by_estimates),
    Tactic(range_cuts.by_cutting_off_an_end, effort=1),
]
# Where algebra is the best hope, the stepwise tactics sit out the first round.
TACTICS = [*_DIRECT, *map(algebraic.second_to_algebra, _STEPWISE)]
# A bound in one variable with room to spare needs no sharp argument: Taylor's theorem near a zero, orders of magnitude
# near a singular or infinite end, and boxes in between. The general search would spend its work on derivatives first.
SLACK_TACTICS = [
    *(tactic for tactic in _DIRECT if tactic.target is not Relation),
    *(
        Tactic(run, depth=0)
        for run in (sign_cases.by_strict_sign, subdivision.by_boxes, range_cuts.by_taylor_expansion)
    ),
    *(Tactic(run, depth=0) for run in (power_laws.by_tails, sign_cases.by_kinks, sign_cases.by_factors)),
    Tactic(range_cuts.by_points_of_equality, depth=0),
]
