"""Training in rounds: workers play a round by the same table, and then the table learns from all of it."""

from collections.abc import Iterator
from itertools import islice
from random import Random
from statistics import fmean
from typing import Any, NamedTuple

from reviewlab.core.errors import ReviewlabError
from reviewlab.envs.agents.agent import Transcript
from reviewlab.envs.agents.checkpoint import Checkpoint, CurvePoint
from reviewlab.envs.agents.qlearning import Learner, Transition
from reviewlab.envs.agents.registry import cast_of
from reviewlab.envs.agents.runner import RolloutRunner, batched
from reviewlab.envs.environment import Environment

ROUND = 50
_BATCH = 2
_FIRST_EXPLORATION, _LEAST_EXPLORATION = 0.5, 0.03
_HALF_LIFE = 300  # of exploration, in episodes


class _Job(NamedTuple):
    learner: Learner
    task_id: str
    seed: int


class _Lesson(NamedTuple):
    transitions: list[Transition]
    score: float
    solved: bool


def train(
    arena: RolloutRunner, checkpoint: Checkpoint, families: list[list[str]], episodes: int
) -> Iterator[CurvePoint]:
    """Brings `checkpoint` up to `episodes`, and yields after each round, when it may be saved or training stopped."""
    graded = [ids for ids in families if getattr(arena.tasks[ids[0]], "mode", "graded") == "graded"]
    if not graded:
        splits = " or ".join(sorted({arena.tasks[ids[0]].split for ids in families}))
        cause = f"none of the chosen tasks, in {splits}, has labels or a decision to learn from"
        raise ReviewlabError(cause, "Give labelled cases, or choose others with --split or --task.")
    macros = cast_of(arena.environment).macros
    schedule = islice(_schedule(graded, checkpoint.seed), checkpoint.episodes, None)
    with arena.playing(_practise, (episodes - checkpoint.episodes) // _BATCH) as play:
        while (left := episodes - checkpoint.episodes) > 0:
            exploration = max(_FIRST_EXPLORATION * 0.5 ** (checkpoint.episodes / _HALF_LIFE), _LEAST_EXPLORATION)
            learner = Learner(checkpoint.table, macros, exploration)
            jobs = [_Job(learner, *each) for each in islice(schedule, min(left, ROUND))]
            lessons = list(play(batched(jobs, _BATCH)))
            checkpoint.table.learn(each for lesson in lessons for each in lesson.transitions)
            point = CurvePoint(
                episodes=checkpoint.episodes + len(lessons),
                reward=fmean(lesson.score for lesson in lessons),
                solve_rate=fmean(lesson.solved for lesson in lessons),
                exploration=exploration,
            )
            checkpoint.curve.append(point)
            yield point


def _schedule(families: list[list[str]], seed: int) -> Iterator[tuple[str, int]]:
    """Every task in turn, shuffled for each pass. Twins share a seed, so the luck of which was drawn cancels out."""
    rng = Random(seed)
    while True:
        for ids in rng.sample(families, len(families)):
            shared = rng.getrandbits(32)
            yield from ((task_id, shared) for task_id in ids)


def _practise(environment: Environment[Any, Any], job: _Job) -> _Lesson:
    transcript = Transcript(environment.reset(job.task_id), job.seed)
    situation, transitions = job.learner.macros(transcript), []
    while not transcript.done:
        state, macro, reward = situation.state, job.learner.choose(situation, job.seed), 0.0
        while not transcript.done and situation.state == state and macro in situation.options:
            step = environment.step(situation.options[macro])
            transcript.add(situation.options[macro], step)
            reward += step.reward
            situation = situation if step.done else job.learner.macros(transcript)
        transitions.append(Transition(state, macro, reward, None if transcript.done else situation.state))
    info = transcript.turns[-1].step.info
    return _Lesson(transitions, info["score"], bool(info["solved"]))
