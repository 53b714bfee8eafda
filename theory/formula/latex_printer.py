"""Terms as LaTeX, exactly as they stand. The output needs only amsmath."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from ..terms.printer import formula
from ..terms.relation import Relation
from ..terms.term import ONE, E, Term, has_minus_sign, neg, num

SUM, OPERATOR, PRODUCT, POWER, ATOM = range(5)

GREEK = frozenset(
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi varpi rho varrho "  # noqa: SIM905
    "sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega "
    "ell".split()
)
_LETTERS = {name: "\\" + name for name in GREEK} | {"eps": r"\varepsilon", "lam": r"\lambda"}
_DECORATIONS = {"bar": r"\bar{%s}", "hat": r"\hat{%s}", "tilde": r"\tilde{%s}", "prime": "{%s'}", "star": "{%s^*}"}
SIGNS = {"<=": r"\le", ">=": r"\ge", "==": "=", "!=": r"\ne", "<": "<", ">": ">"}
_CONSTANTS = {"pi": r"\pi", "E": "e", "oo": r"\infty"}
_NAMED = {
    **{name: "\\" + name for name in ("exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh", "min", "max", "zeta")},
    **{name: r"\arc" + name[1:] for name in ("asin", "acos", "atan")},
    "gamma": r"\Gamma", "loggamma": r"\log\Gamma", "LambertW": "W_0",
}  # fmt: skip
_INDEXED = {"besseli": "I_{%s}", "besselj": "J_{%s}", "besselk": "K_{%s}", "polygamma": r"\psi^{(%s)}"}
_FENCES = {"abs": (r"\lvert", r"\rvert"), "floor": (r"\lfloor", r"\rfloor"), "ceiling": (r"\lceil", r"\rceil")}
_SET_BESIDE, _TALL = ("Sum", "Integral", "mean", "max", "min", "sqrt"), re.compile(r"\\(sum|int|frac)(?![a-z])")


def _word(word: str) -> str:
    plain = re.sub(r"[^A-Za-z0-9]", "", word)
    return _LETTERS.get(plain) or (plain if len(plain) < 2 or plain.isdigit() else rf"\mathrm{{{plain}}}")


def symbol(name: str) -> str:
    """`alpha`, `x1`, `m_E` and `mu_tilde` as an author would set them."""
    head, *rest = name.split("_")
    if numbered := re.fullmatch(r"([A-Za-z]+)([0-9]+)", head):
        head, rest = numbered[1], [numbered[2], *rest]
    text = _word(head)
    for part in rest:
        text = _DECORATIONS[part] % text if part in _DECORATIONS else text
    indices = [_word(part) for part in rest if part and part not in _DECORATIONS]
    return text + (f"_{{{','.join(indices)}}}" if indices else "")


def fenced(text: str, left: str = "(", right: str = ")") -> str:
    if re.search(r"\\(frac|sum|prod|int|binom|left|begin)(?![a-z])", text):
        return rf"\left{left} {text} \right{right}"
    return f"{left}{text}{right}" if left in "([" else f"{left} {text} {right}"


def _number(value: Fraction) -> tuple[str, int]:
    text = formula(num(value))
    if "/" in text:
        return r"\frac{{{}}}{{{}}}".format(*text.split("/")), POWER
    scaled = re.fullmatch(r"([1-9]\d*?)(0{6,})", text) or re.fullmatch(r"0\.(0{5,}(\d+))", text)
    if not scaled:
        return text, ATOM
    digits, exponent = (scaled[2], -len(scaled[1])) if "." in text else (scaled[1], len(scaled[2]))
    return (f"10^{{{exponent}}}", POWER) if digits == "1" else (rf"{digits} \cdot 10^{{{exponent}}}", PRODUCT)


class Printer:
    open_ended: tuple[str, ...] = ("Sum", "Product", "Derivative")  # They reach over all the factors that follow them.

    def __init__(self, symbols: Mapping[str, str] | None = None) -> None:
        """`symbols` gives the LaTeX for any variable that should not be set from its name."""
        self.symbols = symbols or {}

    def __call__(self, term: Term, level: int = SUM) -> str:
        text, own_level = self._printed(term)
        return text if own_level >= level else fenced(text)

    def pieces(self, value: Term | Sequence[Relation]) -> Iterator[str]:
        """The LaTeX in order, cut where a line may break: before each relation, and each sign of an outer sum."""
        if isinstance(value, Term):
            first, *rest = value.args if value.op == "add" else (value,)
            yield self(first)
            yield from (f"- {self(neg(t), OPERATOR)}" if has_minus_sign(t) else f"+ {self(t)}" for t in rest)
            return
        for previous, relation in zip([None, *value], value, strict=False):
            if previous is None or previous.rhs is not relation.lhs or "!=" in (previous.op, relation.op):
                if previous is not None:
                    yield r"\ \text{and}\ "
                yield from self.pieces(relation.lhs)
            first, *rest = self.pieces(relation.rhs)
            yield from (f"{SIGNS[relation.op]} {first}", *rest)

    def _symbol(self, name: str) -> str:
        text = self.symbols.get(name) or symbol(name)
        return f"{{{text}}}" if name in self.symbols and re.search("['^]", text) else text

    def _exponent(self, term: Term) -> str:
        """Stacked fractions are too small to read in a superscript."""
        if has_minus_sign(term) and term.op != "add":
            inner = neg(term)
            return "-" + (self(inner, OPERATOR) if inner.op == "add" else self._exponent(inner))
        if term.op == "div":
            return f"{self(term.args[0], PRODUCT)}/{self(term.args[1], POWER)}"
        return formula(term) if term.value is not None and term.value.denominator < 1000 else self(term)

    def _product(self, factors: Sequence[Term]) -> tuple[str, int]:
        texts = [self(factor, PRODUCT) for factor in factors[:-1]] + [self(factors[-1], OPERATOR)]
        text = texts[0]
        for before, factor, part in zip(factors, factors[1:], texts[1:], strict=False):
            # Side by side, `2 \frac{1}{2}` would read as a mixed number and `x 2` as an index.
            unclear = re.match(r"\d", part) or (part.startswith(r"\frac") and before.value is not None)
            worded = any(t.op == "sym" and self(t).startswith(r"\mathrm") for t in (before, factor))
            text += (r" \cdot " if unclear else r"\, " if worded or before.op == "Integral" else " ") + part
        return text, OPERATOR if factors[-1].op in self.open_ended else PRODUCT

    def _quotient(self, top: Term, bottom: Term) -> tuple[str, int]:
        """A tall operator would be too small to read above the bar, so it goes beside the fraction."""
        factors = top.args if top.op == "mul" else (top,)
        above = self(top)
        if factors[-1].op in _SET_BESIDE and bottom.value is None and _TALL.search(above):
            return self._product([ONE / bottom, *factors])
        return rf"\frac{{{above}}}{{{self(bottom)}}}", POWER

    def _binder(self, term: Term) -> tuple[str, int]:
        body, variable, *limits = term.args
        inner, index = self(body, OPERATOR), self(variable)
        if term.op == "Derivative":
            text = rf"\frac{{\partial}}{{\partial {index}}} {self(body, POWER)}"
            at_point = rf"\left. {text} \right|_{{{index} = {self(limits[0])}}}"
            return text if limits[0] is variable else at_point, OPERATOR
        lower, upper = map(self._exponent, limits)
        if term.op == "Integral":
            return rf"\int_{{{lower}}}^{{{upper}}} {inner} \, d{index}", PRODUCT
        sign = r"\sum" if term.op == "Sum" else r"\prod"
        return f"{sign}_{{{index}={lower}}}^{{{upper}}} {inner}", OPERATOR

    def _printed(self, term: Term) -> tuple[str, int]:
        op, args = term.op, term.args
        if has_minus_sign(term):
            return "-" + self(neg(term), OPERATOR), SUM
        if term.value is not None:
            return _number(term.value)
        if op in _CONSTANTS:
            return _CONSTANTS[op], ATOM
        if op in _FENCES:
            return fenced(self(args[0]), *_FENCES[op]), ATOM
        if op in _INDEXED:
            return _INDEXED[op] % self._exponent(args[0]) + fenced(self(args[1])), ATOM
        match op:
            case "sym":
                return self._symbol(term.name), ATOM
            case "add":
                return " ".join(self.pieces(term)), SUM
            case "mul":
                return self._product(args)
            case "div":
                return self._quotient(*args)
            case "pow":
                return f"{self(args[0], ATOM)}^{{{self._exponent(args[1])}}}", POWER
            case "exp" if args[0].size < 12:
                return self._printed(E ** args[0])
            case "sqrt":
                return rf"\sqrt{{{self(args[0])}}}", POWER
            case "factorial":
                return self(args[0], ATOM) + "!", POWER
            case "binomial":
                return rf"\binom{{{self(args[0])}}}{{{self(args[1])}}}", ATOM
            case "Sum" | "Product" | "Integral" | "Derivative":
                return self._binder(term)
        # Not an atom: `\log(x)^2` could be read either way.
        return _NAMED.get(op, rf"\operatorname{{{op}}}") + fenced(", ".join(map(self, args))), POWER


def latex(value: Term | Relation | Sequence[Relation], symbols: Mapping[str, str] | None = None) -> str:
    return " ".join(Printer(symbols).pieces([value] if isinstance(value, Relation) else value))
