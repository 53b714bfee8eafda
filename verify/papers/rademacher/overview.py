"""What `boundcheck verify` leads with."""

from ...records.highlights import MainTheorem, Overview

OVERVIEW = Overview(
    "Gnecco and Sanguineti (2008), Rademacher complexity; each C is given a value",
    [
        MainTheorem("thm-3.1", "Bessel potentials", printed=r"\mathrm{error} \le C \lVert\lambda\rVert_1 \sqrt{h_r/n}"),
        MainTheorem(
            "prop-3.3",
            "radial kernels",
            "sqrt(d + 1) times (tau_1 + tau_2)",
            printed=r"\mathrm{error} \le \lVert\lambda\rVert_1 (C_1 \sqrt{d + 2} + C_2 (\tau_1 + \tau_2)) "
            r"\sqrt{1/n}",
        ),
        MainTheorem(
            "thm-4.1",
            "one component",
            printed=r"\mathrm{error} \le C \lVert\lambda\rVert_1 {(\mathcal{R}_n + \tau)} \sqrt{1/n}",
        ),
        MainTheorem(
            "thm-4.5",
            "uniform deviation",
            printed=r"\sup_F \lvert R - R_{\mathrm{emp}} \rvert \le 2 \tau C \sqrt{\frac1n "
            r"\max\{(\frac{\mathcal{R}_n + \tau}{2\tau})^2, \ln\frac1\delta\}}",
        ),
        MainTheorem(
            "thm-4.7",
            "shared nodes",
            printed=r"\mathrm{error} \le 2 \tau C \lVert\lambda\rVert_{1}\ \sqrt{\frac1n \max\{(\frac{\mathcal{R}_n "
            r"+ \tau}{2\tau})^2, \ln k\}}",
        ),
        MainTheorem(
            "cor-4.10",
            "count of shared nodes",
            printed=r"\mathrm{error} \le \epsilon \ \text{if}\ \tilde n \ge \frac{C^2 "
            r"\lVert\lambda\rVert_1^2}{\epsilon^2}\ \max\{{(\mathcal{R}_n + \tau)^2}, 4\tau^2 \ln k\}",
        ),
        MainTheorem("prop-5.1", "trace bound", printed=r"\mathcal{R}_n(G_K) \le s_K \sqrt{\operatorname{Tr}(T_K)}"),
    ],
    {
        "prop-3.3": "the term in sqrt(d + 2) does not scale with the kernel",
        "eq-3.5": "the prefactor is wrong, but nothing depends on it",
        "eq-3.7.injective": "a one-to-one profile can raise the VC dimension; a monotone one serves",
    },
    slips={
        "sec-4-limit": "the limit that gives Theorem 4.1 is delta -> 1, not delta -> 0",
        "eq-4.19.continuity": "it applies Theorem 4.5, which is stated for continuous functions, to some that jump",
        "prop-5.1.repeated": "the definition of a positive definite kernel omits that the points are distinct",
        "eq-6.4": "the maximum is over all of X, and not over the feasible moves",
    },
    artefacts={
        "eq-4.15": "the integrals are over P_i, where the lines after them have P_j",
        "sec-6-lipschitz": "g(x) is said to be close to x, where x_0 is meant",
    },
    symbols={"mass": r"\lVert\lambda\rVert_1"},
)
