"""What every environment in the registry promises."""

import subprocess
import sys
from dataclasses import replace

import pytest

from reviewlab.envs.agents.agent import Transcript
from reviewlab.envs.agents.registry import make_agent
from reviewlab.envs.agents.rollouts import run_episode
from reviewlab.envs.debug import DebugEnvironment
from reviewlab.envs.environment import NoEpisodeError
from reviewlab.envs.registry import ENVIRONMENTS, load_environment
from reviewlab.envs.selection import UnknownTaskError
from tests.support.repository_tasks import SPECIAL_CASE, make_task

BAD_ACTIONS = [{}, {"action_type": "dance"}, {"action_type": None}, {"action_type": "submit", 1: 2}, "approve", None]
ANSWERS = {
    "review": lambda task: [label.text for label in task.case.labels] + [task.twin.id],
    "debug": lambda task: [task.task.solution, *getattr(task.task, "hidden_tests", ())],
}


@pytest.fixture(params=[*ENVIRONMENTS, pytest.param("repository", marks=pytest.mark.heavy)])
def environment(request, tmp_path):
    if request.param == "repository":
        task = make_task(tmp_path)
        return DebugEnvironment(replace(task, id=f"shop-{number}") for number in range(3))
    kind = load_environment(request.param)
    return kind.make(kind.load_tasks(None))


@pytest.fixture
def kind(environment):
    return type(environment)


class Fumbler:
    """Stands in for the heuristic, which plays no repository task. It takes each action, and fixes nothing."""

    def act(self, transcript):
        fields = {"view": {}, "search": {"text": "total"}, "run": {"command": "pwd"}, "analyze": {}, "test": {}}
        fields |= {"edit": SPECIAL_CASE, "fix": {}, "submit": {}}
        name = list(fields)[len(transcript.turns)]
        return {"action_type": name, **fields[name]}


def choose_agent(environment, name):
    if name == "heuristic" and environment.tasks.has_repository_tasks:
        return Fumbler()
    return make_agent(name, environment.name, tasks=environment.tasks)


def played(environment, agent, **choice):
    transcript = Transcript(environment.reset(**choice))
    run_episode(environment, choose_agent(environment, agent), transcript)
    return transcript


def test_the_same_seed_gives_the_same_episode_whatever_came_before(kind, environment):
    played(environment, "oracle", seed=1)
    assert played(environment, "heuristic", seed=7) == played(kind.make(environment.tasks), "heuristic", seed=7)
    assert len({environment.reset(seed=seed).task_id for seed in range(5)}) > 1


@pytest.mark.parametrize("agent", ["oracle", "heuristic"])
def test_rewards_add_up_to_the_score_which_only_the_last_step_tells(kind, environment, agent):
    for index in range(3):
        *earlier, last = steps = [turn.step for turn in played(environment, agent, split="test", index=index).turns]
        assert all(step.info == {"invalid": False} and not step.done for step in earlier)
        assert sum(step.reward for step in steps) == pytest.approx(last.info["score"])
        assert environment.state().total_reward == last.info["score"]
        assert kind.score_range[0] <= last.info["score"] <= kind.score_range[1]
        best = 1 if environment.tasks.has_repository_tasks else kind.score_range[1]
        assert agent != "oracle" or (last.info["score"], last.info["solved"]) == (best, True)


def test_the_models_are_those_of_the_registry_and_survive_json(kind, environment):
    transcript = played(environment, "oracle", seed=0)
    for model, value in ((kind.observation_model, transcript.observation), (kind.state_model, environment.state())):
        assert model.model_validate_json(value.model_dump_json()) == value
    assert all(kind.action_model.model_validate(turn.action) for turn in transcript.turns)


def test_a_bad_action_gets_an_error_and_the_episode_goes_on(kind, environment):
    transcript = Transcript(environment.reset(seed=0))
    for action in BAD_ACTIONS:
        observation, reward, done, info = environment.step(action)
        assert observation.error
        assert (reward, done, info) == (0, False, {"invalid": True})
    run_episode(environment, choose_agent(environment, "oracle"), transcript)
    assert transcript.turns[-1].step.info["solved"]


def test_bad_actions_cannot_go_on_for_ever(environment):
    steps_left = environment.reset(seed=0).steps_left
    *_, last = (environment.step({}) for _ in range(steps_left))
    assert (last.done, last.info["truncated"], last.info["solved"]) == (True, True, False)


def test_a_step_outside_an_episode_fails_loudly(environment):
    with pytest.raises(NoEpisodeError, match="reset"):
        environment.step({})
    played(environment, "oracle", seed=0)
    with pytest.raises(NoEpisodeError, match="reset"):
        environment.step({})


@pytest.mark.parametrize("choice", [{"task_id": "nope"}, {"split": "nope"}, {"index": -1}, {"seed": "1"}])
def test_a_refused_reset_leaves_the_episode_as_it_was(environment, choice):
    task_id = environment.reset(seed=0).task_id
    with pytest.raises(UnknownTaskError):
        environment.reset(**choice)
    assert environment.state().task_id == task_id


def test_nothing_that_is_shown_at_the_start_holds_the_answer(kind, environment):
    for task in environment.tasks.in_split("test")[:6]:
        shown = repr([environment.reset(task.id), environment.state(), environment.tasks.facts("test")[0].label])
        assert not any(repr(answer)[1:-1] in shown for answer in ANSWERS[kind.name](task))


def test_no_environment_imports_a_framework():
    program = """
import sys
from reviewlab.envs.registry import ENVIRONMENTS, load_environment
kinds = list(map(load_environment, ENVIRONMENTS))
print(sorted({"openenv", "gymnasium", "trl", "fastapi"} & sys.modules.keys()))
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "[]\n"
