"""Markdown in pieces: a paragraph, a heading, an item or a table's row. Its layout stays out of them."""

import re

from tools.translate import FORMULA_WORDS, Kind, Translate, swap
from tools.translate.code import translate_code

MARK = r"[ ]*(?:\#+|[-*>]|\d+\.)[ ]"  # of a heading, an item or a quotation
FIRST_MARK = r"[ ]*(?:\#+|[-*>]|1\.)[ ]"  # a line that starts with another number goes on with its paragraph
LAYOUT = r"(?:</?details>|<!--.*-->|@figure.*|\.[ ]\.[ ]\.|\|\|\||Notes:|>|%[ ].*)[ ]*$"
BLOCK = re.compile(
    rf"""
      ^```(?P<tongue>\w*)\n(?P<code>(?s:.*?))^```
    | ^(?:<details>)?<summary>(?P<summary>.*)</summary>
    | ^{LAYOUT}
    | ^[ ]*\$\$(?P<formula>(?s:(?!\$\$).)*)\$\$[ ]*$
    | ^(?P<row>\|.*)
    | ^\#+[ ](?P<heading>.*)
    | ^(?P<numbered>(?=[ ]*\d+\.[ ]))?(?:{MARK})*
      (?P<paragraph>.*\S.*(?:\n(?!(?(numbered){MARK}|{FIRST_MARK})|{LAYOUT}|\||```|<details>|\$\$).*\S.*)*)
    """,
    re.MULTILINE | re.VERBOSE,
)


def translate_prose(text: str, translate: Translate) -> str:
    """Return a Markdown cell, a page or a deck, with each piece translated."""

    def in_place(block: re.Match[str]) -> str:
        if not (part := block.lastgroup):
            return block[0]
        before, after = text[block.start() : block.start(part)], text[block.end(part) : block.end()]
        return before + inside(part, block) + after

    def inside(part: str, block: re.Match[str]) -> str:
        english = block[part]
        if part == "code":
            return translate_code(english, translate) if block["tongue"] == "python" else english
        if part == "formula":
            lines = english.split("\n")
            return "\n".join(
                FORMULA_WORDS.sub(lambda it: swap(it[0], Kind.FORMULA, translate, it.string.strip()), line)
                for line in lines
            )
        if part == "paragraph":  # where its lines break is no part of the key
            joined = re.sub(r"(?<![ \\]) ?\n *", " ", english)
            theirs = swap(joined, Kind.PROSE, translate)
            return english if theirs == joined else theirs
        return swap(english, Kind.PROSE, translate, "" if part == "row" else part)

    return BLOCK.sub(in_place, text)
