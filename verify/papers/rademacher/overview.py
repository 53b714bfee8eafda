"""What `boundcheck verify` leads with."""

from ...records.highlights import MainTheorem, Overview

OVERVIEW = Overview(
    "Gnecco and Sanguineti (2008), Rademacher complexity; each C is given a value",
    [
        MainTheorem("thm-3.1", "Bessel potentials"),
        MainTheorem("prop-3.3", "radial kernels", "sqrt(d + 1) times (tau_1 + tau_2)"),
        MainTheorem("thm-4.1", "one component"),
        MainTheorem("thm-4.5", "uniform deviation"),
        MainTheorem("thm-4.7", "shared nodes"),
        MainTheorem("cor-4.10", "count of shared nodes"),
        MainTheorem("prop-5.1", "trace bound"),
    ],
    {
        "prop-3.3": "the term in sqrt(d + 2) does not scale with the kernel",
        "eq-3.5": "the value is (2 pi)^(d/2) times too large; nothing depends on it",
        "eq-3.7.injective": "a one-to-one profile can raise the VC dimension; a monotone one serves",
    },
)
