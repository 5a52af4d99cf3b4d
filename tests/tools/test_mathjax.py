import re
from importlib.metadata import PackageNotFoundError

import pytest

from tools import mathjax
from tools.gradebook.pages import draw_formulas
from tools.markup import render

try:
    mathjax.script()
except PackageNotFoundError:
    pytest.skip("MathJax is absent: run python start.py install grading", allow_module_level=True)


@pytest.mark.slow
def test_formulas_are_drawn_each_by_itself_and_faulty_ones_are_not():
    letters = {
        r"\frac12\Big(x\Big)": "12(𝑥)",
        r"\begin{aligned}a&=b\\c&<d\end{aligned}": "𝑎=𝑏𝑐<𝑑",
        r"\def\alpha{1}\DeclareMathOperator{\exp}{no}\alpha\exp": "1no",
        r"\alpha\exp": "𝛼exp",
        r"\nosuch": None,
        r"\def\a{\a}\a": None,
        r"\href{page.html}{y}": None,
    }
    drawn = [
        svg and "".join(chr(int(code, 16)) for code in re.findall(r'data-c="(\w+)"', svg))
        for svg in mathjax.draw([(latex, False) for latex in letters])
    ]
    assert drawn == list(letters.values())


@pytest.mark.slow
def test_where_node_fails_the_cause_is_named_and_graded_pages_keep_their_latex(monkeypatch, capsys):
    monkeypatch.setattr(mathjax, "DRAW", "console.error('out of memory'); process.exit(3)")
    page = render("So $x^{22}$ grows.")
    assert draw_formulas([page]) == [page] and "$x^{22}$" in page
    assert "does not run on this system (out of memory)" in capsys.readouterr().out
