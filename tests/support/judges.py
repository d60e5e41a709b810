"""A scripted judge, which says yes to a comment that holds `RIGHT`. The matcher sees nothing in those words."""

import pytest

from tests.support.model_server import Answer, ModelServer

MODEL = "openai:scripted"
RIGHT = "Walk-ins get a blank page."
REFUSED = Answer("bad request", status=400)


def verdict(same, reason="It is the symptom."):
    return {"verdicts": [{"reason": reason, "same_fault": same}]}


def rule(call):
    comment = call.prompt.partition("\n# The comment\n")[2]
    return REFUSED if "unlucky" in comment else verdict("yes" if RIGHT in comment else "no")


@pytest.fixture
def judge(monkeypatch):
    with ModelServer(rule) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.environment["OPENAI_BASE_URL"])
        yield server


def write_prices(folder):
    """Each token costs a tenth of a cent."""
    (path := folder / "prices.toml").write_text("[models.openai]\ninput-price = 1000\noutput-price = 1000\n")
    return path
