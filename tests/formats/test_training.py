"""Checkpoints and trajectories that users keep from one release to the next."""

import json
from pathlib import Path

import pytest

from reviewlab.core.errors import ReviewlabError
from reviewlab.envs.agents.checkpoint import open_checkpoint, read_checkpoint, read_checkpoint_for
from reviewlab.envs.agents.evaluation import Evaluation
from reviewlab.envs.agents.qlearning import QLearningAgent
from reviewlab.envs.agents.registry import load_builtin_agents
from reviewlab.envs.agents.rollouts import RolloutRunner

FORMATS = Path(__file__).parents[1] / "data/formats"
CHECKPOINT = FORMATS / "checkpoint-v1/review.json"


def fields(value, above=""):
    if isinstance(value, list):
        return {name for each in value for name in fields(each, above)}
    items = value.items() if isinstance(value, dict) else ()
    return {above} | {name for key, each in items for name in fields(each, f"{above}.{key}")}


@pytest.fixture
def played(tmp_path):
    """The trajectory of the sample's table, on the task that it was trained on."""
    learner = QLearningAgent(read_checkpoint(CHECKPOINT).table, load_builtin_agents("review").macros)
    evaluation = Evaluation(RolloutRunner.of("review", workers=1), {"q-learning": learner}, [["easy_auth_001"]])
    evaluation.run(trajectories=tmp_path / "steps.jsonl")
    return json.loads((tmp_path / "steps.jsonl").read_text())


def test_a_checkpoint_of_version_1_opens():
    checkpoint = read_checkpoint(CHECKPOINT)
    assert (checkpoint.environment, checkpoint.version, checkpoint.episodes) == ("review", "1.1.0", 100)
    cell = checkpoint.table.rows[("diffs unread",)]["reject"]
    assert (cell.visits, cell.value) == (14, pytest.approx(0.15))


def test_it_plays_under_later_rewards_but_trains_no_further(tmp_path):
    assert read_checkpoint_for("review", CHECKPOINT).episodes == 100
    (copy := tmp_path / "q.json").write_bytes(CHECKPOINT.read_bytes())
    with pytest.raises(ReviewlabError, match=r"version 1\.1\.0 of the rewards"):
        open_checkpoint("review", copy, 0, resume=True)


def test_its_states_and_macros_still_mean_what_they_did(played):
    actions = [step["action"]["action_type"] for step in played["steps"]]
    assert actions == ["inspect_diff", "inspect_file", "comment", "reject"]


def test_a_later_checkpoint_is_refused(tmp_path):
    (later := tmp_path / "later.json").write_text(json.dumps({"schema": 2, "weights": []}))
    with pytest.raises(ReviewlabError, match=r"format 2.*Upgrade reviewlab"):
        read_checkpoint(later)


def test_a_trajectory_still_has_every_field_of_version_1(played):
    """Only users' own programs read them."""
    sample = json.loads((FORMATS / "trajectories-v1/review.jsonl").read_text())
    assert (sample["schema"], sample["task_id"], sample["score"]) == (played["schema"], "easy_auth_001", 1)
    assert fields(sample) - fields(played) == set()
