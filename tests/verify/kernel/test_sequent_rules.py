"""Each rule goes through on a true goal, and not on the false twin that a missed condition would let it prove."""

from contextlib import suppress
from dataclasses import replace

import pytest

from boundcheck.theory.formula.declarations import Declarations
from boundcheck.theory.formula.sorted_reader import sorted_claim
from boundcheck.theory.formula.syntax import parse, parse_statement
from boundcheck.theory.terms.claim import Constant
from boundcheck.theory.terms.sort import INTEGER, REAL, vector
from boundcheck.theory.terms.term import call, num, sym, symbols_of
from boundcheck.verify.engines.reasoning.claim_search import ClaimSearch
from boundcheck.verify.engines.reasoning.methods import METHODS, SOURCES
from boundcheck.verify.engines.reasoning.reasoner import Reasoner
from boundcheck.verify.engines.reasoning.stored_proofs import lemma_sequent, lemma_theorem
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit.prover import OutOfTimeError, Prover
from boundcheck.verify.kernel.citation import cited
from boundcheck.verify.kernel.goal import Holds, RejectedError, Sequent
from boundcheck.verify.kernel.rules import sequent_logic as logic
from boundcheck.verify.kernel.rules import sequent_totals as totals
from boundcheck.verify.kernel.sequents.granted import granted, keeps_pieces, sequent_of

DECLARED = "sequence a, w; random X, Y; function f; set S; vector u, v; matrix A, B; integer n, m"


def claim_of(statement, given="", *others):
    hypotheses = [parse_statement(text) for text in given.split(";") if text]
    declared = Declarations(declare=[DECLARED])
    return sorted_claim([parse_statement(statement)], hypotheses, declared, others=[*map(parse, others)])


def read(statement, given="", *others):
    """The sequent, and then the other terms."""
    claim = claim_of(statement, given, *others)
    return sequent_of(claim), *claim.steps


def goes_through(goal, rule, *known, **parameters):
    reasoner = Reasoner(Prover(TACTICS), METHODS, SOURCES)
    with reasoner.at(3):
        return reasoner.by(goal, rule, *known, **parameters) is not None


def by_algebra(statement, given=""):
    (goal,) = read(statement, given)
    return goes_through(goal, totals.normalise, facts=tuple(filter(totals.is_real_relation, goal.given)))


@pytest.mark.parametrize(
    ("true", "false", "given"),
    [
        ("E[c*X] == c*E[X]", "E[Y*X] == Y*E[X]", ""),
        ("E[X*E[Y]] == E[X]*E[Y]", "E[X*Y] == E[X]*E[Y]", ""),
        (
            "Sum(c*a[i], (i, 1, n)) == c*Sum(a[i], (i, 1, n))",
            "Sum(w[i]*a[i], (i, 1, n)) == w[n]*Sum(a[i], (i, 1, n))",
            "",
        ),
        ("Sum(a[n], (i, 1, n)) == max(n, 0)*a[n]", "Sum(a[n], (i, 1, n)) == n*a[n]", ""),
        ("Sum(a[i], (i, n, n + 1)) == a[n] + a[n + 1]", "Sum(a[i], (i, n, n - 2)) == -a[n - 1]", ""),
        ("Product(a[i], (i, n, n - 1)) == 1", "Product(a[i], (i, n, n - 1)) == 0", ""),
        (
            "Sum(a[i]/2, (i, 1, n)) == Sum(a[i], (i, 1, n))/2",
            "Sum(a[i]/c, (i, 1, n)) == Sum(a[i], (i, 1, n))/c",
            "n <= 0",
        ),
        ("Integral(1, (x, b, c)) == c - b", "Integral(1, (x, b, c)) == abs(c - b)", ""),
        ("trace(A*B) == trace(B*A)", "A*B == B*A", ""),
        ("dot(u, A*v) == dot(transpose(A)*u, v)", "dot(u, A*v) == dot(A*u, v)", ""),
        ("dot(u, B*v) == dot(B*u, v)", "dot(u, A*v) == dot(A*u, v)", "symmetric(B)"),
        ("inv(B)*B*u == u", "inv(A)*A*u == u", "det(B) != 0"),
        ("E[X] >= 0", "E[X] >= X", "E[X] >= 1"),
    ],
)
def test_normal_form(true, false, given):
    assert by_algebra(true, given)
    assert not by_algebra(false, given)


@pytest.mark.parametrize(
    ("statement", "enough", "too_little"),
    [
        ("Sum(a[i], (i, 1, n)) > 0", "a[i] > 0 for all i; n >= 1", "a[i] > 0 for all i"),
        ("Sum(w[i]*a[i]^2, (i, 1, n)) >= 0", "w[i] >= 0 for all i in 1..n", "w[i] >= 0 for all i in 2..n"),
        ("Integral(f(x)^2, (x, b, c)) >= 0", "b <= c", ""),
        ("Integral(exp(f(x)), (x, b, c)) > 0", "b < c", "b <= c"),
        ("E[X] > 0", "X > 0", "X >= 0"),
    ],
)
def test_aggregation(statement, enough, too_little):
    assert goes_through(*read(statement, enough), totals.aggregate)
    assert not goes_through(*read(statement, too_little), totals.aggregate)


def test_what_is_known_of_one_outcome_does_not_reach_an_expectation():
    goal, event = read("E[X] >= 0", "", "X >= 0")
    assert not goes_through(goal.assuming(event), totals.aggregate)
    assert goes_through(goal.assuming(call("surely", event)), totals.aggregate)


def test_an_introduced_variable_is_fresh():
    (goal,) = read("a[i] >= 0 for all i", "a[n] >= 0")
    with pytest.raises(RejectedError, match="fresh"):
        logic.introduce(goal, value=sym("n", INTEGER))
    assert not goes_through(goal, logic.introduce, value=sym("k", INTEGER))


def test_a_named_witness_is_fresh():
    (goal,) = read("a[n] >= 0", "a[i] >= 0 for some i")
    with pytest.raises(RejectedError, match="fresh"):
        logic.take_cases(goal, fact=goal.given[0], variable=sym("n", INTEGER))


def test_an_instance_captures_no_variable():
    given = "Sum(a[m + j], (m, 1, n)) >= 0 for all j"
    for statement, is_true in (("Sum(a[k + m], (k, 1, n)) >= 0", True), ("Sum(a[k + k], (k, 1, n)) >= 0", False)):
        goal, m = read(statement, given, "m")
        assert goes_through(goal, logic.eliminate_fact, fact=goal.given[0], values=(m,)) == is_true


@pytest.mark.parametrize(("value", "is_true"), [("1", True), ("0", False), ("n", False)])
def test_an_instance_lies_in_the_range(value, is_true):
    goal, index = read(f"a[{value}] >= 0", "a[i] >= 0 for all i in 1..m; m >= 1", value)
    assert goes_through(goal, logic.eliminate_fact, fact=goal.given[0], values=(index,)) == is_true


def test_a_statement_about_each_number_holds_of_no_random_one_under_an_expectation():
    goal, X = read("E[X*Y] == 0", "E[c*Y] == 0 for all c", "X")
    assert not goes_through(goal, logic.eliminate_fact, fact=goal.given[0], values=(X,))


@pytest.mark.parametrize(("extremum", "is_attained"), [("Max(a[i], (i, 1, n))", True), ("Sup(a[i], (i, S))", False)])
def test_a_supremum_need_not_be_attained(extremum, is_attained):
    span = "1..n" if is_attained else "S"
    goal, term = read(f"a[i] == {extremum} for some i in {span}", "n >= 1", extremum)
    assert goes_through(goal, totals.characterise, term=term, name="attained") == is_attained


@pytest.mark.parametrize(
    ("given", "is_true"), [("a[k] >= 0 for all k >= 0", True), ("a[k] >= a[k - 1] for all k", False)]
)
def test_induction_has_a_first_case(given, is_true):
    (goal,) = read("a[i] >= 0 for all i >= 0", given)
    assert goes_through(goal, logic.induct, variable=sym("j", INTEGER), start=read("n >= 0", "", "0")[1]) == is_true


def test_induction_needs_a_least_number():
    goal, start = read("a[i] >= 0 for all i", "a[k] >= a[k - 1] for all k", "0")
    step = logic.induct(goal, variable=sym("j", INTEGER), start=start)
    assert str(step.subgoals[0].target) == "0 <= j" and not goes_through(step.subgoals[0], totals.normalise, facts=())


def test_equals_on_one_outcome_are_not_put_under_an_expectation():
    goal, X, Y, equal = read("E[X] == E[Y]", "", "X", "Y", "X == Y")
    hole = sym("h", X.sort)
    change = {"context": call("==", call("mean", hole), goal.target.args[1]), "hole": hole, "old": X, "new": Y}
    assert goes_through(goal.assuming(call("surely", equal)), logic.substitute_equal, **change)
    assert not goes_through(goal.assuming(equal), logic.substitute_equal, **change)


@pytest.mark.parametrize(("given", "is_true"), [("abs(X) <= 1", True), ("X <= 1", False)])
def test_a_moment_is_finite_only_by_a_bound_on_its_size(given, is_true):
    goal, moment, one = read("X == X", given, "E[X]", "1")
    assert goes_through(goal.showing(call("finite", moment)), totals.dominate, bound=one) == is_true


@pytest.mark.parametrize(("given", "is_true"), [("0 <= b <= c", True), ("b <= c", False)])
def test_a_lemma_asks_for_its_hypotheses(given, is_true):
    lemma, (goal, b, c) = lemma_sequent("squares-keep-order"), read("b^2 <= c^2", given, "b", "c")
    values = tuple(zip(sorted(lemma.names), (b, c), strict=True))
    use = {"name": "", "given": lemma.given, "statement": lemma.target, "values": values}
    assert goes_through(goal, logic.use_lemma, lemma_theorem("squares-keep-order"), **use) == is_true


def test_only_a_trusted_entry_can_be_quoted_and_only_whole():
    with pytest.raises(RejectedError, match="on trust"):
        logic.quote_lemma(lemma_sequent("discriminant"), name="discriminant")
    lemma = lemma_sequent("supporting-plane-real")
    assert not logic.quote_lemma(lemma, name="supporting-plane-real").subgoals
    with pytest.raises(RejectedError, match="hypotheses"):
        logic.quote_lemma(Sequent((), lemma.target), name="supporting-plane-real")


def is_proved(statement, given):
    claim = claim_of(statement, given)
    with suppress(OutOfTimeError):
        return ClaimSearch(claim, Prover(TACTICS, most_work=300)).in_steps(sequent_of(claim), (), 0) is not None
    return False


SERIES = "Sum(a[k], (k, 1, oo)) < oo"


@pytest.mark.parametrize(
    ("statement", "enough", "too_little"),
    [
        ("Sum(abs(a[k]), (k, 1, oo)) < oo", f"{SERIES}; a[k] >= 0 for all k >= 1", SERIES),
        (
            "Integral(abs(f(x)), (x, 0, oo)) < oo",
            "Integral(abs(f(x)), (x, 0, oo)) <= 1",
            "Integral(f(x), (x, 0, oo)) < oo",
        ),
        ("Integral(f(x), (x, 0, 1)) == -1", "Integral(f(x) + 2*x, (x, 0, 1)) == 0", ""),
        (
            "Integral(x^(-p), (x, 0, 1)) < oo",
            "Integral(x^(-p), (x, 0, 1)) == 2",
            "Integral(f(x) + c*x^(-p), (x, 0, 1)) == 0",
        ),
        ("E[X^2] < oo", "E[X^2] <= 1", "E[(X - Y)^2] <= 1"),
        ("E[abs(X)] < oo", "E[X] == 0", "E[X - Y] == 0"),
        ("E[abs(X)] < oo", "E[(X - c)^2] <= 1", "E[c*X] == 0"),
        ("E[X] < oo", "E[abs(X)] == 1", "E[abs(X) - Y] == 0"),
        ("E[X^2] < oo and E[(X + 1)^2] >= 0", "E[X^2] < oo", ""),
        ("c > 0", "not (E[X] < 1) or c > 0; E[X] < 1", "not (E[X] < oo) or c > 0"),
    ],
)
def test_a_hypothesis_makes_no_more_finite_than_it_does_in_a_paper(statement, enough, too_little):
    assert is_proved(statement, enough)
    assert not is_proved(statement, too_little)


def asked_by(lemma, **values):
    symbols = symbols_of(lemma.target, *lemma.given)
    return logic.lemma_instance(lemma, tuple((symbols | values).items()))[1]


def test_pieces_that_cancel_in_an_instance_are_still_asked_for():
    goal, X, hypothesis = read("E[X] < oo", "", "X", "E[X - Y] == 0")
    assert call("finite", call("mean", X)) in asked_by(Sequent((hypothesis,), goal.target), Y=X)


def test_a_series_of_unknowns_stands_only_for_one_that_converges_absolutely():
    goal, hypothesis, body, k = read("Sum(abs(a[k]), (k, 1, oo)) < oo", "", SERIES, "(-1)^n/(n^2 + 1)^(1/2)", "n")
    needs = asked_by(Sequent((hypothesis,), goal.target), a=call("sequence", body, k))
    assert any(need.op == "finite" for need in needs)


def test_a_partial_formula_is_not_defined_because_every_function_is():
    goal, value = read("f(c) == f(c)", "", "f(c)")
    with pytest.raises(RejectedError, match="everywhere"):
        asked_by(Sequent((), call("defined", value)), f=call("function", 1 / sym("x"), sym("x")))


def test_no_value_is_put_into_a_total_that_sets_a_range():
    goal, fact, zero = read("E[X] < oo", "", "E[X] < oo for all c with E[c*X] == 0", "0")
    with pytest.raises(RejectedError, match="sets a range"):
        logic.eliminate_fact(goal, fact=fact, values=(zero,))


def test_a_sum_that_is_written_out_has_new_pieces():
    goal, n = read("E[Sum(exp(k*X), (k, 1, n))^2] >= 0", "", "n")
    assert keeps_pieces(goal.target, n, n + 1) and not keeps_pieces(goal.target, n, num(2))


def test_an_equation_on_one_outcome_is_not_solved_under_an_expectation_within_a_sum():
    goal, X, equal = read("Sum(E[X*f(Y + i)], (i, 1, n)) == Sum(E[Y*f(Y + i)], (i, 1, n))", "", "X", "X == Y")
    assert not goes_through(goal.assuming(equal), totals.normalise, facts=(), solved=((equal, X),))


def test_a_divergent_constant_is_not_taken_out_of_an_empty_sum():
    (goal,) = read("Sum(a[i]*Integral(1/x, (x, 0, c)), (i, 1, n)) >= 0", "n <= 0")
    asked = [part.target for part in totals.normalise(goal, facts=()).subgoals if isinstance(part, Sequent)]
    assert any(need.op == "defined" and need.args[0].op == "Integral" for need in asked)


def test_a_finite_random_set_may_hold_any_number():
    X, x = sym("X", REAL.randomised()), sym("x")
    members = call("members", X)
    goal = Sequent(
        (call("finite", call("card", members)),), call("forall", call("!=", x, X), x, call("in", x, members))
    )
    with pytest.raises(RejectedError, match="must be random"):
        logic.introduce(goal, value=sym("y"))


def test_there_is_no_projection_onto_an_empty_set():
    ball = "{vector z : norm(z) <= c}"
    assert not is_proved(f"proj({ball}, u) == proj({ball}, u)", f"convex({ball})")


def test_a_cited_claim_keeps_every_hypothesis_and_gives_no_absolute_convergence():
    claim = claim_of("c > 0", "E[X + Y] < oo")
    assert claim.given[0] in cited("", claim).goal.given
    claim = claim_of(SERIES, "a[k] == (-1)^k/k for all k >= 1")
    assert cited("", claim).goal.target.op == "implies"


@pytest.mark.parametrize(
    ("statement", "parameter", "value"),
    [("f(b) <= c", "f", "Sup(abs(f(x)), x) + 1"), ("n*c + a[1]^2 > 0", "n", "trace(Id(n))")],
)
def test_the_value_of_a_constant_takes_nothing_for_granted(statement, parameter, value):
    claim = claim_of(statement, "", value)
    goal = Holds(replace(claim, constants=(Constant("c", (parameter,)),)))
    assert logic.sorted_holds(goal, constants={"c": num(1)})
    with pytest.raises(RejectedError, match="for granted"):
        logic.sorted_holds(goal, constants={"c": claim.steps[0]})


def test_sizes_that_become_one_capture_no_variable():
    m, n = (sym(name, INTEGER) for name in "mn")
    sized = [call("==", x, x) for x in (sym("u", vector("m")), sym("v", vector("n")))]
    lemma = Sequent(tuple(sized), call("==", call("Sum", m - n, n, 1, 1), m - 1))
    with pytest.raises(RejectedError, match="name of a size"):
        asked_by(lemma, n=m, v=sym("u", vector("m")))


@pytest.mark.parametrize(
    ("true", "false", "given"),
    [
        (
            "Integral(f(x/c), (x, -oo, oo)) == -c*Integral(f(x), (x, -oo, oo))",
            "Integral(f(x/c), (x, -oo, oo)) == c*Integral(f(x), (x, -oo, oo))",
            "c < 0",
        ),
        ("f(b) <= exp(-b)*f(0)", "f(c) <= exp(-c)*f(0)", "b >= 0; grad(f, s) <= -f(s) for all s"),
        (
            "Integral(2*x*f(x^2), (x, 0, b)) == Integral(f(x), (x, 0, b^2))",
            "Integral(2*x*f(x^2), (x, 0, b)) == Integral(f(x), (x, 0, b))",
            "b >= 0",
        ),
        (
            "Integral(Sum(f(k*x), (k, 1, n)), (x, 0, 1)) == Sum(Integral(f(k*x), (x, 0, 1)), (k, 1, n))",
            "Integral(Sum(f(k*x), (k, 1, floor(x))), (x, 0, n)) == Sum(Integral(f(k*x), (x, 0, n)), (k, 1, n))",
            "",
        ),
    ],
)
def test_what_an_integral_means(true, false, given):
    for statement in (true, false):
        proof = Reasoner(Prover(TACTICS), METHODS, SOURCES)
        proof.begin_round(0)
        assert (proof.prove(*read(statement, given)) is not None) == (statement is true)


@pytest.mark.parametrize("total", ["Sum(1, integer k with 1 <= k <= {})", "Sup(k^2, integer k with 1 <= k <= {})"])
def test_a_range_that_is_written_to_end_at_infinity_is_not_finite(total):
    assert is_proved(f"{total.format('n')} >= 0", "n >= 1")
    assert not is_proved(f"{total.format('oo')} >= 0", "")


def test_what_is_finite_for_some_value_is_not_granted_for_all_when_finiteness_is_in_question():
    assert granted(claim_of("E[exp(X)] < oo", "E[exp(c*X)] <= 2 for all c > 0"))
    assert not granted(claim_of("E[exp(X)] < oo", "E[exp(c*X)] <= 2 for some c > 0"))
