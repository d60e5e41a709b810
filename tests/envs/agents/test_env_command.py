import json
from dataclasses import replace

import pytest

from reviewlab.cli.env import group
from reviewlab.evals.cases.files import write_cases
from reviewlab.runtime import progress
from tests.envs.review.review_scene import APPROVE, BUGGY, CLEAN, READ
from tests.runtime.workers.ray_cluster import ray_namespace, two_nodes  # noqa: F401
from tests.support.model_server import Answer, ModelServer
from tests.support.repo import run_reviewlab


@pytest.fixture
def env(tmp_path):
    write_cases(tmp_path / "pair.jsonl", [CLEAN, BUGGY])
    return lambda line: run_reviewlab("env", *line.split(), cwd=tmp_path)


def test_play_shows_each_step_and_its_reward(env):
    run = env("play --task easy_auth_001")
    assert (run.returncode, run.stderr) == (0, "")
    assert "  1  +0.150  inspect_diff" in run.stdout
    assert "Score 1.000, solved" in run.stdout


def test_eval_reports_the_named_tasks_beside_the_split_and_exports_each_step(env, tmp_path):
    run = env(
        "eval --agent oracle,always-approve --episodes 4 --format json --trajectories out/steps.jsonl --workers 1"
    )
    oracle, blind = json.loads(run.stdout)["agents"]
    assert (oracle["episodes"], oracle["mean_reward"], oracle["pairs_solved"]) == (4, 1, 1)
    assert (blind["mean_reward"], blind["solve_rate"], blind["pairs_solved"], blind["invalid_actions"]) == (
        0.525,
        0.5,
        0,
        0,
    )
    assert oracle["named_tasks"] == {"easy_auth_001": 1, "medium_null_001": 1, "hard_security_001": 1}
    episodes = list(map(json.loads, (tmp_path / "out/steps.jsonl").read_text().splitlines()))
    assert len(episodes) == 14
    assert all(
        sum(step["reward"] for step in episode["steps"]) == pytest.approx(episode["score"]) for episode in episodes
    )


def test_train_leaves_a_checkpoint_and_a_curve_for_eval(env, tmp_path):
    run = env("train --cases pair.jsonl --episodes 100 --checkpoint q.json --workers 1")
    assert "Trained for 100 episodes" in run.stdout
    assert (tmp_path / "q-curve.png").read_bytes().startswith(b"\x89PNG")
    run = env(run.stderr.rpartition("Measure it with: reviewlab env")[2])
    assert "q-learning         2" in run.stdout
    assert "already been trained" in env("train --cases pair.jsonl --episodes 100 --checkpoint q.json --resume").stderr


def test_a_new_training_keeps_a_longer_one_that_it_replaces(env, tmp_path):
    train = "train --cases pair.jsonl --checkpoint q.json --workers 1 --episodes"
    env(f"{train} 100")
    longer = (tmp_path / "q.json").read_bytes()
    assert "is kept as q.json.100.bak" in env(f"{train} 2").stderr
    assert (tmp_path / "q.json.100.bak").read_bytes() == longer
    assert json.loads((tmp_path / "q.json").read_text())["episodes"] == 2


@pytest.mark.parametrize("command", ["train --checkpoint q.json", "eval --task all"])
def test_a_slow_run_reports_its_progress(env, tmp_path, monkeypatch, caplog, capsys, command):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0)
    with caplog.at_level("INFO", "reviewlab.progress"):
        group.command.main(f"{command} --cases pair.jsonl --episodes 4 --workers 1".split(), standalone_mode=False)
    assert "4 of 4 episodes" in caplog.text + capsys.readouterr().err


def test_a_model_plays_in_workers_and_its_failures_are_reported(env, monkeypatch):
    def script(call):
        if "customer.email if customer" in call.prompt or "# Step 1" not in call.prompt:
            return [*READ, APPROVE][call.prompt.count("# Step")]
        return Answer("no", status=400)

    with ModelServer(script) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.environment["OPENAI_BASE_URL"])
        run = env("eval --cases pair.jsonl --task all --agent openai:scripted --workers 2")
    assert run.returncode == 3
    assert "Failed episodes" in run.stdout
    assert "100.0%" in run.stdout


@pytest.mark.parametrize("limit", ["--max-tokens 20000", "--max-cost 0.02 --config prices.toml"])
def test_a_limit_holds_for_the_whole_run(env, tmp_path, monkeypatch, limit):
    (tmp_path / "prices.toml").write_text("[models.openai]\ninput-price = 1\noutput-price = 1\n")
    with ModelServer(Answer(json.dumps(APPROVE), tokens=(500, 900))) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.environment["OPENAI_BASE_URL"])
        run = env(f"eval --cases pair.jsonl --episodes 30 --agent openai:one,openai:two --format json {limit}")
    one, two = json.loads(run.stdout)["agents"]
    assert run.returncode == 3
    assert 15_000 < 1400 * len(server.calls) <= 20_000
    assert one["episodes"] + two["episodes"] == len(server.calls)
    assert one["episodes"] - two["episodes"] in (0, 1)
    assert limit.split()[0] in next(iter(two["failures"]))


def test_episodes_that_were_paid_for_outlive_a_failure_that_ends_the_run(env, tmp_path, monkeypatch):
    with ModelServer([APPROVE, APPROVE, Answer("insufficient_quota", status=429)]) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.environment["OPENAI_BASE_URL"])
        run = env("eval --cases pair.jsonl --episodes 9 --agent openai:m --workers 1 --trajectories steps.jsonl")
    assert (run.returncode, "used up its quota" in run.stderr, "2 calls" in run.stdout) == (3, True, True)
    assert len((tmp_path / "steps.jsonl").read_text().splitlines()) == 2


def test_an_agent_in_a_file_plays_in_workers_and_its_prints_stay_out_of_the_results(env, tmp_path):
    (tmp_path / "verdicts.py").write_text("FINAL = {'action_type': 'approve'}")
    (tmp_path / "mine.py").write_text(
        "from reviewlab.envs.review import ReviewAction\n"
        "from verdicts import FINAL\n"
        "print('loading')\n"
        "def act(seen):\n"
        "    return FINAL if seen[1:] else ReviewAction(action_type='inspect_diff', path=seen[0].changed_files[0])\n"
    )
    run = env("eval --cases pair.jsonl --agent mine.py --workers 2 --format json")
    [scores] = json.loads(run.stdout)["agents"]
    assert (scores["agent"], scores["steps"], scores["solve_rate"], scores["invalid_actions"]) == ("mine.py", 4, 0.5, 0)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("play --task easy_auth_01", "Did you mean 'easy_auth_001'"),
        ("eval --agent heuristc", "Did you mean 'heuristic'"),
        ("eval --agent q-learning", "reviewlab env train"),
        ("eval --env debug --cases pair.jsonl", "--cases is for the review environment"),
        ("eval --max-cost nan", "--max-cost"),
        ("train --agent heuristic", "cannot be trained"),
        ("eval --agent openai:scripted --max-tokens 9000 --workers 2", "one at a time"),
    ],
)
def test_bad_usage_says_what_to_do(env, line, message):
    run = env(line)
    assert (run.returncode, run.stdout) == (2, "")
    assert message in run.stderr


@pytest.mark.heavy
def test_a_ray_cluster_learns_what_local_workers_do(ray_namespace, two_nodes, tmp_path):  # noqa: F811
    for name, flags in (("ray", ["--ray", two_nodes.address]), ("local", [])):
        train = ["-m", "reviewlab", "env", "train", "--episodes", 200, "--checkpoint", tmp_path / f"{name}.json"]
        run = ray_namespace.run(*train, *flags)
        assert run.returncode == 0, run.stderr
    assert (tmp_path / "ray.json").read_text() == (tmp_path / "local.json").read_text()


def test_tasks_with_no_labels_are_reported(env, tmp_path):
    unlabelled = replace(CLEAN, id="three", decision=None, twin=None, split="train")
    write_cases(tmp_path / "mixed.jsonl", [replace(BUGGY, split="test"), unlabelled])
    assert "includes 1 episode with no labels" in env("eval --cases mixed.jsonl --task all --workers 1").stdout
    assert "tasks, in train, has labels" in env("train --cases mixed.jsonl").stderr


@pytest.mark.parametrize(("twin", "message"), [(None, "one of: Test, Train"), (CLEAN.id, "Put both in one")])
def test_splits_that_would_leak_are_refused(env, tmp_path, twin, message):
    cases = [replace(BUGGY, twin=twin, split="Train"), replace(CLEAN, twin=None, split="Test")]
    write_cases(tmp_path / "odd.jsonl", cases)
    run = env("train --cases odd.jsonl")
    assert (run.returncode, message in run.stderr) == (2, True)
