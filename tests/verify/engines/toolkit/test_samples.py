"""Samples meet the hypotheses and prune false goals, and the soundness trials can switch that pruning off."""

import pytest
from trials import without_sampling

from boundcheck.theory.formula.claim_reader import make_claim
from boundcheck.verify.engines.analysis.domains import by_operations
from boundcheck.verify.engines.toolkit import samples
from boundcheck.verify.engines.toolkit.prover import Prover, Tactic
from boundcheck.verify.kernel.goal import Goal, Regular
from boundcheck.verify.kernel.rules.logic import lemma


def goal_of(statement, *given):
    claim = make_claim(statement, given)
    return Goal(claim.given, claim.statement[0])


@pytest.mark.parametrize(
    ("given", "true", "false"),
    [
        (["1/p + 1/q == 1", "p > 1"], "p*q >= 4", "p*q >= 5"),
        (["x^2 + y^2 == 1"], "x*y <= 1/2", "y >= 0"),
        (["0 < x < y < 1/10^40"], "x^2 < y/10^40", "2*x < y"),
    ],
)
def test_samples_tell_true_goals_from_false_ones(given, true, false):
    assert samples.is_plausible(goal_of(true, *given)) and not samples.is_plausible(goal_of(false, *given))


@pytest.mark.parametrize("is_a_subgoal", [False, True])
def test_the_trials_put_false_goals_before_the_tactics(is_a_subgoal):
    false = goal_of("x^2 >= 1")

    def reaches_a_tactic():
        met = []
        prover = Prover([Tactic(by_operations, Regular), Tactic(lambda goal, _: met.append(goal))])
        if is_a_subgoal:
            prover.by(goal_of("x^4 >= 0"), lemma, fact=false.target)
        else:
            prover.prove(false)
        return false in met

    assert not reaches_a_tactic()
    with without_sampling():
        assert reaches_a_tactic()
