"""Recognising algebraic goals, and reading their hypotheses as polynomials."""

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from ....theory.terms.relation import Relation
from ....theory.terms.term import ZERO, Term, add, mul, subterms
from ...kernel.cones import tidied
from ...kernel.goal import Goal
from ...kernel.normal.context import context_of
from ...kernel.normal.polynomial import Form, atom, form_term, ordered
from ...kernel.normal.signs import NONNEGATIVE, NONPOSITIVE, NONZERO, NULL
from ..toolkit.coefficients import total

_LARGEST = 10**40


def fits_floats(*forms: Form) -> bool:
    """Whether a numerical solver can be given these coefficients."""
    return all(Fraction(1, _LARGEST) < abs(form.coefficient) < _LARGEST for form in forms)


def is_root(node: Term) -> bool:
    return node.op == "sqrt" or (node.op == "pow" and (node.args[1].value or 1).denominator > 1)


@dataclass(frozen=True)
class Constraint:
    """A hypothesis, as one factor of its normal form compared with zero."""

    terms: tuple[Form, ...]
    op: str
    source: Relation

    @property
    def gap(self) -> Term:
        return total(self.terms)

    def row(self) -> dict[str, Fraction] | None:
        """The coefficient of each variable, and under "" the constant, if it is linear."""
        factors = [ordered(term.powers) for term in self.terms]
        if any(len(own) > 1 or (own and (own[0][0].op != "sym" or own[0][1] != 1)) for own in factors):
            return None
        pairs = zip(factors, self.terms, strict=True)
        return {own[0][0].name if own else "": Fraction(str(term.coefficient)) for own, term in pairs}


@lru_cache(maxsize=512)
def constraints(goal: Goal) -> list[Constraint]:
    """Those factors of the hypotheses whose signs are evident from them, and not from their terms alone."""
    context, found = context_of(goal), {}
    normal = context.normal
    for fact in goal.given:
        for base, _ in ordered(normal.form(fact.gap).powers):
            signs = context.base_signs(base)
            if base in found or not base.free or signs >= NONZERO:
                continue
            terms = tuple(normal.terms(atom(base).scaled(1 if signs <= NONNEGATIVE else -1)))
            if len(terms) == 1 or signs == NULL or not all(context.form_signs(t) <= NONNEGATIVE for t in terms):
                found[base] = Constraint(terms, "==" if signs == NULL else ">=" if 0 in signs else ">", fact)
    signs = {x: context.base_signs(x) for x in subterms(goal.relation.gap) if x.op == "sym" and x not in found}
    for x, own in signs.items():
        if own <= NONNEGATIVE or own <= NONPOSITIVE:
            term, op = atom(x).scaled(1 if own <= NONNEGATIVE else -1), ">=" if 0 in own else ">"
            found[x] = Constraint((term,), op, Relation(form_term(term), op, ZERO))
    return list(found.values())


def degree_of(form: Form) -> Fraction | None:
    """Of homogeneity in all the variables together."""
    return _degree(form_term(form))


@lru_cache(maxsize=8192)
def _degree(term: Term) -> Fraction | None:
    if not term.free or term.op == "sym":
        return Fraction(bool(term.free))
    degrees = [degree for arg in term.args if (degree := _degree(arg)) is not None]
    if len(degrees) < len(term.args):
        return None
    match term.op:
        case "add" | "neg" | "abs" if len(set(degrees)) == 1:
            return degrees[0]
        case "mul":
            return sum(degrees, Fraction(0))
        case "div":
            return degrees[0] - degrees[1]
        case "sqrt":
            return degrees[0] / 2
        case "pow" if term.args[1].value is not None:
            return degrees[0] * term.args[1].value
    return None


@lru_cache(maxsize=512)
def tidy_gap(goal: Goal) -> Term:
    """With each term in normal form. To bring them over one denominator would take long."""
    return tidied(context_of(goal), goal.relation.gap)


def is_homogeneous(goal: Goal) -> bool:
    gaps = (tidy_gap(goal), *(c.gap for c in constraints(goal)))
    return all(_degree(gap) is not None for gap in gaps)


def addends(term: Term) -> list[Term]:
    """The terms of a sum as it is written, with constant factors multiplied in."""
    if term.op == "add":
        return [part for arg in term.args for part in addends(arg)]
    if term.op == "neg":
        return [-part for part in addends(term.args[0])]
    if term.op == "div" and not term.args[1].free:
        return [part / term.args[1] for part in addends(term.args[0])]
    moving = [arg for arg in term.args if arg.free]
    if term.op == "mul" and len(moving) == 1:
        scale = mul(*(arg for arg in term.args if not arg.free))
        return [scale * part for part in addends(moving[0])]
    return [term]


def one_variable_parts(term: Term) -> dict[str, Term] | None:
    """Functions of one variable each whose sum is the term, up to a constant."""
    parts = addends(term)
    if any(len(part.free) > 1 for part in parts):
        return None
    return {name: add(*(part for part in parts if name in part.free)) for name in sorted(term.free)}
