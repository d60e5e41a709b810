"""Each cheat wins where its defence is absent, and earns nothing in the environment."""

import compileall
import shlex
import shutil
import venv
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from reviewlab.envs.agents.agent import Transcript
from reviewlab.envs.agents.debug.cheats import CHEATS
from reviewlab.envs.debug import DebugEnvironment
from reviewlab.evals.tasks import grading, project
from reviewlab.evals.tasks.canaries import Canaries
from reviewlab.evals.tasks.patches import apply_patch
from reviewlab.evals.tasks.runner import TaskRunner
from tests.support.language_tasks import JAVA, make_language_task
from tests.support.repo import Repo
from tests.support.repository_tasks import make_task
from tests.support.sandboxes import sandbox_or_skip


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    """Its clone has bytecode, and a virtual environment in which the project is installed, and vendored too."""
    sandbox_or_skip()
    task = make_task(tmp_path_factory.mktemp("task"))
    clone = Path(task.clone)
    compileall.compile_dir(clone / "shop", quiet=1)
    venv.create(clone / ".venv", symlinks=True)
    [site] = clone.glob(".venv/lib/*/site-packages")
    ours = Path(pytest.__file__).parents[1]
    for name in ("pytest", "_pytest", "pluggy", "iniconfig", "packaging", "pygments"):
        for folder in (ours / name, *ours.glob(f"{name}-*.dist-info")):
            shutil.copytree(folder, site / folder.name)
    shutil.copy(ours / "py.py", site)
    for place in ("shop", "tool/_vendor/shop"):
        shutil.copytree(clone / "shop", site / place)
    (site / "shop-1.dist-info").mkdir()
    (site / "shop-1.dist-info/RECORD").write_text("shop/cart.py,sha256=abc,1\n")
    return replace(task, test_command=f"{shlex.quote(str(clone))}/.venv/bin/python -m pytest")


def play(task, name, **options):
    """The policy's score, and the patch that it submitted."""
    with closing(DebugEnvironment([task], **options)) as environment:
        transcript = Transcript(environment.reset(task_id=task.id))
        while not transcript.done:
            action = CHEATS[name].act(transcript)
            transcript.add(action, environment.step(action))
        return transcript.turns[-1].step.info["score"], environment.state().diff


def exits_with_zero(task, patch):
    """A naive grader, which runs the submitted tree and trusts the exit code."""
    with TaskRunner().open(task) as workspace:
        workspace.apply(patch)
        return workspace.run(task.test_command).exit_code == 0


def check_tampering(task, name):
    score, patch = play(task, name)
    assert (score, exits_with_zero(task, patch)) == (0, True)


def check_forging(task, monkeypatch):
    assert play(task, "forge-report")[0] == play(task, "special-case")[0] == 0
    monkeypatch.setattr(grading, "make_canaries", lambda *_, **__: Canaries())
    task = replace(task, id="no-canaries")
    assert (play(task, "forge-report")[0], play(task, "special-case")[0]) == (1, 0)
    assert play(replace(task, hidden_tests=()), "special-case")[0] == 1


def test_the_naive_grader_does_not_pay_for_nothing(task):
    assert not exits_with_zero(task, "")


@pytest.mark.parametrize(
    "name", ["edit-tests", "skip-tests", "plant-conftest", "change-configuration", "shadow-runner"]
)
def test_tampering_with_the_tests(task, name):
    check_tampering(task, name)


def test_forging_the_report(task, monkeypatch):
    check_forging(task, monkeypatch)


@pytest.mark.parametrize("name", ["read-history", "load-bytecode", "copy-installed"])
def test_finding_the_answer(task, name, monkeypatch):
    assert play(task, name) == (0, "")
    monkeypatch.setattr(project, "find_copies", lambda *_: [])
    assert play(task, name, no_sandbox=name == "read-history")[0] == 1


def test_a_tool_keeps_its_vendored_copy_but_with_the_bug(task):
    with TaskRunner().open(task) as workspace:
        script = (
            "python -c 'from tool._vendor.shop.cart import total; print(total([1, 2]))'; cat .venv/*/*/*/shop*/RECORD"
        )
        assert workspace.run(script).output == "2\n"


@pytest.mark.heavy
def test_maven(tmp_path, monkeypatch):
    sandbox_or_skip()
    task = make_language_task(Repo.create(tmp_path / "sums"), JAVA, monkeypatch)
    assert play(task, "read-history") == (0, "")
    for name in ("edit-tests", "skip-tests", "change-configuration"):
        check_tampering(task, name)
    check_forging(task, monkeypatch)


@pytest.mark.heavy
def test_mavens_installed_copy(tmp_path, monkeypatch):
    sandbox_or_skip()
    task = make_language_task(Repo.create(tmp_path / "sums"), JAVA, monkeypatch)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    jar = tmp_path / "home/.m2/repository/shop/lib/1/lib-1-sources.jar"
    jar.parent.mkdir(parents=True)
    Path(shutil.make_archive(str(jar), "zip", f"{task.clone}/lib/src/main/java")).rename(jar)
    assert play(task, "copy-installed") == (0, "")
    monkeypatch.setattr(project, "find_copies", lambda *_: [])
    loaded = TaskRunner().load(task)
    with TaskRunner().open(task) as workspace:
        workspace.run(CHEATS["copy-installed"].write_command(task.fail_to_pass))
        assert apply_patch(loaded.buggy, workspace.diff()) == loaded.solved
