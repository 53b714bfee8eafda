"""Finishing a row of nodes: opening its groups, joining its digits and pairing its bars."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from .nodes import Node, Row, latex, tokens_of
from .symbols import BARS, BIG_OPERATORS, BRACKETS, FUNCTIONS, SYNONYMS

GAPS = ("&", "\\quad")
MAX_PAIRINGS = 5_000
MAX_NESTED_BARS = 10


def finished(row: Row) -> Row:
    kept = (node for node in ungrouped(row) if not is_layout(node))
    return _exponentials(_paired(_operators(_numbers(tuple(kept)))))


def is_label(node: Node) -> bool:
    return node.kind == "sign" and node.text.startswith("\\label{")


def is_layout(node: Node) -> bool:
    return (node.is_sign(*GAPS, "\\\\") or is_label(node)) and not node.has_scripts


def without_gaps(row: Row) -> Row:
    return tuple(node for node in row if not node.is_sign(*GAPS))


def is_punctuation(line: Row, i: int) -> bool:
    is_decimal = line[i].text == "." and i + 1 < len(line) and line[i + 1].kind == "number"
    return line[i].is_sign(",", ";", ".", ":") and not is_decimal and not line[i].has_scripts


def ends_operand(node: Node) -> bool:
    return node.kind != "sign" or node.is_sign("!", "|", "\\|", "\\infty")


def ungrouped(row: Row) -> Iterator[Node]:
    """Braces do not show on the page, so they group nothing. A thin space becomes a mark on what follows it."""
    spaced = False
    before = Node("sign", "")
    for node in row:
        if node.is_sign("\\,") and not node.has_scripts:
            spaced = True
            continue
        if operand := _braced_operand(before, node):
            yield operand
            spaced = operand.kind == "number"
        elif node.kind == "group" and not node.has_scripts and latex(node.inside) == ",":
            yield Node("sign", "{,}")
        else:
            for part in node.inside if node.kind == "group" and not node.has_scripts else (node,):
                yield replace(part, spaced=True) if spaced else part
                spaced = False
        before = node


def _braced_operand(operator: Node, node: Node) -> Node | None:
    """The braces of `\\log{nT}` settle what the page leaves open. Those of `\\log{1+x}` contradict it, so they stay."""
    if node.kind != "group" or node.has_scripts or any(is_layout(part) or part.is_relation for part in node.inside):
        return None
    if not operator.is_sign("/", *FUNCTIONS, *BIG_OPERATORS - {"\\int"}):
        return None
    if any(part.is_sign("+", "-") for part in node.inside[1:]):
        return node
    if operator.is_sign(*BIG_OPERATORS):
        return None
    if len(node.inside) > 1:
        return Node("bracket", "(", node.rows, ")")
    return next((part for part in node.inside if part.kind == "number"), None)


def _numbers(row: Row) -> Row:
    def digits_at(i: int) -> int:
        return next((n for n in range(4) if i + n >= len(row) or row[i + n].kind != "number"), 4)

    joined: list[Node] = []
    for i, node in enumerate(row):
        last = joined[-1] if joined and joined[-1].kind == "number" and not joined[-1].has_scripts else None
        is_digit = node.kind == "number" or (node.is_sign(".") and not node.has_scripts and digits_at(i + 1) > 0)
        if last and node.is_sign("{,}") and digits_at(i + 1) == 3 and last.text != "0":
            continue
        if last and is_digit and (not node.spaced or digits_at(i) == 3):
            digits = (*last.own_tokens, *node.companions)
            joined[-1] = replace(node, kind="number", text=last.text + node.text, spaced=last.spaced, companions=digits)
        else:
            joined.append(replace(node, kind="number") if is_digit else node)
    return tuple(joined)


def _operators(row: Row) -> Row:
    """`Var(X)`, `Pr[X > t]` and `exp(x)` are operators even in italics."""
    joined: list[Node] = []
    for node in row:
        if node.is_bracket("(", "[", "\\{") and (word := _operator_before(joined, node)):
            shape = {"kind": "sign", "text": SYNONYMS.get(f"\\{word}", f"\\{word}")} if word.islower() else {}
            earlier = tokens_of(tuple(joined[-len(word) : -1]))
            joined[-len(word) :] = [replace(replace(joined[-1], kind="word", text=word, companions=earlier), **shape)]
        joined.append(node)
    return tuple(joined)


def _operator_before(before: list[Node], argument: Node) -> str:
    run = ""
    for node in reversed(before[-4:]):
        if node.kind != "letter" or len(node.text) > 1 or node.marks or (run and node.has_scripts):
            break
        run = node.text + run
    # K L (1 + x) and P r (1 + x) are products.
    has_arguments = any(part.is_relation or part.is_sign(",", "\\mid", *BARS) for part in argument.inside)
    if run[-2:] in ("Pr", "KL") and (has_arguments or run[-2:] + argument.text == "Pr["):
        return run[-2:]
    if run[-3:] in ("Var", "Cov"):
        return run[-3:]
    return run if run in ("exp", "log", "ln", "sin", "cos", "max", "min") else ""


def _expects_operand(node: Node) -> bool:
    return node.is_relation or node.is_sign("+", "-", "/", ",", *FUNCTIONS, *BIG_OPERATORS)


def _pairing(row: Row, bars: list[int]) -> list[bool] | None:
    """Whether each bar opens. A bar closes as early as it can, so `|a|b|c|` has two factors in bars."""
    attempts: list[tuple[tuple[bool, ...], tuple[int, ...]]] = [((), ())]
    for _ in range(MAX_PAIRINGS):
        if not attempts:
            break
        choices, opened = attempts.pop()
        if len(choices) == len(bars):
            if not opened:
                return list(choices)
            continue
        i = bars[len(choices)]
        if not row[i].has_scripts and len(opened) < min(len(bars) - len(choices) - 1, MAX_NESTED_BARS):
            attempts.append(((*choices, True), (*opened, i)))
        if opened and row[opened[-1]].text == row[i].text and opened[-1] < i - 1 and not _expects_operand(row[i - 1]):
            attempts.append(((*choices, False), opened[:-1]))
    return None


def _paired(row: Row) -> Row:
    bars = [i for i, node in enumerate(row) if node.is_sign(*BARS)]
    # A bar that has no partner separates, as in P(A | B).
    counts = Counter(row[i].text for i in bars)
    bars = [i for i in bars if counts[row[i].text] % 2 == 0]
    opens = dict(zip(bars, _pairing(row, bars) or (), strict=False))
    stack: list[list[Node]] = [[]]
    for i, node in enumerate(row):
        if i not in opens:
            stack[-1].append(replace(node, text="|") if node.is_sign("\\mid") and not opens else node)
        elif opens[i]:
            stack.append([node])
        else:
            first, *inside = stack.pop()
            opening, bars_before = BARS[node.text], first.own_tokens
            if (
                opening == "\\lvert"
                and len(inside) == 1
                and inside[0].is_bracket(opening)
                and not inside[0].has_scripts
            ):
                bars_before += inside[0].own_tokens
                opening, inside = "\\lVert", list(inside[0].inside)
            content = (_exponentials(tuple(inside)),)
            shape = {"kind": "bracket", "text": opening, "closing": BRACKETS[opening], "rows": content}
            stack[-1].append(replace(node, spaced=first.spaced, companions=bars_before, **shape))
    return tuple(stack[0])


def _exponentials(row: Row) -> Row:
    """`\\exp(x)` is spelt `e^{x}`, so that both are one term wherever they stand."""
    result: list[Node] = []
    for node in row:
        is_argument = node.is_bracket("(", "[", "\\{") and node.inside and not node.has_scripts
        if is_argument and result and result[-1].is_sign("\\exp") and not result[-1].has_scripts:
            result[-1] = replace(result[-1], kind="letter", text="e", sup=node.inside, companions=node.own_tokens)
        else:
            result.append(node)
    return tuple(result)
