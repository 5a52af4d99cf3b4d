"""Test scores and fitting times of Auto and its peers on real tables: python -m benchmarks.accuracy."""

import argparse
import json
import time
import warnings
from collections.abc import Callable, Iterator
from inspect import signature
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessClassifier, GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.metrics import accuracy_score, log_loss, r2_score
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold, train_test_split
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR
from threadpoolctl import threadpool_limits

from benchmarks.tables import DEVELOPMENT, HELD_ASIDE, LARGE, Table
from rbflib import Auto, RBFClassifier, RBFRegressor

TABLES = {"development": DEVELOPMENT, "held-aside": HELD_ASIDE, "large": LARGE}


def standardized(model: BaseEstimator, classes: bool) -> BaseEstimator:
    """Give a peer standardized inputs, and in regression standardized targets."""
    model = make_pipeline(StandardScaler(), model)
    return model if classes else TransformedTargetRegressor(model, transformer=StandardScaler())


def plain(classes: bool, d: int, seed: int) -> BaseEstimator:
    return (RBFClassifier if classes else RBFRegressor)(random_state=seed)


def auto(classes: bool, d: int, seed: int) -> BaseEstimator:
    return (RBFClassifier if classes else RBFRegressor)(Auto(radial="auto"), random_state=seed)


def forest(classes: bool, d: int, seed: int) -> BaseEstimator:
    return (RandomForestClassifier if classes else RandomForestRegressor)(random_state=seed)


def boosting(classes: bool, d: int, seed: int) -> BaseEstimator:
    return (HistGradientBoostingClassifier if classes else HistGradientBoostingRegressor)(random_state=seed)


def svm(classes: bool, d: int, seed: int) -> BaseEstimator:
    grid = {"C": [0.3, 3, 30, 300], "gamma": [g / d for g in (0.1, 0.3, 1, 3)]}
    folds = (StratifiedKFold if classes else KFold)(3, shuffle=True, random_state=seed)
    return standardized(GridSearchCV(SVC() if classes else SVR(), grid, cv=folds), classes)


def linear(classes: bool, d: int, seed: int) -> BaseEstimator:
    model = LogisticRegression(max_iter=1000) if classes else RidgeCV(np.logspace(-3, 3, 13))
    return standardized(model, classes)


def mlp(classes: bool, d: int, seed: int) -> BaseEstimator:
    return standardized(
        (MLPClassifier if classes else MLPRegressor)(max_iter=500, random_state=seed), classes
    )


def gaussian_process(classes: bool, d: int, seed: int) -> BaseEstimator:
    kernel = ConstantKernel() * RBF(np.sqrt(d))
    model = (
        GaussianProcessClassifier(kernel) if classes else GaussianProcessRegressor(kernel + WhiteKernel(0.1))
    )
    return standardized(model, classes)


def erbf(classes: bool, d: int, seed: int) -> BaseEstimator | None:
    """The package has no classifier."""
    from erbf import ERBFRegressor

    return None if classes else standardized(ERBFRegressor(random_state=seed), classes)


def xrfm(classes: bool, d: int, seed: int) -> BaseEstimator:
    """It needs PyTorch, so it is imported only when asked for."""
    from benchmarks.xrfm_peer import XRFM

    return standardized(XRFM(classes, seed), classes)


MODELS: dict[str, Callable[[bool, int, int], BaseEstimator | None]] = {
    "auto": auto,
    "plain": plain,
    "SVM": svm,
    "linear": linear,
    "forest": forest,
    "boosting": boosting,
    "MLP": mlp,
    "GP": gaussian_process,
    "erbf": erbf,
    "xRFM": xrfm,
}
DEFAULT_MODELS = ["auto", "plain", "SVM", "linear", "forest", "boosting", "MLP"]


def run(model: BaseEstimator, table: Table, seed: int) -> dict[str, float]:
    """Return the CPU seconds to fit on 75% of the rows, and the score on the rest: R² or accuracy.

    Where the model gives them, add its probabilities' log loss, or the share of rows inside its 95% band.
    """
    X, y = table.load()
    X_train, X_test, y_train, y_test = train_test_split(
        X, y, test_size=0.25, random_state=seed, stratify=y if table.classes else None
    )
    start = time.process_time()
    model.fit(X_train, y_train)
    result = {"N": len(X), "d": X.shape[1], "seconds": time.process_time() - start}
    result["score"] = (accuracy_score if table.classes else r2_score)(y_test, model.predict(X_test))
    if hasattr(model, "predict_proba"):
        result["log loss"] = log_loss(y_test, model.predict_proba(X_test), labels=model.classes_)
    if "return_std" in signature(model.predict).parameters:
        mean, std = model.predict(X_test, return_std=True)
        result["in band"] = np.mean(np.abs(y_test - mean) <= 1.96 * std)
    return result


def measure(table: Table, models: list[str], n_splits: int, cache: Path | None) -> Iterator[dict]:
    """Yield each model's result on the same splits. One that `cache` holds is not measured again."""
    about = {"table": table.name, "task": "C" if table.classes else "R"}
    for seed in range(n_splits):
        for name in models:
            file = cache and cache / name / f"{table.name.replace('/', ' ')} {seed}.json"
            if file and file.exists():
                result = json.loads(file.read_bytes())
            elif (model := MODELS[name](table.classes, table.load()[0].shape[1], seed)) is None:
                continue
            else:
                result = run(model, table, seed)
                if file:
                    file.parent.mkdir(parents=True, exist_ok=True)
                    file.write_text(json.dumps(result), encoding="utf-8")
            yield about | {"model": name} | result


def report(results: pd.DataFrame) -> str:
    """Return each measure by table, as a mean over the splits, and then over the tables."""
    by_table = results.pivot_table(index=["table", "task", "N", "d"], columns="model", sort=False)
    scores = by_table["score"]
    extras = [name for name in ("log loss", "in band") if name in by_table]
    summary = {
        "mean, regression": scores.query("task == 'R'").mean(),
        "mean, classification": scores.query("task == 'C'").mean(),
        "mean": scores.mean(skipna=False),
        "CPU seconds, one fit per table": by_table["seconds"].sum(),
        "CPU seconds, slowest table": by_table["seconds"].max(),
        **{f"mean {name}": by_table[name].mean() for name in extras},
    }
    parts = [scores, *(by_table[[name]].dropna(how="all") for name in extras), pd.DataFrame(summary).T]
    return "\n\n".join(part.round(3).to_string(na_rep="-") for part in parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=["development", "held-aside"])
    parser.add_argument("--models", nargs="+", choices=MODELS, default=DEFAULT_MODELS)
    parser.add_argument("--splits", type=int, default=5)
    parser.add_argument(
        "--cache", type=Path, help="keep results here; delete a model's folder to run it again"
    )
    parser.add_argument("--csv", type=Path, help="write each table's means over the splits to this file")
    options = parser.parse_args()
    if options.splits < 1:
        parser.error("--splits must be at least 1")
    warnings.simplefilter("ignore", ConvergenceWarning)  # the MLP's epoch limit, the GP's bounds
    results = []
    with threadpool_limits(1):
        for group in options.tables:
            rows = [
                {"group": group} | row
                for table in TABLES[group]
                for row in measure(table, options.models, options.splits, options.cache)
            ]
            print(f"\n{group} tables\n\n{report(pd.DataFrame(rows).drop(columns='group'))}", flush=True)
            results += rows
    if options.csv:
        means = (
            pd.DataFrame(results).groupby(["group", "table", "task", "N", "d", "model"], sort=False).mean()
        )
        means.round(3).to_csv(options.csv, lineterminator="\n")


if __name__ == "__main__":
    main()
