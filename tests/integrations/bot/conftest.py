import pytest

from reviewlab.forges import client
from reviewlab.forges.github import access
from reviewlab.llm.endpoint import retries
from reviewlab.llm.openai.chat import ChatEndpoint
from tests.integrations.bot.scene import Scene
from tests.support.github.writes import WritableGitHub
from tests.support.model_server import ModelServer


@pytest.fixture
def scene(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(client, "_PAUSES", (0, 0))
    monkeypatch.setattr(client, "_WRITE_PAUSE", 0)
    monkeypatch.setattr(retries, "RETRY_PAUSES", ())
    with WritableGitHub(tmp_path) as github:
        # A test that loses its variables must still reach nothing but this server.
        monkeypatch.setattr(access, "PUBLIC_API", github.api_url)
        monkeypatch.setattr(ChatEndpoint, "vendor", ChatEndpoint.vendor._replace(url=github.api_url))
        yield Scene(github, tmp_path, monkeypatch, capsys)


@pytest.fixture
def models(monkeypatch):
    with ModelServer("clean") as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.environment["OPENAI_BASE_URL"])
        yield server
