"""The pages on models, evidence, assistants and traces."""

import json

import pytest

from reviewlab.integrations.mcp.gate import Gate
from tests.engine.panel.scene import AFTER, BEFORE, claim, reply, script, set_user_settings, voting
from tests.support.manual import blocks, walk
from tests.support.model_server import ModelServer
from tests.telemetry.collecting import collecting, spans_of


@pytest.fixture
def shop(repo):
    repo.commit(BEFORE)
    repo.write(AFTER)
    return repo


def fence(page, language):
    [code] = [block.code for block in blocks(page) if block.language == language]
    return code


def test_panel(shop):
    shop.write({"reviewlab.toml": fence("panel.md", "toml"), "billing/tax.py": "RATE = 0.2\n"})
    with ModelServer(script(a=reply(claim()), challenge=voting("agree"))) as server:
        printed = walk("panel.md", shop.root, env=server.environment, replace={"claude,codex": "openai:a,openai:b"})
    assert "Nothing was sent" in printed and "upheld" in printed and "Decision: reject" in printed
    assert len(server.calls) == 3 and "whole cents" in server.calls[0].prompt


def test_models(shop):
    with ModelServer(reply()) as server:
        printed = walk("models.md", shop.root, replace={"http://localhost:11434": server.url})
    assert "openai:qwen2.5-coder: answered in" in printed and "Decision: approve" in printed


def test_evidence(shop):
    assert fence("evidence.md", "text") in walk("evidence.md", shop.root)


def test_saved_replies(shop):
    printed = walk("saved-replies.md", shop.root, replace={"your-model": """echo '{"findings": []}'"""})
    assert "from the replies saved in asked" in printed and "Decision: approve" in printed


def test_assistants(shop):
    set_user_settings(fence("assistants.md", "toml"))
    printed = walk("assistants.md", shop.root)
    assert all(each in printed for each in ("+++ b/.mcp.json", "Created .mcp.json", "Removed .mcp.json", '"approve"'))
    assert {"lint", "apply_fix"} <= {tool.name for tool in Gate(shop.root).list_tools()}


def test_tracing(shop):
    set_user_settings(fence("tracing.md", "toml"))
    with collecting() as collector:
        printed = walk("tracing.md", shop.root, replace={"http://localhost:4318": collector.url})
    lines = (shop.root / "spans.jsonl").read_text().splitlines()
    [(_, _, request)] = collector.received
    assert [json.loads(line)["name"] for line in lines] == [span.name for span in spans_of(request)]
    assert printed.count("\nreviewlab review ") == 2 and "Sent 1 trace" in printed
