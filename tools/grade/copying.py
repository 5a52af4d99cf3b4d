"""Find work that agrees with a classmate's or with the published solutions. See docs/copying.md."""

import functools
import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path

from rbflib.teaching.language import LOCALES, read_catalog
from tools import ROOT, lessons
from tools.grade import Refusal
from tools.grade.answers import Assignment, Work
from tools.grade.runs import Run, code_runs, remark_runs, word_runs
from tools.grade.submissions import from_json
from tools.homework import masters

EARLIER_RELEASES = ROOT / "instructor/copying/published.json"
PUBLISHED = "the published solutions"
MAX_CHARACTERS = 20_000  # of one answer
SAME = 0.9  # of two functions' runs. Honest ones come close to each other, so nothing less counts
SHORT = 1 / 4  # the weight of a function that is the same, however short
WITNESSES = 3  # classmates who share a function and little else, and so show that it is a usual one
MAX_NAMED = 5
QUOTED = ("lesson-*", "formulas", "glossary", "library")  # the catalogs of what anybody may quote
# What a file's name says about the set or the version, and not about its owner.
NO_NAME = re.compile(
    r"\(\d+\)|(?<![^\W_])((hw|homework)[ _]?\d*|copy ?\d*|kopia|αντίγραφο|v\d+|final|late|old|new)(?![^\W_])"
)


@dataclass(frozen=True, eq=False)
class Kind:
    runs: Callable[[str], Iterator[Run]]
    fewest: int  # runs in common, below which two answers do not agree at all
    allowance: float  # the share of the shorter answer's runs that honest answers may have in common
    enough: int  # the number of runs that raises a flag, if the answers agree wholly


CODE = Kind(code_runs, fewest=5, allowance=0, enough=150)
PROSE = Kind(word_runs, fewest=15, allowance=0.3, enough=20)
REMARKS = Kind(remark_runs, fewest=8, allowance=0.3, enough=20)
Piece = tuple[str, Kind]  # a part's label, and what is compared in its answer


@dataclass(eq=False)
class Author:
    name: str
    owner: object  # the same for all files of one person
    answers: dict[str, str]  # by label
    own: dict[Piece, set[int]] = field(default_factory=dict)  # the runs that were not handed out

    @property
    def is_published(self) -> bool:
        return self.owner is None


@dataclass
class Pair:
    first: Author
    second: Author
    weights: dict[Piece, float] = field(default_factory=dict)  # of the pieces that agree; 1 is enough

    @property
    def weight(self) -> float:
        return sum(self.weights.values())

    @property
    def labels(self) -> list[str]:
        return sorted({label for label, _ in self.weights})


def answers_in(work: Work) -> dict[str, str]:
    written = {label: "\n\n".join(cell.source for cell in cells) for label, cells in work.written.items()}
    texts = {label: answer.shown for label, answer in work.coded.items()} | written
    return {label: text[:MAX_CHARACTERS] for label, text in texts.items()}


def owner_of(file: Path) -> str:
    """Return what Nowak.ipynb shares with late/Nowak (1).ipynb, for files that no platform has named."""
    path = unicodedata.normalize("NFC", file.with_suffix("").as_posix()).casefold()
    return " ".join(re.findall(r"[^\W_]+", NO_NAME.sub("", path))) or file.as_posix()


def find_copies(
    assignment: Assignment, students: list[Author], translations: Sequence[Assignment] = ()
) -> list[Pair]:
    """Return the pairs to flag, the closest first. Published solutions are `first` in theirs."""
    stored = json.loads(EARLIER_RELEASES.read_bytes()) if EARLIER_RELEASES.exists() else {}
    earlier = [release[assignment.name] for release in stored.values() if assignment.name in release]
    sets = [assignment, *translations]
    solutions = [answers_in(it.work_in(from_json(masters.worked_solution(it.master)))) for it in sets]
    editions = [Author(PUBLISHED, None, each) for each in solutions + [old["solutions"] for old in earlier]]
    starters = [text for old in earlier for text in old["starters"].values()]
    given = _given_runs(*starters, *(cell.source for it in sets for cell in it.copy))
    given = given.union(*(_translated_runs(it.language) for it in translations))
    for author in [*editions, *students]:
        author.own = _own_runs(assignment, author.answers, given)

    pairs = [_compared(a, b) for a, b in combinations([*editions, *students], 2) if a.owner != b.owner]
    # A suspect partner is no witness, so a ring cannot vouch for itself.
    witnesses = Counter((a, n) for p in pairs if p.weight < 1 for a in (p.first, p.second) for n in p.weights)
    pairs = sorted((pair for pair in pairs if pair.weight >= 1), key=lambda pair: -pair.weight)
    for pair in pairs:
        usual = [
            n
            for n, w in pair.weights.items()
            if n[1] is CODE and w < 1 and witnesses[pair.second, n] >= WITNESSES
        ]
        if len(pair.weights) - len(usual) < 2:  # usual functions only add to the evidence of two others
            pair.weights = {piece: w for piece, w in pair.weights.items() if piece not in usual}
    from_solutions = {p.second: p for p in reversed(pairs) if p.first.is_published and p.weight >= 1}
    # Two who handed in the solutions need not have met, so they are a pair only by what else they share.
    of_students = [pair for pair in pairs if not pair.first.is_published]
    for pair in of_students:
        if (first := from_solutions.get(pair.first)) and (second := from_solutions.get(pair.second)):
            explained = first.weights.keys() & second.weights.keys()
            pair.weights = {piece: w for piece, w in pair.weights.items() if piece not in explained}
    flagged = [*from_solutions.values(), *(pair for pair in of_students if pair.weight >= 1)]
    return sorted(flagged, key=lambda pair: -pair.weight)


def flags_of(pairs: list[Pair]) -> dict[Author, list[str]]:
    """Return each student's remarks for `status`."""
    partners = defaultdict(list)
    for pair in sorted(pairs, key=lambda pair: not pair.first.is_published):
        partners[pair.first].append((pair.second, pair))
        partners[pair.second].append((pair.first, pair))
    flags = {}
    for author, found in partners.items():
        named, more = found[:MAX_NAMED], len(found) - MAX_NAMED
        flags[author] = [f"possible copying: {', '.join(p.labels)} like {other.name}" for other, p in named]
        flags[author] += [f"possible copying: like {more} more"] * (more > 0)
    return flags


def _own_runs(assignment: Assignment, answers: dict[str, str], given: set[int]) -> dict[Piece, set[int]]:
    own: dict[Piece, set[int]] = {}
    for part in assignment.parts:
        # An answer with no function holds the numbers of a calculation by hand, which must agree.
        kinds = [PROSE] if not part.check else [CODE, REMARKS] if "def " in part.answer.source else [REMARKS]
        for kind in kinds:
            runs = {run for run, _ in kind.runs(answers.get(part.label, ""))}
            own[part.label, kind] = (runs - given).difference(*own.values())  # a helper counts only once
    return own


def _compared(first: Author, second: Author) -> Pair:
    pair = Pair(first, second)
    for piece, runs in first.own.items():
        kind, others = piece[1], second.own[piece]
        shared, allowed = len(runs & others), kind.allowance * min(len(runs), len(others))
        if shared >= kind.fewest and shared > allowed:
            weight = (shared - allowed) / (1 - kind.allowance) / kind.enough
            if kind is not CODE or shared >= SAME * len(runs | others):
                pair.weights[piece] = max(weight, SHORT * (kind is CODE))
    return pair


@functools.cache
def _given_runs(*handed_out: str) -> set[int]:
    return _course_runs() | _all_runs(handed_out)


@functools.cache
def _course_runs() -> set[int]:
    """The runs of the lessons, the formula sheet, the glossary and the library, which anybody may quote."""
    files = [*ROOT.glob("notebooks/*.md"), *ROOT.glob("rbflib/**/*.py")]
    texts = [path.read_text(encoding="utf-8", errors="replace") for path in files]
    for lesson in lessons():
        with suppress(ValueError, Refusal):  # a damaged lesson must not cost a class its grades
            texts += [cell.source for cell in from_json(json.loads(lesson.read_bytes())).cells]
    return _all_runs(texts)


def _translated_runs(language: str) -> set[int]:
    catalogs = (path for name in QUOTED for path in (LOCALES / language).glob(f"{name}.po"))
    return _all_runs(text for path in catalogs for text in read_catalog(path).values())


def _all_runs(texts: Iterable[str]) -> set[int]:
    """Read each text in every way, since a hint holds code, and code holds sentences."""
    texts = [piece for text in texts for piece in (text, *re.findall("`([^`]+)`", text))]
    return {run for text in texts for kind in (CODE, PROSE, REMARKS) for run, _ in kind.runs(text)}
