"""Signs that `pandas.read_csv` had a wrong setting, each with the setting that cures it (lesson 11)."""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches

import numpy as np
import pandas as pd
from pandas.api.types import is_any_real_numeric_dtype as holds_numbers

from rbflib.datasets import tidy_labels
from rbflib.teaching.language import say

# Each (decimal, thousands) pair of marks, and the numbers that it reads. The last two are no-break spaces.
FORMATS = {
    (decimal, thousands): re.compile(
        (rf"(\d*|[1-9]\d{{0,2}}([{thousands}]\d{{3}})+)" if thousands else r"\d*")
        + rf"([{decimal}]\d+)?([eE][-+]?\d+)?"
    )
    for thousands in (None, *",. '\xa0\u202f")
    for decimal in ".,"
    if decimal != thousands
}
AMOUNT = re.compile(r"(?P<before>[-+−($€£<>'\s]*)(?P<digits>[.,]?\d(.*\d)?)(?P<after>\D*)")


def listed(values: Iterable[object], limit: int = 6) -> str:
    texts = [repr(value) for value in values]
    some, others = ", ".join(texts[:limit]), len(texts) - limit
    return say("<some> and <count> more", some=some, count=others) if others > 0 else some


def role_setting(name: object, role: str) -> str:
    return f"roles = {{{name!r}: {role!r}}}"


def texts_of(column: pd.Series) -> list[str]:
    return [str(value) for value in column.dropna().unique()]


def looks_missing(text: str) -> bool:
    """Tell whether a text is one of the usual marks for "missing", such as "?", "-" or "n/a"."""
    return re.sub(r"[-–—?.#/\s]", "", text).lower() in ("", "na", "nan", "null")


def check_columns_named(names: list[str], wanted: Iterable[str]) -> None:
    """Refuse a table that lacks a wanted column, and say what may have happened to it."""
    if not all(isinstance(name, str) for name in names):
        raise ValueError(
            say("The columns have no names. Add names=[...] to read_settings, with one per column.")
        )
    tidied = dict(zip(tidy_labels(names), names, strict=True))
    folded = {name.casefold(): name for name in names}
    for name in wanted:
        if name in names:
            continue
        if len(names) == 1 and (separators := [mark for mark in ";\t,|" if mark in names[0]]):
            advice = say("They were not split: set <setting>.", setting=f"sep={separators[0]!r}")
        elif twin := tidied.get(tidy_labels(name).item()):
            advice = say(
                "Did you mean <name>? It differs only in spaces, or in how accents are stored.",
                name=repr(twin),
            )
            if twin.startswith(" "):
                advice += say(" Add skipinitialspace=True to read_settings.")
        elif close := get_close_matches(str(name).casefold(), folded, n=1):
            advice = say("Did you mean <name>?", name=repr(folded[close[0]]))
            if not f"{close[0]}{name}".isascii():
                advice += say(" If its letters are garbled, change encoding.")
        else:
            advice = say(
                "Garbled letters call for another encoding, and lines above the header for skiprows."
            )
        fault = say(
            "There is no column <name>. The columns read are <names>.",
            name=repr(name),
            names=listed(names, 200),
        )
        raise ValueError(f"{fault} {advice}")


def cure_for_text(column: pd.Series) -> str | None:
    """Say how to read a column of text as numbers, or return None if it is not mostly numbers."""
    texts = texts_of(column)
    amounts = [found for found in map(AMOUNT.fullmatch, texts) if found and _formats([found["digits"]])]
    if len({found["after"].strip(" )") for found in amounts} - {""}) > 1:  # 1st, 2nd and 3rd share no unit
        amounts = [found for found in amounts if not found["after"].strip()]
    numeric = {found.string for found in amounts}
    words = [text for text in texts if text not in numeric]
    if not amounts or sum(not looks_missing(word) for word in words) > len(amounts):
        return None

    cures = []
    if words:
        cures.append(
            say("Correct <words> in the file, or add to na_values what means 'missing'.", words=listed(words))
        )
    if words == [str(column.iloc[0])] and column.eq(words[0]).sum() == 1:
        cures.append(say("If the line under the header holds units, set skiprows=[1]."))
    if signs := sorted({(found["before"].strip("+- ") + found["after"]).strip() for found in amounts} - {""}):
        cures.append(
            say(
                "Remove <signs> in the spreadsheet, by formatting the cells as plain numbers.",
                signs=listed(signs),
            )
        )
    digits = [found["digits"] for found in amounts]
    if not cures or (".", None) not in _formats(digits):
        cures.append(_cure_for_marks(digits))
    return " ".join(cures)


def _formats(digits: list[str]) -> list[tuple[str, str | None]]:
    return [marks for marks, pattern in FORMATS.items() if all(map(pattern.fullmatch, digits))]


def _cure_for_marks(digits: list[str]) -> str:
    """Name each pair of marks under which all of `digits` are numbers. The student chooses."""
    example = max(digits, key=lambda text: len(re.findall(r"\D", text)))
    readings: dict[float, str] = {}
    for decimal, thousands in _formats(digits):
        setting = f"decimal={decimal!r}, thousands={thousands!r}"
        if thousands and not thousands.isascii():  # the default engine takes marks of one byte only
            setting += ", engine='python'"
        readings.setdefault(float(example.replace(thousands or "", "").replace(decimal, ".")), setting)
    if not readings:
        unlike = {re.sub(r"\d", "", text): text for text in digits}
        return say(
            "No one decimal mark fits <numbers>: write them alike in the file.",
            numbers=listed(unlike.values()),
        )
    return " ".join(
        say(
            "To read <text> as <value>, use <setting>.",
            text=repr(example),
            value=f"{value:.12g}",
            setting=how,
        )
        for value, how in readings.items()
    )


def misreadings(table: pd.DataFrame, amounts: Iterable[str]) -> Iterator[str]:
    """Yield each fault that changes the meaning of a row, or of one of the columns that may be `amounts`."""
    for name in amounts:
        if holds_numbers(table[name]):
            if np.isinf(table[name]).any():
                yield say(
                    "<name> holds infinite values. Correct them, or add 'inf' and '-inf' to na_values.",
                    name=repr(name),
                )
        elif cure := cure_for_text(table[name]):
            yield say(
                "<name> holds numbers that arrived as text. <cure> "
                "If they are names and not amounts, set <setting>.",
                name=repr(name),
                cure=cure,
                setting=role_setting(name, "category"),
            )

    numbers = table.select_dtypes("number").dropna(how="all").replace([np.inf, -np.inf], np.nan)
    if len(numbers) >= 20:  # of fewer, the last may be the total by chance
        last, others = numbers.iloc[-1], numbers.iloc[:-1]
        if (((last - others.sum()).abs() < 1e-3 * last) & (last > 3 * others.abs().max())).any():
            n_rows = table.index.get_loc(last.name)
            yield say(
                "The last row is the total of the others. Add <setting> to read_settings.",
                setting=f"nrows={n_rows}",
            )
