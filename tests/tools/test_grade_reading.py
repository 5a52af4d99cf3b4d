"""How the grader reads files, and writes students' text."""

import json

import pytest

from tools.grade import Refusal
from tools.grade.submissions import read_submission
from tools.gradebook.spreadsheets import as_text


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.ipynb", b"[1, 2]", "no list of cells"),
        ("a.ipynb", b"<html>Sign in</html>", "^not a notebook$"),
        ("a.ipynb", b"[" * 100_000, "not a notebook"),
        ("a.ipynb", '{"cells": ["Ζ'.encode()[:-1], "cut short"),
        ("a.ipynb", '{"cells": ["Ζωή"]}'.encode("cp1253"), "not saved as UTF-8"),
        ("a.ipynb", json.dumps({"cells": [{}] * 1001}).encode(), "more than 1000 cells"),
        (
            "a.ipynb",
            json.dumps({"cells": [{"cell_type": "code", "source": "1" * 300_001}]}).encode(),
            "of code",
        ),
        ("a.ipynb", b'{"cells": [], "metadata": {"rbf_homework": {"format": 99}}}', "newer release"),
    ],
    ids=range(8),
)
def test_a_refusal_names_its_cause(tmp_path, name, content, words):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(Refusal, match=words):
        read_submission(tmp_path / name, ".ipynb")


def test_no_formula_starts_a_cell_under_either_delimiter():
    names = ["=1+1", " +1", "@a", "-a", "a;=1+1", "a,=1", "Nowak-Żak, Ewa"]
    assert list(map(as_text, names)) == ["'=1+1", "' +1", "'@a", "'-a", "a;'=1+1", "a,'=1", "Nowak-Żak, Ewa"]
