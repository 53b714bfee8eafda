"""Sorting a step together with facts, where a fact that cannot be sorted costs only itself."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...errors import InputError
from ...formula.elaborator import Elaborator
from ...formula.reader import check_term
from ...formula.scoping import Variable
from ...formula.syntax import Node as Tree
from ...formula.uses import head_of
from ...terms.propositions import TRUE, almost_surely
from ...terms.sort import Sort
from ...terms.term import Term


class LenientElaborator(Elaborator):
    """An implication between random terms is read at each outcome."""

    def __init__(self, *args: Any, facts: int, faults: dict[int, str], settled: Mapping[str, Term]) -> None:
        """The last so many formulas are facts. One that fails says nothing, and `faults` gets its position.

        The `settled` symbols keep their sorts, but for the sizes.
        """
        super().__init__(*args)
        self._count, self._faults, self._settled = facts, faults, settled
        self._positions: dict[Tree, int] = {}
        self._first_given: dict[tuple[Variable, int], Variable | None] = {}

    def statements(self, formulas: Sequence[Tree], others: Sequence[Tree] = ()) -> list[Term]:
        self._positions = {node: k for k, node in enumerate(formulas[len(formulas) - self._count :])}
        return super().statements(formulas, others)

    def sort(self, variable: Variable) -> Sort:
        own = self._uses.family(variable) if variable.binder else variable
        if own.binder or own.name not in self._settled:
            return super().sort(variable)
        sort = self._with_one_size(self._settled[own.name].sort)
        while own is not variable and sort.kind in ("sequence", "set"):
            is_member, sort = sort.kind == "set", sort.inner.randomised(False)
            own = variable if is_member else own
        return sort

    def _with_one_size(self, sort: Sort) -> Sort:
        if not (sort.size or sort.of):
            return sort
        of, argument = (part and self._with_one_size(part) for part in (sort.of, sort.argument))
        return replace(sort, size=(self._shared,) * len(sort.size), of=of, argument=argument)

    def _statement(self, node: Tree) -> Term:
        position = self._positions.get(node, -1)
        self._faults.pop(position, None)
        try:
            term = self.term(node)
            return almost_surely(check_term(term)) if term.sort.kind == "truth" else super()._statement(node)
        except InputError as error:
            if position < 0:
                raise
            self._faults[position] = error.cause
            return TRUE

    def _learn(self, function: Tree, position: int, argument: Tree, sort: Sort, is_sure: bool) -> None:
        """The sort of a function, or of a set of them, is still being learnt when it is first passed to another."""
        if (head := head_of(function)) and sort.kind in ("function", "set"):
            key = self._uses.family(head), position
            is_first = self._first_given.setdefault(key, head_of(argument)) is head_of(argument)
            if (
                is_first
                and key in self._takes
                and self._takes[key][0].kind == sort.kind
                and self._takes[key][0] != sort.shape
            ):
                del self._takes[key]
        super()._learn(function, position, argument, sort, is_sure)
