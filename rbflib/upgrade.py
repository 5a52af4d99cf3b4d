"""Save a model that an earlier release pickled in today's form: python -m rbflib.upgrade FILE

The file may hold anything with estimators in it, such as a pipeline. Loading runs the code in a pickle, so
upgrade only files that you trust. If the file needs functions or classes of your own script or notebook, call
`upgrade(path)` there. This is the only module that knows the earlier forms.
"""

import argparse
import bz2
import gzip
import lzma
import pickle
import sys
from collections import namedtuple
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from importlib import import_module
from io import BufferedReader, BytesIO
from os import PathLike
from pathlib import Path
from shutil import copy2
from types import SimpleNamespace
from typing import Any, NoReturn
from unittest.mock import patch

import joblib
import numpy as np
from scipy.optimize import brentq
from scipy.special import softmax
from sklearn.base import clone

from rbflib import OLS, GrowPrune, Platt, RBFNetwork, SizeSearch
from rbflib._numerics.lengths import spread
from rbflib._support.checks import Array
from rbflib._support.storage import write_whole
from rbflib.auto.band import Band
from rbflib.estimators import held_out
from rbflib.estimators.base import Doubt, RBFEstimator
from rbflib.estimators.held_out import Misses, Temperature
from rbflib.methods.ols_defaults import first_width
from rbflib.methods.platt_stream import StreamScales
from rbflib.methods.trainer import HeldOut, Step, Trainer


class _Record:
    """Stands in for a class that is gone, and holds its object's fields."""

    def __reduce__(self) -> NoReturn:
        raise ValueError("Only estimators, trainers and networks carry over, and this holds part of a run.")


MOVED = ("grow_prune", "joint_gradient", "ols", "platt", "size_search", "two_stage")  # into rbflib.methods
GONE: dict[str, dict[str, Any]] = {
    "_support.defaults": {"StreamScales": StreamScales},
    "auto.kernel": {"Kernel": namedtuple("Kernel", "radial scales linear ridges two_widths")},
    "auto.posterior": {
        "Band": _Record,
        "Basis": namedtuple("Basis", "kernel centers of_units of_inputs mean eigenvalues"),
    },
    "estimators.held_out": vars(held_out) | {"HeldOut": _Record, "CrossValidation": _Record},
    "methods.stream": {"ScaledStream": _Record},
}
CODECS = {b"\x1f\x8b": gzip, b"BZ": bz2, b"\xfd7": lzma}  # by a file's first bytes


def upgrade(path: str | PathLike[str]) -> Path | None:
    """Rewrite the file, which `pickle` and `joblib` then both read. Return its backup, if it was old."""
    path, estimators = Path(path), []
    stored = path.read_bytes()
    codec = CODECS.get(stored[:2])
    stored = codec.decompress(stored) if codec else stored

    def collect(estimator: RBFEstimator, state: dict[str, Any]) -> None:
        estimator.__dict__.update(state)
        estimators.append(estimator)

    with _earlier_modules(), patch.object(RBFEstimator, "__setstate__", collect):
        contents = _load_all(stored)
    old = [model for model in estimators if hasattr(model, "network_") and not hasattr(model, "_doubt")]
    if not old:
        with suppress(ImportError):  # a trainer may still be stored under its first module's name
            _load_all(stored)
            return None
    for estimator in old:
        _convert(estimator)
    pickled = b"".join(map(pickle.dumps, contents))
    _load_all(pickled)  # touch no file unless the result opens
    backup = path.with_name(f"{path.name}.bak")
    while backup.exists():
        backup = backup.with_name(f"{backup.name}.bak")
    copy2(path, backup)
    write_whole(path, codec.compress(pickled) if codec else pickled)
    return backup


def _load_all(stored: bytes) -> list[Any]:
    """Return each object that was dumped into the file, one after another."""
    file = BufferedReader(BytesIO(stored))  # joblib rewinds a file that it cannot peek into
    contents = [joblib.load(file)]
    while file.tell() < len(stored):
        contents.append(joblib.load(file))
    return contents


@contextmanager
def _earlier_modules() -> Iterator[None]:
    names = GONE | {name: vars(import_module(f"rbflib.methods.{name}")) for name in MOVED}
    stand_ins: dict[str, Any] = {f"rbflib.{name}": SimpleNamespace(**held) for name, held in names.items()}
    present = {name: sys.modules[name] for name in stand_ins if name in sys.modules}
    sys.modules.update(stand_ins)
    try:
        yield
    finally:
        for name in stand_ins:
            del sys.modules[name]
        sys.modules.update(present)


def _convert(estimator: RBFEstimator) -> None:
    state = estimator.__dict__
    if stream := state.setdefault("_stream", None):
        stream.stream.scalings, state["_stream"] = stream.scalings, stream.stream
    if band := state.setdefault("_band", None):
        state["_band"] = _band(band, estimator.network_)
    if kept := state.pop("_held_out", None):
        estimator._doubt = Doubt(lambda: _summary(kept, estimator._summary))  # which runs as it is saved
    else:
        why = "Pass a second chunk." if stream else "The release that fitted it had none. Call fit again."
        estimator._doubt = Doubt(reason=why)


def _summary(kept: Any, kind: type[Misses | Temperature]) -> Misses | Temperature:
    """Sum up the held-out rows that a release kept, or run the cross-validation that it had put off."""
    rows = getattr(kept, "result", kept)
    if hasattr(rows, "outputs"):
        held = HeldOut(rows.outputs, rows.T, rows.weights, rows.gaps)
    else:
        changed = isinstance(kept.trainer, GrowPrune | OLS | Platt | SizeSearch)
        trainer = _WithEarlierDefaults(kept.trainer) if changed else kept.trainer
        held = held_out.cross_validated(trainer, kept.X, kept.T, kept.weights, kept.targets)
    streamed = getattr(kept, "gaps", None) is not None
    summary = kind.of_stream(held, None) if streamed else kind.of(held)
    return replace(summary, value=_temperature(held)) if isinstance(summary, Temperature) else summary


def _temperature(held: HeldOut) -> float:
    """Return the τ of least log loss, which had no prior, between 0.001 and 1000."""
    n, p = held.weights.sum(), held.T.shape[1]

    def slope(log_temperature: float) -> float:
        excess = softmax(held.outputs / np.exp(log_temperature), axis=1) - (n * held.T + 1 / p) / (n + 1)
        return held.weights @ np.vecdot(excess, held.outputs)

    low, high = np.log([1e-3, 1e3])
    return float(np.exp(high if slope(high) >= 0 else low if slope(low) <= 0 else brentq(slope, low, high)))


@dataclass(eq=False, repr=False)
class _WithEarlierDefaults(Trainer[Step]):
    """The trainer as it was when the model was fitted: no shuffling, no narrowing, no goal at the noise."""

    trainer: Trainer

    def _run(self, X: Array, T: Array) -> Iterator[Step]:
        trainer = clone(self.trainer)
        if isinstance(trainer, OLS) and trainer.width is None:
            trainer.width = first_width(X)
        if isinstance(trainer, GrowPrune | SizeSearch) and trainer.goal is None:
            trainer.goal = 0.1 * spread(T) ** 2 / T.shape[1]
        return trainer.steps(X, T)

    def _check_settings(self) -> None:
        pass


def _band(old: Any, network: RBFNetwork) -> Band:
    """Return Auto's error bars in today's form. The features are 1, sloped inputs, and units' mixtures."""
    basis, (mean, scale, varies), up = old.basis, old.inputs, old.to_targets**2
    sloped, size = basis.kernel.linear > 0, len(basis.eigenvalues)
    first_unit = 1 + int(sloped.sum())
    linear = np.pad(np.diag(1 / scale)[:, varies][:, sloped], ((0, 0), (1, size)))
    features = network.replace(
        weights=np.pad(basis.of_units, ((0, 0), (first_unit, 0))),
        bias=np.eye(1, first_unit + size)[0] - mean @ linear,
        linear=linear,
    )
    centered = np.vstack([-basis.mean, basis.of_inputs[sloped], np.eye(size)])
    ridges, root_of = np.unique(old.ridges, return_inverse=True)
    noises, zeros = old.sizes * old.noise + old.scatter, np.zeros(network.n_outputs)
    return Band(
        features=features,
        first_unit=first_unit,
        prior=1.0,
        roots=[centered * np.sqrt(ridge / (basis.eigenvalues + ridge)) for ridge in ridges],
        root_of=root_of @ (up > 0),
        sizes=old.sizes @ up,
        noises=noises @ up,
        lacking=np.maximum(1 - old.sizes - noises, 0) @ up,
        usual=zeros,
        unevenness=network.select_units([]).replace(bias=zeros, linear=None),  # the noise was taken as even
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m rbflib.upgrade", description=__doc__)
    parser.add_argument("files", nargs="+", metavar="FILE", help="a file written by joblib or pickle")
    failed = False
    for path in parser.parse_args().files:
        try:
            backup = upgrade(path)
        except Exception as cause:  # a damaged or foreign pickle can raise anything
            print(f"{path} is unchanged, as it could not be upgraded: {cause!r}", file=sys.stderr)
            failed = True
        else:
            print(f"Upgraded {path}. The original is {backup}." if backup else f"{path} needs no upgrade.")
    sys.exit(int(failed))


if __name__ == "__main__":
    main()
