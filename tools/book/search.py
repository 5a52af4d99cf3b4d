"""A Sphinx extension that gives the search page each page's words, in their order.

Sphinx's index knows only single words, and so takes "k-means" for any "k" and any "mean". static/search.js
looks here for the two side by side.
"""

import json
import re
from typing import Any

from docutils import nodes

from rbflib.teaching.language import ENGLISH, current_language
from tools.book.language import stems_script


def words_of(page: nodes.document) -> str:
    """Return a page's words in lower case, each after a space, or after a hyphen if it had one."""
    texts = [
        text for text in page.findall(nodes.Text) if not isinstance(text.parent, nodes.raw | nodes.comment)
    ]
    words = re.findall(r"[^\W_]+(?:-[^\W_]+)*", re.sub("[‐‑–]", "-", " ".join(texts).lower()))
    return "".join(f" {word}" for word in words)


def add_words(app: Any, name: str, *_: Any) -> None:
    if name == "search":
        words = {page: words_of(app.env.get_doctree(page)) for page in sorted(app.env.found_docs)}
        app.add_js_file(None, body=f"window.pageWords = {json.dumps(words, ensure_ascii=False)};")
        app.add_js_file("search.js")
        if current_language() != ENGLISH:
            app.add_js_file(None, body=stems_script(re.findall(r"\w+", " ".join(words.values()))))


def setup(app: Any) -> None:
    app.connect("html-page-context", add_words)
