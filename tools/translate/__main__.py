"""Bring the catalogs up to date with the English, and list what is missing, stale, faulty or doubtful."""

import argparse
import sys
from collections.abc import Iterator
from fnmatch import fnmatch

from babel import localedata

from rbflib.teaching import language as lookup
from tools.translate.catalogs import Entry, catalog_path, entries, unit_faults, write_catalog
from tools.translate.proofreading import glossary_terms, missed_terms, misspelt, with_country, words_of
from tools.translate.units import pieces, units


def remarks(found: list[Entry], language: str) -> Iterator[tuple[Entry, str]]:
    """Yield what proofreading finds. An English word that a translation keeps is no misspelling."""
    done = [entry for entry in found if entry.is_done and entry.theirs != entry.piece.english]
    terms = glossary_terms(language)
    english = {
        word.casefold() for text in [*terms, *(it.piece.english for it in found)] for word in words_of(text)
    }
    words = {word for entry in done for word in words_of(entry.theirs) if word.casefold() not in english}
    if (unknown := misspelt(words, language) if words else set()) is None:
        print(f"Spelling is not checked. That needs hunspell, with the dictionary {with_country(language)}.")
    for entry in done:
        yield from ((entry, doubt) for doubt in missed_terms(entry.piece.english, entry.theirs, terms))
        if wrong := words_of(entry.theirs) & (unknown or set()):
            yield entry, f"spelling: {' '.join(sorted(wrong))}"


def _start_of(english: str) -> str:
    return repr(english if len(english) <= 60 else f"{english[:57]}...")


def report(found: list[Entry], unit: str, language: str, in_full: bool) -> int:
    """Print how a unit stands, and return how many of its pieces are shown in English."""
    faulty = unit_faults(found)
    stale, missing = [it for it in found if it.was], [it for it in found if not it.theirs]
    lines = [f"faulty: {_start_of(english)}: {'; '.join(reasons)}" for english, reasons in faulty.items()]
    lines += [f"stale: {_start_of(entry.piece.english)}" for entry in stale]
    if in_full or len(missing) < len(found):
        lines += [f"missing: {_start_of(entry.piece.english)}" for entry in missing]
    if in_full:
        lines += [f"doubt: {_start_of(it.piece.english)}: {doubt}" for it, doubt in remarks(found, language)]
    if lines or missing:
        counts = (
            f"{len(missing)} missing, {len(stale)} stale and {len(faulty)} faulty, of {len(found)} pieces"
        )
        print(f"locales/{language}/{unit}.po: {counts}", *lines, sep="\n  ")
    return len(faulty) + len(stale) + len(missing)


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python start.py translate", description=__doc__)
    parser.add_argument("language", nargs="?", help="such as el. A new one gets its folder. Default: all")
    parser.add_argument("units", nargs="*", metavar="UNIT", help="such as lesson-04 or 'hw*'. Default: all")
    parser.add_argument("--proofread", action="store_true", help="check the terms and the spelling too")
    options, known = parser.parse_args(arguments), units()
    if options.language and (options.language == lookup.ENGLISH or not localedata.exists(options.language)):
        parser.error(
            f"{options.language!r} is not the code of a language to translate into, such as el or pl"
        )
    if unknown := [name for name in options.units if not any(fnmatch(unit, name) for unit in known)]:
        parser.error(f"there is no unit {unknown[0]!r}. The units are {', '.join(known)}")
    chosen = [unit for unit in known if any(fnmatch(unit, name) for name in options.units or "*")]
    in_english = 0
    try:
        sources = {unit: pieces(known[unit]) for unit in chosen}
        for language in [options.language] if options.language else lookup.languages()[1:]:
            catalog_path("", language).parent.mkdir(parents=True, exist_ok=True)
            for unit, english in sources.items():
                write_catalog(found := entries(english, unit, language), unit, language)
                in_english += report(found, unit, language, options.proofread)
    except (ValueError, OSError) as cause:
        parser.exit(2, f"The catalogs were not all brought up to date: {cause}\n")
    print(f"Pieces that are shown in English: {in_english}.")
    return int(in_english > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
