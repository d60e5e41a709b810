"""`reviewlab mcp`."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reviewlab.cli.options import EXISTING_FOLDER, Names, config_option
from reviewlab.cli.output import show_json
from reviewlab.cli.panel_flags import panel_flags, take_panel_options
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import decode
from reviewlab.runtime.extras import require_extra

if TYPE_CHECKING:
    from reviewlab.integrations.mcp.gate import Gate


def _gate_flags(function: Callable[..., Any]) -> Callable[..., Any]:
    root = click.option(
        "--root", type=EXISTING_FOLDER, metavar="DIR", help="The project.  [default: the checkout here]"
    )
    approve = click.option("--approve", type=Names(), multiple=True, help="Let these tools have side effects.")
    return root(approve(config_option(panel_flags(function))))


@click.group("mcp", short_help="Serve tools to a coding assistant, or call one.")
def command() -> None:
    """Read-only tools that review and search the project, and those that your settings allow under [mcp]."""


@command.command("serve")
@_gate_flags
def serve(**given: Any) -> None:
    """Serve the tools over MCP, on standard input and output."""
    require_extra("mcp", "mcp serve")
    from reviewlab.integrations.mcp import server

    server.serve(_open_gate(**given))


@command.command("call")
@click.argument("tool")
@click.argument("arguments", default="{}")
@_gate_flags
def call(tool: str, arguments: str, **given: Any) -> int:
    """Call TOOL through the gate, and print its result as JSON.

    TOOL is review, review_prompts, submit_replies, evidence, explain, or one that your settings allow under [mcp].
    ARGUMENTS is a JSON object; - is standard input. Exit codes: 1 the tool failed, 2 it was refused or could not run.
    """
    gate, remedy = _open_gate(**given), """Give an object, such as '{"query": "retry"}'."""
    text = decode(sys.stdin.buffer.read()) if arguments == "-" else arguments
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ReviewlabError(f"the arguments are not JSON: {error}", remedy) from error
    if not isinstance(parsed, dict):
        raise ReviewlabError("the arguments are not a JSON object", remedy)
    answer = gate.call(tool, parsed)
    show_json(answer.data)
    return int(answer.failed)


def _open_gate(root: Path | None, approve: tuple[tuple[str, ...], ...], config: Path | None, **given: Any) -> "Gate":
    from reviewlab.integrations.mcp.gate import Gate

    return Gate(root, config, [name for names in approve for name in names], take_panel_options(given))
