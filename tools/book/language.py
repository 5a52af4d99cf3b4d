"""A Sphinx extension for a translated book: the theme's words, the note on the translation, and search."""

import json
import re
from collections.abc import Iterable
from functools import cache
from html import escape
from pathlib import Path
from typing import Any

import snowballstemmer
from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from sphinx.search import SearchLanguage

from rbflib.teaching.language import ENGLISH, current_language, later, say, use_language
from tools.edition.pages import ABOUT_TRANSLATION
from tools.markup import render
from tools.translate.glossary import column_of, folded

# What the theme shows, and has no translation of in many languages.
THEME_WORDS = [
    *[later("Skip to main content"), later("Back to top"), later("Search the docs ...")],
    *[later("previous"), later("next"), later("previous page"), later("next page")],
    *[later("Color mode"), later("Light"), later("Dark"), later("System Settings")],
    *[later("Collapse Sidebar"), later("Expand Sidebar"), later("Link to this heading")],
    *[later("Search"), later("Please activate JavaScript to enable the search functionality.")],
    *[later("Searching for multiple words only shows matches that contain all words.")],
]
# Tooltips and names for screen readers, which the theme and MyST-NB write without looking them up.
FIXED_LABELS = [
    *[later("Toggle primary sidebar"), later("Toggle secondary sidebar"), later("Toggle hidden content")],
    *[later("Main"), later("Page")],
]
SEARCH_WORDS = [
    later("Search Results"),
    later("Hide Search Matches"),
    later(
        "Your search did not match any documents. Please make sure that all words are spelled correctly and "
        "that you've selected enough categories."
    ),
]
FOUND = "Search finished, found one page matching the search query."  # Sphinx's key, for any number of pages


@cache
def stem(word: str, language: str) -> str:
    name = column_of(language).lower()
    known = name in snowballstemmer.algorithms()
    return folded(snowballstemmer.stemmer(name).stemWord(word.lower()) if known else word)


def stems_script(words: Iterable[str]) -> str:
    """Return the stem of each of the book's words, since a browser has no stemmer for every language."""
    stems = {folded(word): stem(word, current_language()) for word in sorted(set(words))}
    return f"window.wordStems = {json.dumps(stems, ensure_ascii=False)};"


class Stemming(SearchLanguage):
    js_stemmer_code = Path(__file__).with_name("stemmer.js").read_text(encoding="utf-8")

    def stem(self, word: str) -> str:
        return stem(word, self.lang)


def _speak(app: Any, config: Any) -> None:
    use_language(language := config.language)
    if language == ENGLISH:
        return
    app.add_search_language(type("Stemming", (Stemming,), {"lang": language}))
    config.html_theme_options |= {
        "footer_content_items": ["extra-footer.html"],
        "extra_footer": render(say(ABOUT_TRANSLATION)),
        "search_bar_text": say("Search the docs ..."),
        "toc_title": say("Contents"),
    }
    folder, catalog = Path(app.doctreedir, "locales", language, "LC_MESSAGES"), Catalog(language, fuzzy=False)
    for words in THEME_WORDS:
        catalog.add(words, say(words))
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "sphinx.mo").open("wb") as file:
        write_mo(file, catalog)
    app.add_message_catalog("sphinx", folder.parents[1])
    messages: dict[str, object] = {words: say(words) for words in SEARCH_WORDS}
    messages[FOUND] = [say("Pages found: <count>.", count="${resultCount}")]
    known = json.dumps({"locale": language, "messages": messages, "plural_expr": "0"})
    app.add_js_file(None, priority=600, body=f"Documentation.addTranslations({known});")


def _translate_labels(app: Any, error: Exception | None) -> None:
    if error or current_language() == ENGLISH:
        return
    label = re.compile(f'( (?:title|aria-label)=")({"|".join(FIXED_LABELS)})(?=")')
    for page in Path(app.outdir).rglob("*.html"):
        text = label.sub(lambda found: found[1] + escape(say(found[2])), page.read_text(encoding="utf-8"))
        page.write_text(text, encoding="utf-8")


def setup(app: Any) -> None:
    app.connect("config-inited", _speak)
    app.connect("build-finished", _translate_labels)
