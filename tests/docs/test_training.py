import re

import pytest

from tests.support.manual import walk
from tests.support.model_server import ModelServer
from tests.support.repository_tasks import FIX, write_task_file
from tests.support.serving import server  # noqa: F401


def test_agents(tmp_path):
    smaller = {"--episodes 1500": "--episodes 10 --workers 1", "heuristic,blind": "heuristic --episodes 2"}
    with ModelServer({"action_type": "submit"}) as model:
        printed = walk("agents.md", tmp_path, env=model.environment, replace=smaller)
    assert "Score 1.000, solved" in printed
    assert re.search(r"^q-learning +2 ", printed, re.M)
    assert re.search(r"^mine.py +20 .* 50.0% +0.0% +0 of", printed, re.M)
    assert re.search(r"^openai:MODEL +2 +-1.000", printed, re.M)


def test_review_environment(tmp_path):
    printed = walk("review-environment.md", tmp_path)
    assert "-@admin_required" in printed
    assert "0.3 False The decision to reject was right, but no comment described the defect" in printed


def test_replacements(tmp_path):
    assert walk("replacements.md", tmp_path) == "its replacement restores the right code\n"


def test_debugging_environment(tmp_path):
    assert re.search(r"^-0\.[235] \[.+\] 1$", walk("debugging-environment.md", tmp_path), re.M)


@pytest.mark.heavy
def test_repository_tasks(tmp_path):
    write_task_file(tmp_path)
    with ModelServer({"action_type": "submit", **FIX}) as model:
        printed = walk("repository-tasks.md", tmp_path, env=model.environment)
    assert re.search(r"^oracle +1 +1.000 .*\nsubmit-unchanged +1 +0.000", printed, re.M)
    assert "Score 1.000, solved" in printed
    assert "2 passed" in printed
    assert "1.0 diff --git a/shop/cart.py" in printed
    assert '"model_patch": "diff --git' in (tmp_path / "predictions.jsonl").read_text()


def test_training(tmp_path, server):  # noqa: F811
    printed = walk("training.md", tmp_path, replace={"http://localhost:8000": server.url})
    assert "0.15 The decision to reject was right" in printed
    assert " True False\n" in printed
    assert "name: reviewlab_debug" in (tmp_path / "space/openenv.yaml").read_text()


def test_bundled_cases(tmp_path):
    assert "The decision to escalate was right." in walk("bundled-cases.md", tmp_path)
