"""What stands under a sum, an extremum or a quantifier: its variables, their ranges and their conditions."""

from dataclasses import dataclass, field, replace

from ...errors import InputError
from ...formula.syntax import Node as Tree
from ..syntax.nodes import ANYTHING, Node, Row, has_relation, latex, letters, sides, split, walk
from .conditions import Conditions
from .lexicon import kind_of
from .names import identity
from .reach import UNIT, bound_letters, is_pair, is_variable
from .reader_state import Bound, Reader
from .values import Value, compared, free_names, named, number

_INDEX_LETTERS = frozenset({*"ijklmnst", "ell", "tau"})
_INFINITY: Row = (Node("sign", "\\infty"),)


@dataclass
class Range:
    """One variable, with its limits, its set or its listed values; or none of these."""

    letter: Node
    limits: tuple[Row, Row] | None = None
    is_open_ended: bool = False  # As `j > 1` is, which may end where the terms do.
    members: Row = ()
    listed: list[Row] = field(default_factory=list)


def ranges(reader: Reader, node: Node, is_discrete: bool) -> tuple[list[Range], list[Row]]:
    """The variables of an operator, outermost first, and the conditions on them."""
    script = node.sub
    if len(script) == 1 and script[0].text == "\\substack":
        script = script[0].inside
    head, *rest = split(script, [":", "|", "\\mid"])
    conditions = [part for row in rest for part in split(row, ",")]
    pieces, found, waiting = split(head, ","), list[Range](), list[Node]()
    if any(part.is_sign("\\dots") for part in head):
        listed = Conditions()
        listed.add(head)
        pieces, is_discrete = listed.comparisons if not listed.unread else [()], True
    for piece in pieces:
        if is_variable(piece):
            waiting += piece
        elif not has_relation(piece):
            raise InputError(f"the range {latex(script)} is not read")
        elif own := _ranged(reader, piece, node.sup, waiting, is_discrete, found):
            found, waiting = found + own, []
        else:
            taken = {identity(variable.letter) for variable in found} | {*map(identity, waiting)}
            subjects, limits = (*waiting, *_subjects(reader, piece, taken, is_discrete)), (UNIT, node.sup)
            is_from_one = bool(node.sup) and any(part.is_sign("\\ne") for part in piece)
            found += [Range(letter, limits if is_from_one else None) for letter in subjects]
            waiting = []
            conditions.append(piece)
    found += [Range(letter, (UNIT, node.sup) if node.sup else None) for letter in waiting]
    if not found or (node.sup and not any(variable.limits and variable.limits[1] == node.sup for variable in found)):
        raise InputError(f"the range of {latex((node,))} is not read")
    return found, conditions


def odd_ranges(reader: Reader, node: Node, body: Row) -> tuple[list[Range], list[Row]] | None:
    """For a range that is missing or is not read: the likely variables, under a condition that is unknown."""
    if node.sub:
        written = [part for part in _outside_scripts(sides(split(node.sub, [":", "|"])[0])[0]) if part.kind == "letter"]
        if any(part.sub for part in written) or not node.is_sign("\\sum", "\\prod", "\\sup", "\\inf", "\\max", "\\min"):
            return None
    else:
        scripts = (part for own in walk(body) for part in walk(own.sub + own.sup) if own.kind != "sign")
        taken = reader.bound.keys() | bound_letters(body)
        written = [part for part in scripts if part.kind == "letter" and part.stem in {*"ijkt"} - taken][:1]
    found = {identity(part): part.without_sup for part in written if part.stem in letters(body)}
    if not found or (node.sup and not node.sub):
        return None
    reader.guesses[f"{latex((node,))} is read as over {', '.join(found)}, in a range that is not known"] = ""
    within = (Node("command", "\\substack", (node.sub, node.sup)), Node("sign", ">"), Node("number", "0"))
    return [Range(letter) for letter in found.values()], [within] if node.sub else []


def _ranged(
    reader: Reader, piece: Row, upper: Row, waiting: list[Node], is_discrete: bool, earlier: list[Range]
) -> list[Range]:
    signs, parts = [node.text for node in piece if node.is_relation], sides(piece)
    taken = {identity(variable.letter) for variable in earlier}
    if len(signs) == 1 and is_variable(parts[0]) and identity(parts[0][0]) not in taken:
        subjects, other = [*waiting, parts[0][0]], parts[1]
        if signs == ["="] and upper:
            return [Range(letter, (other, upper)) for letter in subjects]
        if signs == ["\\in"]:
            return [_in_a_set(letter, other) for letter in subjects]
        is_single = not is_pair(parts) or _is_known(reader, other[0])
        if signs[0] in ("\\le", "<") and is_discrete and not upper and is_single and _has_whole_form(other):
            last = other if signs[0] == "\\le" else (*other, Node("sign", "-"), *UNIT)
            return [Range(letter, (_first_index(reader, letter), last)) for letter in subjects]
        if signs[0] in ("\\ge", ">") and is_discrete and not upper and _is_fixed(reader, other):
            lower = other if signs[0] == "\\ge" else (*other, Node("sign", "+"), *UNIT)
            return [Range(letter, (lower, _INFINITY), is_open_ended=True) for letter in subjects]
    inner = parts[1:-1]
    if not inner or waiting or not set(signs) <= {"\\le", "<"} or not all(map(is_variable, inner)):
        return []
    is_whole = is_discrete or all(part[0].stem in _INDEX_LETTERS - {"t", "s", "tau"} for part in inner)
    if any(identity(part[0]) in taken for part in inner) or not (is_whole and _has_whole_form(parts[0] + parts[-1])):
        return []
    last = (*parts[-1], Node("sign", "-"), *UNIT) if signs[-1] == "<" else parts[-1]
    lowers = (
        row if sign == "\\le" else (*row, Node("sign", "+"), *UNIT) for row, sign in zip(parts, signs, strict=False)
    )
    return [Range(part[0], (lower, last)) for part, lower in zip(inner, lowers, strict=False)]


def _first_index(reader: Reader, letter: Node) -> Row:
    """Of a range such as `s < t`. It is 1, unless the step also counts from 0."""
    if reader.guessing and letter.stem in reader.lexicon.may_be_zero:
        reader.guesses[f"the range of {letter.stem} may start at 0 or at 1, and is read as from an unknown index"] = ""
        first = (Node("letter", "first"),)
        reader.implied += [compared(reader.real(first), ">=", number(0)), compared(reader.real(first), "<=", number(1))]
        return first
    written = (latex(lower) for limits in reader.limits.values() for lower, _ in limits)
    if "0" in written or any(domain and domain[0].value == 0 for domain in reader.lexicon.ranges.values()):
        reader.ambiguity = "whether a range starts at 0 or at 1 is unclear; write both its ends"
        return (Node("number", "0"),) if reader.takes_second_reading and not reader.guessing else UNIT
    return UNIT


def _has_whole_form(row: Row) -> bool:
    return not any(node.is_sign("/") or node.kind == "command" or "." in node.text for node in row)


def _is_fixed(reader: Reader, row: Row) -> bool:
    """`\\sum_{i \\ge j}` may run over both."""
    return (
        _has_whole_form(row)
        and not letters(row) & _INDEX_LETTERS - reader.free_letters - reader.bound.keys()
        and not letters(row) & reader.bound.keys()
    )


def _in_a_set(letter: Node, row: Row) -> Range:
    node = row[0] if len(row) == 1 else Node("sign", "")
    items = split(node.inside, ",") if node.kind == "bracket" and not node.has_scripts else []
    if (
        node.is_bracket("\\{")
        and items
        and not any(part.is_sign("\\dots", ":", "|") or part.is_relation for part in node.inside)
    ):
        return Range(letter, listed=items)
    known = Conditions()
    known.add((letter, Node("sign", "\\in"), *row))
    if known.integers and len(known.comparisons) == 1:
        parts = sides(known.comparisons[0])
        lower, upper = (parts[1], _INFINITY) if parts[0] == (letter,) else (parts[0], (*parts, _INFINITY)[2])
        return Range(letter, (lower, upper))
    return Range(letter, members=row)


def _subjects(reader: Reader, piece: Row, taken: set[str], is_discrete: bool) -> list[Node]:
    """The variables that a condition brings in, as `u` in `\\|u - x\\| \\le r`, and `i, j` in `i < j`."""
    parts = [side for side in sides(piece) if letters(side)]
    first = parts[1] if len(parts) == 3 else parts[0] if parts else ()
    nodes = {identity(node): node.without_sup for node in _outside_scripts(first) if node.kind == "letter"}
    if taken & {identity(node) for node in walk(piece) if node.is_name}:
        return []
    if len(nodes) > 1:
        nodes = {name: node for name, node in nodes.items() if not _is_known(reader, node)}
    if len(nodes) > 1:
        nodes = {name: node for name, node in nodes.items() if name not in reader.lexicon.declared}
    if len(nodes) != 1:
        raise InputError(f"which letter of {latex(piece)} is the variable is unclear; write it before a colon")
    is_second = is_discrete and is_pair(parts) and not _is_known(reader, parts[1][0])
    return [*nodes.values(), *(parts[1] if is_second else ())]


def _outside_scripts(row: Row) -> list[Node]:
    return [part for node in row for part in (node, *(inner for own in node.rows for inner in _outside_scripts(own)))]


def _is_known(reader: Reader, node: Node) -> bool:
    is_function = reader.usage.is_function(node) or reader.usage.role(node) == "matrix"
    return (
        is_function
        or identity(node) in reader.bound
        or identity(node) in reader.lexicon.stated
        or node.stem in reader.free_letters
        or bool(node.sub)
    )


def bound_variable(reader: Reader, letter: Node, of: Tree | None = None, is_index: bool = False) -> tuple[Tree, Bound]:
    """As its binder names it, and as the body sees it. It takes its sort from the set `of`, or from its own uses."""
    lexicon, name = reader.lexicon, identity(letter)
    if name in reader.lets and not reader.guessing:
        raise InputError(f"{name} is a bound variable here, so `let` cannot define it")
    sizes = {size for declared in lexicon.declared.values() for size in declared.sizes}
    own = (
        f"{name}_"
        if lexicon.is_sequence(name) or name in sizes or (reader.guessing and name in reader.definitions)
        else name
    )
    container = lexicon.declared.get(of.text) if of else None
    if is_index:
        return named(own, *(["integer"] if name in lexicon.declared else [])), Bound(Value(named(own)), True)
    if container:
        words = container.words - {"set"}
        return named(own, *_in_order(words)), Bound(Value(named(own), kind_of(container, True)), not words, words)
    if reader.usage.is_function(letter):
        return named(own, "function"), Bound(Value(named(own)), words=frozenset({"function"}))
    meaning = lexicon.meaning(letter, name, name)
    words = frozenset({meaning.kind} & {"vector", "matrix"})
    is_index = not words and (
        bool(of) or name in _INDEX_LETTERS - {"t", "s", "tau"} or lexicon.is_declared(name, "integer")
    )
    value = Value(named(own), meaning.kind, (name,) if meaning.is_open else ())
    is_real = reader.guessing and not (words or is_index or of)  # Whatever the text has said of a free one.
    return named(own, *(["real"] if is_real else words)), Bound(value, is_index, words)


def _in_order(words: frozenset[str]) -> list[str]:
    return [word for word in ("function", "vector", "matrix", "integer") if word in words]


def domain_of(reader: Reader, variable: Range) -> tuple[Tree, Bound, list[Tree], list[Row]]:
    """The variable, how the body sees it, its limits or its set, and any condition that its set comes to."""
    if variable.limits:
        tree, bound = bound_variable(reader, variable.letter, is_index=True)
        return tree, bound, [*map(reader.real, variable.limits)], []
    if not variable.members:
        tree, bound = bound_variable(reader, variable.letter)
        return tree, bound, [], []
    known, row = Conditions(), (variable.letter, Node("sign", "\\in"), *variable.members)
    known.add(row)
    if not known.memberships and not known.unread:
        for declared in known.declared.values():
            if kind_of(declared) != "real":
                reader.lexicon.learn([identity(variable.letter)], kind_of(declared))
        tree, bound = bound_variable(reader, variable.letter, is_index=bool(known.integers))
        if not known.integers and bound.value.kind == "real":
            bound = replace(bound, is_index=False, words=frozenset({"real"}))
            tree = named(tree.text, "real") if reader.guessing else tree
        return named(tree.text, "integer") if known.integers else tree, bound, [], known.comparisons
    members = set_named(reader, variable.members)
    tree, bound = bound_variable(reader, variable.letter, members)
    head = members.args[0].text if members.kind == "bracket" else members.text
    if head not in reader.lexicon.declared:
        set_of(reader, head, bound.words)
    return tree, bound, [members], []


def set_of(reader: Reader, name: str, words: frozenset[str]) -> None:
    """Gives a set that is not declared the sort of what is said to be in it."""
    if reader.members.setdefault(name, words) != words:
        raise InputError(f"the members of {name} are of two sorts; declare it")
    reader.symbol(name, "set", *words)


def set_named(reader: Reader, row: Row) -> Tree:
    is_plain = len(row) == 1 and row[0].is_name and "\\mathbb" not in row[0].marks and latex(row[0].sup) in ("", "*")
    if not row or (
        not is_plain and reader.letters_of(row) & {ANYTHING, *(name.split("_")[0] for name in reader.bound)}
    ):
        raise InputError(f"the set {latex(row)} is outside the language")
    members = (reader.as_kind(reader.term(row), "set", row) if is_plain else reader.unknown(row, "set")).tree
    if members.kind == "call":
        raise InputError(f"the set {latex(row)} is outside the language")
    if members.kind == "name" and members.text not in reader.lexicon.declared:
        reader.doubts[members.text] = f"what the set {latex(row)} holds was not read"
    return members


def check_untied(reader: Reader, body: Value, variable: str) -> None:
    stem = variable.split("_")[0]
    tied = set[str]().union(*(equation for equation in reader.equations if stem in equation)) - {stem}
    heads = {tree.args[0].text for tree in body.tree.walk() if tree.kind in ("call", "bracket")}
    for name in sorted({*free_names(body.tree)} - heads - reader.bound.keys() - reader.unknowns.keys()):
        if name.split("_")[0] in tied and name in reader.equated:
            raise InputError(f"a hypothesis ties {name} to the bound variable {variable}; define it with `let`")
