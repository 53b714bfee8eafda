"""Vectors, matrices, sequences, functions and chance as a journal sets them. The output needs amsmath and amssymb."""

import re
from collections.abc import Iterable, Mapping, Sequence

from ..terms.definitions import general_entry
from ..terms.printer import split_range
from ..terms.propositions import conjunction, conjuncts
from ..terms.sort import SHARED_SIZE, Size, Sort
from ..terms.sorted_operations import AGGREGATES, size_term
from ..terms.term import ONE, Term, all_subterms, call, scope_of
from .latex_printer import ATOM, OPERATOR, POWER, PRODUCT, SUM, Printer, fenced

_NORMS = {"norm": "", "operator_norm": r"_{\mathrm{op}}", "frobenius": "_{F}"}
_NAMED = {
    "trace": r"\operatorname{tr}", "det": r"\det", "matrix_exp": r"\exp", "matrix_log": r"\log",
    "eigmin": r"\lambda_{\min}", "eigmax": r"\lambda_{\max}",
    "abscissa": r"\max\operatorname{Re}\lambda", "spectral_radius": r"\max\lvert\lambda\rvert",
}  # fmt: skip
_AVERAGES = {
    "mean": (r"\mathbb{E}", "[", "]"),
    "probability": (r"\mathbb{P}", "(", ")"),
    "Var": (r"\operatorname{Var}", "(", ")"),
    "Cov": (r"\operatorname{Cov}", "(", ")"),
}
_SIGNS = dict(zip(AGGREGATES, (r"\sum", r"\prod", r"\sup", r"\inf", r"\max", r"\min"), strict=True))
_MAX_MATRIX_COLUMNS = 10  # Of amsmath's pmatrix.


class TermPrinter(Printer):
    """`beside` are the terms on the same line, whose names the letters for the identity and the dimension avoid."""

    open_ended = (*Printer.open_ended, *AGGREGATES)

    def __init__(self, symbols: Mapping[str, str] | None = None, beside: Iterable[Term] = ()) -> None:
        self.nodes = list(all_subterms(*beside))
        self.names = {node.name for node in self.nodes}.union(*(node.sizes for node in self.nodes))
        unused = next((letter for letter in "dpD" if letter not in self.names), "")
        has_dimension = any(SHARED_SIZE in node.sizes for node in self.nodes)
        super().__init__({SHARED_SIZE: unused if has_dimension else "", **(symbols or {})})

    def statement(self, term: Term) -> str:
        raise NotImplementedError

    def size(self, size: Size) -> str:
        return self(size_term(size))

    def space(self, sort: Sort) -> str:
        """The set of all things of a sort."""
        if sort.argument:
            domains = []
            while sort.argument:
                domains, sort = [*domains, self.space(sort.domain)], sort.inner
            return r" \times ".join(domains) + rf" \to {self.space(sort)}"
        if sort.kind == "set":
            return f"2^{{{self.space(sort.inner)}}}"
        sizes = r" \times ".join(map(self.size, sort.size))
        return rf"\mathbb{{R}}^{{{sizes}}}" if sizes else r"\mathbb{Z}" if sort.whole else r"\mathbb{R}"

    def within(self, text: str, sort: Sort) -> str:
        return rf"{text} \colon {self.space(sort)}" if sort.argument else rf"{text} \in {self.space(sort)}"

    def listed(self, terms: Iterable[Term]) -> str:
        return ", ".join(map(self, terms))

    def subscripted(self, base: Term, indices: str) -> str:
        text = self.letter(base) if base.op == "sym" else self(base, ATOM)
        is_plain = base.op in ("sym", "Id", "Ones") and "_" not in text
        return f"{text if is_plain else fenced(self.letter(base) if base.op == 'sym' else self(base))}_{{{indices}}}"

    def letter(self, symbol: Term) -> str:
        text = self._symbol(symbol.name)
        return rf"\mathcal{{{text}}}" if str(symbol.sort) == "filtration" and re.fullmatch("[A-Z]", text) else text

    def general_term(self, sequence: Term) -> str:
        """With the indices of the first place where they are bound variables."""
        count, sort = 0, sequence.sort
        while sort.kind == "sequence":
            count, sort = count + 1, sort.inner
        uses = (_unwound(node) for node in self.nodes if node.op == "index")
        bound = {node.args[1] for node in self.nodes if scope_of(node)}
        plain = (at for base, at in uses if base is sequence and len(bound.intersection(at)) == count)
        indices = next(plain, None)
        unused = [letter for letter in "ijklst" if letter not in self.names] + [r"\cdot"] * count
        return self.subscripted(sequence, self._indices(indices) if indices else ",".join(unused[:count]))

    def _indices(self, indices: Iterable[Term]) -> str:
        return ",".join(map(self._exponent, indices))

    def _raised(self, base: Term, exponent: str) -> tuple[str, int]:
        return f"{self(base, ATOM)}^{{{exponent}}}", POWER

    def _printed(self, term: Term) -> tuple[str, int]:
        op, args = term.op, term.args
        if term.is_scalar:
            return super()._printed(term)
        if op == "sym":
            return fenced(self.general_term(term)) if term.sort.kind == "sequence" else self.letter(term), ATOM
        if term.sort.kind == "truth" and op != "index":
            return self.statement(term), SUM
        if op in _NORMS or op == "pnorm":
            order = f"_{{{self._exponent(args[1])}}}" if op == "pnorm" else _NORMS[op]
            return fenced(self(args[0]), r"\lVert", r"\rVert") + order, ATOM
        if op == "abs":
            inner = self(args[0])
            is_crowded = r"\lVert" in inner and r"\left" not in fenced(inner)
            return fenced(inner, *((r"\bigl\lvert", r"\bigr\rvert") if is_crowded else (r"\lvert", r"\rvert"))), ATOM
        if op in _NAMED:
            return _NAMED[op] + fenced(self(args[0])), POWER
        if op in _AVERAGES:
            (sign, *fences), count = _AVERAGES[op], 2 if op == "Cov" else 1
            conditions = rf" \mid {self.listed(args[count:])}" if args[count:] else ""
            return sign + fenced(self.listed(args[:count]) + conditions, *fences), POWER
        if op in _SIGNS:
            return f"{_SIGNS[op]}_{{{self._range(*args[1:])}}} {self(args[0], OPERATOR)}", OPERATOR
        return self._tensor(term) or self._mapping(term) or super()._printed(term)

    def _range(self, variable: Term, condition: Term) -> str:
        limits, _ = split_range(variable, condition)
        is_shown = len(limits) == 1 or (conjuncts(condition) and not variable.sort.size)
        parts = [] if is_shown else [self.within(self(variable), variable.sort)]
        if conjuncts(condition):
            parts.append(self.statement(conjunction(condition)).replace(r"\ \text{and}\ ", r",\, "))
        text = r",\, ".join(parts)
        return text if limits or not is_shown else rf"{self(variable)} \colon {text}"

    def _tensor(self, term: Term) -> tuple[str, int] | None:
        args = term.args
        match term.op:
            case "Zero":
                return "0", ATOM
            case "Ones":
                return r"\mathbf{1}", ATOM
            case "Id":
                return r"\mathrm{Id}" if "I" in self.names else "I", ATOM
            case "dim":
                return self.size(args[0].sort.size[0]), ATOM
            case "list":
                return self._array(term)
            case "Vector" | "Matrix":
                entry, indices, _ = general_entry(term)
                ranges = ",\\,".join(rf"{self(i)} \le {self(size)}" for i, size in zip(indices, args, strict=False))
                return f"{fenced(self(entry))}_{{{ranges}}}", SUM
            case "entry":
                return self.subscripted(args[0], self._indices(args[1:])), ATOM
            case "dot":
                return fenced(self.listed(args), r"\langle", r"\rangle"), ATOM
            case "entrywise":
                return rf"{self(args[0], POWER)} \odot {self(args[1], POWER)}", SUM
            case "outer":
                return f"{self(args[0], PRODUCT)} {self.transposed(args[1])}", PRODUCT
            case "transpose":
                return self.transposed(args[0]), POWER
            case "inv" | "matrix_sqrt" | "matrix_power":
                return self._raised(
                    args[0], self._exponent({"inv": -ONE, "matrix_sqrt": ONE / 2}.get(term.op, args[-1]))
                )
            case "expm":
                return f"e^{{{self._exponent(args[0])}}}", POWER
            case "singular" | "eigenvalue":
                sign = r"\sigma" if term.op == "singular" else r"\lambda"
                return f"{sign}_{{{self._exponent(args[1])}}}{fenced(self(args[0]))}", ATOM
        return None

    def transposed(self, term: Term) -> str:
        return self._raised(term, r"\top")[0]

    def _array(self, term: Term) -> tuple[str, int]:
        if term.sort.kind == "vector":
            entries = fenced(", ".join(map(self._exponent, term.args)))
            return (entries + r"^{\top}", POWER) if term.args[1:] else (entries, ATOM)
        rows = (
            " & ".join(map(self._exponent, row.args)) if row.op == "list" else self.transposed(row) for row in term.args
        )
        body = r" \\ ".join(rows)
        if all(row.op != "list" or len(row.args) <= _MAX_MATRIX_COLUMNS for row in term.args):
            return rf"\begin{{pmatrix}} {body} \end{{pmatrix}}", ATOM
        return rf"\left( \begin{{smallmatrix}} {body} \end{{smallmatrix}} \right)", ATOM

    def _mapping(self, term: Term) -> tuple[str, int] | None:
        args = term.args
        match term.op:
            case "index":
                base, indices = _unwound(term)
                return self.subscripted(base, self._indices(indices)), ATOM
            case "apply":
                base, arguments = _unwound(term)
                return self(base, ATOM) + fenced(self.listed(arguments)), ATOM
            case "grad" | "hessian":
                function, point = self(args[0], ATOM), fenced(self(args[1]))
                if not args[1].sort.size:
                    return function + ("'" if term.op == "grad" else "''") + point, ATOM
                return (r"\nabla " if term.op == "grad" else r"\nabla^{2} ") + function + point, POWER
            case "proj":
                return rf"\Pi_{{{self(args[0])}}}{fenced(self(args[1]))}", ATOM
            case "function" | "sequence":
                return rf"{self(args[1])} \mapsto {self(args[0])}", SUM
            case "members":
                return fenced(self.listed(args), r"\{", r"\}"), ATOM
            case "set":
                return fenced(f"{self.within(self(args[1]), args[1].sort)} : {self(args[0])}", r"\{", r"\}"), ATOM
            case "card":
                return fenced(self(args[0]), r"\lvert", r"\rvert"), ATOM
            case "indicator" if args[0].op in ("sym", "index"):
                return rf"\mathbf{{1}}_{{{self(args[0])}}}", ATOM
            case "indicator":
                return r"\mathbf{1}" + fenced(self(args[0]), r"\{", r"\}"), ATOM
            case "xlogy":
                return self._product([args[0], call("log", args[1])])
            case "Piecewise":
                return r"\begin{cases} " + r" \\ ".join(self._cases(term)) + r" \end{cases}", SUM
        return None

    def _cases(self, term: Term) -> Sequence[str]:
        if term.op != "Piecewise":
            return [rf"{self(term)} & \text{{otherwise}}"]
        value, condition, *rest = term.args
        return [rf"{self(value)} & \text{{if}}\ {self(condition)}", *(self._cases(rest[0]) if rest else ())]


def _unwound(term: Term) -> tuple[Term, list[Term]]:
    """A function or a sequence, and all that it is given."""
    op, arguments = term.op, list[Term]()
    while term.op == op:
        term, argument = term.args
        arguments.insert(0, argument)
    return term, arguments
