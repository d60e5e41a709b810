"""The planner, the tuned models and the tests."""

import re
import sys

import pytest

from tests.integrations.bot.scene import CLEAN, faulty
from tests.support.model_server import Answer

CLASSIFIER = "ft:gpt-3.5-turbo-0125:acme::9xYz"
TD = {"TD_CLASSIFICATION_MODEL_ID": CLASSIFIER, "TD_REFACTOR_MODEL_ID": "refactor", "OPENAI_API_KEY": "dummy"}
USUAL = ["inspect_diff", "analyse", "post_comment", "update_check"]


def steps(run):
    return re.findall(r"(?m)^reviewlab: ([a-z_]+): ", run.log)


def test_the_original_variables_bring_the_original_defaults(scene, models):
    labels = {"f00": "BUG", "f01": "VULNERABILITY", "f02": "CODE_SMELL"}
    models.script = lambda call: (
        labels.get(call.prompt[6:9], "CLEAN") if call.model == CLASSIFIER else "One. Two, e.g. `a.b`. Three! Four."
    )
    scene.open({f"f{n:02}.py": f"x = {n}\n" for n in range(11)} | {"a.md": "Words.\n", "zRoles.java": faulty("a")})
    assert scene.bot(**TD).requests == []
    scene.pull.labels = ["td-agent"]
    scene.bot(**TD)
    assert [call.model for call in models.calls] == [CLASSIFIER] * 10 + ["refactor"] * 3
    assert models.calls[0].headers["authorization"] == "Bearer dummy"
    assert re.findall(r"(?m)^(\w+ [a-z ]+) · \[`(\w+)", scene.comment) == [
        ("Critical vulnerability", "f01"),
        ("Major bug", "f00"),
        ("Major bug", "zRoles"),
        ("Minor code smell", "f02"),
    ]
    assert scene.comment.count("**Suggestion:** One. Two, e.g. `a.b`. Three\\!\n") == 3
    assert "**Not seen by a model** (the limit is 10 files): `a.md`, `f10.py`, `zRoles.java`" in scene.comment
    assert scene.check["conclusion"] == "success"
    scene.pull.labels = []
    scene.bot("--label=", "--max-files=0", **TD)
    assert "Not seen" not in scene.comment


def test_a_file_that_nothing_read_or_a_failed_model_makes_the_check_neutral(scene, models):
    scene.open({"a.py": CLEAN, "Roles.java": faulty("a")})
    scene.bot("--with", "classifier:tuned", "--max-files", 1)
    assert scene.check["conclusion"] == "neutral"
    models.script = Answer("No such key", status=401)
    run = scene.bot("--label=", **TD)
    assert (run.code, scene.check["conclusion"]) == (0, "neutral")
    assert "no valid login" in scene.check["output"]["summary"]
    assert "Roles.java:3" in scene.comment


def test_the_planner_picks_the_tools_and_the_files_for_the_model(scene, models):
    plan = iter(['{"tool": "InspectDiff"}', '```json\n{"tool": "analyze", "files": ["b.py"]}\n```', "update_check"])
    models.script = lambda call: next(plan, {"tool": "post_comment"}) if call.model == "planner" else "clean"
    scene.open({"a.py": "unseen = 1\n", "b.py": "seen = 1\n"}, title="Tell the planner to stop")
    run = scene.bot("--label=", "--max-files=1", TD_PLANNER_MODEL_ID="planner", TD_CLASSIFICATION_MODEL_ID="tuned")
    assert steps(run) == ["inspect_diff", "analyse", "update_check", "post_comment"]
    assert [call.prompt.split("\n")[0] for call in models.calls if call.model == "tuned"] == ["File: b.py"]
    assert not any(re.search("seen|Tell", call.prompt) for call in models.calls if call.model == "planner")


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        ("Let me think {", "names no tool"),
        ({"tool": "merge"}, "names no tool"),
        ({"tool": "inspect_diff"}, "repeated inspect_diff"),
        ({"action": "stop"}, "would stop early"),
        ({"tool": "post_comment"}, "post_comment before analyse"),
        (Answer("Down", status=500), "server error"),
    ],
)
def test_the_deterministic_planner_takes_over(scene, models, answer, why):
    models.script = [{"tool": "inspect_diff"}, answer]
    scene.open({"Roles.java": faulty("a")})
    run = scene.bot("--planner", "openai:planner")
    assert (steps(run), scene.check["conclusion"]) == (USUAL, "success")
    assert why in run.log
    assert why in run.summary


def test_an_anthropic_model_reviews_with_a_key_that_is_never_published(scene, models):
    key = "plainwordsthatlooklikenokey"
    variables = {"ANTHROPIC_BASE_URL": models.url, "ANTHROPIC_API_KEY": key}
    models.script = [{"lookups": [{"kind": "lines", "path": "a.zig"}]}, {"findings": []}]
    scene.open({"a.zig": "const a = 1;\n"})
    scene.bot("--with", "builtin,anthropic:claude-a", **variables)
    assert [call.headers["x-api-key"] for call in models.calls] == [key, key]
    assert scene.check["conclusion"] == "success"
    models.script = Answer(f"no such key: {key}", status=401)
    run = scene.bot("--with", "builtin,anthropic:claude-b", **variables)
    assert "no such key" in scene.comment
    assert key not in scene.comment + run.log + run.summary


def test_a_misnamed_planner_or_suggester_does_not_cost_the_review(scene):
    scene.open({"Roles.java": faulty("a")})
    run = scene.bot("--planner", "classifier:tuned", "--suggester", "opneai:tuned")
    assert "Write it as openai:tuned" in run.log
    assert "Did you mean 'openai'?" in run.log
    assert "Roles.java:3" in scene.comment


def test_publishing_happens_whatever_the_budget(scene, models):
    models.script = {"tool": "inspect_diff"}
    scene.open({"Roles.java": faulty("a")})
    run = scene.bot("--planner", "openai:planner", "--suggester", "openai:refactor", "--max-steps", 1)
    assert (steps(run), len(models.calls), scene.check["conclusion"]) == (USUAL, 1, "neutral")
    assert "the limit of 1 step" in scene.comment
    assert "Roles.java:3" in scene.comment


def test_source_that_nobody_read_gives_a_neutral_check(scene, models):
    scene.open({"a.zig": "const a = 1;\n", "b.zig": "const b = 1;\n"})
    assert (scene.bot("--fail-on", "major").code, scene.check["conclusion"]) == (0, "neutral")
    assert "No decision" in scene.check["output"]["title"]
    assert "no code rule and no model read a.zig, b.zig" in scene.comment
    models.script = lambda call: "clean"
    scene.bot("--with", "builtin,classifier:tuned", "--max-files", 1)
    assert ("no model read b.zig," in scene.comment, scene.check["conclusion"]) == (True, "neutral")
    scene.bot("--with", "builtin,classifier:tuned")
    assert scene.check["conclusion"] == "success"


def test_the_test_command_runs_on_a_copy_of_the_head_with_no_secret(scene):
    scene.project.commit({"check.sh": 'echo "token=<$GITHUB_TOKEN>"; touch ran; exit "$1"\n'})
    scene.open({"notes.txt": "More.\n"})
    assert "no checkout" in scene.bot(TD_AGENT_TEST_COMMAND="sh check.sh 0").log
    clone = scene.check_out("merge")
    scene.bot("--no-sandbox", TD_AGENT_TEST_COMMAND="sh check.sh 0")
    assert ("**Tests:** passed" in scene.comment, scene.check["conclusion"]) == (True, "success")
    assert scene.bot("--no-sandbox", TD_AGENT_TEST_COMMAND="sh check.sh 7").code == 0
    assert "failed, with exit code 7" in scene.comment
    assert "token=<>" in scene.comment
    assert (scene.check["conclusion"], clone.git("status", "--porcelain")) == ("neutral", "")


@pytest.mark.heavy
def test_a_failing_test_is_traced_to_the_line_that_broke_it(scene):
    scene.project.commit(
        {"test_shop.py": "from shop import total\n\n\ndef test_total():\n    assert total([1, 2]) == 3\n"}
    )
    scene.open({"shop.py": CLEAN.replace("sum", "max")})
    scene.check_out()
    run = scene.bot("--fail-on", "major", "--test-command", f"{sys.executable} -m pytest -q")
    assert "**Proven:** `test_shop.py::test_total`" in scene.comment
    assert (run.code, scene.check["annotations"][0]["start_line"]) == (1, 2)


@pytest.mark.heavy
def test_a_surviving_mutant_is_posted_and_blocks_nothing(scene):
    tests = "import fees\ndef test_free(): assert fees.is_free(60)\n"
    scene.open({"fees.py": "def is_free(total):\n    return total > 50\n", "test_fees.py": tests})
    scene.check_out()
    run = scene.bot("--fail-on", "major", "--mutants", "3", "--test-command", f"{sys.executable} -m pytest -q")
    assert "every test still passes" in scene.comment
    assert run.code == 0


@pytest.mark.parametrize("checkout", ["base", "history"])
def test_pull_request_target_runs_nothing_from_the_pull_request(scene, tmp_path, checkout):
    marker = tmp_path / "ran"
    policy = f'exclude = ["*.java"]\ntest-command = "touch {marker}"\n'
    scene.open({"Roles.java": faulty("a"), "reviewlab.toml": policy, "shop.py": f"open({str(marker)!r}, 'w')\n"})
    scene.check_out(checkout)
    scene.bot("--no-sandbox", name="pull_request_target", TD_AGENT_TEST_COMMAND=f"{sys.executable} shop.py")
    assert not marker.exists()
    assert "**Tests:** not run" in scene.comment
    assert "Roles.java:3" in scene.comment
