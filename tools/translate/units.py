"""The units of translation. Each has one catalog in a language, so that translators can share the work."""

import ast
import json
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rbflib.teaching.language import SCRIPT_PHRASE
from tools import ROOT, lessons
from tools.homework import masters
from tools.translate import Kind, Piece, Translate, has_words, unit_of
from tools.translate.glossary import GLOSSARY, translate_glossary
from tools.translate.notebooks import translate_cells
from tools.translate.prose import translate_prose

PRACTICE = "rbflib/teaching/practice"
PAGES = [
    *["tools/book/style/pages/*.md", "tools/edition/README-for-students.md"],
    *["docs/install.md", "docs/project.md"],
]
PROGRAMS = ("py", "js", "html")
NOT_TEXT = {"lesson", "minutes", "numbers", "answer", "count"}  # keys of a question's file
JINJA_SENTENCE = re.compile(r'\bsay\(((?:\s*"(?:[^"\\]|\\.)*")+)')
LOOKS_UP = re.compile(r"from rbflib\.teaching(\.language import|\.practice\.writing import| import language)")


def units(root: Path = ROOT) -> dict[str, list[Path]]:
    """Return each unit's sources."""

    def files(*patterns: str) -> list[Path]:
        return [path for pattern in patterns for path in sorted(root.glob(pattern))]

    topics = [path for path in files(f"{PRACTICE}/*.py") if _is_topics(path)]
    decks = files("slides/[0-9][0-9]_*.md")
    found = {
        "library": [
            it for it in files(*(f"rbflib/teaching/**/*.{kind}" for kind in PROGRAMS)) if it not in topics
        ],
        "tools": files(*(f"tools/**/*.{kind}" for kind in PROGRAMS)),
        "pages": files(*PAGES, "notebooks/practice.ipynb"),
        "formulas": files("notebooks/formulas.md"),
        "glossary": files(GLOSSARY),
        **{f"practice-{path.stem}": [path] for path in topics},
        "exams": files("instructor/questions/*.toml"),
        **{unit_of(path.name): [path] for path in [*lessons(root), *masters.master_paths(root), *decks]},
    }
    return {name: paths for name, paths in found.items() if paths}


def _is_topics(path: Path) -> bool:
    return path.parent.name == "practice" and "\nTEMPLATES = [" in path.read_text(encoding="utf-8")


def translate_question(content: Any, translate: Translate) -> Any:
    """Return what a question's TOML file holds, with its texts translated. A statement is a table's key."""
    if isinstance(content, str):
        return translate_prose(content, translate)
    if isinstance(content, list):
        return [translate_question(entry, translate) for entry in content]
    if not isinstance(content, dict):
        return content

    def as_key(piece: Piece) -> str:
        return translate(Piece(piece.english, Kind.KEY))

    return {
        translate_prose(key, as_key) if " " in key else key: value
        if key in NOT_TEXT
        else translate_question(value, translate)
        for key, value in content.items()
    }


def _sentences(path: Path) -> Iterator[Piece]:
    """Yield what a program looks up. A file of practice topics has every string of its own looked up."""
    source = path.read_text(encoding="utf-8")
    if path.suffix == ".js":
        texts = [json.loads(literal) for _, literal in SCRIPT_PHRASE.findall(source)]
    elif path.suffix == ".html":
        texts = [ast.literal_eval(f"({literal})") for literal in JINJA_SENTENCE.findall(source)]
    elif _is_topics(path):
        texts = list(_strings(ast.parse(source)))
    elif LOOKS_UP.search(source):
        calls = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call) and node.args]
        calls.sort(key=lambda call: (call.lineno, call.col_offset))
        marked = [call.args[0] for call in calls if getattr(call.func, "id", "") in ("say", "later")]
        texts = [text for node in marked for text in _strings(node)]
    else:
        return
    paragraphs = (paragraph.strip() for text in texts for paragraph in text.split("\n\n"))
    yield from (
        Piece(paragraph, Kind.SENTENCE, path.name) for paragraph in paragraphs if has_words(paragraph)
    )


def _strings(node: ast.AST) -> Iterator[str]:
    """Yield plain strings, but no docstring, name of a topic, or key that picks a value."""
    if isinstance(node, ast.Constant):
        if isinstance(node.value, str) and not re.fullmatch(r"[a-z]+(-[a-z]+)+", node.value):
            yield node.value
    elif isinstance(node, ast.Dict):
        yield from (
            text
            for pair in zip(node.keys, node.values, strict=True)
            for it in pair
            if it
            for text in _strings(it)
        )
    elif not (
        isinstance(node, ast.JoinedStr | ast.Compare | ast.Subscript)
        or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
        or (isinstance(node, ast.keyword) and node.arg == "kind")
    ):
        for child in ast.iter_child_nodes(node):
            yield from _strings(child)


def all_pieces(paths: list[Path]) -> list[Piece]:
    """Return the pieces of a unit's sources in order, each as often as it occurs."""
    found: list[Piece] = []

    def collect(piece: Piece) -> str:
        found.append(piece)
        return piece.english

    for path in paths:
        if path.suffix == ".ipynb":
            translate_cells(masters.parse(path.read_bytes()), collect)
        elif path.suffix == ".toml":
            translate_question(tomllib.loads(path.read_text(encoding="utf-8-sig")), collect)
        elif path.suffix == ".md":
            cut = translate_glossary if path.match(GLOSSARY) else translate_prose
            cut(path.read_text(encoding="utf-8-sig"), collect)
        else:
            found += _sentences(path)
    return found


def pieces(paths: list[Path]) -> list[Piece]:
    """Return a unit's different pieces. Of two with the same English, a key has the stricter checks."""
    different: dict[str, Piece] = {}
    for piece in all_pieces(paths):
        if piece.english not in different or piece.kind is Kind.KEY:
            different[piece.english] = piece
    return list(different.values())
