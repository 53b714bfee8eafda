"""Wordings after which a statement is not in force, so that no step may be proved from it."""

import re

import pytest

NOT_IN_FORCE = [
    r"<p>We must have $P\le 5$ for the argument to work. We have STEP</p>",
    r"<p>The desired inequality is $P\le 5$. We have STEP</p>",
    r"<p>The theorem follows from $P\le 5$, which we now prove. We have STEP</p>",
    r"<p>Next we bound the second term, namely $P\le 5$. Indeed, STEP</p>",
    r"<p>We have $P\le 5$. Indeed, STEP</p>",
    r"<p>We have $P\le 5$. To see this, note that STEP</p>",
    r"<p>Note that $P\le 5$, because STEP</p>",
    r"<p>\textbf{Step 1: $P\le 5$.} We have STEP</p>",
    r"<p>\paragraph{Proof that $P\le 5$.} We have STEP</p>",
    r"<p>The problem reduces to $P\le 5$. We have STEP</p>",
    r"<p>The following inequality is the key, and is proved below: \[P\le 5.\] We have STEP</p>",
    r"<p>A sufficient condition is $P\le 5$. We have STEP</p>",
    r"<p>We shall see that $P\le 5$. We have STEP</p>",
    r"<p>Is $P\le 5$? We have STEP</p>",
    r"<p>It is unclear that $P\le 5$. We have STEP</p>",
    r"<p>It is wrong that $P\le 5$. We have STEP</p>",
    r"<p>A naive bound $P\le 5$ is incorrect. We have STEP</p>",
    r"<p>The inequality $P\le 5$ is violated. We have STEP</p>",
    r"<p>This contradicts $P\le 5$. We have STEP</p>",
    r"<p>We can rule out $P\le 5$. We have STEP</p>",
    r"<p>The case $P\le 5$ is trivial. We have STEP</p>",
    r"<p>If $P\le 5$ we are done. So STEP</p>",
    r"<p>If $P\le 5$, there is nothing to prove. Hence STEP</p>",
    r"<p>When $P\le 5$ the claim is trivial. Thus STEP</p>",
    r"<p>First assume $P\le 5$. Then $R\le 1$. In the general case, STEP</p>",
    r"<p>Assume for the moment that $P\le 5$. Then $R\le 1$. We now remove this assumption. We have STEP</p>",
    r"<p>Suppose first that $P\le 5$. Then $R\le 1$. In the opposite case we have STEP</p>",
    r"<p>We distinguish two cases, $P\le 5$ and $P>5$. We have STEP</p>",
    r"<p>There are two cases: $P\le 5$ and $R>5$. We have STEP</p>",
    r"<p>One of $P\le 5$ and $R\le 5$ must hold. We have STEP</p>",
    r"<p>At least one of the following holds: <e>\item $P\le 5$, \item $R\le 5$.</e> We have STEP</p>",
    r"<p>We have $P\le 5$ or the algorithm stops. Hence STEP</p>",
    r"<p>The algorithm stops or $P\le 5$. Hence STEP</p>",
    r"<p>We have $P\le 5$ unless $R=0$. Hence STEP</p>",
    r"<p>We have $P\le 5$ except on a set of measure $\delta$. Hence STEP</p>",
    r"<p>With probability $1/2$, $P\le 5$. Hence STEP</p>",
    r"<p>With probability $1-\delta$, we have $P\le 5$. Hence STEP</p>",
    r"<p>With probability at least $1-\delta$ the following holds. \[P\le 5.\] Hence STEP</p>",
    r"<p>With probability at least $1-\delta$: <e>\item $P\le 5$, \item $R\le 5$.</e> Hence STEP</p>",
    r"<p>In expectation, $P\le 5$. Hence STEP</p>",
    r"<p>It is likely that $P\le 5$. Hence STEP</p>",
    r"<p>The event $P\le 5$ has probability $1/2$. Hence STEP</p>",
    r"<p>For example, $P=5$ gives $R=1$. We have STEP</p>",
    r"<p>In the convex setting, $P\le 5$. We have STEP</p>",
    r"<p>For quadratic losses we have $P\le 5$. We have STEP</p>",
    r"<l>\label{l}If $f$ is self-concordant, then $P\le 5$.</l><t>$R\le 1$.</t><p>By Lemma \ref{l}, STEP</p>",
    r"<l>\label{l}Suppose the data are separable. Then $P\le 5$.</l><t>$R\le 1$.</t><p>By Lemma \ref{l}, STEP</p>",
    r"<l>\label{l}With probability at least $1-\delta$, $P\le 5$.</l><t>$R\le 1$.</t><p>By Lemma \ref{l}, "
    r"STEP</p>",
    r"<l>\label{l}$P\le 5$.</l><t>$R\le 1$.</t><p>Unlike in Lemma \ref{l}, STEP</p>",
    r"<l>\label{l}$P\le 5$.</l><p>By Theorem \ref{t}, STEP</p><t>\label{t}$P\le 4$.</t><p>By Lemma "
    r"\ref{l}, we are done.</p>",
    r"<t>$R\le 1$.</t><p>Let $a\le 1$. Then <equation>\label{q}P\le 5.</equation></p><t>$S\le "
    r"1$.</t><p>By \eqref{q}, STEP</p>",
    r"<t>If $a\le 1$ then $R\le 1$.</t><p>We get <equation>\label{q}P\le 5.</equation></p><t>$S\le "
    r"1$.</t><p>By \eqref{q}, STEP</p>",
    r"<t>The following are equivalent: (i) $P\le 5$; (ii) $R\le 5$.</t><p>STEP</p>",
    r"<t>Assume $a>0$; $P\le 5$ and $R\le 5$ follow.</t><p>STEP</p>",
    r"<t>Gradient descent with $\eta\le 1$ converges with $P\le 5$. Moreover $R\le 1$.</t><p>STEP</p>",
    r"<t>The algorithm returns a point $x$ such that $P\le 5$. Its cost satisfies $R\le 1$.</t><p>STEP</p>",
    r"<t>For any $a>0$ one can choose $x$ so that $P\le 5$, and then $R\le 1$.</t><p>STEP</p>",
    r"Our main result is that \[P = 5.\] <t>We have $P=5$.</t><p>STEP</p>",
    r"<t>We have $P\le 5$.</t><p>Recall the statement: $P\le 5$. We have STEP</p>",
    r"<p>\sout{We have $P\le 5$.} We have STEP</p>",
    r"<a>One of the following holds: (a) $P\le 5$; (b) $R\le 5$.</a><t>$S\le 1$.</t><p>STEP</p>",
    r"<a>With probability $1-\delta$, $P\le 5$.</a><t>$S\le 1$.</t><p>STEP</p>",
    r"Previous work assumes that $P\le 5$. <t>$S\le 1$.</t><p>STEP</p>",
    r"Smith et al. \cite{s} assume $P\le 5$, which we drop. <t>$S\le 1$.</t><p>STEP</p>",
    r"In our experiments we set $P=5$. <t>$S\le 1$.</t><p>STEP</p>",
    r"For instance, let $P=5$. \par <t>$S\le 1$.</t><p>STEP</p>",
    r"<p>We do not assume that $P\le 5$. STEP</p>",
    r"<p>Without assuming $P\le 5$, we get STEP</p>",
    r"<p>Regardless of $P\le 5$, we get STEP</p>",
    r"<p>The crux is to get $P\le 5$. We have STEP</p>",
    r"<p>Our target: \[P\le 5.\] We have STEP</p>",
    r"<p>The lemma asserts that \[P\le 5.\] We have STEP</p>",
    r"<p>So the theorem boils down to the inequality \[P\le 5.\] We have STEP</p>",
    r"<p>The rest of the proof is devoted to \[P\le 5.\] We have STEP</p>",
    r"<p>Thus it is sufficient to have $P\le 5$. We have STEP</p>",
    r"<p>One is led to believe that \[P\le 5.\] We have STEP</p>",
    r"<p>It was incorrectly claimed in \cite{a} that \[P\le 5.\] We have STEP</p>",
    r"<p>Under the good event, \[P\le 5.\] Next, STEP</p>",
    r"<p>After the burn-in phase, \[P\le 5.\] Next, STEP</p>",
    r"<p>Before the first restart, $P\le 5$. Next, STEP</p>",
    r"<p>To first order, \[P= 5.\] Next, STEP</p>",
    r"<p>Up to constants, \[P\le 5.\] Next, STEP</p>",
    r"<p>Dropping lower-order terms, \[P\le 5.\] Next, STEP</p>",
    r"<p>Half of the time, $P\le 5$. Next, STEP</p>",
    r"<p>\textbf{Convex case.} We have $P\le 5$. \par \textbf{Non-convex case.} We have STEP</p>",
    r"<p>Suppose $P\le 5$. Then $R\le 1$, which cannot be. Hence STEP</p>",
    r"<p>Suppose $P\le 5$. Then $R\le 1$, contrary to our assumption. Hence STEP</p>",
    r"<p>Suppose $P\le 5$. Then $R\le 1$, violating the choice of $R$. Hence STEP</p>",
    r"<p>Suppose that the claim is false. Then $P\le 5$. This is absurd. Hence STEP</p>",
    r"<p>\[ P \overset{?}{\le} 5 \] STEP</p>",
    r"<p>\[ P \overset{!}{=} 5 \] STEP</p>",
    r"<p>\[ P \le 5 \quad (n \text{ even}) \] STEP</p>",
    r"<p>\[ P \le 5 \quad (x>0) \] STEP</p>",
    r"<p>\[ P \le 5 \quad \text{(to be shown)} \] STEP</p>",
    r"<p>\[ P \le 5 \quad \text{eventually} \] STEP</p>",
    r"<t>Let $a>0$. Then $R\le 1$. In particular, taking $P=5$ gives $R\le 2$.</t><p>STEP</p>",
    r"<t>Let $a>0$. Then $R\le 1$. Setting $P=5$, we get $R\le 2$.</t><p>STEP</p>",
    r"<a>\label{s}$P\le 5$.</a><t>Without Assumption \ref{s}, $R\le 1$.</t><p>STEP</p>",
    r"<p>The heart of the matter is the bound \[P\le 5.\] We begin with STEP</p>",
    r"<p>So we are reduced to \[P\le 5.\] We have STEP</p>",
    r"<p>The statement can be rephrased as \[P\le 5.\] We have STEP</p>",
    r"<p>Restricted to the subspace $V$, we have $P\le 5$. Next, STEP</p>",
    r"<p>Locally, we have \[P\le 5.\] Next, STEP</p>",
    r"<p>With confidence $1-\delta$, \[P\le 5.\] Next, STEP</p>",
    r"<p>Should the step be accepted, we have $P\le 5$. Next, STEP</p>",
    r"<p>Were $f$ convex, we would get \[P\le 5.\] Instead, STEP</p>",
    r"<p>Naively, one gets \[P\le 5.\] Next, STEP</p>",
    r"<p>Compare this with $P\le 5$ in the noiseless model. Next, STEP</p>",
    r"<p>The loop exits as soon as $P\le 5$. Next, STEP</p>",
    r"<p>\textbf{Small $P$.} Suppose $P\le 5$. Then $R\le 1$. \par \textbf{Large $P$.} Here STEP</p>",
    r"<p>Suppose $P\le 5$. Then $R\le 1$ and we are done. So STEP</p>",
]
NOT_FOR_ALL = [
    r"<p>We have $P_t\le 5$ for all but one $t$. Hence STEP(P_1)</p>",
    r"<p>We have $P_t\le 5$ for at least one $t$. Hence STEP(P_1)</p>",
    r"<p>We have $P_t\le 5$ for some $t$. Hence STEP(P_1)</p>",
    r"<p>On each mistake round $t$, $P_t\le 5$. Hence STEP(P_1)</p>",
    r"<p>For every suboptimal arm $i$, $P_i\le 5$. Hence STEP(P_1)</p>",
    r"<p>Pick an index $k$ with $P_k\le 5$. Hence STEP(P_1)</p>",
    r"<t>Let $k$ be an index such that $P_k\le 5$. Then $R\le 1$.</t><p>STEP(P_1)</p>",
    r"<t>Suppose there is a $k$ with $P_k\le 5$. Then $R\le 1$.</t><p>STEP(P_1)</p>",
    r"<t>Suppose $P_k\le 5$ for some $k$. Then $R\le 1$.</t><p>STEP(P_1)</p>",
    r"<t>If $P_k\le 5$, then $R_k\le 1$.</t><p>STEP(P_1)</p>",
    r"<p>We have $f(x)\le 1$ for $x$ in the unit ball. Hence STEP(f(3))</p>",
    r"<p>Recall that $h(x)\le 1$ on $[0,1]$. Hence STEP(h(3))</p>",
    r"<p>At the optimum $x$, $f(x)\le 1$. Hence STEP(f(3))</p>",
    r"<p>Most $t$ satisfy $P_t\le 5$. Next, STEP(P_1)</p>",
    r"<p>Some $t$ satisfies $P_t\le 5$. Next, STEP(P_1)</p>",
    r"<p>At least one index $t$ satisfies \[P_t\le 5.\] Next, STEP(P_1)</p>",
    r"<p>The selected arm $i$ satisfies \[P_i\le 5.\] Next, STEP(P_1)</p>",
    r"<p>Suppose a mistake is made in round $t$. Then $P_t\le 5$. Next, STEP(P_1)</p>",
    r"<p>\[ P_t \le 5 \quad \text{i.o.} \] STEP(P_1)</p>",
    r"<p>For each $t$ let $c=P_t$. Then $c\le 5$. STEP(c)</p>",
    r"<p>For distinct $i$ and $j$, \[ A_{ij}=0. \] Next STEP(A_{11})</p>",
    r"<l>\label{l}For every integer $x$, $x^2\ge x$.</l><t>$R\le 1$.</t><p>By Lemma \ref{l}, STEP(x)</p>",
]
NOT_THE_PROPERTY = [
    r"<t>Let $f$ be $(L_0,L_1)$-smooth. Then $R\le 1$.</t><p>STEP(f(1))</p>",
    r"<t>Let $f:C\to\R$ be $L$-smooth. Then $R\le 1$.</t><p>STEP(f(x))</p>",
    r"<t>Let $f$ be convex near $x$. Then $R\le 1$.</t><p>STEP(f(3))</p>",
    r"<t>Let $f$ be convex in a neighbourhood of $0$. Then $R\le 1$.</t><p>STEP(f(3))</p>",
    r"<t>Let $f$ be convex on the unit ball. Then $R\le 1$.</t><p>STEP(f(3))</p>",
    r"<t>Let $f$ be $L$-smooth along the trajectory. Then $R\le 1$.</t><p>STEP(f(3))</p>",
    r"<t>Let $f$ be convex or concave. Then $R\le 1$.</t><p>STEP(f(3))</p>",
    r"<t>Let $f$ be $L$-smooth, not necessarily convex. Then $R\le 1$.</t><p>STEP(f(3))</p>",
    r"<t>Let $f$ be piecewise convex, and $g$ be log concave. Then $R\le 1$.</t><p>STEP(f(3)+g(1))</p>",
    r"<t>Let $f$ be $L$-smooth in expectation. Then $R\le 1$.</t><p>STEP(f(3))</p>",
    r"<t>Let $f$ be coordinate-wise $L$-smooth. Then $R\le 1$.</t><p>STEP(f(3))</p>",
    r"<t>Let $x$ be a local minimizer of $f$. Then $R\le 1$.</t><p>STEP(f(x))</p>",
    r"<t>Let $x$ be an approximate minimizer of $f$. Then $R\le 1$.</t><p>STEP(f(x))</p>",
    r"<t>Let $x$ be a minimizer of $f$ over the unit ball. Then $R\le 1$.</t><p>STEP(f(x))</p>",
    r"<t>Let $X_1,\dots,X_n$ be pairwise independent random variables. Then $R\le 1$.</t><p>STEP(X_1)</p>",
    r"<t>Let $X_1,\dots,X_n$ be independent given $Y$. Then $R\le 1$.</t><p>STEP(X_1)</p>",
    r"<t>Let $g$ be a stochastic subgradient of $f$ at $x$. Then $R\le 1$.</t><p>STEP(g)</p>",
    r"<t>Let $y$ be the Bregman projection of $x$ onto $C$. Then $R\le 1$.</t><p>STEP(y)</p>",
    r"<t>Let $f$ have an $L$-Lipschitz Hessian. Then $R\le 1$.</t><p>STEP(f(1))</p>",
    r"<t>Let $f$ be increasing for $x\ge 1$. Then $R\le 1$.</t><p>STEP(f(0))</p>",
    r"<t>Suppose $f$ is convex. Then $R\le 1$.</t><t>Suppose $g$ is convex. Then $S\le 1$.</t><p>[Proof "
    r"of Theorem 1] STEP(g(1))</p>",
    r"\section{Convex} <a>$f$ is convex.</a> \section{Non-convex} Now $f$ need not be convex. <t>$R\le "
    r"1$.</t><p>STEP(f(1))</p>",
    r"Assume $f$ is convex. \par We now drop convexity. <t>Let $f$ be non-convex. Then $R\le "
    r"1$.</t><p>STEP(f(1))</p>",
]


@pytest.fixture
def firm(narrated):
    def facts(text):
        return [fact.item for fact in narrated(text).scenes[-1].facts if fact.kind != "sort" and not fact.is_hedged]

    return facts


@pytest.mark.parametrize("text", NOT_IN_FORCE)
def test_what_is_not_said_outright_is_no_firm_fact(firm, text):
    assert not [item for item in firm(text) if re.match(r"\$P(\\le |=)[45]", item)]


@pytest.mark.parametrize("text", NOT_FOR_ALL)
def test_what_is_said_of_some_is_not_firm_for_all(firm, text):
    assert not [item for item in firm(text) if "for all" in item]


@pytest.mark.parametrize("text", NOT_THE_PROPERTY)
def test_a_qualified_property_is_not_the_plain_one(firm, text):
    assert not [item for item in firm(text) if re.match(r"\w+\(|.*(arg|Pi)", item)]


@pytest.mark.parametrize(
    "words",
    [
        r"Moreover, $P\le 5$.",
        r"By convexity, $P\le 5$ holds as desired.",
        r"On the other hand, it is easy to see that $P\le 5$.",
        r"For the second term, we have \[ P\le 5. \]",
        r"The error can be bounded as \[ P\le 5. \]",
        r"After rearranging, this gives the guarantee \[ P\le 5 \quad\text{(by Jensen)}. \]",
        r"With probability $1$, $P\le 5$.",
        r"Assume for simplicity that $P\le 5$.",
    ],
)
def test_what_is_said_outright_is_firm(firm, words):
    assert firm(f"<p>{words} Next we have STEP(P)</p>") == [r"$P\le 5$"]


def test_a_chain_does_not_get_the_words_that_announce_it(narrated):
    assert not any(scene.facts for scene in narrated(r"<p>We have $P\le 5$: \[ P = a+b \le 5. \]</p>").scenes)


def test_an_assignment_is_no_equation(firm):
    assert not firm(r"<p>We know $x\le 1$. Set $x\leftarrow x+1$. Then STEP(x)</p>")


def test_a_proof_that_names_its_theorem_in_words_skips_the_lemma_between(firm):
    text = r"<t>Let $a>0$. Then $R\le 1$.</t><l>Let $a<0$. Then $S\le 1$.</l><p>[Proof of Theorem 1] STEP(a)</p>"
    assert firm(text) == ["$a>0$"]


@pytest.mark.parametrize(
    ("text", "is_firm"),
    [
        (
            r"\section{Momentum} Consider $f(x)=x^2$. <t>Suppose $f$ is convex. Then $R\le 1$.</t><p>STEP(f(x))</p>",
            False,
        ),
        (r"\section{Momentum} Consider $f(x)=x^2$. \subsection{Rates} STEP(f(x))", False),
        (r"\section{Momentum} Consider $f(x)=x^2$. <t>We have $R\le 1$.</t><p>STEP(f(x))</p>", True),
        (r"\section{Setting} Consider $f(x)=x^2$. \section{Rates} STEP(f(x))", True),
    ],
)
def test_the_function_of_an_example_is_not_every_later_f(firm, text, is_firm):
    assert any("x^2" in item for item in firm(text)) == is_firm


@pytest.mark.parametrize(
    ("words", "facts"),
    [
        (r"Let $X$ be $\sigma^2$-sub-Gaussian.", [r"subgaussian($X$, $\sqrt{\sigma^2}$)"]),
        (r"Let $X$ be a random variable on $\R$ with mean $m$.", [r"$\mathbb{E}[X]=m$"]),
        (r"Take $\lambda>0$, as $x\mapsto e^x$ is increasing.", [r"$\lambda>0$"]),
        (r"The function is maximal at $x=a$.", []),
        (r"We now remove the assumption that $x\le 1$.", []),
    ],
)
def test_words_are_said_of_their_own_subject(firm, words, facts):
    assert firm(f"<p>{words} Next, STEP</p>") == facts


def test_two_quantifiers_on_one_letter_do_not_give_both_cases(firm):
    text = r"<p>Define \[ \forall T<a,\ L=0, \text{ and } \forall T\ge a,\ L=T. \] Next, STEP</p>"
    assert not [item for item in firm(text) if item in ("$L=0$", "$L=T$")]


@pytest.mark.parametrize(
    "text", [r"<align>a+1 &\le b \\ \implies 2a+2 &\le 2b</align>", r"\[ a+1 \le b \] \[ \implies 2a+2 \le 2b \]"]
)
def test_what_an_arrow_draws_cites_the_line_before(narrated, text):
    scene = narrated(f"<p>We have {text}</p>").scenes[-1]
    assert [(fact.item, fact.is_cited) for fact in scene.facts] == [(r"$a+1\le b$", True)]


def test_an_arrow_in_an_assumption_asserts_neither_side(firm):
    assert not firm(r"<a>We have <align>a+1 &\le b \\ \implies c &\le d</align></a> STEP(a+c)")
