"""Markdown with formulas as HTML. Whoever wrote it, its own markup stays text, and it leads nowhere."""

import re
from collections.abc import Callable, Sequence
from html import escape
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt
from markdown_it.token import Token

MAX_FORMULAS, MAX_FORMULA_LENGTH = 200, 2000  # beyond these, LaTeX is shown as it was typed
# As in Jupyter, formulas are taken out before the Markdown is read, code holds none, and \$ is a dollar sign.
# The stars of x**2 + y**2 are taken out too, or they would make its middle bold.
PIECE = re.compile(
    r"(?P<code>```.*?```|`[^`\n]+`|\\\$)|(?P<stars>(?<=[\w)])\*+(?=[\w(])|\ue000)|\$\$[^$]+\$\$"
    r"|\$(?:[^$\n]|\n(?!\n))+\$|\\\[.{1,2000}?\\\]|\\\(.{1,2000}?\\\)|\\begin\{(\w+\*?)\}.{1,2000}?\\end\{\3\}",
    re.DOTALL,
)
TAKEN = re.compile(r"(<[^>]*>)|\ue000(\d+)\ue000")


def templates_beside(module: str) -> Environment:
    """Return a module's templates. Whatever is put into one stays text."""
    loader = FileSystemLoader(Path(module).with_name("templates"))
    return Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )


def _image(_: object, tokens: Sequence[Token], place: int, *__: object) -> str:
    source, words = escape(str(tokens[place].attrs["src"])), escape(tokens[place].content)
    return f'<img class="picture" alt="{words}" src="{source}">' if source.startswith("data:") else words


def _link(_: object, tokens: Sequence[Token], place: int, *__: object) -> str:
    return f'<span title="{escape(str(tokens[place].attrs["href"]))}">'


MARKDOWN = MarkdownIt("js-default").disable(["code", "reference"])  # both would hide what a student typed
MARKDOWN.add_render_rule("image", _image)
MARKDOWN.add_render_rule("link_open", _link)
MARKDOWN.add_render_rule("link_close", lambda *_: "</span>")


def latex_of(typed: str) -> tuple[str, bool]:
    """Return a formula without its delimiters, and whether it is displayed on a line of its own."""
    latex = typed[2:-2] if typed.startswith((r"\[", r"\(")) else typed.strip("$")
    return latex, typed.startswith(("$$", r"\[", r"\begin"))


def as_typed(formula: str) -> str:
    return f'<code class="tex">{escape(formula)}</code>'


def render(text: str, formula: Callable[[str], str] = as_typed, inline: bool = False) -> str:
    """Return HTML. `formula` gets each formula with its delimiters. `inline` leaves out the paragraph."""
    taken: list[str] = []

    def take(found: re.Match[str]) -> str:
        if found["code"]:
            return found[0]
        is_formula = not found["stars"] and len(taken) < MAX_FORMULAS and len(found[0]) <= MAX_FORMULA_LENGTH
        taken.append(formula(found[0]) if is_formula else escape(found[0]))
        return f"\ue000{len(taken) - 1}\ue000"

    def put_back(found: re.Match[str]) -> str:
        is_ours = found[2] and len(found[2]) < 9 and int(found[2]) < len(taken)  # &#xe000; can imitate one
        return taken[int(found[2])] if is_ours else found[0]

    prose = PIECE.sub(take, text)
    return TAKEN.sub(put_back, MARKDOWN.renderInline(prose) if inline else MARKDOWN.render(prose))
