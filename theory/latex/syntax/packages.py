"""What some installed packages define, for the manuscripts that load them."""

from .macros import Macro, Parameter
from .tokens import tokenize

_ONE, _OPTION = (Parameter(),), (Parameter(default=()),)
_ROUND, _SQUARE, _CURLY = r"\left(#1\right)", r"\left[#1\right]", r"\left\{#1\right\}"
_BARS, _DOUBLE_BARS = r"\left|#1\right|", r"\left\|#1\right\|"
_D, _PARTIAL = r"\mathrm{d}", r"\partial"


def _source(text: str) -> tuple[str, ...]:
    return tuple(token.text for token in tokenize(text))


def _macros(names: str, body: str, parameters: tuple[Parameter, ...] = (), *longer: str) -> dict[str, Macro]:
    """They are tentative, so that a definition of the author's takes their place."""
    macro = Macro(_source(body), parameters, sized=parameters == _ONE, longer=(*map(_source, longer),), tentative=True)
    return {f"\\{name}": macro for name in names.split()}


def _derivative(sign: str, function: str, variable: str) -> str:
    return rf"\frac{{{sign}^{{#1}}{function}}}{{{sign}{{{variable}}}^{{#1}}}}"


_LENGTHS = {"\\abs": Macro(_source(_BARS), _ONE, sized=True), "\\norm": Macro(_source(_DOUBLE_BARS), _ONE, sized=True)}
_COMMATH = {
    **_LENGTHS,
    **_macros("del intoo", _ROUND, _ONE),
    **_macros("sbr intcc", _SQUARE, _ONE),
    **_macros("cbr set", _CURLY, _ONE),
    **_macros("intoc", r"\left(#1\right]", _ONE),
    **_macros("intco", r"\left[#1\right)", _ONE),
    **_macros("envert", _BARS, _ONE),
    **_macros("enVert", _DOUBLE_BARS, _ONE),
    **_macros("dif", _D),
    **_macros("od tod dod", _derivative(_D, "#2", "#3"), _OPTION + _ONE + _ONE),
    **_macros("pd tpd dpd", _derivative(_PARTIAL, "#2", "#3"), _OPTION + _ONE + _ONE),
}
_PHYSICS = {
    **_LENGTHS,
    "\\div": Macro(fault="physics makes it a divergence"),
    **_macros("qty quantity", "", (), _CURLY),
    **_macros("pqty", _ROUND, _ONE),
    **_macros("bqty", _SQUARE, _ONE),
    **_macros("Bqty", _CURLY, _ONE),
    **_macros("vqty absolutevalue", _BARS, _ONE),
    **_macros("order", rf"\mathcal{{O}}{_ROUND}", _ONE),
    **_macros("vb va vectorbold vectorarrow", r"\mathbf{#1}", _ONE),
    **_macros("vdot dotproduct", r"\cdot"),
    **_macros("grad gradient", r"\nabla"),
    **_macros("tr trace", r"\operatorname{tr}", (), rf"\operatorname{{tr}}{_ROUND}"),
    **_macros("Tr Trace", r"\operatorname{Tr}", (), rf"\operatorname{{Tr}}{_ROUND}"),
    **_macros("rank", r"\operatorname{rank}"),
    **_macros("ip innerproduct braket", r"\langle#1,#1\rangle", _ONE, r"\langle#1,#2\rangle"),
    **_macros("qq qqtext", r"\quad\text{#1}\quad", _ONE),
    **_macros("dd differential", _D + "^{#1}", _OPTION),
    **_macros("dv derivative", _derivative(_D, "", "#2"), _OPTION + _ONE, _derivative(_D, "#2", "#3")),
    **_macros(
        "pdv partialderivative",
        _derivative(_PARTIAL, "", "#2"),
        _OPTION + _ONE,
        _derivative(_PARTIAL, "#2", "#3"),
        r"\frac{\partial^2#2}{\partial#3\partial#4}",
    ),
}
_BRAKET = _macros("braket Braket", r"\langle#1\rangle", _ONE) | _macros("set Set", _CURLY, _ONE)
PACKAGE_MACROS = {"commath": _COMMATH, "physics": _PHYSICS, "braket": _BRAKET}
