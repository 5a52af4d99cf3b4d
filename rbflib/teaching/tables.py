"""Checks on a table that pandas has read (lesson 11). They open no file, and change no number.

What would spoil the result stops the run, and the message names the cure. What has a safe treatment gets it,
with a note.
"""

import math
import re
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import is_any_real_numeric_dtype as holds_numbers
from pandas.tseries.api import guess_datetime_format

from rbflib._support.checks import check_choice
from rbflib.datasets import tidy_labels
from rbflib.teaching.language import later, say
from rbflib.teaching.reading import (
    check_columns_named,
    listed,
    looks_missing,
    misreadings,
    role_setting,
    texts_of,
)

ROLES = ("number", "category", "group", "ignore")
MAX_CATEGORIES = 50
MAX_CLASS_CODES = 10  # a target with no more whole numbers than this is taken for class codes
MIN_ROWS = 20
MIN_GROUPS = 10
MIN_CLASS_GROUPS = 5  # one for each fifth of the table
FAR = 4  # a value is far from the rest if it is this many times as far from their middle as any of them
IDENTIFIER = re.compile(r"(?i:(.*[\W_])?id|id[\W_].*|index|rownames|unnamed: 0|l\.?p\.?|α/α)|.*[a-z]I[Dd]")


@dataclass(frozen=True)
class CheckedTable:
    """The usable rows of a table, and what was decided about them.

    `inputs` has the columns `numbers` and `categories`, as they were read, but for a label that was typed
    in two ways. Rows with the same entry in `groups` belong on the same side of any split. `summary` has a
    row for each column of the table.
    """

    inputs: pd.DataFrame
    targets: pd.Series
    task: str
    numbers: list[str]
    categories: list[str]
    groups: np.ndarray
    summary: pd.DataFrame
    notes: list[str]

    def sample(self, rows: np.ndarray, size: int) -> np.ndarray:
        """Return the first `size` of these row numbers, and a few more where a class would be too rare."""
        wanted = np.arange(len(rows)) < size
        if self.task == "classification":
            pairs = pd.DataFrame({"label": self.targets.to_numpy()[rows], "group": self.groups[rows]})
            wanted[pairs.drop_duplicates().groupby("label").head(MIN_CLASS_GROUPS).index] = True
        return rows[wanted]


def check_table(
    table: pd.DataFrame, target: str, task: str | None = None, roles: Mapping[str, str] | None = None
) -> CheckedTable:
    """Decide the task and each column's role, or raise a `ValueError` that lists what to mend.

    `task` is "regression", "classification" or None to infer it. `roles` overrules the checks for the columns
    that it names, with "number", "category", "group" or "ignore".

    >>> table = pd.DataFrame({"id": range(30), "x": np.arange(30) / 4, "y": ["no", "yes"] * 15})
    >>> checked = check_table(table, "y")
    >>> checked.task, checked.numbers, checked.summary.loc["id", "role"]
    ('classification', ['x'], 'ignore')
    """
    roles = dict(roles or {})
    check_columns_named(table.columns.tolist(), [target, *roles])
    for name, role in roles.items():
        check_choice(role, f"roles[{name!r}]", ("number", "category") if name == target else ROLES)
    if task is not None:
        check_choice(task, "task", ("regression", "classification"))
    task = task or {"number": "regression", "category": "classification"}.get(roles.get(target, ""))
    table = table.reset_index(drop=True) if table.index.has_duplicates else table
    amounts = [name for name in table if roles.get(name, "number") == "number"]
    if problems := list(misreadings(table, amounts)):
        raise ValueError("\n- ".join([say("The table is not ready."), *problems]))
    for name in amounts:
        if name in roles and not holds_numbers(table[name]):
            raise ValueError(
                say(
                    "<name> cannot be a number: it holds <texts>.",
                    texts=listed(texts_of(table[name])),
                    **_places(name),
                )
            )

    notes: list[str] = []
    table = pd.DataFrame({name: _one_spelling(column, notes) for name, column in table.items()})
    rows = table[table[target].notna()]
    if len(rows) < len(table):
        notes.append(say("Rows left out because they have no target: <count>.", count=len(table) - len(rows)))
    if len(rows) < MIN_ROWS:
        raise ValueError(
            say(
                "Only <count> rows have a <name>. Testing a model takes <least> or more.",
                count=len(rows),
                least=MIN_ROWS,
                **_places(target),
            )
        )
    if rows[target].nunique() < 2:
        raise ValueError(
            say(
                "The target <name> is the same in every row, so there is nothing to predict.",
                **_places(target),
            )
        )
    task = _choose_task(rows[target], task, notes)
    targets = _classes(rows[target], target in roles, notes) if task == "classification" else rows[target]

    distinct = rows.drop_duplicates()
    roles[target] = "target"
    roles = {name: roles.get(name) or _default_role(distinct[name], notes) for name in table}
    numbers, categories, group_by = ([name for name in table if roles[name] == role] for role in ROLES[:3])
    if not numbers + categories:
        raise ValueError("\n".join([say("No column is left to serve as an input."), *notes]))
    groups = _groups(rows[numbers + categories], rows[group_by], notes)
    if task == "classification":
        kept = _in_common_classes(targets, groups, notes)
        rows, targets, groups = rows[kept], targets[kept], groups[kept]
    inputs = rows[numbers + categories]
    for name in [*inputs, target]:
        notes.extend(_doubts(rows[name], targets))
    if n_missing := inputs.isna().sum().sum():
        n_rows = inputs.isna().any(axis=1).sum()
        notes.append(
            say(
                "Missing inputs: <count>, in <rows> of the rows. The pipeline handles them.",
                count=n_missing,
                rows=n_rows,
            )
        )
    return CheckedTable(inputs, targets, task, numbers, categories, groups, _summary(table, roles), notes)


def _places(name: object) -> dict[str, str]:
    """Return what a sentence on a column may name: the column, and the setting that gives it each role."""
    return {"name": repr(name), **{role: role_setting(name, role) for role in ROLES}}


def _one_spelling(column: pd.Series, notes: list[str]) -> pd.Series:
    """Give labels that differ only in spaces, or in how accents are stored, their commonest spelling."""
    if holds_numbers(column):
        return column
    labels = column.value_counts().index.tolist()
    commonest: dict[object, object] = {}
    spelling = dict(zip(labels, map(commonest.setdefault, tidy_labels(labels), labels), strict=True))
    if not (others := [label for label in labels if spelling[label] != label]):
        return column
    notes.append(
        say(
            "<name> has labels typed in two ways, which count as one: <labels>.",
            labels=listed(others),
            **_places(column.name),
        )
    )
    return column.map(spelling)


def _is_whole(column: pd.Series) -> bool:
    return holds_numbers(column) and bool((column.dropna() % 1 == 0).all())


def _has_too_many_names(column: pd.Series) -> bool:
    return column.nunique() > min(MAX_CATEGORIES, max(column.count() / 2, 2))


def _choose_task(targets: pd.Series, task: str | None, notes: list[str]) -> str:
    n_values = targets.nunique()
    if not holds_numbers(targets):
        if task == "regression":
            raise ValueError(
                say(
                    "Regression needs numbers, but <name> holds <texts>.",
                    texts=listed(texts_of(targets)),
                    **_places(targets.name),
                )
            )
        guess, reason = (
            "classification",
            later("The task is classification, because <name> holds <count> different labels."),
        )
    elif n_values == 2 or (n_values <= MAX_CLASS_CODES and _is_whole(targets)):
        guess, reason = (
            "classification",
            later(
                "The task is classification, because <name> holds only <count> different numbers, "
                "taken for class codes."
            ),
        )
    else:
        guess, reason = (
            "regression",
            later("The task is regression, because <name> holds <count> different numbers."),
        )
    if task == "regression":
        notes.append(say("The task is regression, as you set it."))
    elif task:
        notes.append(say("The task is classification, as you set it."))
    else:
        notes.append(
            say(reason, count=n_values, **_places(targets.name)) + say(" Set task to overrule this.")
        )
    return task or guess


def _label_doubts(column: pd.Series) -> Iterator[str]:
    labels = pd.Series(sorted(texts_of(column)), dtype=object)
    folded = labels.str.replace(r"\s", "", regex=True).str.casefold()
    if twins := labels[folded.duplicated(keep=False)].tolist():
        yield say(
            "<name> has labels that differ only in capitals or spaces: <labels>.",
            labels=listed(twins),
            **_places(column.name),
        )
    signs = {"+", "-"} if "+" in labels.array else set()
    if marks := [label for label in labels if looks_missing(label) and label not in signs]:
        yield say(
            "<name> has the label <label>. If it means 'missing', add it to na_values.",
            label=listed(marks),
            **_places(column.name),
        )


def _classes(targets: pd.Series, trusted: bool, notes: list[str]) -> pd.Series:
    """Return the labels in a form that scikit-learn takes."""
    if not trusted:
        overrule = say("If these are the classes that you mean, set <category>.", **_places(targets.name))
        if _has_too_many_names(targets):
            fault = say(
                "<name> has <count> different values, too many for classes: <values>.",
                count=targets.nunique(),
                values=listed(texts_of(targets)),
                **_places(targets.name),
            )
            raise ValueError(f"{fault} {overrule}")
        if doubts := list(_label_doubts(targets)):
            raise ValueError(" ".join([*doubts, overrule]))
    if _is_whole(targets):
        return targets.astype(int)
    return targets.astype(bool if pd.api.types.infer_dtype(targets) == "boolean" else str)


def _in_common_classes(targets: pd.Series, groups: np.ndarray, notes: list[str]) -> np.ndarray:
    """Mark the rows whose class can be learned and tested. A split moves whole groups, so those count."""
    counts = pd.Series(groups, targets.index).groupby(targets).nunique()
    rare = counts.index[counts < MIN_CLASS_GROUPS].tolist()
    kept = ~targets.isin(rare).to_numpy()
    rule = say(
        "A class needs <least> examples or more. "
        "The rows of one group, or copies of one row, count as one example.",
        least=MIN_CLASS_GROUPS,
    )
    if len(counts) - len(rare) < 2 or kept.sum() < MIN_ROWS or len(set(groups[kept])) < MIN_GROUPS:
        raise ValueError(
            say(
                "<name> has too few examples to learn two classes and test them. <rule> Such classes "
                "must have <rows> rows and <examples> examples in all. The (class, examples) are "
                "<counts>. Collect more examples of the rare classes.",
                rule=rule,
                rows=MIN_ROWS,
                examples=MIN_GROUPS,
                counts=listed(counts.to_dict().items()),
                **_places(targets.name),
            )
        )
    if rare:
        notes.append(
            say(
                "<rule> These classes are left out, and will never be predicted: <classes>. "
                "Merge them with others in the file, or collect more.",
                rule=rule,
                classes=listed(rare, 50),
            )
        )
    return kept


def _default_role(column: pd.Series, notes: list[str]) -> str:
    """Return the role of a column that has none. Only its name and values together rule out a number."""
    name, n_values = column.name, column.nunique()
    role = "number" if holds_numbers(column) else "category"
    if n_values < 2:
        notes.append(
            say(
                "<name> is left out: it has only one value."
                if n_values
                else "<name> is left out: it is empty.",
                **_places(name),
            )
        )
        return "ignore"
    if role == "category" and _holds_dates(column):
        notes.append(
            say(
                "<name> is left out: it holds dates. To use them, write them as a count of days.",
                **_places(name),
            )
        )
        return "ignore"

    named_so = bool(IDENTIFIER.fullmatch(str(name).strip()))
    serial = _is_whole(column) and n_values >= 0.95 * len(column)
    repeats = n_values < column.count()
    group = say(" To keep its repeats together, set <group>.", **_places(name)) if repeats else ""
    if (named_so and serial) or (role == "category" and _has_too_many_names(column)):
        reason = later(
            "<name> is left out: its <count> different values look like identifiers."
            if n_values > column.count() / 2
            else "<name> is left out: its <count> different values are too many for a category."
        )
        choice = say(
            " Set <ignore> to agree, or <use> to use it.", use=role_setting(name, role), **_places(name)
        )
        notes.append(say(reason, count=n_values, **_places(name)) + choice + group)
        return "ignore"
    if named_so or (serial and float(column.max()) - float(column.min()) < 2 * n_values):
        doubt = later(
            "<name> is used as a number, but it may only identify the rows, and make the score too good."
            if role == "number"
            else "<name> is used as a category, but it may only identify the rows, "
            "and make the score too good."
        )
        notes.append(say(doubt, **_places(name)) + say(" If so, set <ignore>.", **_places(name)) + group)
    return role


def _holds_dates(column: pd.Series) -> bool:
    with warnings.catch_warnings(action="ignore"):  # whether day or month comes first does not matter here
        return all("%d" in (guess_datetime_format(text) or "") for text in texts_of(column)[:10])


def _far_values(values: pd.Series) -> list[float]:
    """Return the values that a wide gap parts from the bulk. A long tail has no such gap."""
    distinct = values.unique().astype(float)  # so that a code counts once, however common it is
    distances = np.abs(distinct - np.median([*distinct, values.median()]))
    ranked = np.sort(distances)[(len(distinct) - 1) // 2 :]
    gaps = (ranked[1:] > FAR * ranked[:-1]) & (ranked[:-1] > 0)
    return sorted(distinct[distances > ranked[gaps.argmax()]].tolist()) if gaps.any() else []


def _doubts(column: pd.Series, targets: pd.Series) -> Iterator[str]:
    """Yield what is suspicious about a column that is used all the same."""
    name, values = column.name, column.dropna()
    if holds_numbers(column):
        if values.size and (far := _far_values(values)):
            shown = listed(int(value) if value.is_integer() else value for value in far)
            yield say(
                "<name> holds <values>, far from the rest. If that means 'missing', add it to na_values.",
                values=shown,
                **_places(name),
            )
    elif name != targets.name:
        yield from _label_doubts(column)
    if name == targets.name or values.nunique() < 2:
        return
    beside = targets[values.index]
    n_pairs = len(set(zip(values, beside, strict=True)))
    if n_pairs == values.nunique() == beside.nunique() and n_pairs <= len(values) / 2:
        copies = True  # the same classes under other names
    else:
        measurable = holds_numbers(values) and holds_numbers(beside) and beside.nunique() > 1
        copies = measurable and abs(values.corr(beside)) > 0.9999
    if copies:
        yield say("<name> gives the target away. If it is a copy of it, set <ignore>.", **_places(name))


def _groups(inputs: pd.DataFrame, group_by: pd.DataFrame, notes: list[str]) -> np.ndarray:
    """Number the rows so that those which must not be split up share a number."""
    key = inputs if group_by.columns.empty else group_by
    groups = key.groupby(key.columns.tolist(), dropna=False, sort=False).ngroup().to_numpy()
    n_groups = groups.max() + 1
    if key is group_by:
        notes.append(
            say(
                "<names> makes <count> groups of rows. Each stays whole in every split.",
                names=listed(group_by),
                count=n_groups,
            )
        )
    elif n_groups <= MAX_CATEGORIES and math.prod(inputs.nunique().tolist()) <= len(inputs) / 2:
        # A few yes-or-no inputs must repeat, and will repeat in new rows too.
        notes.append(
            say(
                "The inputs take only <count> combinations, so repeats count as separate examples.",
                count=n_groups,
            )
        )
        return np.arange(len(inputs))
    elif n_groups < len(inputs):
        n_repeats = len(inputs) - n_groups
        notes.append(
            say(
                "Rows that repeat an earlier row's inputs: <count>. They stay with it in every split.",
                count=n_repeats,
            )
        )
    if n_groups < MIN_GROUPS:
        raise ValueError(
            say(
                "The rows form only <count> groups that are alike in <names>. "
                "Splitting them takes <least> or more.",
                count=n_groups,
                names=listed(key),
                least=MIN_GROUPS,
            )
        )
    return groups


def _summary(table: pd.DataFrame, roles: Mapping[str, str]) -> pd.DataFrame:
    def values(column: pd.Series) -> str:
        if holds_numbers(column) and column.count():
            return say("<least> to <most>", least=f"{column.min():.6g}", most=f"{column.max():.6g}")
        return listed([text[:20] for text in texts_of(column)], 3)

    return pd.DataFrame(
        {
            "role": roles,
            "missing": table.isna().sum(),
            "distinct": table.nunique(),
            "values": {name: values(column) for name, column in table.items()},
        }
    )
