import pytest

from tools.markup import latex_of, render


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("$a *bc* d$ and $$x\n# y$$", ["$a *bc* d$", "$$x\n# y$$"]),
        (r"\(a\), \[b\], \begin{align*}c\end{align*}", [r"\(a\)", r"\[b\]", r"\begin{align*}c\end{align*}"]),
        ("\\$5 and \\$6, `$x$`, $7\n\nand $8", []),
        ('<code class="tex">x</code>', []),
        ("$x$ " * 300, ["$x$"] * 200),
    ],
    ids=range(5),
)
def test_what_counts_as_a_formula(text, formulas):
    found = []
    assert render(text, lambda typed: found.append(typed) or "<F>").count("<F>") == len(formulas)
    assert found == formulas


def test_delimiters_say_whether_a_formula_is_displayed():
    assert list(map(latex_of, ["$a$", "$$b$$", r"\[c\]"])) == [("a", False), ("b", True), ("c", True)]


def test_stars_in_a_typed_formula_are_kept():
    formulas = "x**2 + y**2, a ** 2 - b ** 2 and 2*ab*c"
    assert render(f"*both* {formulas}", inline=True) == f"<em>both</em> {formulas}"


def test_a_table_is_typeset_though_its_formulas_hold_bars():
    html = render("| $|v|$ | b |\n|---|---|\n| 1 | 2 |")
    assert '<th><code class="tex">$|v|$</code></th>' in html and "<td>2</td>" in html


def test_markup_stays_text_and_nothing_is_fetched():
    html = render(
        '<img src=x> [a](https://x.example "$t$") ![$b$ c](https://x.example/p.png) &#xe000;9\ue000'
    )
    assert html.startswith("<p>&lt;img src=x&gt; <span") and "<img" not in html and "href" not in html
    assert "<code" not in render("![$x$](data:image/png;base64,AAAA)")  # no tag inside another
