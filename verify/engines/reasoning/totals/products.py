"""Relations between products of positive terms, from one between sums of logarithms."""

from .....theory.terms.propositions import compare
from .....theory.terms.term import ONE, ZERO, Term, add, call, rebuild, scope_of, subterms
from ....kernel.goal import Sequent
from ....kernel.rules.sequent_totals import is_real_relation
from ....kernel.theorem import Theorem
from ..instantiation import lemma_fact
from ..pool import Pool
from ..reasoner import Continuation, Fact, Reasoner
from .termwise import with_facts


def _products(term: Term) -> list[Term]:
    return [node for node in subterms(term) if node.op == "Product" and node.args[2] is ONE]


def has_products(goal: Sequent) -> bool:
    return goal.target.op != "!=" and is_real_relation(goal.target) and bool(_products(goal.target))


def _logarithm(term: Term) -> Term:
    match term.op:
        case "Product":
            return call("Sum", call("log", term.args[0]), *term.args[1:])
        case "mul":
            return add(*map(_logarithm, term.args))
        case "div":
            return _logarithm(term.args[0]) - _logarithm(term.args[1])
        case "pow":
            return term.args[1] * _logarithm(term.args[0])
        case "exp":
            return term.args[0]
    return call("log", term)


def _expanded(term: Term) -> Term:
    if scope_of(term) or not _products(term):
        return term
    return _logarithm(term.args[0]) if term.op == "log" else rebuild(term, map(_expanded, term.args))


def by_logarithms(goal: Sequent, reasoner: Reasoner, prove: Continuation | None = None) -> Theorem | None:
    pool, summed, facts = Pool(goal, reasoner), _expanded(goal.target), list[Fact | None]()
    if _products(summed) and ZERO not in goal.target.args:
        summed = compare(_logarithm(summed.args[0]), summed.op, _logarithm(summed.args[1]))
    for product in _products(goal.target):
        terms, count = call("sequence", *pool.form.opened(product).args[:2]), product.args[3]
        facts += (lemma_fact(pool, name, a=terms, n=count) for name in ("positive-product", "logarithm-of-product"))
    if _products(summed) or not all(fact and fact.theorem for fact in facts):
        return None
    with reasoner.at(reasoner.depth + 1):
        proof = (prove or reasoner.prove)(goal.showing(summed))
    return proof and with_facts(goal, reasoner, Fact(summed, lambda: proof), *filter(None, facts))
