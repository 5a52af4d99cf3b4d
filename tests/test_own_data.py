"""Lesson 11 as a student uses it: on another table, with only the settings cell changed."""

import json
import re
import subprocess
import sys
import unicodedata
import warnings
from contextlib import chdir

import joblib
import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest

from rbflib.datasets import data_path
from tools import lessons

(LESSON,) = (path for path in lessons() if path.stem == "11_your_own_data")
CELLS = [cell for cell in nbformat.read(LESSON, as_version=4).cells if cell.cell_type == "code"]
POLISH = {"sep": ";", "decimal": ",", "thousands": " ", "encoding": "cp1250", "na_values": ["", "-"]}
PRICE = "cena $_$ za m2"  # as a formula, this would stop matplotlib

pytestmark = pytest.mark.slow

PREDICT = """
import json, sys
import joblib, pandas
rows = pandas.read_csv(sys.argv[2], **json.loads(sys.argv[3]))
print(json.dumps(joblib.load(sys.argv[1]).predict(rows).tolist()))
assert not any(name.startswith(("rbflib.teaching", "matplotlib")) for name in sys.modules)
"""


def run_lesson(folder, reading=None, **settings):
    """Run every cell in `folder`, and return the lesson's variables."""
    variables = {"__name__": "__main__"}
    with chdir(folder), plt.rc_context():
        for cell in CELLS:
            exec(cell.source, variables)
            if "settings" in cell.metadata.get("tags", []):
                variables.update(settings)
                variables["read_settings"].update(reading or {})
    return variables


@pytest.fixture(scope="module")
def penguins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("πιγκουίνοι και φίλοι")
    return folder, run_lesson(folder, path=data_path("penguins"), target="species")


@pytest.fixture(scope="module")
def flats(tmp_path_factory):
    """A Polish spreadsheet's file, with row numbers, dates, gaps and rows entered twice."""
    folder, rng = tmp_path_factory.mktemp("mieszkania"), np.random.default_rng(0)
    area, district = rng.uniform(20, 90, 100).round(1), rng.choice(["Śródmieście", "Łazarz", "$_$"], 100)
    price = (9000 - 30 * area + 1500 * (district == "Łazarz") + rng.normal(0, 100, 100)).round(2)
    days = [f"{day:02}.03.2024" for day in rng.integers(1, 29, 100)]
    table = pd.DataFrame({"dzień": days, "powierzchnia": area, "część miasta": district, PRICE: price})
    table.loc[:2, "powierzchnia"] = table.loc[3:4, "część miasta"] = table.loc[5:6, PRICE] = np.nan
    table = pd.concat([table, table.iloc[50:80]], ignore_index=True)
    table.to_csv(
        folder / "ceny.csv",
        sep=";",
        encoding="cp1250",
        na_rep="-",
        index_label="Lp.",
        float_format=lambda number: f"{number:,.2f}".replace(",", " ").replace(".", ","),
    )
    return folder, run_lesson(folder, POLISH, path="ceny.csv", target=PRICE), table


def test_penguins_are_classified(penguins):
    _, lesson = penguins
    assert lesson["checked"].task == "classification" and lesson["checked"].categories == ["island", "sex"]
    assert len(lesson["X"]) == 344  # those with missing measurements too
    assert set(lesson["actual"]) == {"Adelie", "Chinstrap", "Gentoo"}
    assert np.mean(lesson["actual"] == lesson["predicted"]) > 0.93


def test_a_polish_spreadsheet_is_read_as_written_and_fitted(flats):
    _, lesson, table = flats
    table = table.dropna(subset=PRICE)
    assert list(lesson["X"]) == ["powierzchnia", "część miasta"]
    np.testing.assert_allclose(lesson["t"], table[PRICE])
    np.testing.assert_allclose(lesson["X"]["powierzchnia"], table["powierzchnia"])
    assert np.median(np.abs(lesson["actual"] - lesson["predicted"])) < 200  # twice the noise


def test_no_row_or_copy_is_on_both_sides_of_a_split(flats):
    _, lesson, _ = flats
    prices = lesson["t"].to_numpy()  # only copies share a price
    for train, held_out in lesson["folds"]:
        assert set(prices[train]).isdisjoint(prices[held_out])
        assert set(prices[lesson["test"]]).isdisjoint([*prices[train], *prices[held_out]])


def test_the_saved_pipeline_predicts_raw_rows_in_a_new_process(flats):
    folder, lesson, _ = flats
    command = [sys.executable, "-c", PREDICT, lesson["saved"], "ceny.csv", json.dumps(POLISH)]
    output = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True).stdout
    test_rows = lesson["X"].index[lesson["test"]]
    np.testing.assert_allclose(np.array(json.loads(output))[test_rows], lesson["predicted"])


def test_the_saved_pipeline_takes_one_row_with_empty_columns_in_any_order(penguins):
    folder, lesson = penguins
    row = lesson["table"].query("species == 'Gentoo'").iloc[:1, :0:-1].assign(sex=np.nan, year=np.nan)
    assert joblib.load(folder / lesson["saved"]).predict(row).tolist() == ["Gentoo"]


def test_the_saved_pipeline_knows_a_label_however_it_is_typed(flats):
    folder, lesson, _ = flats
    typed = ["Śródmieście", " Śródmieście ", unicodedata.normalize("NFD", "Śródmieście"), "Łazarz"]
    rows = pd.DataFrame({"powierzchnia": 50.0, "część miasta": typed})
    with warnings.catch_warnings(action="error"):  # an unknown label would warn
        prices = joblib.load(folder / lesson["saved"]).predict(rows)
    assert prices[:3] == pytest.approx(prices[0]) and prices[3] > prices[0] + 1000


def test_saving_again_keeps_an_earlier_different_pipeline(penguins, tmp_path):
    _, lesson = penguins
    (saving,) = (cell.source for cell in CELLS if "save" in cell.metadata.get("tags", []))
    with chdir(tmp_path):
        for pipeline in ("first", "first", "second"):
            exec(saving, {**lesson, "pipeline": pipeline})
        assert joblib.load(lesson["saved"]) == "second"
        assert sorted(map(joblib.load, lesson["saved"].parent.iterdir())) == ["first", "second"]


@pytest.mark.parametrize(
    ("reading", "message"),
    [
        ({"sep": "\t"}, "There is no column.*sep=';'"),
        ({"sep": ",", "decimal": "."}, "Check sep"),
        ({"decimal": "."}, "'powierzchnia' holds numbers that arrived as text.*decimal=','"),
        ({"na_values": [""]}, "'-' in the file, or add to na_values"),
    ],
)
def test_a_wrong_setting_stops_the_lesson_and_is_named(flats, reading, message):
    with pytest.raises((ValueError, pd.errors.ParserWarning), match=message):
        run_lesson(flats[0], POLISH | reading, path="ceny.csv", target=PRICE)


@pytest.mark.parametrize("table", ["penguins", "flats"])
def test_the_code_to_paste_from_the_optional_part_runs(table, request, capsys):
    lesson = request.getfixturevalue(table)[1]
    prose = "\n".join(cell.source for cell in nbformat.read(LESSON, as_version=4).cells)
    capsys.readouterr()
    for code in re.findall(r"(?s)```python\n(.*?)```", prose.partition("## Beyond the lecture")[2]):
        exec(code, dict(lesson))
    best, size = capsys.readouterr().out.splitlines()
    assert "trainer__width" in best and int(size.split()[0]) > 1


def run_on_patients(folder, n_sick, **settings):
    """Twelve patients, with six visits each."""
    patient = np.repeat(np.arange(12), 6)
    sick, noise = patient < n_sick, np.random.default_rng(0).normal(size=(2, 72))
    table = pd.DataFrame(
        {"patient": patient, "fever": 37 + 2 * sick + 0.3 * noise[0], "pulse": 70 + noise[1]}
    )
    table.assign(state=np.where(sick, "sick", "healthy")).to_csv(folder / "ward.csv", index=False)
    return run_lesson(folder, path="ward.csv", target="state", roles={"patient": "group"}, **settings)


def test_a_class_of_two_patients_stops_the_lesson_in_step_1(tmp_path):
    with pytest.raises(ValueError, match=r"too few examples.*\('sick', 2\)") as stopped:
        run_on_patients(tmp_path, n_sick=2)
    assert "check_table" in [entry.name for entry in stopped.traceback]


def test_the_fewest_patients_that_step_1_accepts_give_a_result(tmp_path):
    lesson = run_on_patients(tmp_path, n_sick=5, n_folds=4, seed=1)
    assert len(lesson["scores"]["OLS"]) == 4
    assert set(lesson["actual"]) == {"sick", "healthy"}
    assert np.mean(lesson["actual"] == lesson["predicted"]) > 0.9


def test_the_score_stands_beside_the_columns_left_out_and_the_bands(flats, capsys):
    _, lesson, _ = flats
    scoring = next(n for n, cell in enumerate(CELLS) if "Columns left out" in cell.source)
    for cell in CELLS[scoring : scoring + 2]:
        exec(cell.source, dict(lesson))
    score, left_out, bands = capsys.readouterr().out.splitlines()
    assert "test R²" in score and "Lp." in left_out and "dzień" in left_out and "95% bands" in bands
