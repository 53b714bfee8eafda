"""Sorted claims in which a declaration or a quantifier was very likely forgotten. They are refused, as what would be
decided is an easier claim, or one with weaker hypotheses. Certificates have the plain reading."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

from ..terms.claim import SortedClaim
from ..terms.equations import head_and_arguments
from ..terms.propositions import TRUE, conjuncts
from ..terms.sort import FILTRATION
from ..terms.sorted_operations import QUANTIFIERS, RELATIONS
from ..terms.term import Term, all_subterms, scope_of, sym
from .ambiguities import error_at
from .declarations import Glossary
from .elaborator import TRANSPOSES
from .syntax import Node

# How many of each one's first arguments are averaged, or have a law. None is all of them.
_AVERAGES = {"mean": 1, "probability": 1, "Var": 1, "Cov": 2}
_LAWS: dict[str, int | None] = dict.fromkeys(("rademacher", "bernoulli", "normal", "subgaussian", "iid"), 1)
_LAWS |= {"independent": None, "same_law": None}

_Oversight = tuple[str, str]  # The name to point at, and the cause.


def _not_random(claim: SortedClaim, nodes: Sequence[Term], settled: Collection[str]) -> Iterator[_Oversight]:
    """The expectation of a constant is let through only where it looks meant: in lower case, beside random things."""
    fixed = {*settled, *claim.sizes}
    free = {symbol for name, symbol in claim.symbols.items() if name not in fixed}
    has_chance = any(node.sort.random for node in nodes)
    for node in (node for node in nodes if node.op in _AVERAGES or node.op in _LAWS):
        count = _AVERAGES.get(node.op) or _LAWS[node.op]
        conditions = [arg for arg in node.args[count:] if arg.sort.kind != "truth"] if node.op in _AVERAGES else []
        for arg in (arg for arg in (*node.args[:count], *conditions) if not arg.sort.random):
            parts = list(all_subterms(arg))
            if any(part.sort.random for part in parts):
                continue
            suspects = [part for part in parts if part in free and part.sort.kind != "function" and not part.sort.whole]
            if has_chance and node.op in _AVERAGES and arg not in conditions:
                suspects = [symbol for symbol in suspects if symbol.name[0].isupper()]
            for symbol in suspects:
                remedy = f"declare '{symbol.sort.randomised()} {symbol}'"
                if symbol.sort.kind == "real":
                    remedy += f", or 'real {symbol}' if it is a constant"
                yield symbol.name, f"nothing in {arg} is random, though {node} treats it so; {remedy}"


def _idle_conditions(nodes: Sequence[Term]) -> Iterator[_Oversight]:
    for node in nodes:
        if node.op == "known" and [arg.sort.kind for arg in node.args] == ["sequence", "sequence"]:
            x, f = node.args
            yield "known", f"that names no time; write known({x}[t], {f}[t]) for all t"
        elif node.op in (*_AVERAGES, "known"):
            for f in (arg for arg in node.args if arg.sort == FILTRATION):
                yield f.name, f"that names no time; write {f}[t]"
        elif node.op == "independent" and [arg.sort.kind != "sequence" for arg in node.args] == [True]:
            remedy = "list what is independent, as in independent(X[1], X[2]), or name a sequence with no index"
            yield "independent", f"{node} says nothing, as that is one thing; {remedy}"


def _defined_by_chance(claim: SortedClaim, settled: Collection[str]) -> Iterator[_Oversight]:
    """Unless w is random, `w[t + 1] == w[t] - g[t]` says that g is not."""
    for node in (node for fact in claim.given for node in all_subterms(fact) if node.op == "surely"):
        lhs, rhs = node.args[0].args if node.args[0].op == "==" else (node, node)
        symbol = head_and_arguments(lhs)[0]
        is_fixed = not lhs.sort.random and symbol is claim.symbols.get(symbol.name) and symbol.name not in settled
        if is_fixed and rhs.sort.random and rhs.op not in _AVERAGES:
            remedy = f"declare '{symbol.sort.randomised()} {symbol}', or exchange the sides if that is meant"
            yield symbol.name, f"{symbol} is not random, so {node} would make its right side a constant; {remedy}"


def _quantified_chance(nodes: Sequence[Term], glossary: Glossary, formulas: Sequence[Node]) -> Iterator[_Oversight]:
    """A bound variable runs over constants, whatever is declared of its name."""
    names = (node for formula in formulas for node in formula.walk() if node.kind == "name" and node.args)
    words = {name: declared.words for name, declared in glossary.symbols.items()}
    words |= {name.text: frozenset(word.text for word in name.args) for name in names}
    for binder in (node for node in nodes if node.op in (*QUANTIFIERS, "Sup", "Inf")):
        name, own = binder.args[1].name, words.get(binder.args[1].name)
        averaged = [
            arg
            for node in all_subterms(*binder.args)
            if node.op in _AVERAGES or node.op in _LAWS
            for arg in node.args[: _AVERAGES.get(node.op) or _LAWS[node.op]]
            if name in arg.free
        ]
        looks_random = own is None and not binder.args[1].sort.whole and not all(arg.sort.random for arg in averaged)
        if averaged and (looks_random or "random" in (own or ())):
            remedy = f"a claim holds for all its free symbols, so declare 'random {name}' and drop the quantifier"
            yield name, f"a bound variable is never random; {remedy}, or write 'real {name}' there for a constant"


def _matrix_notation(nodes: Sequence[Term], settled: Collection[str]) -> Iterator[_Oversight]:
    for node in nodes:
        if node.op == "mul" and node.sort.size and sym("I") in node.args and "I" not in settled:
            yield "I", "I is a number here; write Id for the identity, or declare 'real I'"
        for power in (arg for arg in node.args if arg.op == "matrix_power" and arg.args[1].name in TRANSPOSES):
            base, letter = power.args
            if base in node.args and letter.name not in settled:
                yield letter.name, f"{power} would be a power; write transpose({base}), or declare 'integer {letter}'"


def _subscripts(claim: SortedClaim, nodes: Sequence[Term], glossary: Glossary) -> Iterator[_Oversight]:
    indices = {arg.name for node in nodes if node.op in ("index", "entry") for arg in node.args[1:]} | {*"ijkt"}
    for name in claim.symbols:
        stem, _, index = name.partition("_")
        words = glossary.symbols[stem].words if stem in glossary.symbols else ()
        if index and index in indices and name not in glossary and {"sequence", "filtration", "vector"} & {*words}:
            yield name, f"{name} is a number of its own; write {stem}[{index}], or declare 'real {name}'"


def _fixed_objects(nodes: Sequence[Term], glossary: Glossary) -> Iterator[_Oversight]:
    """With `random X_i`, a sum of X_i over i adds up one variable."""
    for binder in filter(scope_of, nodes):
        index = binder.args[1].name
        for name in sorted(name for name in binder.args[0].free if name.endswith(f"_{index}")):
            if name in glossary.symbols and not glossary.is_real(name):
                stem = name.removesuffix(f"_{index}")
                remedy = f"declare {stem} a 'sequence' and write {stem}[{index}], or rename it if it is fixed"
                yield name, f"{name} does not change with the bound {index}; {remedy}"


def _rangeless(formulas: Sequence[Node], glossary: Glossary) -> Iterator[_Oversight]:
    """`Max(a[t], t)` looks like `Sup(a[t], t)`, and is the greater of two numbers."""
    for node in (node for formula in formulas for node in formula.walk() if node.kind == "call"):
        if node.args[0].text in ("Max", "Min") and [arg.kind for arg in node.args[2:]] == ["name"]:
            head, body, last = node.args
            uses = (part for part in body.walk() if part.kind in ("call", "bracket") and part.args[0].text in glossary)
            if any(arg.text == last.text for use in uses for arg in use.args[1:]):
                ranged = f"give {last.text} a range, as in ({last.text}, 1, T), or write Sup or Inf"
                yield head.text, f"{ranged}; for the extreme of two numbers write {head.text.lower()}"


def _idle_extrema(nodes: Sequence[Term]) -> Iterator[_Oversight]:
    """In `Max(a[t], (t, 1, T), b)`, b is the variable of a second maximum."""
    for node in (node for node in nodes if node.op in ("Sup", "Inf", "MaxOver", "MinOver")):
        body, variable, condition = node.args
        if condition is TRUE and variable.name not in body.free:
            cause = f"{variable} is the variable of this extremum, and does not occur in {body}"
            yield variable.name, f"{cause}; for the extreme of two numbers write max(..., {variable}) or min"


def _unbound(claim: SortedClaim, nodes: Sequence[Term]) -> Iterator[_Oversight]:
    free = claim.symbols
    for outer in filter(scope_of, nodes):
        inner = outer.args[0]
        if inner.op.removesuffix("Over") != outer.op.removesuffix("Over") or outer.is_scalar:
            continue
        name = inner.args[1].name
        is_in_range = outer.op != "Derivative" and any(name in part.free for part in outer.args[2:])
        if is_in_range and name in free and name not in inner.free and name != outer.args[1].name:
            cause = f"{name} is not bound in the range of {outer.args[1]}"
            yield name, f"{cause}; the later range is the outer one, so exchange the two, or use another letter"
    mentions = Counter(name for part in claim.parts for name in part.free)
    for fact in claim.given:
        for node in (node for node in all_subterms(fact) if node.op in QUANTIFIERS):
            body, variable, condition = node.args
            sides = (link.args for link in conjuncts(condition) if link.op in RELATIONS and variable in link.args)
            for other in (side.name for pair in sides for side in pair if side is not variable):
                is_lone = other in fact.free and mentions[other] == 1 and other not in fact.sizes
                if other in body.free and (is_lone or variable.name not in body.free):
                    cause = f"only {variable} is quantified here, and {other} is one fixed value"
                    yield other, f"{cause}; name both, as in 'for all {variable}, {other} with {condition}'"


def refuse_oversights_in_comments(claim: SortedClaim, glossary: Glossary, formulas: Sequence[Node]) -> None:
    """For a step of a manuscript, whose reader infers the declarations that were left out."""
    nodes = list(all_subterms(*claim.parts))
    random = {name for name, declared in glossary.symbols.items() if "random" in declared.words}
    quantifiers = [
        node for node in all_subterms(*claim.given) if node.op in QUANTIFIERS and node.args[1].name in random
    ]
    for name, cause in (
        *_idle_conditions(nodes),
        *_quantified_chance(quantifiers, glossary, formulas),
        *_idle_extrema(nodes),
    ):
        raise error_at(name, cause, formulas)


def refuse_oversights(
    claim: SortedClaim, glossary: Glossary, integers: Iterable[str], formulas: Sequence[Node]
) -> None:
    """`formulas` are those that the claim was read from."""
    nodes = list(all_subterms(*claim.parts, *claim.steps))
    settled = {*filter(glossary.is_real, glossary.symbols), *integers}
    searches = (
        _subscripts(claim, nodes, glossary),
        _not_random(claim, nodes, settled),
        _idle_conditions(nodes),
        _defined_by_chance(claim, {*filter(glossary.is_real, glossary.symbols)}),
        _quantified_chance(nodes, glossary, formulas),
        _matrix_notation(nodes, settled),
        _fixed_objects(nodes, glossary),
        _rangeless(formulas, glossary),
        _idle_extrema(nodes),
        _unbound(claim, nodes),
    )
    for name, cause in (found for search in searches for found in search):
        raise error_at(name, cause, formulas)
