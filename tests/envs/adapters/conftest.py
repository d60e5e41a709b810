from tests.support.serving import serve, server  # noqa: F401
