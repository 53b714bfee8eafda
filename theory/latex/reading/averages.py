"""What an expectation or a probability averages over, and what it holds fixed."""

from dataclasses import replace

from ...errors import InputError
from ...formula.syntax import Node as Tree
from ..syntax.nodes import Node, Row, has_relation, latex, letters, sides, split, walk
from .given_the_past import PAST
from .names import family, identity
from .reader_state import Reader
from .values import bound_in, free_names, made, named

_AVERAGED = "an average over "
_ITERATES = frozenset({"sequence", "vector"})
_SIGNS = ("sigma", "epsilon", "varepsilon")


def average(reader: Reader, name: str, node: Node, bodies: list[Tree], conditions: list[Row]) -> Tree:
    if (
        name in reader.symbols
        or name in reader.lexicon.declared
        or name in reader.bound
        or node.sup
        or node.primes
        or "\\hat" in node.marks
    ):
        raise InputError(f"{latex((node,))} is not read beside a letter {name}, or with these marks")
    given = [tree for row in conditions for tree in _conditions(reader, row)]
    try:
        given += _held_fixed(reader, node, bodies)
    except InputError as error:
        reader.guess(error.cause, f"{latex((node,))} is read as an average given something unknown")
        given.append(reader.unknown((node,), why=error.cause).tree)
    return made("bracket", named(name), *bodies, *([made("given", *given)] if given else []))


def _conditions(reader: Reader, row: Row) -> list[Tree]:
    if any(node.is_sign("\\dots") for node in row) and not has_relation(row):
        return [reader.unknown(row).tree]  # One variable can carry all that a list of them tells.
    found: list[Tree] = []
    for part in split(row, ","):
        if has_relation(part):
            found.append(reader.statement(part))
            continue
        if (
            len(part) == 1
            and "\\mathcal" in part[0].marks
            and not reader.usage.role(reader.lexicon.as_declared(part[0]))
        ):
            found.append(_undeclared_algebra(reader, part[0]))
            continue
        tree = reader.term(part).tree
        names = {*free_names(tree.args[0] if tree.kind == "bracket" else tree)} & reader.symbols.keys()
        reader.averaged |= {name for name in names if not reader.symbols[name].words & {"event", "filtration"}}
        found.append(tree)
    return found


def _undeclared_algebra(reader: Reader, node: Node) -> Tree:
    if reader.guessing and len(split(node.sub, ",")) == 1 and node.sub and not node.sup:
        return made("bracket", reader.symbol(f"{family(node)}_past", "real", "filtration"), reader.real(node.sub))
    return reader.unknown((node,), why=f"no filtration {family(node)} is declared").tree


def _subjects(script: Row) -> list[Node]:
    """The letters that `x, y \\sim D`, `(x, y)` or `\\{z_i\\}` names."""
    found: list[Node] = []
    for row in (sides(part)[0] for part in split(script, ",")):
        if len(row) == 1:
            found += _subjects(row[0].inside) if row[0].kind == "bracket" else row if row[0].is_name else ()
    return found


def _time_of_a_draw(subjects: list[Node], bodies: list[Tree]) -> Row:
    """The `k` of `E_{z_k}`. An average over one of many signs, or round another average, may hold later draws fixed."""
    if len(subjects) != 1 or subjects[0].stem in _SIGNS or letters(subjects[0].sub) not in ({"k"}, {"t"}):
        return ()
    return () if any(part.kind == "given" for body in bodies for part in body.walk()) else subjects[0].sub


def _held_fixed(reader: Reader, node: Node, bodies: list[Tree]) -> list[Tree]:
    """What a subscript leaves out of the average: the past, or the random symbols that it does not name."""
    lexicon, script, subjects = reader.lexicon, node.sub, _subjects(node.sub)
    own = {identity(replace(letter, sub=(), sup=())) for letter in subjects}
    inside = {name for body in bodies for name in free_names(body)}
    averaged = {name for name in inside if name in own or name.rpartition("_")[0] in own}
    is_time = script and not has_relation(script) and letters(script) <= {*"ijknst"} and not averaged & _random(reader)
    filtrations = [name for name in lexicon.declared if lexicon.is_declared(name, "filtration")]
    if reader.guessing and (time := _time_of_a_draw(subjects, bodies)):
        reader.guesses[f"{latex((node,))} is read as an average given all that came before that draw"] = ""
        iterates = {name for name in inside & reader.symbols.keys() if reader.symbols[name].words >= _ITERATES}
        reader.averaged |= averaged | iterates  # Those depend on earlier draws, or on this one.
        return [made("bracket", reader.symbol(PAST.name, "real", "filtration"), reader.real(time))]
    if is_time:
        if len(filtrations) == 1 and len(split(script, ",")) == 1:
            return [made("bracket", reader.symbol(filtrations[0], "real"), reader.real(script))]
        if reader.guessing and len(split(script, ",")) == 1:
            return [made("bracket", reader.symbol(PAST.name, "real", "filtration"), reader.real(script))]
        return [reader.unknown((node,), why="no filtration is declared").tree]
    indices = frozenset[str]().union(*(letters(letter.sub + letter.sup) for letter in subjects))
    if (letters(script) - indices) & {name.split("_")[0] for name in reader.bound}:
        raise InputError(f"the law of {latex((node,))} changes with a bound variable")
    if not averaged:
        if script and len(reader.averages) > 1:
            raise InputError("the step has several kinds of average; declare what is random")
        return []
    subject, _, law = latex(script).partition("\\sim")
    has_two_laws = law and sum(text.startswith(subject + "\\sim") for text in reader.averages) > 1
    is_listed = any(part.is_sign("\\dots") for part in walk(script))
    is_one_term = not is_listed and bool(
        indices & (reader.free_letters | reader.bound.keys()) or (subjects[0].sub and not indices)
    )
    if has_two_laws or (is_one_term and not _has_one_term(bodies, averaged)):
        raise InputError(f"{latex((node,))} averages in a way that is outside the language")
    if law and not all(lexicon.is_declared(name, "random") for name in averaged):
        reader.doubts["law"] = f"the law in {latex((node,))} was not read"
    reader.averaged |= averaged
    if reader.guessing:  # So that an earlier average holds these fixed, as a later one does.
        lexicon.learn((f"{_AVERAGED}{name}" for name in averaged), "real")
    others = sorted((_unaveraged(bodies) & _random(reader)) - averaged)
    if any(letters(script) & equation for equation in reader.equations if {n.split("_")[0] for n in others} & equation):
        raise InputError(f"a hypothesis ties other random symbols to those of {latex((node,))}")
    if others and not lexicon.states_independence:
        reader.doubts["fixed"] = f"{latex((node,))} may take {others[0]} to be independent; state that"
        if len(reader.averages) == 1:
            reader.ambiguity = f"whether {latex((node,))} holds {others[0]} fixed is unclear; state what is independent"
            return [] if reader.takes_second_reading and not reader.guessing else [*map(named, others)]
    return [*map(named, others)]


def _has_one_term(bodies: list[Tree], names: set[str]) -> bool:
    """Of each of these, if it is a sequence. Then an average over that term is one over all of them."""
    nodes = [node for body in bodies for node in body.walk()]
    terms = {
        " ".join(part.text for part in node.walk())
        for node in nodes
        if node.kind == "bracket" and node.args[0].text in names
    }
    return not terms or (len(terms) <= len(names) and not any(map(bound_in, nodes)))


def _random(reader: Reader) -> set[str]:
    learnt = {slot.removeprefix(_AVERAGED) for slot in reader.lexicon.kinds if slot.startswith(_AVERAGED)}
    return (
        learnt | reader.averaged | {name for name, sort in reader.symbols.items() if sort.words & {"random", "event"}}
    )


def _unaveraged(bodies: list[Tree] | tuple[Tree, ...]) -> set[str]:
    found: set[str] = set()
    for tree in bodies:
        is_average = tree.kind == "bracket" and tree.args[0].text in ("E", "P", "Var", "Cov")
        parts = tuple(arg for arg in tree.args if arg.kind == "given") if is_average else tree.args
        found |= _unaveraged(parts) | ({tree.text} if tree.kind == "name" else set())
    return found


def subscripts(rows: list[Row]) -> set[str]:
    """Of the expectations and probabilities in the rows. One with none gives the empty text."""
    nodes = (node for row in rows for node in walk(row))
    marked = (
        node
        for node in nodes
        if node.is_sign("\\Pr") or (node.text in ("E", "P") and (node.marks or node.kind == "word"))
    )
    return {latex(node.sub) for node in marked}
