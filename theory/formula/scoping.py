"""Which variable each name stands for. Definitions are written out here, and every binder gets one form."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ..terms.sorted_operations import TABULATED
from ..terms.term import fresh_name
from .declarations import Declared, Definition, Glossary, declared_by
from .reader import CONSTANTS, MAX_SIZE
from .syntax import MAX_DEPTH, Node

_AGGREGATES = {
    spelling: name
    for name in ("Sum", "Product", "Integral", "Sup", "Inf", "Max", "Min")
    for spelling in (name, name.lower())
}
AVERAGES = {"E": "mean", "P": "probability", "Var": "Var", "Cov": "Cov"}
_MAX_NESTED_DEFINITIONS = 30
_PLAIN = Declared()
_FLAT = ("min", "max", "independent")  # Each argument of anything else nests the term one deeper.
_OTHERWISE = ("otherwise", "True", "true", "else")


@dataclass(eq=False)
class Variable:
    name: str
    declared: Declared = field(default_factory=Declared)
    binder: str = ""  # What binds it, if anything does.

    def is_a(self, *words: str) -> bool:
        return not self.declared.words.isdisjoint(words)


@dataclass(eq=False)
class Occurrence(Node):
    """A name that stands for a variable. A name that is left as a plain node is one of the language's own."""

    variable: Variable = field(default_factory=lambda: Variable(""))


Scope = Mapping[str, Node]


class Resolver:
    """A resolved `binder` has a body and a variable; then perhaps an `in` with a set, a `range` or `limits`; then
    perhaps a `with`."""

    def __init__(self, glossary: Glossary) -> None:
        self.glossary = glossary
        self.free: dict[str, Variable] = {}
        self.bound: list[Variable] = []
        self._open_definitions: list[str] = []
        self._members: set[str] = set()
        self._budget = MAX_SIZE
        self._sizes = {size for declared in glossary.symbols.values() for size in declared.sizes}
        self._has_tensor = any(declared.words & {"vector", "matrix"} for declared in glossary.symbols.values())

    def admit_tensors(self, formulas: Iterable[Node]) -> None:
        """Beside a `Vector` or a `Matrix`, as beside a declared one, `Id` and `Ones` are no variables."""
        bodies = (definition.body for definition in self.glossary.definitions.values())
        nodes = (node for formula in (*formulas, *bodies) for node in formula.walk())
        heads = {node.args[0].text for node in nodes if node.kind == "call"}
        self._has_tensor |= any(name in heads and name not in self.glossary for name in TABULATED)

    def admit_members(self, formulas: Iterable[Node]) -> None:
        """`h in H` makes an undeclared h a function, which may then be applied, if H is a set of them."""
        for node in (node for formula in formulas for node in formula.walk() if node.kind == "in" and node.args[1:]):
            member, members = node.args
            if member.kind == "name" and {"set", "function"} <= self.glossary.symbols.get(members.text, _PLAIN).words:
                self._members.add(member.text)

    def variable(self, name: str) -> Variable:
        if name not in self.free:
            self.free[name] = Variable(name, self.glossary.symbols.get(name, Declared()))
        return self.free[name]

    def __call__(self, node: Node, scope: Scope | None = None) -> Node:
        scope = scope or {}
        self._spend(node, 1)
        if node.kind == "number":
            return node
        if node.kind == "name":
            return self._name(node, scope)
        if node.kind == "binder":
            return self._binder(node, node.text, node.args[0], node.args[1], node.args[2:], scope)
        if node.kind in ("call", "bracket") and len(node.args) > MAX_DEPTH and node.args[0].text not in _FLAT:
            raise node.error(f"there must be fewer than {MAX_DEPTH} arguments, indices, ranges or cases")
        if node.kind in ("call", "bracket") and node.args[0].kind == "name" and node.args[0].text not in scope:
            head = node.args[0]
            definition = self.glossary.definitions.get(head.text)
            if definition and definition.brackets == node.kind:
                return self._written_out(
                    node, head.text, definition, [self(arg, scope) for arg in node.args[1:]], scope
                )
            if not self._is_users(node):
                return self._built_in(node, scope)
        return node.like(node.kind, *(self(arg, scope) for arg in node.args), text=node.text)

    def _spend(self, node: Node, count: int) -> None:
        self._budget -= count
        if self._budget < 0:
            raise node.error(f"the claim expands to more than {MAX_SIZE:,} operations")

    def _is_users(self, node: Node) -> bool:
        name = node.args[0].text
        return name in self.glossary or name in self._members or (node.kind == "bracket" and name not in AVERAGES)

    def _name(self, node: Node, scope: Scope) -> Node:
        if node.args:
            raise node.error("a sort can only be given to a bound variable; declare the others")
        if found := scope.get(node.text):
            if isinstance(found, Occurrence):
                return _occurrence(node, found.variable)
            self._spend(node, len(found.walk()))
            return found
        if definition := self.glossary.definitions.get(node.text):
            return self._as_formula(node, definition, scope)
        if node.text in self.glossary or not self._is_constant(node.text):
            return _occurrence(node, self.variable(node.text))
        return node

    def _is_constant(self, name: str) -> bool:
        return name in CONSTANTS or (self._has_tensor and name in ("Id", "Ones"))

    def _as_formula(self, node: Node, definition: Definition, scope: Scope) -> Node:
        """A definition that is named without its arguments is the function or sequence that it gives."""
        variables = [_occurrence(name, self._bind(name, definition.brackets, ())) for name in definition.parameters]
        body = self._written_out(node, node.text, definition, [*variables], scope)
        for variable in reversed(variables):
            body = node.like("binder", body, variable, text="function" if definition.brackets == "call" else "sequence")
        return body

    def _written_out(self, node: Node, name: str, definition: Definition, arguments: list[Node], scope: Scope) -> Node:
        if len(arguments) != len(definition.parameters):
            raise node.error(f"{name} is defined with {len(definition.parameters)} arguments, not {len(arguments)}")
        if name in self._open_definitions:
            raise node.error(f"the definition of {name} refers to itself")
        if len(self._open_definitions) > _MAX_NESTED_DEFINITIONS:
            raise node.error(f"definitions are nested more than {_MAX_NESTED_DEFINITIONS} deep")
        self._open_definitions.append(name)
        body = self(definition.body, dict(zip((p.text for p in definition.parameters), arguments, strict=True)))
        self._open_definitions.pop()
        own = {part for argument in arguments for part in argument.walk()}
        passed = _names(arguments)
        free = (part for part in body.walk() if isinstance(part, Occurrence) and not part.variable.binder)
        for part in free:
            if part not in own and part.text in scope and part.text not in passed:
                cause = f"the definition of {name} has {part.text}, which is bound here"
                raise node.error(f"{cause}; make it a parameter, as in 'let {name}({part.text}) = ...'")
        return body

    def _bind(self, name: Node, binder: str, avoid: Iterable[str]) -> Variable:
        if name.kind != "name" or name.text == "oo":
            raise name.error(f"{binder} needs a variable here; a condition follows it, as in 't with t >= 1'")
        if name.text in self._sizes:
            raise name.error(f"{name.text} is a size, so it cannot be bound; use another letter")
        declared = declared_by(name.args) if name.args else self.glossary.symbols.get(name.text, Declared())
        if binder in ("Integral", "Derivative"):
            declared = Declared(frozenset({"real"}))
        variable = Variable(fresh_name(name.text, avoid), Declared(declared.words - {"random"}, declared.sizes), binder)
        self.bound.append(variable)
        return variable

    def _binder(self, at: Node, kind: str, body: Node, name: Node, rest: Iterable[Node], scope: Scope) -> Node:
        # Within a definition, it must not capture a variable of an argument.
        outer = [node for key, node in scope.items() if key != name.text] if self._open_definitions else []
        variable = _occurrence(name, self._bind(name, kind, _names(outer)))
        inner = {**scope, name.text: variable}
        parts = (self(part, inner if part.kind == "with" else scope) for part in rest)
        return at.like("binder", self(body, inner), variable, *parts, text=kind)

    def _built_in(self, node: Node, scope: Scope) -> Node:
        head, *args = node.args
        name = _AGGREGATES.get(head.text, head.text) if node.kind == "call" else ""
        has_range = any(arg.kind in ("tuple", "with", "in") for arg in args[1:])
        if name in _AGGREGATES and (has_range or name not in ("Max", "Min")):
            return self._aggregate(node, name, args, scope)
        if name == "DerivativeAt" and len(args) == 3:
            return self._binder(node, "Derivative", args[0], args[1], [node.like("in", args[2])], scope)
        if name == "Piecewise":
            args = [self._case(arg, scope) for arg in args]
            return node.like("call", head, *args)
        return node.like(node.kind, head, *(self(arg, scope) for arg in args))

    def _case(self, case: Node, scope: Scope) -> Node:
        if case.kind != "tuple" or len(case.args) != 2:
            raise case.error("write Piecewise((value, condition), ..., (value, otherwise))")
        is_last = case.args[1].kind == "name" and case.args[1].text in _OTHERWISE
        return case.like("tuple", *(self(arg, scope) for arg in case.args[: 1 if is_last else 2]))

    def _aggregate(self, node: Node, name: str, args: list[Node], scope: Scope) -> Node:
        if len(args) < 2:
            raise node.error(f"write {name}(expression, (variable, lower, upper))")
        *inner, last = args
        body = node.like("call", node.args[0], *inner) if inner[1:] else inner[0]
        limits, *condition = last.args if last.kind == "with" else (last,)
        variable, *domain = limits.args if limits.kind in ("tuple", "in") else (limits,)
        if name in ("Sum", "Product") and [part.kind for part in domain] == ["range"]:
            domain = domain[0].args
        if name == "Integral" and limits.kind == "in":
            domain = []
        if len(domain) > 2 or (name == "Integral" and (len(domain) != 2 or condition)):
            raise last.error(f"write {name}(expression, (variable, lower, upper))")
        if name in ("Sum", "Product") and not domain and not condition:
            raise last.error(f"write {name}(expression, (variable, lower, upper)), or (variable, set)")
        domain = [last.like("in", last.like("limits", *domain) if domain[1:] else domain[0])] if domain else []
        return self._binder(node, name, body, variable, [*domain, *(last.like("with", c) for c in condition)], scope)


def _occurrence(at: Node, variable: Variable) -> Occurrence:
    return Occurrence("name", (), variable.name, at.source, at.column, variable=variable)


def _names(nodes: Iterable[Node]) -> set[str]:
    return {part.text for node in nodes for part in node.walk() if isinstance(part, Occurrence)}
