"""Talks to `reviewlab mcp serve` with the SDK that is on the path, and prints what came back by its names on the wire.

Its arguments are the mode, which only version 2 has, and a JSON list of calls.
"""

import asyncio
import json
import os
import sys
from contextlib import asynccontextmanager

import mcp
from mcp.client.stdio import stdio_client


@asynccontextmanager
async def connected(mode):
    server = mcp.StdioServerParameters(command=sys.executable, args=["-m", "reviewlab", "mcp", "serve"], env=os.environ)
    if mode:
        async with mcp.Client(server, mode=mode) as client:
            yield client, client.protocol_version
    else:
        async with stdio_client(server) as streams, mcp.ClientSession(*streams) as session:
            yield session, (await session.initialize()).protocolVersion


async def main(mode, calls):
    async with connected(mode) as (client, protocol):
        results = [await client.list_tools(), *[await client.call_tool(*call) for call in json.loads(calls)]]
    print(json.dumps([protocol, *(result.model_dump(mode="json", by_alias=True) for result in results)]))


asyncio.run(main(*sys.argv[1:]))
