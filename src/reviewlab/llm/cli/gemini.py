"""The `gemini` provider."""

import json
import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

from reviewlab.core.usage import Usage
from reviewlab.llm.cli.base import CliFolder, CliModel, Command, Output, make_remedies
from reviewlab.llm.failures import CallFailed, Failure, classify
from reviewlab.llm.model import Reply, Request, add_schema_to_system
from reviewlab.runtime.loose_json import at, count_at, parse, text_at, total

_ISOLATION = ("--output-format", "json", "--skip-trust", "--extensions", "none", "--allowed-mcp-server-names", "none")
# With no policy, a model can unlock the shell by leaving plan mode. One harmless tool stays, as the API
# refuses an empty list of them.
_POLICY = """\
[[rule]]
toolName = "*"
decision = "deny"
priority = 900

[[rule]]
toolName = "update_topic"
decision = "allow"
priority = 999
"""
_VARIABLES = {
    "GEMINI_CLI_NO_RELAUNCH": "true",
    "GEMINI_CLI_TRUST_WORKSPACE": None,
    # An editor's terminal sets this, and it would bring the reviewed tree within reach of `@path`.
    "GEMINI_CLI_IDE_WORKSPACE_PATH": None,
}
_FAILED_ATTEMPT = r"(?m)^Attempt \d+ failed.*"
_MAX_ATTEMPTS = 3
_MAX_RATE_LIMITED_ATTEMPTS = 6  # by then the CLI has waited for over a minute
_NO_LOGIN_EXIT_CODE = 41


class Gemini(CliModel):
    """Gemini CLI in headless mode, under a policy that denies its tools."""

    provider = "gemini"
    traced_provider = "gcp.gemini"
    default_context_tokens = 200_000
    remedies = make_remedies("@google/gemini-cli", "Run `gemini` once and sign in.")
    required_flags = (*(word for word in _ISOLATION if word.startswith("--")), "--policy")
    routing_variables = ("GOOGLE_GEMINI_BASE_URL", "GEMINI_MODEL")

    def _build_command(self, request: Request, scratch: CliFolder, capabilities: frozenset[str]) -> Command:
        arguments = [*_ISOLATION, "--policy", scratch.write("policy.toml", _POLICY), *self._list_user_arguments()]
        system = {"GEMINI_SYSTEM_MD": scratch.write("system.md", add_schema_to_system(request))}
        return Command(arguments, request.prompt, _VARIABLES | system, should_abort=_has_retried_enough)

    def _read_reply(self, output: Output, request: Request) -> Reply:
        if output.exit_code:
            raise _make_failure(output)
        result = parse(output.stdout)
        if not isinstance(result, dict):
            raise CallFailed(Failure.UNREADABLE, output.tail)
        # With no model named, a second one is asked to choose it, and is paid for too.
        models = at(result, "stats", "models")
        spent = [at(model, "tokens") for model in models.values()] if isinstance(models, dict) else []
        read = total(count_at(tokens, "prompt") for tokens in spent)
        written = total(count_at(tokens, part) for tokens in spent for part in ("candidates", "thoughts"))
        usage = Usage(calls=1, input_tokens=read, output_tokens=written, cost_usd=None)
        if message := text_at(result, "error", "message"):
            empty = at(result, "error", "type") == "INVALID_STREAM"
            raise CallFailed(Failure.EMPTY if empty else classify(message), message, usage)
        text = text_at(result, "response")
        return Reply(text, usage, cut_short=request.schema is not None and _is_unfinished_json(text))

    def _clean_up(self, scratch: CliFolder) -> None:
        # It saves every chat, source text included, under the working folder's name. No flag turns that off.
        home = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini"
        for kept in ("tmp", "history"):
            shutil.rmtree(home / kept / scratch.workdir.name, ignore_errors=True)


def _has_retried_enough(stderr: str) -> bool:
    """Whether to stop the CLI, which would retry for minutes. Only the user's own settings can lower that."""
    # A wait that the server asked for is no fault. The deadline bounds those.
    faults = [line for line in re.findall(_FAILED_ATTEMPT, stderr) if "Retrying after" not in line]
    return len(faults) >= _MAX_RATE_LIMITED_ATTEMPTS or sum("429" not in line for line in faults) >= _MAX_ATTEMPTS


def _is_unfinished_json(text: str) -> bool:
    """Whether the JSON never closes. The CLI gives no other sign that a reply reached the output limit."""
    if not (opening := re.search(r'\{\s*"', text)):
        return False
    structure = re.sub(r'(?s)"(?:[^"\\]|\\.)*+"?', "", text[opening.start() :])
    return structure.count("{") > structure.count("}")


def _make_failure(output: Output) -> CallFailed:
    error = None
    with suppress(ValueError):  # a JSON report may follow the warnings and stack traces
        start = f"\n{output.stderr}".rindex("\n{")
        error = at(json.JSONDecoder().raw_decode(output.stderr, start)[0], "error")
    attempts = re.findall(_FAILED_ATTEMPT, output.stderr)
    message = text_at(error, "message") or (attempts[-1] if attempts else output.tail)
    if output.exit_code == _NO_LOGIN_EXIT_CODE:
        return CallFailed(Failure.LOGIN, message)
    if "ModelNotFoundError" in output.stderr:
        return CallFailed(Failure.UNKNOWN_MODEL, message)
    code = count_at(error, "code")
    return CallFailed(classify(message, code if code and code >= 400 else None), message)
