"""A notebook or a page in another language."""

import copy

from nbformat import NotebookNode

from rbflib.teaching.language import ENGLISH, current_language
from tools.translate import Translate, unit_of
from tools.translate.catalogs import translator
from tools.translate.code import program_words, translate_code
from tools.translate.glossary import GLOSSARY, translate_glossary
from tools.translate.prose import translate_prose

# A notebook's first code cell starts with this. Colab drops metadata, and an environment stays behind.
SWITCH = 'from rbflib.teaching import use_language\n\nuse_language("{}")\n\n'


def translate_cells(notebook: NotebookNode, translate: Translate) -> None:
    """Translate a notebook in place. A master's wrong answers are only for its tests."""
    cells = [cell for cell in notebook.cells if "wrong-answer" not in cell.metadata.get("tags", [])]
    reserved = program_words(cell.source for cell in cells if cell.cell_type != "markdown")
    for cell in cells:
        if cell.cell_type == "markdown":
            cell.source = translate_prose(cell.source, translate)
        else:
            cell.source = translate_code(cell.source, translate, reserved)


def in_language(notebook: NotebookNode, unit: str, language: str) -> NotebookNode:
    """Return a lesson or a master, translated by the catalog of `unit`. Stored outputs stay as they were."""
    if language == ENGLISH:
        return notebook
    notebook = copy.deepcopy(notebook)
    translate_cells(notebook, translator(unit, language))
    if first := next((cell for cell in notebook.cells if cell.cell_type == "code"), None):
        first.source = SWITCH.format(language) + first.source
    return notebook


def page_in_language(text: str, name: str) -> str:
    """Return the text of a page or a deck, whose path is `name`, in the current language."""
    if current_language() == ENGLISH:
        return text
    cut = translate_glossary if name == GLOSSARY else translate_prose
    return cut(text, translator(unit_of(name), current_language()))
