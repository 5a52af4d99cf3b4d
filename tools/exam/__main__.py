"""Write an exam: a paper and a key for each variant, and a question bank for Moodle.

The same seed gives the same questions, to anyone who has the course. Keep it as secret as the keys.
"""

import argparse
import secrets
import sys
from pathlib import Path

from rbflib.teaching.language import speaking
from rbflib.teaching.practice.catalog import TEMPLATES, select
from rbflib.teaching.practice.question import Template
from tools.edition import Edition, read_edition
from tools.exam.exam import Exam, fill, length
from tools.exam.folder import exam_templates, in_order, own_templates
from tools.exam.moodle import bank
from tools.exam.pages import pages

MAX_VARIANTS, MAX_BANK, MAX_TITLE = 26, 100, 120
USUAL_MINUTES = 90
LECTURES = range(1, 10)
SAFE_SEED_LENGTH = 12
EXAM_FILES = ("paper-?.html", "key-?.html", "moodle.xml", "seed.txt")


def parse(arguments: list[str]) -> tuple[argparse.ArgumentParser, argparse.Namespace]:
    parser = argparse.ArgumentParser(prog="python start.py exam", description=__doc__)
    add = parser.add_argument
    add("--lessons", nargs="+", default=[], metavar="NN", help="default: the course's, or else 01 to 09")
    add("--topics", nargs="+", default=[], metavar="NAME", help="ask these topics, besides any --lessons")
    add("--minutes", type=int, metavar="N", help="default: 90, or every topic of --lessons and --topics")
    add(
        "--course",
        type=Path,
        metavar="FILE",
        help="a course.toml: its lessons, title, language and questions",
    )
    add("--questions", type=Path, metavar="DIR", help="a folder with questions of your own")
    add("--quiz", action="store_true", help="write only a bank, with nothing that is kept for exams")
    add("--list", action="store_true", help="only list the topics, with their points and minutes")
    add("--variants", type=int, default=2, metavar="N", help=f"papers, at most {MAX_VARIANTS} (default: 2)")
    add("--bank", type=int, default=20, metavar="N", help=f"Moodle questions per topic, at most {MAX_BANK}")
    add("--seed", metavar="S", help="text that students cannot guess (default: a new one, kept in seed.txt)")
    add("--title", help="the heading of every paper")
    add("--date", default="", help="the date on every paper (default: a line to fill in)")
    add("--out", type=Path, metavar="DIR", help="a file that is there is never overwritten")
    options = parser.parse_args(arguments)
    if not options.list and options.out is None:
        parser.error("name a folder to write in, with --out DIR")
    if not 1 <= options.variants <= MAX_VARIANTS:
        parser.error(f"--variants must be from 1 to {MAX_VARIANTS}")
    if not 1 <= options.bank <= MAX_BANK:
        parser.error(f"--bank must be from 1 to {MAX_BANK}")
    if any(len(text) > MAX_TITLE or not text.isprintable() for text in (options.title or "", options.date)):
        parser.error(f"--title and --date must each be one line of at most {MAX_TITLE} characters")
    if options.seed is not None and not (options.seed.strip() and options.seed.isprintable()):
        parser.error("--seed must be one line of text. Leave it out to get a new one")
    if options.minutes is None and not (options.lessons or options.topics or options.quiz):
        options.minutes = USUAL_MINUTES
    return parser, options


def seed_for(folder: Path, given: str | None) -> str:
    """Return the seed given, or else the folder's own, so that the same command can be run again."""
    if given is not None:
        return given.strip()
    stored = folder / "seed.txt"
    return stored.read_text(encoding="utf-8-sig").strip() if stored.is_file() else secrets.token_hex(10)


def write(folder: Path, files: dict[str, str]) -> None:
    """Write the files, unless that would lose one or leave two exams mixed in the folder."""
    for path in sorted(path for pattern in EXAM_FILES for path in folder.glob(pattern)):
        if path.name not in files or path.read_bytes() != files[path.name].encode():
            raise ValueError(
                f"{path} was edited, or was written with other options. Nothing was changed. "
                "Name another folder with --out, or delete this one."
            )
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content.encode())


def read_topics(options: argparse.Namespace, edition: Edition) -> tuple[list[Template], list[Template]]:
    """Return all the topics that can be asked, and those of them that are the lecturer's own."""
    course = TEMPLATES if options.quiz else exam_templates()
    folder = options.questions or (None if options.quiz else edition.questions)
    own = own_templates(folder, course) if folder else []
    return in_order([*course, *own]), own


def wanted(options: argparse.Namespace, edition: Edition, topics: list[Template]) -> list[Template]:
    """Return the topics that a paper is drawn from."""
    if options.lessons or (options.topics and options.minutes is None):
        return select([*options.lessons, *options.topics], topics)
    if options.list and not options.course:
        return topics
    lessons = (set(edition.lessons) - {0} or {0}) if options.course else LECTURES
    return select([*(topic.name for topic in topics if topic.lesson in lessons), *options.topics], topics)


def print_list(templates: list[Template]) -> None:
    print(f"{'Lesson':8}{'Topic':26}{'Kind':12}{'Points':>6}{'Minutes':>9}")
    for template in templates:
        question = next(template.variants())
        print(
            f"{template.lesson:02}{'':6}{template.name:25} {question.kind:12}{question.points:6}"
            f"{template.minutes:9}  {template.title}"
        )


def report(exam: Exam, options: argparse.Namespace, pool: list[Template], own: list[Template]) -> None:
    print_list(exam.templates)
    print(f"Questions: {len(exam.templates)}. They take about {length(exam.templates)} minutes.")
    if lessons := sorted({f"{t.lesson:02}" for t in pool} - {f"{t.lesson:02}" for t in exam.templates}):
        print(f"There was no time for a question on these lessons: {', '.join(lessons)}.")
    if unasked := ", ".join(template.name for template in own if template not in exam.templates):
        print(f"These questions of your own are left out, unless you name them with --topics: {unasked}.")
    if options.quiz:
        print(f"Wrote quiz {exam.code} to {options.out}. Import its moodle.xml, and keep seed.txt secret.")
    else:
        print(f"Wrote exam {exam.code} to {options.out}: a paper and a key for each variant, and moodle.xml.")
        print("Hand out only the papers. The keys, moodle.xml and seed.txt must stay secret.")
    if len(exam.seed) < SAFE_SEED_LENGTH:
        print("This seed is short enough for a student to guess. For a real exam, leave --seed out.")


def run(parser: argparse.ArgumentParser, options: argparse.Namespace, edition: Edition) -> None:
    topics, own = read_topics(options, edition)
    try:
        pool, required = wanted(options, edition, topics), select(options.topics, topics)
    except ValueError as cause:
        parser.error(str(cause))
    if options.list:
        return print_list(pool)
    seed = seed_for(options.out, options.seed)
    templates = pool if options.minutes is None else fill(options.minutes, pool, required, own, seed)
    exam = Exam(options.title or edition.shown_title, seed, templates, options.date, options.minutes)
    files = {"seed.txt": f"{seed}\n", "moodle.xml": bank(exam, options.bank)}
    write(options.out, files if options.quiz else files | pages(exam, options.variants))
    report(exam, options, pool, own)


def main(arguments: list[str]) -> int:
    try:
        parser, options = parse(arguments)
        edition = read_edition(options.course)
        with speaking(edition.language):
            run(parser, options, edition)
    except (OSError, ValueError) as cause:
        print(f"The exam was not written: {cause}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
