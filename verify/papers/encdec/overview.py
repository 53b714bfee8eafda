"""What `boundcheck verify` leads with."""

from ...records.highlights import MainTheorem, Overview

OVERVIEW = Overview(
    "Li, Jiang and Li (2022), recurrent encoder-decoders",
    [
        MainTheorem("thm-4.1", "density"),
        MainTheorem("thm-4.2", "rate in the widths", "gamma from (36), and floor(m_E/d) for m_E"),
        MainTheorem("thm-4.3", "rate in the coding size", "no gamma on the tail, which all the channels share"),
        MainTheorem("thm-d.1", "error of truncation"),
    ],
    {
        "thm-4.2": "the power of beta does not suit the printed gamma",
        "thm-4.2.channels": "d channels need d times the encoder's width",
        "thm-4.3": "gamma multiplies the tails, so the bound does not scale with the target",
        "thm-4.3.channels": "each channel's own singular values do not bound the error",
        "prop-3.1": "with no bound on the inputs, only H = 0 is regular",
        "rem-3.2": "the shift identity loses the latest inputs",
        "lem-b.1": "the kernel need not be integrable unless H has a finite norm",
        "thm-c.1": "Jackson's bound needs n >= alpha",
    },
)
