from tests.deciding import folder  # noqa: F401
