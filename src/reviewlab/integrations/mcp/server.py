"""The gate's tools over MCP, on stdio. This is the one module that knows the SDK, in both its major versions."""

import asyncio
import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from typing import Any, NoReturn

from mcp import types
from mcp.server.stdio import stdio_server
from pydantic import TypeAdapter

from reviewlab import __version__
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.secrets import mask_secrets
from reviewlab.core.text import printable
from reviewlab.integrations.mcp.gate import Gate
from reviewlab.integrations.mcp.tool import CancelToken, McpTool

_INSTRUCTIONS = (
    "reviewlab reviews changes to this project. Call `review` before you say that a change is done, and fix what "
    "it finds. For a thorough review, in which you read the change too, call `review_prompts`. Only a person "
    "may dismiss a finding."
)
_CALLS_AT_ONCE = 4


def serve(gate: Gate) -> None:
    """Serves until the client closes standard input."""
    dispatcher = _Dispatcher(gate)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: dispatcher.end_process(128 + number))
    asyncio.run(_serve(_make_server(dispatcher)))


async def _serve(server: Any) -> None:
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


class _Dispatcher:
    """Runs tools on threads, so that the server still receives a ping or a cancellation."""

    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._threads = ThreadPoolExecutor(_CALLS_AT_ONCE)
        self._running: set[CancelToken] = set()

    async def list_tools(self) -> list[types.Tool]:
        return list(map(_describe, self._gate.list_tools()))

    async def call_tool(self, name: str, arguments: dict[str, Any] | None) -> types.CallToolResult:
        self._running.add(cancellation := CancelToken())
        try:
            call = self._threads.submit(self._gate.call, name, arguments or {}, cancellation)
            response = await asyncio.wrap_future(call)
        except (ReviewlabError, OSError) as error:
            return _make_error(str(error))
        except Exception as error:
            return _make_error(f"a bug in reviewlab: {type(error).__name__}: {error}")
        except asyncio.CancelledError:
            cancellation.cancel()
            raise
        finally:
            self._running.remove(cancellation)
        text = json.dumps(response.data, ensure_ascii=False)
        return _make_result(text, structuredContent=response.data, isError=response.failed)

    def end_process(self, code: int) -> NoReturn:
        """Exits at once. An ordinary exit would wait for the SDK's thread, which is blocked on standard input."""
        for cancellation in self._running:
            cancellation.cancel()
        self._threads.shutdown(cancel_futures=True)
        os._exit(code)


def _make_server(dispatcher: _Dispatcher) -> Any:
    """Makes the SDK's server. Version 1 takes handlers by decorator and version 2 as arguments."""
    make_server: Any = import_module("mcp.server.lowlevel").Server
    about = {"version": __version__, "instructions": _INSTRUCTIONS}
    if hasattr(make_server, "call_tool"):
        server = make_server("reviewlab", **about)
        server.list_tools()(dispatcher.list_tools)
        server.call_tool(validate_input=False)(dispatcher.call_tool)  # the gate validates, and records its decision
        return server

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=await dispatcher.list_tools())

    async def call_tool(_: object, request: types.CallToolRequestParams) -> types.CallToolResult:
        return await dispatcher.call_tool(request.name, request.arguments)

    return make_server("reviewlab", **about, on_list_tools=list_tools, on_call_tool=call_tool)


# The versions name their fields differently, so records are built from the names on the wire.
def _describe(tool: McpTool) -> types.Tool:
    return types.Tool.model_validate(
        {
            "name": tool.name,
            "description": tool.description,
            "inputSchema": tool.arguments.model_json_schema(),
            "outputSchema": TypeAdapter(tool.result).json_schema(mode="serialization"),
            "annotations": {"readOnlyHint": not tool.side_effects, "destructiveHint": tool.side_effects},
        }
    )


def _make_result(text: str, **fields: object) -> types.CallToolResult:
    return types.CallToolResult.model_validate({"content": [{"type": "text", "text": text}], **fields})


def _make_error(message: str) -> types.CallToolResult:
    return _make_result(printable(mask_secrets(message)), isError=True)
