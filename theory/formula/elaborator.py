"""From resolved formulas to sorted terms.

What a function takes is learnt from its uses, so the formulas are read again until nothing more is learnt.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial

from ..errors import InputError
from ..terms.operations import mismatch
from ..terms.propositions import TRUE, almost_surely, between, conjunction, conjuncts, disjunction
from ..terms.sort import INTEGER, REAL, Size, Sort, mapping, vector
from ..terms.term import ZERO, E, Term, add, applied_to, call, div, is_infinite, mul, neg, num, rebuild, sym
from .implied_sizes import OPEN, fitted, is_open
from .reader import CONSTANTS, check_term, placed_at, within_limits
from .scoping import AVERAGES, Occurrence, Variable
from .suggestions import index_hint, unknown_function
from .syntax import Node
from .uses import Uses, head_of
from .vocabulary import FUNCTION_NAMES, NO_ROWS, built_in, derivative_at

_MAX_READINGS = 12
# Where the function stands among the arguments, and where something of the sort that it takes.
_TAKES = {
    **dict.fromkeys(("grad", "hessian", "convex", "concave"), (0, 1)),
    "subgradient": (1, 2),
    "strongly_convex": (0, 2),
}
# As powers of a matrix, they are not taken for whole numbers unasked.
TRANSPOSES = ("T", "H", "top", "tr", "Tr", "transpose", "dagger", "star")
_NUMBER_SYSTEMS = {"R": "x", "Z": "integer t", "N": "integer t >= 0' or 'for all integer t >= 1"}
_OVER = {"Sum": "SumOver", "Product": "ProductOver", "Max": "MaxOver", "Min": "MinOver"}
_PLAIN: dict[str, Callable[..., Term]] = {
    "add": add, "neg": neg, "and": conjunction, "or": disjunction,
    **{kind: partial(call, kind) for kind in ("factorial", "not", "implies", "iff", "list", "members")},
}  # fmt: skip


class Elaborator:
    def __init__(self, uses: Uses, shared: str, usual: Size | None, hidden: Mapping[tuple[Node, int], str]) -> None:
        """`shared` names the size that is not stated, `usual` is that of a lone `Id`, and `hidden` has the name of
        the constant in each `<~`."""
        self._uses, self._shared, self._usual, self._hidden = uses, shared, usual, hidden
        self.euler = E
        self.origin: Sort = REAL  # What a function takes if it is only applied to 0.
        self._takes: dict[tuple[Variable, int], tuple[Sort, bool]] = {}  # With whether a use made it certain.
        self._given_zero: set[tuple[Variable, int]] = set()
        self._guessed: dict[Variable, Sort] = {}
        self._has_learnt = False

    def statements(self, formulas: Sequence[Node], others: Sequence[Node] = ()) -> list[Term]:
        """And after them the others, which may be of any sort."""
        for _ in range(_MAX_READINGS):
            self._has_learnt = False
            try:
                found = self._each(self._statement, formulas) + self._terms(others)
            except InputError:
                if not self._has_learnt:
                    raise
            else:
                if not self._has_learnt:
                    return found
        raise InputError("the sorts of the functions' arguments cannot be settled; declare their variables")

    def _statement(self, node: Node) -> Term:
        term = self.term(node)
        with placed_at(node):
            if term.sort.kind != "truth":
                mismatch("take it as a statement", term, remedy="add a relation such as '<=' and another side")
            _refuse_negated_chance(term)
            return almost_surely(check_term(term))

    def _each(self, read: Callable[[Node], Term], nodes: Iterable[Node]) -> list[Term]:
        """All are read even if one fails, as a later one may show what that one needs."""
        terms, errors = [], []
        for node in nodes:
            try:
                terms.append(read(node))
            except InputError as error:
                errors.append(error)
        for error in errors:
            raise error
        return terms

    def sort(self, variable: Variable) -> Sort:
        uses, family = self._uses, self._uses.family(variable)
        source = variable if variable.declared.has_value or variable.is_a("function") else family
        sort = self._guessed.get(variable) or source.declared.value(self._shared)
        sort = INTEGER if sort == REAL and uses.is_whole(variable) else sort
        if source.is_a("function") or variable.is_a("function"):
            for i in reversed(range(uses.arguments.get(family, 1))):
                unknown = self.origin if (family, i) in self._given_zero else vector(self._shared)
                sort = mapping("function", self._takes.get((family, i), (unknown, False))[0], sort)
        if variable.is_a("set"):
            sort = Sort("set", of=sort)
        if variable.is_a("sequence", "filtration"):
            for i in reversed(range(uses.indices.get(variable, 1))):
                sort = mapping("sequence", REAL if (variable, i) in uses.set_indexed else INTEGER, sort)
        return sort.randomised(variable.is_a("random", "event", "filtration"))

    def _is_unsettled(self, node: Node) -> bool:
        """Whether it is a bound variable that only its use as an argument can give a sort."""
        if not isinstance(node, Occurrence) or not (variable := node.variable).binder or variable.declared.words:
            return False
        return variable not in self._uses.sets and variable not in self._guessed and self.sort(variable) == REAL

    def _learn(self, function: Node, position: int, argument: Node, sort: Sort, is_sure: bool) -> None:
        if not (head := head_of(function)):
            return
        key = self._uses.family(head), position
        is_sure = is_sure and not any(map(self._is_unsettled, argument.walk()))
        known, was_sure = self._takes.get(key, (None, False))
        if argument.value == 0:
            self._has_learnt |= key not in self._given_zero
            self._given_zero.add(key)
        elif not was_sure and (is_sure or known is None):
            self._takes[key] = sort.shape.resized({OPEN: self._usual or self._shared}), is_sure
            self._has_learnt = True
        elif known and was_sure and known != REAL:
            self._guess(argument, known)

    def _fitted(self, make: Callable[..., Term], *args: Term) -> Term:
        return fitted(make, args, self._usual)

    def _terms(self, nodes: Iterable[Node]) -> list[Term]:
        return self._each(self.term, nodes)

    def term(self, node: Node) -> Term:
        with placed_at(node):
            return within_limits(self._term(node), node)

    def _term(self, node: Node) -> Term:
        if isinstance(node, Occurrence):
            return sym(node.variable.name, self.sort(node.variable))
        if node.kind in ("add", "product", "pow", "neg", "over"):
            for arg in (arg for arg in node.args if arg.kind == "members"):
                raise arg.error("braces make a set; brackets that group are round")
        if node.kind in _PLAIN:
            return self._fitted(_PLAIN[node.kind], *self._terms(node.args))
        match node.kind:
            case "number":
                return num(node.value or 0)
            case "name" if node.text in CONSTANTS:
                return self.euler if CONSTANTS[node.text] is E else CONSTANTS[node.text]
            case "name":
                return call(node.text, sym(OPEN, INTEGER))
            case "product":
                return self._product(node)
            case "pow":
                return self._power(node)
            case "chain":
                return self._chain(node)
            case "in":
                return self._membership(self.term(node.args[0]), node.args[1])
            case "binder":
                return self._binder(node)
            case "call":
                return self._application(node) if head_of(node) else self._built_in(node)
            case "bracket":
                return self._bracket(node)
        raise node.error("a list in round brackets, a range or 'with' cannot stand here")

    def _product(self, node: Node) -> Term:
        first, *rest = self._terms(arg.args[0] if arg.kind == "over" else arg for arg in node.args)
        if not any(arg.kind == "over" for arg in node.args) and OPEN not in first.sizes.union(*(t.sizes for t in rest)):
            with suppress(
                InputError
            ):  # At once, in linear time. Otherwise one by one, to place each size or the error.
                return mul(first, *rest)
        for arg, factor in zip(node.args[1:], rest, strict=True):
            with placed_at(arg):
                first = within_limits(self._fitted(div if arg.kind == "over" else mul, first, factor), arg)
        return first

    def _power(self, node: Node) -> Term:
        base, exponent = self._terms(node.args)
        if base.sort.kind == "vector":
            remedy = NO_ROWS if exponent.name in TRANSPOSES else "write norm(x)^2, or entrywise(x, x)"
            mismatch("raise it to a power", base, remedy=remedy)
        if base.sort.kind == "matrix" and not exponent.sort.whole:
            if exponent.name not in TRANSPOSES:
                known = len(self._uses.whole)
                self._uses.count(node.args[1])
                self._has_learnt |= len(self._uses.whole) > known
            remedy = "write transpose(A), sqrt(A) or inv(sqrt(A)); or declare the power an integer"
            mismatch("raise the one to the other", base, exponent, remedy=remedy)
        return call("matrix_power" if base.sort.kind == "matrix" else "pow", base, exponent)

    def _chain(self, node: Node) -> Term:
        sides, links = self._terms(node.args), []
        if {side.sort.size for side in sides if side is not ZERO} == {(1,)} and node.text not in ("==", "!="):
            raise node.error("square brackets make a vector, which has no order; brackets that group are round")
        for i, op in enumerate(node.text.split()):
            lhs, rhs = sides[i : i + 2]
            if "~" in op:
                if (node, i) not in self._hidden:
                    raise node.error("a hidden constant cannot stand under not, iff, P[...] or a condition")
                constant = sym(self._hidden[node, i])
                lhs, op, rhs = (lhs, "<=", constant * rhs) if op == "<~" else (constant * lhs, ">=", rhs)
            links.append(self._fitted(partial(call, op), lhs, rhs))
        return conjunction(*links)

    def _membership(self, member: Term, members: Node) -> Term:
        if members.kind in ("range", "limits"):
            lower, upper = self._terms(members.args)
            if lower.op == "oo" or (is_infinite(upper) and upper.op != "oo"):
                raise members.error(f"a range cannot run from {lower} to {upper}")
            is_whole = members.kind == "limits" or member.sort.whole
            return conjunction(
                between(member, lower, upper), TRUE if is_whole else call("==", call("floor", member), member)
            )
        if members.kind in ("list", "tuple"):
            raise members.error("write a range as 0 <= x <= 1, or as t in 1..T for whole numbers")
        container = self.term(members)
        if container.name in _NUMBER_SYSTEMS and container.sort.kind != "set":
            remedy = f"write 'for all {_NUMBER_SYSTEMS[container.name]}', or declare 'set {container}' for any set"
            mismatch("take a member of it", container, remedy=remedy)
        return self._fitted(partial(call, "in"), member, container)

    def _binder(self, node: Node) -> Term:
        kind, rest = node.text, {part.kind: part.args[0] for part in node.args[2:]}
        body, variable, *conditions = self._terms([*node.args[:2], *([rest["with"]] if "with" in rest else [])])
        domain = rest.get("in")
        if kind == "function" and variable.sort.whole:
            kind = "sequence"
        if kind in ("function", "sequence", "set"):
            return call(kind, body, variable)
        if kind == "Derivative":
            return derivative_at(body, variable, self.term(rest["in"]))
        if kind in ("Sum", "Product", "Integral") and domain and domain.kind == "limits" and not conditions:
            return call(kind, body, variable, *self._terms(domain.args))
        if kind in ("Max", "Min") and domain and domain.kind == "limits" and not variable.sort.whole:
            other = "Sup" if kind == "Max" else "Inf"
            raise node.error(f"{variable} is no index; declare it an integer, or write {other} for an interval")
        if domain and any(part.text == variable.name for part in domain.walk() if isinstance(part, Occurrence)):
            raise domain.error(f"{variable} is bound here and also bounds its own range; use another letter")
        condition = conjunction(*([self._membership(variable, domain)] if domain else []), *conditions)
        sets = (fact.args[1] for fact in conjuncts(condition) if fact.op == "in" and fact.args[0] is variable)
        if (own := head_of(node.args[1])) in self._uses.summed and not all(x.sort.inner.whole for x in sets):
            self._uses.summed.remove(own)
            self._has_learnt = True
        return call(_OVER.get(kind, kind), body, variable, condition)

    def _application(self, node: Node) -> Term:
        function, *written = node.args
        arguments = self._terms(written)
        for i, (argument, term) in enumerate(zip(written, arguments, strict=True)):
            self._learn(function, i, argument, term.sort, not is_open(term))
        value = self.term(function)
        for argument in arguments:
            if value.sort.kind != "function":
                remedy = f"write {value}*(...) for a product" if value.sort.is_linear else "write a[t] for a term"
                mismatch("apply it", value, remedy=f"{remedy}, or declare it a function")
            value = self._fitted(applied_to, value, argument)
        return value

    def _built_in(self, node: Node) -> Term:
        head, *written = node.args
        name = head.text
        if head.kind != "name":
            raise node.error("an operator is missing before '('; write products with '*'")
        if name not in FUNCTION_NAMES:
            raise node.error(unknown_function(name))
        if name == "Piecewise":
            return self._piecewise(written)
        if name in ("increasing", "decreasing"):
            self._learn(written[0], 0, head, REAL, True)
        read: dict[Node, Term] = {}
        if name in _TAKES and len(written) > _TAKES[name][1]:
            function, point = (written[i] for i in _TAKES[name])
            term = read[point] = self.term(point)
            sort = term.sort.inner if term.sort.kind == "set" else term.sort
            self._learn(function, 0, point, sort, not is_open(term))
            if function.kind == "binder" and sort.size and not is_open(term):
                self._guess(function.args[1], sort.shape)
        args = self._each(lambda arg: read.get(arg) or self.term(arg), written)
        if name in ("norm", "dot") and all(arg.sort.kind == "real" for arg in args):
            self._refuse_forgotten_vector(node, args[0])
        return self._fitted(partial(built_in, name), *args)

    def _guess(self, variable: Node, sort: Sort) -> None:
        if isinstance(variable, Occurrence) and self._is_unsettled(variable):
            self._guessed[variable.variable], self._has_learnt = sort, True

    def _refuse_forgotten_vector(self, node: Node, argument: Term) -> None:
        """What holds of real numbers would be proved in place of what was meant of vectors."""
        variables = [part.variable for part in node.walk() if isinstance(part, Occurrence)]
        if variables and not any(variable.is_a("real") for variable in variables):
            remedy = "declare the vectors, as in 'vector x, y', or write abs(x) and x*y for numbers"
            mismatch(f"take {node.args[0].text} of it", argument, remedy=remedy)

    def _piecewise(self, cases: Sequence[Node]) -> Term:
        parts = self._terms(cases[0].args)
        if len(parts) == 1 and cases[1:]:
            raise cases[1].error("no case can follow 'otherwise'")
        rest = [self._piecewise(cases[1:])] if cases[1:] else []
        return parts[0] if len(parts) == 1 else self._fitted(partial(call, "Piecewise"), *parts, *rest)

    def _bracket(self, node: Node) -> Term:
        base, *items = node.args
        conditions = items.pop().args if items[-1].kind == "given" else ()
        if base.text in AVERAGES and base.kind == "name" and not isinstance(base, Occurrence):
            if len(items) != (2 if base.text == "Cov" else 1):
                raise node.error("write E[X], Var[X], Cov[X, Y] or P[A and B], and any conditions after a bar")
            terms = self._terms([*items, *conditions])
            events = [term for term in terms[len(items) :] if term.sort.kind == "truth"]
            others = [term for term in terms[len(items) :] if term.sort.kind != "truth"]
            return call(AVERAGES[base.text], *terms[: len(items)], *others, *([conjunction(*events)] if events else []))
        if conditions:
            raise node.error(f"{base.text or 'this'} is your own symbol here, so it takes no condition")
        value, *indices = self._terms([base, *items])
        while indices and value.sort.kind == "sequence":
            value = applied_to(value, _whole(indices.pop(0)))
        if indices and not value.sort.size:
            mismatch("index it", value, remedy=index_hint(value.name if value.sort.kind == "real" else ""))
        return self._fitted(partial(call, "entry"), value, *map(_whole, indices)) if indices else value


def _whole(index: Term) -> Term:
    """A power of whole numbers, such as 2^k, is meant as one."""
    if index.sort.whole or index.op not in ("pow", "add", "mul", "neg"):
        return index
    if index.op != "pow":
        return rebuild(index, map(_whole, index.args))
    return call("floor", index) if index.args[1].free and all(arg.sort.whole for arg in index.args) else index


def _refuse_negated_chance(statement: Term) -> None:
    if statement.sort.random and statement.op in ("not", "implies", "iff"):
        cause = f"a relation between random terms cannot stand under '{statement.op}'"
        raise InputError(f"{cause}; write P[...] == 1 around the part that holds almost surely")
    if statement.op in ("and", "or", "forall", "exists"):
        for part in statement.args[:1] if statement.op in ("forall", "exists") else statement.args:
            _refuse_negated_chance(part)
