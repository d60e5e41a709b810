"""Playing episodes, and the record of each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from reviewlab.core.usage import Usage
from reviewlab.envs.agents.agent import Agent, Transcript
from reviewlab.envs.agents.model import ModelAgent
from reviewlab.envs.agents.runner import RolloutRunner, batched
from reviewlab.envs.environment import Environment
from reviewlab.envs.registry import environment_kind
from reviewlab.llm import ModelError

SCHEMA = 1
_BATCH = 4


class RolloutJob(NamedTuple):
    agent: str
    task_id: str
    seed: int


@dataclass(frozen=True)
class Rollout:
    """`score` is None after a `failure`. So is `solved`, as it is for a task that has no right answer."""

    job: RolloutJob
    score: float | None
    solved: bool | None
    steps: int
    invalid_actions: int
    usage: Usage
    failure: str | None
    transcript: Transcript | None

    def trajectory(self, environment: str) -> dict[str, Any]:
        assert self.transcript
        steps = [
            {"action": dict(action), **step._asdict(), "observation": step.observation.model_dump(mode="json")}
            for action, step in self.transcript.turns
        ]
        played = {"observation": self.transcript.start.model_dump(mode="json"), "steps": steps}
        outcome = {"score": self.score, "solved": self.solved, "invalid_actions": self.invalid_actions}
        return heading(environment) | self.job._asdict() | outcome | {"failure": self.failure} | played


def heading(environment: str) -> dict[str, Any]:
    """What stored results begin with. Scores compare only within one version."""
    return {"schema": SCHEMA, "environment": environment, "version": environment_kind(environment).version}


def play_all(
    arena: RolloutRunner, agents: Mapping[str, Agent], jobs: Sequence[RolloutJob], *, record: bool
) -> Iterator[Rollout]:
    """In the order of `jobs`. Only with `record` do they keep their transcripts."""
    size = 1 if any(isinstance(agent, ModelAgent) for agent in agents.values()) else _BATCH
    with arena.playing(partial(_play, agents, record), len(jobs) // size) as play:
        yield from play(batched(jobs, size))


def play_out(environment: Environment[Any, Any], agent: Agent, transcript: Transcript) -> None:
    while not transcript.done:
        action = agent.act(transcript)
        transcript.add(action, environment.step(action))


def _play(agents: Mapping[str, Agent], record: bool, environment: Environment[Any, Any], job: RolloutJob) -> Rollout:
    agent, failure = agents[job.agent], None
    transcript = Transcript(environment.reset(job.task_id), job.seed)
    try:
        play_out(environment, agent, transcript)
    except ModelError as error:
        if error.fatal:
            raise
        failure = error.cause
    end = transcript.turns[-1].step.info if transcript.done else {}
    return Rollout(
        job,
        end.get("score"),
        end.get("solved"),
        len(transcript.turns),
        sum(turn.step.info["invalid"] for turn in transcript.turns),
        agent.take_usage() if isinstance(agent, ModelAgent) else Usage(),
        failure,
        transcript if record else None,
    )
