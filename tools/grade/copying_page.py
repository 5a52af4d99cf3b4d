"""Show the lecturer each flagged pair side by side, with what agrees marked. Nothing in it is typeset."""

import re
from html import escape
from itertools import chain, groupby, pairwise

from tools.grade.copying import PROSE, Author, Pair
from tools.gradebook.pages import page

MAX_PAIRS = 200  # a ring of 100 makes 4,950


def copying_page(set_name: str, pairs: list[Pair]) -> str:
    closest = {author: pair for pair in reversed(pairs) for author in (pair.first, pair.second)}
    shown = [
        pair
        for place, pair in enumerate(pairs)
        if place < MAX_PAIRS
        or pair.first.is_published
        or any(closest[author] is pair for author in (pair.first, pair.second))
    ]
    return page("copying.html", set_name=set_name, shown=shown, count=len(pairs), marked=_marked)


def _marked(pair: Pair, author: Author, label: str) -> str:
    text = author.answers[label]
    kinds = [kind for part, kind in author.own if part == label]
    agrees = [False] * len(text)
    for kind in kinds:
        shared = pair.first.own[label, kind] & pair.second.own[label, kind]
        for before, token in chain(*(pairwise(tokens) for run, tokens in kind.runs(text) if run in shared)):
            # A comment, a formula or a number between two tokens was not compared.
            is_joined = not re.search(r"[\w#$\n]", text[before.end() : token.start()])
            spans = [(before.start(), token.end())] if is_joined else [before.span(), token.span()]
            for start, end in spans:
                agrees[start:end] = [True] * (end - start)
    html = ""
    for is_marked, letters in groupby(zip(agrees, text, strict=True), key=lambda each: each[0]):
        stretch = escape("".join(letter for _, letter in letters))
        html += f"<mark>{stretch}</mark>" if is_marked else stretch
    return f'<p class="text">{html}</p>' if kinds == [PROSE] else f"<pre>{html}</pre>"
