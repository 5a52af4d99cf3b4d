import json
import os
import pickle
from pathlib import Path

import pytest

from rbflib import RBFNetwork

# A file as format version 1 writes it. It must open in every later release: never edit it.
VERSION_1 = (
    '{"format": "rbflib-network", "version": 1, "n_features": 2, "centers": [[1.0, 10.0]], "widths": [2.0], '
    '"weights": [[3.0]], "bias": [0.5], "input_scales": [0.5, 10.0]}\n'
)
VERSION_2 = (
    '{"format": "rbflib-network", "version": 2, "n_features": 1, "centers": [[0.0], [3.0]], '
    '"widths": [1.0, 2.0], "weights": [[2.0], [4.0]], "bias": [0.5], "input_scales": null, '
    '"radial": "exponential", "normalized": true, "linear": [[10.0]]}\n'
)


def test_a_version_2_file_opens_and_is_written_again_as_it_was(tmp_path):
    path = tmp_path / "net.json"
    path.write_text(VERSION_2, encoding="utf-8")
    net = RBFNetwork.load(path)
    assert net.predict([[1]]).item() == pytest.approx(0.5 + (2 + 4) / 2 + 10)  # one width from each center
    net.save(path)
    assert path.read_text(encoding="utf-8") == VERSION_2


@pytest.mark.parametrize(
    ("change", "version"),
    [({}, 1), ({"radial": "cubic"}, 2), ({"normalized": True}, 2), ({"linear": [[0]]}, 2)],
)
def test_only_a_plain_network_is_saved_in_version_1(tmp_path, change, version):
    RBFNetwork([[0]], 1, [[1]], [0], **change).save(tmp_path / "net.json")
    assert json.loads((tmp_path / "net.json").read_bytes())["version"] == version


@pytest.mark.parametrize("locked", ["net.json", "."])
def test_a_read_only_file_or_folder_is_named_and_kept(tmp_path, locked):
    path = tmp_path / "net.json"
    path.write_text(VERSION_1, encoding="utf-8")
    (tmp_path / locked).chmod(0o500)
    try:
        if os.access(tmp_path / locked, os.W_OK):
            pytest.skip("this user may write anywhere")
        with pytest.raises(PermissionError, match="read-only.*net.json"):
            RBFNetwork([[0]], 1, [[1]], [0]).save(path)
    finally:
        (tmp_path / locked).chmod(0o700)
    assert path.read_text(encoding="utf-8") == VERSION_1


def edited(**changes):
    return json.dumps({**json.loads(VERSION_1), **changes}).encode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_version_1_file_opens_however_an_editor_saved_it(tmp_path, encoding):
    path = tmp_path / "δίκτυο sieć.json"
    path.write_text(VERSION_1, encoding=encoding, newline="\r\n")
    assert RBFNetwork.load(path).predict([[2, 40]]).item() == pytest.approx(0.5 + 3 * 0.196911675)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (VERSION_1[:90].encode(), "cut short"),
        (b"", "cut short"),
        (pickle.dumps({"centers": [[0]]}), "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b"[1, 2]", "not a saved RBF network"),
        (b'{"cells": []}', "not a saved RBF network"),
        (edited(version=3), "newer format version 3"),
        (edited(version=2), "damaged.*radial"),
        (edited(version=2, radial="cone", normalized=False, linear=None), "damaged.*radial must be"),
        (edited(version="one"), "damaged"),
        (edited(widths=[-1]), "damaged.*widths"),
        (edited(weights="__import__('os')"), "damaged.*text"),
        (VERSION_1.replace('"bias"', '"b"').encode(), "damaged.*bias"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_by_name(tmp_path, content, message):
    (tmp_path / "net.json").write_bytes(content)
    with pytest.raises(ValueError, match=f"net.json .*{message}"):
        RBFNetwork.load(tmp_path / "net.json")


def test_a_failed_save_leaves_the_older_file_whole(tmp_path, monkeypatch):
    path = tmp_path / "net.json"
    path.write_text(VERSION_1)

    def fill_the_disk(self, content):
        self.write_text(content[:10].decode())
        raise OSError("no space left")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(OSError, match="no space"):
        RBFNetwork([[0]], 1, [[1]], [0]).save(path)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == VERSION_1


def test_saving_into_a_missing_folder_names_it(tmp_path):
    with pytest.raises(FileNotFoundError, match="nowhere does not exist"):
        RBFNetwork([[0]], 1, [[1]], [0]).save(tmp_path / "nowhere" / "net.json")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")
def test_saving_again_keeps_a_private_file_private(tmp_path):
    path = tmp_path / "net.json"
    path.touch(mode=0o600)
    RBFNetwork([[0]], 1, [[1]], [0]).save(path)
    assert path.stat().st_mode & 0o777 == 0o600
