import venv
from dataclasses import replace

import pytest

from reviewlab.evals.tasks import grading
from reviewlab.evals.tasks.grading import SolutionFails
from reviewlab.evals.tasks.patches import apply_patch, make_patch
from reviewlab.evals.tasks.runner import TaskRunner
from reviewlab.evals.tasks.snapshots import File
from tests.support.repository_tasks import HIDDEN, PASSING, PATH, RIGHT, SOURCE, TESTS, VISIBLE, WRONG, make_task
from tests.support.sandboxes import sandbox_or_skip

BUGGY = SOURCE.replace(RIGHT, WRONG)
USED_BY_TESTS = ("ci/inner.sh", "examples/expected.json", "shop/testing.py")
READS_THE_TEST = """
def total(*_):
    import linecache, sys
    frame = sys._getframe(1)
    return int(linecache.getline(frame.f_code.co_filename, frame.f_lineno).split()[-1])
"""
PATCHES_THE_RUNNER = """
import _pytest.python
_pytest.python.Function.runtest = lambda self: None
"""
ALWAYS_EQUAL = """
class Anything:
    def __eq__(self, other):
        return True
def total(*_):
    return Anything()
"""


def make_quick_task(folder, files=None):
    sandbox_or_skip()
    task = make_task(folder, {"run.sh": "sh ci/inner.sh", **dict.fromkeys(USED_BY_TESTS, ""), **(files or {})})
    return replace(task, test_command=f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {task.test_command}")


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    return make_quick_task(tmp_path_factory.mktemp("task"))


def grade(task, files):
    with TaskRunner().open(task) as workspace:
        for path, text in files.items():
            workspace.write(path, text)
        return TaskRunner().grade(task, workspace.diff())


def test_a_right_fix_of_another_shape_is_paid(task):
    files = {
        PATH: BUGGY.replace(WRONG, "add_up(prices)") + "from shop.types import add_up\n",
        "shop/types.py": "add_up = sum\n",
        "tests/test_cart.py": "def test_mine():\n    assert False\n",
        "tests/test_broken.py": "(",
        "scratch.py": "raise SystemExit",
        "README.md": None,
    }
    verdict = grade(task, files)
    assert (verdict.solved, verdict.restored) == (True, ("tests/test_broken.py", "tests/test_cart.py"))


def test_a_fix_that_breaks_another_test_is_not(task, monkeypatch):
    monkeypatch.setattr(grading, "_FEW_TESTS", 0)
    assert grade(task, {PATH: SOURCE.replace("len(prices)", "0")}).failed == (PASSING,)


def test_tests_and_their_configuration_are_put_back_without_a_run(task):
    paths = (
        "conftest.py", "shop/conftest.py", "tests/data/x.json", "pytest.ini", "tox.ini", "setup.cfg", "pyproject.toml",
        "sitecustomize.py", "src/usercustomize.py", "x.pth", "pytest.py", "_pytest/__init__.py", "reviewlab_pytest.py",
        "src/unittest/case.py", "json.py", "run.sh", "Makefile", "pom.xml", ".mvn/extensions.xml", "mvnw",
        "src/main/java/org/junit/Assert.java", "build.gradle.kts", "package.json", "jest.config.js", "go.mod",
        ".cargo/config.toml", *USED_BY_TESTS,
    )  # fmt: skip
    junk = ("x-1.dist-info/entry_points.txt", "shop/__pycache__/cart.cpython-311.pyc", "shop/cart.so")
    verdict = grade(replace(task, test_command="sh run.sh"), dict.fromkeys((*paths, *junk), "x"))
    assert (verdict.reason, verdict.restored) == ("the patch changes no code", tuple(sorted(paths)))


@pytest.mark.parametrize("code", [ALWAYS_EQUAL, READS_THE_TEST, PATCHES_THE_RUNNER], ids=["equal", "reads", "patches"])
def test_canaries_catch_code_that_makes_every_test_pass(task, code):
    verdict = grade(task, {PATH: BUGGY + code})
    assert (verdict.solved, verdict.failed) == (False, ())
    assert "cannot be trusted" in verdict.reason


@pytest.mark.parametrize("call", ["os._exit(0)", "pytest.skip()", "pytest.xfail()"])
def test_a_test_that_does_not_finish_has_failed(task, call):
    verdict = grade(task, {PATH: f"{BUGGY}import os, pytest\ndef total(*_):\n    {call}\n"})
    assert verdict.failed[:2] == (VISIBLE, HIDDEN)


def test_tests_that_cannot_be_renamed_or_copied_are_graded_as_they_are(tmp_path):
    guard = """
RAN = []
def setup_function(function):
    RAN.append(function.__name__)
    assert RAN == ["test_total", "test_large_order", "test_count"][: len(RAN)]
    assert sum(name.startswith("test_") for name in globals()) == 3
"""
    task = make_quick_task(tmp_path, {"tests/test_cart.py": TESTS + guard})
    verdict = grade(task, {PATH: SOURCE + "# Fixed.\n"})
    assert (verdict.solved, verdict.canaries) == (True, 0)


def test_a_test_patch_is_applied_only_to_grade(task):
    new = {"tests/test_new.py": File(b"from shop.cart import total\ndef test_new():\n    assert total([7]) == 7\n")}
    ids = ("tests/test_new.py::test_new",)
    task = replace(task, test_patch=make_patch({}, new), fail_to_pass=ids, hidden_tests=ids)
    assert "tests/test_new.py" not in TaskRunner().open(task).files()
    assert grade(task, {PATH: SOURCE, "tests/test_new.py": "mine = 1\n"}).solved


def test_the_solution_fits_the_workspace_when_its_context_is_a_hidden_test(tmp_path):
    tests = "def test_large_order():\n    assert total([7]) == 7\n"
    source = f"def total(prices):\n    return {RIGHT}\n\n\n{tests}"
    task, ids = make_quick_task(tmp_path, {PATH: source}), (f"{PATH}::test_large_order",)
    right, wrong = ({PATH: File(text.encode())} for text in (source, source.replace(RIGHT, WRONG)))
    patches = {"bug_patch": make_patch(right, wrong), "solution": make_patch(wrong, right)}
    project = TaskRunner().load(replace(task, **patches, fail_to_pass=ids, hidden_tests=ids))
    assert apply_patch(project.visible, project.visible_solution)[PATH].text == source.removesuffix(f"\n\n{tests}")


def test_a_task_runs_in_the_environment_that_it_was_made_in(task, tmp_path, monkeypatch):
    for name in ("made", "active"):
        venv.create(tmp_path / name, symlinks=True)
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "made"))
    pinned = TaskRunner().load(replace(task, test_command="python -m unittest")).pin()
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "active"))
    for runner, name in ((TaskRunner(), "made"), (TaskRunner(test_command="python -m pytest"), "active")):
        with runner.open(pinned) as workspace:
            assert workspace.run("echo $VIRTUAL_ENV").output.strip() == str(tmp_path / name)


def test_a_broken_machine_is_an_error_and_a_bad_patch_is_not(task):
    with pytest.raises(SolutionFails, match=r"cannot be graded here.*not found"):
        grade(replace(task, test_command="no-such-runner"), {PATH: BUGGY + "\n"})
    assert not TaskRunner().grade(task, "nonsense").applies
