import pytest

from tests.judging import judge_server


@pytest.fixture
def server(db, tmp_path, monkeypatch):
    with judge_server(tmp_path, monkeypatch) as server:
        yield server
