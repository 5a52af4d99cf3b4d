"""Say whose each file is, by the names that Moodle and Canvas give to downloads. See docs/gradebook.md."""

import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path

from tools.grade import digest

LITTER = re.compile(r"(^|/)(\.ipynb_checkpoints/|__MACOSX/|\._|(\.DS_Store|Thumbs\.db|desktop\.ini)$)")
# Moodle's default team has no id. Before 4.1 a folder's name ends in _, and the flat layout has no folder.
MOODLE = re.compile(
    r"(?:.*?/)??(?P<prefix>(?P<name>[^/_]+)(?:_(?P<id>\d+))?_assignsubmission_)[a-z]+(?:_?/|_)(?P<file>.+)"
)
BLIND = ("Participant", "Συμμετέχων", "Uczestnik")  # what Moodle calls everybody under blind marking
# Canvas keeps a name's letters and digits, in lower case. Anonymous grading has no name, and another id.
# A group's name may end in a small number, which the student's id and the file's longer id then follow.
CANVAS = re.compile(
    r"(?:.*/)?(?:(?P<name>[^\WA-Z]+?(?:_\d\d?(?=_\d+_(?:\d{4,}_|(?:text|link)\.html$)))?)_)??"
    r"(?P<late>LATE_|late_)?(?P<id>anon_[^\W_]+|\d+)_(?:\d+_|(?=(?:text|link)\.html$))(?P<file>[^/]+)"
)


@dataclass(eq=False)
class Person:
    """A student or a team. Outside the platforms' layouts, each file counts as one."""

    student: str
    platform: str = ""  # moodle, canvas or none
    id: str = ""
    late: bool = False
    files: dict[str, str] = field(default_factory=dict)  # each path in the download, and its copy's name

    @property
    def key(self) -> str:
        """The same in every grading of the set."""
        return digest([self.platform, (self.id or self.student) if self.platform else min(self.files)])

    def own_name(self, path: str) -> str:
        """Return what its owner called a file."""
        found = self.platform and (MOODLE.fullmatch(path) or CANVAS.fullmatch(path))
        return Path(found["file"] if found else path).name

    def return_as(self, path: str, set_name: str) -> str:
        """The name in feedback.zip by which the platform finds this person."""
        if self.platform == "moodle" and (found := MOODLE.fullmatch(path)):
            # Moodle before 4.1 needs the last underscore, and later ones accept it.
            end = "file_" if "_assignsubmission_file/" not in found[0] else "file"
            return f"{found['prefix']}{end}/{set_name}-feedback.html"
        return Path(path).name if self.platform == "canvas" else ""


def people_of(files: dict[str, str]) -> list[Person]:
    """Return the people in the order of their names. What Jupyter and file managers leave is nobody's."""
    files = {unicodedata.normalize("NFC", p): files[p] for p in sorted(files) if not LITTER.search(p)}
    # A student may happen to call a file nowak_1234_2_final.ipynb, but most of a class will not.
    is_canvas = 2 * sum(bool(CANVAS.fullmatch(path)) for path in files) > len(files)
    people: dict[str, Person] = {}
    for path, copy in files.items():
        if found := MOODLE.fullmatch(path):
            number = found["id"] or ""
            person = Person(found["name"] + f" {number}" * (found["name"] in BLIND), "moodle", number)
        elif is_canvas and (found := CANVAS.fullmatch(path)):
            person = Person(found["name"] or found["id"], "canvas", found["id"], bool(found["late"]))
        else:
            person = Person(Path(path).stem, files={path: copy})
        if not (found and LITTER.search(found["file"])):
            people.setdefault(person.key, person).files[path] = copy
    return sorted(people.values(), key=in_order)


def in_order(person: Person) -> tuple[str, int, str, list[str]]:
    return folded(person.student), len(person.id), person.id, sorted(person.files)


def folded(name: str) -> str:
    """Return a name without case and accents, which Greek capitals drop anyway."""
    letters = unicodedata.normalize("NFKD", name.casefold().replace("ł", "l"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def words_of(name: str) -> str:
    """Return what Żak_Łucja and Lucja Zak have in common."""
    return " ".join(sorted(re.findall(r"[^\W_]+", folded(name))))
