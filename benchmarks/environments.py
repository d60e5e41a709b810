"""The review environment's speed beside OpenEnv's echo: python benchmarks/environments.py [ROUNDS]

Each round measures both sides, one after the other, and a ratio is the median of the rounds' ratios. A review episode
is the oracle's: it opens files, comments and decides, so grading is included. Resets cost time and count as no step.
The debugging environment is measured by debugging.py.
"""

import asyncio
import gc
import re
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AsyncExitStack, contextmanager
from functools import partial
from itertools import cycle, islice
from statistics import median
from typing import Any, NamedTuple

import uvicorn
from openenv.core import GenericEnvClient, env_server

from reviewlab.envs.agents.agent import Transcript
from reviewlab.envs.agents.registry import make_agent
from reviewlab.envs.review import ReviewEnvironment

SESSIONS, STEPS_A_SESSION, STEPS_IN_PROCESS = 64, 50, 20_000
EPISODES = 10_000


class Script(NamedTuple):
    reset: dict[str, Any]
    actions: list[dict[str, Any]]


class EchoAction(env_server.Action):  # type: ignore[misc]
    message: str


class EchoObservation(env_server.Observation):  # type: ignore[misc]
    echoed_message: str
    message_length: int = 0


class Echo(env_server.Environment):  # type: ignore[misc]
    """What `openenv init` writes."""

    SUPPORTS_CONCURRENT_SESSIONS = True
    state = None

    def reset(self) -> EchoObservation:
        self.state = env_server.State(step_count=0)
        return EchoObservation(echoed_message="ready", reward=0.0)

    def step(self, action: EchoAction) -> EchoObservation:
        assert self.state
        self.state.step_count += 1
        text, about = action.message, {"step": self.state.step_count}
        return EchoObservation(echoed_message=text, message_length=len(text), reward=len(text) / 10, metadata=about)


class QuickEcho(Echo):
    """The same on the event loop, which is as fast as OpenEnv goes."""

    async def step_async(self, action: EchoAction) -> EchoObservation:
        return self.step(action)


def serve_echo() -> None:
    app = env_server.create_fastapi_app(Echo, EchoAction, EchoObservation, SESSIONS)
    app.mount("/quick", env_server.create_fastapi_app(QuickEcho, EchoAction, EchoObservation, SESSIONS))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        print(f"http://127.0.0.1:{listener.getsockname()[1]}", file=sys.stderr, flush=True)
        # Compression is off in `reviewlab serve`, so it is here.
        uvicorn.Server(uvicorn.Config(app, log_level="critical", ws_per_message_deflate=False)).run([listener])


@contextmanager
def served(*arguments: str) -> Iterator[str]:
    with subprocess.Popen([sys.executable, *arguments], stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            yield next(found[0] for line in server.stderr if (found := re.search(r"http://[\d.:]+", line)))
        finally:
            server.terminate()


def oracle_scripts() -> list[Script]:
    environment, agent, scripts = ReviewEnvironment(), make_agent("oracle"), []
    for task in environment.tasks:
        transcript = Transcript(environment.reset(task.id))
        while not transcript.done:
            action = agent.act(transcript)
            transcript.add(action, environment.step(action))
        scripts.append(Script({"task_id": task.id}, [dict(turn.action) for turn in transcript.turns]))
    return scripts


def enough(scripts: Sequence[Script], steps: int, first: int = 0) -> Iterator[Script]:
    for script in islice(cycle(scripts), first, None):
        if steps <= 0:
            return
        steps -= len(script.actions)
        yield script


async def rate_over_websocket(url: str, scripts: Sequence[Script]) -> float:
    async def play(client: Any, first: int) -> int:
        steps = 0
        for script in enough(scripts, STEPS_A_SESSION, first):
            await client.reset(**script.reset)
            for action in script.actions:
                await client.step(action)
            steps += len(script.actions)
        return steps

    async with AsyncExitStack() as stack:
        clients = [await stack.enter_async_context(GenericEnvClient(url)) for _ in range(SESSIONS)]
        started = time.perf_counter()
        steps = await asyncio.gather(*map(play, clients, range(SESSIONS)))
        return sum(steps) / (time.perf_counter() - started)


def rate_in_process(environment: Any, scripts: Sequence[Script], read: Callable[..., object]) -> float:
    steps, started = 0, time.process_time()
    for script in enough(scripts, STEPS_IN_PROCESS):
        environment.reset(**script.reset)
        for action in script.actions:
            environment.step(read(**action))
        steps += len(script.actions)
    return steps / (time.process_time() - started)


def compare(title: str, rounds: int, ours: Callable[[], float], theirs: Callable[[], float]) -> None:
    pairs = [(ours(), theirs()) for _ in range(rounds + 1)][1:]  # the first warms up
    rates = " against ".join(f"{median(side):,.0f}" for side in zip(*pairs, strict=True))
    print(f"{title}: {rates} a second, ratio {median(x / y for x, y in pairs):.2f}", flush=True)


def measure_memory(scripts: Sequence[Script]) -> None:
    """By the blocks that Python holds, after a tenth of the episodes has filled every cache."""
    environment, blocks = ReviewEnvironment(), []
    for episodes in (max(EPISODES // 10, len(scripts)), EPISODES):
        for script in islice(cycle(scripts), episodes):
            environment.reset(**script.reset)
            for action in script.actions:
                environment.step(action)
        gc.collect()
        blocks.append(sys.getallocatedblocks())
    print(f"{blocks[0]:,} blocks of memory before {EPISODES:,} episodes, and {blocks[1]:,} after", flush=True)


def main(rounds: int) -> None:
    review = oracle_scripts()
    length = round(median(len(script.actions) for script in review))
    echo = [Script({}, [{"message": "Hello, world"}] * length)]
    with served("-m", "reviewlab", "serve", "--port", "0") as ours, served(__file__, "--serve-echo") as theirs:
        for title, url in (("echo", theirs), ("async echo", f"{theirs}/quick")):
            compare(
                f"review steps against {title}, over {SESSIONS} WebSockets",
                rounds,
                lambda: asyncio.run(rate_over_websocket(f"{ours}/envs/review", review)),
                partial(lambda url: asyncio.run(rate_over_websocket(url, echo)), url),
            )
    compare(
        "review steps against echo, in process",
        rounds,
        lambda: rate_in_process(ReviewEnvironment(), review, dict),
        lambda: rate_in_process(Echo(), echo, EchoAction),
    )
    measure_memory(review)


if __name__ == "__main__":
    if sys.argv[1:] == ["--serve-echo"]:
        serve_echo()
    else:
        main(int(sys.argv[1]) if sys.argv[1:] else 5)
