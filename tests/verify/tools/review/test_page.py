import re
import shutil

import pytest
from canned_review import CannedJudge, manuscript
from markupsafe import Markup

from boundcheck.theory.latex.syntax.tokens import tokenize
from boundcheck.verify import review
from boundcheck.verify.tools.review.page.mathml import formula

PAPER = r"""\documentclass{article}
\newtheorem{lemma}{Lemma}
\begin{document}
\section{On $x$ <img src=x onerror=alert(1)>}
This paragraph leads to no step.

\begin{lemma}[</h3><script>alert(2)</script>]\label{lem:"><b>}
Let $a > 0$. Then it holds, as \emph{Erd\H{o}s} did---see \cite[p.~2]{book}.
\end{lemma}
\begin{proof}
By \ref{lem:"><b>}, \href{javascript:alert(3)}{this} and
$\href {javascript:alert(4)}{x} \text{</math><script>alert(5)</script>}$,
\begin{align}
  a &\le f + \frac{1}{2} \tag{by <i>$x^2$</i>} \\
    &\overset{(a)}{\le} s + \mathrm{x}_{\text{</code><script>alert(6)</script>}} \le c \label{eq:1}\\
    &= o + \left( \frac{a}{b} + LONG \right) + LONG, \\ b &= d
\end{align}
\begin{figure} \[ a \le u \] \end{figure}
\end{proof}
\end{document}
""".replace("LONG", " + ".join(f"x_{{{k}}}" for k in range(20)))


@pytest.fixture(scope="module")
def page_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    with pytest.MonkeyPatch.context() as patch:
        CannedJudge(patch, folder)
        (folder / "paper.tex").write_text(PAPER)
        review(folder / "paper.tex", out=folder / "page.html", jobs=1)
    return folder / "page.html"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def visit(browser, page_file):
    """Opens the page offline. Afterwards it must have asked for nothing, and reported nothing."""
    events, contexts = [], []

    def opened(**options):
        contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        page.on("request", lambda request: request.url.startswith(page_file.as_uri()) or events.append(request.url))
        page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", lambda error: events.append(error))
        page.goto(page_file.as_uri())
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not events


def test_each_step_has_a_row_and_the_text_stays_text(visit, page_file):
    page = visit()
    marks = [" ".join(text.split()) for text in page.locator(".step summary .badge").all_text_contents()]
    assert marks == ["✓ follows", "✗ suspect 1", "◐ conditional", "? open", "≔ definition", "– unread"]
    rows = page.locator(".step summary .lines").all_text_contents()
    assert rows[0] == "≤f+12" and rows[1].startswith("≤(a)s+x") and rows[2] == "≤c" and rows[4] == "=d"
    top, bottom = (part.bounding_box() for part in page.locator("#s0 summary mfrac > *").all())
    assert top["y"] + top["height"] <= bottom["y"]
    text = page.locator("main").text_content()
    assert all(f"<script>alert({n})</script>" in text for n in (2, 5, 6)) and "<img src=x" in text
    assert "as Erdős did—see [book, p. 2]." in text and "leads to no step" not in text
    assert page.locator("script").count() == 1 and page.locator("img, i, main b").count() == 0
    targets = page.locator("[href]").evaluate_all("links => links.map(link => link.getAttribute('href'))")
    assert len(targets) > 4 and all(page.locator(target).count() == 1 for target in set(targets))
    assert str(page_file.parent) not in page_file.read_text()


def test_the_keyboard_reaches_a_suspect_opens_a_step_and_copies_its_comment(visit):
    page = visit(permissions=["clipboard-read", "clipboard-write"])
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    page.wait_for_selector("#s1 > summary:focus")
    assert [page.inner_text(f"#s1 {tag}") for tag in ("del", "ins")] == [r"\le", r"\ge"]
    assert "a = 1" in page.inner_text("#s1 .account") and not page.is_visible("#s0 .account")
    page.press("#s0 > summary", "Enter")
    assert "Both sides are the same." in page.inner_text("#s0 .account")
    assert "paper.tex:8" in page.inner_text("#s0 .account li")
    page.press("#s0 button", "Enter")
    page.wait_for_selector("#s0 button:text('Copied')")
    assert page.evaluate("navigator.clipboard.readText()") == "% check: a > 0"


def test_it_works_without_scripts_on_a_narrow_dark_screen_and_in_print(visit):
    page = visit(java_script_enabled=False, viewport={"width": 360, "height": 700}, color_scheme="dark")
    page.click("#s3 > summary .badge")
    assert "Not checked." in page.inner_text("#s3 .account") and not page.is_visible("#s3 button")
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    def brightness():
        colours = page.evaluate("['backgroundColor', 'color'].map(key => getComputedStyle(document.body)[key])")
        return [int(re.search(r"\d+", colour).group()) > 128 for colour in colours]

    assert brightness() == [False, True]
    page.emulate_media(media="print")
    assert brightness() == [True, False] and page.is_visible("#s1 .account")


@pytest.mark.parametrize(
    ("latex", "shown"),
    [
        (r"f''(x) \le 10.5", "f″(x)≤10.5"),
        (r"\operatorname{\mathbb{E}} \mathbbm{1} \unknown", "𝔼𝟙unknown"),
        (r"\sum_{\substack{i \\ \text{$j$ odd}}} \left< a \right>", "∑ijodd⟨a⟩"),
        (r"\frac{a}{b} \right) \label{x} \textcolor{white}{c}", "ab)c"),
        (r"\text{50\% a_b \eqref{eq:1}}", "50%a_b⟨eq:1⟩"),
    ],
)
def test_formulas_are_set(latex, shown):
    markup = formula(list(tokenize(latex)))
    assert markup.startswith("<math") and re.sub(r"[\s\u2061-\u2063]", "", markup.striptags()) == shown


def test_a_chain_that_cannot_be_cut_is_shown_whole_above_its_steps(monkeypatch, tmp_path):
    CannedJudge(monkeypatch, tmp_path)
    review(manuscript(r"\boxed{a < f < o}", name=tmp_path / "paper.tex"), out=tmp_path / "page.html")
    rows = re.findall(r'<span class="lines.*', (tmp_path / "page.html").read_text())
    assert [Markup(row).striptags() for row in rows] == ["a<f<o", "a<f", "f<o"]


def test_a_formula_that_cannot_be_set_is_shown_as_written():
    assert formula(list(tokenize(r"a^b^c <b>"))) == '<code class="unset">a^b^c &lt;b&gt;</code>'
    assert formula(list(tokenize(r"\sqrt" * 30_000 + " x"))).startswith("<code")
