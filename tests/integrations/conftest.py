import pytest

from tests.support.real_clis import real_clis
from tests.support.samples import GUARDED, UNGUARDED

__all__ = ["real_clis"]


@pytest.fixture
def edited(repo):
    """A repository whose uncommitted edit drops a permission check."""
    repo.commit({"app.py": GUARDED})
    repo.write({"app.py": UNGUARDED})
    return repo
