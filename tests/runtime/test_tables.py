import pytest

from reviewlab.runtime.tables import render_table

HEADER = ["reviewer", "bugs found", "time"]
ROWS = [["[red]a[/] :x:", "0.50 (0.25 to 0.75)", "3 s"], ["  模型", "1", "10 s"]]


def test_text_is_aligned_left_and_figures_right():
    assert render_table(HEADER, ROWS, width=80).splitlines() == [
        "reviewer                bugs found  time",
        "----------------------------------------",
        "[red]a[/] :x:  0.50 (0.25 to 0.75)   3 s",
        "  模型                           1  10 s",
    ]


@pytest.mark.parametrize("width", [1, 20, 31, 35])
def test_a_narrow_terminal_loses_no_figure(width):
    text = render_table(HEADER, ROWS, width=width)
    assert all(figure in text for figure in ("0.50", "(0.25 to 0.75)", "10 s", "[red]a[/]"))
    assert max(map(len, text.splitlines())) <= max(width, 31)
