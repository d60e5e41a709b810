"""Measuring agents on the same episodes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from reviewlab.core.errors import ReviewlabError
from reviewlab.envs.agents.agent import Agent
from reviewlab.envs.agents.rollouts import Rollout, RolloutJob, heading, play_all
from reviewlab.envs.agents.runner import RolloutRunner
from reviewlab.envs.agents.scores import AgentScores
from reviewlab.runtime.jsonl import write_objects
from reviewlab.runtime.outputs import check_output


class Evaluation:
    """Each agent plays every task of `families` once, or `episodes` of them in turn.

    Tasks that are `named` and not among those are played once too, and count in no mean.
    """

    def __init__(
        self,
        arena: RolloutRunner,
        agents: Mapping[str, Agent],
        families: Sequence[Sequence[str]],
        *,
        episodes: int | None = None,
        seed: int = 0,
        named: Sequence[str] = (),
    ) -> None:
        self._arena, self._agents = arena, agents
        ids = [each for family in families for each in family][:episodes]
        played, named = set(ids), [each for each in named if each in arena.tasks]
        # Agents take each task in turn, so that a run which stops early has given them the same ones.
        tasks = enumerate(islice(cycle(ids), episodes or len(ids)))
        counted = [RolloutJob(name, each, seed + at) for at, each in tasks for name in agents]
        self._counted = len(counted)
        self.jobs = counted + [RolloutJob(name, each, seed) for name in agents for each in named if each not in played]
        reached = [[each for each in family if each in played] for family in families]
        self.scores = {name: AgentScores(name, reached, named) for name in agents}
        self.stopped_by: KeyboardInterrupt | ReviewlabError | None = None

    def run(
        self, watch: Callable[[Rollout], None] | None = None, trajectories: Path | None = None, *, record: bool = False
    ) -> None:
        """After Ctrl-C or an error it keeps and writes the episodes that it has: they may have been paid for."""
        episodes = self._episodes(watch, record or trajectories is not None)
        if trajectories:
            check_output(trajectories, "env play")
            write_objects(trajectories, (each.trajectory(self._arena.environment) for each in episodes))
        for _ in episodes:
            pass

    def to_dict(self) -> dict[str, Any]:
        agents = [each.to_dict() for each in self.scores.values()]
        return heading(self._arena.environment) | {"interrupted": self.stopped_by is not None, "agents": agents}

    def _episodes(self, watch: Callable[[Rollout], None] | None, record: bool) -> Iterator[Rollout]:
        played = 0
        try:
            for played, episode in enumerate(play_all(self._arena, self._agents, self.jobs, record=record), 1):
                self.scores[episode.job.agent].add(episode, counts=played <= self._counted)
                if watch:
                    watch(episode)
                yield episode
        except (KeyboardInterrupt, ReviewlabError) as error:
            if not played:
                raise
            self.stopped_by = error
