"""Statements and declarations as a journal sets them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from ..terms.claim import SortedClaim
from ..terms.definitions import definition
from ..terms.printer import continues, split_range
from ..terms.propositions import as_relation, conjunction, conjuncts
from ..terms.sort import REAL, Sort
from ..terms.sorted_operations import QUANTIFIERS, RELATIONS
from ..terms.term import Term
from .latex_printer import ATOM, POWER, SIGNS, fenced
from .sorted_latex import TermPrinter

_QUANTIFIED, _IMPLIES, _OR, _AND, _PLAIN = range(5)
_MATRIX_ORDER = SIGNS | {"<=": r"\preceq", ">=": r"\succeq", "<": r"\prec", ">": r"\succ"}
_ADJECTIVES = {
    "convex": "convex", "concave": "concave", "convex_set": "closed and convex", "symmetric": "symmetric",
    "increasing": "non-decreasing", "decreasing": "non-increasing", "iid": "i.i.d.", "continuous": "continuous",
    "defined": "defined", "finite": "finite", "differentiable": "differentiable",
}  # fmt: skip
_WITH_A_CONSTANT = {
    "strongly_convex": "strongly convex", "lipschitz": "Lipschitz", "smooth": "smooth", "subgaussian": "sub-Gaussian",
}  # fmt: skip
_LAWS = {"rademacher": r"\mathrm{Rademacher}", "bernoulli": r"\mathrm{Bernoulli}", "normal": r"\mathcal{N}"}


def _words(text: str) -> str:
    return rf"\ \text{{{text}}}\ "


def _event(statement: Term) -> Term:
    return statement.args[0] if statement.op == "surely" else statement


class StatementPrinter(TermPrinter):
    def statement(self, term: Term, level: int = _QUANTIFIED) -> str:
        text, own_level = self._stated(term)
        return text if own_level >= level else fenced(text)

    def chained(self, statements: Iterable[Term], level: int = _QUANTIFIED) -> list[str]:
        """Each statement, with relations that continue one another as a chain."""
        runs: list[list[Term]] = []
        for statement in statements:
            links = [_event(term) for term in (*(runs[-1][-1:] if runs else ()), statement)]
            if links[1:] and all(link.op in RELATIONS for link in links) and continues(*map(as_relation, links)):
                runs[-1].append(statement)
            else:
                runs.append([statement])
        return [self._chain(run) if run[1:] else self.statement(run[0], level) for run in runs]

    def _chain(self, run: Sequence[Term]) -> str:
        links = [*map(_event, run)]
        signs = _MATRIX_ORDER if links[0].args[0].sort.kind == "matrix" else SIGNS
        text = self(links[0].args[0]) + "".join(f" {signs[link.op]} {self(link.args[1])}" for link in links)
        return text + (r"\ \text{a.s.}" if any(term.op == "surely" for term in run) else "")

    def _stated(self, term: Term) -> tuple[str, int]:
        op, args = term.op, term.args
        if op in RELATIONS:
            return self._chain([term]), _PLAIN
        if op in QUANTIFIERS:
            return self._quantified(term), _QUANTIFIED
        if op in (*_LAWS, "subgaussian") and args[0].sort.kind == "sequence":
            return self._stated(definition(term) or term)
        match op:
            case "sym" | "index":
                return self(term), _PLAIN
            case "true":
                return r"\text{true}", _PLAIN
            case "surely":
                return self.statement(args[0], _PLAIN) + r"\ \text{a.s.}", _PLAIN
            case "not" if args[0].op in ("sym", "index"):
                return f"{self(args[0])}^{{c}}", _PLAIN
            case "not" if args[0].op == "in":
                return rf"{self(args[0].args[0])} \notin {self(args[0].args[1])}", _PLAIN
            case "not":
                return r"\text{not}\ " + fenced(self.statement(args[0])), _PLAIN
            case "and" | "or" if all(arg.op in ("sym", "index") for arg in args):
                return (r" \cap " if op == "and" else r" \cup ").join(map(self, args)), _OR
            case "and":
                parts = self.chained(args, _PLAIN)
                return _words("and").join(parts), _AND if parts[1:] else _PLAIN
            case "or":
                return _words("or").join(self.statement(arg, _PLAIN) for arg in args), _OR
            case "implies" | "iff":
                return f" \\{op} ".join(self.statement(arg, _OR) for arg in args), _IMPLIES
        return self._property(op, *args), _PLAIN

    def _property(self, op: str, subject: Term, *rest: Term) -> str:
        sets = [term for term in rest if term.sort.kind == "set"]
        place = _words("on") + self(sets[0]) if sets else ""
        if op in _ADJECTIVES:
            twice = "twice " if op == "differentiable" and rest[0].value == 2 else ""
            return rf"{self(subject)}\ \text{{is {twice}{_ADJECTIVES[op]}}}{place}"
        if op in _WITH_A_CONSTANT:
            return rf"{self(subject)}{_words('is')}{self(rest[0], POWER)}\text{{-{_WITH_A_CONSTANT[op]}}}{place}"
        if op in _LAWS:
            return rf"{self(subject)} \sim {_LAWS[op]}" + (fenced(self.listed(rest)) if rest else "")
        match op:
            case "in":
                return rf"{self(subject)} \in {self(rest[0])}"
            case "subgradient":
                return rf"{self(subject)} \in \partial {self(rest[0], ATOM)}{fenced(self(rest[1]))}"
            case "same_law":
                return rf"{self(subject)} \overset{{\mathrm{{d}}}}{{=}} {self(rest[0])}"
            case "known":
                is_algebra = len(rest) == 1 and rest[0].sort.kind == "algebra"
                algebra = self(rest[0]) if is_algebra else r"\sigma" + fenced(self.listed(rest))
                return rf"{self(subject)}{_words('is')}{algebra}\text{{-measurable}}"
        assert op == "independent"
        return rf"{self.listed((subject, *rest))}\ \text{{are independent}}"

    def _quantified(self, term: Term) -> str:
        """Quantifiers of one kind are listed from the outermost, with variables of one range together."""
        op, ranges = term.op, list[tuple[str, str]]()
        while term.op == op:
            term, variable, condition = term.args
            ranges.append((self(variable), self._domain(variable, condition)))
        parts = (f"{', '.join(name for name, _ in run)} {domain}" for domain, run in groupby(ranges, lambda r: r[1]))
        return self.statement(term, _IMPLIES) + _words("for all" if op == "forall" else "for some") + r",\ ".join(parts)

    def _domain(self, variable: Term, condition: Term) -> str:
        limits, rest = split_range(variable, condition)
        if len(limits) == 1:
            text = rf"\in {self(limits[0])}"
        elif limits and not variable.sort.whole:
            text = r"\in " + fenced(self.listed(limits), "[", "]")
        elif limits and all(end.sort.whole for end in limits):
            text = r"\in " + fenced(rf"{self(limits[0])}, \dots, {self(limits[1])}", r"\{", r"\}")
        else:
            text, rest = self.within("", variable.sort).strip(), conjuncts(condition)
            if variable.sort.kind == "real" and rest and rest[0].op in RELATIONS and rest[0].args[0] is variable:
                bound = f"{SIGNS[rest[0].op]} {self(rest[0].args[1])}"
                is_plainly_whole = any(node.op == "index" and node.args[1] is variable for node in self.nodes)
                text, rest = (bound, rest[1:]) if is_plainly_whole or not variable.sort.whole else (text, rest)
        return text + (_words("with") + self.statement(conjunction(*rest), _OR) if rest else "")

    def declarations(self, claim: SortedClaim) -> Iterator[str]:
        """Of all but the real variables and the sizes."""
        sizes, groups = claim.sizes, dict[tuple[bool, Sort], list[str]]()
        for name, symbol in claim.symbols.items():
            sort, is_sequence = symbol.sort, symbol.sort.kind == "sequence"
            while sort.kind == "sequence":
                sort = sort.inner
            if symbol.sort != REAL and name not in sizes:
                groups.setdefault((is_sequence, sort), []).append(
                    self.general_term(symbol) if is_sequence else self(symbol)
                )
        for (is_sequence, sort), names in sorted(groups.items(), key=lambda group: group[0][1].whole):
            text = ", ".join(names)
            if sort.kind == "algebra":
                yield from (rf"{fenced(name)}\ \text{{is a filtration}}" for name in names)
            elif sort.kind == "truth":
                yield rf"{text}\ \text{{{'are events' if is_sequence or names[1:] else 'is an event'}}}"
            elif sort.kind == "set":
                yield self._sets(text, sort.inner, len(names))
            else:
                yield self.within(text, sort) + (r"\ \text{random}" if sort.random else "")

    def _sets(self, names: str, member: Sort, count: int) -> str:
        if member.size or member.whole:
            return rf"{names} \subseteq {self.space(member)}"
        kind = "are sets" if count > 1 else "is a set"
        return (
            names + _words(f"{kind} of functions") + self.space(member)
            if member.argument
            else rf"{names}\ \text{{{kind}}}"
        )


def claim_latex(claim: SortedClaim, symbols: Mapping[str, str] | None = None) -> tuple[str, list[str]]:
    """Its statement; and its declarations and hypotheses."""
    printer = StatementPrinter(symbols, claim.parts)
    return printer.statement(conjunction(*claim.statement)), [
        *printer.declarations(claim),
        *printer.chained(claim.given),
    ]
