"""Dropping what only affects a formula's looks, and giving each sign one spelling."""

import re
from collections.abc import Iterable, Iterator

from ...errors import InputError
from ...formula.reader import MAX_LENGTH, latin_name
from .nodes import check_depth
from .symbols import BARS, BRACKETS, DEFINITION, FUNCTIONS, GREEK, SYNONYMS
from .tokens import Stream, Token, spelling

_IGNORED = re.compile(
    r"\\(nonumber|notag|(no)?limits|(display|text|script|scriptscript)style|!|allowbreak|displaybreak|xspace"
    r"|qed(here|symbol)?|(black)?square"
    r"|math(op|rel|bin|ord|open|close|inner|strut|normal|clap|llap|rlap)|ensuremath|boxed|smash|lefteqn|MoveEqLeft"
    r"|shove(left|right)|delimsize|protect|small|footnotesize|negthinspace|middle|[bB]igg?m?"
    r"|(begin|end)\{(split|aligned|gathered|multlined)\}|end\{alignedat\})"
)
_WITH_IGNORED_ARGUMENT = re.compile(r"\\(tag|[vh]?phantom|vspace|color|textcolor|begin\{alignedat\})")
_SIDED = re.compile(r"\\m?(left|right)|\\[bB]igg?([lr])")
_PAIRS = {
    ("<", "="): "\\le",
    (">", "="): "\\ge",
    (":", "="): DEFINITION,
    ("=", ":"): DEFINITION,
    ("\\not", "="): "\\ne",
}
_NAMES_A_DEFINITION = re.compile(r"def|\\Delta|\\(big|var)?triangle")
_NAMES_A_LAW = re.compile(r"(\\(math[a-z]+|text[a-z]*|rm))?[{ ]*(d|D|law|dist\.?)\}*")


def cleaned(tokens: list[Token]) -> list[Token]:
    """Text and upright words become single tokens: `\\text{...}`, `\\mathrm{...}` and `\\label{...}`."""
    if faulty := next((token for token in tokens if token.fault), None):
        raise InputError(faulty.fault, faulty.place)
    if len(tokens) > MAX_LENGTH:
        raise InputError(f"the display is longer than {MAX_LENGTH:,} tokens")
    if number := re.search(r"(?<![_^\w])[0-9.]+e-?[0-9]+", spelling(token for token in tokens if len(token.text) == 1)):
        raise InputError(f"{number.group()} is typeset with Euler's e; write a power of 10, or put in spaces")
    _check_nesting(tokens)
    result: list[Token] = []
    for token in _cleaned(Stream(tokens)):
        if result and (joined := _PAIRS.get((result[-1].text, token.text))):
            result[-1] = token._replace(text=joined)
        else:
            result.append(token)
    return result


def _check_nesting(tokens: Iterable[Token]) -> None:
    depth = 0
    for token in tokens:
        depth += (token.text in ("{", *BRACKETS)) - (token.text in ("}", *BRACKETS.values()))
        check_depth(depth, token.place)


def _standard(text: str) -> str:
    greek = "\\" + latin_name(text) if not text.isascii() and text.isalpha() else ""
    return greek if greek in GREEK else SYNONYMS.get(text, text)


def _cleaned(stream: Stream) -> Iterator[Token]:
    for token in stream:
        text = _standard(token.text)
        if text == " " or _IGNORED.fullmatch(text):
            continue
        if _WITH_IGNORED_ARGUMENT.fullmatch(text) or text in ("\\hspace", "\\intertext", "\\shortintertext"):
            stream.take("*")
            stream.argument()
            text = "\\quad" if text == "\\hspace" else ""
        elif side := _SIDED.fullmatch(text):
            text = _delimiter(_standard(spelling(stream.argument())), (side[1] or side[2])[0] == "l")
        elif text in ("\\overset", "\\stackrel", "\\underset", "\\underbrace", "\\overbrace"):
            text = _annotated(token, stream)
        elif text in ("\\text", "\\mathrm", "\\mathit", "\\label", "\\eqref", "\\ref", "\\cref"):
            text = _word(token, text, stream)
        elif text.startswith("\\begin{"):  # A matrix or a list of cases stays whole, as one unknown sign.
            text += spelling(stream.until(text.replace("begin", "end", 1)))
        elif text == "\\\\":
            _row_spacing(stream)
        elif text in "^_":
            _check_script(token, stream)
        if text:
            yield token._replace(text=text)


def _delimiter(text: str, opens: bool) -> str:
    if opening := BARS.get(text) or {"<": "\\langle", ">": "\\langle"}.get(text):
        return opening if opens else BRACKETS[opening]
    return "" if text == "." else text


def _annotated(token: Token, stream: Stream) -> str:
    """Puts back what is annotated, without the annotation."""
    first = stream.argument()
    if token.text.endswith("brace"):
        if stream.take("_") or stream.take("^"):
            note = stream.argument()
            if len(note) == 1 and note[0].text.startswith(("\\text", "\\math")):
                stream.argument()
        # The brace groups what it spans, as brackets would.
        stream.push([token._replace(text="\\underbraced"), token._replace(text="{"), *first, token._replace(text="}")])
        return ""
    base = stream.argument()
    if spelling(base) == "=" and _NAMES_A_DEFINITION.search(spelling(first)):
        return DEFINITION
    is_limit = any(part.text in ("\\to", "\\rightarrow") for part in first)
    is_dependence = token.text == "\\underset" and "sim" in spelling(base) and not spelling(first).startswith("(")
    if is_dependence or (spelling(base) == "=" and (is_limit or _NAMES_A_LAW.fullmatch(spelling(first)))):
        cause = f"'{spelling(first)}' changes the meaning of {spelling(base)}; put a label in brackets, or use `by`"
        raise InputError(cause, token.place)
    if token.text == "\\underset" and re.search("max|min|sup|inf|lim|E|P", spelling(base)):
        base += [token._replace(text="_"), token._replace(text="{"), *first, token._replace(text="}")]
    elif not re.fullmatch(r"[<>=]|\\[lg][a-z]+|\\(neq?|approx|sim|asymp)", spelling(base).strip("{} ")):
        raise InputError(f"{token.text} is read only on a relation", token.place)
    stream.push(base)
    return ""


def _word(token: Token, command: str, stream: Stream) -> str:
    stream.take("*")
    content = stream.argument()
    written = "".join(part.text + " " * (part.text[1:].isalpha()) for part in content)
    if command == "\\label" or "ref" in command:
        return f"\\label{{{spelling(content)}}}" if command == "\\label" else "\\text{(see there)}"
    word = re.sub(r"\\(math(rm|sf)|rm|[,;!])\s*|[{}]", "", written)
    if re.fullmatch(r"[A-Za-z][A-Za-z0-9-]*", word):
        known = _standard("\\" + word)
        is_operator = known in FUNCTIONS or word in ("max", "min", "sup", "inf", "Pr", "det")
        return known if is_operator else word if command == "\\mathit" and len(word) == 1 else f"\\mathrm{{{word}}}"
    if command == "\\text" or re.fullmatch(r"[A-Za-z.\\ ~]* [A-Za-z.\\ ~]*", spelling(content)):
        return f"\\text{{{written}}}"
    stream.push([token._replace(text="{"), *content, token._replace(text="}")])
    return ""


def _row_spacing(stream: Stream) -> None:
    stream.take("*")
    if stream.peek() == "[":
        ahead = [token for _, token in zip(range(16), stream, strict=False)]
        length = re.match(r"\[[-+.0-9 ]*(pt|e[mx]|[mc]m|in|\\jot|\\[a-z]*skip[a-z]*) *\]", spelling(ahead))
        stream.push(ahead)
        if length:
            stream.option()


def _check_script(token: Token, stream: Stream) -> None:
    if stream.peek().isdigit():
        ahead = [following for _, following in zip(range(2), stream, strict=False)]
        if ahead[-1].text.isdigit() and len(ahead) == 2:
            raise InputError(
                f"TeX puts only the first digit of {token.text}{spelling(ahead)} in the script; add braces"
            )
        stream.push(ahead)
