"""A goal as an SMT-LIB query over the reals: its hypotheses and its negated target, as guarded polynomials.

Every counterexample to the goal gives a model of the query. Nothing is divided, and each atom of the normal form is a
variable of its own, constrained by what is evident about it.
"""

from fractions import Fraction
from math import lcm

from ....numerics.certified.arb import fraction
from ....theory.terms.relation import Relation
from ....theory.terms.term import Term, call
from ..goal import Goal, require
from ..normal.context import context_of
from ..normal.polynomial import Form, Rational, ordered, summands
from ..normal.signs import ANY, Signs

_MAX_DEGREE = 200
_MAX_BITS = 10_000  # On longer numbers z3 can run for minutes, whatever its resource limit.
_BOUND_BITS = 40
_EXCLUDING = {-1: "(>= {} 0)", 0: "(distinct {} 0)", 1: "(<= {} 0)"}


def _number(value: Rational | Fraction) -> str:
    require(max(value.numerator.bit_length(), value.denominator.bit_length()) <= _MAX_BITS, "a number is too long")
    size = f"{abs(value.numerator)}.0"
    size = size if value.denominator == 1 else f"(/ {size} {value.denominator}.0)"
    return f"(- {size})" if value < 0 else size


def _product(*factors: str) -> str:
    require(len(factors) <= _MAX_DEGREE, "the degree is too high")
    return factors[0] if len(factors) == 1 else f"(* {' '.join(factors)})"


class Query:
    def __init__(self, goal: Goal) -> None:
        self._context = context_of(goal)
        self._lines: list[str] = []
        self._values: dict[Term, str] = {}
        self._roots: dict[Term, dict[int, str]] = {}
        for fact in (*goal.given, goal.relation.negated()):
            self._assume(fact)
        for roots in self._roots.values():
            if len(roots) > 1:
                finest = lcm(*roots)
                common = self._root(None, finest)
                self._assert(*(f"(= {self._repeated(common, finest // n)} {root})" for n, root in roots.items()))

    def __str__(self) -> str:
        return "\n".join(self._lines)

    def _assert(self, *formulas: str) -> None:
        self._lines += (f"(assert {formula})" for formula in formulas)

    def _fresh(self, definition: str = "") -> str:
        name = f"v{len(self._lines)}"
        self._lines.append(
            f"(define-fun {name} () Real {definition})" if definition else f"(declare-const {name} Real)"
        )
        return name

    def _constrain(self, value: str, signs: Signs) -> None:
        self._assert(*(_EXCLUDING[sign].format(value) for sign in sorted(ANY - signs)))

    def _assume(self, fact: Relation) -> None:
        """A quotient has the sign of the product, and its denominator is not zero."""
        form = self._context.normal.form(fact.gap)
        factors = [self._power(base, abs(n)) for base, n in ordered(form.powers)]
        self._assert(*[f"(distinct {self._base(base)} 0)" for base, n in ordered(form.powers) if n < 0])
        self._constrain(_product(_number(form.coefficient), *factors), fact.signs)

    def _form(self, form: Form) -> str:
        top = [self._power(base, n) for base, n in ordered(form.powers) if n > 0]
        bottom = [self._power(base, -n) for base, n in ordered(form.powers) if n < 0]
        value = _product(_number(form.coefficient), *top)
        if not bottom:
            return value
        quotient = self._fresh()
        self._assert(f"(distinct {_product(*bottom)} 0)", f"(= {_product(quotient, *bottom)} {value})")
        return quotient

    def _repeated(self, value: str, count: int) -> str:
        return _product(*[value] * min(count, _MAX_DEGREE + 1))

    def _root(self, value: str | None, index: int) -> str:
        root = self._fresh()
        self._assert(f"(>= {root} 0)", *([f"(= {self._repeated(root, index)} {value})"] if value else []))
        return root

    def _power(self, base: Term, exponent: Rational) -> str:
        value, index = self._base(base), int(exponent.denominator)
        if index > 1:
            if index not in self._roots.setdefault(base, {}):
                self._roots[base][index] = self._root(value, index)
            value = self._roots[base][index]
        return self._repeated(value, int(exponent.numerator))

    def _base(self, base: Term) -> str:
        if base not in self._values:
            polynomial = self._context.normal.polynomials.get(base)
            if polynomial is not None:
                self._values[base] = self._fresh(f"(+ {' '.join(map(self._form, summands(polynomial)))})")
            elif base.value is not None:
                self._values[base] = _number(base.value)
            else:
                self._values[base] = self._fresh()
                self._describe(base, self._values[base])
        return self._values[base]

    def _describe(self, atom: Term, value: str) -> None:
        normal = self._context.normal
        self._constrain(value, self._context.base_signs(atom))
        if atom.op == "floor":
            inner = self._form(normal.form(atom.args[0]))
            self._assert(f"(<= {value} {inner})", f"(< {inner} (+ {value} 1))")
        elif atom.op in ("abs", "min", "max"):
            options = [self._form(normal.form(arg)) for arg in atom.args]
            options += [f"(- {options[0]})"] if atom.op == "abs" else []
            self._assert(f"(or {' '.join(f'(= {value} {option})' for option in options)})")
            self._assert(*(f"({'<=' if atom.op == 'min' else '>='} {value} {option})" for option in options))
        elif atom.op != "sym" or atom.name in self._context.integers:
            bounds = self._context.range(atom, _BOUND_BITS)
            for end, op in ((bounds.lo, ">="), (bounds.hi, "<=")):
                if end.is_zero() or 2.0**-_BOUND_BITS < abs(end) < 2**_BOUND_BITS:
                    self._assert(f"({op} {value} {_number(fraction(end))})")
        partner = call("cos" if atom.op == "sin" else "sin", *atom.args) if atom.op in ("sin", "cos") else None
        if partner and (other := self._values.get(partner)):
            self._assert(f"(= (+ (* {value} {value}) (* {other} {other})) 1)")
