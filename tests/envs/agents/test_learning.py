from statistics import fmean

import pytest

from reviewlab.core.errors import ReviewlabError
from reviewlab.envs.agents.agent import can_play
from reviewlab.envs.agents.checkpoint import open_checkpoint, read_checkpoint, read_checkpoint_for
from reviewlab.envs.agents.evaluation import Evaluation
from reviewlab.envs.agents.qlearning import QTable, Transition
from reviewlab.envs.agents.registry import load_builtin_agents, make_agent
from reviewlab.envs.agents.rollouts import RolloutRunner
from reviewlab.envs.agents.training import train
from reviewlab.envs.review import ReviewTasks

CLEAR_MARGIN = 0.08


def trained(runner, path, episodes, seed=0, resume=False, groups=None):
    checkpoint = open_checkpoint(runner.environment, path, seed, resume=resume)
    for _ in train(runner, checkpoint, runner.group_twins(runner.tasks.in_split("train"))[:groups], episodes):
        checkpoint.save(path)
    return checkpoint


def rewards_on_test(runner, agents):
    evaluation = Evaluation(runner, agents, runner.group_twins(runner.tasks.in_split("test")))
    evaluation.run()
    return {name: scores.total.mean_reward for name, scores in evaluation.scores.items()}


def test_a_later_reward_outweighs_a_smaller_one_now():
    table, start, middle = QTable(), ("start",), ("middle",)
    table.learn([Transition(start, "stop", 0.3, None), Transition(start, "go", -0.1, middle)])
    assert table.choose_best(start, ["go", "stop"]) == "stop"
    table.learn([Transition(middle, "stop", 1.0, None), Transition(middle, "stop", 0.0, None)])
    assert table.choose_best(start, ["go", "stop"]) == "go"
    assert table.rows[start]["go"].value == pytest.approx(0.4, abs=1e-3)


def test_an_unseen_state_goes_by_the_one_most_like_it():
    table = QTable()
    for state, good, bad in ((("a", "x"), "left", "right"), (("b", "y"), "right", "left")):
        table.learn([Transition(state, good, 1, None), Transition(state, bad, 0, None)])
    assert table.choose_best(("a", "y"), ["right", "left"]) == "left"
    assert table.choose_best(("a", "y"), ["up"]) is None


def test_neither_the_workers_nor_a_pause_changes_what_is_learned(tmp_path):
    alone, shared = tmp_path / "alone.json", tmp_path / "shared.json"
    trained(RolloutRunner.of("review", workers=1), alone, 50, groups=3)
    resumed = trained(RolloutRunner.of("review", workers=1), alone, 100, resume=True, groups=3)
    trained(RolloutRunner.of("review", workers=2), shared, 100, groups=3)
    assert alone.read_text() == shared.read_text()
    assert read_checkpoint(alone) == resumed
    assert trained(RolloutRunner.of("review", workers=1), shared, 100, seed=1, groups=3).table != resumed.table


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": "1.', '"version": "0.', "Train it again"),
        ('"environment": "review"', '"environment": "debug"', "--env debug"),
        ('"visits": ', '"visits": -', "not a checkpoint"),
        ("{", "", "not a checkpoint"),
    ],
)
def test_a_checkpoint_that_does_not_fit_is_refused(tmp_path, old, new, message):
    trained(RolloutRunner.of("review", workers=1), path := tmp_path / "table.json", 2)
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(ReviewlabError, match=message):
        read_checkpoint_for("review", path)


def test_training_replaces_no_file_but_a_checkpoint(tmp_path):
    (path := tmp_path / "package.json").write_text("{}")
    with pytest.raises(ReviewlabError, match="would replace it"):
        trained(RolloutRunner.of("review"), path, 2)


def test_the_heuristic_beats_every_blind_policy():
    runner, builtin = RolloutRunner.of("review", workers=1), load_builtin_agents("review")
    rewards = rewards_on_test(runner, {"heuristic": builtin.heuristic, **builtin.blind})
    assert rewards["heuristic"] >= max(rewards[name] for name in builtin.blind) + CLEAR_MARGIN


def test_the_learner_finds_out_that_a_finding_is_worth_a_comment_and_a_rejection(tmp_path):
    task = ReviewTasks.bundled()["easy_auth_001"]
    runner = RolloutRunner("review", ReviewTasks([task.case, task.twin]), workers=1)
    trained(runner, path := tmp_path / "table.json", 600)
    evaluation = Evaluation(runner, {"q": make_agent("q-learning", checkpoint=path)}, runner.group_twins(runner.tasks))
    evaluation.run()
    assert evaluation.scores["q"].pairs_solved == 1


@pytest.mark.heavy
@pytest.mark.parametrize("environment", ["review", "debug"])
def test_the_learner_matches_the_heuristic_over_five_seeds(tmp_path, environment):
    runner, builtin, learners = RolloutRunner.of(environment), load_builtin_agents(environment), {}
    for seed in range(5):
        trained(runner, path := tmp_path / f"{seed}.json", 1500, seed)
        learners[f"seed {seed}"] = make_agent("q-learning", environment, checkpoint=path)
    blind = {name: agent for name, agent in builtin.blind.items() if can_play(agent, runner.tasks.choose())}
    rewards = rewards_on_test(runner, {"heuristic": builtin.heuristic, **learners, **blind})
    print(rewards)
    assert fmean(rewards[name] for name in learners) >= rewards["heuristic"] - 1e-9
    worst = min(rewards[name] for name in ["heuristic", *learners])
    assert worst >= max(rewards[name] for name in blind) + CLEAR_MARGIN
