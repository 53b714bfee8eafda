"""What LaTeX's commands and Unicode's signs stand for."""


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


GREEK = _commands(
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda mu nu xi pi varpi "
    "rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi "
    "Psi Omega ell hbar"
)
_SAME = {
    "\\le": r"\leq \leqslant \leqq ≤ ⩽", "\\ge": r"\geq \geqslant \geqq ≥ ⩾", "\\ne": r"\neq ≠",
    "<": r"\lt", ">": r"\gt",
    "\\lesssim": "≲", "\\gtrsim": "≳", "\\coloneqq": r"\coloneq \triangleq \doteq \eqqcolon \defeq \eqdef",
    "\\frac": r"\tfrac \dfrac \cfrac \nicefrac \sfrac", "\\binom": r"\tbinom \dbinom", "\\log": r"\ln",
    "\\hat": r"\widehat", "\\tilde": r"\widetilde", "\\bar": r"\overline \widebar", "\\check": r"\widecheck",
    "\\mathbf": r"\bm \boldsymbol \pmb \vec \Vec \mathbold \textbf", "\\mathbb": r"\mathbbm \mathds \Bbb",
    "\\mathrm": r"\operatorname \mathsf \mathtt",
    "\\text": r"\textrm \textup \textnormal \textit \textsc \textsf \mbox \hbox \texttt \emph",
    "\\cdot": "· ⋅", "\\times": "×",
    "-": "− –", "*": r"\ast \star", "|": r"\vert", "\\|": r"\Vert ‖", "\\top": r"\intercal",
    "[": r"\lbrack", "]": r"\rbrack", "\\{": r"\lbrace", "\\}": r"\rbrace", "\\infty": "∞",
    "\\in": "∈", "\\forall": "∀",
    "\\dots": r"\ldots \cdots \dotsc \dotsb", ":": r"\colon", "\\vee": r"\lor", "\\wedge": r"\land",
    "\\preceq": r"\preccurlyeq", "\\succeq": r"\succcurlyeq", "\\neg": r"\lnot",
    "/": r"\div \slash",
    "\\,": r"\; \: \> ~ \thinspace \enspace", "\\quad": r"\qquad \hfill", "\\\\": r"\cr \newline",
}  # fmt: skip
SYNONYMS = {other: name for name, others in _SAME.items() for other in others.split()} | {"\\ ": "\\,", "\\": "\\,"}

RELATIONS = {
    "\\le": "<=", "\\ge": ">=", "<": "<", ">": ">", "=": "==", "\\ne": "!=", "\\lesssim": "<~", "\\gtrsim": ">~",
}  # fmt: skip
DEFINITION = "\\coloneqq"
# These end a side too, and all but \asymp state nothing that can be checked.
OTHER_RELATIONS = _commands(
    "asymp coloneqq approx sim simeq equiv cong propto ll gg prec succ preceq succeq to rightarrow in notin subset "
    "subseteq supset supseteq lessapprox gtrapprox nleq ngeq nleqslant ngeqslant nless ngtr lneq gneq lneqq gneqq"
)
FORWARD, BACKWARD = _commands("implies Rightarrow Longrightarrow"), _commands("Leftarrow Longleftarrow impliedby")
IMPLICATIONS = FORWARD | BACKWARD | _commands("iff Leftrightarrow Longleftrightarrow")

BRACKETS = {
    "(": ")", "[": "]", "\\{": "\\}", "\\lvert": "\\rvert", "\\lVert": "\\rVert", "\\langle": "\\rangle",
    "\\lfloor": "\\rfloor", "\\lceil": "\\rceil",
}  # fmt: skip
BARS = {"|": "\\lvert", "\\|": "\\lVert"}
ACCENTS = _commands("hat tilde bar check dot ddot breve underline")
FONTS = {"\\mathbf": "bold", "\\mathbb": "bb", "\\mathcal": "cal", "\\mathscr": "scr", "\\mathfrak": "frak"}
FONT_SWITCHES = {"\\bf": "\\mathbf", "\\cal": "\\mathcal", "\\rm": "\\mathrm", "\\sf": "\\mathrm"}

FUNCTIONS = _commands(
    "exp log lg sin cos tan cot sec csc sinh cosh tanh coth sech csch arcsin arccos arctan arcsinh arccosh arctanh "
    "asinh acosh atanh erf erfc"
)
EXTREMA = _commands("max min sup inf")
LIMITS = _commands("lim limsup liminf")
BIG_OPERATORS = _commands("sum prod int iint oint") | EXTREMA | LIMITS
NAMED = _commands("Pr det dim deg gcd")
SET_OPERATIONS = _commands("cup cap setminus bigcup bigcap emptyset")
# Any command outside this set may hide a variable.
KNOWN = (
    frozenset({*SYNONYMS.values(), *BRACKETS, *BRACKETS.values(), *RELATIONS, *FONTS})
    | GREEK | OTHER_RELATIONS | ACCENTS | FUNCTIONS | BIG_OPERATORS | NAMED | SET_OPERATIONS
    | _commands("nabla partial mid circ otimes odot exists prime dagger perp pm mp neg sqrt substack")
)  # fmt: skip
