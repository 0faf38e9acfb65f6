from tests.repositories import repo  # noqa: F401
