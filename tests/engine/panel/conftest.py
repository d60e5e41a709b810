import pytest

from tests.engine.panel.scene import AFTER, BEFORE, NOTHING
from tests.support.model_server import ModelServer
from tests.support.real_clis import real_clis  # noqa: F401
from tests.support.small_model import small_model  # noqa: F401


@pytest.fixture
def server(monkeypatch):
    with ModelServer(NOTHING) as running:
        monkeypatch.setenv("OPENAI_BASE_URL", running.environment["OPENAI_BASE_URL"])
        yield running


@pytest.fixture
def shop(repo):
    """A repository whose uncommitted edit makes line 7 of cart.py divide by zero."""
    repo.commit(BEFORE)
    repo.write(AFTER)
    return repo
