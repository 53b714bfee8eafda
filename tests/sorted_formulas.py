"""Random formulas that are mostly well sorted, with every form of the language."""

import re

from boundcheck.theory.formula.declarations import Declarations
from boundcheck.theory.formula.lemma_names import as_sorted
from boundcheck.theory.formula.sorted_reader import read_sorted

DECLARE = (
    "vector x, y; vector(n) u; matrix A, B; matrix(n, 3) M; sequence a; sequence vector w; function f;"
    "function vector G; sequence function g; random X; random vector Z; event D; set S; sequence L;"
    "set vector C; set function H; filtration F; random integer N"
)
# For each sort, its atoms and then its forms. A sort's letter in angle brackets stands for a formula of that sort.
_GRAMMAR = {
    "r": (
        "c; 0; 2; -1/2; t; X; e; dim(x); card(S); L[s]; n",
        "<r> + <r>; <r> - (<r>); -(<r>); (<r>)*(<r>); (<r>)/(<r>); (<r>)^(<r>); dot(<v>, <v>); norm(<v>);"
        "norm(<v>, <r>); norm(<v>, oo); norm(<m>); trace(<m>); det(<m>); rank(M); frobenius(<m>);"
        "singular(<m>, <i>); eigmin(<m>); eigenvalue(<m>, <i>); a[<i>]; (<v>)[<i>]; (<m>)[<i>, <i>]; f(<v>);"
        "g[<i>](<v>); E[<r>]; E[<r> | F[<i>]]; Var[<r> | <p>]; Cov[<r>, <r> | X]; P[<p>]; P[<p> | <p>];"
        "Sum(<r>, (t, <i>, <i>)); Sum(<r>, (s, S)); Sum(<r>, (t, 1, <i>) with <p>); Sum(<r>, t with <p>);"
        "Product(<r>, integer t with 1 <= t <= T); Max(<r>, (integer t, <i>, <i>)); Min(<r>, (s, S) with <p>);"
        "Sup(<r>, x); Sup(<r>, (c, <r>, <r>)); Inf(<r>, y with <p>); Sup(h(<v>), (h, H)); Inf(<r>, (x, C));"
        "indicator(<p>); sign(<r>); xlogy(<r>, <r>); Piecewise((<r>, <p>), (<r>, otherwise));"
        "Piecewise((<r>, <p>)); Integral(<r>, (c, 0, <r>)); Derivative(<r>, c); max(<r>, <r>); exp(<r>);"
        "dot(u, M*[<r>, <r>, 1]); norm(Ones(n)); a[c]; Sup(x, real x); trace(Id(n));"
        "abscissa(<m>); spectral_radius(<m>); dot(u, Vector(n, t -> <r>)); trace(Matrix(n, n, t -> j -> <r>))",
    ),
    "i": ("t; 1; T; N; n", "<i> + 1; 2*(<i>); floor(<r>); 2^T; -(<i>)"),
    "v": (
        "x; y; Z; Ones; 0*x",
        "<v> + <v>; <v> - (<v>); (<r>)*(<v>); (<v>)/(<r>); (<m>)*(<v>); w[<i>]; grad(f, <v>); G(<v>); proj(C, <v>);"
        "E[<v>]; Sum(<v>, (t, 1, T)); entrywise(<v>, <v>); Piecewise((<v>, <p>), (0, otherwise)); grad(f, 0);"
        "x + 0",
    ),
    "m": (
        "A; B; Id",
        "<m> + <m>; (<m>)*(<m>); (<r>)*(<m>); transpose(<m>); inv(<m>); (<m>)^(<i>); outer(<v>, <v>); diag(<v>);"
        "hessian(f, <v>); sqrt(<m>); log(<m>); expm(<m>); E[<m>]; -(<m>)",
    ),
    "p": (
        "c > 0; D; X <= 1; convex(f); s in S; iid(a); convex(C); increasing(a)",
        "<r> <= <r>; <r> < <r> <= <r>; <r> != <r>; <v> == <v>; <v> == 0; 0 <= <m>; <m> < <m>; not (<p>);"
        "(<p>) and (<p>); (<p>) or (<p>); (<p>) implies (<p>); (<p>) iff (<p>); <p> for all t in <i>..<i>;"
        "<p> for all x, y; t > 0 for all real t; <p> for some c > 0; <p> for all s in S with <r> > 0;"
        "<p> for all t >= 1; <p> for some y in C; <v> in C; <i> in 1..T; <r> < oo; smooth(f, <r>); symmetric(<m>);"
        "subgradient(<v>, f, <v>); independent(<r>, <v>); known(<r>, F[<i>]); convex(vector x -> <r>);"
        "<r> in {<r>, 1}; <v> in {vector y : <p>}; P[<p>] == 1",
    ),
}


def formula(rng, sort="p", depth=3):
    atoms, forms = _GRAMMAR[sort]
    form = rng.choice((forms if rng.random() < depth / 2.5 else atoms).split(";")).strip()
    return re.sub("<([rivmp])>", lambda match: formula(rng, match[1], depth - 1), form)


def assert_reads_back(claim):
    declared = Declarations(claim.hypotheses, claim.integers, [*map(str, claim.constants)], claim.declarations)
    read = read_sorted([claim.text], declared)
    assert read == as_sorted(claim) and read.integers == claim.integers, (claim.text, declared)
