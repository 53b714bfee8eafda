import matplotlib
import pytest

from boundcheck.theory.errors import InputError
from boundcheck.verify.reports.figure_style import panels, save_picture, styled


@pytest.fixture
def figure():
    with styled():
        figure, (axes,) = panels(height=1, width=1)
        axes.plot([0, 1])
    return figure


def test_a_pdf_has_no_date_or_type_3_font_and_leaves_the_callers_style_alone(figure, tmp_path):
    before = matplotlib.rcParams["pdf.fonttype"]
    save_picture(figure, tmp_path / "plot.PDF")
    contents = (tmp_path / "plot.PDF").read_bytes()
    assert b"/FontFile2" in contents and b"/Type3" not in contents and b"CreationDate" not in contents
    assert matplotlib.rcParams["pdf.fonttype"] == before


def test_an_unknown_format_is_refused(figure, tmp_path):
    with pytest.raises(InputError, match=r"\.pdf, \.png, \.svg"):
        save_picture(figure, tmp_path / "plot.txt")
    assert not list(tmp_path.iterdir())
