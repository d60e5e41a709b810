"""A command from the user's settings, as a tool."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from typing import Annotated, Any

from pydantic import AfterValidator, Field, create_model

from reviewlab.core.secrets import MASK, mask_secrets
from reviewlab.integrations.mcp.process import Ending, run_bounded
from reviewlab.integrations.mcp.tool import Arguments, McpTool, ProjectPath, Result, ToolContext, Word
from reviewlab.settings.mcp import CommandTool
from reviewlab.telemetry import span

_ALWAYS_PASSED = ("PATH", "HOME", "TMPDIR", "LANG", "LC_ALL", "LC_CTYPE")
_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSW|CREDENTIAL|AUTH(?!OR)", re.IGNORECASE)
_SHORTEST_SECRET = 6
# Output is read this far past its cap, so that a secret which straddles the cap is still recognised.
_MARGIN_BYTES = 16_384
_PLACEHOLDER = re.compile(r"\{([\w-]+)\}")


@dataclass(frozen=True)
class Ran(Result):
    """`exit_code` is null unless the command ended by itself."""

    ending: Ending
    exit_code: int | None
    stdout: str
    stderr: str
    truncated: bool

    @property
    def failure(self) -> str | None:
        return self.ending if self.ending != "exited" else "exit_code" if self.exit_code else None


def command_tool(name: str, settings: CommandTool) -> McpTool:
    # Under aliases, since a parameter may be called `json` or `copy`, as pydantic's own methods are.
    fields: dict[str, Any] = {
        f"parameter_{number}": (
            _type_of(key, settings),
            Field(... if each.required else None, alias=key, description=each.description or None),
        )
        for number, (key, each) in enumerate(settings.parameters.items())
    }
    arguments = create_model(name, __base__=Arguments, **fields)
    description = settings.description or f"Run the user's tool {name}."
    return McpTool(name, description, arguments, Ran, partial(_run, settings), settings.side_effects)


def _type_of(name: str, settings: CommandTool) -> object:
    may_be_option = any(word.startswith(f"{{{name}}}") for word in takewhile("--".__ne__, settings.command))
    return {
        "string": Annotated[Word, AfterValidator(_no_option)] if may_be_option else Word,
        "path": Annotated[ProjectPath, AfterValidator(_plain_path)],
        "integer": int,
        "number": float,
        "boolean": bool,
    }[settings.parameters[name].type]


def _no_option(value: str) -> str:
    if value.startswith("-"):
        raise ValueError("it begins with '-', so the command would take it for an option")
    return value


def _plain_path(path: str) -> str:
    return path if re.match(r"[\w.]", path) else f"./{path}"


def _run(settings: CommandTool, asked: Arguments, call: ToolContext) -> Ran:
    values = asked.model_dump(by_alias=True, exclude_unset=True)
    variables = {name: os.environ[name] for name in (*_ALWAYS_PASSED, *settings.environment) if name in os.environ}
    cap = settings.output_kb * 1024
    with span("run command") as timed:
        ending, code, *streams = run_bounded(
            list(_words(settings, values)),
            json.dumps(values).encode() + b"\n",
            folder=call.root,
            variables=variables,
            seconds=settings.timeout_seconds,
            kept_bytes=cap + 2 * _MARGIN_BYTES,
            stop=call.stop,
        )
        ran = Ran(ending, code, *_capped(streams, cap))
        timed.set({"process.exit.code": code, "reviewlab.truncated": ran.truncated})
        if ran.failure:
            timed.fail(ran.failure)
    return ran


def _words(settings: CommandTool, values: Mapping[str, object]) -> Iterator[str]:
    """A word that names an absent parameter is left out. Other braces, as in an awk program, stay."""
    texts = {name: value if isinstance(value, str) else json.dumps(value) for name, value in values.items()}
    for word in settings.command:
        if all(name in texts or name not in settings.parameters for name in _PLACEHOLDER.findall(word)):
            yield _PLACEHOLDER.sub(lambda found: texts.get(found[1], found[0]), word)


def _capped(streams: list[bytes], cap: int) -> tuple[str, str, bool]:
    """The two share the cap. The errors get up to half of it first, so that no flood of output hides them."""
    overflows = [len(each) >= cap + 2 * _MARGIN_BYTES for each in streams]
    stdout, stderr = (_masked(x)[: -_MARGIN_BYTES if cut else None] for x, cut in zip(streams, overflows, strict=True))
    is_cut = any(overflows) or len(stdout) + len(stderr) > cap
    stdout = stdout[: cap - min(len(stderr), cap // 2)]
    stderr = stderr[: cap - len(stdout)]
    return stdout.decode(errors="ignore"), stderr.decode(errors="ignore"), is_cut


def _masked(output: bytes) -> bytes:
    """A secret in this process's environment is known by its value, whatever it looks like."""
    text = output.decode(errors="replace")
    secrets = (x for name, x in os.environ.items() if _SECRET_NAME.search(name) and len(x) >= _SHORTEST_SECRET)
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, MASK)
    return mask_secrets(text).encode()
