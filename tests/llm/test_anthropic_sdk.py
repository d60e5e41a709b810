"""Anthropic's own client and ours ask the same loopback server, from a network namespace that has no other."""

import json
import subprocess
import sys
from functools import partial

import pytest

from reviewlab.engine.reviewers.model.claims import CLAIMS
from reviewlab.llm.anthropic.schema import convert_schema
from tests.support.messages_api import KEY, MessagesApi
from tests.support.model_server import ModelServer
from tests.support.real_clis import loopback_namespace
from tests.support.tools import installed, run_installer

pytestmark = pytest.mark.heavy

# The headers that must agree. Version 2 has moved to a later version of the API, and to a bearer token.
SDKS = {"1.17.0": ("x-api-key", "anthropic-version"), "2.25.0": ("authorization",)}
THEIRS = """
import json, sys, anthropic
schema, limit = json.load(sys.stdin)
anthropic.transform_schema(schema)
marked = {"cache_control": {"type": "ephemeral"}}
content = [{"type": "text", "text": "Shared. ", **marked}, {"type": "text", "text": "Task"}]
request = dict(
    model="claude-x", max_tokens=limit, system=[{"type": "text", "text": "System", **marked}],
    messages=[{"role": "user", "content": content}], thinking={"type": "adaptive"},
    output_config={"effort": "high", "format": {"type": "json_schema", "schema": schema}},
)
messages = anthropic.Anthropic().messages
try:
    reply = messages.create(**request)
except ValueError:  # it insists on streaming
    with messages.stream(**request) as stream:
        reply = stream.get_final_message()
used, text = reply.usage, "".join(block.text for block in reply.content if block.type == "text")
print(json.dumps([text, used.cache_creation_input_tokens, used.output_tokens]))
"""
OURS = """
import json, sys, time
from reviewlab.llm.model import Request
from reviewlab.llm.options import ModelOptions
from reviewlab.llm.registry import make_model
schema, limit = json.load(sys.stdin)
request = Request("System", "Shared. Task", time.monotonic() + 120, schema, limit, cache_breakpoints=(8,))
reply = make_model("anthropic:claude-x", ModelOptions(reasoning_effort="high")).ask(request)
print(json.dumps([reply.text, reply.cached.written, reply.usage.output_tokens]))
"""


def install(version, folder):
    run_installer(sys.executable, "-m", "venv", folder / "env")
    run_installer(folder / "env/bin/pip", "install", f"anthropic=={version}")


@pytest.mark.parametrize("version", SDKS)
@pytest.mark.parametrize(("path", "limit"), [("", 21_333), ("/gateway/", 21_334)])
def test_both_clients_send_the_same_request_and_read_the_same_reply(home, version, path, limit):
    if subprocess.run("unshare -rn true", shell=True, capture_output=True).returncode:
        pytest.skip("the SDK runs only in a network namespace, which this user may not make")
    python = installed(f"anthropic-{version}", version, partial(install, version)) / "env/bin/python"
    clients = [(python, THEIRS, convert_schema(CLAIMS.schema)), (sys.executable, OURS, CLAIMS.schema)]
    replies = []
    with loopback_namespace() as (enter, listener), ModelServer(listener=listener) as server:
        variables = {"HOME": str(home), "ANTHROPIC_BASE_URL": server.url + path, "ANTHROPIC_API_KEY": KEY}
        for program, code, schema in clients:
            server.script, given = MessagesApi('{"findings": []}'), json.dumps([schema, limit]).encode()
            replies.append(subprocess.check_output([*enter, program, "-c", code], input=given, env=variables))
    theirs, ours = server.calls
    assert (ours.path, ours.body) == (theirs.path, theirs.body)
    for header in (*SDKS[version], "anthropic-beta", "content-type"):
        assert ours.headers.get(header) == theirs.headers.get(header)
    assert list(map(json.loads, replies)) == [['{"findings": []}', 14, 50]] * 2
