"""What the places where variables stand say of them: which are whole, which belong to sets, and how many indices and
arguments each takes."""

from collections.abc import Iterable, Iterator

from ..terms.sorted_operations import TABULATED
from .scoping import AVERAGES, Occurrence, Variable
from .syntax import Node

Position = tuple[Variable, int]  # A sequence, and which of its indices.
_ARITHMETIC = ("add", "neg", "product", "over", "pow", "factorial")
_ALWAYS_WHOLE = ("floor", "ceiling", "ceil", "sign", "sgn", "rank", "dim", "card")


def head_of(node: Node) -> Variable | None:
    """The variable of which the node is an occurrence, a term or a value."""
    while node.kind in ("bracket", "call"):
        node = node.args[0]
    return node.variable if isinstance(node, Occurrence) else None


def _unrounded(node: Node) -> Iterator[Node]:
    """The parts that must be whole if the node is to be."""
    if head_of(node):
        yield node
    elif node.kind in _ARITHMETIC or (node.kind == "call" and node.args[0].text not in _ALWAYS_WHOLE):
        for arg in node.args:
            yield from _unrounded(arg)


def _conjuncts(node: Node) -> list[Node]:
    return [part for arg in node.args for part in _conjuncts(arg)] if node.kind == "and" else [node]


def _restrictions(binder: Node) -> Iterator[Node]:
    """The memberships that a binder's condition puts on its own variable."""
    facts = (fact for part in binder.args[2:] if part.kind == "with" for fact in _conjuncts(part.args[0]))
    return (fact for fact in facts if fact.kind == "in" and head_of(fact.args[0]) is head_of(binder.args[1]))


class Uses:
    def __init__(self, formulas: Iterable[Node], assumed: Iterable[Node], integers: Iterable[Variable]) -> None:
        """`assumed` are those of the formulas that are hypotheses."""
        self.whole = set(integers)  # For a sequence, a function or a set: its values or members are.
        self.summed: set[Variable] = set()  # Whole as well, until the set that one runs over turns out not to be.
        self.sets: dict[Variable, Variable] = {}  # Of each variable that is said to be a member of one.
        self.indices: dict[Variable, int] = {}
        self.arguments: dict[Variable, int] = {}
        self.set_indexed: set[Position] = set()
        self._positions: dict[Variable, set[Position]] = {}
        self._intervals: list[tuple[Variable, Node]] = []
        nodes = [node for formula in formulas for node in formula.walk()]
        self._assumed = {fact for formula in assumed for fact in _conjuncts(formula)}
        self._assumed |= {fact for node in nodes if node.kind == "binder" for fact in _restrictions(node)}
        for node in nodes:
            self._note_membership(node)
        inner = {node.args[0] for node in nodes if node.kind == "bracket"}
        for node in nodes:
            if node.kind == "bracket" and node not in inner:
                self._note_brackets(node)
            else:
                self._note(node)
        self._settle()

    def family(self, variable: Variable) -> Variable:
        """A set of functions shares its arguments with its members."""
        return self.sets.get(variable, variable)

    def count(self, *nodes: Node, values: bool = False) -> None:
        for part in (part for node in nodes for part in _unrounded(node)):
            if (variable := head_of(part)) and (values or part.kind == "name"):
                self.whole.add(variable)

    def _note_membership(self, node: Node) -> None:
        if node.kind == "binder" and node.args[2:] and node.args[2].kind == "in" and node.text != "Derivative":
            member, members = node.args[1], node.args[2].args[0]
        elif node.kind == "in" and node.args[1:]:
            member, members = node.args
        else:
            return
        variable, container = head_of(member), head_of(members)
        if members.kind == "range":
            self.count(*members.args)
            # Anywhere else, `x in 1..n` tests whether x is whole. And `2*x in 1..n` never says that it is.
            if member.kind == "name" and (node.kind == "binder" or node in self._assumed):
                self.count(member)
        elif variable and members.kind == "limits":
            self._intervals.append((variable, members))
        elif variable and container and container.is_a("set"):
            takes_its_sort = member.kind == "name" or (member.kind == "bracket" and not variable.declared.has_value)
            if takes_its_sort:
                self.sets.setdefault(variable, container)

    def _note(self, node: Node) -> None:
        head = head_of(node)
        if node.kind == "call" and head:
            if self.arguments.setdefault(self.family(head), len(node.args) - 1) != len(node.args) - 1:
                raise node.error(f"{head.name} is used with two different numbers of arguments")
        elif node.kind == "call" and node.args[0].text in ("singular", "eigenvalue", "Id", "Ones", "Zero"):
            self.count(*node.args[2:] if node.args[0].text.islower() else node.args[1:], values=True)
        elif node.kind == "call" and node.args[0].text in TABULATED:
            *sizes, formula = node.args[1:] or node.args
            self.count(*sizes, values=True)
            while formula.kind == "binder" and formula.text == "function":
                self.count(formula.args[1])
                formula = formula.args[0]
            if isinstance(formula, Occurrence) and formula.variable.is_a("sequence"):
                self.indices.setdefault(formula.variable, len(sizes))
        elif node.kind == "binder" and node.text in ("Sum", "Product", "sequence"):
            variable = head_of(node.args[1])
            if variable and variable not in self.sets:
                self.summed.add(variable)

    def _note_brackets(self, node: Node) -> None:
        groups: list[tuple[Node, ...]] = []
        while node.kind == "bracket":
            groups.insert(0, node.args[1:])
            node = node.args[0]
        if node.kind == "name" and node.text in AVERAGES and not isinstance(node, Occurrence):
            groups = groups[1:]  # An expectation's own brackets.
        sequence = node.variable if isinstance(node, Occurrence) else None
        if sequence and sequence.is_a("sequence", "filtration"):
            count = 1 if sequence.is_a("vector", "matrix") else len(groups)
            indices, groups = [index for group in groups[:count] for index in group], groups[count:]
            if self.indices.setdefault(sequence, len(indices)) != len(indices):
                raise node.error(f"{sequence.name} is used with two different numbers of indices")
            for i, index in enumerate(indices):
                if (variable := head_of(index)) and sequence.is_a("sequence"):
                    self._positions.setdefault(variable, set()).add((sequence, i))
                else:
                    self.count(index, values=True)
        self.count(*(index for group in groups for index in group), values=True)

    def _settle(self) -> None:
        """An index is whole unless it is a member of a set, or stands where such members do."""
        before = None
        while before != (len(self.whole), len(self.set_indexed)):
            before = len(self.whole), len(self.set_indexed)
            self.whole |= {self.sets[variable] for variable in self.whole & self.sets.keys()}
            for variable, positions in self._positions.items():
                if not self.is_whole(variable) and (variable in self.sets or positions & self.set_indexed):
                    self.set_indexed |= positions
        self.whole |= {v for v, at in self._positions.items() if v not in self.sets and not at & self.set_indexed}
        for variable, limits in self._intervals:
            if self.is_whole(variable):
                self.count(*limits.args)

    def is_whole(self, variable: Variable) -> bool:
        return any(
            v.is_a("integer") or ((v in self.whole or v in self.summed) and not v.is_a("real"))
            for v in {variable, self.family(variable)}
        )

    def is_index(self, variable: Variable) -> bool:
        return variable in self._positions
