import sys

import pytest

from reviewlab.core.errors import ReviewlabError
from reviewlab.envs.agents.agent import Transcript
from reviewlab.envs.agents.registry import make_agent


@pytest.fixture
def first_action(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))

    def of(source):
        (tmp_path / "mine.py").write_bytes(source)
        return make_agent(str(tmp_path / "mine.py")).act(Transcript("seen"))

    return of


def test_it_may_be_saved_on_windows(first_action):
    source = "def act(seen):\r\n    return {'text': seen[0] + 'é'}\r\n"
    assert first_action(source.encode("utf-8-sig")) == {"text": "seené"}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (b"def act(seen):\n    return seen[3]\n", "mine.py, line 2: IndexError"),
        (b"def act(seen):\n    raise SystemExit(0)\n", "line 2: SystemExit"),
        (b"def act(seen)\n", r"SyntaxError.*line 1"),
        (b"def act():\n    pass\n", "takes 0 positional arguments"),
        (b"def act(seen):\n    pass\n", "returned None"),
        (b"def play(seen):\n    pass\n", "no function named act"),
        ("def act(seen): pass".encode("utf-16"), "not UTF-8"),
    ],
)
def test_its_mistakes_are_reported_as_its_own(first_action, source, message):
    with pytest.raises(ReviewlabError, match=message):
        first_action(source)
