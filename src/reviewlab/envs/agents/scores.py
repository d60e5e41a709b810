"""What episodes add up to. Reward alone can flatter, so solve rate and invalid actions always stand beside it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from math import prod, sqrt
from statistics import fmean, stdev
from typing import Any

from reviewlab.core.usage import Usage
from reviewlab.envs.agents.rollouts import Rollout


@dataclass
class EpisodeTotals:
    """`scored` episodes ran to their end, and `graded` ones also had a right answer. A rate of none is None."""

    scored: int = 0
    graded: int = 0
    solved: int = 0
    reward: float = 0.0
    steps: int = 0
    invalid_actions: int = 0

    def add(self, episode: Rollout) -> None:
        self.scored += episode.score is not None
        self.graded += episode.solved is not None
        self.solved += bool(episode.solved)
        self.reward += episode.score or 0.0
        self.steps += episode.steps
        self.invalid_actions += episode.invalid_actions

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
    """One agent's. `families` has the ids that count, with twins together. `named` tasks are shown in any case."""

    agent: str
    families: Sequence[Sequence[str]]
    named: Sequence[str] = ()
    total: EpisodeTotals = field(default_factory=EpisodeTotals)
    by_task: dict[str, EpisodeTotals] = field(default_factory=dict)
    failures: Counter[str] = field(default_factory=Counter)
    usage: Usage = field(default_factory=Usage)

    def add(self, episode: Rollout, *, counts: bool) -> None:
        self.by_task.setdefault(episode.job.task_id, EpisodeTotals()).add(episode)
        if counts:
            self.total.add(episode)
        if episode.failure:
            self.failures[episode.failure] += 1
        self.usage += episode.usage

    @property
    def pairs_solved(self) -> float | None:
        """The share of pairs in which both twins were solved."""
        rates = [[self._tally(each).solve_rate for each in ids] for ids in self.families if len(ids) > 1]
        whole = [prod(rate or 0.0 for rate in pair) for pair in rates if None not in pair]
        return fmean(whole) if whole else None

    @property
    def standard_error(self) -> float | None:
        """Of the mean reward. Twins are not independent, so a pair is one sample."""
        rewards = ([x for each in ids if (x := self._tally(each).mean_reward) is not None] for ids in self.families)
        means = [fmean(each) for each in rewards if each]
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
            "named_tasks": {each: self._tally(each).mean_reward for each in self.named},
            "tasks": [{"task_id": each} | tally.to_dict() for each, tally in self.by_task.items()],
        }

    def _tally(self, task_id: str) -> EpisodeTotals:
        return self.by_task.get(task_id) or EpisodeTotals()
