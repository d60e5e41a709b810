"""A command from the user's settings, as a tool."""

import json
import os
import re
import sys
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, create_model

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.secrets import MASK, mask_secrets
from reviewlab.integrations.mcp.tool import ArgvText, McpTool, ProjectPath, ToolArguments, ToolContext, ToolResult
from reviewlab.runtime.process import SupervisedProcess
from reviewlab.settings.schema import CommandTool
from reviewlab.telemetry import span

# Output past the cap is dropped and the command goes on, since it may be halfway through a change. A runaway does not.
MAX_DROPPED_BYTES = 64 * 2**20
_ALWAYS_PASSED = ("PATH", "HOME", "TMPDIR", "LANG", "LC_ALL", "LC_CTYPE")
_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSW|CREDENTIAL|AUTH(?!OR)", re.IGNORECASE)
_SHORTEST_SECRET = 6
# Output is read this far past its cap, so that a secret which straddles the cap is still recognised.
_MARGIN_BYTES = 16_384
_PLACEHOLDER = re.compile(r"\{([\w-]+)\}")


@dataclass(frozen=True)
class CommandToolResult(ToolResult):
    """A command's output. `exit_code` is null unless the command exited by itself."""

    ending: Literal["exited", "timeout", "output_limit", "cancelled"]
    exit_code: int | None
    stdout: str
    stderr: str
    truncated: bool

    @property
    def failure(self) -> str | None:
        return self.ending if self.ending != "exited" else "exit_code" if self.exit_code else None


def make_command_tool(name: str, settings: CommandTool) -> McpTool:
    # Under aliases, since a parameter may be called `json` or `copy`, as pydantic's own methods are.
    fields: dict[str, Any] = {
        f"parameter_{number}": (
            _choose_type(key, settings),
            Field(... if parameter.required else None, alias=key, description=parameter.description or None),
        )
        for number, (key, parameter) in enumerate(settings.parameters.items())
    }
    arguments = create_model(name, __base__=ToolArguments, **fields)
    description = settings.description or f"Run the user's tool {name}."
    return McpTool(name, description, arguments, CommandToolResult, partial(_run, settings), settings.side_effects)


def _choose_type(name: str, settings: CommandTool) -> object:
    may_be_option = any(word.startswith(f"{{{name}}}") for word in takewhile("--".__ne__, settings.command))
    return {
        "string": Annotated[ArgvText, AfterValidator(_reject_option)] if may_be_option else ArgvText,
        "path": Annotated[ProjectPath, AfterValidator(_prefix_path)],
        "integer": int,
        "number": float,
        "boolean": bool,
    }[settings.parameters[name].type]


def _reject_option(value: str) -> str:
    if value.startswith("-"):
        raise ValueError("it begins with '-', so the command would take it for an option")
    return value


def _prefix_path(path: str) -> str:
    return path if re.match(r"[\w.]", path) else f"./{path}"


def _run(settings: CommandTool, arguments: ToolArguments, context: ToolContext) -> CommandToolResult:
    if sys.platform == "win32":
        raise ReviewlabError("commands cannot be run as tools on Windows", "Use WSL.")
    values = arguments.model_dump(by_alias=True, exclude_unset=True)
    variables = {name: os.environ[name] for name in (*_ALWAYS_PASSED, *settings.environment) if name in os.environ}
    argv, cap = list(_build_argv(settings, values)), settings.output_kb * 1024
    with span("run command") as current:
        try:
            process = SupervisedProcess(
                argv,
                cwd=context.root,
                env=variables,
                stdin=json.dumps(values).encode() + b"\n",
                kept_bytes=cap + 2 * _MARGIN_BYTES,
                dropped_bytes=MAX_DROPPED_BYTES,
            )
        except OSError as error:
            raise ReviewlabError(f"{argv[0]} cannot start: {error.strerror}", "Check the tool's command.") from error
        with process:
            deadline = time.monotonic() + settings.timeout_seconds
            reason = process.wait(deadline, lambda: context.cancellation.is_cancelled)
        code = process.exit_code if reason == "exited" else None
        output = _truncate([bytes(process.stdout), bytes(process.stderr)], cap)
        result = CommandToolResult("cancelled" if isinstance(reason, bool) else reason, code, *output)
        current.set({"process.exit.code": code, "reviewlab.truncated": result.truncated})
        if result.failure:
            current.fail(result.failure)
    return result


def _build_argv(settings: CommandTool, values: Mapping[str, object]) -> Iterator[str]:
    """Fills in the parameters. A word that names an absent one is left out. Other braces, as in awk, stay."""
    texts = {name: value if isinstance(value, str) else json.dumps(value) for name, value in values.items()}
    for word in settings.command:
        if all(name in texts or name not in settings.parameters for name in _PLACEHOLDER.findall(word)):
            yield _PLACEHOLDER.sub(lambda found: texts.get(found[1], found[0]), word)


def _truncate(streams: list[bytes], cap: int) -> tuple[str, str, bool]:
    """Cuts stdout and stderr to `cap` together. stderr gets up to half first, so that stdout cannot hide it."""
    overflows = [len(stream) >= cap + 2 * _MARGIN_BYTES for stream in streams]
    stdout, stderr = (
        _mask(stream)[: -_MARGIN_BYTES if cut else None] for stream, cut in zip(streams, overflows, strict=True)
    )
    is_cut = any(overflows) or len(stdout) + len(stderr) > cap
    stdout = stdout[: cap - min(len(stderr), cap // 2)]
    stderr = stderr[: cap - len(stdout)]
    return stdout.decode(errors="ignore"), stderr.decode(errors="ignore"), is_cut


def _mask(output: bytes) -> bytes:
    """Masks secrets: those in this process's environment by their value, and others by their form."""
    text = output.decode(errors="replace")
    secrets = (
        value for name, value in os.environ.items() if _SECRET_NAME.search(name) and len(value) >= _SHORTEST_SECRET
    )
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, MASK)
    return mask_secrets(text).encode()
