"""Training in rounds: workers play a round with a fixed Q-table, and then the table learns from all of it."""

from collections.abc import Iterator
from itertools import islice
from random import Random
from statistics import fmean
from typing import Any, NamedTuple

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count
from reviewlab.core.usage import Usage
from reviewlab.envs.agents.agent import Transcript
from reviewlab.envs.agents.checkpoint import Checkpoint, CurvePoint
from reviewlab.envs.agents.qlearning import QLearningAgent, Transition
from reviewlab.envs.agents.registry import LEARNER, load_builtin_agents
from reviewlab.envs.agents.rollouts import RolloutRunner, split_batches
from reviewlab.envs.environment import Environment
from reviewlab.runtime.progress import log

ROUND_EPISODES = 50
_BATCH = 2
_FIRST_EXPLORATION, _MIN_EXPLORATION = 0.5, 0.03
_HALF_LIFE = 300  # of exploration, in episodes


class _Experience(NamedTuple):
    transitions: list[Transition]
    score: float
    solved: bool
    judge_usage: Usage


def train(
    runner: RolloutRunner, checkpoint: Checkpoint, groups: list[list[str]], episodes: int
) -> Iterator[CurvePoint]:
    """Trains `checkpoint` up to `episodes`. It yields after each round, when it is safe to save or stop.

    A failed call of the judge stops it, and nothing is learned from that round.
    """
    builtin = load_builtin_agents(runner.environment)
    kinds = {ids[0]: runner.tasks[ids[0]].kind for ids in groups} if builtin.macro_kind else {}
    if others := [kind for kind in kinds.values() if kind != builtin.macro_kind]:
        if len(others) == len(kinds):
            raise ReviewlabError(
                f"{LEARNER} plays no {others[0]} task", "A language model is trained on them with TRL."
            )
        log(f"{LEARNER} leaves out {count(len(others), f'{others[0]} task')}.")
        groups = [ids for ids in groups if kinds[ids[0]] == builtin.macro_kind]
    graded = [ids for ids in groups if getattr(runner.tasks[ids[0]], "mode", "graded") == "graded"]
    if not graded:
        splits = " or ".join(sorted({runner.tasks[ids[0]].split for ids in groups}))
        cause = f"none of the chosen tasks, in {splits}, has labels or a decision to learn from"
        raise ReviewlabError(cause, "Give labelled cases, or choose others with --split or --task.")
    schedule = islice(_schedule_tasks(graded, checkpoint.seed), checkpoint.episodes, None)
    with runner.open_workers(_collect_experience, (episodes - checkpoint.episodes) // _BATCH) as play:
        while (left := episodes - checkpoint.episodes) > 0:
            exploration = max(_FIRST_EXPLORATION * 0.5 ** (checkpoint.episodes / _HALF_LIFE), _MIN_EXPLORATION)
            learner = QLearningAgent(checkpoint.table, builtin.macros, exploration)
            jobs = [(learner, task_id, seed) for task_id, seed in islice(schedule, min(left, ROUND_EPISODES))]
            experiences = list(play(split_batches(jobs, _BATCH)))
            checkpoint.table.learn(transition for experience in experiences for transition in experience.transitions)
            checkpoint.judge_usage = sum((experience.judge_usage for experience in experiences), checkpoint.judge_usage)
            point = CurvePoint(
                episodes=checkpoint.episodes + len(experiences),
                reward=fmean(experience.score for experience in experiences),
                solve_rate=fmean(experience.solved for experience in experiences),
                exploration=exploration,
            )
            checkpoint.curve.append(point)
            yield point


def _schedule_tasks(groups: list[list[str]], seed: int) -> Iterator[tuple[str, int]]:
    """Yields each task with a seed, reshuffled on each pass. Twins share a seed, so that luck cancels out."""
    rng = Random(seed)
    while True:
        for ids in rng.sample(groups, len(groups)):
            shared = rng.getrandbits(32)
            yield from ((task_id, shared) for task_id in ids)


def _collect_experience(environment: Environment[Any, Any], job: tuple[QLearningAgent, str, int]) -> _Experience:
    learner, task_id, seed = job
    transcript = Transcript(environment.reset(task_id), seed)
    situation, transitions = learner.macros(transcript), []
    while not transcript.done:
        state, macro, reward = situation.state, learner.choose(situation, seed), 0.0
        while not transcript.done and situation.state == state and macro in situation.options:
            step = environment.step(situation.options[macro])
            transcript.add(situation.options[macro], step)
            reward += step.reward
            situation = situation if step.done else learner.macros(transcript)
        transitions.append(Transition(state, macro, reward, None if transcript.done else situation.state))
    info = transcript.turns[-1].step.info
    return _Experience(transitions, info["score"], bool(info["solved"]), environment.judge_usage)
