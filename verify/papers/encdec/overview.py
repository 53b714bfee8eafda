"""What `boundcheck verify` leads with."""

from ...records.highlights import MainTheorem, Overview

_FACTOR = r"\mathrm{error} \le \frac{C(\alpha) \gamma d}{\beta^2}"
_WIDTHS = r"{(m_E^{-\alpha} + m_D^{-\alpha})}"
_RANK_BOUND = (
    _FACTOR.replace(r"\le", r"\lesssim") + rf"\ \bigl\{{{{(1 + \sqrt{{\bar m - N}})}}\ {_WIDTHS}"
    r" + (\sum_{n=N+1}^{\bar m} \sigma_n^2)^{1/2}"
    r" + (\sum_{n=N+1}^{\bar m} \sigma_n)^{1/2}\ {(m_E^{-\alpha/2} + m_D^{-\alpha/2})}\bigr\}"
)
_TRUNCATION = (
    r"\int_0^1 {\lVert R - \sum_{n=1}^N \langle R, \phi_n \rangle \phi_n \rVert^2} \, du = \sum_{n=N+1}^{N_0} \lambda_n"
)

OVERVIEW = Overview(
    "Li, Jiang and Li (2022), recurrent encoder-decoders",
    [
        MainTheorem("thm-4.1", "density", printed=r"\mathrm{error} < \epsilon"),
        MainTheorem(
            "thm-4.2", "rate in the widths", "gamma from (36), and floor(m_E/d) for m_E", rf"{_FACTOR} {_WIDTHS}"
        ),
        MainTheorem(
            "thm-4.3", "rate in the coding size", "no gamma on the tail, which all the channels share", _RANK_BOUND
        ),
        MainTheorem("thm-d.1", "error of truncation", printed=_TRUNCATION),
    ],
    {
        "thm-4.2": "the power of beta does not suit the printed gamma",
        "thm-4.2.channels": "d channels need d times the encoder's width",
        "thm-4.3": "gamma multiplies the tails, so the bound does not scale with the target",
        "thm-4.3.channels": "each channel's own singular values do not bound the error",
        "prop-3.1": "with no bound on the inputs, only H = 0 is regular",
        "rem-3.2": "the shift identity loses the latest inputs",
        "thm-c.1": "Jackson's bound needs n >= alpha",
    },
    slips={
        "thm-4.2.rank": "it says any N, where the text before and after it has N >= min(m_E, m_D)",
        "thm-4.2.gamma": "the maximum in gamma includes l = 0, which (8) does not bound",
        "thm-4.2.step": "the step input lies outside the input space, as it does not vanish at infinity",
        "lem-b.1": "it omits that H has a finite norm, which its proof and every theorem assume",
        "eq-19.nested": "the proof of Lemma B.1 needs the sets K'_n to increase",
        "eq-34.converse": "the conditions are called equivalent; the direction that is used holds",
        "eq-120.advantage": "the saving needs alpha >= 2, which the cases beside it state",
        "eq-135": "three matrices have the sizes of their transposes",
    },
    repeats={"eq-96": "thm-4.3", "eq-102": "thm-4.3", "cor-c.1": "thm-c.1"},
    symbols={"root_tail": r"\bigl(\sum \sigma_n\bigr)", "tail": r"\bigl(\sum \sigma_n^2\bigr)"},
)
