"""The `codex` provider."""

import json
import os
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from reviewlab.core.usage import Usage
from reviewlab.llm.cli.base import CliFolder, CliModel, Command, Output, make_remedies
from reviewlab.llm.failures import NO_USAGE, UNKNOWN_USAGE, CallFailed, Failure, classify
from reviewlab.llm.model import Reply, Request, make_strict
from reviewlab.runtime.loose_json import at, count_at, parse, text_at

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
# What is taken from config.toml. Without it, code would go past the user's gateway to a personal login.
_ROUTING = ("model", "model_provider", "openai_base_url", "chatgpt_base_url", "cli_auth_credentials_store")


class Codex(CliModel):
    """`codex exec` in a read-only sandbox, with its optional tools off."""

    provider = "codex"
    traced_provider = "openai"
    default_context_tokens = 200_000
    overhead_tokens = 5000
    remedies = make_remedies("@openai/codex", "Run `codex login`, or set CODEX_API_KEY.")
    required_flags = (
        *(word for word in _ISOLATION if word.startswith("--")),
        *("--config", "--disable", "--output-schema", "shell_tool"),
    )
    routing_variables = ()
    help_arguments = ("exec", "--help")

    def _list_routing(self) -> list[object]:
        with suppress(CallFailed):  # the call itself reports a damaged file
            return [*super()._list_routing(), *_read_routing()[0].items()]
        return super()._list_routing()

    def _probe_capabilities(self, deadline: float) -> frozenset[str]:
        flags = super()._probe_capabilities(deadline)
        if "--disable" not in flags:
            return flags
        rows = self._read_listing(deadline, "features", "list").splitlines()
        return flags | {row.split()[0] for row in rows if row.strip()}

    def _build_command(self, request: Request, scratch: CliFolder, capabilities: frozenset[str]) -> Command:
        arguments = ["exec", *_ISOLATION]
        routing, variables = _read_routing()
        settings = routing | _SETTINGS | {"model_instructions_file": scratch.write("system.md", request.system)}
        if self.options.reasoning_effort:
            settings["model_reasoning_effort"] = self.options.reasoning_effort
        for name, value in settings.items():
            arguments += ["--config", f"{name}={_format_toml(value)}"]
        for feature in _UNWANTED_FEATURES:
            if feature in capabilities:
                arguments += ["--disable", feature]
        if request.schema is not None:
            arguments += ["--output-schema", scratch.write("schema.json", json.dumps(make_strict(request.schema)))]
        return Command([*arguments, *self._list_user_arguments(), "-"], request.prompt, variables)

    def _read_reply(self, output: Output, request: Request) -> Reply:
        # Not `splitlines`, which also breaks at characters that JSON leaves unescaped.
        events = [parse(line) for line in output.stdout.split("\n")]
        last = {text_at(event, "type"): event for event in events}
        # `error` events come in runs that succeed too.
        if "turn.failed" in last or output.exit_code:
            message = text_at(last, "turn.failed", "error", "message") or output.tail
            if "reason: max_output_tokens" in message:
                return Reply("", UNKNOWN_USAGE, cut_short=True)
            raise CallFailed(classify(message), message)
        if "turn.completed" not in last:
            raise CallFailed(Failure.UNREADABLE, output.tail)
        items = [at(event, "item") for event in events if at(event, "type") == "item.completed"]
        messages = [text_at(item, "text") for item in items if at(item, "type") == "agent_message"]
        spent = at(last, "turn.completed", "usage")
        usage = Usage(1, 0, count_at(spent, "input_tokens"), count_at(spent, "output_tokens"), cost_usd=None)
        return Reply(messages[-1] if messages else "", usage)

    def _check_login(self, deadline: float) -> bool | None:
        output = self._query(deadline, "login", "status")
        if output.exit_code == 0:
            return True
        # `login status` overlooks the key that `exec` takes from the environment.
        if os.environ.get("CODEX_API_KEY") or "not logged in" not in (output.stdout + output.stderr).lower():
            return None
        return None if "model_provider" in _read_routing()[0] else False  # a gateway may have a key of its own


def _read_routing() -> tuple[dict[str, object], dict[str, str]]:
    """The user's model and provider as settings, and its secrets as variables, since `ps` shows arguments."""
    file = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex") / "config.toml"
    try:
        config: dict[str, Any] = tomllib.loads(file.read_text("utf-8-sig")) if file.exists() else {}
        config |= config.get("profiles", {}).get(config.get("profile"), {})
        routing = {name: config[name] for name in _ROUTING if name in config}
        variables = {}
        if provider := config.get("model_providers", {}).get(config.get("model_provider")):
            routing["model_providers"] = {config["model_provider"]: provider}
            if token := provider.pop("experimental_bearer_token", None):
                variables[provider.setdefault("env_key", "REVIEWLAB_CODEX_TOKEN")] = str(token)
            for number, (header, value) in enumerate(provider.pop("http_headers", {}).items()):
                variables[name := f"REVIEWLAB_CODEX_HEADER_{number}"] = str(value)
                provider.setdefault("env_http_headers", {}).setdefault(header, name)
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise CallFailed(Failure.OTHER, f"its provider cannot be read from {file}: {error}", NO_USAGE) from error
    return routing, variables


def _format_toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_format_toml(key)}={_format_toml(item)}" for key, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False, default=str)
