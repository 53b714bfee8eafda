"""Setting formulas as MathML. The converter escapes all text, and is never given a link, a colour or a definition."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache

from markupsafe import Markup
from math_core import LatexError, LatexToMathML

from .....theory.errors import InputError
from .....theory.latex.syntax.nodes import MAX_NESTING
from .....theory.latex.syntax.symbols import BARS, BRACKETS, RELATIONS, SYNONYMS
from .....theory.latex.syntax.tokens import Stream, Token, spelling
from ....reports.terminal import printable
from .text_mode import REFERENCE, Reference, Words, printed

CHANGED = "\\boundcheckchanged"  # Its argument is highlighted.

_CONVERTER = LatexToMathML(allow_unreliable_rendering=True, fancy_error=False)
_DROPPED = re.compile(
    r"\\(nonumber|notag|qed(here)?|protect|xspace|allow(display)?breaks?|displaybreak|ensuremath|math[clr]lap|lefteqn"
    r"|MoveEqLeft|shove(left|right)|small|footnotesize|[lL]arge|hfill|delimsize|((re)?new|provide)command|[gex]?def|let"
    r"|begin|end|par)"
)
_DROPPED_WITH_ARGUMENT = re.compile(r"\\(label|tag|footnote|vspace|(text)?color|href|hypertarget|hyperlink)")
_TEXT = {name for name, meaning in SYNONYMS.items() if meaning == "\\text"} | {"\\text"}
_SIZE = re.compile(r"\\(m?left|m?right|middle|[bB]igg?[lrm]?)")
_TALL = re.compile(
    r"\\(frac|binom|over$|choose|sum|prod|i*int|sup$|inf$|max|min|lim|[bB]ig|middle|begin\{|(under|over)brace)"
)
_ANGLES = {"<": "\\langle", ">": "\\rangle"}
_OWN_SPELLINGS = {
    "\\Vec": "\\vec",
    "\\vrule": "\\vert",
    "\\mleft": "\\left",
    "\\mright": "\\right",
    "\\underbraced": "\\underbrace",
    "\\hspace": "\\quad",
}
_IN_TEXT = {"\\": "\\textbackslash{}", "^": "ˆ", "~": "˜"} | {sign: "\\" + sign for sign in "{}$#%&_"}
_OPENINGS = ("{", "\\left", "\\mleft", "\\begin{")
_CLOSINGS = ("}", "\\right", "\\mright", "\\end{")
_JOINTS = ("+", "-", "\\quad", "&", *RELATIONS)
_MAX_TOKENS = 1500  # Of one element. The converter recurses, and nesting without bound would end the process.
_LONG_FORMULA = 24  # Tokens. One with more may be broken between lines.


def nesting(text: str) -> int:
    """What the token does to the depth of groups, within which TeX cannot break a formula."""
    if text.startswith(("\\begin{", "\\end{")):
        text = text[: text.index("{") + 1]
    return (text in _OPENINGS) - (text in _CLOSINGS)


def formula(tokens: list[Token], is_display: bool = False, follows_a_term: bool = False) -> Markup:
    """As several elements if it is long, since a browser breaks a line only between them."""
    for parts in (filter(spelling, _breakable(tokens)), [tokens]):  # A cut may have parted a command from its argument.
        with suppress(InputError, LatexError):
            elements = [_element(part, is_display, follows_a_term or n > 0) for n, part in enumerate(parts)]
            return Markup("<wbr>").join(elements)
    return Markup('<code class="unset">{}</code>').format(printable(_written(token.text for token in tokens)))


def _written(texts: Iterable[str]) -> str:
    return "".join(f"{text} " if text[-1:].isalpha() and "\\" in text else text for text in texts)


def _breakable(tokens: list[Token]) -> Iterator[list[Token]]:
    """Cut before each sign that follows a term, outside all brackets."""
    groups = brackets = start = 0
    bars: set[str] = set()
    before = "="
    for i, token in enumerate(tokens if len(tokens) > _LONG_FORMULA else ()):
        text = SYNONYMS.get(token.text, token.text)
        follows_a_term = before not in (*_JOINTS, *"^_:,", "\\not") and not _SIZE.fullmatch(before)
        if text in _JOINTS and follows_a_term and not (groups or brackets or bars):
            yield tokens[start:i]
            start = i
        groups += nesting(text)
        brackets = max(0, brackets + (text in BRACKETS) - (text in BRACKETS.values()))
        bars ^= {text} & BARS.keys()
        before = before if text == " " else text
    yield tokens[start:]


def _element(tokens: list[Token], is_display: bool, follows_a_term: bool) -> Markup:
    if len(tokens) > _MAX_TOKENS:
        raise InputError("the formula is too long to set")
    latex = ("{}" if follows_a_term else "") + _written(_spelt(Stream(_with_sizes_settled(tokens)), 0))
    markup = _CONVERTER.convert_with_local_state(latex, displaystyle=is_display)
    markup = re.sub(r'<mrow style="color:#[0-9A-F]{6};">', '<mrow class="changed">', markup)
    markup = re.sub(r"<mo(?=[^<>]*>[′″‴])", '<mo class="prime"', markup)
    return Markup(markup.replace('<math display="block"', '<math displaystyle="true"', 1))


def _with_sizes_settled(tokens: list[Token]) -> list[Token]:
    """Pairs a `\\left` or `\\right` whose partner is on another line, and drops those that need not stretch.

    Chromium leaves room for the widest form of a bracket that may stretch.
    """
    depth = least = 0
    for token in tokens:
        depth += (token.text == "\\left") - (token.text == "\\right")
        least = min(least, depth)
    opening, closing = [Token("\\left"), Token(".")], [Token("\\right"), Token(".")]
    tokens = [*opening * -least, *tokens, *closing * (depth - least)]
    opened: list[int] = []
    idle: set[int] = set()
    last_tall = -1
    for i, token in enumerate(tokens):
        if token.text == "\\left":
            opened.append(i)
        elif token.text == "\\right" and (start := opened.pop()) > last_tall:
            idle |= {start, i}
        elif _TALL.match(SYNONYMS.get(token.text, token.text)):
            last_tall = i
    settled, stream = list[Token](), iter(enumerate(tokens))
    for i, token in stream:
        if i in idle:
            bracket = next((following.text for _, following in stream if following.text != " "), ".")
            token = Token({".": " ", **_ANGLES}.get(bracket, bracket))
        settled.append(token)
    return settled


@cache
def _known(command: str) -> str:
    """The command, a synonym that the converter knows, or else its name."""
    for name in dict.fromkeys((command, SYNONYMS.get(command, command))):
        try:
            _CONVERTER.convert_with_local_state(name, displaystyle=False)
        except LatexError as error:
            if "Unknown command" in str(error):
                continue
        return name
    return f"\\operatorname{{{command[1:]}}}" if command[1:].isalpha() else _as_text(command[1:])


def _as_text(words: str) -> str:
    return "\\text{" + "".join(_IN_TEXT.get(c, c) for c in words if c.isprintable() or c.isspace()) + "}"


def _spelt(stream: Stream, depth: int) -> Iterator[str]:
    if depth > MAX_NESTING:
        raise InputError("the formula is nested too deeply")
    tables = 0
    for token in stream:
        text = token.text
        if text in _TEXT or REFERENCE.fullmatch(text):
            words = stream.argument() if text in _TEXT else [token, Token("{"), *stream.argument(), Token("}")]
            yield from ("{", *_text(words, depth + 1), "}")
        elif _DROPPED_WITH_ARGUMENT.fullmatch(text) or text == "\\hspace":
            stream.take("*")
            stream.option()
            stream.argument()
            yield _OWN_SPELLINGS.get(text, "")
        elif text in ("\\substack", CHANGED):
            rows = [Token("\\begin{subarray}"), *map(Token, "{c}"), *stream.argument(), Token("\\end{subarray}")]
            inside = _spelt(Stream(rows if text == "\\substack" else rows[4:-1]), depth + 1)
            yield from ("{", *inside, "}") if text == "\\substack" else ("{\\color{red}{}", *inside, "{}}")
        elif _SIZE.fullmatch(text) and stream.peek() in _ANGLES:
            yield from (_OWN_SPELLINGS.get(text, text), _ANGLES[next(stream).text])
        elif text.startswith(("\\begin{", "\\end{")):
            tables += nesting(text)
            yield text.replace("smallmatrix", "matrix").replace("split", "aligned")
        elif text in ("&", "\\\\") and not tables:
            yield "\\quad"
        elif text == "\\colon":
            yield "\\colon\\:"
        elif text == "\\operatorname":
            has_limits, name = stream.take("*"), _written(_spelt(Stream(stream.argument()), depth + 1))
            if name.isalpha():
                yield f"\\operatorname{'*' if has_limits else ''}{{{name}}}"
            else:
                yield f"\\mathop{{\\mathrm{{{name}}}}}"
        elif text != " " and not _DROPPED.fullmatch(text):
            yield _known(_OWN_SPELLINGS.get(text, text)) if token.is_command else text


def _text(tokens: list[Token], depth: int) -> Iterator[str]:
    for item in printed(tokens):
        if isinstance(item, Words):
            yield _as_text(item.text)
        elif isinstance(item, Reference):
            yield _as_text(f"⟨{item.label}⟩")
        elif isinstance(item, list):
            yield from ("{", *_spelt(Stream(item), depth), "}")
