"""Rollouts: playing episodes in worker processes, and the record of each."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.usage import Usage
from reviewlab.envs.agents.agent import Agent, Transcript
from reviewlab.envs.agents.model import ModelAgent
from reviewlab.envs.environment import Environment, UngradedError
from reviewlab.envs.registry import load_environment, load_tasks
from reviewlab.envs.selection import TaskSet
from reviewlab.llm.failures import ModelError
from reviewlab.runtime.workers.pool import Died, core_count, open_pool

if TYPE_CHECKING:
    from reviewlab.evals.cases.fix_tests import FixTests
    from reviewlab.grading.judge import Judge

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")
_Play = Callable[[Environment[Any, Any], _Job], _Result]


@dataclass(frozen=True)
class RolloutRunner:
    """An environment's tasks and who plays them: local `workers` (by default one a core), or the cluster at `ray`."""

    environment: str
    tasks: TaskSet[Any]
    workers: int | None = None
    ray: str | None = None
    no_sandbox: bool = False
    judge: "Judge | None" = None

    @classmethod
    def of(
        cls,
        environment: str,
        file: Path | None = None,
        clones: Sequence[Path] = (),
        tests: "FixTests | None" = None,
        **options: Any,
    ) -> "RolloutRunner":
        return cls(environment, load_tasks(environment, file, clones, tests), **options)

    def open(self) -> Environment[Any, Any]:
        return load_environment(self.environment).make(self.tasks, no_sandbox=self.no_sandbox, judge=self.judge)

    def make_header(self) -> dict[str, Any]:
        """Returns the fields that stored results begin with. Scores compare only within one version and judge."""
        version = load_environment(self.environment).version
        judge = {"judge": self.judge.name} if self.judge else {}
        trees = {"repo": True} if self.tasks.has_trees else {}
        tests = {"tests": True} if self.tasks.has_tests else {}
        return {"schema": SCHEMA, "environment": self.environment, "version": version} | judge | trees | tests

    @staticmethod
    def group_twins(tasks: Iterable[Any]) -> list[list[str]]:
        """Groups task ids with twins together, so that any sample of whole groups is balanced."""
        groups: dict[str, list[str]] = {}
        for task in dict.fromkeys(tasks):
            groups.setdefault(getattr(task, "pair", None) or task.id, []).append(task.id)
        return list(groups.values())

    @contextmanager
    def open_workers(
        self, play: _Play[_Job, _Result], max_workers: int
    ) -> Iterator[Callable[[Iterable[Sequence[_Job]]], Iterator[_Result]]]:
        """Yields a function that maps batches of jobs to their results, in order whatever the workers.

        The tasks are sent once to each worker with `play`, so a cluster's nodes need no file but the clones.
        """
        workers = self.workers or (None if self.ray else max(min(core_count(), max_workers), 1))
        with open_pool(partial(_play_batch, self, play), workers=workers, ray=self.ray) as map_batches:
            yield lambda batches: chain.from_iterable(_restore_order(map_batches(enumerate(batches))))


def split_batches(jobs: Sequence[_Job], size: int) -> Iterator[Sequence[_Job]]:
    return (jobs[index : index + size] for index in range(0, len(jobs), size))


def _play_batch(
    runner: RolloutRunner, play: _Play[_Job, _Result], batch: tuple[int, Sequence[_Job]]
) -> tuple[int, list[_Result]]:
    number, jobs = batch
    environment = runner.open()
    try:
        return number, [play(environment, job) for job in jobs]
    finally:
        environment.close()


def _restore_order(results: Iterable[tuple[int, list[_Result]] | Died[Any]]) -> Iterator[list[_Result]]:
    pending: dict[int, list[_Result]] = {}
    next_number = 0
    for result in results:
        if isinstance(result, Died):
            raise ReviewlabError("a worker died twice on the same episodes", "Try fewer --workers, to save memory.")
        pending[result[0]] = result[1]
        while next_number in pending:
            yield pending.pop(next_number)
            next_number += 1


SCHEMA = 1
_BATCH = 4


class RolloutJob(NamedTuple):
    """One episode to play."""

    agent: str
    task_id: str
    seed: int


@dataclass(frozen=True)
class Rollout:
    """A played episode. `score` and `solved` are None after a `failure`, and `solved` also with no right answer.

    `patch` is what the agent left in a repository task, even after a failure.
    """

    job: RolloutJob
    score: float | None
    solved: bool | None
    steps: int
    invalid_actions: int
    usage: Usage
    failure: str | None
    transcript: Transcript | None
    judge_usage: Usage
    patch: str | None = None

    def to_trajectory(self, runner: RolloutRunner) -> dict[str, Any]:
        assert self.transcript
        steps = [
            {"action": dict(action), **step._asdict(), "observation": step.observation.model_dump(mode="json")}
            for action, step in self.transcript.turns
        ]
        played = {"observation": self.transcript.start.model_dump(mode="json"), "steps": steps}
        outcome = {"score": self.score, "solved": self.solved, "invalid_actions": self.invalid_actions}
        patch = {} if self.patch is None else {"patch": self.patch}
        return runner.make_header() | self.job._asdict() | outcome | {"failure": self.failure} | patch | played


def run_rollouts(
    runner: RolloutRunner, agents: Mapping[str, Agent], jobs: Sequence[RolloutJob], *, record: bool
) -> Iterator[Rollout]:
    """Plays `jobs` and yields their rollouts in order. Only with `record` do they keep their transcripts."""
    is_slow = runner.tasks.has_repository_tasks or any(isinstance(agent, ModelAgent) for agent in agents.values())
    size = 1 if is_slow else _BATCH
    with runner.open_workers(partial(_play, agents, record), len(jobs) // size) as play:
        yield from play(split_batches(jobs, size))


def run_episode(environment: Environment[Any, Any], agent: Agent, transcript: Transcript) -> None:
    while not transcript.done:
        action = agent.act(transcript)
        transcript.add(action, environment.step(action))


def _play(agents: Mapping[str, Agent], record: bool, environment: Environment[Any, Any], job: RolloutJob) -> Rollout:
    agent, failure = agents[job.agent], None
    transcript = Transcript(environment.reset(job.task_id), job.seed)
    try:
        run_episode(environment, agent, transcript)
    except ModelError as error:
        if error.fatal:
            raise
        failure = error.cause
    except UngradedError as error:
        failure = str(error.__cause__)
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
        environment.judge_usage,
        environment.state().diff if getattr(transcript.start, "kind", None) == "repository" else None,
    )
