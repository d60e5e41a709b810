import pytest

from reviewlab.envs.debug import DebugEnvironment
from tests.support.debugging import TOTAL, open_servers


@pytest.fixture(scope="session", autouse=True)
def _limits_hold():
    open_servers("bubblewrap").close()


@pytest.fixture
def env():
    """At the start of an episode of a small task."""
    env = DebugEnvironment([TOTAL])
    env.reset()
    return env
