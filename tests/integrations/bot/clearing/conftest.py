import pytest

from tests.integrations.bot.scene import GUARDED


@pytest.fixture
def scene(scene):
    """A project with sensitive paths, on which `maria` and `omar` may write, and so may the author."""
    scene.project.commit(GUARDED)
    scene.project.roles = dict.fromkeys(["maria", "omar", "author"], "write")
    return scene
