"""Sphinx's settings. tools/book/site.py runs it on the sources that tools/book/pages.py gathers."""

import re
from typing import Any

from tools.book.pages import for_reading

extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "sphinx.ext.mathjax",
    "tools.book.language",
    "tools.book.practice",
    "tools.book.search",
]

nb_execution_mode = "off"
nb_render_markdown_format = "myst"  # an output may have formulas and tables
myst_enable_extensions = ["dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 4
# One file with no fonts to fetch, which every browser can load from file://. Its menu would fetch more.
mathjax_path = "mathjax/tex-svg-full.js"
myst_update_mathjax = False
mathjax3_config = {"options": {"enableMenu": False}}

default_role = "py:obj"
autodoc_member_order = "bysource"
autodoc_typehints = "none"  # the docstrings give shapes, which say more
autodoc_preserve_defaults = True
napoleon_use_ivar = True
toc_object_entries_show_parents = "hide"

html_theme = "sphinx_book_theme"
html_static_path = ["static"]
html_css_files = ["book.css"]
html_js_files = ["book.js"]
html_sourcelink_suffix = ""
html_context = {"default_mode": "auto"}
html_theme_options = {
    "navbar_persistent": [],  # or there are two search buttons
    "footer_content_items": [],
    "use_fullscreen_button": False,
}


def prepare_notebook(app: Any, docname: str, source: list[str]) -> None:
    if app.env.doc2path(docname).suffix == ".ipynb":
        source[0] = for_reading(docname, source[0])


def keep_bars(app: Any, what: str, name: str, thing: Any, options: Any, lines: list[str]) -> None:
    """In our docstrings |v| is an absolute value, and not a substitution. Literals need no escape."""
    lines[:] = [re.sub(r"(``.*?``|>>>.*)|\|", lambda found: found[1] or r"\|", line) for line in lines]


def skip_routing(app: Any, what: str, name: str, *_: Any) -> bool | None:
    """scikit-learn adds set_fit_request and its like, whose docstrings link to its own manual."""
    return True if re.fullmatch(r"set_\w+_request", name) else None


def setup(app: Any) -> None:
    app.connect("autodoc-skip-member", skip_routing)
    app.connect("autodoc-process-docstring", keep_bars)
    app.connect("source-read", prepare_notebook)
