"""The reader's value of a macro is the one that pdflatex typesets, or else it is unknown.

Each case is a preamble, then `|` and the start of a body, after which `\\kQ` is typeset. `Q` becomes a suffix of the
case's own, so that one run of pdflatex serves them all.
"""

import random
import re
import shutil
import subprocess

import pytest

from boundcheck.theory.latex.syntax.command_names import KERNEL
from boundcheck.theory.latex.syntax.displays import find_displays
from boundcheck.theory.latex.syntax.preprocessor import Expander

pytestmark = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")

RANDOM_CASES = 700
START = r"\documentclass{article}\usepackage{amsmath,ifthen,etoolbox}\makeatletter" + "\n"
FILES = {
    "oneQ.tex": r"\def\kQ{1}",
    "packQ.sty": r"\newcommand\setQ[1]{\def\kQ{#1}}\setQ{1}",
    "optQ.sty": r"\def\kQ{3}\DeclareOption{one}{\def\kQ{1}}\ProcessOptions\relax",
    "lateQ.sty": r"\AtEndOfPackage{\def\kQ{1}}\def\kQ{3}",
    "endQ.tex": "\\endinput\\def\\kQ{1}\n\\def\\kQ{2}",
    "guardQ.tex": "\\ifnum1=2 \\endinput\\fi\n\\def\\kQ{1}",
    "stopQ.tex": "\\ifnum1=1 \\expandafter\\endinput\\fi\n\\def\\kQ{1}",
    "subQ/twoQ.tex": r"\def\kQ{2}",
}
# These must be read, not merely left unknown.
FOLLOWED = r"""
\newcommand{\kQ}{3}\renewcommand*{\kQ}{1}
\def\kQ{1}\begingroup\def\kQ{3}\endgroup
\def\kQ{1}\bgroup\def\kQ{3}\egroup
\def\kQ{3}{\global\def\kQ{1}}
\def\kQ{3}{\def\kQ{2}{\gdef\kQ{1}}}
\def\kQ{3}{\gdef\kQ{1}\def\kQ{2}}
\def\kQ{3}{\global\renewcommand\kQ{1}}
\def\kQ{3}{\global\relax\long\def\kQ{1}}
\def\aQ{1}\def\kQ{3}{\global\let\kQ=\aQ}
\def\aQ{1}\edef\kQ{\aQ}\def\aQ{3}
\def\aQ{1}\edef\kQ{\noexpand\aQ}\def\aQ{3}
\def\aQ{1}\def\kQ{3}{\xdef\kQ{\kQ\aQ}}
\def\kQ{3}\expandafter\def\csname kQ\endcsname{1}
\def\nQ{kQ}\def\kQ{3}\expandafter\renewcommand\csname\nQ\endcsname{1}
\def\kQ{3}\expandafter\def\expandafter\kQ\expandafter{\kQ1}
\def\aQ{1}\def\kQ{\csname aQ\endcsname}
\newif\ifaQ\aQtrue\unless\ifaQ\def\kQ{3}\else\def\kQ{1}\fi
\newif\ifaQ{\aQtrue}\ifaQ\def\kQ{3}\else\def\kQ{1}\fi
\newif\ifaQ{\global\aQtrue}\ifaQ\def\kQ{3}\else\def\kQ{1}\fi
\let\ifaQ\iffalse\def\kQ{1}\ifaQ\def\kQ{3}\fi
\def\kQ{1}\iffalse\ifvmode\fi\def\kQ{3}\fi
\def\kQ{1}\ifdefined\kQ\else\def\kQ{3}\fi
\def\kQ{1}\ifx\kQ\undefined\def\kQ{3}\fi
\def\kQ{1}\providecommand\kQ{3}
\providecommand\kQ{3}
\def\kQ{1}\let\kQ\relax\providecommand\kQ{3}
\def\kQ{3}\AtBeginDocument{\renewcommand{\kQ}{1}}\def\kQ{2}
\def\setQ#1{\def\kQ{#1}}\def\kQ{3}\setQ1
\def\aQ#1{#1#1}\def\bQ{\aQ}\def\kQ{\bQ 1}
\def\aQ#1 {#1#1}\def\kQ{\aQ 12 }
\let\dQ\def\def\kQ{3}\dQ\kQ{1}
\def\kQ{3}\let\kQ=1
\def\kQ{3}\RenewDocumentCommand{\kQ}{}{1}
\def\kQ{3}\def\aQ{1}\RenewCommandCopy\kQ\aQ
\def\kQ{3}\renewrobustcmd{\kQ}{1}
\def\lQ#1{\ifx\lQ#1\else\expandafter\def\csname#1Q\endcsname{1}\expandafter\lQ\fi}\def\kQ{3}\lQ abk\lQ
\def\kQ{3}\input{oneQ}
\def\kQ{3}\input oneQ\relax
\def\kQ{3}\def\nQ{one}\def\fQ{\nQ Q}\input{\fQ}
\def\kQ{3}\InputIfFileExists{oneQ}{\def\kQ{2}}{}
\def\kQ{3}\InputIfFileExists{absentQ}{}{\def\kQ{2}}
\def\kQ{3}\input{endQ}
\def\kQ{3}\def\input@path{{subQ/}}\input{twoQ}
\def\kQ{3}\usepackage{packQ}
\def\kQ{1}|$\def\kQ{3}$ \(\def\kQ{2}\)
\def\kQ{1}|\[\def\kQ{3}\] $$\def\kQ{2}$$
\def\kQ{1}|\begin{center}\def\kQ{3}\end{center}
\def\kQ{1}\newenvironment{eQ}{\def\kQ{3}}{\def\kQ{2}}|\begin{eQ}\end{eQ}
\def\kQ{1}\newenvironment{eQ}{\def\aQ{2}}{\xdef\kQ{\aQ}}|\begin{eQ}\end{eQ}
\def\kQ{1}|\textbf{\kQ} \section{\kQ} \noindent{\def\kQ{2}} \verb+\def\kQ{3}+
"""
OTHERS = r"""
\newtoggle{vQ}\def\kQ{3}\iftoggle{vQ}{}{\def\kQ{1}}
\newtoggle{vQ}\def\aQ{\def\kQ{1}}\def\bQ{\def\kQ{2}}\iftoggle{vQ}\bQ\aQ
\newtoggle{vQ}\def\aQ{\def\kQ{1}}\def\bQ{\def\kQ{2}}\iftoggle{vQ}\aQ\aQ\iftoggle{vQ}\aQ\bQ
\newboolean{bQ}\setboolean{bQ}{true}\ifbQ\def\kQ{1}\else\def\kQ{3}\fi
\newif\ifbQ\booltrue{bQ}\ifbQ\def\kQ{1}\else\def\kQ{3}\fi
\newif\ifbQ\ifnum1=1 \bQtrue\fi\ifbQ\def\kQ{1}\else\def\kQ{3}\fi
\newif\ifbQ\csname bQtrue\endcsname\ifbQ\def\kQ{1}\else\def\kQ{3}\fi
\ifcase1 \def\kQ{3}\or\def\kQ{1}\else\def\kQ{2}\fi
\def\kQ{3}\@namedef{kQ}{1}
\def\kQ{3}\csdef{kQ}{1}
\def\nQ{kQ}\def\kQ{3}\csdef{\nQ}{1}
\def\aQ{1}\def\kQ{3}\cslet{kQ}\aQ
\def\aQ{1}\def\kQ{3}\letcs\kQ{aQ}
\def\kQ{3}\appto\kQ{1}
\def\kQ{3}{\gappto{\kQ}{1}}
\def\kQ{3}\g@addto@macro\kQ{1}
\def\kQ{3}\patchcmd{\kQ}{3}{1}{}{}
\def\kQ{3}\chardef\kQ=`1
\def\kQ{3}\mathchardef\kQ="7031
\def\kQ{3}\futurelet\kQ\@gobble1
\def\kQ{3}\protected@edef\kQ{1}
\def\kQ{3}\numdef\kQ{1+1}
\def\kQ{3}\edef\kQ{\the\numexpr1+1\relax}
\def\kQ{3}\ExplSyntaxOn\cs_set:Npn\kQ{1}\ExplSyntaxOff
\def\kQ{3}\ExplSyntaxOn\tl_set:cn{kQ}{1}\ExplSyntaxOff
\def\kQ{3}\DeclareExpandableDocumentCommand\kQ{}{1}
\def\kQ{1}\newcommand\kQ{3}
\def\kQ{1}\ProvideDocumentCommand\kQ{}{3}
\csdef{kQ}{1}\providecommand\kQ{3}
\ifnum1=2 \def\kQ{1}\fi\providecommand\kQ{3}
\AtEndPreamble{\def\kQ{1}}\def\kQ{3}
\def\kQ{3}\AtEndPreamble{\setQ}\def\setQ{\def\kQ{1}}
\def\setQ{\def\kQ{1}}\AtEndPreamble\setQ\def\kQ{3}
\def\aQ{3}\AtEndPreamble{\let\kQ\aQ}\def\aQ{1}
\newif\ifaQ\def\kQ{3}\AtEndPreamble{\ifaQ\def\kQ{1}\fi}\aQtrue
\AddToHook{begindocument}{\def\kQ{1}}\def\kQ{3}
\everydisplay\expandafter{\the\everydisplay\def\kQ{1}}\def\kQ{3}
\AtBeginEnvironment{quote}{\gdef\kQ{1}}|\def\kQ{3}\begin{quote}x\end{quote}
\def\kQ{3}\def\setQ{\def\kQ{1}}{\aftergroup\setQ}
\def\kQ{3}\ifnum1=1 \def\setQ{\def\kQ{1}}\else\def\setQ{}\fi\setQ
\def\kQ{3}\def\setQ{\def\kQ{1}}\ifnum1=2 \expandafter\setQ\fi
\def\kQ{3}\ifnum1=2 \expandafter\providecommand\else\expandafter\renewcommand\fi\kQ{1}
\def\kQ{3}{\ifnum1=1 \global\fi\def\kQ{1}}
\def\kQ{3}{\ifnum1=2 \global\fi\def\kQ{1}}
\def\kQ{3}\ifnum1=2 \begingroup\fi\def\kQ{1}\ifnum1=2 \endgroup\fi
\def\kQ{3}\ifnum1=1 \begingroup\fi\def\kQ{1}\ifnum1=1 \endgroup\fi
\def\kQ{3}\begingroup\ifnum1=2 \endgroup\fi\def\kQ{1}\ifnum1=1 \endgroup\fi
\def\kQ{3}\begingroup\edef\xQ{\endgroup\def\noexpand\kQ{\number1}}\xQ
\def\kQ{3}\def\aQ{3}\count@=0 \loop\let\kQ\aQ\def\aQ{1}\advance\count@1 \ifnum\count@<2 \repeat
\def\kQ{3}\@for\xQ:=kQ\do{\expandafter\def\csname\xQ\endcsname{1}}
\def\kQ{3}\def\xQ{a}\@for\xQ:=a,kQ\do{\expandafter\def\csname\xQ\endcsname{1}}
\def\kQ{3}\def\setQ#1{\csdef{#1}{1}}\forcsvlist{\setQ}{kQ}
\def\kQ{3}\def\setQ#1{\csdef{#1}{1}}\forcsvlist\setQ{kQ}
\def\kQ{3}\def\do#1{\def\kQ{#1}}\docsvlist{1}
\lowercase{\def\kQ{A}}
\def\kQ{3}\scantokens{\def\kQ{1}}
\def\kQ{3}\@firstoftwo{\def\kQ{1}}{\def\kQ{2}}
\def\kQ{3}\toks@={\def\kQ{1}}\def\kQ{2}\the\toks@
\newcommand\aQ[1][1]{#1}\let\kQ\aQ\renewcommand\aQ[1][1]{3}
\DeclareRobustCommand\aQ{3}\edef\xQ{}\let\kQ\aQ\DeclareRobustCommand\aQ{1}
\protected\def\aQ{3}\edef\kQ{\aQ}\def\aQ{1}
\def\kQ{3}\NewDocumentCommand\setQ{sm}{\def\kQ{#2}}\setQ{1}
\def\kQ{3}\def\setQ{\@ifstar\aQ\bQ}\def\aQ#1{}\def\bQ#1{\def\kQ{#1}}\setQ{1}
\def\kQ{3}\def\setQ{\@empty\def\kQ{1}}\setQ
\def\kQ{3}\def\setQ#1{\@namedef{#1}{1}}\setQ{kQ}
\def\kQ{3}\def\setQ#1{\@namedef{k#1}{1}}\setQ{Q}
\def\kQ{3}\def\setQ#1{\@empty\def#1{1}}\setQ\kQ
\def\kQ{3}\def\setQ#1#2{\@empty\def#2{#1}}\setQ{1}\kQ
\def\kQ{3}\def\setQ#1#2{\@namedef{#2}{#1}}\setQ{1}{kQ}
\def\v@Q{3}\def\kQ{\v@Q}\def\setQ#1{\gdef\v@Q{#1}}\setQ1
\def\kQ{3}\def\setQ{\@empty\gdef\kQ{1}}\AtEndPreamble{\setQ}\def\kQ{2}
\usepackage[one]{optQ}
\usepackage{optQ}
\usepackage{lateQ}
\def\kQ{3}\ifnum1=2 \usepackage{packQ}\fi\def\kQ{2}\usepackage{packQ}
\def\kQ{3}\IfFileExists{absentQ}{\input{oneQ}}{}
\def\kQ{3}\@input{oneQ}
\def\kQ{3}\input{guardQ}
\def\kQ{3}\input{stopQ}
\def\kQ{3}|\begin{tabular}{cc}\def\kQ{1}a&\xdef\kQ{\kQ}\end{tabular}
\def\kQ{3}|\mbox{\def\kQ{1}}
\def\kQ{3}|$\left(\def\kQ{1}\right)\xdef\kQ{\kQ}$
"""
STATEMENTS = r"""
\def\kQ{N} \gdef\kQ{N} \global\def\kQ{N} \def\aQ{N} \gdef\aQ{N} \let\kQ\aQ \global\let\kQ\aQ \edef\kQ{\aQ}
\xdef\kQ{\aQ} \renewcommand\kQ{N} \providecommand\kQ{N} \csdef{kQ}{N} \csgdef{aQ}{N} \sQtrue \sQfalse \global\sQtrue
\setQ \def\setQ{\def\kQ{N}} \def\setQ{\gdef\aQ{N}} \expandafter\def\csname~kQ\endcsname{N} \def\kQ{N} \def\kQ{N}
"""
FRAMES = r"""
{X} \begingroup~X\endgroup \iftrue~X\else~Y\fi \iffalse~X\else~Y\fi \ifsQ~X\else~Y\fi \unless\ifsQ~X\fi
\ifnum1=1~X\else~Y\fi \ifnum1=2~X\fi \ifx\kQ\aQ~X\else~Y\fi \ifthenelse{1=1}{X}{Y} \ifdef{\kQ}{X}{Y}
\@ifundefined{kQ}{X}{Y} \AtBeginDocument{X} \AtEndPreamble{X} \@firstofone{X} \@gobble{X} {X} {X{Y}}
"""


def program(generator, depth):
    def statement():
        if depth and generator.random() < 0.45:
            frame = generator.choice(FRAMES.split())
            return re.sub("[XY]", lambda _: program(generator, depth - 1), frame)
        return generator.choice(STATEMENTS.split()).replace("N", str(generator.randrange(10)))

    return " ".join(statement() for _ in range(generator.randint(1, 3))).replace("~", " ")


def suffixed(text, number):
    return text.replace("Q", "z" + "".join(chr(ord("a") + int(digit)) for digit in str(number)))


def pdflatex(folder, source):
    (folder / "all.tex").write_text(source)
    command = ["pdflatex", "-interaction=batchmode", "-draftmode", "all.tex"]
    subprocess.run(command, cwd=folder, capture_output=True, timeout=300)
    return (folder / "all.log").read_text(errors="replace")


def typeset(folder, cases):
    parts = [suffixed(case, number).partition("|") for number, case in enumerate(cases)]
    probe = r"\[\setbox0\hbox{$\kQ$}\showbox0\]\par"
    bodies = [body + suffixed(probe, number) for number, (_, _, body) in enumerate(parts)]
    preambles = "\n".join(preamble for preamble, _, _ in parts)
    lines = [START + preambles, r"\begin{document}\showboxbreadth9 \showboxdepth9", *bodies, r"\end{document}"]
    boxes = re.findall(r"> \\box0=(.*?)! OK", pdflatex(folder, "\n".join(lines)), re.DOTALL)
    assert len(boxes) == len(cases)
    return ["".join(re.findall(r"^\.+\\O\S+ (\w)$", box, re.MULTILINE)) for box in boxes]


def read(folder, case, number):
    preamble, _, body = case.partition("|")
    source = START + preamble + "\n\\begin{document}" + body + r"\[\kQ\]\end{document}"
    (folder / "one.tex").write_text(suffixed(source, number))
    expander = Expander()
    tokens = find_displays(expander, expander.file(folder / "one.tex"))[-1].tokens
    # A command that is left over is refused by the reader of formulas.
    return None if any(t.fault or t.is_command for t in tokens) else "".join(t.text for t in tokens).replace(" ", "")


def values(folder, cases):
    for number, case in enumerate(cases):
        for name, text in FILES.items():
            if re.search(r"(one|pack|opt|late|end|guard|stop|two)(Q|\})", case):
                (folder / suffixed(name, number)).parent.mkdir(exist_ok=True)
                (folder / suffixed(name, number)).write_text(suffixed(text, number) + "\n")
    ours = [read(folder, case, number) for number, case in enumerate(cases)]
    return list(zip(cases, ours, typeset(folder, cases), strict=True))


def test_what_is_followed_has_its_value(tmp_path):
    found = values(tmp_path, FOLLOWED.strip().split("\n"))
    assert [row for row in found if row[1] != row[2]] == []


def test_what_is_not_followed_is_unknown(tmp_path):
    found = values(tmp_path, OTHERS.strip().split("\n"))
    assert all(theirs for _, _, theirs in found)
    assert [row for row in found if row[1] not in (None, row[2])] == []


def test_random_programs_are_read_as_pdflatex_reads_them(tmp_path):
    generator = random.Random(1)
    start = r"\def\kQ{0}\def\aQ{1}\def\setQ{}\newif\ifsQ "
    found = values(tmp_path, [start + program(generator, 3) for _ in range(RANDOM_CASES)])
    assert [row for row in found if row[1] not in (None, row[2])] == []
    assert sum(ours is not None for _, ours, _ in found) > RANDOM_CASES // 2


def test_the_listed_commands_are_those_of_latex(tmp_path):
    probes = "".join(f"\\ifdefined{name}\\else\\typeout{{missing}}\\fi\n" for name in KERNEL if name.islower())
    probes = re.sub(r"\\ifdefined\\(\w+)", r"\\ifcsname \1\\endcsname", probes)
    log = pdflatex(tmp_path, probes + r"\typeout{all probed}\stop")
    assert "all probed" in log and log.count("\nmissing") < len(KERNEL) // 50  # Releases differ a little.
