"""Measuring agents on the same episodes."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import cycle, islice
from math import prod, sqrt
from operator import attrgetter
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.usage import Usage
from reviewlab.envs.agents.agent import Agent, can_play, refuse_kind
from reviewlab.envs.agents.rollouts import Rollout, RolloutJob, RolloutRunner, run_rollouts
from reviewlab.runtime.jsonl import write_objects
from reviewlab.runtime.outputs import check_output


@dataclass
class EpisodeTotals:
    """Sums over episodes. `scored` ones ran to their end, and `graded` ones also had a right answer."""

    scored: int = 0
    graded: int = 0
    solved: int = 0
    reward: float = 0.0
    steps: int = 0
    invalid_actions: int = 0

    def add(self, rollout: Rollout) -> None:
        self.scored += rollout.score is not None
        self.graded += rollout.solved is not None
        self.solved += bool(rollout.solved)
        self.reward += rollout.score or 0.0
        self.steps += rollout.steps
        self.invalid_actions += rollout.invalid_actions

    @property
    def mean_reward(self) -> float | None:
        return round(self.reward / self.scored, 6) if self.scored else None

    @property
    def solve_rate(self) -> float | None:
        return self.solved / self.graded if self.graded else None

    def to_dict(self) -> dict[str, Any]:
        return {
            "episodes": self.scored,
            "mean_reward": self.mean_reward,
            "solve_rate": self.solve_rate,
            "invalid_actions": self.invalid_actions,
            "steps": self.steps,
        }


@dataclass
class AgentScores:
    """One agent's scores. `groups` has the ids that count, with twins together. `named` tasks are always shown."""

    agent: str
    groups: Sequence[Sequence[str]]
    named: Sequence[str] = ()
    total: EpisodeTotals = field(default_factory=EpisodeTotals)
    by_task: dict[str, EpisodeTotals] = field(default_factory=dict)
    failures: Counter[str] = field(default_factory=Counter)
    usage: Usage = field(default_factory=Usage)

    def add(self, rollout: Rollout, *, counts: bool) -> None:
        self.by_task.setdefault(rollout.job.task_id, EpisodeTotals()).add(rollout)
        if counts:
            self.total.add(rollout)
        if rollout.failure:
            self.failures[rollout.failure] += 1
        self.usage += rollout.usage

    @property
    def pairs_solved(self) -> float | None:
        """The share of pairs in which both twins were solved."""
        rates = [[self._get_totals(task_id).solve_rate for task_id in ids] for ids in self.groups if len(ids) > 1]
        whole = [prod(rate or 0.0 for rate in pair) for pair in rates if None not in pair]
        return fmean(whole) if whole else None

    @property
    def standard_error(self) -> float | None:
        """The standard error of the mean reward. Twins are not independent, so a pair is one sample."""
        rewards = ([self._get_totals(task_id).mean_reward for task_id in ids] for ids in self.groups)
        known = ([reward for reward in group if reward is not None] for group in rewards)
        means = [fmean(group) for group in known if group]
        return stdev(means) / sqrt(len(means)) if len(means) > 1 else None

    def to_dict(self) -> dict[str, Any]:
        return {
            "agent": self.agent,
            **self.total.to_dict(),
            "standard_error": self.standard_error,
            "pairs_solved": self.pairs_solved,
            "failed": self.failures.total(),
            "failures": dict(self.failures),
            "usage": asdict(self.usage),
            "named_tasks": {task_id: self._get_totals(task_id).mean_reward for task_id in self.named},
            "tasks": [{"task_id": task_id} | totals.to_dict() for task_id, totals in self.by_task.items()],
        }

    def _get_totals(self, task_id: str) -> EpisodeTotals:
        return self.by_task.get(task_id) or EpisodeTotals()


class Evaluation:
    """A run of several agents on the same episodes.

    Each plays every task of `groups` that is of its kind once, or `episodes` of them in turn. Any other task in `named`
    is played once too, and counts in no mean.
    """

    def __init__(
        self,
        runner: RolloutRunner,
        agents: Mapping[str, Agent],
        groups: Sequence[Sequence[str]],
        *,
        episodes: int | None = None,
        seed: int = 0,
        named: Sequence[str] = (),
    ) -> None:
        self._runner, self._agents = runner, agents
        named = [task_id for task_id in named if task_id in runner.tasks]
        self.scores: dict[str, AgentScores] = {}
        counted: list[RolloutJob] = []
        uncounted: list[RolloutJob] = []
        for name, agent in agents.items():
            ids = [task_id for group in groups for task_id in group if can_play(agent, runner.tasks[task_id])]
            if not (played := set(ids[:episodes])):
                raise refuse_kind(name, runner.tasks[groups[0][0]].kind)
            tasks = enumerate(islice(cycle(ids), episodes or len(ids)))
            counted += (RolloutJob(name, task_id, seed + index) for index, task_id in tasks)
            uncounted += (RolloutJob(name, task_id, seed) for task_id in named if task_id not in played)
            reached = [[task_id for task_id in group if task_id in played] for group in groups]
            self.scores[name] = AgentScores(name, reached, named)
        self._counted = len(counted)
        # Agents take each task in turn, so that a run which stops early has given them the same ones.
        self.jobs = sorted(counted, key=attrgetter("seed")) + uncounted
        self._predictions: list[dict[str, str]] = []
        self.judge_usage = Usage()
        self.stopped_by: KeyboardInterrupt | ReviewlabError | None = None

    def run(
        self,
        watch: Callable[[Rollout], None] | None = None,
        trajectories: Path | None = None,
        predictions: Path | None = None,
        *,
        record: bool = False,
    ) -> None:
        """Plays the episodes. After Ctrl-C or an error it keeps those that finished, which may have cost money."""
        if predictions:
            self._check_predictions(predictions, trajectories)
        episodes = self._play(watch, record or trajectories is not None)
        if trajectories:
            check_output(trajectories, "env play")
            write_objects(trajectories, (rollout.to_trajectory(self._runner) for rollout in episodes))
        for _ in episodes:
            pass
        if predictions:
            write_objects(predictions, self._predictions)

    def to_dict(self) -> dict[str, Any]:
        agents = [score.to_dict() for score in self.scores.values()]
        judged = {"judge_usage": asdict(self.judge_usage)} if self._runner.judge else {}
        return self._runner.make_header() | judged | {"interrupted": self.stopped_by is not None, "agents": agents}

    def _check_predictions(self, path: Path, trajectories: Path | None) -> None:
        tasks = self._runner.tasks
        ids = [
            job.task_id for job in self.jobs if tasks.has_repository_tasks and tasks[job.task_id].kind == "repository"
        ]
        if not ids:
            raise ReviewlabError("--predictions is for repository tasks, and none would be played", "Leave it out.")
        if len(set(ids)) < len(ids):
            cause = "a file of predictions holds one patch for each task"
            raise ReviewlabError(cause, "Give one --agent, and no more --episodes than tasks.")
        if trajectories and trajectories.resolve() == path.resolve():
            raise ReviewlabError(f"{path} is named twice, and would be overwritten", "Name another file.")
        check_output(path, "env eval --predictions")

    def _play(self, watch: Callable[[Rollout], None] | None, record: bool) -> Iterator[Rollout]:
        played = 0
        try:
            for played, rollout in enumerate(run_rollouts(self._runner, self._agents, self.jobs, record=record), 1):
                self.scores[rollout.job.agent].add(rollout, counts=played <= self._counted)
                self.judge_usage += rollout.judge_usage
                if rollout.patch is not None:
                    names = {"instance_id": rollout.job.task_id, "model_name_or_path": rollout.job.agent}
                    self._predictions.append(names | {"model_patch": rollout.patch})
                if watch:
                    watch(rollout)
                yield rollout
        except (KeyboardInterrupt, ReviewlabError) as error:
            if not played:
                raise
            self.stopped_by = error
