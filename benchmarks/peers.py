"""Other provers on a claim, by automatic translation. Each is only asked about the points where the claim is defined.

z3 and SymPy come with boundcheck. The others are optional: `pip install cvc5`, and Debian's `libcoq-interval`.
"""

import shutil
import subprocess
import tempfile
from collections.abc import Callable
from fractions import Fraction
from importlib.util import find_spec
from pathlib import Path

from boundcheck.theory.terms.claim import Claim
from boundcheck.theory.terms.relation import Relation
from boundcheck.theory.terms.term import Term

_OPERATORS = {"add": "+", "mul": "*", "div": "/", "neg": "-"}
_TRANSCENDENTAL = {"exp": "exp", "sin": "sin", "cos": "cos", "tan": "tan", "atan": "arctan", "asin": "arcsin"}
_COQ_FUNCTIONS = {"abs": "Rabs", "log": "ln", **{op: op for op in ("exp", "sqrt", "sin", "cos", "tan", "atan")}}
_TRIAL_CONSTANTS = (1000, 10**6)


class UnsupportedError(Exception):
    pass


class Smt:
    """The negation of a claim in SMT-LIB."""

    def __init__(self, claim: Claim) -> None:
        self.is_algebraic = True
        self.lines = [f"(declare-const v_{x} {'Int' if x in claim.integers else 'Real'})" for x in claim.variables]
        self.integers = claim.integers
        facts = [self.relation(fact) for fact in claim.given]
        facts.append(f"(not (and true {' '.join(map(self.relation, claim.statement))}))")
        self.text = "\n".join([*self.lines, *(f"(assert {fact})" for fact in facts)])

    def relation(self, relation: Relation) -> str:
        op = {"==": "=", "!=": "distinct"}.get(relation.op, relation.op)
        return f"({op} {self.term(relation.lhs)} {self.term(relation.rhs)})"

    def named(self, condition: str) -> str:
        name = f"w{len(self.lines)}"
        self.lines += [f"(declare-const {name} Real)", f"(assert {condition.replace('@', name)})"]
        return name

    def term(self, term: Term) -> str:
        if term.value is not None:
            size = f"(/ {abs(term.value.numerator)}.0 {term.value.denominator}.0)"
            return f"(- {size})" if term.value < 0 else size
        if term.op == "sym":
            return f"(to_real v_{term.name})" if term.name in self.integers else f"v_{term.name}"
        args = [self.term(arg) for arg in term.args]
        exponent = term.args[1].value if term.op == "pow" else None
        if term.op == "div" or (exponent is not None and exponent < 0):
            self.lines.append(f"(assert (distinct {args[term.op == 'div']} 0.0))")
        if term.op in _OPERATORS:
            return f"({_OPERATORS[term.op]} {' '.join(args)})"
        if term.op == "sqrt":
            return self.named(f"(and (>= @ 0.0) (= (* @ @) {args[0]}))")
        if exponent is not None and max(abs(exponent.numerator), exponent.denominator) <= 40:
            root = f"(and (>= @ 0.0) (= (* 1.0 {'@ ' * exponent.denominator}) {args[0]}))"
            base = self.named(root) if exponent.denominator > 1 else args[0]
            power = f"(* 1.0 1.0 {f'{base} ' * abs(exponent.numerator)})"
            return f"(/ 1.0 {power})" if exponent < 0 else power
        if term.op in ("abs", "min", "max"):
            options = [args[0], f"(- {args[0]})"] if term.op == "abs" else args
            bounds = " ".join(f"({'<=' if term.op == 'min' else '>='} @ {option})" for option in options)
            return self.named(f"(and {bounds} (or false {' '.join(f'(= @ {option})' for option in options)}))")
        if term.op in ("floor", "ceiling"):
            return f"(to_real (to_int {args[0]}))" if term.op == "floor" else f"(- (to_real (to_int (- {args[0]}))))"
        self.is_algebraic = False
        return self.transcendental(term.op, args)

    def transcendental(self, op: str, args: list[str]) -> str:
        if op in _TRANSCENDENTAL:
            return f"({_TRANSCENDENTAL[op]} {args[0]})"
        if op in ("pi", "E"):
            return "real.pi" if op == "pi" else "(exp 1.0)"
        if op in ("log", "pow"):
            logarithm = self.named(f"(= (exp @) {args[0]})")
            return logarithm if op == "log" else f"(exp (* {args[1]} {logarithm}))"
        if op in ("sinh", "cosh", "tanh"):
            odd, even = (f"(/ ({sign} (exp {args[0]}) (exp (- {args[0]}))) 2.0)" for sign in "-+")
            return {"sinh": odd, "cosh": even, "tanh": f"(/ {odd} {even})"}[op]
        raise UnsupportedError(op)


def _with_trial_constants(claim: Claim) -> list[Claim]:
    """Capital constants are tried large, and the others small."""

    def trial(size: int) -> Claim:
        values = {c.name: Fraction(size) ** (1 if c.name.isupper() else -1) for c in claim.constants}
        statement, given = (tuple(r.substitute(values) for r in part) for part in (claim.statement, claim.given))
        return Claim(statement, given, claim.integers)

    return list(map(trial, _TRIAL_CONSTANTS)) if claim.constants else [claim]


def _by_smt(claim: Claim, solve: Callable[[str], str]) -> str:
    for trial in _with_trial_constants(claim):
        query = Smt(trial)
        answer = solve(query.text)
        if answer == "unsat":
            return "proved"
        # On transcendental terms, a model is often no counterexample.
        if answer == "sat" and query.is_algebraic and not claim.constants:
            return "refuted"
    return "undecided"


def z3(claim: Claim) -> str:
    import z3

    def solve(text: str) -> str:
        solver = z3.Solver()
        solver.from_string(text.replace("real.pi", "pi").replace("(exp ", "(^ euler ").replace("(arc", "(a"))
        return str(solver.check())

    return _by_smt(claim, solve)


def cvc5(claim: Claim) -> str:
    import cvc5

    def solve(text: str) -> str:
        solver = cvc5.Solver(cvc5.TermManager())
        parser = cvc5.InputParser(solver)
        parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, f"(set-logic ALL)\n{text}", "claim")
        while not (command := parser.nextCommand()).isNull():
            command.invoke(solver, parser.getSymbolManager())
        return str(solver.checkSat())

    return _by_smt(claim, solve)


def sympy(claim: Claim) -> str:
    """Simplification, and in one variable the set of solutions."""
    import sympy

    from boundcheck.theory.formula.sympy_bridge import to_sympy
    from boundcheck.verify.kernel.normal.context import context_for

    if claim.constants:
        raise UnsupportedError("constants")
    context = context_for(claim.given, claim.integers)
    positive = {name for name in claim.variables if context.signs(Term("sym", name=name)) == {1}}
    symbols = {
        name: sympy.Symbol(name, real=True, positive=name in positive or None, integer=name in claim.integers or None)
        for name in claim.variables
    }

    def stated(relation: Relation) -> object:
        difference = sympy.simplify(to_sympy(relation.lhs - relation.rhs, symbols).doit())
        return sympy.Rel(difference, 0, relation.op)

    statement = sympy.And(*map(stated, claim.statement))
    if statement in (sympy.true, sympy.false):
        return "proved" if statement else "refuted"
    if len(symbols) != 1:
        return "undecided"
    (x,) = symbols.values()
    region = sympy.Intersection(sympy.S.Reals, *(stated(fact).as_set() for fact in claim.given))
    failures = [sympy.solveset(~stated(relation), x, region) for relation in claim.statement]
    return "proved" if all(failure is sympy.EmptySet for failure in failures) else "undecided"


def _coq_term(term: Term) -> str:
    if term.value is not None:
        return f"(({term.value.numerator}) / {term.value.denominator})"
    args = [_coq_term(arg) for arg in term.args]
    exponent = term.args[1].value if term.op == "pow" else None
    if term.op in _OPERATORS:
        return f"(- {args[0]})" if term.op == "neg" else f"({f' {_OPERATORS[term.op]} '.join(args)})"
    if term.op == "pow":
        is_natural = exponent is not None and exponent.denominator == 1 and exponent >= 0
        return f"({args[0]} ^ {exponent})" if is_natural else f"(Rpower {args[0]} {args[1]})"
    if term.op in _COQ_FUNCTIONS:
        return f"({_COQ_FUNCTIONS[term.op]} {args[0]})"
    if term.op in ("sym", "pi", "E"):
        return {"sym": f"v_{term.name}", "pi": "PI", "E": "(exp 1)"}[term.op]
    raise UnsupportedError(term.op)


def coq_interval(claim: Claim) -> str:
    """Bisection with Taylor models on a box."""
    ranges = {x: [fact.sides for fact in claim.given if fact.free == {x}] for x in claim.variables}
    if claim.constants or any(len(pair) != 2 for pair in ranges.values()) or not ranges:
        raise UnsupportedError("not a box")
    bounds = "".join(f"{_coq_term(lo)} <= v_{x} <= {_coq_term(hi)} -> " for x, ((lo, _), (_, hi)) in ranges.items())
    goal = " /\\ ".join(f"0 {'<' if link.is_strict else '<='} {_coq_term(link.gap)}" for link in claim.statement)
    names = [f"v_{x}" for x in ranges]
    options = ", ".join([*(f"i_bisect {name}" for name in names), f"i_taylor {names[0]}", "i_depth 30"])
    script = (
        "Require Import Reals. From Interval Require Import Tactic. Open Scope R_scope.\n"
        f"Goal forall {' '.join(names)}, {bounds}{goal}. intros. repeat split; interval with ({options}). Qed."
    )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "claim.v").write_text(script)
        # Ending this process at the time-out would leave coqc running.
        command = ["setpriv", "--pdeathsig", "KILL", "coqc", "claim.v"]
        done = subprocess.run(command, cwd=folder, capture_output=True)
    return "undecided" if done.returncode else "proved"


def installed() -> dict[str, Callable[[Claim], str]]:
    optional = {"cvc5": cvc5} if find_spec("cvc5") else {}
    return {"z3": z3, "SymPy": sympy, **optional, **({"Coq Interval": coq_interval} if shutil.which("coqc") else {})}
