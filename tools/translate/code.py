"""A code cell in pieces: its comments, and the strings that it shows.

A string is replaced as a literal, and an f-string keeps its expressions, so a translation is never code.
Which strings are shown is decided by where they stand, and in doubt a string stays English:

- It is shown if it goes straight to `print`, a label or the like.
- It is the program's if it goes straight to any other named argument, or is one word given to a function.
- Elsewhere, as in a list or as a key, it may be compared with its like. There it is translated everywhere in
  the notebook or nowhere: only if it is never the program's, and is a phrase or one of LABELS.
"""

import ast
import io
import itertools
import json
import re
import string
import textwrap
import tokenize
from collections.abc import Iterable, Iterator

from tools.translate import Kind, Translate, has_words, swap

SHOWING_CALLS = {
    *["print", "show", "claim", "slider", "text", "annotate", "legend", "suptitle", "supxlabel", "supylabel"],
    *["set_title", "set_xlabel", "set_ylabel", "set_label", "set_xticks", "set_yticks"],
}
SHOWING_KEYWORDS = {"label", "labels", "tick_label", "names", "title", "xlabel", "ylabel", "zlabel", "alt"}
SHOWING_KEYWORDS |= {"xticklabels", "yticklabels"}
COMPARING_CALLS = {"sealed", "compare", "filterwarnings", "split", "replace"}
# Single words that notebooks keep in lists and as keys only to show them.
LABELS = {
    *["training", "validation", "test", "shuffled", "batch", "sequential", "equal", "unequal", "yes", "no"],
    *["input", "output", "unit", "class", "group", "hill", "peak", "spike", "residual", "everything"],
    *["raw", "standardized", "expanded", "recentered", "corrected", "neither", "threshold", "strong", "weak"],
    *["clean", "climb", "jump", "none", "linear", "quadratic", "logistic", "two-stage", "Gaussian"],
    *["accuracy", "leave-one-out", "mixtures", "parity"],
}
ONE_WORD = re.compile(r"[\w.|^-]*")
LEGEND_PLACE = re.compile(r"((outside|upper|lower|center|left|right) ?)+")
DIRECTIVE = re.compile(r"##|# *(noqa|type:|fmt:|NBVAL|@)")
LINE_LENGTH = 110

Literal = ast.Constant | ast.JoinedStr
Edit = tuple[int, int, str]  # from, to, and the new text


def _parsed(source: str) -> ast.Module:
    try:
        return ast.parse(source)
    except SyntaxError:  # a cell with a magic command, or a fragment on a slide, has only its comments cut
        return ast.Module([], [])


def _literals(node: ast.AST, shown: bool | None = None) -> Iterator[tuple[Literal, bool | None]]:
    """Yield each outermost string, and whether it is shown (True), the program's (False), or neither."""
    if isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, str)):
        yield node, shown
    elif isinstance(node, ast.Call):
        name = getattr(node.func, "attr", getattr(node.func, "id", ""))
        yield from _literals(node.func)
        for place, argument in enumerate(node.args):
            if name in SHOWING_CALLS or (name, place) == ("choice", 0):
                yield from _literals(argument, True)
            elif name in COMPARING_CALLS or _is_one_word(argument):
                yield from _literals(argument, False)
            else:
                yield from _literals(argument)
        for keyword in node.keywords:
            is_open = keyword.arg in (None, "index", "columns")  # a table shows its keys
            yield from _literals(keyword.value, None if is_open else keyword.arg in SHOWING_KEYWORDS)
    elif isinstance(node, ast.Dict):  # its keys may be the names of arguments
        for key, value in zip(node.keys, node.values, strict=True):
            name = getattr(key, "value", None)
            yield from _literals(key) if key else ()
            yield from _literals(value, name in SHOWING_KEYWORDS or (False if _is_one_word(value) else None))
    else:
        passes_on = isinstance(
            node, ast.List | ast.Tuple | ast.IfExp | ast.BinOp | ast.ListComp | ast.Starred
        )
        for child in ast.iter_child_nodes(node):
            yield from _literals(child, shown if passes_on else None)


def _is_one_word(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and bool(ONE_WORD.fullmatch(str(node.value)))


def _with_inner(node: ast.AST) -> Iterator[tuple[Literal, bool | None]]:
    for literal, shown in _literals(node):
        yield literal, shown
        for field in _fields(literal):
            yield from _with_inner(field.value)


def _fields(literal: Literal) -> list[ast.FormattedValue]:
    return [part for part in getattr(literal, "values", []) if isinstance(part, ast.FormattedValue)]


def _template(literal: Literal) -> str:
    """Return a string's text. An f-string has {1}, {2} and so on in place of its expressions."""
    if isinstance(literal, ast.Constant):
        return str(literal.value)
    numbers = itertools.count(1)
    return "".join(
        re.sub("[{}]", r"\g<0>\g<0>", str(part.value))
        if isinstance(part, ast.Constant)
        else f"{{{next(numbers)}}}"
        for part in literal.values
    )


def _sought(tree: ast.AST) -> Iterator[ast.expr]:
    """Yield what the code looks for within other strings."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.In | ast.NotIn):
            yield node.left
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") in ("startswith", "endswith"):
            yield from node.args


def program_words(sources: Iterable[str]) -> re.Pattern[str]:
    """Return a pattern that finds the strings which mean something to the program, in any of these cells."""
    trees = list(map(_parsed, sources))
    whole = {_template(it) for tree in trees for it, shown in _with_inner(tree) if shown is False}
    parts = {_template(it) for tree in trees for node in _sought(tree) for it, _ in _literals(node)}
    exact = "|".join(map(re.escape, whole))
    return re.compile("|".join([rf"\A(?:{exact})\Z", *(re.escape(it) for it in parts if has_words(it))]))


def _new_text(literal: Literal, shown: bool | None, reserved: re.Pattern[str], translate: Translate) -> str:
    text = _template(literal)
    if shown is None:
        is_phrase = not (ONE_WORD.fullmatch(text) or LEGEND_PLACE.fullmatch(text))
        if reserved.search(text) or not (is_phrase or text in LABELS):
            return text
    note = ", ".join(f"{{{n}}} is {ast.unparse(field.value)}" for n, field in enumerate(_fields(literal), 1))
    return text if shown is False else swap(text, Kind.STRING if shown else Kind.KEY, translate, note)


def _escaped(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]


def _field_source(field: ast.FormattedValue) -> str:
    conversion = "" if field.conversion < 0 else f"!{chr(field.conversion)}"
    parts = getattr(field.format_spec, "values", [])
    form = "".join(str(it.value) if isinstance(it, ast.Constant) else _field_source(it) for it in parts)
    expression = re.sub(r"^\{", " {", ast.unparse(field.value))
    return f"{{{expression}{conversion}{':' * bool(form)}{form}}}"


def _literal_source(literal: Literal, text: str, was: str, indent: int) -> str:
    """Write a string anew. One that took several lines is wrapped, since it stands within brackets."""
    if isinstance(literal, ast.Constant):
        if was.startswith('"""'):
            return '"""' + re.sub(r'\\|"(?="|$)', r"\\\g<0>", text) + '"""'
        prefix, words = "", re.findall(r"\S+\s*|\s+", text)
        words = list(map(_escaped, words))
    else:
        prefix, words = "f", []
        for plain, number, _, _ in string.Formatter().parse(text):
            words += map(_escaped, re.findall(r"\S+\s*|\s+", re.sub("[{}]", r"\g<0>\g<0>", plain)))
            words += [_field_source(_fields(literal)[int(number) - 1])] if number else []
    lines = [""]
    for word in words:
        if "\n" in was and lines[-1].endswith(" ") and indent + len(lines[-1] + word) + 5 > LINE_LENGTH:
            lines.append("")
        lines[-1] += word
    return f"\n{' ' * indent}".join(f'{prefix}"{line}"' for line in lines)


def _string_edits(source: str, reserved: re.Pattern[str], translate: Translate) -> Iterator[Edit]:
    lines, tree = source.split("\n"), _parsed(source)
    docstrings = [node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)]

    def offset(line: int, byte: int) -> int:
        return _start(lines, line) + len(lines[line - 1].encode()[:byte].decode())

    for literal, shown in _literals(tree):
        start = offset(literal.lineno, literal.col_offset)
        end = offset(literal.end_lineno or 0, literal.end_col_offset or 0)
        indent, english, tree_before = (
            start - _start(lines, literal.lineno),
            _template(literal),
            ast.dump(literal),
        )
        if literal in docstrings:
            margin = f"\n{' ' * indent}"
            flush = english.replace(margin, "\n")
            theirs = swap(flush, Kind.COMMENT, translate, "docstring")
            text = english if theirs == flush else re.sub(r"\n(?!\n)", margin, theirs)
        else:
            text = _new_text(literal, shown, reserved, translate)
        for field in _fields(literal):
            for inner, inner_shown in _literals(field.value, shown or None):
                if isinstance(inner, ast.Constant):  # before Python 3.12, it can hold no quote or backslash
                    new = _new_text(inner, inner_shown, reserved, translate)
                    inner.value = inner.value if re.search(r"['\"\\\n#]|[^\S ]", new) else new
        if text != english or ast.dump(literal) != tree_before:
            yield start, end, _literal_source(literal, text, source[start:end], indent)


def _start(lines: list[str], number: int) -> int:
    return sum(len(line) + 1 for line in lines[: number - 1])


def _comments(source: str) -> Iterator[list[tokenize.TokenInfo]]:
    """Yield each comment as its lines. One that follows code has only one."""
    block: list[tokenize.TokenInfo] = []
    try:
        tokens = list(tokenize.generate_tokens(io.StringIO(source).readline))
    except (tokenize.TokenError, SyntaxError):
        return
    for token in tokens:
        if token.type == tokenize.COMMENT and not DIRECTIVE.match(token.string):
            goes_on = block and token.start == (block[-1].start[0] + 1, block[-1].start[1])
            if block and not (goes_on and _stands_alone(token) and _stands_alone(block[-1])):
                yield block
                block = []
            block.append(token)
    if block:
        yield block


def _stands_alone(comment: tokenize.TokenInfo) -> bool:
    return comment.line.lstrip().startswith("#")


def _comment_edits(source: str, translate: Translate) -> Iterator[Edit]:
    lines = source.split("\n")
    for block in _comments(source):
        (first, indent), (last, end) = block[0].start, block[-1].end
        english = "\n".join(re.sub("^# ?", "", token.string) for token in block)
        code = " ".join(block[0].line[:indent].split())
        theirs = swap(english, Kind.COMMENT, translate, f"after: {code}" if code else "")
        if theirs != english:
            width = LINE_LENGTH - indent - 2
            wrapped = [part for line in theirs.splitlines() for part in textwrap.wrap(line, width) or [""]]
            new = " ".join(theirs.splitlines()) if code else f"\n{' ' * indent}# ".join(wrapped)
            yield _start(lines, first) + indent, _start(lines, last) + end, f"# {new}"


def translate_code(source: str, translate: Translate, reserved: re.Pattern[str] | None = None) -> str:
    """Return the same program, with its shown text translated. `reserved` is from `program_words`."""
    reserved = reserved or program_words([source])
    strings = list(_string_edits(source, reserved, translate))
    # A comment between the lines of one string goes with that string.
    comments = [
        it for it in _comment_edits(source, translate) if not any(a <= it[0] < b for a, b, _ in strings)
    ]
    for start, end, text in sorted([*strings, *comments], reverse=True):
        source = source[:start] + text + source[end:]
    return source
