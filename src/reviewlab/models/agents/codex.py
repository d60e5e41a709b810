"""Codex."""

import json
import os

from reviewlab.core.usage import Usage
from reviewlab.models.agents.agent import Agent, remedies_for
from reviewlab.models.agents.process import Command, Output, Scratch
from reviewlab.models.failures import UNKNOWN_USAGE, CallFailed, Failure, classify
from reviewlab.models.loose_json import at, count_at, parse, text_at
from reviewlab.models.model import Reply, Request

_ISOLATION = (
    *("--json", "--color", "never", "--sandbox", "read-only"),
    *("--skip-git-repo-check", "--ephemeral", "--ignore-user-config", "--ignore-rules"),
)
_SETTINGS = {
    "approval_policy": "never",
    "web_search": "disabled",
    "project_doc_max_bytes": 0,
    "skills.include_instructions": False,
    "agents.enabled": False,
    "analytics.enabled": False,
}
# There is no one switch for tools. A name that the installed version lacks is fatal, so each is looked up first.
_UNWANTED_FEATURES = (
    *("shell_tool", "unified_exec", "shell_snapshot", "view_image", "image_generation", "browser_use", "computer_use"),
    *("apps", "plugins", "hooks", "goals", "sleep_tool", "tool_suggest", "unbounded_connection_retries"),
)


class Codex(Agent):
    provider = "codex"
    traced_provider = "openai"
    default_context_tokens = 200_000
    overhead_tokens = 5000
    remedies = remedies_for("@openai/codex", "Run `codex login`, or set CODEX_API_KEY.")
    required_flags = (
        *(word for word in _ISOLATION if word.startswith("--")),
        *("--config", "--disable", "--output-schema", "shell_tool"),
    )
    routing_variables = ()
    help_arguments = ("exec", "--help")

    def _ask_offers(self, deadline: float) -> frozenset[str]:
        flags = super()._ask_offers(deadline)
        if "--disable" not in flags:
            return flags
        rows = self._listing(deadline, "features", "list").splitlines()
        return flags | {row.split()[0] for row in rows if row.strip()}

    def _command(self, request: Request, scratch: Scratch, offers: frozenset[str]) -> Command:
        arguments = ["exec", *_ISOLATION]
        settings = _SETTINGS | {"model_instructions_file": scratch.write("system.md", request.system)}
        for name, value in settings.items():
            arguments += ["--config", f"{name}={json.dumps(value, ensure_ascii=False)}"]
        for feature in _UNWANTED_FEATURES:
            if feature in offers:
                arguments += ["--disable", feature]
        if request.schema is not None:
            arguments += ["--output-schema", scratch.write("schema.json", json.dumps(request.schema))]
        return Command([*arguments, *self._chosen_arguments(), "-"], request.prompt)

    def _read_reply(self, output: Output, request: Request) -> Reply:
        # Not `splitlines`, which also breaks at characters that JSON leaves unescaped.
        events = [parse(line) for line in output.stdout.split("\n")]
        last = {text_at(event, "type"): event for event in events}
        # `error` events come in runs that succeed too.
        if "turn.failed" in last or output.exit_code:
            message = text_at(last, "turn.failed", "error", "message") or output.last_words
            if "reason: max_output_tokens" in message:
                return Reply("", UNKNOWN_USAGE, cut_short=True)
            raise CallFailed(classify(message), message)
        if "turn.completed" not in last:
            raise CallFailed(Failure.UNREADABLE, output.last_words)
        items = [at(event, "item") for event in events if at(event, "type") == "item.completed"]
        messages = [text_at(item, "text") for item in items if at(item, "type") == "agent_message"]
        spent = at(last, "turn.completed", "usage")
        usage = Usage(1, 0, count_at(spent, "input_tokens"), count_at(spent, "output_tokens"), cost_usd=None)
        return Reply(messages[-1] if messages else "", usage)

    def _logged_in(self, deadline: float) -> bool | None:
        output = self._query(deadline, "login", "status")
        if output.exit_code == 0:
            return True
        # `login status` overlooks the key that `exec` takes from the environment.
        if os.environ.get("CODEX_API_KEY") or "not logged in" not in (output.stdout + output.stderr).lower():
            return None
        return False
