"""The `claude` provider."""

import json

from reviewlab.core.usage import Usage
from reviewlab.llm.cli.base import CliFolder, CliModel, Command, Output, make_remedies
from reviewlab.llm.failures import NO_USAGE, CallFailed, Failure, classify
from reviewlab.llm.model import Reply, Request
from reviewlab.runtime.loose_json import amount_at, at, count_at, parse, text_at

# The user's settings name their gateway, credentials and model. Safe mode keeps the hooks and servers in them off.
_ISOLATION = (
    *("--print", "--output-format", "json", "--tools", "", "--setting-sources", "user"),
    *("--safe-mode", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence"),
)
_VARIABLES = {
    # No flag does this: without it, `@/any/path` on a line of a diff sends that file to the model.
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_MAX_RETRIES": "2",
}


class Claude(CliModel):
    """Claude Code in print mode, with its tools, hooks and MCP servers off."""

    provider = "claude"
    traced_provider = "anthropic"
    default_context_tokens = 200_000
    reports_cost = True
    remedies = make_remedies("@anthropic-ai/claude-code", "Run `claude auth login`, or set ANTHROPIC_API_KEY.")
    required_flags = (
        *(word for word in _ISOLATION if word.startswith("--")),
        *("--system-prompt", "--json-schema", "--settings"),
    )
    routing_variables = ("ANTHROPIC_BASE_URL", "ANTHROPIC_MODEL")

    def _build_command(self, request: Request, scratch: CliFolder, capabilities: frozenset[str]) -> Command:
        arguments = [*_ISOLATION, "--system-prompt", request.system]
        if request.schema is not None:
            arguments += ["--json-schema", json.dumps(request.schema)]
        if effort := self.options.reasoning_effort:
            if "--effort" not in capabilities:
                raise CallFailed(Failure.UNSUPPORTED_CLI, "it has no --effort", NO_USAGE)
            arguments += ["--effort", effort]
        limit = {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(request.max_output_tokens)} if request.max_output_tokens else {}
        # Variables in the user's settings would win over the environment, but not over these.
        arguments += ["--settings", json.dumps({"env": _VARIABLES | limit, "disableAllHooks": True})]
        return Command([*arguments, *self._list_user_arguments()], request.prompt, _VARIABLES | limit)

    def _read_reply(self, output: Output, request: Request) -> Reply:
        result = parse(output.stdout)
        if at(result, "is_error") is None:
            raise CallFailed(classify(output.stderr) if output.exit_code else Failure.UNREADABLE, output.tail)
        read, written = count_at(result, "usage", "input_tokens"), count_at(result, "usage", "output_tokens")
        if read is not None:
            read += sum(count_at(result, "usage", f"cache_{use}_input_tokens") or 0 for use in ("read", "creation"))
        usage = Usage(calls=1, input_tokens=read, output_tokens=written, cost_usd=amount_at(result, "total_cost_usd"))
        # `subtype` says "success" even when the API call failed.
        if at(result, "is_error") or output.exit_code:
            if at(result, "api_error") == "max_output_tokens":
                return Reply("", usage, cut_short=True)
            raise _make_failure(result, usage)
        if (structured := at(result, "structured_output")) is not None:
            return Reply(json.dumps(structured, ensure_ascii=False), usage)
        text = text_at(result, "result")
        # A reply that reaches the output limit goes on in more turns, and only the last is printed.
        usual_turns = 1 if request.schema is None else 2  # one may be a reminder of the schema
        return Reply(text, usage, cut_short=bool(text) and (count_at(result, "num_turns") or 1) > usual_turns)

    def _check_login(self, deadline: float) -> bool | None:
        answer = at(parse(self._query(deadline, "auth", "status").stdout), "loggedIn")
        return answer if isinstance(answer, bool) else None


def _make_failure(result: object, usage: Usage) -> CallFailed:
    if at(result, "subtype") == "error_max_structured_output_retries":
        return CallFailed(Failure.UNREADABLE, "its answers kept breaking the schema", usage)
    message = text_at(result, "result") or text_at(result, "errors", 0) or text_at(result, "subtype")
    if at(result, "stop_reason") == "refusal":
        return CallFailed(Failure.REFUSED, message, usage)
    return CallFailed(classify(message, count_at(result, "api_error_status")), message, usage)
