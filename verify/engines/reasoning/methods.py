"""Every method and every source of facts, in the order in which they are tried."""

from collections.abc import Callable
from functools import partial

from ...kernel.goal import Sequent
from ...kernel.rules.sequent_matrices import is_matrix_order
from ...kernel.rules.sequent_totals import is_real_relation
from . import branches, closing, instantiation, structure
from .chance import (
    conditional_jensen,
    dependence,
    event_bounds,
    events,
    good_events,
    integrability,
    last_step,
    mean_bounds,
    monotone_cases,
    smooth_steps,
    worked_goals,
)
from .matrices import (
    determinants,
    diagonalisation,
    entrywise,
    identities,
    norm_facts,
    one_update,
    order_steps,
    positive_order,
    ranks,
    spectral_bounds,
    weighted_products,
)
from .matrices.words import is_about_matrices
from .pool import Source
from .quadratic import gram_closer
from .reasoner import Method
from .totals import (
    bounded_factors,
    congruence,
    convergence,
    exchanges,
    extrema,
    horizon_induction,
    index_ranges,
    integrals,
    jensen,
    lifting,
    partial_derivatives,
    products,
    stated_bodies,
    stated_majorants,
    substitutions,
    termwise,
)
from .vectors import (
    best_points,
    coordinates,
    first_order,
    formulas,
    kink_cases,
    lengths,
    minimisers,
    opaque_norms,
    segments,
    spelt_out,
    squaring,
    strictness,
)


def _is(*operations: str) -> Callable[[Sequent], bool]:
    return lambda goal: goal.target.op in operations


def _has_two_ways(goal: Sequent) -> bool:
    return goal.target.op in ("==", "!=") and is_real_relation(goal.target)


def _orders_matrices(goal: Sequent) -> bool:
    return is_matrix_order(goal.target)


def _may_follow_from_facts(goal: Sequent) -> bool:
    is_series = convergence.is_about_convergence(goal)
    return goal.target.op not in ("forall", "or", "exists") and not _orders_matrices(goal) and not is_series


CLOSERS = [closing.by_weights, identities.by_rewriting, gram_closer.by_squares]
LAST_CLOSERS = [lengths.by_lengths, opaque_norms.by_opaque_norms]  # Once the pool has stopped growing.

SOURCES: list[Source] = [
    instantiation.meanings,
    index_ranges.ends_of_sums,
    instantiation.hypothesis_instances,
    instantiation.domains,
    instantiation.lemma_instances,
    spelt_out.named_properties,
    first_order.first_order_facts,
    first_order.monotone_facts,
    minimisers.optimality_facts,
    formulas.derivative_facts,
    best_points.at_best_points,
    strictness.zero_vectors,
    segments.segment_facts,
    coordinates.coordinate_facts,
    squaring.squared_facts,
    worked_goals.values_of_means,
    smooth_steps.first_order_means,
    events.chances_of_cells,
    integrals.facts_about_integrals,
    exchanges.other_orders,
    substitutions.substituted_integrals,
    conditional_jensen.facts_under_conditions,
    lifting.facts_about_totals,
    positive_order.signs_of_matrices,
    positive_order.monotone_functions,
    positive_order.inverses_of_multiples,
    spectral_bounds.orders_of_functions,
    determinants.determinant_facts,
    ranks.rank_facts,
    norm_facts.bounds_on_norms,
    weighted_products.quadratic_forms,
    weighted_products.traces,
    weighted_products.entries,
    identities.reductions,
]

METHODS = [
    # The form of the target.
    Method(structure.by_assumption, 0, is_final=True, applies=structure.is_given),
    Method(structure.by_the_order_of_limits, 0, is_final=True, applies=structure.has_two_ranges),
    Method(convergence.by_what_is_stated, 0, applies=convergence.has_stated_totals),
    Method(structure.by_introduction, 0, is_final=True, applies=structure.has_parts),
    Method(structure.by_a_hypothesis, 0, applies=_is("forall", "or", "exists")),
    Method(structure.by_introduction, 0, applies=_is("forall")),
    Method(structure.by_alternative, 0, applies=_is("or")),
    Method(structure.by_witness, 0, applies=_is("exists")),
    Method(formulas.by_differentiation, 0, is_final=True, applies=formulas.is_about_smoothness),
    Method(formulas.by_continuous_operations, 0, is_final=True, applies=formulas.is_about_continuity),
    Method(formulas.by_derivative, 0, applies=formulas.has_derivative),
    Method(partial_derivatives.by_chain_rule, 0, applies=partial_derivatives.has_partial_derivative),
    Method(stated_bodies.by_stated_bodies, applies=stated_bodies.may_add_up),
    Method(congruence.by_congruence, 0, applies=congruence.may_be_rewritten),
    Method(branches.by_branch, 0, applies=branches.has_branches),
    # Chance: what has a way of its own, and expectations that can be worked out.
    Method(dependence.by_origins, 0, is_final=True, applies=_is("known", "independent")),
    Method(dependence.by_origins, 0, applies=_is("same_law")),
    Method(integrability.by_comparison, 0, is_final=True, applies=integrability.is_about_a_mean),
    Method(worked_goals.by_evaluation, 0, applies=worked_goals.has_means),
    Method(worked_goals.by_coincidences, 0, applies=worked_goals.has_means),
    Method(event_bounds.by_tail_bound, applies=event_bounds.has_chances),
    Method(mean_bounds.by_bounding_a_mean, applies=mean_bounds.has_special_mean),
    Method(last_step.by_steps_of_the_process, applies=last_step.is_about_a_process),
    # A sum along a recurrence seldom yields to anything else.
    Method(horizon_induction.by_what_is_given, 0, applies=horizon_induction.follows_a_recurrence),
    Method(extrema.by_empty_range, applies=horizon_induction.follows_a_recurrence),
    Method(horizon_induction.by_induction, 2, applies=horizon_induction.follows_a_recurrence),
    # That an integral or a series converges.
    Method(convergence.by_what_is_stated, 0, applies=convergence.is_about_convergence),
    Method(structure.by_meaning, 0, applies=convergence.is_about_convergence),
    Method(convergence.by_a_longer_range, applies=convergence.is_about_convergence),
    Method(partial(exchanges.by_exchange, is_choosy=True), applies=convergence.is_about_convergence),
    Method(stated_majorants.by_a_stated_majorant, applies=convergence.is_about_convergence),
    Method(bounded_factors.by_bounded_factors, applies=convergence.is_about_convergence),
    Method(convergence.by_partial_sums, applies=convergence.has_bounded_partial_sums),
    # Matrices.
    Method(one_update.by_one_update, 0, applies=one_update.is_matrix_step),
    Method(order_steps.by_symmetric_terms, 0, applies=is_about_matrices),
    Method(order_steps.by_symmetric_totals, 0, applies=lambda goal: is_about_matrices(goal) and goal.target.op != "=="),
    Method(positive_order.by_congruences, 0, applies=_orders_matrices),
    Method(determinants.by_definiteness, 0, applies=determinants.is_invertibility),
    Method(identities.by_definition, applies=identities.has_sole_definition),
    Method(diagonalisation.by_eigenvalues, applies=diagonalisation.is_spectral),
    Method(order_steps.by_ordered_terms, applies=_orders_matrices),
    Method(order_steps.by_quadratic_forms, applies=_orders_matrices),
    # Facts about its terms.
    Method(kink_cases.by_kink_cases, applies=kink_cases.has_kinked_weight),
    Method(partial(squaring.by_squaring, closers=CLOSERS), 0, applies=_is("<=", ">=")),
    Method(closing.from_facts(CLOSERS, LAST_CLOSERS), 0, applies=_may_follow_from_facts),
    Method(structure.by_equals, applies=_is("in")),
    Method(structure.by_meaning, 0),
    Method(formulas.by_characterisation, applies=formulas.is_property),
    # Steps to other goals.
    Method(events.by_indicator_cases, 0, applies=events.has_indicators),
    Method(monotone_cases.by_order_of_points, 0, applies=monotone_cases.has_monotone_function),
    Method(good_events.by_pricing, applies=event_bounds.has_chances),
    Method(strictness.by_denial, applies=strictness.is_strict),
    Method(squaring.by_squaring, applies=_is("<=", ">=")),
    Method(kink_cases.by_kink_cases, applies=kink_cases.has_unknowns),
    Method(lengths.by_few_vectors, applies=lengths.has_vectors),
    Method(coordinates.by_coordinates, applies=coordinates.has_coordinates),
    Method(entrywise.by_entries, 0, applies=entrywise.has_known_entries),
    Method(squaring.by_distance, applies=squaring.is_vector_equation),
    Method(partial(diagonalisation.by_eigenvalues, is_mixed=True), applies=diagonalisation.is_spectral),
    Method(identities.by_definition, applies=is_about_matrices),
    Method(determinants.by_injectivity, applies=determinants.is_invertibility),
    Method(identities.by_induction_on_powers, 2, applies=identities.has_powers),
    Method(order_steps.by_order, applies=lambda goal: extrema.is_inequality(goal) and is_about_matrices(goal)),
    Method(order_steps.by_extreme_vector, applies=lambda goal: extrema.is_inequality(goal) and is_about_matrices(goal)),
    Method(products.by_logarithms, applies=products.has_products),
    Method(jensen.by_supporting_plane, applies=extrema.is_inequality),
    Method(minimisers.by_subgradient, applies=minimisers.has_values),
    Method(extrema.by_both_signs, 0, applies=extrema.is_inequality),
    Method(integrals.by_derivative_sign, applies=integrals.has_a_derivative_bound),
    Method(substitutions.by_substitution, applies=substitutions.has_integrals),
    Method(partial(exchanges.by_exchange, is_choosy=True), applies=exchanges.has_nested_totals),
    Method(convergence.by_the_radius, applies=convergence.is_about_a_ball),
    Method(extrema.by_a_stated_bound, applies=extrema.is_finite_extremum),
    Method(convergence.by_known_bodies, applies=convergence.is_about_convergence),
    Method(extrema.by_least_bound, 0, applies=extrema.is_inequality),
    Method(mean_bounds.by_another_centre, applies=mean_bounds.has_variance),
    Method(termwise.by_termwise, applies=termwise.has_totals),
    Method(convergence.by_partial_sums, applies=convergence.bounds_a_series),
    Method(exchanges.by_symmetry, applies=termwise.has_totals),
    Method(exchanges.by_exchange, applies=exchanges.has_nested_totals),
    Method(jensen.by_average, 2, applies=extrema.is_inequality),
    Method(extrema.by_empty_range, applies=lambda goal: is_real_relation(goal.target)),
    Method(extrema.by_attained_value, applies=extrema.is_inequality),
    Method(horizon_induction.by_induction, 2, applies=_is("<=", ">=", "<", ">", "==")),
    Method(structure.by_both_ways, 0, applies=_has_two_ways),
    Method(structure.by_given_cases),
    Method(structure.by_contradiction, applies=structure.may_be_absurd),
]
