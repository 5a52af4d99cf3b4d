import pytest


@pytest.fixture
def desk(tmp_path, monkeypatch, capsys):
    from tests.tools.classes import Desk  # late, as it takes seconds

    return Desk(tmp_path, monkeypatch, capsys)
