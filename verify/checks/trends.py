"""Which way a term moves with a part of it."""

from collections.abc import Iterable

from ...theory.terms.claim import AnyClaim, Claim
from ...theory.terms.propositions import as_relation, conjuncts
from ...theory.terms.relation import Relation, positive
from ...theory.terms.sorted_operations import RELATIONS
from ...theory.terms.term import BINDERS, OPERATIONS, Term, call, is_infinite, mul, rebuild, sym
from ..kernel.goal import RejectedError
from ..kernel.normal.context import Context, context_for
from ..kernel.normal.signs import ANY, NONNEGATIVE, NONPOSITIVE, Signs

_NONNEGATIVE = frozenset(
    {"norm", "pnorm", "operator_norm", "frobenius", "singular", "rank", "dim", "card"}
    | {"probability", "Var", "indicator"}
)
# They keep the sign and the order of their first argument. A statement rises as it becomes true.
_TOTALS = frozenset({"Sum", "SumOver", "mean", "Sup", "Inf", "MaxOver", "MinOver"})
_RISING_IN_THE_FIRST = _TOTALS | {"probability", "indicator", "surely", "forall", "exists", "trace"}
_RISING = frozenset(
    {"add", "and", "or", "exp", "log", "sqrt", "atan", "asin", "sinh", "tanh", "erf", "floor", "ceiling", "min", "max"}
    | {"LambertW"}
)
_FALLING = frozenset({"neg", "not", "erfc", "acos"})
_IN_THE_CONSTANT = {"lipschitz": 1, "smooth": 1, "strongly_convex": -1}
# What is so only for some arguments or limits.
_MOSTLY_RISING = frozenset({"abs", "factorial", "subgaussian"})


class Trends:
    """Where a sign is not evident from the hypotheses, it is taken to be positive, as those in bounds mostly are.

    With `certain`, nothing is taken for granted, and the answer may be 0.
    """

    def __init__(self, given: Iterable[Relation] = (), integers: frozenset[str] = frozenset()) -> None:
        self._atoms: dict[Term, Term] = {}
        self._context = context_for(tuple(fact.map(self._scalar) for fact in given), integers)

    @staticmethod
    def of(claim: AnyClaim) -> "Trends":
        signs = [positive(sym(constant.name)) for constant in claim.constants]
        if isinstance(claim, Claim):
            return Trends((*claim.given, *signs), claim.integers)
        facts = (fact for part in claim.given for fact in conjuncts(part.args[0] if part.op == "surely" else part))
        relations = (fact for fact in facts if fact.op in RELATIONS and fact.args[0].sort.kind == "real")
        finite = [as_relation(fact) for fact in relations if not any(map(is_infinite, fact.args))]
        return Trends((*finite, *signs, *(positive(sym(size)) for size in claim.sizes)), claim.integers)

    def _scalar(self, term: Term) -> Term:
        """With a name for each part that is past scalars."""
        if term.is_scalar:
            return term
        if term.op == "sym" and term.sort.kind == "real":
            return sym(term.name)
        if term.op != "sym" and OPERATIONS[term.op].is_scalar and term.op not in BINDERS:
            return rebuild(term, map(self._scalar, term.args))
        atom = self._atoms.setdefault(term, sym(f"#{len(self._atoms)}"))
        is_total = term.op in _TOTALS and not term.sort.size
        is_signed = term.op in _NONNEGATIVE or (
            is_total and _signs(context_for(()), self._scalar(term.args[0])) <= NONNEGATIVE
        )
        return call("abs", atom) if is_signed or term.op == "Id" else atom

    def signs(self, term: Term) -> Signs:
        return _signs(self._context, self._scalar(term))

    def sign(self, term: Term, certain: bool = False) -> int:
        signs = self.signs(term)
        return -1 if signs <= NONPOSITIVE else 1 if not certain or signs <= NONNEGATIVE else 0

    def effect(self, node: Term, i: int, certain: bool = False) -> int:
        """1 if the node rises with its argument number i, -1 if it falls, 0 if that is not plain."""
        op, args = node.op, node.args
        if op in ("mul", "div"):
            others = [arg for j, arg in enumerate(args) if j != i]
            is_matrix_product = args[i].sort.size and any(arg.sort.size for arg in others)
            if is_matrix_product or (certain and op == "div" and i and not self.sign(args[1], certain)):
                return 0
            sign = self.sign(mul(*others), certain)
            return -sign if op == "div" and i else sign
        if op == "pow":
            is_doubtful = certain and self.sign(args[0], True) != 1
            return 0 if is_doubtful else self.sign(args[0] - 1 if i else args[1], certain)
        if op in ("<", "<=", ">", ">=", "implies"):
            return 1 if i == (op[0] != ">") else -1
        if op in _IN_THE_CONSTANT:
            return _IN_THE_CONSTANT[op] if i == 1 else 0
        if op in _RISING_IN_THE_FIRST or (not certain and op in ("Product", "Integral")):
            return int(i == 0)
        if op in _MOSTLY_RISING and not certain:
            return int(i == len(args) - 1)
        return 1 if op in _RISING else -1 if op in _FALLING else 0

    def ways(self, term: Term, name: str, certain: bool = False) -> set[int]:
        """The effect of each occurrence of a variable."""
        if term.op == "sym":
            return {1} if term.name == name else set()
        effects = ((self.effect(term, i, certain), arg) for i, arg in enumerate(term.args) if name in arg.free)
        return {effect * way for effect, arg in effects for way in self.ways(arg, name, certain)}


def _signs(context: Context, term: Term) -> Signs:
    try:
        return context.signs(term)
    except RejectedError:
        return ANY
