"""A letter with its scripts: a symbol, a term of a sequence, or an entry of a vector or matrix."""

import re
from dataclasses import replace

from ...errors import InputError
from ...formula.syntax import Node as Tree
from ..syntax.nodes import Node, Row, has_label, latex, letters, split
from .indices import ENTRY_INDICES, are_indices, entry, indices_in, is_another_thing, read_index, with_indices_apart
from .lexicon import TERMS, VALUES, LearntError, Meaning
from .names import family, identity, is_star, plain_name
from .reader_state import Reader
from .values import NotScalarError, Value, called, made, named, number

_TRANSPOSES = ("\\top", "\\mathrm{T}")
_KEEP = Node("sign", "")
_LABELS = {"+": "plus", "-": "minus", "\\dagger": "dagger", "\\perp": "perp"}


def is_transpose(script: Row) -> bool:
    return latex(script) in _TRANSPOSES


def read_letter(reader: Reader, node: Node, is_called: bool = False) -> tuple[Value, Node]:
    """Its value, and the scripts that still act on that."""
    node = reader.lexicon.as_declared(node)
    is_labelled = reader.usage.has_index_above(node) and not is_transpose(node.sup)
    own = node if is_labelled or not node.sup else node.without_sup
    rest = own.without_sub.without_sup if is_labelled else node.without_sub
    rest = replace(rest, primes=0) if node.primes else rest
    if not is_called and (constant := _constant(reader, node)):
        return constant if constant[1].text else (constant[0], rest)
    if identity(own) not in reader.bound and not is_called:
        value = _symbol(reader, own, "")
        has_all_indices = node.sub and reader.lexicon.stated_indices.get(family(node)) == len(indices_in(node.sub))
        is_transposed = value.kind != "real" and (latex(node.sup) == "T" or is_transpose(node.sup))
        if (
            not reader.guessing
            and not is_transposed
            and not (has_all_indices and value.kind == "real" and value.tree.kind == "bracket")
        ):
            reader.sorts.check_letter(node)
        return value, rest
    return _symbol(reader, own, VALUES if is_called else ""), rest


def _constant(reader: Reader, node: Node) -> tuple[Value, Node] | None:
    """Euler's number, pi, the identity, and the vectors of ones and zeros. A node with no text leaves the scripts."""
    name, keep = identity(node), _KEEP
    is_own = name in reader.bound or name in reader.lets or reader.usage.role(node)
    is_exponential = node.token.text == "\\exp" or (name == "e_" and not is_own and not has_label(node))
    if is_exponential and node.sup:
        _check_not_imaginary(reader, node.sup)
        power = reader.term(node.sup)
        power = power if power.kind == "matrix" else reader.as_kind(power, "real", node.sup)
        return replace(power, tree=called("exp", power.tree), open=()), Node("sign", "\\exp")
    if is_own or (has_label(node) and not is_transpose(node.sup)):
        return None
    if name in ("e_", "pi_") and name not in reader.lexicon.kinds:
        return Value(named("E" if name == "e_" else "pi"), open=(name,)), keep
    if node.text == "0":
        return Value(number(0)), keep
    if node.text == "1":
        if node.sub and not (len(node.sub) == 1 and node.sub[0].stem in "dmnN"):
            raise InputError(f"{latex((node,))} may be a vector or an indicator; name its term with `let`")
        return Value(named("Ones"), "vector"), keep
    if reader.sorts.may_be_identity(node):
        if not reader.lexicon.has_tensors and not {"vector", "matrix"} & {*reader.lexicon.hints.values()}:
            if reader.guessing:
                return None
            raise NotScalarError(f"{name} may be an identity matrix; if it is a number, declare `real {name}`")
        return Value(named("Id"), "matrix"), keep
    return None


def _check_not_imaginary(reader: Reader, exponent: Row) -> None:
    for node in exponent:
        is_unit = node.is_name and identity(node) == "i" and len(exponent) > 1 + exponent[0].is_sign("-")
        if is_unit and "i" not in reader.bound and not reader.usage.is_real(node):
            raise InputError("complex numbers are not read; if i is not the imaginary unit, declare `real i`")


def _symbol(reader: Reader, node: Node, suffix: str) -> Value:
    """`suffix` marks a letter that is called, for which the kind is that of its values."""
    lexicon, name = reader.lexicon, plain_name(node)
    above, below = () if is_star(node.sup) else node.sup, () if is_star(node.sub) else node.sub
    if name and not suffix and name in reader.bound and "function" in reader.bound[name].words:
        raise InputError(f"{name} is a function, and is read only with its arguments")
    if name and not above and (name in reader.bound or name in reader.lets):
        return reader.bound[name].value if name in reader.bound else reader.lets[name]
    stem_node = node.without_sub if below else node
    stem_node = stem_node.without_sup if above else stem_node
    stem = identity(stem_node)
    if above and not _is_index_above(reader, node):
        return _labelled(reader, node, suffix)
    is_bound = bool(letters(below) & {variable.split("_")[0] for variable in reader.bound})
    is_named = name in lexicon.declared or (name in lexicon.stated and not lexicon.is_sequence(stem))
    if name and not above and (not below or (is_named and not is_bound)):
        return _plain(reader, node, name, suffix)
    indices = [
        *(split(above[0].inside if above[0].is_bracket("(") else above, ",") if above else ()),
        *indices_in(below),
    ]
    is_word = any(part.kind in ("word", "text") or part.is_sign("\\min", "\\max") for part in below)
    is_word |= reader.guessing and (latex(below) == "0-1" or any(part.stem == "ell" and part.sub for part in below))
    is_indexed = not is_word and are_indices(reader, indices, lexicon.is_sequence(stem) or stem in reader.definitions)
    if is_indexed and not above and not suffix and _is_entry(reader, stem_node, indices):
        value = entry(reader, _symbol(reader, stem_node, ""), node)
        is_certain = stem in reader.bound or stem in reader.lets
        return value if is_certain else replace(value, open=(stem + TERMS,))
    if is_indexed and not suffix and stem in reader.definitions and reader.definitions[stem].brackets == "bracket":
        return Value(
            made("bracket", named(stem), *(read_index(reader, index) for index in indices)), reader.defined_kinds[stem]
        )
    is_apart = stem not in reader.bound and stem not in reader.lets
    if is_indexed and (is_apart or is_another_thing(reader, stem, indices)) and not _may_be_kronecker(node):
        if lexicon.is_sequence(stem):
            return _term(reader, node, stem, indices, suffix)
        is_counted = bool(letters(below) & lexicon.counters) and name not in lexicon.stated
        if is_bound or is_counted or above or not name or lexicon.is_declared(family(node), "sequence"):
            lexicon.sequences.add(stem)
            raise LearntError
    if name and not above and not is_bound and not _may_be_kronecker(node):
        return _plain(reader, node, name, suffix)
    return _unknown(reader, node, suffix)


def _is_index_above(reader: Reader, node: Node) -> bool:
    script = node.sup[0]
    return script.is_bracket("(") or not has_label(node)


def _labelled(reader: Reader, node: Node, suffix: str) -> Value:
    """As `X^+` and `x^{\\mathrm{opt}}`: a symbol if a comment names it, or if it can only be another vector."""
    label = _LABELS.get(latex(node.sup), node.sup[0].stem)
    plain = node.without_sup
    name = f"{plain_name(plain)}_{label}"
    is_vector = label in ("plus", "minus") and not node.sub and reader.lexicon.is_declared(identity(plain), "vector")
    if name in reader.lets:
        return reader.lets[name]
    if (name in reader.lexicon.declared or name in reader.lexicon.stated or is_vector) and not (
        letters((node,)) & reader.bound.keys()
    ):
        if name not in reader.lexicon.declared and name not in reader.lexicon.stated:
            reader.doubts[name] = f"{latex((node,))} may be a positive part, or another vector"
        return _plain(reader, plain, name, suffix)
    return _unknown(reader, node, suffix)


def _unknown(reader: Reader, node: Node, suffix: str) -> Value:
    if suffix:
        raise InputError(f"the scripts of {latex((node,))} are not read")
    kind = reader.lexicon.meaning(node, "", "").kind
    if reader.guessing and kind != "truth":
        head, indices = with_indices_apart(reader, node)
        return reader.unknown((head,), kind, "", indices)
    return reader.unknown((node,), kind if kind != "truth" else "real")


def _may_be_kronecker(node: Node) -> bool:
    return node.text == "\\delta" and bool(re.fullmatch("[i-n][ ,][i-n]", latex(node.sub)))


def _is_entry(reader: Reader, stem_node: Node, indices: list[Row]) -> bool:
    """Authors also write `x_1` and `x_t` for other vectors, so something must speak for an entry."""
    lexicon, stem = reader.lexicon, identity(stem_node)
    if stem in reader.bound or stem in reader.lets:
        if is_another_thing(reader, stem, indices):
            return False
        whole = _symbol(reader, stem_node, "")
        if reader.guessing and len(indices) <= 2:
            lexicon.learn(whole.open, "vector" if len(indices) == 1 else "matrix")
        return whole.kind in ("vector", "matrix")
    meaning, learnt = lexicon.meaning(stem_node, stem, stem), lexicon.kinds.get(stem + TERMS)
    if (
        lexicon.is_declared(stem, "sequence")
        or meaning.kind not in ("vector", "matrix")
        or learnt not in (None, "real")
    ):
        return False
    if meaning.kind == "matrix":
        return len(indices) == 2
    used = frozenset[str]().union(*map(letters, indices))
    is_usual = used <= ENTRY_INDICES if used else latex(indices[0]) != "0"
    is_declared = stem in lexicon.declared
    if reader.guessing and is_declared and used and is_usual and len(indices) == 1 and stem_node.stem not in "xz":
        return True
    return len(indices) == 1 and (
        learnt == "real" or (is_usual and (stem in lexicon.bare or (is_declared and bool(meaning.sizes))))
    )


def _term(reader: Reader, node: Node, stem: str, indices: list[Row], suffix: str) -> Value:
    lexicon = reader.lexicon
    meaning, name = lexicon.meaning(node, stem, stem + TERMS + suffix), lexicon.sequence_name(stem)
    axes = {"vector": 1, "matrix": 2}.get(meaning.kind, 0) if not suffix else 0
    has_above = bool(node.sup) and not is_star(node.sup)
    least = len(indices) - axes if has_above and node.sub and len(indices) > axes else len(indices)
    if reader.guessing and axes == 1 and len(indices) > 1 and {*letters(indices[-1])} & ENTRY_INDICES:
        least = len(indices) - 1
    count = 1 if lexicon.is_declared(stem, "filtration") else lexicon.indices.setdefault(stem, least)
    if axes and len(indices) < count and lexicon.indices[stem] == len(indices) + axes:
        lexicon.indices[stem] = len(indices)
        raise LearntError
    is_placed = (
        count > 1 or lexicon.is_declared(stem, "sequence") or lexicon.above.setdefault(stem, has_above) == has_above
    )
    is_entry_of_none = family(node) + "^" in reader.usage.declared and not has_above and axes
    if (
        reader.guessing
        and not suffix
        and not axes
        and stem + TERMS not in lexicon.kinds
        and meaning.is_open
        and abs(len(indices) - count) == 1
    ):
        lexicon.indices[stem] = min(count, len(indices))  # With both g_t and g_{t,i}, the first is a vector.
        lexicon.learn([stem + TERMS], "vector")
    if len(indices) not in (count, count + axes) or not is_placed or is_entry_of_none:
        return _unknown(reader, node, suffix)
    reader.sequence_indices.update(*map(letters, indices[:count]))
    if free := frozenset[str]().union(*map(letters, indices[:count])) - reader.bound.keys() - lexicon.counters:
        lexicon.counters |= free
        raise LearntError
    words = [] if lexicon.is_declared(stem, "filtration") else ["sequence"]
    head = _declared(reader, node, name, meaning, suffix, *words, original=stem)
    tree = made("bracket", head, *(read_index(reader, index) for index in indices[:count]))
    value = _valued(reader, node, tree, meaning, stem + TERMS + suffix)
    return entry(reader, value, node, indices[count:]) if indices[count:] else value


def _plain(reader: Reader, node: Node, name: str, suffix: str) -> Value:
    lexicon = reader.lexicon
    is_function = lexicon.is_declared(name, "function") or (name in lexicon.functions and name not in lexicon.stated)
    if not suffix and is_function and not reader.guessing and not lexicon.is_declared(name, "set"):
        raise NotScalarError(
            f"{name} is a function, and is read only with its arguments; if it is a number, declare `real {name}`"
        )
    is_term = node.sub and not is_star(node.sub) and all(part.kind in ("letter", "number") for part in node.sub)
    slot = (identity(node.without_sub) + TERMS if is_term else name) + suffix
    meaning = lexicon.meaning(node, name, slot)
    if lexicon.bare_name(name) != name:
        reader.doubts[lexicon.bare_name(name)] = f"{name} is a sequence, and stands here without an index"
    is_outside = (node.kind == "word" and len(node.text) > 1) or "\\mathbb" in node.marks
    if is_outside and name not in lexicon.declared and name not in lexicon.stated:
        reader.doubts[name] = f"what {latex((node,))} stands for was not read"
    if node.sub and not suffix:
        reader.indexed[name] = node
    return _valued(reader, node, _declared(reader, node, lexicon.bare_name(name), meaning, suffix), meaning, slot)


def _declared(
    reader: Reader, node: Node, name: str, meaning: Meaning, suffix: str, *words: str, original: str = ""
) -> Tree:
    inherited = reader.lexicon.declaration(node)
    if reader.guessing:
        if not original and name in reader.usage.functions:
            reader.lexicon.is_called.setdefault(name, True)
        name = reader.lexicon.name_in_use(name, bool(suffix))
        name = f"{name}_value" if name in reader.definitions or name in reader.lets else name
    is_starred = is_star(node.sub) or is_star(node.sup)
    is_inherited = (original or name) not in reader.lexicon.declared
    is_random = inherited is not None and "random" in inherited.words and not (is_starred and is_inherited)
    if is_random and is_inherited and (node.marks or node.primes):
        reader.doubts[name] = f"{name} was taken to be random, as {node.stem} is"
    if meaning.is_guess and meaning.kind != "real":
        reader.doubts[name] = f"{name} was only guessed to be a {meaning.kind}"
    extra = [word for word, is_so in (("function", suffix), ("random", is_random)) if is_so]
    return reader.symbol(name, meaning.kind, *words, *extra, sizes=meaning.sizes)


def _valued(reader: Reader, node: Node, tree: Tree, meaning: Meaning, slot: str) -> Value:
    is_number = meaning.kind == "real" and not slot.endswith(VALUES)
    return Value(
        tree, meaning.kind, (slot,) if meaning.is_open else (), reader.sorts.suspects(node) if is_number else ()
    )
