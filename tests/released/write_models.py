"""Wrote saved/COMMIT-*: python write_models.py COMMIT, with that commit's rbflib on the path."""

import json
import pickle
import sys
from contextlib import suppress
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import BaggingClassifier
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

import rbflib
from rbflib import (
    OLS,
    Auto,
    GrowPrune,
    JointGradient,
    Platt,
    RBFClassifier,
    RBFRegressor,
    SizeSearch,
    TwoStage,
    datasets,
)

k = np.arange(90.0)
X = np.column_stack([np.sin(k * k), 10 * np.cos(3 * k) + 50])
t = np.sin(2 * X[:, 0]) + X[:, 1] / 10 + 0.5 * np.sin(k**3)
labels = np.array(["low", "mid", "top"])[np.digitize(t, [4.4, 5.6])]
QUERIES = np.vstack([X[:4] + 0.1, [[1.6, 50], [9, 90]]])


def table(X):
    return pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "kind": np.resize(["x ", "y", "x"], len(X))})


def answers(name, model):
    """All that the model can say of the queries, as lists."""
    rows = table(QUERIES) if "pipeline" in name else QUERIES[:, :1] if "wave" in name else QUERIES
    found = {"predict": model.predict(rows).tolist()}
    if hasattr(model, "predict_proba"):
        found["probabilities"] = model.predict_proba(rows).tolist()
    elif not hasattr(model, "classes_"):
        with suppress(TypeError, ValueError):
            found["deviations"] = model.predict(rows, return_std=True)[1].tolist()
    return found


def pipeline(model):
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    tidy = FunctionTransformer(getattr(datasets, "tidy_labels", None))
    kinds = make_pipeline(tidy, OneHotEncoder(sparse_output=False))
    return make_pipeline(make_column_transformer((numbers, ["a", "b"]), (kinds, ["kind"])), model)


def estimators(newer):
    start = rbflib.RBFNetwork(X[:3], 5, np.ones((3, 1)), [5])
    models = {"start": RBFRegressor(JointGradient(start=start, epochs=5)).fit(X, t)}
    for trainer in None, TwoStage(4), SizeSearch(max_units=8), GrowPrune(max_cycles=6), Platt(), OLS():
        name = type(trainer).__name__ if trainer else "default"
        models[f"{name} regressor"] = RBFRegressor(trainer, random_state=0).fit(X, t)
        models[f"{name} classifier"] = RBFClassifier(trainer, random_state=0).fit(X, labels)
    models["OLS on a wave"] = RBFRegressor(OLS()).fit(k[:, None], np.sin(k / 2))
    if newer:
        wave, T = np.linspace(0, 10, 200)[:, None], np.column_stack([t, 0 * t + 3, 4 * X[:, 0] + 0.1 * t])
        spike = np.sin(wave / 2) + np.exp(-((wave - 5) ** 2) / 0.05) + 0.02 * np.sin(1e4 * wave**2)
        models["two widths on a wave"] = RBFRegressor(random_state=0).fit(wave, spike)
        models["any shape"] = RBFRegressor(Auto(0, "auto")).fit(X, T)
        models["linear term"] = RBFRegressor(Auto(0, "auto")).fit(X, X @ [3, 1] + 0.1 * t + np.sin(k**3) / 9)
        models["constant column"] = RBFRegressor(Auto(0, "matern")).fit(X * [1, 0], t)
        models["constant inputs"] = RBFRegressor().fit(0 * X, t)
        models["merged rows"] = RBFRegressor(Auto(0)).fit(
            np.vstack([X, X[:20]]), np.r_[t, t[:20] + 1].round()
        )
        models["weights"] = RBFRegressor(TwoStage(4), random_state=0).fit(X, t, k % 3)
        models["balanced"] = RBFClassifier(random_state=0, class_weight="balanced").fit(X, labels)
        models["interpolation"] = RBFRegressor(rbflib.Interpolation(), scale=False).fit(X, t)
        models["already asked"] = RBFRegressor(OLS()).fit(X, t)
        models["already asked"].predict(X, return_std=True)
        models["one chunk"] = RBFRegressor(Platt()).partial_fit(X, t)
        models["stream"] = RBFRegressor(Platt()).partial_fit(X[:40], t[:40]).partial_fit(X[40:], t[40:])
        first = RBFClassifier(Platt()).partial_fit(X[:40], labels[:40], np.unique(labels))
        models["stream of labels"] = first.partial_fit(X[40:], labels[40:])
    return models


def ensembles():
    small = RBFClassifier(TwoStage(4), random_state=0)
    return {
        "pipeline regressor": pipeline(RBFRegressor(scale=False, random_state=0)).fit(table(X), t),
        "pipeline classifier": pipeline(clone(small)).fit(table(X), labels),
        "calibrated": CalibratedClassifierCV(small, cv=2).fit(X, labels),
        "bagged": BaggingClassifier(make_pipeline(small), 3, random_state=0).fit(X, labels),
        "search": GridSearchCV(small, {"trainer": [OLS(), TwoStage(3)]}, cv=2).fit(X, labels),
    }


if __name__ == "__main__":
    commit, folder = sys.argv[1], Path(__file__).with_name("saved")
    plain, joined = estimators(newer=hasattr(rbflib, "Interpolation")), ensembles()
    (folder / f"{commit}-estimators.pkl").write_bytes(pickle.dumps(plain))
    joblib.dump(joined, folder / f"{commit}-ensembles.joblib", compress=3)
    said = {name: answers(name, model) for name, model in (plain | joined).items()}
    if "stream" in plain:
        said["stream, a chunk later"] = plain["stream"].partial_fit(X[:9], t[:9]).predict(QUERIES).tolist()
        said["network"] = plain["linear term"].network_.predict(QUERIES).tolist()
        plain["linear term"].network_.save(folder / f"{commit}-network.json")
    (folder / f"{commit}-answers.json").write_text(json.dumps(said) + "\n", encoding="utf-8")
