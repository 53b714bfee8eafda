"""Dropping what only affects a formula's looks, setting its annotations apart, and giving each sign one spelling."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from ...errors import InputError
from ...formula.syntax import MAX_LENGTH, latin_name
from .nodes import check_depth
from .symbols import BARS, BRACKETS, DEFINITION, FUNCTIONS, GREEK, OTHER_RELATIONS, RELATIONS, SYNONYMS
from .tokens import Stream, Token, spelling

_IGNORED = re.compile(
    r"\\(nonumber|notag|(no)?limits|(display|text|script|scriptscript)style|!|allow(display)?breaks?|displaybreak|xspace"
    r"|qed(here|symbol)?|(black)?square"
    r"|math(op|rel|bin|ord|open|close|inner|strut|normal|clap|llap|rlap)|ensuremath|boxed|smash|lefteqn|MoveEqLeft"
    r"|shove(left|right)|delimsize|protect|small|footnotesize|negthinspace|middle|[bB]igg?m?"
    r"|(begin|end)\{(split|aligned|gathered|multlined)\}|end\{alignedat\})"
)
# The only commands whose arguments are dropped. None of these puts its argument on the page.
_WITH_UNSEEN_ARGUMENT = re.compile(r"\\([vh]?phantom|[vh]space|color|textcolor|begin\{alignedat\})")
_SPACE_LEFT_BY = {"\\hspace": "\\quad", "\\phantom": "\\,", "\\hphantom": "\\,"}
_OPTIONS = {
    "\\displaybreak": r"[0-4]", "\\MoveEqLeft": r"[0-9.]+", "\\smash": "[tb]+",
    **{f"\\begin{{{name}}}": "[tbc]" for name in ("aligned", "alignedat", "gathered", "multlined")},
    **dict.fromkeys(("\\color", "\\textcolor"), "[A-Za-z]+"),
    "\\footnote": "[0-9]+",
    "\\\\": r"[-+.0-9 ]*(pt|e[mx]|[mc]m|in|\\jot|\\[a-z]*skip[a-z]*) *",
}  # fmt: skip
_MAX_OPTION_TOKENS = 16
_PROSE = ("\\tag", "\\footnote", "\\intertext", "\\shortintertext")
_STACKS = ("\\overset", "\\stackrel", "\\underset")
_SIDED = re.compile(r"\\m?(left|right)|\\[bB]igg?([lr])")
_PAIRS = {
    ("<", "="): "\\le",
    (">", "="): "\\ge",
    (":", "="): DEFINITION,
    ("=", ":"): DEFINITION,
    ("\\not", "="): "\\ne",
}
_STYLE = re.compile(r"\\(math[a-z]+|text[a-z]*|[mh]box|rm|tiny|small|script[a-z]*)|[{}$. ]")
_NAMES_A_DEFINITION = re.compile(r"(?i:def(n|inition)?)|\\Delta|\\(big|var)?triangle(up)?")
_NAMES_A_LAW = re.compile(r"(\\(math[a-z]+|text[a-z]*|rm))?[{ ]*(d|D|law|dist\.?)\}*")


@dataclass(frozen=True)
class Annotation:
    """Something on the page that is no part of a formula's own run of signs."""

    command: str
    content: list[Token]  # In math mode.
    spanned: list[Token] = field(default_factory=list)  # By a brace.
    position: int = 0  # How many of the display's cleaned tokens come before it.

    @property
    def is_on_a_relation(self) -> bool:
        return self.command in _STACKS


def cleaned(tokens: list[Token]) -> tuple[list[Token], list[Annotation]]:
    """Text and upright words become single tokens: `\\text{...}`, `\\mathrm{...}` and `\\label{...}`."""
    if faulty := next((token for token in tokens if token.fault), None):
        raise InputError(faulty.fault, faulty.place)
    if len(tokens) > MAX_LENGTH:
        raise InputError(f"the display is longer than {MAX_LENGTH:,} tokens")
    if number := re.search(r"(?<![_^\w])[0-9.]+e-?[0-9]+", spelling(token for token in tokens if len(token.text) == 1)):
        raise InputError(f"{number.group()} is typeset with Euler's e; write a power of 10, or put in spaces")
    _check_nesting(tokens)
    result: list[Token] = []
    annotations: list[Annotation] = []
    for token in _cleaned(Stream(tokens)):
        if isinstance(token, Annotation):
            annotations.append(replace(token, position=len(result)))
        elif result and (joined := _PAIRS.get((result[-1].text, token.text))):
            result[-1] = token.through(result[-1])._replace(text=joined)
        else:
            result.append(token)
    return result, annotations


def _check_nesting(tokens: Iterable[Token]) -> None:
    depth = 0
    for token in tokens:
        depth += (token.text in ("{", *BRACKETS)) - (token.text in ("}", *BRACKETS.values()))
        check_depth(depth, token.place)


def _standard(text: str) -> str:
    greek = "\\" + latin_name(text) if not text.isascii() and text.isalpha() else ""
    return greek if greek in GREEK else SYNONYMS.get(text, text)


def _cleaned(stream: Stream) -> Iterator[Token | Annotation]:
    for token in stream:
        text, stream.last = _standard(token.text), token
        if text in ("\\\\", "\\tag", "\\hspace", "\\vspace"):
            stream.take("*")
        if text in _OPTIONS:
            _drop_option(stream, _OPTIONS[text])
        if text == " " or _IGNORED.fullmatch(text):
            continue
        if _WITH_UNSEEN_ARGUMENT.fullmatch(text):
            stream.argument()
            text = _SPACE_LEFT_BY.get(text, "")
        elif text in _PROSE:
            yield Annotation(text, [token._replace(text="\\text"), *_braced(token, stream.argument())])
            text = "\\\\" if text.endswith("intertext") else ""
        elif text in ("\\eqno", "\\leqno"):
            yield Annotation(text, list(stream))
            text = ""
        elif text in ("\\underbrace", "\\overbrace"):
            yield from _brace(token, stream)
            text = ""
        elif text in _STACKS:
            yield from _stacked(token, stream)
            text = ""
        elif side := _SIDED.fullmatch(text):
            text = _delimiter(_standard(spelling(stream.argument())), (side[1] or side[2])[0] == "l")
        elif text in ("\\text", "\\mathrm", "\\mathit", "\\label", "\\eqref", "\\ref", "\\cref"):
            text = _word(token, text, stream)
        elif text.startswith("\\begin{"):  # A matrix or a list of cases stays whole, as one unknown sign.
            text += _written(stream.until(text.replace("begin", "end", 1)))
        elif text in "^_":
            _check_script(token, stream)
        if text:
            yield token.through(stream.last)._replace(text=text)


def _delimiter(text: str, opens: bool) -> str:
    if opening := BARS.get(text) or {"<": "\\langle", ">": "\\langle"}.get(text):
        return opening if opens else BRACKETS[opening]
    return "" if text == "." else text


def _braced(token: Token, content: list[Token]) -> list[Token]:
    return [token._replace(text="{"), *content, token._replace(text="}")]


def _brace(token: Token, stream: Stream) -> Iterator[Annotation]:
    spanned = stream.argument()
    if stream.take("_" if token.text == "\\underbrace" else "^"):
        label = stream.argument()
        if len(label) == 1 and label[0].text.startswith(("\\text", "\\math")):
            label += _braced(token, stream.argument())
        yield Annotation(token.text, label, spanned)
    # The brace groups what it spans, as brackets would.
    stream.push([token._replace(text="\\underbraced"), *_braced(token, spanned)])


def _stacked(token: Token, stream: Stream) -> Iterator[Annotation]:
    """Puts back what stands under the label."""
    first, base = stream.argument(), stream.argument()
    if spelling(base) == "=" and _NAMES_A_DEFINITION.fullmatch(_STYLE.sub("", spelling(first))):
        stream.push([token.through(stream.last)._replace(text=DEFINITION)])
        return
    is_limit = any(part.text in ("\\to", "\\rightarrow") for part in first)
    is_dependence = token.text == "\\underset" and "sim" in spelling(base) and not spelling(first).startswith("(")
    if is_dependence or (spelling(base) == "=" and (is_limit or _NAMES_A_LAW.fullmatch(spelling(first)))):
        cause = f"'{spelling(first)}' changes the meaning of {spelling(base)}; put a label in brackets, or use `by`"
        raise InputError(cause, token.place)
    if token.text == "\\underset" and re.search("max|min|sup|inf|lim|E|P", spelling(base)):
        base += [token._replace(text="_"), *_braced(token, first)]
    elif _standard(spelling(base).strip("{} ")) in (*RELATIONS, *OTHER_RELATIONS):
        yield Annotation(token.text, first)
    else:
        raise InputError(f"{token.text} is read only on a relation", token.place)
    stream.push(base)


def _written(tokens: list[Token]) -> str:
    """So that it gives the same tokens again."""
    return "".join(f"{part.text} " if part.text[1:].isalpha() else part.text for part in tokens if not part.is_comment)


def _word(token: Token, command: str, stream: Stream) -> str:
    stream.take("*")
    content = stream.argument()
    written = _written(content)
    if command == "\\label" or "ref" in command:
        return f"\\label{{{spelling(content)}}}" if command == "\\label" else "\\text{(see there)}"
    word = re.sub(r"\\(math(rm|sf)|rm|[,;!])\s*|[{}]", "", written)
    if re.fullmatch(r"[A-Za-z][A-Za-z0-9-]*", word):
        known = _standard("\\" + word)
        is_operator = known in FUNCTIONS or word in ("max", "min", "sup", "inf", "Pr", "det")
        return known if is_operator else word if command == "\\mathit" and len(word) == 1 else f"\\mathrm{{{word}}}"
    if optimum := re.fullmatch(r"arg[ ~]*\\?(min|max) *", word.replace("\\ ", "")):
        return f"\\mathrm{{arg{optimum[1]}}}"
    if command == "\\text" or re.fullmatch(r"[A-Za-z.\\ ~]* [A-Za-z.\\ ~]*", spelling(content)):
        return f"\\text{{{written}}}"
    stream.push(_braced(token, content))
    return ""


def _drop_option(stream: Stream, pattern: str) -> None:
    if stream.peek() == "[":
        ahead = [token for _, token in zip(range(_MAX_OPTION_TOKENS), stream, strict=False)]
        stream.push(ahead)
        if re.match(rf"\[({pattern})\]", spelling(ahead)):
            stream.option()


def _check_script(token: Token, stream: Stream) -> None:
    if stream.peek().isdigit():
        ahead = [following for _, following in zip(range(2), stream, strict=False)]
        if ahead[-1].text.isdigit() and len(ahead) == 2:
            raise InputError(
                f"TeX puts only the first digit of {token.text}{spelling(ahead)} in the script; add braces"
            )
        stream.push(ahead)
