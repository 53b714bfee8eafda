"""Values for a pattern's unknowns that make it a given term, up to the normal form. Unknowns' names start with `?`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import permutations

from ....theory.terms.renaming import resized, with_symbols, with_variable
from ....theory.terms.sort import INTEGER, IllFormedError, Size, Sort
from ....theory.terms.sorted_operations import size_of, size_term
from ....theory.terms.term import Term, all_subterms, call, fresh_name, has_minus_sign, replace, scope_of, sym
from ...kernel.goal import RejectedError
from ...kernel.sequents.combination import monomial_term, term_of
from ...kernel.sequents.linear_form import linear_form

Binding = Mapping[str, Term]
ARITHMETIC = ("add", "mul", "div", "neg")
_MIRRORED = {"<=": ">=", ">=": "<=", "<": ">", ">": "<", "==": "==", "!=": "!=", "dot": "dot"}
_MOST_PERMUTED = 3


def as_pattern(term: Term, names: frozenset[str]) -> Term:
    """With these symbols, sizes among them, as unknowns."""
    sizes = {name: f"?{name}" for name in names}
    return with_symbols(term, lambda symbol: sym(sizes.get(symbol.name, symbol.name), symbol.sort.resized(sizes)))


def unknowns(term: Term) -> set[str]:
    return {name for name in term.free if name[0] == "?"}


def filled(pattern: Term, binding: Binding) -> Term:
    sizes = {name: size_of(binding[name]) for name in pattern.sizes if name in binding}
    term = resized(pattern, sizes) if sizes else pattern
    return replace(term, {symbol: binding[symbol.name] for symbol in term.symbols if symbol.name in binding})


def _sizes(pattern: Sort, sort: Sort, binding: Binding) -> Binding | None:
    if pattern.kind != sort.kind or pattern.whole > sort.whole:
        return None
    found = dict(binding)
    pairs: list[tuple[Size, Size]] = list(zip(pattern.size, sort.size, strict=True))
    for wanted, size in pairs:
        is_unknown = isinstance(wanted, str) and wanted[0] == "?"
        if (found.setdefault(str(wanted), size_term(size)) is not size_term(size)) if is_unknown else wanted != size:
            return None
    result: Binding | None = found
    for a, b in ((pattern.argument, sort.argument), (pattern.of, sort.of)):
        result = _sizes(a, b, result) if a and b and result is not None else result
    is_same_domain = not pattern.argument or not sort.argument or pattern.argument.whole == sort.argument.whole
    return result if is_same_domain else None


def _bound(unknown: Term, value: Term, binding: Binding) -> Iterator[Binding]:
    if (sized := _sizes(unknown.sort, value.sort, binding)) is not None and not unknowns(value):
        known = sized.get(unknown.name, value)
        if _same(known, value):
            yield {**sized, unknown.name: known}


def _same(a: Term, b: Term) -> bool:
    return a is b or (a.sort.shape == b.sort.shape and linear_form().term(a) is linear_form().term(b))


def matches(pattern: Term, term: Term, binding: Binding) -> list[Binding]:
    with suppress(IllFormedError, RejectedError):
        return list(_matches(pattern, term, binding))
    return []


def _matches(pattern: Term, term: Term, binding: Binding) -> Iterator[Binding]:
    if pattern.sort.kind != term.sort.kind:
        return
    if pattern.op == "sym" and pattern.name[0] == "?":
        yield from _bound(pattern, term, binding)
    elif unknowns(pattern) <= binding.keys():
        yield from [binding] if _same(filled(pattern, binding), term) else []
    elif pattern.op in ARITHMETIC:
        yield from _solved(pattern, term, binding)
        is_permuted = pattern.op == "add" or (pattern.op == "mul" and not pattern.sort.size)
        if pattern.op == term.op and len(pattern.args) == len(term.args):
            for args in permutations(term.args) if is_permuted and len(term.args) <= _MOST_PERMUTED else [term.args]:
                yield from _all_match(pattern.args, args, binding)
        elif pattern.op == "neg" and has_minus_sign(term):
            yield from _matches(pattern.args[0], -term, binding)
    elif pattern.op in ("index", "apply") and (abstracted := _abstraction(pattern, term, binding)):
        yield from _matches(pattern.args[0], abstracted, binding)
    elif pattern.op in ("Id", "Ones", "Zero") and pattern.op == term.op:
        yield from _all_match(pattern.args, term.args, binding)
    elif len(pattern.args) == len(term.args):
        if pattern.op == term.op and scope_of(pattern):
            yield from _under_binders(pattern, term, binding)
        elif pattern.op == term.op:
            yield from _all_match(pattern.args, term.args, binding)
        if _MIRRORED.get(pattern.op) == term.op:
            yield from _all_match(pattern.args, term.args[::-1], binding)


def _all_match(patterns: Sequence[Term], terms: Sequence[Term], binding: Binding) -> Iterator[Binding]:
    if not patterns:
        yield binding
        return
    # Arithmetic comes last, when it has the fewest unknowns.
    i = min(range(len(patterns)), key=lambda i: patterns[i].op in ARITHMETIC)
    for found in _matches(patterns[i], terms[i], binding):
        yield from _all_match([*patterns[:i], *patterns[i + 1 :]], [*terms[:i], *terms[i + 1 :]], found)


def _solved(pattern: Term, term: Term, binding: Binding) -> Iterator[Binding]:
    """Where the pattern is linear in its one unknown."""
    if (sized := _sizes(pattern.sort.shape, term.sort, binding)) is None:
        return
    rest, form = filled(pattern, sized), linear_form()
    left = [symbol for symbol in rest.symbols if symbol.name[0] == "?"]
    if len(left) != 1 or left[0].sort.shape != term.sort.shape:
        return
    (unknown,), gap = left, form(rest - term)
    own = [key for key in gap if any(unknown.name in atom.free for atom, _ in (*key[0], *key[1]))]
    if len(own) != 1:
        return
    monomial, word = own[0]
    slope = monomial - {(unknown, 1)}
    is_linear = word == ((unknown, False),) or (not word and slope != monomial)
    if is_linear and not any(unknown.name in atom.free for atom, _ in slope):
        others = term_of({key: -value for key, value in gap.items() if key != own[0]}, term.sort)
        yield from _bound(unknown, form.term(others / monomial_term(slope, gap[own[0]])), sized)


def _abstraction(pattern: Term, term: Term, binding: Binding) -> Term | None:
    """For `?a[t]` under a binder of t: the sequence that gives the term."""
    function, argument = pattern.args
    is_open = function.op in ("sym", pattern.op) and unknowns(function) - binding.keys() - function.sizes
    if not is_open or argument.op != "sym" or not argument.name.startswith("bound_"):
        return None
    if term.op == pattern.op and term.args[1] is argument and argument.name not in term.args[0].free:
        return (
            term.args[0]
            if term.args[0].sort.domain.whole == function.sort.domain.whole
            else _formula(function, term, argument)
        )
    return _formula(function, term, argument)


def _formula(function: Term, body: Term, argument: Term) -> Term:
    return call(function.sort.kind, body, argument)


def _under_binders(pattern: Term, term: Term, binding: Binding) -> Iterator[Binding]:
    names = {node.name for node in all_subterms(pattern, term)}
    sort = INTEGER if term.op in ("Sum", "Product") else term.args[1].sort
    if (sized := _sizes(pattern.args[1].sort, sort, binding)) is None or pattern.args[1].sort.whole != sort.whole:
        return
    variable = sym(fresh_name("bound_", names), sort)
    ours = resized(pattern, {name: size_of(sized[name]) for name in pattern.sizes if name in sized})
    ours, theirs = with_variable(ours, variable), with_variable(term, variable)
    for found in _all_match((*ours.args[2:], ours.args[0]), (*theirs.args[2:], theirs.args[0]), sized):
        if all(variable.name not in value.free for value in found.values()):
            yield found
