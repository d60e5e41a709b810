"""Checks and runs every tool call. Beyond reviewlab's read-only tools, only what the user allows can run."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, is_dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.core.finding import Finding
from reviewlab.core.secrets import map_texts
from reviewlab.engine.policy import load_settings
from reviewlab.engine.reviewers.model.options import PanelOptions
from reviewlab.engine.tracing import record_trace
from reviewlab.git.repository import NotARepository, Repository
from reviewlab.integrations.mcp.builtin_tools import APPLY_FIX, EVIDENCE, EXPLAIN, REVIEW
from reviewlab.integrations.mcp.caller import REVIEW_PROMPTS, SUBMIT_REPLIES
from reviewlab.integrations.mcp.commands import make_command_tool
from reviewlab.integrations.mcp.tool import CancelToken, McpTool, Refused, ToolArguments, ToolContext
from reviewlab.settings.files import user_settings_path
from reviewlab.telemetry import span

_ALWAYS_ALLOWED = (REVIEW, REVIEW_PROMPTS, SUBMIT_REPLIES, EVIDENCE, EXPLAIN)


class ToolResponse(NamedTuple):
    """A tool's result as JSON data, and whether the call failed."""

    data: dict[str, Any]
    failed: bool


class Gate:
    """The tools and their permissions, from the user's settings and never the project's, which assistants edit."""

    def __init__(
        self,
        root: Path | None,
        config: Path | None = None,
        approved: Collection[str] = (),
        models: PanelOptions | None = None,
    ) -> None:
        self.root = _find_project_root(root)
        self._config, self._models = config, models or PanelOptions()
        self._settings = settings = load_settings(None, config).mcp
        self._tools = {tool.name: tool for tool in (*_ALWAYS_ALLOWED, APPLY_FIX)}
        for name, command in settings.tools.items():
            if name in self._tools:
                raise ReviewlabError(f"'mcp.tools.{name}' has the name of reviewlab's own tool", "Rename it.")
            self._tools[name] = make_command_tool(name, command)
        self._allowed = {*(tool.name for tool in _ALWAYS_ALLOWED), *settings.allow}
        self._approved = {*settings.approve, *approved}
        self._reported: dict[str, Finding] = {}
        for name in sorted((self._allowed | self._approved) - set(self._tools)):
            raise ReviewlabError(f"there is no tool '{name}' to allow or approve", suggest(name, self._tools))

    def list_tools(self) -> list[McpTool]:
        return [tool for name, tool in self._tools.items() if not self._find_refusal(name)]

    def call(self, name: str, arguments: Mapping[str, object], cancellation: CancelToken | None = None) -> ToolResponse:
        """Runs a tool. Raises `Refused` if the call is not allowed, and `ReviewlabError` if the tool cannot work."""
        traced_name = name if name in self._tools else "unknown"
        attributes = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": traced_name}
        with record_trace(f"execute_tool {traced_name}", self._config, attributes) as root:
            root.quote("gen_ai.tool.call.arguments", dict(arguments))
            with span("gate", {"reviewlab.gate.decision": "allowed"}) as decision:
                try:
                    if refusal := self._find_refusal(name):
                        raise refusal
                    admitted = _validate(self._tools[name], arguments, self.root)
                except Refused as refused:
                    decision.set({"reviewlab.gate.decision": "refused"})
                    decision.fail(refused.kind)
                    root.fail(refused.kind)
                    raise
            token, reviewers = cancellation or CancelToken(), self._settings.reviewers
            context = ToolContext(self.root, self._config, reviewers, self._models, token, self._reported)
            result = self._tools[name].run(admitted, context)
            assert is_dataclass(result)
            # A file's name need not be valid Unicode, and the protocol's text must be.
            data = map_texts(asdict(result), lambda text: text.encode(errors="backslashreplace").decode())
            root.quote("gen_ai.tool.call.result", data)
        return ToolResponse(data, result.failure is not None)

    def _find_refusal(self, name: str) -> Refused | None:
        if name not in self._tools:
            return Refused("unknown_tool", f"there is no tool '{name}'", suggest(name, self._allowed))
        where = f"under [mcp] in {self._config or user_settings_path()}"
        if name not in self._allowed:
            remedy = f"The user can list it in `allow`, {where}."
            return Refused("not_allowed", f"the tool '{name}' is not allowed", remedy)
        if self._tools[name].side_effects and name not in self._approved:
            remedy = f"The user can give --approve {name}, or list it in `approve`, {where}."
            return Refused("not_approved", f"the tool '{name}' has side effects and is not approved", remedy)
        return None


def _validate(tool: McpTool, arguments: Mapping[str, object], root: Path) -> ToolArguments:
    """Validates the arguments. Null counts as absent, since many models give it for what they leave out."""
    given = {name: value for name, value in arguments.items() if value is not None}
    try:
        return tool.arguments.model_validate(given, context=root)
    except ValidationError as error:
        problems = (
            f"{'.'.join(map(str, problem['loc']))}: {problem['msg'].removeprefix('Value error, ')}".removeprefix(": ")
            for problem in error.errors()[:5]
        )
        known = ", ".join(field.alias or name for name, field in tool.arguments.model_fields.items()) or "none"
        cause = f"the arguments do not fit '{tool.name}': {'; '.join(problems)}"
        raise Refused("bad_arguments", cause, f"Its parameters: {known}.") from error


def _find_project_root(named: Path | None) -> Path:
    """The root of the checkout. A review reads all of it, so a subfolder cannot be the root."""
    folder = (named or Path.cwd()).resolve()
    try:
        top = Repository.containing(folder).root.resolve()
    except NotARepository:
        return folder
    if named and top != folder:
        raise ReviewlabError(f"{named} is only a part of a checkout", f"Give --root {top}.")
    return top
