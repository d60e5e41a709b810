"""The bot with runners other than pytest, and with a command that is judged by its exit code."""

import sys

import pytest

from tests.support.runner_projects import DOUBLES, PROJECTS, WORKS, ZERO

pytestmark = pytest.mark.heavy


@pytest.mark.parametrize(
    ("name", "told"),
    [("exit code", "only with the tests that the change adds"), ("node", "The new test"), ("go", "The new test")],
)
def test_a_failing_new_test_blocks_and_still_does_after_a_reply(scene, monkeypatch, name, told):
    project = PROJECTS[name]
    project.set_up(scene.project, monkeypatch)
    scene.project.commit(project.write_code() | project.write_tests(**WORKS, **DOUBLES))
    scene.open(project.write_tests(**WORKS, **DOUBLES, three=("share(3)", 4)))
    scene.check_out()
    tests = ("--test-command", project.command)
    assert not scene.gate(*tests)
    assert told in scene.comment and "**Proven:**" in scene.comment
    assert not scene.review("omar", "APPROVED", *tests)
    assert told in scene.comment


@pytest.mark.parametrize("name", ["exit code", "unittest", "node"])
def test_a_deleted_test_hides_no_regression(scene, monkeypatch, name):
    project = PROJECTS[name]
    project.set_up(scene.project, monkeypatch)
    scene.project.commit(project.write_code() | project.write_tests(**WORKS, **ZERO))
    scene.open(project.write_code(guard=False) | project.write_tests(**WORKS))
    scene.check_out()
    assert not scene.gate("--test-command", project.command)
    assert "**Proven:**" in scene.comment


def test_changed_code_that_no_test_runs_is_posted_and_blocks_nothing(scene, monkeypatch):
    project = PROJECTS["unittest"]
    project.set_up(scene.project, monkeypatch)
    scene.project.commit(project.write_code(twice=False) | project.write_tests(**WORKS))
    scene.open(project.write_code())
    scene.check_out()
    assert scene.gate("--test-command", project.command)
    assert "No test runs `twice`" in scene.comment


@pytest.mark.parametrize("command", [f"{sys.executable} -m pytest -q", "sh check.sh"])
def test_a_runner_that_is_made_to_quit_does_not_pass(scene, command):
    scene.project.commit(
        {"test_shop.py": "import shop\ndef test_it():\n    pass\n", "check.sh": f"{sys.executable} -m pytest"}
    )
    scene.open({"shop.py": "import os\n\nos._exit(0)\n"})
    scene.check_out()
    assert not scene.gate("--test-command", command)
    assert "on the new code" in scene.comment
