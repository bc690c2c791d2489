import asyncio
import io

import pytest
from PIL import Image

from scoring.providers import Client, Model, Provider, Request
from tests.model_server import ModelServer


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server


@pytest.fixture(params=["openai", "anthropic"])
def kind(request):
    return request.param


@pytest.fixture
def model(server, kind):
    def model(provider=None, **parameters):
        settings = {"name": "local", "kind": kind, "base_url": server.url} | (provider or {})
        return Model(provider=Provider(**settings), snapshot="m-1", **parameters)

    return model


@pytest.fixture
def call(model):
    def call(request=None, refused=(), **settings):
        async def once():
            async with Client(model(**settings), refused) as client:
                return await client.call(request or Request(("Draw a fox.",)))

        return asyncio.run(once())

    return call


@pytest.fixture
def png():
    file = io.BytesIO()
    Image.new("RGB", (300, 250)).save(file, "PNG")
    return file.getvalue()
