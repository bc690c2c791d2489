"""Files of a test's own, where it needs to know all that the workspace holds."""

import pytest


@pytest.fixture(autouse=True)
def own_folders(settings, tmp_path):
    """Import it into a module, and each test there has an empty folder and artifact store."""
    settings.WORKSPACE = tmp_path / "own"
    settings.WORKSPACE.mkdir()
    store = settings.STORAGES["default"]
    options = store["OPTIONS"] | {"location": settings.WORKSPACE / "artifacts"}
    settings.STORAGES = settings.STORAGES | {"default": store | {"OPTIONS": options}}
