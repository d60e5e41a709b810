import pytest

from reviewlab.forges import client
from reviewlab.forges.gitlab import access
from tests.integrations.bot.gitlab.stage import Stage
from tests.support.gitlab import FakeGitLab


@pytest.fixture
def serving():
    """How the fake is served. A test may parametrise this."""
    return {}


@pytest.fixture
def stage(tmp_path, monkeypatch, capsys, serving):
    monkeypatch.setattr(client, "_PAUSES", (0, 0))
    monkeypatch.setattr(client, "_WRITE_PAUSE", 0)
    with FakeGitLab(tmp_path, **serving) as gitlab:
        # Even the default instance is on loopback, under another name.
        monkeypatch.setattr(access, "PUBLIC_URL", gitlab.url.replace("127.0.0.1", "localhost"))
        yield Stage(gitlab, tmp_path, monkeypatch, capsys)
