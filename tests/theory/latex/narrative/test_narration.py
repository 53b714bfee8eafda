"""Small manuscripts, and the facts that each must and must not give to a step."""

import re

import pytest

from boundcheck.theory.latex.reading.beside import read_beside
from boundcheck.theory.latex.reading.directions import setting_of
from boundcheck.theory.latex.reading.names import Names
from boundcheck.theory.latex.reading.surroundings import Context


def _items(scene):
    return [fact.item for fact in scene.facts]


def _last(narrative):
    return narrative.scenes[-1]


GIVEN = {
    r"Let $f:\R^d\to\R$ be $L$-smooth and $\mu$-strongly convex.": [
        "function f",
        "smooth(f, $L$)",
        r"strongly_convex(f, $\mu$)",
    ],
    r"Let $f$ be a convex, $G$-Lipschitz function.": ["convex(f)", "lipschitz(f, $G$)"],
    r"Suppose $\nabla F$ is Lipschitz continuous with constant $L>0$.": ["smooth(F, $L$)", "$L>0$"],
    r"Suppose $f$ and $g$ are convex and $L$-smooth, respectively.": ["convex(f)", "smooth(g, $L$)"],
    r"Suppose the loss $h(w,z)$ is convex in $w$.": ["convex(w -> $h(w,z)$) for all z"],
    r"Let $f_1,\dots f_m$ be convex.": [r"convex(f[$i$]) for all i with $1\le i\le m$"],
    r"Let $f$ be convex on $C$.": ["convex(f, $C$)"],
    r"Let $x^*$ be a minimizer of $f$ over $C$.": [r"($x^*\in\arg\min_{u\in C}f(u)$)"],
    r"Let $K$ be a convex set with diameter $D$.": [
        "convex(K)",
        r"$\|u-v\|\le D$ for all u, v with $u\in K$ and $v\in K$",
    ],
    r"Let $B=\{w : \|w\|\le 1\}$.": [r"$\|w\|\le 1$ for all w with $w\in B$"],
    r"Let $g\in\partial f(x)$.": ["subgradient($g$, f, $x$)"],
    r"Let $A\in\R^{n\times n}$ be symmetric positive definite, and $u$ a unit vector.": [
        "matrix(n,n) A",
        "symmetric($A$)",
        r"$A\succ 0$",
        r"$\|u\|=1$",
    ],
    r"Let $a, b$ be non-negative reals, $n$ a positive integer and $\delta\in(0,1)$.": [
        r"$a\ge 0$",
        r"$b\ge 0$",
        "integer n",
        "$n>0$",
        r"$0<\delta<1$",
    ],
    r"Let $X_1,\dots,X_n$ be independent random variables with $\E[X_i]=0$.": [
        "sequence random X",
        "independent(X)",
        r"$\mathbb{E}[X_i]=0$ for all i",
    ],
    r"Let $X$ be a random variable with mean $\mu$ and variance $s$.": [r"$\mathbb{E}[X]=\mu$", r"$\mathrm{Var}(X)=s$"],
    r"Let $Z\sim\mathcal{N}(0,s)$ and $p\in\Delta_n$.": [
        "normal($Z$, $0$, $s$)",
        r"$p_i\ge 0$ for all i",
        r"$\sum_i p_i=1$",
    ],
    r"Let $\eta_t$ be non-increasing.": [r"$\eta_{t+1}\le\eta_t$ for all t"],
    r"Assume $a_{t+1}\le a_t, \ t=1,\dots,T$.": [r"$a_{t+1}\le a_t$ for all t with $1\le t\le T$"],
    r"Define $h(g,b)=gb$ and $r_t:=\|x_t\|$.": ["let h(g, b) = $g b$", r"let r[t] = $\|x_t\|$"],
    r"Let $x^{k+1}=x^k-g^k$.": ["sequence x^k", "$x^{k+1}=x^k-g^k$ for all k"],
    r"Let $v=(f(z_1),\dots,f(z_n))$.": ["vector(n) v", r"$v_i=f(z_i)$ for all i with $1\le i\le n$"],
    r"Suppose $X$ with mean $m$ is $s$-sub-Gaussian.": [r"$\mathbb{E}[X]=m$", "subgaussian($X$, $s$)"],
    r"Let $f$ be differentiable with $L$-Lipschitz gradients.": ["smooth(f, $L$)"],
    r"Write $h(u)$ for $u^2$.": ["let h(u) = $u^2$"],
    r"Run Algorithm \ref{a} with $h\le 1$.": [r"$h\le 1$"],
    r"Let $L$ be the Lipschitz constant of $\nabla f$.": ["smooth(f, $L$)"],
    r"Let $x\in K_t$.": [r"($x\in K_t$)"],
    r"Assume $f\in C^2$ and is $L$-smooth.": ["smooth(f, $L$)"],
    r"Let $y=\sqrt[3]{x}$.": [r"$y=\sqrt[3]{x}$"],
}


@pytest.mark.parametrize("statement", GIVEN)
def test_a_hypothesis_reaches_the_proof_as_an_item_of_a_comment(narrated, statement):
    items = _items(_last(narrated(f"<t>{statement} Then $P\\le 5$.</t><p>We have STEP</p>")))
    assert {*GIVEN[statement]} <= {*items}
    assert all(setting_of(item) for item in items)


@pytest.mark.parametrize(
    "words",
    [
        r"We want to show that $P\le 5$.",
        r"It suffices to prove that, for all $x$, $P\le 5$.",
        r"We claim that $P\le 5$, and hence $P\le 5+x$.",
        r"We show below that \[ P = R \le 5. \]",
        r"It remains to show $R\le 1$. This is equivalent to $P\le 5$.",
        r"To prove $P\le 5$, note that $a>0$.",
        r"It is not true that $P\le 5$.",
        r"The bound $P\le 5$ does not hold.",
        r"Either $P\le 5$ or $R\le 5$.",
        r"One might hope that $P\le 5$.",
        r"With probability at least $1-\delta$, $P\le 5$.",
        r"On the event $\mathcal{A}$ we have $P\le 5$.",
        r"If the method stops, then $P\le 5$.",
        r"For $n$ large enough, $P\le 5$.",
        r"As $n\to\infty$, $P\le 5$.",
        r"$R>0$ if and only if $P\le 5$.",
        r"Suppose, for contradiction, that $R>1$. Then $P\le 5$, a contradiction.",
        r"It is enough that $P\le 5$.",
        r"This does not imply $P\le 5$.",
        r"There is no $x$ with $P\le 5$.",
        r"Note that $P\le 5$ only holds for convex functions.",
        r"Let $B$ be the event that $P\le 5$.",
        r"Let $s$ be the first $t$ such that $P_t\le 5$.",
        r"The number of rounds in which $P_t\le 5$ is finite.",
        r"We prove by induction that $P_t\le 5$ for all $t$.",
        r"For even $t$ we have $P_t\le 5$.",
        r"Hence $P\le 5$ up to constants.",
        r"On $\mathcal{E}$, $P\le 5$.",
        r"The lemma is trivial for $P=5$, so we assume $R>0$.",
    ],
)
def test_what_is_wanted_doubted_or_denied_is_no_fact(narrated, words):
    items = _items(_last(narrated(f"<p>{words} Next we have STEP(P)</p>")))
    assert not [item for item in items if re.search(r"P.*5", item)]


@pytest.mark.parametrize(
    "statement",
    [
        r"Let $a>0$. Then $P\le 5$.",
        r"For $a>0$, $P\le 5$.",
        r"Let $a>0$, $b>0$, $P\le 5$.",
        r"Let $a>0$. With probability at least $1-\delta$, $P\le 5$.",
        r"Let $a>0$. The rule produces iterates satisfying \[ P\le 5, \] where $R=2$.",
        r"Suppose $a>0$ and run the method to get \[ P\le 5. \]",
        r"Given $a>0$, the regret is bounded as \[ P\le 5 \] and the gap obeys \[ G\le 6. \]",
        r"Let $a>0$. The estimator with $c=3$ has risk \[ P\le 5. \] Also $G\le 6$.",
        r"Let $a>0$. There exists $x$ such that $P\le 5$.",
        r"Let $a>0$. Then \begin{equation}\label{own} P\le 5. \end{equation}",
    ],
)
def test_a_theorem_gives_its_proof_the_hypotheses_and_never_the_conclusion(narrated, statement):
    items = _items(
        _last(narrated(rf"<t>\label{{it}}{statement}</t><p>By Theorem \ref{{it}} and \eqref{{own}}, STEP(P)</p>"))
    )
    assert "$a>0$" in items
    assert not [item for item in items if "P" in item]


def test_a_condition_of_one_conclusion_is_a_gap(narrated):
    text = r"""<t>Let $a>0$. <enumerate>\item If $m>0$, then $P\le 1$. \item If $m=0$, then $P\le 2$.</enumerate></t>
    <p>STEP(m)</p>"""
    scene = _last(narrated(text))
    assert _items(scene) == ["$a>0$"]
    assert {gap.text for gap in scene.gaps} == {"$m>0$", "$m=0$"}


def test_a_hypothesis_on_one_term_is_not_one_on_the_next(narrated):
    scene = _last(narrated(r"<t>If $\|x_t\|\le r$, then $\|x_{t+1}\|\le r$.</t><p>STEP</p>"))
    assert _items(scene) == [r"$\|x_t\|\le r$"]


@pytest.mark.parametrize(
    ("words", "fact"),
    [
        (r"Assume the claim holds for $k-1$.", r"$a_{k-1}\le 2^{k-1}$"),
        (r"Suppose it is true for all $j<k$.", r"$a_{k-1}\le 2^{k-1}$"),
        (r"Assume that $a_k\le 2^k$ holds for all integers up to $k$.", r"$a_k\le 2^k$"),
    ],
)
def test_an_induction_hypothesis_is_for_one_value(narrated, words, fact):
    items = _items(
        _last(narrated(rf"<t>We have $a_k\le 2^k$.</t><p>By induction. {words} Then $b_k\le 1$, so STEP</p>"))
    )
    assert items == [r"$b_k\le 1$", fact]


def test_cases_end_and_leave_implications(narrated):
    text = r"""<p>\textbf{Case 1:} $g\le e$. Then $a\le b$ and STEP

    \textbf{Case 2:} $g>e$. Let $c=2$. Then STEP In both cases we get STEP</p>"""
    first, second, after = map(_items, narrated(text).scenes)
    assert first == [r"$a\le b$", r"$g\le e$"]
    assert {"$g>e$", r"($g\le e$) implies $a\le b$"} <= {*second} and r"$a\le b$" not in second
    assert all("implies" in item for item in after)


@pytest.mark.parametrize(
    "words",
    [
        r"Consider first the case $a\le 1$. Here $P\le 5$. Now consider $b>1$.",
        r"(i) Suppose $a\le 1$. Then $P\le 5$. (ii) Suppose $b>1$.",
        r"($\Rightarrow$) Assume $a\le 1$. Then $P\le 5$. ($\Leftarrow$) Assume $b>1$.",
        r"Assume $a\le 1$. Then $P\le 5$. For the converse, assume $b>1$.",
    ],
)
def test_the_next_part_of_a_proof_ends_a_supposition(narrated, words):
    items = _items(_last(narrated(f"<p>{words} Then STEP</p>")))
    assert items[0] == "$b>1$" and not {r"$a\le 1$", r"$P\le 5$"} & {*items}


def test_a_property_that_a_lemma_claims_is_no_hypothesis(narrated):
    scene = _last(narrated(r"<lemma>The function $h(x)=e^x$ is convex.</lemma><p>STEP</p>"))
    assert {*_items(scene)} == {"let h(x) = $e^x$", "function h"}


def test_otherwise_denies_the_condition_before(narrated):
    items = _items(_last(narrated(r"<p>If $x\ge 0$, then $y\le 1$. Otherwise, STEP</p>")))
    assert items == [r"(not $x\ge 0$)", r"($x\ge 0$) implies $y\le 1$"]


def test_steps_on_the_way_to_a_contradiction_are_meant_false(narrated):
    scenes = narrated(r"<p>Suppose $x>1$. Then \[ x^2<1, \] which is a contradiction. Hence STEP</p>").scenes
    assert [scene.is_meant_false for scene in scenes] == [True, False]
    assert not scenes[1].facts


def test_a_second_value_ends_the_first_and_what_came_of_it(narrated):
    items = _items(_last(narrated(r"<p>We know $b\le a$. Set $a=1$, so $c\le a$. Now take $a=2$; then STEP</p>")))
    assert items == ["$a=2$", r"$b\le a$"]


def test_a_narrower_range_of_a_given_letter_is_a_case(narrated):
    items = _items(_last(narrated(r"<t>Let $x>0$. Then $P\le 1$.</t><p>For $x>b$, we have $W\le x$. Next, STEP</p>")))
    assert items == [r"($x>b$) implies $W\le x$", "$x>0$"]


def test_a_quantifier_in_a_proof_leaves_what_is_known_of_the_theorems_letter(narrated):
    text = r"<t>$W\le x$ for $x\ge 0$.</t><p>We have $V\le x$. So \[ U\le x \quad \forall x\le b. \] Next, STEP</p>"
    assert _items(_last(narrated(text))) == [r"$U\le x$ for all x with $x\le b$", r"$V\le x$", r"$x\ge 0$"]


def test_a_letter_that_a_definition_averages_over_keeps_its_law_under_an_expectation(narrated):
    text = r"""<d>Let \[ R = \E_s \sum_i s_i, \] where $s_1,\dots,s_n$ are independent Rademacher variables.</d>
    \chapter{Later} \[ \E_s[\sum_i s_i] = 0 \] \chapter{Last} \[ s_1 \ge s_2 \]"""
    _, averaged, other = map(_items, narrated(text).scenes)
    assert {"sequence random s", "independent(s)"} < {*averaged} and not other


def test_a_symbol_with_several_meanings_lasts_one_more_section(narrated):
    text = r"""\section{A} Define $B_t=t$ and $C_t=2t$. \section{B} STEP(B_t) \section{C} STEP(B_t+C_t)
    \section{D} Define $B_t=3t$."""
    assert [_items(scene) for scene in narrated(text).scenes] == [["let B[t] = $t$"], ["let C[t] = $2 t$"]]


def test_a_bare_lemma_keeps_the_ranges_of_the_text_before_it(narrated):
    text = r"""When $x\in C$, we have \[ g(x)\le 1. \] In fact: <lemma>\label{l}\[ g(x)\le 0 \]</lemma>
    <t>$P\le 1$.</t><p>By Lemma \ref{l}, STEP</p>"""
    assert _items(_last(narrated(text))) == [r"$g(x)\le 0$ for all x with $x\in C$"]


def test_a_brace_names_a_term_unless_it_counts(narrated):
    text = r"<p>\[ a \le \underbrace{b+c}_{T_1} + \underbrace{b b}_{n} + \underbrace{c}_{\le 1} \] So STEP</p>"
    assert [item for item in _items(_last(narrated(text))) if "brace" not in item] == ["$T_1=b+c$"]


@pytest.mark.parametrize(
    ("words", "is_general"),
    [
        ("Hence", True),
        ("For some $t$,", False),
        ("At the last step $t$,", False),
        ("By the induction hypothesis,", False),
    ],
)
def test_a_step_is_for_every_index_unless_the_index_is_a_particular_one(narrated, words, is_general):
    items = _items(_last(narrated(rf"<p>{words} $a_t\le 1$. Next, STEP</p>")))
    assert r"$a_t\le 1$" in items
    assert (r"$a_t\le 1$ for all t" in items) == is_general


def test_a_substitution_is_not_for_every_index(narrated):
    assert _items(_last(narrated(r"<p>Letting $y=x_{t+1}$, we get STEP</p>"))) == ["$y=x_{t+1}$"]


def test_a_proof_keeps_its_facts_and_a_new_let_ends_old_ones(narrated):
    text = r"""Define $f(x)=x^2$ and $c=3$. <t>Let $a>0$. Then $P\le 1$.</t><p>Let $b=2$.</p>
    <t>Let $f:\R\to\R$ be convex. Then $P\le 2$.</t><p>STEP(f(a+b+c))</p>"""
    assert {*_items(_last(narrated(text)))} == {"$c=3$", "function f", "convex(f)"}


def test_a_link_gets_earlier_chains_and_not_its_own(narrated):
    text = r"<p>We have <align>a &\le b < c, \\ d &\le e \le f</align> \[ \le g \] and so STEP</p>"
    scenes = narrated(text).scenes
    assert not scenes[1].facts
    assert {*_items(scenes[3])} == {*_items(scenes[4])} == {r"$a\le b$", "$b<c$", "$a<c$"}
    assert r"$d\le g$" in _items(scenes[5])


@pytest.mark.parametrize(
    ("text", "roles"),
    [
        (r"Define \[ A = B + 1 \le C. \]", ["definition", "step"]),
        (r"The method proceeds as follows: \[ x_{t+1} = x_t - g_t. \]", ["definition"]),
        (r"<p>We have \[ a \le M, \] where \[ M = 2b. \]</p>", ["step", "definition"]),
        (r"<p>Let $M=b$. Hence \[ M = 2b - b. \]</p>", ["step"]),
        (r"<p>Taking expectations, \[ a \le b. \]</p>", ["step"]),
        (r"<t>Suppose \[ a \le b. \] Then \[ a \le 2b. \]</t>", ["assumption", "step"]),
        (r"<a>We have \[ a \le b. \]</a>", ["assumption"]),
        (r"<d>A point is good if \[ a \le b. \]</d>", ["assumption"]),
        (r"Solve \[ \min_x f(x) \quad \text{s.t.} \quad x \le b. \]", ["assumption"]),
    ],
)
def test_roles(narrated, text, roles):
    assert [scene.role for scene in narrated(text).scenes] == roles


def test_reasons_after_a_display_are_cited_by_the_links_that_they_name(narrated):
    text = r"""<p><align>a &\overset{(i)}{\le} b \\ &\le c \\ &= d,</align>
    where (i) follows from $x\le y$, and the second inequality holds since $e\le 1$. The last step uses $u=2v$.</p>"""
    cited = [[fact.item for fact in scene.facts if fact.is_cited] for scene in narrated(text).scenes]
    assert cited == [[r"$x\le y$"], [r"$e\le 1$"], ["$u=2 v$"]]


def test_a_consequence_after_a_display_and_a_reason_that_repeats_it_are_not_given(narrated):
    text = r"<p>We have \[ a\le b, \] since $a \le b$, which gives $a\le 2b$.</p>"
    assert not _last(narrated(text)).facts


def test_a_cited_lemma_holds_for_all_its_own_letters(narrated):
    text = r"""<p>By Lemma \ref{l} and Jensen's inequality, STEP</p>
    <lemma>\label{l}Let $a,b\ge 0$. Then $a^2+b^2\le (a+b)^2$.</lemma>"""
    scene = _last(narrated(text))
    assert _items(scene) == [r"$a^2+b^2\le(a+b)^2$ for all a, b with $a\ge 0$ and $b\ge 0$"]
    assert scene.facts[0].is_cited and [gap.text for gap in scene.gaps] == ["Jensen's inequality"]


def test_a_lemma_is_not_general_in_a_letter_that_an_update_rule_ties(narrated):
    text = r"""Let $x_{t+1}=x_t-h g_t$. <lemma>\label{l}If $h\le 1$, then $x_T\le h$.</lemma>
    <t>$P\le 1$.</t><p>By Lemma \ref{l}, STEP</p>"""
    assert r"($h\le 1$) implies $x_T\le h$" in _items(_last(narrated(text)))


def test_a_later_step_of_the_proof_cannot_be_cited(narrated):
    text = r"<p>By \eqref{later}, STEP Then <equation>\label{later} a\le b</equation></p>"
    assert not narrated(text).scenes[0].facts


@pytest.mark.parametrize(
    "proof",
    [
        r"<p>[Proof of Theorem~\ref{m}] STEP(\eta)</p>",
        r"\subsection{Proof of Theorem \ref{m}} STEP(\eta)",
        r"\paragraph{Proof of Theorem \cref{m}.} STEP(\eta)",
        r"\main* <p>STEP(\eta)</p>",
    ],
)
def test_a_distant_proof_sees_what_its_statement_saw(narrated, proof):
    text = r"""\section{Results} Define $\eta=1/L$. <restatable>{theorem}{main}\label{m} Let $L>2$.
    Then $P\le 1$.</restatable>
    \section{Another method} Define $\eta=3$. <lemma>Let $L<0$. Then $P\le 2$.</lemma> \appendix \section{Proofs}"""
    assert {*_items(_last(narrated(text + proof)))} == {r"$\eta=1/L$", "$L>2$"}


def test_a_theorem_that_names_its_assumptions_gets_no_others(narrated):
    text = r"""<a>\label{s}$f$ is $L$-smooth.</a><a>\label{c}$f$ is convex.</a><a>We have $L\ge 1$.</a>
    <t>Under Assumption \ref{c}, $P\le 1$.</t><t>Let Assumption \ref{s} hold. Then $P\le 2$.</t><p>STEP(f(x))</p>"""
    assert {*_items(_last(narrated(text)))} == {"function f", "smooth(f, $L$)", r"$L\ge 1$"}


def test_an_algorithm_gives_its_updates_but_not_those_of_one_branch(narrated):
    text = r"""<algorithm><algorithmic>\For{$t=1$ to $T$} \State $g_t\gets 2w_t$ \If{$g_t>1$} \State $z_t\gets 0$ \EndIf
    \State $w_{t+1}\gets w_t-g_t$ \State $s\gets s+1$ \EndFor</algorithmic></algorithm> STEP(w_t+z_t+s)"""
    items = _items(_last(narrated(text)))
    assert {"let g[t] = $2 w_t$", r"$w_{t+1}=w_t-g_t$ for all t with $t\ge 1$", r"$1\le t\le T$"} <= {*items}
    assert not [item for item in items if "z" in item or "s+1" in item]


def test_the_body_of_a_loop_is_no_part_of_its_range(narrated):
    text = r"<algorithm>\For{$t\gets 0$ \KwTo $T$}{ $p_t := 2g_t$ \tcp*{a note} }</algorithm> STEP(p_t)"
    assert _items(_last(narrated(text))) == ["let p[t] = $2 g_t$", r"$0\le t\le T$", "integer t"]


def test_the_authors_own_environments_are_known_by_their_titles(narrated):
    text = r"""\newtheorem{satz}{Theorem}\newenvironment{beweis}{\textit{Proof.} }{$\square$}
    <satz>[Growth] Let $x>2$. Then $x^2>4$.</satz>
    <beweis>STEP</beweis> Text. \textbf{Lemma 2.} Let $y>0$."""
    narrative = narrated(text)
    assert [(block.kind, block.title) for block in narrative.blocks] == [
        ("theorem", "Theorem (Growth)"), ("proof", "Proof"), ("text", ""), ("theorem", "Lemma 2"),
    ]  # fmt: skip
    assert _items(_last(narrative)) == ["$x>2$"]


def test_the_facts_are_read_beside_the_step(narrated):
    text = r"""<t>Let $f:\R^d\to\R$ be $L$-smooth and $x_{t+1}=x_t-\eta\nabla f(x_t)$ for all $t\ge 0$.
    Then $P\le 1$.</t>
    <p>Write $D_t=f(x_t)-f(x^*)$. For $t\ge 0$, \[ D_{t+1}\le D_t. \]</p>"""
    scene = _last(narrated(text))
    read = read_beside(scene.link, Context(scene.links, Names(), guessing=True), _items(scene))
    assert not read.dropped
    assert str(read.alone.statement[0]) == "f(x[t + 1]) - f(x_star) <= f(x[t]) - f(x_star)"


def test_faults_cost_only_themselves(narrated):
    narrative = narrated("<p>Let $a>0$ and $b^{$.\n\n\\input{lost} So \\[ \\frac{ \\le \\] and STEP</p>")
    assert "$a>0$" in _items(_last(narrative))
    assert [error.cause for error in narrative.errors] == ["cannot find 'lost', named by \\input"]
    assert [path.name for path in narrative.files] == ["paper.tex"]


def test_the_facts_of_a_long_proof_are_bounded(narrated):
    narrative = narrated("<p>Let $c>0$. " + " ".join(rf"Then \[ a \le {k} \]" for k in range(450)) + "</p>")
    assert len(_last(narrative).facts) <= 400
    assert {"$c>0$", r"$a\le 448$"} <= {*_items(_last(narrative))}


@pytest.mark.parametrize("fault", [r"\label{x", r"\vspace{1cm", r"\begin{alignat}{2 a\le b\end{alignat}"])
def test_an_unclosed_brace_does_not_stop_the_manuscript(narrated, fault):
    narrative = narrated(f"<p>Let $a>0$. {fault} So STEP</p>")
    assert "$a>0$" in _items(_last(narrative))
