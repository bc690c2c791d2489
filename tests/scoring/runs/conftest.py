import pytest

from scoring.runs.calls import limits
from tests.model_server import ModelServer


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(limits, "FIRST_WAIT_S", 0.002)
    with ModelServer() as server:
        yield server
