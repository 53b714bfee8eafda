"""Terms in formula syntax. Reading what is printed, under the same declarations, gives back the same term."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import groupby

from gmpy2 import mpz, remove

from .propositions import as_relation, conjunction, conjuncts
from .relation import Relation
from .sort import REAL, SHARED_SIZE
from .sorted_operations import AGGREGATES, QUANTIFIERS, RELATIONS
from .term import OPERATIONS, Term, all_subterms, counting_names, has_minus_sign, is_infinite, neg

_QUANTIFIED, _IFF, _IMPLIES, _OR, _AND, _NOT, _RELATION, _SUM, _PRODUCT, _POWER, _ATOM = range(11)
_AVERAGES = {"mean": "E", "probability": "P", "Var": "Var", "Cov": "Cov"}
_UNSIZED = ("Id", "Ones", "Zero")


def formula(term: Term) -> str:
    return _printed(term)[0]


def chain(relations: Sequence[Relation]) -> str:
    """Relations as a chain where one starts with the end of the last, and joined by `and` elsewhere."""
    return " and ".join(_chains(relations))


def continues(earlier: Relation, later: Relation) -> bool:
    """Whether the two make a chain that runs one way."""
    signs = earlier.op + later.op
    return earlier.rhs is later.lhs and "!" not in signs and not ("<" in signs and ">" in signs)


def _chains(relations: Iterable[Relation], may_turn: bool = True) -> list[str]:
    texts, previous = list[str](), None
    for relation in relations:
        lhs, rhs = _side_by_side((relation.lhs, relation.rhs), _SUM)
        is_linked = previous and previous.rhs is relation.lhs and "!=" not in (previous.op, relation.op)
        if previous and is_linked and (may_turn or continues(previous, relation)):
            texts[-1] += f" {relation.op} {rhs}"
        else:
            texts.append(f"{lhs} {relation.op} {rhs}")
        previous = relation
    return texts


def joined(statements: Iterable[Term]) -> list[str]:
    """Each statement, with those that continue one another as a chain."""
    texts: list[str] = []
    for is_relation, run in groupby(statements, lambda term: _unmarked(term).op in RELATIONS):
        terms = [*map(_unmarked, run)]
        texts += _chains(map(as_relation, terms), may_turn=False) if is_relation else map(formula, terms)
    return texts


def _unmarked(statement: Term) -> Term:
    return statement.args[0] if statement.op == "surely" else statement


def _number(value: Fraction) -> tuple[str, int]:
    # gmpy2 prints integers of any length; Python's `str` refuses past 4,300 digits.
    top, bottom = mpz(value.numerator), mpz(value.denominator)
    if bottom == 1:
        return str(top), _ATOM
    ratio = f"{top}/{bottom}"
    odd_part, twos = remove(bottom, 2)
    rest, fives = remove(odd_part, 5)
    if rest == 1:
        places = max(twos, fives)
        digits = str(top * mpz(10) ** places // bottom).rjust(places + 1, "0")
        if len(digits) + 1 < len(ratio):
            return f"{digits[:-places]}.{digits[-places:]}", _ATOM
    return ratio, _PRODUCT


def _operand(term: Term, level: int, is_placed: bool = False) -> str:
    text, own_level = _printed(term, is_placed)
    return text if own_level >= level else f"({text})"


def _floats(term: Term) -> bool:
    """Whether only its place can show its size."""
    is_arithmetic = term.op in ("add", "mul", "div", "neg") and bool(term.sort.size)
    return term.op in _UNSIZED or (is_arithmetic and all(_floats(arg) for arg in term.args if arg.sort.size))


def _is_placed(terms: Sequence[Term]) -> bool:
    return any(not term.is_scalar and term.sort.size and not _floats(term) for term in terms)


def _side_by_side(terms: Sequence[Term], level: int) -> list[str]:
    has_one_zero = [term.op for term in terms].count("Zero") == 1
    return [_operand(term, level, _is_placed(terms) or (has_one_zero and term.op == "Zero")) for term in terms]


def _listed(terms: Iterable[Term]) -> str:
    return ", ".join(_operand(term, _IFF) for term in terms)


def _printed(term: Term, is_placed: bool = False) -> tuple[str, int]:
    args = term.args
    if has_minus_sign(term):
        return "-" + _operand(neg(term), _PRODUCT, is_placed), _SUM
    if term.value is not None:
        return _number(term.value)
    is_placed = is_placed or (not term.is_scalar and _is_placed(args))
    match term.op:
        case "sym":
            return term.name, _ATOM
        case "pi" | "E" | "oo":
            return term.op, _ATOM
        case "add":
            signed = ((" - ", neg(arg)) if has_minus_sign(arg) else (" + ", arg) for arg in args[1:])
            rest = "".join(sign + _operand(arg, _PRODUCT, is_placed) for sign, arg in signed)
            return _operand(args[0], _SUM, is_placed) + rest, _SUM
        case "mul":
            rest = (_operand(arg, _POWER, is_placed) for arg in args[1:])
            return "*".join([_operand(args[0], _PRODUCT, is_placed), *rest]), _PRODUCT
        case "div":
            return f"{_operand(args[0], _PRODUCT, is_placed)}/{_operand(args[1], _POWER)}", _PRODUCT
        case "pow" | "matrix_power":
            return f"{_operand(args[0], _ATOM)}^{_operand(args[1], _ATOM)}", _POWER
        case "Sum" | "Product" | "Integral":
            return f"{term.op}({args[0]}, ({args[1]}, {args[2]}, {args[3]}))", _ATOM
        case "Derivative" if args[1] is args[2]:
            return f"Derivative({args[0]}, {args[1]})", _ATOM
        case "Derivative":
            return f"DerivativeAt({args[0]}, {args[1]}, {args[2]})", _ATOM
        case "Zero" if is_placed:
            return "0", _ATOM
        case "Id" | "Ones" if is_placed or args[0].name == SHARED_SIZE:
            return term.op, _ATOM
    if term.op not in OPERATIONS or OPERATIONS[term.op].is_scalar:
        return f"{term.op}({', '.join(map(formula, args))})", _ATOM
    return _statement(term) if term.sort.kind == "truth" else _object(term)


def _statement(term: Term) -> tuple[str, int]:
    args = term.args

    def part(i: int, level: int) -> str:
        # Under a connective, a bare event would be read at each outcome.
        return f"P[{args[i]}] == 1" if args[i].op == "surely" else _operand(args[i], level)

    if term.op in RELATIONS:
        return chain([as_relation(term)]), _RELATION
    if term.op in QUANTIFIERS:
        word = "all" if term.op == "forall" else "some"
        return f"{args[0]} for {word} {_quantified(term)}", _QUANTIFIED
    match term.op:
        case "true":
            return "0 == 0", _RELATION
        case "surely":
            return _printed(args[0])
        case "not":
            text = part(0, _NOT)  # Before a sign or a square bracket, `not` would be a variable.
            return f"not ({text})" if text[0] in "-[{" else f"not {text}", _NOT
        case "and":
            texts = [text for is_loose, run in groupby(args, _is_loose) for text in _conjoined(list(run), is_loose)]
            return " and ".join(texts), _AND
        case "or":
            return " or ".join(part(i, _AND) for i in range(len(args))), _OR
        case "implies":
            return f"{part(0, _OR)} implies {part(1, _IMPLIES)}", _IMPLIES
        case "iff":
            return f"{part(0, _IMPLIES)} iff {part(1, _IMPLIES)}", _IFF
        case "in":
            return f"{_operand(args[0], _SUM, is_placed=True)} in {_operand(args[1], _SUM)}", _RELATION
        case "defined" | "finite" | "differentiable":
            twice = "twice " if args[-1].value == 2 and args[1:] else ""
            return f"{_operand(args[0], _SUM)} is {twice}{term.op}", _RELATION
    return _object(term)


def _is_loose(statement: Term) -> bool:
    return _unmarked(statement).op in (*QUANTIFIERS, "iff", "implies", "or", "and")


def _conjoined(statements: list[Term], is_loose: bool) -> list[str]:
    return [f"({statement})" for statement in statements] if is_loose else joined(statements)


def split_range(variable: Term, condition: Term) -> tuple[tuple[Term, ...], tuple[Term, ...]]:
    """The set, or the two ends, with which a binder's condition starts; and its other conjuncts."""
    facts = conjuncts(condition)
    if facts and facts[0].op == "in" and facts[0].args[0] is variable and variable.name not in facts[0].args[1].free:
        return facts[0].args[1:], facts[1:]
    if [fact.op for fact in facts[:2]] == ["<=", "<="] and facts[0].args[1] is variable is facts[1].args[0]:
        ends = facts[0].args[0], facts[1].args[1]
        if variable.sort.kind == "real" and not any(variable.name in end.free or is_infinite(end) for end in ends):
            return ends, facts[2:]
    return (), facts


def _declared(binder: Term) -> str:
    """Its variable, with the sort unless that is what would be inferred."""
    variable, is_total = binder.args[1], binder.op in ("SumOver", "ProductOver")
    is_plain = variable.sort == REAL and not is_total and variable.name not in counting_names(*binder.args)
    return variable.name if is_plain else f"{variable.sort} {variable}"


def _with(facts: Sequence[Term]) -> str:
    return f" with {_operand(conjunction(*facts), _IFF)}" if facts else ""


def _quantified(binder: Term) -> str:
    variable, condition = binder.args[1:]
    limits, rest = split_range(variable, condition)
    if len(limits) == 1:
        return f"{_member(binder, limits[0])} in {_operand(limits[0], _SUM)}{_with(rest)}"
    if limits and all(term.sort.whole for term in (variable, *limits)):
        return f"{variable} in {limits[0]}..{limits[1]}{_with(rest)}"
    facts = conjuncts(condition)
    if facts and facts[0].op in RELATIONS and facts[0].args[0] is variable:
        return f"{_declared(binder)} {facts[0].op} {_side_by_side(facts[0].args, _SUM)[1]}{_with(facts[1:])}"
    return _declared(binder) + _with(facts)


def _member(binder: Term, members: Term) -> str:
    variable = binder.args[1]
    is_plain = variable.sort == members.sort.of and (
        variable.sort.whole or variable.name not in counting_names(*binder.args)
    )
    return variable.name if is_plain else f"{variable.sort} {variable}"


def _aggregate(term: Term) -> str:
    (body, variable, condition), name = term.args, term.op.removesuffix("Over")
    limits, rest = split_range(variable, condition)
    is_index = name in ("Sum", "Product") or any(
        node.op in ("index", "entry") and variable in node.args[1:] for node in all_subterms(body)
    )
    if len(limits) == 1:
        return f"{name}({body}, ({_member(term, limits[0])}, {limits[0]}){_with(rest)})"
    is_plain_total = name in ("Sum", "Product") and not rest  # Limits alone would make it another operation.
    if limits and not is_plain_total and (not variable.sort.whole or all(end.sort.whole for end in limits)):
        named = variable if is_index and variable.sort.whole else _declared(term)
        return f"{name}({body}, ({named}, {_listed(limits)}){_with(rest)})"
    return f"{name}({body}, {_declared(term)}{_with(conjuncts(condition))})"


def _object(term: Term) -> tuple[str, int]:
    op, args = term.op, term.args
    if op in AGGREGATES:
        return _aggregate(term), _ATOM
    if op in _AVERAGES:
        count = 2 if op == "Cov" else 1
        conditions = f" | {_listed(args[count:])}" if args[count:] else ""
        return f"{_AVERAGES[op]}[{', '.join(map(formula, args[:count]))}{conditions}]", _ATOM
    match op:
        case "apply" | "index":
            arguments = []
            while term.op == op:
                term, argument = term.args
                arguments.insert(0, _operand(argument, _IFF, is_placed=True))
            return ("{}({})" if op == "apply" else "{}[{}]").format(_operand(term, _ATOM), ", ".join(arguments)), _ATOM
        case "entry":
            return f"{_operand(args[0], _ATOM)}[{_listed(args[1:])}]", _ATOM
        case "list":
            return f"[{_listed(args)}]", _ATOM
        case "members":
            return f"{{{_listed(args)}}}", _ATOM
        case "set":
            return f"{{{_declared(term)} : {args[0]}}}", _ATOM
        case "function" | "sequence":
            return f"{_declared(term)} -> {_operand(args[0], _IFF)}", _QUANTIFIED
        case "Piecewise":
            return f"Piecewise({', '.join(_cases(term, _is_placed(args)))})", _ATOM
    name = OPERATIONS[op].spellings[0]
    if op in ("dot", "entrywise", "same_law"):
        return f"{name}({', '.join(_side_by_side(args, _IFF))})", _ATOM
    is_placed = op in ("grad", "hessian", "proj", "subgradient")
    return f"{name}({', '.join(_operand(arg, _IFF, is_placed) for arg in args)})", _ATOM


def _cases(term: Term, is_placed: bool) -> list[str]:
    if term.op != "Piecewise":
        return [f"({_operand(term, _SUM, is_placed)}, otherwise)"]
    value, condition, *rest = term.args
    return [f"({_operand(value, _SUM, is_placed)}, {condition})", *(_cases(rest[0], is_placed) if rest else ())]
