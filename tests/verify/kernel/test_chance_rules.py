"""Each rule about chance goes through on a true goal, and not on the false twin that a missed condition would give."""

from functools import partial

import pytest
from sequent_reading import read_sequent

from boundcheck.theory.terms.propositions import compare
from boundcheck.theory.terms.sort import INTEGER
from boundcheck.theory.terms.term import applied_to, call, sym
from boundcheck.verify.engines.reasoning.methods import METHODS, SOURCES
from boundcheck.verify.engines.reasoning.reasoner import Reasoner
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit.prover import Prover
from boundcheck.verify.kernel.goal import RejectedError, Sequent
from boundcheck.verify.kernel.rules.sequent_chance import condition, conditioning, trace_origins, transfer_law
from boundcheck.verify.kernel.rules.sequent_logic import lemma_instance
from boundcheck.verify.kernel.sequents.linear_form import linear_form

DECLARED = "random X, Y, Z; random integer N; sequence random D, W; filtration F; event A; set S; integer n, s, t"
HOLE = sym("hole")
read = partial(read_sequent, DECLARED)


def goes_through(goal, rule, **parameters):
    reasoner = Reasoner(Prover(TACTICS), METHODS, SOURCES)
    with reasoner.at(3):
        return reasoner.by(goal, rule, **parameters) is not None


def by_origins(statement, given, **parameters):
    (goal,) = read(statement, given)
    facts = [fact for fact in goal.given if fact.op == "independent"] if goal.target.op == "independent" else []
    return any(goes_through(goal, trace_origins, fact=fact, **parameters) for fact in facts or [None])


ADAPTED = "known(D[i], F[i]) for all i in 1..n; 1 <= t <= n"


@pytest.mark.parametrize(
    ("true", "false", "given"),
    [
        ("known(X*E[Y], X)", "known(X*Y, X)", ""),
        ("known(E[X | Y], Y)", "known(E[X | Y], X)", ""),
        ("known(E[X | F[s]], F[t])", "known(E[X | F[t]], F[s])", "s <= t"),
        ("known(Sum(D[i], (i, 1, t)), F[t])", "known(Sum(D[i], (i, 1, t)), F[t - 1])", ADAPTED),
        ("known(Sum(D[i], (i, 1, t)), F[t])", "known(Sum(D[i], (i, 0, t)), F[t])", ADAPTED),
        ("known(D[N], D, N)", "known(D[N], D)", ""),
        ("known(Sum(D[i], (i, 1, N)), D, N)", "known(Sum(D[i], (i, 1, N)), D)", ""),
        ("known(exp(X), X)", "known(log(X), X)", ""),
        ("independent(X + Y, Z^2)", "independent(X + Y, Y*Z)", "independent(X, Y, Z)"),
        ("independent(X, Z)", "independent(X + Y, Z)", "independent(X, Z); independent(Y, Z); independent(X, Y)"),
        ("independent(X, Y*E[X])", "independent(X, E[Y | X])", "independent(X, Y)"),
        ("independent(D[s], D[t])", "independent(D[s], D[n])", "independent(D); s < t"),
        (
            "independent(Sum(D[i], (i, 1, t)), D[t + 1])",
            "independent(Sum(D[i], (i, 1, t)), D[t])",
            "independent(D); t >= 1",
        ),
        ("independent(D[1], D[2])", "independent(D[N], D[2])", "independent(D, N)"),
        ("independent(D[1], W[1])", "independent(D[1], W[1] + X)", "independent(D, W)"),
    ],
)
def test_origins(true, false, given):
    assert by_origins(true, given)
    assert not by_origins(false, given)


def test_null_sets_add_up_over_a_set_that_may_be_uncountable():
    given = "known(D[h], F[t]) for all h in S"
    assert by_origins("known(Sup(D[h], (h, S)), F[t])", f"{given}; card(S) >= 1")
    assert not by_origins("known(Sup(D[h], (h, S)), F[t])", given)


@pytest.mark.parametrize(
    ("body", "is_true"), [("D[j]^2", True), ("D[j + 1]", True), ("D[j] - D[j - 1]", False), ("D[1]", False)]
)
def test_the_terms_of_a_formula_are_independent_only_if_they_share_nothing(body, is_true):
    goal, term = read("independent(D)", "independent(D)", body)
    terms = call("sequence", term, sym("j", INTEGER))
    assert goes_through(goal.showing(call("independent", terms)), trace_origins, fact=goal.target) == is_true


def test_the_rest_must_be_known_from_the_past():
    assert by_origins("independent(X, Y^2)", "independent(X, F[t]); known(Y, F[t - 1])", rest=1)
    assert not by_origins("independent(X, Y^2)", "independent(X, F[t]); known(Y, F[t + 1])", rest=1)


def conditions(way, given, under="", on="", finite=False):
    """Of X, with the factor Y."""
    goal, x, y, *rest = read("n == n", given, "X", "Y", *filter(None, (under, on)))
    under, on = tuple(rest[:1] if under else ()), tuple(rest[-1:] if on else ())
    try:
        lhs, rhs, _ = conditioning(way, x, y, "mul", False, under, on)
    except RejectedError:
        return False
    target = call("finite", linear_form().term(lhs)) if finite else compare(lhs, "==", rhs)
    return goes_through(goal.showing(target), condition, way=way, term=x, factor=y, under=under, on=on)


SQUARES = "E[X^2] < oo; E[Y^2] < oo"
MEANS = "E[X] < oo; E[Y] < oo"


def test_conditioning():
    assert conditions("known", f"{SQUARES}; known(Y, F[t])", under="F[t]")
    assert not conditions("known", f"{SQUARES}; known(Y, F[t + 1])", under="F[t]")
    assert not conditions("known", f"{MEANS}; known(Y, F[t])", under="F[t]")
    assert conditions("tower", f"{SQUARES}; known(Y, F[s]); s <= t", under="F[s]", on="F[t]")
    assert not conditions("tower", f"{SQUARES}; known(Y, F[s]); s <= t", under="F[t]", on="F[s]")
    assert not conditions("tower", SQUARES, on="A")


def test_factoring():
    assert conditions("independent", f"{MEANS}; independent(X, Y)")
    assert not conditions("independent", f"{SQUARES}; Cov[X, Y] == 0")
    assert not conditions("independent", "E[X] < oo; independent(X, Y)")
    assert conditions("independent", f"{MEANS}; independent(X, Y, Z)", under="Z")
    assert not conditions("independent", f"{MEANS}; independent(X, Y); independent(X, Z)", under="Z")
    assert conditions("law", "E[Y] < oo; same_law(X, Y)")
    assert not conditions("law", f"{MEANS}; same_law(X, Y)", under="Z")


def test_a_finite_conditional_mean_shows_a_product_finite_only_with_one_sign():
    given = "E[X] < oo; known(Y, F[t]); E[Y*E[X | F[t]]] < oo"
    assert conditions("tower", f"{given}; X >= 0", on="F[t]", finite=True)
    assert not conditions("tower", given, on="F[t]", finite=True)


def test_a_joint_law_needs_independence_on_both_sides():
    def swaps(given):
        goal, x, y, z = read("same_law(X*Z, Y*Z)", f"same_law(X, Y); {given}", "X", "Y", "Z")
        places = ((HOLE, x, y), (sym("other"), z, z))
        return goes_through(goal, transfer_law, context=HOLE * sym("other"), places=places)

    assert swaps("independent(X, Z); independent(Y, Z)")
    assert not swaps("independent(X, Z)")
    goal, x, y, z = read("same_law(X*Z, Y*Z)", "same_law(X, Y)", "X", "Y", "Z")
    assert not goes_through(goal, transfer_law, context=HOLE * z, places=((HOLE, x, y),))


def test_a_bounded_difference_does_not_give_its_terms_a_mean():
    goal, value = read("E[X] <= 1", "abs(X) <= 1", "Y - Z")
    target, needs = lemma_instance(Sequent(goal.given[:1], goal.target), (("X", value),))
    assert call("defined", target) in needs


def test_a_formula_is_no_filtration():
    goal, history = read("known(E[X | F[0]], F[1])", "", "F")
    time = sym("u", INTEGER)
    backwards = call("sequence", applied_to(history, -time), time)
    with pytest.raises(RejectedError, match="increase"):
        lemma_instance(goal, (("F", backwards), ("X", next(s for s in goal.target.symbols if s.name == "X"))))
