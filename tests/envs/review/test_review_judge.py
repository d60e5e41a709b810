import json
import subprocess
import sys
from dataclasses import replace

import pytest
from click.testing import CliRunner

from reviewlab.cli.env.group import command
from reviewlab.core.errors import ReviewlabError
from reviewlab.envs.agents.checkpoint import read_checkpoint
from reviewlab.envs.environment import NoEpisodeError
from reviewlab.envs.review import ReviewEnvironment
from reviewlab.evals.cases.bundled import load_bundled_cases
from reviewlab.evals.cases.files import write_cases
from reviewlab.llm.failures import ModelError
from reviewlab.server.options import ServerOptions
from tests.envs.review.review_scene import BUGGY, CLEAN, READ, REJECT, comment, ending
from tests.support.judges import MODEL, REFUSED, RIGHT, judge, rule, verdict
from tests.support.serving import running

__all__ = ["judge"]

NAMED = "easy_auth_001"


def play(environment, *comments):
    environment.reset(BUGGY.id)
    return [environment.step(action) for action in (*READ, *comments, REJECT)][-1].info


def env(*args):
    return CliRunner().invoke(command, list(map(str, args)), standalone_mode=False, catch_exceptions=False)


def test_the_judge_credits_what_the_matcher_cannot_and_is_named_with_its_usage(judge):
    assert not ending(BUGGY, *READ, comment(RIGHT), REJECT)["solved"]
    environment = ReviewEnvironment([BUGGY], judge=MODEL)
    first, again = (play(environment, comment(RIGHT)) for _ in range(2))
    assert (first["score"], first["breakdown"]["judge"], first["breakdown"]) == (1, MODEL, again["breakdown"])
    assert (first["judge_usage"]["calls"], again["judge_usage"]["calls"], len(judge.calls)) == (1, 0, 1)
    assert not play(environment, comment())["solved"]


def test_a_failed_call_ends_the_episode_with_no_score_and_spoils_no_later_one(judge):
    environment = ReviewEnvironment([BUGGY], judge=MODEL)
    for _ in range(4):
        with pytest.raises(ModelError, match="the judge"):
            play(environment, comment("An unlucky one."))
    with pytest.raises(NoEpisodeError):
        environment.step(REJECT)
    assert play(environment, comment(RIGHT))["solved"]


@pytest.fixture
def unfixed(tmp_path):
    """Labels with no fix, on which the oracle has only words."""
    cases = [case for case in load_bundled_cases() if case.id in (NAMED, "medium_null_001")]
    bare = [replace(case, twin=None, labels=(replace(case.labels[0], fix=(), other_fixes=()),)) for case in cases]
    write_cases(path := tmp_path / "unfixed.jsonl", bare)
    return path


def test_eval_reports_the_judge_from_its_workers_and_leaves_a_failure_out_of_the_mean(judge, unfixed):
    flags = ("eval", "--cases", unfixed, "--agent", "oracle", "--judge", MODEL, "--format", "json")
    judge.script = REFUSED
    failed = env(*flags, "--task", NAMED)
    [scores] = json.loads(failed.stdout)["agents"]
    assert (failed.return_value, scores["failed"], scores["mean_reward"]) == (3, 1, None)
    judge.script = verdict("no")
    done = json.loads(env(*flags, "--task", f"{NAMED},medium_null_001", "--workers", 2).stdout)
    assert (done["judge"], done["judge_usage"]["calls"], done["agents"][0]["solve_rate"]) == (MODEL, 2, 0)
    assert f"Judged by {MODEL}" in env(*flags[:-2], "--task", NAMED).stdout
    assert json.loads(env("play", *flags[1:], "--task", NAMED).stdout)["judge"] == MODEL


def test_the_token_limit_covers_the_judge(judge, unfixed):
    run = env("eval", "--cases", unfixed, "--agent", "oracle", "--judge", MODEL, "--task", NAMED, "--max-tokens", 100)
    assert (run.return_value, judge.calls, "--max-tokens 100" in run.stderr) == (3, [], True)


def test_a_checkpoint_resumes_only_with_its_judge(judge, tmp_path):
    flags = ("train", "--checkpoint", path := tmp_path / "q.json", "--task", NAMED, "--workers", 1)
    env(*flags, "--episodes", 30, "--judge", MODEL)
    assert (read_checkpoint(path).judge, read_checkpoint(path).judge_usage.calls) == (MODEL, len(judge.calls))
    assert judge.calls
    with pytest.raises(ReviewlabError, match=f"was trained with --judge {MODEL}"):
        env(*flags, "--episodes", 40, "--resume")


def test_the_server_judges_and_answers_503_for_a_failed_call(judge, tmp_path):
    write_cases(cases := tmp_path / "cases.jsonl", [BUGGY, CLEAN])
    with running(cases=cases, judge=MODEL) as server:
        client = server.client()

        def finish():
            client.post(f"/api/reset/{BUGGY.id}")
            return [client.post("/api/step", json=action) for action in (*READ, comment(RIGHT), REJECT)][-1]

        judge.script = REFUSED
        assert (finish().status_code, client.post("/api/step", json=REJECT).status_code) == (503, 409)
        judge.script = rule
        info = finish().json()["info"]
    assert (info["score"], info["breakdown"]["judge"], info["judge_usage"]["calls"]) == (1, MODEL, 1)


def test_a_judge_is_refused_where_it_has_no_place():
    with pytest.raises(ReviewlabError, match="no comments for a judge"):
        env("eval", "--env", "debug", "--judge", MODEL)
    with pytest.raises(ReviewlabError, match="--public calls no model"):
        ServerOptions(public=True, judge=MODEL)


def test_the_default_imports_no_judge():
    code = "import sys, reviewlab.envs.review, reviewlab.evals.bench.results as r; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"reviewlab.grading.judge", "reviewlab.llm.client"}.isdisjoint(loaded)
