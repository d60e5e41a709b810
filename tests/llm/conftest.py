import pytest

from tests.support.model_server import ModelServer
from tests.support.real_clis import real_clis  # noqa: F401
from tests.support.small_model import small_model  # noqa: F401


@pytest.fixture
def server(monkeypatch):
    with ModelServer() as running:
        monkeypatch.setenv("OPENAI_BASE_URL", running.environment["OPENAI_BASE_URL"])
        monkeypatch.setattr("reviewlab.llm.endpoint.retries.RETRY_PAUSES", (0, 0))
        monkeypatch.setattr("reviewlab.llm.endpoint.retries.RATE_LIMIT_PAUSES", (0, 0))
        yield running
