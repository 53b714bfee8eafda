"""What can be told from the name of a command that the author did not define."""

import re
from pathlib import Path

from .symbols import KNOWN, SYNONYMS

# First the commands of LaTeX itself; then those that its classes, the AMS packages, mathtools and graphicx add.
KERNEL, PACKAGED = (
    frozenset("\\" + name for name in paragraph.split())
    for paragraph in Path(__file__).with_name("standard_commands.txt").read_text(encoding="utf-8").split("\n\n")
)
STANDARD = KERNEL | PACKAGED
MATHEMATICAL = KNOWN | SYNONYMS.keys()
SECTIONS = ("\\part", "\\chapter", "\\section", "\\subsection", "\\subsubsection")
DISPLAYS = re.compile(r"(equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|dmath|IEEEeqnarray)\*?")
ALIGNMENTS = re.compile(r"align|gather|multline|array|tabular|matrix|cases|split")  # Each cell is a group.

# Style files redefine these for their looks, and their meaning stays.
_LAYOUT = r"(end)?(document|equation|align|eqnarray)|begin|end|label|left|right|input|include|\\|eqref|par|relax"
_LAYOUT_NAMES = re.compile(rf"\\({_LAYOUT}|small|footnotesize|qed(here)?)")
_WITHOUT_ARGUMENTS = re.compile(
    r"\\(par|(no)?indent|(small|med|big)skip|(new|clear)page|maketitle|makeat(letter|other)|centering|appendix|item"
    r"|tiny|small|[lL]arge|[a-z]+size|tableofcontents|[a-z]+style(?<!pagestyle)|q?quad|(top|mid|bottom)rule|[^A-Za-z@])"
)
_DEFINES = re.compile(
    r"def(?!ault)|let(cs)?$|^\\cs|@name|^\\read(line)?$|(app|pre)to|addto|patch|macro|_g?(set|new|put|clear)"
    r"|^\\((re)?new|provide)(?!line|page|block|theorem)|New|Renew|Provide[^s]|Declare|Define|Undeclare|Let[A-Z]|Copy"
    r"|foreach|^\\(font|@t?for|(set|provide)bool(ean)?|bool(true|false))$"
)
_FONTS = re.compile(r"\\(Declare|Set)(Math(Alphabet|Accent|Radical|Delimiter)|SymbolFontAlphabet)")
_HOOKS = re.compile(
    r"^\\(At[A-Z]|After|Before|every|after|toks|typein|do$|loop|title|author|date|thanks)|Hook|Option|(upper|lower)case"
)
_CHOOSES = re.compile(
    r"\\(if(thenelse|toggle|bool(expr|expe)?|(un)?def(?!ined)[a-z]*|cs(?!name)[a-z]+|str[a-z]+|blank|inlist[a-z]*"
    r"|(num|dim)(comp|equal|greater|less|odd))|not(bool|toggle|blank)|If[A-Z].*|@if.*|.*_if.*)"
)
_READS = re.compile(r"input|include(?!graphics|only|pdf|svg|comment)|import(?!ant)|subfile", re.IGNORECASE)
_ONLY_NAMES = re.compile(r"ref|cite|label|graphics|listing|verbatim|minted|pdf|svg|url|only|^\\(ac|gls)", re.IGNORECASE)


def is_layout(name: str) -> bool:
    return name in SECTIONS or bool(_LAYOUT_NAMES.fullmatch(name))


def is_built_in(name: str) -> bool:
    """Whether it means something in a manuscript that never defines it."""
    return name in STANDARD or name in MATHEMATICAL or not name[1:].replace("@", "a").isalpha()


def takes_no_text(name: str) -> bool:
    """Whether braces after it are ordinary groups, if there are any."""
    return name in MATHEMATICAL or bool(_WITHOUT_ARGUMENTS.fullmatch(name))


def only_typesets(name: str) -> bool:
    """Whether it sets its arguments on the spot, and assigns to none of them."""
    return name in STANDARD and not (defines(name) or chooses(name) or _HOOKS.search(name))


def defines(name: str) -> bool:
    return bool(_DEFINES.search(name))


def defines_locally(name: str) -> bool:
    return name.startswith(("\\foreach", "\\pgfmath"))


def declares_a_font(name: str) -> bool:
    return bool(_FONTS.fullmatch(name))


def chooses(name: str) -> bool:
    """Whether it is a test that takes its branches as arguments, with no `\\fi`."""
    return bool(_CHOOSES.fullmatch(name))


def reads_a_file(name: str) -> bool:
    return bool(_READS.search(name)) and not _ONLY_NAMES.search(name)


def may_read_a_file(name: str) -> bool:
    return name not in STANDARD and not chooses(name) and not _ONLY_NAMES.search(name)


def target_prefix(name: str) -> str:
    """If it takes a name as text, as `\\csdef{k}` and `\\setboolean{k}` do: how the command so named begins."""
    if "bool" in name:
        return "\\if"
    return "\\" if re.search(r"^\\(protected@)?cs(?!_)|@name|:c|[eE]nviron", name) else ""
