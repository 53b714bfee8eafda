"""Draws docs/review.png from the example's page. It needs Chromium and the `dev` extra.

python docs/draw_review.py
"""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from boundcheck.verify import review

DOCS = Path(__file__).parent
WIDTH, SCALE, MARGIN = 1000, 1.5, 8


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "review.html"
        review(DOCS.parent / "examples" / "review" / "paper.tex", out=out, timeout=60, cache=False)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": WIDTH, "height": 2 * WIDTH}, device_scale_factor=SCALE)
            page.goto(out.as_uri())
            bottom = page.locator(".in-proof").first.evaluate("proof => proof.getBoundingClientRect().bottom")
            page.screenshot(path=DOCS / "review.png", clip={"x": 0, "y": 0, "width": WIDTH, "height": bottom + MARGIN})


if __name__ == "__main__":
    main()
