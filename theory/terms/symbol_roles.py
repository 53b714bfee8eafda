"""What the way in which a claim uses a symbol says about it."""

from .claim import SortedClaim
from .propositions import conjuncts
from .sort import Sort
from .term import Term, all_subterms, is_infinite, scope_of


def leaf(sort: Sort) -> tuple[list[Sort], Sort]:
    """The sorts of all the arguments of a function or a sequence, and of its values."""
    arguments = []
    while sort.argument:
        arguments.append(sort.argument)
        sort = sort.inner
    return arguments, sort


def is_filtration(symbol: Term) -> bool:
    return leaf(symbol.sort)[1].kind == "algebra"


def finite_sets(claim: SortedClaim) -> set[str]:
    """The names that occur in a set that is summed over or counted."""
    nodes = (node for node in all_subterms(*claim.parts) if node.op in ("card", "SumOver", "ProductOver"))
    sets = (part for node in nodes for part in all_subterms(node.args[-1]) if part.sort.kind == "set")
    return {name for part in sets for name in part.free}


def derivative_orders(claim: SortedClaim) -> dict[str, int]:
    """How often each function is differentiated. Under `Derivative`, a member of any set of functions may be."""
    orders: dict[str, int] = {}

    def visit(node: Term, order: int) -> None:
        if node.op == "sym" and order and _holds_functions(node.sort):
            bound = node.name not in claim.symbols or claim.symbols[node.name] is not node or node.name in rebound
            for name in [node.name, *(families if bound else ())]:
                orders[name] = max(orders.get(name, 0), order)
        own = {"grad": 1, "hessian": 2, "Derivative": 1}.get(node.op, 0)
        for place, arg in enumerate(node.args):
            visit(arg, order + own if place == 0 else order)

    rebound = {node.args[1].name for node in all_subterms(*claim.parts) if scope_of(node)}
    families = [name for name, x in claim.symbols.items() if leaf(x.sort)[1].kind == "set" and _holds_functions(x.sort)]
    for part in claim.parts:
        visit(part, 0)
    return {name: order for name, order in orders.items() if name in claim.symbols}


def _holds_functions(sort: Sort) -> bool:
    return sort.kind == "function" or (sort.of is not None and _holds_functions(sort.of))


def is_unbounded(variable: Term, condition: Term) -> bool:
    """Whether the condition leaves an integer infinitely many values."""
    facts = conjuncts(condition)
    pairs = [fact.args if "<" in fact.op else fact.args[::-1] for fact in facts if fact.op in ("<=", "<", ">=", ">")]
    pairs = [pair for pair in pairs if not any(map(is_infinite, pair))]
    has_ends = any(small is variable for small, _ in pairs) and any(large is variable for _, large in pairs)
    return not has_ends and not any(fact.op == "in" and fact.args[0] is variable for fact in facts)


def index_count(symbol: Term) -> int:
    """How many of its first arguments are a sequence's."""
    sort, count = symbol.sort, 0
    while sort.kind == "sequence":
        sort, count = sort.inner, count + 1
    return count
