import io
import re
import unicodedata

import numpy as np
import pandas as pd
import pytest

from rbflib.datasets import data_path
from rbflib.teaching.tables import check_table

N = 40


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {"x": rng.normal(size=N), "color": ["red", "blue"] * (N // 2), "y": rng.normal(size=N)}
    )


def repeated(*values):
    return [values[n % len(values)] for n in range(N)]


def notes(checked):
    return "\n".join(checked.notes)


def test_a_clean_table_gets_its_roles_and_is_left_as_it_was(table):
    before, roles = table.copy(), {}
    checked = check_table(table, "y", roles=roles)
    assert (checked.task, checked.numbers, checked.categories) == ("regression", ["x"], ["color"])
    assert len(checked.notes) == 1 and "regression" in checked.notes[0]
    assert checked.summary["role"].to_dict() == {"x": "number", "color": "category", "y": "target"}
    assert len(set(checked.groups)) == N
    assert table.equals(before) and roles == {}


@pytest.mark.parametrize(
    ("columns", "advice"),
    [
        (["x;color;price"], "sep=';'"),
        (["X", "PRICE"], r"Did you mean 'PRICE'\?$"),
        (["x", "priÃ§e"], "Did you mean.*change encoding"),
        (["x", "price "], "Did you mean 'price '. It differs only in spaces"),
        (["x", " z", " price"], "only in spaces.*skipinitialspace=True"),
        (["Results", "Unnamed: 1"], "skiprows"),
    ],
)
def test_a_target_not_found_lists_the_columns(columns, advice):
    with pytest.raises(ValueError, match=advice) as error:
        check_table(pd.DataFrame(columns=columns), "price")
    assert all(repr(name) in str(error.value) for name in columns)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"roles": {"colour": "ignore"}}, "Did you mean 'color'"),
        ({"roles": {"x": "skip"}}, "must be one of"),
        ({"roles": {"y": "ignore"}}, "must be one of"),
        ({"roles": {"color": "number"}}, "cannot be a number"),
        ({"roles": {"x": "ignore", "color": "ignore"}}, "No column is left"),
        ({"roles": {"color": "group"}}, "only 2 groups"),
        ({"task": "regresion"}, "must be one of"),
        ({"task": "classification"}, "too many for classes"),
    ],
)
def test_settings_that_cannot_work_are_refused(table, settings, message):
    with pytest.raises(ValueError, match=message):
        check_table(table, "y", **settings)


@pytest.mark.parametrize("name", ["x", "y"])
@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (["1,5", "-2,25", "3"], [1.5, -2.25, 3]),
        (["1,5E-03", "2"], [0.0015, 2]),
        (["1.234,5", "12"], [1234.5, 12]),
        (["1,234.5", "12"], [1234.5, 12]),
        (["1.234.567", "950"], [1234567, 950]),
        (["1 234,5", "12"], [1234.5, 12]),
        (["1\xa0234,5", "12"], [1234.5, 12]),
    ],
)
def test_the_setting_named_for_numbers_in_text_reads_them_rightly(table, name, written, meant):
    text = table.assign(**{name: repeated(*written)})[[name]].to_csv(sep=";")
    table[name] = pd.read_csv(io.StringIO(text), sep=";")[name]
    with pytest.raises(ValueError, match=f"'{name}' holds numbers that arrived as text") as error:
        check_table(table, "y")
    (setting,) = re.findall(r"use (decimal=.*?)\. ", str(error.value))
    assert pd.read_csv(io.StringIO(text), sep=";", **eval(f"dict({setting})"))[name].tolist() == repeated(
        *meant
    )


@pytest.mark.parametrize(
    ("written", "message"),
    [
        (["1,234", "12"], "as 1.234, use decimal=','.*as 1234, use decimal='.', thousands=','"),
        (["1,5", "2.5"], "No one decimal mark"),
        (["1", "?", "-"], r"'\?', '-' in the file, or add to na_values"),
        (["1.5", "2.5", "brak"], "'brak' in the file, or add to na_values what means 'missing'. If they"),
        (["1.5-", "2.5"], "Remove '-'"),
        (["kg", *"1" * N], r"skiprows=\[1\]"),
        (["$5", "$6"], r"Remove '\$'"),
        (["5%", "6,5%"], "Remove '%'"),
        (["5 zł", "6 zł"], "Remove 'zł'"),
        ([1.0, np.inf], "infinite"),
    ],
)
def test_other_faults_in_numbers_are_named(table, written, message):
    with pytest.raises(ValueError, match=message):
        check_table(table.assign(x=repeated(*written)), "y")


@pytest.mark.parametrize(
    "names", [("1st", "2nd", "3rd"), ("18-25", "26-40"), ("A1", "B2"), ("May", "June"), (True, False, None)]
)
def test_names_that_resemble_numbers_are_categories(table, names):
    assert "color" in check_table(table.assign(color=repeated(*names)), "y").categories


def test_a_role_overrules_the_checks(table):
    table = table.assign(
        doors=repeated("2", "4", "more"), year=range(1980, 1980 + N), region=repeated(1, 2, 3)
    )
    checked = check_table(table, "y", roles={"doors": "category", "year": "number", "region": "category"})
    assert (checked.numbers, checked.categories) == (["x", "year"], ["color", "doors", "region"])


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("α/α", np.random.default_rng(0).permutation(N) + 101, "identifiers. Set roles = {'α/α': 'ignore'}"),
        ("name", [f"person {n}" for n in range(N)], "identifiers"),
        ("name", repeated(*(f"person {n}" for n in range(30))), "'group'"),
        ("day", repeated("01.02.2024", "13.02.2024"), "dates"),
        ("day", repeated("2024-02-01 10:30", "2024-02-13 11:00"), "dates"),
        ("day", repeated("1 Feb 2024", "13 Feb 2024"), "dates"),
        ("day", pd.to_datetime(repeated("2024-02-01", "2024-02-13")), "dates"),
        ("site", repeated("Athens"), "one value"),
        ("Unnamed: 3", repeated(np.nan), "empty"),
    ],
)
def test_columns_that_are_no_inputs_are_named_and_left_out(table, name, values, reason):
    checked = check_table(table.assign(**{name: values}), "y")
    assert list(checked.inputs) == ["x", "color"]
    assert f"{name!r} is left out" in notes(checked) and reason in notes(checked)


def test_many_labels_that_repeat_are_not_called_identifiers(table):
    table = pd.concat([table] * 6).assign(x=np.arange(6 * N) / 7, zip=[f"z{n % 60}" for n in range(6 * N)])
    assert "'zip' is left out: its 60 different values are too many" in notes(check_table(table, "y"))


def test_measurements_are_not_taken_for_identifiers(table):
    checked = check_table(table.assign(acid=np.arange(N) ** 2, humid=repeated(1, 2, 3)), "y")
    assert checked.numbers == ["x", "acid", "humid"]


@pytest.mark.parametrize(
    ("name", "values", "advice"),
    [
        ("temperature", range(20, 20 + N), "set roles = {'temperature': 'ignore'}"),
        ("patient_id", repeated(7, 19, 30), "set roles = {'patient_id': 'group'}"),
        ("data_usage", np.linspace(49_000.5, 51_000, N), None),
        ("start date", repeated(45352, 45360), None),
    ],
)
def test_a_number_is_never_dropped_on_its_values_alone_or_its_name_alone(table, name, values, advice):
    checked = check_table(table.assign(**{name: values}), "y")
    assert checked.numbers == ["x", name]
    assert advice in notes(checked) if advice else name not in notes(checked)


def test_the_sunspots_keep_their_years():
    checked = check_table(pd.read_csv(data_path("sunspots")), "sunspots")
    assert checked.numbers == ["year"] and "'year' is used as a number" in notes(checked)


@pytest.mark.parametrize(
    ("values", "far"),
    [
        (repeated(1, 2, 3, 4, 5)[1:] + [99], "99"),
        (repeated(1, 2, 3, 4, 5, -9999, -8888), "-9999, -8888"),
        (repeated(0, 1, 0, 1, 0, -9999, -8888), "-9999, -8888"),
        ([*range(1, 6)] + [777] * (N - 5), "777"),
        ([*np.linspace(990.5, 1030, N - 1), 0], "0"),
        (np.geomspace(1, 1000, N), None),
        (repeated(0, 0, 0, 0, 1), None),
    ],
)
def test_any_value_far_from_the_bulk_is_noted_but_a_long_tail_is_not(table, values, far):
    said = notes(check_table(table.assign(x=values), "y"))
    assert f"'x' holds {far}, far from the rest" in said if far else "far from" not in said


@pytest.mark.parametrize("other", [unicodedata.normalize("NFD", "Łódź"), "Łódź ", "\xa0Łódź"])
def test_a_label_typed_in_two_ways_is_one(table, other):
    typed, meant = repeated("Łódź", "Łódź", other, "Kraków"), repeated("Łódź", "Łódź", "Łódź", "Kraków")
    checked = check_table(table.assign(color=typed), "y")
    assert checked.inputs["color"].tolist() == meant and "typed in two ways" in notes(checked)
    assert check_table(table.assign(y=typed), "y").targets.tolist() == meant


def test_missing_values_are_counted_and_only_missing_targets_cost_rows(table):
    table.loc[[0, 1, 2], "y"] = np.nan
    table.loc[[2, 3, 4], "x"] = np.nan
    table.loc[4, "color"] = None
    checked = check_table(table, "y")
    assert checked.inputs.index.tolist() == checked.targets.index.tolist() == list(range(3, N))
    assert "no target: 3" in notes(checked) and "Missing inputs: 3, in 2 of the rows" in notes(checked)
    assert checked.summary["missing"].tolist() == [3, 1, 3]


@pytest.mark.parametrize(
    ("values", "task", "classes"),
    [
        ((3.0, 7.0, 9.0, np.nan), None, [3, 7, 9]),
        ((0.5, 1.5), None, ["0.5", "1.5"]),
        ((True, False, None), None, [False, True]),
        (("+", "-"), None, ["+", "-"]),
        ((1, 2, 3), "regression", None),
        ((0.5, 1.5, 2.5), None, None),
        (range(11), None, None),
    ],
)
def test_the_task_is_inferred_or_obeyed(table, values, task, classes):
    checked = check_table(table.assign(y=repeated(*values)), "y", task)
    assert checked.task == ("classification" if classes else "regression") and checked.task in notes(checked)
    if classes:
        assert repr(sorted(checked.targets.unique().tolist())) == repr(classes)


@pytest.mark.parametrize(
    ("values", "task", "message"),
    [
        (repeated("yes", "Yes ", "no"), None, "capitals or spaces"),
        (repeated("not yet", "notyet", "no"), None, "capitals or spaces"),
        (repeated("yes", "no", "?"), None, "na_values"),
        (repeated("yes", "no"), "regression", "Regression needs numbers"),
        (repeated(4.0), None, "same in every row"),
        (["yes"] * (N - 2) + ["no"] * 2, None, "two classes"),
        (repeated(1.5, None, None), None, "Only 14 rows"),
    ],
)
def test_targets_that_cannot_be_learned_are_refused(table, values, task, message):
    with pytest.raises(ValueError, match=message):
        check_table(table.assign(y=values), "y", task)


def test_a_rare_class_is_named_and_left_out(table):
    checked = check_table(table.assign(y=["lynx"] * 2 + repeated("cat", "cat", "dog")[2:]), "y")
    assert set(checked.targets) == {"cat", "dog"} and len(checked.inputs) == len(checked.groups) == N - 2
    assert "never be predicted: 'lynx'" in notes(checked)


def patients(diagnoses):
    """Six visits of each patient, who keeps one diagnosis."""
    visits = pd.DataFrame({"patient": range(len(diagnoses)), "y": diagnoses}).loc[
        np.repeat(range(len(diagnoses)), 6)
    ]
    return visits.assign(x=np.random.default_rng(0).normal(size=len(visits)))


def test_a_class_that_few_groups_hold_is_refused_however_many_rows_it_has():
    with pytest.raises(ValueError, match=r"one group.*\('healthy', 10\), \('sick', 2\)"):
        check_table(patients(["sick"] * 2 + ["healthy"] * 10), "y", roles={"patient": "group"})


def test_a_third_class_that_few_groups_hold_is_named_and_left_out():
    table = patients(["rare"] * 2 + ["sick", "healthy"] * 5)
    checked = check_table(table, "y", roles={"patient": "group"})
    assert set(checked.targets) == {"sick", "healthy"} and "never be predicted: 'rare'" in notes(checked)
    np.testing.assert_array_equal(checked.inputs["x"], table["x"][12:])
    assert np.unique(checked.groups, return_counts=True)[1].tolist() == [6] * 10


def test_a_class_made_of_copies_of_one_row_is_refused(table):
    table = table.assign(y="cat")
    with pytest.raises(ValueError, match=r"\('lynx', 1\)"):
        check_table(pd.concat([table, *[table.iloc[:1].assign(x=0.123, y="lynx")] * 8]), "y")


def test_a_sample_keeps_a_class_that_its_first_rows_lack(table):
    checked = check_table(table.assign(y=["cat"] * (N - 8) + ["lynx"] * 8), "y")
    assert checked.sample(np.arange(N), 20).tolist() == [*range(20), *range(N - 8, N - 3)]
    assert check_table(table, "y").sample(np.arange(N)[::-1], 3).tolist() == [N - 1, N - 2, N - 3]


def test_copied_rows_share_a_group_even_with_gaps_and_new_identifiers(table):
    table.loc[0, "x"] = np.nan
    checked = check_table(pd.concat([table, table]).assign(id=range(2 * N)), "y")
    assert checked.groups.tolist() == 2 * list(range(N))
    assert f"repeat an earlier row's inputs: {N}" in notes(checked)


def test_a_group_column_makes_the_groups_and_is_no_input(table):
    checked = check_table(table.assign(patient=repeated(*"abcdefghij")), "y", roles={"patient": "group"})
    assert checked.groups.tolist() == repeated(*range(10)) and "patient" not in checked.inputs


def test_a_few_discrete_inputs_may_repeat(table):
    assert len(set(check_table(table.assign(x=repeated(1, 2, 3)), "y").groups)) == N


def test_a_row_of_totals_is_refused(table):
    table["y"] = table["y"].abs()
    table.loc[N] = [np.nan, "Total", table["y"].sum()]
    with pytest.raises(ValueError, match=f"nrows={N}"):
        check_table(table, "y")


def test_suspicious_inputs_are_noted(table):
    table = table.assign(color=repeated("red", "Red", "?"), percent=100 * table["y"])
    table.loc[0, "x"] = -999
    said = notes(check_table(table, "y"))
    assert "'x' holds -999" in said and "'percent' gives the target away" in said
    assert "capitals or spaces: 'Red', 'red'" in said and "the label '?'" in said
    assert "'color' gives the target away" in notes(check_table(table.assign(y=repeated(1, 2, 3)), "y"))
