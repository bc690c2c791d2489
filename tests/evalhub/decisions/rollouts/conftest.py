import pytest

from tests.releasing import configure


@pytest.fixture(autouse=True)
def _configured(db, tmp_path, monkeypatch):
    configure(tmp_path, monkeypatch)
