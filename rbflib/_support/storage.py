"""The file format of a saved network."""

import errno
import json
import os
import shutil
import uuid
from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

FORMAT = "rbflib-network"
VERSION = 2
PLAIN = {"radial": "gaussian", "normalized": False, "linear": None}  # version 2 adds these

Network = TypeVar("Network")


def write(path: str | PathLike[str], parameters: Mapping[str, Any]) -> None:
    """Write a network's parameters as JSON."""
    values = {
        name: value.tolist() if isinstance(value, np.ndarray) else value for name, value in parameters.items()
    }
    additions = {name: values.pop(name, plain) for name, plain in PLAIN.items()}
    document = {"format": FORMAT, "version": 1, "n_features": np.shape(parameters["centers"])[1], **values}
    if additions != PLAIN:  # the lectures' network stays in version 1, which every release reads
        document |= {"version": 2, **additions}
    write_whole(path, f"{json.dumps(document)}\n".encode())


def write_whole(path: str | PathLike[str], content: bytes) -> None:
    """Write beside `path` and then rename, so that a failed write cannot damage an older file."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot save {path}: the folder {target.parent} does not exist.")
    if not all(os.access(place, os.W_OK) for place in (target.parent, target) if place.exists()):
        raise PermissionError(errno.EACCES, "The file or its folder is read-only", os.fspath(path))
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.write_bytes(content)
        if target.is_file():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def read(path: str | PathLike[str], build: Callable[..., Network]) -> Network:
    """Return what `build`, which takes `RBFNetwork`'s arguments, makes of the file at `path`."""
    try:
        document = json.loads(Path(path).read_bytes())
    except (ValueError, RecursionError) as cause:
        raise ValueError(
            f"{path} is cut short or is not JSON ({cause}). Load a whole file written by RBFNetwork.save."
        ) from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError(f"{path} is not a saved RBF network. Load a file written by RBFNetwork.save.")
    version = document.get("version")
    if isinstance(version, int) and version > VERSION:
        raise ValueError(
            f"{path} has the newer format version {version}, and this rbflib reads {VERSION}. Upgrade rbflib."
        )
    try:
        if version not in (1, 2):
            raise ValueError(f"its format version is {version!r}")
        centers, weights, bias = document["centers"], document["weights"], document["bias"]
        if centers == weights == []:  # with no units, the lists do not show their second dimension
            centers, weights = np.empty((0, document["n_features"])), np.empty((0, len(bias)))
        additions = {name: document[name] for name in PLAIN} if version == 2 else {}
        return build(centers, document["widths"], weights, bias, document["input_scales"], **additions)
    except KeyError as missing:
        raise ValueError(f"{path} is damaged: it has no {missing}. Save the network again.") from None
    except (TypeError, ValueError) as cause:
        raise ValueError(f"{path} is damaged. Save the network again. ({cause})") from None
