"""Find the written answers: in their own cells, and wherever else a student has typed them."""

import ast
import itertools
import re
from collections.abc import Iterator
from dataclasses import replace

from rbflib.teaching.language import later, say
from tools.grade.statements import bound_by, split
from tools.grade.submissions import Cell
from tools.homework.masters import PLACEHOLDER, cell_fingerprint

ALIKE = 0.6  # a cell that holds this much of a handed-out one is that cell, edited
SENTENCE = 8  # words. Fewer may be a reworded task, or a comment on code
FOUND = later("<part>: the answer was found in cell <n>")
_HINTS = re.compile(r"<details><summary>.*</details>", re.DOTALL)


class Sheet:
    """A set as it was handed out. A place is the index of one of its cells."""

    def __init__(self, copy: list[Cell], handed_out: set[str], asked: dict[str, set[str]]) -> None:
        """`handed_out` has the fingerprints of every version's cells, and `asked` the coding parts' names."""
        self.copy, self.handed_out = copy, handed_out
        self.coded_names: set[str] = set().union(*asked.values())
        ids = [cell.grade_id for cell in copy]
        self.answers = {place: name[2:] for place, name in enumerate(ids) if re.fullmatch(r"ex\d\w?", name)}
        self.written = {label: place for place, label in self.answers.items() if label not in asked}
        self.pairs = [word_pairs(cell.source) for cell in copy]

    def written_answers(self, cells: list[Cell]) -> tuple[dict[str, list[Cell]], list[str]]:
        """Return the cells that answer each written part, and remarks on those that were out of place."""
        texts = list(self._own_texts(cells))
        found = {n: [cell for _, place, cell in texts if self._part_at(place) == n] for n in self.written}
        blank, notes = [label for label in found if not found[label]], []
        for number, place, cell in texts:
            is_placed, is_last = self._part_at(place) in found, place == len(self.copy) - 1
            if labels := [n for n in (blank if is_placed else found) if _is_headed(cell.source, n)]:
                notes += [say(FOUND, part=label, n=number) for label in labels]
            elif not is_placed and (is_last or cell.pictures or len(cell.source.split()) >= SENTENCE / 2):
                # At the very end it may go on with the last answer. Elsewhere it may be a note to oneself.
                labels = [n for n in blank if self.written[n] < place] or list(found)[-1:] * is_last
                notes += [
                    say("<part>: cell <n> may hold the answer", part=label, n=number) for label in labels
                ]
            for label in labels:
                found[label].append(cell)
        once = {n: list({(c.source.strip(), c.pictures): c for c in found[n]}.values()) for n in found}
        return once, notes

    def _part_at(self, place: int) -> str:
        """The part whose answer stands at a place, or comes next."""
        return next((label for there, label in self.answers.items() if there >= place), "")

    def _own_texts(self, cells: list[Cell]) -> Iterator[tuple[int, int, Cell]]:
        """Yield the student's prose: its cell's number, the place that it follows, and the text as a cell."""
        place = 0
        for number, cell in enumerate(cells, start=1):
            original = self._original(cell)
            place = place if original is None else original
            if cell_fingerprint(cell.source) in self.handed_out:
                continue
            if original in self.written.values():
                text = (_prose(cell.source) if cell.kind == "code" else "") or cell.source
            elif original in self.answers:
                continue
            else:
                is_known = original is not None or cell.source.startswith("<details><summary>")
                text = _added(cell.source, self.copy[place].source) if is_known else cell.source
                if cell.kind == "code":
                    text = "" if self._is_coded_answer(text, place) else _prose(text)
            if text.replace(say(PLACEHOLDER), "").strip():
                yield number, place, replace(cell, source=text)

    def _original(self, cell: Cell) -> int | None:
        """Return the place at which a cell was handed out: by its id, or else by its text."""
        for key in ("grade_id", "id"):
            for place, other in enumerate(self.copy):
                if getattr(cell, key) and getattr(cell, key) == getattr(other, key):
                    return place
        own, shared = word_pairs(cell.source), {}
        for place, (other, theirs) in enumerate(zip(self.copy, self.pairs, strict=True)):
            is_alike = len(theirs) >= SENTENCE and len(own & theirs) >= ALIKE * len(theirs)
            if is_alike or cell.source.strip() == other.source.strip() != say(PLACEHOLDER):
                shared[place] = len(own & theirs)
        return max(shared, key=shared.__getitem__, default=None)

    def _is_coded_answer(self, source: str, place: int) -> bool:
        """Beside a written part, a short name such as `r` may be set for the working of that part."""
        is_working = self._part_at(place) in self.written
        statements = [s for s in split(source) if not is_working or isinstance(s.node, ast.FunctionDef)]
        return bool(self.coded_names & bound_by(statements))


def word_pairs(text: str) -> set[tuple[str, str]]:
    """The pairs of neighboring words. They show what two texts share, whatever was put in between."""
    return set(itertools.pairwise(re.findall(r"\w+", text)))


def _added(text: str, original: str) -> str:
    """Return the lines that a student has typed into a handed-out cell."""
    known, old_lines = word_pairs(original), {line.strip() for line in original.splitlines()}
    lines = []
    for line in _HINTS.sub("", text).splitlines():
        new = word_pairs(line) - known
        if line.strip() not in old_lines and (len(new) >= SENTENCE or 2 * len(new) >= len(word_pairs(line))):
            lines.append(line)
    return "\n".join(lines)


def _prose(source: str) -> str:
    """A new cell is a code cell, and some students write in it: as it comes, as comments, or as strings."""
    statements = split(source := re.sub(r"\A\s*%%(markdown|latex|html)\b", "", source))
    if any(statement.node is None for statement in statements):
        return source.strip()
    strings = [_typed_string(source, statement.node) for statement in statements]
    text = "\n".join(filter(None, [*re.findall(r"(?m)(?:^|\s)#+ ?(.*)", source), *strings]))
    if all(strings):
        return text
    return f"```\n{source}\n```" if len(text.split()) >= 2 * SENTENCE else ""


def _typed_string(source: str, node: ast.AST | None) -> str:
    """Return the string that a statement only states, names or prints, with its backslashes as typed."""
    match node:
        case ast.Expr(value=inner) | ast.Assign(value=inner) | ast.Call(args=[inner]):
            return _typed_string(source, inner)
        case ast.Constant(value=str()):
            typed = ast.get_source_segment(source, node) or ""
            return re.sub(r"""\A[rRuU]?("{3}|'{3}|"|')(.*)\1\Z""", r"\2", typed, flags=re.DOTALL).strip()
    return ""


def _is_headed(text: str, label: str) -> bool:
    """Whether a line starts by naming a part, as in "5b:", "Ex. 5 (b)" or "Answer to exercise 5b"."""
    name = rf"{label[0]}\W{{0,2}}{label[1]}\b" if label[1:] else rf"{label}(?:[.:)*](?!\d)| *$)"
    return bool(re.search(rf"(?im)^[#*_( ]*(?:[^\W\d]+[. _]+){{0,3}}(?:ex)?{name}", text))
