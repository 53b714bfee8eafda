"""The mean of a maximum, from the generating functions of its terms."""

from collections.abc import Iterator

from .....theory.terms.propositions import compare, for_all
from .....theory.terms.term import ONE, ZERO, Term, add, call, replace
from ....kernel.rules.sequent_logic import introduce, take_cases
from ..pool import is_arithmetic
from .constant_calculus import Formulas
from .cumulants import Cumulants, generating
from .deduction import Deduction
from .events import averaged, named, term_below_sum
from .factors import mean, sum_over
from .value_bounds import bounding


def _soft_maximum(proof: Deduction, peak: Term, rate: Term, options: list[Term], node: Term) -> Term:
    """exp(rate*peak) is at most the sum of the exponentials of all the options."""
    total = sum_over(node, add(*(call("exp", rate * option) for option in options)))
    statement, attained = bounding(call("exp", rate * peak), 1, total), proof.meaning(peak, "attained")
    inner, index = named(proof, attained, rate, node)
    value = replace(node.args[0], {node.args[1]: index})
    term_below_sum(inner, total, index)

    def one_term(top: Term, t: Term, s: Term, x: Term) -> tuple[Term, ...]:
        own, whole = ((x, -x), call("abs", x)) if len(options) > 1 else ((x,), x)
        terms = add(*(call("exp", t * option) for option in own))
        return bounding(call("exp", t * top), 1, s), compare(whole, "==", top), bounding(terms, 1, s)

    inner.abstractly(one_term, peak, rate, total, value.args[0] if len(options) > 1 else value)
    return proof.by(statement, take_cases, fact=attained, variable=index)


def _best_rate(m: Term, size: Term, variance: Term) -> Term:
    """If m is over sqrt(2*variance*size), then rate*m is over size + rate^2*variance/2 at this rate."""
    return m * (2 * size + 1) / (m**2 + variance)


def maximal_bounds(proof: Deduction, peak: Term) -> Iterator[Term]:
    """Each has been shown to bound the mean of the maximum."""
    rate = proof.fresh("l", ONE / 2, peak)
    rated = proof.assuming(is_positive := compare(rate, ">", ZERO))
    inner, node = rated.within(peak)
    body = node.args[0]
    options = [body.args[0], -body.args[0]] if body.op == "abs" else [body]
    cumulants = [Cumulants(inner, "hoeffding").of(option, rate) for option in options]
    psi = cumulants[0]
    if not psi or not all(own and not proof.form(own - psi) for own in cumulants):
        return
    formulas = Formulas(proof)
    centre, variance, skew = formulas.taylor(psi, rate, 3)
    if skew is not ZERO or node.args[1].name in centre.free | variance.free:
        return
    exponent = rate * centre + rate**2 * variance / 2
    count = formulas.simplified(len(options) * sum_over(node, ONE))
    size = call("log", count)
    # Each exponential has a small mean, so their sum has.
    facts = [generating(option, rate, own or psi) for option, own in zip(options, cumulants, strict=True)]
    facts += (inner.show(bounding(own or psi, 1, exponent)) for own in cumulants)
    total = _soft_maximum(rated, peak, rate, options, node).args[1]
    gap = len(options) * call("exp", exponent) - mean(total.args[0])
    inner.algebra(compare(gap, ">=", ZERO), *facts)
    small = rated.added_up(total, gap)
    # The tangent of exp at the logarithm of that mean.
    level = size + exponent

    def tangent(x: Term, s: Term, u: Term) -> tuple[Term, ...]:
        return bounding(1 + x - u, 1, call("exp", -u) * s), bounding(call("exp", x), 1, s)

    fact = rated.abstractly(tangent, rate * peak, total, level)
    rated.algebra(
        bounding(mean(total), 1, count * call("exp", exponent)), small, *filter(is_arithmetic, proof.goal.given)
    )
    excess = mean(peak) - centre
    rated.algebra(bounding(1 + rate * mean(peak) - level, 1, call("exp", -level) * mean(total)), averaged(rated, fact))

    def logarithm(t: Term, m: Term, a: Term, v: Term, n: Term, s: Term) -> tuple[Term, ...]:
        own = t * a + t**2 * v / 2
        u = call("log", n) + own
        facts = bounding(1 + t * m - u, 1, call("exp", -u) * s), bounding(s, 1, n * call("exp", own))
        return bounding(t * (m - a), 1, call("log", n) + t**2 * v / 2), *facts, compare(n, ">=", ONE)

    each = rated.abstractly(logarithm, rate, mean(peak), centre, variance, count, mean(total))
    every = proof.by(for_all(each, rate, is_positive), introduce, value=rate)
    fact = _least_over_rates(proof, every, excess, size, variance)
    yield proof.algebra(bounding(mean(peak), 1, centre + fact.args[1]), fact).args[1]


def _least_over_rates(proof: Deduction, every: Term, m: Term, size: Term, variance: Term) -> Term:
    def signs(size: Term, variance: Term) -> tuple[Term, ...]:
        return compare(size, ">=", ZERO), compare(variance, ">=", ZERO)

    def conclusion(m: Term, size: Term, variance: Term) -> Term:
        return bounding(m, 1, call("sqrt", 2 * variance * size))

    def positive(m: Term, size: Term, v: Term) -> tuple[Term, ...]:
        rate = _best_rate(m, size, v)
        return (
            conclusion(m, size, v),
            compare(m, ">", ZERO),
            bounding(rate * m, 1, size + rate**2 * v / 2),
            *signs(size, v),
        )

    for sign in signs(size, variance):
        proof.show(sign, 3)
    test, values = compare(m, ">", ZERO), (m, size, variance)
    inner, best = proof.assuming(test), _best_rate(*values)
    inner.abstractly(
        lambda *own: (compare(_best_rate(*own), ">", ZERO), compare(own[0], ">", ZERO), *signs(*own[1:])), *values
    )
    inner.restated(replace(every.args[0], {every.args[1]: best}), every, best)
    inner.abstractly(positive, *values)
    proof.assuming(call("not", test)).abstractly(
        lambda *own: (conclusion(*own), bounding(own[0], 1, ZERO), *signs(*own[1:])), *values
    )
    return proof.cases(test, conclusion(*values))
