"""Operators that bind a variable and have no visible end: sums, products, extrema and limits."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ...errors import InputError
from ...formula.syntax import Node as Tree
from ..syntax.nodes import Node, Row, TooDeepError, latex, letters, split, walk
from ..syntax.symbols import BIG_OPERATORS, EXTREMA, LIMITS
from .names import identity
from .ranges import Range, check_untied, domain_of, odd_ranges, ranges
from .reach import SIGNS, bound_letters, loose_letters, summands
from .reader_state import Bound, Reader
from .sizes import IMPLICIT_SIZE
from .usage import argument_after
from .values import Factor, Value, called, compared, free_names, made, named, number

_WHICH_SUMMANDS = "how far the sum reaches is unclear; put brackets round its body, or round the sum"
LAST = "last_"  # Before an index, for the end of its range where none is stated.
_NAMES = {"\\sum": "Sum", "\\prod": "Product", "\\max": "Max", "\\sup": "Max", "\\min": "Min", "\\inf": "Min"}
_USUAL_ENDS = {"t": "T", "i": "n"}
_UNBOUNDED = {"Max": "Sup", "Min": "Inf"}
_FINITE = {"Sum": "add", "Product": "product"}


def reaching(reader: Reader, parts: list[Row]) -> list[Row]:
    """The summands of a row. One that uses the variable of an earlier operator has been joined to it."""
    kept: list[Row] = []
    for part in parts:
        first, *later = summands(part, merge=False)
        variables = bound_letters(first)
        is_formula = not any(node.sub or node.rows for node in part if not node.is_sign(*BIG_OPERATORS))
        is_repeated = any(first[-len(row) + 1 :] == row[1:] for row in later)
        is_series = any(node.is_sign("\\sum", "\\prod") for node in first)
        is_in_a_range = any(
            node.is_sign(*BIG_OPERATORS) and variables & letters(node.sub) - bound_letters((node,))
            for row in later
            for node in row
        )
        if later and (is_repeated or is_in_a_range or variables & reader.free_letters or (is_formula and is_series)):
            cause = f"in {latex(part)} a bound variable occurs after a + or -; put the operator's body in brackets"
            reader.guess(cause, f"in {latex(part)} the operator reaches as far as its variable does")
        if kept and _may_be_summed(kept[-1], part):
            reader.ambiguity = _WHICH_SUMMANDS
            is_regret = reader.guessing and len(kept[-1]) == 3  # After 1/T both readings are one.
            if is_regret:
                reader.guesses[f"the sum in {latex(kept[-1] + part)} is read as over both terms"] = ""
            if is_regret or (reader.takes_second_reading and not reader.guessing):
                kept[-1] += part
                continue
        kept.append(part)
    return kept


def _may_be_summed(before: Row, part: Row) -> bool:
    """As in `\\sum_t f(x_t) - f(u)`, which often stands for a regret."""
    is_like = (
        len(part) in (2, 3)
        and len(before) > 2
        and part[0].is_sign("-")
        and part[1].is_name
        and part[1].stem == before[-2].stem
    )
    return is_like and latex(before[-3:]).startswith("\\sum") and any(node.is_bracket("(") for node in before[-1:])


def read(reader: Reader, row: Row, i: int) -> Factor | None:
    node = row[i]
    if not node.is_sign("\\sum", "\\prod", *EXTREMA, *LIMITS):
        return None
    if i + 1 == len(row):
        raise InputError(f"{latex(row[i:])} lacks an operand")
    end = _end(row, i, reader.guessing)
    body = row[i + 1 : end]
    if node.text in LIMITS:
        return reader.unknown_like(row[i:], row[i + 1 :]), len(row)
    try:
        return _operator(reader, node, body), end
    except TooDeepError:
        raise
    except InputError as error:
        reader.may_pass_over(error)
        if node.text == "\\prod" and error.cause.startswith("the reach"):
            raise
        end = end if reader.guessing else len(row)
        unread = partial(reader.unknown_like, row[i:end], row[i + 1 : end], error.cause)
    # What has a maximum is a number.
    return reader.or_unknown(unread, row[i:end]) if node.text in EXTREMA else unread(), end


def _end(row: Row, i: int, guessing: bool) -> int:
    """A product or an extremum stops at a later operator that has no use for its variable."""
    own = bound_letters(row[i : i + 1])
    if guessing and row[i].is_sign("\\prod"):  # It stops after the last factor that has its variable.
        last = max((k for k in range(i + 1, len(row)) if own & letters(row[k : k + 1])), default=len(row) - 1)
        return last + 2 if row[last].is_name and argument_after(row, last) else last + 1
    for k in range(i + 2, len(row)) if not row[i].is_sign("\\sum") else ():
        if row[k].is_sign(*SIGNS):
            break
        if row[k].is_sign(*BIG_OPERATORS) and own & loose_letters(row[i + 1 : k]) and not own & loose_letters(row[k:]):
            return k - row[k - 1].is_sign("\\cdot", "/")
    return len(row)


def _operator(reader: Reader, node: Node, body: Row) -> Value:
    name = _NAMES[node.text]
    if not node.sub and name in _UNBOUNDED and len(body) == 1 and body[0].is_bracket("\\{") and not body[0].has_scripts:
        parts = split(body[0].inside, [":", "|"])  # As in sup {f(x) : x in C}.
        if len(parts) == 2:
            node, body = replace(node, sub=parts[1]), parts[0]
    indices = frozenset[str]().union(*(letters(part.sub) for part in walk(body) if part.is_name)) & {*"ijkst"}
    if (
        reader.guessing
        and latex(node.sub) in ("s>0", "t>0")
        and not reader.lexicon.is_declared(node.sub[0].stem, "integer")
    ):
        indices = frozenset[str]()  # A count would start with \ge.
    try:
        variables, conditions = ranges(reader, node, name in _FINITE or bool(indices & bound_letters((node,))))
    except InputError:
        if not reader.guessing or not (odd := odd_ranges(reader, node, body)):
            raise
        variables, conditions = odd
    own = {variable.letter.stem for variable in variables}
    if name == "Product" and len(body) > 1 and not own & letters(body[-1:]) and not body[-1].is_sign("!"):
        cause = f"the reach of the product in {latex((node, *body))} is unclear; put its body in brackets"
        reader.guess(cause, f"the product is read as over {latex(body)}")

    def value() -> Value:
        found = reader.term(body)
        return found if name == "Sum" else Value(reader.as_kind(found, "real", body).tree)

    return over(reader, name, variables, conditions, value)


def over(reader: Reader, name: str, variables: list[Range], conditions: list[Row], body: Callable[[], Value]) -> Value:
    """An aggregate, or a quantifier `forall` or `exists`, of the first variable round those of the rest."""
    if not variables:
        return body()
    variable, rest = variables[0], variables[1:]
    letter = identity(variable.letter)
    if variable.listed:
        return _listed(reader, name, variables, conditions, body)
    tree, bound, domain, own = domain_of(reader, variable)
    if name in _FINITE and not domain:  # In a sum over j != i, j runs where i does.
        near = (
            reader.bound[other].domain for row in conditions for other in sorted(letters(row) & reader.bound.keys())
        )
        bound, domain = replace(bound, is_index=True), [*next(near, ())]
        tree = named(tree.text) if reader.guessing and bound.value.kind == "real" else tree
    bound = replace(bound, domain=tuple(domain))
    entries, terms = reader.entry_indices, reader.sequence_indices
    reader.entry_indices, reader.sequence_indices = set(), set()
    try:
        with reader.binding({letter: bound}):
            value = over(reader, name, rest, conditions, body)
            restrictions = [reader.statement(row) for row in (*own, *(() if rest else conditions))]
        is_entry, is_term = letter in reader.entry_indices, letter in reader.sequence_indices
    finally:
        reader.entry_indices, reader.sequence_indices = entries | reader.entry_indices, terms | reader.sequence_indices
    check_untied(reader, value, tree.text)
    if variable.is_open_ended and is_entry:
        domain[1] = _unstated(reader, letter, is_entry, is_term)[1]
    elif variable.is_open_ended and is_term and (any(reader.lexicon.ranges.values()) or reader.limits):
        reader.doubts[letter] = f"the range of {letter} was read as infinite; state its end"
    if not domain and is_term and name in _UNBOUNDED and len(own_limits := reader.limits.get(letter, ())) == 1:
        domain = [reader.real(row) for limits in own_limits for row in limits]
    if not domain and (is_entry or is_term or name in _FINITE):
        domain = _unstated(reader, letter, is_entry, is_term)
    sizes = {size for declared in reader.symbols.values() for size in declared.sizes}
    is_unstated = (
        len(domain) == 2
        and domain[1].kind == "name"
        and domain[1].text not in reader.lexicon.stated | sizes
        and not domain[1].text.startswith((IMPLICIT_SIZE, LAST))
    )
    if (
        name in _UNBOUNDED
        and is_unstated
        and domain[0].value is not None
        and domain[1].text not in (*reader.bound, "oo")
    ):
        reader.implied.append(compared(domain[1], ">=", domain[0]))  # Nobody takes a maximum over nothing.
    if (is_entry or is_term) and [word.text for word in tree.args] == ["real"]:
        tree = named(tree.text)
    is_counted = variable.limits or name in ("forall", "exists") or (name == "Sum" and variable.members)
    if not is_counted and tree.text not in {*free_names(value.tree)}:
        raise InputError(f"the body does not show how it depends on {letter}")
    return value.like(_binder(name, value.tree, tree, domain, restrictions))


def _binder(name: str, body: Tree, variable: Tree, domain: list[Tree], restrictions: list[Tree]) -> Tree:
    if name in ("forall", "exists"):
        members = [made("in", made("range", *domain) if domain[1:] else domain[0])] if domain else []
        condition = [made("with", made("and", *restrictions))] if restrictions else []
        return made("binder", body, variable, *members, *condition, text=name)
    is_finite = len(domain) == 2 and domain[1].text != "oo"
    if name in _UNBOUNDED and len(domain) == 2:
        variable = named(variable.text, "integer")
    limits = made("tuple", variable, *domain) if domain else variable
    limits = made("with", limits, made("and", *restrictions)) if restrictions else limits
    return called(name if is_finite else _UNBOUNDED.get(name, name), body, limits)


def _unstated(reader: Reader, letter: str, is_entry: bool, is_term: bool) -> list[Tree]:
    """The range of an index that has none on the page: all the entries, what the comments say, or 1 to anything."""
    if is_entry:
        return [number(1), reader.symbol(IMPLICIT_SIZE + str(len(reader.symbols)), "real", "integer")]
    if domain := reader.lexicon.ranges.get(letter):
        return [*domain]
    if reader.guessing and len(own := reader.limits.get(letter, ())) == 1:
        reader.guesses[f"{letter} is read as running where it does in the other sums"] = ""
        return [reader.real(row) for limits in own for row in limits]
    if reader.guessing and is_term and (end := _USUAL_ENDS.get(letter, "")) in reader.free_letters:
        reader.guesses[f"{letter} is read as running from 1 to {end}"] = ""
        return [number(1), reader.real((Node("letter", end),))]
    if not is_term:
        reader.guess(f"the range of {letter} is not stated", f"{letter} is read as running over some finite set")
        return [reader.symbol(f"values_of_{letter}", "set")]
    last = reader.symbol(LAST + letter, "real", "integer")
    reader.implied.append(compared(last, ">=", number(1)))
    return [number(1), last]


def _listed(
    reader: Reader, name: str, variables: list[Range], conditions: list[Row], body: Callable[[], Value]
) -> Value:
    if conditions or (name in _FINITE and not all(latex(row).lstrip("+-").isdigit() for row in variables[0].listed)):
        raise InputError("a listed set is read only without a condition, and under a sum only with distinct numbers")
    values: list[Value] = []
    for row in dict.fromkeys(variables[0].listed):
        item = Bound(reader.term(row), latex(row).lstrip("+-").isdigit())
        with reader.binding({identity(variables[0].letter): item}):
            values.append(over(reader, name, variables[1:], [], body))
    trees = [value.tree for value in values]
    joined = {**_FINITE, "forall": "and", "exists": "or"}.get(name)
    return values[0].like(made(joined, *trees) if joined else called(name.lower(), *trees))
